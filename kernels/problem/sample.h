// Coefficients at points. Arrays are [element][component][point]; values at nodes count as one element.
#ifndef WEFT_KERNELS_PROBLEM_SAMPLE_H
#define WEFT_KERNELS_PROBLEM_SAMPLE_H

#include "kernels/problem/formula.h"

// Sets one component, on the elements whose entry in `pieces` is `piece`, and counts the values that are not finite.
// NULL pieces select every element, and positions and normals that the formula does not use may be NULL.
WEFT_KERNEL(weft_sample_formula, int64_t elements, int64_t points, int dimension, const double *positions,
            const double *normals, double height, const int32_t *pieces, int piece, const double *program,
            int components, int component, double *values, double *result) {
  WEFT_RESHAPE(const double, X, positions, points, dimension, elements);
  WEFT_RESHAPE(const double, N, normals, points, 3, elements);
  WEFT_RESHAPE(double, V, values, points, components, elements);
  WEFT_REDUCE (i, elements * points, sums, 1, result) {
    const int64_t e = i / points, q = i % points;
    if (pieces && pieces[e] != piece) continue;
    double at[6];
    for (int d = 0; d < 3; d++) {
      at[d] = positions && d < dimension ? WEFT_AT(X, q, d, e) : d == 2 ? height : 0;
      at[3 + d] = normals ? WEFT_AT(N, q, d, e) : 0;
    }
    const double value = weft_run_formula(program, at);
    WEFT_AT(V, q, component, e) = value;
    sums[0] += !weft_is_finite(value);
  }
}

