// Prints a result to standard output, as one line of JSON or as text for people.
#ifndef WEFT_CLI_REPORT_H
#define WEFT_CLI_REPORT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef enum {
  REPORT_JSON,
  REPORT_LINES, // a line for each key
  REPORT_ROW    // key=value on one line
} report_style;

typedef struct {
  report_style style;
  int depth;
  bool empty;      // nothing is in the innermost object or list yet
  char closers[4]; // of the open objects and lists
} report;

report report_begin(report_style style);
// JSON ends with the list of warnings since the result before.
void report_end(report *out);

// Within a list the key is NULL.
void report_text(report *out, const char *key, const char *value);
void report_integer(report *out, const char *key, int64_t value);
void report_boolean(report *out, const char *key, bool value);
// JSON gives every digit, and null for a value that is not finite.
void report_real(report *out, const char *key, double value);
// A time, a rate or an estimate, whose later digits are noise.
void report_measurement(report *out, const char *key, double value);
void report_open_object(report *out, const char *key);
void report_open_list(report *out, const char *key);
void report_close(report *out);

// Prints "program: kind: text" to standard error.
void print_diagnostic(const char *kind, const char *text);
// Prints a warning at once, and keeps it for the next result.
void warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
