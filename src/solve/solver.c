// The solver object: its constraints, levels and options.
#include "solver.h"

#include "core/operator/operator.h"
#include <stdlib.h>
#include <string.h>

// A stale diagonal would mislead the verdict as well as the preconditioner.
static void note_update(void *user) { ((weft_solver *)user)->prepared = false; }

static void clear_solver(void *handle) {
  weft_solver *solver = handle;
  for (int i = 0; i < solver->count; i++) (void)weft_operator_unwatch(solver->levels[i].op, note_update, solver);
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
  WEFT_REQUIRE(op->context == solver->work.context && (!prolongation || prolongation->context == op->context),
               "the operator belongs to another context than the solver");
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
  WEFT_TRY(weft_operator_watch(op, note_update, solver));
  solver->levels[solver->count++] = level;
  solver->prepared = false;
  return WEFT_OK;
}

static weft_status build_solver(weft_solver *solver, weft_operator *op) {
  const int64_t scalars = 2 * (int64_t)WEFT_CG_SCALARS;
  solver->components = 1;
  solver->tolerances.relative = 1e-8;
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
  solver->components = components;
  return fix(work, solver, count, nodes, components);
}

weft_status weft_solver_fix_region(weft_solver *solver, const weft_space *space, const weft_region *region) {
  WEFT_REQUIRE_GIVEN(solver);
  WEFT_REQUIRE_GIVEN(space);
  WEFT_REQUIRE_GIVEN(region);
  weft_work work = {.context = solver->work.context};
  return weft_work_end(&work, fix_region(&work, solver, space, region));
}

static weft_status fix_mean(weft_work *work, weft_solver *solver, weft_span weights) {
  const int64_t n = solver->levels->n;
  double *given = NULL, sums[2], refused = 0;
  WEFT_REQUIRE(weights.length == n, "there are %lld weights for %lld unknowns", (long long)weights.length,
               (long long)n);
  WEFT_TRY(weft_work_borrow(work, weights, n, "the weights", &given));
  WEFT_TRY(weft_work_sum(&solver->work, n, given, sums));
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_check_positive, sums[0], solver->work.sums));
  WEFT_TRY(weft_work_read(work, solver->work.sums, 1, &refused));
  WEFT_REQUIRE(refused == 0, "the weights of a mean must have a positive sum");
  WEFT_TRY(need_vector(solver, n, &solver->mean_weights));
  solver->prepared = false;
  return weft_work_combine(work, n, (weft_combination){.a = 1 / sums[0], .x = given}, solver->mean_weights);
}

weft_status weft_solver_fix_mean(weft_solver *solver, weft_span weights) {
  WEFT_REQUIRE_GIVEN(solver);
  WEFT_REQUIRE(!solver->has_fixed, "a solver fixes either unknowns or the mean, not both");
  weft_work work = {.context = solver->work.context};
  return weft_work_end(&work, fix_mean(&work, solver, weights));
}

static weft_status set_preconditioner(weft_solver *solver, const char *name) {
  static const char *const names[] = {
      [WEFT_MULTIGRID] = "multigrid", [WEFT_JACOBI] = "jacobi", [WEFT_UNPRECONDITIONED] = "none"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    if (strcmp(name, names[i]) != 0) continue;
    solver->preconditioner = (weft_preconditioner)i;
    solver->prepared = false;
    return WEFT_OK;
  }
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "the preconditioner is multigrid, jacobi or none, not \"%s\"", name);
}

static weft_status set_components(weft_solver *solver, const char *text) {
  char *end = NULL;
  const long components = strtol(text, &end, 10);
  WEFT_REQUIRE(!*end && components > 0 && components <= INT32_MAX && solver->levels->n % components == 0,
               "the components must be a whole number that divides the %lld unknowns, not \"%s\"",
               (long long)solver->levels->n, text);
  solver->components = (int)components;
  solver->prepared = false;
  return WEFT_OK;
}

weft_status weft_solver_set_option(weft_solver *solver, const char *key, const char *value) {
  WEFT_REQUIRE_GIVEN(solver);
  WEFT_REQUIRE_GIVEN(key);
  WEFT_REQUIRE_GIVEN(value);
  if (!strcmp(key, "preconditioner")) return set_preconditioner(solver, value);
  if (!strcmp(key, "components")) return set_components(solver, value);
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "a solver has no option \"%s\", only \"preconditioner\" and \"components\"",
                   key);
}

weft_status weft_solver_set_limits(weft_solver *solver, double tolerance, int64_t max_iterations) {
  WEFT_REQUIRE_GIVEN(solver);
  WEFT_REQUIRE(tolerance > 0 && tolerance <= 1, "the tolerance must be above 0 and at most 1, not %g", tolerance);
  WEFT_REQUIRE(max_iterations >= 0, "the most iterations cannot be %lld", (long long)max_iterations);
  solver->tolerances.relative = tolerance;
  solver->max_iterations = max_iterations;
  return WEFT_OK;
}

