#include "matrix.h"

#include "base/threads.h"
#include "kernels/algebra/sparse.h"
#include <string.h>

static weft_status allocate_blocks(weft_work *work, int64_t blocks, weft_matrix *a) {
  WEFT_TRY(WEFT_WORK_NEW(work, a->indices, blocks));
  return WEFT_WORK_NEW(work, a->values, blocks * a->height * a->width);
}

weft_status weft_matrix_allocate(weft_work *work, int64_t blocks, weft_matrix *a) {
  WEFT_TRY(WEFT_WORK_NEW(work, a->starts, a->rows + 2)); // one to spare, for sorting by counts
  return allocate_blocks(work, blocks, a);
}

weft_status weft_matrix_transpose(weft_work *work, const weft_matrix *a, weft_matrix *transpose) {
  weft_matrix t = {.rows = a->columns, .columns = a->rows, .height = a->width, .width = a->height};
  WEFT_TRY(weft_matrix_allocate(work, a->starts[a->rows], &t));
  for (int64_t k = 0; k < a->starts[a->rows]; k++) t.starts[a->indices[k] + 2]++;
  for (int64_t i = 0; i < t.rows; i++) t.starts[i + 2] += t.starts[i + 1];
  for (int64_t i = 0; i < a->rows; i++)
    for (int64_t k = a->starts[i]; k < a->starts[i + 1]; k++) {
      const int64_t place = t.starts[a->indices[k] + 1]++;
      t.indices[place] = (int32_t)i;
      for (int r = 0; r < a->height; r++)
        for (int c = 0; c < a->width; c++)
          weft_matrix_block(&t, place)[c * a->height + r] = weft_matrix_block(a, k)[r * a->width + c];
    }
  *transpose = t;
  return WEFT_OK;
}

WEFT_INLINE void add_product(int height, int inner, int width, const double *restrict a, const double *restrict b,
                             double *restrict c) {
  for (int i = 0; i < height; i++)
#pragma GCC unroll 6
    for (int k = 0; k < inner; k++)
#pragma GCC unroll 6
      for (int j = 0; j < width; j++) c[i * width + j] += a[i * inner + k] * b[k * width + j];
}

// `seen` has the latest row that met each column.
static int64_t count_row(const weft_matrix *a, const weft_matrix *b, int64_t row, int64_t *seen) {
  int64_t count = 0;
  for (int64_t k = a->starts[row]; k < a->starts[row + 1]; k++)
    for (int64_t m = b->starts[a->indices[k]], end = b->starts[a->indices[k] + 1]; m < end; m++) {
      count += seen[b->indices[m]] != row;
      seen[b->indices[m]] = row;
    }
  return count;
}

// `places` has the latest block of each column.
WEFT_INLINE void fill_sized_row(int height, int inner, int width, const weft_matrix *a, const weft_matrix *b,
                                int64_t row, int64_t *places, const weft_matrix *c) {
  const int64_t first = c->starts[row];
  int64_t next = first;
  for (int64_t k = a->starts[row]; k < a->starts[row + 1]; k++)
    for (int64_t m = b->starts[a->indices[k]], end = b->starts[a->indices[k] + 1]; m < end; m++) {
      const int32_t column = b->indices[m];
      const int64_t known = places[column], is_new = known < first; // a branch on this could not be foreseen
      c->indices[places[column] = known + (-is_new & (next - known))] = column;
      next += is_new;
      add_product(height, inner, width, a->values + k * height * inner, b->values + m * inner * width,
                  c->values + places[column] * height * width);
    }
}

static void fill_row(const weft_matrix *a, const weft_matrix *b, int64_t row, int64_t *places, const weft_matrix *c) {
  const int height = a->height, inner = a->width, width = b->width;
  if (height == 1 && inner == 1 && width == 1) fill_sized_row(1, 1, 1, a, b, row, places, c);
  else if (inner == 3 && width == 6) fill_sized_row(height, 3, 6, a, b, row, places, c);
  else if (inner == 6 && width == 6) fill_sized_row(height, 6, 6, a, b, row, places, c);
  else fill_sized_row(height, inner, width, a, b, row, places, c);
}

