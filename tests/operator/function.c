// Pointwise functions alone, as libCEED's readQuads and writeQuads feed them, and how their faults are reported.
#include "fixture.h"
#include "pointwise.h"

#include <math.h>
#include <string.h>

static int compilations;

static void count_kernels(void *user, weft_log_level level, const char *message) {
  (void)user;
  (void)level;
  (void)message;
  compilations++;
}

// The function branches, calls math.h, and comes from a header.
static void check_apply(weft_function *function, double factor, int points) {
  mix_parameters p = {2, 2, {3, 1}, {1, 2}, {0, 1}, factor};
  const int64_t n = points;
  const double *const in[] = {ref_random(3 * n, -1, 1), ref_random(n, -1, 1)};
  double *const expected[] = {filled(n, NAN), filled(2 * n, NAN)};
  mix_and_bend(&p, points, in, expected);
  const weft_span inputs[] = {weft_host_span(in[0], 3 * n), weft_host_span(in[1], n)};
  const weft_span outputs[] = {weft_host_span(filled(n, NAN), n), weft_host_span(filled(2 * n, NAN), 2 * n)};
  TAP_MUST(weft_function_set_parameters(function, &p, sizeof p));
  p.factor = NAN; // the library has its own copy
  const weft_status status = weft_function_apply(function, points, 2, inputs, 2, outputs);
  for (int f = 0; f < 2; f++)
    check_result(status, outputs[f].length, outputs[f].data, expected[f],
                 text("%d points, factor %g: output %d", points, factor, f));
}

static void check_parameters(weft_context *context) {
  weft_function *const function = make_function(context, "mix_and_bend", mix_and_bend);
  check_apply(function, 1, 1001);
  compilations = 0;
  TAP_MUST(weft_context_set_log(context, count_kernels, NULL));
  const int points[] = {1001, 0, 1, 7, 64, 40000};
  for (int k = 0; k < COUNT(points); k++) check_apply(function, k - 2.5, points[k]);
  TAP_MUST(weft_context_set_log(context, NULL, NULL));
  tap_ok(compilations == 0, "new parameters and point counts need no new kernel");
  end_case();
}

// With one input and one output of width 1, `mix` multiplies by factor / 8.
static void check_bound_parameters(weft_context *context) {
  union {
    mix_parameters p;
    double words[16];
  } host = {.p = {1, 1, {1}, {1}, {0}, 0}};
  const double one = 1;
  double result = NAN;
  const weft_span in = weft_host_span(&one, 1), out = weft_host_span(&result, 1);
  weft_function *const function = make_function(context, "mix", mix);
  weft_span bound = {0};
  TAP_MUST(weft_allocate(context, WEFT_FLOAT64, COUNT(host.words), &bound));
  TAP_MUST(weft_function_bind_parameters(function, bound.data));
  for (int k = 1; k <= 3; k++) {
    host.p.factor = 8 * k;
    TAP_MUST(k < 3 ? weft_copy(context, weft_host_span(host.words, bound.length), bound)
                   : weft_function_set_parameters(function, &host.p, sizeof host.p));
    TAP_MUST(weft_function_apply(function, 1, 1, &in, 1, &out));
    tap_near(result, k, 1e-15, k < 3 ? "bound parameters are read in place" : "until they are set again");
  }
  TAP_MUST(weft_free(context, &bound));
  end_case();
}

static weft_operator *make_pointwise_operator(weft_context *context, weft_function *function, int length) {
  weft_restriction *restriction = NULL;
  weft_operator *op = NULL;
  TAP_MUST(weft_restriction_create_strided(context, length / 5, 5, 1, 1, 1, 5, length, &restriction));
  TAP_MUST(weft_operator_create(function, &op));
  TAP_MUST(weft_operator_add_input(keep(op), "in", keep(restriction), NULL, WEFT_VALUE));
  TAP_MUST(weft_operator_add_output(op, "out", restriction, NULL, WEFT_VALUE));
  return op;
}

// The function fails on negative values alone, so the padding of a last batch must not trouble it.
static void check_failure(weft_context *context) {
  enum { LENGTH = 1005 };
  weft_function *const function = make_function(context, "copy_positive", copy_positive);
  weft_operator *const op = make_pointwise_operator(context, function, LENGTH);
  double *const x = ref_random(LENGTH, 1, 2);
  const weft_span in = weft_host_span(x, LENGTH);
  const weft_span out = weft_host_span(filled(LENGTH, NAN), LENGTH);
  x[LENGTH - 1] = -1;
  tap_fails(weft_function_apply(function, LENGTH, 1, &in, 1, &out), WEFT_ERROR_FUNCTION, "7",
            "a function's failure comes back");
  tap_fails(weft_operator_apply(op, 0, in, out), WEFT_ERROR_FUNCTION, "7", "so it does when fused");
  weft_status status = weft_operator_apply(op, 0, to_device(context, LENGTH, x), to_device(context, LENGTH, x));
  if (status == WEFT_OK) status = weft_context_synchronize(context);
  tap_fails(status, WEFT_ERROR_FUNCTION, "7", "on device spans, it does by the next wait");
  x[LENGTH - 1] = 1;
  check_result(weft_operator_apply(op, 0, in, out), LENGTH, out.data, x, "the next apply succeeds");
  end_case();
}

