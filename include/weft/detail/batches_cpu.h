/* weft/detail/batches.h on a CPU: one thread runs a batch, in the lanes of its vectors. */
#ifndef WEFT_DETAIL_BATCHES_CPU_H
#define WEFT_DETAIL_BATCHES_CPU_H

/* What is left to prefetch of the array that WEFT_LOAD read last. A core keeps few loads in flight, so it reaches
 * memory's speed only if gathers and scatters carry on with that array. */
typedef struct {
  const double *next, *end;
} weft_stream_;

enum { WEFT_CACHE_LINE_ = 8, WEFT_STREAMED_LINES_ = 4 };

WEFT_INLINE void weft_keep_streaming_(weft_stream_ *stream) {
  if (stream->next == stream->end) return;
  WEFT_FOR (line, WEFT_STREAMED_LINES_) {
    __builtin_prefetch(stream->next, 0, 2);
    stream->next += WEFT_CACHE_LINE_;
  }
}

#define WEFT_FORALL_LANES(e, n)                                                                                        \
  WEFT_WITH_COUNT_(n)                                                                                                  \
  WEFT_PARALLEL_                                                                                                       \
  for (weft_stream_ weft_ahead_ = {0, 0}, *weft_once_ = &weft_ahead_; weft_once_; weft_once_ = 0)                      \
    for (int64_t weft_batches_ = (weft_n_ + WEFT_WIDTH_ - 1) / WEFT_WIDTH_,                                            \
                 weft_batch_ = weft_part_start_(weft_batches_, 0, WEFT_PART_),                                         \
                 weft_end_ = weft_part_start_(weft_batches_, 1, WEFT_PART_);                                           \
         weft_batch_ < weft_end_; weft_batch_++)                                                                       \
      for (weft_lanes_ weft_forall_lanes_over_##e = {weft_batch_ * WEFT_WIDTH_, weft_n_ - 1};                          \
           weft_forall_lanes_over_##e.last >= 0; weft_forall_lanes_over_##e.last = -1)

#define WEFT_LANE(value) (value)[weft_lane_of_gather_]

/* In all batches but the last, neighbouring lanes are a constant apart, which instructions can hold. The last gets
 * short code instead. */
#define WEFT_IS_FULL_(lanes) __builtin_expect((lanes).first + WEFT_WIDTH_ - 1 <= (lanes).last, 1)
#define WEFT_NAME_IN_FULL_(e)                                                                                          \
  __attribute__((unused)) const int64_t e = weft_forall_lanes_over_##e.first + weft_lane_of_gather_
#define WEFT_LANE_LOOP_ for (int weft_lane_of_gather_ = 0; weft_lane_of_gather_ < WEFT_WIDTH_; weft_lane_of_gather_++)
#define WEFT_FAST_LANES_ _Pragma("GCC unroll 8") WEFT_LANE_LOOP_
#define WEFT_SHORT_LANES_ _Pragma("GCC unroll 1") WEFT_LANE_LOOP_

/* Compilers build a vector best from a list. */
WEFT_INLINE weft_real weft_join_lanes_(const double *v) {
#if WEFT_WIDTH_ == 8
  const weft_real joined = {v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]};
#elif WEFT_WIDTH_ == 4
  const weft_real joined = {v[0], v[1], v[2], v[3]};
#else
  const weft_real joined = {v[0], v[1]};
#endif
  return joined;
}

