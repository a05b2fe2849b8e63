// From a request to the sizes and places that the kernel works with.
#include "base/error.h"
#include "core/fused/dense.h"
#include "core/fused/prepared.h"

#include <weft/detail/run.h>

// From this many nodes along x, a CPU gains from differentiating at the points.
enum { COLLOCATING_NODES = 8 };
// A GPU's thread has 255 registers, of which a double takes two, and needs many for a point's own work.
enum { MAX_PENCIL_REGISTERS = 200, MAX_LONG_PENCIL_REGISTERS = 128, MAX_BOXED_TEAM = 512 };
// A pencil's values and a point's rows live on a CPU thread's stack, at up to 128 bytes each.
enum { MAX_PENCIL_VALUES = 12288, MAX_SCRATCH = 1 << 26 };

static int larger(int a, int b) { return a > b ? a : b; }

static const weft_basis *any_basis(const weft_port *port) { return port->basis ? port->basis : port->probed_basis; }

static int kind_of(const weft_port *port, bool source) {
  if (port->mode == WEFT_MODE_CELL) return WEFT_FIELD_CELL;
  if (port->mode == WEFT_WEIGHT && port->basis->side) return WEFT_FIELD_WEIGHTS;
  if (port->mode == WEFT_MODE_POSITION) return WEFT_FIELD_POSITION;
  if (port->mode == WEFT_WEIGHT) return port->basis->pencils.tensor ? WEFT_FIELD_WEIGHT : WEFT_FIELD_WEIGHTS;
  if (port->data) return WEFT_FIELD_DATA;
  if (port->probed_shift) return WEFT_FIELD_DENSE;
  if (any_basis(port)) return weft_port_is_tensor(port) ? WEFT_FIELD_TENSOR : WEFT_FIELD_DENSE;
  const weft_restriction *const restriction = port->restriction;
  const bool uniform = !restriction->offsets && restriction->node_stride == 0 && restriction->element_stride == 0;
  return source && uniform && !port->componentwise ? WEFT_FIELD_UNIFORM : WEFT_FIELD_NODAL;
}

// A sink of a probing run that has no basis of its own has the identity.
static const weft_block *block_of(const weft_port *port) { return &any_basis(port)->block[port->block]; }

weft_line_table weft_port_line(const weft_port *port, const weft_field_plan *field, int axis, bool first) {
  const weft_line_table line = block_of(port)->axis[axis];
  if (!port->basis) return (weft_line_table){.nodes = line.nodes, .points = line.points};
  if (first || !field->interpolates_first || axis == 2) return line;
  return (weft_line_table){.nodes = line.points, .points = line.points, .gradients = line.collocated};
}

// That saves sweeps, but makes them longer and takes the values through the box twice more. On a GPU, whose team must
// also wait twice more, it has lost at every order up to 8.
static bool should_interpolate_first(const weft_request *request, const weft_port *port, bool source) {
  if (!port->basis || port->mode != WEFT_GRADIENT || request->pencils.dimension < 3 ||
      (request->run == WEFT_RUN_PROBE && !source))
    return false;
  const weft_line_table *const lines = block_of(port)->axis;
  for (const weft_line_table *line = lines; line < lines + 2; line++)
    if (!line->collocated || weft_line_is_identity(line) || line->points > line->nodes + 2) return false;
  if (weft_is_face(&request->pencils)) return false;
  return lines->nodes >= COLLOCATING_NODES && !weft_device_get_properties(request->context->device)->is_gpu;
}

static void plan_axes(const weft_request *request, int f, weft_field_plan *field) {
  const weft_port *const port = &request->ports[f];
  field->nodes = weft_block_nodes(block_of(port));
  for (int b = 0; b < port->block; b++) field->first_node += weft_block_nodes(&any_basis(port)->block[b]);
  field->interpolates_first = should_interpolate_first(request, port, f < request->sources);
  for (int axis = 0; axis < 3; axis++) {
    field->axis[axis].nodes = weft_port_line(port, field, axis, false).nodes;
    if (field->interpolates_first && axis < 2) field->first_axis[axis].nodes = block_of(port)->axis[axis].nodes;
  }
}

