// Assembly into (row, column, value) triples.
//
// Each run of the fused kernel gives one column of every element's matrix: all elements read the same unit vector, and
// each writes its own values. A term's triples are [repeat][column][output restriction][element][component][node]. A
// componentwise term repeats its matrix for each component. The values include any orientation.
#include "base/error.h"
#include "core/operator/operator.h"
#include "core/orientation.h"

#include <stdlib.h>

// The values of one element in x or in y. Fields with equal restrictions share theirs.
typedef struct {
  int64_t size;
  int64_t start[WEFT_MAX_FIELDS]; // of each field's values
  int leader[WEFT_MAX_FIELDS];    // the first field with the same restriction, or -1 for a field of another kind
} element_vector;

typedef struct {
  weft_operator *op;
  weft_request request;
  weft_port ports[WEFT_MAX_FIELDS];
  element_vector in, out;
  int64_t column_size, count; // triples in a column, and in all
} assembly;

static int64_t size_of(const weft_port *port) { return (int64_t)port->restriction->nodes * port->components; }

static void lay_out(const assembly *a, bool output, element_vector *vector) {
  vector->size = 0;
  for (int f = 0; f < a->op->field_count; f++) {
    vector->leader[f] = -1;
    if (!weft_is_active(&a->op->fields[f]) || a->op->fields[f].output != output) continue;
    int g = 0;
    while (g < f &&
           !(vector->leader[g] == g && weft_restrictions_equal(a->ports[g].restriction, a->ports[f].restriction)))
      g++;
    vector->leader[f] = g;
    vector->start[f] = g < f ? vector->start[g] : vector->size;
    if (g == f) vector->size += size_of(&a->ports[f]);
  }
}

static weft_status begin_assembly(weft_operator *op, assembly *a) {
  a->op = op;
  WEFT_TRY(weft_operator_refuse_nonlinear(op));
  WEFT_TRY(weft_operator_begin_request(op, WEFT_RUN_FORWARD, &a->request, a->ports));
  lay_out(a, false, &a->in);
  lay_out(a, true, &a->out);
  WEFT_REQUIRE(a->in.size > 0 && a->out.size > 0, "a matrix needs fields in both x and y");
  a->column_size = a->request.elements * a->out.size;
  if (a->column_size > (INT64_MAX >> 8) / a->in.size / a->request.repeats)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "the matrix has too many entries");
  a->count = a->column_size * a->in.size * a->request.repeats;
  return WEFT_OK;
}

weft_status weft_operator_coo_count(weft_operator *op, int64_t *count) {
  WEFT_REQUIRE_GIVEN(op);
  WEFT_REQUIRE_GIVEN(count);
  WEFT_TRY(weft_operator_get_sizes(op, NULL, NULL));
  *count = 0;
  for (int t = 0; t < weft_term_count(op); t++) {
    assembly a;
    WEFT_TRY(begin_assembly(weft_term(op, t), &a));
    *count += a.count;
  }
  return WEFT_OK;
}

// The entry of the vector for value `index` of an element's [component][node].
static int64_t entry_of(const weft_port *port, int repeat, int64_t element, int64_t index) {
  const weft_restriction *const r = port->restriction;
  const int64_t entry = weft_restriction_entry(r, element, (int)(index % r->nodes));
  return entry < 0 ? -1 : entry + (repeat + index / r->nodes) * r->component_stride;
}

// The rows or the columns of one column's triples.
static int64_t *list_column(const assembly *a, int repeat, const weft_port *in, int64_t column, bool rows,
                            int64_t *next) {
  for (int f = 0; f < a->op->field_count; f++) {
    for (int64_t e = 0; e < a->request.elements && a->out.leader[f] == f; e++) {
      const int64_t column_entry = entry_of(in, repeat, e, column);
      for (int64_t row = 0; row < size_of(&a->ports[f]); row++)
        *next++ = rows ? entry_of(&a->ports[f], repeat, e, row) : column_entry;
    }
  }
  return next;
}

