// The kernels under test. This one file is compiled by cc, by nvcc, and by the library for each device.
#ifndef WEFT_TESTS_KERNELS_H
#define WEFT_TESTS_KERNELS_H

#include <weft/forall.h>

enum { SIDE = 9, TILE = SIDE * SIDE, BINS = 7 };

// A kernel may be declared before it is defined.
// NOLINTNEXTLINE(readability-avoid-const-params-in-decls)
WEFT_KERNEL(axpy, int64_t n, double a, const double *x, double *y);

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

WEFT_KERNEL(permute, int64_t n, const int32_t *map, const double *x, double *y) {
  WEFT_RESHAPE(const int32_t, M, map, n);
  WEFT_RESHAPE(const double, X, x, n);
  WEFT_FORALL (i, n) y[i] = WEFT_AT(X, WEFT_AT(M, WEFT_AT(M, i)));
}

// Adds i + 10 j + 100 k + 1 to each entry three times, by three kinds of loop.
WEFT_KERNEL(boxes, int ni, int nj, int nk, int64_t ne, double *y) {
  WEFT_RESHAPE(double, Y, y, ni, nj, nk, ne);
  WEFT_FORALL (e, ne) {
    WEFT_FOREACH_3D (i, j, k, ni, nj, nk) WEFT_AT(Y, i, j, k, e) += i + 10 * j + 100 * k + 1;
    WEFT_SYNC();
    WEFT_FOREACH_2D (j, k, nj, nk)
      WEFT_FOREACH (i, ni) WEFT_AT(Y, i, j, k, e) += i + 10 * j + 100 * k + 1;
    WEFT_SYNC();
    WEFT_FOREACH (k, nk)
      WEFT_FOREACH_2D (i, j, ni, nj) WEFT_AT(Y, i, j, k, e) += i + 10 * j + 100 * k + 1;
  }
}

// Transposes tiles in place. Its constants are not the first parameters.
WEFT_KERNEL(transpose, int64_t ne, WEFT_CONSTANT(ROWS), double *tiles, WEFT_CONSTANT(COLUMNS)) {
  WEFT_RESHAPE(const double, from, tiles, ROWS, COLUMNS, ne);
  WEFT_RESHAPE(double, to, tiles, COLUMNS, ROWS, ne);
  WEFT_FORALL (e, ne) {
    WEFT_SCRATCH(double, copy, ROWS, COLUMNS);
    WEFT_FOREACH (j, COLUMNS) {
      double column[ROWS];
      WEFT_FOR (i, ROWS) column[i] = WEFT_AT(from, i, j, e);
      WEFT_FOR (i, ROWS) WEFT_AT(copy, i, j) = column[i];
    }
    WEFT_SYNC();
    WEFT_FOREACH_2D (j, i, COLUMNS, ROWS) WEFT_AT(to, j, i, e) = WEFT_AT(copy, i, j);
  }
}

WEFT_KERNEL(interleave, int n, int64_t ne, const double *x, double *y) {
  WEFT_RESHAPE(const double, X, x, n, ne);
  WEFT_RESHAPE_LANES(double, Y, y, n, ne);
  WEFT_FORALL (e, ne)
    WEFT_FOREACH (i, n) WEFT_AT(Y, i, e) = WEFT_AT(X, i, e);
}

// `data` holds x interleaved. With r = N - 1 - i, y(i, e) = |x(r, e) + 2 x(i, e) + e|, and totals[i] counts elements.
WEFT_KERNEL(mirror, WEFT_CONSTANT(N), int64_t ne, const double *x, const double *data, double *y, double *totals) {
  WEFT_RESHAPE(const double, X, x, N, ne);
  WEFT_RESHAPE_LANES(const double, D, data, N, ne);
  WEFT_RESHAPE(double, Y, y, N, ne);
  WEFT_FORALL_LANES (e, ne) {
    WEFT_SCRATCH(weft_real, reversed, N);
    WEFT_SCRATCH(weft_real, doubled, N);
    WEFT_FOREACH (i, N) {
      WEFT_AT(reversed, N - 1 - i) = WEFT_LOAD(e, X, i);
      WEFT_AT(doubled, i) = 2 * WEFT_LOAD(e, D, i);
    }
    WEFT_SYNC();
    WEFT_FOREACH (i, N) {
      const weft_real sum = WEFT_AT(reversed, i) + WEFT_AT(doubled, i) + WEFT_GATHER(e, e);
      WEFT_SCATTER(e, WEFT_AT(Y, i, e), WEFT_GATHER(e, fabs(WEFT_LANE(sum))));
      WEFT_SCATTER_ADD(e, totals[i], 1.0);
    }
  }
}

// Lanes need neither teams nor constants.
WEFT_KERNEL(add_squares, int64_t n, const double *x, double *y) {
  WEFT_RESHAPE(const double, X, x, n);
  WEFT_FORALL_LANES (i, n) {
    const weft_real value = WEFT_GATHER(i, x[i]);
    WEFT_SCATTER_ADD(i, y[i], value * WEFT_LOAD(i, X));
  }
}

#endif
