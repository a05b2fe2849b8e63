#include "mesh/formats/scanner.h"

#include "base/error.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void weft_scan_fail(weft_scanner *scanner, weft_status status, const char *format, ...) {
  if (scanner->status != WEFT_OK) return;
  char cause[512];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  int64_t line = 1;
  for (const char *c = scanner->start; c < scanner->at; c++) line += *c == '\n' || (*c == '\r' && c[1] != '\n');
  if (scanner->has_bytes) weft_set_error("byte %td: %s", scanner->at - scanner->start, cause);
  else weft_set_error("line %" PRId64 ": %s", line, cause);
  scanner->status = status;
}

bool weft_scan_check(weft_scanner *scanner, weft_status status) {
  if (scanner->status == WEFT_OK) scanner->status = status;
  return scanner->status == WEFT_OK;
}

static bool ends_line(char c) { return c == '\n' || c == '\r'; }
static bool is_blank(char c) { return c == ' ' || c == '\t' || ends_line(c); }

bool weft_scan_finished(weft_scanner *scanner) {
  for (;;) {
    while (is_blank(*scanner->at)) scanner->at++;
    if (*scanner->at != '#') return scanner->at == scanner->end;
    while (scanner->at < scanner->end && !ends_line(*scanner->at)) scanner->at++;
  }
}

static bool ends_word(const weft_scanner *scanner, const char *c) {
  return c == scanner->end || is_blank(*c) || (*c == '#');
}

static size_t word_length(const weft_scanner *scanner) {
  const char *c = scanner->at;
  while (!ends_word(scanner, c)) c++;
  return (size_t)(c - scanner->at);
}

static void fail_at_end(weft_scanner *scanner, const char *what) {
  weft_scan_fail(scanner, WEFT_ERROR_FILE, "expected %s, but found the end of file: it is truncated", what);
}

static void fail_at_word(weft_scanner *scanner, const char *what) {
  const size_t length = word_length(scanner);
  weft_scan_fail(scanner, WEFT_ERROR_FILE, "expected %s, but found '%s'%s", what,
                 weft_excerpt(scanner->at, length).text,
                 scanner->at + length == scanner->end ? " and the end of file" : "");
}

static bool at_line_end(weft_scanner *scanner) {
  while (*scanner->at == ' ' || *scanner->at == '\t') scanner->at++;
  return scanner->at == scanner->end || ends_line(*scanner->at) || (*scanner->at == '#');
}

static bool start_word(weft_scanner *scanner, const char *what) {
  if (scanner->status != WEFT_OK) return false;
  if (scanner->in_line && at_line_end(scanner)) {
    weft_scanner ahead = *scanner;
    if (!weft_scan_finished(&ahead)) weft_scan_fail(scanner, WEFT_ERROR_FILE, "expected %s, but the line ends", what);
  }
  if (weft_scan_finished(scanner)) fail_at_end(scanner, what);
  return scanner->status == WEFT_OK;
}

void weft_scan_bytes(weft_scanner *scanner, int count, void *value, const char *what) {
  if (scanner->end - scanner->at < count) fail_at_end(scanner, what);
  if (scanner->status != WEFT_OK) return;
  for (int i = 0; i < count; i++) ((char *)value)[i] = scanner->at[scanner->swapped ? count - 1 - i : i];
  scanner->at += count;
}

int64_t weft_scan_any_integer(weft_scanner *scanner, int bytes, const char *what) {
  int64_t value = 0;
  if (scanner->binary) {
    int32_t narrow = 0;
    weft_scan_bytes(scanner, bytes, bytes == 4 ? (void *)&narrow : (void *)&value, what);
    return bytes == 4 ? narrow : value;
  }
  if (!start_word(scanner, what)) return 0;
  const bool negative = *scanner->at == '-';
  const char *const digits = scanner->at + (negative || *scanner->at == '+'), *c = digits;
  for (; *c >= '0' && *c <= '9' && (value < INT64_MAX / 10 || value <= (INT64_MAX - (*c - '0')) / 10); c++)
    value = 10 * value + (*c - '0');
  if (c == digits || !ends_word(scanner, c)) {
    fail_at_word(scanner, what);
    return 0;
  }
  scanner->at = c;
  return negative ? -value : value;
}

