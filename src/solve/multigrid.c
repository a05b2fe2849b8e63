// The V-cycle. Its result is 0 at the fixed unknowns.
#include "multigrid.h"

#include "kernels/algebra/vector.h"
#include "single.h"
#include "smoothing.h"

enum { LANCZOS_STEPS = 12, COARSE_ITERATIONS = 1000 };
enum { COARSE_RESTART = 63, COARSE_CYCLES = 4 }; // of GMRES, which stalls on a level that resolves nothing

static const double coarse_tolerance = 1e-2;
static const double polynomial_tolerance = 0.05; // for every mode, and not only for the residual

static bool is_coarsest(const weft_multigrid *multigrid, const weft_level *level) {
  return level == multigrid->levels + multigrid->count - 1;
}

static bool uses_krylov(const weft_multigrid *multigrid, const weft_level *level, bool linear) {
  return multigrid->cycle == WEFT_GENERAL_CYCLE ||
         (multigrid->cycle == WEFT_DEFINITE_CYCLE && is_coarsest(multigrid, level) && !linear && !level->hiptmair);
}

weft_smoothing weft_multigrid_smoothing(const weft_multigrid *multigrid, bool is_light) {
  const weft_smoothing light = {2, 0.2}, usual = {WEFT_SMOOTHING_STEPS, WEFT_SMOOTHED_FROM};
  const weft_smoother *const smoother = multigrid->levels->smoother;
  if (!smoother || !smoother->smoothing.steps) return is_light ? light : usual;
  return is_light && smoother->light.steps ? smoother->light : smoother->smoothing;
}

// A solve that fails still leaves its best x, and the outer iteration judges the result.
static weft_status run_krylov(weft_level *level, double *residual, double tolerance) {
  level->krylov.is.x = level->x;
  level->krylov.is.residual = residual;
  level->krylov.is.p = level->previous;
  level->krylov.is.q = level->product;
  WEFT_TRY(weft_krylov_start(&level->krylov, false, tolerance, 0));
  return weft_krylov_finish(&level->krylov);
}

static weft_status zero(const weft_work *work, const weft_level *level) {
  return weft_fill(work->context, weft_device_span(level->x, level->n), 0);
}

// It uses up b.
static weft_status solve_coarsest(weft_multigrid *multigrid, weft_level *level, bool linear) {
  const weft_work *const work = &multigrid->map.work;
  if (multigrid->coarse.inverse) return weft_coarse_solve(&multigrid->coarse, linear, level->b, level->x);
  if (multigrid->singular) WEFT_TRY(weft_work_centre(work, level->n, level->b));
  WEFT_TRY(zero(work, level));
  return run_krylov(level, level->b, coarse_tolerance);
}

// Like smoothing, this starts from the defect.
static weft_status solve_by_polynomial(const weft_multigrid *multigrid, const weft_level *level) {
  const weft_work *const work = &multigrid->map.work;
  if (multigrid->singular) WEFT_TRY(weft_work_centre(work, level->n, level->product));
  // The polynomial's degree is bounded, and so is the part of the spectrum that it can reach.
  const double highest = WEFT_SMOOTHED_TO * level->spectrum.highest, reach = acosh(1 / polynomial_tolerance) / 2;
  const double lowest = fmax(level->spectrum.lowest, highest * pow(reach / COARSE_ITERATIONS, 2));
  WEFT_TRY(weft_level_chebyshev(work, level, false, (weft_interval){lowest, highest},
                                (int)ceil(reach * sqrt(highest / lowest)), WEFT_WITHOUT_CORRECTION));
  return multigrid->singular ? weft_work_centre(work, level->n, level->x) : WEFT_OK;
}

// The cycles need no mask for the residual at fixed unknowns: it reaches only coarse unknowns that are fixed as well.

