// The norms by which a solve is judged.
#include "solver.h"

#include "hiptmair.h"
#include "kernels/algebra/gauge.h"

static weft_status take_sums(const weft_solver *solver, weft_stretch part, const double *x, const double *b,
                             double sums[WEFT_SUMS]) {
  const weft_work *const work = &solver->base.work;
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_gauge_sums, part.n, solver->weights + part.first, x + part.first,
                       b ? b + part.first : b, work->sums));
  return weft_work_read(work, work->sums, WEFT_SUMS, sums);
}

weft_stretch weft_solver_stretch(const weft_solver *solver, int index) {
  const int64_t n = solver->n / solver->components;
  return solver->blocks ? solver->blocks[index] : (weft_stretch){index * n, n, 1};
}

// The largest unit is 1, so that no residual counts for less than it is.
weft_status weft_solver_find_units(weft_solver *solver) {
  const int64_t *const starts = weft_map_get_splits(solver->map, &solver->block_count);
  double largest = 0;
  if (!starts) return WEFT_OK;
  if (!solver->blocks) WEFT_TRY(WEFT_WORK_NEW(&solver->base.work, solver->blocks, solver->block_count));
  for (int i = 0; i < solver->block_count; i++) {
    weft_stretch *const block = &solver->blocks[i];
    double sums[WEFT_SUMS];
    *block = (weft_stretch){starts[i], starts[i + 1] - starts[i], 0};
    WEFT_TRY(take_sums(solver, *block, solver->weights, NULL, sums));
    const double unit = sqrt(sqrt(sums[WEFT_SUM_DIAGONAL]) / sqrt(sums[WEFT_SUM_WEIGHT]));
    if (isfinite(unit) && solver->method != &weft_cg) block->unit = unit;
    largest = fmax(largest, block->unit);
  }
  for (weft_stretch *block = solver->blocks; block < solver->blocks + solver->block_count; block++)
    block->unit = block->unit > 0 ? block->unit / largest : 1;
  return WEFT_OK;
}

static int count_blocks(const weft_solver *solver) { return solver->blocks ? solver->block_count : 1; }

static weft_stretch block_of(const weft_solver *solver, int index) {
  return solver->blocks ? solver->blocks[index] : (weft_stretch){0, solver->n, 1};
}

weft_status weft_solver_norm(const weft_solver *solver, const double *v, bool is_residual, double *norm) {
  *norm = 0;
  for (int i = 0; i < count_blocks(solver); i++) {
    const weft_stretch block = block_of(solver, i);
    double own = 0;
    WEFT_TRY(weft_norm(solver->base.work.context, WEFT_NORM_2, weft_device_span(v + block.first, block.n), &own));
    *norm = hypot(*norm, is_residual ? own / block.unit : own * block.unit);
  }
  return WEFT_OK;
}

weft_status weft_solver_find_scales(const weft_solver *solver, const double *x, const double *b, weft_scales *scales,
                                    bool *warm) {
  *scales = (weft_scales){.level_stiffness = solver->level_stiffness,
                          .mean_stiffness = solver->softness.mean,
                          .least_stiffness = solver->softness.least,
                          .least_potential = solver->least_potential,
                          .stalls_at_rounding = solver->mean_weights != NULL};
  if (warm) *warm = false;
  for (int i = 0; i < count_blocks(solver); i++) {
    const weft_stretch block = block_of(solver, i);
    double sums[WEFT_SUMS];
    WEFT_TRY(take_sums(solver, block, x, b, sums));
    scales->cold_residual = scales->load = hypot(scales->load, sqrt(sums[WEFT_SUM_LOAD]) / block.unit);
    scales->guess_terms = hypot(scales->guess_terms, sqrt(sums[WEFT_SUM_TERMS]) / block.unit);
    const double typical_fixed = sums[WEFT_SUM_FIXED] / fmax((double)block.n - sums[WEFT_SUM_COUNT], 1);
    scales->fixed_size = hypot(scales->fixed_size, typical_fixed * sqrt(sums[WEFT_SUM_COUNT]) * block.unit);
    scales->unknowns += sums[WEFT_SUM_COUNT];
    scales->weight_sum += sums[WEFT_SUM_WEIGHT] * block.unit * block.unit;
    scales->diagonal_sum += sums[WEFT_SUM_DIAGONAL] / block.unit / block.unit;
    if (warm) *warm |= sums[WEFT_SUM_MAGNITUDE] > 0;
  }
  return WEFT_OK;
}

static weft_status gauge_stretch(const weft_solver *solver, weft_stretch part, const double *x, const double *r,
                                 int is_weighted, weft_gauge *gauge) {
  const weft_work *const work = &solver->base.work;
  const int64_t first = part.first, n = part.n;
  double sums[WEFT_SUMS], squares[WEFT_SQUARES];
  WEFT_TRY(take_sums(solver, part, x, NULL, sums));
  const double count = fmax(sums[WEFT_SUM_COUNT], 1);
  const double typical =
      fmax(fmax(sums[WEFT_SUM_MAGNITUDE], sums[WEFT_SUM_WEIGHT] * gauge->residual * part.unit) / count, 1e-300);
  const weft_hiptmair *const hiptmair = solver->multigrid->levels->hiptmair;
  const double *const units = hiptmair ? hiptmair->units : NULL;
  const double mean = hiptmair ? 0 : sums[WEFT_SUM_X] / count;
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_gauge_squares, n, solver->weights + first, is_weighted, r + first, x + first,
                       units, mean, 1 / typical, solver->earlier + first, work->sums));
  WEFT_TRY(weft_work_read(work, work->sums, WEFT_SQUARES, squares));
  double *const norms[WEFT_SQUARES] = {[WEFT_SQUARE_SCALED] = &gauge->scaled,
                                       [WEFT_SQUARE_WEIGHTED] = &gauge->weighted,
                                       [WEFT_SQUARE_SIZE] = &gauge->size,
                                       [WEFT_SQUARE_SPREAD] = &gauge->spread,
                                       [WEFT_SQUARE_CHANGE] = &gauge->change};
  for (int i = 0; i < WEFT_SQUARES; i++)
    *norms[i] = hypot(*norms[i], (i == WEFT_SQUARE_WEIGHTED ? 1 : part.unit) * typical * sqrt(squares[i]));
  return WEFT_OK;
}

weft_status weft_solver_gauge(const weft_solver *solver, const double *x, const double *r, double norm,
                              bool is_weighted, weft_gauge *gauge) {
  *gauge = (weft_gauge){.residual = norm};
  for (int i = 0; i < weft_count_stretches(solver); i++)
    WEFT_TRY(gauge_stretch(solver, weft_solver_stretch(solver, i), x, r, is_weighted, gauge));
  return WEFT_OK;
}
