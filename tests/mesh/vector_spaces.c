// The spaces with Piola maps: what they hold, their traces, and the derivatives and transfers between them. Evaluation
// at points, which runs on the host and knows no operator, is the reference for the operators.
#include "tests/mesh/vector_support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const weft_continuity mapped[] = {WEFT_HCURL, WEFT_HDIV, WEFT_L2_INTEGRAL};

static void cross(const double a[3], const double b[3], double product[3]) {
  for (int d = 0; d < 3; d++) product[d] = a[(d + 1) % 3] * b[(d + 2) % 3] - a[(d + 2) % 3] * b[(d + 1) % 3];
}

static void polynomial(const double x[3], int degree, double *values, double *gradients) {
  static const double slopes[3][3] = {{0.3, -0.7, 0.5}, {0.8, 0.2, -0.4}, {-0.6, 0.5, 0.9}};
  for (int c = 0; c < 3; c++) {
    const double linear = 0.3 + slopes[c][0] * x[0] + slopes[c][1] * x[1] + slopes[c][2] * x[2];
    values[c] = pow(linear, degree) + c;
    for (int d = 0; d < 3; d++) gradients[3 * c + d] = degree ? degree * pow(linear, degree - 1) * slopes[c][d] : 0;
  }
}

static void test_polynomials(weft_shape shape, int order) {
  weft_mesh *const mesh = shuffled_box(shape, 2, STRAIGHT);
  const cell_points points = pick_points(mesh, -1);
  const int dimension = sizes_of(mesh).dimension;
  int64_t euler = 0;
  for (int k = 0; k < COUNT(mapped); k++) {
    weft_space *const space = make_in_sequence(plain_context(), mesh, mapped[k], order);
    const weft_span u = interpolant(space, polynomial, order - 1);
    const evaluation got = evaluate(space, u, points.count, points.x, NULL);
    double error = 0;
    for (int64_t p = 0, at = 0; p < points.count; p++) {
      double x[3] = {0}, values[3], gradients[9];
      memcpy(x, points.x + p * dimension, (size_t)dimension * sizeof *x);
      polynomial(x, order - 1, values, gradients);
      for (int c = 0; c < count_values(space); c++, at++) {
        error += fabs(got.values[at] - values[c]);
        for (int d = 0; d < dimension; d++) error += fabs(got.gradients[at * dimension + d] - gradients[3 * c + d]);
      }
    }
    tap_near(error / (double)points.count, 0, 1e-11, "%s of order %d on %s holds the polynomials of one degree less",
             space_names[mapped[k]], order, shape_names[shape]);
    euler += (dimension == 3 ? k % 2 * 2 - 1 : k - 1) * u.length;
    free(u.data);
    free(got.values);
    weft_release(space);
  }
  weft_space *const h1 = make_space(plain_context(), mesh, WEFT_H1, order, 1);
  tap_ok(count_nodes(h1) + euler == 1, "and the sizes of the spaces alternate to 1");
  weft_release(h1);
  free(points.x);
  weft_release(mesh);
}

