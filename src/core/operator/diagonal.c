// Diagonals, by sum factorisation.
//
// Entry n of the diagonal sums T_b(q, n) D_ba(q) T_a(q, n) over points q, input rows a and output rows b. For one a,
// that is the operator's own output stage with each table multiplied entry by entry by T_a, applied to column a of D.
#include "base/error.h"
#include "core/operator/operator.h"
#include "core/orientation.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
  weft_operator *op;
  int in, out; // an active input and an active output
  bool blocks;
  bool rough; // it may leave out the products of two nodes on one entry
  int shift;  // which diagonal of the elements' matrices, for a restriction that mixes nodes
} field_pair;

// Marks the entries that an element names with 1 + its number, unless it only looks. Gives whether any had that mark.
static bool mark_entries(const weft_restriction *r, int64_t element, bool only_looks, int32_t *marks) {
  bool met = false;
  for (int n = 0; n < r->nodes; n++) {
    const int64_t entry = weft_restriction_entry(r, element, n);
    for (int c = 0; c < r->components && entry >= 0; c++) {
      int32_t *const mark = &marks[entry + c * r->component_stride];
      met |= *mark == element + 1;
      if (!only_looks) *mark = (int32_t)element + 1;
    }
  }
  return met;
}

// The formula finds only the products of a node with itself, so no two others may fall on one entry.
static weft_status check_pair(const weft_field *in, const weft_field *out, bool equal) {
  int32_t *marks = NULL;
  if (equal && in->restriction->distinct) return WEFT_OK;
  WEFT_TRY(WEFT_NEW(marks, in->restriction->length));
  bool repeated = false, met = false;
  for (int64_t e = 0; e < in->restriction->elements; e++) {
    repeated |= mark_entries(in->restriction, e, false, marks);
    met |= !equal && mark_entries(out->restriction, e, true, marks);
  }
  free(marks);
  if (equal && repeated)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED,
                     "an element of field '%s' names one entry twice; take the diagonal from COO", in->name);
  if (met)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED,
                     "a diagonal needs the restrictions of fields '%s' and '%s' to be equal, or "
                     "to share no entry in any element; take it from COO",
                     in->name, out->name);
  return WEFT_OK;
}

// A restriction to the first entry of each node's block.
static weft_status address_blocks(weft_field *field) {
  const weft_restriction *const r = field->restriction;
  const int components = r->components;
  const bool blocked = components == 1 || r->component_stride * components == r->length;
  if (r->length > INT32_MAX / components)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "the block diagonal has more than 2^31 entries");
  int32_t *offsets = NULL;
  WEFT_TRY(WEFT_NEW(offsets, r->elements * r->nodes));
  bool regular = blocked || (r->component_stride == 1 && r->length % components == 0);
  for (int64_t i = 0; i < r->elements * r->nodes && regular; i++) {
    const int64_t entry = weft_restriction_entry(r, i / r->nodes, (int)(i % r->nodes));
    regular = blocked || entry < 0 || entry % components == 0;
    offsets[i] = entry < 0 ? -1 : (int32_t)(entry * components * (blocked ? components : 1));
  }
  const weft_status status =
      regular ? weft_restriction_create(r->context, r->elements, r->nodes, 1, 0, r->length * components, offsets,
                                        &field->blocks)
              : WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "the components of field '%s' are neither interleaved nor blocked",
                          field->name);
  free(offsets);
  return status;
}

// Signs cancel in a diagonal. The restriction becomes NULL if the shift adds nothing.
static weft_status address_sink(field_pair pair, weft_field *out, weft_port *sink) {
  sink->unoriented = out->restriction->bands <= 1;
  sink->probed_shift = pair.shift;
  if (!sink->unoriented && pair.blocks && out->restriction->components > 1)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED,
                     "the restriction of field '%s' mixes nodes; take the block diagonal from COO", out->name);
  if (!sink->unoriented) return weft_restriction_square(out->restriction, pair.shift, &sink->restriction);
  if (pair.blocks && !out->blocks) WEFT_TRY(address_blocks(out));
  if (pair.blocks) sink->restriction = out->blocks;
  return WEFT_OK;
}

// The kernel is NULL if the pair adds nothing to the diagonal.
static weft_status kernel_of(field_pair pair, weft_request *request, const weft_port *ports, weft_fused **fused) {
  weft_memo_key key = {{WEFT_RUN_PROBE + pair.blocks, 2 * pair.in + pair.rough, pair.out * WEFT_SHIFTS + pair.shift}};
  *fused = weft_operator_find_kernel(pair.op, &pair.op->assemblies, &key);
  if (*fused) return WEFT_OK;
  const weft_field *const in = &pair.op->fields[pair.in];
  weft_field *const out = &pair.op->fields[pair.out];
  const bool equal = weft_restrictions_equal(in->restriction, out->restriction);
  if (pair.shift == 0 && (!equal || !pair.rough)) WEFT_TRY(check_pair(in, out, equal));
  if (!equal) return WEFT_OK;
  weft_port sink = ports[pair.out];
  WEFT_TRY(address_sink(pair, out, &sink));
  if (!sink.restriction) return WEFT_OK;
  sink.choices = sink.components;
  sink.components = 1;
  sink.componentwise = false;
  sink.probed_basis = in->basis;
  sink.probed_mode = in->mode;
  request->repeats = 1;
  weft_request_add_sink(request, sink);
  return weft_fused_add(&pair.op->assemblies, key, request, fused);
}

