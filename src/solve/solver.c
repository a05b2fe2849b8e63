// The solver object: its constraints, levels and options.
#include "solver.h"

#include "kernels/algebra/vector.h"
#include <stdlib.h>
#include <string.h>

static void clear_solver(weft_map *map) {
  weft_solver *const solver = (weft_solver *)map;
  weft_krylov_clear(&solver->krylov);
  weft_coarse_clear(&solver->whole);
  for (int i = 0; i < WEFT_SOLVER_PARTS; i++) weft_release(solver->parts[i]);
}

static weft_status build_solver(weft_solver *solver, weft_map *map) {
  solver->components = 1;
  solver->method = &weft_cg;
  solver->restart = (int)fmin(fmax(0x1p26 / fmax((double)map->rows, 1), 63), WEFT_MOST_RESTART);
  solver->tolerances.relative = 1e-8;
  solver->max_iterations = 10000;
  WEFT_TRY(weft_work_begin(&solver->base.work));
  WEFT_TRY(weft_multigrid_create(map, &solver->multigrid));
  solver->parts[WEFT_SOLVER_MULTIGRID] = &solver->multigrid->map;
  solver->base.parts = solver->parts;
  solver->base.count = WEFT_SOLVER_PARTS;
  solver->map = map;
  solver->weights = solver->multigrid->levels->weights;
  solver->n = map->rows;
  return WEFT_OK;
}

weft_status weft_solver_create_from_map(weft_map *map, weft_solver **solver) {
  static const weft_map_kind kind = {.name = "a solver", .clear = clear_solver};
  weft_map *made = NULL;
  WEFT_REQUIRE_GIVEN(solver);
  *solver = NULL;
  WEFT_REQUIRE_GIVEN(map);
  WEFT_TRY(weft_map_create(map->work.context, &kind, sizeof(weft_solver), 0, NULL, &made));
  WEFT_TRY(weft_map_finish(&made, build_solver((weft_solver *)made, map)));
  *solver = (weft_solver *)made;
  return WEFT_OK;
}

weft_status weft_solver_create(weft_context *context, weft_operator *op, weft_solver **solver) {
  weft_map *map = NULL;
  WEFT_REQUIRE_GIVEN(solver);
  *solver = NULL;
  WEFT_REQUIRE_GIVEN(context);
  WEFT_REQUIRE_GIVEN(op);
  WEFT_TRY(weft_map_create_operator(op, &map));
  const weft_status status =
      map->work.context == context
          ? weft_solver_create_from_map(map, solver)
          : WEFT_FAIL(WEFT_ERROR_ARGUMENT, "the operator belongs to another context than the solver");
  weft_release(map);
  return status;
}

weft_status weft_solver_check_map(const weft_solver *solver, const weft_map *map, const char *role) {
  WEFT_REQUIRE(map->work.context == solver->base.work.context, "%s belongs to another context than the solver", role);
  WEFT_REQUIRE(map->rows == solver->n && map->columns == solver->n, "%s is %lld by %lld, for %lld unknowns", role,
               (long long)map->rows, (long long)map->columns, (long long)solver->n);
  return WEFT_OK;
}

static weft_status refuse_circle(const weft_solver *solver, const weft_map *map) {
  WEFT_REQUIRE(!weft_map_contains(map, &solver->base), "a map that is made from a solver cannot serve that solver");
  return WEFT_OK;
}

weft_status weft_solver_add_map_level(weft_solver *solver, weft_map *map, weft_map *prolongation) {
  WEFT_REQUIRE_GIVEN(solver);
  WEFT_REQUIRE_GIVEN(map);
  WEFT_REQUIRE_GIVEN(prolongation);
  WEFT_TRY(refuse_circle(solver, map));
  WEFT_TRY(refuse_circle(solver, prolongation));
  return weft_multigrid_add_level(solver->multigrid, map, prolongation);
}

// A version never falls, so the solver takes over that of the map which it drops.
static void choose_preconditioner(weft_solver *solver, weft_preconditioner preconditioner, weft_map *given) {
  weft_map *const dropped = solver->parts[WEFT_SOLVER_GIVEN];
  solver->base.changes += 1 + (dropped ? weft_map_version(dropped) : 0);
  solver->preconditioner = preconditioner;
  solver->parts[WEFT_SOLVER_GIVEN] = weft_retain(given);
  weft_release(dropped);
}

weft_status weft_solver_set_preconditioner(weft_solver *solver, weft_map *preconditioner) {
  WEFT_REQUIRE_GIVEN(solver);
  WEFT_REQUIRE_GIVEN(preconditioner);
  WEFT_TRY(weft_solver_check_map(solver, preconditioner, "the preconditioner"));
  WEFT_TRY(refuse_circle(solver, preconditioner));
  choose_preconditioner(solver, WEFT_GIVEN_MAP, preconditioner);
  return WEFT_OK;
}

