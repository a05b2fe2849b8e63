// Frozen: the calls of weft.h in release 0.1, on two segments that cover [0, 3].
#include "tests/tap.h"

#include <string.h>

// No tool that compares binaries sees these.
_Static_assert(WEFT_TRANSPOSE == 1 && WEFT_ADD == 2, "the flags keep their values");
_Static_assert(1000 * WEFT_VERSION_MAJOR + WEFT_VERSION_MINOR >= 1 && WEFT_VERSION_PATCH >= 0, "versions only rise");

#define SPAN(array) weft_host_span((array), sizeof(array) / sizeof *(array))
#define EXPECT(name, got, ...)                                                                                         \
  tap_near_array(sizeof(double[]){__VA_ARGS__} / sizeof(double), (got), (const double[]){__VA_ARGS__}, 1e-13, name)

static const double x[] = {0, 1, 3}, ones[] = {1, 1, 1};
static const weft_span none = {0};
static weft_context *context;
static weft_restriction *cells;
static weft_basis *basis;
static weft_geometry *geometry;

static void count_message(void *user, weft_log_level level, const char *message) {
  *(int *)user += (level == WEFT_LOG_WARNING || level == WEFT_LOG_INFO) && *message;
}

static void check_context(void) {
  static const char *const options[] = {"jit",    "deterministic", "cache_dir",    "cache_mb", "compiler",
                                        "cflags", "cuda_flags",    "include_path", "debug",    "threads"};
  static const char *const facts[] = {"device", "description", "target", "toolchain", "dry_run"};
  static int messages;
  const char *value = NULL;
  for (size_t i = 0; i < sizeof options / sizeof *options; i++)
    tap_succeeds(weft_context_get_info(context, options[i], &value), "the option %s", options[i]);
  for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
    tap_succeeds(weft_context_get_info(context, facts[i], &value), "the key %s", facts[i]);
  tap_fails(weft_context_set_option(context, "jit", "maybe"), WEFT_ERROR_ARGUMENT, "maybe", "a wrong option");
  tap_ok(strchr(weft_version(), '.') && *weft_last_error(), "the version and the last error are texts");
  int gpus = -1;
  tap_ok((weft_cuda_device_count(&gpus) == WEFT_OK) == (gpus > 0), "the GPUs are counted");
  void *stream = &gpus;
  TAP_MUST(weft_context_set_log(context, count_message, &messages));
  TAP_MUST(weft_context_set_stream(context, NULL));
  TAP_MUST(weft_context_get_stream(context, &stream));
  tap_ok(!stream, "the default stream");

  double y[3];
  weft_span vector;
  TAP_MUST(weft_allocate(context, WEFT_FLOAT64, 3, &vector));
  TAP_MUST(weft_fill(context, vector, 7));
  TAP_MUST(weft_copy(context, weft_device_span(vector.data, vector.length), SPAN(y)));
  TAP_MUST(weft_context_synchronize(context));
  TAP_MUST(weft_free(context, &vector));
  EXPECT("a filled vector", y, 7, 7, 7);
}

static void check_restrictions(void) {
  double y[3], local[4];
  int64_t elements = 0, length = 0;
  int nodes = 0, components = 0;
  weft_restriction *strided = NULL, *second = NULL;
  TAP_MUST(weft_restriction_get_sizes(cells, &elements, &nodes, &components, &length));
  tap_ok(elements == 2 && nodes == 2 && components == 1 && length == 3, "a restriction's sizes");
  TAP_MUST(weft_restriction_multiplicity(cells, SPAN(y)));
  EXPECT("multiplicities", y, 1, 2, 1);
  TAP_MUST(weft_restriction_create_strided(context, 2, 2, 1, 1, 3, 1, 3, &strided));
  TAP_MUST(weft_restriction_apply(strided, 0, WEFT_BY_ELEMENT, SPAN(x), SPAN(local)));
  EXPECT("a strided restriction", local, 0, 1, 1, 3);
  TAP_MUST(weft_restriction_create_subset(cells, 1, (const int64_t[]){1}, &second));
  TAP_MUST(weft_restriction_apply(second, WEFT_TRANSPOSE | WEFT_ADD, WEFT_BY_COMPONENT, weft_host_span(x, 2), SPAN(y)));
  EXPECT("a subset's transpose", y, 1, 2, 2);
  weft_release(strided);
  weft_release(second);
}

