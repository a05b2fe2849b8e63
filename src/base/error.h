// Failing with a message, and allocating host memory with one.
#ifndef WEFT_BASE_ERROR_H
#define WEFT_BASE_ERROR_H

#include <stddef.h>
#include <weft.h>

// Sets this thread's message. The arguments may include weft_last_error(), to add to it. They may quote a file
// or a formula as it is: the message is made printable.
void weft_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

// A macro, so that compilers and analysers see which status comes back.
#define WEFT_FAIL(status, ...) (weft_set_error(__VA_ARGS__), (status))

#define WEFT_TRY(call)                                                                                                 \
  do {                                                                                                                 \
    const weft_status tried_ = (call);                                                                                 \
    if (tried_ != WEFT_OK) return tried_;                                                                              \
  } while (0)

#define WEFT_REQUIRE(condition, ...)                                                                                   \
  do {                                                                                                                 \
    if (!(condition)) return WEFT_FAIL(WEFT_ERROR_ARGUMENT, __VA_ARGS__);                                              \
  } while (0)

#define WEFT_REQUIRE_GIVEN(pointer) WEFT_REQUIRE((pointer) != NULL, "%s: %s is NULL", __func__, #pointer)

// Zeroed memory for free(), never NULL on success. On failure it sets the message.
void *weft_host_allocate(int64_t count, size_t size);
// For a block from malloc; the call above does it by itself.
void weft_prefer_huge_pages(void *memory, size_t bytes);

// Points `pointer` at `count` zeroed entries, and is a status.
#define WEFT_NEW(pointer, count)                                                                                       \
  (((pointer) = weft_host_allocate((count), sizeof *(pointer))) ? WEFT_OK : WEFT_ERROR_MEMORY)

#endif
