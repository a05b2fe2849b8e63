// The V-cycle: Chebyshev smoothing with the diagonal on each level, and Jacobi-CG on the coarsest.
#include "multigrid.h"

#include "cg.h"

enum { SMOOTHING_STEPS = 4, LANCZOS_STEPS = 12, COARSE_ITERATIONS = 1000 };

// The smoother damps the eigenvalues between these multiples of the estimated largest, which Lanczos gives from below.
static const double smoothed_from = 0.04, smoothed_to = 1.1;
static const double coarse_tolerance = 1e-2;

weft_status weft_level_apply(const weft_level *level, const double *x, double *y) {
  return weft_operator_apply(level->op, 0, weft_device_span(x, level->n), weft_device_span(y, level->n));
}

static weft_status restrict_to(const weft_level *coarse, const double *fine_vector, double *coarse_vector) {
  return weft_operator_apply(coarse->prolongation, WEFT_TRANSPOSE, weft_device_span(fine_vector, coarse[-1].n),
                             weft_device_span(coarse_vector, coarse->n));
}

// Starts Jacobi-CG for the level's b from x = 0, in the level's own vectors.
static weft_status start_inner_cg(const weft_hierarchy *hierarchy, const weft_level *level, double tolerance,
                                  int iterations, weft_cg *cg) {
  *cg = (weft_cg){.work = hierarchy->work,
                  .op = level->op,
                  .n = level->n,
                  .max_iterations = iterations,
                  .weights = level->weights,
                  .jacobi = true,
                  .residual = level->b,
                  .x = level->x,
                  .p = level->previous,
                  .q = level->product,
                  .scalars = hierarchy->scalars};
  if (hierarchy->singular) {
    double sums[2];
    WEFT_TRY(weft_work_sum(hierarchy->work, level->n, level->b, sums));
    const weft_combination balanced = {.a = 1, .x = level->b, .shift = -sums[0] / (double)level->n};
    WEFT_TRY(weft_work_combine(hierarchy->work, level->n, balanced, level->b));
  }
  WEFT_TRY(weft_fill(hierarchy->work->context, weft_device_span(level->x, level->n), 0));
  return weft_cg_start(cg, false, tolerance, 0);
}

// By bisection: a shift lies above every eigenvalue when all pivots of the shifted tridiagonal matrix are negative.
static double largest_eigenvalue(int n, const double *diagonal, const double *coupling_squared) {
  double low = 0, high = 0;
  for (int i = 0; i < n; i++) high += diagonal[i];
  for (int turn = 0; turn < 50; turn++) {
    const double shift = (low + high) / 2;
    double pivot = -1;
    for (int i = 0; i < n && pivot < 0; i++) pivot = diagonal[i] - shift - coupling_squared[i] / pivot;
    *(pivot < 0 ? &high : &low) = shift;
  }
  return high;
}

// The coefficients of conjugate gradients are those of the Lanczos matrix.
static weft_status estimate_spectrum(const weft_hierarchy *hierarchy, weft_level *level) {
  double diagonal[LANCZOS_STEPS + 1] = {0}, coupling_squared[LANCZOS_STEPS + 1] = {0};
  weft_cg cg;
  int n = 0;
  WEFT_TRY(WEFT_LAUNCH(hierarchy->work->context, weft_vector_noise, level->n, level->weights, 0, level->b));
  WEFT_TRY(start_inner_cg(hierarchy, level, 1e-8, LANCZOS_STEPS, &cg));
  while (cg.seen[WEFT_CG_OUTCOME] == WEFT_CG_RUNNING) {
    WEFT_TRY(weft_cg_iterate(&cg, 1));
    const double alpha = cg.seen[WEFT_CG_ALPHA], beta = cg.seen[WEFT_CG_BETA];
    if (alpha == 0) break;
    diagonal[n++] += 1 / alpha;
    diagonal[n] = beta / alpha;
    coupling_squared[n] = beta / (alpha * alpha);
  }
  level->largest_eigenvalue = n ? largest_eigenvalue(n, diagonal, coupling_squared) : 1;
  return WEFT_OK;
}

// Noise on the fixed unknowns above restricts to exactly those coarse unknowns whose functions are not 0 there.
static weft_status mark_fixed(weft_context *context, const weft_level *level) {
  const weft_level *fine = level - 1;
  WEFT_TRY(WEFT_LAUNCH(context, weft_vector_noise, fine->n, fine->weights, 1, fine->b));
  return restrict_to(level, fine->b, level->b);
}

