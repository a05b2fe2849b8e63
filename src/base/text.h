// A growing string. A failed append is remembered, so that callers check once, at the end.
#ifndef WEFT_BASE_TEXT_H
#define WEFT_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <weft.h>

typedef struct {
  char *data; // NULL while empty
  size_t length, capacity;
  bool failed;
} weft_text;

void weft_text_append(weft_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void weft_text_append_list(weft_text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
// The bytes may include zeros.
void weft_text_append_bytes(weft_text *text, const void *bytes, size_t count);
weft_status weft_text_status(const weft_text *text);
void weft_text_clear(weft_text *text);

// Some of a file's text, cut short and kept to one line, for a message.
typedef struct {
  char text[64];
} weft_short_text;

weft_short_text weft_excerpt(const char *text, size_t length);

// strdup, with a status and a message.
weft_status weft_string_copy(const char *string, char **copy);
bool weft_is_identifier(const char *string);
bool weft_starts_with(const char *string, const char *prefix);
// Reads a whole string of decimal digits, up to `limit`.
bool weft_parse_count(const char *string, int limit, int *count);
// An environment variable, or NULL if it is unset or empty.
const char *weft_environment(const char *name);

#endif
