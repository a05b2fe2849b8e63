// Runs the tasks without a working compiler, on a full disk, and on several threads at once. An argument names a locale
// with decimal commas to run them in instead. tests/device/cache.c has the faults of the kernel cache.
#include "tests/fault/task.h"

#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

static void test_without_cxx(void) {
  static const char source[] = "template <int N> double times(double x) { return N * x; }\n"
                               "WEFT_FUNCTION(f) { out[0][0] = times<2>(in[0][0]); return 0; }";
  write_scratch("only c", "#!/bin/sh\ncase \"$*\" in *'-x c++'*) exit 1 ;; esac\nexec cc \"$@\"\n", 0700);
  double x = 1, y = 0;
  const weft_span in = weft_host_span(&x, 1), out = weft_host_span(&y, 1);
  weft_context *context = NULL;
  weft_function *function = NULL;
  TAP_MUST(weft_context_create("cpu", &context));
  TAP_MUST(weft_context_set_option(context, "jit", "require"));
  TAP_MUST(weft_context_set_option(context, "cache_dir", scratch("empty cache").text));
  TAP_MUST(weft_context_set_option(context, "compiler", scratch("only c").text));
  TAP_MUST(weft_function_create(context, "f", source, NULL, &function));
  tap_fails(weft_function_apply(function, 1, 1, &in, 1, &out), WEFT_ERROR_COMPILE, "there is no C++ compiler",
            "a compiler without C++ is named as the cause");
  weft_release(function);
  weft_release(context);
}

// A user's kernel that comes as text is the one thing that has no fallback.
static void run_without_kernels(const char *trouble, const char *compiler, const char *words) {
  const weft_path cache = scratch("empty cache");
  const char *const options[] = {"jit", "auto", "cache_dir", cache.text, "compiler", compiler, NULL};
  for (const task *t = tasks; t < tasks + TASKS; t++) {
    const weft_status status = run_task_on(t, "cpu", options, 0);
    if (t->run == use_own_kernel) tap_fails(status, WEFT_ERROR_COMPILE, words, "%s: %s is refused", trouble, t->name);
    else tap_succeeds(status, "%s: %s", trouble, t->name);
  }
}

static weft_status run_on_full_disk(const task *t) {
  const weft_path cache = scratch("empty cache");
  struct rlimit before;
  if (getrlimit(RLIMIT_FSIZE, &before) != 0 || signal(SIGXFSZ, SIG_IGN) == SIG_ERR)
    tap_bail_out(__FILE__, __LINE__, "limits");
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, before.rlim_max});
  const weft_status status = run_task_on(t, "cpu", (const char *[]){"jit", "auto", "cache_dir", cache.text, NULL}, 0);
  setrlimit(RLIMIT_FSIZE, &before);
  return status;
}

static void test_full_disk(void) {
  tap_succeeds(run_on_full_disk(&(task){.run = use_multigrid}), "a full disk: a solve takes the fallback");
  tap_fails(run_on_full_disk(&(task){.run = use_own_kernel}), WEFT_ERROR_COMPILE, "cannot write in",
            "a full disk: a user's kernel is refused");
  tap_fails(run_on_full_disk(&(task){.run = use_mesh_file, .input = "plane-order5.mesh"}), WEFT_ERROR_FILE,
            "cannot write the file", "a full disk: output is refused, and leaves no file");
}

// Compiles the kernels of two tasks, which keeps the test short.
static weft_status run_mostly_uncompiled(const task *t, int number) {
  const bool compiles = t->run == use_own_kernel || (t->input && strcmp(t->input, "plane-v22-binary.msh") == 0);
  return run_task_on(t, "cpu", (const char *[]){"jit", compiles ? "require" : "off", "threads", "2", NULL}, number);
}

typedef struct {
  int number, failures;
  pthread_barrier_t *all;
} worker;

static void *work(void *argument) {
  worker *const w = argument;
  pthread_barrier_wait(w->all);
  // Threads start at the same task in the first round, and at different ones later.
  for (int step = 0; step < 3 * TASKS; step++) {
    if (run_mostly_uncompiled(&tasks[(step + step / TASKS * w->number) % TASKS], w->number) == WEFT_OK) continue;
    tap_note("%s", weft_last_error());
    w->failures++;
  }
  char name[32];
  weft_context *context = NULL;
  (void)snprintf(name, sizeof name, "device%d", w->number);
  w->failures += weft_context_create(name, &context) == WEFT_OK;
  pthread_barrier_wait(w->all);
  w->failures += !strstr(weft_last_error(), name);
  return NULL;
}

static void test_threads(void) {
  enum { THREADS = 4 };
  pthread_t threads[THREADS];
  worker workers[THREADS];
  pthread_barrier_t all;
  pthread_barrier_init(&all, NULL, THREADS);
  for (int i = 0; i < THREADS; i++) {
    workers[i] = (worker){.number = i, .all = &all};
    if (pthread_create(&threads[i], NULL, work, &workers[i]) != 0) tap_bail_out(__FILE__, __LINE__, "pthread_create");
  }
  for (int i = 0; i < THREADS; i++)
    tap_ok(pthread_join(threads[i], NULL) == 0 && workers[i].failures == 0,
           "thread %d of %d gets every answer, and its own error", i + 1, THREADS);
  pthread_barrier_destroy(&all);
}

static void test_locale(const char *name) {
  tap_ok(setlocale(LC_NUMERIC, name) && strcmp(localeconv()->decimal_point, ",") == 0, "the locale has decimal commas");
  for (const task *t = tasks; t < tasks + TASKS; t++) tap_succeeds(run_mostly_uncompiled(t, 0), "%s", t->name);
  weft_formula *formula = NULL;
  double value = 0;
  TAP_MUST(weft_formula_create("max(1,5) + 0.25 / x", &formula));
  TAP_MUST(weft_formula_evaluate(formula, (const double[]){1, 0, 0}, &value));
  tap_near(value, 5.25, 0, "in a formula, a comma still separates");
  tap_fails(weft_formula_evaluate(formula, (const double[]){0, 0.5, 0}, &value), WEFT_ERROR_ARGUMENT, "y = 0.5, z",
            "messages have decimal points");
  weft_release(formula);
  tap_ok(strcmp(localeconv()->decimal_point, ",") == 0, "the program keeps its locale");
}

int main(int argc, char **argv) {
  prepare_tasks();
  if (argc > 1) {
    test_locale(argv[1]);
    return tap_done();
  }
  test_threads();
  run_without_kernels("no compiler", "no-such-compiler", "\"no-such-compiler\" was not found");
  write_scratch("failing cc", "#!/bin/sh\necho licence expired >&2\nexit 3\n", 0700);
  run_without_kernels("a failing compiler", scratch("failing cc").text, "licence expired");
  test_without_cxx();
  test_full_disk();
  return tap_done();
}
