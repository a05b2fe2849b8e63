// Users' functions as terms of a problem, against solutions in closed form.
#include "tests/tap.h"

#include <math.h>
#include <string.h>
#include <weft/function.h>
#include <weft/problem.h>

// clang-format off
WEFT_WITH_SOURCE(source,
// (k (1 + x) grad u, grad v)
WEFT_FUNCTION(graded) {
  WEFT_FOREACH_POINT (q, n)
    WEFT_FOR (d, 2) out[0][d * n + q] = *(const double *)parameters * (1 + in[1][q]) * in[2][q] * in[0][d * n + q];
  return 0;
}

// (du/dx, v)
WEFT_FUNCTION(drift) {
  WEFT_FOREACH_POINT (q, n) out[0][q] = in[0][q] * in[1][q];
  return 0;
}

// ((2 + nx) u, v)
WEFT_FUNCTION(film) {
  WEFT_FOREACH_POINT (q, n) out[0][q] = (2 + in[0][q]) * in[1][q] * in[2][q];
  return 0;
}

// (u^4, v)
WEFT_FUNCTION(radiation) {
  WEFT_FOREACH_POINT (q, n) out[0][q] = in[0][q] * in[0][q] * in[0][q] * in[0][q] * in[1][q];
  return 0;
}

// A bar whose force log(1 + du/dx) has no value once it is turned inside out.
WEFT_FUNCTION(crushed) {
  WEFT_FOREACH_POINT (q, n) out[0][q] = log(1 + in[0][q]) * in[1][q], out[0][n + q] = in[0][n + q] * in[1][q];
  return 0;
}

// ((1 + u^2) grad u, grad v)
WEFT_FUNCTION(warming) {
  WEFT_FOREACH_POINT (q, n)
    WEFT_FOR (d, 2) out[0][d * n + q] = (1 + in[0][q] * in[0][q]) * in[1][d * n + q] * in[2][q];
  return 0;
})
// clang-format on

// The unit square as two quadrilaterals, between the groups "left" and "right".
static const double corners[16] = {0, 0, 0.5, 0, 0, 1, 0.5, 1, 0.5, 0, 1, 0, 0.5, 1, 1, 1};

typedef struct {
  weft_context *context;
  weft_mesh *mesh;
  weft_problem *problem;
  weft_span u;
} square;

static void set(const square *s, const char *key, const char *group, const char *value) {
  TAP_MUST(weft_problem_set(s->problem, key, group, value));
}

static square open_square(weft_context *context, const char *physics, const char *order, const char *refine) {
  const weft_cell_list halves = {WEFT_QUADRILATERAL, 2, (int64_t[]){0, 1, 3, 4, 1, 2, 4, 5}, corners};
  const weft_part_list sides[] = {{1, 1, "left", 1, &(weft_cell_part){0, 0x5}},
                                  {1, 2, "right", 1, &(weft_cell_part){1, 0xa}}};
  square s = {.context = context};
  weft_space *space = NULL;
  TAP_MUST(weft_mesh_create(&(weft_mesh_arrays){2, 1, WEFT_UNIFORM, 1, &halves, 2, sides, NULL}, &s.mesh));
  TAP_MUST(weft_problem_create(context, s.mesh, &s.problem));
  set(&s, "physics", NULL, physics);
  set(&s, "order", NULL, order);
  set(&s, "refine", NULL, refine);
  set(&s, "tol", NULL, "1e-11");
  TAP_MUST(weft_problem_get_space(s.problem, &space));
  TAP_MUST(weft_space_allocate(space, &s.u));
  return s;
}

static void close_square(square *s) {
  TAP_MUST(weft_free(s->context, &s->u));
  weft_release(s->problem);
  weft_release(s->mesh);
}

// Lends the function. Without a group the term is on cells.
static weft_function *add(const square *s, const char *group, const char *name, weft_pointwise compiled,
                          const char *fields, int flags) {
  weft_function *function = NULL;
  TAP_MUST(weft_function_create(s->context, name, source, compiled, &function));
  TAP_MUST(weft_function_set_parameters(function, &(double){1}, sizeof(double)));
  TAP_MUST(weft_problem_add_term(s->problem, group ? WEFT_BOUNDARY : WEFT_CELLS, group, function, fields, flags));
  weft_release(function);
  return function;
}

static void remove_terms(const square *s) {
  TAP_MUST(weft_problem_add_term(s->problem, WEFT_CELLS, NULL, NULL, NULL, 0));
}

