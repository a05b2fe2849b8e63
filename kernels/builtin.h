// The built-in pointwise functions, written against the interface that users get. Their parameters are a weft_sizes.
//
// A set-up takes the Jacobian, the weight and a coefficient, and gives the factors. An apply takes the trial function's
// value or reference gradient and the factors, and gives what the test function's value or gradient multiplies.
// Indices a and b are reference directions, and i and k directions of space.
#ifndef WEFT_KERNELS_BUILTIN_H
#define WEFT_KERNELS_BUILTIN_H

#include "kernels/metric.h"
#include "kernels/multilinear.h"

WEFT_BUILTIN(weft_identity) {
  const weft_sizes *const sizes = (const weft_sizes *)parameters;
  WEFT_FOREACH_POINT (j, n)
    WEFT_FOR (c, sizes->widths[0]) out[0][c * n + j] = in[0][c * n + j];
  return 0;
}

WEFT_BUILTIN(weft_mass_setup) {
  const weft_sizes *const sizes = (const weft_sizes *)parameters;
  WEFT_FOREACH_POINT (j, n) {
    weft_metric metric;
    weft_metric_at(sizes, in[0], n, j, &metric);
    out[0][j] = in[1][j] * in[2][j] * metric.measure;
  }
  return 0;
}

WEFT_BUILTIN(weft_mass_apply) {
  (void)parameters;
  WEFT_FOREACH_POINT (j, n) out[0][j] = in[1][j] * in[0][j];
  return 0;
}

// A scalar coefficient gives a symmetric matrix of factors, stored as its lower triangle, row by row.
WEFT_INLINE int weft_factor_index(bool symmetric, int dimension, int a, int b) {
  if (!symmetric) return a * dimension + b;
  return a > b ? a * (a + 1) / 2 + b : b * (b + 1) / 2 + a;
}

WEFT_BUILTIN(weft_diffusion_setup) {
  const weft_sizes *const sizes = (const weft_sizes *)parameters;
  const int dimension = sizes->dimension, space = sizes->space_dimension;
  const bool scalar = sizes->widths[2] == 1;
  WEFT_FOREACH_POINT (j, n) {
    weft_metric metric;
    weft_metric_at(sizes, in[0], n, j, &metric);
    const double scale = (scalar ? in[1][j] * in[2][j] : in[1][j]) * weft_reciprocal(metric.measure);
    WEFT_FOR (b, dimension) {
      double flux[3];
      WEFT_FOR (i, space) {
        flux[i] = scalar ? metric.adjugate[b][i] : weft_dot(space, &in[2][i * space * n + j], n, metric.adjugate[b], 1);
      }
      WEFT_FOR (a, dimension) {
        if (scalar && a < b) continue;
        out[0][weft_factor_index(scalar, dimension, a, b) * n + j] =
            scale * weft_dot(space, metric.adjugate[a], 1, flux, 1);
      }
    }
  }
  return 0;
}

WEFT_BUILTIN(weft_diffusion_apply) {
  const weft_sizes *const sizes = (const weft_sizes *)parameters;
  const int dimension = sizes->dimension;
  const bool symmetric = sizes->widths[1] < dimension * dimension;
  WEFT_FOREACH_POINT (j, n) {
    WEFT_FOR (a, dimension) {
      double factors[3];
      WEFT_FOR (b, dimension) factors[b] = in[1][weft_factor_index(symmetric, dimension, a, b) * n + j];
      out[0][a * n + j] = weft_dot(dimension, factors, 1, &in[0][j], n);
    }
  }
  return 0;
}

// The factors of the gradient and of the divergence: w c adj(J), as [i][a].
WEFT_BUILTIN(weft_gradient_setup) {
  const weft_sizes *const sizes = (const weft_sizes *)parameters;
  WEFT_FOREACH_POINT (j, n) {
    weft_metric metric;
    weft_metric_at(sizes, in[0], n, j, &metric);
    WEFT_FOR (i, sizes->space_dimension) {
      WEFT_FOR (a, sizes->dimension) {
        out[0][(i * sizes->dimension + a) * n + j] = in[1][j] * in[2][j] * metric.orientation * metric.adjugate[a][i];
      }
    }
  }
  return 0;
}

