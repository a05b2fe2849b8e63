// What a cell's Jacobian gives on its face, where the last reference coordinate is 0.
#ifndef WEFT_KERNELS_GEOMETRY_SIDE_H
#define WEFT_KERNELS_GEOMETRY_SIDE_H

#include "kernels/geometry/metric.h"

typedef struct {
  weft_metric cell;
  weft_scalar measure;   // of the face
  weft_scalar normal[3]; // out of the cell
} weft_side_metric;

WEFT_INLINE weft_side_metric weft_side_at(const weft_scalar *jacobians, int q, int n, int dimension, int space) {
  weft_side_metric side = {weft_metric_at(jacobians, q, n, dimension, space), 0, {0}};
  const weft_scalar *const across = side.cell.adjugate[dimension - 1];
  WEFT_SUM(side.measure, i, space, across[i] * across[i]);
  side.measure = sqrt(side.measure);
  WEFT_FOR (i, space) side.normal[i] = -side.cell.orientation * across[i] / side.measure;
  return side;
}

WEFT_FUNCTION(weft_side_measure) {
  WEFT_SIZES(dimension, space);
  WEFT_RESHAPE(const weft_scalar, w, in[1], n);
  WEFT_RESHAPE(weft_scalar, measure, out[0], n);
  WEFT_FOREACH_POINT (q, n) WEFT_AT(measure, q) = WEFT_AT(w, q) * weft_side_at(in[0], q, n, dimension, space).measure;
  return 0;
}

WEFT_FUNCTION(weft_side_normal) {
  WEFT_SIZES(dimension, space);
  WEFT_RESHAPE(weft_scalar, normal, out[0], n, space);
  WEFT_FOREACH_POINT (q, n) {
    const weft_side_metric side = weft_side_at(in[0], q, n, dimension, space);
    WEFT_FOR (i, space) WEFT_AT(normal, q, i) = side.normal[i];
  }
  return 0;
}

// The measure times a coefficient: the factor of a mass on the boundary.
WEFT_FUNCTION(weft_side_mass_setup) {
  WEFT_RESHAPE(const weft_scalar, c, in[2], n);
  WEFT_RESHAPE(weft_scalar, D, out[0], n);
  const int failure = weft_side_measure(parameters, n, in, out);
  WEFT_FOREACH_POINT (q, n) WEFT_AT(D, q) *= WEFT_AT(c, q);
  return failure;
}

#endif
