// The estimate of a level's spectrum that Chebyshev steps need.
#include "hiptmair.h"

#include "kernels/algebra/vector.h"

enum { MOST_STEPS = 1000, STEPS_BETWEEN_LOOKS = 20 };

typedef struct {
  int n;
  double diagonal[MOST_STEPS], coupling[MOST_STEPS + 1]; // with the row above
} tridiagonal;

// The highest eigenvalue, or with a sign of -1 the lowest. By bisection: a shift lies beyond every eigenvalue when all
// pivots of the shifted matrix have one sign.
static double extreme_eigenvalue(const tridiagonal *t, double sign) {
  double high = 0;
  for (int i = 0; i < t->n; i++) high = fmax(high, fabs(t->diagonal[i]) + t->coupling[i] + t->coupling[i + 1]);
  double low = -high;
  for (int turn = 0; turn < 60; turn++) {
    const double shift = (low + high) / 2;
    double pivot = -1;
    for (int i = 0; i < t->n && pivot < 0; i++)
      pivot = sign * t->diagonal[i] - shift - t->coupling[i] * t->coupling[i] / pivot;
    *(pivot < 0 ? &high : &low) = shift;
  }
  return sign * high;
}

// Sets x to the smoother's answer to v, and gives the norm of v in the smoother.
static weft_status weigh(const weft_work *work, const weft_level *level, const double *v, double *norm) {
  weft_answer answer = {level->weights, v};
  if (level->smoother) WEFT_TRY(level->smoother->answer(work, level, false, &answer));
  WEFT_TRY(weft_work_weigh(work, level->n, false, answer.scales, answer.values, level->x));
  WEFT_TRY(weft_work_dot(work, level->n, level->x, v, norm));
  *norm = sqrt(*norm);
  return WEFT_OK;
}

// Starts from b, and ends early once the lowest eigenvalue has settled or the vectors are used up.
static weft_status run_lanczos(const weft_work *work, const weft_level *level, int steps, tridiagonal *t) {
  double *v = level->b, *old_v = level->previous, norm = 0, old_norm = 0, lowest = INFINITY;
  WEFT_TRY(weigh(work, level, v, &norm));
  while (t->n < steps && isnormal(norm)) {
    double *const delta = &t->diagonal[t->n], *const next = old_v;
    WEFT_TRY(weft_map_run(level->map, 0, level->x, level->product));
    WEFT_TRY(weft_work_dot(work, level->n, level->x, level->product, delta));
    *delta = *delta / norm / norm;
    weft_combination terms = {.a = -*delta / norm, .x = v, .c = 1 / norm, .f = level->product};
    if (t->n) terms.b = -norm / old_norm, terms.y = old_v;
    WEFT_TRY(weft_work_combine(work, level->n, terms, next));
    old_v = v;
    v = next;
    old_norm = norm;
    WEFT_TRY(weigh(work, level, v, &norm));
    t->coupling[++t->n] = norm;
    if (!(norm > 1e-6 * (fabs(*delta) + t->coupling[t->n - 1]))) break;
    if (t->n % STEPS_BETWEEN_LOOKS) continue;
    const double before = lowest;
    lowest = extreme_eigenvalue(t, -1);
    if (before - lowest < 0.05 * fabs(lowest)) break;
  }
  return WEFT_OK;
}

// The highest modes may lie in a few cells, of any stiffness.
weft_status weft_level_find_spectrum(const weft_work *work, weft_level *level, int steps, bool shifts, bool singular) {
  tridiagonal t = {0};
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_vector_even_noise, level->n, level->weights, level->b));
  if (level->smoother && level->hiptmair) WEFT_TRY(weft_hiptmair_excite(work, level));
  if (singular) WEFT_TRY(weft_work_centre(work, level->n, level->b));
  WEFT_TRY(run_lanczos(work, level, steps < MOST_STEPS ? steps : MOST_STEPS, &t));
  const weft_interval found = {extreme_eigenvalue(&t, -1), extreme_eigenvalue(&t, 1)};
  level->shift = shifts ? fmax(-2 * found.lowest, 0) : 0;
  level->spectrum = (weft_interval){found.lowest + level->shift, found.highest + level->shift};
  if (!(level->spectrum.highest > 0)) level->spectrum = (weft_interval){1, 1};
  return WEFT_OK;
}
