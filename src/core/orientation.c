#include "core/orientation.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// The product of two entries must fit in an int8_t.
enum { BANDS = 3, LARGEST_ENTRY = 11 };

// The band of a row's entry that is its term-th other than 0, or BANDS.
static int band_of_term(const int8_t *row, int term) {
  int band = 0;
  while (band < BANDS && (row[band] == 0 || term-- > 0)) band++;
  return band;
}

typedef struct {
  const weft_restriction *banded;
  int terms;
} spreading;

static void spread_offsets(const void *user, int64_t element, ptrdiff_t stride, int32_t *offsets) {
  const spreading *const s = user;
  const int nodes = s->banded->nodes;
  for (int i = 0; i < s->terms * nodes; i++) {
    const int n = i % nodes, band = band_of_term(s->banded->signs + (element * nodes + n) * BANDS, i / nodes);
    offsets[i * stride] = band < BANDS ? (int32_t)weft_restriction_entry(s->banded, element, n - 1 + band) : -1;
  }
}

static weft_status spread(weft_restriction *r) {
  spreading s = {r, 1};
  for (int64_t i = 0; i < r->elements * r->nodes; i++)
    while (band_of_term(r->signs + i * BANDS, s.terms) < BANDS) s.terms++;
  const weft_restriction known = {.elements = r->elements,
                                  .length = r->length,
                                  .nodes = s.terms * r->nodes,
                                  .components = r->components,
                                  .component_stride = r->component_stride,
                                  .terms = s.terms};
  WEFT_TRY(weft_restriction_create_from(r->context, &known, (weft_offset_source){spread_offsets, &s}, &r->spread));
  WEFT_TRY(WEFT_NEW(r->spread->signs, known.elements * known.nodes));
  r->spread->bands = 1;
  for (int64_t e = 0; e < r->elements; e++) {
    for (int i = 0; i < known.nodes; i++) {
      const int8_t *const row = r->signs + (e * r->nodes + i % r->nodes) * BANDS;
      const int band = band_of_term(row, i / r->nodes);
      if (band < BANDS) r->spread->signs[e * known.nodes + i] = row[band];
    }
  }
  return WEFT_OK;
}

// The fewest that hold the matrix: 0 for the identity, and 1 for signs.
static int bands_needed(int64_t rows, int bands, const int8_t *matrix) {
  int needed = 0;
  for (const int8_t *row = matrix; row < matrix + rows * bands; row += bands) {
    if (bands > 1 && (row[0] != 0 || abs(row[1]) != 1 || row[2] != 0)) return bands;
    if (row[bands / 2] < 0) needed = 1;
  }
  return needed;
}

weft_status weft_restriction_orient(weft_restriction *restriction, int bands, const int8_t *matrix) {
  const int64_t rows = restriction->elements * restriction->nodes;
  const int kept = rows > 0 ? bands_needed(rows, bands, matrix) : 0;
  if (kept == 0) return WEFT_OK;
  WEFT_TRY(WEFT_NEW(restriction->signs, rows * kept));
  restriction->bands = kept;
  for (int64_t i = 0; i < rows * kept; i++) restriction->signs[i] = matrix[kept == bands ? i : i * bands + 1];
  return kept > 1 ? spread(restriction) : WEFT_OK;
}

static weft_status copy_and_orient(const weft_restriction *plain, int64_t count, const int64_t *elements, int bands,
                                   const int8_t *matrix, weft_restriction **oriented) {
  WEFT_TRY(weft_restriction_copy(plain, count, elements, oriented));
  const weft_status status = bands ? weft_restriction_orient(*oriented, bands, matrix) : WEFT_OK;
  if (status != WEFT_OK) {
    weft_release(*oriented);
    *oriented = NULL;
  }
  return status;
}

weft_status weft_restriction_orient_like(const weft_restriction *plain, const weft_restriction *model,
                                         weft_restriction **oriented) {
  return copy_and_orient(plain, plain->elements, NULL, model->bands, model->signs, oriented);
}

