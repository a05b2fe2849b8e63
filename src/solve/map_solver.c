// A solver's preconditioner, and its whole solve, as maps. Each has the solver as its one part.
#include "solver.h"

static weft_solver *solver_of(const weft_map *map) { return (weft_solver *)map->parts[0]; }

static weft_status keep_fixed(const weft_solver *solver, weft_span x, weft_span y) {
  return solver->has_fixed ? weft_work_copy_fixed(&solver->base.work, solver->n, solver->weights, x.data, y.data)
                           : WEFT_OK;
}

static bool uses_cycle(const weft_solver *solver) {
  return solver->krylov.is.preconditioner == &solver->multigrid->map;
}

static weft_status prepare_preconditioner(weft_map *map, int flags) {
  weft_solver *const solver = solver_of(map);
  (void)flags;
  WEFT_TRY(weft_solver_refresh(solver));
  return uses_cycle(solver) ? weft_multigrid_prepare_linear(solver->multigrid) : WEFT_OK;
}

static weft_status precondition(weft_map *map, int flags, weft_span x, weft_span y) {
  const weft_solver *const solver = solver_of(map);
  const double *r = x.data;
  WEFT_TRY(prepare_preconditioner(map, flags));
  if (solver->krylov.is.masks) {
    WEFT_TRY(weft_work_mask(&map->work, solver->n, solver->weights, r, solver->residual));
    r = solver->residual;
  }
  WEFT_TRY(uses_cycle(solver) ? weft_multigrid_cycle(solver->multigrid, true, r, y.data)
                              : weft_krylov_precondition(&solver->krylov, r, y.data));
  return keep_fixed(solver, x, y);
}

static weft_status prepare_inverse(weft_map *map, int flags) {
  (void)flags;
  return weft_solver_refresh(solver_of(map));
}

static weft_status invert(weft_map *map, int flags, weft_span x, weft_span y) {
  WEFT_TRY(weft_fill(map->work.context, y, 0));
  WEFT_TRY((flags & WEFT_TRANSPOSE ? weft_solver_solve_transpose : weft_solver_solve)(solver_of(map), x, y));
  return keep_fixed(solver_of(map), x, y);
}

static weft_status create(weft_solver *solver, const weft_map_kind *kind, weft_map **map) {
  WEFT_TRY(weft_map_begin(map));
  WEFT_REQUIRE(solver != NULL, "the solver is NULL");
  weft_map *const part = &solver->base;
  WEFT_TRY(weft_map_create(part->work.context, kind, sizeof(weft_map), 1, &part, map));
  (*map)->rows = (*map)->columns = solver->n;
  return WEFT_OK;
}

weft_status weft_map_create_preconditioner(weft_solver *solver, weft_map **map) {
  static const weft_map_kind kind = {
      .name = "a preconditioner", .apply = precondition, .prepare = prepare_preconditioner};
  return create(solver, &kind, map);
}

weft_status weft_map_create_inverse(weft_solver *solver, weft_map **map) {
  static const weft_map_kind kind = {
      .name = "an inverse", .flags = WEFT_TRANSPOSE, .apply = invert, .prepare = prepare_inverse};
  return create(solver, &kind, map);
}
