// Flat faces keep their coordinate exactly, and the boundary's normals point outwards.
#include "tests/mesh/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <weft/forall.h>

static const char *const names[] = {
    [WEFT_SEGMENT] = "segment",   [WEFT_QUADRILATERAL] = "quadrilateral", [WEFT_HEXAHEDRON] = "hexahedron",
    [WEFT_TRIANGLE] = "triangle", [WEFT_TETRAHEDRON] = "tetrahedron",     [WEFT_PRISM] = "prism"};
static const int dimensions[] = {[WEFT_SEGMENT] = 1,  [WEFT_QUADRILATERAL] = 2, [WEFT_HEXAHEDRON] = 3,
                                 [WEFT_TRIANGLE] = 2, [WEFT_TETRAHEDRON] = 3,   [WEFT_PRISM] = 3};

// Values that are meant for these planes either hit them, or miss them by rounding.
typedef struct {
  int count;
  double at[4];
  int64_t hits, misses;
} planes;

static void judge(planes *p, int64_t count, const double *x) {
  for (int64_t i = 0; i < count; i++)
    for (int k = 0; k < p->count; k++) {
      p->hits += x[i] == p->at[k];
      p->misses += x[i] != p->at[k] && fabs(x[i] - p->at[k]) < 1e-12;
    }
}

static void judge_points(planes *p, weft_space *space, const weft_region *region, int coordinate) {
  int blocks = 0;
  TAP_MUST(weft_region_get_sizes(region, &blocks, NULL));
  for (int block = 0; block < blocks; block++) {
    const block_points at = evaluate_block(space, region, block, 4);
    for (int64_t e = 0; e < at.elements; e++) judge(p, at.points, at.x + (e * at.width + coordinate) * at.points);
    free(at.x);
  }
}

static void check_planes(weft_context *context, weft_mesh *mesh, int coordinate, planes nodes, const char *name) {
  planes points = nodes;
  for (int level = 0; level < 3; level++) {
    if (level > 0) refine(&mesh);
    for (int order = 1; order <= 7 - 2 * level; order++) {
      weft_space *const space = make_space(context, mesh, WEFT_H1, order, 1);
      double *const x = node_positions(space);
      judge(&nodes, count_nodes(space), x + coordinate * count_nodes(space));
      weft_region *boundary = NULL;
      TAP_MUST(weft_region_create(mesh, WEFT_BOUNDARY, NULL, &boundary));
      if (order == 1) judge_points(&points, space, boundary, coordinate);
      free(x);
      weft_release(boundary);
      weft_release(space);
    }
  }
  if (!tap_ok(nodes.hits > 0 && nodes.misses == 0, "%s: nodes lie exactly on flat faces", name))
    tap_note("%d miss", (int)nodes.misses);
  if (!tap_ok(points.hits > 0 && points.misses == 0, "%s: so do the boundary's quadrature points", name))
    tap_note("%d miss", (int)points.misses);
  weft_release(mesh);
}

// One cell that has a side in the plane x = `plane`, the one opposite its first corner or beside it.
static weft_mesh *cell_on_plane(weft_shape shape, int order, double plane, bool opposite) {
  static const int64_t vertices[] = {3, 1, 4, 0, 5, 9, 2, 6};
  const int dimension = dimensions[shape];
  const int summed = shape == WEFT_TETRAHEDRON ? 3 : shape == WEFT_TRIANGLE || shape == WEFT_PRISM ? 2 : 1;
  double x[3 * 64];
  int count = 0;
  TAP_MUST(weft_shape_nodes(shape, order, WEFT_UNIFORM, &count, x));
  for (double *node = x; node < x + (ptrdiff_t)count * dimension; node += dimension) {
    double height = opposite ? order : round(order * node[0]);
    for (int d = 0; opposite && d < summed; d++) height -= round(order * node[d]);
    node[0] = plane + height / order * (0.9 + 0.1 * node[dimension - 1]);
  }
  weft_mesh *mesh = NULL;
  const weft_cell_list list = {shape, 1, vertices, x};
  TAP_MUST(weft_mesh_create(&(weft_mesh_arrays){dimension, order, WEFT_UNIFORM, 1, &list, .groups = 0}, &mesh));
  return mesh;
}

