// The factors of reference cells, which are simplices or the pyramid, and their Lagrange functions.
#include "base/error.h"
#include "core/shape/shape.h"

#include <math.h>
#include <stdlib.h>

int weft_factor_count(weft_factor factor, bool is_rule, int size) {
  if (factor.is_pyramid) return is_rule ? size * size * size : weft_pyramid_node_count(size);
  return is_rule ? weft_simplex_rule_count(factor.dimension, size) : weft_simplex_node_count(factor.dimension, size);
}

void weft_factor_points(weft_factor factor, weft_family family, int size, double *coordinates, double *weights) {
  if (factor.is_pyramid && weights) weft_pyramid_rule(size, coordinates, weights);
  else if (factor.is_pyramid) weft_pyramid_nodes(size, family, coordinates);
  else if (weights) weft_simplex_rule(factor.dimension, family, size, coordinates, weights);
  else weft_simplex_nodes(factor.dimension, size, family, coordinates);
}

static void evaluate_modes(weft_factor_basis *basis, const double *point) {
  if (basis->factor.is_pyramid) weft_pyramid_modes(basis->order, point, basis->modes);
  else weft_simplex_modes(basis->factor.dimension, basis->order, point, basis->modes);
}

void weft_eliminate(int64_t n, double *rows) {
  const int64_t width = 2 * n;
  for (int64_t k = 0; k < n; k++) {
    int64_t best = k;
    for (int64_t i = k + 1; i < n; i++)
      if (fabs(rows[i * width + k]) > fabs(rows[best * width + k])) best = i;
    const double pivot = rows[best * width + k];
    for (int64_t j = k; j < width; j++) {
      const double entry = rows[best * width + j];
      rows[best * width + j] = rows[k * width + j];
      rows[k * width + j] = entry / pivot;
    }
    for (int64_t i = 0; i < n; i++)
      if (i != k) weft_add_multiple(width - k, -rows[i * width + k], rows + k * width + k, rows + i * width + k);
  }
}

// The coefficients are the inverse of the Vandermonde matrix V[node][mode].
static weft_status find_coefficients(weft_factor_basis *basis, weft_family family) {
  const int64_t n = basis->count;
  double *rows = NULL;
  WEFT_TRY(WEFT_NEW(rows, (2 * n + basis->factor.dimension) * n));
  double *nodes = rows + 2 * n * n;
  weft_factor_points(basis->factor, family, basis->order, nodes, NULL);
  for (int64_t i = 0; i < n; i++) {
    evaluate_modes(basis, nodes + i * basis->factor.dimension);
    weft_add_multiple(n, 1, basis->modes, rows + 2 * n * i);
    rows[2 * n * i + n + i] = 1;
  }
  weft_eliminate(n, rows);
  for (int64_t m = 0; m < n; m++) weft_add_multiple(n, 1, rows + 2 * n * m + n, basis->coefficients + m * n);
  free(rows);
  return WEFT_OK;
}

weft_status weft_factor_basis_init(weft_factor_basis *basis, weft_factor factor, int order, weft_family family) {
  const int dimension = factor.dimension;
  basis->factor = factor;
  basis->order = order;
  basis->count = weft_factor_count(factor, false, order);
  const int64_t n = basis->count;
  WEFT_TRY(WEFT_NEW(basis->table, (dimension + 1) * n));
  if (dimension == 1) {
    weft_simplex_nodes(1, order, family, basis->line);
    return WEFT_OK;
  }
  WEFT_TRY(WEFT_NEW(basis->modes, 4 * n));
  WEFT_TRY(WEFT_NEW(basis->coefficients, n * n));
  basis->sums[0] = basis->table;
  for (int64_t d = 1, tables = order + 1; d < dimension && !factor.is_pyramid; d++, tables *= order + 1) {
    WEFT_TRY(WEFT_NEW(basis->sums[d], tables * (dimension + 1) * n));
    basis->point[d] = NAN;
  }
  return find_coefficients(basis, family);
}

void weft_factor_basis_evaluate(weft_factor_basis *basis, const double *point) {
  const int64_t n = basis->count;
  if (basis->factor.dimension == 1) {
    weft_line_lagrange(basis->count, basis->line, point[0], basis->table, basis->table + n);
    return;
  }
  if (!basis->factor.is_pyramid) {
    weft_simplex_evaluate(basis, point);
    return;
  }
  evaluate_modes(basis, point);
  const int rows = basis->factor.dimension + 1;
  for (int64_t i = 0; i < rows * n; i++) basis->table[i] = 0;
  for (int64_t m = 0; m < n; m++) // outermost, since at a high order the coefficients outgrow the cache
    for (int k = 0; k < rows; k++)
      weft_add_multiple(n, basis->modes[k * n + m], basis->coefficients + m * n, basis->table + k * n);
}

void weft_factor_basis_clear(weft_factor_basis *basis) {
  free(basis->coefficients);
  free(basis->table);
  free(basis->modes);
  free(basis->sums[1]);
  free(basis->sums[2]);
}
