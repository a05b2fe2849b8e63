#include "tests/mesh/vector_support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const shape_names[] = {"segments", "quadrilaterals", "hexahedra", "triangles", "tetrahedra", "prisms"};
const char *const space_names[] = {"H1", "L2", "H(curl)", "H(div)", "integral L2"};

static uint64_t state = 1;

double random_number(void) {
  state = state * 6364136223846793005U + 1442695040888963407U;
  return ((double)(state >> 12) + 0.5) / 0x1p51 - 1;
}

static void shuffle(int count, int *values) {
  for (int i = 0; i < count; i++) {
    const int j = (int)((random_number() + 1) / 2 * (i + 1));
    values[i] = values[j];
    values[j] = i;
  }
}

// So many leading reference coordinates are those of a simplex.
static int simplex_axes(weft_shape shape) { return shape == WEFT_TETRAHEDRON ? 3 : shape >= WEFT_TRIANGLE ? 2 : 0; }

// A cell in the box's lattice.
typedef struct {
  int origin[3], axis[3][3];
} frame;

// A simplex climbs from the cube's lowest corner along the axes, in one of their orders.
static frame random_frame(weft_shape shape, int dimension, const int cube[3], int piece) {
  static const int paths[6][3] = {{0, 1, 2}, {1, 0, 2}, {0, 2, 1}, {2, 0, 1}, {1, 2, 0}, {2, 1, 0}};
  const int simplex = simplex_axes(shape);
  int corners[4][3] = {{0}}, order[4] = {0}, others[3] = {0};
  for (int c = 1; c <= simplex; c++)
    for (int step = 0; step < c; step++) corners[c][paths[piece][step]] = 1;
  shuffle(simplex + 1, order);
  shuffle(dimension - simplex, others);
  frame made = {{0}, {{0}}};
  for (int d = 0; d < 3; d++) {
    made.origin[d] = cube[d] + corners[order[0]][d];
    for (int a = 0; a < simplex; a++) made.axis[a][d] = corners[order[a + 1]][d] - corners[order[0]][d];
  }
  for (int a = simplex; a < dimension; a++) {
    const int d = simplex + others[a - simplex], backwards = random_number() < 0;
    made.origin[d] += backwards;
    made.axis[a][d] = backwards ? -1 : 1;
  }
  return made;
}

static void place(const frame *cell, int dimension, const double *reference, double x[3]) {
  for (int d = 0; d < 3; d++) {
    x[d] = cell->origin[d];
    for (int a = 0; a < dimension; a++) x[d] += reference[a] * cell->axis[a][d];
  }
}

static double bend(const double x[3], int side, bending bent, int d) {
  const double own = x[d] / side, next = x[(d + 1) % 3] / side, last = x[(d + 2) % 3] / side;
  return bent == STRAIGHT ? own : own + 0.15 * next * next - 0.1 * last * (own + last) + 0.1 * next * last;
}

weft_mesh *shuffled_box(weft_shape shape, int side, bending bent) {
  const int dimension = shape == WEFT_QUADRILATERAL || shape == WEFT_TRIANGLE ? 2 : 3;
  const int width = bent == SURFACE ? 3 : dimension, order = bent == STRAIGHT ? 1 : 2;
  const int pieces = shape == WEFT_TETRAHEDRON ? 6 : simplex_axes(shape) ? 2 : 1;
  const int cells = pieces * side * side * (dimension == 3 ? side : 1), places = (side + 1) * (side + 1) * (side + 1);
  double corner[8 * 3], node[27 * 3], x[3];
  int corners = 0, nodes = 0;
  TAP_MUST(weft_shape_nodes(shape, 1, WEFT_UNIFORM, &corners, corner));
  TAP_MUST(weft_shape_nodes(shape, order, WEFT_UNIFORM, &nodes, node));
  int *const numbers = allocate(places, sizeof *numbers);
  int64_t *const vertices = allocate((int64_t)cells * corners, sizeof *vertices), *vertex = vertices;
  double *const coordinates = allocate((int64_t)cells * nodes * width, sizeof *coordinates), *next = coordinates;
  shuffle(places, numbers);
  for (int c = 0; c < cells; c++) {
    const int index = c / pieces, cube[3] = {index % side, index / side % side, index / side / side};
    frame cell;
    do cell = random_frame(shape, dimension, cube, c % pieces);
    while (bent == SURFACE && cell.axis[0][0] * cell.axis[1][1] < cell.axis[0][1] * cell.axis[1][0]);
    for (ptrdiff_t n = 0; n < corners; n++) {
      place(&cell, dimension, corner + n * dimension, x);
      *vertex++ = numbers[lround((x[2] * (side + 1) + x[1]) * (side + 1) + x[0])];
    }
    for (ptrdiff_t n = 0; n < nodes; n++) {
      place(&cell, dimension, node + n * dimension, x);
      for (int d = 0; d < width; d++) *next++ = bend(x, side, bent, d);
    }
  }
  const weft_cell_list list = {shape, cells, vertices, coordinates};
  weft_mesh *mesh = NULL;
  TAP_MUST(weft_mesh_create(&(weft_mesh_arrays){width, order, WEFT_UNIFORM, 1, &list, 0, NULL, NULL}, &mesh));
  free(numbers);
  free(vertices);
  free(coordinates);
  return mesh;
}

