// Gauss rules by bisection, and Lagrange functions by their product formulas.
#include "reference.h"

#include <math.h>

enum { MAX_POINTS = 64 };

static long double legendre(int n, long double t) {
  long double before = 0;
  long double value = 1;
  for (int k = 0; k < n; k++) {
    const long double after = ((2 * k + 1) * t * value - k * before) / (k + 1);
    before = value;
    value = after;
  }
  return value;
}

// The sign of the polynomial whose roots are the rule's points.
static bool is_positive(weft_family family, int count, long double t) {
  return legendre(count, t) > (family == WEFT_LOBATTO ? legendre(count - 2, t) : 0);
}

static long double bisect(weft_family family, int count, long double low, long double high) {
  for (int step = 0; step < 70; step++) {
    const long double middle = (low + high) / 2;
    if (is_positive(family, count, middle) == is_positive(family, count, low)) low = middle;
    else high = middle;
  }
  return low;
}

void ref_line_rule(weft_family family, int count, long double *x, long double *weights) {
  long double roots[MAX_POINTS] = {-1};
  roots[count - 1] = 1;
  int found = family == WEFT_LOBATTO;
  // The roots are about evenly spaced in angle, so these intervals hold one at most.
  const int intervals = 8 * count + 1;
  for (int k = 1; k < intervals - 1; k++) {
    const long double low = -cosl(acosl(-1) * k / intervals);
    const long double high = -cosl(acosl(-1) * (k + 1) / intervals);
    if (is_positive(family, count, low) != is_positive(family, count, high))
      roots[found++] = bisect(family, count, low, high);
  }
  for (int i = 0; i < count; i++) {
    const long double scale = count * powl(legendre(count - 1, roots[i]), 2);
    x[i] = (1 + roots[i]) / 2;
    weights[i] = family == WEFT_LOBATTO ? 1 / (scale * (count - 1)) : (1 - roots[i] * roots[i]) / (scale * count);
  }
}

static long double product_without(int count, const long double *nodes, int i, int omitted, long double x) {
  long double product = 1;
  for (int j = 0; j < count; j++)
    if (j != i) product *= (j == omitted ? 1 : x - nodes[j]) / (nodes[i] - nodes[j]);
  return product;
}

long double ref_lagrange(int count, const long double *nodes, int i, long double x, bool differentiate) {
  if (!differentiate) return product_without(count, nodes, i, -1, x);
  long double sum = 0;
  for (int j = 0; j < count; j++)
    if (j != i) sum += product_without(count, nodes, i, j, x);
  return sum;
}

int ref_dimension(weft_shape shape) {
  if (shape == WEFT_SEGMENT) return 1;
  return shape == WEFT_QUADRILATERAL || shape == WEFT_TRIANGLE ? 2 : 3;
}

int ref_simplex_dimension(weft_shape shape) {
  if (shape == WEFT_TETRAHEDRON) return 3;
  return shape == WEFT_TRIANGLE || shape == WEFT_PRISM ? 2 : 1;
}

static int power(int base, int exponent) {
  int result = 1;
  for (int i = 0; i < exponent; i++) result *= base;
  return result;
}

static void list_nodes(ref_basis *basis, const long double *line) {
  const int side = basis->order + 1;
  const int box = power(side, basis->dimension);
  basis->lattice = ref_allocate(box, sizeof *basis->lattice);
  basis->positions = ref_allocate(box, sizeof *basis->positions);
  for (int n = 0; n < box; n++) {
    int sum = 0;
    for (int d = 0; d < basis->dimension; d++) {
      const int index = n / power(side, d) % side;
      basis->lattice[basis->nodes][d] = index;
      basis->positions[basis->nodes][d] = (double)line[index];
      if (d < ref_simplex_dimension(basis->shape)) sum += index;
    }
    if (sum <= basis->order) basis->nodes++;
  }
}

static void allocate_tables(ref_basis *basis, int64_t directions, int64_t nodes, int points) {
  basis->values = ref_allocate(points * nodes, sizeof(double));
  basis->gradients = ref_allocate(directions * points * nodes, sizeof(double));
  basis->weights = ref_allocate(points, sizeof(double));
}

