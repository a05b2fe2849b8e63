// Zeroes a vector on a GPU, for the fused kernel to add into. Blocks that each end soon let that start on the
// multiprocessors that they leave.
#ifndef WEFT_KERNELS_FUSED_ZERO_H
#define WEFT_KERNELS_FUSED_ZERO_H

#include "kernels/fused/plan.h"

#define WEFT_LANES WEFT_ZEROING_THREADS
#define WEFT_TEAM 1
#define WEFT_MIN_BLOCKS 1
#define WEFT_SPILLED 0
#include <weft/forall.h>

WEFT_BATCH_KERNEL(weft_zero_entry, weft_zeroing, given) {
  const weft_zeroing *const vector = WEFT_BATCH_ARGUMENTS(given);
  const weft_entries y = {vector->data, vector->single != 0};
  WEFT_LET_NEXT_LAUNCH_START();
  WEFT_FORALL (block, vector->blocks) {
    // The first blocks to run are the last, and the zeros that stay in the cache should be those at the end.
    const int64_t first = (vector->blocks - 1 - block) * WEFT_ZEROING_SHARE + WEFT_OWN_LANE;
    WEFT_FOR (i, WEFT_ZEROING_SHARE / WEFT_LANES)
      if (first + i * WEFT_LANES < vector->length) weft_set_entry(y, first + i * WEFT_LANES, 0);
  }
}

#endif
