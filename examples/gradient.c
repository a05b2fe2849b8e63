// The gradient operator (c grad u, v) by partial assembly, from quadratic H1 to linear L2, and its transpose.
#include "check.h"

enum { POINTS = 3, COLUMNS = 5, ROWS = 3, TRIAL_LENGTH = COLUMNS * ROWS, TEST_LENGTH = 2 * 2 * 4 };

int main(void) {
  // Two quadratic cells side by side, under the parabola y = 1 + x^2 / 4 for x in [0, 2]. On them, u = x^2 + 3 y.
  int32_t offsets[2][9];
  for (int e = 0; e < 2; e++)
    for (int n = 0; n < 9; n++) offsets[e][n] = 2 * e + n % 3 + COLUMNS * (n / 3);
  double xy[2][TRIAL_LENGTH], u[TRIAL_LENGTH];
  for (int j = 0, n = 0; j < ROWS; j++)
    for (int i = 0; i < COLUMNS; i++, n++) {
      const double x = 0.5 * i, y = 0.5 * j * (1 + x * x / 4);
      xy[0][n] = x, xy[1][n] = y, u[n] = x * x + 3 * y;
    }

  weft_context *context = NULL;
  check(weft_context_create(NULL, &context));

  // The bases share a quadrature. No L2 node belongs to two cells, so strides describe them: [component][cell][node].
  weft_basis *quadratic = NULL, *linear = NULL;
  check(weft_basis_create_lagrange(context, WEFT_QUADRILATERAL, 2, WEFT_LOBATTO, WEFT_GAUSS, POINTS, &quadratic));
  check(weft_basis_create_lagrange(context, WEFT_QUADRILATERAL, 1, WEFT_GAUSS, WEFT_GAUSS, POINTS, &linear));
  weft_restriction *nodes = NULL, *trial = NULL, *test = NULL;
  check(weft_restriction_create(context, 2, 9, 2, TRIAL_LENGTH, sizeof xy / sizeof **xy, *offsets, &nodes));
  check(weft_restriction_create(context, 2, 9, 1, TRIAL_LENGTH, TRIAL_LENGTH, *offsets, &trial));
  check(weft_restriction_create_strided(context, 2, 4, 2, 1, 8, 4, TEST_LENGTH, &test));

  // Set-up stores w c adj(J) at each point.
  const double two = 2;
  const weft_coefficient c = {weft_host_span(&two, 1), 1};
  weft_geometry *geometry = NULL;
  weft_operator *gradient = NULL;
  check(weft_geometry_create(nodes, quadratic, weft_host_span(*xy, sizeof xy / sizeof **xy), &geometry));
  check(weft_operator_create_gradient(geometry, trial, quadratic, test, linear, &c, &gradient));

  // The test functions of a component add up to 1, so its entries of G u add up to the integral of c grad u.
  double Gu[TEST_LENGTH], integral[2] = {0, 0};
  check(weft_operator_apply(gradient, 0, weft_host_span(u, TRIAL_LENGTH), weft_host_span(Gu, TEST_LENGTH)));
  for (int n = 0; n < TEST_LENGTH; n++) integral[n / 8] += Gu[n];
  printf("integral_x %.12g\nintegral_y %.12g\n", integral[0], integral[1]);

  // With v = (1, 1), u . G^T v is the sum of those two.
  double v[TEST_LENGTH], Gtv[TRIAL_LENGTH], product = 0;
  for (int n = 0; n < TEST_LENGTH; n++) v[n] = 1;
  check(
      weft_operator_apply(gradient, WEFT_TRANSPOSE, weft_host_span(v, TEST_LENGTH), weft_host_span(Gtv, TRIAL_LENGTH)));
  for (int n = 0; n < TRIAL_LENGTH; n++) product += u[n] * Gtv[n];
  printf("transposed %.12g\n", product);

  void *const handles[] = {gradient, geometry, test, trial, nodes, linear, quadratic, context};
  for (size_t k = 0; k < sizeof handles / sizeof *handles; k++) weft_release(handles[k]);
  return 0;
}
