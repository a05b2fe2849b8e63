#include "grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const grid_kind grid_kinds[GRID_KINDS] = {{"segments", 1, {WEFT_SEGMENT, WEFT_SEGMENT}},
                                          {"quadrilaterals", 2, {WEFT_QUADRILATERAL, WEFT_QUADRILATERAL}},
                                          {"triangles", 2, {WEFT_TRIANGLE, WEFT_TRIANGLE}},
                                          {"polygons", 2, {WEFT_QUADRILATERAL, WEFT_TRIANGLE}},
                                          {"hexahedra", 3, {WEFT_HEXAHEDRON, WEFT_HEXAHEDRON}},
                                          {"tetrahedra", 3, {WEFT_TETRAHEDRON, WEFT_TETRAHEDRON}},
                                          {"prisms", 3, {WEFT_PRISM, WEFT_PRISM}},
                                          {"pyramids", 3, {WEFT_PYRAMID, WEFT_PYRAMID}},
                                          {"hexahedra+prisms", 3, {WEFT_HEXAHEDRON, WEFT_PRISM}},
                                          {"hexahedra+pyramids", 3, {WEFT_HEXAHEDRON, WEFT_PYRAMID}}};
const char *picked_kind;

enum { MOST_KEPT = 1024 };
static struct {
  int count;
  void *at[MOST_KEPT];
} handles, arrays;

void *keep(void *handle) {
  if (handles.count == MOST_KEPT) abort();
  return handles.at[handles.count++] = handle;
}

void *scratch(int64_t count, size_t size) {
  if (arrays.count == MOST_KEPT) abort();
  return arrays.at[arrays.count++] = allocate(count, size);
}

const weft_formula *formula(const char *text) {
  weft_formula *made = NULL;
  if (text) TAP_MUST(weft_formula_create(text, &made));
  return keep(made);
}

void drop_all(void) {
  while (handles.count) weft_release(handles.at[--handles.count]);
  while (arrays.count) free(arrays.at[--arrays.count]);
}

static int random_below(int count) {
  static uint64_t state = 16;
  state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (int)((state >> 33) % (uint64_t)count);
}

double random_real(void) { return random_below(2000001) / 1e6 - 1; }

double *random_vector(int64_t length) {
  double *const x = scratch(length, sizeof *x);
  for (int64_t i = 0; i < length; i++) x[i] = random_real();
  return x;
}

static void shuffle(int count, int *order) {
  for (int i = 0; i < count; i++) {
    const int other = random_below(i + 1);
    order[i] = other == i ? i : order[other];
    order[other] = i;
  }
}

// Corners of the cube as bits, with 8 for its centre.
static const char *const pieces[] = {
    [WEFT_SEGMENT] = "01,",
    [WEFT_QUADRILATERAL] = "0123,",
    [WEFT_HEXAHEDRON] = "01234567,",
    [WEFT_TRIANGLE] = "013,023,",
    [WEFT_TETRAHEDRON] = "0137,0157,0237,0267,0457,0467,",
    [WEFT_PRISM] = "013457,023467,",
    [WEFT_PYRAMID] = "01238,45678,01458,23678,02468,13578,",
};

// The affine map of a cell, given by its first corner and those at the unit points.
static void map_point(const grid_cell *cell, int dimension, const double *reference, double x[3]) {
  double corners[8 * 3];
  int count = 0;
  TAP_MUST(weft_shape_nodes(cell->shape, 1, WEFT_UNIFORM, &count, corners));
  for (int d = 0; d < 3; d++) x[d] = cell->at[0][d];
  for (int c = 1; c < count; c++) {
    double sum = 0, along = 0;
    for (int a = 0; a < dimension; a++)
      sum += corners[c * dimension + a], along += corners[c * dimension + a] * reference[a];
    for (int d = 0; d < 3 && sum == 1; d++) x[d] += along * (cell->at[c][d] - cell->at[0][d]);
  }
}

