// From a request to the sizes and places that the kernel works with.
#include "base/error.h"
#include "core/fused/dense.h"
#include "core/fused/prepared.h"

// A pencil's values and a point's rows live on a CPU thread's stack, at 64 bytes each.
enum { MAX_PENCIL_VALUES = 12288, MAX_SCRATCH = 1 << 26 };

static int larger(int a, int b) { return a > b ? a : b; }

static const weft_basis *any_basis(const weft_port *port) { return port->basis ? port->basis : port->probed_basis; }

static int derivatives_of(const weft_port *port) { return port->mode == WEFT_GRADIENT ? port->basis->dimension : 1; }

int weft_port_width(const weft_port *port) { return derivatives_of(port) * port->components; }

static bool is_tensor_or_none(const weft_basis *basis) { return !basis || basis->pencils.tensor; }

static int kind_of(const weft_port *port, bool source) {
  if (port->mode == WEFT_MODE_CELL) return WEFT_FIELD_CELL;
  if (port->mode == WEFT_MODE_POSITION) return WEFT_FIELD_POSITION;
  if (port->mode == WEFT_WEIGHT) return port->basis->pencils.tensor ? WEFT_FIELD_WEIGHT : WEFT_FIELD_WEIGHTS;
  if (port->data) return WEFT_FIELD_DATA;
  if (any_basis(port))
    return is_tensor_or_none(port->basis) && is_tensor_or_none(port->probed_basis) ? WEFT_FIELD_TENSOR
                                                                                   : WEFT_FIELD_DENSE;
  const weft_restriction *const restriction = port->restriction;
  const bool uniform = !restriction->offsets && restriction->node_stride == 0 && restriction->element_stride == 0;
  return source && uniform && !port->per_pass ? WEFT_FIELD_UNIFORM : WEFT_FIELD_NODAL;
}

static weft_field_plan plan_field(const weft_port *port, bool source) {
  weft_field_plan field = {.kind = kind_of(port, source),
                           .components = port->components,
                           .derivatives = derivatives_of(port),
                           .gradient = port->mode == WEFT_GRADIENT,
                           .table = -1,
                           .lanes = port->data ? port->data->lanes : 0,
                           .per_pass = port->per_pass,
                           .row = port->row,
                           .choices = larger(port->choices, 1)};
  if (port->restriction) {
    field.nodes = field.kind == WEFT_FIELD_TENSOR ? any_basis(port)->table_nodes : port->restriction->nodes;
    field.strided = !port->restriction->offsets;
    field.holes = port->restriction->holes;
  }
  return field;
}

static bool uses_slab(const weft_plan *plan, const weft_field_plan *field, bool source) {
  return field->kind == WEFT_FIELD_TENSOR || field->kind == WEFT_FIELD_NODAL ||
         (field->kind == WEFT_FIELD_DENSE && weft_dense_uses_slab(plan, source));
}

// Gives slots to the fields that pass through the slab, and makes it large enough for each.
static void place_in_slab(weft_plan *plan, int first, int count, bool source) {
  int slots = 0;
  for (weft_field_plan *field = plan->fields + first; field < plan->fields + first + count; field++) {
    if (!uses_slab(plan, field, source)) continue;
    field->slot = slots;
    slots += field->derivatives * field->components;
    const int nodes = field->kind == WEFT_FIELD_TENSOR ? field->nodes : plan->length;
    // An odd stride between pencils avoids bank conflicts on a GPU.
    plan->slab[0] = larger(plan->slab[0], plan->across[0] > 1 ? nodes | 1 : nodes);
    for (int axis = 1; axis < plan->dimension; axis++) plan->slab[axis] = larger(plan->slab[axis], nodes);
    plan->line = larger(plan->line, nodes);
  }
  plan->slab_slots = larger(plan->slab_slots, slots);
}

