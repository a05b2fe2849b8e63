// Tries a user's term on noise, to see that it is as linear and as symmetric as it was said to be.
#include "checks.h"

#include "solve/map.h"
#include <math.h>
#include <string.h>

enum { X, Y, MIXED, FX, FY, F_MIXED, VECTORS };

static const double rounding = 1e-10, share = -3; // MIXED is X + share Y

static weft_status try_term(weft_work *work, weft_map *map, bool is_symmetric) {
  weft_context *const context = work->context;
  const int64_t rows = map->rows, n = map->columns;
  weft_span v[VECTORS];
  double *data[VECTORS] = {NULL}, size = 0, length = 0, defect = 0, pairs[2] = {0, 0};
  const char *dry_run = NULL;
  WEFT_REQUIRE(!is_symmetric || rows == n, "it is not square, and so not symmetric");
  WEFT_TRY(weft_work_begin(work));
  for (int i = 0; i < VECTORS; i++) {
    WEFT_TRY(weft_work_vector(work, i < FX ? n : rows, &data[i]));
    v[i] = weft_device_span(data[i], i < FX ? n : rows);
  }
  for (int i = X; i <= Y; i++) WEFT_TRY(weft_work_noise(work, n, i, data[i]));
  WEFT_TRY(weft_copy(context, v[X], v[MIXED]));
  WEFT_TRY(weft_axpy(context, share, v[Y], v[MIXED]));
  for (int i = X; i <= MIXED; i++) WEFT_TRY(weft_map_apply(map, 0, v[i], v[FX + i]));
  WEFT_TRY(weft_norm(context, WEFT_NORM_2, v[F_MIXED], &size));
  WEFT_TRY(weft_norm(context, WEFT_NORM_MAX, v[MIXED], &length));
  WEFT_TRY(weft_axpy(context, -1, v[FX], v[F_MIXED]));
  WEFT_TRY(weft_axpy(context, -share, v[FY], v[F_MIXED]));
  WEFT_TRY(weft_norm(context, WEFT_NORM_2, v[F_MIXED], &defect));
  for (int i = 0; i < 2 && is_symmetric; i++) WEFT_TRY(weft_dot(context, v[X + i], v[FY - i], &pairs[i]));
  WEFT_TRY(weft_context_get_info(context, "dry_run", &dry_run));
  if (!strcmp(dry_run, "1")) return WEFT_OK;
  WEFT_REQUIRE(defect <= rounding * size, "it is not linear in u, or not finite; add it with WEFT_NONLINEAR");
  WEFT_REQUIRE(!is_symmetric || fabs(pairs[0] - pairs[1]) <= rounding * size * length,
               "it is not symmetric; add it without WEFT_SYMMETRIC");
  return WEFT_OK;
}

weft_status weft_operator_check_linear(weft_operator *op, int flags) {
  WEFT_REQUIRE_GIVEN(op);
  WEFT_REQUIRE(!(flags & ~(WEFT_SYMMETRIC | WEFT_NONLINEAR)), "%d has unknown flags for a term", flags);
  weft_map *map = NULL;
  if (flags & WEFT_NONLINEAR) return WEFT_OK;
  WEFT_TRY(weft_map_create_operator(op, &map));
  weft_work work = {.context = map->work.context};
  const weft_status status = weft_work_end(&work, try_term(&work, map, flags & WEFT_SYMMETRIC));
  weft_release(map);
  return status;
}
