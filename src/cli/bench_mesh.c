// The benchmark's meshes and test vectors. The library sees only their offsets and coordinates.
#include "bench.h"

#include <math.h>
#include <stdlib.h>
#include <weft/faces.h>

static const double pi = 3.14159265358979323846;

// The lattice steps along an element's three axes. The tetrahedra run from a cube's origin to its far corner.
typedef int frame[3][3];
static const frame hexahedron[1] = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
static const frame tetrahedra[6] = {{{1, 0, 0}, {1, 1, 0}, {1, 1, 1}}, {{1, 0, 1}, {1, 0, 0}, {1, 1, 1}},
                                    {{1, 1, 0}, {0, 1, 0}, {1, 1, 1}}, {{0, 1, 0}, {0, 1, 1}, {1, 1, 1}},
                                    {{0, 0, 1}, {1, 0, 1}, {1, 1, 1}}, {{0, 1, 1}, {0, 0, 1}, {1, 1, 1}}};

static int pieces_of(weft_shape shape) { return shape == WEFT_HEXAHEDRON ? COUNT(hexahedron) : COUNT(tetrahedra); }
static const frame *frames_of(weft_shape shape) { return shape == WEFT_HEXAHEDRON ? hexahedron : tetrahedra; }

static void set_test_values(bench_mesh *mesh, int64_t node, const double x[3]) {
  mesh->u[node] = sin(x[0] + 2 * x[1] + 3 * x[2]);
  mesh->v[node] = cos(2 * x[0] - x[1] + x[2]);
}

static void number_element(weft_shape shape, const frame axes, int64_t origin, int64_t width, int order, int32_t *out) {
  int64_t step[3];
  for (int a = 0; a < 3; a++) step[a] = axes[a][0] + width * (axes[a][1] + width * axes[a][2]);
  for (int k = 0; k <= order; k++)
    for (int j = 0; j <= order; j++)
      for (int i = 0; i <= order && (shape == WEFT_HEXAHEDRON || i + j + k <= order); i++)
        *out++ = (int32_t)(origin + i * step[0] + j * step[1] + k * step[2]);
}

static void number_box(const bench_box *box, int64_t side, int order, int nodes, int32_t *offsets) {
  const int pieces = pieces_of(box->shape);
  const int64_t width = side * order + 1;
#pragma omp parallel for
  for (int64_t e = 0; e < box->elements; e++) {
    const int64_t cube = e / pieces;
    const int64_t origin = order * (cube % side + width * (cube / side % side + width * (cube / side / side)));
    number_element(box->shape, frames_of(box->shape)[e % pieces], origin, width, order, offsets + e * nodes);
  }
}

static void place_vertices(const bench_box *box, int side) {
  const int64_t width = side + 1;
#pragma omp parallel for
  for (int64_t i = 0; i < box->vertices; i++) {
    const int64_t index[3] = {i % width, i / width % width, i / width / width};
    const double x = (double)index[0] / side, y = (double)index[1] / side, z = (double)index[2] / side;
    const double bump = 0.05 * sin(pi * x) * sin(pi * y) * sin(pi * z);
    box->coordinates[i] = x + bump;
    box->coordinates[i + box->vertices] = y - bump;
    box->coordinates[i + 2 * box->vertices] = z + 0.5 * bump;
  }
}

// Every node of the lattice has the place in its cube that the first cube's elements give it.
static void sample_box(bench_mesh *mesh, int side, const double *reference, double (*places)[3]) {
  const bench_box *box = &mesh->box;
  const int order = mesh->order;
  const int64_t width = (int64_t)side * order + 1;
  for (int piece = 0; piece < pieces_of(box->shape); piece++)
    for (int n = 0; n < box->nodes; n++) {
      const int64_t node = box->offsets[piece * box->nodes + n];
      double *place =
          places[node % width + (order + 1) * (node / width % width + (order + 1) * (node / width / width))];
      for (int d = 0; d < 3; d++) {
        place[d] = 0;
        for (int a = 0; a < 3; a++) place[d] += reference[3 * n + a] * frames_of(box->shape)[piece][a][d];
      }
    }
#pragma omp parallel for
  for (int64_t node = 0; node < mesh->nodes; node++) {
    const int64_t i = node % width, j = node / width % width, k = node / width / width;
    const int64_t cube[3] = {i / order, j / order, k / order};
    const double *place = places[i % order + (order + 1) * (j % order + (order + 1) * (k % order))];
    double x[3];
    for (int d = 0; d < 3; d++) x[d] = ((double)cube[d] + place[d]) / side;
    set_test_values(mesh, node, x);
  }
}