// Unit normals, from the tangents of the faces of cells of a dimension. A point's tangent is its normal.
WEFT_KERNEL(weft_sample_normals, int64_t elements, int64_t points, int dimension, int space, const double *tangents,
            double *normals) {
  WEFT_RESHAPE(const double, T, tangents, points, space, dimension == 3 ? 2 : 1, elements);
  WEFT_RESHAPE(double, N, normals, points, 3, elements);
  WEFT_FORALL (i, elements * points) {
    const int64_t e = i / points, q = i % points;
    double t[2][3] = {{0, dimension == 1 ? WEFT_AT(T, q, 0, 0, e) : 0, 0}, {0, 0, 1}}, n[3];
    for (int a = 0; a < dimension - 1; a++)
      for (int d = 0; d < dimension; d++) t[a][d] = WEFT_AT(T, q, d, a, e);
    for (int d = 0; d < 3; d++) n[d] = t[0][(d + 1) % 3] * t[1][(d + 2) % 3] - t[0][(d + 2) % 3] * t[1][(d + 1) % 3];
    const double length = sqrt(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
    for (int d = 0; d < 3; d++) WEFT_AT(N, q, d, e) = n[d] / length;
  }
}

// Moves a side's points by a share of their Jacobian's last column, which leads into the cell.
WEFT_KERNEL(weft_sample_step_inside, int64_t elements, int64_t points, int dimension, int space, double share,
            const double *jacobians, double *positions) {
  WEFT_RESHAPE(const double, J, jacobians, points *space, dimension, elements);
  WEFT_FORALL (i, elements * space * points)
    positions[i] += share * WEFT_AT(J, i % (points * space), dimension - 1, i / (points * space));
}

// Where values on a face jump away from those one and two steps inside, this gives them the limit from the inside.
WEFT_KERNEL(weft_sample_limit, int64_t elements, int64_t length, int64_t stride, const double *near, const double *far,
            double *values) {
  WEFT_FORALL (i, elements * length) {
    double *const value = values + i / length * stride + i % length;
    if (fabs(*value - near[i]) > 4 * fabs(near[i] - far[i])) *value = 2 * near[i] - far[i];
  }
}

// Multiplies the values by the points' measures, and integrates the square of their difference from `others`, if any.
WEFT_KERNEL(weft_sample_weigh, int64_t elements, int64_t points, int components, const double *measures,
            const double *others, double *values, double *result) {
  WEFT_RESHAPE(const double, U, others, points, components, elements);
  WEFT_RESHAPE(double, V, values, points, components, elements);
  WEFT_REDUCE (i, elements * points, sums, 1, result) {
    const int64_t e = i / points, q = i % points;
    for (int c = 0; c < components; c++) {
      const double difference = WEFT_AT(V, q, c, e) - (others ? WEFT_AT(U, q, c, e) : 0);
      WEFT_AT(V, q, c, e) *= measures[i];
      sums[0] += measures[i] * difference * difference;
    }
  }
}

// The product of the value and the direction at each node. The result may replace the values' first coordinate.
WEFT_KERNEL(weft_sample_along, int64_t nodes, int width, const double *directions, const double *values,
            double *products) {
  WEFT_RESHAPE(const double, T, directions, nodes, width);
  WEFT_RESHAPE(const double, V, values, nodes, width);
  WEFT_FORALL (i, nodes) {
    double sum = 0;
    for (int d = 0; d < width; d++) sum += WEFT_AT(T, i, d) * WEFT_AT(V, i, d);
    products[i] = sum;
  }
}

// Turns two moduli into lambda and mu, and counts the points where the material has no positive shear and bulk moduli.
// In plane stress lambda is that of the plane, which stays finite in an incompressible sheet.
WEFT_KERNEL(weft_sample_lame, int64_t elements, int64_t points, int young_poisson, int plane_stress, double *values,
            double *result) {
  WEFT_RESHAPE(double, V, values, points, 2, elements);
  WEFT_REDUCE (i, elements * points, sums, 1, result) {
    const int64_t e = i / points, q = i % points;
    const double first = WEFT_AT(V, q, 0, e), second = WEFT_AT(V, q, 1, e);
    const double mu = young_poisson ? first / (2 * (1 + second)) : second;
    const double solid = young_poisson ? 2 * mu * second / (1 - 2 * second) : first;
    const double sheet = 2 * mu * (young_poisson ? second / (1 - second) : first / (first + 2 * mu));
    const double lambda = plane_stress ? sheet : solid;
    WEFT_AT(V, q, 0, e) = lambda;
    WEFT_AT(V, q, 1, e) = mu;
    sums[0] += !(mu > 0 && 3 * solid + 2 * mu > 0 && weft_is_finite(lambda + mu));
  }
}

// Counts a coefficient's magnitudes, and sums them, their inverses and the squares of those. A vector has one, and a
// matrix one for each pivot. What is 0, or only rounding in a singular matrix, does not count.
WEFT_KERNEL(weft_sample_range, int64_t elements, int64_t points, int components, int first, int count, int matrix,
            const double *values, double *result) {
  WEFT_RESHAPE(const double, V, values, points, components, elements);
  WEFT_REDUCE (i, elements * points, sums, 4, result) {
    const int64_t e = i / points, q = i % points;
    double k[9] = {0};
    for (int c = 0; c < count; c++) k[c] = WEFT_AT(V, q, first + c, e);
    for (int p = 0; p < (matrix ? matrix : 1); p++) {
      const double pivot = matrix ? k[p * matrix + p] : fabs(k[0]) + fabs(k[1]) + fabs(k[2]);
      const double magnitude = fmax(fabs(pivot), 1e-140);
      if (!(fabs(pivot) > 1e-14 * fabs(WEFT_AT(V, q, first + p * matrix + p, e)))) continue;
      sums[0] += 1;
      sums[1] += magnitude;
      sums[2] += 1 / magnitude;
      sums[3] += 1 / (magnitude * magnitude);
      for (int r = p + 1; r < matrix; r++)
        for (int c = p + 1; c < matrix; c++) k[r * matrix + c] -= k[r * matrix + p] / pivot * k[p * matrix + c];
    }
  }
}

// Gives xx, yy, zz, xy, yz and xz. Directions past `dimension` have no strain, or in plane stress no stress.
WEFT_KERNEL(weft_sample_stress, int64_t nodes, int dimension, int plane_stress, const double *gradient,
            const double *lame, double *stress) {
  WEFT_RESHAPE(const double, G, gradient, nodes, dimension, dimension);
  WEFT_RESHAPE(const double, M, lame, nodes, 2);
  WEFT_RESHAPE(double, S, stress, nodes, 6);
  WEFT_FORALL (i, nodes) {
    double trace = 0;
    for (int d = 0; d < dimension; d++) trace += WEFT_AT(G, i, d, d);
    for (int k = 0; k < 6; k++) {
      const int c = k % 3, d = k < 3 ? c : (c + 1) % 3;
      const bool within = c < dimension && d < dimension;
      const double shear = within ? WEFT_AT(M, i, 1) * (WEFT_AT(G, i, c, d) + WEFT_AT(G, i, d, c)) : 0;
      WEFT_AT(S, i, k) = c == d && (within || !plane_stress) ? shear + WEFT_AT(M, i, 0) * trace : shear;
    }
  }
}

WEFT_KERNEL(weft_sample_von_mises, int64_t nodes, const double *stress, double *von_mises) {
  WEFT_RESHAPE(const double, S, stress, nodes, 6);
  WEFT_FORALL (i, nodes) {
    double square = 0;
    for (int c = 0; c < 3; c++) {
      const double difference = WEFT_AT(S, i, c) - WEFT_AT(S, i, (c + 1) % 3), shear = WEFT_AT(S, i, 3 + c);
      square += difference * difference / 2 + 3 * shear * shear;
    }
    von_mises[i] = sqrt(square);
  }
}

// Sums A u - b over some unknowns.
WEFT_KERNEL(weft_sample_reaction, int64_t count, const int64_t *unknowns, const double *product, const double *b,
            double *result) {
  WEFT_REDUCE (i, count, sums, 1, result) sums[0] += product[unknowns[i]] - b[unknowns[i]];
}

// -K grad u, where K is a scalar or a matrix.
WEFT_KERNEL(weft_sample_flux, int64_t nodes, int dimension, int matrix, const double *gradient, const double *k,
            double *flux) {
  WEFT_RESHAPE(const double, G, gradient, nodes, dimension);
  WEFT_RESHAPE(const double, K, k, nodes, dimension, dimension);
  WEFT_RESHAPE(double, F, flux, nodes, dimension);
  WEFT_FORALL (i, nodes)
    for (int c = 0; c < dimension; c++) {
      double sum = matrix ? 0 : k[i] * WEFT_AT(G, i, c);
      for (int d = 0; matrix && d < dimension; d++) sum += WEFT_AT(K, i, d, c) * WEFT_AT(G, i, d);
      WEFT_AT(F, i, c) = -sum;
    }
}

#endif
