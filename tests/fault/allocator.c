#include "tests/fault/allocator.h"

#include "base/error.h"
#include "device/device.h"

#include <errno.h>
#include <execinfo.h>
#include <iconv.h>
#include <stdatomic.h>
#include <stdio.h>

static shortage current = {.first = -1};
static atomic_long allocations, held;

void set_shortage(shortage wanted) {
  current = wanted;
  allocations = 0;
}

bool shortage_has_struck(void) { return current.first >= 0 && allocations > current.first; }

long count_held(void) { return held; }

static uint64_t hash_callers(void) {
  void *callers[10];
  uint64_t hash = 0;
  for (int i = backtrace(callers, sizeof callers / sizeof *callers); i-- > 0;)
    hash = (hash + (uintptr_t)callers[i]) * UINT64_C(0x9e3779b97f4a7c15);
  return hash | 1;
}

static bool strikes(void) {
  if (current.first < 0) return false;
  const long number = allocations++;
  if (current.paths && number < current.first) current.paths[number] = hash_callers();
  if (number < current.first || (number > current.first && !current.lasts)) return false;
  errno = ENOMEM;
  return true;
}

static bool is_refused(bool on_device) {
  return !current.interrupts && (on_device || !current.on_device_only) && strikes();
}

static void *counted(void *memory) {
  held += memory != NULL;
  return memory;
}

// Declares the function itself as real_NAME, and starts the one that the library calls in its place.
#define WRAP(type, name, ...)                                                                                          \
  type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                                              \
  type wrapped_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                                           \
  type wrapped_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t bytes) { return is_refused(false) ? NULL : counted(real_malloc(bytes)); }

WRAP(void *, calloc, size_t count, size_t size) { return is_refused(false) ? NULL : counted(real_calloc(count, size)); }

WRAP(void *, realloc, void *memory, size_t bytes) {
  if (!memory) return wrapped_malloc(bytes);
  return is_refused(false) ? NULL : real_realloc(memory, bytes);
}

WRAP(int, posix_memalign, void **memory, size_t alignment, size_t bytes) {
  const int error = is_refused(false) ? ENOMEM : real_posix_memalign(memory, alignment, bytes);
  held += !error;
  return error;
}

WRAP(char *, strdup, const char *string) { return is_refused(false) ? NULL : counted(real_strdup(string)); }

WRAP(char *, realpath, const char *path, char *resolved) {
  if (resolved) return real_realpath(path, resolved);
  return is_refused(false) ? NULL : counted(real_realpath(path, NULL));
}

WRAP(iconv_t, iconv_open, const char *to, const char *from) {
  // An unknown encoding gives the value for failure, which is no null pointer.
  if (is_refused(false)) return real_iconv_open("no such encoding", from);
  return counted(real_iconv_open(to, from));
}

WRAP(int, iconv_close, iconv_t decoder) {
  held--;
  return real_iconv_close(decoder);
}

WRAP(void, free, void *memory) {
  held -= memory != NULL;
  real_free(memory);
}

WRAP(FILE *, fopen, const char *path, const char *mode) {
  return is_refused(false) ? NULL : counted(real_fopen(path, mode));
}

WRAP(FILE *, fdopen, int descriptor, const char *mode) {
  return is_refused(false) ? NULL : counted(real_fdopen(descriptor, mode));
}

WRAP(int, fclose, FILE *file) {
  held--;
  return real_fclose(file);
}

WRAP(weft_status, weft_device_allocate, weft_device *device, size_t bytes, void **memory) {
  *memory = NULL;
  if (current.on_device_only && is_refused(true)) return WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory on the device");
  const weft_status status = real_weft_device_allocate(device, bytes, memory);
  counted(*memory);
  return status;
}

WRAP(void, weft_device_free, weft_device *device, void *memory) {
  held -= memory != NULL;
  real_weft_device_free(device, memory);
}

WRAP(weft_status, weft_check_interrupt, weft_context *context) {
  if (current.interrupts && strikes()) return WEFT_FAIL(WEFT_ERROR_INTERRUPTED, "interrupted");
  return real_weft_check_interrupt(context);
}

// A vector that is not freed goes with its context, and would hide there.
WRAP(weft_status, weft_allocate, weft_context *context, weft_type type, int64_t length, weft_span *span) {
  const weft_status status = real_weft_allocate(context, type, length, span);
  held += status == WEFT_OK && span->data;
  return status;
}

WRAP(weft_status, weft_free, weft_context *context, weft_span *span) {
  held -= span->data != NULL;
  return real_weft_free(context, span);
}
