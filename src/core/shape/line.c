// Points, weights and Lagrange polynomials on [0, 1]. The work is in long double, so that results are right to
// rounding.
#include "core/shape/shape.h"

#include <float.h>
#include <math.h>

// The Jacobi polynomial P_n^(a, b) on [-1, 1].
static long double jacobi(int n, int a, int b, long double t) {
  long double previous = 1;
  long double current = ((a + b + 2) * t + a - b) / 2;
  if (n == 0) return previous;
  for (int k = 2; k <= n; k++) {
    const long double s = 2 * k + a + b;
    const long double next =
        ((s - 1) * (s * (s - 2) * t + a * a - b * b) * current - 2 * s * (k + a - 1) * (k + b - 1) * previous) /
        (2 * (s - 2) * k * (k + a + b));
    previous = current;
    current = next;
  }
  return current;
}

static long double jacobi_derivative(int n, int a, int b, long double t) {
  return jacobi(n - 1, a + 1, b + 1, t) * (n + a + b + 1) / 2;
}

// Newton's method, with the roots already found divided out so that none is found twice.
static void jacobi_roots(int n, int a, int b, long double *roots) {
  const long double pi = acosl(-1);
  for (int i = 0; i < n; i++) {
    long double t = -cosl(pi * (2 * i + 1) / (2 * n));
    if (i > 0) t = (t + roots[i - 1]) / 2;
    for (int iteration = 0; iteration < 100; iteration++) {
      long double poles = 0;
      for (int j = 0; j < i; j++) poles += 1 / (t - roots[j]);
      const long double value = jacobi(n, a, b, t);
      const long double step = value / (jacobi_derivative(n, a, b, t) - poles * value);
      t -= step;
      if (fabsl(step) < DBL_EPSILON) break;
    }
    roots[i] = t;
  }
}

void weft_line_gauss_jacobi(int alpha, int count, double *x, double *weights) {
  long double roots[WEFT_MAX_LINE_POINTS];
  jacobi_roots(count, alpha, 0, roots);
  for (int i = 0; i < count; i++) {
    const long double t = roots[i];
    const long double slope = jacobi_derivative(count, alpha, 0, t);
    x[i] = (double)((1 + t) / 2);
    weights[i] = (double)(1 / ((1 - t) * (1 + t) * slope * slope));
  }
}

static void gauss_lobatto(int count, double *x, double *weights) {
  long double roots[WEFT_MAX_LINE_POINTS] = {-1};
  jacobi_roots(count - 2, 1, 1, roots + 1);
  roots[count - 1] = 1;
  for (int i = 0; i < count; i++) {
    const long double legendre = jacobi(count - 1, 0, 0, roots[i]);
    x[i] = (double)((1 + roots[i]) / 2);
    weights[i] = (double)(1 / (legendre * legendre * count * (count - 1)));
  }
}

void weft_line_points(weft_family family, int count, double *x, double *weights) {
  double unwanted[WEFT_MAX_LINE_POINTS] = {0};
  if (!weights) weights = unwanted;
  if (family == WEFT_GAUSS || count == 1) weft_line_gauss_jacobi(0, count, x, weights);
  else if (family == WEFT_LOBATTO) gauss_lobatto(count, x, weights);
  else
    for (int i = 0; i < count; i++) x[i] = (double)i / (count - 1);

  // Kernels fold symmetric tables in half. Subtracting from 1 is exact for the upper points, so those are kept.
  for (int i = 0; i < count / 2; i++) {
    x[i] = 1 - x[count - 1 - i];
    weights[i] = weights[count - 1 - i];
  }
  if (count % 2) x[count / 2] = 0.5;
}

void weft_line_lagrange(int count, const double *nodes, double x, double *values, double *derivatives) {
  for (int i = 0; i < count; i++) {
    // At node i the numerator and the denominator are the same product, so the value is exactly 1.
    long double numerator = 1;
    long double denominator = 1;
    long double slope = 0;
    for (int j = 0; j < count; j++) {
      if (j == i) continue;
      const long double factor = (long double)x - nodes[j];
      slope = slope * factor + numerator;
      numerator *= factor;
      denominator *= (long double)nodes[i] - nodes[j];
    }
    values[i] = (double)(numerator / denominator);
    derivatives[i] = (double)(slope / denominator);
  }
}