// The greatest jumps in the normal and the tangential part, across a facet of each cell. Each side's value is taken a
// small step away, and carried back by its gradient.
static void measure_jumps(const weft_space *space, const weft_mesh *mesh, weft_span u, int axis, double jumps[2]) {
  const int width = sizes_of(mesh).width;
  const cell_points points = pick_points(mesh, axis);
  double *const x = allocate(2 * points.count * width, sizeof *x);
  int *const cells = allocate(2 * points.count, sizeof *cells);
  for (int64_t p = 0; p < 2 * points.count; p++)
    for (int d = 0; d < width; d++)
      x[p * width + d] = points.x[p / 2 * width + d] + (p % 2 ? 3e-6 : -3e-6) * points.tangents[p / 2][axis][d];
  const evaluation at = evaluate(space, u, 2 * points.count, x, cells);
  for (int64_t p = 0; p < points.count; p++) {
    if (cells[2 * p] != 1 || cells[2 * p + 1] != 1) continue;
    double jump[3] = {0}, normal[3], tangential[3], size = 0;
    for (int64_t q = 2 * p; q < 2 * p + 2; q++)
      for (int c = 0; c < width; c++) {
        double value = at.values[q * width + c];
        for (int d = 0; d < width; d++)
          value += at.gradients[(q * width + c) * width + d] * (points.x[p * width + d] - x[q * width + d]);
        jump[c] += q % 2 ? value : -value;
        size += fabs(value);
      }
    if (width == 2) points.tangents[p][2][2] = 1;
    cross(points.tangents[p][(axis + 1) % 3], points.tangents[p][(axis + 2) % 3], normal);
    cross(jump, normal, tangential);
    size *= fabs(normal[0]) + fabs(normal[1]) + fabs(normal[2]);
    const double across = fabs(jump[0] * normal[0] + jump[1] * normal[1] + jump[2] * normal[2]) / size;
    const double along = (fabs(tangential[0]) + fabs(tangential[1]) + fabs(tangential[2])) / size;
    if (across + along < 1e-2) continue; // on the boundary, where a point just outside counts as one on it
    jumps[0] = fmax(jumps[0], across);
    jumps[1] = fmax(jumps[1], along);
  }
  free(at.values);
  free(cells);
  free(x);
  free(points.x);
}

static void test_traces(weft_mesh *mesh, int order) {
  for (int k = 0; k < 2; k++) {
    weft_space *const space = make_space(plain_context(), mesh, mapped[k], order, 1);
    const weft_span u = random_vector(space);
    double jumps[2] = {0};
    for (int axis = 0; axis < sizes_of(mesh).dimension; axis++) measure_jumps(space, mesh, u, axis, jumps);
    if (!tap_ok(jumps[1 - k] < 1e-6 && jumps[k] > 0, "only the %s part of %s jumps", k ? "tangential" : "normal",
                space_names[mapped[k]]))
      tap_note("the jumps are %g and %g", jumps[0], jumps[1]);
    free(u.data);
    weft_release(space);
  }
}

typedef struct {
  const char *name;
  weft_continuity from, to;
} derivative;

// Two that follow each other give 0, where they fit.
static const derivative in_plane[] = {{"gradient", WEFT_H1, WEFT_HCURL},
                                      {"curl", WEFT_HCURL, WEFT_L2_INTEGRAL},
                                      {"curl of a scalar", WEFT_H1, WEFT_HDIV},
                                      {"divergence", WEFT_HDIV, WEFT_L2_INTEGRAL}};
static const derivative in_space[] = {
    {"gradient", WEFT_H1, WEFT_HCURL}, {"curl", WEFT_HCURL, WEFT_HDIV}, {"divergence", WEFT_HDIV, WEFT_L2_INTEGRAL}};

// From gradients[component][coordinate]. `normal` is the unit normal of a mesh of two dimensions.
static void differentiate(derivative kind, int width, const double *gradients, const double normal[3],
                          double result[3]) {
  double g[3][3] = {{0}}, curl[3];
  for (int i = 0; i < width * (kind.from == WEFT_H1 ? 1 : width); i++) g[i / width][i % width] = gradients[i];
  for (int d = 0; d < 3; d++) curl[d] = g[(d + 2) % 3][(d + 1) % 3] - g[(d + 1) % 3][(d + 2) % 3];
  if (kind.from == WEFT_H1 && kind.to == WEFT_HDIV) cross(g[0], normal, result);
  else if (kind.to != WEFT_L2_INTEGRAL) memcpy(result, kind.from == WEFT_H1 ? g[0] : curl, sizeof curl);
  else if (kind.from == WEFT_HDIV) result[0] = g[0][0] + g[1][1] + g[2][2];
  else result[0] = curl[0] * normal[0] + curl[1] * normal[1] + curl[2] * normal[2];
}

