#include "subspaces.h"

#include "chebyshev.h"
#include "inverses.h"

#include <stdlib.h>

enum { LANCZOS_STEPS = 10 };

static const weft_smoothing smoothing = {2, 0.1};

// Leaves the correction in the level's step.
static weft_status correct(const weft_work *work, const weft_subspace *in, const weft_level *level) {
  WEFT_TRY(weft_map_run(in->restriction, 0, level->product, in->b));
  WEFT_TRY(weft_work_negate(work, in->inverse->rows, in->b, in->b));
  WEFT_TRY(weft_map_run(in->inverse, 0, in->b, in->x));
  return weft_map_run(in->prolongation, 0, in->x, level->previous);
}

// There and back again, which keeps it symmetric.
static weft_status apply(weft_map *map, int flags, weft_span x, weft_span y) {
  const weft_subspace_cycle *const own = (const weft_subspace_cycle *)map;
  const weft_work *const work = &map->work;
  weft_level level = own->level;
  (void)flags;
  level.x = y.data;
  const weft_combination corrected = {.a = 1, .x = level.x, .b = 1, .y = level.previous};
  WEFT_TRY(weft_work_negate(work, level.n, x.data, level.product));
  WEFT_TRY(weft_level_smooth(work, &level, false, smoothing, WEFT_BEFORE_CORRECTION));
  for (int turn = 1 - own->count; turn < own->count; turn++) {
    WEFT_TRY(correct(work, &own->subspaces[own->count - 1 - abs(turn)], &level));
    if (turn == own->count - 1) break;
    WEFT_TRY(weft_work_combine(work, level.n, corrected, level.x));
    WEFT_TRY(weft_map_run(level.map, WEFT_ADD, level.previous, level.product));
  }
  return weft_level_smooth(work, &level, false, smoothing, WEFT_AFTER_CORRECTION);
}

static weft_status prepare_level(weft_work *work, const weft_matrix *a, weft_level *level) {
  double **const vectors[] = {&level->b, &level->x, &level->previous, &level->product}, *weights = NULL;
  level->n = a->rows * a->height;
  WEFT_TRY(WEFT_WORK_NEW(work, weights, level->n));
  for (int64_t i = 0; i < level->n; i++) {
    const double diagonal = weft_matrix_diagonal(a, i);
    if (!(diagonal >= 0)) return weft_refuse_pivot();
    weights[i] = diagonal > 0 ? 1 / diagonal : 0;
  }
  WEFT_TRY(weft_work_borrow(work, weft_host_span(weights, level->n), level->n, "the weights", &level->weights));
  for (int i = 0; i < 4; i++) WEFT_TRY(weft_work_vector(work, level->n, vectors[i]));
  WEFT_TRY(weft_work_begin(work));
  return weft_level_find_spectrum(work, level, LANCZOS_STEPS, false, false);
}

weft_status weft_subspace_cycle_create(weft_work *work, const weft_matrix *a, weft_map *product,
                                       weft_subspace_cycle **cycle) {
  static const weft_map_kind kind = {.name = "aggregation", .apply = apply};
  weft_map *map = NULL;
  WEFT_TRY(weft_map_create_held(work, &kind, sizeof **cycle, a->rows * a->height, &map));
  *cycle = (weft_subspace_cycle *)map;
  (*cycle)->level.map = product;
  return prepare_level(work, a, &(*cycle)->level);
}

weft_status weft_subspace_cycle_add(weft_work *work, weft_subspace_cycle *cycle, const weft_matrix *p,
                                    const weft_matrix *r, weft_map *inverse) {
  weft_subspace *const added = &cycle->subspaces[cycle->count++];
  added->inverse = inverse;
  WEFT_TRY(weft_matrix_create_map(work, p, &added->prolongation));
  WEFT_TRY(weft_matrix_create_map(work, r, &added->restriction));
  WEFT_TRY(weft_work_vector(work, inverse->rows, &added->b));
  return weft_work_vector(work, inverse->rows, &added->x);
}
