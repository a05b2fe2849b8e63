/* WEFT_LAUNCH under nvcc. */
#ifndef WEFT_DETAIL_LAUNCH_CUDA_H
#define WEFT_DETAIL_LAUNCH_CUDA_H

#include <cuda_runtime.h>
#include <type_traits>

static inline weft_status weft_cuda_fail_(weft_status status, const char *name, const char *cause) {
#ifdef WEFT_STANDALONE
  (void)name, (void)cause;
  return status;
#else
  return weft_launch_fail_(status, name, cause);
#endif
}

static inline weft_status weft_cuda_status_(cudaError_t error, const char *name) {
  return error == cudaSuccess ? WEFT_OK : weft_cuda_fail_(WEFT_ERROR_DEVICE, name, cudaGetErrorString(error));
}

static inline bool weft_is_pageable_(const char *address) {
  cudaPointerAttributes attributes;
  return cudaPointerGetAttributes(&attributes, address) == cudaSuccess && attributes.type == cudaMemoryTypeUnregistered;
}

/* A pointer may lie just past the end of its array. */
static inline bool weft_has_host_pointer_(int count, const weft_argument *arguments) {
  for (int k = 0; k < count; k++) {
    const char *const address =
        arguments[k].kind == WEFT_ARGUMENT_POINTER ? (const char *)arguments[k].value.pointer : 0;
    if (address && weft_is_pageable_(address) && weft_is_pageable_(address - 1)) return true;
  }
  return false;
}

struct weft_cuda_grid_ {
  int gpu = -1, blocks = 0, threads = 0, teams = 0;
};

static inline cudaError_t weft_cuda_plan_(const void *kernel, int gpu, weft_cuda_grid_ *grid) {
  cudaFuncAttributes attributes;
  int multiprocessors = 0, resident = 0;
  cudaError_t error = cudaFuncGetAttributes(&attributes, kernel);
  if (error != cudaSuccess) return error;
  const int threads = WEFT_BLOCK_THREADS_(attributes.sharedSizeBytes);
  error = cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, gpu);
  if (error != cudaSuccess) return error;
  error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, threads, WEFT_DYNAMIC_BYTES_);
  if (error != cudaSuccess) return error;
  grid->gpu = gpu;
  grid->blocks = WEFT_GRID_BLOCKS_(multiprocessors * resident);
  grid->threads = threads;
  grid->teams = attributes.sharedSizeBytes > 0;
  return cudaSuccess;
}

/* There is one of these for each kernel, so that it can remember the kernel's grid. */
template <class Kernel, Kernel kernel> struct weft_cuda_kernel_;

template <class... Parameters, void (*kernel)(weft_gpu_run_, Parameters...)>
struct weft_cuda_kernel_<void (*)(weft_gpu_run_, Parameters...), kernel> {
  /* Launches on `gpu`, or on the current device if that is negative, and leaves the current device as it was. */
  static cudaError_t enqueue(int gpu, void *stream, weft_gpu_workspace_ *workspace, Parameters... values) {
    static thread_local weft_cuda_grid_ grid;
    int current = 0;
    cudaError_t error = cudaGetDevice(&current);
    if (gpu < 0) gpu = current;
    if (error == cudaSuccess && gpu != current) error = cudaSetDevice(gpu);
    if (error == cudaSuccess && grid.gpu != gpu) error = weft_cuda_plan_((const void *)kernel, gpu, &grid);
    if (error == cudaSuccess) {
      weft_gpu_run_ run = {workspace, grid.teams, 0};
      void *addresses[] = {&run, &values...};
      /* Unlike <<< >>>, this returns its own error and no earlier one. */
      error = cudaLaunchKernel((const void *)kernel, grid.blocks, grid.threads, addresses, WEFT_DYNAMIC_BYTES_,
                               stream ? (cudaStream_t)stream : cudaStreamLegacy);
    }
    if (gpu != current) cudaSetDevice(current);
    return error;
  }

