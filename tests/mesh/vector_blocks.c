// Operators on the blocks of spaces with Piola maps, against values at points, and the rates at which they converge.
#include "tests/mesh/vector_support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A form on a region, with a constant coefficient of so many ones.
static weft_operator *make_form(const char *name, int ones, weft_space *trial, weft_space *test,
                                const weft_region *region, int points) {
  static const double values[] = {1, 1};
  const weft_coefficient coefficient = {weft_host_span(values, ones), ones};
  weft_operator *terms[WEFT_PYRAMID], *sum = NULL;
  int blocks = 0;
  TAP_MUST(weft_region_get_sizes(region, &blocks, NULL));
  for (int b = 0; b < blocks; b++) {
    weft_restriction *in = NULL, *out = NULL;
    weft_basis *from = NULL, *to = NULL;
    weft_geometry *geometry = NULL;
    TAP_MUST(weft_space_create_block(trial, region, b, points, &in, &from, &geometry));
    if (test != trial) TAP_MUST(weft_space_create_block(test, region, b, points, &out, &to, NULL));
    TAP_MUST(
        weft_operator_create_form(geometry, name, in, from, out ? out : in, to ? to : from, &coefficient, &terms[b]));
    void *const handles[] = {in, out, from, to, geometry};
    for (int h = 0; h < COUNT(handles); h++) weft_release(handles[h]);
  }
  TAP_MUST(weft_operator_create_sum(blocks, terms, &sum));
  for (int b = 0; b < blocks; b++) weft_release(terms[b]);
  return sum;
}

// Releases the operator.
static double product(weft_operator *op, weft_span u, weft_span v) {
  const weft_span image = applied(op, 0, u);
  const double result = dot(image, v);
  free(image.data);
  weft_release(op);
  return result;
}

// The integral of |u - f|^2, with u evaluated on the host. Without f it is that of |u|^2.
static double integrate_square(weft_space *space, const weft_region *region, int points, weft_span u, function f) {
  int blocks = 0, dimension = 0;
  double sum = 0;
  TAP_MUST(weft_region_get_sizes(region, &blocks, NULL));
  for (int b = 0; b < blocks; b++) {
    const block_points block = evaluate_block(space, region, b, points);
    const int64_t count = block.elements * block.points;
    const int width = count_values(space);
    dimension = block.width;
    double *const x = allocate(count * dimension, sizeof *x);
    for (int64_t p = 0; p < count; p++)
      for (int d = 0; d < dimension; d++)
        x[p * dimension + d] = block.x[(p / block.points * dimension + d) * block.points + p % block.points];
    const evaluation at = evaluate(space, u, count, x, NULL);
    for (int64_t p = 0; p < count; p++) {
      double position[3] = {0}, values[3] = {0}, gradients[9];
      memcpy(position, x + p * dimension, (size_t)dimension * sizeof *x);
      if (f) f(position, dimension, values, gradients);
      for (int c = 0; c < width; c++) sum += block.measures[p] * pow(at.values[p * width + c] - values[c], 2);
    }
    free(at.values);
    free(x);
    free(block.x);
  }
  return sum;
}

static weft_region *make_region(weft_mesh *mesh, weft_region_kind kind, const char *group) {
  weft_region *region = NULL;
  TAP_MUST(weft_region_create(mesh, kind, group, &region));
  return region;
}

static void test_mass(weft_context *context, weft_mesh *mesh, const char *group, weft_continuity kind, int order) {
  weft_region *const cells = make_region(mesh, WEFT_CELLS, group);
  weft_space *const space = make_in_sequence(context, mesh, kind, order);
  const weft_span u = random_vector(space);
  tap_near(product(make_form("mass", 1, space, space, cells, order + 1), u, u) /
               integrate_square(space, cells, order + 1, u, NULL),
           1, 1e-11, "the mass of %s", space_names[kind]);
  free(u.data);
  weft_release(space);
  weft_release(cells);
}

// Takes the derivative of a random vector of `from`, which it gives too.
static weft_span random_derivative(weft_space *from, weft_space *to, weft_span *u) {
  weft_operator *op = NULL;
  TAP_MUST(weft_space_create_derivative(from, to, &op));
  *u = random_vector(from);
  const weft_span du = applied(op, 0, *u);
  weft_release(op);
  return du;
}

