// Element restriction: between a vector and the nodes of a batch.
#ifndef WEFT_KERNELS_FUSED_RESTRICTION_H
#define WEFT_KERNELS_FUSED_RESTRICTION_H

#include "kernels/fused/field.h"

// Which component of the vector is the field's component c in this repeat.
WEFT_INLINE int weft_component(const weft_plan *plan, const weft_field_plan *field, weft_work work, int c) {
  return field->componentwise ? c * plan->repeats + work.repeat : c;
}

// A node of an element, as a sum. Keeping the constant part apart lets instructions hold it.
typedef struct {
  int first, constant;
} weft_node;

WEFT_INLINE weft_node weft_node_sum(int first, int constant) {
  const weft_node node = {first, constant};
  return node;
}

WEFT_INLINE int weft_offset_count(const weft_field_plan *field) {
  return field->compressed ? WEFT_KEPT_PLANES * field->axis[0].nodes * field->axis[1].nodes : field->element_nodes;
}

// Where nodes are numbered by edges, faces and cells, or along a grid, those of a line are evenly spaced between its
// ends. Compressed offsets keep only the ends of each line along z, and its first two nodes between them.
WEFT_INLINE weft_indices weft_offsets(const weft_plan *plan, int f, weft_work work, weft_node node) {
  const weft_field_plan *const field = &plan->fields[f];
  WEFT_RESHAPE(const int32_t, offsets, work.arguments->fields[f].by.indexed.offsets, WEFT_LANES,
               weft_offset_count(field), work.arguments->batches);
  const int32_t *const first = &WEFT_AT(offsets, work.batch.lane, node.first, work.batch.index);
  if (!field->compressed) return weft_load_indices(first + (int64_t)(field->first_node + node.constant) * WEFT_LANES);
  const int plane = field->axis[0].nodes * field->axis[1].nodes, k = node.constant / plane;
  WEFT_RESHAPE(const int32_t, planes, first, plane *WEFT_LANES, WEFT_KEPT_PLANES);
  if (k == 0 || k == field->axis[2].nodes - 1) return weft_load_indices(&WEFT_AT(planes, 0, k ? 3 : 0));
  return weft_extend_indices(weft_load_indices(&WEFT_AT(planes, 0, 1)), weft_load_indices(&WEFT_AT(planes, 0, 2)),
                             k - 1);
}

WEFT_INLINE weft_real weft_with_sign(const weft_plan *plan, int f, weft_work work, weft_node node, weft_real value) {
  const weft_field_plan *const field = &plan->fields[f];
  if (!WEFT_USES(plan, has_signs) || !field->has_signs) return value;
  WEFT_RESHAPE(const int8_t, signs, work.arguments->fields[f].by.indexed.signs, WEFT_LANES, field->element_nodes,
               work.arguments->batches);
  const int number = field->first_node + node.first + node.constant;
  return value * weft_load_signs(&WEFT_AT(signs, work.batch.lane, number, work.batch.index));
}

// Where the field's component c starts in its vector.
WEFT_INLINE weft_entries weft_component_entries(const weft_plan *plan, int f, weft_work work, int c) {
  const weft_field_plan *const field = &plan->fields[f];
  return weft_entries_from(weft_field_entries(plan, f, work),
                           weft_component(plan, field, work, c) * work.arguments->fields[f].component_stride);
}

WEFT_INLINE weft_entries weft_strided_node(const weft_plan *plan, int f, weft_work work, weft_node node, int c) {
  const int number = plan->fields[f].first_node + node.first + node.constant;
  return weft_entries_from(weft_component_entries(plan, f, work, c),
                           number * work.arguments->fields[f].by.strides.node);
}

// The offset that gives a further term of a node.
WEFT_INLINE weft_node weft_term_of(const weft_field_plan *field, weft_node node, int term) {
  return weft_node_sum(node.first, node.constant + term * (field->element_nodes / field->terms));
}

