// Each allocation of each task fails in turn. The outcome must be the answer or an error, with nothing left behind.
#include "tests/fault/allocator.h"
#include "tests/fault/task.h"

#include <dirent.h>
#include <string.h>

typedef struct {
  const char *device, *jit;
  bool empties_cache;
  shortage kind;
} setting;

static int count_entries(const char *directory) {
  DIR *const listing = opendir(directory);
  int count = 0;
  while (listing && readdir(listing)) count++;
  if (listing) closedir(listing);
  return count;
}

static int count_files(void) { return count_entries("/proc/self/fd") + count_entries(scratch("").text); }

static weft_status attempt(const task *t, const setting *s, long failing) {
  const weft_path cache = scratch("caches/cold");
  const char *const options[] = {"jit",      s->jit, "threads", "1", s->empties_cache ? "cache_dir" : NULL,
                                 cache.text, NULL};
  if (s->empties_cache) weft_remove_tree(cache.text);
  weft_set_error("no message");
  set_shortage((shortage){failing, s->kind.lasts, s->kind.on_device_only});
  return run_task_on(t, s->device, options, 0);
}

static void sweep(const task *t, setting s, const char *description) {
  TAP_MUST(attempt(t, &s, -1));
  long failing = 0, refused = 0, wrong = 0;
  for (bool struck = true; struck; failing++) {
    const long held = count_held(), files = count_files();
    const weft_status status = attempt(t, &s, failing);
    struck = shortage_has_struck();
    set_shortage((shortage){.first = -1});
    const bool is_refusal = struck && status == WEFT_ERROR_MEMORY && strstr(weft_last_error(), "memory");
    refused += is_refusal;
    if ((status == WEFT_OK || is_refusal) && count_held() == held && count_files() == files) continue;
    if (wrong++ < 5)
      tap_note("allocation %ld: status %d, with %ld blocks and %ld files left: %s", failing, status,
               count_held() - held, count_files() - files, weft_last_error());
  }
  tap_ok(wrong == 0 && refused > 0, "%s: %s, for each of %ld", t->name, description, failing - 1);
}

static void sweep_fallback(weft_context *context) {
  (void)context;
  for (const task *t = tasks; t < tasks + TASKS; t++) {
    if (t->run == use_own_kernel) continue;
    sweep(t, (setting){.device = "cpu", .jit = "off"}, "one allocation fails");
    if (tap_full()) sweep(t, (setting){"cpu", "off", false, {.lasts = true}}, "all fail from one on");
  }
}

static void sweep_compiled(weft_context *context) {
  (void)context;
  for (const task *t = tasks; t < tasks + TASKS; t++) {
    if (t->run == use_own_kernel)
      sweep(t, (setting){.device = "cpu", .jit = "require", .empties_cache = true}, "one fails while compiling");
    if (t->run == use_own_kernel || (t->run == use_core_objects && tap_full()))
      sweep(t, (setting){.device = "cpu", .jit = "require"}, "one fails while loading kernels");
  }
}

// `context` keeps the GPU open meanwhile, which makes new contexts quick.
static void sweep_gpu(weft_context *context) {
  (void)context;
  for (const task *t = tasks; t < tasks + TASKS; t++)
    if (t->run == use_core_objects || t->run == use_own_kernel || t->run == use_multigrid)
      sweep(t, (setting){"cuda", "require", false, {.lasts = true, .on_device_only = true}},
            "device memory ends at one allocation");
}

int main(void) {
  prepare_tasks();
  write_scratch("caches/.keep", "", 0600);
  tap_on_context("fallback", sweep_fallback);
  tap_on_context("cpu", sweep_compiled);
  tap_on_context("cuda", sweep_gpu);
  return tap_done();
}
