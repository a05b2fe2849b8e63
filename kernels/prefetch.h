// Fetching what a batch will read before it is needed. Each device uses one of the two ways.
#ifndef WEFT_KERNELS_PREFETCH_H
#define WEFT_KERNELS_PREFETCH_H

#include "kernels/field.h"

// At the start of a batch: its own point data.
WEFT_INLINE void weft_prefetch_field(const weft_plan *plan, int f, weft_work work) {
  const weft_field_plan *const field = &plan->fields[f];
  if (field->kind == WEFT_FIELD_DATA && work.pass == 0)
    weft_prefetch_batch(work.arguments->fields[f].data, field->lanes, weft_data_size(plan, field), work.batch);
}

WEFT_INLINE void weft_prefetch_field_part(const weft_plan *plan, int f, weft_work work) {
  const weft_field_plan *const field = &plan->fields[f];
  if (field->kind == WEFT_FIELD_DATA)
    weft_prefetch_part(work.arguments->fields[f].data, weft_data_size(plan, field), work.batch, *work.ticks,
                       plan->ticks);
}

// At each of the plan->ticks steps of a batch's work: a part of the next batch's point data.
WEFT_INLINE void weft_tick(const weft_plan *plan, weft_work work) {
  WEFT_EACH_SOURCE(plan, f, weft_prefetch_field_part(plan, f, work));
  ++*work.ticks;
}

#endif
