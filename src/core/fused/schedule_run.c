// Hands a schedule's chunks to threads.
#include "base/threads.h"
#include "core/fused/schedule.h"

#include <omp.h>
#include <sched.h>
#include <string.h>

int weft_schedule_threads(const weft_schedule *schedule, int64_t points, int threads) {
  if (points < WEFT_LEAST_TEAM_WORK) return 1;
  return schedule->plain.count < threads ? schedule->plain.count : threads;
}

static void zero_runs(const weft_chunk_order *order, const weft_chunk *chunk, const weft_schedule_job *job) {
  for (int64_t r = 0; r < chunk->run_count && job->zeroes; r++) {
    const weft_zero_run *const run = &order->runs[chunk->first_run + r];
    const size_t bytes = job->targets[run->target].entry_bytes;
    if (run->count) memset(job->targets[run->target].data + (size_t)run->start * bytes, 0, (size_t)run->count * bytes);
  }
}

// `next` is the place of the chunk that this thread will take then, if it knows.
static void run_batches(const weft_chunk_order *order, const weft_chunk *chunk, int next, int thread,
                        const weft_schedule_job *job) {
  const int64_t first = chunk->first_batch > job->first_batch ? chunk->first_batch : job->first_batch;
  const int64_t end = chunk->end_batch < job->end_batch ? chunk->end_batch : job->end_batch;
  if (first < end)
    job->task(job->user, thread, first, end, next < order->count ? order->chunks[next].first_batch : end - 1);
}

// Gives the seconds that it waited.
static double await_chunk(const weft_schedule *schedule, int place) {
  double waited = 0;
  while (atomic_load_explicit(&schedule->coloured.chunks[place].finished, memory_order_acquire) != schedule->round) {
    const double start = omp_get_wtime();
    sched_yield();
    waited += omp_get_wtime() - start;
  }
  return waited;
}

// Chunks are handed out in order, so the earliest unfinished one is always running, however few the threads.
// Gives the seconds that this thread has worked.
static double take_chunks(weft_schedule *schedule, atomic_int *untaken, const weft_schedule_job *job) {
  const weft_chunk_order *const order = &schedule->coloured;
  const int threads = omp_get_num_threads();
  double worked = 0;
  int awaited = 0; // of the leading chunks
  for (int place = atomic_fetch_add(untaken, 1), next = 0; place < order->count; place = next) {
    weft_chunk *const chunk = &order->chunks[place];
    // A thread takes its next chunk early in order to prefetch it, except at the start and near the end, where that
    // would keep others idle.
    const bool early = place >= order->leading + threads && place + 3 * threads < order->count;
    if (early) next = atomic_fetch_add(untaken, 1);
    const double start = omp_get_wtime();
    zero_runs(order, chunk, job);
    for (; place >= order->leading && awaited < order->leading; awaited++) worked -= await_chunk(schedule, awaited);
    for (int w = 0; w < chunk->wait_count; w++) worked -= await_chunk(schedule, chunk->waits[w]);
    run_batches(order, chunk, early ? next : order->count, omp_get_thread_num(), job);
    worked += omp_get_wtime() - start;
    atomic_store_explicit(&chunk->finished, schedule->round, memory_order_release);
    if (!early) next = atomic_fetch_add(untaken, 1);
  }
  return worked;
}

void weft_schedule_run(weft_schedule *schedule, const weft_schedule_job *job) {
  if (job->threads == 1 && job->any_order) {
    for (int place = 0; place < schedule->plain.count; place++) {
      zero_runs(&schedule->plain, &schedule->plain.chunks[place], job);
      run_batches(&schedule->plain, &schedule->plain.chunks[place], place + 1, 0, job);
    }
    return;
  }
  const bool has_team = job->threads > 1 && weft_is_worth_a_team(job->points);
  const double start = omp_get_wtime();
  schedule->round++;
  atomic_int untaken = 0;
  double worked = 0;
#pragma omp parallel num_threads(job->threads) if (has_team) reduction(+ : worked)
  worked += take_chunks(schedule, &untaken, job);
  // A first run may have had to start the threads.
  if (has_team && schedule->round > 1) weft_record_team_run(omp_get_wtime() - start, worked);
}
