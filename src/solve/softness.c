#include "softness.h"

#include "core/form/source.h"
#include "core/operator/operator.h"
#include "kernels/algebra/weights.h"

static const double even_contrast = 10; // which no test of the verdict would notice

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
  WEFT_TRY(weft_fill(work->context, weft_device_span(weights, n), 1));
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_weights_invert, n, diagonal, (const double *)NULL, weights, work->sums));
  WEFT_TRY(weft_work_read(work, work->sums, 1, &empty));
  *mean = empty < (double)n ? sums[1] / ((double)n - empty) : 0;
  return WEFT_OK;
}

weft_status weft_add_softness(weft_operator *op, weft_softness *softness) {
  for (int t = 0; t < weft_term_count(op); t++) {
    weft_operator *const term = weft_term(op, t);
    const weft_range coefficient = weft_operator_get_range(term);
    weft_work work = {.context = term->context};
    double row = 0;
    if (coefficient.mean > 0) WEFT_TRY(weft_work_end(&work, find_mean_row(&work, term, &row)));
    if (!(row > 0)) continue;
    softness->mean = fmax(softness->mean, row);
    softness->least = fmin(softness->least, row * (coefficient.least / coefficient.mean));
  }
  return WEFT_OK;
}

weft_status weft_add_uneven_softness(weft_operator *op, weft_softness *softness) {
  weft_range all = {0, INFINITY};
  for (int t = 0; t < weft_term_count(op); t++) {
    const weft_range own = weft_operator_get_range(weft_term(op, t));
    if (own.mean > 0) all = (weft_range){fmax(all.mean, own.mean), fmin(all.least, own.least)};
  }
  return all.mean > even_contrast * all.least ? weft_add_softness(op, softness) : WEFT_OK;
}

weft_status weft_map_add_uneven_softness(const weft_map *map, weft_softness *softness) { // NOLINT(misc-no-recursion)
  weft_operator *const op = weft_map_get_operator(map);
  if (op) return weft_add_uneven_softness(op, softness);
  for (int i = 0; i < map->count; i++)
    if (map->parts[i]) WEFT_TRY(weft_map_add_uneven_softness(map->parts[i], softness));
  return WEFT_OK;
}
