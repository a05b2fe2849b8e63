/* weft/detail/lanes.h on a CPU: one thread runs a batch in SIMD lanes. */
#ifndef WEFT_DETAIL_LANES_CPU_H
#define WEFT_DETAIL_LANES_CPU_H

/* Vectors wider than the baseline's registers pass only between static functions. */
#pragma GCC diagnostic ignored "-Wpsabi"

#ifdef WEFT_SINGLE_
typedef int32_t weft_lane_mask_ __attribute__((vector_size(4 * WEFT_LANES)));
#else
typedef int64_t weft_lane_mask_ __attribute__((vector_size(8 * WEFT_LANES)));
#endif
typedef float weft_floats_ __attribute__((vector_size(4 * WEFT_LANES), aligned(4)));
typedef double weft_doubles_ __attribute__((vector_size(8 * WEFT_LANES), aligned(8)));

typedef struct {
  int32_t of[WEFT_LANES];
} weft_indices;

#define WEFT_THREAD_LANES WEFT_LANES
#define WEFT_OWN_LANE 0
#define WEFT_SCRATCH_STRIDE 1
#define WEFT_SCRATCH_REUSED 1
#define WEFT_STATIC_DATA static const
#define WEFT_TABLE static const weft_scalar

/* Unrolling the loop over a pencil's points pays, and is quick to compile, only while their values are few. */
#ifdef WEFT_NARROW
#define WEFT_UNROLL_LONG WEFT_UNROLL
#else
#define WEFT_UNROLL_LONG
#endif
#define WEFT_UNROLL_SOME _Pragma("GCC unroll 1")
#define WEFT_UNROLL_NONE _Pragma("GCC unroll 1")
#define WEFT_EACH_LANE_(lane) _Pragma("GCC unroll 16") for (int lane = 0; lane < WEFT_LANES; lane++)

#if defined WEFT_JIT_PASS && defined __cplusplus
#define WEFT_EXPORTED_ extern "C" __attribute__((visibility("default"), flatten))
#elif defined WEFT_JIT_PASS
#define WEFT_EXPORTED_ __attribute__((visibility("default"), flatten))
#else
#define WEFT_EXPORTED_
#endif

/* The library's parallel loop hands the kernel a range of batches, the batch that this thread will run after them, and
 * scratch memory. */
#define WEFT_BATCH_KERNEL(name, type, arguments)                                                                       \
  WEFT_EXPORTED_ void name(const type *__restrict arguments, int64_t first_, int64_t last_, int64_t next_,             \
                           void *__restrict scratch_)
#define WEFT_BATCH_ARGUMENTS(arguments) (arguments)
#define WEFT_NEXT_BATCH(b) ((b) + 1 < last_ ? (b) + 1 : next_)
#define WEFT_ITERATIONS_(b, n) for (int64_t b = first_; b < last_; b++)
#define WEFT_FOREACH_ENTRY(i, lane, n) for (int i = 0, lane = 0; i < (n); i++)
#define WEFT_BATCH_SCRATCH(name, n, spill) weft_real *const name = (weft_real *)scratch_

WEFT_INLINE weft_real weft_broadcast(weft_scalar value) {
  const weft_real zero = {0};
  return value - zero;
}

/* Zero in the lanes past the last element. */
WEFT_INLINE weft_real weft_mask_(weft_batch batch, weft_real value) {
  weft_lane_mask_ real_lanes = {0};
  WEFT_EACH_LANE_(lane) real_lanes[lane] = batch.index * WEFT_LANES + lane < batch.elements ? -1 : 0;
  return (weft_real)((weft_lane_mask_)value & real_lanes);
}

WEFT_INLINE int64_t weft_element_(weft_batch batch, int lane) {
  const int64_t element = batch.index * WEFT_LANES + lane;
  return element < batch.elements ? element : batch.elements - 1;
}

WEFT_INLINE weft_indices weft_load_indices(const int32_t *place) {
  weft_indices indices;
  WEFT_EACH_LANE_(lane) indices.of[lane] = place[lane];
  return indices;
}

/* Goes on from `first` in steps as long as that to `second`. */
WEFT_INLINE weft_indices weft_extend_indices(weft_indices first, weft_indices second, int steps) {
  WEFT_EACH_LANE_(lane) first.of[lane] += steps * (second.of[lane] - first.of[lane]);
  return first;
}

/* Compilers convert all lanes at once only by way of 32 bits. */
WEFT_INLINE weft_real weft_load_signs(const int8_t *place) {
  int32_t signs __attribute__((vector_size(4 * WEFT_LANES))) = {0};
  WEFT_EACH_LANE_(lane) signs[lane] = (int32_t)place[lane];
  return __builtin_convertvector(signs, weft_real);
}

WEFT_INLINE weft_real weft_gather(weft_entries x, weft_indices offsets, bool holes) {
  weft_real value;
  WEFT_EACH_LANE_(lane) value[lane] = holes && offsets.of[lane] < 0 ? 0 : weft_get_entry(x, offsets.of[lane]);
  return value;
}

WEFT_INLINE weft_real weft_gather_strided(weft_entries x, weft_batch batch, int64_t stride) {
  weft_real value;
  WEFT_EACH_LANE_(lane) value[lane] = weft_get_entry(x, weft_element_(batch, lane) * stride);
  return value;
}

WEFT_INLINE void weft_add_to_entry_(weft_entries y, int64_t i, weft_scalar value) {
  weft_set_entry(y, i, weft_get_entry(y, i) + value);
}

/* Threads that run at once never share an entry, and a CPU sums in a fixed order, so it needs neither atomics nor a
 * buffer. */
