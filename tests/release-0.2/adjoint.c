// Frozen: known functions, transposed solves and interrupts in release 0.2. The state solves -div(k grad u) +
// b . grad u = f for a field k, and an adjoint gives the derivative of (g, u) with respect to k.
#include "common.h"

#include <stdio.h>
#include <time.h>
#include <weft/function.h>

// clang-format off
WEFT_WITH_SOURCE(source,
WEFT_FUNCTION(conduct) {
  WEFT_FOREACH_POINT (q, n)
    WEFT_FOR (d, 2) out[0][d * n + q] = in[1][q] * in[0][d * n + q] * in[2][q];
  return 0;
}

WEFT_FUNCTION(sensitivity) {
  WEFT_FOREACH_POINT (q, n) WEFT_SUM(out[0][q], d, 2, -in[0][d * n + q] * in[1][d * n + q] * in[2][q]);
  return 0;
})
// clang-format on

static const char bubble[] = "x * (2 - x) * y * (1 - y)";

typedef struct {
  weft_space *space;
  weft_domain *cells;
  weft_operator *diffusion, *convection;
  weft_map *sum;
} level;

static level make_level(weft_mesh *mesh, int order, const weft_named_field *k) {
  weft_rules rules;
  TAP_MUST(weft_rules_choose(order, 5, &rules));
  NEW(weft_space, space, weft_space_create, context, mesh, WEFT_H1, order, 1);
  NEW(weft_domain, cells, weft_domain_create, space, NULL, rules);
  NEW(weft_function, law, weft_function_create, context, "conduct", source, conduct);
  NEW(weft_operator, diffusion, weft_domain_create_coupled_term, cells, cells, law, "grad u, k, dx, grad v", 1, k);
  NEW(weft_operator, convection, weft_domain_create_convection, cells, formula("3, 1"));
  NEW(weft_map, sum, weft_map_create_sum, 2, NULL, (weft_map *[]){as_map(diffusion), as_map(convection)});
  return (level){space, cells, diffusion, convection, sum};
}

// The load that gives the bubble, for k = 1 + x and b = sign (3, 1).
static weft_span load(const level *on, int sign) {
  char text[256];
  (void)snprintf(text, sizeof text,
                 "2 * (1 + x) * (x * (2 - x) + y * (1 - y)) + (3 * %d - 1) * (2 - 2 * x) * y * (1 - y)"
                 " + %d * x * (2 - x) * (1 - 2 * y)",
                 sign, sign);
  const weft_span b = interpolant(on->space, "0");
  TAP_MUST(weft_domain_add_load(on->cells, formula(text), b));
  return b;
}

static weft_solver *make_solver(weft_mesh *mesh, const level *fine, const level *coarse) {
  NEW(weft_region, walls, weft_region_create, mesh, WEFT_BOUNDARY, NULL);
  NEW(weft_operator, transfer, weft_space_create_transfer, coarse->space, fine->space);
  NEW(weft_solver, solver, weft_solver_create_from_map, fine->sum);
  TAP_MUST(weft_solver_set_option(solver, "method", "gmres"));
  TAP_MUST(weft_solver_fix_region(solver, fine->space, walls));
  TAP_MUST(weft_solver_add_map_level(solver, coarse->sum, as_map(transfer)));
  TAP_MUST(weft_solver_set_limits(solver, 1e-12, 1000));
  TAP_MUST(weft_solver_set_tolerances(solver, 1e-12, 0));
  return solver;
}

