// The factors at a point of an affine cell, from those for a weight and a coefficient of 1.
#ifndef WEFT_KERNELS_GEOMETRY_AFFINE_H
#define WEFT_KERNELS_GEOMETRY_AFFINE_H

#include <weft/function.h>

// A scalar coefficient multiplies all factors. The components of another multiply the last factors, one each.
WEFT_FUNCTION(weft_affine_point) {
  WEFT_SIZES(dimension, space);
  const int factors = WEFT_WIDTH(0), components = WEFT_WIDTH(2);
  WEFT_RESHAPE(const weft_scalar, cell, in[0], n, factors);
  WEFT_RESHAPE(const weft_scalar, w, in[1], n);
  WEFT_RESHAPE(const weft_scalar, c, in[2], n, components);
  WEFT_RESHAPE(weft_scalar, D, out[0], n, factors);
  WEFT_FOREACH_POINT (q, n) {
    WEFT_FOR (f, factors) {
      const int own = components == 1 ? 0 : f - (factors - components);
      WEFT_AT(D, q, f) = own < 0 ? WEFT_AT(cell, q, f) : WEFT_AT(w, q) * WEFT_AT(c, q, own) * WEFT_AT(cell, q, f);
    }
  }
  return 0;
}

#endif
