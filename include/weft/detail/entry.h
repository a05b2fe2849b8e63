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
#define WEFT_CALL_(kernel, ...) kernel<weft_values_<WEFT_VALUES_>>(call.run, __VA_ARGS__)
#define WEFT_STATIC_ASSERT_ static_assert
#define WEFT_SLOT_(k) call.slots[k]
#define WEFT_POINTER_ARGUMENT_(k) (weft_any_pointer_{WEFT_SLOT_(k).pointer})
#else
#define WEFT_ENTRY_ __attribute__((visibility("default"))) void weft_entry_(weft_cpu_run_ run, const weft_slot_ *slots)
#define WEFT_CALL_(kernel, ...) kernel(run, 0, __VA_ARGS__)
#define WEFT_STATIC_ASSERT_ _Static_assert
#define WEFT_SLOT_(k) slots[k]
#define WEFT_POINTER_ARGUMENT_(k) WEFT_SLOT_(k).pointer

/* An enum among a function's parameters is known in its body, and nowhere else. Compilers warn of that, and gcc has
 * no other way to stop it. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wvisibility"
#else
#pragma GCC system_header
#endif
#define WEFT_FIXED_PLAIN_(k, x) , x
#define WEFT_FIXED_CONSTANT_(k, name) , __attribute__((unused)) enum { name = WEFT_VALUE_##k##_ } weft_constant_##k##_
#define WEFT_FIXED_PADDING_(k, x)
#define WEFT_FIXED_VARIES_ 0
#endif

#define WEFT_INTEGER_ARGUMENT_(k) WEFT_SLOT_(k).integer
#define WEFT_REAL_ARGUMENT_(k) WEFT_SLOT_(k).real

#endif
