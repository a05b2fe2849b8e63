/* The function through which the library calls a kernel that it has compiled, and that function's view of the
 * arguments. */
#ifndef WEFT_DETAIL_ENTRY_H
#define WEFT_DETAIL_ENTRY_H

#include <weft/detail/run.h>

#ifdef __CUDACC__
/* Converts to any pointer and to nothing else, as void * does in C. */
struct weft_any_pointer_ {
  void *address;
  template <class Target> __device__ operator Target *() const { return (Target *)address; }
};

#define WEFT_ENTRY_ extern "C" __global__ void weft_entry_(const weft_gpu_call_ call)
#define WEFT_RUN_ call.run
#define WEFT_SLOT_(k) call.slots[k]
#define WEFT_POINTER_ARGUMENT_(k) (weft_any_pointer_{WEFT_SLOT_(k).pointer})
#else
#define WEFT_ENTRY_ __attribute__((visibility("default"))) void weft_entry_(weft_cpu_run_ run, const weft_slot_ *slots)
#define WEFT_RUN_ run
#define WEFT_SLOT_(k) slots[k]
#define WEFT_POINTER_ARGUMENT_(k) WEFT_SLOT_(k).pointer
#endif

#define WEFT_INTEGER_ARGUMENT_(k) WEFT_SLOT_(k).integer
#define WEFT_REAL_ARGUMENT_(k) WEFT_SLOT_(k).real

#endif
