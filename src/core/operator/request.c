// From an operator's fields to a request for the fused kernel.
#include "base/error.h"
#include "core/operator/steps.h"

#include <inttypes.h>
#include <string.h>

static bool has_port(const weft_field *field) {
  return field->mode != WEFT_MODE_COMPUTED && field->mode != WEFT_MODE_ALIAS;
}

static int points_of(const weft_field *field) {
  if (field->mode == WEFT_MODE_CELL || !has_port(field)) return 0;
  return field->data    ? field->data->pencils.points
         : field->basis ? field->basis->pencils.points
                        : field->restriction->nodes;
}

// A tensor basis and point data need their own pencils. Other fields can take any.
static const weft_pencils *fixed_pencils_of(const weft_field *field) {
  if (points_of(field) == 0) return NULL;
  if (field->data) return &field->data->pencils;
  return field->basis && field->basis->pencils.tensor ? &field->basis->pencils : NULL;
}

static weft_status find_pencils(const weft_operator *op, weft_pencils *pencils) {
  const weft_field *first = NULL, *fixed = NULL, *dense = NULL;
  for (const weft_field *field = op->fields; field < op->fields + op->field_count; field++) {
    if (points_of(field) == 0) continue;
    if (!first) first = field;
    WEFT_REQUIRE(points_of(field) == points_of(first), "field '%s' has %d points an element, but field '%s' has %d",
                 field->name, points_of(field), first->name, points_of(first));
    const weft_pencils *const own = fixed_pencils_of(field);
    if (own && !fixed) fixed = field;
    if (!own && field->basis) dense = field;
    WEFT_REQUIRE(!own || (own->length == fixed_pencils_of(fixed)->length &&
                          own->dimension == fixed_pencils_of(fixed)->dimension),
                 "fields '%s' and '%s' arrange their points differently: tensor bases need one dimension, and point "
                 "data must be created from one of them",
                 fixed->name, field->name);
  }
  WEFT_REQUIRE(first != NULL, "the operator has no fields");
  WEFT_REQUIRE(!op->geometry || op->geometry_basis->pencils.points == points_of(first),
               "field '%s' has %d points an element, but the geometry has %d", first->name, points_of(first),
               op->geometry_basis->pencils.points);
  *pencils = fixed ? *fixed_pencils_of(fixed) : dense ? dense->basis->pencils : weft_flat_pencils(points_of(first), 1);
  return WEFT_OK;
}

// A measure or a normal at other points than a field's would give a wrong integral.
static weft_status check_rules(const weft_operator *op) {
  if (!op->geometry || !op->factors) return WEFT_OK;
  for (const weft_field *field = op->fields; field < op->fields + op->field_count; field++)
    WEFT_REQUIRE(!field->basis || points_of(field) == 0 || weft_basis_has_rule(field->basis, op->geometry_basis),
                 "field '%s' and the geometry use different quadrature rules", field->name);
  return WEFT_OK;
}

static int64_t elements_of(const weft_field *field) {
  return field->restriction ? field->restriction->elements : field->data ? field->data->elements : -1;
}

int64_t weft_operator_elements(const weft_operator *op) {
  for (int f = 0; f < op->field_count; f++)
    if (elements_of(&op->fields[f]) >= 0) return elements_of(&op->fields[f]);
  return 0;
}

static weft_status find_elements_and_repeats(const weft_operator *op, weft_request *request) {
  const weft_field *first = NULL, *first_active = NULL;
  for (const weft_field *field = op->fields; field < op->fields + op->field_count; field++) {
    if (elements_of(field) < 0) continue;
    if (!first) first = field;
    request->elements = elements_of(first);
    WEFT_REQUIRE(elements_of(field) == request->elements,
                 "field '%s' has %" PRId64 " elements, but field '%s' has %" PRId64, field->name, elements_of(field),
                 first->name, request->elements);
    if (!op->componentwise) continue;
    WEFT_REQUIRE(weft_is_active(field) || !field->output, "field '%s': a componentwise operator can write only y",
                 field->name);
    if (!weft_is_active(field)) continue;
    if (!first_active) first_active = field;
    request->repeats = first_active->restriction->components;
    WEFT_REQUIRE(field->restriction->components == request->repeats,
                 "the operator is componentwise, but field '%s' has %d components and field '%s' has %d", field->name,
                 field->restriction->components, first_active->name, request->repeats);
  }
  return WEFT_OK;
}

static int components_of(const weft_field *field) {
  switch (field->mode) {
  case WEFT_WEIGHT: return 1;
  case WEFT_MODE_POSITION: return field->basis->dimension;
  case WEFT_MODE_CELL: return field->data->components * field->data->pencils.points;
  case WEFT_MODE_COMPUTED: return field->computed_width;
  case WEFT_MODE_ALIAS: return 0;
  default: return field->data ? field->data->components : field->restriction->components;
  }
}

// Outputs that are bound to one vector add up. Inputs matter only where they can share a gather.
static bool has_vector_of(const weft_field *field, const weft_field *other) {
  return field->bound && other->bound && field->output == other->output && field->vector.data == other->vector.data &&
         (field->output ||
          (field->restriction == other->restriction && field->basis == other->basis && field->mode != other->mode));
}

static int vector_of(const weft_operator *op, int f) {
  const weft_field *const field = &op->fields[f];
  if (weft_is_active(field)) return field->output ? WEFT_VECTOR_OUT : WEFT_VECTOR_IN;
  int first = 0;
  while (first < f && !has_vector_of(field, &op->fields[first])) first++;
  return WEFT_VECTOR_FIELDS + first;
}

