// The levels of smoothed aggregation. Each is a map that smooths around the next, and the last is factorised.
#include "chebyshev.h"
#include "inverses.h"

enum { LANCZOS_STEPS = 10 };

static const weft_smoothing smoothing = {2, 0.1};

typedef struct {
  weft_map map;
  weft_level level;
  weft_map *prolongation, *restriction, *below;
  double *coarse_b, *coarse_x;
} aggregation_map;

static weft_status apply(weft_map *map, int flags, weft_span x, weft_span y) {
  const aggregation_map *const own = (const aggregation_map *)map;
  const weft_work *const work = &map->work;
  weft_level level = own->level;
  (void)flags;
  level.x = y.data;
  WEFT_TRY(weft_work_negate(work, level.n, x.data, level.product));
  WEFT_TRY(weft_level_smooth(work, &level, false, smoothing, WEFT_BEFORE_CORRECTION));
  WEFT_TRY(weft_map_run(own->restriction, 0, level.product, own->coarse_b));
  WEFT_TRY(weft_work_negate(work, own->below->rows, own->coarse_b, own->coarse_b));
  WEFT_TRY(weft_map_run(own->below, 0, own->coarse_b, own->coarse_x));
  WEFT_TRY(weft_map_run(own->prolongation, 0, own->coarse_x, level.previous));
  return weft_level_smooth(work, &level, false, smoothing, WEFT_AFTER_CORRECTION);
}

weft_status weft_prepare_matrix_level(weft_work *work, const weft_matrix *a, weft_level *level) {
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

weft_status weft_matrix_project(weft_work *work, const weft_matrix *r, const weft_matrix *a, const weft_matrix *p,
                                weft_matrix *coarse) {
  weft_work scratch = {.context = work->context};
  weft_matrix product;
  const weft_status status = weft_matrix_multiply(&scratch, a, p, &product);
  return weft_work_end(&scratch, status ? status : weft_matrix_multiply(work, r, &product, coarse));
}

// `budget` is for the last level.
static weft_status create_level(weft_work *work, const weft_matrix *a, weft_map *product, weft_modes modes,
                                double budget, weft_map **inverse) {
  static const weft_map_kind kind = {.name = "aggregation", .apply = apply};
  weft_matrix p, r, coarse = {0};
  weft_envelope envelope;
  weft_map *map = NULL;
  WEFT_TRY(weft_map_create_held(work, &kind, sizeof(aggregation_map), a->rows * a->height, &map));
  aggregation_map *const own = (aggregation_map *)map;
  own->level.map = product;
  WEFT_TRY(weft_prepare_matrix_level(work, a, &own->level));
  WEFT_TRY(weft_aggregate(work, a, own->level.spectrum.highest, &modes, &p));
  if (!p.columns || 4 * p.columns * p.width > 3 * map->rows) return WEFT_OK;
  WEFT_TRY(weft_matrix_transpose(work, &p, &r));
  WEFT_TRY(weft_matrix_project(work, &r, a, &p, &coarse));
  WEFT_TRY(weft_matrix_create_map(work, &p, &own->prolongation));
  WEFT_TRY(weft_matrix_create_map(work, &r, &own->restriction));
  WEFT_TRY(weft_work_vector(work, own->restriction->rows, &own->coarse_b));
  WEFT_TRY(weft_work_vector(work, own->restriction->rows, &own->coarse_x));
  WEFT_TRY(weft_measure_envelope(work, &coarse, &envelope));
  if (envelope.cost <= budget)
    WEFT_TRY(weft_create_cholesky(work, &coarse, envelope, weft_is_gpu(work->context), &own->below));
  if (!own->below) {
    WEFT_TRY(weft_matrix_create_map(work, &coarse, &product));
    WEFT_TRY(create_level(work, &coarse, product, modes, budget, &own->below));
  }
  if (own->below) *inverse = map;
  return WEFT_OK;
}

weft_status weft_create_aggregation(weft_work *work, const weft_matrix *a, weft_map *product, weft_modes modes,
                                    weft_map **inverse) {
  *inverse = NULL;
  return create_level(work, a, product, modes, 1e6 + 20 * (double)weft_matrix_entries(a), inverse);
}
