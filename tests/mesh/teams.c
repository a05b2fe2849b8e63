// Meshes and spaces that are large enough for teams of threads, against those that one thread makes in another way.
#include "tests/mesh/support.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

enum { SHAPES = WEFT_PYRAMID + 1, TEAM = 3, MANY_CELLS = 30000 };

static int64_t count_cells(const weft_mesh *mesh) {
  int64_t cells = 0;
  TAP_MUST(weft_mesh_get_sizes(mesh, NULL, NULL, NULL, &cells, NULL, NULL));
  return cells;
}

static weft_mesh *make_mesh(const char *name, int64_t least_cells, int threads) {
  omp_set_num_threads(threads);
  weft_mesh *mesh = read_sample(name);
  do refine(&mesh);
  while (count_cells(mesh) < least_cells);
  return mesh;
}

// A mesh from arrays finds its edges and faces by their vertices, where a refined one derives them from its parent's.
static weft_mesh *rebuild(const weft_mesh *mesh) {
  weft_cell_list blocks[SHAPES];
  weft_mesh_arrays arrays = {.block = blocks};
  TAP_MUST(weft_mesh_get_sizes(mesh, NULL, &arrays.space_dimension, &arrays.order, NULL, NULL, NULL));
  for (weft_shape shape = 0; shape <= WEFT_PYRAMID; shape++) {
    int64_t count = 0;
    int nodes = 0;
    TAP_MUST(weft_mesh_get_cells(mesh, shape, &arrays.family, &count, NULL, NULL));
    if (count == 0) continue;
    TAP_MUST(weft_shape_nodes(shape, arrays.order, arrays.family, &nodes, NULL));
    int64_t *const vertices = allocate(8 * count, sizeof *vertices);
    double *const coordinates = allocate(3 * count * nodes, sizeof *coordinates);
    TAP_MUST(weft_mesh_get_cells(mesh, shape, NULL, NULL, vertices, coordinates));
    blocks[arrays.blocks++] = (weft_cell_list){shape, count, vertices, coordinates};
  }
  weft_mesh *rebuilt = NULL;
  TAP_MUST(weft_mesh_create(&arrays, &rebuilt));
  for (int b = 0; b < arrays.blocks; b++) free((void *)blocks[b].vertices), free((void *)blocks[b].coordinates);
  return rebuilt;
}

static void add_to_sum(int64_t count, const double *whole_numbers, uint64_t *sum) {
  for (int64_t i = 0; i < count; i++) *sum = *sum * 6364136223846793005U + (uint64_t)(int64_t)whole_numbers[i];
}

// A checksum of all cells' nodes, in their order, and of what the transpose makes of those.
static uint64_t sum_offsets(weft_mesh *mesh, weft_continuity continuity, int order) {
  weft_space *const space = make_space(plain_context(), mesh, continuity, order, 1);
  const int64_t count = count_nodes(space);
  double *const numbers = allocate(count, sizeof *numbers), *const totals = allocate(count, sizeof *totals);
  for (int64_t n = 0; n < count; n++) numbers[n] = (double)n;
  weft_region *cells = NULL;
  int blocks = 0;
  uint64_t sum = 0;
  TAP_MUST(weft_region_create(mesh, WEFT_CELLS, NULL, &cells));
  TAP_MUST(weft_region_get_sizes(cells, &blocks, NULL));
  for (int block = 0; block < blocks; block++) {
    weft_restriction *restriction = NULL;
    int64_t elements = 0;
    int nodes = 0;
    TAP_MUST(weft_space_create_block(space, cells, block, 1, &restriction, NULL, NULL));
    TAP_MUST(weft_restriction_get_sizes(restriction, &elements, &nodes, NULL, NULL));
    double *const offsets = allocate(elements * nodes, sizeof *offsets);
    TAP_MUST(weft_restriction_apply(restriction, 0, WEFT_BY_ELEMENT, weft_host_span(numbers, count),
                                    weft_host_span(offsets, elements * nodes)));
    TAP_MUST(weft_restriction_apply(restriction, WEFT_TRANSPOSE, WEFT_BY_ELEMENT,
                                    weft_host_span(offsets, elements * nodes), weft_host_span(totals, count)));
    add_to_sum(elements * nodes, offsets, &sum);
    add_to_sum(count, totals, &sum);
    free(offsets);
    weft_release(restriction);
  }
  free(numbers), free(totals);
  weft_release(cells);
  weft_release(space);
  return sum;
}

