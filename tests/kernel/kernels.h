// The kernels under test. This one file is compiled by cc, by nvcc, and by the library for each device.
#ifndef WEFT_TESTS_KERNELS_H
#define WEFT_TESTS_KERNELS_H

#include <weft/forall.h>

enum { SIDE = 9, TILE = SIDE * SIDE, BINS = 7 };

WEFT_KERNEL(axpy, int64_t n, double a, const double *x, double *y) {
  WEFT_FORALL (i, n) y[i] += a * x[i];
}

WEFT_KERNEL(mass_setup_2d, int nq, int64_t ne, const double *weights, const double *jacobians, double *data) {
  WEFT_RESHAPE(const double, J, jacobians, nq, 2, 2, ne);
  WEFT_RESHAPE(double, D, data, nq, ne);
  WEFT_FORALL (e, ne)
    WEFT_FOREACH (q, nq)
      WEFT_AT(D, q, e) = weights[q] * (WEFT_AT(J, q, 0, 0, e) * WEFT_AT(J, q, 1, 1, e) -
                                       WEFT_AT(J, q, 0, 1, e) * WEFT_AT(J, q, 1, 0, e));
}

// Adds to each tile its transpose, in place. Only the scratch makes that safe.
WEFT_KERNEL(symmetrize, int64_t ne, double *tiles) {
  WEFT_RESHAPE(double, T, tiles, SIDE, SIDE, ne);
  WEFT_FORALL (e, ne) {
    WEFT_SCRATCH(double, copy, SIDE, SIDE);
    WEFT_FOREACH (k, TILE) copy[k] = WEFT_AT(T, k % SIDE, k / SIDE, e);
    WEFT_SYNC();
    WEFT_FOREACH (j, SIDE)
      WEFT_FOREACH (i, SIDE) WEFT_AT(T, i, j, e) += WEFT_AT(copy, j, i);
  }
}

// Each view writes one entry of its own sixth of `out`, which has 6 x 5040 entries.
WEFT_KERNEL(ranks, int two, double *out) {
  WEFT_RESHAPE(double, parts, out, 5040, 6);
  WEFT_RESHAPE(double, A, &WEFT_AT(parts, 0, 0), two);
  WEFT_RESHAPE(double, B, &WEFT_AT(parts, 0, 1), two, 3);
  WEFT_RESHAPE(double, C, &WEFT_AT(parts, 0, 2), two, 3, 4);
  WEFT_RESHAPE(double, D, &WEFT_AT(parts, 0, 3), two, 3, 4, 5);
  WEFT_RESHAPE(double, E, &WEFT_AT(parts, 0, 4), two, 3, 4, 5, 6);
  WEFT_RESHAPE(double, F, &WEFT_AT(parts, 0, 5), two, 3, 4, 5, 6, 7);
  WEFT_FORALL (i, 1) {
    WEFT_AT(A, 1) = 1;
    WEFT_AT(B, 0, 2) = 2;
    WEFT_AT(C, 1, 0, 3) = 3;
    WEFT_AT(D, 0, 1, 2, 4) = 4;
    WEFT_AT(E, 1, 2, 0, 3, 5) = 5;
    WEFT_AT(F, 0, 1, 3, 2, 4, 6) = 6;
  }
}

WEFT_KERNEL(histogram, int64_t n, double *weights, int *counts, int64_t *debts) {
  WEFT_FORALL (i, n) {
    if (i % 2) continue;
    WEFT_ATOMIC_ADD(weights[i % BINS], 0.5);
    WEFT_ATOMIC_ADD(counts[i % BINS], 1);
    WEFT_ATOMIC_ADD(debts[i % BINS], -(i << 20));
  }
}

WEFT_INLINE double power(double x, int exponent) {
  double product = 1;
  for (int k = 0; k < exponent; k++) product *= x;
  return product;
}

WEFT_KERNEL(moments, int64_t n, const double *x, double *result) {
  WEFT_REDUCE (i, n, sums, 8, result) {
    if (x[i] == 0) continue;
    for (int k = 0; k < 8; k++) sums[k] += power(x[i], k);
  }
}

// Divides x by the length that an earlier launch left, and leaves the new sum of squares in the same place.
WEFT_KERNEL(normalize, int64_t n, double *x, double *square) {
  const double scale = 1 / sqrt(*square);
  WEFT_REDUCE (i, n, sums, 1, square) {
    x[i] *= scale;
    sums[0] += x[i] * x[i];
  }
}

WEFT_KERNEL(tile_sums, int64_t ne, const double *tiles, double *result) {
  WEFT_REDUCE (e, ne, sums, 2, result) {
    WEFT_FOREACH (k, TILE) sums[0] += tiles[e * TILE + k];
    WEFT_FOREACH (once, 1) sums[1] += 1;
  }
}

WEFT_KERNEL(count_up, int64_t n, double *result) {
  WEFT_REDUCE (i, n, sums, 2, result) {
    sums[0] += 1;
    if (i == n - 1) sums[1] += (double)i;
  }
}

WEFT_KERNEL(echo, bool flag, char letter, short small, unsigned large, int64_t huge, float single, double real,
            const double *none, double *out) {
  WEFT_FORALL (i, 1) {
    out[0] = flag, out[1] = letter, out[2] = small, out[3] = large;
    out[4] = (double)huge, out[5] = single, out[6] = real, out[7] = !none;
  }
}

#endif
