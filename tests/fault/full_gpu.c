// Runs the tasks on a GPU whose memory is really taken. That starves every other program on it, so run this alone:
//   WEFT_TEST_HUGE=1 make check TESTS=tests/fault/full_gpu
#include "tests/fault/task.h"

#include <stdlib.h>
#include <string.h>

enum { MEGABYTE = 1 << 20, SPARE_BLOCKS = 64, MOST_BLOCKS = 1 << 15 };

typedef struct {
  weft_context *context;
  weft_span blocks[MOST_BLOCKS];
  int count;
} ballast;

static bool take(ballast *b, int64_t bytes) {
  if (b->count == MOST_BLOCKS) tap_bail_out(__FILE__, __LINE__, "the device's memory has no end");
  const bool taken = weft_allocate(b->context, WEFT_FLOAT64, bytes / 8, &b->blocks[b->count]) == WEFT_OK;
  b->count += taken;
  return taken;
}

// Each size is tried until it fails, as the driver keeps blocks of different sizes apart.
static void take_the_rest(ballast *b) {
  for (int64_t bytes = INT64_C(1) << 37; bytes >= 8; bytes /= 2)
    while (take(b, bytes)) continue;
}

// Gives back the spare blocks, more and more at a time, until the task has room.
static void starve(const task *t, ballast *b) {
  const char *const options[] = {"jit", "require", NULL};
  TAP_MUST(run_task_on(t, "cuda", options, 0));
  for (int i = 0; i < SPARE_BLOCKS; i++) take(b, INT64_C(2) * MEGABYTE);
  take_the_rest(b);
  int refusals = 0;
  weft_status status = run_task_on(t, "cuda", options, 0);
  tap_note("%s", weft_last_error());
  for (int freed = 0; status == WEFT_ERROR_MEMORY && strstr(weft_last_error(), "memory") && freed < SPARE_BLOCKS;) {
    refusals++;
    for (const int next = freed ? 2 * freed : 1; freed < next; freed++)
      TAP_MUST(weft_free(b->context, &b->blocks[freed]));
    status = run_task_on(t, "cuda", options, 0);
  }
  if (!tap_ok(refusals > 0 && status == WEFT_OK, "%s: refused %d times, then right", t->name, refusals))
    tap_note("status %d: %s", status, weft_last_error());
  while (b->count > 0) TAP_MUST(weft_free(b->context, &b->blocks[--b->count]));
}

// A context that has met the end of memory in the middle of a task must go on working.
static void starve_open_context(const task *t, ballast *b) {
  TAP_MUST(run_task(t, b->context, 0));
  take_the_rest(b);
  tap_fails(run_task(t, b->context, 0), WEFT_ERROR_MEMORY, "memory", "%s: an open context runs out", t->name);
  while (b->count > 0) TAP_MUST(weft_free(b->context, &b->blocks[--b->count]));
  tap_succeeds(run_task(t, b->context, 0), "%s: and works afterwards", t->name);
}

static void run(weft_context *context) {
  static ballast b;
  b.context = context;
  for (const task *t = tasks; t < tasks + TASKS; t++) {
    if (t->run != use_core_objects && t->run != use_own_kernel && t->run != use_multigrid) continue;
    starve(t, &b);
    starve_open_context(t, &b);
  }
}

int main(void) {
  prepare_tasks();
  const char *const wanted = getenv("WEFT_TEST_HUGE");
  if (wanted && strcmp(wanted, "1") == 0) tap_on_context("cuda", run);
  else tap_skip("needs WEFT_TEST_HUGE=1 and a GPU to itself", "a GPU whose memory is taken");
  return tap_done();
}
