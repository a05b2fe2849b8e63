// An operator's matrix, from one node's columns of all its elements' matrices at a time.
#include "matrix.h"

#include "core/operator/operator.h"
#include <math.h>
#include <string.h>
#include <weft/forall.h>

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

static bool has_dense_basis(const weft_operator *term) {
  for (const weft_field *field = term->fields; field < term->fields + term->field_count; field++)
    if (weft_is_active(field) && field->basis && !field->basis->pencils.tensor) return true;
  return false;
}

weft_matrix_size weft_measure_assembly(weft_operator *op, int64_t n) {
  const weft_matrix_size none = {0};
  weft_matrix_size size = none;
  int64_t elements = 0;
  for (int t = 0; op && t < weft_term_count(op); t++) {
    const weft_restriction *const r = restriction_of(weft_term(op, t));
    if (!r || (t && r->components != size.components)) return none;
    if (r->nodes > UINT16_MAX || t > UINT16_MAX) return none;
    if (r->components > 1 && r->component_stride * r->components != n) return none;
    size.components = r->components;
    if (r->nodes > size.nodes) size.nodes = r->nodes;
    size.terms += (double)r->elements * r->nodes * r->nodes * r->components * r->components;
    size.is_dense |= has_dense_basis(weft_term(op, t));
    elements += r->elements;
  }
  return size.components <= MOST_COMPONENTS && n > 0 && n <= INT32_MAX && elements <= INT32_MAX ? size : none;
}

// One term's elements. A node that stands for nothing has the number after the last.
typedef struct {
  const weft_restriction *restriction;
  int32_t *nodes; // [element][node]
  int32_t *slots; // [node][element][other node]: the place of their block within the first one's row
} element_list;

// An element, and which of its nodes a row is.
typedef struct {
  int32_t element;
  uint16_t term, own;
} incidence;

typedef struct {
  int terms;
  element_list *lists;
  int64_t *starts; // of each row's incidences
  incidence *incidences;
  int64_t pairs; // of nodes in all elements
} connectivity;

static weft_status list_elements(weft_work *work, const weft_restriction *r, int64_t rows, element_list *list) {
  list->restriction = r;
  WEFT_TRY(WEFT_WORK_NEW(work, list->nodes, r->elements * r->nodes));
  for (int64_t e = 0; e < r->elements; e++)
    for (int i = 0; i < r->nodes; i++) {
      const int64_t node = weft_restriction_entry(r, e, i);
      list->nodes[e * r->nodes + i] = (int32_t)(node < 0 ? rows : node);
    }
  return WEFT_WORK_NEW(work, list->slots, r->elements * r->nodes * r->nodes);
}

static weft_status connect(weft_work *work, weft_operator *op, int64_t rows, connectivity *c) {
  *c = (connectivity){.terms = weft_term_count(op)};
  WEFT_TRY(WEFT_WORK_NEW(work, c->lists, c->terms));
  WEFT_TRY(WEFT_WORK_NEW(work, c->starts, rows + 3));
  for (int t = 0; t < c->terms; t++) {
    const weft_restriction *const r = restriction_of(weft_term(op, t));
    WEFT_TRY(list_elements(work, r, rows, &c->lists[t]));
    for (int64_t k = 0; k < r->elements * r->nodes; k++) c->starts[c->lists[t].nodes[k] + INT64_C(2)]++;
    c->pairs += r->elements * r->nodes * r->nodes;
  }
  for (int64_t row = 0; row <= rows; row++) c->starts[row + 2] += c->starts[row + 1];
  WEFT_TRY(WEFT_WORK_NEW(work, c->incidences, c->starts[rows + 2]));
  for (int t = 0; t < c->terms; t++) {
    const weft_restriction *const r = c->lists[t].restriction;
    const int32_t *node = c->lists[t].nodes;
    for (int32_t e = 0; e < r->elements; e++)
      for (int i = 0; i < r->nodes; i++)
        c->incidences[c->starts[*node++ + INT64_C(1)]++] = (incidence){e, (uint16_t)t, (uint16_t)i};
  }
  return WEFT_OK;
}

// Lists a row's columns from `first` on, and gives their end. `places` has 1 + the latest block of each column.
static int64_t list_row(const connectivity *c, int64_t row, int64_t first, int64_t *restrict places,
                        int32_t *restrict indices) {
  int64_t next = first;
  for (const incidence *at = c->incidences + c->starts[row]; at < c->incidences + c->starts[row + 1]; at++) {
    const element_list *const list = &c->lists[at->term];
    const int64_t count = list->restriction->nodes;
    const int32_t *const nodes = list->nodes + at->element * count;
    int32_t *const slots = list->slots + (at->own * list->restriction->elements + at->element) * count;
    for (int i = 0; i < count; i++) { // with no branch, which could not be foreseen
      const int64_t known = places[nodes[i]], is_new = known <= first, place = known + (-is_new & (next + 1 - known));
      places[indices[next] = nodes[i]] = place;
      slots[i] = (int32_t)(place - 1 - first);
      next += is_new;
    }
  }
  return next;
}

