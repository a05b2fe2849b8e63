// Frozen: the macros of weft/forall.h in release 0.1, compiled here and by Weft.
#include "tests/tap.h"

#include <weft/forall.h>

// clang-format off
WEFT_WITH_SOURCE(source,
WEFT_INLINE double square(double x) { return x * x; }

WEFT_KERNEL(transpose, int64_t count, double scale, double *tiles, int64_t *visits) {
  WEFT_RESHAPE(double, T, tiles, 2, 2, count);
  WEFT_FORALL (e, count) {
    WEFT_SCRATCH(double, copy, 2, 2);
    WEFT_FOREACH (k, 4) WEFT_AT(copy, k / 2, k % 2) = WEFT_AT(T, k % 2, k / 2, e);
    WEFT_SYNC();
    WEFT_FOREACH (k, 4) {
      WEFT_AT(T, k % 2, k / 2, e) = scale * WEFT_AT(copy, k % 2, k / 2);
      WEFT_ATOMIC_ADD(*visits, 1);
    }
  }
}

WEFT_KERNEL(moments, int n, const double *x, double *result) {
  WEFT_REDUCE (i, n, sums, 2, result) {
    sums[0] += x[i];
    sums[1] += square(x[i]);
  }
})
// clang-format on

int main(void) {
  double tiles[] = {1, 2, 3, 4, 5, 6, 7, 8}, sums[2];
  int64_t visits = 0;
  weft_context *context = NULL;
  TAP_MUST(weft_context_create("cpu", &context));
  TAP_MUST(weft_context_add_kernels(context, "frozen", source));

  TAP_MUST(WEFT_LAUNCH(context, transpose, 2, 2.0, tiles, &visits));
  tap_near_array(8, tiles, (const double[]){2, 6, 4, 8, 10, 14, 12, 16}, 0, "a team's kernel");
  TAP_MUST(WEFT_LAUNCH_BY_NAME(context, "transpose", 2, 0.5, tiles, &visits));
  tap_near_array(8, tiles, (const double[]){1, 2, 3, 4, 5, 6, 7, 8}, 0, "the same by name");
  tap_ok(visits == 16, "atomic sums");
  TAP_MUST(WEFT_LAUNCH(NULL, moments, 8, tiles, sums));
  tap_near_array(2, sums, (const double[]){36, 204}, 0, "a reduction");

  const weft_argument arguments[] = {{WEFT_ARGUMENT_INTEGER, {.integer = 1}},
                                     {WEFT_ARGUMENT_REAL, {.real = -1}},
                                     {WEFT_ARGUMENT_POINTER, {.pointer = tiles}},
                                     {.kind = WEFT_ARGUMENT_POINTER, .value.pointer = &visits}};
  TAP_MUST(weft_launch(context, "transpose", 4, arguments));
  tap_near_array(5, tiles, (const double[]){-1, -3, -2, -4, 5}, 0, "a launch without macros");
  weft_release(context);
  return tap_done();
}
