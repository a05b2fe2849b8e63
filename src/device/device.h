// What the core asks of a device: memory, compiled kernels, and a way to run them.
#ifndef WEFT_DEVICE_DEVICE_H
#define WEFT_DEVICE_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <weft.h>

typedef struct weft_device weft_device;
typedef struct weft_compiled weft_compiled; // a loaded kernel; the device owns it until it closes

typedef struct {
  bool is_gpu;
  int simd_lanes;          // CPU: 8 with AVX-512, else 4
  int multiprocessors;     // GPU
  int shared_bytes;        // GPU: the most that one block may ask for
  const char *name;        // "cpu" or "cuda:N"
  const char *description; // the hardware
  const char *target;      // the instruction set that kernels are compiled for
} weft_device_properties;

weft_status weft_device_open(const char *name, weft_device **device);
void weft_device_close(weft_device *device);
const weft_device_properties *weft_device_get_properties(const weft_device *device);
// The CPU threads that a parallel loop should ask for.
int weft_device_threads(const weft_device *device);
void weft_device_log(const weft_device *device, weft_log_level level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Memory is aligned to 64 bytes at least, and 0 bytes give NULL.
weft_status weft_device_allocate(weft_device *device, size_t bytes, void **pointer);
void weft_device_free(weft_device *device, void *pointer);
// In stream order. Host memory is free for reuse, or holds the result, when the call returns.
weft_status weft_device_copy(weft_device *device, void *to, weft_memory to_memory, const void *from,
                             weft_memory from_memory, size_t bytes);
weft_status weft_device_zero(weft_device *device, void *pointer, size_t bytes);
weft_status weft_device_synchronize(weft_device *device);

// One translation unit. It may include <weft/...> and "kernels/...", which are embedded in the library, the standard
// headers that kernels may use, and users' headers. The compiler is given WEFT_JIT_PASS, and WEFT_DEBUG on request.
typedef struct {
  const char *label; // for the log
  const char *source;
  const char *entry; // the one exported function
} weft_program;

// Finds the program in memory or in the cache, or compiles it. `*compiled` is NULL, with WEFT_OK, when the caller has a
// fallback and should use it: on a CPU whose jit option is off, or is auto or cache-only with no kernel to be had. An
// error in the source is WEFT_ERROR_COMPILE with the log even then.
weft_status weft_device_compile(weft_device *device, const weft_program *program, bool has_fallback,
                                weft_compiled **compiled);

// CPU: the entry's address. The caller knows its type, and calls it from its own parallel loop.
typedef void (*weft_entry)(void);
weft_entry weft_compiled_entry(const weft_compiled *compiled);

// GPU: the entry takes one struct by value.
typedef struct {
  int64_t blocks;
  int threads[2];
  int shared_bytes; // dynamic
} weft_grid;

weft_status weft_device_launch(weft_device *device, weft_compiled *compiled, const weft_grid *grid,
                               const void *arguments);

#endif