static void test_stiffness(weft_context *context, weft_mesh *mesh, weft_continuity kind, int order) {
  const bool is_curl = kind == WEFT_HCURL;
  weft_region *const cells = make_region(mesh, WEFT_CELLS, NULL);
  weft_space *const space = make_in_sequence(context, mesh, kind, order);
  weft_space *const next =
      make_in_sequence(context, mesh, is_curl && sizes_of(mesh).dimension == 3 ? WEFT_HDIV : WEFT_L2_INTEGRAL, order);
  weft_span u;
  const weft_span du = random_derivative(space, next, &u);
  const char *const name = is_curl ? "curl_curl" : "div_div";
  tap_near(product(make_form(name, 1, space, space, cells, order + 1), u, u) /
               integrate_square(next, cells, order + 1, du, NULL),
           1, 1e-11, "%s is the square of the derivative", name);
  free(u.data);
  free(du.data);
  weft_release(next);
  weft_release(space);
  weft_release(cells);
}

// The tangential trace of a gradient is the gradient along the boundary.
static void test_tangential_trace(weft_context *context, weft_mesh *mesh, const char *group, int order) {
  weft_region *const side = make_region(mesh, WEFT_BOUNDARY, group);
  weft_space *const h1 = make_space(context, mesh, WEFT_H1, order, 1), *const curl = make_space(context, mesh,
                                                                                                WEFT_HCURL, order, 1);
  weft_span u;
  const weft_span du = random_derivative(h1, curl, &u);
  tap_near(product(make_form("mass", 1, curl, curl, side, order + 1), du, du) /
               product(make_form("diffusion", 1, h1, h1, side, order + 1), u, u),
           1, 1e-11, "the tangential trace on %s", group ? group : "the boundary");
  free(u.data);
  free(du.data);
  weft_release(h1);
  weft_release(curl);
  weft_release(side);
}

// (u . n, v) on the boundary is (div u, v) + (u, grad v). All three are polynomials in reference coordinates.
static void test_normal_trace(weft_context *context, weft_mesh *mesh, int order) {
  weft_region *const side = make_region(mesh, WEFT_BOUNDARY, NULL), *const cells = make_region(mesh, WEFT_CELLS, NULL);
  weft_space *const h1 = make_space(context, mesh, WEFT_H1, order, 1), *const div = make_space(context, mesh, WEFT_HDIV,
                                                                                               order, 1);
  const weft_span u = random_vector(div), v = random_vector(h1);
  tap_near(product(make_form("mass", 1, div, h1, side, order + 1), u, v),
           product(make_form("divergence", 1, div, h1, cells, order + 1), u, v) +
               product(make_form("gradient", 1, h1, div, cells, order + 1), v, u),
           1e-11, "the normal trace obeys the divergence theorem");
  free(u.data);
  free(v.data);
  weft_release(h1);
  weft_release(div);
  weft_release(side);
  weft_release(cells);
}

// A boundary's nodes are those that its trace depends on, and have the positions and directions of the whole mesh's.
static void test_boundary_nodes(weft_mesh *mesh, weft_continuity kind, int order) {
  weft_region *const side = make_region(mesh, WEFT_BOUNDARY, NULL);
  weft_space *const space = make_space(plain_context(), mesh, kind, order, 1);
  const int64_t all = count_nodes(space), width = sizes_of(mesh).width;
  int64_t count = 0, *const nodes = allocate(all, sizeof *nodes), wrong = 0;
  double *const whole = allocate(2 * width * all, sizeof *whole), *const part = allocate(2 * width * all, sizeof *part);
  TAP_MUST(weft_space_get_nodes(space, NULL, NULL, NULL, whole));
  TAP_MUST(weft_space_get_directions(space, NULL, whole + width * all));
  TAP_MUST(weft_space_get_nodes(space, side, &count, nodes, part));
  TAP_MUST(weft_space_get_directions(space, side, part + width * count));
  for (int64_t i = 0; i < 2 * width * count; i++)
    wrong += !(fabs(part[i] - whole[i / count * all + nodes[i % count]]) < 1e-13);
  weft_operator *const mass = make_form("mass", 1, space, space, side, order + 1);
  TAP_MUST(weft_operator_diagonal(mass, weft_host_span(whole, all)));
  for (int64_t n = 0, next = 0; n < all; n++) {
    const bool listed = next < count && nodes[next] == n;
    wrong += listed != (whole[n] > 0);
    next += listed;
  }
  tap_ok(count > 0 && wrong == 0, "the boundary's nodes of %s", space_names[kind]);
  weft_release(mass);
  free(nodes);
  free(whole);
  free(part);
  weft_release(space);
  weft_release(side);
}

