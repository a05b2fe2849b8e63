// Building operators.
#include "core/operator/operator.h"

#include "base/error.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void forget_kernels(weft_operator *op) {
  weft_memo_clear(&op->applies);
  weft_memo_clear(&op->assemblies);
  for (weft_field *field = op->fields; field < op->fields + op->field_count; field++) {
    weft_release(field->local);
    field->local = NULL;
  }
}

static void clear_operator(void *handle) {
  weft_operator *const op = handle;
  forget_kernels(op);
  for (weft_field *field = op->fields; field < op->fields + op->field_count; field++) {
    free(field->name);
    weft_release(field->restriction);
    weft_release(field->basis);
    weft_release(field->data);
    weft_release(field->geometry);
    weft_release(field->blocks);
  }
  for (int t = 0; t < op->term_count; t++) weft_release(op->terms[t]);
  free(op->terms);
  weft_release(op->source);
  weft_release(op->form);
  weft_release(op->linearization);
  weft_release(op->geometry);
  weft_operator_clear_watchers(op);
  (void)weft_free(op->context, &op->unit);
  weft_release(op->function);
  weft_release(op->context);
}

static weft_status create(weft_context *context, weft_operator **op) {
  *op = weft_object_create(sizeof **op, clear_operator);
  if (!*op) return WEFT_ERROR_MEMORY;
  (*op)->context = weft_retain(context);
  return WEFT_OK;
}

weft_status weft_operator_create(weft_function *function, weft_operator **op) {
  WEFT_REQUIRE_GIVEN(op);
  *op = NULL;
  WEFT_REQUIRE_GIVEN(function);
  WEFT_TRY(create(function->context, op));
  (*op)->function = weft_retain(function);
  return WEFT_OK;
}

weft_status weft_operator_create_from_code(weft_context *context, const weft_code *code, weft_operator **op) {
  weft_function *function = NULL;
  WEFT_TRY(weft_function_create_from_code(context, code, &function));
  const weft_status status = weft_operator_create(function, op);
  weft_release(function);
  return status;
}

weft_status weft_operator_create_alike(const weft_operator *model, weft_operator **op) {
  WEFT_TRY(weft_operator_create(model->function, op));
  (*op)->early_steps = model->early_steps;
  memcpy((*op)->early, model->early, sizeof model->early);
  (*op)->geometry = weft_retain(model->geometry), (*op)->geometry_basis = model->geometry_basis;
  (*op)->factors = model->factors;
  (*op)->single = model->single;
  return WEFT_OK;
}

static int find_field(const weft_operator *op, const char *name, bool hidden) {
  for (int f = 0; f < op->field_count; f++)
    if (op->fields[f].hidden == hidden && strcmp(op->fields[f].name, name) == 0) return f;
  return -1;
}

int weft_operator_find_hidden(const weft_operator *op, const char *name) { return find_field(op, name, true); }

static weft_status check_editable(const weft_operator *op, const char *name) {
  WEFT_REQUIRE(op != NULL, "the operator is NULL");
  WEFT_REQUIRE(name != NULL, "the name is NULL");
  WEFT_REQUIRE(!op->terms, "'%s': a sum has no fields or options of its own", name);
  WEFT_REQUIRE(!op->form, "'%s': the fields and options of a one-call operator are fixed", name);
  WEFT_REQUIRE(!op->linearization || strcmp(name, "symmetric") == 0,
               "'%s': a Jacobian has its residual's fields and options", name);
  return WEFT_OK;
}

weft_status weft_operator_check_new_field(weft_operator *op, const char *name) {
  WEFT_TRY(check_editable(op, name));
  WEFT_REQUIRE(!op->linearization, "'%s': a Jacobian has its residual's fields", name);
  WEFT_REQUIRE(find_field(op, name, false) < 0, "the operator already has a field '%s'", name);
  int count = 0;
  for (int f = 0; f < op->field_count; f++) count += !op->fields[f].hidden;
  WEFT_REQUIRE(count < WEFT_MAX_USER_FIELDS, "field '%s' is one too many: the limit is %d", name, WEFT_MAX_USER_FIELDS);
  return WEFT_OK;
}

weft_status weft_operator_append(weft_operator *op, const char *name, weft_field field) {
  WEFT_REQUIRE(op->field_count < WEFT_MAX_FIELDS,
               "field '%s' is one too many: with those that Weft adds, the limit is %d", name, WEFT_MAX_FIELDS);
  WEFT_TRY(weft_string_copy(name, &field.name));
  weft_retain(field.restriction);
  weft_retain(field.basis);
  weft_retain(field.data);
  weft_retain(field.geometry);
  field.blocks = field.local = NULL;
  op->fields[op->field_count++] = field;
  forget_kernels(op);
  return WEFT_OK;
}

