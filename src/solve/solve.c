// One solve: runs a Krylov method, takes the norms that the verdict asks for, and does as it rules.
#include "solver.h"

#include "core/context.h"
#include "kernels/algebra/vector.h"

typedef struct {
  weft_solver *solver;
  const weft_work *work;
  int64_t n;
  const double *b;
  double *x;
  bool is_adjoint;
  weft_verdict verdict;
} solve_run;

static weft_status check_balance(const solve_run *run) {
  char message[WEFT_VERDICT_BYTES];
  double sums[2];
  WEFT_TRY(weft_work_sum(run->work, run->n, run->b, sums));
  WEFT_REQUIRE(weft_verdict_allows_imbalance(sums[0], sums[1], message), "%s", message);
  if (*message) weft_device_log(run->work->context->device, WEFT_LOG_WARNING, "%s", message);
  return WEFT_OK;
}

// Takes out of the residual the constant source that no solution could balance.
static weft_status balance(const solve_run *run) {
  double *const residual = run->solver->residual;
  double sums[2];
  WEFT_TRY(weft_work_sum(run->work, run->n, residual, sums));
  const weft_combination balanced = {.a = 1, .x = residual, .b = -sums[0], .y = run->solver->mean_weights};
  return weft_work_combine(run->work, run->n, balanced, residual);
}

static weft_status remove_mean(const weft_solver *solver, double *x) {
  double mean = 0;
  WEFT_TRY(weft_work_dot(&solver->base.work, solver->n, solver->mean_weights, x, &mean));
  return weft_work_combine(&solver->base.work, solver->n, (weft_combination){.a = 1, .x = x, .shift = -mean}, x);
}

// Sets the residual to b - A x, and to 0 at fixed unknowns. `energy` may be NULL, and so may an x of zeros.
static weft_status find_residual(const solve_run *run, const double *x, double *norm, double *energy) {
  const weft_solver *solver = run->solver;
  double *const r = solver->residual;
  const weft_combination difference = {
      .a = 1, .x = run->b, .b = -1, .y = x ? r : NULL, .weights = solver->has_fixed ? solver->weights : NULL};
  if (x) WEFT_TRY(weft_map_run(solver->map, 0, x, r));
  if (x && energy) WEFT_TRY(weft_work_dot(&solver->base.work, run->n, x, r, energy));
  WEFT_TRY(weft_work_combine(&solver->base.work, run->n, difference, r));
  if (solver->mean_weights) WEFT_TRY(balance(run));
  if (solver->blocks) return weft_solver_norm(solver, r, true, norm);
  WEFT_TRY(weft_work_dot(&solver->base.work, run->n, r, r, norm));
  *norm = sqrt(*norm);
  return WEFT_OK;
}

static weft_status gauge_truth(const solve_run *run, bool is_zero, weft_gauge *gauge) {
  double residual = 0, energy = 0;
  WEFT_TRY(find_residual(run, is_zero ? NULL : run->x, &residual, &energy));
  WEFT_TRY(weft_solver_gauge(run->solver, run->x, run->solver->residual, residual, false, gauge));
  gauge->energy = run->solver->method == &weft_cg ? energy : fabs(energy);
  return WEFT_OK;
}

// The residual of the fixed values alone.
static weft_status find_cold_residual(const solve_run *run, double *norm) {
  double *const cold = run->solver->direction;
  WEFT_TRY(weft_work_mask(run->work, run->n, run->solver->weights, run->x, cold));
  WEFT_TRY(weft_work_combine(run->work, run->n, (weft_combination){.a = 1, .x = run->x, .b = -1, .y = cold}, cold));
  return find_residual(run, cold, norm, NULL);
}

// Squares that underflow would pass for convergence.
static weft_status check_range(const solve_run *run, double residual) {
  double sums[2] = {0, 0};
  if (residual < 1e-120) WEFT_TRY(weft_work_sum(run->work, run->n, run->solver->residual, sums));
  if (sums[1] <= run->solver->tolerances.absolute) return WEFT_OK;
  return WEFT_FAIL(WEFT_ERROR_CONVERGENCE, "the data are too small to square; rescale them");
}

