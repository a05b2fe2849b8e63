#include "mesh/cell.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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
  [WEFT_PYRAMID] = {"pyramid", 3, 5, 19, 3, {1, 3, 4},
    {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}},
    {V(0), V(1), V(2), V(3), V(4),
     E(0, 1), E(1, 2), E(3, 2), E(0, 3), E(0, 4), E(1, 4), E(2, 4), E(3, 4),
     Q(3, 2, 1, 0), T(0, 1, 4), T(1, 2, 4), T(2, 3, 4), T(3, 0, 4),
     {WEFT_PYRAMID, {0, 1, 2, 3, 4}}}},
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

int weft_part_match(const weft_part *part, const int32_t *vertices, const int32_t *wanted) {
  const int count = weft_cells[part->shape].corners;
  for (int turn = 0; turn < 2 * count; turn++) {
    const weft_part turned = weft_part_turn(*part, turn);
    int same = 0;
    while (same < count && vertices[turned.corner[same]] == wanted[same]) same++;
    if (same == count) return turn;
  }
  return -1;
}

void weft_cell_clamp(int shape, double x[3]) {
  const int simplex = shape == WEFT_PYRAMID ? 0 : weft_cells[shape].simplex;
  double sum = 0;
  for (int a = 0; a < 3; a++) x[a] = fmax(0, fmin(1, x[a]));
  for (int a = 0; a < 2 && shape == WEFT_PYRAMID; a++) x[a] = fmin(x[a], 1 - x[2]);
  for (int a = 0; a < 3; a++) sum += a < simplex ? x[a] : 0;
  for (int a = 0; a < 3; a++) x[a] /= a < simplex && sum > 1 ? sum : 1;
}

double weft_corner_function(int shape, int corner, const double x[3]) {
  const weft_cell *const cell = &weft_cells[shape];
  const uint8_t *const at = cell->corner[corner];
  if (shape == WEFT_PYRAMID) {
    const double room = 1 - x[2];
    if (at[2]) return x[2];
    return room > 0 ? (at[0] ? x[0] : room - x[0]) * (at[1] ? x[1] : room - x[1]) / room : 0;
  }
  double value = 1;
  for (int d = 0; d < cell->simplex; d++) value -= x[d];
  for (int d = 0; d < cell->simplex; d++)
    if (at[d]) value = x[d];
  for (int d = cell->simplex; d < cell->dimension; d++) value *= at[d] ? x[d] : 1 - x[d];
  return value;
}

