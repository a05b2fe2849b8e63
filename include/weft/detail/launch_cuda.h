/* WEFT_LAUNCH under nvcc. */
#ifndef WEFT_DETAIL_LAUNCH_CUDA_H
#define WEFT_DETAIL_LAUNCH_CUDA_H

#include <cuda_runtime.h>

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
      weft_gpu_run_ run = {workspace, grid.teams};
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

#define WEFT_LAUNCH(context, name, ...)                                                                                \
  (weft_cuda_kernel_<decltype(&weft_kernel_##name), &weft_kernel_##name>::launch((context), #name, __VA_ARGS__))

#endif
