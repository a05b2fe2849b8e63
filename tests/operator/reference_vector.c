#include "reference_vector.h"

#include <math.h>
#include <string.h>

static bool has_directions(const ref_elements *s) { return s->is.kind == NEDELEC || s->is.kind == THOMAS; }

static double *tabulate(weft_family family, int nodes, int points, bool slopes) {
  long double x[16], at[16], weights[16];
  double *const table = ref_allocate((int64_t)nodes * points, sizeof *table);
  ref_line_rule(family, nodes, x, weights);
  ref_line_rule(WEFT_GAUSS, points, at, weights);
  for (int i = 0; i < nodes * points; i++) table[i] = (double)ref_lagrange(nodes, x, i % nodes, at[i / nodes], slopes);
  return table;
}

static int nodes_along(const ref_elements *s, int block, int axis) {
  const element_kind kind = s->is.kind;
  const bool open = kind == DENSITY || (kind == NEDELEC && axis == block) || (kind == THOMAS && axis != block);
  return axis < s->dimension ? s->is.order + !open : 1;
}

static int nodes_in(const ref_elements *s, int block) {
  return nodes_along(s, block, 0) * nodes_along(s, block, 1) * nodes_along(s, block, 2);
}

// No mode needs the slope of an open function.
static ref_jet tensor_jet(const ref_elements *s, int point, int node) {
  int block = 0;
  while (node >= nodes_in(s, block)) node -= nodes_in(s, block++);
  ref_jet jet = {0};
  jet.value[block] = 1;
  for (int b = 0; b < s->dimension; b++) jet.slope[block][b] = 1;
  for (int axis = 0; axis < s->dimension; axis++) {
    const int count = nodes_along(s, block, axis), entry = point % s->points_1d * count + node % count;
    const bool open = count == s->is.order;
    const double value = (open ? s->open : s->closed)[entry], slope = open ? 0 : s->closed_slopes[entry];
    jet.value[block] *= value;
    for (int b = 0; b < s->dimension; b++) jet.slope[block][b] *= b == axis ? slope : value;
    point /= s->points_1d, node /= count;
  }
  return jet;
}

static ref_jet random_jet(const ref_elements *s) {
  const double *numbers = ref_random(12, -1, 1);
  ref_jet jet = {0};
  for (int a = 0; a < (has_directions(s) ? s->dimension : 1); a++) {
    jet.value[a] = *numbers++;
    for (int b = 0; b < s->dimension; b++) jet.slope[a][b] = *numbers++;
  }
  return jet;
}

// An element names no entry twice.
static void connect(ref_elements *s, bool holes) {
  const int entries = 2 * s->nodes, bands = s->is.bands;
  int32_t *const order = ref_allocate(entries, sizeof *order);
  for (int i = 0; i < entries; i++) order[i] = i;
  s->length = (int64_t)entries * s->components;
  s->offsets = ref_allocate(s->elements * s->nodes, sizeof *s->offsets);
  s->matrix = ref_allocate(s->elements * s->nodes * 3, sizeof *s->matrix);
  for (int64_t i = 0; i < s->elements * s->nodes; i++) {
    const int n = (int)(i % s->nodes), other = ref_random_integer(n, entries - 1), entry = order[other];
    order[other] = order[n], order[n] = entry;
    s->offsets[i] = holes && ref_random_integer(0, 5) == 0 ? -1 : entry * s->components;
    if (bands == 1) s->matrix[i] = (int8_t)(2 * ref_random_integer(0, 1) - 1);
    for (int k = n == 0; bands == 3 && k < 3 - (n == s->nodes - 1); k++)
      s->matrix[3 * i + k] = (int8_t)ref_random_integer(-1, 2);
  }
}

