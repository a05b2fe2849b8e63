#include "mesh/cell.h"

#include "base/error.h"

#include <stdlib.h>

// clang-format off
#define V(a) {WEFT_POINT, {a}}
#define E(a, b) {WEFT_SEGMENT, {a, b}}
#define T(a, b, c) {WEFT_TRIANGLE, {a, b, c}}
#define Q(a, b, c, d) {WEFT_QUADRILATERAL, {a, b, c, d}}

const weft_cell weft_cells[WEFT_PART_SHAPES] = {
  [WEFT_POINT] = {"point", 0, 1, 1, 0, {0}, {{0}}, {V(0)}},
  [WEFT_SEGMENT] = {"segment", 1, 2, 3, 0, {1}, {{0}, {1}}, {V(0), V(1), E(0, 1)}},
  [WEFT_TRIANGLE] = {"triangle", 2, 3, 7, 2, {1, 2},
    {{0, 0}, {1, 0}, {0, 1}},
    {V(0), V(1), V(2), E(0, 1), E(1, 2), E(2, 0), T(0, 1, 2)}},
  [WEFT_QUADRILATERAL] = {"quadrilateral", 2, 4, 9, 0, {1, 3},
    {{0, 0}, {1, 0}, {1, 1}, {0, 1}},
    {V(0), V(1), V(2), V(3), E(0, 1), E(1, 2), E(2, 3), E(3, 0), Q(0, 1, 2, 3)}},
  [WEFT_TETRAHEDRON] = {"tetrahedron", 3, 4, 15, 3, {1, 2, 3},
    {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
    {V(0), V(1), V(2), V(3),
     E(0, 1), E(0, 2), E(0, 3), E(1, 2), E(1, 3), E(2, 3),
     T(1, 2, 3), T(0, 3, 2), T(0, 1, 3), T(0, 2, 1),
     {WEFT_TETRAHEDRON, {0, 1, 2, 3}}}},
  [WEFT_PRISM] = {"prism", 3, 6, 21, 2, {1, 2, 3},
    {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}},
    {V(0), V(1), V(2), V(3), V(4), V(5),
     E(0, 1), E(1, 2), E(2, 0), E(3, 4), E(4, 5), E(5, 3), E(0, 3), E(1, 4), E(2, 5),
     T(0, 2, 1), T(3, 4, 5), Q(0, 1, 4, 3), Q(1, 2, 5, 4), Q(2, 0, 3, 5),
     {WEFT_PRISM, {0, 1, 2, 3, 4, 5}}}},
  [WEFT_HEXAHEDRON] = {"hexahedron", 3, 8, 27, 0, {1, 3, 4},
    {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}},
    {V(0), V(1), V(2), V(3), V(4), V(5), V(6), V(7),
     E(0, 1), E(1, 2), E(3, 2), E(0, 3), E(4, 5), E(5, 6), E(7, 6), E(4, 7), E(0, 4), E(1, 5), E(2, 6), E(3, 7),
     Q(3, 2, 1, 0), Q(0, 1, 5, 4), Q(1, 2, 6, 5), Q(2, 3, 7, 6), Q(3, 0, 4, 7), Q(4, 5, 6, 7),
     {WEFT_HEXAHEDRON, {0, 1, 2, 3, 4, 5, 6, 7}}}},
};
// clang-format on

weft_part weft_part_turn(weft_part part, int turn) {
  const int count = weft_cells[part.shape].corners, step = turn % 2 ? count - 1 : 1;
  weft_part turned = part;
  for (int c = 0, at = turn / 2; c < count; c++, at += at + step < count ? step : step - count)
    turned.corner[c] = part.corner[at];
  return turned;
}

double weft_corner_function(int shape, int corner, const double x[3]) {
  const weft_cell *const cell = &weft_cells[shape];
  const uint8_t *const at = cell->corner[corner];
  double value = 1;
  for (int d = 0; d < cell->simplex; d++) value -= x[d];
  for (int d = 0; d < cell->simplex; d++)
    if (at[d]) value = x[d];
  for (int d = cell->simplex; d < cell->dimension; d++) value *= at[d] ? x[d] : 1 - x[d];
  return value;
}

void weft_point_in_frame(const weft_frame *frame, int i, int j, int k, int point[3]) {
  for (int d = 0; d < 3; d++)
    point[d] = frame->origin[d] + i * frame->axis[0][d] + j * frame->axis[1][d] + k * frame->axis[2][d];
}

weft_frame weft_part_frame(int shape, int order, weft_part part) {
  const weft_cell *const cell = &weft_cells[shape], *const own = &weft_cells[part.shape];
  const uint8_t *const origin = cell->corner[part.corner[0]];
  weft_frame frame = {0};
  for (int d = 0; d < 3; d++) {
    frame.origin[d] = order * origin[d];
    for (int a = 0; a < own->dimension; a++) frame.axis[a][d] = cell->corner[part.corner[own->axis[a]]][d] - origin[d];
  }
  return frame;
}

