#include "core/fused/dense.h"

enum {
  STAGED_GROUP = 8,
  CPU_SUMS = 12,           // AVX2 has 16 registers
  MAX_BLOCK_VALUES = 2048, // which lie on a thread's stack
};

// On a GPU, one thread takes a whole element while the tables fit in the first cache of constants. Tiles of threads
// (see weft/detail/tiles.h) take larger ones, until their nodal values would need too much local memory.
enum { SOLO_POINTS = 16, SOLO_ROWS = 16, SOLO_TABLES = 400, SOLO_NODAL_VALUES = 64, TILE_NODAL_VALUES = 1400 };
enum { TILE = 4, TILE_ROWS = 2, TILE_LANES = 2, MANY_POINTS = 128 };

static int larger(int a, int b) { return a > b ? a : b; }
static int parts(int count, int size) { return (count + size - 1) / size; }
// The smallest size that needs no more parts than `most` does.
static int even_size(int count, int most) { return parts(count, parts(count, most)); }
static int field_count(const weft_plan *plan) { return plan->sources + plan->sinks; }

bool weft_dense_uses_box(const weft_plan *plan, bool source) { return !source && !plan->streamed; }

static int count_of(const weft_plan *plan, int kind) {
  int count = 0;
  for (int f = 0; f < field_count(plan); f++) count += plan->fields[f].kind == kind;
  return count;
}

// Totals over the dense fields.
typedef struct {
  int64_t nodal_values, table_entries;
  int widest;
} dense_load;

static dense_load load_of(const weft_plan *plan) {
  dense_load load = {0};
  for (const weft_field_plan *field = plan->fields; field < plan->fields + field_count(plan); field++) {
    if (field->kind != WEFT_FIELD_DENSE) continue;
    load.nodal_values += (int64_t)field->nodes * field->components;
    load.table_entries += (int64_t)field->nodes * field->derivatives * plan->points;
    load.widest = larger(load.widest, field->derivatives * field->components);
  }
  return load;
}

// A tile reads and writes neighbouring entries of a nodal field, which single threads would not.
static bool suits_one_thread(const weft_plan *plan) {
  const dense_load load = load_of(plan);
  return plan->points <= SOLO_POINTS && load.table_entries <= SOLO_TABLES && load.nodal_values <= SOLO_NODAL_VALUES &&
         count_of(plan, WEFT_FIELD_NODAL) == 0;
}

static bool is_too_large_for_tiles(const weft_plan *plan) { return load_of(plan).nodal_values > TILE_NODAL_VALUES; }

static int choose_block(const weft_plan *plan, bool on_gpu) {
  if (!plan->streamed) return plan->length;
  // A single value a point gives the matrix unit too few sums that do not wait for each other.
  if (plan->tile > 1) return load_of(plan).widest == 1 && plan->points > MANY_POINTS ? 2 * TILE_ROWS : TILE_ROWS;
  if (on_gpu) return suits_one_thread(plan) && plan->rows <= SOLO_ROWS ? plan->points : 1;
  return plan->rows * CPU_SUMS <= MAX_BLOCK_VALUES ? even_size(plan->points, CPU_SUMS) : 1;
}

void weft_dense_plan(const weft_request *request, weft_plan *plan) {
  const bool on_gpu = weft_device_get_properties(request->context->device)->is_gpu;
  plan->streamed = !request->pencils.tensor && plan->length == 1 && count_of(plan, WEFT_FIELD_DENSE) > 0;
  plan->tile = on_gpu && plan->streamed && !suits_one_thread(plan) && !is_too_large_for_tiles(plan) ? TILE : 1;
  plan->block = choose_block(plan, on_gpu);
  for (int f = 0; f < field_count(plan); f++) {
    weft_field_plan *const field = &plan->fields[f];
    if (field->kind != WEFT_FIELD_DENSE) continue;
    field->group = f < plan->sources ? 1
                   : plan->tile > 1  ? TILE_ROWS
                                     : even_size(field->nodes, plan->streamed ? CPU_SUMS : STAGED_GROUP);
  }
}

static int steps_of(const weft_plan *plan, const weft_field_plan *field) { return parts(field->nodes, plan->tile); }
static int groups_of(const weft_plan *plan, const weft_field_plan *field) {
  return parts(steps_of(plan, field), field->group);
}
static int rounds_of(const weft_plan *plan) { return parts(plan->points, plan->block * plan->tile); }

