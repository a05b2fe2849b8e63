// -(u, b . grad v), which with the fluxes of upwind.h is div(b u). It has the factors of convection.
#ifndef WEFT_KERNELS_FORMS_ADVECTION_H
#define WEFT_KERNELS_FORMS_ADVECTION_H

#include "kernels/forms/convection.h"

WEFT_FUNCTION(weft_advection_apply) {
  WEFT_SIZES(dimension, space);
  WEFT_RESHAPE(const weft_scalar, u, in[0], n);
  WEFT_RESHAPE(const weft_scalar, D, in[1], n, dimension);
  WEFT_RESHAPE(weft_scalar, dv, out[0], n, dimension);
  WEFT_FOREACH_POINT (q, n)
    WEFT_FOR (a, dimension) WEFT_AT(dv, q, a) = -WEFT_AT(u, q) * WEFT_AT(D, q, a);
  return 0;
}

WEFT_FORM_WITH_SETUP(advection, convection, .trial = {WEFT_VALUE, WEFT_ANY_COUNT},
                     .test = {WEFT_GRADIENT, WEFT_ANY_COUNT}, .coefficient = {space}, .factors = dimension)

#endif
