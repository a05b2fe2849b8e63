// Jacobians. The derivative of a residual is an operator with the same fields, which runs the same function on dual
// numbers, and reads the state from point data. A stored Jacobian runs that once for each column of its matrix.
#include "base/error.h"
#include "core/operator/operator.h"

// A matrix of more entries takes longer to read than the function takes to run.
enum { SMALL_MATRIX = 16 };

struct weft_linearization {
  weft_object object;
  weft_operator *residual;
  int field_count;                          // the residual's, when its Jacobian was created
  weft_operator *captures[WEFT_MAX_FIELDS]; // each takes a field of the state to the points
  weft_operator *derivative;                // of a stored Jacobian, which is otherwise that operator itself
};

static void clear_linearization(void *handle) {
  weft_linearization *const linearization = handle;
  for (int f = 0; f < WEFT_MAX_FIELDS; f++) weft_release(linearization->captures[f]);
  weft_release(linearization->derivative);
  weft_release(linearization->residual);
}

// What the residual's request says of its points and rows.
typedef struct {
  weft_pencils pencils;
  int64_t elements;
  int columns, rows;
  int widths[WEFT_MAX_FIELDS]; // as its function sees them
} residual_sizes;

static weft_status measure(const weft_operator *residual, residual_sizes *sizes) {
  weft_request request;
  weft_port ports[WEFT_MAX_FIELDS];
  WEFT_TRY(weft_operator_begin_request(residual, WEFT_RUN_FORWARD, &request, ports));
  *sizes = (residual_sizes){request.pencils, request.elements, request.active_in, request.active_out, {0}};
  for (int f = 0; f < residual->field_count; f++) {
    const int space = residual->fields[f].physical_rows;
    sizes->widths[f] = space ? space * ports[f].components : weft_port_width(&ports[f]);
  }
  WEFT_REQUIRE(sizes->columns > 0 && sizes->rows > 0, "a Jacobian needs fields in both x and y");
  return WEFT_OK;
}

static weft_status add_new_data(weft_operator *op, const char *name, const residual_sizes *sizes, int width,
                                int *number) {
  weft_field field = {0};
  int lanes = 0; // those of what the kernel reads beside it
  for (int f = 0; f < op->field_count && !lanes; f++) lanes = op->fields[f].data ? op->fields[f].data->lanes : 0;
  WEFT_TRY(
      weft_point_data_allocate(op->context, &sizes->pencils, sizes->elements, width, lanes, op->single, &field.data));
  const weft_status status = weft_operator_add_hidden(op, name, field, number);
  weft_release(field.data);
  return status;
}

static weft_status create_capture(const weft_operator *residual, const weft_field *field, weft_point_data *state,
                                  weft_operator **capture) {
  const weft_code identity = weft_builtin_identity();
  WEFT_TRY(weft_operator_create_from_code(residual->context, &identity, capture));
  (*capture)->single = residual->single;
  weft_geometry *const own = residual->fields[field->map].geometry; // which a side's map has
  WEFT_TRY(field->physical_rows
               ? weft_operator_add_input_physical(*capture, "x", field->restriction, field->basis,
                                                  (weft_mode)field->mode, own ? own : residual->geometry)
               : weft_operator_add_input(*capture, "x", field->restriction, field->basis, (weft_mode)field->mode));
  return weft_operator_add_output_data(*capture, "state", state);
}

static weft_status create_derivative(weft_linearization *linearization, const residual_sizes *sizes,
                                     weft_operator **op) {
  const weft_operator *const residual = linearization->residual;
  WEFT_TRY(weft_operator_create_alike(residual, op));
  (*op)->role = WEFT_ROLE_DERIVATIVE;
  for (int f = 0; f < residual->field_count; f++) {
    weft_field field = residual->fields[f];
    // The function still needs a place for its other outputs.
    if (field.output && !weft_is_active(&field))
      field = (weft_field){.output = true, .mode = WEFT_MODE_COMPUTED, .computed_width = sizes->widths[f]};
    WEFT_TRY(weft_operator_append(*op, residual->fields[f].name, field));
  }
  for (int f = 0; f < residual->field_count; f++) {
    weft_field *const field = &(*op)->fields[f];
    if (field->output || !weft_is_active(field)) continue;
    WEFT_TRY(add_new_data(*op, "(state)", sizes, sizes->widths[f], &field->state));
    WEFT_TRY(create_capture(residual, field, (*op)->fields[field->state].data, &linearization->captures[f]));
  }
  return WEFT_OK;
}

// Its matrix acts between reference gradients, so it needs no geometry.
static weft_status create_tangent(const weft_operator *residual, const residual_sizes *sizes, weft_operator **op) {
  const weft_code tangent = weft_builtin_tangent(sizes->rows);
  int matrix = 0;
  WEFT_TRY(weft_operator_create_from_code(residual->context, &tangent, op));
  (*op)->single = residual->single, (*op)->role = WEFT_ROLE_TANGENT;
  for (int f = 0; f < residual->field_count; f++) {
    weft_field field = residual->fields[f];
    field.physical_rows = 0;
    if (weft_is_active(&field)) WEFT_TRY(weft_operator_append(*op, field.name, field));
  }
  return add_new_data(*op, "(matrix)", sizes, sizes->rows * sizes->columns, &matrix);
}