weft_status weft_solver_add_level(weft_solver *solver, weft_operator *op, weft_operator *prolongation) {
  weft_map *map = NULL, *transfer = NULL;
  WEFT_REQUIRE_GIVEN(solver);
  WEFT_REQUIRE_GIVEN(op);
  WEFT_REQUIRE_GIVEN(prolongation);
  weft_status status = weft_map_create_operator(op, &map);
  if (!status) status = weft_map_create_operator(prolongation, &transfer);
  if (!status) status = weft_solver_add_map_level(solver, map, transfer);
  weft_release(transfer);
  weft_release(map);
  return status;
}

static weft_status note_fixing(weft_solver *solver) {
  WEFT_REQUIRE(!solver->mean_weights, "a solver fixes either unknowns or the mean, not both");
  solver->has_fixed = true;
  weft_solver_note_change(solver);
  return WEFT_OK;
}

// Fixes each of the unknowns in `blocks` equal blocks of the vector.
static weft_status fix(weft_work *work, weft_solver *solver, int64_t count, const int64_t *unknowns, int blocks) {
  const void *places = NULL;
  if (!count) return WEFT_OK;
  WEFT_TRY(weft_work_upload(work, WEFT_INT64, count, unknowns, &places));
  WEFT_TRY(note_fixing(solver));
  for (int i = 0; i < blocks; i++)
    WEFT_TRY(weft_work_scatter(work, count, places, NULL, solver->weights + i * (solver->n / blocks)));
  return WEFT_OK;
}

weft_status weft_solver_fix(weft_solver *solver, int64_t count, const int64_t *unknowns) {
  WEFT_REQUIRE_GIVEN(solver);
  WEFT_REQUIRE(count == 0 || (count > 0 && unknowns), "the unknowns to fix are NULL, or their count is negative");
  for (int64_t i = 0; i < count; i++)
    WEFT_REQUIRE(unknowns[i] >= 0 && unknowns[i] < solver->n, "entry %lld fixes unknown %lld, of only %lld",
                 (long long)i, (long long)unknowns[i], (long long)solver->n);
  weft_work work = {.context = solver->base.work.context};
  return weft_work_end(&work, fix(&work, solver, count, unknowns, 1));
}

static weft_status fix_region(weft_work *work, weft_solver *solver, const weft_space *space,
                              const weft_region *region) {
  int components = 0;
  int64_t total = 0, count = 0, *nodes = NULL;
  WEFT_TRY(weft_space_get_sizes(space, NULL, &components, &total));
  WEFT_REQUIRE(components * total == solver->n, "the space has %lld unknowns, but the operator has %lld",
               (long long)(components * total), (long long)solver->n);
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
  weft_work work = {.context = solver->base.work.context};
  return weft_work_end(&work, fix_region(&work, solver, space, region));
}

weft_status weft_solver_fix_like(weft_solver *solver, int64_t first, const weft_solver *other) {
  WEFT_REQUIRE_GIVEN(solver);
  WEFT_REQUIRE_GIVEN(other);
  WEFT_REQUIRE(other->base.work.context == solver->base.work.context, "the solvers belong to different contexts");
  WEFT_REQUIRE(first >= 0 && first <= solver->n - other->n, "%lld unknowns from %lld on do not lie among %lld",
               (long long)other->n, (long long)first, (long long)solver->n);
  if (!other->has_fixed) return WEFT_OK;
  WEFT_TRY(note_fixing(solver));
  return weft_work_mask(&solver->base.work, other->n, other->weights, solver->weights + first, solver->weights + first);
}

static weft_status fix_mean(weft_work *work, weft_solver *solver, weft_span weights) {
  const int64_t n = solver->n;
  double *given = NULL, sums[2], refused = 0;
  WEFT_REQUIRE(weights.length == n, "there are %lld weights for %lld unknowns", (long long)weights.length,
               (long long)n);
  WEFT_TRY(weft_work_borrow(work, weights, n, "the weights", &given));
  WEFT_TRY(weft_work_sum(&solver->base.work, n, given, sums));
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_check_positive, sums[0], solver->base.work.sums));
  WEFT_TRY(weft_work_read(work, solver->base.work.sums, 1, &refused));
  WEFT_REQUIRE(refused == 0, "the weights of a mean must have a positive sum");
  WEFT_TRY(weft_work_need(&solver->base.work, n, &solver->mean_weights));
  weft_solver_note_change(solver);
  return weft_work_combine(work, n, (weft_combination){.a = 1 / sums[0], .x = given}, solver->mean_weights);
}

