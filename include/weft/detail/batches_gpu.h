/* weft/detail/batches.h on a GPU: a block runs a batch, with a team for each lane along y. */
#ifndef WEFT_DETAIL_BATCHES_GPU_H
#define WEFT_DETAIL_BATCHES_GPU_H

#define WEFT_FORALL_LANES(e, n)                                                                                        \
  WEFT_ONLY_LOOP_ for (int64_t weft_n_ = (n), weft_go_ = 1; weft_go_; weft_go_ = 0) WEFT_GRID_STRIDE_(                 \
      weft_batch_,                                                                                                     \
      (weft_n_ + blockDim.y - 1) /                                                                                     \
          blockDim.y) for (unsigned weft_lane_offset_ [[maybe_unused]] = threadIdx.y * weft_run_.lane_bytes,           \
                           weft_once_ = 1;                                                                             \
                           weft_once_;) for (const weft_lanes_ weft_forall_lanes_over_##e                              \
                                             [[maybe_unused]] = {weft_batch_ * blockDim.y + threadIdx.y, weft_n_ - 1}; \
                                             weft_once_; weft_once_ = 0)

#define WEFT_LANE(value) ((void)sizeof weft_lane_of_gather_, (value))

#define WEFT_GATHER(e, expression)                                                                                     \
  ([&] {                                                                                                               \
    const int weft_lane_of_gather_ = 0;                                                                                \
    WEFT_NAME_ELEMENT_(e);                                                                                             \
    return (double)(expression);                                                                                       \
  }())

/* The cast refuses what a CPU would: a view of anything but doubles. */
#define WEFT_LOAD(e, ...) WEFT_LOAD_AT_(e, __VA_ARGS__, e)
#define WEFT_LOAD_AT_(e, view, ...) WEFT_GATHER(e, *static_cast<const double *>(&WEFT_AT(view, __VA_ARGS__)))

#define WEFT_IN_REAL_LANE_(e, value, statement)                                                                        \
  do {                                                                                                                 \
    const double weft_value_ = (value);                                                                                \
    const int weft_lane_of_gather_ = 0;                                                                                \
    WEFT_NAME_ELEMENT_(e);                                                                                             \
    if (e == weft_forall_lanes_over_##e.first) statement;                                                              \
  } while (0)

#define WEFT_SCATTER(e, target, value) WEFT_IN_REAL_LANE_(e, value, (target) = weft_value_)
#define WEFT_SCATTER_ADD(e, target, value) WEFT_IN_REAL_LANE_(e, value, WEFT_ATOMIC_ADD(target, weft_value_))

#endif