static double solve_at(const square *s, double x) {
  double value = NAN;
  TAP_MUST(weft_problem_solve(s->problem, s->u));
  TAP_MUST(weft_problem_probe(s->problem, s->u, 1, 2, (double[]){x, 0.3}, &value, NULL, NULL));
  return value;
}

static bool tells(const square *s, const char *key, const char *expected) {
  const char *value = NULL;
  TAP_MUST(weft_problem_get_info(s->problem, key, &value));
  return !strcmp(value, expected);
}

static void check_linear(weft_context *context) {
  square s = open_square(context, "none", "2", "1");
  weft_function *const conduction = add(&s, NULL, "graded", graded, "grad u, x, dx, grad v", WEFT_SYMMETRIC);
  set(&s, "rhs", NULL, "-2 - 4 * x");
  set(&s, "neumann", "right", "4");
  tap_near(solve_at(&s, 0.7), 0.49 - 1.0 / 3, 1e-9, "a term of gradients alone leaves the mean free");
  set(&s, "dirichlet", "left", "0");
  tap_near(solve_at(&s, 0.7), 0.49, 1e-9, "a user's term alone is solved");
  tap_ok(tells(&s, "solver", "cg") && tells(&s, "levels", "3"), "  by conjugate gradients, on three levels");
  TAP_MUST(weft_function_set_parameters(conduction, &(double){1e6}, sizeof(double)));
  tap_near(1e6 * solve_at(&s, 0.7), 0.49, 1e-9, "  and again with new parameters");
  TAP_MUST(weft_function_set_parameters(conduction, &(double){1}, sizeof(double)));

  add(&s, "right", "film", film, "n,u,dx,v", WEFT_SYMMETRIC);
  set(&s, "dirichlet", NULL, NULL);
  set(&s, "neumann", "right", "7");
  tap_near(solve_at(&s, 0.7), 0.49, 1e-9, "a term on faces gets the normal, and holds the solution");

  add(&s, NULL, "drift", drift, "grad u, dx, v", 0);
  set(&s, "reaction", NULL, "1");
  set(&s, "rhs", NULL, NULL);
  set(&s, "rhs", NULL, "-2 - 2 * x + x^2");
  tap_near(solve_at(&s, 0.2), 0.04, 1e-9, "three terms add up with one of Weft's");
  tap_ok(tells(&s, "solver", "gmres"), "  and an unsymmetric one takes GMRES");
  close_square(&s);
}

static void count_update(void *count) { ++*(int *)count; }

static void check_moving(weft_context *context) {
  square s = open_square(context, "none", "2", "0");
  weft_domain *cells = NULL;
  weft_space *space = NULL;
  weft_formula *x = NULL;
  weft_operator *op = NULL;
  double moved[16], product[15], energy = 0;
  int updates = 0;
  TAP_MUST(weft_problem_get_domain(s.problem, &cells));
  TAP_MUST(weft_problem_get_space(s.problem, &space));
  TAP_MUST(weft_domain_create_term(cells, add(&s, NULL, "graded", graded, "grad u, x, dx, grad v", 0),
                                   "grad u, x, dx, grad v", &op));
  TAP_MUST(weft_operator_watch(op, count_update, &updates));
  for (int i = 0; i < 16; i += 2) moved[i] = 2 * corners[i], moved[i + 1] = corners[i + 1] * (1 + corners[i]);
  TAP_MUST(weft_mesh_set_coordinates(s.mesh, WEFT_QUADRILATERAL, moved));
  TAP_MUST(weft_problem_get_domain(s.problem, &cells));
  TAP_MUST(weft_formula_create("x", &x));
  TAP_MUST(weft_space_interpolate(space, NULL, x, s.u));
  TAP_MUST(weft_operator_apply(op, 0, s.u, weft_host_span(product, 15)));
  TAP_MUST(weft_dot(context, s.u, weft_host_span(product, 15), &energy));
  tap_near(energy, 2 + 3 + 4.0 / 3, 1e-13, "a user's operator follows the mesh");
  tap_ok(updates == 1, "  and tells its solvers");
  TAP_MUST(weft_operator_unwatch(op, count_update, &updates));
  weft_release(op);
  weft_release(x);
  close_square(&s);
}

