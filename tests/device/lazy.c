// With jit at lazy, an operator starts on the fallback, and changes to a compiled kernel only if it works for long.
#include "tests/device/support.h"

#include <string.h>

enum { CELLS = 2000, NODES = CELLS + 1, MOST_APPLIES = 20000 };

typedef struct {
  weft_context *context;
  weft_operator *mass;
  bool single;
} job;

// The mass operator on cells of length 2.
static job begin_job(const char *cache, const char *key, const char *value, bool single) {
  static double x[NODES];
  static int32_t cells[2 * CELLS];
  for (int i = 0; i < NODES; i++) x[i] = 2 * i;
  for (int i = 0; i < 2 * CELLS; i++) cells[i] = (i + 1) / 2;
  job made = {.single = single};
  weft_basis *basis = NULL;
  weft_restriction *nodes = NULL;
  weft_geometry *geometry = NULL;
  TAP_MUST(weft_context_create("cpu", &made.context));
  TAP_MUST(weft_context_set_option(made.context, "jit", "lazy"));
  TAP_MUST(weft_context_set_option(made.context, "threads", "1"));
  TAP_MUST(weft_context_set_option(made.context, "cache_dir", scratch(cache).text));
  if (key) TAP_MUST(weft_context_set_option(made.context, key, value));
  record_log(made.context);
  forget_log();
  TAP_MUST(weft_basis_create_lagrange(made.context, WEFT_SEGMENT, 1, WEFT_LOBATTO, WEFT_GAUSS, 4, &basis));
  TAP_MUST(weft_restriction_create(made.context, CELLS, 2, 1, NODES, NODES, cells, &nodes));
  TAP_MUST(weft_geometry_create(nodes, basis, weft_host_span(x, NODES), &geometry));
  TAP_MUST(weft_geometry_set_option(geometry, "precision", single ? "single" : "double"));
  TAP_MUST(weft_operator_create_mass(geometry, nodes, basis, NULL, &made.mass));
  weft_release(geometry);
  weft_release(nodes);
  weft_release(basis);
  return made;
}

static void end_job(job ended) {
  weft_release(ended.mass);
  weft_release(ended.context);
}

static bool has_path(job on, const char *expected) {
  const char *path = NULL;
  TAP_MUST(weft_operator_get_info(on.mass, "path", &path));
  return strcmp(path, expected) == 0;
}

// The function i at node i gives 2 i inside.
static bool applies_rightly(job on) {
  static double x[NODES], y[NODES];
  static float single_x[NODES], single_y[NODES];
  for (int i = 0; i < NODES; i++) x[i] = single_x[i] = (float)i;
  const weft_span in = {single_x, NODES, WEFT_FLOAT32, WEFT_MEMORY_HOST},
                  out = {single_y, NODES, WEFT_FLOAT32, WEFT_MEMORY_HOST};
  TAP_MUST(on.single ? weft_operator_apply(on.mass, 0, in, out)
                     : weft_operator_apply(on.mass, 0, weft_host_span(x, NODES), weft_host_span(y, NODES)));
  bool right = true;
  for (int i = 1; i < CELLS; i++) {
    const double error = (on.single ? single_y[i] : y[i]) / (2 * i) - 1, tolerance = on.single ? 1e-5 : 1e-11;
    right &= -tolerance < error && error < tolerance;
  }
  return right;
}

static bool applies_until_settled(job on) {
  bool right = true;
  for (int i = 0; i < MOST_APPLIES && has_path(on, "fallback") && !logged("warning"); i++) right &= applies_rightly(on);
  return right && applies_rightly(on);
}

static void check_change(bool single) {
  tap_set_prefix(single ? "single" : "double");
  job on = begin_job("cache", NULL, NULL, single);
  tap_ok(applies_rightly(on) && has_path(on, "fallback"), "a short job takes the fallback");
  end_job(on);
  tap_ok(!logged("compiled") && !logged("warning"), "with no compiler and no warning");

  on = begin_job("cache", NULL, NULL, single);
  tap_ok(applies_until_settled(on), "a long one is right all along");
  tap_ok(has_path(on, "fused") && logged("in the background"), "and changes to a compiled kernel");
  end_job(on);

  on = begin_job("cache", NULL, NULL, single);
  tap_ok(has_path(on, "fused") && applies_rightly(on) && !logged("compiled"), "the next starts with that");
  end_job(on);
  tap_set_prefix(NULL);
}

static void check_exceptions(void) {
  job on = begin_job("empty", "compiler", "no-such-compiler", false);
  tap_ok(applies_until_settled(on) && has_path(on, "fallback"), "with no compiler, a long job stays on the fallback");
  tap_ok(logged("slower fallback") && logged("no-such-compiler"), "and says why");
  end_job(on);

  on = begin_job("cache", "deterministic", "1", false);
  tap_ok(!logged("compiled") && !logged("loaded"), "a deterministic job leaves a small set-up to the fallback");
  tap_ok(applies_rightly(on) && has_path(on, "fused") && !logged("in the background"), "but no apply");
  end_job(on);
}

static void check_orders(void) {
  const weft_program good = {.label = "good",
                             .source = "__attribute__((visibility(\"default\"))) void store(double *r) { *r = 7; }",
                             .entry = "store"},
                     bad = {.label = "bad", .source = "int broken = unknown_name;", .entry = "store"};
  weft_context *context = NULL;
  weft_compiled *kernel = NULL;
  weft_digest key;
  TAP_MUST(weft_context_create("cpu", &context));
  TAP_MUST(weft_context_set_option(context, "cache_dir", scratch("orders").text));
  TAP_MUST(weft_device_order(context->device, &bad, &key));
  TAP_MUST(weft_device_order(context->device, &good, &key));
  tap_fails(weft_device_compile(context->device, &bad, true, &kernel), WEFT_ERROR_COMPILE, "unknown_name",
            "the fault of an ordered kernel shows when it is needed");
  TAP_MUST(weft_context_set_option(context, "jit", "cache-only"));
  TAP_MUST(weft_device_compile(context->device, &good, false, &kernel));
  tap_near(run_value(context, kernel), 7, 0, "one that nothing waited for is in the cache after a change of option");
  weft_release(context);
}

static void check_cpu(weft_context *unused) {
  (void)unused;
  check_change(false);
  check_change(true);
  check_exceptions();
  check_orders();
  forget_log();
}

int main(void) {
  tap_on_context("cpu", check_cpu);
  return tap_done();
}
