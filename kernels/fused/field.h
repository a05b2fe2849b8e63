// What every stage of the fused kernel works with: a field of one batch, and the scratch that fields share.
#ifndef WEFT_KERNELS_FUSED_FIELD_H
#define WEFT_KERNELS_FUSED_FIELD_H

#include "kernels/fused/plan.h"
#include <weft/forall.h>

// A specialised kernel defines these from its constants. Otherwise they are read at run time.
#ifndef WEFT_PLAN
#define WEFT_PLAN(arguments) ((arguments)->plan)
#define WEFT_EXTENT(plan, name) ((plan)->name)
#define WEFT_TABLES(field, vector) ((const weft_scalar *)(vector)->tables)
#define WEFT_EACH_(f, first, count, call)                                                                              \
  for (int f = (first); f < (first) + (count); f++) call
#define WEFT_EACH_SOURCE(plan, f, call) WEFT_EACH_(f, 0, (plan)->sources, call)
#define WEFT_EACH_SINK(plan, f, call) WEFT_EACH_(f, (plan)->sources, (plan)->sinks, call)
#define WEFT_EACH_EARLY_STEP(plan, s, call) WEFT_EACH_(s, 0, (plan)->early_steps, call)
#define WEFT_EACH_ACTIVE_STEP(plan, s, call)                                                                           \
  WEFT_EACH_(s, (plan)->early_steps, (plan)->steps - (plan)->early_steps, call)
#define WEFT_STEP_FUNCTION(arguments, s, ...) (arguments)->functions[s](__VA_ARGS__)
#endif

#define WEFT_USES(plan, feature) (WEFT_EXTENT(plan, feature) != 0)

typedef struct {
  const weft_arguments *arguments;
  weft_real *scratch;
  weft_batch batch;
  int repeat;
  int plane;       // the first of the z planes at hand
  int *prefetched; // the calls of weft_prefetch_step so far
} weft_work;

WEFT_INLINE weft_work weft_work_in_lane(weft_work work, int lane) {
  work.scratch += lane - work.batch.lane;
  work.batch.lane = lane;
  return work;
}

// A pencil's place among the y and z directions.
typedef struct {
  int j, k;
} weft_pencil;

WEFT_INLINE int weft_pencil_count(const weft_plan *plan) { return plan->across[0] * plan->across[1]; }

WEFT_INLINE int weft_pencil_number(const weft_plan *plan, weft_pencil pencil) {
  return pencil.j + plan->across[0] * pencil.k;
}

WEFT_INLINE weft_pencil weft_pencil_at(const weft_plan *plan, int number) {
  const bool flat = plan->across[1] == 1;
  const weft_pencil pencil = {flat ? number : number % plan->across[0], flat ? 0 : number / plan->across[0]};
  return pencil;
}

#define WEFT_IS_TENSOR(plan, field) (WEFT_USES(plan, has_tensor) && (field)->kind == WEFT_FIELD_TENSOR)
#define WEFT_IS_DENSE(plan, field) (WEFT_USES(plan, has_dense) && (field)->kind == WEFT_FIELD_DENSE)
#define WEFT_IS_NODAL(plan, field) (WEFT_USES(plan, has_nodal) && (field)->kind == WEFT_FIELD_NODAL)

WEFT_INLINE int weft_width(const weft_field_plan *field) { return field->derivatives * field->components; }

WEFT_INLINE int weft_points_along(const weft_plan *plan, int axis) {
  return axis == 0 ? plan->length : plan->across[axis - 1];
}

WEFT_INLINE int weft_data_size(const weft_plan *plan, const weft_field_plan *field) {
  return field->components * plan->length * weft_pencil_count(plan);
}

WEFT_INLINE weft_entries weft_field_entries(const weft_plan *plan, int f, weft_work work) {
  const weft_entries all = {work.arguments->fields[f].data, WEFT_USES(plan, has_single) && plan->fields[f].single};
  return all;
}

// Derivative d of component c, among a pencil's values.
WEFT_INLINE int weft_channel(const weft_field_plan *field, int d, int c) {
  return field->channel + d * field->components + c;
}

// A slot of the box. Until its x sweep, a tensor field has its value in the first, in place of the derivative along x.
WEFT_INLINE int weft_box_channel(const weft_field_plan *field, int slot, int c) {
  return field->box_channel + slot * field->components + c;
}

// That of the derivative along an axis, or with WEFT_NO_AXIS of the value at the points.
WEFT_INLINE int weft_axis_channel(const weft_field_plan *field, int axis, int c) {
  return weft_box_channel(field, field->slot[axis], c);
}

// Sinks reuse the channels of sources, since the thread that has read a pencil is the one that writes it.
WEFT_INLINE weft_real *weft_box(const weft_plan *plan, weft_real *scratch, int i, int j, int k, int channel) {
  WEFT_RESHAPE(weft_real, box, scratch, WEFT_SCRATCH_STRIDE, plan->box_plane, plan->box[2], plan->box_channels);
  return &WEFT_AT(box, 0, i + plan->box[0] * j, k, channel);
}

#endif
