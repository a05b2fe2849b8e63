// Running a kernel's batches on CPU threads, without atomic sums.
//
// Batches form chunks, which are coloured so that chunks of a colour share no entry of a sink. Threads take chunks in
// the order of their colours, and a chunk waits only for earlier ones with which it shares an entry. Every entry is
// thus summed in one order, whatever the number of threads. Each chunk also has runs of entries to zero, which no
// earlier one has reached.
#ifndef WEFT_CORE_FUSED_SCHEDULE_H
#define WEFT_CORE_FUSED_SCHEDULE_H

#include "core/restriction.h"
#include "kernels/fused/plan.h"

#include <stdatomic.h>

// A restriction through which a kernel writes a vector that needs zeroing. Those of one vector have the same target,
// and targets are counted from 0.
typedef struct {
  const weft_restriction *restriction;
  int target;
} weft_scheduled_sink;

typedef struct {
  int64_t start, count;
  int target;
} weft_zero_run;

typedef struct {
  int64_t first_batch, end_batch;
  int *waits; // places of earlier chunks
  int wait_count, wait_capacity;
  int64_t first_run, run_count;
  atomic_uint finished; // the latest round in which it did
} weft_chunk;

typedef struct {
  int count;
  int leading; // chunks without batches, which zero what the others cannot, and for which they all wait
  weft_chunk *chunks;
  weft_zero_run *runs;
} weft_chunk_order;

// A handle, which kernels with the same sinks share.
typedef struct {
  weft_object object;
  weft_chunk_order coloured;
  weft_chunk_order plain; // that of the elements: faster for one thread, but with other bits
  unsigned round;
} weft_schedule;

// Without sinks, `element_size` gives the values that an element writes.
weft_status weft_schedule_create(int64_t elements, int lanes, int element_size, int count,
                                 const weft_scheduled_sink *sinks, weft_schedule **schedule);

// Runs the batches from `first` up to `end`. The thread will go on with batch `next`.
typedef void (*weft_batch_task)(void *user, int thread, int64_t first, int64_t end, int64_t next);

typedef struct {
  weft_batch_task task;
  void *user;
  int64_t first_batch, end_batch;
  int64_t points; // of those batches
  int threads;
  bool any_order; // the bits may depend on the number of threads
  bool zeroes;
  struct {
    char *data;
    size_t entry_bytes;
  } targets[WEFT_MAX_FIELDS];
} weft_schedule_job;

// How many of `threads` a run of so many points can use. On busy cores it may use one all the same, which changes no
// bit.
int weft_schedule_threads(const weft_schedule *schedule, int64_t points, int threads);
void weft_schedule_run(weft_schedule *schedule, const weft_schedule_job *job);

#endif
