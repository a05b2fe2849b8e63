// The solver object: its constraints, levels and options, and the start and end of a solve.
#include "solver.h"

#include <string.h>

// Quadrature and curved faces leave some imbalance in data that balance exactly. More than this share is a mistake.
static const double allowed_imbalance = 0.01;

// Rounding leaves less than this in any problem that double precision can solve.
static const double allowed_true_residual = 0.01;

static void clear_solver(void *handle) {
  weft_solver *solver = handle;
  weft_work_end(&solver->work, WEFT_OK);
  weft_release(solver->work.context);
}

static weft_status need_vector(weft_solver *solver, int64_t length, double **vector) {
  return *vector ? WEFT_OK : weft_work_vector(&solver->work, length, vector);
}

static weft_status append_level(weft_solver *solver, weft_operator *op, weft_operator *prolongation) {
  weft_level level = {.op = op, .prolongation = prolongation};
  int64_t rows = 0, columns = 0;
  WEFT_REQUIRE(solver->count < WEFT_MAX_LEVELS, "a solver has at most %d levels", WEFT_MAX_LEVELS);
  WEFT_TRY(weft_operator_get_sizes(op, &rows, &level.n));
  WEFT_REQUIRE(rows == level.n, "a solver needs a square operator, not one of %lld by %lld", (long long)rows,
               (long long)level.n);
  if (prolongation) {
    const int64_t above = solver->levels[solver->count - 1].n;
    WEFT_TRY(weft_operator_get_sizes(prolongation, &rows, &columns));
    WEFT_REQUIRE(rows == above && columns == level.n, "the prolongation is %lld by %lld instead of %lld by %lld",
                 (long long)rows, (long long)columns, (long long)above, (long long)level.n);
    WEFT_TRY(weft_work_hold(&solver->work, weft_retain(prolongation)));
  }
  WEFT_TRY(weft_work_hold(&solver->work, weft_retain(op)));
  WEFT_TRY(need_vector(solver, level.n, &level.weights));
  WEFT_TRY(weft_fill(solver->work.context, weft_device_span(level.weights, level.n), 1));
  solver->levels[solver->count++] = level;
  solver->prepared = false;
  return WEFT_OK;
}

static weft_status build_solver(weft_solver *solver, weft_operator *op) {
  const int64_t scalars = 2 * (int64_t)WEFT_CG_SCALARS;
  solver->tolerance = 1e-8;
  solver->max_iterations = 10000;
  WEFT_TRY(weft_work_begin(&solver->work));
  WEFT_TRY(need_vector(solver, scalars, &solver->scalars));
  solver->inner_scalars = solver->scalars + WEFT_CG_SCALARS;
  WEFT_TRY(weft_fill(solver->work.context, weft_device_span(solver->scalars, scalars), 0));
  return append_level(solver, op, NULL);
}

weft_status weft_solver_create(weft_context *context, weft_operator *op, weft_solver **solver) {
  WEFT_REQUIRE_GIVEN(solver);
  *solver = NULL;
  WEFT_REQUIRE_GIVEN(context);
  WEFT_REQUIRE_GIVEN(op);
  weft_solver *made = weft_object_create(sizeof *made, clear_solver);
  if (!made) return WEFT_ERROR_MEMORY;
  made->work.context = weft_retain(context);
  const weft_status status = build_solver(made, op);
  if (status) weft_release(made);
  else *solver = made;
  return status;
}

weft_status weft_solver_add_level(weft_solver *solver, weft_operator *op, weft_operator *prolongation) {
  WEFT_REQUIRE_GIVEN(solver);
  WEFT_REQUIRE_GIVEN(op);
  WEFT_REQUIRE_GIVEN(prolongation);
  return append_level(solver, op, prolongation);
}

// Fixes each of the unknowns in `blocks` equal blocks of the vector.
static weft_status fix(weft_work *work, weft_solver *solver, int64_t count, const int64_t *unknowns, int blocks) {
  const weft_level *level = solver->levels;
  const void *places = NULL;
  if (!count) return WEFT_OK;
  WEFT_REQUIRE(!solver->mean_weights, "a solver fixes either unknowns or the mean, not both");
  WEFT_TRY(weft_work_upload(work, WEFT_INT64, count, unknowns, &places));
  solver->has_fixed = true;
  solver->prepared = false;
  for (int i = 0; i < blocks; i++)
    WEFT_TRY(weft_work_scatter(work, count, places, NULL, level->weights + i * (level->n / blocks)));
  return WEFT_OK;
}

