#include "core/fused/schedule.h"

#include "base/error.h"
#include "base/threads.h"

#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

// A chunk's size follows from the mesh alone: enough chunks for many threads, each worth the cost of handing it out.
enum { WANTED_CHUNKS = 256, MIN_CHUNK_POINTS = 2048, MAX_CHUNK_POINTS = 65536 };
// Past the last colour, chunks that share it simply wait for each other.
enum { COLOURS = 32 };
// Zeroing in the first chunk pays only if the entries come in runs of about this length.
enum { SHORTEST_MEAN_RUN = 8 };

// A vector that shared sinks add into.
typedef struct {
  int vector;
  int64_t length;
  uint32_t *marks; // one for each entry, while planning
  bool zeroed_whole;
} target;

typedef struct {
  int64_t start, count;
  int vector;
} zero_run;

typedef struct {
  int64_t first_batch;
  int *waits; // places of earlier chunks
  int wait_count, wait_capacity;
  int64_t first_run, run_count;
  atomic_uint finished; // the latest round in which it did
} chunk;

struct weft_schedule {
  int64_t points, batches, chunk_batches;
  int count;
  chunk *chunks; // in running order
  int target_count;
  target targets[WEFT_MAX_FIELDS];
  zero_run *runs;
  int64_t *reaches; // of the chunks in their own order: the end of the first target's entries that each writes
  unsigned round;
};

typedef struct {
  const weft_request *request;
  const weft_plan *plan;
  weft_schedule *schedule;
  int lanes;
  uint32_t **marks; // where the current chunk's entries have theirs
  int64_t mark_count;
} planner;

static target *target_of(weft_schedule *schedule, int vector) {
  for (int t = 0; t < schedule->target_count; t++)
    if (schedule->targets[t].vector == vector) return &schedule->targets[t];
  return NULL;
}

static weft_status find_targets(planner *p) {
  int64_t element_entries = 0;
  for (int f = p->plan->sources; f < p->plan->sources + p->plan->sinks; f++) {
    const weft_port *const port = &p->request->ports[f];
    if (!p->plan->fields[f].shared) continue;
    element_entries += (int64_t)port->restriction->nodes * port->restriction->components;
    if (target_of(p->schedule, port->vector)) continue;
    target *const added = &p->schedule->targets[p->schedule->target_count++];
    *added = (target){.vector = port->vector, .length = port->restriction->length};
    WEFT_TRY(WEFT_NEW(added->marks, added->length));
  }
  return WEFT_NEW(p->marks, p->schedule->chunk_batches * p->lanes * element_entries);
}

static void list_marks(planner *p, int64_t first_batch) {
  const int64_t first = first_batch * p->lanes, end = first + p->schedule->chunk_batches * p->lanes;
  const int64_t last = end < p->request->elements ? end : p->request->elements;
  uint32_t **next = p->marks;
  for (int f = p->plan->sources; f < p->plan->sources + p->plan->sinks; f++) {
    if (!p->plan->fields[f].shared) continue;
    const weft_restriction *const restriction = p->request->ports[f].restriction;
    for (int c = 0; c < restriction->components; c++) {
      uint32_t *const marks =
          target_of(p->schedule, p->request->ports[f].vector)->marks + c * restriction->component_stride;
      for (int64_t e = first; e < last; e++) {
        for (int n = 0; n < restriction->nodes; n++) {
          const int64_t entry = weft_restriction_entry(restriction, e, n);
          if (entry >= 0) *next++ = marks + entry;
        }
      }
    }
  }
  p->mark_count = next - p->marks;
}

static int64_t reach_of_marks(const planner *p) {
  const target *const t = &p->schedule->targets[0];
  if (p->schedule->target_count != 1) return t->length;
  int64_t reach = 0;
  for (int64_t m = 0; m < p->mark_count; m++)
    if (p->marks[m] - t->marks >= reach) reach = p->marks[m] - t->marks + 1;
  return reach;
}

// Marks are the sets of colours that have reached each entry.
static weft_status order_by_colour(planner *p) {
  weft_schedule *const schedule = p->schedule;
  unsigned char *colours = NULL;
  WEFT_TRY(WEFT_NEW(colours, schedule->count));
  for (int c = 0; c < schedule->count; c++) {
    list_marks(p, c * schedule->chunk_batches);
    schedule->reaches[c] = reach_of_marks(p);
    uint32_t taken = 0;
    for (int64_t m = 0; m < p->mark_count; m++) taken |= *p->marks[m];
    while (colours[c] < COLOURS - 1 && (taken >> colours[c] & 1)) colours[c]++;
    for (int64_t m = 0; m < p->mark_count; m++) *p->marks[m] |= UINT32_C(1) << colours[c];
  }
  int place = 0;
  for (int colour = 0; colour < COLOURS; colour++)
    for (int c = 0; c < schedule->count; c++)
      if (colours[c] == colour) schedule->chunks[place++].first_batch = c * schedule->chunk_batches;
  free(colours);
  return WEFT_OK;
}

