// A simplex's Lagrange functions and their gradients, by their coefficients in the orthonormal modes of lower degree.
#include "base/error.h"
#include "core/shape/shape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  weft_factor_basis basis;
  int *degrees;   // of the modes
  double *slopes; // [direction][mode][node]: the modes' gradients at the nodes
  double *nodes, *projection;
} projector;

static double dot(int64_t n, const double *a, const double *b) {
  double sums[4] = {0};
  int64_t i = 0;
  for (; i + 4 <= n; i += 4)
    for (int k = 0; k < 4; k++) sums[k] += a[i + k] * b[i + k];
  for (; i < n; i++) sums[0] += a[i] * b[i];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// A derivative is its own interpolant, and that of a mode has only modes of lower degree. Several rows go together,
// since the tables outgrow the cache.
static void project_derivative(const projector *p, const double *slopes, double *table) {
  enum { ROWS = 16 };
  const int64_t n = p->basis.count;
  const double *const coefficients = p->basis.coefficients;
  for (int64_t top = 0; top < n; top += ROWS)
    for (int64_t from = 0; from < n; from++)
      for (int64_t to = top; to < top + ROWS && to < n; to++)
        if (p->degrees[to] < p->degrees[from])
          weft_add_multiple(n, dot(n, coefficients + to * n, slopes + from * n), coefficients + from * n,
                            table + to * n);
}

// Keeps the rows of lower degree, mixed by the reflection that spreads the constant's evenly over all.
static void reflect(const projector *p, int64_t rows, const double *table, double *result) {
  const int64_t n = p->basis.count;
  const double share = 1 / sqrt((double)rows), volume = p->basis.factor.dimension == 2 ? 0.5 : 1.0 / 6;
  for (int64_t node = 0; node < n; node++) {
    double along = table[node];
    for (int64_t m = 0; m < n; m++) along += p->degrees[m] < p->basis.order ? share * table[m * n + node] : 0;
    for (int64_t m = 0, row = 0; m < n; m++)
      if (p->degrees[m] < p->basis.order)
        result[row++ * n + node] = ((share + !m) * along / (1 + share) - table[m * n + node]) / (share * sqrt(volume));
  }
}

static weft_status tabulate(projector *p, int dimension, int order, weft_family family, double *values,
                            double *gradients) {
  const int64_t n = weft_simplex_node_count(dimension, order), rows = weft_simplex_node_count(dimension, order - 1);
  WEFT_TRY(weft_factor_basis_init(&p->basis, (weft_factor){dimension, false}, order, family));
  WEFT_TRY(WEFT_NEW(p->degrees, n));
  WEFT_TRY(WEFT_NEW(p->slopes, dimension * n * n));
  WEFT_TRY(WEFT_NEW(p->nodes, dimension * n));
  WEFT_TRY(WEFT_NEW(p->projection, n * n));
  weft_simplex_mode_degrees(dimension, order, p->degrees);
  weft_simplex_nodes(dimension, order, family, p->nodes);
  for (int64_t node = 0; node < n; node++) {
    weft_simplex_modes(dimension, order, p->nodes + node * dimension, p->basis.modes);
    for (int64_t i = 0; i < dimension * n; i++) p->slopes[i * n + node] = p->basis.modes[n + i];
  }
  reflect(p, rows, p->basis.coefficients, values);
  for (int d = 0; d < dimension; d++) {
    memset(p->projection, 0, (size_t)(n * n) * sizeof *p->projection);
    project_derivative(p, p->slopes + d * n * n, p->projection);
    reflect(p, rows, p->projection, gradients + d * rows * n);
  }
  return WEFT_OK;
}

weft_status weft_simplex_tabulate_moments(int dimension, int order, weft_family family, double *values,
                                          double *gradients) {
  projector p = {.degrees = NULL};
  const weft_status status = tabulate(&p, dimension, order, family, values, gradients);
  weft_factor_basis_clear(&p.basis);
  free(p.degrees);
  free(p.slopes);
  free(p.nodes);
  free(p.projection);
  return status;
}
