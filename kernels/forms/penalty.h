// The faces of the symmetric interior penalty method: (s {n.K n / h} [u], [v]) - ({n.K grad u}, [v]) - ([u], {n.K grad
// v}). The factors are that of the jumps, then for each side those that take its reference gradient to its share of the
// flux.
#ifndef WEFT_KERNELS_FORMS_PENALTY_H
#define WEFT_KERNELS_FORMS_PENALTY_H

#include "kernels/geometry/side.h"

// Inputs are the first side's Jacobian, the weight, the coefficient, and any second side's Jacobian.
WEFT_INLINE int weft_penalty_factors(void *parameters, int n, const weft_scalar *const *in, weft_scalar *const *out,
                                     int sides) {
  WEFT_SIZES(dimension, space);
  const int entries = (WEFT_WIDTH(2) - 1) / sides;
  WEFT_RESHAPE(const weft_scalar, w, in[1], n);
  WEFT_RESHAPE(const weft_scalar, s, in[2], n);
  WEFT_RESHAPE(const weft_scalar, K, WEFT_AFTER(s), n, entries, sides);
  WEFT_RESHAPE(weft_scalar, of_jump, out[0], n);
  WEFT_RESHAPE(weft_scalar, of_gradient, WEFT_AFTER(of_jump), n, dimension, sides);
  WEFT_FOREACH_POINT (q, n) {
    const weft_scalar share = WEFT_AT(w, q) * weft_side_at(in[0], q, n, dimension, space).measure / (weft_scalar)sides;
    WEFT_AT(of_jump, q) = 0;
    WEFT_FOR (side, sides) {
      // Each side has its own normal, since a surface may bend at the face, and a seam may turn.
      const weft_side_metric J = weft_side_at(side ? in[3] : in[0], q, n, dimension, space);
      const weft_scalar scale = share / J.cell.measure;
      weft_scalar nK[3], sum;
      WEFT_FOR (i, space) {
        if (entries == 1) nK[i] = J.normal[i] * WEFT_AT(K, q, 0, side);
        else WEFT_SUM(nK[i], k, space, J.normal[k] * WEFT_AT(K, q, k * space + i, side));
      }
      WEFT_SUM(sum, i, space, nK[i] * J.normal[i]);
      WEFT_AT(of_jump, q) += WEFT_AT(s, q) * scale * J.measure * sum;
      WEFT_FOR (a, dimension) {
        WEFT_SUM(sum, i, space, J.cell.adjugate[a][i] * nK[i]);
        WEFT_AT(of_gradient, q, a, side) = (side ? -scale : scale) * J.cell.orientation * sum;
      }
    }
  }
  return 0;
}

WEFT_FUNCTION(weft_penalty_setup) { return weft_penalty_factors(parameters, n, in, out, 2); }
WEFT_FUNCTION(weft_boundary_penalty_setup) { return weft_penalty_factors(parameters, n, in, out, 1); }

// Each side has its value, then its gradient. Given values on the boundary come without the gradient.
WEFT_FUNCTION(weft_penalty_apply) {
  WEFT_SIZES(dimension, space);
  const int sides = (WEFT_WIDTH(1) - 1) / dimension, given = WEFT_WIDTH(0) / sides;
  WEFT_RESHAPE(const weft_scalar, u, in[0], n, given, sides);
  WEFT_RESHAPE(const weft_scalar, of_jump, in[1], n);
  WEFT_RESHAPE(const weft_scalar, of_gradient, WEFT_AFTER(of_jump), n, dimension, sides);
  WEFT_RESHAPE(weft_scalar, v, out[0], n, 1 + dimension, sides);
  WEFT_FOREACH_POINT (q, n) {
    const weft_scalar jump = sides == 2 ? WEFT_AT(u, q, 0, 0) - WEFT_AT(u, q, 0, 1) : WEFT_AT(u, q, 0, 0);
    weft_scalar flux = WEFT_AT(of_jump, q) * jump;
    WEFT_FOR (side, sides)
      WEFT_FOR (a, given - 1) flux -= WEFT_AT(of_gradient, q, a, side) * WEFT_AT(u, q, 1 + a, side);
    WEFT_FOR (side, sides) {
      WEFT_AT(v, q, 0, side) = side ? -flux : flux;
      WEFT_FOR (a, dimension) WEFT_AT(v, q, 1 + a, side) = -jump * WEFT_AT(of_gradient, q, a, side);
    }
  }
  return 0;
}

#endif