// Where both the digits and their power of ten are exact doubles, one division rounds as strtod does. Gives the end of
// such a number, or NULL.
static const char *read_short_decimal(const char *c, double *value) {
  static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  const int64_t exact = INT64_C(1) << DBL_MANT_DIG;
  const bool negative = *c == '-';
  const char *const first = c += negative, *point = NULL;
  int64_t digits = 0;
  for (; digits <= exact; c++) {
    if (*c >= '0' && *c <= '9') digits = 10 * digits + (*c - '0');
    else if (*c == '.' && !point && c > first) point = c;
    else break;
  }
  const ptrdiff_t places = point ? c - point - 1 : 0;
  if (FLT_EVAL_METHOD != 0 || c == first || digits > exact || places > 22 || !is_blank(*c)) return NULL;
  *value = (negative ? -(double)digits : (double)digits) / tens[places];
  return c;
}

double weft_scan_real(weft_scanner *scanner, const char *what) {
  double value = 0;
  if (scanner->binary) weft_scan_bytes(scanner, sizeof value, &value, what);
  else if (start_word(scanner, what)) {
    char *end = (char *)read_short_decimal(scanner->at, &value);
    if (!end) value = strtod(scanner->at, &end);
    if (end == scanner->at || !ends_word(scanner, end)) fail_at_word(scanner, what);
    else scanner->at = end;
  }
  return scanner->status == WEFT_OK ? value : 0;
}

double weft_scan_coordinate(weft_scanner *scanner) {
  const double largest = WEFT_LARGEST_COORDINATE, value = weft_scan_real(scanner, "a coordinate");
  if (fabs(value) <= largest) return value;
  weft_scan_fail(scanner, WEFT_ERROR_FILE, "a coordinate is %g, and must be finite and within %g of 0", value, largest);
  return 0;
}

int64_t weft_scan_count(weft_scanner *scanner, int bytes, const char *things) {
  char what[64];
  (void)snprintf(what, sizeof what, "the number of %s", things);
  const int64_t count = weft_scan_integer(scanner, bytes, what);
  if (count < 0) weft_scan_fail(scanner, WEFT_ERROR_FILE, "%s is negative: %" PRId64, what, count);
  if (count > (scanner->end - scanner->at) / 2)
    weft_scan_fail(scanner, WEFT_ERROR_FILE,
                   "%" PRId64 " %s cannot fit in the %td bytes before the end of file: it is truncated or corrupt",
                   count, things, scanner->end - scanner->at);
  return scanner->status == WEFT_OK ? count : 0;
}

weft_short_text weft_scan_word(weft_scanner *scanner, const char *what) {
  const size_t length = start_word(scanner, what) ? word_length(scanner) : 0;
  scanner->at += length;
  return weft_excerpt(scanner->at - length, length);
}

bool weft_scan_accept(weft_scanner *scanner, const char *word) {
  if (scanner->status != WEFT_OK || weft_scan_finished(scanner)) return false;
  const size_t length = strlen(word);
  if (strncmp(scanner->at, word, length) != 0 || !ends_word(scanner, scanner->at + length)) return false;
  scanner->at += length;
  return true;
}

void weft_scan_expect(weft_scanner *scanner, const char *word) {
  if (start_word(scanner, word) && !weft_scan_accept(scanner, word)) fail_at_word(scanner, word);
}

void weft_scan_start_line(weft_scanner *scanner) {
  if (!scanner->binary) weft_scan_finished(scanner);
  scanner->in_line = true;
}

void weft_scan_end_line(weft_scanner *scanner, const char *after) {
  scanner->in_line = false;
  if (!scanner->binary && !at_line_end(scanner))
    weft_scan_fail(scanner, WEFT_ERROR_FILE, "expected the line to end after %s, but found '%s'", after,
                   weft_excerpt(scanner->at, word_length(scanner)).text);
}

const char *weft_scan_line(weft_scanner *scanner, size_t *length) {
  const char *first = scanner->at, *last = first;
  while (last < scanner->end && !ends_line(*last)) last++;
  scanner->at = last + (*last == '\r' && last[1] == '\n') + (last < scanner->end);
  while (first < last && is_blank(*first)) first++;
  while (last > first && is_blank(last[-1])) last--;
  *length = (size_t)(last - first);
  return first;
}