weft_status weft_operator_add_hidden(weft_operator *op, const char *name, weft_field field, int *number) {
  field.hidden = true;
  *number = op->field_count;
  return weft_operator_append(op, name, field);
}

weft_status weft_operator_add_field(weft_operator *op, const char *name, weft_field field) {
  WEFT_TRY(weft_operator_check_new_field(op, name));
  WEFT_REQUIRE((!field.restriction || field.restriction->context == op->context) &&
                   (!field.basis || field.basis->context == op->context) &&
                   (!field.data || field.data->context == op->context),
               "field '%s' belongs to another context than its operator", name);
  return weft_operator_append(op, name, field);
}

weft_status weft_check_vector_field(const char *name, weft_field *field) {
  if (weft_check_mode(field->basis, (weft_mode)field->mode) != WEFT_OK)
    return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "field '%s': %s", name, weft_last_error());
  WEFT_REQUIRE(field->mode != WEFT_WEIGHT || !field->output, "field '%s': a weight cannot be an output", name);
  if (field->mode == WEFT_WEIGHT) field->restriction = NULL;
  else WEFT_REQUIRE(field->restriction != NULL, "field '%s' has no restriction", name);
  WEFT_REQUIRE(!field->restriction || !field->basis || field->restriction->nodes == field->basis->nodes,
               "field '%s': the restriction has %d nodes an element, but the basis has %d", name,
               field->restriction->nodes, field->basis->nodes);
  return WEFT_OK;
}

static weft_status add_vector(weft_operator *op, const char *name, bool output, weft_restriction *restriction,
                              weft_basis *basis, weft_mode mode) {
  weft_field field = {.output = output, .mode = (int)mode, .restriction = restriction, .basis = basis};
  WEFT_TRY(check_editable(op, name));
  WEFT_TRY(weft_check_vector_field(name, &field));
  return weft_operator_add_field(op, name, field);
}

weft_status weft_operator_add_input(weft_operator *op, const char *name, weft_restriction *restriction,
                                    weft_basis *basis, weft_mode mode) {
  return add_vector(op, name, false, restriction, basis, mode);
}

weft_status weft_operator_add_output(weft_operator *op, const char *name, weft_restriction *restriction,
                                     weft_basis *basis, weft_mode mode) {
  return add_vector(op, name, true, restriction, basis, mode);
}

static weft_status add_data(weft_operator *op, const char *name, bool output, weft_point_data *data) {
  WEFT_TRY(check_editable(op, name));
  WEFT_REQUIRE(data != NULL, "the point data of field '%s' is NULL", name);
  WEFT_REQUIRE(data->single == op->single || (output && data->single),
               "the point data of field '%s' holds %s, but the operator's precision is %s", name,
               data->single ? "floats" : "doubles", op->single ? "single" : "double");
  for (const weft_field *other = op->fields; other < op->fields + op->field_count; other++)
    WEFT_REQUIRE(other->hidden || !other->data || other->data->single == data->single,
                 "the point data of fields '%s' and '%s' must have one type", other->name, name);
  return weft_operator_add_field(op, name, (weft_field){.output = output, .data = data});
}

weft_status weft_operator_add_input_data(weft_operator *op, const char *name, weft_point_data *data) {
  return add_data(op, name, false, data);
}

weft_status weft_operator_add_output_data(weft_operator *op, const char *name, weft_point_data *data) {
  return add_data(op, name, true, data);
}

weft_status weft_operator_bind(weft_operator *op, const char *name, weft_span vector) {
  WEFT_TRY(check_editable(op, name));
  WEFT_REQUIRE(!op->linearization && find_field(op, name, false) >= 0, "the operator has no field '%s'", name);
  weft_field *const field = &op->fields[find_field(op, name, false)];
  WEFT_REQUIRE(field->restriction && !field->geometry,
               "field '%s' is a weight, a geometry or point data, and takes no vector", name);
  if (weft_check_span(vector, weft_operator_type(op), field->restriction->length, "the vector") != WEFT_OK)
    return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "field '%s': %s", name, weft_last_error());
  if (!field->bound) forget_kernels(op);
  field->bound = true;
  field->vector = vector;
  return WEFT_OK;
}

static weft_status set_precision(weft_operator *op, const char *value) {
  bool single = false;
  WEFT_TRY(weft_parse_precision(value, &single));
  WEFT_REQUIRE(op->field_count == 0 || single == op->single,
               "set option precision before adding the operator's fields");
  op->single = single;
  return WEFT_OK;
}

