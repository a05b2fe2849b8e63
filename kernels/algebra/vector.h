// Vector operations.
//
// A solver's `weights` hold the inverse of the operator's diagonal, and 0 for a fixed unknown. The kernels read them
// anyway, so fixed unknowns cost no pass of their own.
#ifndef WEFT_KERNELS_ALGEBRA_VECTOR_H
#define WEFT_KERNELS_ALGEBRA_VECTOR_H

#include <weft/forall.h>

WEFT_KERNEL(weft_vector_dot, int64_t n, const double *x, const double *y, double *result) {
  WEFT_REDUCE (i, n, sums, 1, result) sums[0] += x[i] * y[i];
}

// The sum of the entries, and that of their magnitudes.
WEFT_KERNEL(weft_vector_sum, int64_t n, const double *x, double *result) {
  WEFT_REDUCE (i, n, sums, 2, result) {
    sums[0] += x[i];
    sums[1] += fabs(x[i]);
  }
}

// out = a x + b y + c w (f - g) + shift, and 0 wherever the weight w is 0. A NULL
// vector is 0, NULL weights are 1, and `out` may be one of the others.
WEFT_KERNEL(weft_vector_combine, int64_t n, double a, const double *x, double b, const double *y, double c,
            const double *weights, const double *f, const double *g, double shift, double *out) {
  WEFT_FORALL (i, n) {
    const double w = weights ? weights[i] : 1, difference = (f ? f[i] : 0) - (g ? g[i] : 0);
    const double value = (x ? a * x[i] : 0) + (y ? b * y[i] : 0) + c * w * difference + shift;
    out[i] = w != 0 ? value : 0;
  }
}

// out += c x / w, wherever the weight w is not 0.
WEFT_KERNEL(weft_vector_add_quotient, int64_t n, double c, const double *x, const double *weights, double *out) {
  WEFT_FORALL (i, n) out[i] += weights[i] != 0 ? c * x[i] / weights[i] : 0;
}

// out = x wherever the weight is 0. A NULL x is 1.
WEFT_KERNEL(weft_vector_copy_fixed, int64_t n, const double *weights, const double *x, double *out) {
  WEFT_FORALL (i, n)
    if (weights[i] == 0) out[i] = x ? x[i] : 1;
}

// NULL values are 0.
WEFT_KERNEL(weft_vector_scatter, int64_t n, const int64_t *places, const double *values, double *out) {
  WEFT_FORALL (i, n) out[places[i]] = values ? values[i] : 0;
}

// In [-1, 1), and a function of the index alone.
WEFT_INLINE double weft_noise(int64_t index) {
  uint64_t bits = (uint64_t)index + 1;
  for (int turn = 0; turn < 3; turn++) bits = (bits ^ bits >> 29U) * 0x9e3779b97f4a7c15ULL;
  return (double)(bits >> 11U) * 0x1p-52 - 1;
}

// Noise on the fixed unknowns or on the free ones, and 0 on the others. Each sample is another.
WEFT_KERNEL(weft_vector_noise, int64_t n, int sample, const double *weights, int on_fixed, double *out) {
  WEFT_FORALL (i, n) out[i] = (weights[i] == 0) == (on_fixed != 0) ? weft_noise(sample * n + i) : 0;
}

// A residual of noise on the free unknowns, in which stiff and soft ones have the same energy.
WEFT_KERNEL(weft_vector_even_noise, int64_t n, const double *weights, double *out) {
  WEFT_FORALL (i, n) out[i] = weights[i] > 0 ? weft_noise(i) / sqrt(weights[i]) : 0;
}

// Counts a value that is not positive and finite. Like every check here, it passes where kernels are only compiled.
WEFT_KERNEL(weft_check_positive, double value, double *result) {
  WEFT_FORALL (only, 1) *result = !(value > 0 && value - value == 0);
}

#endif
