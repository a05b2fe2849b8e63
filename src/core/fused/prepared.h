// A prepared kernel, and the steps that make one from a request.
#ifndef WEFT_CORE_FUSED_PREPARED_H
#define WEFT_CORE_FUSED_PREPARED_H

#include "base/text.h"
#include "core/fused/fused.h"
#include "core/fused/mapping.h"
#include "core/fused/ordered.h"
#include "core/fused/schedule.h"

typedef void (*weft_cpu_kernel)(const weft_arguments *arguments, int64_t first, int64_t last, int64_t next,
                                void *scratch);

// The kernel with run-time sizes, for each number of SIMD lanes.
void weft_fallback_4(const weft_arguments *arguments, int64_t first, int64_t last, int64_t next, void *scratch);
void weft_fallback_8(const weft_arguments *arguments, int64_t first, int64_t last, int64_t next, void *scratch);
void weft_fallback_16(const weft_arguments *arguments, int64_t first, int64_t last, int64_t next, void *scratch);

// All fields' tables. The first `constant` values become constants of a specialised kernel.
typedef struct {
  double *values;
  int64_t count, constant;
  int64_t start[WEFT_MAX_FIELDS];
  int64_t size[WEFT_MAX_FIELDS]; // for one probed direction
} weft_tables;

// What a run does for a field besides the kernel.
typedef struct {
  int vector;
  int64_t zeroed_length; // GPU: of a vector that must be zeroed before it is overwritten, else 0
  int target;            // CPU: 1 + that vector's target in the schedule, else 0
  weft_ordered *ordered;
} weft_field_duties;

// What a kernel on the fallback needs in order to become a compiled one.
typedef struct {
  weft_text source; // empty if it stays as it is
  char *label;
  weft_program program; // of those two
  bool single;
  double seconds; // that its runs have taken
  bool is_ordered;
  weft_digest key;
} weft_lazy;

struct weft_fused {
  weft_object object;
  weft_context *context;
  weft_plan plan;
  weft_mapping mapping;
  weft_arguments arguments;
  weft_tables tables;
  void *device_tables;
  weft_field_duties duties[WEFT_MAX_FIELDS];
  weft_compiled *compiled; // NULL for the fallback
  weft_lazy lazy;
  weft_compiled *zeroing;  // GPU
  weft_schedule *schedule; // CPU
  int64_t blocks;          // GPU
  void *scratch;           // on the device
  size_t scratch_bytes;
};

weft_status weft_arrange_ports(weft_request *request);
// Whether it goes through sweeps. A probing sink does so only if its tables match the probed ones axis by axis.
bool weft_port_is_tensor(const weft_port *port);
// Fills in all that does not depend on tables, on the mapping or on how sinks are written.
weft_status weft_make_plan(const weft_request *request, weft_plan *plan);
// The table that a tensor port's sweep along an axis applies, in the stage that interpolates first or in the other.
weft_line_table weft_port_line(const weft_port *port, const weft_field_plan *field, int axis, bool first);
// Also sets where each field's tables lie, and their form.
weft_status weft_make_tables(const weft_request *request, weft_plan *plan, weft_tables *tables);
// Needs the tables.
int weft_count_prefetch_steps(const weft_plan *plan);
// Set-ups and assembly run too seldom to repay a longer compilation.
bool weft_is_hot(const weft_plan *plan);
weft_status weft_make_source(const weft_request *request, const weft_fused *fused, weft_text *source);

// Sets the precision of the arithmetic, and replaces the tables that come with a launch.
weft_status weft_upload_tables(weft_fused *fused, bool single);

// Whether the kernel stays on the fallback for good, in a deterministic job.
bool weft_lazy_is_spared(const weft_fused *fused);
// Takes over the program's source.
weft_status weft_lazy_begin(weft_fused *fused, const weft_program *program, weft_text source);
// Orders the compiled kernel if the next run calls for it.
weft_status weft_lazy_look_ahead(weft_fused *fused);
// Also counts the run, and changes to that kernel if it is ready or worth the wait.
weft_status weft_lazy_before_run(weft_fused *fused);
void weft_lazy_clear(weft_fused *fused);

// How many a CPU kernel can use for so many batches.
int weft_fused_threads(const weft_fused *fused, int64_t batches);
// Grows the scratch of a CPU kernel, should the number of threads have grown.
weft_status weft_reserve_thread_scratch(weft_fused *fused, int threads);

#define WEFT_ENTRY_NAME "weft_fused_entry"

#endif