  static weft_status launch(weft_context *context, const char *name, Parameters... values) {
    const weft_argument arguments[] = {weft_argument_(values)...};
    const int count = (int)sizeof...(values);
    (void)context;
#ifndef WEFT_STANDALONE
    if (context) {
      if (weft_launch_threads_(context)) return weft_launch(context, name, count, arguments);
      int gpu = 0;
      void *stream = nullptr;
      weft_gpu_workspace_ *workspace = nullptr;
      weft_status status = weft_launch_prepare_(context, name, count, arguments, &gpu, &workspace);
      if (status == WEFT_OK) status = weft_context_get_stream(context, &stream);
      return status == WEFT_OK ? weft_cuda_status_(enqueue(gpu, stream, workspace, values...), name) : status;
    }
#endif
    if (weft_has_host_pointer_(count, arguments))
      return weft_cuda_fail_(WEFT_ERROR_ARGUMENT, name, "an argument points to host memory, and it runs on a GPU");
    return weft_cuda_status_(enqueue(-1, nullptr, nullptr, values...), name);
  }
};

/* A launch whose constants nvcc does not know. */
struct weft_cuda_unsized_ {
  template <class... Values> static weft_status launch(weft_context *context, const char *name, Values... values) {
#ifdef WEFT_STANDALONE
    static_assert(sizeof...(values) == 0,
                  "under nvcc with WEFT_STANDALONE, a WEFT_CONSTANT takes a constant expression");
#else
    if (context) return weft_launch_values_(weft_launch, context, name, values...);
#endif
    return weft_cuda_fail_(WEFT_ERROR_ARGUMENT, name, "without a context, a WEFT_CONSTANT takes a constant expression");
  }
};

enum : int { WEFT_UNKNOWN_ = INT32_MIN };

template <class Value> constexpr int weft_known_(const Value &value) {
  if constexpr (std::is_integral<Value>::value || std::is_enum<Value>::value)
    if ((int64_t)value == (int)value) return (int)value;
  return WEFT_UNKNOWN_;
}

/* `instantiate` gives the weft_cuda_kernel_ for some weft_values_. */
template <int... values, class Instantiate> static inline auto weft_cuda_choose_(Instantiate instantiate) {
  if constexpr (((values != WEFT_UNKNOWN_) && ...)) return instantiate(weft_values_<values...>());
  else return weft_cuda_unsized_();
}

#define WEFT_KNOWN_(places, k, x)                                                                                      \
  (((places) >> (k)&1) == 0 ? 0 : __builtin_constant_p(x) ? weft_known_(x) : WEFT_UNKNOWN_)
#define WEFT_KNOWN_SIX_(places, k, a, b, c, d, e, f)                                                                   \
  WEFT_KNOWN_(places, k, a), WEFT_KNOWN_(places, k + 1, b), WEFT_KNOWN_(places, k + 2, c),                             \
      WEFT_KNOWN_(places, k + 3, d), WEFT_KNOWN_(places, k + 4, e), WEFT_KNOWN_(places, k + 5, f)
#define WEFT_KNOWN_ALL_(places, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, ...)           \
  WEFT_KNOWN_SIX_(places, 0, a, b, c, d, e, f), WEFT_KNOWN_SIX_(places, 6, g, h, i, j, k, l),                          \
      WEFT_KNOWN_SIX_(places, 12, m, n, o, p, q, r), WEFT_KNOWN_SIX_(places, 18, s, t, u, v, w, x)
#define WEFT_KNOWN_PADDED_(places, ...)                                                                                \
  WEFT_KNOWN_ALL_(places, __VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)

#define WEFT_LAUNCH(context, name, ...)                                                                                \
  (weft_cuda_choose_<WEFT_KNOWN_PADDED_(WEFT_PLACES_(weft_constants_of_##name), __VA_ARGS__)>([](auto weft_these_) {   \
     return weft_cuda_kernel_<decltype(&weft_kernel_##name<decltype(weft_these_)>),                                    \
                              &weft_kernel_##name<decltype(weft_these_)>>();                                           \
   }).launch((context), #name, __VA_ARGS__))

#endif