weft_status weft_solver_fix(weft_solver *solver, int64_t count, const int64_t *unknowns) {
  WEFT_REQUIRE_GIVEN(solver);
  WEFT_REQUIRE(count == 0 || (count > 0 && unknowns), "the unknowns to fix are NULL, or their count is negative");
  for (int64_t i = 0; i < count; i++)
    WEFT_REQUIRE(unknowns[i] >= 0 && unknowns[i] < solver->levels->n, "entry %lld fixes unknown %lld, of only %lld",
                 (long long)i, (long long)unknowns[i], (long long)solver->levels->n);
  weft_work work = {.context = solver->work.context};
  return weft_work_end(&work, fix(&work, solver, count, unknowns, 1));
}

static weft_status fix_region(weft_work *work, weft_solver *solver, const weft_space *space,
                              const weft_region *region) {
  int components = 0;
  int64_t total = 0, count = 0, *nodes = NULL;
  WEFT_TRY(weft_space_get_sizes(space, NULL, &components, &total));
  WEFT_REQUIRE(components * total == solver->levels->n, "the space has %lld unknowns, but the operator has %lld",
               (long long)(components * total), (long long)solver->levels->n);
  WEFT_TRY(weft_space_get_nodes(space, region, &count, NULL, NULL));
  WEFT_TRY(WEFT_WORK_NEW(work, nodes, count));
  WEFT_TRY(weft_space_get_nodes(space, region, &count, nodes, NULL));
  return fix(work, solver, count, nodes, components);
}

weft_status weft_solver_fix_region(weft_solver *solver, const weft_space *space, const weft_region *region) {
  WEFT_REQUIRE_GIVEN(solver);
  WEFT_REQUIRE_GIVEN(space);
  WEFT_REQUIRE_GIVEN(region);
  weft_work work = {.context = solver->work.context};
  return weft_work_end(&work, fix_region(&work, solver, space, region));
}

weft_status weft_solver_fix_mean(weft_solver *solver, weft_span weights) {
  WEFT_REQUIRE_GIVEN(solver);
  WEFT_REQUIRE(!solver->has_fixed, "a solver fixes either unknowns or the mean, not both");
  const int64_t n = solver->levels->n;
  double *copy = NULL, sums[2];
  WEFT_REQUIRE(weights.length == n, "there are %lld weights for %lld unknowns", (long long)weights.length,
               (long long)n);
  WEFT_TRY(need_vector(solver, n, &copy));
  WEFT_TRY(weft_copy(solver->work.context, weights, weft_device_span(copy, n)));
  WEFT_TRY(weft_work_sum(&solver->work, n, copy, sums));
  WEFT_REQUIRE((sums[0] > 0 && isfinite(sums[0])) || weft_is_dry_run(solver->work.context),
               "the weights of a mean must have a positive sum");
  WEFT_TRY(weft_work_combine(&solver->work, n, (weft_combination){.a = 1 / sums[0], .x = copy}, copy));
  solver->mean_weights = copy;
  solver->prepared = false;
  return WEFT_OK;
}

weft_status weft_solver_set_option(weft_solver *solver, const char *key, const char *value) {
  static const char *const names[] = {
      [WEFT_MULTIGRID] = "multigrid", [WEFT_JACOBI] = "jacobi", [WEFT_UNPRECONDITIONED] = "none"};
  WEFT_REQUIRE_GIVEN(solver);
  WEFT_REQUIRE_GIVEN(key);
  WEFT_REQUIRE_GIVEN(value);
  WEFT_REQUIRE(!strcmp(key, "preconditioner"), "a solver has no option \"%s\", only \"preconditioner\"", key);
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    if (strcmp(value, names[i]) != 0) continue;
    solver->preconditioner = (weft_preconditioner)i;
    solver->prepared = false;
    return WEFT_OK;
  }
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "the preconditioner is multigrid, jacobi or none, not \"%s\"", value);
}

