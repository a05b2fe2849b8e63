// The blocks of docs/kernels.md.
#include "expect.h"

#include "axpy"
#include "descend"
#include "interpolate"
#include "interpolate-lanes"
#include "transpose"

int main(void) {
  const int64_t n = 2;
  double x[] = {1, 2}, y[] = {10, 20}, scalars[] = {6, 2}, tiles[2][8][8] = {[1][2][3] = 5};
  weft_context *context = NULL;
  weft_context_create("cpu", &context);
#include "launch"
  expect("axpy", status + y[1], 24);
  WEFT_LAUNCH(context, descend, n, x, y, scalars);
  expect("the square of the residual", scalars[0], 9 * 9 + 18 * 18);
  WEFT_LAUNCH(context, transpose, 2, &tiles[0][0][0]);
  expect("a transposed entry", tiles[1][3][2] - tiles[1][2][3], 5);

  const double table[] = {1, 0.5, 0, 0, 0.5, 1}, nodal[] = {2, 4, 10, 30};
  double values[2][6];
  WEFT_LAUNCH(NULL, interpolate, 2, 3, 2, table, nodal, values[0]);
  WEFT_LAUNCH(NULL, in_lanes, 2, 3, 2, table, nodal, values[1]);
  for (int way = 0; way < 2; way++) expect("the sum of two midpoints", values[way][1] + values[way][4], 3 + 20);

#include "add-kernels"
  double corner[2];
  weft_context_set_option(context, "jit", "auto");
  WEFT_LAUNCH_BY_NAME(context, "place_corners", 1, 1, corner);
  expect("a kernel from the header", hypot(corner[0], corner[1]), 1);
  weft_release(context);
  return 0;
}
