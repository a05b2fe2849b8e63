// Maps of other maps: sums, products, transposes and constraints.
#include "map.h"

#include "entries.h"
#include <math.h>

static weft_status check_parts(int count, weft_map *const *parts, const char *role) {
  WEFT_REQUIRE(count > 0 && parts, "there must be at least one %s", role);
  for (int i = 0; i < count; i++) WEFT_REQUIRE(parts[i], "%s %d is NULL", role, i);
  return WEFT_OK;
}

typedef struct {
  weft_map map;
  double *weights;
} sum_map;

static weft_status add_spare(weft_map *map, double weight, bool add, weft_span y) {
  const weft_combination sum = {.a = weight, .x = map->spare, .b = 1, .y = add ? y.data : NULL};
  return weft_work_combine(&map->work, y.length, sum, y.data);
}

static weft_status apply_sum(weft_map *map, int flags, weft_span x, weft_span y) {
  for (int i = 0; i < map->count; i++, flags |= WEFT_ADD) {
    const double weight = ((const sum_map *)map)->weights[i];
    if (weight == 1) {
      WEFT_TRY(weft_map_run(map->parts[i], flags, x.data, y.data));
      continue;
    }
    WEFT_TRY(weft_map_run(map->parts[i], flags & ~WEFT_ADD, x.data, map->spare));
    WEFT_TRY(add_spare(map, weight, flags & WEFT_ADD, y));
  }
  return WEFT_OK;
}

static weft_status diagonal_of_sum(weft_map *map, weft_span diagonal) {
  for (int i = 0; i < map->count; i++) {
    WEFT_TRY(weft_map_find_diagonal(map->parts[i], map->spare));
    WEFT_TRY(add_spare(map, ((const sum_map *)map)->weights[i], i > 0, diagonal));
  }
  return WEFT_OK;
}

static weft_status linearize_sum(weft_map *map, weft_span state) {
  for (int i = 0; i < map->count; i++) WEFT_TRY(weft_map_linearize(map->parts[i], state));
  return WEFT_OK;
}

static const weft_map_kind sum_kind = {.name = "a sum",
                                       .flags = WEFT_TRANSPOSE | WEFT_ADD,
                                       .apply = apply_sum,
                                       .diagonal = diagonal_of_sum,
                                       .linearize = linearize_sum,
                                       .prepare = weft_map_prepare_either_way};

double weft_map_get_weight(const weft_map *map, int part) {
  return map->kind == &sum_kind ? ((const sum_map *)map)->weights[part] : 1;
}

weft_status weft_map_set_weights(weft_map *sum, int count, const double *weights) {
  WEFT_REQUIRE_GIVEN(sum);
  WEFT_REQUIRE(sum->kind == &sum_kind, "%s has no weights", sum->kind->name);
  WEFT_REQUIRE(count == sum->count, "the sum has %d terms, not %d", sum->count, count);
  for (int i = 0; weights && i < count; i++) WEFT_REQUIRE(isfinite(weights[i]), "weight %d is %g", i, weights[i]);
  for (int i = 0; i < count; i++) {
    double *const weight = &((sum_map *)sum)->weights[i], wanted = weights ? weights[i] : 1;
    sum->changes += *weight != wanted;
    *weight = wanted;
  }
  return WEFT_OK;
}

static weft_status build_sum(weft_map *map, const double *weights) {
  for (int i = 0; i < map->count; i++)
    WEFT_REQUIRE(map->parts[i]->rows == map->rows && map->parts[i]->columns == map->columns,
                 "term %d is %lld by %lld, but the first is %lld by %lld", i, (long long)map->parts[i]->rows,
                 (long long)map->parts[i]->columns, (long long)map->rows, (long long)map->columns);
  WEFT_TRY(weft_map_need_spare(map));
  WEFT_TRY(WEFT_WORK_NEW(&map->work, ((sum_map *)map)->weights, map->count));
  return weft_map_set_weights(map, map->count, weights);
}

// With the context and sizes of the first part.
static weft_status compose(const weft_map_kind *kind, size_t bytes, int count, weft_map *const *parts, weft_map **map) {
  WEFT_TRY(weft_map_create(parts[0]->work.context, kind, bytes, count, parts, map));
  (*map)->rows = parts[0]->rows;
  (*map)->columns = parts[0]->columns;
  return WEFT_OK;
}

weft_status weft_map_create_sum(int count, const double *weights, weft_map *const *terms, weft_map **map) {
  WEFT_TRY(weft_map_begin(map));
  WEFT_TRY(check_parts(count, terms, "term"));
  WEFT_TRY(compose(&sum_kind, sizeof(sum_map), count, terms, map));
  return weft_map_finish(map, build_sum(*map, weights));
}

typedef struct {
  weft_map map;
  double **between; // each factor and the next
} product_map;

