// (c u, v). D = w c |det J|.
#ifndef WEFT_KERNELS_FORMS_MASS_H
#define WEFT_KERNELS_FORMS_MASS_H

#include "kernels/geometry/metric.h"
#include "kernels/recipe.h"

WEFT_FUNCTION(weft_mass_setup) {
  WEFT_SIZES(dimension, space);
  WEFT_RESHAPE(const weft_scalar, w, in[1], n);
  WEFT_RESHAPE(const weft_scalar, c, in[2], n);
  WEFT_RESHAPE(weft_scalar, D, out[0], n);
  WEFT_FOREACH_POINT (q, n) {
    const weft_metric J = weft_metric_at(in[0], q, n, dimension, space);
    WEFT_AT(D, q) = WEFT_AT(w, q) * WEFT_AT(c, q) * J.measure;
  }
  return 0;
}

WEFT_FUNCTION(weft_mass_apply) {
  WEFT_RESHAPE(const weft_scalar, u, in[0], n);
  WEFT_RESHAPE(const weft_scalar, D, in[1], n);
  WEFT_RESHAPE(weft_scalar, v, out[0], n);
  WEFT_FOREACH_POINT (q, n) WEFT_AT(v, q) = WEFT_AT(D, q) * WEFT_AT(u, q);
  return 0;
}

WEFT_FORM(mass, .trial = {WEFT_VALUE, WEFT_ANY_COUNT}, .test = {WEFT_VALUE, WEFT_ANY_COUNT}, .coefficient = {1},
          .factors = 1, .symmetric = true)

#endif
