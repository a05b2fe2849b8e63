// Tasks for weft/problem.h.
#include "tests/fault/task.h"

#include <stdio.h>
#include <string.h>

enum { MOST_UNKNOWNS = 400 };

// clang-format off
WEFT_WITH_SOURCE(spring_source,
static int spring(void *parameters, int n, const double *const *in, double *const *out) {
  (void)parameters;
  for (int q = 0; q < n; q++) out[0][q] = in[0][q] * in[1][q], out[0][n + q] = in[0][n + q] * in[1][q];
  return 0;
})
// clang-format on

// The displacement (x, 0) of a square on springs, with lambda = mu = 1.
weft_status use_problem(job *j) {
  static const char *const statement[][2] = {
      {"physics", "elasticity"}, {"order", "2"},           {"lambda", "1"},          {"mu", "1"},
      {"rhs", "x, 0"},           {"dirichlet", "free, 0"}, {"neumann", "3 * nx, 0"}, {"tol", "1e-11"}};
  weft_mesh *mesh = NULL;
  weft_problem *problem = NULL;
  weft_function *function = NULL;
  double values[30] = {0}, at[2], stress[6], reactions[2];
  const weft_span u = weft_host_span(values, COUNT(values));
  MAKE(j, mesh, weft_mesh_read(scratch("square.mesh").text, &mesh));
  MAKE(j, function, weft_function_create(j->context, "spring", spring_source, spring, &function));
  MAKE(j, problem, weft_problem_create(j->context, mesh, &problem));
  for (int i = 0; i < COUNT(statement); i++) PERSIST(weft_problem_set(problem, statement[i][0], NULL, statement[i][1]));
  PERSIST(weft_problem_add_term(problem, WEFT_CELLS, NULL, function, "u, dx, v", WEFT_SYMMETRIC));
  PERSIST(weft_problem_solve(problem, u));
  PERSIST(weft_problem_probe(problem, u, 1, 2, (double[]){0.7, 0.2}, at, NULL, stress));
  PERSIST(weft_problem_get_reactions(problem, u, 1, reactions));
  expect(j, at[0], 0.7);
  expect(j, stress[0], 3);
  expect(j, reactions[1], 0);
  return WEFT_OK;
}

// The keys are as in ";order=2;rhs=1".
static weft_status state(job *j, const char *mesh_name, const char *keys, weft_mesh **mesh, weft_problem **problem) {
  char key[32], value[64];
  MAKE(j, *mesh, read_sample(mesh_name, mesh));
  MAKE(j, *problem, weft_problem_create(j->context, *mesh, problem));
  PERSIST(weft_problem_set(*problem, "tol", NULL, "1e-12"));
  for (; keys && sscanf(keys, ";%31[^=]=%63[^;]", key, value) == 2; keys = strchr(keys + 1, ';'))
    PERSIST(weft_problem_set(*problem, key, NULL, value));
  return WEFT_OK;
}

static weft_status expect_measure(job *j, weft_problem *problem, const char *key, weft_span u, double expected) {
  double value = -1;
  PERSIST(weft_problem_measure(problem, key, u, &value));
  expect(j, value, expected);
  return WEFT_OK;
}

// Makes u from room for MOST_UNKNOWNS values.
static weft_status expect_exact(job *j, weft_problem *problem, weft_span *u) {
  weft_space *space = NULL;
  int components = 0;
  int64_t nodes = 0;
  PERSIST(weft_problem_get_space(problem, &space));
  TAP_MUST(weft_space_get_sizes(space, NULL, &components, &nodes));
  u->length = components * nodes;
  if (u->length > MOST_UNKNOWNS) tap_bail_out(__FILE__, __LINE__, "the space is too large");
  PERSIST(weft_problem_compile_ahead(problem));
  PERSIST(weft_problem_solve(problem, *u));
  return expect_measure(j, problem, "l2_error", *u, 0);
}

// The input is a mesh and its keys, as in "plane.vtk;dirichlet=x;exact=x". The space holds the solution.
weft_status use_statement(job *j) {
  char mesh_name[128];
  double values[MOST_UNKNOWNS] = {0};
  weft_span u = weft_host_span(values, 0);
  weft_mesh *mesh = NULL;
  weft_problem *problem = NULL;
  const char *const keys = strchr(j->input, ';');
  (void)snprintf(mesh_name, sizeof mesh_name, "%.*s", (int)(keys - j->input), j->input);
  WEFT_TRY(state(j, mesh_name, keys, &mesh, &problem));
  WEFT_TRY(expect_exact(j, problem, &u));
  PERSIST(expect_output(j, weft_problem_write_vtu(problem, u, output_path(j).text)));
  return WEFT_OK;
}

