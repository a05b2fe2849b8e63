// The sums by which a solve is judged. They run over the free unknowns, whose weights 1 / diagonal are not 0.
#ifndef WEFT_KERNELS_ALGEBRA_GAUGE_H
#define WEFT_KERNELS_ALGEBRA_GAUGE_H

#include <weft/forall.h>

enum {
  WEFT_SUM_COUNT,
  WEFT_SUM_X,
  WEFT_SUM_MAGNITUDE,
  WEFT_SUM_WEIGHT,
  WEFT_SUM_DIAGONAL,
  WEFT_SUM_TERMS,
  WEFT_SUM_LOAD,
  WEFT_SUM_FIXED, // the magnitudes of x at the other unknowns
  WEFT_SUMS
};

// A NULL b is 0.
WEFT_KERNEL(weft_gauge_sums, int64_t n, const double *weights, const double *x, const double *b, double *result) {
  WEFT_REDUCE (i, n, sums, WEFT_SUMS, result) {
    const double w = weights[i], value = w != 0 ? x[i] : 0, load = b && w != 0 ? b[i] : 0;
    const double diagonal = (w != 0) / (w != 0 ? w : 1), term = diagonal * value;
    sums[WEFT_SUM_COUNT] += w != 0;
    sums[WEFT_SUM_X] += value;
    sums[WEFT_SUM_MAGNITUDE] += fabs(value);
    sums[WEFT_SUM_WEIGHT] += w;
    sums[WEFT_SUM_DIAGONAL] += diagonal;
    sums[WEFT_SUM_TERMS] += term * term;
    sums[WEFT_SUM_LOAD] += load * load;
    sums[WEFT_SUM_FIXED] += w != 0 ? 0 : fabs(x[i]);
  }
}

enum {
  WEFT_SQUARE_SCALED,
  WEFT_SQUARE_WEIGHTED,
  WEFT_SQUARE_SIZE,
  WEFT_SQUARE_SPREAD,
  WEFT_SQUARE_CHANGE,
  WEFT_SQUARES
};

// The entries are multiplied by `scale`, which keeps their squares in range. `earlier` becomes a copy of x. What
// measures the solution is also multiplied by the `units`, unless those are NULL.
WEFT_KERNEL(weft_gauge_squares, int64_t n, const double *weights, int is_weighted, const double *residual,
            const double *x, const double *units, double mean, double scale, double *earlier, double *result) {
  WEFT_REDUCE (i, n, sums, WEFT_SQUARES, result) {
    const double w = weights[i], value = x[i], common = w != 0 ? scale : 0, factor = units ? common * units[i] : common;
    const double step = is_weighted ? residual[i] : w * residual[i], scaled = factor * step, size = factor * value;
    const double spread = factor * (value - mean), change = factor * (value - earlier[i]);
    earlier[i] = value;
    sums[WEFT_SQUARE_SCALED] += scaled * scaled;
    sums[WEFT_SQUARE_WEIGHTED] += (common * step) * (common * step) / (w != 0 ? w : 1);
    sums[WEFT_SQUARE_SIZE] += size * size;
    sums[WEFT_SQUARE_SPREAD] += spread * spread;
    sums[WEFT_SQUARE_CHANGE] += change * change;
  }
}

#endif
