// Device names, options and the other calls on a context.
#include "tests/tap.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool has_info(weft_context *context, const char *key, const char *expected) {
  const char *value = NULL;
  return weft_context_get_info(context, key, &value) == WEFT_OK && strcmp(value, expected) == 0;
}

// Opens a context with one variable set, if any, and reads one key of it.
static bool opens_with(const char *device, const char *variable, const char *value, const char *key,
                       const char *expected) {
  if (variable) setenv(variable, value, 1);
  weft_context *context = NULL;
  const bool passed = weft_context_create(device, &context) == WEFT_OK && has_info(context, key, expected);
  weft_release(context);
  if (variable) unsetenv(variable);
  return passed;
}

static weft_status try_open(const char *device, const char *variable, const char *value) {
  if (variable) setenv(variable, value, 1);
  weft_context *context = NULL;
  const weft_status status = weft_context_create(device, &context);
  if (status != WEFT_OK && context) tap_ok(false, "a failure leaves no context");
  weft_release(context);
  if (variable) unsetenv(variable);
  return status;
}

static void test_names(void) {
  unsetenv("WEFT_DEVICE");
  const char *const cpus[] = {"cpu", "CPU", "omp", "oMp"};
  for (size_t i = 0; i < sizeof cpus / sizeof *cpus; i++)
    tap_ok(opens_with(cpus[i], NULL, NULL, "device", "cpu"), "%s is the CPU", cpus[i]);
  tap_ok(opens_with(NULL, NULL, NULL, "device", "cpu"), "the CPU is the default");
  tap_ok(opens_with(NULL, "WEFT_DEVICE", "", "device", "cpu"), "an empty WEFT_DEVICE is unset");
  tap_ok(opens_with("cpu", "WEFT_DEVICE", "tpu", "device", "cpu"), "a name overrides WEFT_DEVICE");
  tap_fails(try_open(NULL, "WEFT_DEVICE", "tpu"), WEFT_ERROR_ARGUMENT, "\"tpu\" (from WEFT_DEVICE)",
            "a wrong WEFT_DEVICE is named");

  const char *const wrong[] = {"",     "hip", "cpu:0", "cuda:", "cuda:-1", "cuda:1x", "cuda:sm_", "cuda:99999999999",
                               "cuda "};
  for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
    tap_fails(try_open(wrong[i], NULL, NULL), WEFT_ERROR_ARGUMENT, "available: cpu", "\"%s\" is refused", wrong[i]);
  tap_fails(try_open("cuda:9999", NULL, NULL), WEFT_ERROR_DEVICE, "available: cpu", "a missing GPU is never the CPU");

  int gpus = -1;
  if (weft_cuda_device_count(&gpus) == WEFT_OK) {
    tap_ok(gpus > 0 && opens_with("GPU", NULL, NULL, "device", "cuda:0"), "gpu is the first GPU");
    tap_fails(try_open("hip", NULL, NULL), WEFT_ERROR_ARGUMENT, "cpu, cuda:0", "an error lists the GPUs");
  } else {
    char reason[512];
    (void)snprintf(reason, sizeof reason, "%s", weft_last_error());
    tap_ok(gpus == 0 && reason[0], "no GPU is counted, for a reason");
    tap_fails(try_open("GPU", NULL, NULL), WEFT_ERROR_DEVICE, reason, "opening a GPU gives that reason");
  }
}

static void test_targets(void) {
  tap_ok(opens_with("cpu", "WEFT_CPU_TARGET", "baseline", "target", "baseline"), "the target can be lowered");
  tap_fails(try_open("cpu", "WEFT_CPU_TARGET", "native"), WEFT_ERROR_ARGUMENT, "expected baseline, avx2 or avx512",
            "an unknown target is refused");
}

