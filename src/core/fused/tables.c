// Lays out each field's basis tables as the kernel reads them.
#include "base/error.h"
#include "core/fused/dense.h"
#include "core/fused/prepared.h"

#include <float.h>
#include <math.h>

// The constant memory of a GPU holds 8192 doubles.
enum { MAX_CONSTANTS = 6000 };

typedef struct {
  const weft_port *port;
  const weft_plan *plan;
  const weft_field_plan *field;
  bool source;
  bool probing;
  int probed_derivative;
} table_maker;

// Tables that differ from a symmetric one or the identity by rounding count as such.
static double rounding_of(const double *table, int count) {
  double largest = 0;
  for (int i = 0; i < count; i++) largest = fmax(largest, fabs(table[i]));
  return 32 * DBL_EPSILON * largest;
}

static bool has_symmetry(const double *table, int count, int symmetry) {
  const double rounding = rounding_of(table, count);
  for (int i = 0; i < count; i++)
    if (fabs(table[count - 1 - i] - symmetry * table[i]) > rounding) return false;
  return true;
}

static bool can_fold(const weft_basis *basis, bool gradient) {
  const int count = basis->table_nodes * basis->table_points;
  return basis->table_nodes > 1 && basis->table_points > 1 && has_symmetry(basis->values, count, 1) &&
         (!gradient || has_symmetry(basis->gradients, count, -1));
}

static bool is_collocated(const weft_basis *basis) {
  const int size = basis->table_nodes;
  if (basis->table_points != size) return false;
  for (int i = 0; i < size * size; i++)
    if (fabs(basis->values[i] - (i / size == i % size)) > rounding_of(&(double){1}, 1)) return false;
  return true;
}

// An entry of the matrix that a sweep applies: points by nodes for a source, and its transpose for a sink.
static double line_entry(const table_maker *maker, int axis, bool derivative, int row, int column) {
  const int point = maker->source ? row : column, node = maker->source ? column : row;
  const double entry = weft_basis_line_entry(maker->port->basis, derivative, point, node);
  if (!maker->probing) return entry;
  return entry * weft_basis_line_entry(maker->port->probed_basis, axis == maker->probed_derivative, point, node);
}

// weft_contract describes both forms.
static void fill_line_table(const table_maker *maker, int axis, bool derivative, double *table) {
  const int m = maker->source ? maker->plan->length : maker->field->nodes;
  const int n = maker->source ? maker->field->nodes : maker->plan->length;
  const int rows = maker->field->folded ? (m + 1) / 2 : m;
  for (int column = 0; column < n; column++) {
    const int mirror = n - 1 - column;
    for (int row = 0; row < rows; row++) {
      const double entry = line_entry(maker, axis, derivative, row, column);
      const double mirrored = line_entry(maker, axis, derivative, row, mirror);
      *table++ = !maker->field->folded ? entry : column <= mirror ? (entry + mirrored) / 2 : (mirrored - entry) / 2;
    }
  }
}

static void fill_tensor(const table_maker *maker, double *table) {
  const int64_t size = (int64_t)maker->field->nodes * maker->plan->length;
  for (int axis = 0; axis < (maker->probing ? maker->plan->dimension : 1); axis++)
    for (int derivative = 0; derivative <= maker->field->gradient; derivative++, table += size)
      fill_line_table(maker, axis, derivative, table);
}

static int padded_points(const weft_plan *plan) { return plan->length * plan->across[0] * plan->across[1]; }

// Padding repeats the last point, so that a function only ever sees real values.
static int real_point(const weft_plan *plan, int point) { return point < plan->points ? point : plan->points - 1; }

static int index_of(const table_maker *maker) { return (int)(maker->field - maker->plan->fields); }

static void fill_table(const table_maker *maker, int64_t size, double *table) {
  const weft_basis *const basis = maker->port->basis;
  if (maker->field->kind == WEFT_FIELD_TENSOR) fill_tensor(maker, table);
  else if (maker->field->kind == WEFT_FIELD_DENSE)
    weft_dense_fill_table(maker->plan, index_of(maker), maker->port, maker->probed_derivative, table);
  else if (maker->field->kind == WEFT_FIELD_POSITION)
    for (int point = 0; point < size; point++) table[point] = weft_basis_line_entry(basis, false, point, 1);
  else
    for (int point = 0; point < size; point++) table[point] = basis->weights[real_point(maker->plan, point)];
}

static int64_t table_size(const table_maker *maker) {
  const weft_plan *const plan = maker->plan;
  const weft_field_plan *const field = maker->field;
  const int64_t nodes = field->nodes;
  switch (field->kind) {
  case WEFT_FIELD_TENSOR: return nodes * plan->length * (1 + field->gradient) * (maker->probing ? plan->dimension : 1);
  case WEFT_FIELD_DENSE: return weft_dense_table_size(plan, index_of(maker));
  case WEFT_FIELD_WEIGHT:
  case WEFT_FIELD_POSITION: return plan->length;
  case WEFT_FIELD_WEIGHTS: return padded_points(plan);
  default: return 0;
  }
}

static table_maker maker_of(const weft_request *request, const weft_plan *plan, int f) {
  const bool source = f < plan->sources;
  return (table_maker){.port = &request->ports[f],
                       .plan = plan,
                       .field = &plan->fields[f],
                       .source = source,
                       .probing = !source && plan->run == WEFT_RUN_PROBE};
}

static int directions_of(const table_maker *maker) {
  return maker->probing && maker->port->probed_mode == WEFT_GRADIENT ? maker->port->probed_basis->dimension : 1;
}

weft_status weft_make_tables(const weft_request *request, weft_plan *plan, weft_tables *tables) {
  const int fields = plan->sources + plan->sinks;
  for (int f = 0; f < fields; f++) {
    weft_field_plan *const field = &plan->fields[f];
    const table_maker maker = maker_of(request, plan, f);
    tables->size[f] = table_size(&maker);
    if (field->kind == WEFT_FIELD_TENSOR && maker.probing) {
      field->axis_table = (int)tables->size[f] / plan->dimension;
    } else if (field->kind == WEFT_FIELD_TENSOR) {
      field->folded = can_fold(maker.port->basis, field->gradient);
      field->collocated = is_collocated(maker.port->basis);
    }
    const bool small =
        field->kind == WEFT_FIELD_DENSE ? weft_dense_tables_are_constant(plan) : field->kind != WEFT_FIELD_WEIGHTS;
    if (small && !maker.probing && tables->size[f] > 0 && tables->constant + tables->size[f] <= MAX_CONSTANTS) {
      tables->start[f] = field->table = (int)tables->constant;
      tables->constant += tables->size[f];
    }
  }
  tables->count = tables->constant;
  for (int f = 0; f < fields; f++) {
    if (plan->fields[f].table >= 0) continue;
    const table_maker maker = maker_of(request, plan, f);
    tables->start[f] = tables->count += tables->count % 2;
    tables->count += tables->size[f] * directions_of(&maker);
  }
  WEFT_TRY(WEFT_NEW(tables->values, tables->count));
  for (int f = 0; f < fields; f++) {
    table_maker maker = maker_of(request, plan, f);
    for (int direction = 0; direction < directions_of(&maker); direction++) {
      maker.probed_derivative = maker.port->probed_mode == WEFT_GRADIENT ? direction : WEFT_NO_DERIVATIVE;
      fill_table(&maker, tables->size[f], tables->values + tables->start[f] + direction * tables->size[f]);
    }
  }
  return WEFT_OK;
}
