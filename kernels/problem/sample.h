// Coefficients at points. Arrays are [element][component][point]; values at nodes count as one element.
#ifndef WEFT_KERNELS_PROBLEM_SAMPLE_H
#define WEFT_KERNELS_PROBLEM_SAMPLE_H

#include "kernels/problem/formula.h"

// Sets one component, on the elements whose entry in `pieces` is `piece`, and counts the values that are not finite.
// NULL pieces select every element, and a constant needs no positions.
WEFT_KERNEL(weft_sample_formula, int64_t elements, int64_t points, int dimension, const double *positions,
            double height, const int32_t *pieces, int piece, const double *program, int components, int component,
            double *values, double *result) {
  WEFT_RESHAPE(const double, X, positions, points, dimension, elements);
  WEFT_RESHAPE(double, V, values, points, components, elements);
  WEFT_REDUCE (i, elements * points, sums, 1, result) {
    const int64_t e = i / points, q = i % points;
    if (pieces && pieces[e] != piece) continue;
    double x[3];
    for (int d = 0; d < 3; d++) x[d] = positions && d < dimension ? WEFT_AT(X, q, d, e) : d == 2 ? height : 0;
    const double value = weft_run_formula(program, x[0], x[1], x[2]);
    WEFT_AT(V, q, component, e) = value;
    sums[0] += !weft_is_finite(value);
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

// Turns two moduli into lambda and mu, and counts the points where the material has no positive shear and bulk moduli.
WEFT_KERNEL(weft_sample_lame, int64_t elements, int64_t points, int young_poisson, double *values, double *result) {
  WEFT_RESHAPE(double, V, values, points, 2, elements);
  WEFT_REDUCE (i, elements * points, sums, 1, result) {
    const int64_t e = i / points, q = i % points;
    const double first = WEFT_AT(V, q, 0, e), second = WEFT_AT(V, q, 1, e);
    const double mu = young_poisson ? first / (2 * (1 + second)) : second;
    const double lambda = young_poisson ? 2 * mu * second / (1 - 2 * second) : first;
    WEFT_AT(V, q, 0, e) = lambda;
    WEFT_AT(V, q, 1, e) = mu;
    sums[0] += !(mu > 0 && 3 * lambda + 2 * mu > 0 && weft_is_finite(lambda + mu));
  }
}

// sqrt(3/2 s : s) for the stress deviator s = 2 mu dev(strain). Directions past `dimension` have no strain.
WEFT_KERNEL(weft_sample_von_mises, int64_t nodes, int dimension, const double *gradient, const double *mu,
            double *stress) {
  WEFT_RESHAPE(const double, G, gradient, nodes, dimension, dimension);
  WEFT_FORALL (i, nodes) {
    double mean = 0, square = 0;
    for (int d = 0; d < dimension; d++) mean += WEFT_AT(G, i, d, d) / 3;
    for (int d = 0; d < 3; d++)
      for (int c = 0; c < 3; c++) {
        const double strain = c < dimension && d < dimension ? (WEFT_AT(G, i, c, d) + WEFT_AT(G, i, d, c)) / 2 : 0;
        const double deviator = c == d ? strain - mean : strain;
        square += deviator * deviator;
      }
    stress[i] = 2 * mu[i] * sqrt(1.5 * square);
  }
}

#endif
