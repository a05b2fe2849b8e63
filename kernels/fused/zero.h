// Zeroes a vector on a GPU, for the fused kernel to add into. That may start before this has ended.
#ifndef WEFT_KERNELS_FUSED_ZERO_H
#define WEFT_KERNELS_FUSED_ZERO_H

#include <weft/forall.h>

#include <weft/detail/entries.h>
#include <weft/detail/zeroing.h>

WEFT_KERNEL(weft_zero_vector, int64_t n, int single, void *data) {
  const weft_entries y = {data, single != 0};
  WEFT_LET_NEXT_LAUNCH_START();
  WEFT_FORALL (i, n) weft_set_entry(y, i, 0);
}

#endif
