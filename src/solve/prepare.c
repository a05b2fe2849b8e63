// A solver's set-up: its weights, its preconditioner, and the scales by which a solve is judged.
#include "hiptmair.h"
#include "solver.h"

static bool tries_multigrid(const weft_solver *solver) {
  const weft_coarse *const coarse = &solver->multigrid->coarse;
  const bool serves_alone = solver->method == &weft_cg && (coarse->stands_alone || coarse->choice != WEFT_COARSE_AUTO);
  return solver->preconditioner == WEFT_MULTIGRID && (solver->multigrid->count > 1 || serves_alone);
}

static weft_preconditioner preconditioner_in_use(const weft_solver *solver) {
  const bool has_cycle = solver->multigrid->count > 1 || solver->multigrid->coarse.inverse;
  return solver->preconditioner == WEFT_MULTIGRID && !has_cycle ? WEFT_JACOBI : solver->preconditioner;
}

// The verdict needs weights even where no preconditioner does.
static weft_status weigh(const weft_solver *solver) {
  const weft_level level = {.map = solver->map,
                            .n = solver->n,
                            .weights = solver->weights,
                            .b = solver->residual,
                            .x = solver->direction,
                            .previous = solver->earlier,
                            .product = solver->product};
  const bool only_judges = solver->preconditioner > WEFT_JACOBI;
  if (solver->method == &weft_cg) {
    const weft_status status = weft_level_weigh(&solver->base.work, &level, WEFT_DEFINITE_DIAGONAL, false);
    if (!only_judges || (status != WEFT_ERROR_UNSUPPORTED && status != WEFT_ERROR_CONVERGENCE)) return status;
  }
  return weft_level_weigh(&solver->base.work, &level, only_judges ? WEFT_ANY_MAP : WEFT_ANY_DIAGONAL, false);
}

static weft_status explain_need_of_diagonal(weft_status status) {
  if (status != WEFT_ERROR_UNSUPPORTED) return status;
  return WEFT_FAIL(status, "%s; jacobi and multigrid need the diagonal, so choose another preconditioner, or none",
                   weft_last_error());
}

// Before any of them runs, so that kernels which compile in the background do so side by side.
static weft_status prepare_maps(const weft_solver *solver) {
  const weft_multigrid *const multigrid = solver->multigrid;
  WEFT_TRY(weft_map_prepare(solver->map, 0));
  for (int i = 1; i < multigrid->count && tries_multigrid(solver); i++) {
    WEFT_TRY(weft_map_prepare(multigrid->levels[i].prolongation, WEFT_TRANSPOSE));
    WEFT_TRY(weft_map_prepare(multigrid->levels[i].map, 0));
    WEFT_TRY(weft_map_prepare(multigrid->levels[i].prolongation, 0));
  }
  return WEFT_OK;
}

static weft_status prepare_multigrid(const weft_solver *solver) {
  const weft_cycle cycle = solver->method == &weft_gmres    ? WEFT_GENERAL_CYCLE
                           : solver->method == &weft_minres ? WEFT_INDEFINITE_CYCLE
                                                            : WEFT_DEFINITE_CYCLE;
  solver->multigrid->levels->b = solver->residual;
  solver->multigrid->levels->x = solver->direction;
  return weft_multigrid_prepare(solver->multigrid, cycle, solver->mean_weights != NULL);
}

static weft_status find_level_stiffness(weft_solver *solver) {
  const weft_work *work = &solver->base.work;
  const weft_level *const finest = solver->multigrid->levels;
  if (finest->hiptmair) return weft_hiptmair_find_stiffness(work, finest, solver->product, &solver->level_stiffness);
  solver->level_stiffness = 0;
  for (int c = 0; c < weft_count_stretches(solver) && !solver->mean_weights; c++) {
    const weft_stretch part = weft_solver_stretch(solver, c);
    double *const ones = solver->direction, count = 0, energy = 0;
    WEFT_TRY(weft_fill(work->context, weft_device_span(ones, solver->n), 0));
    WEFT_TRY(weft_work_combine(work, part.n, (weft_combination){.shift = 1, .weights = solver->weights + part.first},
                               ones + part.first));
    WEFT_TRY(weft_map_run(solver->map, 0, ones, solver->product));
    WEFT_TRY(weft_work_dot(work, solver->n, ones, ones, &count));
    WEFT_TRY(weft_work_dot(work, solver->n, ones, solver->product, &energy));
    if (solver->method != &weft_cg) energy = fabs(energy) / part.unit / part.unit;
    if (energy > 0 && (solver->level_stiffness == 0 || energy < solver->level_stiffness * count))
      solver->level_stiffness = energy / count;
  }
  return WEFT_OK;
}

static weft_status find_softness(weft_solver *solver) {
  const weft_level *const finest = solver->multigrid->levels;
  if (!finest->hiptmair) return weft_map_find_softness(solver->map, &solver->softness);
  solver->softness = finest->hiptmair->softness;
  return weft_hiptmair_find_least(&solver->base.work, finest, &solver->least_potential);
}

weft_status weft_solver_prepare(weft_solver *solver) {
  WEFT_REQUIRE_GIVEN(solver);
  weft_map *const given = solver->parts[WEFT_SOLVER_GIVEN];
  double **const vectors[] = {&solver->residual, &solver->direction, &solver->product, &solver->earlier};
  weft_solver_note_change(solver);
  for (int i = 0; i < 4; i++) WEFT_TRY(weft_work_need(&solver->base.work, solver->n, vectors[i]));
  WEFT_TRY(prepare_maps(solver));
  WEFT_TRY(explain_need_of_diagonal(weigh(solver)));
  WEFT_TRY(weft_solver_find_units(solver));
  weft_coarse_clear(&solver->multigrid->coarse);
  weft_coarse_clear(&solver->whole);
  if (tries_multigrid(solver)) WEFT_TRY(prepare_multigrid(solver));
  const weft_preconditioner preconditioner = preconditioner_in_use(solver);
  solver->may_factorise = preconditioner == WEFT_MULTIGRID && solver->method == &weft_cg &&
                          solver->multigrid->coarse.choice == WEFT_COARSE_AUTO;
  if (given) WEFT_TRY(weft_map_prepare(given, 0));
  WEFT_TRY(find_level_stiffness(solver));
  WEFT_TRY(find_softness(solver));
  WEFT_TRY(weft_fill(solver->base.work.context, weft_device_span(solver->earlier, solver->n), 0));
  const bool needs_weights = preconditioner == WEFT_JACOBI || solver->has_fixed || solver->method == &weft_gmres;
  const weft_krylov_setting setting = {
      .method = solver->method,
      .map = solver->map,
      .preconditioner = preconditioner == WEFT_MULTIGRID ? &solver->multigrid->map : given,
      .masks = given && solver->has_fixed,
      .jacobi = preconditioner == WEFT_JACOBI,
      .weights = needs_weights ? solver->weights : NULL,
      .restart = solver->restart,
      .block_count = solver->blocks && solver->method != &weft_cg ? solver->block_count : 0,
      .blocks = solver->blocks,
      .residual = solver->residual,
      .p = solver->direction,
      .q = solver->product};
  WEFT_TRY(weft_krylov_prepare(&solver->krylov, setting));
  solver->prepared_version = weft_map_version(&solver->base);
  return WEFT_OK;
}

weft_status weft_solver_refresh(weft_solver *solver) {
  return solver->prepared_version == weft_map_version(&solver->base) ? WEFT_OK : weft_solver_prepare(solver);
}