static weft_status add_wait(chunk *later, int place) {
  if (later->wait_count > 0 && later->waits[later->wait_count - 1] == place) return WEFT_OK;
  if (later->wait_count == later->wait_capacity) {
    int *const grown = realloc(later->waits, (2 * (size_t)later->wait_capacity + 8) * sizeof *grown);
    if (!grown) return WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory for the order of chunks");
    later->waits = grown;
    later->wait_capacity = 2 * later->wait_capacity + 8;
  }
  later->waits[later->wait_count++] = place;
  return WEFT_OK;
}

// Going backwards, a mark is 1 + the place of the next chunk to reach its entry, and so ends as that of the first.
static weft_status link_chunks(planner *p) {
  weft_schedule *const schedule = p->schedule;
  for (int t = 0; t < schedule->target_count; t++)
    memset(schedule->targets[t].marks, 0, (size_t)schedule->targets[t].length * sizeof(uint32_t));
  for (int place = schedule->count - 1; place >= 0; place--) {
    list_marks(p, schedule->chunks[place].first_batch);
    const uint32_t own = (uint32_t)place + 1;
    for (int64_t m = 0; m < p->mark_count; m++) {
      const uint32_t next = *p->marks[m];
      if (next > own) WEFT_TRY(add_wait(&schedule->chunks[next - 1], place));
      *p->marks[m] = own;
    }
  }
  return WEFT_OK;
}

// The end of the run of entries from `start` that one chunk zeroes. Entries that none reaches join their neighbours.
static int64_t end_of_run(const target *t, int64_t start, int *place) {
  uint32_t mark = 0;
  int64_t end = start;
  for (; end < t->length && (mark == 0 || t->marks[end] == 0 || t->marks[end] == mark); end++)
    if (mark == 0) mark = t->marks[end];
  *place = mark > 0 ? (int)mark - 1 : 0;
  return end;
}

// Counts each chunk's runs, and stores them too if there is room for them yet.
static int64_t visit_runs(weft_schedule *schedule, const target *t, bool counting_only) {
  int64_t runs = 0;
  for (int64_t start = 0, end = 0; start < t->length; start = end, runs++) {
    int place = 0;
    end = end_of_run(t, start, &place);
    if (counting_only) continue;
    chunk *const first = &schedule->chunks[place];
    if (schedule->runs) schedule->runs[first->first_run + first->run_count] = (zero_run){start, end - start, t->vector};
    first->run_count++;
  }
  return runs;
}

static weft_status plan_zeroing(weft_schedule *schedule) {
  int64_t total = 0;
  for (target *t = schedule->targets; t < schedule->targets + schedule->target_count; t++) {
    t->zeroed_whole = schedule->count == 0 || visit_runs(schedule, t, true) > t->length / SHORTEST_MEAN_RUN;
    if (!t->zeroed_whole) visit_runs(schedule, t, false);
  }
  for (chunk *c = schedule->chunks; c < schedule->chunks + schedule->count; c++) {
    c->first_run = total;
    total += c->run_count;
    c->run_count = 0;
  }
  WEFT_TRY(WEFT_NEW(schedule->runs, total));
  for (const target *t = schedule->targets; t < schedule->targets + schedule->target_count; t++)
    if (!t->zeroed_whole) visit_runs(schedule, t, false);
  return WEFT_OK;
}

static weft_status plan_schedule(planner *p) {
  weft_schedule *const schedule = p->schedule;
  const int64_t batch_points = (int64_t)p->lanes * p->plan->points * p->plan->passes;
  schedule->batches = (p->request->elements + p->lanes - 1) / p->lanes;
  schedule->points = schedule->batches * batch_points;
  int64_t points = schedule->points / WANTED_CHUNKS;
  points = points < MIN_CHUNK_POINTS ? MIN_CHUNK_POINTS : points > MAX_CHUNK_POINTS ? MAX_CHUNK_POINTS : points;
  schedule->chunk_batches = (points + batch_points - 1) / batch_points;
  const int count = (int)((schedule->batches + schedule->chunk_batches - 1) / schedule->chunk_batches);
  WEFT_TRY(WEFT_NEW(schedule->chunks, count));
  schedule->count = count;
  WEFT_TRY(WEFT_NEW(schedule->reaches, count));
  WEFT_TRY(find_targets(p));
  WEFT_TRY(order_by_colour(p));
  WEFT_TRY(link_chunks(p));
  return plan_zeroing(schedule);
}

weft_status weft_schedule_create(const weft_request *request, const weft_plan *plan, int lanes,
                                 weft_schedule **schedule) {
  WEFT_TRY(WEFT_NEW(*schedule, 1));
  planner p = {.request = request, .plan = plan, .schedule = *schedule, .lanes = lanes};
  const weft_status status = plan_schedule(&p);
  free(p.marks);
  for (int t = 0; t < p.schedule->target_count; t++) free(p.schedule->targets[t].marks);
  if (status != WEFT_OK) {
    weft_schedule_destroy(*schedule);
    *schedule = NULL;
  }
  return status;
}