static void check_refusals(weft_context *context) {
  static const char *const lists[][2] = {
      {"du, dx, v", "there is no field 'du'"},  {"u, dx, v,", "there is no field ''"},
      {"u, u, dx, v", "'u' is listed twice"},   {"x, dx, v", "needs the field u or grad u"},
      {"u, dx", "needs the field v or grad v"}, {"u, v", "needs the field dx"}};
  square s = open_square(context, "poisson", "2", "0");
  weft_newton *newton = NULL;
  weft_function *const function = add(&s, "right", "radiation", radiation, "u, dx, v", 0);
  for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
    tap_fails(weft_problem_add_term(s.problem, WEFT_CELLS, NULL, function, lists[i][0], 0), WEFT_ERROR_ARGUMENT,
              lists[i][1], "the fields %s", lists[i][0]);
  tap_fails(weft_problem_add_term(s.problem, WEFT_CELLS, NULL, function, "u, dx, v", 4), WEFT_ERROR_ARGUMENT,
            "no flags 4", "an unknown flag");
  tap_fails(weft_problem_solve(s.problem, s.u), WEFT_ERROR_ARGUMENT, "added term 1: it is not linear",
            "a nonlinear term without its flag");
  tap_fails(weft_problem_get_newton(s.problem, &newton), WEFT_ERROR_ARGUMENT, "no nonlinear term",
            "Newton's method of a linear problem");
  remove_terms(&s);
  add(&s, NULL, "drift", drift, "grad u, dx, v", WEFT_SYMMETRIC);
  tap_fails(weft_problem_solve(s.problem, s.u), WEFT_ERROR_ARGUMENT, "it is not symmetric",
            "a false claim of symmetry");
  remove_terms(&s);
  add(&s, NULL, "drift", drift, "grad u, dx, v", 0);
  tap_fails(weft_problem_solve(s.problem, s.u), WEFT_ERROR_ARGUMENT, "nothing fixes the level of u",
            "a free mean that a term does not conserve");
  add(&s, "top", "film", film, "n, u, dx, v", 0);
  tap_fails(weft_problem_solve(s.problem, s.u), WEFT_ERROR_ARGUMENT, "added term 2: there is no boundary group 'top'",
            "an unknown group");
  remove_terms(&s);
  add(&s, NULL, "film", film, "n, u, dx, v", 0);
  tap_fails(weft_problem_solve(s.problem, s.u), WEFT_ERROR_ARGUMENT, "only faces have a normal", "a normal on cells");
  close_square(&s);
}

static void check_empty_jacobian(weft_context *context) {
  square s = open_square(context, "none", "1", "2");
  add(&s, NULL, "radiation", radiation, "u, dx, v", WEFT_NONLINEAR | WEFT_SYMMETRIC);
  set(&s, "rhs", NULL, "16");
  set(&s, "preconditioner", NULL, "jacobi");
  tap_fails(weft_problem_solve(s.problem, s.u), WEFT_ERROR_CONVERGENCE, "another guess", "u^4 holds nothing at 0");
  close_square(&s);
}

static void check_radiation(weft_context *context) {
  square s = open_square(context, "poisson", "1", "2");
  double value = 0, reaction = 0;
  add(&s, "right", "radiation", radiation, "u, dx, v", WEFT_NONLINEAR | WEFT_SYMMETRIC);
  set(&s, "neumann", "left", "16");
  // The Jacobian at 0 is singular, and rounding decides whether the step that it gives can be of use.
  if (weft_problem_solve(s.problem, s.u) == WEFT_OK) {
    TAP_MUST(weft_problem_probe(s.problem, s.u, 1, 2, (double[]){1, 0.3}, &value, NULL, NULL));
    tap_near(value, 2, 1e-9, "radiation alone is solved from 0, or refused");
  } else tap_ok(strstr(weft_last_error(), "another guess") != NULL, "radiation alone is solved from 0, or refused");
  TAP_MUST(weft_fill(context, s.u, 1));
  tap_near(solve_at(&s, 1), 2, 1e-9, "  and solved from another guess");
  set(&s, "neumann", NULL, NULL);
  TAP_MUST(weft_fill(context, s.u, 0));
  set(&s, "dirichlet", "left", "18");
  tap_near(solve_at(&s, 1), 2, 1e-9, "a face radiates what is conducted to it");
  weft_operator *residual = NULL;
  TAP_MUST(weft_problem_get_operator(s.problem, &residual));
  tap_fails(weft_operator_prepare(residual, WEFT_TRANSPOSE), WEFT_ERROR_UNSUPPORTED, "nonlinear",
            "  and its operator has no transpose");
  TAP_MUST(weft_problem_get_reactions(s.problem, s.u, 1, &reaction));
  tap_near(reaction, 16, 1e-9, "  and the reaction supplies that");

  weft_newton *newton = NULL;
  TAP_MUST(weft_problem_get_newton(s.problem, &newton));
  weft_retain(newton);
  remove_terms(&s);
  tap_fails(weft_newton_solve(newton, (weft_span){0}, weft_host_span((double[45]){1, 2, 3, 4, 5}, 45)),
            WEFT_ERROR_ARGUMENT, "has changed or gone", "a Newton's method that has outlived its problem");
  weft_release(newton);

  add(&s, NULL, "crushed", crushed, "grad u, dx, grad v", WEFT_NONLINEAR | WEFT_SYMMETRIC);
  set(&s, "dirichlet", "left", "0");
  set(&s, "dirichlet", "right", "-0.8");
  TAP_MUST(weft_fill(context, s.u, 0));
  tap_near(solve_at(&s, 0.25), -0.2, 1e-9, "a fixed value that moves by several cells turns none inside out");
  close_square(&s);
}