static void check_transpose(weft_operator *op, const weft_space *to, weft_span u, weft_span image) {
  const weft_span v = random_vector(to), back = applied(op, WEFT_TRANSPOSE, v);
  tap_near((dot(back, u) - dot(v, image)) / sqrt(dot(image, image)), 0, 1e-12, "and has its transpose");
  free(v.data);
  free(back.data);
}

static void check_derivative(derivative kind, weft_space *const *spaces, weft_mesh *mesh, weft_operator *op) {
  const int width = sizes_of(mesh).width, before = count_values(spaces[kind.from]),
            after = count_values(spaces[kind.to]);
  const cell_points points = pick_points(mesh, -1);
  const weft_span u = random_vector(spaces[kind.from]), du = applied(op, 0, u);
  const evaluation given = evaluate(spaces[kind.from], u, points.count, points.x, NULL);
  const evaluation got = evaluate(spaces[kind.to], du, points.count, points.x, NULL);
  double *const expected = allocate(points.count * after + 2, sizeof *expected);
  for (int64_t p = 0; p < points.count; p++) {
    double normal[3] = {0, 0, 1};
    if (width == 3) cross(points.tangents[p][0], points.tangents[p][1], normal);
    const double length = sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
    for (int d = 0; d < 3; d++) normal[d] /= length;
    differentiate(kind, width, given.gradients + p * before * width, normal, expected + p * after);
  }
  tap_near(relative_difference(points.count * after, got.values, expected), 0, 1e-10, "the %s is exact", kind.name);
  check_transpose(op, spaces[kind.to], u, du);
  free(expected);
  free(got.values);
  free(given.values);
  free(du.data);
  free(u.data);
  free(points.x);
}

// The spaces of one mesh and order by their continuity, and the derivatives between them.
typedef struct {
  weft_mesh *mesh;
  weft_space *spaces[WEFT_L2_INTEGRAL + 1];
  int count;
  const derivative *kinds;
  weft_operator *derivatives[4];
} sequence;

static sequence make_sequence(weft_context *context, weft_mesh *mesh, int order) {
  const bool solid = sizes_of(mesh).dimension == 3;
  sequence s = {mesh, {NULL}, solid ? COUNT(in_space) : COUNT(in_plane), solid ? in_space : in_plane, {NULL}};
  for (int k = 0; k < COUNT(s.spaces); k++) s.spaces[k] = make_in_sequence(context, mesh, (weft_continuity)k, order);
  for (int k = 0; k < s.count; k++)
    TAP_MUST(weft_space_create_derivative(s.spaces[s.kinds[k].from], s.spaces[s.kinds[k].to], &s.derivatives[k]));
  return s;
}

static void clear_sequence(const sequence *s) {
  for (int k = 0; k < COUNT(s->spaces); k++) weft_release(s->spaces[k]);
  for (int k = 0; k < s->count; k++) weft_release(s->derivatives[k]);
}

static weft_span applied_twice(weft_operator *second, weft_operator *first, weft_span u) {
  const weft_span between = applied(first, 0, u), result = applied(second, 0, between);
  free(between.data);
  return result;
}

static void test_derivatives(weft_context *context, weft_mesh *mesh, int order) {
  const sequence s = make_sequence(context, mesh, order);
  for (int k = 0; k < s.count; k++) {
    check_derivative(s.kinds[k], s.spaces, mesh, s.derivatives[k]);
    if (k == 0 || s.kinds[k - 1].to != s.kinds[k].from) continue;
    const weft_span u = random_vector(s.spaces[s.kinds[k - 1].from]);
    const weft_span zero = applied_twice(s.derivatives[k], s.derivatives[k - 1], u);
    tap_near(sqrt(dot(zero, zero) / (double)zero.length) / pow(order, 4), 0, 1e-14, "the %s of a %s is 0",
             s.kinds[k].name, s.kinds[k - 1].name);
    free(u.data);
    free(zero.data);
  }
  clear_sequence(&s);
}

