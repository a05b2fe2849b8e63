// Lays out each field's basis tables as the kernel reads them.
#include "base/error.h"
#include "core/fused/dense.h"
#include "core/fused/prepared.h"
#include "core/upload.h"

// The constant memory of a GPU holds 8192 doubles.
enum { MAX_CONSTANTS = 6000 };

typedef struct {
  const weft_port *port;
  const weft_plan *plan;
  weft_field_plan *field;
  bool source;
  bool probing;
  int probed_row;
} table_maker;

// The sweeps of a tensor block: one along each axis, and then those that interpolate first.
typedef struct {
  int block, axis;
  bool first;
} sweep;

enum { MOST_SWEEPS = 5 * WEFT_MAX_BLOCKS };

// The first block of a field has the tables of all.
static int list_sweeps(const table_maker *maker, sweep *sweeps) {
  const int dimension = maker->plan->dimension, blocks = maker->port->basis ? maker->port->basis->blocks : 1;
  int count = 0;
  for (int b = 0; b < blocks; b++)
    for (int s = 0; s < dimension + (maker->field[b].interpolates_first ? 2 : 0); s++)
      sweeps[count++] = (sweep){b, s % dimension, s >= dimension};
  return count;
}

// Its derivatives are NULL unless the field has some.
static weft_line_table line_of(const table_maker *maker, sweep s) {
  weft_line_table line = weft_port_line(&maker->port[s.block], &maker->field[s.block], s.axis, s.first);
  if (!weft_is_derivative(maker->port->mode)) line.gradients = NULL;
  return line;
}

static weft_axis_plan *axis_of(const table_maker *maker, sweep s) {
  weft_field_plan *const field = &maker->field[s.block];
  return &(s.first ? field->first_axis : field->axis)[s.axis];
}

// Sweeps with the same functions share their tables. Gives the size of all.
static int64_t place_line_tables(const table_maker *maker) {
  sweep sweeps[MOST_SWEEPS];
  const int count = list_sweeps(maker, sweeps);
  int size = 0;
  for (int s = 0; s < count; s++) {
    const weft_line_table line = line_of(maker, sweeps[s]);
    const bool gradient = line.gradients != NULL;
    weft_axis_plan *const axis = axis_of(maker, sweeps[s]);
    axis->table = size;
    for (int earlier = 0; earlier < s && !maker->probing; earlier++) {
      const weft_line_table other = line_of(maker, sweeps[earlier]);
      if (other.values == line.values && other.gradients == line.gradients)
        axis->table = axis_of(maker, sweeps[earlier])->table;
    }
    if (axis->table == size) size += line.nodes * line.points * (1 + gradient);
    axis->identity = !maker->probing && weft_line_is_identity(&line);
    axis->folded = !maker->probing && line.nodes > 1 && line.points > 1 && weft_line_is_symmetric(&line, gradient);
  }
  return size;
}

// An axis's factor in what the probed input's block gives to the probed row. The first axis has the sign.
static double probed_entry(const table_maker *maker, sweep s, int point, int node) {
  const weft_basis *const probed = maker->port->probed_basis;
  if (!probed) return point == node;
  const weft_share share = weft_block_share(probed, s.block, maker->port->probed_mode, maker->probed_row);
  return (s.axis == 0 ? share.sign : 1) *
         weft_line_entry(&probed->block[s.block].axis[s.axis], s.axis == share.derivative, point, node);
}

// An entry of the matrix that a sweep applies: points by nodes for a source, and its transpose for a sink.
static double line_entry(const table_maker *maker, sweep s, bool derivative, int row, int column) {
  const int point = maker->source ? row : column, node = maker->source ? column : row;
  const weft_line_table line = line_of(maker, s);
  const double entry = weft_line_entry(&line, derivative, point, node);
  return maker->probing ? entry * probed_entry(maker, s, point, node) : entry;
}

// weft_contract describes both forms.
static void fill_line_table(const table_maker *maker, sweep s, bool derivative, double *table) {
  const weft_line_table line = line_of(maker, s);
  const int m = maker->source ? line.points : line.nodes, n = maker->source ? line.nodes : line.points;
  const bool folded = axis_of(maker, s)->folded;
  table += axis_of(maker, s)->table + (derivative ? m * n : 0);
  for (int column = 0; column < n; column++) {
    const int mirror = n - 1 - column;
    for (int row = 0; row < (folded ? (m + 1) / 2 : m); row++) {
      const double entry = line_entry(maker, s, derivative, row, column);
      const double mirrored = line_entry(maker, s, derivative, row, mirror);
      *table++ = !folded ? entry : column <= mirror ? (entry + mirrored) / 2 : (mirrored - entry) / 2;
    }
  }
}

