// Tasks for weft/solve.h, on vectors of three entries.
#include "tests/fault/task.h"

enum { N = 3 };

static const double counting[2 * N] = {1, 2, 3, 4, 5, 6};

static weft_status use_vectors(job *j) {
  double values[N] = {1, 1, 1}, picked[1] = {0}, norm = 0;
  float rounded[N] = {0};
  const weft_span x = weft_host_span(counting, N), y = weft_host_span(values, N), one = weft_host_span(picked, 1);
  const weft_span floats = {rounded, N, WEFT_FLOAT32, WEFT_MEMORY_HOST};
  WEFT_TRY(weft_axpby(j->context, 2, x, -1, y));
  WEFT_TRY(weft_multiply(j->context, x, y, y));
  WEFT_TRY(weft_divide(j->context, y, x, y));
  WEFT_TRY(weft_scale(j->context, -2, y));
  PERSIST(weft_get_entries(j->context, y, weft_int32_span((int32_t[]){2}, 1, WEFT_MEMORY_HOST), one));
  PERSIST(weft_set_entries(j->context, y, weft_int64_span((int64_t[]){0}, 1, WEFT_MEMORY_HOST), one));
  PERSIST(weft_convert(j->context, y, floats));
  PERSIST(weft_norm(j->context, WEFT_NORM_1, floats, &norm));
  expect(j, norm, 26);
  return WEFT_OK;
}

static weft_status copy(void *context, weft_span x, weft_span y) { return weft_copy(context, x, y); }
static weft_status fill_with_ones(void *context, weft_span x) { return weft_fill(context, x, 1); }

// Expects the sum of the entries of A (1, 2, ...).
static weft_status expect_image(job *j, weft_map *map, int flags, int length, double expected) {
  double y[2 * N] = {0};
  PERSIST(weft_map_prepare(map, flags));
  PERSIST(weft_map_apply(map, flags, weft_host_span(counting, length), weft_host_span(y, length)));
  expect(j, sum_of(y, length), expected);
  return WEFT_OK;
}

// For D = diag(1, 2, 3), the system [D I; I 0] with the first unknown of each block fixed.
static weft_status use_system(job *j, weft_map *D, weft_map *identity, weft_solver *part, weft_map *cycle) {
  double x[2 * N] = {0};
  weft_map *system = NULL, *preconditioner = NULL;
  weft_solver *solver = NULL;
  MAKE(j, system, weft_map_create_block(2, 2, (weft_map *[]){D, identity, identity, NULL}, &system));
  WEFT_TRY(expect_image(j, system, WEFT_TRANSPOSE, 2 * N, 35));
  MAKE(j, preconditioner, weft_map_create_block(2, 2, (weft_map *[]){cycle, NULL, NULL, D}, &preconditioner));
  MAKE(j, solver, weft_solver_create_from_map(system, &solver));
  PERSIST(weft_solver_set_option(solver, "method", "minres"));
  PERSIST(weft_solver_set_preconditioner(solver, preconditioner));
  PERSIST(weft_solver_set_tolerances(solver, 1e-12, 0));
  for (int first = 0; first <= N; first += N) PERSIST(weft_solver_fix_like(solver, first, part));
  PERSIST(weft_solver_solve(solver, weft_host_span(counting, COUNT(x)), weft_host_span(x, COUNT(x))));
  expect(j, sum_of(x, COUNT(x)), 5 + 6 - 8 - 15);
  return WEFT_OK;
}

weft_status use_maps(job *j) {
  const int64_t first = 0;
  double diagonal[N] = {0};
  weft_map *D = NULL, *identity = NULL, *sum = NULL, *map = NULL, *turned = NULL, *cycle = NULL;
  weft_solver *solver = NULL;
  WEFT_TRY(use_vectors(j));
  MAKE(j, D, weft_map_create_diagonal(j->context, weft_host_span(counting, N), &D));
  MAKE(j, identity,
       weft_map_create_callback(j->context, N, N, copy, copy, fill_with_ones, NULL, j->context, &identity));
  MAKE(j, sum, weft_map_create_sum(2, NULL, (weft_map *[]){D, identity}, &sum));
  PERSIST(weft_map_set_weights(sum, 2, (double[]){2, -1}));
  MAKE(j, map, weft_map_create_product(3, (weft_map *[]){sum, identity, D}, &map));
  MAKE(j, turned, weft_map_create_transpose(map, &turned));
  WEFT_TRY(expect_image(j, turned, 0, N, 58));
  MAKE(j, map, weft_map_create_constrained(sum, weft_int64_span(&first, 1, WEFT_MEMORY_HOST), &map));
  WEFT_TRY(expect_image(j, map, 0, N, 22));
  PERSIST(weft_map_diagonal(map, weft_host_span(diagonal, N)));
  expect(j, sum_of(diagonal, N), 9);

  MAKE(j, solver, weft_solver_create_from_map(D, &solver));
  PERSIST(weft_solver_fix(solver, 1, &first));
  PERSIST(weft_solver_add_map_level(solver, D, identity));
  PERSIST(weft_solver_set_limits(solver, 1e-12, 20));
  MAKE(j, map, weft_map_create_inverse(solver, &map));
  WEFT_TRY(expect_image(j, map, 0, N, N));
  MAKE(j, cycle, weft_map_create_preconditioner(solver, &cycle));
  return use_system(j, D, identity, solver, cycle);
}

// For F(x) = x^2, entry by entry.
typedef struct {
  weft_context *context;
  double slopes[N];
} squares;

static weft_status square(void *user, weft_span x, weft_span y) {
  return weft_multiply(((squares *)user)->context, x, x, y);
}

static weft_status apply_slopes(void *user, weft_span x, weft_span y) {
  squares *const s = user;
  return weft_multiply(s->context, weft_host_span(s->slopes, N), x, y);
}

static weft_status give_slopes(void *user, weft_span diagonal) {
  squares *const s = user;
  return weft_copy(s->context, weft_host_span(s->slopes, N), diagonal);
}

static weft_status find_slopes(void *user, weft_span x) {
  squares *const s = user;
  return weft_axpby(s->context, 2, x, 0, weft_host_span(s->slopes, N));
}

weft_status use_newton(job *j) {
  squares s = {j->context, {0}};
  double x[N] = {0.1, 0.1, 0.1};
  weft_map *residual = NULL, *jacobian = NULL;
  weft_solver *solver = NULL;
  weft_newton *newton = NULL;
  MAKE(j, residual, weft_map_create_callback(j->context, N, N, square, NULL, NULL, NULL, &s, &residual));
  MAKE(j, jacobian, weft_map_create_callback(j->context, N, N, apply_slopes, NULL, give_slopes, NULL, &s, &jacobian));
  MAKE(j, solver, weft_solver_create_from_map(jacobian, &solver));
  MAKE(j, newton, weft_newton_create(residual, solver, &newton));
  PERSIST(weft_newton_set_linearize(newton, find_slopes, &s));
  PERSIST(weft_newton_solve(newton, weft_host_span((double[N]){1, 4, 9}, N), weft_host_span(x, N)));
  expect(j, sum_of(x, N), 6);
  return WEFT_OK;
}