static weft_status find_pattern(weft_work *scratch, weft_work *work, const connectivity *c, weft_matrix *a) {
  int64_t *places = NULL;
  int32_t *indices = NULL; // most of it stays untouched
  WEFT_TRY(WEFT_WORK_NEW(scratch, places, a->rows + 1));
  WEFT_TRY(WEFT_WORK_NEW(scratch, indices, c->pairs));
  WEFT_TRY(WEFT_WORK_NEW(work, a->starts, a->rows + 1));
  for (int64_t row = 0; row < a->rows; row++) a->starts[row + 1] = list_row(c, row, a->starts[row], places, indices);
  WEFT_TRY(WEFT_WORK_NEW(work, a->indices, a->starts[a->rows]));
  memcpy(a->indices, indices, (size_t)a->starts[a->rows] * sizeof *indices);
  return WEFT_WORK_NEW(work, a->values, weft_matrix_entries(a));
}

// By symmetry a node's columns are its rows too, whose blocks lie together. A componentwise term has `given` = 1
// component, which stands for each. The columns are `length` apart.
WEFT_INLINE void add_columns(const weft_matrix *a, int size, const element_list *list, int given, int own,
                             int64_t length, const double *values) {
  const int64_t elements = list->restriction->elements, count = list->restriction->nodes;
  const int32_t *slots = list->slots + own * elements * count;
  for (int64_t e = 0; e < elements; e++, values += given * count, slots += count) {
    const int64_t row = list->nodes[e * count + own];
    for (int i = 0; i < count && row < a->rows; i++) {
      double *const block = a->values + (a->starts[row] + slots[i]) * size * size;
      for (int line = 0; line < size; line++) {
        if (given < size) block[line * size + line] += values[i];
        else
          for (int c = 0; c < size; c++) block[line * size + c] += values[line * length + c * count + i];
      }
    }
  }
}

static weft_status add_term(weft_work *scratch, weft_operator *term, const element_list *list, const weft_matrix *a) {
  const weft_restriction *const r = list->restriction;
  const int given = term->componentwise ? 1 : r->components;
  const int64_t length = r->elements * r->nodes * given;
  double *values = NULL;
  WEFT_TRY(WEFT_WORK_NEW(scratch, values, given * length));
  for (int own = 0; own < r->nodes && length; own++) {
    for (int c = 0; c < given; c++)
      WEFT_TRY(weft_operator_coo_column(term, c * r->nodes + own, weft_host_span(values + c * length, length)));
    if (a->height == 1) add_columns(a, 1, list, 1, own, length, values);
    else add_columns(a, a->height, list, given, own, length, values);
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
      for (int i = 0; i < size && a->indices[k] < a->rows; i++)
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

// The same for scalars. Right angles leave entries that are mere rounding, and those go to the diagonal.
static void leave_out_fixed_scalars(const weft_matrix *a, const double *weights) {
  const double rounding = 1e-13;
  int64_t next = 0;
  for (int64_t row = 0, k = 0; row < a->rows; row++) {
    double dropped = 0;
    for (; k < a->starts[row + 1]; k++) {
      const int32_t column = a->indices[next] = a->indices[k];
      const double value = a->values[next] = a->values[k], weight = column < a->rows ? weights[column] : 0;
      const bool is_free = weights[row] != 0 && weight != 0;
      const bool is_rounding = fabs(value * weights[row] * (value * weight)) <= rounding * rounding;
      dropped += (is_free & is_rounding) * value;
      next += is_free & !is_rounding;
    }
    a->starts[row + 1] = next;
    for (int64_t kept = a->starts[row]; kept < next; kept++)
      if (a->indices[kept] == row) a->values[kept] += dropped;
  }
}

static weft_status assemble(weft_work *scratch, weft_work *work, weft_operator *op, weft_matrix *a) {
  weft_work brief = {.context = work->context};
  connectivity c;
  WEFT_TRY(connect(scratch, op, a->rows, &c));
  WEFT_TRY(weft_work_end(&brief, find_pattern(&brief, work, &c, a)));
  for (int t = 0; t < c.terms; t++) WEFT_TRY(weft_work_end(&brief, add_term(&brief, weft_term(op, t), &c.lists[t], a)));
  return WEFT_OK;
}

static weft_status assemble_sorted(weft_work *unsorted, weft_work *work, weft_operator *op, const double *weights,
                                   weft_matrix *a) {
  weft_work scratch = {.context = work->context};
  weft_matrix transpose = *a;
  WEFT_TRY(weft_work_end(&scratch, assemble(&scratch, unsorted, op, &transpose)));
  (a->height == 1 ? leave_out_fixed_scalars : leave_out_fixed)(&transpose, weights);
  return weft_matrix_transpose(work, &transpose, a);
}

weft_status weft_matrix_assemble(weft_work *work, weft_operator *op, int64_t n, const double *weights, weft_matrix *a) {
  const int components = weft_measure_assembly(op, n).components;
  weft_work unsorted = {.context = work->context};
  WEFT_REQUIRE(components > 0, "the operator cannot be assembled");
  *a = (weft_matrix){.rows = n / components, .columns = n / components, .height = components, .width = components};
  return weft_work_end(&unsorted, assemble_sorted(&unsorted, work, op, weights, a));
}