static weft_status list_indices(weft_operator *op, bool rows, int64_t *next) {
  for (int t = 0; t < weft_term_count(op); t++) {
    assembly a;
    WEFT_TRY(begin_assembly(weft_term(op, t), &a));
    for (int repeat = 0; repeat < a.request.repeats; repeat++)
      for (int f = 0; f < a.op->field_count; f++)
        for (int64_t column = 0; a.in.leader[f] == f && column < size_of(&a.ports[f]); column++)
          next = list_column(&a, repeat, &a.ports[f], column, rows, next);
  }
  return WEFT_OK;
}

static weft_status write_indices(weft_operator *op, bool rows, weft_span span) {
  if (span.memory == WEFT_MEMORY_HOST || !weft_device_get_properties(op->context->device)->is_gpu)
    return list_indices(op, rows, span.data);
  int64_t *host = NULL;
  WEFT_TRY(WEFT_NEW(host, span.length));
  weft_status status = list_indices(op, rows, host);
  if (status == WEFT_OK)
    status = weft_copy(op->context, (weft_span){host, span.length, WEFT_INT64, WEFT_MEMORY_HOST}, span);
  free(host);
  return status;
}

weft_status weft_operator_coo_pattern(weft_operator *op, weft_span rows, weft_span columns) {
  int64_t count = 0;
  WEFT_TRY(weft_operator_coo_count(op, &count));
  WEFT_TRY(weft_check_span(rows, WEFT_INT64, count, "the array of rows"));
  WEFT_TRY(weft_check_span(columns, WEFT_INT64, count, "the array of columns"));
  WEFT_REQUIRE(!weft_spans_overlap(rows, columns), "the arrays of rows and columns overlap");
  WEFT_TRY(write_indices(op, true, rows));
  return write_indices(op, false, columns);
}

static weft_span part_of(const weft_operator *op, void *values, int64_t first, int64_t length) {
  return (weft_span){weft_real_at(values, op->single, first), length, weft_operator_type(op), WEFT_MEMORY_DEVICE};
}

// Any stretch of `size` entries is a unit vector.
static weft_status make_unit(weft_operator *op, int64_t size) {
  if (op->unit.length == 2 * size - 1) return WEFT_OK;
  WEFT_TRY(weft_free(op->context, &op->unit));
  WEFT_TRY(weft_allocate(op->context, weft_operator_type(op), 2 * size - 1, &op->unit));
  weft_status status = weft_fill(op->context, op->unit, 0);
  if (status == WEFT_OK) status = weft_fill(op->context, part_of(op, op->unit.data, size - 1, 1), 1);
  if (status != WEFT_OK) (void)weft_free(op->context, &op->unit);
  return status;
}

// A kernel borrows offsets, so the field keeps these.
static weft_status orient_local(weft_field *field, weft_restriction *plain, weft_restriction **local) {
  plain->context = field->restriction->context;
  if (!field->local) WEFT_TRY(weft_restriction_orient_like(plain, field->restriction, &field->local));
  *local = field->local;
  return WEFT_OK;
}

static weft_status kernel_of(assembly *a, weft_fused **fused) {
  weft_memo_key key = {{WEFT_RUN_FORWARD}};
  *fused = weft_operator_find_kernel(a->op, &a->op->assemblies, &key);
  if (*fused) return WEFT_OK;
  weft_request request = a->request;
  request.repeats = 1;
  weft_restriction local[WEFT_MAX_FIELDS];
  for (int sinks = 0; sinks <= 1; sinks++) {
    const element_vector *const vector = sinks ? &a->out : &a->in;
    for (int f = 0; f < a->op->field_count; f++) {
      if (vector->leader[f] < 0) continue;
      weft_port port = a->ports[f];
      local[f] = weft_layout_restriction(WEFT_BY_ELEMENT, request.elements, port.restriction->nodes, port.components);
      if (!sinks) local[f].element_stride = 0;
      port.restriction = &local[f];
      if (a->ports[f].restriction->signs)
        WEFT_TRY(orient_local(&a->op->fields[vector->leader[f]], &local[f], &port.restriction));
      port.componentwise = false;
      port.vector = WEFT_VECTOR_FIELDS + vector->leader[f];
      (sinks ? weft_request_add_sink : weft_request_add_source)(&request, port);
    }
  }
  return weft_fused_add(&a->op->assemblies, key, &request, fused);
}