static void test_flat_faces(weft_context *context) {
  for (weft_shape shape = 0; shape <= WEFT_PRISM; shape++)
    for (int variant = 0; variant < 4; variant++) {
      const double plane = variant == 0 ? 0 : 0.1 * variant * variant;
      check_planes(context, cell_on_plane(shape, variant < 2 ? 1 : 3, plane, variant % 2 == 0), 0,
                   (planes){.count = 1, .at = {plane}}, names[shape]);
    }
}

// A device that only compiles refuses the launch once it has compiled the kernel.
static void test_compiles(weft_context *context) {
  double *const v = NULL;
  const int32_t *const offsets = NULL;
  TAP_MUST(weft_context_add_kernels(context, "cells", "#include \"kernels/geometry/cells.h\"\n"));
  tap_fails(WEFT_LAUNCH_BY_NAME(context, "weft_level_positions", 1, 1, 1, v, offsets, 1, 1, 1, 1, 1, v),
            WEFT_ERROR_DEVICE, "only compiles", "the kernel that levels positions compiles");
}

// These files' own nodes miss by rounding, or are blended from others.
static void test_flat_faces_in_files(void) {
  static const char *const samples[] = {"solid-order2-incomplete.msh", "solid-order4-incomplete.msh",
                                        "solid-order4.mesh"};
  for (int s = 0; s < COUNT(samples); s++) {
    weft_mesh *const mesh = read_sample(samples[s]);
    double lower[3], upper[3];
    TAP_MUST(weft_mesh_get_bounds(mesh, lower, upper));
    check_planes(plain_context(), mesh, 2, (planes){.count = 2, .at = {round(lower[2]), round(upper[2])}}, samples[s]);
  }
  weft_mesh *mesh = NULL;
  TAP_MUST(read_text("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n6\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 .5 0 0\n5 .6 .6 0\n"
                     "6 -3e-17 .5 0\n$EndNodes\n$Elements\n1\n1 9 0 1 2 3 4 5 6\n$EndElements\n",
                     &mesh));
  check_planes(plain_context(), mesh, 0, (planes){.count = 1}, "a curved triangle");
}

// x . n dS at one point, with the normal taken from the Jacobian as the manual says.
static int outflow(void *parameters, int n, const double *const *in, double *const *out) {
  const int *const sizes = parameters, dimension = sizes[0], width = sizes[1];
  for (int q = 0; q < n; q++) {
    double x[3] = {0}, a[3] = {0}, b[3] = {0, 0, 1};
    for (int d = 0; d < width; d++) {
      x[d] = in[0][d * n + q];
      a[d] = in[1][d * n + q];
      if (dimension == 3) b[d] = in[1][(3 + d) * n + q];
    }
    double flux = dimension == 1 ? x[0] * a[0] : 0;
    for (int d = 0; d < 3 && dimension > 1; d++)
      flux += x[d] * (a[(d + 1) % 3] * b[(d + 2) % 3] - a[(d + 2) % 3] * b[(d + 1) % 3]);
    out[0][q] = in[2][q] * in[3][q] * flux;
  }
  return 0;
}

