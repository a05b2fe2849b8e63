// When work gets a team of threads, and that it is right with a smaller one than was asked for.
#include "base/threads.h"
#include "tests/tap.h"

#include <dirent.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <weft/fem.h>
#include <weft/forall.h>

// A hang ends the test.
enum { PATIENCE_SECONDS = 120 };
enum { SMALL = 1000, LARGE = 300000 };

static atomic_int largest_team;

static int copy_and_look(void *parameters, int n, const double *const *in, double *const *out) {
  (void)parameters;
  if (omp_get_num_threads() > 1) atomic_store(&largest_team, omp_get_num_threads());
  for (int j = 0; j < n; j++) out[0][j] = in[0][j];
  return 0;
}

WEFT_KERNEL(total, int64_t n, const double *x, double *result) {
  WEFT_REDUCE (i, n, sums, 1, result) sums[0] += x[i];
}

static weft_context *open_with_threads(const char *threads) {
  weft_context *context = NULL;
  TAP_MUST(weft_context_create("cpu", &context));
  TAP_MUST(weft_context_set_option(context, "jit", "off"));
  TAP_MUST(weft_context_set_option(context, "threads", threads));
  return context;
}

static bool reports_threads(weft_context *context, const char *expected) {
  const char *threads = NULL;
  return weft_context_get_info(context, "threads", &threads) == WEFT_OK && strcmp(threads, expected) == 0;
}

// Element e of a ring joins nodes e * step and (e + 1) * step, so the sums are all 2. A long step scatters them.
static bool sums_a_ring(weft_context *context, int n, int step) {
  int32_t *const offsets = calloc(2 * (size_t)n, sizeof *offsets);
  weft_span nodal, y;
  weft_restriction *ring = NULL;
  if (!offsets) tap_bail_out(__FILE__, __LINE__, "calloc");
  for (int64_t k = 0; k < 2 * (int64_t)n; k++) offsets[k] = (int32_t)((k + 1) / 2 * step % n);
  TAP_MUST(weft_restriction_create(context, n, 2, 1, 1, n, offsets, &ring));
  TAP_MUST(weft_allocate(context, WEFT_FLOAT64, 2 * (int64_t)n, &nodal));
  TAP_MUST(weft_allocate(context, WEFT_FLOAT64, n, &y));
  TAP_MUST(weft_fill(context, nodal, 1));
  TAP_MUST(weft_fill(context, y, 7));
  bool is_right = true;
  for (int run = 0; run < 2; run++) {
    TAP_MUST(weft_restriction_apply(ring, WEFT_TRANSPOSE, WEFT_BY_COMPONENT, nodal, y));
    for (int i = 0; i < n; i++) is_right &= ((const double *)y.data)[i] == 2;
  }
  double square = 0, sum = 0, free_sum = 0;
  TAP_MUST(weft_dot(context, y, y, &square));
  TAP_MUST(WEFT_LAUNCH(context, total, n, (const double *)y.data, &sum));
  TAP_MUST(WEFT_LAUNCH(NULL, total, n, (const double *)y.data, &free_sum));
  TAP_MUST(weft_free(context, &nodal));
  TAP_MUST(weft_free(context, &y));
  weft_release(ring);
  free(offsets);
  return is_right && square == 4.0 * n && sum == 2.0 * n && free_sum == sum;
}

static bool is_right(weft_context *context) {
  return sums_a_ring(context, LARGE, 1) && sums_a_ring(context, LARGE, 7919);
}

static int team_for(weft_context *context, int points) {
  weft_function *function = NULL;
  weft_span x, y;
  TAP_MUST(weft_function_create(context, "copy_and_look", NULL, copy_and_look, &function));
  TAP_MUST(weft_allocate(context, WEFT_FLOAT64, points, &x));
  TAP_MUST(weft_allocate(context, WEFT_FLOAT64, points, &y));
  TAP_MUST(weft_fill(context, x, 1));
  atomic_store(&largest_team, 1);
  TAP_MUST(weft_function_apply(function, points, 1, &x, 1, &y));
  TAP_MUST(weft_free(context, &x));
  TAP_MUST(weft_free(context, &y));
  weft_release(function);
  return atomic_load(&largest_team);
}

static bool succeeds_in_child(bool (*body)(weft_context *context), weft_context *context) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(PATIENCE_SECONDS);
    _exit(body(context) ? 0 : 1);
  }
  int result = 1;
  return child > 0 && waitpid(child, &result, 0) == child && result == 0;
}