static weft_status build(weft_linearization *linearization, weft_operator **op) {
  const weft_operator *const residual = linearization->residual;
  residual_sizes sizes;
  WEFT_TRY(measure(residual, &sizes));
  const int64_t entries = (int64_t)sizes.rows * sizes.columns;
  const bool stored = residual->linearization_option == WEFT_LINEARIZE_AUTO
                          ? entries <= SMALL_MATRIX
                          : residual->linearization_option == WEFT_LINEARIZE_STORED;
  WEFT_REQUIRE(!stored || entries <= UINT16_MAX, "a matrix of %d by %d at each point is too large to store", sizes.rows,
               sizes.columns);
  WEFT_TRY(create_derivative(linearization, &sizes, stored ? &linearization->derivative : op));
  return stored ? create_tangent(residual, &sizes, op) : WEFT_OK;
}

static weft_status derive_term(weft_operator *residual, weft_operator **jacobian) {
  const weft_code *const code = &residual->function->code;
  if (code->builtin && !residual->linearization) {
    *jacobian = weft_retain(residual);
    return WEFT_OK;
  }
  WEFT_REQUIRE(!residual->linearization, "the residual is a Jacobian already");
  WEFT_REQUIRE(code->source != NULL, "function '%s' has no source, which a Jacobian needs", code->name);
  if (residual->componentwise)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED,
                     "a componentwise operator has no Jacobian: write its function for all components");
  weft_linearization *const linearization = weft_object_create(sizeof *linearization, clear_linearization);
  if (!linearization) return WEFT_ERROR_MEMORY;
  linearization->residual = weft_retain(residual);
  linearization->field_count = residual->field_count;
  const weft_status status = build(linearization, jacobian);
  if (*jacobian) (*jacobian)->linearization = linearization, (*jacobian)->lacks_state = true;
  else weft_release(linearization);
  if (*jacobian) (*jacobian)->rough_diagonal = residual->rough_diagonal;
  return status;
}

static weft_status derive_sum(weft_operator *residual, weft_operator **jacobian) {
  WEFT_TRY(weft_operator_create_sum(1, &residual, jacobian));
  for (int t = 0; t < residual->term_count; t++) {
    weft_release((*jacobian)->terms[t]);
    (*jacobian)->terms[t] = NULL;
    WEFT_TRY(derive_term(residual->terms[t], &(*jacobian)->terms[t]));
  }
  return WEFT_OK;
}

weft_status weft_operator_create_jacobian(weft_operator *residual, weft_operator **jacobian) {
  WEFT_REQUIRE_GIVEN(jacobian);
  *jacobian = NULL;
  WEFT_REQUIRE_GIVEN(residual);
  WEFT_TRY(weft_operator_get_sizes(residual, NULL, NULL));
  weft_operator *created = NULL;
  const weft_status status = residual->terms ? derive_sum(residual, &created) : derive_term(residual, &created);
  if (status == WEFT_OK) *jacobian = created;
  else weft_release(created);
  return status;
}

static weft_status linearize_term(weft_operator *op, weft_span state) {
  const weft_linearization *const linearization = op->linearization;
  const weft_operator *const residual = linearization->residual;
  weft_operator *const derivative = linearization->derivative ? linearization->derivative : op;
  WEFT_REQUIRE(residual->field_count == linearization->field_count,
               "the residual has got more fields since its Jacobian was created");
  weft_operator_tell_watchers(op);
  op->lacks_state = true;
  for (int f = 0; f < residual->field_count; f++) {
    const weft_field *const field = &residual->fields[f];
    weft_field *const copy = &derivative->fields[f];
    WEFT_REQUIRE(weft_is_active(field) == weft_is_active(copy),
                 "field '%s' has been bound since the Jacobian was created", field->name);
    if (copy->bound) copy->vector = field->vector;
    if (linearization->captures[f]) WEFT_TRY(weft_operator_apply(linearization->captures[f], 0, state, (weft_span){0}));
  }
  if (derivative != op) WEFT_TRY(weft_operator_store_matrix(derivative, op->fields[op->field_count - 1].data));
  op->lacks_state = false;
  return WEFT_OK;
}

weft_status weft_operator_linearize(weft_operator *jacobian, weft_span state) {
  WEFT_REQUIRE_GIVEN(jacobian);
  int64_t columns = 0;
  WEFT_TRY(weft_operator_get_sizes(jacobian, NULL, &columns));
  WEFT_TRY(weft_check_span(state, weft_operator_type(jacobian), columns, "the state"));
  for (int t = 0; t < weft_term_count(jacobian); t++) {
    weft_operator *const term = weft_term(jacobian, t);
    WEFT_REQUIRE(term->linearization || term->function->code.builtin,
                 "an operator of function '%s' is no Jacobian: make one with weft_operator_create_jacobian",
                 term->function->code.name);
    if (term->linearization) WEFT_TRY(linearize_term(term, state));
  }
  return WEFT_OK;
}
