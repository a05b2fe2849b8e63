// A growing string. A failed append is remembered, so that callers check once, at the end.
#ifndef WEFT_BASE_TEXT_H
#define WEFT_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <weft.h>

typedef struct {
  char *data; // NULL while empty
  size_t length, capacity;
  bool failed;
} weft_text;

void weft_text_append(weft_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
weft_status weft_text_status(const weft_text *text);
void weft_text_clear(weft_text *text);

// A copy for free().
weft_status weft_string_copy(const char *string, char **copy);
bool weft_is_identifier(const char *string);

#endif
