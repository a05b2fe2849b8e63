// Upwind fluxes on faces. D = b . n times the measure. The functions get each side's value, and beyond the boundary it
// is 0.
#ifndef WEFT_KERNELS_FORMS_UPWIND_H
#define WEFT_KERNELS_FORMS_UPWIND_H

#include "kernels/geometry/side.h"

WEFT_FUNCTION(weft_upwind_setup) {
  WEFT_SIZES(dimension, space);
  WEFT_RESHAPE(const weft_scalar, w, in[1], n);
  WEFT_RESHAPE(const weft_scalar, b, in[2], n, space);
  WEFT_RESHAPE(weft_scalar, D, out[0], n);
  WEFT_FOREACH_POINT (q, n) {
    const weft_side_metric J = weft_side_at(in[0], q, n, dimension, space);
    WEFT_SUM(WEFT_AT(D, q), i, space, WEFT_AT(w, q) * J.measure * J.normal[i] * WEFT_AT(b, q, i));
  }
  return 0;
}

// What one side loses, the other gains.
WEFT_FUNCTION(weft_upwind_flux) {
  WEFT_SIZES(dimension, space);
  const int sides = WEFT_WIDTH(0);
  WEFT_RESHAPE(const weft_scalar, u, in[0], n, sides);
  WEFT_RESHAPE(const weft_scalar, D, in[1], n);
  WEFT_RESHAPE(weft_scalar, v, out[0], n, sides);
  WEFT_FOREACH_POINT (q, n) {
    const weft_scalar own = WEFT_AT(u, q, 0), beyond = sides == 2 ? WEFT_AT(u, q, 1) : 0;
    const weft_scalar flux = WEFT_AT(D, q) * (WEFT_AT(D, q) > 0 ? own : beyond);
    WEFT_FOR (side, sides) WEFT_AT(v, q, side) = side ? -flux : flux;
  }
  return 0;
}

// The jump goes to the side downstream.
WEFT_FUNCTION(weft_upwind_jump) {
  WEFT_SIZES(dimension, space);
  const int sides = WEFT_WIDTH(0);
  WEFT_RESHAPE(const weft_scalar, u, in[0], n, sides);
  WEFT_RESHAPE(const weft_scalar, D, in[1], n);
  WEFT_RESHAPE(weft_scalar, v, out[0], n, sides);
  WEFT_FOREACH_POINT (q, n) {
    const weft_scalar jump = sides == 2 ? WEFT_AT(u, q, 0) - WEFT_AT(u, q, 1) : WEFT_AT(u, q, 0);
    const weft_scalar inwards = (fabs(WEFT_AT(D, q)) - WEFT_AT(D, q)) / 2, outwards = inwards + WEFT_AT(D, q);
    WEFT_FOR (side, sides) WEFT_AT(v, q, side) = side ? -outwards * jump : inwards * jump;
  }
  return 0;
}

#endif
