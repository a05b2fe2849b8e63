#include "mesh/draft.h"

#include "base/error.h"

#include <stdlib.h>

void weft_draft_clear(weft_draft *draft) {
  free(draft->positions.at);
  free(draft->elements.at);
  free(draft->nodes.at);
  free(draft->groups.at);
  free(draft->pairs.at);
  free(draft->maps.at);
  *draft = (weft_draft){0};
}

int weft_draft_dimension(const weft_draft *draft) {
  int highest = 0;
  for (int64_t e = 0; e < draft->elements.count; e++) {
    const int dimension = weft_cells[draft->elements.at[e].shape].dimension;
    if (dimension > highest) highest = dimension;
  }
  return highest;
}

weft_status weft_draft_add_position(weft_draft *draft, weft_position position) {
  if (draft->positions.count == WEFT_MAX_VERTICES)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "the file has more nodes than the limit of %d", WEFT_MAX_VERTICES);
  return WEFT_APPEND(draft->positions, position);
}

weft_status weft_draft_add_element(weft_draft *draft, int64_t tag, int shape, int order, int32_t **nodes) {
  if (draft->elements.count == WEFT_MAX_CELLS)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "the file has more elements than the limit of %d", WEFT_MAX_CELLS);
  const int count = weft_lattice_size(shape, order, false);
  WEFT_TRY(WEFT_RESERVE(draft->nodes, count));
  WEFT_TRY(WEFT_APPEND(draft->elements, (weft_draft_element){tag, draft->nodes.count, (uint8_t)shape, (uint8_t)order}));
  *nodes = draft->nodes.at + draft->nodes.count;
  draft->nodes.count += count;
  for (int n = 0; n < count; n++) (*nodes)[n] = -1;
  return WEFT_OK;
}

weft_status weft_draft_group_latest(weft_draft *draft, int64_t count, int64_t number) {
  if (count == 0) return WEFT_OK;
  const int64_t first = draft->elements.count - count;
  const int dimension = weft_cells[draft->elements.at[first].shape].dimension;
  weft_draft_group *const last = draft->groups.count > 0 ? &draft->groups.at[draft->groups.count - 1] : NULL;
  if (!last || last->dimension != dimension || last->number != number || last->first + last->count != first)
    return WEFT_APPEND(draft->groups, (weft_draft_group){dimension, number, first, count, .name = NULL});
  last->count += count;
  return WEFT_OK;
}

void weft_draft_combine(const weft_draft *draft, int count, const int32_t *nodes, const double *weights,
                        weft_position *sum) {
  const double *const origin = draft->positions.at[nodes[0]].x;
  for (int d = 0; d < 3; d++) {
    double offset = 0;
    for (int n = 1; n < count; n++) offset += weights[n] * (draft->positions.at[nodes[n]].x[d] - origin[d]);
    sum->x[d] = origin[d] + offset;
  }
}

// Adds what the bend of one edge contributes at the reference point r. On tensor shapes this is the serendipity
// element.
static void add_bend(const weft_draft *draft, const weft_lattice *lattice, const int32_t *nodes, weft_part edge,
                     const double r[3], double x[3]) {
  const int shape = lattice->shape, order = lattice->order;
  const weft_frame frame = weft_part_frame(shape, 1, edge);
  const double a = weft_corner_function(shape, edge.corner[0], r), b = weft_corner_function(shape, edge.corner[1], r);
  if (a < 1e-12 || b < 1e-12) return;
  double t = b / (a + b), weight = a + b;
  if (weft_cells[shape].simplex == 3 || (weft_cells[shape].simplex == 2 && frame.axis[0][2] == 0)) {
    // Within a simplex the bend fades with the product of the two barycentric coordinates.
    double layer = 1;
    if (shape == WEFT_PRISM) layer = frame.origin[2] ? r[2] : 1 - r[2];
    if (shape == WEFT_PYRAMID && frame.axis[0][2] == 0) layer = (a + b) / (1 - r[2]);
    t = (1 + (b - a) / layer) / 2;
    weight = a * b / (layer * t * (1 - t));
  }
  weft_lattice_list(lattice, edge, false);
  const double *const start = draft->positions.at[nodes[lattice->listed[0]]].x;
  const double *const end = draft->positions.at[nodes[lattice->listed[order]]].x;
  for (int i = 1; i < order; i++) {
    double lagrange = weight;
    for (int j = 0; j <= order; j++)
      if (j != i) lagrange *= (t * order - j) / (i - j);
    const double *const node = draft->positions.at[nodes[lattice->listed[i]]].x;
    for (int d = 0; d < 3; d++) x[d] += lagrange * (node[d] - start[d] - (end[d] - start[d]) * i / order);
  }
}

weft_status weft_draft_complete_latest(weft_draft *draft, const weft_lattice *lattice) {
  const weft_cell *const cell = &weft_cells[lattice->shape];
  int32_t *const nodes = draft->nodes.at + draft->nodes.count - lattice->count;
  for (int n = 0; n < lattice->count; n++) {
    if (nodes[n] >= 0) continue;
    double r[3];
    for (int d = 0; d < 3; d++) r[d] = (double)lattice->point[n][d] / lattice->order;
    weft_position position = {{0}};
    for (int c = 0; c < cell->corners; c++) {
      const double *const corner = draft->positions.at[nodes[weft_lattice_corner(lattice, c)]].x;
      for (int d = 0; d < 3; d++) position.x[d] += weft_corner_function(lattice->shape, c, r) * corner[d];
    }
    for (int p = cell->corners; cell->part[p].shape == WEFT_SEGMENT; p++)
      add_bend(draft, lattice, nodes, cell->part[p], r, position.x);
    nodes[n] = (int32_t)draft->positions.count;
    WEFT_TRY(weft_draft_add_position(draft, position));
  }
  return WEFT_OK;
}