static bool has_three_threads(weft_context *context) { return team_for(context, LARGE) == 3; }

static int count_threads(void) {
  DIR *const tasks = opendir("/proc/self/task");
  int count = 0;
  if (!tasks) return 0;
  for (const struct dirent *task = NULL; (task = readdir(tasks));) count += task->d_name[0] != '.';
  closedir(tasks);
  return count;
}

// A thread that a team leaves behind would be there to count.
static bool starts_no_thread(weft_context *context) {
  weft_span x;
  double square = 0;
  TAP_MUST(weft_allocate(context, WEFT_FLOAT64, SMALL, &x));
  TAP_MUST(weft_fill(context, x, 1));
  TAP_MUST(weft_dot(context, x, x, &square));
  return square == SMALL && team_for(context, 8 * SMALL) == 1 && count_threads() == 1;
}

static bool works_alone(weft_context *context) {
  weft_context *const fresh = open_with_threads("0");
  return is_right(context) && is_right(fresh) && reports_threads(context, "1");
}

static bool works_beside_own_threads(weft_context *context) {
  int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
  threads++;
  return threads == 2 && succeeds_in_child(works_alone, context);
}

static bool works_under_limit(weft_context *unused) {
  (void)unused;
  setenv("OMP_THREAD_LIMIT", "2", 1);
  execl("/proc/self/exe", "teams", "limited", (char *)NULL);
  return false;
}

static void test_nested(int levels) {
  const int before = omp_get_max_active_levels();
  int right = 0;
  omp_set_max_active_levels(levels);
#pragma omp parallel num_threads(2) reduction(+ : right)
  {
    weft_context *const context = open_with_threads("3");
    right += is_right(context) && reports_threads(context, levels > 1 ? "3" : "1");
    weft_release(context);
  }
  omp_set_max_active_levels(before);
  tap_ok(right == 2, "each thread of the program's own region is right, with %d active levels", levels);
}

static void test_ledger(void) {
  weft_team_ledger idle = {0}, busy = {0};
  for (int run = 0; run < 1000; run++) weft_ledger_enter(&idle, 1, 1e-4, 2e-4);
  weft_ledger_enter(&idle, 1, 0.01, 2e-4);
  tap_ok(idle.rest_until == 0, "one delay does not rest teams that have been saving time");
  int runs = 0;
  for (; runs < 1000 && idle.rest_until == 0; runs++) weft_ledger_enter(&idle, 1, 0.004, 2e-4);
  tap_ok(runs < 20, "a series of them soon does");

  // Each run of a team loses a time slice.
  double now = 1;
  for (int run = 0; run < 100000; run++) {
    const bool has_team = now >= busy.rest_until;
    now += has_team ? 0.004 : 1e-4;
    if (has_team) weft_ledger_enter(&busy, now, 0.004, 1e-4);
  }
  tap_ok(now - 1 < 1.05 * 100000 * 1e-4, "on busy cores, trying teams again costs under 5%%");
  weft_ledger_enter(&busy, now, 3600, 1e-4);
  tap_ok(busy.rest_until > now && busy.rest_until < now + 1, "a program that was stopped for an hour rests briefly");
}

int main(int argc, char **argv) {
  (void)argv;
  alarm(10 * PATIENCE_SECONDS);
  weft_context *const context = open_with_threads("3");
  if (argc > 1) {
    const bool passed = is_right(context) && reports_threads(context, "2");
    weft_release(context);
    return !passed;
  }
  // These come before any thread has run.
  tap_ok(succeeds_in_child(starts_no_thread, context), "small work starts no thread");
  tap_ok(succeeds_in_child(has_three_threads, context), "large work has a team, also in a child of a lone thread");
  tap_ok(succeeds_in_child(works_beside_own_threads, context), "a child of fork works after the program's threads");

  tap_ok(is_right(context), "three threads are right");
  tap_ok(succeeds_in_child(works_alone, context), "a child of fork works after Weft's threads");
  tap_ok(is_right(context) && reports_threads(context, "3"), "and its parent keeps them");
  tap_ok(succeeds_in_child(works_under_limit, context), "OMP_THREAD_LIMIT is reported, and the results are right");
  test_nested(1);
  test_nested(2);
  weft_context *const greedy = open_with_threads("200");
  omp_set_dynamic(1);
  tap_ok(is_right(greedy), "OpenMP may choose fewer threads");
  weft_release(greedy);
  weft_release(context);
  test_ledger();
  return tap_done();
}