weft_frame weft_child_frame(int shape, int child) {
  // A child's corners are the midpoints of these pairs. The tetrahedra follow Bey's rule, under which all descendants
  // fall into three classes of similar cells.
  static const uint8_t triangles[4][3][2] = {
      {{0, 0}, {0, 1}, {0, 2}}, {{0, 1}, {1, 1}, {1, 2}}, {{1, 2}, {0, 2}, {0, 1}}, {{0, 2}, {1, 2}, {2, 2}}};
  static const uint8_t tetrahedra[8][4][2] = {{{0, 0}, {0, 1}, {0, 2}, {0, 3}}, {{0, 1}, {0, 2}, {0, 3}, {1, 3}},
                                              {{0, 1}, {0, 2}, {1, 2}, {1, 3}}, {{0, 1}, {1, 1}, {1, 2}, {1, 3}},
                                              {{0, 2}, {1, 2}, {2, 2}, {2, 3}}, {{0, 2}, {1, 2}, {1, 3}, {2, 3}},
                                              {{0, 2}, {0, 3}, {1, 3}, {2, 3}}, {{0, 3}, {1, 3}, {2, 3}, {3, 3}}};
  const weft_cell *const cell = &weft_cells[shape];
  const uint8_t(*const pair)[2] = cell->simplex == 3 ? tetrahedra[child] : triangles[child % 4];
  weft_frame frame = {0};
  for (int d = 0; d < cell->simplex; d++) {
    frame.origin[d] = cell->corner[pair[0][0]][d] + cell->corner[pair[0][1]][d];
    for (int a = 0; a < cell->simplex; a++)
      frame.axis[a][d] = cell->corner[pair[a + 1][0]][d] + cell->corner[pair[a + 1][1]][d] - frame.origin[d];
  }
  for (int d = cell->simplex; d < cell->dimension; d++) {
    frame.origin[d] = (child >> d) & 1;
    frame.axis[d][d] = 1;
  }
  return frame;
}

int weft_lattice_size(int shape, int order, bool interior) {
  const weft_cell *const cell = &weft_cells[shape];
  const int side = interior ? order - 1 : order + 1;
  int size = 1;
  for (int d = 0; d < cell->simplex; d++) size = size * (interior ? side - d : side + d) / (d + 1);
  for (int d = cell->simplex; d < cell->dimension; d++) size *= side;
  return size;
}

static int place(const weft_lattice *lattice, const int point[3]) {
  const int side = lattice->order + 1;
  return (point[2] * side + point[1]) * side + point[0];
}

weft_status weft_lattice_create(int shape, int order, weft_lattice *lattice) {
  const weft_cell *const cell = &weft_cells[shape];
  *lattice = (weft_lattice){.shape = shape, .order = order, .count = weft_lattice_size(shape, order, false)};
  const int side = order + 1;
  int places = 1;
  for (int d = 0; d < cell->dimension; d++) places *= side;
  WEFT_TRY(WEFT_NEW(lattice->point, lattice->count));
  WEFT_TRY(WEFT_NEW(lattice->node, places));
  WEFT_TRY(WEFT_NEW(lattice->listed, lattice->count));
  for (int at = 0, node = 0; at < places; at++) {
    const int point[3] = {at % side, at / side % side, at / side / side};
    if ((cell->simplex ? point[0] + point[1] : 0) + (cell->simplex == 3 ? point[2] : 0) > order) continue;
    for (int d = 0; d < 3; d++) lattice->point[node][d] = point[d];
    lattice->node[at] = node++;
  }
  return WEFT_OK;
}

void weft_lattice_clear(weft_lattice *lattice) {
  free(lattice->point);
  free(lattice->node);
  free(lattice->listed);
  *lattice = (weft_lattice){0};
}

int weft_lattice_node(const weft_lattice *lattice, const int point[3]) { return lattice->node[place(lattice, point)]; }

int weft_lattice_corner(const weft_lattice *lattice, int corner) {
  const uint8_t *const at = weft_cells[lattice->shape].corner[corner];
  const int order = lattice->order;
  return weft_lattice_node(lattice, (const int[3]){order * at[0], order * at[1], order * at[2]});
}

int weft_lattice_walk(const weft_lattice *lattice, int shape, const weft_frame *frame, bool interior, int *nodes) {
  const weft_cell *const cell = &weft_cells[shape];
  int first[3] = {0}, last[3] = {0}, step[3] = {0};
  for (int a = 0; a < cell->dimension; a++) {
    first[a] = interior;
    last[a] = lattice->order - interior;
    step[a] = place(lattice, frame->axis[a]);
  }
  const int origin = place(lattice, frame->origin);
  int count = 0;
  for (int k = first[2]; k <= last[2]; k++) {
    const int taken = cell->simplex == 3 ? k : 0;
    for (int j = first[1]; j <= last[1] - taken; j++)
      for (int i = first[0]; i <= last[0] - taken - (cell->simplex ? j : 0); i++)
        nodes[count++] = lattice->node[origin + i * step[0] + j * step[1] + k * step[2]];
  }
  return count;
}

int weft_lattice_list(const weft_lattice *lattice, weft_part part, bool interior) {
  const weft_frame frame = weft_part_frame(lattice->shape, lattice->order, part);
  return weft_lattice_walk(lattice, part.shape, &frame, interior, lattice->listed);
}