static void check_transfer(const sequence *coarse, const sequence *fine, weft_continuity kind, weft_operator *op) {
  const cell_points points = pick_points(fine->mesh, -1);
  const weft_span u = random_vector(coarse->spaces[kind]), image = applied(op, 0, u);
  const evaluation given = evaluate(coarse->spaces[kind], u, points.count, points.x, NULL);
  const evaluation got = evaluate(fine->spaces[kind], image, points.count, points.x, NULL);
  tap_near(relative_difference(points.count * count_values(fine->spaces[kind]), got.values, given.values), 0, 1e-10,
           "a transfer to %s keeps the function of %s", fine->mesh == coarse->mesh ? "a higher order" : "a finer mesh",
           space_names[kind]);
  check_transpose(op, fine->spaces[kind], u, image);
  if (fine->mesh == coarse->mesh) {
    weft_operator *down = NULL;
    TAP_MUST(weft_space_create_transfer(fine->spaces[kind], coarse->spaces[kind], &down));
    const weft_span back = applied(down, 0, image);
    tap_near_array(u.length, back.data, u.data, 1e-12, "and the one back undoes it");
    free(back.data);
    weft_release(down);
  }
  free(got.values);
  free(given.values);
  free(image.data);
  free(u.data);
  free(points.x);
}

static void test_transfers(weft_context *context, weft_mesh *mesh, int order, bool refined, int fine_order) {
  weft_mesh *fine_mesh = weft_retain(mesh);
  if (refined) refine(&fine_mesh);
  const sequence coarse = make_sequence(context, mesh, order), fine = make_sequence(context, fine_mesh, fine_order);
  weft_operator *transfers[COUNT(fine.spaces)];
  for (int k = 0; k < COUNT(transfers); k++)
    TAP_MUST(weft_space_create_transfer(coarse.spaces[k], fine.spaces[k], &transfers[k]));
  for (int k = 0; k < COUNT(mapped); k++) check_transfer(&coarse, &fine, mapped[k], transfers[mapped[k]]);
  for (int k = 0; k < fine.count; k++) {
    const derivative kind = fine.kinds[k];
    const weft_span u = random_vector(coarse.spaces[kind.from]);
    const weft_span one = applied_twice(fine.derivatives[k], transfers[kind.from], u);
    const weft_span other = applied_twice(transfers[kind.to], coarse.derivatives[k], u);
    tap_near_array(one.length, one.data, other.data, 1e-11, "transfers commute with the %s", kind.name);
    free(u.data);
    free(one.data);
    free(other.data);
  }
  for (int k = 0; k < COUNT(transfers); k++) weft_release(transfers[k]);
  clear_sequence(&coarse);
  clear_sequence(&fine);
  weft_release(fine_mesh);
}

static void name_case(const char *mesh, int order) {
  static char prefix[128];
  (void)snprintf(prefix, sizeof prefix, "%s, order %d", mesh, order);
  tap_set_prefix(prefix);
}

static void test_mesh(weft_context *context, weft_mesh *mesh, const char *name, int order) {
  name_case(name, order);
  test_derivatives(context, mesh, order);
  if (order > 1) test_transfers(context, mesh, order - 1, false, order);
  if (order <= 3 || tap_full()) test_transfers(context, mesh, order - (order == 3), true, order);
  tap_set_prefix(NULL);
  weft_release(mesh);
}

static int highest_order(int shape) { return shape <= WEFT_HEXAHEDRON ? (tap_full() ? 16 : 8) : (tap_full() ? 6 : 4); }

