// (b . grad u, v). D = w adj(J) b.
#ifndef WEFT_KERNELS_FORMS_CONVECTION_H
#define WEFT_KERNELS_FORMS_CONVECTION_H

#include "kernels/geometry/metric.h"
#include "kernels/recipe.h"

WEFT_FUNCTION(weft_convection_setup) {
  WEFT_SIZES(dimension, space);
  WEFT_RESHAPE(const weft_scalar, w, in[1], n);
  WEFT_RESHAPE(const weft_scalar, b, in[2], n, space);
  WEFT_RESHAPE(weft_scalar, D, out[0], n, dimension);
  WEFT_FOREACH_POINT (q, n) {
    const weft_metric J = weft_metric_at(in[0], q, n, dimension, space);
    WEFT_FOR (a, dimension) {
      weft_scalar speed;
      WEFT_SUM(speed, i, space, J.adjugate[a][i] * WEFT_AT(b, q, i));
      WEFT_AT(D, q, a) = WEFT_AT(w, q) * J.orientation * speed;
    }
  }
  return 0;
}

WEFT_FUNCTION(weft_convection_apply) {
  WEFT_SIZES(dimension, space);
  WEFT_RESHAPE(const weft_scalar, du, in[0], n, dimension);
  WEFT_RESHAPE(const weft_scalar, D, in[1], n, dimension);
  WEFT_RESHAPE(weft_scalar, v, out[0], n);
  WEFT_FOREACH_POINT (q, n) WEFT_SUM(WEFT_AT(v, q), a, dimension, WEFT_AT(D, q, a) * WEFT_AT(du, q, a));
  return 0;
}

WEFT_FORM(convection, .trial = {WEFT_GRADIENT, WEFT_ANY_COUNT}, .test = {WEFT_VALUE, WEFT_ANY_COUNT},
          .coefficient = {space}, .factors = dimension)

#endif
