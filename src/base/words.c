#include "base/words.h"

#include "base/error.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

void weft_words_add(weft_words *words, const char *format, ...) {
  char **const grown = realloc(words->word, ((size_t)words->count + 2) * sizeof *grown);
  if (!grown) {
    words->failed = true;
    return;
  }
  words->word = grown;
  weft_text word = {0};
  va_list arguments;
  va_start(arguments, format);
  weft_text_append_list(&word, format, arguments);
  va_end(arguments);
  if (word.failed) words->failed = true;
  else grown[words->count++] = word.data;
  grown[words->count] = NULL;
}

bool weft_words_split(weft_words *words, const char *line) {
  static const char blanks[] = " \t\r\n";
  char quote = '\0';
  for (const char *c = line; *(c += strspn(c, blanks));) {
    weft_text word = {0};
    for (; *c && (quote || !strchr(blanks, *c)); c++) {
      if (*c == quote) quote = '\0';
      else if (!quote && (*c == '\'' || *c == '"')) quote = *c;
      else {
        if (*c == '\\' && c[1] && (!quote || (quote == '"' && strchr("\"\\", c[1])))) c++;
        weft_text_append_bytes(&word, c, 1);
      }
    }
    if (word.failed) words->failed = true;
    else if (word.data) weft_words_add(words, "%s", word.data);
    weft_text_clear(&word);
  }
  return !quote;
}

void weft_words_split_path(weft_words *words, const char *prefix, const char *path) {
  while (*(path += strspn(path, ":"))) {
    const int length = (int)strcspn(path, ":");
    weft_words_add(words, "%s%.*s", prefix, length, path);
    path += length;
  }
}

weft_status weft_words_status(const weft_words *words) {
  return words->failed ? WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory for a list of %d words", words->count) : WEFT_OK;
}

void weft_words_clear(weft_words *words) {
  for (int i = 0; i < words->count; i++) free(words->word[i]);
  free(words->word);
  *words = (weft_words){0};
}
