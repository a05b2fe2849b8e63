// Fetching what a batch will read before it is needed. A GPU does so at the start of a batch, and a CPU all the way
// through the one before.
#ifndef WEFT_KERNELS_FUSED_PREFETCH_H
#define WEFT_KERNELS_FUSED_PREFETCH_H

#include "kernels/fused/restriction.h"

// At the start of a batch: its own point data.
WEFT_INLINE void weft_prefetch_field(const weft_plan *plan, int f, weft_work work) {
  const weft_field_plan *const field = &plan->fields[f];
  if (field->kind == WEFT_FIELD_DATA && work.pass == 0)
    weft_prefetch_batch(work.arguments->fields[f].data, field->lanes, 8 * weft_data_size(plan, field),
                        work.batch.index);
}

// At the end of a batch: what a later one reads first.
WEFT_INLINE void weft_prefetch_later(const weft_plan *plan, int f, weft_work work) {
  const weft_field_plan *const field = &plan->fields[f];
  const weft_field_arguments *const vector = &work.arguments->fields[f];
  const int64_t later = work.batch.index - plan->look_ahead;
  if (plan->look_ahead == 0 || later < 0) return;
  if (field->kind == WEFT_FIELD_CELL) weft_prefetch_batch(vector->data, field->lanes, 8 * field->components, later);
  else if (field->kind == WEFT_FIELD_TENSOR && !field->strided)
    weft_prefetch_batch(vector->by.indexed.offsets, WEFT_LANES, 4 * weft_offset_count(plan, field), later);
}

WEFT_INLINE void weft_prefetch_field_part(const weft_plan *plan, int f, weft_work work) {
  const weft_field_plan *const field = &plan->fields[f];
  if (field->kind == WEFT_FIELD_DATA)
    weft_prefetch_part(work.arguments->fields[f].data, weft_data_size(plan, field), work.batch, *work.ticks,
                       plan->ticks);
}

// The next batch's entries at a run of nodes, and the offsets there of the batch after it. Most numberings keep such a
// run together, all but its ends, so the last node but one stands for it.
WEFT_INLINE void weft_prefetch_nodes(const weft_plan *plan, int f, weft_work work, int first, int count) {
  const weft_field_plan *const field = &plan->fields[f];
  const weft_field_arguments *const vector = &work.arguments->fields[f];
  if (field->strided || field->compressed) return;
  const int64_t nodes = weft_node_count(plan, field);
  const int32_t *const offsets = vector->by.indexed.offsets + (work.batch.next * nodes + first) * WEFT_LANES;
  if (f < plan->sources) weft_prefetch_offsets(offsets + nodes * WEFT_LANES, count);
  WEFT_LOOP (c, field->components) {
    weft_prefetch_entries(vector->data + weft_component(plan, field, work, c) * vector->component_stride,
                          offsets + (int64_t)(count > 1 ? count - 2 : 0) * WEFT_LANES);
  }
}

// At each of the plan->ticks steps of a batch's work: a part of the next batch's point data.
WEFT_INLINE void weft_tick(const weft_plan *plan, weft_work work) {
  WEFT_EACH_SOURCE(plan, f, weft_prefetch_field_part(plan, f, work));
  ++*work.ticks;
}

#endif