static void test_mesh(weft_context *context, weft_mesh *mesh, const char *name, int order) {
  char prefix[128];
  (void)snprintf(prefix, sizeof prefix, "%s, order %d", name, order);
  tap_set_prefix(prefix);
  for (weft_continuity kind = WEFT_HCURL; kind <= WEFT_L2_INTEGRAL; kind++) test_mass(context, mesh, NULL, kind, order);
  for (weft_continuity kind = WEFT_HCURL; kind <= WEFT_HDIV; kind++) {
    test_stiffness(context, mesh, kind, order);
    if (context == plain_context()) test_boundary_nodes(mesh, kind, order);
  }
  test_tangential_trace(context, mesh, NULL, order);
  test_normal_trace(context, mesh, order);
  tap_set_prefix(NULL);
  weft_release(mesh);
}

// Each component is constant along its own axis, so that curl curl u = 2 u, and div u = 0.
static void solenoidal(const double x[3], int dimension, double *values, double *gradients) {
  (void)gradients;
  for (int c = 0; c < 3; c++)
    values[c] = dimension == 3 ? sin(x[(c + 1) % 3] - x[(c + 2) % 3] + c) : c < 2 ? sin(sqrt(2) * x[1 - c] + c) : 0;
}

// A gradient, with -grad div u = 2 u.
static void irrotational(const double x[3], int dimension, double *values, double *gradients) {
  (void)gradients;
  const double wave[3] = {1, dimension == 3 ? 0.6 : 1, dimension == 3 ? -0.8 : 0};
  for (int c = 0; c < 3; c++) values[c] = wave[c] * cos(wave[0] * x[0] + wave[1] * x[1] + wave[2] * x[2] + 0.5);
}

// The error in solving curl curl u + u = 3 f or -grad div u + u = 3 f, with the boundary values of f.
static double solve(weft_mesh *mesh, weft_continuity kind, int order) {
  const function f = kind == WEFT_HCURL ? solenoidal : irrotational;
  const int dimension = sizes_of(mesh).dimension;
  weft_region *const side = make_region(mesh, WEFT_BOUNDARY, NULL), *const cells = make_region(mesh, WEFT_CELLS, NULL);
  weft_space *const space = make_space(plain_context(), mesh, kind, order, 1), *const richer =
                                                                                   make_space(plain_context(), mesh,
                                                                                              kind, order + 1, 1);
  weft_operator *const op = make_form(kind == WEFT_HCURL ? "maxwell" : "grad_div", 2, space, space, cells, order + 1);
  weft_operator *const load = make_form("mass", 1, richer, space, cells, order + 1);
  const weft_span u = interpolant(space, f, dimension), source = interpolant(richer, f, dimension),
                  b = applied(load, 0, source);
  for (int64_t n = 0; n < b.length; n++) ((double *)b.data)[n] *= 3;
  int64_t count = 0, *const fixed = allocate(u.length, sizeof *fixed);
  weft_solver *solver = NULL;
  TAP_MUST(weft_space_get_nodes(space, side, &count, fixed, NULL));
  TAP_MUST(weft_solver_create(plain_context(), op, &solver));
  TAP_MUST(weft_solver_fix(solver, count, fixed));
  TAP_MUST(weft_solver_set_limits(solver, 1e-4, 10000)); // of what the interpolant leaves
  TAP_MUST(weft_solver_solve(solver, b, u));
  const double error = sqrt(integrate_square(space, cells, order + 1, u, f));
  void *const handles[] = {solver, load, op, richer, space, cells, side, mesh}, *const arrays[] = {fixed, b.data,
                                                                                                   source.data, u.data};
  for (int h = 0; h < COUNT(handles); h++) weft_release(handles[h]);
  for (int a = 0; a < COUNT(arrays); a++) free(arrays[a]);
  return error;
}