static weft_status add_pair(field_pair pair, void **vectors, void *result) {
  weft_request request;
  weft_port ports[WEFT_MAX_FIELDS];
  WEFT_TRY(weft_operator_begin_request(pair.op, WEFT_RUN_PROBE, &request, ports));
  weft_fused *fused = NULL;
  WEFT_TRY(kernel_of(pair, &request, ports, &fused));
  if (!fused || request.elements == 0) return WEFT_OK;
  const weft_port *const in = &ports[pair.in];
  const int components = in->restriction->components;
  const bool coupled = !pair.op->componentwise;
  weft_call call = {.vectors = vectors, .add = true, .parameters = pair.op->function->parameters};
  for (int row = 0; row < components; row++) {
    for (int column = 0; column < components; column++) {
      if (row != column && !(pair.blocks && coupled)) continue;
      vectors[WEFT_VECTOR_OUT] = weft_real_at(
          result, pair.op->single, pair.blocks ? row * components + column : row * in->restriction->component_stride);
      call.probe_choice = coupled ? row : 0;
      for (int d = 0; d < weft_port_width(in) / in->components; d++) {
        call.probe_direction = d;
        call.probe_row = in->row + d * in->components + (coupled ? column : 0);
        WEFT_TRY(weft_fused_run(fused, &call));
      }
    }
  }
  return WEFT_OK;
}

static weft_status add_term(weft_operator *term, bool blocks, bool exact, void *result) {
  const bool rough = term->rough_diagonal && !exact;
  void *vectors[WEFT_VECTOR_COUNT] = {0};
  WEFT_TRY(weft_operator_stage_inputs(term, vectors));
  for (int in = 0; in < term->field_count; in++) {
    for (int out = 0; out < term->field_count; out++) {
      const weft_field *const a = &term->fields[in], *const b = &term->fields[out];
      if (!weft_is_active(a) || a->output || !weft_is_active(b) || !b->output) continue;
      if (term->uncoupled && a->mode != b->mode) continue;
      const int reach = b->restriction->bands > 1 ? WEFT_MAX_SHIFT : 0;
      for (int shift = -reach; shift <= reach; shift++)
        WEFT_TRY(add_pair((field_pair){term, in, out, blocks, rough, shift}, vectors, result));
    }
  }
  return WEFT_OK;
}

static weft_status assemble(weft_operator *op, bool blocks, bool exact, weft_span span) {
  void *result = NULL;
  WEFT_TRY(weft_stage(op->context, span, WEFT_WRITES, &result));
  WEFT_TRY(weft_device_zero(op->context->device, result, weft_span_bytes(span)));
  for (int t = 0; t < weft_term_count(op); t++) WEFT_TRY(add_term(weft_term(op, t), blocks, exact, result));
  return WEFT_OK;
}

static weft_status find_block_size(weft_operator *op, int *size) {
  const weft_restriction *first = NULL;
  for (int t = 0; t < weft_term_count(op); t++) {
    const weft_operator *const term = weft_term(op, t);
    for (const weft_field *field = term->fields; field < term->fields + term->field_count; field++) {
      if (!weft_is_active(field)) continue;
      if (!first) first = field->restriction;
      *size = first->components;
      WEFT_REQUIRE(field->restriction->components == *size,
                   "a block diagonal needs one number of components, but field '%s' has %d and another has %d",
                   field->name, field->restriction->components, *size);
      WEFT_REQUIRE(*size == 1 || field->restriction->component_stride == first->component_stride,
                   "a block diagonal needs one component stride, but that of field '%s' differs", field->name);
    }
  }
  return WEFT_OK;
}

static weft_status diagonal_of(weft_operator *op, bool blocks, bool exact, weft_span span) {
  WEFT_REQUIRE(op != NULL, "the operator is NULL");
  int64_t rows = 0, columns = 0;
  WEFT_TRY(weft_operator_get_sizes(op, &rows, &columns));
  WEFT_REQUIRE(rows == columns, "only a square operator has a diagonal, and this one is %" PRId64 " x %" PRId64, rows,
               columns);
  int block_size = 1;
  if (blocks) WEFT_TRY(find_block_size(op, &block_size));
  const char *const role = blocks ? "the block diagonal" : "the diagonal";
  WEFT_TRY(weft_check_span(span, weft_operator_type(op), rows * block_size, role));
  WEFT_TRY(weft_check_bound_inputs(op, span, role));
  const int mark = weft_stage_begin(op->context);
  return weft_stage_end(op->context, mark, assemble(op, blocks, exact, span));
}

weft_status weft_operator_diagonal(weft_operator *op, weft_span diagonal) {
  return diagonal_of(op, false, true, diagonal);
}

weft_status weft_operator_diagonal_to_smooth(weft_operator *op, weft_span diagonal) {
  return diagonal_of(op, false, false, diagonal);
}

weft_status weft_operator_block_diagonal(weft_operator *op, weft_span blocks) {
  return diagonal_of(op, true, true, blocks);
}
