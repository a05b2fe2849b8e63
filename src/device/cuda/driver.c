#include "device/cuda/module.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

WEFT_API const weft_module weft_cuda_module = {WEFT_MODULE_VERSION, sizeof(weft_device), weft_cuda_count,
                                               &weft_gpu_backend, &weft_compile_only_backend};

weft_driver_functions weft_driver;
static pthread_once_t driver_once = PTHREAD_ONCE_INIT;
static char driver_fault[512];

static void resolve(void *library, const char *symbol, void *function) {
  void *const address = dlsym(library, symbol);
  if (!address)
    (void)snprintf(driver_fault, sizeof driver_fault,
                   "the NVIDIA driver is too old: it lacks %s, which one for CUDA 11.8 has", symbol);
  memcpy(function, &address, sizeof address);
}

static void load_driver(void) {
  void *const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    (void)snprintf(driver_fault, sizeof driver_fault, "no NVIDIA driver is installed (%s)", dlerror());
    return;
  }
  // cuda.h renames some functions to their current versions, so the name is expanded before it is quoted.
#define QUOTE(name) #name
#define RESOLVE(name) resolve(library, QUOTE(name), &weft_driver.name);
  WEFT_DRIVER_FUNCTIONS(RESOLVE)
}

const char *weft_cuda_error_name(CUresult result) {
  const char *name = NULL;
  return weft_driver.cuGetErrorName(result, &name) == CUDA_SUCCESS && name ? name : "a CUDA error";
}

const char *weft_cuda_error_text(CUresult result) {
  const char *text = NULL;
  if (result == CUDA_ERROR_STUB_LIBRARY) return "libcuda.so.1 is the toolkit's stub, not a driver";
  return weft_driver.cuGetErrorString(result, &text) == CUDA_SUCCESS && text ? text : "the driver gives no reason";
}

weft_status weft_cuda_count(weft_error_function set_error, int *count) {
  pthread_once(&driver_once, load_driver);
  if (driver_fault[0]) {
    set_error("%s", driver_fault);
    return WEFT_ERROR_DEVICE;
  }
  CUresult result = weft_driver.cuInit(0);
  if (result == CUDA_SUCCESS) result = weft_driver.cuDeviceGetCount(count);
  if (result == CUDA_SUCCESS && *count == 0) result = CUDA_ERROR_NO_DEVICE;
  if (result == CUDA_SUCCESS) return WEFT_OK;
  *count = 0;
  set_error("the NVIDIA driver offers no GPU: %s (%s)", weft_cuda_error_text(result), weft_cuda_error_name(result));
  return WEFT_ERROR_DEVICE;
}
