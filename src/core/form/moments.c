#include "core/form/moments.h"

#include "base/error.h"
#include "core/form/geometry.h"
#include "core/shape/shape.h"

#include <stdlib.h>

// The Jacobian is the same everywhere in a cell, so any points will do for the corners' basis.
static weft_status create_bases(weft_context *context, weft_shape shape, int order, weft_family family,
                                weft_basis **basis, weft_basis **corners) {
  const int dimension = weft_shape_dimension(shape), nodes = weft_simplex_node_count(dimension, order);
  const int count = weft_simplex_node_count(dimension, order - 1);
  double *weights = NULL;
  WEFT_TRY(WEFT_NEW(weights, (int64_t)(1 + dimension) * count * (1 + nodes)));
  double *const points = weights + count, *const values = points + (ptrdiff_t)dimension * count;
  double *const gradients = values + (ptrdiff_t)count * nodes;
  for (int i = 0; i < count; i++) weights[i] = 1.0 / (dimension == 2 ? 2 : 6) / count;
  weft_simplex_nodes(dimension, order - 1, WEFT_GAUSS, points);
  weft_status status = weft_simplex_tabulate_moments(dimension, order, family, values, gradients);
  if (!status) status = weft_basis_create_dense(context, dimension, nodes, count, values, gradients, weights, basis);
  if (!status) status = weft_shape_tabulate(shape, 1, WEFT_UNIFORM, count, points, values, gradients);
  if (!status)
    status = weft_basis_create_dense(context, dimension, dimension + 1, count, values, gradients, weights, corners);
  free(weights);
  return status;
}

weft_status weft_geometry_create_moments(weft_geometry *owner, weft_shape shape, int order, weft_family family,
                                         weft_basis **basis, weft_geometry **geometry) {
  weft_basis *corners = NULL;
  weft_status status = create_bases(owner->context, shape, order, family, basis, &corners);
  if (!status) status = weft_geometry_create_beside(owner, corners, geometry);
  weft_release(corners);
  return status;
}