// Lists what the field has for the rows of a mode, which are [row of the basis][component] from `first` on.
static void plan_rows(const weft_port *port, int mode, int first, weft_field_plan *field) {
  const bool in_blocks = field->kind == WEFT_FIELD_TENSOR && port->basis;
  for (int row = 0; row < weft_basis_rows(port->basis, mode); row++) {
    const weft_share share =
        in_blocks ? weft_block_share(port->basis, port->block, mode, row) : (weft_share){WEFT_NO_DERIVATIVE, 1};
    if (share.sign == 0) continue;
    const int d = field->derivatives++;
    field->rows[d] = first + row * port->components * field->choices;
    field->along[d] = share.derivative == WEFT_NO_DERIVATIVE ? WEFT_NO_AXIS : share.derivative;
    field->negated[d] = share.sign < 0;
    field->value += !weft_is_derivative(mode);
    if (share.derivative != WEFT_NO_DERIVATIVE) field->derived[share.derivative] = true;
    for (int b = 0; b < port->block; b++) field->joins[d] |= weft_block_share(port->basis, b, mode, row).sign != 0;
  }
}

static weft_field_plan plan_field(const weft_request *request, int f) {
  const weft_port *const port = &request->ports[f];
  weft_field_plan field = {.kind = kind_of(port, f < request->sources),
                           .components = port->components,
                           .table = -1,
                           .single = port->data ? port->data->single : port->single,
                           .terms = 1,
                           .lanes = port->data ? port->data->lanes : 0,
                           .componentwise = port->componentwise,
                           .choices = larger(port->choices, 1)};
  plan_rows(port, port->mode, port->row, &field);
  if (port->with_value) plan_rows(port, WEFT_VALUE, port->value_row, &field);
  field.slot[1] = 1, field.slot[2] = 1 + field.derived[1];
  field.slot[WEFT_NO_AXIS] = field.derived[0] ? field.slot[2] + field.derived[2] : 0;
  if (port->restriction) {
    field.terms = larger(port->restriction->terms, 1);
    field.element_nodes = port->restriction->nodes;
    field.nodes = field.element_nodes / field.terms;
    field.strided = !port->restriction->offsets;
    field.holes = port->restriction->holes;
    field.has_signs = port->restriction->signs && !port->unoriented;
  }
  if (field.kind == WEFT_FIELD_TENSOR) plan_axes(request, f, &field);
  return field;
}

static bool uses_box(const weft_plan *plan, const weft_field_plan *field, bool source) {
  return field->kind == WEFT_FIELD_TENSOR || field->kind == WEFT_FIELD_NODAL ||
         (field->kind == WEFT_FIELD_DENSE && weft_dense_uses_box(plan, source));
}

static void make_room_in_box(weft_plan *plan, const weft_field_plan *field) {
  const bool is_face = plan->dimension > 1 && plan->length > 1 && plan->across[plan->dimension - 2] == 1;
  const int width =
      field->kind != WEFT_FIELD_TENSOR ? plan->length : larger(field->axis[0].nodes, plan->boxed ? plan->length : 0);
  // An odd stride between pencils avoids bank conflicts on a GPU.
  plan->box[0] = larger(plan->box[0], plan->across[0] > 1 ? width | 1 : width);
  plan->line = larger(plan->line, width);
  for (int axis = 1; axis < plan->dimension; axis++) {
    // A face's layers of nodes go straight from the vector to its one layer of points.
    if (!is_face || axis < plan->dimension - 1) plan->box[axis] = larger(plan->box[axis], field->axis[axis].nodes);
    plan->line = larger(plan->line, larger(plan->box[axis], field->axis[axis].nodes));
  }
}

