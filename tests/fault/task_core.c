// Tasks for weft.h, on the unit square cut into two bilinear cells.
#include "tests/fault/task.h"

#include <math.h>
#include <weft/forall.h>

enum { CELLS = 2, CORNERS = 4, NODES = 6, POINTS = CELLS * 4 };

static const int32_t offsets[CELLS * CORNERS] = {0, 1, 3, 4, 1, 2, 4, 5};
static const double x_and_y[2 * NODES] = {0, 0.5, 1, 0, 0.5, 1, 0, 0, 0, 1, 1, 1};
static const double x_and_0[2 * NODES] = {0, 0.5, 1, 0, 0.5, 1};
static const double ones[2 * NODES] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};

// Expects v . A u.
static weft_status expect_product(job *j, weft_operator *op, int flags, const double *v, const double *u,
                                  double expected) {
  int64_t rows = 0, columns = 0;
  double y[2 * NODES] = {0}, product = 0;
  WEFT_TRY(weft_operator_get_sizes(op, &rows, &columns));
  PERSIST(weft_operator_apply(op, flags, weft_host_span(u, columns), weft_host_span(y, rows)));
  for (int i = 0; i < rows; i++) product += v[i] * y[i];
  expect(j, product, expected);
  return WEFT_OK;
}

static const char multiply_source[] =
    "static int multiply(void *c, int n, const double *const *in, double *const *out) {"
    "  for (int j = 0; j < n; j++) out[0][j] = *(double *)c * in[0][j] * in[1][j];"
    "  return 0;"
    "}";

static int multiply(void *c, int n, const double *const *in, double *const *out) {
  for (int j = 0; j < n; j++) out[0][j] = *(double *)c * in[0][j] * in[1][j];
  return 0;
}

static weft_status use_parts_alone(job *j, weft_restriction *restriction, weft_basis *basis, weft_function *function) {
  double nodal[CELLS * CORNERS] = {0}, values[POINTS] = {0}, products[POINTS] = {0};
  const weft_span at_nodes = weft_host_span(nodal, COUNT(nodal)), at_points = weft_host_span(values, POINTS);
  const weft_span result = weft_host_span(products, POINTS);
  WEFT_TRY(weft_restriction_apply(restriction, 0, WEFT_BY_ELEMENT, weft_host_span(x_and_y, NODES), at_nodes));
  WEFT_TRY(weft_basis_apply(basis, WEFT_VALUE, 0, CELLS, 1, WEFT_BY_ELEMENT, at_nodes, at_points));
  WEFT_TRY(weft_function_apply(function, POINTS, 2, (weft_span[]){at_points, at_points}, 1, &result));
  expect(j, sum_of(products, POINTS), 1.0 / 3);
  weft_restriction *subset = NULL;
  MAKE(j, subset, weft_restriction_create_subset(restriction, 1, (int64_t[]){1}, &subset));
  WEFT_TRY(weft_restriction_multiplicity(subset, weft_host_span(values, NODES)));
  expect(j, sum_of(values, NODES), CORNERS);
  return WEFT_OK;
}

static weft_status use_entries(job *j, weft_operator *mass) {
  enum { ENTRIES = CELLS * CORNERS * CORNERS };
  double values[ENTRIES] = {0};
  int64_t rows[ENTRIES] = {0}, columns[ENTRIES] = {0};
  PERSIST(weft_operator_diagonal(mass, weft_host_span(values, NODES)));
  expect(j, sum_of(values, NODES), 4.0 / 9);
  WEFT_TRY(weft_operator_coo_pattern(mass, (weft_span){rows, ENTRIES, WEFT_INT64, WEFT_MEMORY_HOST},
                                     (weft_span){columns, ENTRIES, WEFT_INT64, WEFT_MEMORY_HOST}));
  PERSIST(weft_operator_coo_values(mass, weft_host_span(values, ENTRIES)));
  for (int i = 0; i < ENTRIES; i++) values[i] *= x_and_y[rows[i]] * x_and_y[columns[i]];
  expect(j, sum_of(values, ENTRIES), 1.0 / 3);
  return WEFT_OK;
}

