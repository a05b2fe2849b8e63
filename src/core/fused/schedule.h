// Running a kernel's batches on CPU threads, without atomic sums.
//
// Batches form chunks, which are coloured so that chunks of a colour share no entry of a sink. Threads take chunks in
// the order of their colours, and a chunk waits only for earlier ones with which it shares an entry. Every entry is
// thus summed in one order, whatever the number of threads. The chunk that reaches an entry first also zeroes it.
#ifndef WEFT_CORE_FUSED_SCHEDULE_H
#define WEFT_CORE_FUSED_SCHEDULE_H

#include "core/fused/fused.h"

typedef struct weft_schedule weft_schedule;

// Plans for the sinks that `plan` marks as shared, and takes over the zeroing of their vectors.
weft_status weft_schedule_create(const weft_request *request, const weft_plan *plan, int lanes,
                                 weft_schedule **schedule);
void weft_schedule_destroy(weft_schedule *schedule);
// How many of `threads` a run can use. On busy cores it may use one all the same, which changes no bit.
int weft_schedule_threads(const weft_schedule *schedule, int threads);

// Runs the batches from `first` up to `last`. The thread will go on with batch `next`.
typedef void (*weft_batch_task)(void *user, int thread, int64_t first, int64_t last, int64_t next);
// One thread is faster in the order of the elements, which gives other bits than weft_schedule_run.
void weft_schedule_run_in_order(const weft_schedule *schedule, const weft_call *call, weft_batch_task task, void *user);
void weft_schedule_run(weft_schedule *schedule, int threads, const weft_call *call, weft_batch_task task, void *user);

#endif
