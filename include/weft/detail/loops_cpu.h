/* The loops of weft/forall.h on a CPU. Each thread runs a contiguous part of the iterations, and is its own team. */
#ifndef WEFT_DETAIL_LOOPS_CPU_H
#define WEFT_DETAIL_LOOPS_CPU_H

#include <weft/detail/parameters.h>
#include <weft/detail/run.h>

/* Ahead of time, the loop opens its own parallel region. What the library compiles calls no OpenMP runtime: each thread
 * of the library's region runs the whole kernel, and is told its part. */
#if defined(_OPENMP) && !defined(WEFT_JIT_PASS)
#include <omp.h>
/* The library knows how little an iteration of its own kernels does. Any other may be long. */
#ifdef WEFT_LIBRARY_
#include "base/threads.h"
#define WEFT_WORTH_A_TEAM_(n) weft_is_worth_a_team((n)*WEFT_ITERATION_WORK_)
#else
#define WEFT_WORTH_A_TEAM_(n) ((n) > 1)
#endif
#define WEFT_PARALLEL_ _Pragma("omp parallel num_threads(weft_run_.parts) if (WEFT_WORTH_A_TEAM_(weft_n_))")
#define WEFT_PART_ omp_get_thread_num(), omp_get_num_threads()
#elif defined(WEFT_JIT_PASS)
#define WEFT_PARALLEL_
#define WEFT_PART_ weft_run_.part, weft_run_.parts
#else
#define WEFT_PARALLEL_
#define WEFT_PART_ 0, 1
#endif

/* A kernel of the library may hide this behind its own number. */
enum { WEFT_ITERATION_WORK_ = 1 };

/* A `for` that runs once declares a name for the statement after it. */
#define WEFT_WITH_COUNT_(n)                                                                                            \
  WEFT_ONLY_LOOP_ for (int64_t weft_n_ = (n), weft_inside_the_loop_ = 1; weft_inside_the_loop_;                        \
                       weft_inside_the_loop_ = 0)

/* At -O2, GCC leaves a loop scalar unless its length is a known multiple of the vector's, or if it has a branch that
 * never changes, or loads that have sunk into a branch. Before version 12 this attribute would drop the flags of the
 * command line. */
#if defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__) && !defined(__clang__) && __GNUC__ >= 12 &&                   \
    !defined(WEFT_JIT_PASS)
#define WEFT_VECTORIZE_ __attribute__((optimize("vect-cost-model=dynamic", "unswitch-loops", "no-tree-sink")))
#else
#define WEFT_VECTORIZE_
#endif

