/* What a launch hands to a kernel in its hidden first parameter. The library and the loops both build on it. */
#ifndef WEFT_DETAIL_RUN_H
#define WEFT_DETAIL_RUN_H

#include <stdint.h>

#define WEFT_MAX_ARGUMENTS 24
#define WEFT_MAX_SUMS 8

/* Starts the sizes that a sized function gets, and is what a function returns that finds none. */
enum { WEFT_SIZES_MARK_ = -0x5123e5 };

/* WEFT_REDUCE leaves a partial sum for each chunk (CPU) or block (GPU), and counts those that have arrived. The last to
 * arrive adds them up in a fixed order. The count is 0 between launches. */
enum { WEFT_MAX_CHUNKS_ = 512, WEFT_MAX_BLOCKS_ = 8192 };

typedef struct {
  unsigned arrived;
  double partial[WEFT_MAX_SUMS][WEFT_MAX_CHUNKS_];
} weft_cpu_workspace_;

typedef struct {
  unsigned arrived;
  double partial[WEFT_MAX_SUMS][WEFT_MAX_BLOCKS_];
} weft_gpu_workspace_;

typedef struct {
  weft_cpu_workspace_ *workspace;
  int part, parts; /* this thread, of so many */
} weft_cpu_run_;

typedef struct {
  weft_gpu_workspace_ *workspace;
  int teams;      /* a whole block takes each iteration */
  int lane_bytes; /* between the scratch of two lanes */
} weft_gpu_run_;

/* An argument on its way to a kernel that the library compiled. */
typedef union {
  int64_t integer;
  double real;
  void *pointer;
} weft_slot_;

typedef struct {
  weft_gpu_run_ run;
  weft_slot_ slots[WEFT_MAX_ARGUMENTS];
} weft_gpu_call_;

/* The team macros leave static shared memory in a GPU kernel, and nothing else does: that is how the host knows to give
 * each iteration a block. Teams are as small as will still fill a multiprocessor. WEFT_REDUCE has a dynamic double for
 * each sum and warp. */
#define WEFT_BLOCK_THREADS_(static_bytes)                                                                              \
  ((static_bytes) == 0 || (static_bytes) > 12288 ? 256 : (static_bytes) > 4096 ? 128 : 64)
#define WEFT_GRID_BLOCKS_(resident) ((resident) < 1 ? 1 : (resident) < WEFT_MAX_BLOCKS_ ? (resident) : WEFT_MAX_BLOCKS_)
enum { WEFT_WARP_ = 32, WEFT_DYNAMIC_BYTES_ = WEFT_MAX_SUMS * (256 / WEFT_WARP_) * 8 };

/* Opens a kernel's loop. A GPU cannot order two loops of one launch, so a second is a duplicate label everywhere. */
#if defined(__cplusplus) && !defined(__CUDACC__)
#define WEFT_ONLY_LOOP_ [[gnu::unused]] a_weft_kernel_has_one_loop:
#else
#define WEFT_ONLY_LOOP_                                                                                                \
  a_weft_kernel_has_one_loop:                                                                                          \
  __attribute__((unused))
#endif

/* `count`, if it is a constant from 1 to WEFT_MAX_SUMS. */
#define WEFT_SUMS_(count) ((int)sizeof(char[(count) >= 1 && (count) <= WEFT_MAX_SUMS ? (count) : -1]))

#define WEFT_PRODUCT_(...) WEFT_PRODUCT_OF_SIX_(__VA_ARGS__, 1, 1, 1, 1, 1, 1)
#define WEFT_PRODUCT_OF_SIX_(a, b, c, d, e, f, ...) ((int64_t)(a) * (b) * (c) * (d) * (e) * (f))

#endif
