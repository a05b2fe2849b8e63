/* The device's side of weft/detail/zeroing.h. A group has WEFT_ZEROERS blocks that zero and WEFT_GROUP that work. */
#ifndef WEFT_DETAIL_ZEROING_CUDA_H
#define WEFT_DETAIL_ZEROING_CUDA_H

#if WEFT_ZEROERS == 0

WEFT_INLINE int64_t weft_task_of_block_(const weft_zeroing *) { return blockIdx.x; }
WEFT_INLINE void weft_await_zeros(const weft_zeroing *) {}

#else

WEFT_INLINE unsigned weft_group_(void) { return blockIdx.x / (WEFT_ZEROERS + WEFT_GROUP); }

WEFT_INLINE void weft_await_group_(const weft_zeroing *zeroing, unsigned group) {
  for (unsigned tries = 0, count = 0; count < WEFT_ZEROERS; tries++) {
#ifdef RELAXED
    asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(count) : "l"(zeroing->counts + group) : "memory");
#else
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(count) : "l"(zeroing->counts + group) : "memory");
#endif
    /* After many seconds an error is better than a hang. */
    if (tries == 1U << 26) WEFT_TRAP();
  }
}

WEFT_INLINE void weft_zero_part_(const weft_zeroing *zeroing, unsigned part) {
  const unsigned group = weft_group_(), thread = threadIdx.y * WEFT_LANES + threadIdx.x;
  const int64_t start = zeroing->starts[group], end = zeroing->starts[group + 1];
  const int64_t share = (end - start + 16 * WEFT_ZEROERS - 1) / (16 * WEFT_ZEROERS) * 16, first = start + part * share;
  const int count = (int)(end - first < share ? end - first : share);
  for (int segment = 0; segment < zeroing->segments; segment++) {
    double *const y = zeroing->y + segment * zeroing->segment_length + first;
    for (int i = thread; i < count; i += WEFT_LANES * WEFT_TEAM) y[i] = 0;
  }
  __syncthreads();
  if (thread != 0) return;
  if (group > 0) weft_await_group_(zeroing, group - 1);
  __threadfence();
  atomicAdd(zeroing->counts + group, 1U);
}

/* The block's task, or -1 if it was there to zero. */
WEFT_INLINE int64_t weft_task_of_block_(const weft_zeroing *zeroing) {
  const unsigned place = blockIdx.x % (WEFT_ZEROERS + WEFT_GROUP);
  if (place >= WEFT_ZEROERS) return weft_group_() * WEFT_GROUP + place - WEFT_ZEROERS;
  if (zeroing->y) weft_zero_part_(zeroing, place);
  return -1;
}

/* Comes before a barrier that comes before the scatter. */
WEFT_INLINE void weft_await_zeros(const weft_zeroing *zeroing) {
  const bool last = threadIdx.x == WEFT_LANES - 1 && threadIdx.y == WEFT_TEAM - 1;
  if (zeroing->y && (WEFT_TEAM == 1 || last)) weft_await_group_(zeroing, weft_group_() > 0 ? weft_group_() - 1 : 0);
}

#endif
#endif
