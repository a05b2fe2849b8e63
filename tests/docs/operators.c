// The blocks of docs/operators.md, on the unit cube as one cell.
#include "expect.h"

#include "examples/neo_hookean.h"
#include "views"

enum { NODES = 125 };

static double u[NODES], v[NODES], ones[NODES], entries[NODES * NODES];
static int64_t row[NODES * NODES], column[NODES * NODES];

// The function of the page has only its text, so it needs the compiler.
static void check_cubic(weft_context *context, weft_restriction *restriction, weft_basis *basis, weft_operator *mass) {
  weft_operator *op = NULL;
#include "function"
#include "general"
  weft_context_set_option(context, "jit", "auto");
  weft_operator_apply(op, 0, weft_host_span(u, NODES), weft_host_span(v, NODES));
  expect("the integral of x^3 on the doubled cube", dot(NODES, ones, v), 8.0 / 4);
  weft_release(op);
  weft_release(cubic);
}

static void check_slope(weft_context *context, weft_geometry *geometry, weft_restriction *restriction,
                        weft_basis *basis) {
  weft_restriction *vectors = NULL;
  weft_operator *gradient = NULL, *op = NULL;
  weft_point_data *factors = NULL;
#include "sized"
  weft_restriction_create_strided(context, 1, NODES, 3, 1, NODES, 0, 3 * NODES, &vectors);
  weft_operator_create_gradient(geometry, restriction, basis, vectors, basis, NULL, &gradient);
  weft_operator_get_factors(gradient, &factors);
  weft_operator_create(function, &op);
  weft_operator_add_input(op, "du", restriction, basis, WEFT_GRADIENT);
  weft_operator_add_input_data(op, "D", factors);
  weft_operator_add_output(op, "v", restriction, basis, WEFT_VALUE);
  weft_operator_apply(op, 0, weft_host_span(u, NODES), weft_host_span(v, NODES));
  expect("the integral of the slope of x / 2 on the doubled cube", dot(NODES, ones, v), 8.0 / 2);
  void *const handles[] = {op, gradient, vectors, function};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
}

static void check_matrix(weft_operator *op, double energy) {
  const weft_span rows = {row, NODES * NODES, WEFT_INT64, WEFT_MEMORY_HOST};
  const weft_span columns = {column, NODES * NODES, WEFT_INT64, WEFT_MEMORY_HOST};
  const weft_span values = weft_host_span(entries, NODES * NODES);
#include "coo"
  double sum = 0;
  for (int64_t k = 0; k < count; k++) sum += u[row[k]] * entries[k] * u[column[k]];
  expect("the energy by the matrix", sum, energy);
}