static void fill_tensor(const table_maker *maker, double *table) {
  sweep sweeps[MOST_SWEEPS];
  const int count = list_sweeps(maker, sweeps);
  for (int s = 0; s < count; s++) {
    fill_line_table(maker, sweeps[s], false, table);
    if (line_of(maker, sweeps[s]).gradients) fill_line_table(maker, sweeps[s], true, table);
  }
}

static int padded_points(const weft_plan *plan) { return plan->length * plan->across[0] * plan->across[1]; }

// Padding repeats the last point, so that a function only ever sees real values.
static int real_point(const weft_plan *plan, int point) { return point < plan->points ? point : plan->points - 1; }

static int index_of(const table_maker *maker) { return (int)(maker->field - maker->plan->fields); }

static void fill_table(const table_maker *maker, int64_t size, double *table) {
  const weft_basis *const basis = maker->port->basis;
  if (maker->field->kind == WEFT_FIELD_TENSOR) fill_tensor(maker, table);
  else if (maker->field->kind == WEFT_FIELD_DENSE)
    weft_dense_fill_table(maker->plan, index_of(maker), maker->port, maker->probed_row, table);
  else if (maker->field->kind == WEFT_FIELD_POSITION)
    for (int point = 0; point < size; point++) table[point] = weft_line_entry(basis->block->axis, false, point, 1);
  else
    for (int point = 0; point < size; point++) table[point] = basis->weights[real_point(maker->plan, point)];
}

// For a tensor field, this also lays the tables out.
static int64_t table_size(const table_maker *maker) {
  const weft_plan *const plan = maker->plan;
  const weft_field_plan *const field = maker->field;
  switch (field->kind) {
  case WEFT_FIELD_TENSOR: return place_line_tables(maker);
  case WEFT_FIELD_DENSE: return weft_dense_table_size(plan, index_of(maker));
  case WEFT_FIELD_WEIGHT:
  case WEFT_FIELD_POSITION: return plan->length;
  case WEFT_FIELD_WEIGHTS: return padded_points(plan);
  default: return 0;
  }
}

static table_maker maker_of(const weft_request *request, weft_plan *plan, int f) {
  const bool source = f < plan->sources;
  return (table_maker){.port = &request->ports[f],
                       .plan = plan,
                       .field = &plan->fields[f],
                       .source = source,
                       .probing = !source && plan->run == WEFT_RUN_PROBE};
}

static int directions_of(const table_maker *maker) {
  return maker->probing ? weft_basis_rows(maker->port->probed_basis, maker->port->probed_mode) : 1;
}

weft_status weft_make_tables(const weft_request *request, weft_plan *plan, weft_tables *tables) {
  const int fields = plan->sources + plan->sinks;
  for (int f = 0; f < fields; f++) {
    weft_field_plan *const field = &plan->fields[f];
    if (request->ports[f].block) continue;
    const table_maker maker = maker_of(request, plan, f);
    tables->size[f] = table_size(&maker);
    const bool small =
        field->kind == WEFT_FIELD_DENSE ? weft_dense_tables_are_constant(plan) : field->kind != WEFT_FIELD_WEIGHTS;
    if (small && !maker.probing && tables->size[f] > 0 && tables->constant + tables->size[f] <= MAX_CONSTANTS) {
      tables->start[f] = field->table = (int)tables->constant;
      tables->constant += tables->size[f];
    }
  }
  tables->count = tables->constant;
  for (int f = 0; f < fields; f++) {
    if (plan->fields[f].table >= 0 || request->ports[f].block) continue;
    const table_maker maker = maker_of(request, plan, f);
    tables->start[f] = tables->count += tables->count % 2;
    tables->count += tables->size[f] * directions_of(&maker);
  }
  WEFT_TRY(WEFT_NEW(tables->values, tables->count));
  for (int f = 0; f < fields; f++) {
    table_maker maker = maker_of(request, plan, f);
    if (maker.port->block) {
      tables->start[f] = tables->start[f - 1], tables->size[f] = tables->size[f - 1];
      plan->fields[f].table = plan->fields[f - 1].table;
      continue;
    }
    for (; maker.probed_row < directions_of(&maker); maker.probed_row++)
      fill_table(&maker, tables->size[f], tables->values + tables->start[f] + maker.probed_row * tables->size[f]);
  }
  return WEFT_OK;
}

weft_status weft_upload_tables(weft_fused *fused, bool single) {
  const weft_tables *const tables = &fused->tables;
  weft_upload upload;
  void *uploaded = NULL;
  WEFT_TRY(weft_upload_begin(fused->context->device, (size_t)tables->count * weft_real_bytes(single), &upload));
  for (int64_t i = 0; i < tables->count; i++) {
    if (single) ((float *)upload.host)[i] = (float)tables->values[i];
    else ((double *)upload.host)[i] = tables->values[i];
  }
  WEFT_TRY(weft_upload_end(&upload, &uploaded));
  weft_device_free(fused->context->device, fused->device_tables);
  fused->device_tables = uploaded;
  fused->plan.single = single;
  return WEFT_OK;
}