weft_status weft_solver_set_limits(weft_solver *solver, double tolerance, int64_t max_iterations) {
  WEFT_REQUIRE_GIVEN(solver);
  WEFT_REQUIRE(tolerance > 0 && tolerance <= 1, "the tolerance must be above 0 and at most 1, not %g", tolerance);
  WEFT_REQUIRE(max_iterations >= 0, "the most iterations cannot be %lld", (long long)max_iterations);
  solver->tolerance = tolerance;
  solver->max_iterations = max_iterations;
  return WEFT_OK;
}

weft_status weft_solver_set_monitor(weft_solver *solver, weft_monitor monitor, void *user) {
  WEFT_REQUIRE_GIVEN(solver);
  solver->monitor = monitor;
  solver->user = user;
  return WEFT_OK;
}

static weft_preconditioner preconditioner_in_use(const weft_solver *solver) {
  return solver->preconditioner == WEFT_MULTIGRID && solver->count == 1 ? WEFT_JACOBI : solver->preconditioner;
}

weft_status weft_solver_prepare(weft_solver *solver) {
  WEFT_REQUIRE_GIVEN(solver);
  const bool multigrid = preconditioner_in_use(solver) == WEFT_MULTIGRID;
  const int count = multigrid ? solver->count : 1;
  solver->prepared = false;
  WEFT_TRY(need_vector(solver, solver->levels->n, &solver->direction));
  WEFT_TRY(need_vector(solver, solver->levels->n, &solver->product));
  for (weft_level *level = solver->levels; level < solver->levels + count; level++) {
    double **const vectors[] = {&level->b, &level->x, &level->previous, &level->product};
    for (int i = 0; i < (multigrid ? 4 : 1); i++) WEFT_TRY(need_vector(solver, level->n, vectors[i]));
    WEFT_TRY(weft_operator_prepare(level->op, 0));
    if (level->prolongation) WEFT_TRY(weft_operator_prepare(level->prolongation, WEFT_ADD));
  }
  if (solver->preconditioner != WEFT_UNPRECONDITIONED) WEFT_TRY(weft_levels_prepare(solver, count));
  solver->prepared = true;
  return WEFT_OK;
}

// Takes out of the residual the constant source that no solution could balance.
static weft_status balance(const weft_solver *solver, const double *b) {
  const weft_level *level = solver->levels;
  double sums[2];
  WEFT_TRY(weft_work_sum(&solver->work, level->n, b, sums));
  WEFT_REQUIRE(!(fabs(sums[0]) > allowed_imbalance * sums[1]),
               "the problem is singular and has no solution: with nothing fixed its sources must add up to 0, but they "
               "add up to %g",
               sums[0]);
  WEFT_TRY(weft_work_sum(&solver->work, level->n, level->b, sums));
  const weft_combination balanced = {.a = 1, .x = level->b, .b = -sums[0], .y = solver->mean_weights};
  return weft_work_combine(&solver->work, level->n, balanced, level->b);
}

static weft_status remove_mean(const weft_solver *solver, double *x) {
  double mean = 0;
  WEFT_TRY(weft_work_dot(&solver->work, solver->levels->n, solver->mean_weights, x, &mean));
  return weft_work_combine(&solver->work, solver->levels->n, (weft_combination){.a = 1, .x = x, .shift = -mean}, x);
}

static weft_status explain_failure(const weft_solver *solver, int outcome) {
  const long long iterations = solver->iterations;
  if (outcome == WEFT_CG_EXHAUSTED)
    return WEFT_FAIL(WEFT_ERROR_CONVERGENCE, "no convergence: after %lld iterations the residual is %.3g, not %.3g%s",
                     iterations, solver->residual, solver->tolerance,
                     solver->residual > 1e3 ? "; the operator may be singular" : "");
  return WEFT_FAIL(WEFT_ERROR_CONVERGENCE, "conjugate gradients broke down after %lld iterations: %s", iterations,
                   outcome == WEFT_CG_INDEFINITE
                       ? "the operator is singular or not positive definite"
                       : "a value is not finite or too large to square, or the operator is singular");
}

