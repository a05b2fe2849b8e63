// Copies a draft's elements into a mesh's cells.
#include "base/error.h"
#include "mesh/draft.h"

#include <float.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>

enum { TURNS = 3, CACHE_LINE = 64, AHEAD = 8 };

static const weft_part turns[TURNS] = {
    {WEFT_TETRAHEDRON, {0, 1, 2, 3}}, {WEFT_TETRAHEDRON, {0, 2, 3, 1}}, {WEFT_TETRAHEDRON, {0, 3, 1, 2}}};

typedef struct {
  const weft_draft *draft;
  const weft_ranked *elements;
  weft_mesh *mesh;
  int shape;
  weft_lattice lattice;
  int *turned;                                  // [turn][node]: the element's node for each of the cell's
  weft_sampler raise[WEFT_MAX_GEOMETRIC_ORDER]; // for elements below the mesh's order
  int *listed;                                  // room for each thread, `nodes` apart
  double *rooms;                                // the same, `room` apart
  ptrdiff_t nodes, room;
} placing;

// Refinement cuts a tetrahedron from the middle of edge 0-2 to that of 1-3. Turns it so that this is the shortest cut.
static int turn_tetrahedron(const weft_draft *draft, const int32_t *corners) {
  int best = 0;
  double shortest = INFINITY;
  const weft_position *const at = draft->positions.at;
#pragma GCC unroll 3
  for (int t = 0; t < TURNS; t++) {
    const uint8_t *const c = turns[t].corner;
    double squared = 0;
#pragma GCC unroll 3
    for (int d = 0; d < 3; d++) {
      const double cut =
          at[corners[c[1]]].x[d] - at[corners[c[0]]].x[d] - at[corners[c[2]]].x[d] + at[corners[c[3]]].x[d];
      squared += cut * cut;
    }
    if (squared >= shortest * (1 - 1e-9)) continue;
    shortest = squared;
    best = t;
  }
  return best;
}

// Where a part's corners have a coordinate in common, and its other nodes have it but for rounding, they get it
// exactly.
static void level_part(const weft_lattice *lattice, weft_part part, int width, int *listed, double *coordinates) {
  const weft_frame frame = weft_part_frame(lattice->shape, lattice->order, part);
  for (int d = 0; d < width; d++) {
    const double level = coordinates[weft_lattice_corner(lattice, part.corner[0]) * width + d];
    bool flat = true;
    for (int c = 1; c < weft_cells[part.shape].corners && flat; c++)
      flat = coordinates[weft_lattice_corner(lattice, part.corner[c]) * width + d] == level;
    const int count = flat ? weft_lattice_walk(lattice, part.shape, &frame, false, listed) : 0;
    double reach = 0, furthest = 0;
    for (int n = 0; n < count; n++) {
      const double *const x = coordinates + (ptrdiff_t)listed[n] * width;
      for (int axis = 0; axis < width; axis++) reach = fabs(x[axis]) > reach ? fabs(x[axis]) : reach;
      furthest = fabs(x[d] - level) > furthest ? fabs(x[d] - level) : furthest;
    }
    for (int n = 0; n < count && furthest <= 32 * DBL_EPSILON * reach; n++) coordinates[listed[n] * width + d] = level;
  }
}

// Gives the element's nodes at the mesh's order.
static const double *raise_element(const placing *p, const weft_draft_element *element, int thread) {
  const int width = p->mesh->space_dimension;
  double *const nodes = p->rooms + thread * p->room, *const raised = nodes + 3 * p->nodes;
  for (int n = weft_lattice_size(p->shape, element->order, false); n-- > 0;)
    for (int d = 0; d < width; d++)
      nodes[n * width + d] = p->draft->positions.at[p->draft->nodes.at[element->first_node + n]].x[d];
  weft_sample_into(&p->raise[element->order], nodes, raised + 3 * p->nodes, raised);
  return raised;
}