static weft_status invert_diagonal(const weft_hierarchy *hierarchy, int index) {
  const weft_work *work = hierarchy->work;
  const weft_level *level = &hierarchy->levels[index];
  const double *marks = index ? level->b : NULL, *diagonal = index ? level->product : level->b;
  double failures[2];
  if (marks) WEFT_TRY(mark_fixed(work->context, level));
  WEFT_TRY(weft_operator_diagonal(level->op, weft_device_span(diagonal, level->n)));
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_vector_invert, level->n, diagonal, marks, level->weights, work->sums));
  WEFT_TRY(weft_work_read(work, work->sums, 2, failures));
  if (failures[0] + failures[1] == 0) return WEFT_OK;
  return WEFT_FAIL(WEFT_ERROR_CONVERGENCE,
                   "the operator%s is not positive definite: %.0f of its diagonal entries are %s",
                   index ? " of a coarse level" : "", failures[failures[1] > 0],
                   failures[1] > 0 ? "not finite" : "zero or negative");
}

weft_status weft_levels_prepare(weft_hierarchy hierarchy) {
  for (int i = 0; i < hierarchy.count; i++) {
    WEFT_TRY(invert_diagonal(&hierarchy, i));
    if (i + 1 < hierarchy.count) WEFT_TRY(estimate_spectrum(&hierarchy, &hierarchy.levels[i]));
  }
  return WEFT_OK;
}

// The three-term recurrence x' = x + momentum (x - previous) + step W (b - A x), one pass a step.
static weft_status smooth(const weft_work *work, weft_level *level, bool from_zero) {
  const double centre = level->largest_eigenvalue * (smoothed_to + smoothed_from) / 2;
  const double radius = level->largest_eigenvalue * (smoothed_to - smoothed_from) / 2;
  double ratio = radius / centre, momentum = 0, step = 1 / centre;
  for (int k = 0; k < SMOOTHING_STEPS; k++) {
    weft_combination next = {.a = 1 + momentum, .b = -momentum, .c = step, .weights = level->weights, .f = level->b};
    if (k >= from_zero) {
      WEFT_TRY(weft_level_apply(level, level->x, level->product));
      next.x = level->x;
      next.g = level->product;
    }
    if (k > from_zero) next.y = level->previous;
    double *const result = level->previous;
    WEFT_TRY(weft_work_combine(work, level->n, next, result));
    level->previous = level->x;
    level->x = result;

    const double next_ratio = 1 / (2 * centre / radius - ratio);
    momentum = ratio * next_ratio;
    step = 2 * next_ratio / radius;
    ratio = next_ratio;
  }
  return WEFT_OK;
}

// The residual at fixed unknowns needs no mask: it reaches only coarse unknowns that are fixed as well.
static weft_status descend(const weft_work *work, weft_level *level) {
  WEFT_TRY(smooth(work, level, true));
  WEFT_TRY(weft_level_apply(level, level->x, level->product));
  WEFT_TRY(weft_work_combine(work, level->n, (weft_combination){.c = 1, .f = level->b, .g = level->product},
                             level->product));
  return restrict_to(level + 1, level->product, level[1].b);
}

static weft_status ascend(const weft_work *work, weft_level *level) {
  const weft_level *coarse = level + 1;
  WEFT_TRY(weft_operator_apply(coarse->prolongation, WEFT_ADD, weft_device_span(coarse->x, coarse->n),
                               weft_device_span(level->x, level->n)));
  return smooth(work, level, false);
}

// A coarse solve that fails still leaves its best x, and the outer iteration judges the result.
weft_status weft_multigrid_cycle(void *state, const double **z) {
  const weft_hierarchy *hierarchy = state;
  const int last = hierarchy->count - 1;
  weft_cg cg;
  for (int i = 0; i < last; i++) WEFT_TRY(descend(hierarchy->work, &hierarchy->levels[i]));
  WEFT_TRY(start_inner_cg(hierarchy, &hierarchy->levels[last], coarse_tolerance, COARSE_ITERATIONS, &cg));
  WEFT_TRY(weft_cg_finish(&cg, NULL, NULL));
  for (int i = last - 1; i >= 0; i--) WEFT_TRY(ascend(hierarchy->work, &hierarchy->levels[i]));
  *z = hierarchy->levels->x;
  return WEFT_OK;
}
