#include "tests/tap.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 8192 };

static int checks, failures;
static const char *name_prefix;

static void report(bool passed, const char *skip_reason, const char *format, va_list arguments) {
  char name[LINE_BYTES];
  (void)vsnprintf(name, sizeof name, format, arguments);
  // Either would change the meaning of the line.
  for (char *c = name; (c = strpbrk(c, "#\n"));) *c = ' ';
  failures += !passed;
  printf("%s %d - ", passed ? "ok" : "not ok", ++checks);
  if (name_prefix) printf("%s: ", name_prefix);
  printf("%s", name);
  if (skip_reason) printf(" # SKIP %.*s", (int)strcspn(skip_reason, "\n"), skip_reason);
  printf("\n");
  (void)fflush(stdout);
}

#define REPORT(passed, skip_reason, name)                                                                              \
  do {                                                                                                                 \
    va_list arguments;                                                                                                 \
    va_start(arguments, name);                                                                                         \
    report(passed, skip_reason, name, arguments);                                                                      \
    va_end(arguments);                                                                                                 \
  } while (0)

void tap_note(const char *format, ...) {
  char text[LINE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  for (const char *line = text; *line;) {
    const int length = (int)strcspn(line, "\n");
    printf("# %.*s\n", length, line);
    line += length + (line[length] == '\n');
  }
  (void)fflush(stdout);
}

bool tap_ok(bool passed, const char *name, ...) {
  REPORT(passed, NULL, name);
  return passed;
}

void tap_skip(const char *reason, const char *name, ...) { REPORT(true, reason, name); }

bool tap_near(double got, double expected, double tolerance, const char *name, ...) {
  const bool passed = isfinite(expected) && fabs(got - expected) <= tolerance * fmax(1, fabs(expected));
  REPORT(passed, NULL, name);
  if (!passed) tap_note("got %.17g, expected %.17g", got, expected);
  return passed;
}

bool tap_near_array(int64_t count, const double *got, const double *expected, double tolerance, const char *name, ...) {
  double largest = 0;
  for (int64_t i = 0; i < count; i++)
    if (isfinite(expected[i])) largest = fmax(largest, fabs(expected[i]));
  const double bound = tolerance * (largest > 0 ? largest : 1);
  int64_t wrong = 0, first = 0;
  for (int64_t i = 0; i < count; i++)
    if (!(fabs(got[i] - expected[i]) <= bound) && wrong++ == 0) first = i;
  REPORT(wrong == 0, NULL, name);
  if (wrong > 0)
    tap_note("%" PRId64 " of %" PRId64 " entries differ; entry %" PRId64 " is %.17g, expected %.17g", wrong, count,
             first, got[first], expected[first]);
  return wrong == 0;
}

bool tap_succeeds(weft_status status, const char *name, ...) {
  REPORT(status == WEFT_OK, NULL, name);
  if (status != WEFT_OK) tap_note("status %d: %s", status, weft_last_error());
  return status == WEFT_OK;
}

bool tap_fails(weft_status status, weft_status expected, const char *words, const char *name, ...) {
  const bool passed = status == expected && strstr(weft_last_error(), words);
  REPORT(passed, NULL, name);
  if (!passed)
    tap_note("expected status %d with \"%s\", got %d: %s", expected, words, status,
             status == WEFT_OK ? "success" : weft_last_error());
  return passed;
}

void tap_set_prefix(const char *prefix) { name_prefix = prefix; }

int tap_done(void) {
  printf(checks > 0 ? "1..%d\n" : "1..%d # SKIP nothing was selected\n", checks);
  (void)fflush(stdout);
  return failures > 0;
}

void tap_bail_out(const char *file, int line, const char *call) {
  tap_note("%s", weft_last_error());
  printf("Bail out! %s:%d: %s\n", file, line, call);
  exit(EXIT_FAILURE);
}

bool tap_full(void) {
  const char *const value = getenv("WEFT_TEST_FULL");
  return value && strcmp(value, "1") == 0;
}