// GMRES leaves the residual in `product`.
static weft_status cycle_by_gmres(weft_multigrid *multigrid, weft_level *level) {
  const weft_work *const work = &multigrid->map.work;
  weft_level *const coarse = level + 1;
  if (is_coarsest(multigrid, level)) return solve_coarsest(multigrid, level, false);
  WEFT_TRY(zero(work, level));
  WEFT_TRY(weft_work_mask(work, level->n, NULL, level->b, level->product));
  WEFT_TRY(run_krylov(level, level->product, 0));
  WEFT_TRY(weft_map_run(coarse->prolongation, WEFT_TRANSPOSE, level->product, coarse->b));
  WEFT_TRY(cycle_by_gmres(multigrid, coarse));
  WEFT_TRY(weft_map_run(coarse->prolongation, WEFT_ADD, coarse->x, level->x));
  WEFT_TRY(weft_map_run(level->map, 0, level->x, level->product));
  WEFT_TRY(weft_work_combine(work, level->n, (weft_combination){.c = 1, .f = level->b, .g = level->product},
                             level->product));
  return run_krylov(level, level->product, 0);
}

// Takes a level from its defect to its x. So many levels, from this one down, are in single precision.
static weft_status cycle_from(weft_multigrid *multigrid, weft_level *level, int singles, bool linear) {
  const weft_work *const work = &multigrid->map.work;
  weft_level *const coarse = level + 1;
  if (is_coarsest(multigrid, level)) {
    if (!multigrid->coarse.inverse && !uses_krylov(multigrid, level, linear))
      return solve_by_polynomial(multigrid, level);
    WEFT_TRY(weft_work_negate(work, level->n, level->product, level->b));
    return solve_coarsest(multigrid, level, linear);
  }
  const weft_smoothing smoothing = weft_multigrid_smoothing(multigrid, multigrid->is_light);
  const bool single = singles > 0;
  WEFT_TRY(weft_level_smooth(work, level, single, smoothing, WEFT_BEFORE_CORRECTION));
  WEFT_TRY(single ? weft_single_restrict(work, level, singles > 1)
                  : weft_map_run(coarse->prolongation, WEFT_TRANSPOSE, level->product, coarse->product));
  WEFT_TRY(cycle_from(multigrid, coarse, singles - 1, linear));
  WEFT_TRY(single ? weft_single_prolong(work, level, singles > 1)
                  : weft_map_run(coarse->prolongation, 0, coarse->x, level->previous));
  return weft_level_smooth(work, level, single, smoothing, WEFT_AFTER_CORRECTION);
}

// Gives up single precision, until the next set-up, if rounding has spoilt x.
static weft_status cycle_in_single(weft_multigrid *multigrid, const double *b, double *x) {
  const weft_work *const work = &multigrid->map.work;
  bool sound = false;
  WEFT_TRY(weft_single_enter_cycle(work, multigrid->levels, b, multigrid->square));
  WEFT_TRY(cycle_from(multigrid, multigrid->levels, multigrid->singles, false));
  WEFT_TRY(weft_single_leave_cycle(work, multigrid->levels, b, multigrid->square, x, &sound));
  if (!sound) multigrid->singles = 0;
  return WEFT_OK;
}

weft_status weft_multigrid_cycle(weft_multigrid *multigrid, bool linear, const double *b, double *x) {
  weft_level *const finest = multigrid->levels;
  if (multigrid->singles && !linear) WEFT_TRY(cycle_in_single(multigrid, b, x));
  if (multigrid->singles && !linear) return WEFT_OK;
  finest->b = (double *)b;
  finest->x = x;
  if (multigrid->count == 1) return weft_coarse_solve(&multigrid->coarse, linear, b, x);
  if (multigrid->cycle == WEFT_GENERAL_CYCLE) return cycle_by_gmres(multigrid, finest);
  WEFT_TRY(weft_work_negate(&multigrid->map.work, finest->n, b, finest->product));
  return cycle_from(multigrid, finest, 0, linear);
}