// A mass operator from its parts.
weft_status use_core_objects(job *j) {
  const double point_measure = 1.0 / POINTS;
  weft_restriction *restriction = NULL;
  weft_basis *basis = NULL;
  weft_function *function = NULL;
  weft_point_data *density = NULL;
  weft_operator *mass = NULL, *twice = NULL;
  MAKE(j, restriction, weft_restriction_create(j->context, CELLS, CORNERS, 1, NODES, NODES, offsets, &restriction));
  MAKE(j, basis, weft_basis_create_lagrange(j->context, WEFT_QUADRILATERAL, 1, WEFT_LOBATTO, WEFT_GAUSS, 2, &basis));
  MAKE(j, function, weft_function_create(j->context, "multiply", multiply_source, multiply, &function));
  WEFT_TRY(weft_function_set_parameters(function, &point_measure, sizeof point_measure));
  WEFT_TRY(use_parts_alone(j, restriction, basis, function));
  MAKE(j, density, weft_point_data_create(basis, CELLS, 1, &density));
  WEFT_TRY(weft_point_data_import(density, WEFT_BY_ELEMENT, weft_host_span(ones, POINTS)));
  MAKE(j, mass, weft_operator_create(function, &mass));
  WEFT_TRY(weft_operator_add_input(mass, "u", restriction, basis, WEFT_VALUE));
  WEFT_TRY(weft_operator_add_input_data(mass, "density", density));
  WEFT_TRY(weft_operator_add_output(mass, "v", restriction, basis, WEFT_VALUE));
  MAKE(j, twice, weft_operator_create_sum(2, (weft_operator *[]){mass, mass}, &twice));
  WEFT_TRY(expect_product(j, twice, 0, ones, x_and_y, 1));
  WEFT_TRY(expect_product(j, mass, WEFT_TRANSPOSE, x_and_y, x_and_y, 1.0 / 3));
  return use_entries(j, mass);
}

weft_status use_forms(job *j) {
  const weft_coefficient pair = {weft_host_span((const double[]){2, 0.5}, 2), 2};
  const weft_coefficient varying = {weft_host_span(ones, POINTS), 1};
  weft_restriction *scalar = NULL, *vector = NULL;
  weft_basis *basis = NULL;
  weft_geometry *cells = NULL;
  weft_operator *op = NULL;
  MAKE(j, scalar, weft_restriction_create(j->context, CELLS, CORNERS, 1, NODES, NODES, offsets, &scalar));
  MAKE(j, vector, weft_restriction_create(j->context, CELLS, CORNERS, 2, NODES, COUNT(ones), offsets, &vector));
  MAKE(j, basis, weft_basis_create_lagrange(j->context, WEFT_QUADRILATERAL, 1, WEFT_LOBATTO, WEFT_GAUSS, 2, &basis));
  MAKE(j, cells, weft_geometry_create(vector, basis, weft_host_span(x_and_y, COUNT(x_and_y)), &cells));
  MAKE(j, op, weft_operator_create_mass(cells, scalar, basis, &varying, &op));
  WEFT_TRY(weft_geometry_update(cells, weft_host_span(x_and_y, COUNT(x_and_y))));
  PERSIST(weft_operator_update(op, &varying));
  WEFT_TRY(expect_product(j, op, 0, ones, x_and_y, 0.5));
  MAKE(j, op, weft_operator_create_diffusion(cells, scalar, basis, NULL, &op));
  WEFT_TRY(expect_product(j, op, 0, x_and_y, x_and_y, 1));
  MAKE(j, op, weft_operator_create_convection(cells, scalar, basis, &pair, &op));
  WEFT_TRY(expect_product(j, op, 0, ones, x_and_y, 2));
  MAKE(j, op, weft_operator_create_elasticity(cells, vector, basis, &pair, &op));
  WEFT_TRY(expect_product(j, op, 0, x_and_0, x_and_0, 3));
  MAKE(j, op, weft_operator_create_divergence(cells, vector, basis, scalar, basis, NULL, &op));
  WEFT_TRY(expect_product(j, op, 0, ones, x_and_y, 2));
  MAKE(j, op, weft_operator_create_gradient(cells, scalar, basis, vector, basis, NULL, &op));
  weft_point_data *factors = NULL;
  WEFT_TRY(weft_operator_get_factors(op, &factors));
  return expect_product(j, op, 0, ones, x_and_y, 1);
}

// clang-format off
WEFT_WITH_SOURCE(weigh_source,
static int weigh(void *parameters, int n, const double *const *in, double *const *out) {
  (void)parameters;
  for (int q = 0; q < 2 * n; q++) out[0][q] = in[0][q] * in[1][q % n];
  return 0;
})
// clang-format on

static void count_update(void *count) { ++*(int *)count; }