// The columns from `first` to `end` of the first repeat.
static weft_status assemble_columns(assembly *a, int64_t first, int64_t end, void *values) {
  weft_operator *const op = a->op;
  weft_fused *fused = NULL;
  WEFT_TRY(kernel_of(a, &fused));
  WEFT_TRY(make_unit(op, a->in.size));
  void *vectors[WEFT_VECTOR_COUNT] = {0};
  WEFT_TRY(weft_operator_stage_inputs(op, vectors));
  const weft_call call = {.vectors = vectors, .parameters = op->function->parameters};
  for (int64_t column = first; column < end; column++) {
    const int64_t unit = a->in.size - 1 - column;
    for (int f = 0; f < op->field_count; f++) {
      if (a->in.leader[f] == f)
        vectors[WEFT_VECTOR_FIELDS + f] = weft_real_at(op->unit.data, op->single, unit + a->in.start[f]);
      if (a->out.leader[f] == f)
        vectors[WEFT_VECTOR_FIELDS + f] =
            weft_real_at(values, op->single, (column - first) * a->column_size + a->out.start[f] * a->request.elements);
    }
    WEFT_TRY(weft_fused_run(fused, &call));
  }
  return WEFT_OK;
}

static weft_status assemble_term(assembly *a, void *values) {
  weft_operator *const op = a->op;
  WEFT_TRY(assemble_columns(a, 0, a->in.size, values));
  const int64_t matrix = a->column_size * a->in.size;
  for (int repeat = 1; repeat < a->request.repeats; repeat++)
    WEFT_TRY(weft_copy(op->context, part_of(op, values, 0, matrix), part_of(op, values, repeat * matrix, matrix)));
  return WEFT_OK;
}

static weft_status assemble(weft_operator *op, weft_span span) {
  void *values = NULL;
  WEFT_TRY(weft_stage(op->context, span, WEFT_WRITES, &values));
  int64_t done = 0;
  for (int t = 0; t < weft_term_count(op); t++) {
    assembly a;
    WEFT_TRY(begin_assembly(weft_term(op, t), &a));
    if (a.count > 0) WEFT_TRY(assemble_term(&a, weft_real_at(values, a.op->single, done)));
    done += a.count;
  }
  return WEFT_OK;
}

weft_status weft_operator_coo_values(weft_operator *op, weft_span values) {
  int64_t count = 0;
  WEFT_TRY(weft_operator_coo_count(op, &count));
  WEFT_TRY(weft_check_span(values, weft_operator_type(op), count, "the array of values"));
  WEFT_TRY(weft_check_bound_inputs(op, values, "the array of values"));
  const int mark = weft_stage_begin(op->context);
  return weft_stage_end(op->context, mark, assemble(op, values));
}

weft_status weft_operator_coo_column(weft_operator *term, int64_t column, weft_span values) {
  assembly a;
  void *staged = NULL;
  WEFT_TRY(begin_assembly(term, &a));
  WEFT_TRY(weft_check_span(values, weft_operator_type(term), a.column_size, "the column"));
  const int mark = weft_stage_begin(term->context);
  const weft_status status = weft_stage(term->context, values, WEFT_WRITES, &staged);
  return weft_stage_end(term->context, mark, status ? status : assemble_columns(&a, column, column + 1, staged));
}