// Sets the first level's b to b - A x, and to 0 at fixed unknowns.
static weft_status find_residual(const weft_solver *solver, const double *b, const double *x) {
  const weft_level *level = solver->levels;
  const weft_combination difference = {
      .a = 1, .x = b, .b = -1, .y = level->b, .weights = solver->has_fixed ? level->weights : NULL};
  WEFT_TRY(weft_level_apply(level, x, level->b));
  WEFT_TRY(weft_work_combine(&solver->work, level->n, difference, level->b));
  return solver->mean_weights ? balance(solver, b) : WEFT_OK;
}

// The recurrence also reaches its tolerance when squares underflow, and when rounding lets x grow without bound in the
// null space of a singular operator. If x has not grown, a large residual only means that the guess was already right.
static weft_status verify(const weft_cg *cg, const double *b, double guess_squared) {
  const weft_solver *solver = cg->solver;
  const weft_level *level = cg->level;
  const double first_squared = cg->seen[WEFT_CG_FIRST_RR];
  double sums[2] = {0, 0}, squared = 0;
  if (first_squared < 1e-240) {
    WEFT_TRY(weft_work_sum(&solver->work, level->n, level->b, sums));
    return sums[1] == 0 ? WEFT_OK : WEFT_FAIL(WEFT_ERROR_CONVERGENCE, "the data are too small to square; rescale them");
  }
  WEFT_TRY(weft_work_dot(&solver->work, level->n, cg->x, cg->x, &squared));
  if (squared < 1e12 * guess_squared) return WEFT_OK;
  WEFT_TRY(find_residual(solver, b, cg->x));
  WEFT_TRY(weft_work_dot(&solver->work, level->n, level->b, level->b, &squared));
  const double residual = sqrt(squared / first_squared);
  if (residual <= fmax(2 * solver->tolerance, allowed_true_residual)) return WEFT_OK;
  return WEFT_FAIL(WEFT_ERROR_CONVERGENCE,
                   "the operator is singular, or nearly so: the iteration ended with a true residual of %.3g; is every "
                   "part of the mesh held?",
                   residual);
}

static weft_status solve(weft_work *work, weft_solver *solver, weft_span b, weft_span x) {
  const weft_level *level = solver->levels;
  double *load = NULL, *solution = NULL, guess_squared = 0;
  WEFT_TRY(weft_work_borrow(work, b, level->n, "b", &load));
  WEFT_TRY(weft_work_borrow(work, x, level->n, "x", &solution));
  WEFT_REQUIRE(b.data != x.data || !level->n, "b and x are the same vector");
  if (!solver->prepared) WEFT_TRY(weft_solver_prepare(solver));
  WEFT_TRY(weft_work_dot(&solver->work, level->n, solution, solution, &guess_squared));
  WEFT_TRY(find_residual(solver, load, solution));

  weft_cg cg = {.solver = solver,
                .level = level,
                .preconditioner = preconditioner_in_use(solver),
                .tolerance = solver->tolerance,
                .max_iterations = solver->max_iterations,
                .x = solution,
                .p = solver->direction,
                .q = solver->product,
                .scalars = solver->scalars};
  WEFT_TRY(weft_cg_start(&cg));
  WEFT_TRY(weft_cg_finish(&cg, solver->monitor, solver->user));
  solver->iterations = (int64_t)cg.seen[WEFT_CG_ITERATIONS];
  solver->residual = weft_cg_relative_residual(&cg);
  if (solver->mean_weights) WEFT_TRY(remove_mean(solver, solution));
  WEFT_TRY(weft_work_return(work, solution, x));
  const int outcome = (int)cg.seen[WEFT_CG_OUTCOME];
  return outcome == WEFT_CG_CONVERGED ? verify(&cg, load, guess_squared) : explain_failure(solver, outcome);
}

weft_status weft_solver_solve(weft_solver *solver, weft_span b, weft_span x) {
  WEFT_REQUIRE_GIVEN(solver);
  weft_work work = {.context = solver->work.context};
  solver->iterations = 0;
  solver->residual = 1;
  return weft_work_end(&work, solve(&work, solver, b, x));
}

weft_status weft_solver_get_result(const weft_solver *solver, int64_t *iterations, double *residual) {
  WEFT_REQUIRE_GIVEN(solver);
  if (iterations) *iterations = solver->iterations;
  if (residual) *residual = solver->residual;
  return WEFT_OK;
}
