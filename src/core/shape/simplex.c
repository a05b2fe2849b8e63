// Nodes and orthogonal polynomials of segments, triangles and tetrahedra.
#include "core/shape/shape.h"

#include <math.h>
#include <string.h>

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

// The recurrence never divides by v, and so holds at the vertices too.
weft_jet weft_scaled_jacobi(int n, int a, double u, double v) {
  weft_jet previous = {1, 0, 0};
  weft_jet current = {((a + 2) * u + a * v) / 2, (a + 2) / 2.0, a / 2.0};
  if (n == 0) return previous;
  for (int k = 2; k <= n; k++) {
    const double s = 2 * k + a;
    const double scale = 2 * (s - 2) * k * (k + a);
    const double cu = (s - 1) * s * (s - 2) / scale;
    const double cv = (s - 1) * a * a / scale;
    const double back = 2 * s * (k + a - 1) * (k - 1) / scale;
    const double linear = cu * u + cv * v;
    const weft_jet next = {linear * current.value - back * v * v * previous.value,
                           linear * current.by_u + cu * current.value - back * v * v * previous.by_u,
                           linear * current.by_v + cv * current.value -
                               back * v * (v * previous.by_v + 2 * previous.value)};
    previous = current;
    current = next;
  }
  return current;
}

// An orthonormal Dubiner polynomial has a factor for each direction d, in which v = 1 - (the later coordinates) and
// u = 2 x[d] - v. This gives its value, then three derivatives.
static void evaluate_factor(int dimension, int d, const int *index, const double *x, double result[4]) {
  double v = 1;
  int a = d;
  for (int earlier = 0; earlier < d; earlier++) a += 2 * index[earlier];
  for (int later = d + 1; later < dimension; later++) v -= x[later];
  const weft_jet factor = weft_scaled_jacobi(index[d], a, 2 * x[d] - v, v);
  const double norm = sqrt(2 * index[d] + a + 1);
  result[0] = norm * factor.value;
  for (int k = 0; k < 3; k++) result[1 + k] = k < d ? 0 : norm * (k == d ? 2 * factor.by_u : factor.by_u - factor.by_v);
}

static void evaluate_mode(int dimension, const int *index, const double *x, double result[4]) {
  evaluate_factor(dimension, 0, index, x, result);
  for (int d = 1; d < dimension; d++) {
    double factor[4];
    evaluate_factor(dimension, d, index, x, factor);
    for (int k = 1; k < 4; k++) result[k] = result[k] * factor[0] + result[0] * factor[k];
    result[0] *= factor[0];
  }
}

void weft_simplex_modes(int dimension, int order, const double *point, double *modes) {
  const int count = weft_simplex_node_count(dimension, order);
  int index[3] = {0};
  for (int m = 0; m < count; m++, next_index(dimension, order, index)) {
    double mode[4];
    evaluate_mode(dimension, index, point, mode);
    for (int k = 0; k < 4; k++) modes[k * count + m] = mode[k];
  }
}

// The table among basis->sums[d] for the indices before d.
static double *find_sum(const weft_factor_basis *basis, int d, const int *index) {
  const int64_t place = (d > 0 ? index[0] : 0) + (d > 1 ? index[1] * (basis->order + 1) : 0);
  return basis->sums[d] + place * (basis->factor.dimension + 1) * basis->count;
}

static void sum_over_index(const weft_factor_basis *basis, int d, const double *point) {
  const int dimension = basis->factor.dimension;
  const int64_t n = basis->count;
  int index[3] = {0};
  for (int m = 0; m < weft_simplex_node_count(d + 1, basis->order); m++, next_index(d + 1, basis->order, index)) {
    const double *const from = d + 1 < dimension ? find_sum(basis, d + 1, index) : basis->coefficients + m * n;
    double factor[4] = {0}, *const to = find_sum(basis, d, index);
    evaluate_factor(dimension, d, index, point, factor);
    if (index[d] == 0) memset(to, 0, (size_t)((dimension + 1) * n) * sizeof *to);
    weft_add_multiple(n, factor[0], from, to);
    for (int k = 1 + d; k <= dimension; k++) {
      weft_add_multiple(n, factor[k], from, to + k * n);
      if (k > 1 + d) weft_add_multiple(n, factor[0], from + k * n, to + k * n);
    }
  }
}

// A factor depends on no earlier coordinate, and neighbours in a collapsed rule differ only in the first ones.
void weft_simplex_evaluate(weft_factor_basis *basis, const double *point) {
  int d = basis->factor.dimension - 1;
  while (d > 0 && basis->point[d] == point[d]) d--;
  for (; d >= 0; d--) {
    sum_over_index(basis, d, point);
    basis->point[d] = point[d];
  }
}

void weft_simplex_mode_degrees(int dimension, int order, int *degrees) {
  int index[3] = {0};
  for (int m = 0; m < weft_simplex_node_count(dimension, order); m++, next_index(dimension, order, index))
    degrees[m] = index[0] + index[1] + index[2];
}
