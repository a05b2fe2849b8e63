// What all kinds of map share.
#include "map.h"

#include "core/operator/operator.h"

static void clear_map(void *handle) {
  weft_map *map = handle;
  if (map->kind->clear) map->kind->clear(map);
  weft_work_end(&map->work, WEFT_OK);
  weft_release(map->work.context);
}

static weft_status hold_parts(weft_map *map, int count, weft_map *const *parts) {
  if (count) WEFT_TRY(WEFT_WORK_NEW(&map->work, map->parts, count));
  for (int i = 0; i < count; i++) {
    weft_map *const part = map->parts[map->count++] = parts[i];
    WEFT_REQUIRE(!part || part->work.context == map->work.context, "the maps belong to different contexts");
    WEFT_TRY(weft_work_hold(&map->work, weft_retain(part)));
  }
  return weft_add_algebra(map->work.context);
}

weft_status weft_map_create(weft_context *context, const weft_map_kind *kind, size_t bytes, int count,
                            weft_map *const *parts, weft_map **map) {
  *map = weft_object_create(bytes, clear_map);
  if (!*map) return WEFT_ERROR_MEMORY;
  (*map)->kind = kind;
  (*map)->work.context = weft_retain(context);
  return weft_map_finish(map, hold_parts(*map, count, parts));
}

weft_status weft_map_create_held(weft_work *work, const weft_map_kind *kind, size_t bytes, int64_t n, weft_map **map) {
  WEFT_TRY(weft_map_create(work->context, kind, bytes, 0, NULL, map));
  (*map)->rows = (*map)->columns = n;
  return weft_work_hold(work, *map);
}

weft_status weft_map_begin(weft_map **map) {
  WEFT_REQUIRE(map != NULL, "the place for the map is NULL");
  *map = NULL;
  return WEFT_OK;
}

weft_status weft_map_finish(weft_map **map, weft_status status) {
  if (!status) return WEFT_OK;
  weft_release(*map);
  *map = NULL;
  return status;
}

weft_status weft_map_need_spare(weft_map *map) {
  return weft_work_need(&map->work, map->rows > map->columns ? map->rows : map->columns, &map->spare);
}

static weft_status check_transpose(const weft_map *map, int flags) {
  if (!(flags & WEFT_TRANSPOSE & ~map->kind->flags)) return WEFT_OK;
  return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "%s has no transpose", map->kind->name);
}

weft_status weft_map_run(weft_map *map, int flags, const double *x, double *y) {
  const int64_t rows = flags & WEFT_TRANSPOSE ? map->columns : map->rows;
  const weft_span from = weft_device_span(x, flags & WEFT_TRANSPOSE ? map->rows : map->columns);
  WEFT_TRY(check_transpose(map, flags));
  WEFT_TRY(weft_check_interrupt(map->work.context));
  if (!(flags & WEFT_ADD & ~map->kind->flags)) return map->kind->apply(map, flags, from, weft_device_span(y, rows));
  WEFT_TRY(weft_map_need_spare(map));
  WEFT_TRY(map->kind->apply(map, flags & ~WEFT_ADD, from, weft_device_span(map->spare, rows)));
  return weft_work_combine(&map->work, rows, (weft_combination){.a = 1, .x = y, .b = 1, .y = map->spare}, y);
}

weft_status weft_map_find_diagonal(weft_map *map, double *diagonal) {
  if (!map->kind->diagonal) return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "%s has no diagonal", map->kind->name);
  return map->kind->diagonal(map, weft_device_span(diagonal, map->rows));
}

weft_status weft_map_linearize(weft_map *map, weft_span state) {
  return map->kind->linearize ? map->kind->linearize(map, state) : WEFT_OK;
}

int64_t weft_map_version(const weft_map *map) {
  int64_t version = map->changes;
  for (int i = 0; i < map->count; i++) version += map->parts[i] ? weft_map_version(map->parts[i]) : 0;
  return version;
}

bool weft_map_contains(const weft_map *map, const weft_map *part) {
  for (int i = 0; i < map->count; i++)
    if (map->parts[i] && weft_map_contains(map->parts[i], part)) return true;
  return map == part;
}

weft_status weft_map_require_square(const weft_map *map, const char *needed_by) {
  WEFT_REQUIRE(map->rows == map->columns, "%s needs a square operator, not one of %lld by %lld", needed_by,
               (long long)map->rows, (long long)map->columns);
  return WEFT_OK;
}

static weft_status prepare_parts(weft_map *map, int flags) {
  for (int i = 0; i < map->count; i++)
    if (map->parts[i]) WEFT_TRY(weft_map_prepare(map->parts[i], flags));
  return WEFT_OK;
}

weft_status weft_map_prepare_either_way(weft_map *map, int flags) {
  WEFT_TRY(prepare_parts(map, flags & ~WEFT_ADD));
  return prepare_parts(map, flags | WEFT_ADD);
}

static weft_status check_call(const weft_map *map, int flags) {
  WEFT_REQUIRE(map != NULL, "the map is NULL");
  WEFT_REQUIRE(!(flags & ~(WEFT_TRANSPOSE | WEFT_ADD)), "a map takes no flags but WEFT_TRANSPOSE and WEFT_ADD");
  return check_transpose(map, flags);
}

weft_status weft_map_prepare(weft_map *map, int flags) {
  WEFT_TRY(check_call(map, flags));
  if (flags & WEFT_ADD & ~map->kind->flags) {
    WEFT_TRY(weft_map_need_spare(map));
    flags &= ~WEFT_ADD;
  }
  return (map->kind->prepare ? map->kind->prepare : prepare_parts)(map, flags);
}

weft_status weft_map_get_sizes(const weft_map *map, int64_t *rows, int64_t *columns) {
  WEFT_REQUIRE_GIVEN(map);
  if (rows) *rows = map->rows;
  if (columns) *columns = map->columns;
  return WEFT_OK;
}

static weft_status stage_and_run(weft_map *map, int flags, weft_span x, weft_span y) {
  void *from = NULL, *to = NULL;
  WEFT_TRY(weft_stage(map->work.context, x, WEFT_READS, &from));
  WEFT_TRY(weft_stage(map->work.context, y, flags & WEFT_ADD ? WEFT_READS | WEFT_WRITES : WEFT_WRITES, &to));
  return weft_map_run(map, flags, from, to);
}

weft_status weft_map_apply(weft_map *map, int flags, weft_span x, weft_span y) {
  WEFT_TRY(check_call(map, flags));
  WEFT_TRY(weft_check_span(x, WEFT_FLOAT64, flags & WEFT_TRANSPOSE ? map->rows : map->columns, "x"));
  WEFT_TRY(weft_check_span(y, WEFT_FLOAT64, flags & WEFT_TRANSPOSE ? map->columns : map->rows, "y"));
  WEFT_REQUIRE(!weft_spans_overlap(x, y), "x and y overlap");
  const int mark = weft_stage_begin(map->work.context);
  return weft_stage_end(map->work.context, mark, stage_and_run(map, flags, x, y));
}

weft_status weft_map_diagonal(weft_map *map, weft_span diagonal) {
  void *to = NULL;
  WEFT_REQUIRE_GIVEN(map);
  WEFT_TRY(weft_map_require_square(map, "a diagonal"));
  WEFT_TRY(weft_check_span(diagonal, WEFT_FLOAT64, map->rows, "the diagonal"));
  const int mark = weft_stage_begin(map->work.context);
  const weft_status status = weft_stage(map->work.context, diagonal, WEFT_WRITES, &to);
  return weft_stage_end(map->work.context, mark, status ? status : weft_map_find_diagonal(map, to));
}