static weft_status check_matrix(const weft_restriction *plain, int bands, const int8_t *matrix) {
  for (int64_t i = 0; i < plain->elements * plain->nodes * bands; i++) {
    const int64_t element = i / bands / plain->nodes;
    const int node = (int)(i / bands % plain->nodes), column = node + (int)(i % bands) - bands / 2;
    const int size = abs(matrix[i]);
    WEFT_REQUIRE(bands > 1 || size == 1, "the sign of element %" PRId64 ", node %d is %d, not 1 or -1", element, node,
                 matrix[i]);
    WEFT_REQUIRE(size <= LARGEST_ENTRY,
                 "the matrix of element %" PRId64 " has %d in row %d; the limit is %d either way", element, matrix[i],
                 node, LARGEST_ENTRY);
    WEFT_REQUIRE(size == 0 || (column >= 0 && column < plain->nodes),
                 "the matrix of element %" PRId64 " has %d in row %d, outside the element", element, matrix[i], node);
  }
  return WEFT_OK;
}

weft_status weft_restriction_create_oriented(weft_restriction *plain, int bands, const int8_t *matrix,
                                             weft_restriction **oriented) {
  WEFT_REQUIRE_GIVEN(oriented);
  *oriented = NULL;
  WEFT_REQUIRE_GIVEN(plain);
  WEFT_REQUIRE(!plain->signs, "the restriction is oriented already");
  WEFT_REQUIRE(bands == 1 || bands == BANDS, "an orientation has 1 or 3 bands, not %d", bands);
  if (plain->elements > 0) WEFT_REQUIRE_GIVEN(matrix);
  WEFT_TRY(check_matrix(plain, bands, matrix));
  return copy_and_orient(plain, plain->elements, NULL, bands, matrix, oriented);
}

weft_status weft_restriction_create_subset(weft_restriction *whole, int64_t count, const int64_t *elements,
                                           weft_restriction **subset) {
  WEFT_REQUIRE_GIVEN(subset);
  *subset = NULL;
  WEFT_REQUIRE_GIVEN(whole);
  WEFT_TRY(weft_check_elements(count, whole->nodes, whole->components));
  if (count > 0) WEFT_REQUIRE_GIVEN(elements);
  for (int64_t i = 0; i < count; i++)
    WEFT_REQUIRE(elements[i] >= 0 && elements[i] < whole->elements,
                 "element %" PRId64 ", at place %" PRId64 " of the subset, is out of range: there are %" PRId64,
                 elements[i], i, whole->elements);
  const int64_t size = (int64_t)whole->nodes * whole->bands;
  int8_t *matrix = NULL;
  if (size > 0) WEFT_TRY(WEFT_NEW(matrix, count * size));
  for (int64_t i = 0; i < count && size > 0; i++)
    memcpy(matrix + i * size, whole->signs + elements[i] * size, (size_t)size);
  const weft_status status = copy_and_orient(whole, count, elements, whole->bands, matrix, subset);
  free(matrix);
  return status;
}

weft_status weft_restriction_square(weft_restriction *r, int shift, weft_restriction **square) {
  weft_restriction **const kept = &r->squares[WEFT_MAX_SHIFT + shift];
  *square = *kept;
  if (r->squared[WEFT_MAX_SHIFT + shift]) return WEFT_OK;
  const int64_t rows = r->elements * r->nodes;
  int8_t *products = NULL;
  bool any = false;
  WEFT_TRY(WEFT_NEW(products, rows * BANDS));
  for (int64_t row = 0; row < rows; row++) {
    const int64_t other = row % r->nodes + shift;
    for (int band = 0; band < BANDS && other >= 0 && other < r->nodes; band++) {
      if (band - shift < 0 || band - shift >= BANDS) continue;
      products[row * BANDS + band] =
          (int8_t)(r->signs[row * BANDS + band] * r->signs[(row + shift) * BANDS + band - shift]);
      any |= products[row * BANDS + band] != 0;
    }
  }
  const weft_status status = any ? copy_and_orient(r, r->elements, NULL, BANDS, products, kept) : WEFT_OK;
  free(products);
  *square = *kept;
  r->squared[WEFT_MAX_SHIFT + shift] = status == WEFT_OK;
  return status;
}