static void fill_line_tables(ref_basis *basis, const long double *nodes, const long double *x, const long double *w) {
  const int count = basis->order + 1;
  allocate_tables(basis, 1, count, basis->points_1d);
  for (int q = 0; q < basis->points_1d; q++) {
    const long double point = basis->traits & UNSYMMETRIC ? x[q] * (7 + x[q]) / 8 : x[q];
    basis->weights[q] = (double)(basis->traits & UNSYMMETRIC ? w[q] * (7 + 2 * x[q]) / 8 : w[q]);
    for (int i = 0; i < count; i++) {
      basis->values[q * count + i] = (double)ref_lagrange(count, nodes, i, point, false);
      basis->gradients[q * count + i] = (double)ref_lagrange(count, nodes, i, point, true);
    }
  }
  if (!(basis->traits & ARBITRARY)) return;
  if (!(basis->traits & COLLOCATED)) basis->values = ref_random((int64_t)count * basis->points_1d, -1, 1);
  basis->gradients = ref_random((int64_t)count * basis->points_1d, -1, 1);
}

// Multiplies a jet by Silvester's polynomial of one barycentric coordinate. That coordinate is x[first] or, for the
// corner at the origin, 1 less the sum of x[first..last].
static void multiply_silvester(int order, const int *lattice, const long double *x, int first, int last, bool at_origin,
                               long double *jet) {
  const int sign = at_origin ? -1 : 1;
  long double lambda = at_origin;
  int index = at_origin ? order : 0;
  for (int d = first; d <= last; d++) {
    lambda += sign * x[d];
    index += sign * lattice[d];
  }
  for (int m = 0; m < index; m++) {
    const long double factor = (order * lambda - m) / (m + 1);
    for (int d = 0; d < 3; d++)
      jet[1 + d] = jet[1 + d] * factor + (d >= first && d <= last ? jet[0] * sign * order / (m + 1) : 0);
    jet[0] *= factor;
  }
}

static void store_jet(ref_basis *basis, int64_t q, int i, const double *jet) {
  basis->values[q * basis->nodes + i] = jet[0];
  for (int64_t d = 0; d < basis->dimension; d++)
    basis->gradients[(d * basis->points + q) * basis->nodes + i] = jet[1 + d];
}

// The points are the cube's, under Duffy's map.
static void fill_simplex_tables(ref_basis *basis, const long double *line, const long double *w) {
  const int simplex = ref_simplex_dimension(basis->shape);
  allocate_tables(basis, basis->dimension, basis->nodes, basis->points);
  for (int q = 0; q < basis->points; q++) {
    long double x[3] = {0};
    long double weight = 1;
    long double room = 1;
    for (int d = 0; d < basis->dimension; d++) {
      const int k = q / power(basis->points_1d, d) % basis->points_1d;
      if (d == simplex) room = 1;
      x[d] = room * line[k];
      weight *= room * w[k];
      room -= x[d];
    }
    basis->weights[q] = (double)weight;
    for (int i = 0; i < basis->nodes; i++) {
      long double jet[4] = {1};
      for (int d = 0; d < basis->dimension; d++)
        multiply_silvester(basis->order, basis->lattice[i], x, d, d, false, jet);
      multiply_silvester(basis->order, basis->lattice[i], x, 0, simplex - 1, true, jet);
      if (basis->shape == WEFT_PRISM) multiply_silvester(basis->order, basis->lattice[i], x, 2, 2, true, jet);
      store_jet(basis, q, i, (double[4]){(double)jet[0], (double)jet[1], (double)jet[2], (double)jet[3]});
    }
  }
}

static ref_basis expand(const ref_basis *tensor) {
  ref_basis dense = *tensor;
  dense.is_tensor = false;
  allocate_tables(&dense, dense.dimension, dense.nodes, dense.points);
  double(*const jets)[4] = ref_allocate(dense.nodes, sizeof *jets);
  for (int q = 0; q < dense.points; q++) {
    dense.weights[q] = ref_basis_at(tensor, q, jets);
    for (int i = 0; i < dense.nodes; i++) store_jet(&dense, q, i, jets[i]);
  }
  return dense;
}

