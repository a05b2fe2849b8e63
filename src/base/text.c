#include "base/text.h"

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool reserve(weft_text *text, size_t bytes) {
  if (bytes <= text->capacity) return true;
  char *const grown = realloc(text->data, 2 * bytes);
  if (!grown) return false;
  text->data = grown;
  text->capacity = 2 * bytes;
  return true;
}

void weft_text_append(weft_text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int added = vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  if (text->failed || added < 0 || !reserve(text, text->length + (size_t)added + 1)) {
    text->failed = true;
    return;
  }
  va_start(arguments, format);
  (void)vsnprintf(text->data + text->length, (size_t)added + 1, format, arguments);
  va_end(arguments);
  text->length += (size_t)added;
}

weft_status weft_text_status(const weft_text *text) {
  return text->failed ? WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory for a text of %zu bytes", text->length) : WEFT_OK;
}

void weft_text_clear(weft_text *text) {
  free(text->data);
  *text = (weft_text){0};
}

weft_status weft_string_copy(const char *string, char **copy) {
  const size_t bytes = strlen(string) + 1;
  WEFT_TRY(WEFT_NEW(*copy, (int64_t)bytes));
  memcpy(*copy, string, bytes);
  return WEFT_OK;
}

bool weft_is_identifier(const char *string) {
  static const char allowed[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  return string[0] != '\0' && (string[0] < '0' || string[0] > '9') && string[strspn(string, allowed)] == '\0';
}