weft_fused *weft_operator_find_kernel(const weft_operator *op, weft_memo *memo, weft_memo_key *key) {
  uint64_t sharing = 0;
  for (int f = 0; f < op->field_count; f++)
    if (op->fields[f].bound) sharing = (sharing + (uint64_t)vector_of(op, f)) * UINT64_C(0x9e3779b97f4a7c15);
  key->words[3] = (int64_t)sharing;
  return weft_memo_find(memo, *key, weft_function_version(op->function));
}

static weft_port port_of(const weft_operator *op, int f) {
  const weft_field *const field = &op->fields[f];
  const bool componentwise = op->componentwise && weft_is_active(field);
  return (weft_port){.restriction = field->restriction,
                     .basis = field->basis,
                     .data = field->data,
                     .mode = field->mode,
                     .components = componentwise ? 1 : components_of(field),
                     .componentwise = componentwise,
                     .single = field->bound ? field->vector.type == WEFT_FLOAT32 : op->single,
                     .vector = vector_of(op, f)};
}

// Gives rows to the inputs or outputs that are active, or to those that are not, and counts them.
static int64_t assign_rows(const weft_operator *op, bool output, bool active, int64_t first, weft_port *ports) {
  int64_t count = 0;
  for (int f = 0; f < op->field_count; f++) {
    if (op->fields[f].output != output || weft_is_active(&op->fields[f]) != active) continue;
    ports[f].row = (int)(first + count);
    count += weft_port_width(&ports[f]);
  }
  return count;
}

static weft_status assign_all_rows(const weft_operator *op, weft_request *request, weft_port *ports) {
  const int64_t active_in = assign_rows(op, false, true, 0, ports);
  const int64_t inputs = active_in + assign_rows(op, false, false, active_in, ports);
  const int64_t active_out = assign_rows(op, true, true, inputs, ports);
  const int64_t all = inputs + active_out + assign_rows(op, true, false, inputs + active_out, ports);
  WEFT_REQUIRE(all > inputs, "the operator has no output field");
  WEFT_REQUIRE(all < INT32_MAX / 8, "the operator's fields have too many components");
  request->active_in = (int)active_in;
  request->output_row = (int)inputs;
  request->active_out = (int)active_out;
  request->rows = (int)all;
  WEFT_TRY(weft_wire_steps(op, ports, request));
  request->dual_row = request->rows;
  request->transposed_row = request->dual_row + request->active_out;
  if (request->run == WEFT_RUN_TRANSPOSED) request->rows = request->transposed_row + request->active_in;
  if (request->run == WEFT_RUN_MATRIX)
    request->rows = request->transposed_row + request->active_in * request->active_out;
  return WEFT_OK;
}

weft_status weft_operator_refuse_nonlinear(const weft_operator *op) {
  if (!op->nonlinear) return WEFT_OK;
  return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED,
                   "a nonlinear term has no transpose, diagonal or matrix; take those of its Jacobian");
}

weft_status weft_operator_begin_request(const weft_operator *op, int run, weft_request *request, weft_port *ports) {
  *request = (weft_request){.context = op->context,
                            .declarations = op->function->declarations,
                            .run = run,
                            .single = op->single,
                            .repeats = 1};
  if (run != WEFT_RUN_FORWARD) WEFT_TRY(weft_operator_refuse_nonlinear(op));
  WEFT_TRY(find_pencils(op, &request->pencils));
  WEFT_TRY(check_rules(op));
  WEFT_TRY(find_elements_and_repeats(op, request));
  for (int f = 0; f < op->field_count; f++) ports[f] = port_of(op, f);
  WEFT_TRY(assign_all_rows(op, request, ports));
  for (int f = 0; f < op->field_count; f++) {
    const weft_field *const field = &op->fields[f];
    if (!field->output && !weft_is_active(field) && has_port(field)) weft_request_add_source(request, ports[f]);
  }
  return WEFT_OK;
}

void weft_request_add_source(weft_request *request, weft_port port) { request->ports[request->sources++] = port; }

void weft_request_add_sink(weft_request *request, weft_port port) {
  request->ports[request->sources + request->sinks++] = port;
}

weft_status weft_operator_stage_inputs(const weft_operator *op, void **vectors) {
  WEFT_REQUIRE(!op->lacks_state, "the Jacobian has no state yet: call weft_operator_linearize");
  for (int f = 0; f < op->field_count; f++) {
    const weft_field *const field = &op->fields[f];
    if (field->output) continue;
    if (field->data) vectors[WEFT_VECTOR_FIELDS + f] = field->data->values;
    if (field->bound) WEFT_TRY(weft_stage(op->context, field->vector, WEFT_READS, &vectors[WEFT_VECTOR_FIELDS + f]));
  }
  return WEFT_OK;
}

weft_status weft_check_bound_inputs(weft_operator *op, weft_span written, const char *role) {
  for (int t = 0; t < weft_term_count(op); t++) {
    const weft_operator *const term = weft_term(op, t);
    for (const weft_field *field = term->fields; field < term->fields + term->field_count; field++)
      WEFT_REQUIRE(field->output || !field->bound || !weft_spans_overlap(field->vector, written),
                   "%s overlaps the vector of input field '%s'", role, field->name);
  }
  return WEFT_OK;
}