static weft_status begin(solve_run *run) {
  const weft_solver *solver = run->solver;
  weft_scales scales;
  weft_gauge guess;
  bool warm = false;
  if (solver->mean_weights && !run->is_adjoint) WEFT_TRY(check_balance(run));
  WEFT_TRY(weft_solver_find_scales(solver, run->x, run->b, &scales, &warm));
  if (warm && solver->has_fixed) WEFT_TRY(find_cold_residual(run, &scales.cold_residual));
  WEFT_TRY(gauge_truth(run, !warm && scales.guess_terms == 0 && scales.fixed_size == 0, &guess));
  if (!warm) scales.cold_residual = guess.residual;
  run->verdict = weft_verdict_begin(solver->tolerances, scales, guess);
  return check_range(run, guess.residual);
}

static weft_status explain_breakdown(const weft_krylov *krylov) {
  return WEFT_FAIL(WEFT_ERROR_CONVERGENCE, "%s broke down after %.0f iterations: %s", krylov->is.method->name,
                   krylov->seen[WEFT_KRYLOV_ITERATIONS],
                   weft_krylov_outcome(krylov) == WEFT_BROKEN_DOWN
                       ? krylov->is.method->breakdown
                       : "a value is not finite or too large to square, or the operator is singular or indefinite");
}

// Leaves `ended` false if the iterations run out.
static weft_status run_pass(solve_run *run, bool *ended) {
  weft_krylov *const krylov = &run->solver->krylov;
  const bool is_weighted = krylov->is.method == &weft_cg && krylov->is.jacobi;
  WEFT_TRY(weft_krylov_start(krylov, run->verdict.passes > 0, 0, run->verdict.target));
  for (;;) {
    weft_gauge now;
    WEFT_TRY(weft_solver_iterate_lightly(run->solver));
    WEFT_TRY(weft_krylov_finish(krylov));
    const int outcome = weft_krylov_outcome(krylov);
    run->solver->iterations = (int64_t)krylov->seen[WEFT_KRYLOV_ITERATIONS];
    if (outcome >= WEFT_BROKEN_DOWN) {
      run->verdict.accuracy.residual = weft_krylov_relative_residual(krylov);
      return explain_breakdown(krylov);
    }
    if (outcome == WEFT_EXHAUSTED && krylov->is.max_iterations < run->solver->max_iterations) {
      WEFT_TRY(weft_solver_end_trial(run->solver, run->verdict.target));
      continue;
    }
    WEFT_TRY(weft_solver_gauge(run->solver, run->x, krylov->is.residual, sqrt(krylov->seen[WEFT_KRYLOV_RR]),
                               is_weighted, &now));
    *ended = weft_verdict_ends_pass(&run->verdict, now);
    if (*ended || outcome == WEFT_EXHAUSTED) return WEFT_OK;
    WEFT_TRY(weft_krylov_resume(krylov, run->verdict.target));
  }
}

static weft_status run_passes(solve_run *run) {
  weft_verdict *verdict = &run->verdict;
  bool stands = false;
  WEFT_TRY(begin(run));
  for (weft_ruling ruling = WEFT_REFINE; ruling == WEFT_REFINE;) {
    weft_gauge truth;
    bool ended = false;
    WEFT_TRY(run_pass(run, &ended));
    WEFT_TRY(gauge_truth(run, false, &truth));
    if (!ended) {
      if (!verdict->passes) weft_verdict_note_truth(verdict, truth);
      stands = weft_verdict_survives_cut_off(verdict, run->solver->iterations);
      break;
    }
    ruling = weft_verdict_review(verdict, truth);
    stands = ruling == WEFT_SETTLED;
  }
  const char *const hint =
      run->solver->method == &weft_minres ? " (if the problem is indefinite, it may be singular at a resonance)" : "";
  if (!stands) return WEFT_FAIL(WEFT_ERROR_CONVERGENCE, "%s%s", verdict->message, hint);
  // A time loop hears of rounding once, and again when that has grown far worse.
  const double doubt = fmax(verdict->accuracy.rounding_error, verdict->accuracy.true_residual);
  if (!*verdict->message || doubt < 100 * run->solver->reported_doubt) return WEFT_OK;
  run->solver->reported_doubt = doubt;
  weft_device_log(run->solver->base.work.context->device, WEFT_LOG_WARNING, "%s", verdict->message);
  return WEFT_OK;
}