static weft_status use_single_mass(job *j, weft_geometry *cells, weft_restriction *scalar, weft_basis *basis) {
  float x[NODES] = {1, 1, 1, 1, 1, 1}, y[NODES] = {0};
  weft_operator *mass = NULL;
  weft_point_data *data = NULL;
  int updates = 0;
  MAKE(j, data, weft_point_data_create_single(basis, CELLS, 1, &data));
  PERSIST(weft_point_data_import(data, WEFT_BY_ELEMENT, weft_host_span(ones, POINTS)));
  PERSIST(weft_geometry_set_option(cells, "precision", "single"));
  MAKE(j, mass, weft_operator_create_form(cells, "mass", scalar, basis, scalar, basis, NULL, &mass));
  PERSIST(weft_operator_watch(mass, count_update, &updates));
  const weft_status status = weft_operator_update(mass, NULL);
  TAP_MUST(weft_operator_unwatch(mass, count_update, &updates));
  WEFT_TRY(status);
  expect(j, updates, 1);
  PERSIST(weft_operator_apply(mass, 0, (weft_span){x, NODES, WEFT_FLOAT32, WEFT_MEMORY_HOST},
                              (weft_span){y, NODES, WEFT_FLOAT32, WEFT_MEMORY_HOST}));
  expect(j, round(1e5 * y[0]), 12500);
  return WEFT_OK;
}

// A Laplacian from physical gradients. Its restriction has matrices that double every node.
weft_status use_own_fields(job *j) {
  int8_t matrices[CELLS * CORNERS][3] = {{0}};
  double y[NODES] = {0};
  weft_restriction *scalar = NULL, *vector = NULL, *doubled = NULL;
  weft_basis *basis = NULL;
  weft_geometry *cells = NULL;
  weft_function *function = NULL;
  weft_operator *op = NULL;
  for (int n = 0; n < CELLS * CORNERS; n++) matrices[n][1] = 2;
  MAKE(j, scalar, weft_restriction_create(j->context, CELLS, CORNERS, 1, NODES, NODES, offsets, &scalar));
  MAKE(j, vector, weft_restriction_create(j->context, CELLS, CORNERS, 2, NODES, COUNT(ones), offsets, &vector));
  MAKE(j, doubled, weft_restriction_create_oriented(scalar, 3, *matrices, &doubled));
  MAKE(j, basis, weft_basis_create_lagrange(j->context, WEFT_QUADRILATERAL, 1, WEFT_LOBATTO, WEFT_GAUSS, 2, &basis));
  MAKE(j, cells, weft_geometry_create(vector, basis, weft_host_span(x_and_y, COUNT(x_and_y)), &cells));
  MAKE(j, function, weft_function_create_sized(j->context, "weigh", weigh_source, weigh, 2, 2, &function));
  PERSIST(weft_function_set_widths(function, 2, (int[]){2, 1}, 1, (int[]){2}));
  MAKE(j, op, weft_operator_create(function, &op));
  PERSIST(weft_operator_add_input_physical(op, "du", doubled, basis, WEFT_GRADIENT, cells));
  PERSIST(weft_operator_add_input_geometry(op, "dx", cells, WEFT_MEASURE));
  PERSIST(weft_operator_add_output_physical(op, "dv", doubled, basis, WEFT_GRADIENT, cells));
  WEFT_TRY(expect_product(j, op, WEFT_TRANSPOSE, x_and_y, x_and_y, 4));
  PERSIST(weft_operator_apply_range(op, 0, 1, 1, weft_host_span(x_and_y, NODES), weft_host_span(y, NODES)));
  expect(j, y[0] + y[2], 2);
  PERSIST(weft_operator_diagonal(op, weft_host_span(y, NODES)));
  expect(j, y[0], 10.0 / 3);
  return use_single_mass(j, cells, scalar, basis);
}

weft_status use_own_kernel(job *j) {
  const char *toolchain = NULL;
  WEFT_TRY(weft_context_get_info(j->context, "toolchain", &toolchain));
  WEFT_TRY(weft_context_set_option(j->context, "cflags", "'-DUNUSED=a b'"));
  WEFT_TRY(weft_context_set_option(j->context, "include_path", scratch("").text));
  WEFT_TRY(weft_context_add_kernels(
      j->context, "own.h",
      "#include <step.h>\nWEFT_KERNEL(add_up, int n, double *total) { WEFT_REDUCE (i, n, sums, 1, total) "
      "sums[0] += STEP * (double)i; }"));
  weft_span total = {0};
  double value = 0;
  weft_status status = weft_allocate(j->context, WEFT_FLOAT64, 1, &total);
  if (status == WEFT_OK) status = WEFT_LAUNCH_BY_NAME(j->context, "add_up", 100, total.data);
  if (status == WEFT_OK) status = weft_copy(j->context, total, weft_host_span(&value, 1));
  if (status == WEFT_OK) expect(j, value, 2475);
  weft_free(j->context, &total);
  return status;
}
