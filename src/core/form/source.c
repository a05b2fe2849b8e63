#include "core/form/source.h"

#include "base/error.h"
#include "core/form/form.h"
#include "core/shape/shape.h"

#include <stdlib.h>

void weft_operator_keep_source(weft_operator *op, void *source) {
  op->source = source;
  if (op->form) op->form->was_updated = false;
}

weft_operator *weft_operator_get_term(weft_operator *op, int term, const void **source) {
  if (term >= weft_term_count(op)) return NULL;
  *source = weft_term(op, term)->source;
  return weft_term(op, term);
}

bool weft_operator_has_left_source(const weft_operator *op) { return op->form && op->form->was_updated; }

weft_status weft_operator_update_from_source(weft_operator *op, const weft_coefficient *coefficient) {
  const weft_status status = weft_operator_update(op, coefficient);
  op->form->was_updated = false;
  return status;
}

void weft_operator_allow_rough_diagonal(weft_operator *op) { op->rough_diagonal = true; }

void weft_operator_note_update(const weft_operator *op) { weft_operator_tell_watchers(op); }

weft_status weft_geometry_move_to(weft_geometry *geometry, const weft_geometry *moved) {
  return weft_geometry_update(geometry, moved->values);
}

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