static void gradient(void) {
  weft_mesh *const mesh = strip(0);
  NEW(weft_space, design, weft_space_create, context, mesh, WEFT_L2, 1, 1);
  const weft_named_field k = {"k", design, interpolant(design, "1 + x")};
  const level fine = make_level(mesh, 4, &k), coarse = make_level(mesh, 2, &k);
  weft_solver *const solver = make_solver(mesh, &fine, &coarse);
  tap_succeeds(weft_operator_check_linear(fine.diffusion, WEFT_SYMMETRIC), "diffusion is symmetric");
  REFUSED(weft_operator_check_linear(fine.convection, WEFT_SYMMETRIC), "convection as symmetric");

  const weft_span f = load(&fine, 1), g = load(&fine, -1), u = zeros(f.length), z = zeros(f.length);
  TAP_MUST(weft_solver_solve(solver, f, u));
  check_field(fine.cells, u, bubble, "the state");
  TAP_MUST(weft_solver_solve_transpose(solver, g, z));
  check_field(fine.cells, z, bubble, "the adjoint");

  const weft_named_field adjoint = {"z", fine.space, z};
  const weft_span direction = interpolant(design, "y - x / 3");
  NEW(weft_domain, designs, weft_domain_create, design, NULL, (weft_rules){5, 5, 5});
  NEW(weft_function, product, weft_function_create, context, "sensitivity", source, sensitivity);
  NEW(weft_operator, derivative, weft_domain_create_coupled_term, fine.cells, designs, product, "grad u, grad z, dx, v",
      1, &adjoint);
  const double slope = pairing(direction, derivative, u), h = 1e-4;
  double objective[2];
  for (int side = 0; side < 2; side++) {
    TAP_MUST(weft_axpy(context, side ? -2 * h : h, direction, k.values));
    TAP_MUST(weft_operator_set_known(fine.diffusion, "k", k.values));
    TAP_MUST(weft_solver_solve(solver, f, u));
    objective[side] = dot(g, u);
  }
  tap_near((objective[0] - objective[1]) / (2 * h) / slope, 1, 1e-5, "the gradient, by differences");
  REFUSED(weft_operator_set_known(fine.diffusion, "z", k.values), "an unknown function");

  // Reversing the flow exchanges the two equations.
  TAP_MUST(weft_operator_set_known(fine.diffusion, "k", interpolant(design, "1 + x")));
  TAP_MUST(weft_map_set_weights(fine.sum, 2, (const double[]){1, -1}));
  TAP_MUST(weft_map_set_weights(coarse.sum, 2, (const double[]){1, -1}));
  NEW(weft_map, inverse, weft_map_create_inverse, solver);
  NEW(weft_map, reverse, weft_map_create_transpose, inverse);
  NEW(weft_region, walls, weft_region_create, mesh, WEFT_BOUNDARY, NULL);
  TAP_MUST(weft_space_interpolate(fine.space, walls, formula("0"), f));
  TAP_MUST(weft_map_apply(reverse, 0, f, u));
  check_field(fine.cells, u, bubble, "the transpose of an inverse, with new weights");
}

// The second difference along a line, which is slow for as long as the user is impatient.
static weft_status slow_difference(void *impatient, weft_span x, weft_span y) {
  weft_span x_head, x_tail, y_head, y_tail;
  if (*(int *)impatient) (void)nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
  TAP_MUST(weft_subspan(x, 0, x.length - 1, &x_head));
  TAP_MUST(weft_subspan(x, 1, x.length - 1, &x_tail));
  TAP_MUST(weft_subspan(y, 0, y.length - 1, &y_head));
  TAP_MUST(weft_subspan(y, 1, y.length - 1, &y_tail));
  TAP_MUST(weft_axpby(context, 2, x, 0, y));
  TAP_MUST(weft_axpy(context, -1, x_tail, y_head));
  return weft_axpy(context, -1, x_head, y_tail);
}

static int is_impatient(void *impatient) { return *(int *)impatient; }

static void interrupt(void) {
  enum { N = 200 };
  static int impatient;
  const weft_span b = zeros(N), x = zeros(N);
  NEW(weft_map, A, weft_map_create_callback, context, N, N, slow_difference, NULL, NULL, NULL, &impatient);
  NEW(weft_solver, solver, weft_solver_create_from_map, A);
  TAP_MUST(weft_solver_set_option(solver, "preconditioner", "none"));
  TAP_MUST(weft_solver_set_limits(solver, 1e-11, 10000));
  TAP_MUST(weft_fill(context, b, 2));
  TAP_MUST(weft_context_set_interrupt(context, is_impatient, &impatient));
  impatient = 1;
  tap_ok(weft_solver_solve(solver, b, x) == WEFT_ERROR_INTERRUPTED, "an interrupt");
  impatient = 0;
  TAP_MUST(weft_fill(context, x, 0));
  TAP_MUST(weft_solver_solve(solver, b, x));
  double parabola[N];
  for (int i = 0; i < N; i++) parabola[i] = (i + 1) * (N - i);
  check_values(x, parabola, 1e-8, "and a solve after it");
  tap_ok(weft_map_apply(A, WEFT_TRANSPOSE, x, b) == WEFT_ERROR_UNSUPPORTED, "a transpose that was not given");
}

int main(void) {
  run(gradient);
  run(interrupt);
  return tap_done();
}
