// Newton's method on callbacks: K u + m g(u) = b, with K a stiffness matrix and m a lumped mass, and g entry by entry.
#include "tests/solve/support.h"

#include <math.h>
#include <string.h>

enum { MOST = 400 };

typedef double (*function)(double u, bool derivative);

typedef struct {
  const square *s;
  function g;
  double noise;     // that the residual has, as if from rounding
  double stiffness; // by which the Jacobian is too large
  double mass[MOST], slopes[MOST];
  weft_solver *solver;
  weft_newton *newton;
  weft_map *residual;
} model;

static double root(double u, bool derivative) { return derivative ? 0.5 / sqrt(u) : sqrt(u); }

static weft_status source(void *user, weft_span x, weft_span y) {
  const model *const m = user;
  double values[MOST];
  const weft_span host = weft_host_span(values, x.length);
  TAP_MUST(weft_copy(m->s->context, x, host));
  for (int i = 0; i < x.length; i++) {
    if (m->g == root && values[i] < 0) return WEFT_ERROR_FUNCTION;
    values[i] = m->mass[i] * (m->g(values[i], false) + m->noise * sin(1e15 * values[i]));
  }
  return weft_copy(m->s->context, host, y);
}

static weft_status linearize(void *user, weft_span x) {
  model *const m = user;
  TAP_MUST(weft_copy(m->s->context, x, weft_host_span(m->slopes, x.length)));
  for (int i = 0; i < x.length; i++) m->slopes[i] = m->mass[i] * m->g(m->slopes[i], true);
  return WEFT_OK;
}

static weft_status apply_slopes(void *user, weft_span x, weft_span y) {
  const model *const m = user;
  return weft_multiply(m->s->context, weft_host_span(m->slopes, x.length), x, y);
}

static weft_status give_slopes(void *user, weft_span diagonal) {
  const model *const m = user;
  return weft_copy(m->s->context, weft_host_span(m->slopes, diagonal.length), diagonal);
}

static void build(model *m, double k, const char *method) {
  const square *const s = m->s;
  const double off = m->stiffness != 0 ? m->stiffness : 1;
  weft_map *terms[2] = {map_of(create_operator(s, (equation){k, 0, 0}))}, *jacobian = NULL;
  TAP_MUST(weft_copy(s->context, load(s, parse("1")), weft_host_span(m->mass, s->n)));
  TAP_MUST(weft_map_create_callback(s->context, s->n, s->n, source, NULL, NULL, NULL, m, &terms[1]));
  TAP_MUST(weft_map_create_sum(2, NULL, terms, &m->residual));
  keep(terms[1]);
  TAP_MUST(weft_map_create_callback(s->context, s->n, s->n, apply_slopes, NULL, give_slopes, NULL, m, &terms[1]));
  TAP_MUST(weft_map_create_sum(2, (const double[]){off, off}, terms, &jacobian));
  keep(terms[1]);
  TAP_MUST(weft_solver_create_from_map(keep(jacobian), &m->solver));
  TAP_MUST(weft_solver_set_option(keep(m->solver), "method", method));
  TAP_MUST(weft_solver_fix_region(m->solver, s->space, s->boundary));
  TAP_MUST(weft_newton_create(keep(m->residual), m->solver, &m->newton));
  TAP_MUST(weft_newton_set_linearize(keep(m->newton), linearize, m));
}

static double cube(double u, bool derivative) { return derivative ? 3 * u * u : u * u * u; }
static double arctangent(double u, bool derivative) { return derivative ? 1 / (1 + u * u) : atan(u); }
static double logarithm(double u, bool derivative) { return derivative ? 1 / u : log(u); }
static double bratu(double u, bool derivative) { return (void)derivative, -exp(u); }
static double well(double u, bool derivative) { return derivative ? 3 * u * u - 1 : u * u * u - u; }

static int steps_of(const model *m) {
  int64_t steps = 0;
  TAP_MUST(weft_newton_get_result(m->newton, &steps, NULL, NULL, NULL));
  return (int)steps;
}

// The load is the residual of the solution. Leaves the answer in u.
static weft_status solve_for(const model *m, const char *solution, const char *guess, weft_span *b, weft_span *u) {
  *b = zeros(m->s);
  *u = interpolate(m->s, NULL, parse("%s", guess));
  TAP_MUST(weft_map_apply(m->residual, 0, interpolate(m->s, NULL, parse("%s", solution)), *b));
  TAP_MUST(weft_space_interpolate(m->s->space, m->s->boundary, parse("%s", solution), *u));
  return weft_newton_solve(m->newton, *b, *u);
}

static int warnings;

static void count_warning(void *user, weft_log_level level, const char *text) {
  (void)user;
  warnings += level == WEFT_LOG_WARNING && strstr(text, "Newton");
}

