// Reads words and numbers, as text or binary, from a file held in memory. After the first failure every read gives 0
// and the message stays, so a reader need only check the status in its loops. In text, '#' starts a comment.
#ifndef WEFT_MESH_FORMATS_SCANNER_H
#define WEFT_MESH_FORMATS_SCANNER_H

#include "base/text.h"

#include <stdbool.h>
#include <weft.h>

// Up to this size, determinants and their squares stay finite.
#define WEFT_LARGEST_COORDINATE 1e40

typedef struct {
  const char *start, *at, *end; // *end is '\0'
  weft_status status;
  bool in_line;   // within a record, which may not run past its line
  bool binary;    // numbers are read as bytes
  bool swapped;   // in the other byte order
  bool has_bytes; // the file is not all text, so places are offsets and not lines
} weft_scanner;

// Fails with the current place, unless the scanner has failed already.
void weft_scan_fail(weft_scanner *scanner, weft_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// Adopts the status of a call that has set its own message, and says whether all is still well.
bool weft_scan_check(weft_scanner *scanner, weft_status status);

// `what` names the expected thing in messages. `bytes` is an integer's size in a binary file.
int64_t weft_scan_any_integer(weft_scanner *scanner, int bytes, const char *what);

// The same, but quicker for a few digits between a space and a blank.
static inline int64_t weft_scan_integer(weft_scanner *scanner, int bytes, const char *what) {
  const ptrdiff_t most_digits = 18;
  if (scanner->binary || scanner->status != WEFT_OK || *scanner->at != ' ')
    return weft_scan_any_integer(scanner, bytes, what);
  const char *const digits = scanner->at + 1, *c = digits;
  uint64_t value = 0;
  for (; *c >= '0' && *c <= '9'; c++) value = 10 * value + (uint64_t)(*c - '0');
  if (c == digits || c - digits > most_digits || (*c != ' ' && *c != '\n'))
    return weft_scan_any_integer(scanner, bytes, what);
  scanner->at = c;
  return (int64_t)value;
}

void weft_scan_bytes(weft_scanner *scanner, int count, void *value, const char *what);
double weft_scan_real(weft_scanner *scanner, const char *what);
double weft_scan_coordinate(weft_scanner *scanner);
// A number of `things` that the rest of the file has room for.
int64_t weft_scan_count(weft_scanner *scanner, int bytes, const char *things);
weft_short_text weft_scan_word(weft_scanner *scanner, const char *what);
// Takes the next word if it is this one.
bool weft_scan_accept(weft_scanner *scanner, const char *word);
void weft_scan_expect(weft_scanner *scanner, const char *word);
// These enclose a record that, in text, fills one line.
void weft_scan_start_line(weft_scanner *scanner);
void weft_scan_end_line(weft_scanner *scanner, const char *after);
// Takes the rest of the line, and gives it without the blanks around it.
const char *weft_scan_line(weft_scanner *scanner, size_t *length);
// Skips blanks, and says whether that ends the file.
bool weft_scan_finished(weft_scanner *scanner);

#endif
