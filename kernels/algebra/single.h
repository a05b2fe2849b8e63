// The ways into a multigrid cycle in single precision and out of it, and the test of its range.
#ifndef WEFT_KERNELS_ALGEBRA_SINGLE_H
#define WEFT_KERNELS_ALGEBRA_SINGLE_H

#include "kernels/algebra/vector.h"

// defect = -r / |r|, given |r|^2.
WEFT_KERNEL(weft_single_enter, int64_t n, const double *square, const double *r, float *defect) {
  const double scale = *square > 0 ? -1 / sqrt(*square) : 0;
  WEFT_FORALL (i, n) defect[i] = (float)(scale * r[i]);
}

// z = |r| x, which is 0 at the fixed unknowns. Sums x . r / |r| and x . D x.
WEFT_KERNEL(weft_single_leave, int64_t n, const double *square, const float *weights, const double *r, const float *x,
            double *z, double *result) {
  const double norm = sqrt(*square), scale = norm > 0 ? 1 / norm : 0;
  WEFT_REDUCE (i, n, sums, 2, result) {
    const double value = x[i];
    sums[0] += value * scale * r[i];
    sums[1] += weights[i] != 0 ? value * (x[i] / weights[i]) : 0;
    z[i] = norm * value;
  }
}

// Noise of the same energy at each free unknown, in both precisions.
WEFT_KERNEL(weft_single_probe, int64_t n, const double *weights, double *x, float *rounded) {
  WEFT_FORALL (i, n) {
    x[i] = sqrt(weights[i]) * weft_noise(i);
    rounded[i] = (float)x[i];
  }
}

// Counts the free unknowns whose weight leaves floats too little room, or where the two products of that noise differ.
WEFT_KERNEL(weft_single_compare, int64_t n, const double *weights, const double *product, const float *rounded,
            double *result) {
  WEFT_REDUCE (i, n, sums, 1, result) {
    const double w = weights[i];
    sums[0] += w != 0 && !(w > 1e-18 && w < 1e18 && sqrt(w) * fabs(product[i] - rounded[i]) < 1e-3);
  }
}

#endif