/* The library defines weft_chosen_NAME as `~, FIXED_` for the kernel that it compiles, and entry.h has the rest. */
#define WEFT_KERNEL(name, ...)                                                                                         \
  typedef char weft_constants_of_##name[1 + WEFT_CONSTANT_PLACES_(__VA_ARGS__)];                                       \
  WEFT_FUNCTION_OF_KERNEL_(weft_kernel_##name, WEFT_PLACES_(weft_constants_of_##name),                                 \
                           WEFT_JOIN_(WEFT_, WEFT_SECOND_(weft_chosen_##name, VARIABLE_)), __VA_ARGS__)

/* The type of the second parameter tells the body whether its constants are only variables. */
#define WEFT_FUNCTION_OF_KERNEL_(function, places, visit, ...)                                                         \
  __attribute__((unused)) WEFT_VECTORIZE_ static void function(                                                        \
      __attribute__((unused)) const weft_cpu_run_ weft_run_,                                                           \
      __attribute__((unused)) char(                                                                                    \
          *weft_sizes_vary_)[1 + ((places) != 0) * WEFT_JOIN_(visit, VARIES_)] WEFT_EACH_PARAMETER_(visit,             \
                                                                                                    __VA_ARGS__))
#define WEFT_VARIABLE_VARIES_ 1

/* The fused kernel is told its iterations. */
#ifndef WEFT_LANES
#define WEFT_ITERATIONS_(i, n)                                                                                         \
  WEFT_WITH_COUNT_(n)                                                                                                  \
  WEFT_PARALLEL_                                                                                                       \
  for (int64_t i = weft_part_start_(weft_n_, 0, WEFT_PART_), weft_end_ = weft_part_start_(weft_n_, 1, WEFT_PART_);     \
       i < weft_end_; i++)
#endif

#define WEFT_FORALL(i, n) WEFT_ITERATIONS_(i, n)

#define WEFT_FOREACH(q, n) for (int q = 0, weft_end_##q = (int)(n); q < weft_end_##q; q++)

/* The body of such a loop is long, and holds the loops that are worth unrolling. */
#define WEFT_FOREACH_ROLLED_(q, n) _Pragma("GCC unroll 1") WEFT_FOREACH (q, n)
#define WEFT_FOREACH_2D(i, j, ni, nj) WEFT_FOREACH_ROLLED_(j, nj) WEFT_FOREACH_ROLLED_(i, ni)
#define WEFT_FOREACH_3D(i, j, k, ni, nj, nk) WEFT_FOREACH_ROLLED_(k, nk) WEFT_FOREACH_2D (i, j, ni, nj)

/* A loop whose length is known only at run time is unrolled this often too, and ahead of time many are. */
#ifdef WEFT_ROLLED
#define WEFT_UNROLL
#elif defined WEFT_JIT_PASS
#define WEFT_UNROLL _Pragma("GCC unroll 64")
#else
#define WEFT_UNROLL _Pragma("GCC unroll 4")
#endif

#ifdef WEFT_LANES
#define WEFT_WIDTH_ WEFT_LANES
#elif defined __AVX512F__
#define WEFT_WIDTH_ 8
#elif defined __AVX__
#define WEFT_WIDTH_ 4
#else
#define WEFT_WIDTH_ 2
#endif

#ifdef WEFT_LANES
typedef weft_scalar weft_real
    __attribute__((vector_size(sizeof(weft_scalar) * WEFT_WIDTH_), aligned(sizeof(weft_scalar))));
#else
typedef double weft_real __attribute__((vector_size(8 * WEFT_WIDTH_), aligned(8)));
#endif

#define WEFT_SYNC() ((void)0)

/* Refuses extents that are not constant, as a GPU would, except in a copy whose constants are variables. */
#ifdef __cplusplus
#define WEFT_REQUIRE_CONSTANT_(name, length)                                                                           \
  static_assert(sizeof *weft_sizes_vary_ > 1 || (length) >= 0, "the extents of scratch are constant")
#else
#define WEFT_REQUIRE_CONSTANT_(name, length)                                                                           \
  enum { name = __builtin_choose_expr(sizeof *weft_sizes_vary_ > 1, 1, (length)) }
#endif

#define WEFT_SCRATCH(type, view, ...)                                                                                  \
  WEFT_REQUIRE_CONSTANT_(view##_length_, WEFT_PRODUCT_(__VA_ARGS__));                                                  \
  (void)sizeof weft_inside_the_loop_;                                                                                  \
  __extension__ type view##_storage_[WEFT_PRODUCT_(__VA_ARGS__)] __attribute__((aligned(64)));                         \
  WEFT_RESHAPE(type, view, view##_storage_, __VA_ARGS__);                                                              \
  (void)view##_extents_

#define WEFT_ATOMIC_ADD(target, value)                                                                                 \
  do {                                                                                                                 \
    __typeof__(&(target)) const weft_target_ = &(target);                                                              \
    __typeof__(*weft_target_ + 0) weft_term_ = (value), weft_old_, weft_new_;                                          \
    __atomic_load(weft_target_, &weft_old_, __ATOMIC_RELAXED);                                                         \
    do weft_new_ = weft_old_ + weft_term_;                                                                             \
    while (!__atomic_compare_exchange(weft_target_, &weft_old_, &weft_new_, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED));   \
  } while (0)

/* Where part + ahead of `parts` begins in [0, n). */
WEFT_INLINE int64_t weft_part_start_(int64_t n, int ahead, int part, int parts) {
  if (n <= 0) return 0;
  const int64_t index = part + ahead, longer = n % parts;
  return n / parts * index + (index < longer ? index : longer);
}

/* A reduction cuts [0, n) into chunks by n alone, and threads take whole chunks. Within a chunk, iteration i adds to
 * accumulator i % WEFT_STRIP_, so that the loop over a strip vectorises without reordering any sum. */
enum { WEFT_STRIP_ = 32, WEFT_CHUNK_STEP_ = 8 * WEFT_STRIP_ };

typedef struct {
  int64_t n, length;       /* of the loop, and of a chunk */
  int64_t chunk, last;     /* this thread has yet to run chunks [chunk, last) */
  int64_t begin, end;      /* the iterations of the chunk in hand */
  int chunks, parts, open; /* open: a chunk is in hand */
} weft_chunks_;

WEFT_INLINE weft_chunks_ weft_cut_chunks_(int64_t n, int part, int parts) {
  const int64_t steps = n > 0 ? (n - 1) / ((int64_t)WEFT_CHUNK_STEP_ * WEFT_MAX_CHUNKS_) + 1 : 1;
  const int64_t length = steps * WEFT_CHUNK_STEP_, chunks = n > 0 ? (n - 1) / length + 1 : 0;
  const weft_chunks_ cut = {n,
                            length,
                            weft_part_start_(chunks, 0, part, parts),
                            weft_part_start_(chunks, 1, part, parts),
                            0,
                            0,
                            (int)chunks,
                            parts,
                            0};
  return cut;
}

/* The last thread to arrive adds up the chunks. */
WEFT_INLINE void weft_arrive_(const weft_chunks_ *cut, weft_cpu_workspace_ *workspace, int count, double *result) {
  if (__atomic_add_fetch(&workspace->arrived, 1, __ATOMIC_ACQ_REL) != (unsigned)cut->parts) return;
  double total[WEFT_MAX_SUMS] = {0};
  for (int chunk = 0; chunk < cut->chunks; chunk++)
    for (int k = 0; k < count; k++) total[k] += workspace->partial[k][chunk];
  for (int k = 0; k < count; k++) result[k] = total[k];
}

WEFT_INLINE void weft_add_to_strip_(double *strip, int64_t lane, const double *sums, int count) {
  for (int k = 0; k < count; k++) strip[k * WEFT_STRIP_ + lane] += sums[k];
}

WEFT_INLINE double weft_sum_strip_(const double *row) {
  double eighth[8];
  for (int j = 0; j < 8; j++) eighth[j] = (row[j] + row[8 + j]) + (row[16 + j] + row[24 + j]);
  return ((eighth[0] + eighth[4]) + (eighth[2] + eighth[6])) + ((eighth[1] + eighth[5]) + (eighth[3] + eighth[7]));
}

/* Stores the sums of the chunk in hand, if any, and takes the next. `strip` is [count][WEFT_STRIP_]. */
WEFT_INLINE bool weft_next_chunk_(weft_chunks_ *cut, weft_cpu_workspace_ *workspace, double *strip, int count) {
  if (cut->open) {
    for (int64_t k = 0; k < count; k++) workspace->partial[k][cut->chunk] = weft_sum_strip_(strip + k * WEFT_STRIP_);
    cut->chunk++;
  }
  if (cut->chunk == cut->last) return false;
  for (int j = 0; j < WEFT_STRIP_ * count; j++) strip[j] = 0;
  cut->open = 1;
  cut->begin = cut->chunk * cut->length;
  cut->end = cut->n - cut->begin < cut->length ? cut->n : cut->begin + cut->length;
  return true;
}

#ifdef WEFT_JIT_PASS
#define WEFT_WITH_WORKSPACE_                                                                                           \
  for (weft_cpu_workspace_ *weft_workspace_ = weft_run_.workspace; weft_workspace_; weft_workspace_ = 0)
#else
#define WEFT_WITH_WORKSPACE_                                                                                           \
  for (weft_cpu_workspace_ weft_own_, *weft_workspace_ = (weft_own_.arrived = 0, &weft_own_); weft_workspace_;         \
       weft_workspace_ = 0)
#endif

#define WEFT_REDUCE(i, n, sums, count, result)                                                                         \
  WEFT_WITH_COUNT_(n)                                                                                                  \
  WEFT_WITH_WORKSPACE_                                                                                                 \
  WEFT_PARALLEL_                                                                                                       \
  for (weft_chunks_ weft_cut_ = weft_cut_chunks_(weft_n_, WEFT_PART_); weft_cut_.parts;                                \
       weft_arrive_(&weft_cut_, weft_workspace_, (count), (result)), weft_cut_.parts = 0)                              \
    for (double weft_strip_[WEFT_STRIP_ * WEFT_SUMS_(count)] __attribute__((aligned(64))) = {0};                       \
         weft_next_chunk_(&weft_cut_, weft_workspace_, weft_strip_, (count));)                                         \
      for (int64_t weft_first_ = weft_cut_.begin; weft_first_ < weft_cut_.end; weft_first_ += WEFT_STRIP_)             \
        for (int64_t i = weft_first_, weft_end_ = weft_cut_.end - i < WEFT_STRIP_ ? weft_cut_.end : i + WEFT_STRIP_;   \
             i < weft_end_; i++)                                                                                       \
          for (double sums[WEFT_SUMS_(count)] = {0}, *weft_once_ = sums; weft_once_;                                   \
               weft_add_to_strip_(weft_strip_, i - weft_first_, sums, (count)), weft_once_ = 0)

#endif