#define WEFT_GATHER_LANES_(e, expression)                                                                              \
  __extension__({                                                                                                      \
    double weft_full_[WEFT_WIDTH_], weft_partial_[WEFT_WIDTH_];                                                        \
    weft_real weft_gathered_;                                                                                          \
    if (WEFT_IS_FULL_(weft_forall_lanes_over_##e)) {                                                                   \
      WEFT_FAST_LANES_ {                                                                                               \
        WEFT_NAME_IN_FULL_(e);                                                                                         \
        weft_full_[weft_lane_of_gather_] = (double)(expression);                                                       \
      }                                                                                                                \
      weft_gathered_ = weft_join_lanes_(weft_full_);                                                                   \
    } else {                                                                                                           \
      WEFT_SHORT_LANES_ {                                                                                              \
        WEFT_NAME_ELEMENT_(e);                                                                                         \
        weft_partial_[weft_lane_of_gather_] = (double)(expression);                                                    \
      }                                                                                                                \
      __builtin_memcpy(&weft_gathered_, weft_partial_, sizeof weft_partial_);                                          \
    }                                                                                                                  \
    weft_gathered_;                                                                                                    \
  })

#define WEFT_GATHER(e, expression) (weft_keep_streaming_(&weft_ahead_), WEFT_GATHER_LANES_(e, expression))

/* Adding one term at a time lets constant indices end up in the instruction. */
WEFT_INLINE const double *weft_advance_(const double *place, int64_t step, weft_extents_ n, weft_extents_ i) {
  place += i.n0 * step;
  place += i.n1 * step * n.n0;
  place += i.n2 * step * n.n0 * n.n1;
  place += i.n3 * step * n.n0 * n.n1 * n.n2;
  return place + i.n4 * step * n.n0 * n.n1 * n.n2 * n.n3;
}

/* A batch's entries lie together, but are read in an order that no processor foresees. So each load also fetches as
 * much of a later batch. */
WEFT_INLINE weft_real weft_load_(weft_lanes_ weft_forall_lanes_over_e, weft_stream_ *stream, const double *array,
                                 int interleaved, int rank, weft_extents_ n, weft_extents_ i) {
  const int64_t first = weft_forall_lanes_over_e.first, stride = weft_last_stride_(n, rank);
#ifdef WEFT_DEBUG
  const int64_t extents[] = {n.n0, n.n1, n.n2, n.n3, n.n4, n.n5};
  if (weft_lane_element_(weft_forall_lanes_over_e, WEFT_WIDTH_ - 1) >= extents[rank - 1]) WEFT_TRAP();
  (void)weft_index_(n, i.n0, i.n1, i.n2, i.n3, i.n4, i.n5);
#endif
  const double *const batch = array + weft_interleave_(interleaved, stride, 0, first);
  const double *const start = weft_advance_(batch, interleaved, n, i), *const later = batch + WEFT_MAX_LANES * stride;
  __builtin_prefetch(weft_advance_(later, interleaved > 1 ? interleaved : WEFT_WIDTH_, n, i), 0, 2);
  const int64_t step = (int64_t)WEFT_STREAMED_LINES_ * WEFT_CACHE_LINE_;
  stream->next = later + WEFT_MAX_LANES * stride;
  stream->end = stream->next + WEFT_WIDTH_ * stride / step * step;
  weft_real loaded;
  if (interleaved > 1 && WEFT_IS_FULL_(weft_forall_lanes_over_e)) __builtin_memcpy(&loaded, start, sizeof loaded);
  else loaded = WEFT_GATHER_LANES_(e, start[(e - first) * (interleaved > 1 ? 1 : stride)]);
  return loaded;
}

/* C only warns of a pointer to another type, so the difference refuses it. */
#define WEFT_LOAD(e, ...) WEFT_LOAD_AT_(e, __VA_ARGS__, 0)
#define WEFT_LOAD_AT_(e, view, ...)                                                                                    \
  (WEFT_CHECK_RANK_(view##_rank_, __VA_ARGS__), (void)sizeof((view)-weft_ahead_.next),                                 \
   weft_load_(weft_forall_lanes_over_##e, &weft_ahead_, view, view##_lanes_, view##_rank_, view##_extents_,            \
              weft_make_extents_(WEFT_SIX_(__VA_ARGS__, 0, 0, 0, 0, 0, 0))))

/* Subtracting zeros spreads a double over the lanes, and keeps every value as it is. */
#define WEFT_IN_REAL_LANES_(e, value, is_fast, fast, slow)                                                             \
  do {                                                                                                                 \
    const weft_real weft_zeros_ = {0}, weft_values_ = (value)-weft_zeros_;                                             \
    weft_keep_streaming_(&weft_ahead_);                                                                                \
    if (WEFT_IS_FULL_(weft_forall_lanes_over_##e) && (is_fast)) {                                                      \
      WEFT_FAST_LANES_ {                                                                                               \
        const double weft_value_ = weft_values_[weft_lane_of_gather_];                                                 \
        WEFT_NAME_IN_FULL_(e);                                                                                         \
        fast;                                                                                                          \
      }                                                                                                                \
      break;                                                                                                           \
    }                                                                                                                  \
    double weft_spilled_[WEFT_WIDTH_];                                                                                 \
    __builtin_memcpy(weft_spilled_, &weft_values_, sizeof weft_spilled_);                                              \
    WEFT_SHORT_LANES_ {                                                                                                \
      const double weft_value_ = weft_spilled_[weft_lane_of_gather_];                                                  \
      WEFT_NAME_IN_FULL_(e);                                                                                           \
      if (e <= weft_forall_lanes_over_##e.last) slow;                                                                  \
    }                                                                                                                  \
  } while (0)

#define WEFT_SCATTER(e, target, value)                                                                                 \
  WEFT_IN_REAL_LANES_(e, value, true, (target) = weft_value_, (target) = weft_value_)
/* A thread that has the launch to itself needs no atomic. */
#define WEFT_SCATTER_ADD(e, target, value)                                                                             \
  WEFT_IN_REAL_LANES_(e, value, weft_run_.parts == 1, (target) += weft_value_, WEFT_ATOMIC_ADD(target, weft_value_))

#endif
