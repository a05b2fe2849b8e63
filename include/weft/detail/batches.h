/* WEFT_FORALL_LANES, and the ways between a weft_real and the elements of a batch. Lanes past the last element read
 * what it reads, and write nothing. */
#ifndef WEFT_DETAIL_BATCHES_H
#define WEFT_DETAIL_BATCHES_H

/* WEFT_FORALL_LANES(e, n) declares one as weft_forall_lanes_over_e, which is what a compiler misses outside it. */
typedef struct {
  int64_t first, last; /* this thread's first element, and the last of all */
} weft_lanes_;

WEFT_INLINE int64_t weft_lane_element_(weft_lanes_ lanes, int lane) {
  return lanes.first + lane < lanes.last ? lanes.first + lane : lanes.last;
}

/* The element has a name only where there is one lane, so that using it anywhere else does not compile. */
#define WEFT_NAME_ELEMENT_(e)                                                                                          \
  __attribute__((unused)) const int64_t e = weft_lane_element_(weft_forall_lanes_over_##e, weft_lane_of_gather_)

#ifdef __CUDACC__
#include <weft/detail/batches_gpu.h>
#else
#include <weft/detail/batches_cpu.h>
#endif

#endif
