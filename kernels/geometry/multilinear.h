// The Jacobians of multilinear cells, from the terms of their maps. Along a pencil the Jacobian's first column is
// constant and the others are linear in r, so most of the work is done once a pencil, by the functions named _pencil.
//
// Terms are [term - 1][i], where bit a of a term's number says that it holds r_a.
#ifndef WEFT_KERNELS_GEOMETRY_MULTILINEAR_H
#define WEFT_KERNELS_GEOMETRY_MULTILINEAR_H

#include <weft/function.h>

// Column a of the Jacobian is base[a] + r * slope[a].
typedef struct {
  weft_scalar base[3][3], slope[3][3];
} weft_columns;

// Takes point q of the terms, in[0], and of the reference coordinates, in[1].
WEFT_INLINE void weft_columns_along_pencil(const weft_scalar *const *in, int q, int n, int dimension, int space,
                                           weft_columns *columns) {
  const int count = (1 << dimension) - 1;
  WEFT_RESHAPE(const weft_scalar, terms, in[0], n, space, count);
  WEFT_RESHAPE(const weft_scalar, r, in[1], n, dimension);
  WEFT_FOR (i, space) {
    WEFT_FOR (a, dimension) {
      weft_scalar sums[8] = {0};
      WEFT_FOR (t, count) sums[t + 1] = WEFT_AT(terms, q, i, t);
      WEFT_FOR (level, dimension - 1) {
        const int b = dimension - 1 - level, half = 1 << b;
        WEFT_FOR (t, half) sums[t] = b == a ? sums[t + half] : sums[t] + WEFT_AT(r, q, b) * sums[t + half];
      }
      columns->base[a][i] = a == 0 ? sums[1] : sums[0];
      columns->slope[a][i] = a == 0 ? 0 : sums[1];
    }
  }
}

// Gives the bases of all columns, then the slopes of all but the first.
WEFT_FUNCTION(weft_jacobian_pencil) {
  WEFT_SIZES(dimension, space);
  WEFT_RESHAPE(weft_scalar, base, out[0], n, space, dimension);
  WEFT_RESHAPE(weft_scalar, slope, WEFT_AFTER(base), n, space, dimension - 1);
  WEFT_FOREACH_POINT (q, n) {
    weft_columns columns;
    weft_columns_along_pencil(in, q, n, dimension, space, &columns);
    WEFT_FOR (a, dimension) {
      WEFT_FOR (i, space) {
        WEFT_AT(base, q, i, a) = columns.base[a][i];
        if (a > 0) WEFT_AT(slope, q, i, a - 1) = columns.slope[a][i];
      }
    }
  }
  return 0;
}

WEFT_FUNCTION(weft_jacobian_point) {
  WEFT_SIZES(dimension, space);
  WEFT_RESHAPE(const weft_scalar, base, in[0], n, space, dimension);
  WEFT_RESHAPE(const weft_scalar, slope, WEFT_AFTER(base), n, space, dimension - 1);
  WEFT_RESHAPE(const weft_scalar, r, in[1], n, dimension);
  WEFT_RESHAPE(weft_scalar, J, out[0], n, space, dimension);
  WEFT_FOREACH_POINT (q, n) {
    WEFT_FOR (a, dimension) {
      WEFT_FOR (i, space) {
        const weft_scalar start = WEFT_AT(base, q, i, a);
        WEFT_AT(J, q, i, a) = a == 0 ? start : start + WEFT_AT(r, q, 0) * WEFT_AT(slope, q, i, a - 1);
      }
    }
  }
  return 0;
}

#endif
