// Kernels of our own, written once in polygons.h. On the CPU they are OpenMP loops that were compiled with this file.
// With WEFT_DEVICE=cuda, Weft compiles the same header for the GPU.
#include "check.h"
#include "polygons.h"

// Where polygons.h is when the program runs.
#ifndef KERNEL_DIRECTORY
#define KERNEL_DIRECTORY "."
#endif

int main(void) {
  const int corners = 12;
  const int64_t polygons = 1000;

  weft_context *context = NULL;
  check(weft_context_create(NULL, &context));
  check(weft_context_set_option(context, "include_path", KERNEL_DIRECTORY));
  check(weft_context_add_kernels(context, "kernel.c", "#include \"polygons.h\""));

  weft_span coordinates, totals;
  check(weft_allocate(context, WEFT_FLOAT64, polygons * 2 * corners, &coordinates));
  check(weft_allocate(context, WEFT_FLOAT64, 2, &totals));
  check(WEFT_LAUNCH(context, place_corners, corners, polygons, coordinates.data));
  check(WEFT_LAUNCH(context, measure, corners, polygons, coordinates.data, totals.data));

  double result[2];
  check(weft_copy(context, totals, weft_host_span(result, 2)));
  printf("area %.12g\nperimeter %.12g\n", result[0], result[1]);

  check(weft_free(context, &totals));
  check(weft_free(context, &coordinates));
  weft_release(context);
  return 0;
}