// The conductivity varies a hundredfold, so levels that lacked the state would take many more iterations.
static void check_levels(weft_context *context) {
  square s = open_square(context, "none", "2", "3");
  weft_newton *newton = NULL;
  int64_t steps = 0, iterations = 0;
  add(&s, NULL, "warming", warming, "u, grad u, dx, grad v", WEFT_NONLINEAR);
  set(&s, "rhs", NULL, "-2000 * x");
  set(&s, "dirichlet", "left", "0");
  set(&s, "dirichlet", "right", "10");
  tap_near(solve_at(&s, 0.3), 3, 1e-9, "a conductivity that depends on u");
  TAP_MUST(weft_problem_get_newton(s.problem, &newton));
  set(&s, "rhs", NULL, NULL);
  set(&s, "rhs", NULL, "-1458 * x");
  set(&s, "dirichlet", "right", "9");
  tap_near(solve_at(&s, 0.3), 2.7, 1e-9, "  and a load step from there");
  TAP_MUST(weft_newton_get_result(newton, &steps, &iterations, NULL, NULL));
  if (!tap_ok(steps <= 8 && iterations <= 6 * steps, "  in a few steps of a few iterations"))
    tap_note("%lld steps, %lld iterations", (long long)steps, (long long)iterations);
  close_square(&s);
}

// The one free node is the centre of the square.
static void check_cancelling(weft_context *context) {
  static const char *const values[] = {"0.3 * x + 0.7 * y - 0.5", "x / 3 + y / 7 - 5.0 / 21",
                                       "0.9 * x - 1.3 * y + 0.2"};
  const weft_cell_list cell = {WEFT_QUADRILATERAL, 1, (int64_t[]){0, 1, 2, 3}, (double[]){0, 0, 1, 0, 0, 1, 1, 1}};
  square s = {.context = context};
  weft_space *space = NULL;
  TAP_MUST(weft_mesh_create(&(weft_mesh_arrays){2, 1, WEFT_UNIFORM, 1, &cell, 0, NULL, NULL}, &s.mesh));
  TAP_MUST(weft_problem_create(context, s.mesh, &s.problem));
  set(&s, "order", NULL, "2");
  TAP_MUST(weft_problem_get_space(s.problem, &space));
  TAP_MUST(weft_space_allocate(space, &s.u));
  add(&s, NULL, "warming", warming, "u, grad u, dx, grad v", WEFT_NONLINEAR);
  for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
    double centre = NAN;
    set(&s, "dirichlet", NULL, NULL);
    set(&s, "dirichlet", NULL, values[i]);
    tap_succeeds(weft_problem_solve(s.problem, s.u), "Newton's method, where the values %s cancel", values[i]);
    TAP_MUST(weft_problem_probe(s.problem, s.u, 1, 2, (double[]){0.5, 0.5}, &centre, NULL, NULL));
    tap_ok(fabs(centre) < 1e-15, "  finds 0");
  }
  close_square(&s);
}

static void check_without_jacobians(weft_context *context) {
  check_linear(context);
  check_moving(context);
  check_refusals(context);
}

static void check_with_jacobians(weft_context *context) {
  check_radiation(context);
  check_empty_jacobian(context);
  check_levels(context);
  check_cancelling(context);
}

int main(void) {
  if (tap_full()) tap_on_context("cpu", check_without_jacobians);
  tap_on_context("fallback", check_without_jacobians);
  tap_on_context("cuda", check_without_jacobians);
  tap_on_context("cpu", check_with_jacobians);
  tap_on_context("cuda", check_with_jacobians);
  return tap_done();
}