static void check_solves(const square *s, function g, double k, const char *method, const char *solution,
                         const char *guess, int most, const char *name) {
  model m = {.s = s, .g = g};
  weft_span b, u;
  build(&m, k, method);
  warnings = 0;
  tap_succeeds(solve_for(&m, solution, guess, &b, &u), "%s", name);
  const double error = distance(s, u, parse("%s", solution));
  if (!tap_ok(error < 1e-9 && steps_of(&m) <= most, "finds the solution in %d steps at most", most))
    tap_note("error %g after %d steps", error, steps_of(&m));
  if (!strcmp(solution, "0")) return; // each solve comes closer to that, and none reaches rounding level
  const weft_status again = weft_newton_solve(m.newton, b, u);
  tap_ok(!again && steps_of(&m) <= 3 && !warnings, "and a solve from there ends at once, with no warning");
}

static void count_step(void *user, int64_t steps, double residual) {
  (void)residual;
  *(int64_t *)user += steps;
}

static void check_limits(const square *s) {
  model m = {.s = s, .g = cube};
  weft_span b, u;
  int64_t counted = 0;
  build(&m, 1, "cg");
  TAP_MUST(weft_newton_set_limits(m.newton, 1e-8, 2));
  TAP_MUST(weft_newton_set_monitor(m.newton, count_step, &counted));
  tap_fails(solve_for(&m, "9 * x", "0", &b, &u), WEFT_ERROR_CONVERGENCE, "after 2 Newton steps",
            "running out of steps");
  tap_ok(counted == 1 + 2, "the monitor hears of each");
  TAP_MUST(weft_newton_set_limits(m.newton, 1e-8, 50));
  TAP_MUST(weft_solver_set_limits(m.solver, 1e-8, 3));
  tap_fails(weft_newton_solve(m.newton, b, u), WEFT_ERROR_CONVERGENCE, "step 1: no convergence: after 3 iterations",
            "a linear solve that fails");
  tap_ok(!weft_newton_solve(m.newton, (weft_span){0}, zeros(s)) && !steps_of(&m), "a residual of 0 takes no step");
  TAP_MUST(weft_fill(s->context, u, NAN));
  tap_fails(weft_newton_solve(m.newton, b, u), WEFT_ERROR_CONVERGENCE, "not finite", "a guess of NaN");
  tap_fails(weft_newton_set_limits(m.newton, 0, 1), WEFT_ERROR_ARGUMENT, "tolerance", "a tolerance of 0");
}

static void check_verdicts(const square *s) {
  weft_span b, u;
  model beyond = {.s = s, .g = bratu};
  build(&beyond, 1.0 / 8, "minres"); // the fold lies at 6.81
  tap_fails(weft_newton_solve(beyond.newton, (weft_span){0}, zeros(s)), WEFT_ERROR_CONVERGENCE, "",
            "a problem with no solution");
  static const double factors[] = {-1, 1e3, 1e12};
  for (int i = 0; i < 3; i++) {
    model wrong = {.s = s, .g = cube, .stiffness = factors[i]};
    build(&wrong, 1, "minres");
    warnings = 0;
    const weft_status status = solve_for(&wrong, "x * y", "x", &b, &u);
    tap_ok(status == WEFT_ERROR_CONVERGENCE || (!status && warnings), "a Jacobian %g times too large is not silent",
           factors[i]);
  }
  model noisy = {.s = s, .g = cube, .noise = 1e-2};
  double change = 0;
  build(&noisy, 1, "cg");
  warnings = 0;
  tap_ok(!solve_for(&noisy, "x * y", "0", &b, &u) && warnings == 1, "a noisy residual gets a warning");
  TAP_MUST(weft_newton_get_result(noisy.newton, NULL, NULL, NULL, &change));
  tap_ok(distance(s, u, parse("x * y")) < 3 * change && change < 1e-3, "and its last step measures the error");
}

static void check_all(weft_context *context) {
  const square s = open_square(context, create_mesh(4), 3, 1);
  TAP_MUST(weft_context_set_log(context, count_warning, NULL));
  check_solves(&s, cube, 1, "cg", "3 * x * y + x", "0", 6, "a mild problem");
  check_solves(&s, cube, 1, "gmres", "3 * x * y + x", "0", 6, "the same by GMRES");
  check_solves(&s, cube, 1, "cg", "2", "0", 7, "a constant solution");
  check_solves(&s, cube, 1, "cg", "0", "x", 7, "a solution of 0");
  check_solves(&s, cube, 1, "cg", "0", "3", 12, "the same from a constant guess");
  check_solves(&s, arctangent, 1e-6, "minres", "x - y", "5", 20, "a problem on which whole steps diverge");
  check_solves(&s, logarithm, 1e-4, "cg", "1 + x", "20", 12, "one whose first step has no residual");
  check_solves(&s, root, 1e-4, "cg", "1 + x", "40", 12, "one whose function refuses it");
  check_solves(&s, well, 0.02, "cg", "2 + x", "0", 15, "one whose first Jacobian is indefinite");
  check_limits(&s);
  check_verdicts(&s);
  release_kept();
}

int main(void) {
  tap_on_context("fallback", check_all);
  tap_on_context("cuda", check_all);
  return tap_done();
}