static weft_status place_fields(weft_plan *plan) {
  plan->line = plan->length;
  plan->slab[0] = 1, plan->slab[1] = plan->across[0], plan->slab[2] = plan->across[1];
  place_in_slab(plan, 0, plan->sources, true);
  plan->slots = plan->slab_slots;
  place_in_slab(plan, plan->sources, plan->sinks, false);
  const int64_t scratch =
      weft_dense_place(plan, (int64_t)plan->slab[0] * plan->slab[1] * plan->slab[2] * plan->slab_slots);
  plan->slots = larger(1, larger(plan->slots, plan->slab_slots));
  if (scratch > MAX_SCRATCH || plan->slots * plan->length + plan->rows > MAX_PENCIL_VALUES)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "the fields have %d values at each of %d points, too many for one kernel",
                     plan->rows, plan->points);
  plan->slab_plane = plan->slab[0] * plan->slab[1];
  plan->scratch = larger(1, (int)scratch);
  return WEFT_OK;
}

int weft_count_ticks(const weft_plan *plan) {
  int64_t ticks = plan->streamed ? weft_dense_ticks(plan) : 2 * (int64_t)plan->across[0] * plan->across[1];
  for (const weft_field_plan *field = plan->fields; field < plan->fields + plan->sources + plan->sinks; field++) {
    if (field->kind != WEFT_FIELD_TENSOR || plan->dimension == 1) continue;
    const int middle = field->collocated && !field->gradient ? 0 : plan->length;
    ticks += (int64_t)field->components * field->nodes * (plan->dimension == 2 ? 1 : field->nodes + middle);
  }
  return (int)(ticks * plan->passes < INT32_MAX ? ticks * plan->passes : INT32_MAX);
}

static weft_status plan_steps(const weft_request *request, weft_plan *plan) {
  int wires = 0;
  for (int s = 0; s < request->steps; s++) {
    const weft_step *const step = &request->step[s];
    weft_step_plan *const planned = &plan->step[s];
    *planned = (weft_step_plan){.inputs = step->inputs, .outputs = step->outputs, .wire = wires};
    if (step->code.builtin) {
      WEFT_TRY(weft_builtin_check(&step->code, step->inputs, step->outputs, step->widths));
      planned->per_pencil = s + 1 < request->steps && weft_builtin_is_per_pencil(&step->code);
    }
    if (step->code.dimension > 0) {
      const int known = (int)(sizeof planned->sizes.widths / sizeof *planned->sizes.widths);
      planned->builtin = true;
      planned->sizes = (weft_sizes){.dimension = step->code.dimension, .space_dimension = step->code.space_dimension};
      for (int a = 0; a < step->inputs && a < known; a++) planned->sizes.widths[a] = step->widths[a];
    }
    for (int a = 0; a < step->inputs + step->outputs; a++) plan->wires[wires++] = step->rows[a];
    plan->ports = larger(plan->ports, larger(step->inputs, step->outputs));
  }
  return WEFT_OK;
}

weft_status weft_make_plan(const weft_request *request, weft_plan *plan) {
  const weft_pencils *const pencils = &request->pencils;
  if (request->rows > MAX_PENCIL_VALUES)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "the fields have %d values a point; the limit is %d", request->rows,
                     MAX_PENCIL_VALUES);
  *plan = (weft_plan){.run = request->run,
                      .dimension = pencils->dimension,
                      .points = pencils->points,
                      .length = pencils->length,
                      .across = {pencils->across[0], pencils->across[1]},
                      .rows = request->rows,
                      .passes = request->passes,
                      .active_in = request->active_in,
                      .active_out = request->active_out,
                      .output_row = request->output_row,
                      .dual_row = request->dual_row,
                      .transposed_row = request->transposed_row,
                      .sources = request->sources,
                      .sinks = request->sinks,
                      .steps = request->steps};
  for (int f = 0; f < request->sources + request->sinks; f++)
    plan->fields[f] = plan_field(&request->ports[f], f < request->sources);
  WEFT_TRY(plan_steps(request, plan));
  weft_dense_plan(request, plan);
  return place_fields(plan);
}
