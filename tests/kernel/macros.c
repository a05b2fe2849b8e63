// Runs kernels.h against plain loops. This file is built three ways: by cc, by nvcc, and with BY_NAME defined, so that
// every kernel goes through the library. The first two go there too, on the device they were not built for.
#include "tests/kernel/kernels.h"
#include "tests/tap.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#ifdef BY_NAME
#define LAUNCH(name, ...) WEFT_LAUNCH_BY_NAME(context, #name, __VA_ARGS__)
#else
#define LAUNCH(name, ...) WEFT_LAUNCH(context, name, __VA_ARGS__)
#endif

// Each is more than a GPU runs at once, and a multiple of nothing.
enum { LENGTH = 600011, TILES = 7001 };

static double input[LENGTH], expected[LENGTH], got[LENGTH];

// Two arrays of LENGTH on the context's device.
static double *x, *y;

static void put(weft_context *context, const double *from, double *to, int64_t length) {
  TAP_MUST(weft_copy(context, weft_host_span(from, length), weft_device_span(to, length)));
}

static const double *get(weft_context *context, const double *from, int64_t length) {
  TAP_MUST(weft_copy(context, weft_device_span(from, length), weft_host_span(got, length)));
  return got;
}

static void fill(weft_context *context, double *array, double value) {
  TAP_MUST(weft_fill(context, weft_device_span(array, LENGTH), value));
}

static void check_forall(weft_context *context) {
  const int64_t lengths[] = {-5, 0, 1, 2, 257, LENGTH};
  put(context, input, x, LENGTH);
  for (size_t k = 0; k < sizeof lengths / sizeof *lengths; k++) {
    const int64_t n = lengths[k];
    fill(context, y, 1);
    TAP_MUST(LAUNCH(axpy, n, 2.0, x, y));
    for (int i = 0; i < LENGTH; i++) expected[i] = i < n ? 1 + 2 * input[i] : 1;
    tap_near_array(LENGTH, get(context, y, LENGTH), expected, 0, "FORALL runs each of %" PRId64 " iterations once", n);
  }
  tap_succeeds(LAUNCH(axpy, 0, 2.0, x + LENGTH, y + LENGTH), "a pointer may lie at the end of its array");
}

static void check_foreach(weft_context *context, int nq, int64_t ne) {
  fill(context, y, 0);
  TAP_MUST(LAUNCH(mass_setup_2d, nq, ne, x + 1, x, y));
  memset(expected, 0, sizeof expected);
  for (int64_t e = 0; e < ne; e++)
    for (int64_t q = 0, n = nq; q < n; q++) {
      const double *const J = input + 4 * n * e + q;
      expected[n * e + q] = input[1 + q] * (J[0] * J[3 * n] - J[2 * n] * J[n]);
    }
  tap_near_array(LENGTH, get(context, y, LENGTH), expected, 1e-14, "FOREACH covers %d points of %d cells", nq, (int)ne);
}

static void check_scratch(weft_context *context) {
  const int64_t length = (int64_t)TILES * TILE;
  put(context, input, y, length);
  TAP_MUST(LAUNCH(symmetrize, TILES, y));
  for (int k = 0; k < length; k++) expected[k] = input[k] + input[k / TILE * TILE + k % SIDE * SIDE + k % TILE / SIDE];
  tap_near_array(length, get(context, y, length), expected, 0, "SCRATCH, SYNC and nested FOREACH transpose in place");
}

static void check_ranks(weft_context *context) {
  // The strides are 1, 2, 6, 24, 120 and 720.
  const int places[6] = {
      1, 2 * 2, 1 + 3 * 6, 2 + 2 * 6 + 4 * 24, 1 + 2 * 2 + 3 * 24 + 5 * 120, 2 + 3 * 6 + 2 * 24 + 4 * 120 + 6 * 720};
  fill(context, y, 0);
  TAP_MUST(LAUNCH(ranks, 2, y));
  memset(expected, 0, sizeof expected);
  for (int rank = 1; rank <= 6; rank++) expected[(rank - 1) * 5040 + places[rank - 1]] = rank;
  tap_near_array(LENGTH, get(context, y, LENGTH), expected, 0, "views of rank 1 to 6 are column-major");
}

static void check_nested_views(weft_context *context) {
  const int32_t map[] = {2, 0, 3, 1};
  const double twice_mapped[] = {input[3], input[2], input[1], input[0]};
  memcpy(expected, map, sizeof map);
  put(context, expected, y + 4, 2);
  TAP_MUST(LAUNCH(permute, 4, (const int32_t *)(y + 4), x, y));
  tap_near_array(4, get(context, y, 4), twice_mapped, 0, "an entry of a view indexes another");
}

