// (K grad u, grad v). D = w adj(J) K adj(J)^T / |det J|, which is symmetric if K is a scalar.
#ifndef WEFT_KERNELS_FORMS_DIFFUSION_H
#define WEFT_KERNELS_FORMS_DIFFUSION_H

#include "kernels/geometry/metric.h"
#include "kernels/recipe.h"

WEFT_FUNCTION(weft_diffusion_setup) {
  WEFT_SIZES(dimension, space);
  const bool scalar = WEFT_WIDTH(2) == 1;
  WEFT_RESHAPE(const weft_scalar, w, in[1], n);
  WEFT_RESHAPE(const weft_scalar, c, in[2], n);
  WEFT_RESHAPE(const weft_scalar, K, in[2], n, space, space);
  WEFT_RESHAPE(weft_scalar, D, out[0], n, WEFT_MATRIX_SIZE(scalar, dimension));
  WEFT_FOREACH_POINT (q, n) {
    const weft_metric J = weft_metric_at(in[0], q, n, dimension, space);
    const weft_scalar scale = (scalar ? WEFT_AT(w, q) * WEFT_AT(c, q) : WEFT_AT(w, q)) * weft_reciprocal(J.measure);
    WEFT_FOR (b, dimension) {
      weft_scalar flux[3], entry;
      WEFT_FOR (i, space) {
        if (scalar) flux[i] = J.adjugate[b][i];
        else WEFT_SUM(flux[i], k, space, WEFT_AT(K, q, k, i) * J.adjugate[b][k]);
      }
      WEFT_FOR (a, dimension) {
        if (scalar && a < b) continue;
        WEFT_SUM(entry, i, space, J.adjugate[a][i] * flux[i]);
        WEFT_AT(D, q, WEFT_MATRIX_INDEX(scalar, dimension, a, b)) = scale * entry;
      }
    }
  }
  return 0;
}

WEFT_FUNCTION(weft_diffusion_apply) {
  WEFT_SIZES(dimension, space);
  const bool symmetric = WEFT_WIDTH(1) == WEFT_MATRIX_SIZE(true, dimension);
  WEFT_RESHAPE(const weft_scalar, du, in[0], n, dimension);
  WEFT_RESHAPE(const weft_scalar, D, in[1], n, WEFT_WIDTH(1));
  WEFT_RESHAPE(weft_scalar, dv, out[0], n, dimension);
  WEFT_FOREACH_POINT (q, n)
    WEFT_FOR (a, dimension)
      WEFT_SUM(WEFT_AT(dv, q, a), b, dimension,
               WEFT_AT(D, q, WEFT_MATRIX_INDEX(symmetric, dimension, a, b)) * WEFT_AT(du, q, b));
  return 0;
}

WEFT_FORM(diffusion, .trial = {WEFT_GRADIENT, WEFT_ANY_COUNT}, .test = {WEFT_GRADIENT, WEFT_ANY_COUNT},
          .coefficient = {1, WEFT_MATRIX_SIZE(false, space)}, .factors = WEFT_MATRIX_SIZE(components == 1, dimension),
          .symmetric = components == 1)

#endif