static void test_sweep(void) {
  static const char *const files[] = {"plane-curved.msh",   "solid-curved.msh",        "periodic-one.msh",
                                      "periodic-two.msh",   "periodic-tetrahedra.msh", "periodic-sector.msh",
                                      "periodic-strip.mesh"};
  for (weft_shape shape = WEFT_QUADRILATERAL; shape <= WEFT_PRISM; shape++)
    for (int order = 1; order <= highest_order(shape); order += order < 4 || highest_order(shape) == 6 ? 1 : order) {
      weft_mesh *const mesh = shuffled_box(shape, 2, CURVED);
      test_polynomials(shape, order);
      name_case(shape_names[shape], order);
      test_traces(mesh, order);
      test_mesh(plain_context(), mesh, shape_names[shape], order);
    }
  for (int f = 0; f < COUNT(files); f++) {
    weft_mesh *const mesh = read_sample(files[f]);
    name_case(files[f], 3);
    if (f < 2) test_traces(mesh, 3);
    test_mesh(plain_context(), mesh, files[f], 3);
  }
  test_mesh(plain_context(), shuffled_box(WEFT_TRIANGLE, 2, SURFACE), "a surface of triangles", 3);
  test_mesh(plain_context(), shuffled_box(WEFT_QUADRILATERAL, 2, SURFACE), "a surface of quadrilaterals", 3);
}

static void test_few_kernels(weft_context *context, weft_shape shape, bool with_transfer) {
  weft_mesh *const mesh = shuffled_box(shape, 3, CURVED), *fine_mesh = weft_retain(mesh);
  refine(&fine_mesh);
  const sequence s = make_sequence(context, mesh, 2), fine = make_sequence(context, fine_mesh, 2);
  weft_operator *transfer = NULL;
  TAP_MUST(weft_space_create_transfer(s.spaces[WEFT_HCURL], fine.spaces[WEFT_HCURL], &transfer));
  for (int k = !with_transfer; k < 2; k++) check_derivative(s.kinds[k], s.spaces, mesh, s.derivatives[k]);
  if (with_transfer) check_transfer(&s, &fine, WEFT_HCURL, transfer);
  weft_release(transfer);
  clear_sequence(&s);
  clear_sequence(&fine);
  weft_release(fine_mesh);
  weft_release(mesh);
}

// Each kernel takes a second to compile, so most are left to the full tests.
static void test_compiled(weft_context *context) {
  const char *device = NULL;
  TAP_MUST(weft_context_get_info(context, "device", &device));
  const bool is_gpu = strcmp(device, "cpu") != 0;
  test_few_kernels(context, WEFT_HEXAHEDRON, is_gpu);
  if (is_gpu) test_few_kernels(context, WEFT_TETRAHEDRON, true);
  for (weft_shape shape = WEFT_QUADRILATERAL; shape <= WEFT_PRISM && tap_full(); shape++) {
    weft_mesh *const mesh = shuffled_box(shape, 3, CURVED);
    test_transfers(context, mesh, 2, true, 2);
    test_derivatives(context, mesh, 2);
    weft_release(mesh);
  }
}

static void check_compiles(weft_operator *op, const char *name, weft_shape shape) {
  tap_succeeds(weft_operator_prepare(op, 0), "the %s on %s compiles", name, shape_names[shape]);
  if (tap_full()) tap_succeeds(weft_operator_prepare(op, WEFT_TRANSPOSE), "and so does its transpose");
}

static void test_compiles(weft_context *context) {
  for (weft_shape shape = WEFT_QUADRILATERAL; shape <= WEFT_PRISM; shape++) {
    if (!tap_full() && shape != WEFT_HEXAHEDRON && shape != WEFT_TETRAHEDRON) continue;
    weft_mesh *const mesh = shuffled_box(shape, 2, STRAIGHT), *fine_mesh = weft_retain(mesh);
    refine(&fine_mesh);
    const sequence coarse = make_sequence(context, mesh, 2), fine = make_sequence(context, fine_mesh, 2);
    for (int k = 0; k < (tap_full() ? coarse.count : 1); k++)
      check_compiles(coarse.derivatives[k], coarse.kinds[k].name, shape);
    for (int k = 0; k < COUNT(mapped) && tap_full(); k++) {
      weft_operator *transfer = NULL;
      TAP_MUST(weft_space_create_transfer(coarse.spaces[mapped[k]], fine.spaces[mapped[k]], &transfer));
      check_compiles(transfer, "transfer", shape);
      weft_release(transfer);
    }
    clear_sequence(&coarse);
    clear_sequence(&fine);
    weft_release(fine_mesh);
    weft_release(mesh);
  }
}

