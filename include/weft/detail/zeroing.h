/* Zeroing a vector that a tuned kernel adds into. Not a public interface.
 *
 * On a GPU a first launch of the kernel does it, and the second may start before that has ended: it has to wait only
 * when it comes to its sums. On a CPU the library's own loop does it. */
#ifndef WEFT_DETAIL_ZEROING_H
#define WEFT_DETAIL_ZEROING_H

#if defined __CUDA_ARCH__ && __CUDA_ARCH__ >= 900
#define WEFT_OVERLAP_(step) asm volatile("griddepcontrol." step ";" ::: "memory")
#else
#define WEFT_OVERLAP_(step) ((void)0)
#endif

/* Returns whether this is the first launch, in which each block zeroes `share` entries. */
WEFT_INLINE bool weft_zero_first(double *vector, int64_t length, int share) {
#ifdef __CUDACC__
  if (!vector) return false;
  WEFT_OVERLAP_("launch_dependents");
  const int64_t first = (int64_t)blockIdx.x * share;
  const int count = length - first < share ? (int)(length - first) : share;
  WEFT_UNROLL_SOME for (int i = threadIdx.x + WEFT_LANES * threadIdx.y; i < count; i += WEFT_LANES * WEFT_TEAM)
      vector[first + i] = 0;
  return true;
#else
  (void)vector, (void)length, (void)share;
  return false;
#endif
}

#define WEFT_AWAIT_ZEROS() WEFT_OVERLAP_("wait")

#endif
