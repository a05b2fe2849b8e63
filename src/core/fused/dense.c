#include "core/fused/dense.h"

enum { PENCIL = 4, GROUP = 8, TEAM = 8, WARP = 32 };

static int larger(int a, int b) { return a > b ? a : b; }
static int parts(int count, int size) { return (count + size - 1) / size; }

weft_pencils weft_dense_pencils(const weft_device *device, int points) {
  (void)device;
  return weft_flat_pencils(points, PENCIL);
}

int weft_dense_lanes(const weft_device *device, const weft_pencils *pencils) {
  (void)device;
  return pencils->points <= 81 ? 2 * WARP : WARP;
}

bool weft_dense_uses_slab(const weft_plan *plan, bool source) {
  (void)plan;
  return !source;
}

void weft_dense_plan(const weft_request *request, weft_plan *plan) {
  for (int f = request->sources; f < request->sources + request->sinks; f++) {
    weft_field_plan *const field = &plan->fields[f];
    if (field->kind == WEFT_FIELD_DENSE) field->group = parts(field->nodes, parts(field->nodes, GROUP));
  }
}

int64_t weft_dense_place(weft_plan *plan, int64_t scratch) {
  for (int f = 0; f < plan->sources + plan->sinks && scratch <= INT32_MAX; f++) {
    weft_field_plan *const field = &plan->fields[f];
    if (field->kind != WEFT_FIELD_DENSE) continue;
    plan->line = larger(plan->line, larger(field->group, field->derivatives * plan->length));
    if (f >= plan->sources) continue;
    field->slot = plan->slots;
    field->scratch = (int)scratch;
    plan->slots += field->derivatives * field->components;
    scratch += (int64_t)field->nodes * field->components;
  }
  return scratch;
}

static int padded_points(const weft_plan *plan) { return plan->length * plan->across[0] * plan->across[1]; }

int64_t weft_dense_table_size(const weft_plan *plan, int f) {
  const weft_field_plan *const field = &plan->fields[f];
  const int64_t nodes = field->group ? parts(field->nodes, field->group) * field->group : field->nodes;
  return nodes * padded_points(plan) * field->derivatives;
}

bool weft_dense_table_is_constant(const weft_plan *plan, int f) {
  (void)plan, (void)f;
  return false;
}

typedef struct {
  const weft_plan *plan;
  const weft_field_plan *field;
  const weft_port *port;
  bool source;
  int probed_derivative;
} table_maker;

// A source repeats the last point, so that a function only ever sees real values. Other padding is zero.
static double entry_of(const table_maker *maker, int d, int point, int node) {
  const int last = maker->plan->points - 1;
  if (node >= maker->field->nodes || (point > last && !maker->source)) return 0;
  if (point > last) point = last;
  const double entry =
      weft_basis_entry(maker->port->basis, maker->field->gradient ? d : WEFT_NO_DERIVATIVE, point, node);
  if (maker->source || maker->plan->run != WEFT_RUN_PROBE) return entry;
  return entry * weft_basis_entry(maker->port->probed_basis, maker->probed_derivative, point, node);
}

// [pencil][node][derivative][point]
static void fill_source(const table_maker *maker, double *table) {
  const weft_plan *const plan = maker->plan;
  for (int first = 0; first < padded_points(plan); first += plan->length)
    for (int node = 0; node < maker->field->nodes; node++)
      for (int d = 0; d < maker->field->derivatives; d++)
        for (int i = 0; i < plan->length; i++) *table++ = entry_of(maker, d, first + i, node);
}

// [group][pencil][derivative][point][node]
static void fill_sink(const table_maker *maker, double *table) {
  const weft_plan *const plan = maker->plan;
  const weft_field_plan *const field = maker->field;
  for (int group = 0; group < field->nodes; group += field->group)
    for (int first = 0; first < padded_points(plan); first += plan->length)
      for (int d = 0; d < field->derivatives; d++)
        for (int point = first; point < first + plan->length; point++)
          for (int node = group; node < group + field->group; node++) *table++ = entry_of(maker, d, point, node);
}

void weft_dense_fill_table(const weft_plan *plan, int f, const weft_port *port, int probed_derivative, double *table) {
  const table_maker maker = {plan, &plan->fields[f], port, f < plan->sources, probed_derivative};
  (maker.source ? fill_source : fill_sink)(&maker, table);
}

bool weft_dense_mapping(const weft_device *device, const weft_pencils *pencils, const weft_plan *plan, int lanes,
                        weft_mapping *mapping) {
  bool dense = false;
  for (int f = 0; f < plan->sources + plan->sinks; f++) dense |= plan->fields[f].kind == WEFT_FIELD_DENSE;
  if (!dense || pencils->tensor) return false;
  const int64_t room = weft_device_get_properties(device)->shared_bytes;
  const int64_t element_bytes = plan->scratch * (int64_t)sizeof(double);
  *mapping = (weft_mapping){.lanes = lanes > 0 && lanes < WARP ? lanes : WARP, .min_blocks = 2};
  while (mapping->lanes > 1 && mapping->lanes * element_bytes > room / 2) mapping->lanes = (mapping->lanes + 1) / 2;
  mapping->team = larger(2, parts(plan->across[0], parts(plan->across[0], TEAM)));
  mapping->spilled = element_bytes > room;
  mapping->shared_bytes = mapping->spilled ? 0 : (int)(mapping->lanes * element_bytes);
  return true;
}