weft_status weft_solver_set_tolerances(weft_solver *solver, double absolute, double relative_to_b) {
  WEFT_REQUIRE_GIVEN(solver);
  WEFT_REQUIRE(absolute >= 0 && isfinite(absolute), "the absolute tolerance must be finite and at least 0, not %g",
               absolute);
  WEFT_REQUIRE(relative_to_b >= 0 && relative_to_b <= 1, "the tolerance relative to b must be from 0 to 1, not %g",
               relative_to_b);
  solver->tolerances.absolute = absolute;
  solver->tolerances.relative_to_b = relative_to_b;
  return WEFT_OK;
}

weft_status weft_solver_set_monitor(weft_solver *solver, weft_monitor monitor, void *user) {
  WEFT_REQUIRE_GIVEN(solver);
  solver->monitor = monitor;
  solver->user = user;
  return WEFT_OK;
}

// The verdict needs weights even where no preconditioner does. An operator may then have no diagonal, or zeros in it,
// and the mean of its diagonal, which noise estimates, stands in.
static weft_status weigh_unpreconditioned(weft_solver *solver) {
  const weft_work *work = &solver->work;
  const weft_level *level = solver->levels;
  double square = 0, energy = 0;
  const weft_status status = weft_levels_prepare(weft_first_levels(solver, 1));
  if (status != WEFT_ERROR_UNSUPPORTED && status != WEFT_ERROR_CONVERGENCE) return status;
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_vector_noise, level->n, level->weights, 0, solver->direction));
  WEFT_TRY(weft_level_apply(level, solver->direction, solver->product));
  WEFT_TRY(weft_work_dot(work, level->n, solver->direction, solver->direction, &square));
  WEFT_TRY(weft_work_dot(work, level->n, solver->direction, solver->product, &energy));
  const weft_combination uniform = {.shift = isnormal(square / energy) ? fabs(square / energy) : 1,
                                    .weights = level->weights};
  return weft_work_combine(work, level->n, uniform, level->weights);
}

static weft_status find_level_stiffness(weft_solver *solver) {
  const weft_work *work = &solver->work;
  const weft_level *level = solver->levels;
  const int64_t n = level->n / solver->components;
  solver->level_stiffness = 0;
  for (int c = 0; c < solver->components && !solver->mean_weights; c++) {
    double *const ones = solver->direction, count = 0, energy = 0;
    WEFT_TRY(weft_fill(work->context, weft_device_span(ones, level->n), 0));
    WEFT_TRY(
        weft_work_combine(work, n, (weft_combination){.shift = 1, .weights = level->weights + c * n}, ones + c * n));
    WEFT_TRY(weft_level_apply(level, ones, solver->product));
    WEFT_TRY(weft_work_dot(work, level->n, ones, ones, &count));
    WEFT_TRY(weft_work_dot(work, level->n, ones, solver->product, &energy));
    if (energy > 0 && (solver->level_stiffness == 0 || energy < solver->level_stiffness * count))
      solver->level_stiffness = energy / count;
  }
  return WEFT_OK;
}

weft_status weft_solver_prepare(weft_solver *solver) {
  WEFT_REQUIRE_GIVEN(solver);
  const bool multigrid = weft_preconditioner_in_use(solver) == WEFT_MULTIGRID;
  const int count = multigrid ? solver->count : 1;
  solver->prepared = false;
  WEFT_TRY(need_vector(solver, solver->levels->n, &solver->direction));
  WEFT_TRY(need_vector(solver, solver->levels->n, &solver->product));
  WEFT_TRY(need_vector(solver, solver->levels->n, &solver->earlier));
  WEFT_TRY(weft_fill(solver->work.context, weft_device_span(solver->earlier, solver->levels->n), 0));
  for (weft_level *level = solver->levels; level < solver->levels + count; level++) {
    double **const vectors[] = {&level->b, &level->x, &level->previous, &level->product};
    for (int i = 0; i < (multigrid ? 4 : 1); i++) WEFT_TRY(need_vector(solver, level->n, vectors[i]));
    WEFT_TRY(weft_operator_prepare(level->op, 0));
    if (level->prolongation) WEFT_TRY(weft_operator_prepare(level->prolongation, WEFT_ADD));
  }
  WEFT_TRY(weft_cg_prepare(&solver->work, solver->scalars));
  WEFT_TRY(solver->preconditioner == WEFT_UNPRECONDITIONED ? weigh_unpreconditioned(solver)
                                                           : weft_levels_prepare(weft_first_levels(solver, count)));
  WEFT_TRY(find_level_stiffness(solver));
  solver->prepared = true;
  return WEFT_OK;
}

weft_status weft_solver_get_result(const weft_solver *solver, int64_t *iterations, double *residual) {
  WEFT_REQUIRE_GIVEN(solver);
  if (iterations) *iterations = solver->iterations;
  if (residual) *residual = solver->accuracy.residual;
  return WEFT_OK;
}

weft_status weft_solver_get_accuracy(const weft_solver *solver, double *scaled_residual, double *true_residual,
                                     double *rounding_error) {
  WEFT_REQUIRE_GIVEN(solver);
  if (scaled_residual) *scaled_residual = solver->accuracy.scaled_residual;
  if (true_residual) *true_residual = solver->accuracy.true_residual;
  if (rounding_error) *rounding_error = solver->accuracy.rounding_error;
  return WEFT_OK;
}
