// Cholesky's factorisation within the envelope that a reversed breadth-first order leaves. It suits small matrices,
// and slender bodies of any length.
#include "inverses.h"

#include "kernels/algebra/sparse.h"

// Queues the nodes that `root` reaches, whose visits rise to `visit`, and gives their number.
static int64_t spread(const weft_matrix *a, int32_t root, char visit, char *visits, int32_t *queue) {
  int64_t count = 1;
  visits[queue[0] = root] = visit;
  for (int64_t head = 0; head < count; head++)
    for (int64_t k = a->starts[queue[head]]; k < a->starts[queue[head] + 1]; k++)
      if (visits[a->indices[k]] < visit) visits[queue[count++] = a->indices[k]] = visit;
  return count;
}

// Each connected part is searched twice, the second time from its far end. That may miss the root, where rounding has
// left an entry on one side of the diagonal only.
static weft_status order(weft_work *scratch, const weft_matrix *a, weft_envelope *e) {
  char *visits = NULL;
  int32_t *queue = NULL;
  WEFT_TRY(WEFT_WORK_NEW(scratch, visits, a->rows));
  WEFT_TRY(WEFT_WORK_NEW(scratch, queue, a->rows));
  for (int64_t i = 0; i < a->rows * a->height; i++) e->places[i] = -1;
  for (int32_t root = 0; root < a->rows; root += visits[root] == 2) {
    if (visits[root] == 2) continue;
    const int32_t far = queue[spread(a, root, 1, visits, queue) - 1];
    for (int64_t i = spread(a, far, 2, visits, queue); i-- > 0;)
      for (int32_t unknown = queue[i] * a->height; unknown < (queue[i] + 1) * a->height; unknown++) {
        if (weft_matrix_diagonal(a, unknown) == 0) continue;
        e->places[unknown] = (int32_t)e->n;
        e->unknowns[e->n++] = unknown;
      }
  }
  return WEFT_OK;
}

// Gives the first column of a row. Once the envelope has room for values, it also copies the row.
static int64_t read_row(const weft_matrix *a, const weft_envelope *e, int64_t i) {
  const int size = a->height, node = e->unknowns[i] / size, line = e->unknowns[i] % size;
  int64_t first = i;
  for (int64_t k = a->starts[node]; k < a->starts[node + 1]; k++)
    for (int c = 0; c < size; c++) {
      const int64_t j = e->places[a->indices[k] * size + c];
      if (j < 0 || j > i) continue;
      if (j < first) first = j;
      if (e->values) e->values[e->starts[i + 1] - 1 - (i - j)] = weft_matrix_block(a, k)[line * size + c];
    }
  return first;
}

// Finishes the entry of row i in an earlier column.
static void eliminate(const weft_envelope *e, int64_t i, int64_t column) {
  double *const entry = e->values + e->starts[i + 1] - 1 - (i - column);
  const double *const last = e->values + e->starts[column + 1] - 1;
  const int64_t own = entry - (e->values + e->starts[i]), other = last - (e->values + e->starts[column]);
  const int64_t shared = own < other ? own : other;
  *entry = (*entry - weft_strided_dot(shared, entry - shared, last - shared, 1)) * *last;
}

static weft_status finish_row(const weft_envelope *e, int64_t i) {
  const int64_t length = e->starts[i + 1] - e->starts[i] - 1;
  double *const row = e->values + e->starts[i];
  const double pivot = row[length] - weft_strided_dot(length, row, row, 1);
  if (!(pivot > WEFT_LEAST_PIVOT * fabs(row[length]))) return weft_refuse_pivot();
  row[length] = 1 / sqrt(pivot);
  return WEFT_OK;
}

// Several rows advance together, so that each earlier one comes from memory once for all.
static weft_status factorise(const weft_matrix *a, const weft_envelope *e) {
  enum { ROWS = 16 };
  for (int64_t top = 0; top < e->n; top += ROWS) {
    const int64_t end = top + ROWS < e->n ? top + ROWS : e->n;
    int64_t firsts[ROWS], column = top;
    for (int64_t i = top; i < end; i++) {
      firsts[i - top] = read_row(a, e, i);
      if (firsts[i - top] < column) column = firsts[i - top];
    }
    for (; column < end; column++)
      for (int64_t i = column > top ? column : top; i < end; i++) {
        if (i == column) WEFT_TRY(finish_row(e, i));
        else if (column >= firsts[i - top]) eliminate(e, i, column);
      }
  }
  return WEFT_OK;
}

typedef struct {
  weft_map map;
  weft_envelope factor;
  double *given, *x;
} substitution_map;