static weft_status set_linearization(weft_operator *op, const char *value) {
  if (strcmp(value, "auto") == 0) op->linearization_option = WEFT_LINEARIZE_AUTO;
  else if (strcmp(value, "stored") == 0) op->linearization_option = WEFT_LINEARIZE_STORED;
  else if (strcmp(value, "recomputed") == 0) op->linearization_option = WEFT_LINEARIZE_RECOMPUTED;
  else return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "option linearization is auto, stored or recomputed, not '%s'", value);
  return WEFT_OK;
}

weft_status weft_operator_set_option(weft_operator *op, const char *key, const char *value) {
  WEFT_TRY(check_editable(op, key));
  WEFT_REQUIRE_GIVEN(value);
  if (strcmp(key, "precision") == 0) return set_precision(op, value);
  if (strcmp(key, "linearization") == 0) return set_linearization(op, value);
  bool *const option = strcmp(key, "symmetric") == 0       ? &op->symmetric
                       : strcmp(key, "componentwise") == 0 ? &op->componentwise
                                                           : NULL;
  WEFT_REQUIRE(option != NULL,
               "an operator has no option '%s'; it has symmetric, componentwise, precision and linearization", key);
  WEFT_REQUIRE(strcmp(value, "0") == 0 || strcmp(value, "1") == 0, "option %s is 0 or 1, not '%s'", key, value);
  *option = value[0] == '1';
  forget_kernels(op);
  return WEFT_OK;
}

static weft_status length_of(const weft_operator *op, bool output, int64_t *length) {
  const weft_field *first = NULL;
  for (const weft_field *field = op->fields; field < op->fields + op->field_count; field++) {
    if (!weft_is_active(field) || field->output != output) continue;
    if (!first) first = field;
    WEFT_REQUIRE(field->restriction->length == first->restriction->length,
                 "fields '%s' and '%s' both belong to %s, but their vectors have %" PRId64 " and %" PRId64 " entries",
                 first->name, field->name, output ? "y" : "x", first->restriction->length, field->restriction->length);
  }
  *length = first ? first->restriction->length : 0;
  return WEFT_OK;
}

weft_status weft_operator_get_sizes(const weft_operator *op, int64_t *rows, int64_t *columns) {
  WEFT_REQUIRE_GIVEN(op);
  int64_t all_rows = 0, all_columns = 0;
  for (int t = 0; t < weft_term_count(op); t++) {
    int64_t term_rows = 0, term_columns = 0;
    WEFT_TRY(length_of(op->terms ? op->terms[t] : op, true, &term_rows));
    WEFT_TRY(length_of(op->terms ? op->terms[t] : op, false, &term_columns));
    WEFT_REQUIRE(t == 0 || (term_rows == all_rows && term_columns == all_columns),
                 "term %d of the sum is %" PRId64 " x %" PRId64 ", but term 0 is %" PRId64 " x %" PRId64, t, term_rows,
                 term_columns, all_rows, all_columns);
    WEFT_REQUIRE(t == 0 || op->terms[t]->single == op->terms[0]->single,
                 "terms 0 and %d of the sum differ in their precision", t);
    all_rows = term_rows, all_columns = term_columns;
  }
  if (rows) *rows = all_rows;
  if (columns) *columns = all_columns;
  return WEFT_OK;
}

weft_status weft_operator_create_sum(int count, weft_operator *const *terms, weft_operator **sum) {
  WEFT_REQUIRE_GIVEN(sum);
  *sum = NULL;
  WEFT_REQUIRE(count > 0, "a sum needs at least one term, not %d", count);
  WEFT_REQUIRE_GIVEN(terms);
  int64_t total = 0;
  for (int t = 0; t < count; t++) {
    WEFT_REQUIRE(terms[t] != NULL, "term %d of the sum is NULL", t);
    WEFT_REQUIRE(terms[t]->context == terms[0]->context, "term %d of the sum belongs to another context", t);
    total += weft_term_count(terms[t]);
  }
  WEFT_REQUIRE(total <= INT32_MAX, "the sum has too many terms");
  weft_operator *created = NULL;
  WEFT_TRY(create(terms[0]->context, &created));
  weft_status status = WEFT_NEW(created->terms, total);
  for (int t = 0; status == WEFT_OK && t < count; t++)
    for (int part = 0; part < weft_term_count(terms[t]); part++)
      created->terms[created->term_count++] = weft_retain(weft_term(terms[t], part));
  if (status == WEFT_OK) status = weft_operator_get_sizes(created, NULL, NULL);
  if (status == WEFT_OK) *sum = created;
  else weft_release(created);
  return status;
}
