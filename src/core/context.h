// The context, and the staging of spans onto its device.
#ifndef WEFT_CORE_CONTEXT_H
#define WEFT_CORE_CONTEXT_H

#include "base/object.h"
#include "device/device.h"

typedef struct weft_allocation weft_allocation;
typedef struct weft_staging weft_staging;
typedef struct weft_user_kernels weft_user_kernels;

struct weft_context {
  weft_object object;
  weft_device *device;
  bool deterministic;
  // Grows whenever an option changes what kernels are built, so that prepared work knows that it is stale.
  int64_t options_version;
  // In device memory: kernels store a pointwise function's non-zero result here.
  int *function_status;
  weft_staging *staging;
  // From weft_object_create: the context releases it, so it must not retain the context.
  weft_user_kernels *user_kernels;
  weft_allocation *allocations; // what weft_allocate has handed out
  // For lazy compilation: what all its runs so far would take on the fallback, and whether that calls for a compiler.
  double fallback_seconds;
  bool is_large_job;
  struct {
    int (*callback)(void *user);
    void *user;
    long next_time;
  } interrupt;
};

// A context on weft_device_open_rehearsal.
weft_status weft_context_create_rehearsal(const weft_context *gpu, weft_context **context);

// Reports and resets function_status. On a GPU it waits for the stream.
weft_status weft_check_function_status(weft_context *context);
// Fails if the caller wants the work to stop.
weft_status weft_check_interrupt(weft_context *context);
void weft_free_allocations(weft_context *context);
void weft_free_staging(weft_context *context);

size_t weft_type_bytes(weft_type type);
static inline weft_type weft_real_type(bool single) { return single ? WEFT_FLOAT32 : WEFT_FLOAT64; }
static inline size_t weft_real_bytes(bool single) { return single ? sizeof(float) : sizeof(double); }
static inline size_t weft_span_bytes(weft_span span) { return (size_t)span.length * weft_type_bytes(span.type); }
// The address of an entry in an array of floats or doubles.
static inline void *weft_real_at(void *data, bool single, int64_t entry) {
  return (char *)data + entry * (int64_t)weft_real_bytes(single);
}
// Reads the value of an option "precision".
weft_status weft_parse_precision(const char *value, bool *single);
bool weft_spans_overlap(weft_span a, weft_span b);
// Checks a span's type, length, memory and data. `role` names it in the message.
weft_status weft_check_span(weft_span span, weft_type type, int64_t length, const char *role);

// Checks that kernels can use a span that claims to be in device memory.
weft_status weft_check_reach(weft_context *context, weft_span span);

enum { WEFT_READS = 1, WEFT_WRITES = 2 };

// A public call brackets its use of spans:
//   const int mark = weft_stage_begin(context);
//   return weft_stage_end(context, mark, work_that_calls_weft_stage());
// Brackets nest, and their buffers are kept for later calls.
int weft_stage_begin(weft_context *context);
// Gives the span's address on the device. Within a bracket, the same host span always gives the same address.
weft_status weft_stage(weft_context *context, weft_span span, int access, void **pointer);
// Copies written spans back if `status` is WEFT_OK. Where the work is known to be over (on a CPU, or after a copy back)
// it also reports and resets function_status. With device spans only, on a GPU, it calls no driver function.
weft_status weft_stage_end(weft_context *context, int mark, weft_status status);

// Whether this job fills the cache for others, as under `weft precompile`.
static inline bool weft_context_precompiles(const weft_context *context) {
  return weft_device_precompiles(context->device);
}
static inline int weft_context_threads(const weft_context *context) { return weft_device_threads(context->device); }

#endif
