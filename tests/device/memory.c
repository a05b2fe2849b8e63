// Allocating, copying, filling and staging spans.
#include "tests/device/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_gpu(const weft_context *context) { return weft_device_get_properties(context->device)->is_gpu; }

static weft_span part(weft_span span, int64_t start, int64_t length) {
  span.data = (char *)span.data + (size_t)start * weft_type_bytes(span.type);
  span.length = length;
  return span;
}

static double entry(weft_span span, int64_t i) {
  if (span.type == WEFT_FLOAT64) return ((const double *)span.data)[i];
  return span.type == WEFT_INT32 ? ((const int32_t *)span.data)[i] : (double)((const int64_t *)span.data)[i];
}

// The first and last entries show a fill or copy that goes too far.
static void test_fill(weft_context *context, weft_type type, int64_t length, double value) {
  weft_span filled = {0}, twin = {0};
  const weft_span host = {calloc((size_t)length + 2, 8), length + 2, type, WEFT_MEMORY_HOST};
  TAP_MUST(weft_allocate(context, type, length + 2, &filled));
  TAP_MUST(weft_allocate(context, type, length + 2, &twin));
  TAP_MUST(weft_fill(context, filled, 5));
  TAP_MUST(weft_fill(context, part(filled, 1, length), value));
  TAP_MUST(weft_copy(context, filled, twin));
  TAP_MUST(weft_copy(context, twin, host));
  bool right = entry(host, 0) == 5 && entry(host, length + 1) == 5 && (uintptr_t)filled.data % 64 == 0;
  for (int64_t i = 1; i <= length; i++) {
    const double got = entry(host, i);
    right &= isnan(value) ? isnan(got) != 0 : got == value && !signbit(got) == !signbit(value);
  }
  tap_ok(right, "%d entries of type %d are filled with %g and copied", (int)length, type, value);
  TAP_MUST(weft_free(context, &filled));
  TAP_MUST(weft_free(context, &twin));
  free(host.data);
}

static void test_round_trip(weft_context *context) {
  enum { LENGTH = 300007 };
  static double sent[LENGTH], received[LENGTH];
  for (int i = 0; i < LENGTH; i++) sent[i] = i + 0.5;
  weft_span span = {0};
  TAP_MUST(weft_allocate(context, WEFT_FLOAT64, LENGTH, &span));
  TAP_MUST(weft_fill(context, weft_host_span(received, LENGTH), NAN));
  tap_ok(isnan(received[0]) && isnan(received[LENGTH - 1]), "a host span is filled");
  TAP_MUST(weft_copy(context, weft_host_span(sent, LENGTH), span));
  TAP_MUST(weft_copy(context, span, weft_host_span(received, LENGTH)));
  tap_near_array(LENGTH, received, sent, 0, "a large vector goes to the device and back");
  // Left for the context to free.
}

static void test_bad_spans(weft_context *context) {
  weft_span span = {0}, integers = {0}, empty = {0};
  double host[4] = {0};
  TAP_MUST(weft_allocate(context, WEFT_FLOAT64, 4, &span));
  TAP_MUST(weft_allocate(context, WEFT_INT32, 4, &integers));
  const weft_status bad = WEFT_ERROR_ARGUMENT;
  tap_fails(weft_copy(context, span, weft_host_span(host, 3)), bad, "length 3, but needs 4", "lengths must agree");
  tap_fails(weft_copy(context, span, integers), bad, "WEFT_INT32, but needs WEFT_FLOAT64", "types must agree");
  tap_fails(weft_copy(context, span, weft_host_span(NULL, 4)), bad, "NULL", "a span needs data");
  tap_fails(weft_copy(context, part(span, 0, 3), part(span, 1, 3)), bad, "overlap", "a copy must not overlap");
  tap_fails(weft_fill(context, (weft_span){host, 4, 9, WEFT_MEMORY_HOST}, 0), bad, "unknown type", "types are checked");
  tap_fails(weft_fill(context, (weft_span){host, 4, WEFT_FLOAT64, 9}, 0), bad, "unknown memory", "memory is checked");
  tap_fails(weft_fill(context, integers, 0.5), bad, "cannot hold", "integers take no fraction");
  tap_fails(weft_fill(context, integers, 0x1p31), bad, "cannot hold", "integers do not overflow");
  tap_fails(weft_allocate(context, WEFT_FLOAT64, -1, &empty), bad, "-1", "a length is not negative");
  tap_fails(weft_allocate(context, WEFT_FLOAT64, INT64_MAX, &empty), bad, "impossible", "a size does not wrap");
  tap_fails(weft_allocate(context, WEFT_FLOAT64, INT64_C(1) << 56, &empty), WEFT_ERROR_MEMORY, "out of memory",
            "memory runs out cleanly");
  if (is_gpu(context))
    tap_fails(weft_fill(context, weft_device_span(host, 4), 1), bad, "host span", "host memory is no device span");

  tap_ok(weft_allocate(context, WEFT_FLOAT64, 0, &empty) == WEFT_OK && weft_fill(context, empty, 1) == WEFT_OK &&
             weft_copy(context, empty, weft_host_span(NULL, 0)) == WEFT_OK && weft_free(context, &empty) == WEFT_OK,
         "empty spans are valid");
  weft_span stale = span;
  tap_ok(weft_free(context, &span) == WEFT_OK && !span.data && span.length == 0, "weft_free empties the span");
  tap_fails(weft_free(context, &stale), bad, "has been freed", "a second free is refused");
}

