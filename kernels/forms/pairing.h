// (K u, v), where u = S u' and v = T v' are any two mapped operands: values, gradients, curls or divergences. That is
// every form of vector elements. D = w |det J| T^T K S, which is symmetric if K is a scalar and the maps are the same.
//
// A second product, the mass, may follow the first in the operands, the coefficient and the factors.
#ifndef WEFT_KERNELS_FORMS_PAIRING_H
#define WEFT_KERNELS_FORMS_PAIRING_H

#include "kernels/geometry/piola.h"

typedef struct {
  int trial, test;   // maps
  int columns, rows; // of D
  int width;         // of the operands in space
  bool scalar, symmetric;
  int coefficients, factors;
} weft_product;

// Without a mass, the second product has no factors.
WEFT_INLINE weft_product weft_product_of(weft_maps maps, bool second, bool scalar, int dimension, int space) {
  weft_product p;
  p.trial = second ? maps.mass : maps.trial, p.test = second ? maps.mass : maps.test;
  p.columns = weft_map_columns(p.trial, dimension, space), p.rows = weft_map_columns(p.test, dimension, space);
  p.width = weft_map_rows(p.trial, space);
  p.scalar = scalar, p.symmetric = scalar && p.trial == p.test;
  p.coefficients = scalar ? 1 : p.width * p.width;
  p.factors = p.symmetric ? WEFT_MATRIX_SIZE(true, p.rows) : p.rows * p.columns;
  if (second && !maps.mass) p.columns = p.rows = p.coefficients = p.factors = 0;
  return p;
}

WEFT_INLINE int weft_pairing_factors(weft_maps maps, bool scalar, int dimension, int space) {
  return weft_product_of(maps, false, scalar, dimension, space).factors +
         weft_product_of(maps, true, scalar, dimension, space).factors;
}

WEFT_INLINE int weft_factor_index(weft_product p, int a, int b) {
  return WEFT_MATRIX_INDEX(p.symmetric, p.columns, a, b);
}

// |det J|, over det J for each Piola map.
WEFT_INLINE weft_scalar weft_product_scale(weft_product p, const weft_metric *J) {
  const int maps = weft_is_piola(p.trial) + weft_is_piola(p.test);
  return maps == 2 ? weft_reciprocal(J->measure) : maps == 1 ? J->orientation : J->measure;
}

WEFT_INLINE void weft_product_setup(weft_product p, const weft_metric *J, weft_scalar weight,
                                    const weft_scalar *coefficient, int q, int n, weft_scalar *factors) {
  WEFT_RESHAPE(const weft_scalar, c, coefficient, n);
  WEFT_RESHAPE(const weft_scalar, K, coefficient, n, p.width, p.width);
  WEFT_RESHAPE(weft_scalar, D, factors, n, p.factors);
  const weft_scalar scale = (p.scalar ? weight * WEFT_AT(c, q) : weight) * weft_product_scale(p, J);
  WEFT_FOR (b, p.columns) {
    weft_scalar flux[3], entry;
    WEFT_FOR (i, p.width) {
      if (p.scalar) flux[i] = weft_map_entry(p.trial, J, b, i);
      else WEFT_SUM(flux[i], k, p.width, WEFT_AT(K, q, k, i) * weft_map_entry(p.trial, J, b, k));
    }
    WEFT_FOR (a, p.rows) {
      if (p.symmetric && a < b) continue;
      WEFT_SUM(entry, i, p.width, weft_map_entry(p.test, J, a, i) * flux[i]);
      WEFT_AT(D, q, weft_factor_index(p, a, b)) = scale * entry;
    }
  }
}

WEFT_FUNCTION(weft_pairing_setup) {
  WEFT_SIZES(dimension, space);
  const bool scalar = WEFT_WIDTH(2) == (WEFT_MAPS.mass ? 2 : 1);
  const weft_product first = weft_product_of(WEFT_MAPS, false, scalar, dimension, space);
  const weft_product mass = weft_product_of(WEFT_MAPS, true, scalar, dimension, space);
  WEFT_RESHAPE(const weft_scalar, w, in[1], n);
  WEFT_RESHAPE(const weft_scalar, K, in[2], n, first.coefficients);
  WEFT_RESHAPE(weft_scalar, D, out[0], n, first.factors);
  WEFT_FOREACH_POINT (q, n) {
    const weft_metric J = weft_metric_at(in[0], q, n, dimension, space);
    weft_product_setup(first, &J, WEFT_AT(w, q), K, q, n, D);
    if (WEFT_MAPS.mass) weft_product_setup(mass, &J, WEFT_AT(w, q), WEFT_AFTER(K), q, n, WEFT_AFTER(D));
  }
  return 0;
}

WEFT_INLINE void weft_product_apply(weft_product p, const weft_scalar *trial, const weft_scalar *factors, int q, int n,
                                    weft_scalar *test) {
  WEFT_RESHAPE(const weft_scalar, u, trial, n, p.columns);
  WEFT_RESHAPE(const weft_scalar, D, factors, n, p.factors);
  WEFT_RESHAPE(weft_scalar, v, test, n, p.rows);
  WEFT_FOR (a, p.rows)
    WEFT_SUM(WEFT_AT(v, q, a), b, p.columns, WEFT_AT(D, q, weft_factor_index(p, a, b)) * WEFT_AT(u, q, b));
}

WEFT_FUNCTION(weft_pairing_apply) {
  WEFT_SIZES(dimension, space);
  const bool scalar = WEFT_WIDTH(1) == weft_pairing_factors(WEFT_MAPS, true, dimension, space);
  const weft_product first = weft_product_of(WEFT_MAPS, false, scalar, dimension, space);
  const weft_product mass = weft_product_of(WEFT_MAPS, true, scalar, dimension, space);
  WEFT_RESHAPE(const weft_scalar, u, in[0], n, first.columns);
  WEFT_RESHAPE(const weft_scalar, D, in[1], n, first.factors);
  WEFT_RESHAPE(weft_scalar, v, out[0], n, first.rows);
  WEFT_FOREACH_POINT (q, n) {
    weft_product_apply(first, u, D, q, n, v);
    weft_product_apply(mass, WEFT_AFTER(u), WEFT_AFTER(D), q, n, WEFT_AFTER(v));
  }
  return 0;
}

#endif