// Two meshes of one tetrahedron each list the unknowns of their common face alike.
static void test_common_face(weft_continuity kind) {
  static const int64_t vertices[2][4] = {{7, 3, 5, 1}, {9, 5, 7, 3}};
  static const double x[2][12] = {{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1}, {0, 0, -1, 0, 1, 0, 0, 0, 0, 1, 0, 0}};
  weft_span u[2];
  int64_t first[2] = {0};
  int count = 0;
  for (int piece = 0; piece < 2; piece++) {
    const weft_cell_list list = {WEFT_TETRAHEDRON, 1, vertices[piece], x[piece]};
    weft_mesh *mesh = NULL;
    TAP_MUST(weft_mesh_create(&(weft_mesh_arrays){3, 1, WEFT_UNIFORM, 1, &list, 0, NULL, NULL}, &mesh));
    weft_space *const space = make_space(plain_context(), mesh, kind, 3, 1);
    TAP_MUST(weft_space_get_part(space, (weft_cell_part){0, piece ? 0xE : 0x7}, &first[piece], &count));
    u[piece] = interpolant(space, polynomial, 5);
    weft_release(space);
    weft_release(mesh);
  }
  tap_ok(count == 6 &&
             relative_difference(count, (double *)u[0].data + first[0], (double *)u[1].data + first[1]) < 1e-14,
         "pieces of a mesh agree on a face of %s", space_names[kind]);
  free(u[0].data);
  free(u[1].data);
}

static void refuse_space(weft_mesh *mesh, weft_continuity kind, int order, int components, weft_status status,
                         const char *words) {
  weft_space *space = NULL;
  tap_fails(weft_space_create(plain_context(), mesh, kind, order, components, &space), status, words, "refused: %s",
            words);
  weft_release(mesh);
}

// Two triangles that face different ways in space.
static weft_mesh *folded_surface(void) {
  static const int64_t vertices[] = {0, 1, 2, 0, 1, 3};
  static const double x[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -1, 1};
  const weft_cell_list list = {WEFT_TRIANGLE, 2, vertices, x};
  weft_mesh *mesh = NULL;
  TAP_MUST(weft_mesh_create(&(weft_mesh_arrays){3, 1, WEFT_UNIFORM, 1, &list, 0, NULL, NULL}, &mesh));
  return mesh;
}

// Three squares in a row, whose ends are joined as they are, or with a twist like a Moebius strip's.
static weft_mesh *joined_strip(bool twisted) {
  char text[512];
  weft_mesh *mesh = NULL;
  (void)snprintf(
      text, sizeof text,
      "MFEM mesh v1.0\ndimension 2 elements 3 1 3 0 1 4 3 1 3 1 2 5 4 1 3 2 %d %d 5 boundary 0 vertices 6 nodes "
      "FiniteElementSpace FiniteElementCollection: L2_T1_2D_P1 VDim: 2 Ordering: 1 "
      "0 0 1 0 0 1 1 1  1 0 2 0 1 1 2 1  2 0 3 0 2 1 3 1",
      twisted ? 3 : 0, twisted ? 0 : 3);
  TAP_MUST(read_text(text, &mesh));
  return mesh;
}

