#include "base/text.h"

#include "base/error.h"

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

void weft_text_append_list(weft_text *text, const char *format, va_list arguments) {
  va_list copy;
  va_copy(copy, arguments);
  const int added = vsnprintf(NULL, 0, format, copy);
  va_end(copy);
  if (text->failed || added < 0 || !reserve(text, text->length + (size_t)added + 1)) {
    text->failed = true;
    return;
  }
  (void)vsnprintf(text->data + text->length, (size_t)added + 1, format, arguments);
  text->length += (size_t)added;
}

void weft_text_append(weft_text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  weft_text_append_list(text, format, arguments);
  va_end(arguments);
}

void weft_text_append_bytes(weft_text *text, const void *bytes, size_t count) {
  if (text->failed || !reserve(text, text->length + count + 1)) {
    text->failed = true;
    return;
  }
  if (count > 0) memcpy(text->data + text->length, bytes, count);
  text->length += count;
  text->data[text->length] = '\0';
}

weft_status weft_text_status(const weft_text *text) {
  return text->failed ? WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory for a text of %zu bytes", text->length) : WEFT_OK;
}

void weft_text_clear(weft_text *text) {
  free(text->data);
  *text = (weft_text){0};
}

weft_short_text weft_excerpt(const char *text, size_t length) {
  weft_short_text excerpt = {{0}};
  size_t kept = length;
  if (length >= sizeof excerpt.text) {
    // Never cut a UTF-8 sequence in two.
    for (kept = sizeof excerpt.text - 4; kept > 0 && ((unsigned char)text[kept] & 0xC0) == 0x80;) kept--;
    memcpy(excerpt.text + kept, "...", 4);
  }
  memcpy(excerpt.text, text, kept);
  for (size_t i = 0; i < kept; i++)
    if (text[i] == '\0' || text[i] == '\n') excerpt.text[i] = '?';
  return excerpt;
}

weft_status weft_string_copy(const char *string, char **copy) {
  *copy = strdup(string);
  return *copy ? WEFT_OK : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory for a text of %zu bytes", strlen(string));
}

bool weft_is_identifier(const char *string) {
  static const char allowed[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  return string[0] != '\0' && (string[0] < '0' || string[0] > '9') && string[strspn(string, allowed)] == '\0';
}

bool weft_starts_with(const char *string, const char *prefix) { return strncmp(string, prefix, strlen(prefix)) == 0; }

bool weft_parse_count(const char *string, int limit, int *count) {
  int64_t value = 0;
  const char *digit = string;
  for (; *digit >= '0' && *digit <= '9' && value <= limit; digit++) value = 10 * value + (*digit - '0');
  if (digit == string || *digit != '\0' || value > limit) return false;
  *count = (int)value;
  return true;
}

const char *weft_environment(const char *name) {
  const char *const value = getenv(name);
  return value && *value ? value : NULL;
}
