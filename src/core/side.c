#include "core/side.h"

#include "base/error.h"
#include "core/basis.h"
#include "core/restriction.h"
#include "core/shape/shape.h"

#define WEFT_ROLLED // the compiled copies have their sizes at run time
#include "kernels/geometry/side.h"

#include <math.h>
#include <stdlib.h>

// A Lagrange function that is 0 on the face may be tabulated as this much.
static const double rounding = 1e-13;

static const char file[] = "kernels/geometry/side.h";
const weft_builtin weft_builtin_side_measure = {"side_measure", file, weft_side_measure, 2, false},
                   weft_builtin_side_normal = {"side_normal", file, weft_side_normal, 1, false},
                   weft_builtin_side_mass = {"side_mass_setup", file, weft_side_mass_setup, 3, false};

static weft_status check_finite(const char *name, const double *table, int count) {
  WEFT_REQUIRE(table != NULL, "the side's table of %s is NULL", name);
  for (int i = 0; i < count; i++) WEFT_REQUIRE(isfinite(table[i]), "entry %d of the side's %s is not finite", i, name);
  return WEFT_OK;
}

static weft_status multiply_weights(weft_basis *basis, const double *weights) {
  const int length = basis->pencils.length;
  WEFT_TRY(WEFT_NEW(basis->weights, basis->pencils.points));
  for (int q = 0; q < basis->pencils.points; q++)
    basis->weights[q] =
        (basis->dimension > 1 ? weights[q % length] : 1) * (basis->dimension > 2 ? weights[q / length] : 1);
  return WEFT_OK;
}

weft_status weft_basis_create_tensor_side(weft_context *context, int dimension, int nodes, int points,
                                          const double *values, const double *gradients, const double *weights,
                                          const double *at_zero, weft_basis **basis) {
  WEFT_REQUIRE_GIVEN(basis);
  *basis = NULL;
  WEFT_REQUIRE_GIVEN(context);
  WEFT_REQUIRE(dimension >= 1 && dimension <= 3, "the side's dimension is %d, not 1, 2 or 3", dimension);
  WEFT_REQUIRE(nodes >= 1 && nodes <= WEFT_MAX_LINE_POINTS && points >= 1 && points <= WEFT_MAX_LINE_POINTS,
               "the side has %d nodes and %d points a direction; each must be from 1 to %d", nodes, points,
               WEFT_MAX_LINE_POINTS);
  WEFT_TRY(check_finite("values", values, nodes * points));
  WEFT_TRY(check_finite("gradients", gradients, nodes * points));
  WEFT_TRY(check_finite("weights", weights, points));
  WEFT_TRY(check_finite("values and derivatives at 0", at_zero, 2 * nodes));
  const weft_line_table along = {.nodes = nodes, .points = points, .values = values, .gradients = gradients};
  weft_block block = {.axis = {along, along, along}};
  block.axis[dimension - 1] =
      (weft_line_table){.nodes = nodes, .points = 1, .values = at_zero, .gradients = at_zero + nodes};
  weft_basis *created = NULL;
  WEFT_TRY(weft_basis_create_blocks(context, dimension, 1, &block, &created));
  created->side = true;
  const weft_status status = multiply_weights(created, weights);
  if (status == WEFT_OK) *basis = created;
  else weft_release(created);
  return status;
}

weft_status weft_basis_create_dense_side(weft_context *context, int dimension, int nodes, int points,
                                         const double *values, const double *gradients, const double *weights,
                                         weft_basis **basis) {
  WEFT_TRY(weft_basis_create_dense(context, dimension, nodes, points, values, gradients, weights, basis));
  (*basis)->side = true;
  return WEFT_OK;
}

typedef struct {
  const weft_restriction *whole;
  int count;
  int *nodes;
} selection;

// Whole layers, which come first among the nodes.
static weft_status narrow_tensor(const weft_basis *basis, selection *kept, weft_basis **narrow) {
  weft_block block = *basis->block;
  weft_line_table *const across = &block.axis[basis->dimension - 1];
  while (across->nodes > 1 && fabs(across->values[across->nodes - 1]) <= rounding) across->nodes--;
  for (; kept->count < weft_block_nodes(&block); kept->count++) kept->nodes[kept->count] = kept->count;
  return weft_basis_create_blocks(basis->context, basis->dimension, 1, &block, narrow);
}

static weft_status narrow_dense(const weft_basis *basis, selection *kept, weft_basis **narrow) {
  const int points = basis->pencils.points;
  double largest = 0, *values = NULL;
  for (int i = 0; i < points * basis->nodes; i++) largest = fmax(largest, fabs(basis->values[i]));
  for (int node = 0; node < basis->nodes; node++) {
    int q = 0;
    while (q < points && fabs(basis->values[q * basis->nodes + node]) < rounding * largest) q++;
    if (q < points) kept->nodes[kept->count++] = node;
  }
  WEFT_TRY(WEFT_NEW(values, (int64_t)points * kept->count));
  for (int i = 0; i < points * kept->count; i++)
    values[i] = basis->values[i / kept->count * basis->nodes + kept->nodes[i % kept->count]];
  const weft_status status =
      weft_basis_create_dense(basis->context, basis->dimension, kept->count, points, values, NULL, NULL, narrow);
  free(values);
  return status;
}

static void write_selected(const void *user, int64_t element, ptrdiff_t stride, int32_t *offsets) {
  const selection *const kept = user;
  for (int n = 0; n < kept->count; n++)
    offsets[n * stride] = (int32_t)weft_restriction_entry(kept->whole, element, kept->nodes[n]);
}

weft_status weft_side_narrow(const weft_side *side, weft_side *narrow) {
  const weft_restriction *const whole = side->restriction;
  selection kept = {whole, 0, NULL};
  *narrow = (weft_side){.geometry = side->geometry};
  WEFT_TRY(WEFT_NEW(kept.nodes, whole->nodes));
  weft_status status = (side->basis->pencils.tensor ? narrow_tensor : narrow_dense)(side->basis, &kept, &narrow->basis);
  if (status == WEFT_OK && (kept.count == whole->nodes || !whole->offsets || whole->signs)) {
    weft_release(narrow->basis);
    *narrow = (weft_side){weft_retain(side->restriction), weft_retain(side->basis), side->geometry};
  } else if (status == WEFT_OK) {
    const weft_restriction sizes = {.elements = whole->elements,
                                    .length = whole->length,
                                    .nodes = kept.count,
                                    .components = whole->components,
                                    .component_stride = whole->component_stride,
                                    .distinct = whole->distinct};
    narrow->basis->side = true;
    status = weft_restriction_create_from(whole->context, &sizes, (weft_offset_source){write_selected, &kept},
                                          &narrow->restriction);
  }
  free(kept.nodes);
  return status;
}
