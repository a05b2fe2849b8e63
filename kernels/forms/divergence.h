// (c div u, v). D = w c adj(J), from the gradient's set-up.
#ifndef WEFT_KERNELS_FORMS_DIVERGENCE_H
#define WEFT_KERNELS_FORMS_DIVERGENCE_H

#include "kernels/forms/gradient.h"

WEFT_FUNCTION(weft_divergence_apply) {
  WEFT_SIZES(dimension, space);
  WEFT_RESHAPE(const weft_scalar, du, in[0], n, space, dimension);
  WEFT_RESHAPE(const weft_scalar, D, in[1], n, dimension, space);
  WEFT_RESHAPE(weft_scalar, v, out[0], n);
  WEFT_FOREACH_POINT (q, n) {
    weft_scalar divergence = 0, derivative;
    WEFT_FOR (i, space) {
      WEFT_SUM(derivative, a, dimension, WEFT_AT(D, q, a, i) * WEFT_AT(du, q, i, a));
      divergence += derivative;
    }
    WEFT_AT(v, q) = divergence;
  }
  return 0;
}

WEFT_FORM_WITH_SETUP(divergence, gradient, .trial = {WEFT_GRADIENT, space}, .test = {WEFT_VALUE, 1}, .coefficient = {1},
                     .factors = dimension * space)

#endif
