// Maps that are made of no others: an operator, a diagonal, and the caller's callbacks.
#include "map.h"

#include "core/operator/operator.h"
#include "entries.h"

typedef struct {
  weft_map map;
  weft_operator *op;
} operator_map;

static weft_operator *operator_of(const weft_map *map) { return ((const operator_map *)map)->op; }

static weft_status apply_operator(weft_map *map, int flags, weft_span x, weft_span y) {
  return weft_operator_apply(operator_of(map), flags, x, y);
}

weft_operator *weft_map_get_operator(const weft_map *map) {
  return map->kind->apply == apply_operator ? operator_of(map) : NULL;
}

static weft_status diagonal_of_operator(weft_map *map, weft_span diagonal) {
  return weft_operator_diagonal_to_smooth(operator_of(map), diagonal);
}

static weft_status prepare_operator(weft_map *map, int flags) { return weft_operator_prepare(operator_of(map), flags); }

static weft_status linearize_operator(weft_map *map, weft_span state) {
  for (int t = 0; t < weft_term_count(operator_of(map)); t++) {
    weft_operator *const term = weft_term(operator_of(map), t);
    if (term->linearization) WEFT_TRY(weft_operator_linearize(term, state));
  }
  return WEFT_OK;
}

static void note_update(void *map) { ((weft_map *)map)->changes++; }

static void clear_operator(weft_map *map) {
  if (operator_of(map)) (void)weft_operator_unwatch(operator_of(map), note_update, map);
}

static weft_status hold_operator(weft_map *map, weft_operator *op) {
  WEFT_TRY(weft_operator_get_sizes(op, &map->rows, &map->columns));
  WEFT_REQUIRE(weft_operator_type(op) == WEFT_FLOAT64,
               "maps and solvers work in double precision; apply an operator of single precision in a callback, "
               "between two calls of weft_convert");
  WEFT_TRY(weft_work_hold(&map->work, weft_retain(op)));
  ((operator_map *)map)->op = op;
  return weft_operator_watch(op, note_update, map);
}

weft_status weft_map_create_operator(weft_operator *op, weft_map **map) {
  static const weft_map_kind kind = {.name = "an operator",
                                     .flags = WEFT_TRANSPOSE | WEFT_ADD,
                                     .apply = apply_operator,
                                     .diagonal = diagonal_of_operator,
                                     .prepare = prepare_operator,
                                     .linearize = linearize_operator,
                                     .clear = clear_operator};
  WEFT_TRY(weft_map_begin(map));
  WEFT_REQUIRE_GIVEN(op);
  WEFT_TRY(weft_map_create(op->context, &kind, sizeof(operator_map), 0, NULL, map));
  return weft_map_finish(map, hold_operator(*map, op));
}

typedef struct {
  weft_map map;
  double *entries;
} diagonal_map;

static weft_span entries_of(const weft_map *map) {
  return weft_device_span(((const diagonal_map *)map)->entries, map->rows);
}

static weft_status apply_diagonal(weft_map *map, int flags, weft_span x, weft_span y) {
  return weft_work_multiply(&map->work, map->rows, flags & WEFT_ADD, entries_of(map).data, x.data, y.data);
}

static weft_status copy_diagonal(weft_map *map, weft_span diagonal) {
  return weft_copy(map->work.context, entries_of(map), diagonal);
}

static weft_status hold_entries(weft_map *map, weft_span entries) {
  map->rows = map->columns = entries.length;
  WEFT_TRY(weft_work_need(&map->work, entries.length, &((diagonal_map *)map)->entries));
  return weft_copy(map->work.context, entries, entries_of(map));
}

weft_status weft_map_create_diagonal(weft_context *context, weft_span entries, weft_map **map) {
  static const weft_map_kind kind = {
      .name = "a diagonal", .flags = WEFT_TRANSPOSE | WEFT_ADD, .apply = apply_diagonal, .diagonal = copy_diagonal};
  WEFT_TRY(weft_map_begin(map));
  WEFT_REQUIRE_GIVEN(context);
  WEFT_TRY(weft_check_vector(entries, entries.length, "the diagonal"));
  WEFT_TRY(weft_map_create(context, &kind, sizeof(diagonal_map), 0, NULL, map));
  return weft_map_finish(map, hold_entries(*map, entries));
}

typedef struct {
  weft_map map;
  weft_map_kind kind; // which depends on the callbacks that there are
  weft_apply_callback apply, transpose;
  weft_vector_callback diagonal;
  void (*destroy)(void *user);
  void *user;
} callback_map;

weft_status weft_explain_callback(weft_status status) {
  if (!status) return WEFT_OK;
  return WEFT_FAIL(status, "a callback returned status %d%s%s", (int)status,
                   *weft_last_error() ? "; the latest failure before that: " : "", weft_last_error());
}

static weft_status call_apply(weft_map *map, int flags, weft_span x, weft_span y) {
  const callback_map *const own = (const callback_map *)map;
  return weft_explain_callback((flags & WEFT_TRANSPOSE ? own->transpose : own->apply)(own->user, x, y));
}

static weft_status call_diagonal(weft_map *map, weft_span diagonal) {
  const callback_map *const own = (const callback_map *)map;
  return weft_explain_callback(own->diagonal(own->user, diagonal));
}

static void call_destroy(weft_map *map) { ((callback_map *)map)->destroy(((callback_map *)map)->user); }

weft_status weft_map_create_callback(weft_context *context, int64_t rows, int64_t columns, weft_apply_callback apply,
                                     weft_apply_callback transpose, weft_vector_callback diagonal,
                                     void (*destroy)(void *user), void *user, weft_map **map) {
  static const weft_map_kind least = {.name = "the caller's map", .apply = call_apply};
  WEFT_TRY(weft_map_begin(map));
  WEFT_REQUIRE_GIVEN(context);
  WEFT_REQUIRE_GIVEN(apply);
  WEFT_REQUIRE(rows >= 0 && columns >= 0, "a map cannot be %lld by %lld", (long long)rows, (long long)columns);
  WEFT_TRY(weft_map_create(context, &least, sizeof(callback_map), 0, NULL, map));
  callback_map *const own = (callback_map *)*map;
  *own = (callback_map){own->map, least, apply, transpose, diagonal, destroy, user};
  if (destroy) own->kind.clear = call_destroy;
  if (transpose) own->kind.flags = WEFT_TRANSPOSE;
  if (diagonal) own->kind.diagonal = call_diagonal;
  own->map.kind = &own->kind;
  own->map.rows = rows;
  own->map.columns = columns;
  return WEFT_OK;
}