void weft_schedule_destroy(weft_schedule *schedule) {
  if (!schedule) return;
  for (int c = 0; c < schedule->count; c++) free(schedule->chunks[c].waits);
  free(schedule->chunks);
  free(schedule->runs);
  free(schedule->reaches);
  free(schedule);
}

int weft_schedule_threads(const weft_schedule *schedule, int threads) {
  if (schedule->points < WEFT_LEAST_TEAM_WORK) return 1;
  return schedule->count < threads ? schedule->count : threads;
}

// Gives the seconds that this thread has worked.
static double zero_whole_targets(const weft_schedule *schedule, const weft_call *call) {
  double worked = 0;
  for (const target *t = schedule->targets; t < schedule->targets + schedule->target_count; t++) {
    if (!t->zeroed_whole) continue;
    double *const y = call->vectors[t->vector];
    const double start = omp_get_wtime();
#pragma omp for schedule(static) nowait
    for (int64_t i = 0; i < t->length; i++) y[i] = 0;
    worked += omp_get_wtime() - start;
#pragma omp barrier
  }
  return worked;
}

static void zero_runs(const weft_schedule *schedule, const chunk *c, const weft_call *call) {
  for (const zero_run *run = schedule->runs + c->first_run; run < schedule->runs + c->first_run + c->run_count; run++)
    memset((double *)call->vectors[run->vector] + run->start, 0, (size_t)run->count * sizeof(double));
}

static void zero_range(const target *t, const weft_call *call, int64_t start, int64_t end) {
  if (end > start) memset((double *)call->vectors[t->vector] + start, 0, (size_t)(end - start) * sizeof(double));
}

// The first target is zeroed just ahead of the sums, which then find it in the cache.
void weft_schedule_run_in_order(const weft_schedule *schedule, const weft_call *call, weft_batch_task task,
                                void *user) {
  const target *const first = &schedule->targets[0];
  int64_t zeroed = call->add ? first->length : 0;
  for (int t = 1; t < schedule->target_count && !call->add; t++)
    zero_range(&schedule->targets[t], call, 0, schedule->targets[t].length);
  for (int c = 0; c < schedule->count; c++) {
    const int64_t start = c * schedule->chunk_batches, end = start + schedule->chunk_batches;
    const bool last = end >= schedule->batches;
    zero_range(first, call, zeroed, schedule->reaches[c]);
    if (schedule->reaches[c] > zeroed) zeroed = schedule->reaches[c];
    task(user, 0, start, last ? schedule->batches : end, last ? schedule->batches - 1 : end);
  }
  zero_range(first, call, zeroed, first->length);
}

// Gives the seconds that it waited.
static double await_earlier(weft_schedule *schedule, const chunk *c) {
  double waited = 0;
  for (int w = 0; w < c->wait_count; w++)
    while (atomic_load_explicit(&schedule->chunks[c->waits[w]].finished, memory_order_acquire) != schedule->round) {
      const double start = omp_get_wtime();
      sched_yield();
      waited += omp_get_wtime() - start;
    }
  return waited;
}

// Chunks are handed out in order, so the earliest unfinished one is always running, however few the threads.
// Gives the seconds that this thread has worked.
static double take_chunks(weft_schedule *schedule, atomic_int *untaken, const weft_call *call, weft_batch_task task,
                          void *user) {
  const int threads = omp_get_num_threads();
  double worked = 0;
  for (int place = atomic_fetch_add(untaken, 1), next = 0; place < schedule->count; place = next) {
    chunk *const c = &schedule->chunks[place];
    const int64_t end = c->first_batch + schedule->chunk_batches,
                  last = end < schedule->batches ? end : schedule->batches;
    // A thread takes its next chunk early in order to prefetch it, except at the start and near the end, where that
    // would keep others idle.
    const bool early = place >= threads && place + 3 * threads < schedule->count;
    if (early) next = atomic_fetch_add(untaken, 1);
    const double start = omp_get_wtime();
    if (!call->add) zero_runs(schedule, c, call);
    const double waited = await_earlier(schedule, c);
    task(user, omp_get_thread_num(), c->first_batch, last,
         early && next < schedule->count ? schedule->chunks[next].first_batch : last - 1);
    worked += omp_get_wtime() - start - waited;
    atomic_store_explicit(&c->finished, schedule->round, memory_order_release);
    if (!early) next = atomic_fetch_add(untaken, 1);
  }
  return worked;
}

void weft_schedule_run(weft_schedule *schedule, int threads, const weft_call *call, weft_batch_task task, void *user) {
  const bool has_team = threads > 1 && weft_is_worth_a_team(schedule->points);
  const double start = omp_get_wtime();
  schedule->round++;
  atomic_int untaken = 0;
  double worked = 0;
#pragma omp parallel num_threads(threads) if (has_team) reduction(+ : worked)
  {
    if (!call->add) worked += zero_whole_targets(schedule, call);
    worked += take_chunks(schedule, &untaken, call, task, user);
  }
  // A first run may have had to start the threads.
  if (has_team && schedule->round > 1) weft_record_team_run(omp_get_wtime() - start, worked);
}