static weft_status substitute(weft_map *map, int flags, weft_span x, weft_span y) {
  const substitution_map *const own = (const substitution_map *)map;
  const weft_envelope *const e = &own->factor;
  (void)flags;
  WEFT_TRY(weft_work_read(&map->work, x.data, map->rows, own->given));
  for (int64_t i = 0; i < e->n; i++) {
    own->x[i] = own->given[e->unknowns[i]];
    weft_envelope_advance(e->starts, e->values, i, own->x, 1);
  }
  for (int64_t i = e->n - 1; i >= 0; i--) {
    const int64_t length = e->starts[i + 1] - e->starts[i] - 1;
    const double *const row = e->values + e->starts[i], found = own->x[i] *= row[length];
    double *const before = own->x + i - length;
#pragma omp simd
    for (int64_t k = 0; k < length; k++) before[k] -= row[k] * found;
  }
  for (int64_t i = 0; i < map->rows; i++) own->given[i] = e->places[i] < 0 ? 0 : own->x[e->places[i]];
  return weft_copy(map->work.context, weft_host_span(own->given, map->rows), y);
}

static weft_status create_substitution(weft_work *work, const weft_envelope *e, int64_t rows, weft_map **map) {
  static const weft_map_kind kind = {.name = "cholesky", .apply = substitute};
  WEFT_TRY(weft_map_create_held(work, &kind, sizeof(substitution_map), rows, map));
  substitution_map *const own = (substitution_map *)*map;
  own->factor = *e;
  WEFT_TRY(WEFT_WORK_NEW(work, own->given, rows));
  return WEFT_WORK_NEW(work, own->x, e->n);
}

// All on the device. With the inverse of the factor, and not of the matrix, rounding leaves the product definite.
typedef struct {
  weft_map map;
  int64_t n;
  const void *unknowns, *places;
  double *x, *triangle, *parts;
} dense_map;

static weft_status multiply(weft_map *map, int flags, weft_span x, weft_span y) {
  const dense_map *const own = (const dense_map *)map;
  (void)flags;
  WEFT_TRY(weft_work_pick(&map->work, own->n, own->unknowns, NULL, x.data, own->x));
  for (int transposed = 0; transposed <= 1; transposed++) {
    WEFT_TRY(
        WEFT_LAUNCH(map->work.context, weft_triangle_parts, own->n, transposed, own->triangle, own->x, own->parts));
    WEFT_TRY(WEFT_LAUNCH(map->work.context, weft_triangle_sum, own->n, own->parts, own->x));
  }
  return weft_work_pick(&map->work, map->rows, own->places, NULL, own->x, y.data);
}

static weft_status create_dense(weft_work *work, const weft_envelope *e, int64_t rows, weft_map **map) {
  static const weft_map_kind kind = {.name = "cholesky", .apply = multiply};
  const void *starts = NULL, *values = NULL;
  WEFT_TRY(weft_map_create_held(work, &kind, sizeof(dense_map), rows, map));
  dense_map *const own = (dense_map *)*map;
  own->n = e->n;
  WEFT_TRY(weft_work_upload(work, WEFT_INT32, e->n, e->unknowns, &own->unknowns));
  WEFT_TRY(weft_work_upload(work, WEFT_INT32, rows, e->places, &own->places));
  WEFT_TRY(weft_work_upload(work, WEFT_INT64, e->n + 1, e->starts, &starts));
  WEFT_TRY(weft_work_upload(work, WEFT_FLOAT64, e->starts[e->n], e->values, &values));
  WEFT_TRY(weft_work_vector(work, e->n, &own->x));
  WEFT_TRY(weft_work_vector(work, e->n * e->n, &own->triangle));
  WEFT_TRY(weft_work_vector(work, e->n * WEFT_TRIANGLE_PARTS, &own->parts));
  return WEFT_LAUNCH(work->context, weft_envelope_invert, e->n, (const int64_t *)starts, (const double *)values,
                     own->triangle);
}

weft_status weft_measure_envelope(weft_work *work, const weft_matrix *a, weft_envelope *e) {
  weft_work scratch = {.context = work->context};
  *e = (weft_envelope){0};
  WEFT_TRY(WEFT_WORK_NEW(work, e->unknowns, a->rows * a->height));
  WEFT_TRY(WEFT_WORK_NEW(work, e->places, a->rows * a->height));
  WEFT_TRY(weft_work_end(&scratch, order(&scratch, a, e)));
  WEFT_TRY(WEFT_WORK_NEW(work, e->starts, e->n + 1));
  for (int64_t i = 0, first = 0; i < e->n; i++) {
    if (!i || e->unknowns[i] / a->height != e->unknowns[i - 1] / a->height) first = read_row(a, e, i);
    const int64_t length = i + 1 - first;
    e->starts[i + 1] = e->starts[i] + length;
    e->cost += (double)length * (double)length / 2;
  }
  return WEFT_OK;
}

weft_status weft_create_cholesky(weft_work *work, const weft_matrix *a, weft_envelope e, bool dense,
                                 weft_map **inverse) {
  *inverse = NULL;
  if (!e.n || (dense && e.n > WEFT_MOST_DENSE) || e.starts[e.n] > WEFT_MOST_FACTOR_ENTRIES) return WEFT_OK;
  WEFT_TRY(WEFT_WORK_NEW(work, e.values, e.starts[e.n]));
  WEFT_TRY(factorise(a, &e));
  return (dense ? create_dense : create_substitution)(work, &e, a->rows * a->height, inverse);
}