static weft_status create_box_vectors(bench_mesh *mesh, int side) {
  const int64_t width = mesh->order + 1;
  double *reference = NULL, (*places)[3] = NULL;
  int count = 0;
  weft_status status = NEW(reference, 3 * (int64_t)mesh->box.nodes);
  if (!status) status = NEW(places, width * width * width);
  if (!status) status = weft_shape_nodes(mesh->box.shape, mesh->order, WEFT_LOBATTO, &count, reference);
  if (!status) sample_box(mesh, side, reference, places);
  free(reference);
  free(places);
  return status;
}

weft_status bench_mesh_use_box(weft_shape shape, int side, bool curved, int order, bench_mesh *mesh) {
  const int geometry_order = curved ? 2 : 1;
  if (mesh->order == order && mesh->box.shape == shape && mesh->box.side == side &&
      mesh->box.geometry_order == geometry_order)
    return WEFT_OK;
  const double nodes = pow((double)side * fmax(order, geometry_order) + 1, 3);
  if (nodes > INT32_MAX)
    return FAIL(WEFT_ERROR_ARGUMENT, "--cells %d at order %d gives %.3g nodes, but offsets have 32 bits", side, order,
                nodes);
  bench_mesh_clear(mesh);
  *mesh = (bench_mesh){.order = order,
                       .dimension = 3,
                       .space_dimension = 3,
                       .nodes = llround(pow((double)side * order + 1, 3)),
                       .blocks = 1};
  bench_box *box = &mesh->box;
  box->shape = shape, box->side = side, box->geometry_order = geometry_order;
  box->elements = mesh->elements = (int64_t)side * side * side * pieces_of(shape);
  box->vertices = llround(pow((double)side * geometry_order + 1, 3));
  TRY(weft_shape_nodes(shape, order, WEFT_LOBATTO, &box->nodes, NULL));
  TRY(weft_shape_nodes(shape, geometry_order, WEFT_LOBATTO, &box->corners, NULL));
  TRY(NEW(box->offsets, box->elements * box->nodes));
  TRY(NEW(box->corner_offsets, box->elements * box->corners));
  TRY(NEW(box->coordinates, 3 * box->vertices));
  TRY(NEW(mesh->u, mesh->nodes));
  TRY(NEW(mesh->v, mesh->nodes));
  number_box(box, side, order, box->nodes, box->offsets);
  number_box(box, side, geometry_order, box->corners, box->corner_offsets);
  place_vertices(box, side * geometry_order);
  return create_box_vectors(mesh, side);
}

// The first has about 200 nodes a side on a GPU and 100 on a CPU, with halves rounded to even. The second has about as
// many unknowns.
int bench_default_side(bool on_gpu, int order, int physics) {
  const double width = on_gpu ? 200 : 100;
  return physics ? (int)fmax(1, nearbyint(width / cbrt(physics) / order))
                 : 4 * (int)fmax(1, nearbyint(width / (4 * order)));
}

double bench_entry(const bench_mesh *mesh, bool physics, bench_vector vector, int64_t node, int c) {
  if (!physics) return (c + 1) * (vector == BENCH_V ? mesh->v : mesh->u)[node];
  const int64_t steps = (int64_t)mesh->box.side * mesh->order, width = steps + 1;
  const int64_t index[3] = {node % width, node / width % width, node / width / width};
  const double x = (double)index[0] / (double)steps, y = (double)index[1] / (double)steps,
               z = (double)index[2] / (double)steps;
  return vector == BENCH_V ? cos(2 * x - y + z - c) : (vector == BENCH_STATE ? 0.02 : 1) * sin(x + 2 * y + 3 * z + c);
}