mesh_sizes sizes_of(const weft_mesh *mesh) {
  mesh_sizes sizes;
  TAP_MUST(weft_mesh_get_sizes(mesh, &sizes.dimension, &sizes.width, &sizes.order, NULL, NULL, NULL));
  return sizes;
}

weft_space *make_in_sequence(weft_context *context, weft_mesh *mesh, weft_continuity continuity, int order) {
  return make_space(context, mesh, continuity, order - (continuity == WEFT_L2_INTEGRAL), 1);
}

static int space_dimension(const weft_space *space) {
  weft_mesh *mesh = NULL;
  TAP_MUST(weft_space_get_mesh(space, NULL, &mesh, NULL));
  return sizes_of(mesh).width;
}

int count_values(const weft_space *space) {
  weft_continuity continuity = WEFT_H1;
  TAP_MUST(weft_space_get_mesh(space, NULL, NULL, &continuity));
  return continuity == WEFT_HCURL || continuity == WEFT_HDIV ? space_dimension(space) : 1;
}

weft_span random_vector(const weft_space *space) {
  const int64_t count = count_nodes(space);
  double *const values = allocate(count, sizeof *values);
  for (int64_t n = 0; n < count; n++) values[n] = random_number();
  return weft_host_span(values, count);
}

weft_span applied(weft_operator *op, int flags, weft_span x) {
  int64_t rows = 0, columns = 0;
  TAP_MUST(weft_operator_get_sizes(op, &rows, &columns));
  const int64_t count = flags & WEFT_TRANSPOSE ? columns : rows;
  double *const y = allocate(count, sizeof *y);
  for (int64_t n = 0; n < count; n++) y[n] = NAN;
  TAP_MUST(weft_operator_apply(op, flags, x, weft_host_span(y, count)));
  return weft_host_span(y, count);
}

weft_span interpolant(const weft_space *space, function f, int parameter) {
  const int64_t count = count_nodes(space);
  double *const x = node_positions(space), *const directions = allocate(3 * count, sizeof *x);
  double *const u = allocate(count, sizeof *u), values[3], gradients[9];
  TAP_MUST(weft_space_get_directions(space, NULL, directions));
  for (int64_t n = 0; n < count; n++) {
    f((const double[3]){x[n], x[count + n], x[2 * count + n]}, parameter, values, gradients);
    for (int d = 0; d < 3; d++) u[n] += directions[d * count + n] * values[d];
  }
  free(x);
  free(directions);
  return weft_host_span(u, count);
}

double dot(weft_span a, weft_span b) {
  double sum = 0;
  for (int64_t n = 0; n < a.length; n++) sum += ((const double *)a.data)[n] * ((const double *)b.data)[n];
  return sum;
}

double relative_difference(int64_t count, const double *a, const double *b) {
  double difference = 0, size = 0;
  for (int64_t n = 0; n < count; n++) {
    if (isnan(a[n] - b[n])) return NAN;
    difference = fmax(difference, fabs(a[n] - b[n]));
    size = fmax(size, fabs(b[n]));
  }
  return difference / size;
}

static void pick_in_shape(const weft_mesh *mesh, weft_shape shape, int axis, cell_points *points) {
  const mesh_sizes sizes = sizes_of(mesh);
  weft_family family = WEFT_UNIFORM;
  int64_t cells = 0;
  int nodes = 0;
  TAP_MUST(weft_mesh_get_cells(mesh, shape, &family, &cells, NULL, NULL));
  if (cells == 0) return;
  TAP_MUST(weft_shape_nodes(shape, sizes.order, family, &nodes, NULL));
  double *const table = allocate(nodes * (4 + cells * sizes.width), sizeof *table),
                *node = table + 4 * (ptrdiff_t)nodes;
  TAP_MUST(weft_mesh_get_cells(mesh, shape, NULL, NULL, NULL, node));
  for (; cells > 0; cells--, points->count++) {
    double reference[3];
    for (int a = 0; a < 3; a++)
      reference[a] = a == axis ? 0 : (1 + 0.8 * random_number()) * (a < simplex_axes(shape) ? 0.18 : 0.5);
    TAP_MUST(weft_shape_tabulate(shape, sizes.order, family, 1, reference, table, table + nodes));
    for (int n = 0; n < nodes; n++)
      for (int d = 0; d < sizes.width; d++, node++) {
        points->x[points->count * sizes.width + d] += table[n] * *node;
        for (int a = 0; a < sizes.dimension; a++)
          points->tangents[points->count][a][d] += table[(1 + a) * nodes + n] * *node;
      }
  }
  free(table);
}

cell_points pick_points(const weft_mesh *mesh, int axis) {
  int64_t cells = 0;
  TAP_MUST(weft_mesh_get_sizes(mesh, NULL, NULL, NULL, &cells, NULL, NULL));
  double *const x = allocate(12 * cells, sizeof *x);
  cell_points points = {0, x, (double(*)[3][3])(x + 3 * cells)};
  for (int shape = WEFT_QUADRILATERAL; shape <= WEFT_PRISM; shape++)
    pick_in_shape(mesh, (weft_shape)shape, axis, &points);
  return points;
}

evaluation evaluate(const weft_space *space, weft_span u, int64_t count, const double *x, int *cells) {
  const int64_t entries = count * count_values(space);
  double *const values = allocate(entries * (1 + space_dimension(space)), sizeof *values);
  TAP_MUST(weft_space_evaluate(space, u, count, x, values, values + entries, cells));
  return (evaluation){values, values + entries};
}
