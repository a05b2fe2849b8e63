// What the libFuzzer targets share. .ci/fuzz builds and runs them.
#ifndef WEFT_TESTS_FUZZ_H
#define WEFT_TESTS_FUZZ_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// libFuzzer keeps the input that aborts.
static inline void expect(int holds, const char *condition) {
  if (holds) return;
  (void)fprintf(stderr, "expected %s; the latest error is: %s\n", condition, weft_last_error());
  abort();
}

#define EXPECT(condition) expect(!!(condition), #condition)

static inline char *terminated_copy(const uint8_t *data, size_t size) {
  char *const text = calloc(size + 1, 1);
  if (!text) abort();
  return memcpy(text, data, size);
}

// A message that is not empty, and holds nothing that a terminal would obey.
static inline bool is_plain(const char *message) {
  for (const unsigned char *c = (const unsigned char *)message; *c; c++)
    if ((*c < ' ' && *c != '\n' && *c != '\t') || *c == 0x7F || *c > 0xF4 || (*c == 0xC2 && c[1] < 0xA0)) return false;
  return *message != '\0';
}

// A refusal must be for the input, and in plain words.
static inline bool succeeds(weft_status status) {
  EXPECT(status == WEFT_OK || (status != WEFT_ERROR_MEMORY && status != WEFT_ERROR_DEVICE &&
                               status != WEFT_ERROR_COMPILE && is_plain(weft_last_error())));
  return status == WEFT_OK;
}

static inline weft_context *fallback_context(void) {
  static weft_context *made;
  if (!made) {
    EXPECT(weft_context_create("cpu", &made) == WEFT_OK);
    EXPECT(weft_context_set_option(made, "jit", "off") == WEFT_OK);
    EXPECT(weft_context_set_option(made, "threads", "1") == WEFT_OK);
  }
  return made;
}

#endif
