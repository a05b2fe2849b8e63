// Quadrature on segments, triangles and tetrahedra.
#include "core/shape.h"

// The cube collapsed onto the simplex. The weight of direction d's Gauss-Jacobi rule is its share of the Jacobian.
static void collapsed_rule(int dimension, int points, int count, double *coordinates, double *weights) {
  double x[3][WEFT_MAX_LINE_POINTS];
  double w[3][WEFT_MAX_LINE_POINTS];
  for (int d = 0; d < dimension; d++) weft_line_gauss_jacobi(d, points, x[d], w[d]);
  for (int q = 0; q < count; q++) {
    double room = 1;
    weights[q] = 1;
    for (int d = dimension - 1, stride = count / points; d >= 0; d--, stride /= points) {
      const int i = q / stride % points;
      coordinates[q * dimension + d] = room * x[d][i];
      room *= 1 - x[d][i];
      weights[q] *= w[d][i];
    }
  }
}

int weft_simplex_rule_count(int dimension, int points) {
  int count = 1;
  for (int d = 0; d < dimension; d++) count *= points;
  return count;
}

void weft_simplex_rule(int dimension, weft_family family, int points, double *coordinates, double *weights) {
  if (dimension == 1) weft_line_points(family, points, coordinates, weights);
  else collapsed_rule(dimension, points, weft_simplex_rule_count(dimension, points), coordinates, weights);
}
