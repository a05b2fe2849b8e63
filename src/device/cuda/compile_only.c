// "cuda:sm_NN": plans and compiles as that GPU would, and runs nothing. Its memory is never read or written.
#include "device/cuda/module.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Only the size of spilled scratch depends on the first, and no kernel's code.
enum { MULTIPROCESSORS = 132, BLOCK_THREADS = 1024 };

static weft_status open_device(weft_device *device, int architecture) {
  device->properties.is_gpu = device->properties.only_compiles = true;
  device->properties.multiprocessors = MULTIPROCESSORS;
  weft_assume_limits(architecture, &device->properties);
  (void)snprintf(device->name, sizeof device->name, "cuda:sm_%d", architecture);
  (void)snprintf(device->description, sizeof device->description, "no GPU, compiling only");
  return weft_nvrtc_open(device, architecture);
}

static weft_status allocate(weft_device *device, size_t bytes, void **pointer) {
  if (posix_memalign(pointer, 64, bytes) == 0) return WEFT_OK;
  return WEFT_CUDA_FAIL(device, WEFT_ERROR_MEMORY, "out of memory: %zu bytes on the host", bytes);
}

static void release(weft_device *device, void *pointer) {
  (void)device;
  free(pointer);
}

static weft_status refuse_results(weft_device *device) {
  return WEFT_CUDA_FAIL(device, WEFT_ERROR_DEVICE, "%s only compiles kernels, and has no results", device->name);
}

static weft_status copy(weft_device *device, void *to, weft_memory to_memory, const void *from, weft_memory from_memory,
                        size_t bytes) {
  (void)to, (void)from, (void)from_memory, (void)bytes;
  return to_memory == WEFT_MEMORY_HOST ? refuse_results(device) : WEFT_OK;
}

static weft_status fill(weft_device *device, void *pointer, size_t count, const void *word, size_t word_bytes) {
  (void)device, (void)pointer, (void)count, (void)word, (void)word_bytes;
  return WEFT_OK;
}

static bool can_reach(weft_device *device, const void *pointer) {
  (void)device, (void)pointer;
  return true;
}

static weft_status load(weft_device *device, const weft_program *program, const weft_text *object,
                        weft_compiled *compiled) {
  compiled->most_threads = BLOCK_THREADS;
  // The object's table of symbols has the name with its terminator.
  if (memmem(object->data, object->length, program->entry, strlen(program->entry) + 1)) return WEFT_OK;
  return WEFT_CUDA_FAIL(device, WEFT_ERROR_COMPILE, "it exports no function %s", program->entry);
}

static void unload(weft_device *device, weft_compiled *compiled) { (void)device, (void)compiled; }

static weft_status launch(weft_device *device, weft_compiled *compiled, const weft_grid *grid, const void *arguments) {
  (void)device, (void)compiled, (void)grid, (void)arguments;
  return WEFT_OK;
}

static weft_status occupancy(weft_device *device, weft_compiled *compiled, int threads, int shared_bytes, int *blocks) {
  (void)compiled;
  *blocks = device->properties.resident_threads / threads;
  if (*blocks > device->properties.resident_blocks) *blocks = device->properties.resident_blocks;
  if (*blocks * shared_bytes > device->properties.shared_bytes)
    *blocks = device->properties.shared_bytes / shared_bytes;
  return WEFT_OK;
}

const weft_backend weft_compile_only_backend = {.open = open_device,
                                                .allocate = allocate,
                                                .free = release,
                                                .build = weft_nvrtc_build,
                                                .load = load,
                                                .unload = unload,
                                                .copy = copy,
                                                .fill = fill,
                                                .synchronize = refuse_results,
                                                .can_reach = can_reach,
                                                .launch = launch,
                                                .occupancy = occupancy};