static const struct {
  const char *key, *variable, *good, *bad;
} options[] = {
    {"jit", "WEFT_JIT", "cache-only", "always"},
    {"deterministic", "WEFT_DETERMINISTIC", "1", "2"},
    {"cache_dir", "WEFT_CACHE_DIR", "/some where", NULL},
    {"cache_mb", "WEFT_CACHE_MB", "7", "1e3"},
    {"compiler", "WEFT_CC", "ccache gcc", "gcc -Ofast"},
    {"cflags", "WEFT_CFLAGS", "-O3 '-DA=b c'", "-O3 -ffast-math"},
    {"cuda_flags", "WEFT_CUDA_FLAGS", "-lineinfo", "'-DA"},
    {"include_path", "WEFT_INCLUDE_PATH", "/a:/b", NULL},
    {"debug", "WEFT_DEBUG", "1", "yes"},
    {"threads", NULL, "3", "-1"},
};

static void test_options(weft_context *context) {
  for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
    const char *const key = options[i].key, *const good = options[i].good, *const bad = options[i].bad;
    tap_ok(weft_context_set_option(context, key, good) == WEFT_OK && has_info(context, key, good), "%s is set", key);
    if (!bad) continue;
    tap_fails(weft_context_set_option(context, key, bad), WEFT_ERROR_ARGUMENT, key, "%s cannot be %s", key, bad);
    tap_ok(has_info(context, key, good), "%s keeps its value", key);
  }
  tap_fails(weft_context_set_option(context, "jti", "off"), WEFT_ERROR_ARGUMENT, "jit, deterministic",
            "an unknown key lists the options");
  tap_fails(weft_context_set_option(context, "target", "avx2"), WEFT_ERROR_ARGUMENT, "unknown option",
            "the target is read-only");
  tap_fails(weft_context_set_option(context, "jit", NULL), WEFT_ERROR_ARGUMENT, "value is NULL", "NULL is no value");
  const char *value = NULL;
  tap_fails(weft_context_get_info(context, "colour", &value), WEFT_ERROR_ARGUMENT, "toolchain",
            "an unknown key lists what can be read");

  char threads[16];
  (void)snprintf(threads, sizeof threads, "%d", omp_get_max_threads());
  TAP_MUST(weft_context_set_option(context, "threads", "0"));
  tap_ok(has_info(context, "threads", threads), "0 threads leaves the number to OpenMP");
}

static void test_variables(void) {
  for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
    const char *const variable = options[i].variable;
    if (!variable) continue;
    tap_ok(opens_with("cpu", variable, options[i].good, options[i].key, options[i].good), "%s is read", variable);
    if (options[i].bad)
      tap_fails(try_open("cpu", variable, options[i].bad), WEFT_ERROR_ARGUMENT, variable, "a wrong %s is named",
                variable);
  }
  tap_ok(opens_with("cpu", "XDG_CACHE_HOME", "/caches", "cache_dir", "/caches/weft"), "the cache follows XDG");
  tap_ok(opens_with("cpu", "WEFT_CC", "/bin/sh", "toolchain", "/bin/sh"), "the toolchain is the compiler's path");
}

static void test_streams(weft_context *context) {
  void *stream = &stream;
  tap_ok(weft_context_get_stream(context, &stream) == WEFT_OK && !stream, "the stream starts as NULL");
  tap_fails(weft_context_set_stream(context, &stream), WEFT_ERROR_ARGUMENT, "no streams", "a CPU refuses a stream");
  tap_succeeds(weft_context_set_stream(context, NULL), "a CPU accepts NULL");
}

int main(void) {
  char version[32];
  (void)snprintf(version, sizeof version, "%d.%d.%d", WEFT_VERSION_MAJOR, WEFT_VERSION_MINOR, WEFT_VERSION_PATCH);
  tap_ok(strcmp(weft_version(), version) == 0, "the library has the header's version");
  test_names();
  test_targets();
  tap_on_context("cpu", test_options);
  tap_on_context("cuda", test_options);
  tap_on_context("cpu", test_streams);
  test_variables();
  return tap_done();
}