static void check_bases(void) {
  const weft_shape shapes[] = {WEFT_SEGMENT,  WEFT_QUADRILATERAL, WEFT_HEXAHEDRON,
                               WEFT_TRIANGLE, WEFT_TETRAHEDRON,   WEFT_PRISM};
  double counts[6], point = 0, weight = 0, values[2], gradients[2], y[1];
  int count = 0, dimension = 0, nodes = 0;
  for (int i = 0; i < 6; i++) {
    TAP_MUST(weft_shape_nodes(shapes[i], 2, WEFT_UNIFORM, &count, NULL));
    counts[i] = count;
  }
  EXPECT("the nodes of each shape", counts, 3, 9, 27, 6, 10, 18);
  weft_basis *tensor = NULL, *dense = NULL;
  TAP_MUST(weft_shape_quadrature(WEFT_SEGMENT, WEFT_GAUSS, 1, &count, &point, &weight));
  TAP_MUST(weft_shape_tabulate(WEFT_SEGMENT, 1, WEFT_LOBATTO, count, &point, values, gradients));
  TAP_MUST(weft_basis_create_tensor(context, 1, 2, 1, values, gradients, &weight, &tensor));
  TAP_MUST(weft_basis_create_dense(context, 1, 2, 1, values, gradients, &weight, &dense));
  TAP_MUST(weft_basis_get_sizes(dense, &dimension, &nodes, &count));
  tap_ok(dimension == 1 && nodes == 2 && count == 1, "a basis's sizes");
  TAP_MUST(weft_basis_apply(tensor, WEFT_VALUE, 0, 1, 1, WEFT_BY_ELEMENT, weft_host_span(x, 2), SPAN(y)));
  EXPECT("a tensor basis's value", y, 0.5);
  TAP_MUST(weft_basis_apply(dense, WEFT_GRADIENT, 0, 1, 1, WEFT_BY_ELEMENT, weft_host_span(x + 1, 2), SPAN(y)));
  EXPECT("a dense basis's gradient", y, 2);
  weft_release(tensor);
  weft_release(dense);
}

static void check_apply(const char *name, weft_operator *op, const double *u, double a, double b, double c) {
  double y[3];
  TAP_MUST(weft_operator_apply(op, 0, weft_host_span(u, 3), SPAN(y)));
  tap_near_array(3, y, (const double[]){a, b, c}, 1e-13, "%s", name);
  weft_release(op);
}

static void check_forms(void) {
  const double two = 2, lame[] = {1, 2};
  const weft_coefficient c = {.values = weft_host_span(&two, 1), .components = 1};
  weft_operator *op = NULL, *sum = NULL;
  TAP_MUST(weft_operator_create_mass(geometry, cells, basis, NULL, &op));
  TAP_MUST(weft_operator_create_sum(2, (weft_operator *const[]){op, op}, &sum));
  check_apply("mass", op, ones, 0.5, 1.5, 1);
  check_apply("a sum", sum, ones, 1, 3, 2);
  TAP_MUST(weft_operator_create_diffusion(geometry, cells, basis, &c, &op));
  check_apply("diffusion", op, x, -2, 0, 2);
  TAP_MUST(weft_operator_create_convection(geometry, cells, basis, &c, &op));
  check_apply("convection", op, x, 1, 3, 2);
  TAP_MUST(weft_operator_create_elasticity(geometry, cells, basis, &(weft_coefficient){SPAN(lame), 2}, &op));
  check_apply("elasticity", op, x, -5, 0, 5);
  TAP_MUST(weft_operator_create_gradient(geometry, cells, basis, cells, basis, NULL, &op));
  check_apply("gradient", op, x, 0.5, 1.5, 1);
  TAP_MUST(weft_operator_create_divergence(geometry, cells, basis, cells, basis, &c, &op));
  check_apply("divergence", op, x, 1, 3, 2);
}

