/* What the fused kernel needs besides weft/forall.h: its entry, its scratch, and access to arrays that are batched by
 * WEFT_LANES elements. It also tells the public loops which threads run them. Not a public interface.
 *
 * A weft_real holds one value for each lane that its thread runs: all of them, as a SIMD vector, on a CPU, and one,
 * threadIdx.x, on a GPU. There WEFT_TEAM threads share each element's pencils. Batched arrays keep the lane as their
 * fastest index on both. Lanes past the last element repeat it, and their stores have no effect. */
#ifndef WEFT_DETAIL_LANES_H
#define WEFT_DETAIL_LANES_H

#include <weft/detail/entries.h>

/* Where a batch stands among the elements, and the first lane that this thread runs. */
typedef struct {
  int64_t index, elements;
  int lane;
  int64_t next; /* the batch worth prefetching */
} weft_batch;

/* A loop with a long body, which is worth unrolling only where memory for local arrays is slow. */
#define WEFT_LOOP(i, n) WEFT_UNROLL_LONG for (int i = 0; i < (n); i++)

#ifdef __CUDACC__
#include <weft/detail/lanes_cuda.h>
#else
#include <weft/detail/lanes_cpu.h>
#endif
#include <weft/detail/zeroing.h>

#endif