WEFT_INLINE weft_real weft_read_term(const weft_plan *plan, int f, weft_work work, weft_node node, int c) {
  const weft_entries x = weft_component_entries(plan, f, work, c);
  return weft_with_sign(plan, f, work, node, weft_gather(x, weft_offsets(plan, f, work, node), plan->fields[f].holes));
}

WEFT_INLINE weft_real weft_read_node(const weft_plan *plan, int f, weft_work work, weft_node node, int c) {
  const weft_field_plan *const field = &plan->fields[f];
  if (WEFT_USES(plan, has_strided) && field->strided)
    return weft_gather_strided(weft_strided_node(plan, f, work, node, c), work.batch,
                               work.arguments->fields[f].by.strides.element);
  if (!WEFT_USES(plan, has_terms)) return weft_read_term(plan, f, work, node, c);
  weft_real sum = weft_broadcast(0);
  WEFT_FOR (term, field->terms) sum += weft_read_term(plan, f, work, weft_term_of(field, node, term), c);
  return sum;
}

WEFT_INLINE void weft_write_term(const weft_plan *plan, int f, weft_work work, weft_node node, int c, bool add,
                                 weft_real value) {
  const weft_field_plan *const field = &plan->fields[f];
  const weft_field_arguments *const vector = &work.arguments->fields[f];
  const int64_t buffered = weft_component(plan, field, work, c) * vector->by.indexed.buffer_stride;
  weft_scatter(weft_component_entries(plan, f, work, c), weft_offsets(plan, f, work, node), field->holes, work.batch,
               add, field->buffered ? vector->by.indexed.buffer + buffered : (double *)0,
               weft_with_sign(plan, f, work, node, value));
}

WEFT_INLINE void weft_write_node(const weft_plan *plan, int f, weft_work work, weft_node node, int c, weft_real value) {
  const weft_field_plan *const field = &plan->fields[f];
  const bool add = field->shared || work.arguments->add;
  if (WEFT_USES(plan, has_strided) && field->strided)
    weft_scatter_strided(weft_strided_node(plan, f, work, node, c), work.arguments->fields[f].by.strides.element,
                         work.batch, add, value);
  else if (!WEFT_USES(plan, has_terms)) weft_write_term(plan, f, work, node, c, add, value);
  else
    WEFT_FOR (term, field->terms) weft_write_term(plan, f, work, weft_term_of(field, node, term), c, add, value);
}

// Where a field with nothing to contract in y or z keeps a node: in pencils of `length`.
WEFT_INLINE weft_real *weft_node_in_box(const weft_plan *plan, weft_real *scratch, int length, int node, int channel) {
  const weft_pencil pencil = weft_pencil_at(plan, node / length);
  return weft_box(plan, scratch, node % length, pencil.j, pencil.k, channel);
}

// Copies nodes into the box. Passing through it lets neighbouring threads read neighbouring entries.
WEFT_INLINE void weft_gather_to_box(const weft_plan *plan, int f, weft_work own, int length) {
  const weft_field_plan *const field = &plan->fields[f];
  WEFT_FOREACH_ENTRY (node, lane, length * weft_pencil_count(plan)) {
    const weft_work work = weft_work_in_lane(own, lane);
    const int real_node = node < field->nodes ? node : field->nodes - 1;
    WEFT_LOOP (c, field->components) {
      *weft_node_in_box(plan, work.scratch, length, node, weft_box_channel(field, 0, c)) =
          weft_read_node(plan, f, work, weft_node_sum(real_node, 0), c);
    }
  }
}

WEFT_INLINE void weft_scatter_from_box(const weft_plan *plan, int f, weft_work own, int length) {
  const weft_field_plan *const field = &plan->fields[f];
  WEFT_FOREACH_ENTRY (node, lane, field->nodes) {
    const weft_work work = weft_work_in_lane(own, lane);
    WEFT_LOOP (c, field->components) {
      weft_write_node(plan, f, work, weft_node_sum(node, 0), c,
                      *weft_node_in_box(plan, work.scratch, length, node, weft_box_channel(field, 0, c)));
    }
  }
}

#endif