// The edges along x all have the circulation 1, and two of them run backwards. That is the field (1/2, 0, 0).
static void check_maxwell(weft_context *context, weft_geometry *geometry) {
  const int8_t signs[12] = {1, -1, -1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
  double field[12] = {1, -1, -1, 1}, result[12], points[6], weights[6], closed[12], slopes[12];
  const double *const open = ones;
  int count = 0;
  weft_restriction *plain = NULL;
  weft_shape_quadrature(WEFT_SEGMENT, WEFT_GAUSS, 6, &count, points, weights);
  weft_shape_tabulate(WEFT_SEGMENT, 1, WEFT_LOBATTO, count, points, closed, slopes);
  weft_restriction_create_strided(context, 1, 12, 1, 1, 12, 12, 12, &plain);
#include "vectors"
  weft_operator_apply(maxwell, 0, weft_host_span(field, 12), weft_host_span(result, 12));
  expect("the energy of a constant field on the doubled cube", dot(12, field, result), 3 * 8.0 / 4);
  void *const handles[] = {maxwell, nedelec, edges, plain};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
}

// A cell of order 1, stretched along x.
static void check_solid(void) {
  enum { CORNERS = 8, LENGTH = 3 * CORNERS };
  const double lame[] = {0.6, 0.4}, stretch = 1.25;
  double cube[CORNERS][3], displacement[CORNERS][3] = {{0}}, direction[CORNERS][3] = {{0}}, result[LENGTH];
  int nodes = 0;
  weft_shape_nodes(WEFT_HEXAHEDRON, 1, WEFT_LOBATTO, &nodes, *cube);
  for (int i = 0; i < CORNERS; i++) direction[i][0] = cube[i][0], displacement[i][0] = (stretch - 1) * cube[i][0];
  const weft_span state = weft_host_span(*displacement, LENGTH), x = weft_host_span(*direction, LENGTH);
  const weft_span y = weft_host_span(result, LENGTH);
  weft_span x32 = {0}, y32 = {0};
  weft_context *context = NULL;
  weft_restriction *restriction = NULL;
  weft_basis *basis = NULL;
  weft_geometry *geometry = NULL;
  weft_function *function = NULL;
  weft_operator *residual = NULL, *jacobian = NULL, *mass = NULL;
  weft_context_create("cpu", &context);
  weft_restriction_create_strided(context, 1, CORNERS, 3, 3, 1, LENGTH, LENGTH, &restriction);
  weft_basis_create_lagrange(context, WEFT_HEXAHEDRON, 1, WEFT_LOBATTO, WEFT_GAUSS, 2, &basis);
  weft_geometry_create(restriction, basis, weft_host_span(*cube, LENGTH), &geometry);

#include "residual"
  weft_operator_apply(residual, 0, state, y);
  expect("the stress", dot(LENGTH, *direction, result),
         lame[1] * (stretch - 1 / stretch) + lame[0] * log(stretch) / stretch);

#include "single"
  expect("the integral of x^2, to six digits", round(1e6 * dot(LENGTH, *direction, result)), 333333);

  weft_context_set_option(context, "jit", "auto");
#include "jacobian"
  expect("the stiffness", dot(LENGTH, *direction, result),
         lame[1] + (lame[1] + lame[0] * (1 - log(stretch))) / (stretch * stretch));

  weft_free(context, &x32);
  weft_free(context, &y32);
  void *const handles[] = {mass, jacobian, residual, function, geometry, basis, restriction, context};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
}

int main(void) {
  double cube[8][3], doubled[8][3], positions[NODES][3];
  int nodes = 0;
  weft_shape_nodes(WEFT_HEXAHEDRON, 1, WEFT_LOBATTO, &nodes, *cube);
  weft_shape_nodes(WEFT_HEXAHEDRON, 4, WEFT_LOBATTO, &nodes, *positions);
  for (int i = 0; i < 24; i++) doubled[i / 3][i % 3] = 2 * cube[i / 3][i % 3];
  for (int i = 0; i < NODES; i++) u[i] = positions[i][0], ones[i] = 1;
  const weft_span coordinates = weft_host_span(*cube, 24), moved = weft_host_span(*doubled, 24);
  const weft_span x = weft_host_span(u, NODES), y = weft_host_span(v, NODES);
  weft_context *context = NULL;
  weft_restriction *vertices = NULL, *restriction = NULL;
  weft_operator *mass = NULL;
  weft_context_create("cpu", &context);
  weft_restriction_create_strided(context, 1, 8, 3, 3, 1, 24, 24, &vertices);
  weft_restriction_create_strided(context, 1, NODES, 1, 1, NODES, NODES, NODES, &restriction);

#include "bases"
#include "one-call"
  expect("the energy of u = x", dot(NODES, u, v), 2.5);
  check_matrix(op, 2 * 2.5);
  weft_operator_create_mass(geometry, restriction, basis, NULL, &mass);
  check_slope(context, geometry, restriction, basis);
  check_maxwell(context, geometry);
  check_cubic(context, restriction, basis, mass);
  void *const handles[] = {mass, op, geometry, basis, corners, restriction, vertices, context};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
  check_solid();
  return 0;
}
