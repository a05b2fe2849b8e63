#include "base/unicode.h"

#include <stdio.h>
#include <string.h>

static bool is_printable(unsigned code) {
  const bool control = code < 0x20 || (code >= 0x7F && code < 0xA0);
  const bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  const bool no_character = (code >= 0xD800 && code < 0xE000) || code == 0xFFFE || code == 0xFFFF || code > 0x10FFFF;
  return !control && !reorders && !no_character;
}

// The bytes of the printable character that starts the text, or 0 if none does.
static size_t printable_length(const char *text) {
  static const unsigned lowest[] = {0, 0, 0x80, 0x800, 0x10000};
  unsigned code = (unsigned char)*text;
  if (code < 0x80) return is_printable(code);
  if (code < 0xC0 || code > 0xF4) return 0;
  const size_t length = 2U + (code >= 0xE0) + (code >= 0xF0);
  code &= 0x7FU >> length;
  for (size_t i = 1; i < length; i++) {
    if (((unsigned char)text[i] & 0xC0) != 0x80) return 0;
    code = code << 6 | ((unsigned char)text[i] & 0x3FU);
  }
  return code >= lowest[length] && is_printable(code) ? length : 0;
}

bool weft_is_printable(const char *text) {
  for (size_t length = 0; *text; text += length) {
    length = printable_length(text);
    if (length == 0) return false;
  }
  return true;
}

void weft_copy_printable(char *copy, size_t size, const char *text) {
  enum { LONGEST = sizeof "\\xNN" };
  for (const char *const end = copy + size; *text && end - copy >= LONGEST;) {
    const size_t length = *text == '\n' || *text == '\t' ? 1 : printable_length(text);
    if (length == 0) copy += snprintf(copy, LONGEST, "\\x%02x", (unsigned char)*text++);
    memcpy(copy, text, length);
    copy += length;
    text += length;
  }
  *copy = '\0';
}
