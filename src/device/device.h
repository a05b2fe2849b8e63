// What the core asks of a device: memory, compiled kernels, and a way to run them.
#ifndef WEFT_DEVICE_DEVICE_H
#define WEFT_DEVICE_DEVICE_H

#include "base/hash.h"
#include "base/text.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <weft.h>

typedef struct weft_device weft_device;
typedef struct weft_compiled weft_compiled; // a loaded kernel, which the device owns

typedef struct {
  bool is_gpu;
  bool only_compiles;  // "cuda:sm_NN": launches do nothing, and asking for a result is an error
  bool dry_run;        // the same while precompiling, except that results may be read: copies work, on zeroed memory
  int ordinal;         // GPU: the N of "cuda:N"
  int simd_lanes;      // CPU: 8 with AVX-512, else 4
  int multiprocessors; // GPU
  int resident_threads, resident_blocks, registers; // GPU: what one multiprocessor holds
  int shared_bytes;                                 // GPU: the most that one block may ask for
  const char *name;                                 // "cpu", "cuda:N" or "cuda:sm_NN"
  const char *description;                          // the hardware
  const char *target;                               // the instruction set that kernels are compiled for
} weft_device_properties;

// NULL reads WEFT_DEVICE.
weft_status weft_device_open(const char *name, weft_device **device);
// A dry stand-in for a GPU, which plans as that does and has it compile each kernel in the background. Close it before
// any other call on the GPU.
weft_status weft_device_open_rehearsal(weft_device *gpu, weft_device **device);
// Whether this is a GPU that can compile side by side, and whose cache has no note of a job with this description.
bool weft_device_needs_rehearsal(weft_device *device, const char *job);
void weft_device_note_rehearsal(weft_device *device, const char *job);
void weft_device_close(weft_device *device);
const weft_device_properties *weft_device_get_properties(const weft_device *device);
// The CPU threads that a parallel loop should ask for.
int weft_device_threads(const weft_device *device);
void weft_device_log(const weft_device *device, weft_log_level level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void weft_device_set_log(weft_device *device, weft_log_callback callback, void *user);
weft_status weft_device_set_stream(weft_device *device, void *stream);
void *weft_device_get_stream(const weft_device *device);
// The keys of weft_context_set_option and weft_context_get_info.
weft_status weft_device_set_option(weft_device *device, const char *key, const char *value, bool *changed);
weft_status weft_device_get_info(weft_device *device, const char *key, const char **value);
bool weft_device_is_deterministic(const weft_device *device);

// Memory is aligned to 64 bytes at least, and 0 bytes give NULL.
weft_status weft_device_allocate(weft_device *device, size_t bytes, void **pointer);
void weft_device_free(weft_device *device, void *pointer);
// In stream order. Host memory is free for reuse, or holds the result, when the call returns.
weft_status weft_device_copy(weft_device *device, void *to, weft_memory to_memory, const void *from,
                             weft_memory from_memory, size_t bytes);
// Makes a GPU copy this host memory several times as fast, until a call with 0 bytes. It costs about one slow copy.
void weft_device_pin(weft_device *device, void *host, size_t bytes);
weft_status weft_device_zero(weft_device *device, void *pointer, size_t bytes);
// Repeats `word`, of 1, 4 or 8 bytes, `count` times.
weft_status weft_device_fill(weft_device *device, void *pointer, weft_memory memory, size_t count, const void *word,
                             size_t word_bytes);
weft_status weft_device_synchronize(weft_device *device);
// Whether the host can read and write that memory itself.
bool weft_device_is_on_host(const weft_device *device, weft_memory memory);
// Whether kernels can use the pointer: always on a CPU, and on a GPU if it is device, managed or mapped memory.
bool weft_device_can_reach(weft_device *device, const void *pointer);
// Counts the launches, fills and copies on the device so far.
int64_t weft_device_work_count(const weft_device *device);

// One translation unit. It may include <weft/...> and "kernels/...", which are embedded in the library, the standard
// headers that kernels may use, and users' headers. The compiler is given WEFT_JIT_PASS, and WEFT_DEBUG on request.
typedef struct {
  const char *label; // for the log
  const char *source;
  const char *entry; // the one exported function: of default visibility, or extern "C" __global__
  bool has_function; // it calls a user's pointwise function, which a CPU takes as C++ if it is no C
  bool wants_simd;   // that function runs often enough to be worth a second compilation, and a word if it stays scalar
  bool is_cxx;       // a CPU takes it as C++ from the start
} weft_program;

// Finds the program in memory or in the cache, or compiles it. `*compiled` is NULL, with WEFT_OK, when the caller has a
// fallback and should use it: on a CPU whose jit option is off, or is not require with no kernel to be had. An
// error in the source is WEFT_ERROR_COMPILE with the log even then. Each call hashes the source and reads the users'
// headers, so keep the result.
weft_status weft_device_compile(weft_device *device, const weft_program *program, bool has_fallback,
                                weft_compiled **compiled);

// Whether the library's own kernels may start on the fallback, and change to compiled ones later.
bool weft_device_is_lazy(const weft_device *device);
// What is left of that in deterministic mode: sizes alone decide, once and for all, and neither the cache nor the
// clock.
bool weft_device_is_sparing(const weft_device *device);
bool weft_device_precompiles(const weft_device *device);
// The same as weft_device_compile for a kernel in memory or in the cache. Any other is NULL.
weft_status weft_device_find(weft_device *device, const weft_program *program, weft_compiled **compiled);
// Starts on another thread what weft_device_compile would have to do. That call then waits, and reports any fault.
weft_status weft_device_order(weft_device *device, const weft_program *program, weft_digest *key);
bool weft_device_is_compiling(weft_device *device, const weft_digest *key);

// Ends one use that weft_device_compile began, and accepts NULL. The device keeps the kernel for the next use, until
// its options change.
void weft_device_release_kernel(weft_device *device, weft_compiled *kernel);

// Appends the source and the text of each of the users' headers that it includes.
weft_status weft_device_gather(weft_device *device, const char *source, weft_text *all);

// CPU: the entry's address. The caller knows its type, and calls it from its own parallel loop.
typedef void (*weft_entry)(void);
weft_entry weft_compiled_entry(const weft_compiled *compiled);

// GPU: the entry takes one struct by value.
typedef struct {
  int64_t blocks;
  int threads[2];
  int shared_bytes; // dynamic
  bool overlaps;    // it may start before the last launch has ended, and waits for that itself
} weft_grid;

weft_status weft_device_launch(weft_device *device, weft_compiled *compiled, const weft_grid *grid,
                               const void *arguments);
// Both are estimates on a device that only compiles.
int weft_compiled_static_shared_bytes(const weft_compiled *compiled);
// The blocks that one multiprocessor holds at once; 0 if the kernel cannot run with such blocks.
weft_status weft_device_occupancy(weft_device *device, weft_compiled *compiled, int threads, int shared_bytes,
                                  int *blocks);

#endif