static void check_geometry(void) {
  const double jacobians[] = {1, 1, 2, 2}, doubled[] = {2, 2, 4, 4};
  double values[4];
  int64_t elements = 0;
  int points = 0, dimension = 0, space_dimension = 0;
  const char *kind = NULL;
  weft_geometry *given = NULL;
  weft_operator *op = NULL;
  weft_point_data *factors = NULL;
  TAP_MUST(weft_geometry_evaluate(geometry, none, SPAN(values)));
  EXPECT("measures", values, 0.5, 0.5, 1, 1);
  TAP_MUST(weft_geometry_create_from_jacobians(basis, 2, 1, SPAN(jacobians), &given));
  TAP_MUST(weft_geometry_set_option(given, "factors", "stored"));
  TAP_MUST(weft_geometry_set_option(given, "fixed", "0"));
  TAP_MUST(weft_geometry_get_sizes(given, &elements, &points, &dimension, &space_dimension));
  tap_ok(elements == 2 && points == 2 && dimension == 1 && space_dimension == 1, "a geometry's sizes");
  TAP_MUST(weft_operator_create_mass(given, cells, basis, NULL, &op));
  TAP_MUST(weft_geometry_update(given, SPAN(doubled)));
  TAP_MUST(weft_operator_update(op, NULL));
  TAP_MUST(weft_operator_get_info(op, "factors", &kind));
  tap_ok(!strcmp(kind, "stored"), "the kind of geometry");
  TAP_MUST(weft_operator_get_factors(op, &factors));
  TAP_MUST(weft_point_data_export(factors, WEFT_BY_ELEMENT, SPAN(values)));
  EXPECT("updated factors", values, 1, 1, 2, 2);
  weft_release(op);
  weft_release(given);
}

static int scale(void *parameters, int n, const double *const *in, double *const *out) {
  for (int j = 0; j < n; j++) out[0][j] = *(const double *)parameters * in[0][j] * in[1][j];
  return 0;
}

static void check_assembly(weft_operator *op) {
  double diagonal[3], values[8], matrix[9] = {0};
  int64_t rows[8], columns[8], count = 0, height = 0, width = 0;
  const char *path = NULL;
  TAP_MUST(weft_operator_prepare(op, WEFT_TRANSPOSE));
  TAP_MUST(weft_operator_get_info(op, "path", &path));
  TAP_MUST(weft_operator_get_sizes(op, &height, &width));
  TAP_MUST(weft_operator_coo_count(op, &count));
  if (!tap_ok(!strcmp(path, "fallback") && height == 3 && width == 3 && count <= 8, "an operator's path and sizes"))
    return;
  TAP_MUST(weft_operator_diagonal(op, SPAN(diagonal)));
  EXPECT("the diagonal", diagonal, 2, 6, 4);
  TAP_MUST(weft_operator_block_diagonal(op, weft_host_span(values, 3)));
  EXPECT("the block diagonal", values, 2, 6, 4);
  TAP_MUST(weft_operator_coo_pattern(op, (weft_span){rows, count, WEFT_INT64, WEFT_MEMORY_HOST},
                                     (weft_span){columns, count, WEFT_INT64, WEFT_MEMORY_HOST}));
  TAP_MUST(weft_operator_coo_values(op, weft_host_span(values, count)));
  for (int k = 0; k < count; k++) matrix[3 * rows[k] + columns[k]] += values[k];
  EXPECT("the matrix", matrix, 2, 1, 0, 1, 6, 2, 0, 2, 4);
}

