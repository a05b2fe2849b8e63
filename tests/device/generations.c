// Which drivers and GPUs are accepted, and what is compiled for them. None of it needs a GPU.
#include "device/cuda/generations.h"
#include "base/error.h"
#include "core/fused/mapping.h"
#include "tests/device/support.h"

#include <stdio.h>
#include <string.h>

static void test_drivers(void) {
  static const struct {
    int driver, nvrtc;
    const char *words;
  } cases[] = {{11080, 11080, NULL},
               {12000, 12090, NULL},
               {13000, 11080, NULL},
               {12090, 13000, "for CUDA 12.9, and cannot load the code of NVRTC 13.0"},
               {11080, 12000, "use the NVRTC of a CUDA 11 toolkit"},
               {11040, 11080, "for CUDA 11.4, and Weft needs one for 11.8"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    const int driver = cases[i].driver, nvrtc = cases[i].nvrtc;
    const weft_status status = weft_check_driver(weft_set_error, driver, nvrtc);
    if (cases[i].words) tap_fails(status, WEFT_ERROR_DEVICE, cases[i].words, "driver %d refuses %d", driver, nvrtc);
    else tap_succeeds(status, "driver %d serves %d", driver, nvrtc);
  }
}

static void test_architectures(void) {
  static const int old[] = {50, 52, 60, 61, 70, 75, 80, 86, 87, 90}, recent[] = {75, 80, 86, 90, 100, 101, 120};
  static const struct {
    bool is_recent;
    int gpu, chosen;
    const char *words;
  } cases[] = {{false, 60, 60, NULL},
               {false, 86, 86, NULL},
               {false, 89, 80, NULL},
               {true, 103, 100, NULL},
               {true, 121, 120, NULL},
               {false, 52, 0, "the oldest GPU that it runs on is sm_60"},
               {false, 100, 0, "a newer CUDA toolkit"},
               {true, 110, 0, "does not know sm_110"},
               {true, 70, 0, "an older CUDA toolkit"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    const int gpu = cases[i].gpu,
              count = cases[i].is_recent ? sizeof recent / sizeof *recent : sizeof old / sizeof *old;
    int chosen = 0;
    const weft_status status =
        weft_choose_architecture(weft_set_error, gpu, 12080, count, cases[i].is_recent ? recent : old, &chosen);
    if (cases[i].words) tap_fails(status, WEFT_ERROR_DEVICE, cases[i].words, "sm_%d is refused", gpu);
    else tap_ok(status == WEFT_OK && chosen == cases[i].chosen, "sm_%d gets code for sm_%d", gpu, cases[i].chosen);
  }
}

static void test_bounds(void) {
  static const struct {
    int architecture, threads, wanted, blocks;
  } cases[] = {{90, 128, 10, 10}, {75, 128, 10, 8}, {75, 100, 10, 8}, {86, 32, 24, 16},
               {89, 32, 32, 24},  {90, 512, 0, 1},  {75, 1024, 3, 1}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    weft_device_properties limits = {0};
    weft_assume_limits(cases[i].architecture, &limits);
    tap_near(weft_bound_blocks(&limits, cases[i].threads, cases[i].wanted), cases[i].blocks, 0,
             "sm_%d is asked for %d blocks of %d threads", cases[i].architecture, cases[i].blocks, cases[i].threads);
  }
}

// The assembler warns of a launch bound that a multiprocessor cannot meet.
static bool assembler_accepts(weft_context *context, int threads, int blocks) {
  char source[256];
  (void)snprintf(source, sizeof source, "extern \"C\" __global__ __launch_bounds__(%d, %d) void bounded() {}", threads,
                 blocks);
  weft_compiled *kernel = NULL;
  forget_log();
  TAP_MUST(weft_device_compile(
      context->device, &(weft_program){.label = "a bound", .source = source, .entry = "bounded"}, false, &kernel));
  return !logged("will be ignored");
}

static void test_assumed_limits(weft_context *unused) {
  (void)unused;
  static const int architectures[] = {75, 80, 86, 87, 89, 90};
  for (size_t i = 0; i < sizeof architectures / sizeof *architectures; i++) {
    char name[32];
    (void)snprintf(name, sizeof name, "cuda:sm_%d", architectures[i]);
    weft_context *context = NULL;
    TAP_MUST(weft_context_create(name, &context));
    TAP_MUST(weft_context_set_option(context, "cache_dir", scratch("cache").text));
    record_log(context);
    const int blocks = weft_device_get_properties(context->device)->resident_threads / 256;
    tap_ok(assembler_accepts(context, 256, blocks) && !assembler_accepts(context, 256, blocks + 1),
           "the assembler agrees on the threads of %s", name);
    weft_release(context);
  }
}

static void test_unknown_minor(weft_context *unused) {
  (void)unused;
  weft_context *context = NULL;
  weft_compiled *kernel = NULL;
  if (!tap_succeeds(weft_context_create("cuda:sm_99", &context), "a minor version that NVRTC lacks opens")) return;
  tap_succeeds(compile_value(context, "static_assert(__CUDA_ARCH__ == 900, \"\");", "1", false, &kernel),
               "and gets the code of its family");
  weft_release(context);
}

// Otherwise a precompiled cache would not serve this GPU.
static void test_real_limits(weft_context *context) {
  const weft_device_properties *const real = weft_device_get_properties(context->device);
  weft_device_properties assumed = {0};
  int architecture = 0;
  weft_parse_count(real->target + strlen("sm_"), 9999, &architecture);
  weft_assume_limits(architecture, &assumed);
  tap_ok(real->resident_threads == assumed.resident_threads && real->resident_blocks == assumed.resident_blocks &&
             real->registers == assumed.registers && real->shared_bytes == assumed.shared_bytes,
         "the driver reports the limits that are assumed for %s", real->target);
}

int main(void) {
  test_drivers();
  test_architectures();
  test_bounds();
  tap_on_context("nvrtc", test_assumed_limits);
  tap_on_context("nvrtc", test_unknown_minor);
  tap_on_context("cuda", test_real_limits);
  return tap_done();
}
