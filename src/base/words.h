// A growing list of strings. A failed addition is remembered, so that callers check once, at the end.
#ifndef WEFT_BASE_WORDS_H
#define WEFT_BASE_WORDS_H

#include <stdbool.h>
#include <weft.h>

typedef struct {
  char **word; // NULL while empty, and then ends with NULL, as an argv does
  int count;
  bool failed;
} weft_words;

void weft_words_add(weft_words *words, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Splits at blanks, with a shell's quotes and backslashes and none of its expansions. False if a quote is left open.
bool weft_words_split(weft_words *words, const char *line);
// Adds each directory of a list that is joined by ':', after `prefix`.
void weft_words_split_path(weft_words *words, const char *prefix, const char *path);
weft_status weft_words_status(const weft_words *words);
void weft_words_clear(weft_words *words);

#endif