static void test_derived_entities(const char *name) {
  weft_mesh *mesh = make_mesh(name, 1000, 1), *rebuilt = rebuild(mesh);
  tap_ok(sum_offsets(mesh, WEFT_H1, 4) == sum_offsets(rebuilt, WEFT_H1, 4),
         "%s: refinement joins cells as their vertices do", name);
  weft_release(rebuilt);
  weft_release(mesh);
}

static void test_numbering(const char *name, weft_continuity continuity) {
  uint64_t sums[2];
  for (int run = 0; run < 2; run++) {
    weft_mesh *const mesh = make_mesh(name, MANY_CELLS, run ? TEAM : 1);
    sums[run] = sum_offsets(mesh, continuity, 2);
    weft_release(mesh);
  }
  tap_ok(sums[0] == sums[1], "%s: a team numbers the nodes as one thread does", name);
}

// Of 70 by 70 by 2 cubes, cut into tetrahedra.
static void check_box(weft_mesh *mesh) {
  weft_space *const space = make_space(plain_context(), mesh, WEFT_H1, 3, 1);
  weft_region *boundary = NULL;
  int64_t count = 0;
  TAP_MUST(weft_region_create(mesh, WEFT_BOUNDARY, NULL, &boundary));
  TAP_MUST(weft_space_get_nodes(space, boundary, &count, NULL, NULL));
  tap_ok(count == 211 * 211 * 7 - 209 * 209 * 5, "a team finds the nodes of the boundary");
  tap_near(integrate(mesh, WEFT_BOUNDARY, NULL, 0), 22, 1e-11, "a team puts the cells in their places");
  weft_release(boundary);
  weft_release(space);
}

static void test_reading(void) {
  uint64_t sums[2];
  for (int run = 0; run < 2; run++) {
    weft_mesh *mesh = NULL;
    omp_set_num_threads(run ? TEAM : 1);
    TAP_MUST(read_text("MFEM INLINE mesh v1.0\ntype=tet;nx=70;ny=70;nz=2;sx=3;sy=1;sz=2", &mesh));
    sums[run] = sum_offsets(mesh, WEFT_H1, 1);
    if (run) check_box(mesh);
    weft_release(mesh);
  }
  tap_ok(sums[0] == sums[1], "a team orders a file's cells as one thread does");
}

// A node that no cell wrote would keep its NaN, and one that two wrote would count twice in the transpose.
static void test_transfer(const char *name) {
  weft_mesh *mesh = make_mesh(name, MANY_CELLS / 8, TEAM);
  weft_space *const coarse = make_space(plain_context(), mesh, WEFT_H1, 1, 1);
  refine(&mesh);
  weft_space *const fine = make_space(plain_context(), mesh, WEFT_H1, 2, 1);
  const int64_t few = count_nodes(coarse), many = count_nodes(fine);
  double *const x = allocate(few, sizeof *x), *const y = allocate(many, sizeof *y), total = 0;
  for (int64_t n = 0; n < few; n++) x[n] = 1;
  for (int64_t n = 0; n < many; n++) y[n] = NAN;
  weft_operator *transfer = NULL;
  TAP_MUST(weft_space_create_transfer(coarse, fine, &transfer));
  TAP_MUST(weft_operator_apply(transfer, 0, weft_host_span(x, few), weft_host_span(y, many)));
  TAP_MUST(weft_operator_apply(transfer, WEFT_TRANSPOSE, weft_host_span(y, many), weft_host_span(x, few)));
  for (int64_t n = 0; n < few; n++) total += x[n];
  tap_near(total, (double)many, 1e-10, "%s: a transfer writes each node once", name);
  free(x), free(y);
  weft_release(transfer), weft_release(fine), weft_release(coarse), weft_release(mesh);
}

int main(void) {
  static const char *const plain[] = {"solid-order1.msh", "pyramids.msh", "plane-v41.msh", "ball-tet2.msh"};
  static const char *const large[] = {"pyramids.msh", "periodic-one.msh", "periodic-tetrahedra.msh",
                                      "periodic-strip.mesh"};
  for (int i = 0; i < COUNT(plain); i++) test_derived_entities(plain[i]);
  for (int i = 0; i < COUNT(large); i++) test_numbering(large[i], WEFT_H1), test_transfer(large[i]);
  test_numbering("periodic-strip.mesh", WEFT_HCURL);
  if (tap_full()) test_numbering("periodic-tetrahedra.msh", WEFT_HCURL);
  test_reading();
  return tap_done();
}