static bool is_affine(const grid_cell *cell, int dimension) {
  double corners[8 * 3], x[3];
  int count = 0;
  TAP_MUST(weft_shape_nodes(cell->shape, 1, WEFT_UNIFORM, &count, corners));
  for (int64_t c = count - 1; c >= 0; c--) {
    map_point(cell, dimension, corners + c * dimension, x);
    if (x[0] != cell->at[c][0] || x[1] != cell->at[c][1] || x[2] != cell->at[c][2]) return false;
  }
  return true;
}

static grid_cell turn_at_random(grid_cell cell, int dimension) {
  for (grid_cell turned = cell;;) {
    int order[8] = {0};
    shuffle(cell.corners, order);
    for (int c = 0; c < cell.corners; c++) memcpy(turned.at[c], cell.at[order[c]], sizeof *cell.at);
    if (is_affine(&turned, dimension)) return turned;
  }
}

static void cut_cube(grid *g, weft_shape shape, const int cube[3]) {
  grid_cell cell = {.shape = shape};
  for (const char *corner = pieces[shape]; *corner; corner++) {
    if (*corner == ',') {
      g->cells[g->count++] = turn_at_random(cell, g->dimension);
      cell.corners = 0;
      continue;
    }
    for (int d = 0; d < 3; d++)
      cell.at[cell.corners][d] = 2 * cube[d] + (*corner == '8' ? 1 : 2 * ((*corner - '0') >> d & 1));
    cell.corners++;
  }
}

static void place(const grid *g, const double at[3], bool curved, double x[3]) {
  static const double shear[3][3] = {{1, 0.2, -0.1}, {0.1, 0.9, 0.2}, {-0.15, 0.1, 1.1}};
  double r[3];
  for (int d = 0; d < 3; d++) r[d] = at[d] / (2 * g->side);
  for (int d = 0; d < 3; d++) {
    x[d] = curved ? 0.06 * sin(2 * r[0] + 3 * r[1] - 2 * r[2] + d) : 0;
    for (int a = 0; a < 3; a++) x[d] += shear[d][a] * r[a];
    if (d >= g->dimension) x[d] = 0;
  }
}

void grid_position(const grid *g, const int at[3], double x[3]) { place(g, (double[]){at[0], at[1], at[2]}, false, x); }

static weft_cell_list list_cells(const grid *g, int first, bool curved, const int *numbers) {
  const weft_shape shape = g->cells[first].shape;
  const int count = g->count - first, width = 2 * g->side + 1, dimension = g->dimension;
  double reference[27 * 3], at[3], x[3];
  int nodes = 0;
  TAP_MUST(weft_shape_nodes(shape, 1 + curved, WEFT_UNIFORM, &nodes, reference));
  int64_t *const vertices = scratch(8 * (int64_t)count, sizeof *vertices), *vertex = vertices;
  double *const coordinates = scratch(3 * (int64_t)count * nodes, sizeof *coordinates), *coordinate = coordinates;
  for (const grid_cell *cell = g->cells + first; cell < g->cells + g->count; cell++) {
    for (int c = 0; c < cell->corners; c++)
      *vertex++ = numbers[cell->at[c][0] + width * (cell->at[c][1] + width * cell->at[c][2])];
    for (int64_t n = 0; n < nodes; n++) {
      map_point(cell, dimension, reference + n * dimension, at);
      place(g, at, curved, x);
      for (int d = 0; d < dimension; d++) *coordinate++ = x[d];
    }
  }
  return (weft_cell_list){shape, count, vertices, coordinates};
}

grid make_grid(const grid_kind *kind, int side, bool curved) {
  const int cubes = (int)lround(pow(side, kind->dimension)), points = (int)lround(pow(2 * side + 1, kind->dimension));
  const int blocks = kind->shapes[0] == kind->shapes[1] ? 1 : 2;
  grid g = {kind->dimension, side, 0, scratch(6 * (int64_t)cubes, sizeof *g.cells), NULL};
  int *const numbers = scratch(points, sizeof *numbers);
  weft_cell_list lists[2];
  shuffle(points, numbers);
  for (int b = 0; b < blocks; b++) {
    const int first = g.count;
    for (int i = 0; i < cubes; i++)
      if (i % side % blocks == b) cut_cube(&g, kind->shapes[b], (int[]){i % side, i / side % side, i / side / side});
    lists[b] = list_cells(&g, first, curved, numbers);
  }
  TAP_MUST(weft_mesh_create(&(weft_mesh_arrays){g.dimension, 1 + curved, WEFT_UNIFORM, blocks, lists, 0, NULL, NULL},
                            &g.mesh));
  keep(g.mesh);
  return g;
}