unsigned weft_corners_around(int shape, const double *point) {
  double x[3] = {0};
  unsigned corners = 0;
  memcpy(x, point, (size_t)weft_cells[shape].dimension * sizeof *x);
  for (int c = 0; c < weft_cells[shape].corners; c++)
    if (weft_corner_function(shape, c, x) > 1e-13) corners |= 1U << c;
  return corners;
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

int weft_count_children(int shape) {
  return shape == WEFT_PYRAMID ? WEFT_PYRAMID_PYRAMIDS + WEFT_PYRAMID_TETRAHEDRA : 1 << weft_cells[shape].dimension;
}

// Pyramids stand at the five corners, and one hangs upside down between them. Each tetrahedron fills the gap beside it
// on one side, turned so that its own refinement cuts it upright: most pyramids are low, which makes that the shortest.
static weft_child find_child_of_pyramid(int index) {
  static const weft_frame others[] = {{{0, 0, 1}, {{0, 1, 0}, {1, 0, 0}, {1, 1, -1}}},
                                      {{1, 0, 0}, {{0, 0, 1}, {0, 1, 0}, {-1, 0, 1}}},
                                      {{2, 1, 0}, {{-1, 0, 1}, {-1, 0, 0}, {-1, -1, 1}}},
                                      {{1, 2, 0}, {{-1, -1, 1}, {0, -1, 0}, {0, -1, 1}}},
                                      {{0, 1, 0}, {{0, -1, 1}, {1, 0, 0}, {0, 0, 1}}}};
  if (index >= 5)
    return (weft_child){index < WEFT_PYRAMID_PYRAMIDS ? WEFT_PYRAMID : WEFT_TETRAHEDRON, others[index - 5]};
  const uint8_t *const at = weft_cells[WEFT_PYRAMID].corner[index];
  return (weft_child){WEFT_PYRAMID, {{at[0], at[1], at[2]}, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}};
}

weft_child weft_find_child(int shape, int index) {
  if (shape == WEFT_PYRAMID) return find_child_of_pyramid(index);
  // A child's corners are the midpoints of these pairs. The tetrahedra follow Bey's rule, under which all descendants
  // fall into three classes of similar cells.
  static const uint8_t triangles[4][3][2] = {
      {{0, 0}, {0, 1}, {0, 2}}, {{0, 1}, {1, 1}, {1, 2}}, {{1, 2}, {0, 2}, {0, 1}}, {{0, 2}, {1, 2}, {2, 2}}};
  static const uint8_t tetrahedra[8][4][2] = {{{0, 0}, {0, 1}, {0, 2}, {0, 3}}, {{0, 1}, {0, 2}, {0, 3}, {1, 3}},
                                              {{0, 1}, {0, 2}, {1, 2}, {1, 3}}, {{0, 1}, {1, 1}, {1, 2}, {1, 3}},
                                              {{0, 2}, {1, 2}, {2, 2}, {2, 3}}, {{0, 2}, {1, 2}, {1, 3}, {2, 3}},
                                              {{0, 2}, {0, 3}, {1, 3}, {2, 3}}, {{0, 3}, {1, 3}, {2, 3}, {3, 3}}};
  const weft_cell *const cell = &weft_cells[shape];
  const uint8_t(*const pair)[2] = cell->simplex == 3 ? tetrahedra[index] : triangles[index % 4];
  weft_frame frame = {0};
  for (int d = 0; d < cell->simplex; d++) {
    frame.origin[d] = cell->corner[pair[0][0]][d] + cell->corner[pair[0][1]][d];
    for (int a = 0; a < cell->simplex; a++)
      frame.axis[a][d] = cell->corner[pair[a + 1][0]][d] + cell->corner[pair[a + 1][1]][d] - frame.origin[d];
  }
  for (int d = cell->simplex; d < cell->dimension; d++) {
    frame.origin[d] = (index >> d) & 1;
    frame.axis[d][d] = 1;
  }
  return (weft_child){shape, frame};
}

int weft_lattice_size(int shape, int order, bool interior) {
  const weft_cell *const cell = &weft_cells[shape];
  if (order == 1 && !interior) return cell->corners;
  const int side = interior ? order - 1 : order + 1;
  if (shape == WEFT_PYRAMID)
    return interior ? side * (side - 1) * (2 * side - 1) / 6 : side * (side + 1) * (2 * side + 1) / 6;
  int size = 1;
  for (int d = 0; d < cell->simplex; d++) size = size * (interior ? side - d : side + d) / (d + 1);
  for (int d = cell->simplex; d < cell->dimension; d++) size *= side;
  return size;
}

// How much shorter row j of layer k is than the first.
static int shortening(int shape, int j, int k) {
  const int simplex = weft_cells[shape].simplex;
  return (simplex && shape != WEFT_PYRAMID ? j : 0) + (simplex == 3 ? k : 0);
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
    if (point[0] + shortening(shape, point[1], point[2]) > order || point[1] + shortening(shape, 0, point[2]) > order)
      continue;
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

// A corner starts or ends the first or last row of the first or last layer.
int weft_corner_node(int shape, int order, int corner) {
  const weft_cell *const cell = &weft_cells[shape];
  const uint8_t *const at = cell->corner[corner];
  if (order == 1) return weft_linear_corner_node(shape, corner);
  const bool on_triangle = shortening(shape, 1, 0);
  const int layer = on_triangle ? (order + 1) * (order + 2) / 2 : (order + 1) * (order + 1);
  const int last_layer = at[2] ? weft_lattice_size(shape, order, false) - (cell->simplex == 3 ? 1 : layer) : 0;
  return at[0] * order + at[1] * (layer - (on_triangle ? 1 : order + 1)) + last_layer;
}

int weft_lattice_corner(const weft_lattice *lattice, int corner) {
  const uint8_t *const at = weft_cells[lattice->shape].corner[corner];
  const int order = lattice->order;
  return weft_lattice_node(lattice, (const int[3]){order * at[0], order * at[1], order * at[2]});
}

void weft_child_corners(const weft_lattice *halves, const weft_child *child, int corners[WEFT_MAX_CORNERS]) {
  const weft_cell *const reference = &weft_cells[child->shape];
  for (int c = 0; c < reference->corners; c++) {
    int point[3];
    weft_point_in_frame(&child->frame, reference->corner[c][0], reference->corner[c][1], reference->corner[c][2],
                        point);
    corners[c] = weft_lattice_node(halves, point);
  }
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
  for (int k = first[2]; k <= last[2]; k++)
    for (int j = first[1]; j <= last[1] - shortening(shape, 0, k); j++)
      for (int i = first[0], end = last[0] - shortening(shape, j, k); i <= end; i++)
        nodes[count++] = lattice->node[origin + i * step[0] + j * step[1] + k * step[2]];
  return count;
}

int weft_lattice_list(const weft_lattice *lattice, weft_part part, bool interior) {
  const weft_frame frame = weft_part_frame(lattice->shape, lattice->order, part);
  return weft_lattice_walk(lattice, part.shape, &frame, interior, lattice->listed);
}
