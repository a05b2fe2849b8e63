/* One kernel source for CPUs and GPUs. This header and those in detail/ are the only kernel code that knows the device.
 */
#ifndef WEFT_FORALL_H
#define WEFT_FORALL_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __CUDACC__
#define WEFT_INLINE static __device__ __forceinline__
#define WEFT_TRAP() __trap()
#else
#define WEFT_INLINE static inline __attribute__((always_inline))
#define WEFT_TRAP() __builtin_trap()
#endif

#include <weft/detail/view.h>

/* The library's tuned kernels define WEFT_LANES, and get the same loops over batches of that many elements. */
#ifdef WEFT_LANES
#include <weft/detail/lanes.h>
#endif

#endif