weft_status weft_solver_fix_mean(weft_solver *solver, weft_span weights) {
  WEFT_REQUIRE_GIVEN(solver);
  WEFT_REQUIRE(!solver->has_fixed, "a solver fixes either unknowns or the mean, not both");
  weft_work work = {.context = solver->base.work.context};
  return weft_work_end(&work, fix_mean(&work, solver, weights));
}

static weft_status set_preconditioner(weft_solver *solver, const char *name) {
  static const char *const names[] = {
      [WEFT_MULTIGRID] = "multigrid", [WEFT_JACOBI] = "jacobi", [WEFT_UNPRECONDITIONED] = "none"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    if (strcmp(name, names[i]) != 0) continue;
    choose_preconditioner(solver, (weft_preconditioner)i, NULL);
    return WEFT_OK;
  }
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "the preconditioner is multigrid, jacobi or none, not \"%s\"", name);
}

static weft_status set_coarse(weft_solver *solver, const char *name) {
  static const char *const names[] = {[WEFT_COARSE_AUTO] = "auto",
                                      [WEFT_COARSE_DIRECT] = "direct",
                                      [WEFT_COARSE_AGGREGATION] = "aggregation",
                                      [WEFT_COARSE_ITERATIVE] = "iterative"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    if (strcmp(name, names[i]) != 0) continue;
    solver->multigrid->coarse.choice = (weft_coarse_choice)i;
    return WEFT_OK;
  }
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "the coarse solver is auto, direct, aggregation or iterative, not \"%s\"",
                   name);
}

static weft_status set_method(weft_solver *solver, const char *key) {
  static const weft_method *const methods[] = {&weft_cg, &weft_minres, &weft_gmres};
  for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
    if (strcmp(key, methods[i]->key) != 0) continue;
    solver->method = methods[i];
    return WEFT_OK;
  }
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "the method is cg, minres or gmres, not \"%s\"", key);
}

// Gives 0 for anything but a whole number from 1 to `most`.
static int parse_count(const char *text, int most) {
  char *end = NULL;
  const long count = strtol(text, &end, 10);
  return !*end && count > 0 && count <= most ? (int)count : 0;
}

static weft_status set_components(weft_solver *solver, const char *text) {
  const int components = parse_count(text, INT32_MAX);
  WEFT_REQUIRE(components && solver->n % components == 0,
               "the components must be a whole number that divides the %lld unknowns, not \"%s\"", (long long)solver->n,
               text);
  solver->components = components;
  return WEFT_OK;
}

static weft_status set_restart(weft_solver *solver, const char *text) {
  const int restart = parse_count(text, WEFT_MOST_RESTART);
  WEFT_REQUIRE(restart, "the restart must be a whole number from 1 to %d, not \"%s\"", WEFT_MOST_RESTART, text);
  solver->restart = restart;
  return WEFT_OK;
}

weft_status weft_solver_set_option(weft_solver *solver, const char *key, const char *value) {
  WEFT_REQUIRE_GIVEN(solver);
  WEFT_REQUIRE_GIVEN(key);
  WEFT_REQUIRE_GIVEN(value);
  weft_solver_note_change(solver);
  if (!strcmp(key, "method")) return set_method(solver, value);
  if (!strcmp(key, "preconditioner")) return set_preconditioner(solver, value);
  if (!strcmp(key, "coarse")) return set_coarse(solver, value);
  if (!strcmp(key, "restart")) return set_restart(solver, value);
  if (!strcmp(key, "components")) return set_components(solver, value);
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT,
                   "a solver has no option \"%s\", only method, preconditioner, coarse, restart and components", key);
}

weft_status weft_check_limits(double tolerance, int64_t max_iterations) {
  WEFT_REQUIRE(tolerance > 0 && tolerance <= 1, "the tolerance must be above 0 and at most 1, not %g", tolerance);
  WEFT_REQUIRE(max_iterations >= 0, "the most iterations cannot be %lld", (long long)max_iterations);
  return WEFT_OK;
}

weft_status weft_solver_set_limits(weft_solver *solver, double tolerance, int64_t max_iterations) {
  WEFT_REQUIRE_GIVEN(solver);
  WEFT_TRY(weft_check_limits(tolerance, max_iterations));
  solver->tolerances.relative = tolerance;
  solver->max_iterations = max_iterations;
  return WEFT_OK;
}

weft_status weft_solver_set_tolerances(weft_solver *solver, double relative_to_b, double absolute) {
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