// A square grows to twice its side, under a problem and under a domain of its space.
weft_status use_moving_mesh(job *j) {
  double values[MOST_UNKNOWNS] = {0}, product[MOST_UNKNOWNS] = {0}, coordinates[16];
  weft_span u = weft_host_span(values, 0);
  weft_mesh *mesh = NULL;
  weft_problem *problem = NULL;
  weft_space *space = NULL;
  weft_domain *cells = NULL;
  weft_formula *density = NULL;
  weft_operator *mass = NULL;
  WEFT_TRY(state(j, j->input, ";order=2;diffusion=1 + x;rhs=-1;dirichlet=x;exact=x", &mesh, &problem));
  WEFT_TRY(expect_exact(j, problem, &u));
  PERSIST(weft_problem_get_space(problem, &space));
  MAKE(j, cells, weft_domain_create_lobatto(space, NULL, 3, &cells));
  MAKE(j, density, weft_formula_create("y", &density));
  MAKE(j, mass, weft_domain_create_mass(cells, density, &mass));
  PERSIST(weft_mesh_get_cells(mesh, WEFT_QUADRILATERAL, NULL, NULL, NULL, coordinates));
  for (int i = 0; i < COUNT(coordinates); i++) coordinates[i] *= 2;
  PERSIST(weft_mesh_set_coordinates(mesh, WEFT_QUADRILATERAL, coordinates));
  WEFT_TRY(expect_exact(j, problem, &u));
  WEFT_TRY(expect_measure(j, problem, "energy", u, 8));
  PERSIST(weft_domain_update(cells));
  PERSIST(weft_operator_apply(mass, 0, u, weft_host_span(product, u.length)));
  expect(j, sum_of(product, u.length), 4);
  return WEFT_OK;
}

weft_status use_piece(job *j) {
  double values[4] = {0};
  int fixed[4] = {0};
  const weft_span u = weft_host_span(values, COUNT(values));
  weft_span b = {0}, weights = {0};
  weft_mesh *mesh = NULL;
  weft_problem *problem = NULL, *piece = NULL;
  double product = 0;
  WEFT_TRY(state(j, j->input, ";order=2;rhs=3;dirichlet=2 * x", &mesh, &problem));
  MAKE(j, piece, weft_problem_create_piece(problem, mesh, 1, &piece));
  PERSIST(weft_problem_check(piece));
  PERSIST(weft_problem_get_fixed(piece, fixed));
  expect(j, fixed[0] + fixed[1] + fixed[2] + fixed[3], 4);
  PERSIST(weft_problem_impose(piece, u));
  WEFT_TRY(expect_measure(j, piece, "energy", u, 4));
  PERSIST(weft_problem_get_load(piece, &b));
  PERSIST(weft_dot(j->context, u, b, &product));
  expect(j, product, 3);
  PERSIST(weft_problem_get_weights(piece, &weights));
  PERSIST(weft_dot(j->context, u, weights, &product));
  expect(j, product, 1);
  return WEFT_OK;
}

// u = x solves -div grad u + u^3 = x^3.
weft_status use_nonlinear_problem(job *j) {
  static const char source[] = "WEFT_FUNCTION(cube) {"
                               "  WEFT_FOREACH_POINT(q, n) out[0][q] = in[0][q] * in[0][q] * in[0][q] * in[1][q];"
                               "  return 0;"
                               "}";
  double values[MOST_UNKNOWNS] = {0};
  weft_span u = weft_host_span(values, 0);
  weft_mesh *mesh = NULL;
  weft_problem *problem = NULL;
  weft_function *function = NULL;
  WEFT_TRY(state(j, "MFEM INLINE mesh v1.0\ntype = segment\nnx = 3\nsx = 1\n", ";order=2;rhs=x^3;dirichlet=x;exact=x",
                 &mesh, &problem));
  MAKE(j, function, weft_function_create(j->context, "cube", source, NULL, &function));
  PERSIST(weft_problem_add_term(problem, WEFT_CELLS, NULL, function, "u, dx, v", WEFT_SYMMETRIC | WEFT_NONLINEAR));
  return expect_exact(j, problem, &u);
}