WEFT_BUILTIN(weft_gradient_apply) {
  const weft_sizes *const sizes = (const weft_sizes *)parameters;
  const int dimension = sizes->dimension;
  WEFT_FOREACH_POINT (j, n) {
    WEFT_FOR (i, sizes->space_dimension) {
      out[0][i * n + j] = weft_dot(dimension, &in[1][i * dimension * n + j], n, &in[0][j], n);
    }
  }
  return 0;
}

WEFT_BUILTIN(weft_divergence_apply) {
  const weft_sizes *const sizes = (const weft_sizes *)parameters;
  const int dimension = sizes->dimension, space = sizes->space_dimension;
  WEFT_FOREACH_POINT (j, n) {
    double sum = 0;
    WEFT_FOR (i, space) sum += weft_dot(dimension, &in[1][i * dimension * n + j], n, &in[0][i * n + j], space * n);
    out[0][j] = sum;
  }
  return 0;
}

WEFT_BUILTIN(weft_convection_setup) {
  const weft_sizes *const sizes = (const weft_sizes *)parameters;
  WEFT_FOREACH_POINT (j, n) {
    weft_metric metric;
    weft_metric_at(sizes, in[0], n, j, &metric);
    WEFT_FOR (a, sizes->dimension) {
      out[0][a * n + j] =
          in[1][j] * metric.orientation * weft_dot(sizes->space_dimension, metric.adjugate[a], 1, &in[2][j], n);
    }
  }
  return 0;
}

WEFT_BUILTIN(weft_convection_apply) {
  const weft_sizes *const sizes = (const weft_sizes *)parameters;
  WEFT_FOREACH_POINT (j, n) out[0][j] = weft_dot(sizes->dimension, &in[1][j], n, &in[0][j], n);
  return 0;
}

// The factors are adj(J) as [a][i], then w lambda / |det J| and w mu / |det J|.
WEFT_BUILTIN(weft_elasticity_setup) {
  const weft_sizes *const sizes = (const weft_sizes *)parameters;
  const int dimension = sizes->dimension;
  WEFT_FOREACH_POINT (j, n) {
    weft_metric metric;
    weft_metric_at(sizes, in[0], n, j, &metric);
    WEFT_FOR (a, dimension)
      WEFT_FOR (i, dimension) out[0][(a * dimension + i) * n + j] = metric.adjugate[a][i];
    const double scale = in[1][j] * weft_reciprocal(metric.measure);
    WEFT_FOR (c, 2) out[0][(dimension * dimension + c) * n + j] = scale * in[2][c * n + j];
  }
  return 0;
}

WEFT_BUILTIN(weft_elasticity_apply) {
  const int dimension = ((const weft_sizes *)parameters)->dimension;
  WEFT_FOREACH_POINT (j, n) {
    const double *const adjugate = &in[1][j];
    const double lambda = in[1][dimension * dimension * n + j], mu = in[1][(dimension * dimension + 1) * n + j];
    double gradient[3][3], stress[3][3], divergence = 0;
    WEFT_FOR (k, dimension) {
      WEFT_FOR (i, dimension) {
        gradient[k][i] =
            weft_dot(dimension, &in[0][k * n + j], dimension * n, adjugate + (int64_t)i * n, dimension * n);
      }
      divergence += gradient[k][k];
    }
    WEFT_FOR (k, dimension) {
      WEFT_FOR (i, dimension) stress[k][i] = mu * (gradient[k][i] + gradient[i][k]);
      stress[k][k] += lambda * divergence;
      WEFT_FOR (a, dimension) {
        out[0][(a * dimension + k) * n + j] =
            weft_dot(dimension, adjugate + (int64_t)a * dimension * n, n, stress[k], 1);
      }
    }
  }
  return 0;
}

// The factors at a point of an affine cell, from those for a weight and a coefficient of 1. A scalar multiplies them
// all, and lambda and mu each their own.
WEFT_BUILTIN(weft_affine_point) {
  const weft_sizes *const sizes = (const weft_sizes *)parameters;
  const int count = sizes->widths[0];
  WEFT_FOREACH_POINT (j, n) {
    WEFT_FOR (f, count) {
      const int c = sizes->widths[2] == 1 ? 0 : f - (count - 2);
      out[0][f * n + j] = c < 0 ? in[0][f * n + j] : in[1][j] * in[2][c * n + j] * in[0][f * n + j];
    }
  }
  return 0;
}

#endif
