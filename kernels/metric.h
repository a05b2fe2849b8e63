// What the Jacobian of a cell gives at a point, also where the cell has fewer dimensions than its space.
#ifndef WEFT_KERNELS_METRIC_H
#define WEFT_KERNELS_METRIC_H

#include "kernels/fused/plan.h"
#include <weft/forall.h>

#include <weft/detail/reciprocal.h>

#define WEFT_BUILTIN(name) WEFT_STEP int name(void *parameters, int n, const double *const *in, double *const *out)

// The sum of x[r * x_step] * y[r * y_step] over `count` rows.
WEFT_INLINE double weft_dot(int count, const double *x, int x_step, const double *y, int y_step) {
  double sum = x[0] * y[0];
  WEFT_FOR (r, count - 1) sum += x[(int64_t)(r + 1) * x_step] * y[(int64_t)(r + 1) * y_step];
  return sum;
}

WEFT_INLINE void weft_cross(const double *x, const double *y, double *product) {
  WEFT_FOR (i, 3) product[i] = x[(i + 1) % 3] * y[(i + 2) % 3] - x[(i + 2) % 3] * y[(i + 1) % 3];
}

typedef struct {
  double measure;        // |det J|, or the square root of det(J^T J)
  double orientation;    // -1 on a mirrored cell, else 1
  double adjugate[3][3]; // orientation times measure times dr_a/dx_i, as [a][i]: adj(J), if J is square
} weft_metric;

// The adjugate of a square matrix, and its determinant.
WEFT_INLINE double weft_adjugate(int size, double matrix[3][3], double adjugate[3][3]) {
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
  double determinant = adjugate[0][0] * matrix[0][0];
  WEFT_FOR (i, size - 1) determinant += adjugate[0][i + 1] * matrix[i + 1][0];
  return determinant;
}

// Point j of n, where `jacobians` is the gradient of the coordinates.
WEFT_INLINE void weft_metric_at(const weft_sizes *sizes, const double *jacobians, int n, int j, weft_metric *metric) {
  const int dimension = sizes->dimension, space = sizes->space_dimension;
  double jacobian[3][3] = {{0}};
  WEFT_FOR (i, space)
    WEFT_FOR (a, dimension) jacobian[i][a] = jacobians[(a * space + i) * n + j];
  if (dimension == space) {
    const double determinant = weft_adjugate(dimension, jacobian, metric->adjugate);
    metric->measure = fabs(determinant);
    metric->orientation = copysign(1.0, determinant);
    return;
  }
  double gram[3][3] = {{0}}, gram_adjugate[3][3] = {{0}};
  WEFT_FOR (a, dimension)
    WEFT_FOR (b, dimension)
      WEFT_FOR (i, space) gram[a][b] += jacobian[i][a] * jacobian[i][b];
  metric->orientation = 1;
  metric->measure = sqrt(weft_adjugate(dimension, gram, gram_adjugate));
  WEFT_FOR (a, dimension) {
    WEFT_FOR (i, space) {
      double sum = 0;
      WEFT_FOR (b, dimension) sum += gram_adjugate[a][b] * jacobian[i][b];
      metric->adjugate[a][i] = sum / metric->measure;
    }
  }
}

#endif
