// Frozen: the macros that weft/forall.h gained in release 0.2, on eleven elements, which fill no whole batch.
#include "common.h"

#include <weft/forall.h>

// clang-format off
WEFT_WITH_SOURCE(source,
WEFT_KERNEL(sum_layers, WEFT_CONSTANT(P), int64_t ne, const double *cubes, double *squares) {
  WEFT_RESHAPE(const double, C, cubes, P, P, 3, ne);
  WEFT_RESHAPE(double, S, squares, P, P, ne);
  WEFT_FORALL (e, ne) {
    WEFT_SCRATCH(double, turned, 3, P, P);
    WEFT_FOREACH_3D (i, j, k, P, P, 3) WEFT_AT(turned, k, j, i) = WEFT_AT(C, i, j, k, e);
    WEFT_SYNC();
    WEFT_FOREACH_2D (i, j, P, P) {
      double sum = 0;
      WEFT_FOR (k, 3) sum += WEFT_AT(turned, k, i, j);
      WEFT_AT(S, i, j, e) = sum;
    }
  }
}

WEFT_KERNEL(store_springs, int64_t ne, const double *x, double *springs) {
  WEFT_RESHAPE_LANES(double, K, springs, 2, ne);
  WEFT_FORALL_LANES (e, ne) {
    const weft_real length = WEFT_GATHER(e, x[e + 1] - x[e]);
    WEFT_FOREACH (end, 2) WEFT_SCATTER(e, WEFT_AT(K, end, e), WEFT_GATHER(e, sqrt(WEFT_LANE(length))) * (end + 1.0));
  }
}

WEFT_KERNEL(add_springs, int64_t ne, const double *springs, double *nodes) {
  WEFT_RESHAPE_LANES(const double, K, springs, 2, ne);
  WEFT_FORALL_LANES (e, ne) {
    WEFT_FOREACH (end, 2) WEFT_SCATTER_ADD(e, nodes[e + end], WEFT_LOAD(e, K, end));
  }
})

WEFT_WITH_SOURCE(scalar_source,
WEFT_KERNEL(harmonic, int64_t n, weft_scalar *total) {
  WEFT_FORALL (i, n) WEFT_ATOMIC_ADD(*total, weft_reciprocal((weft_scalar)(i + 1)));
})
// clang-format on

enum { COUNT = 11 };

static weft_span on_device(const double *values, int64_t length) {
  const weft_span x = zeros(length);
  TAP_MUST(weft_copy(context, weft_host_span(values, length), x));
  return x;
}

static void constants(void) {
  double cubes[COUNT * 12], expected[COUNT * 4];
  for (int i = 0; i < COUNT * 12; i++) cubes[i] = i;
  for (int i = 0; i < COUNT * 4; i++) {
    const int middle_layer = i / 4 * 12 + 4 + i % 2 * 2 + i / 2 % 2;
    expected[i] = 3 * middle_layer;
  }
  const weft_span in = on_device(cubes, COUNT * 12), out = zeros(COUNT * 4);
  TAP_MUST(weft_context_add_kernels(context, "frozen", source));
  TAP_MUST(WEFT_LAUNCH(context, sum_layers, 2, COUNT, (const double *)in.data, (double *)out.data));
  check_values(out, expected, 0, "constants, and loops over boxes");
}

// Node i lies at the sum of the first i squares, so the root of element e's length is e + 1.
static void lanes(void) {
  double x[COUNT + 1] = {0}, expected[COUNT + 1];
  for (int i = 1; i <= COUNT; i++) x[i] = x[i - 1] + i * i;
  for (int i = 0; i <= COUNT; i++) expected[i] = (i < COUNT ? i + 1 : 0) + 2 * i;
  const int room = (COUNT + WEFT_MAX_LANES - 1) / WEFT_MAX_LANES * WEFT_MAX_LANES;
  const weft_span in = on_device(x, COUNT + 1), springs = zeros(2 * room), out = zeros(COUNT + 1);
  TAP_MUST(weft_context_add_kernels(context, "frozen", source));
  TAP_MUST(WEFT_LAUNCH(context, store_springs, COUNT, (const double *)in.data, (double *)springs.data));
  TAP_MUST(WEFT_LAUNCH(context, add_springs, COUNT, (const double *)springs.data, (double *)out.data));
  check_values(out, expected, 1e-15, "lanes");
}

static void precisions(void) {
  const weft_span total = zeros(1);
  weft_span single;
  TAP_MUST(weft_allocate(context, WEFT_FLOAT32, 1, &single));
  TAP_MUST(weft_fill(context, single, 0));
  TAP_MUST(weft_context_add_kernels(context, "frozen", scalar_source));
  TAP_MUST(WEFT_LAUNCH(context, harmonic, 4, (double *)total.data));
  check_values(total, (const double[]){25.0 / 12}, 1e-14, "weft_scalar as a double");
  TAP_MUST(WEFT_LAUNCH_SINGLE(context, harmonic, 5, (float *)single.data));
  TAP_MUST(weft_convert(context, single, total));
  check_values(total, (const double[]){137.0 / 60}, 1e-6, "and as a float");
}

int main(void) {
  run(constants);
  run(lanes);
  run_with("cpu", precisions); // only Weft's copy has floats
  return tap_done();
}
