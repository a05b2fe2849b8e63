// Fields between a cell's reference directions a and the directions i of space. The second input is a Piola map's
// matrix, which for a gradient is dr_a/dx_i. A scalar has the sizes 1 and 1.
#ifndef WEFT_KERNELS_PHYSICAL_H
#define WEFT_KERNELS_PHYSICAL_H

#include <weft/function.h>

WEFT_FUNCTION(weft_to_space) {
  WEFT_SIZES(dimension, space);
  const int components = WEFT_WIDTH(0) / dimension;
  WEFT_RESHAPE(const weft_scalar, du, in[0], n, components, dimension);
  WEFT_RESHAPE(const weft_scalar, map, in[1], n, space, dimension);
  WEFT_RESHAPE(weft_scalar, gradient, out[0], n, components, space);
  WEFT_FOREACH_POINT (q, n)
    WEFT_FOR (i, space)
      WEFT_FOR (c, components)
        WEFT_SUM(WEFT_AT(gradient, q, c, i), a, dimension, WEFT_AT(du, q, c, a) * WEFT_AT(map, q, i, a));
  return 0;
}

// The transpose, for what multiplies a test function.
WEFT_FUNCTION(weft_to_cell) {
  WEFT_SIZES(dimension, space);
  const int components = WEFT_WIDTH(0) / space;
  WEFT_RESHAPE(const weft_scalar, flux, in[0], n, components, space);
  WEFT_RESHAPE(const weft_scalar, map, in[1], n, space, dimension);
  WEFT_RESHAPE(weft_scalar, dv, out[0], n, components, dimension);
  WEFT_FOREACH_POINT (q, n)
    WEFT_FOR (a, dimension)
      WEFT_FOR (c, components) WEFT_SUM(WEFT_AT(dv, q, c, a), i, space, WEFT_AT(flux, q, c, i) * WEFT_AT(map, q, i, a));
  return 0;
}

#endif
