// Printable text is UTF-8 without the characters that steer a terminal, reorder a line, or are forbidden in XML.
// This calls no other part of the library, so that the commands can link it too.
#ifndef WEFT_BASE_UNICODE_H
#define WEFT_BASE_UNICODE_H

#include <stdbool.h>
#include <stddef.h>
#include <weft.h>

typedef struct {
  weft_status status; // WEFT_ERROR_ARGUMENT if the bytes are not UTF-8, or WEFT_ERROR_MEMORY; neither sets a message
  unsigned code;      // after a failure, the first byte
  size_t length;      // in bytes, and 1 after a failure
} weft_character;

// The first character of a text that is not empty, whatever the locale.
weft_character weft_first_character(const char *text);
// Whether the character steers a terminal or reorders a line.
bool weft_is_control(unsigned code);
// Gives a status as weft_character has it, with WEFT_ERROR_ARGUMENT for all that is not printable.
weft_status weft_check_printable(const char *text);
// Copies as much as fits in `size` bytes. Each byte that is not printable becomes \xNN, but for newlines and tabs.
void weft_copy_printable(char *copy, size_t size, const char *text);

#endif