// After a failure, whose message this adds to. It compares y . A x with x . A y for two vectors of noise.
static weft_status suggest_gmres(const weft_solver *solver) {
  const weft_work *const work = &solver->base.work;
  double *const noise[2] = {solver->direction, solver->residual}, products[2], square = 0;
  for (int i = 0; i < 2; i++)
    WEFT_TRY(WEFT_LAUNCH(work->context, weft_vector_noise, solver->n, i, solver->weights, 0, noise[i]));
  for (int i = 0; i < 2; i++) {
    WEFT_TRY(weft_map_run(solver->map, 0, noise[i], solver->product));
    WEFT_TRY(weft_work_dot(work, solver->n, noise[!i], solver->product, &products[i]));
  }
  WEFT_TRY(weft_work_dot(work, solver->n, solver->product, solver->product, &square));
  if (!(fabs(products[0] - products[1]) > 1e-8 * sqrt(square))) return WEFT_ERROR_CONVERGENCE;
  return WEFT_FAIL(WEFT_ERROR_CONVERGENCE, "%s; the operator is not symmetric, and needs gmres", weft_last_error());
}

enum { MAP_PLACES = 2 + 2 * WEFT_MAX_LEVELS };

// The set-up of gmres holds only diagonals, which a transpose shares. So each map can give way to its transpose.
static weft_status run_transposed(weft_work *work, solve_run *run) {
  weft_solver *const solver = run->solver;
  weft_map **places[MAP_PLACES] = {&solver->map, &solver->krylov.is.map}, *maps[MAP_PLACES], *transposes[MAP_PLACES];
  int count = 2;
  for (weft_level *level = solver->multigrid->levels; level < solver->multigrid->levels + solver->multigrid->count;
       level++) {
    places[count++] = &level->map;
    if (level->krylov.is.map) places[count++] = &level->krylov.is.map;
  }
  for (int i = 0; i < count; i++) {
    maps[i] = *places[i];
    WEFT_TRY(weft_map_create_transpose(maps[i], &transposes[i]));
    WEFT_TRY(weft_work_hold(work, transposes[i]));
  }
  for (int i = 0; i < count; i++) *places[i] = transposes[i];
  const weft_status status = run_passes(run);
  for (int i = 0; i < count; i++) *places[i] = maps[i];
  return status;
}

static weft_status solve(weft_work *work, weft_solver *solver, bool is_adjoint, weft_span b, weft_span x) {
  double *load = NULL, *solution = NULL;
  WEFT_TRY(weft_work_borrow(work, b, solver->n, "b", &load));
  WEFT_TRY(weft_work_borrow(work, x, solver->n, "x", &solution));
  WEFT_REQUIRE(b.data != x.data || !solver->n, "b and x are the same vector");
  WEFT_TRY(weft_solver_refresh(solver));
  weft_krylov_setting *const is = &solver->krylov.is;
  is->x = solution;
  const bool on_trial = solver->may_factorise && solver->max_iterations > WEFT_TRIAL_ITERATIONS;
  is->max_iterations = on_trial ? WEFT_TRIAL_ITERATIONS : solver->max_iterations;
  is->monitor = solver->monitor;
  is->user = solver->user;
  solver->stays_light = weft_solver_starts_light(solver);
  solve_run run = {
      solver, &solver->base.work, solver->n, load, solution, is_adjoint, .verdict.accuracy = solver->accuracy};
  const weft_status status =
      is_adjoint && solver->method == &weft_gmres ? run_transposed(work, &run) : run_passes(&run);
  solver->accuracy = run.verdict.accuracy;
  if (status != WEFT_OK && status != WEFT_ERROR_CONVERGENCE) return status;
  if (solver->mean_weights) WEFT_TRY(remove_mean(solver, solution));
  WEFT_TRY(weft_work_return(work, solution, x));
  return status && solver->method != &weft_gmres ? suggest_gmres(solver) : status;
}

static weft_status solve_afresh(weft_solver *solver, bool is_adjoint, weft_span b, weft_span x) {
  WEFT_REQUIRE_GIVEN(solver);
  weft_work work = {.context = solver->base.work.context};
  solver->iterations = 0;
  solver->accuracy = (weft_accuracy){.residual = 1, .scaled_residual = 1, .true_residual = NAN};
  return weft_work_end(&work, solve(&work, solver, is_adjoint, b, x));
}

weft_status weft_solver_solve(weft_solver *solver, weft_span b, weft_span x) {
  return solve_afresh(solver, false, b, x);
}

weft_status weft_solver_solve_transpose(weft_solver *solver, weft_span b, weft_span x) {
  return solve_afresh(solver, true, b, x);
}