static void test_refused_spaces(void) {
  refuse_space(joined_strip(true), WEFT_HDIV, 1, 1, WEFT_ERROR_UNSUPPORTED, "seams that do not mirror");
  test_mesh(plain_context(), joined_strip(false), "a strip without the twist", 2);
  refuse_space(read_sample("pyramids.msh"), WEFT_HCURL, 1, 1, WEFT_ERROR_UNSUPPORTED,
               "H(curl) space has no element on a pyramid");
  refuse_space(read_sample("labelled-text.vtk"), WEFT_HDIV, 1, 1, WEFT_ERROR_UNSUPPORTED,
               "H(div) space has no element on a segment");
  refuse_space(shuffled_box(WEFT_PRISM, 1, STRAIGHT), WEFT_HDIV, 7, 1, WEFT_ERROR_UNSUPPORTED, "limit of 6");
  refuse_space(shuffled_box(WEFT_HEXAHEDRON, 1, STRAIGHT), WEFT_L2_INTEGRAL, 16, 1, WEFT_ERROR_UNSUPPORTED,
               "limit of 15");
  refuse_space(folded_surface(), WEFT_HCURL, 0, 1, WEFT_ERROR_ARGUMENT, "at least 1");
  refuse_space(folded_surface(), WEFT_HCURL, 1, 3, WEFT_ERROR_ARGUMENT, "1 component, not 3");
  refuse_space(folded_surface(), WEFT_HDIV, 1, 1, WEFT_ERROR_UNSUPPORTED, "all face one way");
}

static void test_refused_calls(void) {
  weft_mesh *const mesh = read_sample("solid-order1.msh");
  const sequence s = make_sequence(plain_context(), mesh, 1), higher = make_sequence(plain_context(), mesh, 2);
  weft_space *const curl = s.spaces[WEFT_HCURL], *const div = s.spaces[WEFT_HDIV];
  weft_region *edge = NULL, *tip = NULL;
  weft_operator *op = NULL;
  TAP_MUST(weft_region_create(mesh, WEFT_BOUNDARY, "edge", &edge));
  TAP_MUST(weft_region_create(mesh, WEFT_BOUNDARY, "tip", &tip));
  tap_fails(weft_space_get_nodes(div, edge, NULL, NULL, NULL), WEFT_ERROR_ARGUMENT,
            "H(div) space has no nodes on edges", "H(div) on edges");
  tap_fails(weft_space_create_block(curl, tip, 0, 1, NULL, NULL, NULL), WEFT_ERROR_ARGUMENT, "no nodes on points",
            "H(curl) on points");
  tap_fails(weft_space_get_nodes(s.spaces[WEFT_L2_INTEGRAL], edge, NULL, NULL, NULL), WEFT_ERROR_ARGUMENT,
            "no nodes on a boundary", "L2 on edges");
  tap_fails(weft_space_create_transfer(curl, div, &op), WEFT_ERROR_UNSUPPORTED, "H(curl) space to an H(div)",
            "a transfer between kinds");
  tap_fails(weft_space_create_derivative(div, curl, &op), WEFT_ERROR_ARGUMENT, "no derivative",
            "a derivative backwards");
  tap_fails(weft_space_create_derivative(curl, higher.spaces[WEFT_HDIV], &op), WEFT_ERROR_ARGUMENT, "order 1, not 2",
            "a derivative between orders");
  tap_fails(weft_space_interpolate_gradient(curl, (weft_span){0}, s.spaces[WEFT_L2], (weft_span){0}),
            WEFT_ERROR_UNSUPPORTED, "H(curl)", "an interpolated gradient");
  weft_release(edge);
  weft_release(tip);
  clear_sequence(&s);
  clear_sequence(&higher);
  weft_release(mesh);
}

int main(void) {
  test_sweep();
  tap_each_context(test_compiled);
  tap_on_context("nvrtc", test_compiles);
  test_common_face(WEFT_HCURL);
  test_common_face(WEFT_HDIV);
  test_refused_spaces();
  test_refused_calls();
  return tap_done();
}