static void place_cell(const placing *p, int32_t cell, int thread) {
  const weft_draft *const draft = p->draft;
  const weft_draft_element *const element = &draft->elements.at[p->elements[cell].index];
  const weft_cell *const reference = &weft_cells[p->shape];
  const int width = p->mesh->space_dimension, order = p->lattice.order, count = p->lattice.count;
  int32_t corners[WEFT_MAX_CORNERS] = {0};
  if (cell + 2 * AHEAD < p->mesh->cells) { // the file has them in another order
    __builtin_prefetch(&draft->elements.at[p->elements[cell + 2 * AHEAD].index]);
    __builtin_prefetch(&draft->nodes.at[draft->elements.at[p->elements[cell + AHEAD].index].first_node]);
  }
  weft_draft_corners(draft, element, corners);
  const int turn = p->shape == WEFT_TETRAHEDRON ? turn_tetrahedron(draft, corners) : 0;
  for (int c = 0; c < reference->corners; c++)
    weft_cell_entities(p->mesh, p->shape, cell)[c] = corners[turn ? turns[turn].corner[c] : c];
  p->mesh->tags[cell] = element->tag;

  const int32_t *const own = draft->nodes.at + element->first_node;
  const int *const turned = p->turned + (ptrdiff_t)turn * count;
  const double *const raised = element->order < order ? raise_element(p, element, thread) : NULL;
  double *const coordinates = weft_cell_coordinates(p->mesh, p->shape, cell);
  for (ptrdiff_t n = 0; n < count; n++) {
    const double *const x = raised ? raised + (ptrdiff_t)turned[n] * width : draft->positions.at[own[turned[n]]].x;
#pragma GCC unroll 3
    for (int d = 0; d < 3; d++)
      if (d < width) coordinates[n * width + d] = x[d];
  }
  for (int part = reference->corners; part < reference->parts && order > 1; part++)
    level_part(&p->lattice, reference->part[part], width, p->listed + thread * p->nodes, coordinates);
}

static weft_status prepare(placing *p, int team) {
  const weft_mesh *const mesh = p->mesh;
  const int shape = p->shape, order = mesh->geometry.order;
  ptrdiff_t sampling_room = 0;
  WEFT_TRY(weft_lattice_create(shape, order, &p->lattice));
  WEFT_TRY(WEFT_NEW(p->turned, (int64_t)TURNS * p->lattice.count));
  for (ptrdiff_t turn = 0; turn < (shape == WEFT_TETRAHEDRON ? TURNS : 1); turn++) {
    const weft_frame frame = weft_part_frame(shape, order, turn ? turns[turn] : *weft_whole_part(shape));
    weft_lattice_walk(&p->lattice, shape, &frame, false, p->turned + turn * p->lattice.count);
  }
  WEFT_EACH_CELL(cell, mesh, shape) {
    if (order == 1) break;
    const int own = p->draft->elements.at[p->elements[cell].index].order;
    if (own == order || p->raise[own].count > 0) continue;
    const weft_sampling sampling = {shape, {own, p->draft->family}, mesh->geometry, mesh->space_dimension, NULL, 0};
    WEFT_TRY(weft_sampler_create(sampling, &p->raise[own]));
    sampling_room = p->raise[own].room;
  }
  p->nodes = p->lattice.count + CACHE_LINE / (ptrdiff_t)sizeof *p->listed;
  p->room = 6 * p->nodes + sampling_room; // the element's positions, and then the raised ones
  WEFT_TRY(WEFT_NEW(p->listed, team * p->nodes));
  return WEFT_NEW(p->rooms, team * p->room);
}

weft_status weft_draft_place_cells(const weft_draft *draft, const weft_ranked *elements, int shape, weft_mesh *mesh) {
  const int team = weft_block_threads(mesh, shape, 0);
  placing p = {.draft = draft, .elements = elements, .mesh = mesh, .shape = shape};
  const weft_status status = prepare(&p, team);
  if (status == WEFT_OK) {
    WEFT_EACH_CELL_IN_TEAM(cell, mesh, shape, team) { place_cell(&p, cell, omp_get_thread_num()); }
  }
  weft_lattice_clear(&p.lattice);
  for (int order = 0; order < WEFT_MAX_GEOMETRIC_ORDER; order++) weft_sampler_clear(&p.raise[order]);
  free(p.turned);
  free(p.listed);
  free(p.rooms);
  return status;
}
