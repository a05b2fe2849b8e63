// The parts of the CUDA module.
#ifndef WEFT_DEVICE_CUDA_MODULE_H
#define WEFT_DEVICE_CUDA_MODULE_H

#include "device/cuda/generations.h"
#include "device/cuda/nvrtc_library.h"

#include <cuda.h>

#define WEFT_CUDA_FAIL(device, status, ...) ((device)->set_error(__VA_ARGS__), (status))

// clang-format off
#define WEFT_DRIVER_FUNCTIONS(X) \
  X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString) \
  X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) \
  X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease) X(cuCtxPushCurrent) X(cuCtxPopCurrent) X(cuCtxSynchronize) \
  X(cuStreamSynchronize) X(cuStreamIsCapturing) X(cuMemAlloc) X(cuMemFree) X(cuMemGetInfo) X(cuPointerGetAttributes) \
  X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpyDtoDAsync) X(cuMemHostRegister) X(cuMemHostUnregister) \
  X(cuMemsetD8Async) X(cuMemsetD32Async) X(cuMemsetD2D32Async) \
  X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuFuncGetAttribute) X(cuFuncSetAttribute) \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor) X(cuLaunchKernelEx)
// clang-format on

// driver.c. The driver is opened at run time, so that NVRTC works on a machine without one.
typedef struct {
#define WEFT_DECLARE(name) __typeof__(name) *(name);
  WEFT_DRIVER_FUNCTIONS(WEFT_DECLARE)
#undef WEFT_DECLARE
} weft_driver_functions;

// Filled in once, by the first weft_cuda_count, which also starts the driver.
extern weft_driver_functions weft_driver;
weft_status weft_cuda_count(weft_error_function set_error, int *count);
const char *weft_cuda_error_name(CUresult result);
const char *weft_cuda_error_text(CUresult result);

// nvrtc.c
// Fills in the target, flags, platform and toolchain. The architecture is 90 for sm_90.
weft_status weft_nvrtc_open(weft_device *device, int architecture);
weft_status weft_nvrtc_build(weft_device *device, const weft_build *build, weft_text *object);

extern const weft_backend weft_gpu_backend, weft_compile_only_backend;

#endif