// Six times the mass operator, from a set-up and an apply with one function of our own.
static void check_functions(void) {
  const double six = 6;
  double y[3], values[4], bound = 0;
  int64_t elements = 0;
  int points = 0, components = 0;
  weft_function *identity = NULL, *function = NULL;
  weft_point_data *factors = NULL;
  weft_operator *op = NULL;
  TAP_MUST(weft_function_create(context, "scale", NULL, scale, &function));
  TAP_MUST(weft_function_set_parameters(function, &six, sizeof six));
  TAP_MUST(weft_function_apply(function, 3, 2, (const weft_span[]){SPAN(x), SPAN(x)}, 1, (const weft_span[]){SPAN(y)}));
  EXPECT("a function on its own", y, 0, 6, 54);
  TAP_MUST(weft_function_bind_parameters(function, &bound));
  bound = 1;

  TAP_MUST(weft_point_data_create(basis, 2, 1, &factors));
  TAP_MUST(weft_point_data_get_sizes(factors, &elements, &points, &components));
  tap_ok(elements == 2 && points == 2 && components == 1, "the sizes of point data");
  TAP_MUST(weft_point_data_import(factors, WEFT_BY_COMPONENT, weft_host_span((const double[]){1, 2, 3, 4}, 4)));
  TAP_MUST(weft_function_create_identity(context, &identity));
  TAP_MUST(weft_operator_create(identity, &op));
  TAP_MUST(weft_operator_add_input(op, "slope", cells, basis, WEFT_GRADIENT));
  TAP_MUST(weft_operator_add_output_data(op, "sum", factors));
  TAP_MUST(weft_operator_bind(op, "slope", SPAN(x)));
  TAP_MUST(weft_operator_apply(op, WEFT_ADD, none, none));
  TAP_MUST(weft_point_data_export(factors, WEFT_BY_ELEMENT, SPAN(values)));
  EXPECT("a bound field, added to point data", values, 2, 3, 5, 6);
  weft_release(op);

  TAP_MUST(weft_operator_create(function, &op));
  TAP_MUST(weft_operator_add_input_geometry(op, "jacobian", geometry, WEFT_GRADIENT));
  TAP_MUST(weft_operator_add_input_geometry(op, "weight", geometry, WEFT_WEIGHT));
  TAP_MUST(weft_operator_add_output_data(op, "factors", factors));
  TAP_MUST(weft_operator_apply(op, 0, none, none));
  weft_release(op);

  bound = 6;
  TAP_MUST(weft_operator_create(function, &op));
  TAP_MUST(weft_operator_add_input(op, "u", cells, basis, WEFT_VALUE));
  TAP_MUST(weft_operator_add_input_data(op, "factors", factors));
  TAP_MUST(weft_operator_add_output(op, "v", cells, basis, WEFT_VALUE));
  TAP_MUST(weft_operator_set_option(op, "symmetric", "1"));
  TAP_MUST(weft_operator_set_option(op, "componentwise", "0"));
  check_apply("an operator of our own", weft_retain(op), ones, 3, 9, 6);
  check_assembly(op);
  void *const handles[] = {op, function, identity, factors};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
}

int main(void) {
  TAP_MUST(weft_context_create("cpu", &context));
  TAP_MUST(weft_context_set_option(context, "jit", "off"));
  TAP_MUST(weft_restriction_create(context, 2, 2, 1, 3, 3, (const int32_t[]){0, 1, 1, 2}, &cells));
  TAP_MUST(weft_basis_create_lagrange(context, WEFT_SEGMENT, 1, WEFT_LOBATTO, WEFT_GAUSS, 2, &basis));
  TAP_MUST(weft_geometry_create(cells, basis, SPAN(x), &geometry));
  check_context();
  check_restrictions();
  check_bases();
  check_forms();
  check_geometry();
  check_functions();
  void *const handles[] = {context, cells, basis, geometry};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
  return tap_done();
}