int64_t weft_dense_place(weft_plan *plan, int64_t scratch) {
  if (plan->streamed) scratch = 0;
  for (int f = 0; f < field_count(plan) && scratch <= INT32_MAX; f++) {
    weft_field_plan *const field = &plan->fields[f];
    if (field->kind != WEFT_FIELD_DENSE) continue;
    plan->line = larger(plan->line, larger(field->group, plan->block));
    if (f >= plan->sources && !plan->streamed) continue;
    field->scratch = (int)scratch;
    scratch += (int64_t)groups_of(plan, field) * field->group * field->components * (plan->tile > 1 ? TILE_LANES : 1);
  }
  return scratch;
}

int64_t weft_dense_prefetch_steps(const weft_plan *plan) {
  int64_t prefetch_steps = 0;
  for (int f = 0; f < field_count(plan); f++) {
    const weft_field_plan *const field = &plan->fields[f];
    if (field->kind == WEFT_FIELD_DENSE)
      prefetch_steps += (int64_t)field->components * (f < plan->sources ? field->derivatives : groups_of(plan, field));
  }
  return prefetch_steps * rounds_of(plan);
}

int64_t weft_dense_table_size(const weft_plan *plan, int f) {
  const weft_field_plan *const field = &plan->fields[f];
  const int64_t nodes = (int64_t)groups_of(plan, field) * field->group * plan->tile;
  return nodes * rounds_of(plan) * plan->block * plan->tile * field->derivatives;
}

bool weft_dense_tables_are_constant(const weft_plan *plan) {
  return plan->streamed && plan->tile == 1 && suits_one_thread(plan);
}

typedef struct {
  const weft_plan *plan;
  const weft_field_plan *field;
  const weft_port *port;
  bool source;
  int probed_row;
} table_maker;

// A source repeats the last point, so that a function only ever sees real values. Other padding is zero.
static double entry_of(const table_maker *maker, int d, int point, int node) {
  const int last = maker->plan->points - 1;
  if (node >= maker->field->nodes || (point > last && !maker->source)) return 0;
  if (point > last) point = last;
  const weft_port *const port = maker->port;
  const int first_value = maker->field->derivatives - maker->field->value, probed = node + port->probed_shift;
  const double entry = d < first_value ? weft_basis_entry(port->basis, port->mode, d, point, node)
                                       : weft_basis_entry(port->basis, WEFT_VALUE, d - first_value, point, node);
  if (maker->source || maker->plan->run != WEFT_RUN_PROBE) return entry;
  if (probed < 0 || probed >= maker->field->nodes) return 0;
  return entry * weft_basis_entry(port->probed_basis, port->probed_mode, maker->probed_row, point, probed);
}

// What weft_tile_accumulate takes: from each thread's value `in` to its `rows` values from `out` on.
static double *fill_column(const table_maker *maker, int d, int in, int out, int rows, double *table) {
  const int tile = maker->plan->tile, together = tile > 1 ? TILE_ROWS : 1;
  for (int first = out; first < out + rows; first += together)
    for (int owner = 0; owner < tile; owner++)
      for (int row = first; row < first + together; row++)
        for (int from = in * tile; from < (in + 1) * tile; from++) {
          const int to = row * tile + owner;
          *table++ = maker->source ? entry_of(maker, d, to, from) : entry_of(maker, d, from, to);
        }
  return table;
}

// In the order of weft_source_column and weft_sink_column.
void weft_dense_fill_table(const weft_plan *plan, int f, const weft_port *port, int probed_row, double *table) {
  const weft_field_plan *const field = &plan->fields[f];
  const table_maker maker = {plan, field, port, f < plan->sources, probed_row};
  const int groups = maker.source ? 1 : groups_of(plan, field);
  const int columns = maker.source ? steps_of(plan, field) : plan->block;
  for (int first = 0; first < rounds_of(plan) * plan->block; first += plan->block)
    for (int g = 0; g < groups; g++)
      for (int d = 0; d < field->derivatives; d++)
        for (int k = 0; k < columns; k++)
          table = maker.source ? fill_column(&maker, d, k, first, plan->block, table)
                               : fill_column(&maker, d, first + k, g * field->group, field->group, table);
}

// Whole warps, with all the registers that they can use: loads in flight gain more than further warps do.
weft_mapping weft_dense_mapping(const weft_plan *plan) {
  return (weft_mapping){.lanes = 2 * WEFT_WARP, .team = 1, .min_blocks = 1, .spilled = is_too_large_for_tiles(plan)};
}