// Gives channels to the sources or to the sinks.
static void place_channels(weft_plan *plan, int first, int count, bool source) {
  int channels = 0, box_channels = 0;
  for (weft_field_plan *field = plan->fields + first; field < plan->fields + first + count; field++) {
    if (!uses_box(plan, field, source) && field->kind != WEFT_FIELD_DENSE) continue;
    field->channel = channels;
    channels += field->derivatives * field->components;
    if (!uses_box(plan, field, source)) continue;
    field->box_channel = box_channels;
    const int slots = field->kind != WEFT_FIELD_TENSOR ? field->derivatives
                                                       : 1 + field->derived[1] + field->derived[2] +
                                                             (field->derived[0] && field->value && plan->boxed);
    box_channels += slots * field->components;
    make_room_in_box(plan, field);
  }
  plan->channels = larger(plan->channels, channels);
  plan->box_channels = larger(plan->box_channels, box_channels);
}

static weft_status place_fields(weft_plan *plan) {
  plan->line = plan->length;
  plan->box[0] = 1, plan->box[1] = plan->across[0], plan->box[2] = plan->across[1];
  plan->channels = 1, plan->box_channels = 0;
  place_channels(plan, 0, plan->sources, true);
  place_channels(plan, plan->sources, plan->sinks, false);
  const int64_t scratch =
      weft_dense_place(plan, (int64_t)plan->box[0] * plan->box[1] * plan->box[2] * plan->box_channels);
  if (scratch > MAX_SCRATCH || plan->channels * plan->length + plan->rows > MAX_PENCIL_VALUES)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "the fields have %d values at each of %d points, too many for one kernel",
                     plan->rows, plan->points);
  plan->box_plane = plan->box[0] * plan->box[1];
  plan->scratch = larger(1, (int)scratch);
  return WEFT_OK;
}

int weft_count_prefetch_steps(const weft_plan *plan) {
  int64_t prefetch_steps =
      plan->streamed ? weft_dense_prefetch_steps(plan) : 2 * (int64_t)plan->across[0] * plan->across[1];
  for (const weft_field_plan *field = plan->fields; field < plan->fields + plan->sources + plan->sinks; field++) {
    if (field->kind != WEFT_FIELD_TENSOR || plan->dimension == 1) continue;
    const int64_t x = field->axis[0].nodes, y = field->axis[1].nodes, z = field->axis[2].nodes;
    int64_t lines =
        plan->dimension == 2 ? x : x * y + (field->axis[1].identity && !field->derived[1] ? 0 : x * plan->across[1]);
    if (field->interpolates_first) lines += (y + field->first_axis[0].nodes) * z;
    prefetch_steps += field->components * lines;
  }
  return (int)(prefetch_steps * plan->repeats < INT32_MAX ? prefetch_steps * plan->repeats : INT32_MAX);
}

static weft_status plan_steps(const weft_request *request, weft_plan *plan) {
  int wires = 0;
  for (int s = 0; s < request->steps; s++) {
    const weft_step *const step = &request->step[s];
    weft_step_plan *const planned = &plan->step[s];
    *planned = (weft_step_plan){.inputs = step->inputs, .outputs = step->outputs, .wire = wires};
    WEFT_TRY(weft_code_check(&step->code, step->inputs, step->outputs, step->widths));
    planned->per_pencil = s < request->early_steps && step->code.builtin->per_pencil;
    if (step->code.dimension > 0) {
      const int known = (int)(sizeof planned->sizes.widths / sizeof *planned->sizes.widths);
      planned->sized = true;
      planned->sizes = (weft_sizes){.mark = WEFT_SIZES_MARK_,
                                    .dimension = step->code.dimension,
                                    .space_dimension = step->code.space_dimension,
                                    .maps = step->code.maps};
      for (int a = 0; a < step->inputs && a < known; a++) planned->sizes.widths[a] = step->widths[a];
    }
    for (int a = 0; a < step->inputs; a++) plan->wires[wires++] = step->rows[a];
    // A derivative's directions are further inputs.
    for (int a = 0; a < step->inputs && step->code.derived; a++)
      if (step->directions[a] >= 0) plan->wires[wires++] = step->directions[a], planned->inputs++;
    for (int a = 0; a < step->outputs; a++) plan->wires[wires++] = step->rows[step->inputs + a];
    plan->ports = larger(plan->ports, larger(planned->inputs, step->outputs));
  }
  return WEFT_OK;
}