static void test_rate(weft_shape shape, weft_continuity kind, int order) {
  const int side = order == 1 || shape == WEFT_QUADRILATERAL || shape == WEFT_TRIANGLE ? 4 : 2;
  const double coarse = solve(shuffled_box(shape, side, CURVED), kind, order);
  const double fine = solve(shuffled_box(shape, side * 3 / 2, CURVED), kind, order);
  const double rate = log(coarse / fine) / log(1.5);
  tap_ok(rate > order - 0.15, "%s of order %d on %s converges at the rate %.2f", space_names[kind], order,
         shape_names[shape], rate);
}

// In a plane z = 1, with every cell mirrored.
static weft_mesh *raised_square(void) {
  static const int64_t vertices[] = {0, 1, 2, 3};
  static const double x[] = {0, 0, 1, 0, 1, 1, 1, 0, 1, 2, 1, 1};
  const weft_cell_list list = {WEFT_QUADRILATERAL, 1, vertices, x};
  weft_mesh *mesh = NULL;
  TAP_MUST(weft_mesh_create(&(weft_mesh_arrays){3, 1, WEFT_UNIFORM, 1, &list, 0, NULL, NULL}, &mesh));
  refine(&mesh);
  return mesh;
}

static void test_sweep(void) {
  test_mesh(plain_context(), raised_square(), "a raised square", 2);
  for (weft_shape shape = WEFT_QUADRILATERAL; shape <= WEFT_PRISM; shape++) {
    for (int order = 1; order <= 4; order++) {
      test_mesh(plain_context(), shuffled_box(shape, 2, CURVED), shape_names[shape], order);
      for (weft_continuity kind = WEFT_HCURL; kind <= WEFT_HDIV && (order <= 2 || tap_full()); kind++)
        test_rate(shape, kind, order);
    }
    if (tap_full())
      test_mesh(plain_context(), shuffled_box(shape, 2, CURVED), shape_names[shape], shape <= WEFT_HEXAHEDRON ? 8 : 6);
  }
  test_mesh(plain_context(), shuffled_box(WEFT_TRIANGLE, 2, SURFACE), "a surface of triangles", 2);
  test_mesh(plain_context(), shuffled_box(WEFT_QUADRILATERAL, 2, SURFACE), "a surface of quadrilaterals", 2);
  test_mesh(plain_context(), read_sample("plane-curved.msh"), "a mixed plane", 3);
  test_mesh(plain_context(), read_sample("periodic-sector.msh"), "a periodic sector", 3);
  weft_mesh *const mixed = read_sample("solid-curved.msh");
  test_mass(plain_context(), mixed, "tower", WEFT_HCURL, 3);
  test_mass(plain_context(), mixed, "lower part", WEFT_HDIV, 2);
  test_tangential_trace(plain_context(), mixed, "ceiling", 3);
  test_tangential_trace(plain_context(), mixed, "edge", 3);
  test_mesh(plain_context(), mixed, "a mixed solid", 3);
}

// Each kernel takes a CPU a second to compile, so these are left to GPUs and to the full tests.
static void test_compiled(weft_context *context) {
  weft_mesh *const hexahedra = shuffled_box(WEFT_HEXAHEDRON, 3, CURVED), *const tetrahedra =
                                                                             shuffled_box(WEFT_TETRAHEDRON, 2, CURVED);
  test_mass(context, hexahedra, NULL, WEFT_HDIV, 3);
  test_mass(context, tetrahedra, NULL, WEFT_HCURL, 3);
  test_tangential_trace(context, tetrahedra, NULL, 3);
  if (tap_full()) test_mesh(context, weft_retain(hexahedra), "hexahedra", 3);
  if (tap_full()) test_mesh(context, weft_retain(tetrahedra), "tetrahedra", 3);
  weft_release(hexahedra);
  weft_release(tetrahedra);
}

int main(void) {
  test_sweep();
  if (tap_full()) tap_on_context("cpu", test_compiled);
  tap_on_context("cuda", test_compiled);
  return tap_done();
}