ref_elements ref_elements_create(element is, const ref_form *cells) {
  const ref_basis *const rule = &cells->geometry.basis;
  ref_elements s = {.is = is,
                    .dimension = rule->dimension,
                    .points_1d = cells->problem.points,
                    .points = rule->points,
                    .nodes = is.order < 0 ? -is.order : 0,
                    .components = is.kind == VECTOR ? cells->geometry.components : 1,
                    .elements = cells->elements};
  if (is.order > 0) {
    s.closed = tabulate(WEFT_LOBATTO, is.order + 1, s.points_1d, false);
    s.closed_slopes = tabulate(WEFT_LOBATTO, is.order + 1, s.points_1d, true);
    s.open = tabulate(WEFT_GAUSS, is.order, s.points_1d, false);
    for (int block = 0; block < (has_directions(&s) ? s.dimension : 1); block++) s.nodes += nodes_in(&s, block);
  }
  s.jets = ref_allocate((int64_t)s.points * s.nodes, sizeof *s.jets);
  for (int i = 0; i < s.points * s.nodes; i++)
    s.jets[i] = is.order > 0 ? tensor_jet(&s, i / s.nodes, i % s.nodes) : random_jet(&s);
  connect(&s, cells->problem.traits & HOLES);
  return s;
}

int ref_rows(const ref_elements *s, weft_mode mode, int point, int node, double *rows) {
  const ref_jet *const jet = &s->jets[point * s->nodes + node];
  const double(*const d)[3] = jet->slope;
  const double curl[] = {d[2][1] - d[1][2], d[0][2] - d[2][0], d[1][0] - d[0][1]};
  if (mode == WEFT_DIVERGENCE || (mode == WEFT_CURL && s->dimension == 2)) {
    rows[0] = mode == WEFT_CURL ? curl[2] : d[0][0] + d[1][1] + d[2][2];
    return 1;
  }
  memcpy(rows, mode == WEFT_CURL ? curl : mode == WEFT_GRADIENT ? d[0] : jet->value, sizeof curl);
  return mode != WEFT_VALUE || has_directions(s) ? s->dimension : 1;
}

int ref_orientation(const ref_elements *s, int64_t element, int row, int column) {
  const int bands = s->is.bands, band = column - row + bands / 2;
  if (bands == 0) return row == column;
  return band >= 0 && band < bands ? s->matrix[(element * s->nodes + row) * bands + band] : 0;
}

static void cross(const double x[3], const double y[3], double product[3]) {
  for (int i = 0; i < 3; i++) product[i] = x[(i + 1) % 3] * y[(i + 2) % 3] - x[(i + 2) % 3] * y[(i + 1) % 3];
}

// Also gives the direction about which a scalar curl turns.
static double determinant_of(const ref_map *map, int dimension, int space, double axis[3]) {
  double columns[3][3] = {{0}, {0, 1, 0}, {0, 0, 1}};
  for (int a = 0; a < dimension; a++)
    for (int i = 0; i < 3; i++) columns[a][i] = map->jacobian[i][a];
  cross(columns[0], columns[1], axis);
  const double determinant = dimension == space ? ref_dot(3, axis, columns[2])
                             : dimension == 2   ? sqrt(ref_dot(3, axis, axis))
                                                : sqrt(ref_dot(3, columns[0], columns[0]));
  for (int i = 0; i < 3; i++) axis[i] /= determinant;
  return determinant;
}

// The curl of u_a grad r_a is grad u_a x grad r_a, which needs no Piola map.
static void curl_in_space(const ref_jet *jet, const ref_map *map, double *curl) {
  for (int a = 0; a < 3; a++) {
    for (int b = 0; b < 3; b++) {
      double product[3];
      cross(map->inverse[b], map->inverse[a], product);
      for (int i = 0; i < 3; i++) curl[i] += jet->slope[a][b] * product[i];
    }
  }
}

static void in_space(const ref_elements *s, weft_mode mode, const ref_map *map, int space, int point, int node, int c,
                     double *u) {
  double rows[3] = {0}, axis[3];
  const double determinant = determinant_of(map, s->dimension, space, axis);
  ref_rows(s, mode, point, node, rows);
  if (mode == WEFT_CURL) {
    double curl[3] = {0};
    curl_in_space(&s->jets[point * s->nodes + node], map, s->dimension == 3 ? u : curl);
    if (s->dimension == 2) u[0] = ref_dot(3, curl, axis);
  } else if (mode == WEFT_DIVERGENCE || s->is.kind == DENSITY) {
    u[0] = rows[0] / determinant;
  } else if (mode == WEFT_GRADIENT || has_directions(s)) {
    for (int i = 0; i < 3; i++)
      for (int a = 0; a < s->dimension; a++)
        u[i] += rows[a] * (s->is.kind == THOMAS ? map->jacobian[i][a] / determinant : map->inverse[a][i]);
  } else {
    u[c] = rows[0];
  }
}

