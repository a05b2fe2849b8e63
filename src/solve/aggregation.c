// The levels of smoothed aggregation. Each is a map that smooths around the next, and the last is factorised.
#include "inverses.h"
#include "subspaces.h"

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
  weft_matrix p, r, coarse = {0};
  weft_envelope envelope;
  weft_subspace_cycle *own = NULL;
  weft_map *below = NULL;
  WEFT_TRY(weft_subspace_cycle_create(work, a, product, &own));
  WEFT_TRY(weft_aggregate(work, a, own->level.spectrum.highest, &modes, &p));
  if (!p.columns || 4 * p.columns * p.width > 3 * own->map.rows) return WEFT_OK;
  WEFT_TRY(weft_matrix_transpose(work, &p, &r));
  WEFT_TRY(weft_matrix_project(work, &r, a, &p, &coarse));
  WEFT_TRY(weft_measure_envelope(work, &coarse, &envelope));
  if (envelope.cost <= budget)
    WEFT_TRY(weft_create_cholesky(work, &coarse, envelope, weft_is_gpu(work->context), &below));
  if (!below) {
    WEFT_TRY(weft_matrix_create_map(work, &coarse, &product));
    WEFT_TRY(create_level(work, &coarse, product, modes, budget, &below));
  }
  if (!below) return WEFT_OK;
  WEFT_TRY(weft_subspace_cycle_add(work, own, &p, &r, below));
  *inverse = &own->map;
  return WEFT_OK;
}

weft_status weft_create_aggregation(weft_work *work, const weft_matrix *a, weft_map *product, weft_modes modes,
                                    weft_map **inverse) {
  *inverse = NULL;
  return create_level(work, a, product, modes, 1e6 + 20 * (double)weft_matrix_entries(a), inverse);
}