WEFT_INLINE void weft_scatter(weft_entries y, weft_indices offsets, bool holes, weft_batch batch, bool add,
                              double *buffer, weft_real value) {
  (void)buffer;
  if (add) {
    const weft_real masked = weft_mask_(batch, value);
    WEFT_EACH_LANE_(lane) if (!holes || offsets.of[lane] >= 0) weft_add_to_entry_(y, offsets.of[lane], masked[lane]);
  } else {
    WEFT_EACH_LANE_(lane) if (!holes || offsets.of[lane] >= 0) weft_set_entry(y, offsets.of[lane], value[lane]);
  }
}

WEFT_INLINE void weft_scatter_strided(weft_entries y, int64_t stride, weft_batch batch, bool add, weft_real value) {
  if (add) {
    const weft_real masked = weft_mask_(batch, value);
    WEFT_EACH_LANE_(lane) weft_add_to_entry_(y, weft_element_(batch, lane) * stride, masked[lane]);
  } else {
    WEFT_EACH_LANE_(lane) weft_set_entry(y, weft_element_(batch, lane) * stride, value[lane]);
  }
}

/* Whether this thread's lanes all lie within the elements [first, end). One past the last element counts as that. */
WEFT_INLINE bool weft_lanes_are_within(weft_batch batch, int64_t first, int64_t end) {
  return batch.index * WEFT_LANES >= first && weft_element_(batch, WEFT_LANES - 1) < end;
}

WEFT_INLINE int weft_nearest_within_(weft_batch batch, int lane, int64_t first, int64_t end) {
  const int64_t start = batch.index * WEFT_LANES;
  return (int)(start + lane < first ? first - start : weft_element_(batch, lane) >= end ? end - 1 - start : lane);
}

/* The other lanes get the value of one that does, or 0. */
WEFT_INLINE weft_real weft_copy_from_within(weft_real value, weft_batch batch, int64_t first, int64_t end) {
  WEFT_UNROLL_NONE for (int lane = 0; lane < WEFT_LANES; lane++) value[lane] =
      value[weft_nearest_within_(batch, lane, first, end)];
  return value;
}

WEFT_INLINE weft_real weft_keep_within(weft_real value, weft_batch batch, int64_t first, int64_t end) {
  WEFT_UNROLL_NONE for (int lane = 0; lane < WEFT_LANES;
                        lane++) if (weft_nearest_within_(batch, lane, first, end) != lane) value[lane] = 0;
  return value;
}

/* Point data lies in the order in which it is read. */
WEFT_INLINE int64_t weft_point_index(int64_t pencil, int64_t pencils, int component, int components, int point,
                                     int length) {
  (void)pencils;
  return component + components * (point + length * pencil);
}

/* This thread's first value in an array with `size` values for each element, batched by `lanes`. The next value is
 * `lanes` further on. On a CPU that is WEFT_LANES, or twice as many for floats in a kernel that also has doubles. */
WEFT_INLINE weft_entries weft_batched(weft_entries data, int lanes, int size, weft_batch batch) {
  const int64_t half = lanes > WEFT_LANES ? batch.index & 1 : 0;
  return weft_entries_from(data, (batch.index - half) * size * WEFT_LANES + half * WEFT_LANES);
}

WEFT_INLINE weft_real weft_load_lanes(weft_entries place) {
  return place.single ? __builtin_convertvector(*(const weft_floats_ *)place.data, weft_real)
                      : __builtin_convertvector(*(const weft_doubles_ *)place.data, weft_real);
}

WEFT_INLINE weft_real weft_load_lanes_once(weft_entries place) { return weft_load_lanes(place); }

WEFT_INLINE void weft_store_lanes(weft_entries place, weft_batch batch, bool add, weft_real value) {
  (void)batch;
  if (add) value += weft_load_lanes(place);
  if (place.single) *(weft_floats_ *)place.data = __builtin_convertvector(value, weft_floats_);
  else *(weft_doubles_ *)place.data = __builtin_convertvector(value, weft_doubles_);
}

WEFT_INLINE void weft_prefetch_batch(const void *array, int lanes, int element_bytes, int64_t batch) {
  (void)array, (void)lanes, (void)element_bytes, (void)batch;
}

/* Without this gcc takes a function that only prefetches for one with no effect, and drops it. */
#define WEFT_KEEP_PREFETCHES_() __asm__ volatile("")

/* Fetches the entry of a vector that each lane's offset names. */
WEFT_INLINE void weft_prefetch_entries(weft_entries vector, const int32_t *offsets) {
  WEFT_EACH_LANE_(lane) __builtin_prefetch(weft_entries_from(vector, offsets[lane]).data, 0, 2);
  WEFT_KEEP_PREFETCHES_();
}

WEFT_INLINE void weft_prefetch_offsets(const int32_t *offsets, int nodes) {
  WEFT_FOR (line, (nodes * WEFT_LANES + 15) / 16) __builtin_prefetch(offsets + (int64_t)line * 16, 0, 2);
  WEFT_KEEP_PREFETCHES_();
}

/* Fetches part `step` of `steps` of the next batch. A core keeps few loads in flight, so it reaches memory's speed only
 * if they are spread over all of a batch's work. */
WEFT_INLINE void weft_prefetch_part(const void *array, int64_t element_bytes, weft_batch batch, int step, int steps) {
  const int64_t bytes = element_bytes * WEFT_LANES, lines = (bytes + 63) / 64, each = (lines + steps - 1) / steps;
  const int64_t first_line = step * (lines * 1024 / steps) >> 10;
  const char *const part = (const char *)array + batch.next * bytes + first_line * 64;
  WEFT_FOR (line, each) __builtin_prefetch(part + (int64_t)line * 64, 0, 2);
  WEFT_KEEP_PREFETCHES_();
}

#endif
