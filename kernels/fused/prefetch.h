// Fetching what a batch will read before it is needed. A GPU does so at the start of a batch, and a CPU all the way
// through the one before.
#ifndef WEFT_KERNELS_FUSED_PREFETCH_H
#define WEFT_KERNELS_FUSED_PREFETCH_H

#include "kernels/fused/restriction.h"

// At the start of a batch: its own point data.
WEFT_INLINE void weft_prefetch_field(const weft_plan *plan, int f, weft_work work) {
  const weft_field_plan *const field = &plan->fields[f];
  if (field->kind == WEFT_FIELD_DATA && work.repeat == 0 && plan->prefetches_data)
    weft_prefetch_batch(work.arguments->fields[f].data, field->lanes,
                        weft_entry_bytes(field->single) * weft_data_size(plan, field), work.batch.index);
}

// At the end of a batch: what a later one reads first.
WEFT_INLINE void weft_prefetch_later(const weft_plan *plan, int f, weft_work work) {
  const weft_field_plan *const field = &plan->fields[f];
  const weft_field_arguments *const vector = &work.arguments->fields[f];
  const int64_t later = work.batch.index - plan->look_ahead;
  if (plan->look_ahead == 0 || later < 0) return;
  if (field->kind == WEFT_FIELD_CELL)
    weft_prefetch_batch(vector->data, field->lanes, weft_entry_bytes(field->single) * field->components, later);
  else if (field->kind == WEFT_FIELD_TENSOR && !field->strided)
    weft_prefetch_batch(vector->by.indexed.offsets, WEFT_LANES, 4 * weft_offset_count(field), later);
}

WEFT_INLINE void weft_prefetch_field_part(const weft_plan *plan, int f, weft_work work) {
  const weft_field_plan *const field = &plan->fields[f];
  if (field->kind == WEFT_FIELD_DATA)
    weft_prefetch_part(work.arguments->fields[f].data,
                       (int64_t)weft_entry_bytes(field->single) * weft_data_size(plan, field), work.batch,
                       *work.prefetched, plan->prefetch_steps);
}

// The next batch's entries at a run of nodes, and the offsets there of the batch after it. Most numberings keep such a
// run together, all but its ends, so the last node but one stands for it. A face's may lie a row of its cell apart.
WEFT_INLINE void weft_prefetch_nodes(const weft_plan *plan, int f, weft_work work, int first, int count) {
  const weft_field_plan *const field = &plan->fields[f];
  const weft_field_arguments *const vector = &work.arguments->fields[f];
  if (field->strided || field->compressed) return;
  // Prefetches may point past the end, so the extents leave room for one more batch.
  WEFT_RESHAPE(const int32_t, offsets, vector->by.indexed.offsets, WEFT_LANES, field->element_nodes,
               work.arguments->batches + 1);
  first += field->first_node;
  if (f < plan->sources) weft_prefetch_offsets(&WEFT_AT(offsets, 0, first, work.batch.next + 1), count);
  WEFT_LOOP (c, field->components) {
    const weft_entries x = weft_component_entries(plan, f, work, c);
    const int node = plan->flat_face ? count - 1 : count > 1 ? count - 2 : 0;
    weft_prefetch_entries(x, &WEFT_AT(offsets, 0, first + node, work.batch.next));
    if (plan->flat_face) weft_prefetch_entries(x, &WEFT_AT(offsets, 0, first + node / 2, work.batch.next));
  }
}

// At each of the plan->prefetch_steps steps of a batch's work: a part of the next batch's point data.
WEFT_INLINE void weft_prefetch_step(const weft_plan *plan, weft_work work) {
  WEFT_EACH_SOURCE(plan, f, weft_prefetch_field_part(plan, f, work));
  ++*work.prefetched;
}

#endif