static weft_status apply_product(weft_map *map, int flags, weft_span x, weft_span y) {
  const bool transposed = flags & WEFT_TRANSPOSE;
  const double *from = x.data;
  for (int left = map->count - 1; left > 0; left--) {
    const int i = transposed ? map->count - 1 - left : left;
    double *const to = ((const product_map *)map)->between[transposed ? i : i - 1];
    WEFT_TRY(weft_map_run(map->parts[i], flags & ~WEFT_ADD, from, to));
    from = to;
  }
  return weft_map_run(map->parts[transposed ? map->count - 1 : 0], flags, from, y.data);
}

static weft_status build_product(product_map *product) {
  weft_map *const map = &product->map;
  WEFT_TRY(WEFT_WORK_NEW(&map->work, product->between, map->count));
  for (int i = 1; i < map->count; i++) {
    WEFT_REQUIRE(map->parts[i]->rows == map->columns, "factor %d has %lld rows, but the one before has %lld columns", i,
                 (long long)map->parts[i]->rows, (long long)map->columns);
    WEFT_TRY(weft_work_need(&map->work, map->columns, &product->between[i - 1]));
    map->columns = map->parts[i]->columns;
  }
  return WEFT_OK;
}

weft_status weft_map_create_product(int count, weft_map *const *factors, weft_map **map) {
  static const weft_map_kind kind = {.name = "a product",
                                     .flags = WEFT_TRANSPOSE | WEFT_ADD,
                                     .apply = apply_product,
                                     .prepare = weft_map_prepare_either_way};
  WEFT_TRY(weft_map_begin(map));
  WEFT_TRY(check_parts(count, factors, "factor"));
  WEFT_TRY(compose(&kind, sizeof(product_map), count, factors, map));
  return weft_map_finish(map, build_product((product_map *)*map));
}

static weft_status apply_transpose(weft_map *map, int flags, weft_span x, weft_span y) {
  return weft_map_run(map->parts[0], flags ^ WEFT_TRANSPOSE, x.data, y.data);
}

static weft_status diagonal_of_part(weft_map *map, weft_span diagonal) {
  return weft_map_find_diagonal(map->parts[0], diagonal.data);
}

static weft_status prepare_transpose(weft_map *map, int flags) {
  return weft_map_prepare(map->parts[0], flags ^ WEFT_TRANSPOSE);
}

weft_status weft_map_create_transpose(weft_map *of, weft_map **map) {
  static const weft_map_kind kind = {.name = "a transpose",
                                     .flags = WEFT_TRANSPOSE | WEFT_ADD,
                                     .apply = apply_transpose,
                                     .diagonal = diagonal_of_part,
                                     .prepare = prepare_transpose};
  WEFT_TRY(weft_map_begin(map));
  WEFT_REQUIRE_GIVEN(of);
  WEFT_TRY(compose(&kind, sizeof(weft_map), 1, &of, map));
  (*map)->rows = of->columns;
  (*map)->columns = of->rows;
  return WEFT_OK;
}

typedef struct {
  weft_map map;
  double *mask, *masked; // 0 for the fixed unknowns, and x with those zeros
} constrained_map;

static weft_status apply_constrained(weft_map *map, int flags, weft_span x, weft_span y) {
  const constrained_map *const own = (const constrained_map *)map;
  WEFT_TRY(weft_work_mask(&map->work, map->rows, own->mask, x.data, own->masked));
  WEFT_TRY(weft_map_run(map->parts[0], flags, own->masked, y.data));
  return weft_work_copy_fixed(&map->work, map->rows, own->mask, x.data, y.data);
}

static weft_status diagonal_of_constrained(weft_map *map, weft_span diagonal) {
  WEFT_TRY(diagonal_of_part(map, diagonal));
  return weft_work_copy_fixed(&map->work, map->rows, ((const constrained_map *)map)->mask, NULL, diagonal.data);
}

static weft_status build_constrained(constrained_map *own, weft_span fixed) {
  weft_work *const work = &own->map.work;
  WEFT_TRY(weft_work_need(work, own->map.rows, &own->masked));
  WEFT_TRY(weft_work_need(work, own->map.rows, &own->mask));
  const weft_span mask = weft_device_span(own->mask, own->map.rows);
  WEFT_TRY(weft_fill(work->context, mask, 1));
  return weft_zero_entries(work->context, mask, fixed);
}

weft_status weft_map_create_constrained(weft_map *of, weft_span fixed, weft_map **map) {
  static const weft_map_kind kind = {.name = "a constrained map",
                                     .flags = WEFT_TRANSPOSE,
                                     .apply = apply_constrained,
                                     .diagonal = diagonal_of_constrained};
  WEFT_TRY(weft_map_begin(map));
  WEFT_REQUIRE_GIVEN(of);
  WEFT_TRY(weft_map_require_square(of, "a constraint"));
  WEFT_TRY(compose(&kind, sizeof(constrained_map), 1, &of, map));
  return weft_map_finish(map, build_constrained((constrained_map *)*map, fixed));
}
