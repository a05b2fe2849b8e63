// Failing with a message, and allocating with one.
#include "command.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char message[8192];

void set_failure(const char *format, ...) {
  char next[sizeof message];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(next, sizeof next, format, arguments);
  va_end(arguments);
  memcpy(message, next, strlen(next) + 1);
}

const char *failure(void) { return message[0] ? message : weft_last_error(); }

weft_status blame(const char *option, weft_status status) {
  return status == WEFT_ERROR_ARGUMENT ? FAIL(status, "--%s: %s", option, failure()) : status;
}

void *allocate(int64_t count, size_t size) {
  void *memory = calloc(count > 0 ? (size_t)count : 1, size);
  if (!memory) set_failure("out of memory for %lld entries of %zu bytes", (long long)count, size);
  return memory;
}
