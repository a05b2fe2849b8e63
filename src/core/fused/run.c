// Running a prepared kernel.
#include "base/error.h"
#include "core/fused/prepared.h"

// Whole pages keep one thread's hardware prefetches out of the next one's scratch.
enum { PAGE_BYTES = 4096 };

static size_t thread_scratch_bytes(const weft_fused *fused) {
  const size_t bytes = (size_t)fused->plan.scratch * (size_t)fused->mapping.lanes * sizeof(double);
  return (bytes / PAGE_BYTES + 2) * PAGE_BYTES;
}

weft_status weft_reserve_thread_scratch(weft_fused *fused, int threads) {
  const size_t bytes = (size_t)threads * thread_scratch_bytes(fused);
  if (bytes <= fused->scratch_bytes) return WEFT_OK;
  void *grown = NULL;
  WEFT_TRY(weft_device_allocate(fused->context->device, bytes, &grown));
  weft_device_free(fused->context->device, fused->scratch);
  fused->scratch = grown;
  fused->scratch_bytes = bytes;
  return WEFT_OK;
}

static void run_batches(void *user, int thread, int64_t first, int64_t last, int64_t next) {
  const weft_fused *const fused = user;
  const weft_cpu_kernel fallback = fused->mapping.lanes == 8 ? weft_fallback_8 : weft_fallback_4;
  const weft_cpu_kernel kernel = fused->compiled ? (weft_cpu_kernel)weft_compiled_entry(fused->compiled) : fallback;
  kernel(&fused->arguments, first, last, next, (char *)fused->scratch + (size_t)thread * thread_scratch_bytes(fused));
}

static weft_status run_on_cpu(weft_fused *fused, const weft_call *call) {
  const int threads = weft_schedule_threads(fused->schedule, weft_device_threads(fused->context->device));
  WEFT_TRY(weft_reserve_thread_scratch(fused, threads));
  if (threads == 1 && !fused->context->deterministic)
    weft_schedule_run_in_order(fused->schedule, call, run_batches, fused);
  else weft_schedule_run(fused->schedule, threads, call, run_batches, fused);
  return WEFT_OK;
}

static weft_status launch(weft_fused *fused, int64_t blocks, bool overlaps) {
  const weft_grid grid = {.blocks = blocks,
                          .threads = {fused->mapping.lanes, fused->mapping.team},
                          .shared_bytes = fused->mapping.shared_bytes,
                          .overlaps = overlaps};
  return weft_device_launch(fused->context->device, fused->compiled, &grid, &fused->arguments);
}

// A kernel with one thread for an element has too few of them to zero at the memory's speed.
static bool zeroes_itself(const weft_fused *fused) { return fused->mapping.team > 1; }

static weft_status zero(weft_fused *fused, double *vector, int64_t length) {
  if (!zeroes_itself(fused)) return weft_device_zero(fused->context->device, vector, (size_t)length * sizeof(double));
  fused->arguments.zeroed = vector;
  fused->arguments.zeroed_length = length;
  const weft_status status = launch(fused, (length + WEFT_ZEROED_SHARE - 1) / WEFT_ZEROED_SHARE, false);
  fused->arguments.zeroed = NULL;
  return status;
}

static weft_status run_on_gpu(weft_fused *fused, bool follows_zeroing) {
  if (fused->blocks == 0) return WEFT_OK;
  WEFT_TRY(launch(fused, fused->blocks, follows_zeroing));
  for (int f = fused->plan.sources; f < fused->plan.sources + fused->plan.sinks; f++)
    if (fused->duties[f].ordered)
      WEFT_TRY(weft_ordered_finish(fused->duties[f].ordered, fused->arguments.fields[f].data));
  return WEFT_OK;
}

weft_status weft_fused_run(weft_fused *fused, const weft_call *call) {
  weft_arguments *const arguments = &fused->arguments;
  arguments->add = call->add;
  arguments->parameters = call->parameters;
  arguments->probe_row = call->probe_row;
  arguments->probe_choice = call->probe_choice;
  bool follows_zeroing = false;
  for (int f = 0; f < fused->plan.sources + fused->plan.sinks; f++) {
    const weft_field_duties *const duties = &fused->duties[f];
    weft_field_arguments *const vector = &arguments->fields[f];
    const int direction = f < fused->plan.sources ? 0 : call->probe_direction;
    vector->data = call->vectors[duties->vector];
    if (fused->device_tables)
      vector->tables = fused->device_tables + fused->tables.start[f] + direction * fused->tables.size[f];
    if (call->add || duties->zeroed_length == 0) continue;
    WEFT_TRY(zero(fused, vector->data, duties->zeroed_length));
    follows_zeroing = zeroes_itself(fused);
  }
  return fused->schedule ? run_on_cpu(fused, call) : run_on_gpu(fused, follows_zeroing);
}