static void check_boxes(weft_context *context, int ni, int nj, int nk) {
  const int ne = 5;
  fill(context, y, 0);
  TAP_MUST(LAUNCH(boxes, ni, nj, nk, ne, y));
  memset(expected, 0, sizeof expected);
  double *next = expected;
  for (int e = 0; e < ne; e++)
    for (int k = 0; k < nk; k++)
      for (int j = 0; j < nj; j++)
        for (int i = 0; i < ni; i++) *next++ = 3 * (i + 10 * j + 100 * k + 1);
  tap_near_array(LENGTH, get(context, y, LENGTH), expected, 0, "FOREACH_2D and _3D cover %d x %d x %d", ni, nj, nk);
}

static void check_transposed(weft_context *context, int rows, int columns, const char *how) {
  const int size = rows * columns;
  for (int k = 0; k < TILES * size; k++) expected[k] = input[k / size * size + k % size / columns + k % columns * rows];
  tap_near_array((int64_t)TILES * size, get(context, y, LENGTH), expected, 0, "constants of %d and %d, %s", rows,
                 columns, how);
}

static void check_constants(weft_context *context) {
  for (int k = 0; k < 3; k++) {
    const int rows = k == 1 ? 5 : 3;
    put(context, input, y, LENGTH);
    TAP_MUST(LAUNCH(transpose, TILES, rows, y, 7));
    check_transposed(context, rows, 7, "from a variable");
  }
  put(context, input, y, LENGTH);
  TAP_MUST(LAUNCH(transpose, TILES, 3, y, 7));
  check_transposed(context, 3, 7, "from literals");
}

static void check_lanes(weft_context *context, int64_t ne, const char *threads) {
  enum { N = 21, DATA = LENGTH / 2, TOTALS = DATA - N };
  TAP_MUST(weft_context_set_option(context, "threads", threads));
  fill(context, y, 0);
  TAP_MUST(LAUNCH(interleave, N, ne, x, y + DATA));
  TAP_MUST(LAUNCH(mirror, N, ne, x, y + DATA, y, y + TOTALS));
  memset(expected, 0, sizeof expected);
  for (int64_t e = 0; e < ne; e++)
    for (int i = 0; i < N; i++) {
      expected[N * e + i] = fabs(input[N * e + N - 1 - i] + 2 * input[N * e + i] + (double)e);
      expected[TOTALS + i]++;
    }
  tap_near_array(DATA, get(context, y, DATA), expected, 0, "lanes cover %d elements on %s threads", (int)ne, threads);

  fill(context, y, 0);
  TAP_MUST(LAUNCH(add_squares, ne, x, y));
  for (int i = 0; i < LENGTH; i++) expected[i] = i < ne ? input[i] * input[i] : 0;
  tap_near_array(LENGTH, get(context, y, LENGTH), expected, 0, "and without teams");
}

static void check_atomics(weft_context *context) {
  typedef struct {
    double weights[BINS];
    int64_t debts[BINS];
    int counts[BINS + 1];
  } bins;
  bins want = {{0}, {0}, {0}}, have = want, *const on_device = (bins *)y;
  for (int64_t i = 0; i < LENGTH; i += 2) {
    want.debts[i % BINS] -= i * 1048576;
    want.weights[i % BINS] = 0.5 * ++want.counts[i % BINS];
  }
  fill(context, y, 0);
  TAP_MUST(LAUNCH(histogram, LENGTH, on_device->weights, on_device->counts, on_device->debts));
  memcpy(&have, get(context, y, sizeof have / sizeof *y), sizeof have);
  tap_near_array(BINS, have.weights, want.weights, 0, "ATOMIC_ADD loses no double");
  tap_ok(memcmp(have.counts, want.counts, sizeof want.counts) == 0, "ATOMIC_ADD loses no int");
  tap_ok(memcmp(have.debts, want.debts, sizeof want.debts) == 0, "ATOMIC_ADD loses no int64_t");
}

static void check_reduce(weft_context *context, int64_t n) {
  for (int k = 0; k < 8; k++) {
    long double sum = 0;
    for (int64_t i = 0; i < n; i++) sum += input[i] == 0 ? 0 : pow(input[i], k);
    expected[k] = (double)sum;
  }
  expected[8] = -7;
  fill(context, y, -7);
  TAP_MUST(LAUNCH(moments, n, x, y));
  tap_near_array(9, get(context, y, 9), expected, 1e-14, "REDUCE leaves 8 sums of %" PRId64 " terms", n);
}

static void check_determinism(weft_context *context) {
  const char *const threads[] = {"1", "2", "3", "7", "2"};
  double first[8];
  for (int k = 0; k < 5; k++) {
    TAP_MUST(weft_context_set_option(context, "threads", threads[k]));
    fill(context, y, NAN);
    TAP_MUST(LAUNCH(moments, LENGTH, x, y));
    if (k == 0) memcpy(first, get(context, y, 8), sizeof first);
    else tap_near_array(8, get(context, y, 8), first, 0, "REDUCE gives the same bits on %s threads", threads[k]);
  }
}