static weft_status apply(weft_map *map, int flags, weft_span x, weft_span y) {
  (void)flags;
  return weft_multigrid_cycle((weft_multigrid *)map, false, x.data, y.data);
}

static void clear(weft_map *map) {
  weft_multigrid *const multigrid = (weft_multigrid *)map;
  weft_coarse_clear(&multigrid->coarse);
  for (int i = 0; i < multigrid->count; i++) weft_krylov_clear(&multigrid->levels[i].krylov);
}

weft_status weft_multigrid_add_level(weft_multigrid *multigrid, weft_map *map, weft_map *prolongation) {
  weft_work *const work = &multigrid->map.work;
  weft_level level = {.map = map, .prolongation = prolongation, .n = map->rows};
  WEFT_REQUIRE(multigrid->count < WEFT_MAX_LEVELS, "a solver has at most %d levels", WEFT_MAX_LEVELS);
  WEFT_REQUIRE(map->work.context == work->context && (!prolongation || prolongation->work.context == work->context),
               "the operator belongs to another context than the solver");
  WEFT_TRY(weft_map_require_square(map, "a solver"));
  if (prolongation) {
    const int64_t above = multigrid->levels[multigrid->count - 1].n;
    WEFT_REQUIRE(prolongation->rows == above && prolongation->columns == level.n,
                 "the prolongation is %lld by %lld instead of %lld by %lld", (long long)prolongation->rows,
                 (long long)prolongation->columns, (long long)above, (long long)level.n);
  }
  WEFT_TRY(weft_work_hold(work, weft_retain(prolongation)));
  WEFT_TRY(weft_work_hold(work, weft_retain(map)));
  WEFT_TRY(weft_work_vector(work, level.n, &level.weights));
  WEFT_TRY(weft_fill(work->context, weft_device_span(level.weights, level.n), 1));
  multigrid->levels[multigrid->count++] = level;
  multigrid->parts[multigrid->map.count++] = map;
  multigrid->parts[multigrid->map.count++] = prolongation;
  multigrid->map.changes++;
  return WEFT_OK;
}

static weft_status begin(weft_multigrid *multigrid, weft_map *finest) {
  multigrid->map.parts = multigrid->parts;
  multigrid->map.rows = multigrid->map.columns = finest->rows;
  WEFT_TRY(weft_work_begin(&multigrid->map.work));
  return weft_multigrid_add_level(multigrid, finest, NULL);
}

weft_status weft_multigrid_create(weft_map *finest, weft_multigrid **multigrid) {
  static const weft_map_kind kind = {.name = "a V-cycle", .apply = apply, .clear = clear};
  weft_map *map = NULL;
  WEFT_TRY(weft_map_create(finest->work.context, &kind, sizeof(weft_multigrid), 0, NULL, &map));
  WEFT_TRY(weft_map_finish(&map, begin((weft_multigrid *)map, finest)));
  *multigrid = (weft_multigrid *)map;
  return WEFT_OK;
}

// Noise on the fixed unknowns above restricts to exactly those coarse unknowns whose functions are not 0 there.
static weft_status prepare_coarse(weft_multigrid *multigrid, weft_level *level) {
  weft_work *const work = &multigrid->map.work;
  const weft_level *const fine = level - 1;
  double **const vectors[] = {&level->b, &level->x, &level->previous, &level->product};
  for (int i = 0; i < 4; i++) WEFT_TRY(weft_work_need(work, level->n, vectors[i]));
  WEFT_TRY(weft_map_prepare(level->map, 0));
  WEFT_TRY(weft_map_prepare(level->prolongation, multigrid->cycle == WEFT_GENERAL_CYCLE ? WEFT_ADD : 0));
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_vector_noise, fine->n, 0, fine->weights, 1, fine->b));
  WEFT_TRY(weft_map_run(level->prolongation, WEFT_TRANSPOSE, fine->b, level->b));
  return weft_level_weigh(work, level,
                          multigrid->cycle == WEFT_DEFINITE_CYCLE ? WEFT_DEFINITE_DIAGONAL : WEFT_ANY_DIAGONAL, true);
}

