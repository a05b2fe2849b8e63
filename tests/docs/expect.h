// For the programs that run a page's blocks of C. The blocks leave out the checks of statuses, so this makes up for it.
#ifndef WEFT_TESTS_DOCS_EXPECT_H
#define WEFT_TESTS_DOCS_EXPECT_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft.h>

static inline void expect(const char *what, double got, double expected) {
  if (!*weft_last_error() && fabs(got - expected) <= 1e-11 * fmax(1, fabs(expected))) return;
  (void)fprintf(stderr, "%s is %.15g, and should be %.15g. %s\n", what, got, expected, weft_last_error());
  exit(EXIT_FAILURE);
}

static inline double dot(int64_t n, const double *x, const double *y) {
  double sum = 0;
  for (int64_t i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}

#endif