bool wants_kind(weft_context *context, const grid_kind *kind, bool quick) {
  const char *jit = NULL;
  TAP_MUST(weft_context_get_info(context, "jit", &jit));
  return picked_kind ? strcmp(picked_kind, kind->name) == 0 : quick || tap_full() || strcmp(jit, "off") == 0;
}

discretisation discretise(weft_context *context, weft_mesh *mesh, int order, weft_family nodes, int components,
                          int points) {
  const weft_rules rules = {points, points, points};
  discretisation on = {.context = context};
  weft_region *boundary = NULL;
  TAP_MUST(weft_mesh_get_sizes(mesh, NULL, &on.dimension, NULL, NULL, NULL, NULL));
  TAP_MUST(weft_space_create_l2(context, mesh, order, nodes, components, &on.space));
  TAP_MUST(weft_region_create(mesh, WEFT_BOUNDARY, NULL, &boundary));
  TAP_MUST(weft_domain_create(keep(on.space), NULL, rules, &on.cells));
  TAP_MUST(weft_faces_create(on.space, NULL, rules, &on.interior));
  TAP_MUST(weft_faces_create(on.space, keep(boundary), rules, &on.boundary));
  keep(on.cells), keep(on.interior), keep(on.boundary);
  on.length = components * count_nodes(on.space);
  return on;
}

weft_operator *face_operator(const weft_faces *faces, method which, const char *coefficient, double penalty) {
  weft_operator *op = NULL;
  if (which == PENALTY) TAP_MUST(weft_faces_create_penalty(faces, formula(coefficient), penalty, &op));
  else if (which == ADVECTION) TAP_MUST(weft_faces_create_advection(faces, formula(coefficient), &op));
  else TAP_MUST(weft_faces_create_convection(faces, formula(coefficient), &op));
  return keep(op);
}

weft_operator *whole_operator(const discretisation *on, method which, const char *coefficient, double penalty) {
  weft_operator *terms[3] = {NULL}, *sum = NULL;
  int blocks = 0;
  if (which == PENALTY) TAP_MUST(weft_domain_create_diffusion(on->cells, formula(coefficient), terms));
  else if (which == ADVECTION) TAP_MUST(weft_domain_create_advection(on->cells, formula(coefficient), terms));
  else TAP_MUST(weft_domain_create_convection(on->cells, formula(coefficient), terms));
  keep(terms[0]);
  terms[1] = face_operator(on->interior, which, coefficient, penalty);
  TAP_MUST(weft_faces_get_sizes(on->boundary, &blocks, NULL));
  if (blocks) terms[2] = face_operator(on->boundary, which, coefficient, penalty);
  TAP_MUST(weft_operator_create_sum(blocks ? 3 : 2, terms, &sum));
  return keep(sum);
}

double *applied(weft_operator *op, int flags, const double *x) {
  int64_t length = 0;
  TAP_MUST(weft_operator_get_sizes(op, &length, NULL));
  double *const y = random_vector(length);
  TAP_MUST(weft_operator_apply(op, flags, weft_host_span(x, length), weft_host_span(y, length)));
  return y;
}

double *interpolated(const discretisation *on, const char *text) {
  double *const u = scratch(on->length, sizeof *u);
  TAP_MUST(weft_space_interpolate(on->space, NULL, formula(text), weft_host_span(u, on->length)));
  return u;
}

double inner(int64_t length, const double *x, const double *y) {
  long double sum = 0;
  for (int64_t i = 0; i < length; i++) sum += (long double)x[i] * y[i];
  return (double)sum;
}
