// Shares out the zeroing of a kernel's outputs among its chunks, so that the sums find the zeros in the cache.
#ifndef WEFT_CORE_FUSED_SCHEDULE_ZEROS_H
#define WEFT_CORE_FUSED_SCHEDULE_ZEROS_H

#include "core/fused/schedule.h"

enum { WEFT_MAX_LEADING_CHUNKS = 64 };

typedef struct {
  int64_t length;
  uint32_t *marks; // for each entry, 1 + the place of the first chunk to reach it, or 0
} weft_target;

// For chunks that run one after another: each zeroes the first target up to its reach. It needs no marks.
weft_status weft_zero_ahead(int count, const weft_target *targets, const int64_t *reaches, weft_chunk_order *order);
// For chunks that run side by side. The order must have room for the leading chunks.
weft_status weft_zero_on_first_reach(int count, const weft_target *targets, weft_chunk_order *order);

#endif