static weft_span stage(weft_context *context, const double *host, int64_t length, int access) {
  void *pointer = NULL;
  TAP_MUST(weft_stage(context, weft_host_span(host, length), access, &pointer));
  return weft_device_span(pointer, length);
}

static void test_staging(weft_context *context) {
  double x[4] = {1, 2, 3, 4}, y[4] = {0};
  const int outer = weft_stage_begin(context);
  const weft_span in = stage(context, x, 4, WEFT_READS), out = stage(context, y, 4, WEFT_WRITES);
  TAP_MUST(weft_copy(context, in, out));
  const int inner = weft_stage_begin(context);
  const weft_span tail = stage(context, y + 2, 2, WEFT_READS | WEFT_WRITES);
  tap_ok(tail.data == (double *)out.data + 2, "a staged span keeps its address, in an inner bracket too");
  TAP_MUST(weft_fill(context, part(tail, 1, 1), 9));
  TAP_MUST(weft_stage_end(context, inner, WEFT_OK));
  TAP_MUST(weft_stage_end(context, outer, WEFT_OK));
  tap_near_array(4, y, (double[]){1, 2, 3, 9}, 0, "what both brackets wrote comes back");

  int mark = weft_stage_begin(context);
  const weft_span output_first = stage(context, y, 4, WEFT_WRITES);
  tap_ok(output_first.data == (is_gpu(context) ? in.data : y), "buffers serve later calls");
  TAP_MUST(weft_copy(context, stage(context, y, 4, WEFT_READS), weft_host_span(x, 4)));
  tap_near_array(4, x, y, 0, "an output that is also an input has the host's values");
  TAP_MUST(weft_stage_end(context, mark, WEFT_OK));
  if (!is_gpu(context)) return;

  mark = weft_stage_begin(context);
  TAP_MUST(weft_fill(context, stage(context, y, 3, WEFT_WRITES), 7));
  void *pointer = NULL;
  const weft_status status = weft_stage(context, weft_host_span(y + 1, 3), WEFT_READS, &pointer);
  tap_fails(weft_stage_end(context, mark, status), WEFT_ERROR_ARGUMENT, "overlap", "a partial overlap is refused");
  tap_near_array(4, y, x, 0, "a failed call leaves the host's values");
}

static void fail_a_function(weft_context *context) {
  TAP_MUST(weft_fill(context, (weft_span){context->function_status, 1, WEFT_INT32, WEFT_MEMORY_DEVICE}, 3));
}

static void test_function_status(weft_context *context) {
  double y = 0;
  const int mark = weft_stage_begin(context);
  TAP_MUST(weft_fill(context, stage(context, &y, 1, WEFT_WRITES), 1));
  fail_a_function(context);
  tap_fails(weft_stage_end(context, mark, WEFT_OK), WEFT_ERROR_FUNCTION, "returned 3", "a call that waits reports it");
  fail_a_function(context);
  tap_fails(weft_context_synchronize(context), WEFT_ERROR_FUNCTION, "returned 3", "so does a synchronisation");
  tap_succeeds(weft_context_synchronize(context), "a function's failure is reported once");
}

static void test_memory(weft_context *context) {
  TAP_MUST(weft_context_set_option(context, "threads", "3"));
  const double values[] = {0, -0.0, 0.1, NAN};
  const int64_t lengths[] = {1, 13, 1 << 15, (1 << 15) + 1, 300001};
  for (size_t l = 0; l < sizeof lengths / sizeof *lengths; l++) {
    for (size_t v = 0; v < sizeof values / sizeof *values; v++) test_fill(context, WEFT_FLOAT64, lengths[l], values[v]);
    test_fill(context, WEFT_INT32, lengths[l], -0x1p31);
    test_fill(context, WEFT_INT64, lengths[l], -0x1p40 - 1);
  }
  test_round_trip(context);
  test_bad_spans(context);
  test_staging(context);
  test_function_status(context);
}

static void test_staggering(weft_context *context) {
  weft_span x = {0}, y = {0};
  TAP_MUST(weft_allocate(context, WEFT_FLOAT64, 1 << 19, &x));
  TAP_MUST(weft_allocate(context, WEFT_FLOAT64, 1 << 19, &y));
  tap_ok((uintptr_t)x.data % 4096 != (uintptr_t)y.data % 4096, "large vectors start in different cache sets");
}

static void test_no_results(weft_context *context) {
  double host = 1;
  weft_span span = {0};
  TAP_MUST(weft_allocate(context, WEFT_FLOAT64, 1, &span));
  tap_succeeds(weft_copy(context, weft_host_span(&host, 1), span), "data goes in");
  tap_fails(weft_copy(context, span, weft_host_span(&host, 1)), WEFT_ERROR_DEVICE, "only compiles", "none comes out");
  const int mark = weft_stage_begin(context);
  stage(context, &host, 1, WEFT_WRITES);
  tap_fails(weft_stage_end(context, mark, WEFT_OK), WEFT_ERROR_DEVICE, "only compiles", "nor does a staged output");
  tap_fails(weft_context_synchronize(context), WEFT_ERROR_DEVICE, "only compiles", "there is nothing to wait for");
}

int main(void) {
  tap_on_context("cpu", test_memory);
  tap_on_context("cpu", test_staggering);
  tap_on_context("cuda", test_memory);
  tap_on_context("nvrtc", test_no_results);
  return tap_done();
}