// A pencil that is too wide for registers stays in the box, where a group of threads takes each component.
static void choose_groups(const weft_request *request, weft_plan *plan) {
  int components = 0;
  for (const weft_field_plan *field = plan->fields; field < plan->fields + plan->sources + plan->sinks; field++) {
    if (field->kind == WEFT_FIELD_DENSE) return;
    if (field->kind == WEFT_FIELD_TENSOR) components = larger(components, field->components);
  }
  const int tuned = weft_tuned(WEFT_TUNED_GROUPS), registers = plan->channels * plan->length * (plan->single ? 1 : 2);
  const bool is_gpu = weft_device_get_properties(request->context->device)->is_gpu;
  const int most_registers = plan->length > 8 ? MAX_LONG_PENCIL_REGISTERS : MAX_PENCIL_REGISTERS;
  // A face has few pencils, and so leaves most of its team idle unless each point gets a thread.
  const bool is_busy_face = weft_is_face(&request->pencils) && plan->channels > 2 && plan->length > 3;
  plan->boxed = plan->dimension > 1 && components > 0 &&
                (tuned ? tuned > 1 : is_gpu && (registers > most_registers || is_busy_face));
  if (is_busy_face) components = plan->length;
  if (!plan->boxed) return;
  const int most = larger(1, MAX_BOXED_TEAM / (plan->across[0] * plan->across[1]));
  plan->groups = tuned ? tuned : components < most ? components : most;
}

// A face whose fields each copy a single layer of nodes needs no sweep across it. A GPU keeps that sweep, in which
// neighbouring threads read neighbouring nodes.
static bool is_flat(const weft_request *request, const weft_plan *plan) {
  if (!weft_is_face(&request->pencils) || request->run == WEFT_RUN_PROBE) return false;
  for (int f = 0; f < plan->sources + plan->sinks; f++) {
    const weft_field_plan *const field = &plan->fields[f];
    if (field->kind != WEFT_FIELD_TENSOR) continue;
    if (field->derived[2] || !weft_line_is_identity(&block_of(&request->ports[f])->axis[2])) return false;
  }
  return !weft_device_get_properties(request->context->device)->is_gpu;
}

weft_status weft_make_plan(const weft_request *request, weft_plan *plan) {
  const weft_pencils *const pencils = &request->pencils;
  if (request->rows > MAX_PENCIL_VALUES)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "the fields have %d values a point; the limit is %d", request->rows,
                     MAX_PENCIL_VALUES);
  *plan = (weft_plan){.run = request->run,
                      .ranged = request->ranged,
                      .dimension = pencils->dimension,
                      .points = pencils->points,
                      .length = pencils->length,
                      .across = {pencils->across[0], pencils->across[1]},
                      .rows = request->rows,
                      .repeats = request->repeats,
                      .active_in = request->active_in,
                      .active_out = request->active_out,
                      .output_row = request->output_row,
                      .dual_row = request->dual_row,
                      .transposed_row = request->transposed_row,
                      .sources = request->sources,
                      .sinks = request->sinks,
                      .steps = request->steps,
                      .early_steps = request->early_steps,
                      .groups = 1};
  for (int f = 0; f < request->sources + request->sinks; f++) {
    const weft_field_plan field = plan->fields[f] = plan_field(request, f);
    for (int d = 0; d < field.derivatives; d++) plan->has_joins |= field.joins[d] || field.negated[d];
  }
  plan->flat_face = is_flat(request, plan);
  plan->dimension -= plan->flat_face;
  WEFT_TRY(plan_steps(request, plan));
  weft_dense_plan(request, plan);
  // Tiles have the shape of the FP64 matrix instruction, which is faster than any in float.
  plan->single = request->single && plan->tile == 1;
  WEFT_TRY(place_fields(plan));
  choose_groups(request, plan);
  return plan->boxed ? place_fields(plan) : WEFT_OK;
}
