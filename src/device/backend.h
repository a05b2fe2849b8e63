// What a kind of device provides. The CUDA module sees these structs too, and can call nothing in the library except
// through them.
#ifndef WEFT_DEVICE_BACKEND_H
#define WEFT_DEVICE_BACKEND_H

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "base/words.h"
#include "device/device.h"
#include "device/embedded.h"
#include "device/options.h"

typedef __attribute__((format(printf, 1, 2))) void (*weft_error_function)(const char *format, ...);
typedef __attribute__((format(printf, 3, 4))) void (*weft_log_function)(const weft_device *device, weft_log_level level,
                                                                        const char *format, ...);

struct weft_compiled {
  weft_compiled *next;
  weft_digest key; // empty if no later search may find it
  int users;
  bool is_idle; // it has had no user since the last change of options
  void *object; // from dlopen, or a CUmodule
  union {
    weft_entry entry; // CPU
    void *function;   // GPU
  };
  int most_threads, static_shared_bytes;
  int granted_shared_bytes; // the dynamic shared memory that the driver allows it so far
};

typedef struct {
  const weft_program *program;
  const weft_embedded_file *headers;
  const char *target_flags; // the start of `flags`
  weft_words flags;
} weft_build;

// Sizes are never 0, and copies and fills always touch device memory.
typedef struct {
  // `number` is a GPU's ordinal, or the architecture of a device that only compiles.
  weft_status (*open)(weft_device *device, int number);
  void (*close)(weft_device *device);

  weft_status (*allocate)(weft_device *device, size_t bytes, void **pointer);
  void (*free)(weft_device *device, void *pointer);

  // Both fail with WEFT_ERROR_COMPILE if the program is at fault, and WEFT_ERROR_UNSUPPORTED if the machine is.
  weft_status (*build)(weft_device *device, const weft_build *build, weft_text *object);
  weft_status (*load)(weft_device *device, const weft_program *program, const weft_text *object,
                      weft_compiled *compiled);
  void (*unload)(weft_device *device, weft_compiled *compiled);

  // GPUs only.
  weft_status (*copy)(weft_device *device, void *to, weft_memory to_memory, const void *from, weft_memory from_memory,
                      size_t bytes);
  weft_status (*fill)(weft_device *device, void *pointer, size_t count, const void *word, size_t word_bytes);
  void (*pin)(weft_device *device, void *host, size_t bytes); // or NULL
  weft_status (*synchronize)(weft_device *device);
  bool (*can_reach)(weft_device *device, const void *pointer);
  weft_status (*launch)(weft_device *device, weft_compiled *compiled, const weft_grid *grid, const void *arguments);
  weft_status (*occupancy)(weft_device *device, weft_compiled *compiled, int threads, int shared_bytes, int *blocks);
} weft_backend;

typedef struct weft_background weft_background;

struct weft_device {
  const weft_backend *backend; // NULL until it has opened
  weft_error_function set_error;
  weft_log_function log;

  // Filled in by the back end's open.
  weft_device_properties properties;
  char name[32], description[256], target[32];
  char flags[512];         // the compiler's
  char platform[128];      // what else a cached kernel depends on
  char toolchain[128];     // GPU
  char foreign_flags[512]; // those of a CPU that is precompiled for, if this one cannot run its kernels
  bool can_overlap;        // launches
  void *cuda_context;

  weft_options options;
  bool precompiles;
  weft_log_callback log_callback;
  void *log_user;
  void *stream;
  weft_compiled *kernels;
  weft_text answer; // of the latest weft_device_get_info
  int64_t work_count;
  unsigned large_allocations;
  bool warned_of_cache;
  char *compiler_fault; // why the C compiler is of no use, once that is known
  weft_background *background;
  weft_device *rehearses_for; // lends its options, and is given the kernels to compile
};

// Unloads the kernels that have had no user since the last call.
void weft_unload_idle_kernels(weft_device *device);

// Waits for the kernels that were ordered and never used, and puts them into the cache.
void weft_finish_orders(weft_device *device);

// Finds the CUDA module, or its helper.
bool weft_find_cuda_file(const char *name, weft_path *path);

// The CUDA module's one symbol, weft_cuda_module.
typedef struct {
  // The module and the library must come from one build.
  int version;
  size_t device_bytes;
  weft_status (*count)(weft_error_function set_error, int *count);
  const weft_backend *gpu, *compile_only;
} weft_module;

#define WEFT_MODULE_VERSION (10000 * WEFT_VERSION_MAJOR + 100 * WEFT_VERSION_MINOR + WEFT_VERSION_PATCH)

#endif
