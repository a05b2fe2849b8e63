// Each allocation of each task fails in turn. The outcome must be the answer or an error, with nothing left behind.
// Solves are also interrupted, at one place after another.
#include "tests/fault/allocator.h"
#include "tests/fault/task.h"

#include <dirent.h>
#include <string.h>

enum { MOST_ALLOCATIONS = 1 << 14, MOST_PATHS = 1 << 16, SAMPLE_SPACING = 101 };

// Which allocations fail. NEW_PATHS are those whose innermost callers no such sweep has met before.
typedef enum { EACH, SAMPLE, NEW_PATHS } choice;

typedef struct {
  const char *device, *jit;
  bool empties_cache;
  shortage kind;
  bool persists; // the call that fails is repeated, and must then give the answer
  choice tried;
  weft_context *context; // in place of a new one for each attempt
} setting;

static const char repeating[] = "one fails, and its call is repeated";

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
  shortage planned = s->kind;
  planned.first = failing;
  set_shortage(planned);
  tasks_persist = s->persists;
  return s->context ? run_task(t, s->context, 0) : run_task_on(t, s->device, options, 0);
}

static bool is_new(uint64_t path) {
  static uint64_t met[MOST_PATHS];
  static int count;
  uint64_t place = path >> 48;
  while (met[place] && met[place] != path) place = (place + 1) % MOST_PATHS;
  if (met[place]) return false;
  if (++count == MOST_PATHS) tap_bail_out(__FILE__, __LINE__, "too many paths");
  met[place] = path;
  return true;
}

static void sweep(const task *t, setting s, const char *description) {
  static uint64_t paths[MOST_ALLOCATIONS + 1];
  setting traced = s;
  traced.kind.paths = memset(paths, 0, sizeof paths);
  TAP_MUST(attempt(t, &s, -1));
  if (s.tried == NEW_PATHS) TAP_MUST(attempt(t, &traced, MOST_ALLOCATIONS));
  long count = 0, refused = 0, wrong = 0;
  bool struck = true;
  repeated_calls = 0;
  for (long failing = 0; struck; failing += s.tried == SAMPLE ? SAMPLE_SPACING : 1) {
    if (s.tried == NEW_PATHS && paths[failing] && !is_new(paths[failing] + s.persists)) continue;
    const long held = count_held(), files = count_files();
    const weft_status status = attempt(t, &s, failing);
    struck = shortage_has_struck();
    set_shortage((shortage){.first = -1});
    const bool is_refusal = struck && status == WEFT_ERROR_MEMORY && strstr(weft_last_error(), "memory");
    count += struck;
    refused += is_refusal;
    if ((status == WEFT_OK || is_refusal) && count_held() == held && count_files() == files) continue;
    if (wrong++ < 5)
      tap_note("allocation %ld: status %d, with %ld blocks and %ld files left: %s", failing, status,
               count_held() - held, count_files() - files, weft_last_error());
  }
  tap_ok(wrong == 0 && (s.persists ? repeated_calls : refused) > 0, "%s: %s, for each of %ld", t->name, description,
         count);
}

// No interrupt may be lost, and the call must give the answer when it is repeated.
static void sweep_interrupts(const task *t, weft_context *context) {
  const setting s = {"cpu", "off", .kind.interrupts = true, .persists = true, .context = context};
  TAP_MUST(attempt(t, &s, -1));
  const long held = count_held();
  long count = 0, wrong = 0;
  for (long place = 0;; place += tap_full() ? 1 + place / 32 : 3 + 2 * place, count++) {
    repeated_calls = 0;
    const weft_status status = attempt(t, &s, place);
    if (!shortage_has_struck()) break;
    if ((status != WEFT_OK || repeated_calls != 1) && wrong++ < 5)
      tap_note("place %ld: status %d, after %ld repeats: %s", place, status, repeated_calls, weft_last_error());
  }
  set_shortage((shortage){.first = -1});
  if (count == 0 && t->run != use_statement) return; // it solves nothing
  tap_ok(wrong == 0 && count > 0 && count_held() == held, "%s: an interrupt, at each of %ld places", t->name, count);
}

static void sweep_fallback(weft_context *context) {
  (void)context;
  for (const task *t = tasks; t < tasks + TASKS; t++) {
    if (t->run == use_own_kernel) continue;
    sweep_interrupts(t, NULL);
    if (!t->is_long) sweep(t, (setting){.device = "cpu", .jit = "off"}, "one allocation fails");
    if (t->is_long || tap_full())
      sweep(t, (setting){"cpu", "off", .persists = true, .tried = tap_full() ? NEW_PATHS : SAMPLE}, repeating);
    if (tap_full())
      sweep(t, (setting){"cpu", "off", .kind.lasts = true, .tried = t->is_long ? NEW_PATHS : EACH},
            "all fail from one on");
  }
}

static void sweep_compiled(weft_context *context) {
  const task nonlinear = {.name = "a nonlinear problem", .run = use_nonlinear_problem};
  if (tap_full()) sweep_interrupts(&nonlinear, context);
  if (tap_full()) sweep(&nonlinear, (setting){.persists = true, .tried = NEW_PATHS, .context = context}, repeating);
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
      sweep(t, (setting){"cuda", "require", .kind = {.lasts = true, .on_device_only = true}},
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
