// Frozen: Newton's method, derived Jacobians and weft/matrix.h in release 0.2. A unit square of Saint Venant and
// Kirchhoff's material, with lambda = mu = 1, is stretched by half along x and is free to narrow.
#include "common.h"

#include <weft/matrix.h>

// clang-format off
WEFT_WITH_SOURCE(source,
WEFT_FUNCTION(kirchhoff) {
  WEFT_FOREACH_POINT (q, n) {
    const weft_matrix F = weft_matrix_shift(weft_matrix_load(2, in[0], q, n), 1);
    const weft_matrix C = weft_matrix_product(weft_matrix_transpose(F), F);
    const weft_matrix E = weft_matrix_sum(0.5, C, -0.5, weft_matrix_identity(2));
    const weft_matrix S = weft_matrix_shift(weft_matrix_scale(2, E), weft_matrix_trace(E));
    weft_matrix_store(weft_matrix_scale(in[1][q], weft_matrix_product(F, S)), out[0], q, n);
  }
  return 0;
})

WEFT_WITH_SOURCE(invariants_source,
WEFT_FUNCTION(invariants) {
  WEFT_FOREACH_POINT (q, n) {
    const weft_matrix A = weft_matrix_load(3, in[0], q, n);
    weft_matrix_store(weft_matrix_inverse(A), out[0], q, n);
    out[1][q] = weft_matrix_determinant(A);
    out[1][n + q] = weft_matrix_inner(weft_matrix_cofactors(A), A);
    out[1][2 * n + q] = A.at[0][A.size - 1];
  }
  return 0;
})
// clang-format on

static void pull(void) {
  TAP_MUST(weft_context_set_option(context, "jit", "lazy")); // compiles the material, and not Weft's own kernels
  const double corners[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0};
  const weft_vtk_list lists[] = {{9, 4, 1, (const int64_t[]){0, 1, 2, 3}, -1, NULL},
                                 {3, 2, 1, (const int64_t[]){0, 3}, 1, "left"},
                                 {3, 2, 1, (const int64_t[]){1, 2}, 2, "right"},
                                 {3, 2, 1, (const int64_t[]){0, 1}, 3, "bottom"}};
  NEW(weft_mesh, mesh, weft_mesh_create_from_vtk, 4, corners, 4, lists, 0);
  NEW(weft_function, material, weft_function_create, context, "kirchhoff", source, kirchhoff);
  NEW(weft_problem, problem, weft_problem_create, context, mesh);
  state(problem, (const char *const[][3]){{"physics", NULL, "none"},
                                          {"components", NULL, "2"},
                                          {"dirichlet", "right", "0.5, free"},
                                          {"dirichlet", "left", "0, free"},
                                          {"dirichlet", "bottom", "free, 0"},
                                          {"preconditioner", NULL, "jacobi"},
                                          {"tol", NULL, "1e-11"},
                                          {NULL}});
  TAP_MUST(weft_problem_add_term(problem, WEFT_CELLS, NULL, material, "grad u, dx, grad v",
                                 WEFT_NONLINEAR | WEFT_SYMMETRIC));
  weft_space *space;
  weft_domain *cells;
  TAP_MUST(weft_problem_get_space(problem, &space));
  TAP_MUST(weft_problem_get_domain(problem, &cells));
  const weft_span u = interpolant(space, "0"), x = interpolant(space, "x, 0");
  TAP_MUST(weft_problem_solve(problem, u));

  // The strains are 5/8 and -5/24, and the second Piola stress along x is 5/3.
  double forces[3][2];
  check_field(cells, u, "x / 2, (sqrt(7 / 12) - 1) * y", "the displacement");
  TAP_MUST(weft_problem_get_reactions(problem, u, 3, (double *)forces));
  tap_near_array(6, (double *)forces, (const double[]){2.5, 0, -2.5, 0, 0, 0}, 1e-9, "the forces of the supports");
  weft_newton *newton;
  int64_t steps = 0;
  TAP_MUST(weft_problem_get_newton(problem, &newton));
  TAP_MUST(weft_newton_get_result(newton, &steps, NULL, NULL, NULL));
  tap_ok(steps > 0, "Newton's steps");

  weft_operator *residual;
  TAP_MUST(weft_problem_get_operator(problem, &residual));
  NEW(weft_operator, tangent, weft_operator_create_jacobian, residual);
  TAP_MUST(weft_operator_linearize(tangent, u));
  tap_near(pairing(x, tangent, x), 5.0 / 3 + 1.5 * 1.5 * 3, 1e-9, "the tangent stiffness");
}

// Square roots, from x x = b with a Jacobian of one's own.
static weft_status square(void *user, weft_span x, weft_span y) {
  (void)user;
  return weft_multiply(context, x, x, y);
}
static weft_status take_slopes(void *slopes, weft_span x) { return weft_axpby(context, 2, x, 0, *(weft_span *)slopes); }
static weft_status give_slopes(void *slopes, weft_span y) { return weft_copy(context, *(weft_span *)slopes, y); }
static weft_status times_slopes(void *slopes, weft_span x, weft_span y) {
  return weft_multiply(context, *(weft_span *)slopes, x, y);
}
static void note_residual(void *latest, int64_t steps, double residual) {
  if (steps > 0) *(double *)latest = residual;
}

static void roots(void) {
  static weft_span slopes;
  static double latest;
  slopes = zeros(3), latest = NAN;
  NEW(weft_map, F, weft_map_create_callback, context, 3, 3, square, NULL, NULL, NULL, NULL);
  NEW(weft_map, J, weft_map_create_callback, context, 3, 3, times_slopes, times_slopes, give_slopes, NULL, &slopes);
  NEW(weft_solver, solver, weft_solver_create_from_map, J);
  TAP_MUST(weft_solver_set_option(solver, "method", "gmres"));
  NEW(weft_newton, newton, weft_newton_create, F, solver);
  TAP_MUST(weft_newton_set_linearize(newton, take_slopes, &slopes));
  TAP_MUST(weft_newton_set_monitor(newton, note_residual, &latest));
  TAP_MUST(weft_newton_set_limits(newton, 1e-11, 50));
  const weft_span x = zeros(3);
  TAP_MUST(weft_fill(context, x, 1));
  TAP_MUST(weft_newton_solve(newton, weft_host_span((const double[]){2, 9, 100}, 3), x));
  check_values(x, (const double[]){sqrt(2), 3, 10}, 1e-10, "square roots");
  tap_near(latest, 0, 1e-10, "the monitor");
  tap_ok(weft_newton_solve(newton, weft_host_span((const double[]){2, -9, 100}, 3), x) == WEFT_ERROR_CONVERGENCE,
         "none of a negative number");
}

static void matrices(void) {
  const double columns[9] = {1, 0, 0, 2, 4, 0, 6, 8, 2};
  const weft_span in = weft_host_span(columns, 9), out[] = {zeros(9), zeros(3)};
  NEW(weft_function, function, weft_function_create, context, "invariants", invariants_source, invariants);
  TAP_MUST(weft_function_apply(function, 1, 1, &in, 2, out));
  check_values(out[0], (const double[]){1, 0, 0, -0.5, 0.25, 0, -1, -1, 0.5}, 1e-15, "an inverse");
  check_values(out[1], (const double[]){8, 3 * 8, 6}, 1e-15, "a determinant, cofactors and an entry");
}

int main(void) {
  run_with("cpu", pull);
  run(roots);
  run(matrices);
  return tap_done();
}
