// MINRES and GMRES on problems that conjugate gradients cannot solve, with each preconditioner.
#include "tests/solve/support.h"

#include <math.h>
#include <string.h>

// The space holds this solution.
static const char *const exact = "x^2 + 3 * x * y - y";

static weft_span load_of(const square *s, equation e) {
  return load(s,
              parse("-2 * %.17g + %.17g * (2 * x + 3 * y + (3 * x - 1) / 2) + %.17g * (%s)", e.k, e.speed, e.c, exact));
}

static void check_case(const square *s, equation e, const char *method, const char *preconditioner, int most) {
  weft_solver *solver = create_solver(s, e, method, preconditioner);
  const weft_span u = interpolate(s, s->boundary, parse("%s", exact));
  const bool solved = weft_solver_solve(solver, load_of(s, e), u) == WEFT_OK;
  const double error = distance(s, u, parse("%s", exact));
  if (!tap_ok(solved && error < 1e-7 && iterations_of(solver) <= most, "%s with %s for k = %g, b = %g and c = %g",
              method, preconditioner, e.k, e.speed, e.c))
    tap_note("error %g after %d iterations: %s", error, iterations_of(solver), solved ? "" : weft_last_error());
}

static void check_cases(const square *s) {
  const equation poisson = {1, 0, 0}, wave = {1, 0, -60}, flow = {0.02, 1, 0}, both = {1, 5, -30};
  check_case(s, poisson, "minres", "multigrid", 10);
  check_case(s, wave, "minres", "multigrid", 30);
  check_case(s, wave, "minres", "jacobi", 150);
  check_case(s, wave, "minres", "none", 200);
  check_case(s, (equation){0, 0, -1}, "minres", "jacobi", 40);
  check_case(s, poisson, "gmres", "multigrid", 8);
  check_case(s, wave, "gmres", "multigrid", 20);
  check_case(s, both, "gmres", "multigrid", 12);
  check_case(s, flow, "gmres", "multigrid", 15);
  check_case(s, flow, "gmres", "jacobi", 150);
  check_case(s, flow, "gmres", "none", 200);
  check_case(s, (equation){1e-3, 1, 0}, "gmres", "multigrid", 200);
}

// A solve that is cut off has taken its steps, so the residual that it reports is the true one.
static void check_cut_off(const square *s, const char *method, const char *restart) {
  const equation e = {1, 0, -60};
  weft_solver *solver = create_solver(s, e, method, "jacobi");
  const weft_span b = load_of(s, e), u = zeros(s);
  double reported = 0, truth = 0;
  TAP_MUST(weft_solver_set_option(solver, "restart", restart));
  TAP_MUST(weft_solver_set_limits(solver, 1e-8, 30));
  tap_fails(weft_solver_solve(solver, b, u), WEFT_ERROR_CONVERGENCE, "after 30 iterations", "%s runs out", method);
  TAP_MUST(weft_solver_get_result(solver, NULL, &reported));
  TAP_MUST(weft_solver_set_tolerances(solver, 0, 1e30));
  TAP_MUST(weft_solver_solve(solver, b, u));
  TAP_MUST(weft_solver_get_accuracy(solver, NULL, &truth, NULL));
  tap_near(reported / truth, 1, 1e-9, "at the residual that it reports, with a restart of %s", restart);
}

static void check_failures(const square *s, const char *method) {
  weft_solver *solver = NULL;
  const weft_span b = load(s, parse("1"));
  TAP_MUST(weft_solver_create(s->context, create_operator(s, (equation){1, 0, 0}), &solver));
  TAP_MUST(weft_solver_set_option(keep(solver), "method", method));
  TAP_MUST(weft_solver_set_limits(solver, 1e-8, 600));
  tap_fails(weft_solver_solve(solver, b, zeros(s)), WEFT_ERROR_CONVERGENCE, "", "%s on a problem with no solution",
            method);
  TAP_MUST(weft_fill(s->context, b, NAN));
  tap_fails(weft_solver_solve(solver, b, zeros(s)), WEFT_ERROR_CONVERGENCE, "not finite", "%s on NaN", method);
  const weft_span good = load(s, parse("x - 0.5")), u = zeros(s);
  TAP_MUST(weft_solver_fix_mean(solver, load(s, parse("1"))));
  TAP_MUST(weft_solver_solve(solver, good, u));
  tap_near(distance(s, u, parse("x^2 / 4 - x^3 / 6 - 1 / 24")), 0, 1e-8, "%s then solves with a free mean", method);
}

// The recurrence converges on a constant that grows without bound, which must pass at no number of iterations.
static void check_singular(weft_context *context, const char *method) {
  const square s = open_square(context, create_mesh(2), 3, 1);
  const weft_span b = load(&s, parse("1 + x")), u = zeros(&s);
  weft_solver *solver = NULL;
  int refused = 0, tried = 0;
  TAP_MUST(weft_solver_create(context, create_operator(&s, (equation){1, 0, 0}), &solver));
  TAP_MUST(weft_solver_set_option(keep(solver), "method", method));
  for (int limit = 20; limit < 400; limit += 1 + limit / 20, tried++) {
    TAP_MUST(weft_solver_set_limits(solver, 1e-8, limit));
    TAP_MUST(weft_fill(context, u, 0));
    refused += weft_solver_solve(solver, b, u) == WEFT_ERROR_CONVERGENCE;
  }
  tap_ok(refused == tried, "%s refuses a singular problem wherever it is cut off", method);
}

static void check_all(weft_context *context) {
  const square s = open_square(context, create_mesh(4), 4, 1);
  check_cases(&s);
  check_cut_off(&s, "minres", "1");
  check_cut_off(&s, "gmres", "100");
  check_cut_off(&s, "gmres", "8");
  check_failures(&s, "minres");
  check_failures(&s, "gmres");
  check_singular(context, "minres");
  check_singular(context, "gmres");
  weft_solver *solver = create_solver(&s, (equation){1, 0, -60}, "cg", "jacobi");
  tap_fails(weft_solver_solve(solver, load(&s, parse("1")), zeros(&s)), WEFT_ERROR_CONVERGENCE, "not positive definite",
            "conjugate gradients refuse an indefinite operator");
  tap_ok(!strstr(weft_last_error(), "gmres"), "which is symmetric");
  solver = create_solver(&s, (equation){0.02, 1, 0}, "minres", "jacobi");
  TAP_MUST(weft_solver_set_limits(solver, 1e-8, 100));
  tap_fails(weft_solver_solve(solver, load(&s, parse("1")), zeros(&s)), WEFT_ERROR_CONVERGENCE, "needs gmres",
            "a failure says if the operator is not");
  tap_fails(weft_solver_set_option(solver, "method", "sor"), WEFT_ERROR_ARGUMENT, "minres", "an unknown method");
  tap_fails(weft_solver_set_option(solver, "restart", "0"), WEFT_ERROR_ARGUMENT, "1 to 1000", "a restart of 0");
  release_kept();
}

// On a CPU the solver's kernels are part of the library, so the operators' compiled path would add nothing here.
int main(void) {
  tap_on_context("fallback", check_all);
  tap_on_context("cuda", check_all);
  return tap_done();
}
