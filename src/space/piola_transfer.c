#include "space/piola_transfer.h"

#include "base/error.h"
#include "space/piola.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int weft_join_piola_children(const weft_piola_element *element, int *places) {
  int first = 0;
  for (int child = 0; child < 1 << element->dimension; child++) {
    first = 0;
    for (int b = 0; b < element->blocks; b++) {
      int own[3] = {1, 1, 1}, joined[3] = {1, 1, 1}, start[3] = {0};
      for (int a = 0; a < element->dimension; a++) {
        own[a] = element->factor[b][a].count;
        joined[a] = own[a] + element->order;
        start[a] = (child >> a & 1) * element->order;
      }
      for (int k = start[2]; k < start[2] + own[2]; k++)
        for (int j = start[1]; j < start[1] + own[1]; j++)
          for (int i = start[0]; i < start[0] + own[0]; i++) *places++ = first + (k * joined[1] + j) * joined[0] + i;
      first += joined[0] * joined[1] * joined[2];
    }
  }
  return first;
}

// The nodes along a line that is cut into so many pieces. Closed ones are shared where the pieces meet.
static void place_line_nodes(weft_family family, int order, int pieces, double *points) {
  double own[WEFT_MAX_LINE_POINTS];
  const int count = order + (family == WEFT_LOBATTO);
  weft_line_points(family, count, own, NULL);
  for (int piece = 0; piece < pieces; piece++)
    for (int i = 0; i < count; i++) points[piece * order + i] = (piece + own[i]) / pieces;
}

// Point i of an axis is the target's closed node i for a component that is closed along it, and otherwise its open node
// i, of which there is one less. Closed functions go to the former, their slopes and open functions to the latter.
static weft_status create_tensor_bases(const weft_space *from, const weft_piola_element *to, int pieces,
                                       weft_transfer_bases *bases) {
  const weft_piola piola = from->unknowns.piola;
  const int order = piola ? from->unknowns.order : from->nodes.order, dimension = to->dimension;
  const int open = pieces * to->order, count = open + (to->piola != WEFT_INTEGRAL);
  double points[WEFT_MAX_LINE_POINTS];
  weft_line_tables at_closed, at_open = {{0}, {0}, {0}};
  place_line_nodes(WEFT_LOBATTO, to->order, pieces, points);
  weft_line_tabulate(order, count, points, &at_closed);
  place_line_nodes(WEFT_GAUSS, to->order, pieces, points);
  weft_line_tabulate(order, open, points, &at_open);
  for (int i = 0; i < open * order; i++) at_open.open[i] /= pieces;
  const double *const slopes = bases->mode == WEFT_VALUE ? NULL : at_open.slopes;
  if (piola)
    WEFT_TRY(weft_basis_create_tensor_piola(from->context, piola, dimension, order, count, at_closed.closed, slopes,
                                            at_open.open, NULL, &bases->from));
  else {
    bases->mode = WEFT_GRADIENT;
    WEFT_TRY(weft_basis_create_tensor(from->context, dimension, order + 1, count, at_closed.closed, slopes, NULL,
                                      &bases->from));
  }
  if (to->piola == WEFT_INTEGRAL) return WEFT_OK;
  double *picks = NULL;
  WEFT_TRY(WEFT_NEW(picks, (int64_t)count * (count + open)));
  double *const open_picks = picks + (ptrdiff_t)count * count;
  for (int i = 0; i < count; i++) picks[i * count + i] = 1;
  for (int i = 0; i < open; i++) open_picks[i * open + i] = 1;
  const weft_status status = weft_basis_create_tensor_piola(from->context, to->piola, dimension, open, count, picks,
                                                            NULL, open_picks, NULL, &bases->to);
  free(picks);
  return status;
}

// Fills table[node of `to`][node of `from`], for a `to` that lies along a frame of this scale.
static weft_status apply_nodes(const weft_piola_element *from, weft_mode mode, const weft_piola_element *to,
                               const weft_frame *frame, double scale, double *table) {
  const ptrdiff_t dimension = to->dimension, columns = from->count, entries = to->count * columns;
  const weft_jacobian axes = weft_frame_jacobian(frame, scale);
  const weft_piola_map map = weft_piola_map_at(to->piola, to->dimension, to->dimension, &axes);
  double *points = NULL;
  WEFT_TRY(WEFT_NEW(points, to->count * dimension + to->width * entries));
  double *const values = points + to->count * dimension;
  for (int m = 0; m < to->count; m++)
    for (int d = 0; d < dimension; d++) {
      points[m * dimension + d] = scale * frame->origin[d];
      for (int a = 0; a < dimension; a++) points[m * dimension + d] += to->nodes[m].point[a] * axes.along[a][d];
    }
  const weft_status status = weft_piola_element_tabulate(from, mode, to->count, points, values);
  for (int m = 0; m < to->count && status == WEFT_OK; m++, table += columns) {
    double direction[3], largest = 0;
    weft_piola_direction(&map, to->nodes[m].direction, direction);
    for (int n = 0; n < columns; n++) {
      for (int c = 0; c < to->width; c++) table[n] += direction[c] * values[c * entries + m * columns + n];
      largest = fmax(largest, fabs(table[n]));
    }
    // An unknown on an edge or a face depends on those there alone, but rounding leaves the others a small weight.
    for (int n = 0; n < columns; n++)
      if (fabs(table[n]) < 1e-13 * largest) table[n] = 0;
  }
  free(points);
  return status;
}

static weft_status create_dense_basis(weft_context *context, const weft_piola_element *from, weft_mode mode,
                                      const weft_piola_element *to, bool refined, weft_basis **basis) {
  const int children = refined ? weft_count_children(to->shape) : 1;
  const ptrdiff_t entries = (ptrdiff_t)to->count * from->count;
  double *table = NULL;
  weft_status status = WEFT_NEW(table, children * entries);
  for (int k = 0; k < children && status == WEFT_OK; k++) {
    const weft_frame frame =
        refined ? weft_find_child(to->shape, k).frame : weft_part_frame(to->shape, 1, *weft_whole_part(to->shape));
    status = apply_nodes(from, mode, to, &frame, refined ? 0.5 : 1, table + k * entries);
  }
  if (status == WEFT_OK)
    status =
        weft_basis_create_dense(context, to->dimension, from->count, children * to->count, table, NULL, NULL, basis);
  free(table);
  return status;
}

weft_status weft_create_piola_transfer(const weft_space *from, const weft_space *to, int shape, weft_mode mode,
                                       weft_transfer_bases *bases) {
  const weft_piola_element *const target = &to->unknowns.elements[shape];
  const bool refined = to->mesh != from->mesh, is_tensor = !weft_cells[shape].simplex;
  *bases = (weft_transfer_bases){.mode = is_tensor ? mode : WEFT_VALUE};
  if (is_tensor) return create_tensor_bases(from, target, 1 + refined, bases);
  if (from->unknowns.piola)
    return create_dense_basis(from->context, &from->unknowns.elements[shape], mode, target, refined, &bases->from);
  weft_piola_element h1;
  weft_status status = weft_piola_element_create((weft_shape)shape, from->unknowns.piola, from->nodes.order, &h1);
  if (status == WEFT_OK) status = create_dense_basis(from->context, &h1, mode, target, refined, &bases->from);
  weft_piola_element_clear(&h1);
  return status;
}
