// Nodes and Lagrange functions of segments, triangles and tetrahedra.
#include "base/error.h"
#include "core/shape/shape.h"

#include <math.h>
#include <stdlib.h>

int weft_simplex_node_count(int dimension, int order) {
  int count = 1;
  for (int d = 1; d <= dimension; d++) count = count * (order + d) / d;
  return count;
}

// Steps through the indices whose sum is at most `order`, the first fastest.
static void next_index(int dimension, int order, int *index) {
  for (int d = 0; d < dimension; d++) {
    int sum = 0;
    for (int later = d; later < dimension; later++) sum += index[later];
    if (sum < order) {
      index[d]++;
      return;
    }
    index[d] = 0;
  }
}

typedef struct {
  double of_order[WEFT_MAX_SIMPLEX_ORDER + 1][WEFT_MAX_SIMPLEX_ORDER + 1];
} line_nodes;

// Isaac's recursive rule: a node is a weighted mean of its images on the facets, each of which drops one barycentric
// index. That makes the nodes symmetric, and those on a face the face's own. Faces are sets of corners, held as bits,
// so that counting upwards meets each face after its facets.
static void place_node(int dimension, const int *barycentric, const line_nodes *line, double *coordinates) {
  const unsigned corners = (unsigned)dimension + 1;
  const unsigned cell = (1U << corners) - 1;
  long double image[16][4] = {{0}};
  for (unsigned face = 1; face <= cell; face++) {
    int order = 0;
    for (unsigned c = 0; c < corners; c++)
      if (face >> c & 1U) order += barycentric[c];
    long double total = 0;
    for (unsigned c = 0; c < corners; c++) {
      if (!(face >> c & 1U)) continue;
      const unsigned facet = face ^ 1U << c;
      const long double weight = facet ? line->of_order[order][order - barycentric[c]] : 1;
      for (unsigned k = 0; k < corners; k++) image[face][k] += weight * (facet ? image[facet][k] : k == c);
      total += weight;
    }
    for (unsigned k = 0; k < corners; k++) image[face][k] /= total;
  }
  for (int d = 0; d < dimension; d++) coordinates[d] = (double)image[cell][d];
}

void weft_simplex_nodes(int dimension, int order, weft_family family, double *coordinates) {
  if (dimension == 1) {
    weft_line_points(family, order + 1, coordinates, NULL);
    return;
  }
  line_nodes line = {{{0}}};
  for (int p = 0; p <= order; p++) weft_line_points(family, p + 1, line.of_order[p], NULL);
  const int64_t count = weft_simplex_node_count(dimension, order);
  int index[4] = {0};
  for (int64_t n = 0; n < count; n++, next_index(dimension, order, index)) {
    index[dimension] = order;
    for (int d = 0; d < dimension; d++) index[dimension] -= index[d];
    place_node(dimension, index, &line, coordinates + n * dimension);
  }
}

// A polynomial of u and v at one point, with its two partial derivatives.
typedef struct {
  double value, by_u, by_v;
} jet;

// v^n P_n^(a, 0)(u / v), by a recurrence that never divides by v and so holds at the vertices too.
static jet scaled_jacobi(int n, int a, double u, double v) {
  jet previous = {1, 0, 0};
  jet current = {((a + 2) * u + a * v) / 2, (a + 2) / 2.0, a / 2.0};
  if (n == 0) return previous;
  for (int k = 2; k <= n; k++) {
    const double s = 2 * k + a;
    const double scale = 2 * (s - 2) * k * (k + a);
    const double cu = (s - 1) * s * (s - 2) / scale;
    const double cv = (s - 1) * a * a / scale;
    const double back = 2 * s * (k + a - 1) * (k - 1) / scale;
    const double linear = cu * u + cv * v;
    const jet next = {linear * current.value - back * v * v * previous.value,
                      linear * current.by_u + cu * current.value - back * v * v * previous.by_u,
                      linear * current.by_v + cv * current.value - back * v * (v * previous.by_v + 2 * previous.value)};
    previous = current;
    current = next;
  }
  return current;
}

