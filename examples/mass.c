// The area of two quadrilaterals, as the sum of M 1. Set WEFT_DEVICE=cuda to run it on a GPU.
#include <stdio.h>
#include <weft.h>

int main(void) {
  const double xy[12] = {0, 1, 2, 0, 1, 3, /* then y */ 0, 0, 0, 1, 1, 1}, ones[6] = {1, 1, 1, 1, 1, 1};
  const int32_t cells[8] = {0, 1, 3, 4, 1, 2, 4, 5};
  double y[6] = {0};
  weft_context *context = NULL;
  weft_basis *basis = NULL;
  weft_restriction *vector = NULL, *scalar = NULL;
  weft_geometry *geometry = NULL;
  weft_operator *mass = NULL;

  const int failed = weft_context_create(NULL, &context) ||
                     weft_basis_create_lagrange(context, WEFT_QUADRILATERAL, 1, WEFT_LOBATTO, WEFT_GAUSS, 2, &basis) ||
                     weft_restriction_create(context, 2, 4, 2, 6, 12, cells, &vector) || // 2 cells of 4 nodes
                     weft_restriction_create(context, 2, 4, 1, 6, 6, cells, &scalar) ||
                     weft_geometry_create(vector, basis, weft_host_span(xy, 12), &geometry) ||
                     weft_operator_create_mass(geometry, scalar, basis, NULL, &mass) ||
                     weft_operator_apply(mass, 0, weft_host_span(ones, 6), weft_host_span(y, 6));
  if (failed) (void)fprintf(stderr, "%s\n", weft_last_error());
  else printf("area %.12g\n", y[0] + y[1] + y[2] + y[3] + y[4] + y[5]);

  void *const handles[] = {mass, geometry, scalar, vector, basis, context};
  for (int k = 0; k < 6; k++) weft_release(handles[k]);
  return failed;
}
