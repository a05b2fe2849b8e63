// Element restriction: between a vector and the nodes of a batch.
#ifndef WEFT_KERNELS_FUSED_RESTRICTION_H
#define WEFT_KERNELS_FUSED_RESTRICTION_H

#include "kernels/fused/field.h"

// Which component of the vector is the field's component c in this pass.
WEFT_INLINE int weft_component(const weft_plan *plan, const weft_field_plan *field, weft_work work, int c) {
  return field->per_pass ? c * plan->passes + work.pass : c;
}

// A node of an element, as a sum. Keeping the constant part apart lets instructions hold it.
typedef struct {
  int first, constant;
} weft_node;

WEFT_INLINE weft_node weft_node_sum(int first, int constant) {
  const weft_node node = {first, constant};
  return node;
}

WEFT_INLINE int weft_offset_count(const weft_plan *plan, const weft_field_plan *field) {
  return field->compressed ? WEFT_KEPT_PLANES * field->nodes * field->nodes : weft_node_count(plan, field);
}

// Where nodes are numbered by edges, faces and cells, or along a grid, those of a line are evenly spaced between its
// ends. Compressed offsets keep only the ends of each line along z, and its first two nodes between them.
WEFT_INLINE weft_indices weft_offsets(const weft_plan *plan, int f, weft_work work, weft_node node) {
  const weft_field_plan *const field = &plan->fields[f];

  WEFT_RESHAPE(const int32_t, offsets, work.arguments->fields[f].by.indexed.offsets, WEFT_LANES,
               weft_offset_count(plan, field), work.arguments->batches);
  const int32_t *const first = &WEFT_AT(offsets, work.batch.lane, node.first, work.batch.index);
  if (!field->compressed) return weft_load_indices(first + (int64_t)node.constant * WEFT_LANES);
  const int plane = field->nodes * field->nodes, k = node.constant / plane;
  const int64_t step = (int64_t)plane * WEFT_LANES;
  if (k == 0 || k == field->nodes - 1) return weft_load_indices(first + (k ? 3 * step : 0));
  return weft_extend_indices(weft_load_indices(first + step), weft_load_indices(first + 2 * step), k - 1);
}

WEFT_INLINE weft_real weft_read_node(const weft_plan *plan, int f, weft_work work, weft_node node, int c) {
  const weft_field_plan *const field = &plan->fields[f];
  const weft_field_arguments *const vector = &work.arguments->fields[f];
  const double *const x = vector->data + weft_component(plan, field, work, c) * vector->component_stride;
  if (field->strided)
    return weft_gather_strided(x + (node.first + node.constant) * vector->by.strides.node, work.batch,
                               vector->by.strides.element);
  return weft_gather(x, weft_offsets(plan, f, work, node), field->holes);
}

WEFT_INLINE void weft_write_node(const weft_plan *plan, int f, weft_work work, weft_node node, int c, weft_real value) {
  const weft_field_plan *const field = &plan->fields[f];
  const weft_field_arguments *const vector = &work.arguments->fields[f];
  const int component = weft_component(plan, field, work, c);
  const bool add = field->shared || work.arguments->add;
  double *const y = vector->data + component * vector->component_stride;
  if (field->strided) {
    weft_scatter_strided(y + (node.first + node.constant) * vector->by.strides.node, vector->by.strides.element,
                         work.batch, add, value);
  } else {
    double *const buffer =
        field->buffered ? vector->by.indexed.buffer + component * vector->by.indexed.buffer_stride : (double *)0;
    weft_scatter(y, weft_offsets(plan, f, work, node), field->holes, work.batch, add, buffer, value);
  }
}

// Where a field with nothing to contract in y or z keeps a node: in pencils of `length`.
WEFT_INLINE weft_real *weft_node_in_slab(const weft_plan *plan, weft_real *scratch, int length, int node, int slot) {
  const weft_pencil pencil = weft_pencil_at(plan, node / length);
  return weft_slab(plan, scratch, node % length, pencil.j, pencil.k, slot);
}

// Copies nodes into the slab. Passing through it lets neighbouring threads read neighbouring entries.
WEFT_INLINE void weft_gather_to_slab(const weft_plan *plan, int f, weft_work own, int length) {
  const weft_field_plan *const field = &plan->fields[f];
  WEFT_FOREACH_ENTRY (node, lane, length * weft_pencil_count(plan)) {
    const weft_work work = weft_work_in_lane(own, lane);
    const int real_node = node < field->nodes ? node : field->nodes - 1;
    WEFT_LOOP (c, field->components) {
      *weft_node_in_slab(plan, work.scratch, length, node, field->slot + c) =
          weft_read_node(plan, f, work, weft_node_sum(real_node, 0), c);
    }
  }
}

WEFT_INLINE void weft_scatter_from_slab(const weft_plan *plan, int f, weft_work own, int length) {
  const weft_field_plan *const field = &plan->fields[f];
  WEFT_FOREACH_ENTRY (node, lane, field->nodes) {
    const weft_work work = weft_work_in_lane(own, lane);
    WEFT_LOOP (c, field->components) {
      weft_write_node(plan, f, work, weft_node_sum(node, 0), c,
                      *weft_node_in_slab(plan, work.scratch, length, node, field->slot + c));
    }
  }
}

#endif
