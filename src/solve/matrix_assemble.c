// An operator's matrix, from one node's columns of all its elements' matrices at a time.
#include "matrix.h"

#include "core/operator/operator.h"

enum { MOST_COMPONENTS = 6 };

// The one restriction of a term's x and y, or NULL.
static const weft_restriction *restriction_of(const weft_operator *term) {
  const weft_restriction *found = NULL;
  for (int f = 0; f < term->field_count; f++) {
    if (!weft_is_active(&term->fields[f])) continue;
    if (found && !weft_restrictions_equal(found, term->fields[f].restriction)) return NULL;
    found = term->fields[f].restriction;
  }
  return found;
}

weft_matrix_size weft_measure_assembly(weft_operator *op, int64_t n) {
  const weft_matrix_size none = {0};
  weft_matrix_size size = none;
  int64_t elements = 0;
  for (int t = 0; op && t < weft_term_count(op); t++) {
    const weft_restriction *const r = restriction_of(weft_term(op, t));
    if (!r || (t && r->components != size.components)) return none;
    if (r->components > 1 && r->component_stride * r->components != n) return none;
    size.components = r->components;
    if (r->nodes > size.nodes) size.nodes = r->nodes;
    size.terms += (double)r->elements * r->nodes * r->nodes * r->components * r->components;
    elements += r->elements;
  }
  return size.components <= MOST_COMPONENTS && n > 0 && n <= INT32_MAX && elements <= INT32_MAX ? size : none;
}

// A row for each element, with its nodes.
static weft_status list_elements(weft_work *work, weft_operator *op, weft_matrix *elements) {
  int64_t blocks = 0, row = 0, next = 0;
  for (int t = 0; t < weft_term_count(op); t++) {
    const weft_restriction *const r = restriction_of(weft_term(op, t));
    elements->rows += r->elements;
    blocks += r->elements * r->nodes;
  }
  WEFT_TRY(weft_matrix_allocate(work, blocks, elements));
  for (int t = 0; t < weft_term_count(op); t++) {
    const weft_restriction *const r = restriction_of(weft_term(op, t));
    for (int64_t e = 0; e < r->elements; e++) {
      for (int i = 0; i < r->nodes; i++) {
        const int64_t node = weft_restriction_entry(r, e, i);
        if (node >= 0) elements->indices[next++] = (int32_t)node;
      }
      elements->starts[++row] = next;
    }
  }
  return WEFT_OK;
}

static weft_status find_pattern(weft_work *scratch, weft_work *work, weft_operator *op, int64_t nodes, weft_matrix *a) {
  weft_matrix elements = {.columns = nodes}, around, unsorted;
  WEFT_TRY(list_elements(scratch, op, &elements));
  WEFT_TRY(weft_matrix_transpose(scratch, &elements, &around));
  WEFT_TRY(weft_matrix_multiply(scratch, &around, &elements, &unsorted));
  return weft_matrix_transpose(work, &unsorted, a); // which is the same, with sorted rows
}

// In a sorted row that has the column.
static double *search(const weft_matrix *a, int64_t row, int64_t column) {
  int64_t k = a->starts[row];
  for (int64_t length = a->starts[row + 1] - k; length > 1; length -= length / 2)
    k += a->indices[k + length / 2] <= column ? length / 2 : 0;
  return weft_matrix_block(a, k);
}

// By symmetry a node's columns are its rows too, whose blocks lie together. A componentwise term has `given` = 1
// component, which stands for each. The columns are `length` apart.
static void add_columns(const weft_matrix *a, const weft_restriction *r, int given, int own, int64_t length,
                        const double *values) {
  const int size = a->height;
  for (int64_t e = 0; e < r->elements; e++, values += (int64_t)given * r->nodes) {
    const int64_t row = weft_restriction_entry(r, e, own);
    for (int i = 0; i < r->nodes && row >= 0; i++) {
      const int64_t node = weft_restriction_entry(r, e, i);
      if (node < 0) continue;
      double *const block = search(a, row, node);
      for (int line = 0; line < size; line++) {
        if (given < size) block[line * size + line] += values[i];
        else
          for (int c = 0; c < size; c++) block[line * size + c] += values[line * length + (int64_t)c * r->nodes + i];
      }
    }
  }
}

static weft_status add_term(weft_work *scratch, weft_operator *term, const weft_matrix *a) {
  const weft_restriction *const r = restriction_of(term);
  const int given = term->componentwise ? 1 : r->components;
  const int64_t length = r->elements * r->nodes * given;
  double *values = NULL;
  WEFT_TRY(WEFT_WORK_NEW(scratch, values, given * length));
  for (int own = 0; own < r->nodes && length; own++) {
    for (int c = 0; c < given; c++)
      WEFT_TRY(weft_operator_coo_column(term, c * r->nodes + own, weft_host_span(values + c * length, length)));
    add_columns(a, r, given, own, length, values);
  }
  return WEFT_OK;
}

// Also drops the blocks that are then 0.
static void leave_out_fixed(const weft_matrix *a, const double *weights) {
  const int size = a->height;
  int64_t next = 0;
  for (int64_t row = 0, k = 0; row < a->rows; row++) {
    for (; k < a->starts[row + 1]; k++) {
      bool any = false;
      for (int i = 0; i < size; i++)
        for (int j = 0; j < size; j++) {
          const bool is_free = weights[i * a->rows + row] != 0 && weights[j * a->rows + a->indices[k]] != 0;
          const double value = is_free ? weft_matrix_block(a, k)[i * size + j] : 0;
          weft_matrix_block(a, next)[i * size + j] = value;
          any |= value != 0;
        }
      if (any) a->indices[next++] = a->indices[k];
    }
    a->starts[row + 1] = next;
  }
}

weft_status weft_matrix_assemble(weft_work *work, weft_operator *op, int64_t n, const double *weights, weft_matrix *a) {
  const int components = weft_measure_assembly(op, n).components;
  weft_work scratch = {.context = work->context};
  WEFT_REQUIRE(components > 0, "the operator cannot be assembled");
  WEFT_TRY(weft_work_end(&scratch, find_pattern(&scratch, work, op, n / components, a)));
  a->height = a->width = components;
  WEFT_TRY(WEFT_WORK_NEW(work, a->values, weft_matrix_entries(a)));
  for (int t = 0; t < weft_term_count(op); t++)
    WEFT_TRY(weft_work_end(&scratch, add_term(&scratch, weft_term(op, t), a)));
  leave_out_fixed(a, weights);
  return WEFT_OK;
}
