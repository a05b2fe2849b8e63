// What the Jacobian of a cell gives at a point, also where the cell has fewer dimensions than its space.
//
// Here and in the forms, indices a and b are reference directions, and i and k directions of space.
#ifndef WEFT_KERNELS_GEOMETRY_METRIC_H
#define WEFT_KERNELS_GEOMETRY_METRIC_H

#include <weft/function.h>

typedef struct {
  weft_scalar measure;        // |det J|, or the square root of det(J^T J)
  weft_scalar orientation;    // -1 on a mirrored cell, else 1
  weft_scalar adjugate[3][3]; // orientation times measure times dr_a/dx_i, as [a][i]: adj(J), if J is square
  weft_scalar columns[3][3];  // dx_i/dr_a, as [a][i]
} weft_metric;

WEFT_INLINE void weft_cross(const weft_scalar x[3], const weft_scalar y[3], weft_scalar product[3]) {
  WEFT_FOR (i, 3) product[i] = x[(i + 1) % 3] * y[(i + 2) % 3] - x[(i + 2) % 3] * y[(i + 1) % 3];
}

// The adjugate of a square matrix, and its determinant.
WEFT_INLINE weft_scalar weft_adjugate(int size, weft_scalar matrix[3][3], weft_scalar adjugate[3][3]) {
  if (size == 1) {
    adjugate[0][0] = 1;
  } else if (size == 2) {
    adjugate[0][0] = matrix[1][1], adjugate[0][1] = -matrix[0][1];
    adjugate[1][0] = -matrix[1][0], adjugate[1][1] = matrix[0][0];
  } else {
    WEFT_FOR (a, 3) {
      WEFT_FOR (i, 3) {
        const int i1 = (i + 1) % 3, i2 = (i + 2) % 3, a1 = (a + 1) % 3, a2 = (a + 2) % 3;
        adjugate[a][i] = matrix[i1][a1] * matrix[i2][a2] - matrix[i1][a2] * matrix[i2][a1];
      }
    }
  }
  weft_scalar determinant;
  WEFT_SUM(determinant, i, size, adjugate[0][i] * matrix[i][0]);
  return determinant;
}

// Point q of n, where `jacobians` is the gradient of the coordinates.
WEFT_INLINE weft_metric weft_metric_at(const weft_scalar *jacobians, int q, int n, int dimension, int space) {
  WEFT_RESHAPE(const weft_scalar, dx, jacobians, n, space, dimension);
  weft_scalar J[3][3] = {{0}};
  weft_metric metric = {0, 1, {{0}}, {{0}}};
  WEFT_FOR (i, space)
    WEFT_FOR (a, dimension) metric.columns[a][i] = J[i][a] = WEFT_AT(dx, q, i, a);
  if (dimension == space) {
    const weft_scalar determinant = weft_adjugate(dimension, J, metric.adjugate);
    metric.measure = fabs(determinant);
    metric.orientation = copysign((weft_scalar)1, determinant);
    return metric;
  }
  weft_scalar gram[3][3] = {{0}}, gram_adjugate[3][3] = {{0}};
  WEFT_FOR (a, dimension)
    WEFT_FOR (b, dimension)
      WEFT_FOR (i, space) gram[a][b] += J[i][a] * J[i][b];
  metric.measure = sqrt(weft_adjugate(dimension, gram, gram_adjugate));
  WEFT_FOR (a, dimension) {
    WEFT_FOR (i, space) {
      weft_scalar sum = 0;
      WEFT_FOR (b, dimension) sum += gram_adjugate[a][b] * J[i][b];
      metric.adjugate[a][i] = sum / metric.measure;
    }
  }
  return metric;
}

#endif
