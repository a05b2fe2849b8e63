// Printable text is UTF-8 without the characters that steer a terminal, reorder a line, or are forbidden in XML.
#ifndef WEFT_BASE_UNICODE_H
#define WEFT_BASE_UNICODE_H

#include <stdbool.h>
#include <stddef.h>

bool weft_is_printable(const char *text);
// Copies as much as fits in `size` bytes. Each byte that is not printable becomes \xNN, but for newlines and tabs.
void weft_copy_printable(char *copy, size_t size, const char *text);

#endif