static weft_status prepare_iteration(weft_multigrid *multigrid, weft_level *level) {
  const bool coarsest = is_coarsest(multigrid, level);
  level->shift = 0;
  if (coarsest && multigrid->cycle == WEFT_DEFINITE_CYCLE)
    WEFT_TRY(weft_coarse_prepare(&multigrid->coarse, level, multigrid->count > 1 ? multigrid->levels->n : 0,
                                 multigrid->singular));
  level->smoother = multigrid->cycle == WEFT_DEFINITE_CYCLE ? level->offered : NULL;
  if (level->smoother) WEFT_TRY(level->smoother->prepare(&multigrid->map.work, level));
  WEFT_TRY(weft_level_prepare_chebyshev(&multigrid->map.work, level));
  if (coarsest && level->hiptmair && multigrid->coarse.inverse) return WEFT_OK;
  if (!uses_krylov(multigrid, level, false))
    return weft_level_find_spectrum(&multigrid->map.work, level, coarsest ? COARSE_ITERATIONS : LANCZOS_STEPS,
                                    multigrid->cycle == WEFT_INDEFINITE_CYCLE, coarsest && multigrid->singular);
  weft_krylov_setting setting = {.method = &weft_cg,
                                 .map = level->map,
                                 .jacobi = true,
                                 .weights = level->weights,
                                 .max_iterations = COARSE_ITERATIONS};
  if (multigrid->cycle == WEFT_GENERAL_CYCLE) {
    setting.method = &weft_gmres;
    setting.restart = coarsest ? COARSE_RESTART : WEFT_SMOOTHING_STEPS;
    setting.max_iterations = coarsest ? COARSE_CYCLES * COARSE_RESTART : WEFT_SMOOTHING_STEPS;
  }
  return weft_krylov_prepare(&level->krylov, setting);
}

// Single precision serves from the finest level down to the first that has none, or whose data forbid it.
static weft_status prepare_singles(weft_multigrid *multigrid) {
  bool usable = multigrid->cycle == WEFT_DEFINITE_CYCLE && multigrid->levels->single;
  if (usable) WEFT_TRY(weft_work_need(&multigrid->map.work, 1, &multigrid->square));
  while (usable) {
    WEFT_TRY(weft_single_prepare(&multigrid->map.work, &multigrid->levels[multigrid->singles], &usable));
    multigrid->singles += usable;
  }
  return WEFT_OK;
}

weft_status weft_multigrid_prepare(weft_multigrid *multigrid, weft_cycle cycle, bool singular) {
  weft_level *const finest = multigrid->levels;
  multigrid->cycle = cycle;
  multigrid->singular = singular;
  multigrid->may_be_linear = false;
  multigrid->singles = 0;
  WEFT_TRY(weft_work_need(&multigrid->map.work, finest->n, &finest->previous));
  WEFT_TRY(weft_work_need(&multigrid->map.work, finest->n, &finest->product));
  for (weft_level *level = finest; level < finest + multigrid->count; level++) {
    if (level > finest) WEFT_TRY(prepare_coarse(multigrid, level));
    WEFT_TRY(prepare_iteration(multigrid, level));
  }
  return prepare_singles(multigrid);
}

weft_status weft_multigrid_prepare_linear(weft_multigrid *multigrid) {
  if (multigrid->may_be_linear || multigrid->coarse.inverse || multigrid->cycle != WEFT_DEFINITE_CYCLE) return WEFT_OK;
  WEFT_TRY(weft_level_find_spectrum(&multigrid->map.work, &multigrid->levels[multigrid->count - 1], COARSE_ITERATIONS,
                                    false, multigrid->singular));
  multigrid->may_be_linear = true;
  return WEFT_OK;
}