static void check_team_reduce(weft_context *context) {
  long double sum = 0;
  for (int k = 0; k < TILES * TILE; k++) sum += input[k];
  const double sums[2] = {(double)sum, TILES};
  TAP_MUST(LAUNCH(tile_sums, TILES, x, y));
  tap_near_array(2, get(context, y, 2), sums, 1e-14, "REDUCE sums over teams");
}

static void check_chained_reduce(weft_context *context) {
  long double square = 0;
  for (int i = 0; i < LENGTH; i++) square += input[i] * input[i];
  for (int i = 0; i < LENGTH; i++) expected[i] = input[i] / sqrt((double)square);
  fill(context, y, 1);
  TAP_MUST(LAUNCH(normalize, LENGTH, x, y));
  TAP_MUST(LAUNCH(normalize, LENGTH, x, y));
  tap_near_array(LENGTH, get(context, x, LENGTH), expected, 1e-14, "a kernel reads the sum that the last one left");
  tap_near(*get(context, y, 1), 1, 1e-14, "REDUCE may replace a sum that it reads");
}

static void check_arguments(weft_context *context) {
  const double values[8] = {1, 'w', -300, 4000000000.0, -0x1p52, 0.25, 0.1, 1};
  const double *const none = NULL;
  int evaluations = 0;
  TAP_MUST(
      LAUNCH(echo, ++evaluations == 1, (char)'w', (short)-300, 4000000000U, -(INT64_C(1) << 52), 0.25F, 0.1, none, y));
  tap_near_array(8, get(context, y, 8), values, 0, "arguments of each type arrive");
  tap_ok(evaluations == 1, "an argument is evaluated once");
}

static void check_long_loop(weft_context *context) {
  const int64_t n = (INT64_C(1) << 32) + 3;
  const double sums[2] = {(double)n, (double)(n - 1)};
  TAP_MUST(LAUNCH(count_up, n, y));
  tap_near_array(2, get(context, y, 2), sums, 0, "a loop runs past 2^32");
}

static void check_host_pointer(weft_context *context) {
  tap_fails(LAUNCH(axpy, 1, 2.0, x, &got[1]), WEFT_ERROR_ARGUMENT, "argument 4 points to host memory",
            "a GPU refuses a host pointer");
#ifdef __CUDACC__
  tap_fails(WEFT_LAUNCH(NULL, axpy, 1, 2.0, x, &got[1]), WEFT_ERROR_ARGUMENT, "host memory", "and without a context");
  put(context, input, x, LENGTH);
  TAP_MUST(WEFT_LAUNCH(NULL, tile_sums, TILES, x, y));
  tap_near(get(context, y, 2)[1], TILES, 0, "REDUCE needs no context");
#endif
}

static void check_all(weft_context *context) {
  const char *const sources = getenv("top_srcdir");
  TAP_MUST(weft_context_set_option(context, "include_path", sources ? sources : "."));
  TAP_MUST(weft_context_set_option(context, "threads", "2"));
  TAP_MUST(weft_context_add_kernels(context, "kernels", "#include \"tests/kernel/kernels.h\""));
  weft_span arrays[2];
  for (int k = 0; k < 2; k++) TAP_MUST(weft_allocate(context, WEFT_FLOAT64, LENGTH, &arrays[k]));
  x = (double *)arrays[0].data, y = (double *)arrays[1].data;

  check_forall(context);
  check_foreach(context, 9, TILES);
  check_foreach(context, 1000, 3);
  check_foreach(context, 0, 3);
  check_scratch(context);
  check_ranks(context);
  check_nested_views(context);
  check_boxes(context, 9, 7, 11);
  check_boxes(context, 2, 0, 3);
  check_boxes(context, -2, -1, 3);
  check_constants(context);
  const int64_t counts[] = {-9, 0, 1, 8, 14003};
  for (size_t k = 0; k < sizeof counts / sizeof *counts; k++) {
    check_lanes(context, counts[k], "1");
    check_lanes(context, counts[k], "2");
  }
  check_atomics(context);
  const int64_t lengths[] = {-1, 0, 2, 33, 256, 257, 131072, 131073, LENGTH};
  for (size_t k = 0; k < sizeof lengths / sizeof *lengths; k++) check_reduce(context, lengths[k]);
  check_determinism(context);
  check_team_reduce(context);
  check_chained_reduce(context);
  check_arguments(context);
  const char *device = NULL;
  TAP_MUST(weft_context_get_info(context, "device", &device));
  const bool is_gpu = strcmp(device, "cpu") != 0;
  if (is_gpu) check_host_pointer(context);
  if (tap_full()) check_long_loop(context);
  for (int k = 0; k < 2; k++) TAP_MUST(weft_free(context, &arrays[k]));
}

int main(void) {
  for (int i = 0; i < LENGTH; i++) input[i] = i % 11 == 0 ? 0 : 0.25 + sin(i);
#if defined(BY_NAME) || defined(__CUDACC__)
  tap_on_context("cpu", check_all);
#else
  // The caller's own copy needs no compiler.
  tap_on_context("fallback", check_all);
#endif
  tap_on_context("cuda", check_all);
  return tap_done();
}