// One orthonormal Dubiner polynomial: its value, then `dimension` derivatives. It has a factor for each direction d, in
// which v = 1 - (the later coordinates) and u = 2 x[d] - v.
static void evaluate_mode(int dimension, const int *index, const double *x, double result[4]) {
  result[0] = 1;
  result[1] = result[2] = result[3] = 0;
  for (int d = 0, a = 0; d < dimension; a += 2 * index[d] + 1, d++) {
    double v = 1;
    for (int later = d + 1; later < dimension; later++) v -= x[later];
    const jet factor = scaled_jacobi(index[d], a, 2 * x[d] - v, v);
    const double norm = sqrt(2 * index[d] + a + 1);
    for (int k = 0; k < 3; k++) {
      double slope = 0;
      if (k >= d) slope = k == d ? 2 * factor.by_u : factor.by_u - factor.by_v;
      result[1 + k] = norm * (result[1 + k] * factor.value + result[0] * slope);
    }
    result[0] *= norm * factor.value;
  }
}

static void evaluate_modes(weft_simplex_basis *basis, const double *point) {
  int index[3] = {0};
  for (int m = 0; m < basis->count; m++, next_index(basis->dimension, basis->order, index)) {
    double mode[4];
    evaluate_mode(basis->dimension, index, point, mode);
    for (int k = 0; k < 4; k++) basis->modes[k * basis->count + m] = mode[k];
  }
}

static void add_multiple(int64_t n, double factor, const double *from, double *to) {
  for (int64_t i = 0; i < n; i++) to[i] += factor * from[i];
}

// Gauss-Jordan elimination with row pivoting on rows of 2n entries, which takes [V | I] to [I | inverse of V].
static void eliminate(int64_t n, double *rows) {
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
      if (i != k) add_multiple(width - k, -rows[i * width + k], rows + k * width + k, rows + i * width + k);
  }
}

// The coefficients are the inverse of the Vandermonde matrix V[node][mode].
static weft_status find_coefficients(weft_simplex_basis *basis, weft_family family) {
  const int64_t n = basis->count;
  double *rows = NULL;
  WEFT_TRY(WEFT_NEW(rows, (2 * n + basis->dimension) * n));
  double *nodes = rows + 2 * n * n;
  weft_simplex_nodes(basis->dimension, basis->order, family, nodes);
  for (int64_t i = 0; i < n; i++) {
    evaluate_modes(basis, nodes + i * basis->dimension);
    add_multiple(n, 1, basis->modes, rows + 2 * n * i);
    rows[2 * n * i + n + i] = 1;
  }
  eliminate(n, rows);
  for (int64_t m = 0; m < n; m++) add_multiple(n, 1, rows + 2 * n * m + n, basis->coefficients + m * n);
  free(rows);
  return WEFT_OK;
}

weft_status weft_simplex_basis_init(weft_simplex_basis *basis, int dimension, int order, weft_family family) {
  basis->dimension = dimension;
  basis->order = order;
  basis->count = weft_simplex_node_count(dimension, order);
  const int64_t n = basis->count;
  WEFT_TRY(WEFT_NEW(basis->table, (dimension + 1) * n));
  if (dimension == 1) {
    weft_simplex_nodes(1, order, family, basis->line);
    return WEFT_OK;
  }
  WEFT_TRY(WEFT_NEW(basis->modes, 4 * n));
  WEFT_TRY(WEFT_NEW(basis->coefficients, n * n));
  return find_coefficients(basis, family);
}

void weft_simplex_basis_evaluate(weft_simplex_basis *basis, const double *point) {
  const int64_t n = basis->count;
  if (basis->dimension == 1) {
    weft_line_lagrange(basis->count, basis->line, point[0], basis->table, basis->table + n);
    return;
  }
  evaluate_modes(basis, point);
  for (int k = 0; k <= basis->dimension; k++) {
    double *row = basis->table + k * n;
    for (int64_t i = 0; i < n; i++) row[i] = 0;
    for (int64_t m = 0; m < n; m++) add_multiple(n, basis->modes[k * n + m], basis->coefficients + m * n, row);
  }
}

void weft_simplex_basis_clear(weft_simplex_basis *basis) {
  free(basis->coefficients);
  free(basis->table);
  free(basis->modes);
}