// Component c of the two waves, along a node's direction.
static void add_waves(bench_mesh *mesh, int64_t node, const double x[3], int c, double direction) {
  mesh->u[node] += direction * sin(x[0] + 2 * x[1] + 3 * x[2] + c);
  mesh->v[node] += direction * cos(2 * x[0] - x[1] + x[2] - c);
}

static weft_status sample_space(bench_mesh *mesh, const weft_space *space, double **positions) {
  const bool has_directions = mesh->continuity == WEFT_HCURL || mesh->continuity == WEFT_HDIV;
  TRY(weft_space_get_sizes(space, NULL, NULL, &mesh->nodes));
  const int64_t size = mesh->space_dimension * mesh->nodes;
  TRY(NEW(*positions, has_directions ? 2 * size : size));
  TRY(NEW(mesh->u, mesh->nodes));
  TRY(NEW(mesh->v, mesh->nodes));
  TRY(weft_space_get_nodes(space, NULL, &mesh->nodes, NULL, *positions));
  if (has_directions) TRY(weft_space_get_directions(space, NULL, *positions + size));
#pragma omp parallel for
  for (int64_t node = 0; node < mesh->nodes; node++) {
    double x[3] = {0, 0, 0};
    for (int d = 0; d < mesh->space_dimension; d++) x[d] = (*positions)[d * mesh->nodes + node];
    if (!has_directions) set_test_values(mesh, node, x);
    for (int c = 0; has_directions && c < mesh->space_dimension; c++)
      add_waves(mesh, node, x, c, (*positions)[size + c * mesh->nodes + node]);
  }
  return WEFT_OK;
}

static weft_status use_file(weft_context *context, weft_mesh *file, int order, weft_continuity continuity,
                            bench_mesh *mesh) {
  *mesh = (bench_mesh){.order = order, .file = file, .continuity = continuity};
  TRY(weft_mesh_get_sizes(file, &mesh->dimension, &mesh->space_dimension, NULL, NULL, NULL, NULL));
  TRY(weft_region_create(file, WEFT_CELLS, NULL, &mesh->cells));
  TRY(weft_region_get_sizes(mesh->cells, &mesh->blocks, &mesh->elements));
  weft_space *space = NULL;
  double *positions = NULL;
  TRY(continuity == WEFT_L2 ? weft_space_create_l2(context, file, order, WEFT_LOBATTO, 1, &space)
                            : weft_space_create(context, file, continuity, order, 1, &space));
  const weft_status status = sample_space(mesh, space, &positions);
  free(positions);
  weft_release(space);
  return status;
}

weft_status bench_mesh_from_file(weft_context *context, weft_mesh *file, int order, bench_mesh *mesh) {
  return use_file(context, file, order, WEFT_H1, mesh);
}

weft_status bench_mesh_of_vectors(weft_context *context, weft_mesh *file, int order, weft_continuity continuity,
                                  bench_mesh *mesh) {
  return use_file(context, file, order, continuity, mesh);
}

weft_status bench_mesh_of_cells(weft_context *context, weft_mesh *file, int order, bench_mesh *mesh) {
  TRY(use_file(context, file, order, WEFT_L2, mesh));
  for (int64_t node = 0; node < mesh->nodes; node++) {
    const double scale = 1 + (double)(node % 7) / 8;
    mesh->u[node] *= scale, mesh->v[node] *= scale;
  }
  return WEFT_OK;
}

void bench_mesh_clear(bench_mesh *mesh) {
  free(mesh->box.offsets);
  free(mesh->box.corner_offsets);
  free(mesh->box.coordinates);
  free(mesh->u);
  free(mesh->v);
  weft_release(mesh->cells);
}