static weft_function *function_from(weft_context *context, const char *name, const char *source) {
  weft_function *function = NULL;
  TAP_MUST(weft_function_create(context, name, source, NULL, &function));
  return keep(function);
}

static const char *source_with(const char *statement) {
  return text("#include <math.h>\n"
              "static double square(double t) { return t * t; }\n"
              "int f(void *parameters, int n, const double *const *in, double *const *out) {\n"
              "  for (int j = 0; j < n; j++)\n"
              "    %s\n"
              "  return 0;\n"
              "}\n",
              statement);
}

static void check_sources(weft_context *context) {
  const double x[5] = {3, 3, 3, 3, 3};
  const weft_span in = weft_host_span(x, 5);
  const weft_span out = weft_host_span(filled(5, NAN), 5);
  weft_function *const good = function_from(context, "f", source_with("out[0][j] = hypot(square(in[0][j]), 40);"));
  if (is_fallback(context)) {
    tap_fails(weft_function_apply(good, 5, 1, &in, 1, &out), WEFT_ERROR_COMPILE, "jit",
              "source alone needs a compiler");
    end_case();
    return;
  }
  check_result(weft_function_apply(good, 5, 1, &in, 1, &out), 5, out.data, filled(5, 41), "source alone is enough");

  weft_function *const broken = function_from(context, "f", source_with("out[0][j] = misspelt;"));
  tap_fails(weft_function_apply(broken, 5, 1, &in, 1, &out), WEFT_ERROR_COMPILE, "misspelt",
            "a compile error has the compiler's log");
  tap_fails(weft_operator_prepare(make_pointwise_operator(context, broken, 5), 0), WEFT_ERROR_COMPILE, "misspelt",
            "so it has when fused");
  tap_ok(strstr(weft_last_error(), "f:5:") || strstr(weft_last_error(), "f(5)"), "the log has the user's line number");
  tap_fails(weft_function_apply(function_from(context, "absent", source_with("out[0][j] = 0;")), 5, 1, &in, 1, &out),
            WEFT_ERROR_COMPILE, "absent", "a source without the function is refused");
  tap_fails(weft_function_apply(function_from(context, "f", "#include \"absent.h\"\n"), 5, 1, &in, 1, &out),
            WEFT_ERROR_COMPILE, "absent.h", "a missing header is named");
  const char *const no_parameters = "int f(int n, const double *const *in, double *const *out) { return 0; }";
  tap_fails(weft_function_apply(function_from(context, "f", no_parameters), 5, 1, &in, 1, &out), WEFT_ERROR_COMPILE,
            "void *", "another signature is refused");
  const char *const undefined = text("double nowhere(double);\n%s", source_with("out[0][j] = nowhere(in[0][j]);"));
  tap_fails(weft_function_apply(function_from(context, "f", undefined), 5, 1, &in, 1, &out), WEFT_ERROR_COMPILE,
            "nowhere", "a helper that nothing defines is named");
  tap_ok(!strstr(weft_last_error(), "temporary directory"), "and no directory is blamed for it");
  end_case();
}

static void check_identity(weft_context *context) {
  const double values[] = {2, 0, 1, 3, 0.5, 4};
  const weft_span in[] = {weft_host_span(values, 6), weft_host_span(values, 6)};
  const weft_span out = weft_host_span(filled(6, NAN), 6);
  weft_function *function = NULL;
  TAP_MUST(weft_function_create_identity(context, &function));
  check_result(weft_function_apply(keep(function), 2, 1, in, 1, &out), 6, out.data, values, "the identity runs alone");
  tap_fails(weft_function_apply(function, 2, 2, in, 1, &out), WEFT_ERROR_ARGUMENT, "1 inputs", "and checks its fields");
  tap_fails(weft_function_apply(function, 2, 1, in, 1, (weft_span[]){zeros(4)}), WEFT_ERROR_ARGUMENT, "identity",
            "and their widths");
  end_case();
}

static void run(weft_context *context) {
  check_parameters(context);
  check_bound_parameters(context);
  check_failure(context);
  check_sources(context);
  check_identity(context);
}

int main(void) {
  tap_each_context(run);
  return tap_done();
}
