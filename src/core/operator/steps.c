// The steps run in this order: the early ones, one for each input in physical space, the operator's own function, and
// one for each output in physical space.
#include "core/operator/steps.h"

#include "base/error.h"

typedef struct {
  int first, width;
} row_range;

typedef struct {
  const weft_operator *op;
  const weft_port *ports;
  weft_request *request;
  row_range physical[WEFT_MAX_FIELDS];
} wiring;

weft_status weft_operator_add_step(weft_operator *op, const char *name, weft_code code, const int *inputs,
                                   int *result) {
  WEFT_TRY(weft_operator_add_hidden(op, name, (weft_field){.mode = WEFT_MODE_COMPUTED, .computed_width = code.width},
                                    result));
  weft_early_step *const step = &op->early[op->early_steps++];
  *step = (weft_early_step){.code = code, .output = *result};
  for (int a = 0; a < code.builtin->inputs; a++) step->inputs[a] = inputs[a];
  return WEFT_OK;
}

static row_range rows_of_port(const wiring *w, int f) {
  const weft_port *const port = &w->ports[w->op->fields[f].mode == WEFT_MODE_ALIAS ? w->op->fields[f].original : f];
  return (row_range){port->row, weft_port_width(port)};
}

// As the operator's own function sees them.
static row_range rows_of_argument(const wiring *w, int f) {
  return w->op->fields[f].physical_rows ? w->physical[f] : rows_of_port(w, f);
}

static weft_step *begin_step(const wiring *w, weft_code code) {
  weft_step *const step = &w->request->step[w->request->steps++];
  step->code = code;
  return step;
}

// Inputs come first.
static void connect(weft_step *step, bool output, row_range rows) {
  const int place = step->inputs + step->outputs;
  step->rows[place] = rows.first, step->widths[place] = rows.width, step->directions[place] = -1;
  *(output ? &step->outputs : &step->inputs) += 1;
}

static void wire_early_step(const wiring *w, const weft_early_step *early) {
  weft_step *const step = begin_step(w, early->code);
  for (int a = 0; a < early->code.builtin->inputs; a++) connect(step, false, rows_of_port(w, early->inputs[a]));
  connect(step, true, rows_of_port(w, early->output));
}

static void wire_physical_steps(const wiring *w, bool output) {
  for (int f = 0; f < w->op->field_count; f++) {
    const weft_field *const field = &w->op->fields[f];
    if (!field->physical_rows || field->output != output) continue;
    const row_range from = output ? w->physical[f] : rows_of_port(w, f),
                    to = output ? rows_of_port(w, f) : w->physical[f];
    weft_step *const step = begin_step(
        w, weft_builtin_physical(output, weft_basis_rows(field->basis, field->mode), field->physical_rows, to.width));
    connect(step, false, from);
    connect(step, false, rows_of_port(w, field->map));
    connect(step, true, to);
  }
}

// The rows of x lie together, and so do those of y.
static void wire_tangent(const wiring *w, weft_step *step) {
  connect(step, false, (row_range){0, w->request->active_in});
  connect(step, false, rows_of_port(w, w->op->field_count - 1));
  connect(step, true, (row_range){w->request->output_row, w->request->active_out});
}

static void wire_arguments(const wiring *w, weft_step *step, bool output) {
  for (int f = 0; f < w->op->field_count; f++) {
    const weft_field *const field = &w->op->fields[f];
    if (field->hidden || field->output != output) continue;
    const bool varies = step->code.derived && !output && weft_is_active(field);
    connect(step, output, varies ? rows_of_port(w, field->state) : rows_of_argument(w, f));
    if (varies) step->directions[step->inputs - 1] = rows_of_argument(w, f).first;
  }
}

weft_status weft_wire_steps(const weft_operator *op, const weft_port *ports, weft_request *request) {
  wiring w = {op, ports, request, {{0}}};
  int gradients = 0;
  for (int f = 0; f < op->field_count; f++) {
    if (!op->fields[f].physical_rows) continue;
    w.physical[f] = (row_range){request->rows, ports[f].components * op->fields[f].physical_rows};
    request->rows += w.physical[f].width;
    gradients++;
  }
  WEFT_REQUIRE(gradients <= WEFT_MAX_PHYSICAL_FIELDS,
               "the operator has %d gradients in physical space or fields with Piola maps; the limit is %d", gradients,
               WEFT_MAX_PHYSICAL_FIELDS);
  for (int s = 0; s < op->early_steps; s++) wire_early_step(&w, &op->early[s]);
  request->early_steps = op->early_steps;
  wire_physical_steps(&w, false);
  request->own_step = request->steps;
  weft_step *const own = begin_step(&w, op->function->code);
  if (op->role == WEFT_ROLE_DERIVATIVE) own->code.derived = true, own->code.compiled = NULL;
  if (op->role == WEFT_ROLE_TANGENT) {
    wire_tangent(&w, own);
  } else {
    wire_arguments(&w, own, false);
    wire_arguments(&w, own, true);
  }
  wire_physical_steps(&w, true);
  return WEFT_OK;
}
