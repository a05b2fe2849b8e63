#include "chebyshev.h"

#include "kernels/algebra/chebyshev.h"
#include "single.h"
#include "smoothing.h"

weft_recurrence weft_start_recurrence(weft_interval damped) {
  const double centre = (damped.highest + damped.lowest) / 2, radius = (damped.highest - damped.lowest) / 2;
  return (weft_recurrence){.factor = 1 / centre, .centre = centre, .radius = radius, .ratio = radius / centre};
}

void weft_advance_recurrence(weft_recurrence *c) {
  const double scale = 1 / (2 * c->centre - c->ratio * c->radius), ratio = c->radius * scale;
  c->factor = 2 * scale;
  c->momentum = c->ratio * ratio;
  c->ratio = ratio;
}

// defect += (A + shift D) step
static weft_status add_step_to_defect(const weft_work *work, const weft_level *level, weft_iterate v) {
  if (v.single)
    return weft_operator_apply(level->single->op, WEFT_ADD, weft_reals(v.step, level->n, true),
                               weft_reals(v.defect, level->n, true));
  WEFT_TRY(weft_map_run(level->map, WEFT_ADD, v.step, v.defect));
  if (level->shift == 0) return WEFT_OK;
  return WEFT_LAUNCH(work->context, weft_vector_add_quotient, level->n, level->shift, (const double *)v.step,
                     level->weights, (double *)v.defect);
}

// A vector that a step need not read or write gives its place to one that it does, so the pass moves nothing in vain.
weft_status weft_level_chebyshev(const weft_work *work, const weft_level *level, bool single, weft_interval damped,
                                 int steps, weft_smoothing_place place) {
  const weft_iterate v = single ? level->single->iterate
                                : (weft_iterate){false, level->weights, level->product, level->x, level->previous};
  const int first_with_step = place != WEFT_AFTER_CORRECTION;
  weft_recurrence c = weft_start_recurrence(damped);
  for (int k = 0; k < steps; k++, weft_advance_recurrence(&c)) {
    const bool has_step = k >= first_with_step, has_x = k >= 2 * first_with_step, is_last = k == steps - 1;
    weft_answer answer = {v.weights, v.defect};
    if (has_step) WEFT_TRY(add_step_to_defect(work, level, v));
    if (level->smoother) WEFT_TRY(level->smoother->answer(work, level, single, &answer));
    WEFT_TRY(WEFT_LAUNCH(
        work->context, weft_chebyshev_step, level->n, (int)single, -c.factor, answer.scales, answer.values, c.momentum,
        (double)(k == first_with_step), has_step ? v.step : answer.values, (double)has_x, has_x ? v.x : answer.values,
        is_last && place != WEFT_BEFORE_CORRECTION ? v.x : v.step, has_step || is_last ? v.x : v.step));
  }
  return place == WEFT_BEFORE_CORRECTION ? add_step_to_defect(work, level, v) : WEFT_OK;
}

weft_status weft_level_smooth(const weft_work *work, const weft_level *level, bool single, weft_smoothing smoothing,
                              weft_smoothing_place place) {
  const weft_interval damped = {smoothing.from * level->spectrum.highest, WEFT_SMOOTHED_TO * level->spectrum.highest};
  return weft_level_chebyshev(work, level, single, damped, smoothing.steps, place);
}

weft_status weft_level_prepare_chebyshev(const weft_work *work, const weft_level *level) {
  WEFT_TRY(weft_map_prepare(level->map, WEFT_ADD));
  return weft_work_weigh(work, 0, false, level->weights, level->weights, level->product);
}
