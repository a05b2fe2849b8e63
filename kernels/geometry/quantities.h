// What a user's function may ask of the geometry, from the Jacobian and the weight.
#ifndef WEFT_KERNELS_GEOMETRY_QUANTITIES_H
#define WEFT_KERNELS_GEOMETRY_QUANTITIES_H

#include "kernels/geometry/piola.h"

// The matrix of the trial map among its sizes. The covariant one is dr_a/dx_i.
WEFT_FUNCTION(weft_piola_map) {
  WEFT_SIZES(dimension, space);
  const int map = WEFT_MAPS.trial, columns = weft_map_columns(map, dimension, space), rows = weft_map_rows(map, space);
  WEFT_RESHAPE(weft_scalar, matrix, out[0], n, rows, columns);
  WEFT_FOREACH_POINT (q, n) {
    const weft_metric J = weft_metric_at(in[0], q, n, dimension, space);
    const weft_scalar scale = J.orientation * weft_reciprocal(J.measure);
    WEFT_FOR (a, columns)
      WEFT_FOR (i, rows) WEFT_AT(matrix, q, i, a) = scale * weft_map_entry(map, &J, a, i);
  }
  return 0;
}

WEFT_FUNCTION(weft_measure) {
  WEFT_SIZES(dimension, space);
  WEFT_RESHAPE(const weft_scalar, w, in[1], n);
  WEFT_RESHAPE(weft_scalar, measure, out[0], n);
  WEFT_FOREACH_POINT (q, n) WEFT_AT(measure, q) = WEFT_AT(w, q) * weft_metric_at(in[0], q, n, dimension, space).measure;
  return 0;
}

// dx/dr_0 x dx/dr_1 in 3D, and dx/dr x z in 2D, with unit length.
WEFT_FUNCTION(weft_normal) {
  WEFT_SIZES(dimension, space);
  WEFT_RESHAPE(const weft_scalar, dx, in[0], n, space, dimension);
  WEFT_RESHAPE(weft_scalar, normal, out[0], n, space);
  WEFT_FOREACH_POINT (q, n) {
    weft_scalar tangents[2][3] = {{0, 0, 0}, {0, 0, 1}}, product[3];
    WEFT_FOR (a, dimension)
      WEFT_FOR (i, space) tangents[a][i] = WEFT_AT(dx, q, i, a);
    weft_cross(tangents[0], tangents[1], product);
    const weft_scalar scale = weft_reciprocal(weft_metric_at(in[0], q, n, dimension, space).measure);
    WEFT_FOR (i, space) WEFT_AT(normal, q, i) = scale * product[i];
  }
  return 0;
}

#endif