// The function of one entry of the vector, at a point of an element.
typedef struct {
  int64_t entry;
  double u[3];
} sample;

static int sample_all(const ref_form *cells, const ref_elements *s, weft_mode mode, const ref_map *map, int64_t e,
                      int point, sample *samples) {
  int count = 0;
  for (int k = 0; k < s->nodes * s->components; k++) {
    const int n = k / s->components, c = k % s->components;
    if (s->offsets[e * s->nodes + n] < 0) continue;
    sample *const own = &samples[count++];
    *own = (sample){s->offsets[e * s->nodes + n] + c, {0}};
    for (int row = n > 0 ? n - 1 : 0; row <= n + 1 && row < s->nodes; row++) {
      double u[3] = {0};
      const int factor = ref_orientation(s, e, row, n);
      if (factor) in_space(s, mode, map, cells->geometry.components, point, row, c, u);
      for (int i = 0; i < 3; i++) own->u[i] += factor * u[i];
    }
  }
  return count;
}

// Multiplies the trial functions by the coefficient and the measure.
static void weigh(const ref_form *cells, ref_product product, const ref_map *map, int64_t e, int point, int count,
                  sample *samples) {
  const int points = cells->geometry.basis.points, space = cells->geometry.components;
  double K[3][3] = {{0}};
  for (int k = 0; k < product.components; k++) {
    const int c = product.first + k;
    K[k / space][k % space] =
        cells->coefficient[cells->problem.traits & PER_POINT ? (e * cells->coefficient_components + c) * points + point
                                                             : c];
  }
  if (product.components == 1) K[1][1] = K[2][2] = K[0][0];
  for (sample *s = samples; s < samples + count; s++) {
    const sample was = *s;
    for (int i = 0; i < 3; i++) s->u[i] = map->measure * ref_dot(3, K[i], was.u);
  }
}

static void add_point(ref_system *system, int columns, const sample *trial, int rows, const sample *test) {
  double x[3] = {0}, v[3] = {0};
  for (int i = 0; i < 3; i++) {
    for (int j = 0; j < columns; j++) x[i] += system->x[trial[j].entry] * trial[j].u[i];
    for (int j = 0; j < rows; j++) v[i] += system->v[test[j].entry] * test[j].u[i];
  }
  for (int j = 0; j < rows; j++) system->ax[test[j].entry] += ref_dot(3, test[j].u, x);
  for (int j = 0; j < columns; j++) {
    system->atv[trial[j].entry] += ref_dot(3, trial[j].u, v);
    if (j < rows && test[j].entry == trial[j].entry)
      system->diagonal[test[j].entry] += ref_dot(3, test[j].u, trial[j].u);
    for (int i = 0; i < rows && system->matrix; i++)
      system->matrix[test[i].entry * system->columns + trial[j].entry] += ref_dot(3, test[i].u, trial[j].u);
  }
}

ref_system ref_integrate_products(const ref_form *cells, const ref_elements *trial, const ref_elements *test, int count,
                                  const ref_product *products, bool needs_matrix) {
  ref_system system = {.rows = test->length, .columns = trial->length, .components = 1};
  system.x = ref_random(system.columns, -1, 1);
  system.v = ref_random(system.rows, -1, 1);
  system.ax = ref_allocate(system.rows, sizeof(double));
  system.atv = ref_allocate(system.columns, sizeof(double));
  system.blocks = system.diagonal = ref_allocate(system.columns, sizeof(double));
  if (needs_matrix) system.matrix = ref_allocate(system.rows * system.columns, sizeof(double));
  sample *const u = ref_allocate(trial->length, sizeof *u), *const v = ref_allocate(test->length, sizeof *v);
  const ref_map *map = ref_form_maps(cells);
  for (int64_t e = 0; e < cells->elements; e++) {
    for (int point = 0; point < trial->points; point++, map++) {
      for (const ref_product *product = products; product < products + count; product++) {
        const int columns = sample_all(cells, trial, product->trial, map, e, point, u);
        weigh(cells, *product, map, e, point, columns, u);
        add_point(&system, columns, u, sample_all(cells, test, product->test, map, e, point, v), v);
      }
    }
  }
  return system;
}