ref_basis ref_basis_create(weft_shape shape, int order, int points, int traits) {
  ref_basis basis = {.shape = shape, .traits = traits, .order = order, .points_1d = points};
  basis.dimension = ref_dimension(shape);
  basis.points = power(points, basis.dimension);
  basis.is_tensor = ref_simplex_dimension(shape) == 1;

  long double nodes[MAX_POINTS] = {0};
  long double x[MAX_POINTS] = {0};
  long double w[MAX_POINTS] = {0};
  if (basis.is_tensor) ref_line_rule(traits & L2 ? WEFT_GAUSS : WEFT_LOBATTO, order + 1, nodes, w);
  else
    for (int i = 1; i <= order; i++) nodes[i] = (long double)i / order;
  list_nodes(&basis, nodes);
  ref_line_rule(traits & COLLOCATED ? WEFT_LOBATTO : WEFT_GAUSS, points, x, w);
  if (basis.is_tensor) fill_line_tables(&basis, nodes, x, w);
  else fill_simplex_tables(&basis, x, w);
  return basis.is_tensor && traits & DENSE ? expand(&basis) : basis;
}

static double tensor_basis_at(const ref_basis *basis, int point, double (*jets)[4]) {
  static const double one = 1, zero = 0;
  const double *values[3] = {&one, &one, &one}, *slopes[3] = {&zero, &zero, &zero};
  double weight = 1;
  for (int d = 0; d < basis->dimension; d++, point /= basis->points_1d) {
    const int q = point % basis->points_1d;
    weight *= basis->weights[q];
    values[d] = basis->values + q * (basis->order + 1), slopes[d] = basis->gradients + q * (basis->order + 1);
  }
  for (int n = 0; n < basis->nodes; n++) {
    const int i = basis->lattice[n][0], j = basis->lattice[n][1], k = basis->lattice[n][2];
    const double x = values[0][i], y = values[1][j], z = values[2][k];
    jets[n][0] = x * y * z;
    jets[n][1] = slopes[0][i] * y * z;
    jets[n][2] = x * slopes[1][j] * z;
    jets[n][3] = x * y * slopes[2][k];
  }
  return weight;
}

double ref_basis_at(const ref_basis *basis, int point, double (*jets)[4]) {
  if (basis->is_tensor) return tensor_basis_at(basis, point, jets);
  for (int i = 0; i < basis->nodes; i++) {
    jets[i][0] = basis->values[(int64_t)point * basis->nodes + i];
    for (int64_t d = 0; d < 3; d++)
      jets[i][1 + d] = d < basis->dimension ? basis->gradients[(d * basis->points + point) * basis->nodes + i] : 0;
  }
  return basis->weights[point];
}

double *ref_basis_apply(const ref_basis *basis, weft_mode mode, bool transpose, int64_t elements, int components,
                        const double *in) {
  const int64_t directions = mode == WEFT_GRADIENT ? basis->dimension : 1;
  const int64_t fields = components * elements;
  double *const out = ref_allocate(fields * (transpose ? basis->nodes : directions * basis->points), sizeof *out);
  double(*const jets)[4] = ref_allocate(basis->nodes, sizeof *jets);
  for (int q = 0; q < basis->points; q++) {
    const double weight = ref_basis_at(basis, q, jets);
    for (int64_t k = 0; k < directions * fields; k++) {
      const int64_t part = mode == WEFT_GRADIENT ? 1 + k / fields : 0;
      const int64_t first_node = k % fields * basis->nodes;
      const int64_t point = k * basis->points + q;
      if (mode == WEFT_WEIGHT) out[point] = weight;
      else if (transpose)
        for (int i = 0; i < basis->nodes; i++) out[first_node + i] += jets[i][part] * in[point];
      else
        for (int i = 0; i < basis->nodes; i++) out[point] += jets[i][part] * in[first_node + i];
    }
  }
  return out;
}