// The integral of u x . n over the boundary with u = x_0, which by Gauss is (dimension + 1) times that of x_0 inside.
// u comes through the space's restriction, which must turn each face as the geometry does.
static void check_flux(weft_mesh *mesh, const char *name, const char *variant) {
  int sizes[2], order = 0, blocks = 0;
  TAP_MUST(weft_mesh_get_sizes(mesh, &sizes[0], &sizes[1], &order, NULL, NULL, NULL));
  weft_space *const space = make_space(plain_context(), mesh, WEFT_H1, order + 1, 1);
  weft_region *boundary = NULL;
  weft_function *function = NULL;
  const int64_t nodes = count_nodes(space);
  double *const x = node_positions(space), *const y = allocate(nodes, sizeof *y), flux = 0;
  TAP_MUST(weft_region_create(mesh, WEFT_BOUNDARY, NULL, &boundary));
  TAP_MUST(weft_region_get_sizes(boundary, &blocks, NULL));
  TAP_MUST(weft_function_create(plain_context(), "outflow", "", outflow, &function));
  TAP_MUST(weft_function_set_parameters(function, sizes, sizeof sizes));
  for (int block = 0; block < blocks; block++) {
    weft_restriction *restriction = NULL;
    weft_basis *basis = NULL;
    weft_geometry *geometry = NULL;
    weft_operator *op = NULL;
    TAP_MUST(weft_space_create_block(space, boundary, block, 8, &restriction, &basis, &geometry));
    TAP_MUST(weft_operator_create(function, &op));
    TAP_MUST(weft_operator_add_input_geometry(op, "x", geometry, WEFT_VALUE));
    TAP_MUST(weft_operator_add_input_geometry(op, "J", geometry, WEFT_GRADIENT));
    TAP_MUST(weft_operator_add_input_geometry(op, "w", geometry, WEFT_WEIGHT));
    TAP_MUST(weft_operator_add_input(op, "u", restriction, basis, WEFT_VALUE));
    TAP_MUST(weft_operator_add_output(op, "v", restriction, basis, WEFT_VALUE));
    TAP_MUST(weft_operator_apply(op, WEFT_ADD, weft_host_span(x, nodes), weft_host_span(y, nodes)));
    void *const handles[] = {op, restriction, basis, geometry};
    for (int h = 0; h < COUNT(handles); h++) weft_release(handles[h]);
  }
  for (int64_t n = 0; n < nodes; n++) flux += y[n];
  tap_near(flux, (sizes[0] + 1) * integrate(mesh, WEFT_CELLS, NULL, 1), 1e-11, "%s, %s: normals point outwards", name,
           variant);
  free(x);
  free(y);
  weft_release(function);
  weft_release(boundary);
  weft_release(space);
}

static void check_flux_and_refine(weft_mesh *mesh, const char *name) {
  check_flux(mesh, name, "as given");
  refine(&mesh);
  check_flux(mesh, name, "refined");
  weft_release(mesh);
}

static void test_normals(void) {
  // The cell on the opposite side is the mirror image of the other.
  for (weft_shape shape = 0; shape <= WEFT_PRISM; shape++)
    for (int mirrored = 0; mirrored < 2; mirrored++)
      check_flux_and_refine(cell_on_plane(shape, 2, 0.7, mirrored), names[shape]);
  check_flux_and_refine(read_sample("solid-curved.msh"), "mixed solids");
  check_flux_and_refine(read_sample("plane-curved.msh"), "mixed polygons");
  for (int raised = 0; raised < 2; raised++) {
    char text[] = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n6\n1 0 0 z\n2 1 0 z\n3 2 0 z\n4 0 1 z\n5 1 1 z\n"
                  "6 2 1 z\n$EndNodes\n$Elements\n3\n1 3 0 4 5 2 1\n2 2 0 2 3 6\n3 2 0 2 5 6\n$EndElements\n";
    for (char *z = text; (z = strchr(z, 'z'));) *z = raised ? '3' : '0';
    weft_mesh *mesh = NULL;
    TAP_MUST(read_text(text, &mesh));
    check_flux_and_refine(mesh, raised ? "both hands in the plane z = 3" : "both hands");
  }
}

int main(void) {
  tap_each_context(test_flat_faces);
  tap_on_context("nvrtc", test_compiles);
  test_flat_faces_in_files();
  test_normals();
  return tap_done();
}
