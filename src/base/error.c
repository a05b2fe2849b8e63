#include "base/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Room for the start of a compiler's log. Fixed, so that running out of memory can be reported too.
enum { MESSAGE_BYTES = 8192 };

static _Thread_local char message[MESSAGE_BYTES];

const char *weft_last_error(void) { return message; }

void weft_set_error(const char *format, ...) {
  char text[MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  memcpy(message, text, strlen(text) + 1);
}

void *weft_host_allocate(int64_t count, size_t size) {
  void *const memory = count < 0 ? NULL : calloc(count > 0 ? (size_t)count : 1, size);
  if (!memory) weft_set_error("out of memory: %" PRId64 " entries of %zu bytes", count, size);
  return memory;
}
