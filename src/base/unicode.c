#include "base/unicode.h"

#include <iconv.h>
#include <stdio.h>
#include <string.h>

weft_character weft_first_character(const char *text) {
  enum { LONGEST = 4, LAST_ASCII = 0x7F, LAST_CODE = 0x10FFFF };
  const unsigned byte = (unsigned char)*text;
  // ASCII takes no memory, so that the lack of it can be reported.
  if (byte <= LAST_ASCII) return (weft_character){WEFT_OK, byte, 1};
  iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
  if ((intptr_t)decoder == -1) return (weft_character){WEFT_ERROR_MEMORY, byte, 1};
  wchar_t code = 0;
  char *in = (char *)text, *out = (char *)&code;
  size_t left = strnlen(text, LONGEST), room = sizeof code;
  (void)iconv(decoder, &in, &left, &out, &room);
  iconv_close(decoder);
  if (room > 0 || code > LAST_CODE) return (weft_character){WEFT_ERROR_ARGUMENT, byte, 1};
  return (weft_character){WEFT_OK, (unsigned)code, (size_t)(in - text)};
}

bool weft_is_control(unsigned code) {
  const bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || reorders;
}

static bool is_printable(weft_character next) {
  return next.status == WEFT_OK && !weft_is_control(next.code) && next.code != 0xFFFE && next.code != 0xFFFF;
}

weft_status weft_check_printable(const char *text) {
  while (*text) {
    const weft_character next = weft_first_character(text);
    if (!is_printable(next)) return next.status ? next.status : WEFT_ERROR_ARGUMENT;
    text += next.length;
  }
  return WEFT_OK;
}

void weft_copy_printable(char *copy, size_t size, const char *text) {
  enum { LONGEST = sizeof "\\xNN" };
  for (const char *const end = copy + size; *text && end - copy >= LONGEST;) {
    const weft_character next = weft_first_character(text);
    const size_t length = *text == '\n' || *text == '\t' || is_printable(next) ? next.length : 0;
    if (length == 0) copy += snprintf(copy, LONGEST, "\\x%02x", (unsigned char)*text++);
    memcpy(copy, text, length);
    copy += length;
    text += length;
  }
  *copy = '\0';
}
