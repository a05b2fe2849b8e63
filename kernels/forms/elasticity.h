// (lambda div u, div v) + (2 mu strain u, strain v). The factors are A = adj(J), then w (lambda, mu) / |det J|.
#ifndef WEFT_KERNELS_FORMS_ELASTICITY_H
#define WEFT_KERNELS_FORMS_ELASTICITY_H

#include "kernels/geometry/metric.h"
#include "kernels/recipe.h"

enum { WEFT_LAMBDA, WEFT_MU, WEFT_MODULI };

WEFT_FUNCTION(weft_elasticity_setup) {
  WEFT_SIZES(dimension, space);
  WEFT_RESHAPE(const weft_scalar, w, in[1], n);
  WEFT_RESHAPE(const weft_scalar, lame, in[2], n, WEFT_MODULI);
  WEFT_RESHAPE(weft_scalar, A, out[0], n, dimension, dimension);
  WEFT_RESHAPE(weft_scalar, moduli, WEFT_AFTER(A), n, WEFT_MODULI);
  WEFT_FOREACH_POINT (q, n) {
    const weft_metric J = weft_metric_at(in[0], q, n, dimension, space);
    WEFT_FOR (a, dimension)
      WEFT_FOR (i, dimension) WEFT_AT(A, q, i, a) = J.adjugate[a][i];
    const weft_scalar scale = WEFT_AT(w, q) * weft_reciprocal(J.measure);
    WEFT_FOR (m, WEFT_MODULI) WEFT_AT(moduli, q, m) = scale * WEFT_AT(lame, q, m);
  }
  return 0;
}

WEFT_FUNCTION(weft_elasticity_apply) {
  WEFT_SIZES(dimension, space);
  WEFT_RESHAPE(const weft_scalar, du, in[0], n, dimension, dimension);
  WEFT_RESHAPE(const weft_scalar, A, in[1], n, dimension, dimension);
  WEFT_RESHAPE(const weft_scalar, moduli, WEFT_AFTER(A), n, WEFT_MODULI);
  WEFT_RESHAPE(weft_scalar, dv, out[0], n, dimension, dimension);
  WEFT_FOREACH_POINT (q, n) {
    const weft_scalar lambda = WEFT_AT(moduli, q, WEFT_LAMBDA), mu = WEFT_AT(moduli, q, WEFT_MU);
    weft_scalar gradient[3][3], stress[3][3], divergence = 0;
    WEFT_FOR (k, dimension) {
      WEFT_FOR (i, dimension) WEFT_SUM(gradient[k][i], a, dimension, WEFT_AT(du, q, k, a) * WEFT_AT(A, q, i, a));
      divergence += gradient[k][k];
    }
    WEFT_FOR (k, dimension) {
      WEFT_FOR (i, dimension) stress[k][i] = mu * (gradient[k][i] + gradient[i][k]);
      stress[k][k] += lambda * divergence;
      WEFT_FOR (a, dimension) WEFT_SUM(WEFT_AT(dv, q, k, a), i, dimension, WEFT_AT(A, q, i, a) * stress[k][i]);
    }
  }
  return 0;
}

WEFT_FORM(elasticity, .trial = {WEFT_GRADIENT, space}, .test = {WEFT_GRADIENT, space}, .coefficient = {WEFT_MODULI},
          .factors = dimension * dimension + WEFT_MODULI, .symmetric = true, .solid = true, .separable = true)

#endif
