// (c grad u, v). D = w c adj(J).
#ifndef WEFT_KERNELS_FORMS_GRADIENT_H
#define WEFT_KERNELS_FORMS_GRADIENT_H

#include "kernels/geometry/metric.h"
#include "kernels/recipe.h"

WEFT_FUNCTION(weft_gradient_setup) {
  WEFT_SIZES(dimension, space);
  WEFT_RESHAPE(const weft_scalar, w, in[1], n);
  WEFT_RESHAPE(const weft_scalar, c, in[2], n);
  WEFT_RESHAPE(weft_scalar, D, out[0], n, dimension, space);
  WEFT_FOREACH_POINT (q, n) {
    const weft_metric J = weft_metric_at(in[0], q, n, dimension, space);
    WEFT_FOR (i, space)
      WEFT_FOR (a, dimension) WEFT_AT(D, q, a, i) = WEFT_AT(w, q) * WEFT_AT(c, q) * J.orientation * J.adjugate[a][i];
  }
  return 0;
}

WEFT_FUNCTION(weft_gradient_apply) {
  WEFT_SIZES(dimension, space);
  WEFT_RESHAPE(const weft_scalar, du, in[0], n, dimension);
  WEFT_RESHAPE(const weft_scalar, D, in[1], n, dimension, space);
  WEFT_RESHAPE(weft_scalar, v, out[0], n, space);
  WEFT_FOREACH_POINT (q, n)
    WEFT_FOR (i, space) WEFT_SUM(WEFT_AT(v, q, i), a, dimension, WEFT_AT(D, q, a, i) * WEFT_AT(du, q, a));
  return 0;
}

WEFT_FORM(gradient, .trial = {WEFT_GRADIENT, 1}, .test = {WEFT_VALUE, space}, .coefficient = {1},
          .factors = dimension * space)

#endif