// Counts the blocks of each row if the product has none yet, and else fills them.
static void pass_over_rows(const weft_matrix *a, const weft_matrix *b, int parts, int64_t *marks,
                           const weft_matrix *c) {
#pragma omp parallel for num_threads(parts) if (parts > 1)
  for (int part = 0; part < parts; part++) {
    int64_t *const own = marks + part * b->columns;
    memset(own, -1, (size_t)b->columns * sizeof *own);
    for (int64_t row = a->rows * part / parts; row < a->rows * (part + 1) / parts; row++) {
      if (c->indices) fill_row(a, b, row, own, c);
      else c->starts[row + 1] = count_row(a, b, row, own);
    }
  }
}

static weft_status multiply(weft_work *scratch, weft_work *work, const weft_matrix *a, const weft_matrix *b,
                            weft_matrix *c) {
  const int most_parts = 16; // each has marks of its own
  const int threads = weft_available_threads(weft_launch_threads_(work->context));
  const int parts = !weft_is_worth_a_team(a->starts[a->rows]) ? 1 : threads < most_parts ? threads : most_parts;
  int64_t *marks = NULL;
  WEFT_TRY(WEFT_WORK_NEW(scratch, marks, parts * b->columns));
  WEFT_TRY(WEFT_WORK_NEW(work, c->starts, c->rows + 1));
  pass_over_rows(a, b, parts, marks, c);
  for (int64_t row = 0; row < c->rows; row++) c->starts[row + 1] += c->starts[row];
  WEFT_TRY(allocate_blocks(work, c->starts[c->rows], c));
  pass_over_rows(a, b, parts, marks, c);
  return WEFT_OK;
}

weft_status weft_matrix_multiply(weft_work *work, const weft_matrix *a, const weft_matrix *b, weft_matrix *product) {
  weft_work scratch = {.context = work->context};
  *product = (weft_matrix){.rows = a->rows, .columns = b->columns, .height = a->height, .width = b->width};
  return weft_work_end(&scratch, multiply(&scratch, work, a, b, product));
}

typedef struct {
  weft_map map;
  int height, width, lines;
  const void *starts, *indices, *values; // on the device
} matrix_map;

static weft_status apply(weft_map *map, int flags, weft_span x, weft_span y) {
  const matrix_map *const own = (const matrix_map *)map;
  return WEFT_LAUNCH(map->work.context, weft_sparse_apply, map->rows / own->lines, own->lines, own->height, own->width,
                     (const int64_t *)own->starts, (const int32_t *)own->indices, (const double *)own->values,
                     (int)(flags == WEFT_ADD), (const double *)x.data, (double *)y.data);
}

weft_status weft_matrix_create_map(weft_work *work, const weft_matrix *a, weft_map **map) {
  static const weft_map_kind kind = {.name = "a sparse matrix", .flags = WEFT_ADD, .apply = apply};
  WEFT_TRY(weft_map_create_held(work, &kind, sizeof(matrix_map), a->rows * a->height, map));
  matrix_map *const own = (matrix_map *)*map;
  own->map.columns = a->columns * a->width;
  own->height = a->height;
  own->width = a->width;
  // A core gains from sharing the loads of x, and a GPU from more threads.
  own->lines = !weft_is_gpu(work->context) && a->height % 3 == 0 && (a->width == 3 || a->width == 6) ? 3 : 1;
  WEFT_TRY(weft_work_upload(work, WEFT_INT64, a->rows + 1, a->starts, &own->starts));
  WEFT_TRY(weft_work_upload(work, WEFT_INT32, a->starts[a->rows], a->indices, &own->indices));
  return weft_work_upload(work, WEFT_FLOAT64, weft_matrix_entries(a), a->values, &own->values);
}
