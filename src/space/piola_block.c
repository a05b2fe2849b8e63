// The restrictions and bases of spaces with a Piola map.
#include "base/error.h"
#include "core/orientation.h"
#include "space/space.h"

#include <stdlib.h>

weft_status weft_space_orient(weft_restriction *restriction, weft_band_source source) {
  const int64_t elements = restriction->elements, nodes = restriction->nodes;
  weft_band *bands = NULL;
  WEFT_TRY(WEFT_NEW(bands, elements * nodes));
#pragma omp parallel for num_threads(weft_restriction_threads(restriction))
  for (int64_t e = 0; e < elements; e++) {
    for (int64_t n = 0; n < nodes; n++) bands[e * nodes + n].of[1] = 1;
    source.write(source.user, e, bands + e * nodes);
  }
  const weft_status status = weft_restriction_orient(restriction, 3, (const int8_t *)bands);
  free(bands);
  return status;
}

// A row of the product of two matrices that mix the same pairs of nodes. `right` is the second's row of that number.
static weft_band multiply_bands(weft_band left, const weft_band *right, int sign) {
  int sum[5] = {0};
  for (int k = 0; k < 3; k++)
    for (int j = 0; j < 3 && left.of[k]; j++) sum[k + j] += sign * left.of[k] * right[k - 1].of[j];
  return (weft_band){{(int8_t)sum[1], (int8_t)sum[2], (int8_t)sum[3]}};
}

typedef struct {
  weft_link *links[WEFT_CELL_SHAPES][WEFT_MAX_PARTS][2]; // by whether the part is reversed
  int32_t *offsets;
  weft_band *bands;
} traces;

static weft_status trace_element(const weft_space *space, weft_element element, ptrdiff_t first, traces *t) {
  const weft_unknowns *const unknowns = &space->unknowns;
  const weft_part part = weft_element_part(element);
  const int count = unknowns->elements[part.shape].count;
  weft_link **const links = &t->links[element.shape][element.part][element.reversed];
  if (!*links) {
    WEFT_TRY(WEFT_NEW(*links, count));
    WEFT_TRY(weft_unknowns_trace(unknowns, element.shape, part, *links));
  }
  // A cell of a surface has a positive determinant, so its flux leaves it by an edge as the cell lists that.
  const bool on_surface = space->mesh->dimension < space->mesh->space_dimension;
  const int sign = unknowns->piola == WEFT_CONTRAVARIANT && on_surface && element.reversed ? -1 : 1;
  const int32_t *const nodes = weft_numbering_nodes(&space->numbering, element.shape, element.cell);
  const weft_band *const bands = weft_space_bands(space, WEFT_READING, element.shape, element.cell);
  for (int m = 0; m < count; m++) {
    const weft_link link = (*links)[m];
    t->offsets[first + m] = nodes[link.node];
    t->bands[first + m] = multiply_bands(link.band, bands + link.node, sign);
  }
  return WEFT_OK;
}

weft_status weft_space_restrict_to_traces(const weft_space *space, int shape, const weft_elements *list,
                                          weft_restriction **restriction) {
  const int count = space->unknowns.elements[shape].count;
  traces t = {.offsets = NULL};
  weft_status status = WEFT_NEW(t.offsets, list->count * count);
  if (status == WEFT_OK) status = WEFT_NEW(t.bands, list->count * count);
  for (int64_t e = 0; e < list->count && status == WEFT_OK; e++)
    status = trace_element(space, list->at[e], e * count, &t);
  if (status == WEFT_OK) status = weft_space_restrict_to(space, list->count, count, t.offsets, restriction);
  if (status == WEFT_OK) (*restriction)->distinct = !space->numbering.twins;
  if (status == WEFT_OK) status = weft_restriction_orient(*restriction, 3, (const int8_t *)t.bands);
  for (int s = 0; s < WEFT_CELL_SHAPES; s++)
    for (int p = 0; p < 2 * WEFT_MAX_PARTS; p++) free(t.links[s][p / 2][p % 2]);
  free(t.offsets);
  free(t.bands);
  return status;
}

static weft_status create_tensor_basis(weft_context *context, const weft_piola_element *element, weft_rule rule,
                                       weft_basis **basis) {
  double points[WEFT_MAX_LINE_POINTS], weights[WEFT_MAX_LINE_POINTS];
  weft_line_tables tables;
  WEFT_TRY(weft_shape_quadrature(WEFT_SEGMENT, rule.family, rule.points, NULL, points, weights));
  weft_line_tabulate(element->order, rule.points, points, &tables);
  return weft_basis_create_tensor_piola(context, element->piola, element->dimension, element->order, rule.points,
                                        tables.closed, element->width > 1 ? tables.slopes : NULL, tables.open, weights,
                                        basis);
}

weft_status weft_space_create_piola_basis(const weft_space *space, int shape, weft_rule rule, weft_basis **basis) {
  const weft_piola_element *const element = &space->unknowns.elements[shape];
  if (!weft_cells[shape].simplex) return create_tensor_basis(space->context, element, rule, basis);
  int count = 0;
  WEFT_TRY(weft_shape_quadrature(element->shape, rule.family, rule.points, &count, NULL, NULL));
  const ptrdiff_t entries = (ptrdiff_t)count * element->count;
  double *weights = NULL;
  WEFT_TRY(WEFT_NEW(weights, 4 * (ptrdiff_t)count + 6 * entries));
  double *const points = weights + count, *const values = points + 3 * (ptrdiff_t)count;
  double *const derivatives = element->width > 1 ? values + 3 * entries : NULL;
  const weft_mode derivative = element->piola == WEFT_COVARIANT ? WEFT_CURL : WEFT_DIVERGENCE;
  weft_status status = weft_shape_quadrature(element->shape, rule.family, rule.points, NULL, points, weights);
  if (status == WEFT_OK) status = weft_piola_element_tabulate(element, WEFT_VALUE, count, points, values);
  if (status == WEFT_OK && derivatives)
    status = weft_piola_element_tabulate(element, derivative, count, points, derivatives);
  if (status == WEFT_OK)
    status = weft_basis_create_dense_piola(space->context, element->piola, element->dimension, element->count, count,
                                           values, derivatives, weights, basis);
  free(weights);
  return status;
}
