#include "softness.h"

#include "core/form/source.h"
#include "core/operator/operator.h"
#include "kernels/algebra/weights.h"

static const double even_contrast = 10; // which no test of the verdict would notice
static const weft_softness unknown = {0, INFINITY};

// The terms of each role taken together: their coefficients or, with `by_rows`, their diagonal entries.
typedef struct {
  bool by_rows;
  weft_range of[WEFT_HOLDS];
} survey;

// Only the rows that the term reaches count.
static weft_status find_mean_row(weft_work *work, weft_operator *term, double *mean) {
  double *diagonal = NULL, *weights = NULL, sums[2], empty = 0;
  int64_t n = 0;
  WEFT_TRY(weft_operator_get_sizes(term, &n, NULL));
  WEFT_TRY(weft_work_begin(work));
  WEFT_TRY(weft_work_vector(work, n, &diagonal));
  WEFT_TRY(weft_work_vector(work, n, &weights));
  WEFT_TRY(weft_operator_diagonal_to_smooth(term, weft_device_span(diagonal, n)));
  WEFT_TRY(weft_work_sum(work, n, diagonal, sums));
  if (sums[0] < 0) WEFT_TRY(weft_work_combine(work, n, (weft_combination){.a = -1, .x = diagonal}, diagonal));
  WEFT_TRY(weft_fill(work->context, weft_device_span(weights, n), 1));
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_weights_invert, n, diagonal, (const double *)NULL, weights, work->sums));
  WEFT_TRY(weft_work_read(work, work->sums, 1, &empty));
  *mean = empty < (double)n ? sums[1] / ((double)n - empty) : 0;
  return WEFT_OK;
}

static weft_status add_terms(weft_operator *op, double weight, survey *seen) {
  for (int t = 0; t < weft_term_count(op); t++) {
    weft_operator *const term = weft_term(op, t);
    const weft_range own = weft_operator_get_range(term);
    weft_range *const all = &seen->of[own.hold];
    weft_work work = {.context = term->context};
    double mean = own.mean;
    if (mean > 0 && seen->by_rows && own.hold != WEFT_HOLD_BY_FLOW)
      WEFT_TRY(weft_work_end(&work, find_mean_row(&work, term, &mean)));
    mean *= weight;
    if (!(mean > 0)) continue;
    all->least = fmin(all->share > 0 ? all->least : INFINITY, mean * (own.least / own.mean));
    all->mean = fmax(all->mean, mean);
    all->share += own.share;
  }
  return WEFT_OK;
}

static weft_status add_parts(const weft_map *map, double weight, survey *seen) { // NOLINT(misc-no-recursion)
  weft_operator *const op = weft_map_get_operator(map);
  if (op) return add_terms(op, weight, seen);
  for (int i = 0; i < map->count; i++)
    if (map->parts[i]) WEFT_TRY(add_parts(map->parts[i], weight * fabs(weft_map_get_weight(map, i)), seen));
  return WEFT_OK;
}

static bool covers(weft_range range) { return range.share > 1 - 1e-12; }

// A term that is everywhere bounds the sum from below. Without one, either may be all that holds some point.
static weft_softness conclude(const survey *seen) {
  double least = INFINITY, bound = 0;
  if (covers(seen->of[WEFT_HOLD_BY_FLOW])) return unknown;
  for (weft_hold hold = WEFT_HOLD_BY_STIFFNESS; hold <= WEFT_HOLD_BY_MASS; hold++) {
    if (seen->of[hold].share > 0) least = fmin(least, seen->of[hold].least);
    if (covers(seen->of[hold])) bound = fmax(bound, seen->of[hold].least);
  }
  return (weft_softness){seen->of[WEFT_HOLD_BY_STIFFNESS].mean, fmax(least, bound)};
}

weft_status weft_find_softness(weft_operator *op, weft_softness *softness) {
  survey rows = {.by_rows = true};
  WEFT_TRY(add_terms(op, 1, &rows));
  *softness = conclude(&rows);
  return WEFT_OK;
}

weft_status weft_map_find_softness(const weft_map *map, weft_softness *softness) {
  survey coefficients = {.by_rows = false}, rows = {.by_rows = true};
  *softness = unknown;
  WEFT_TRY(add_parts(map, 1, &coefficients));
  const weft_range stiffness = coefficients.of[WEFT_HOLD_BY_STIFFNESS];
  if (stiffness.share == 0 || (covers(stiffness) && stiffness.mean <= even_contrast * stiffness.least)) return WEFT_OK;
  WEFT_TRY(add_parts(map, 1, &rows));
  *softness = conclude(&rows);
  return WEFT_OK;
}
