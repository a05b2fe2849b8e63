// Bilinear forms, summed point by point in physical coordinates.
#include "reference.h"

#include <math.h>

enum { MAX_COMPONENTS = 8 };

static int coefficient_components(const problem *p, int space_dimension) {
  if (p->form == CONVECTION) return space_dimension;
  if (p->form == ELASTICITY) return 2;
  return p->traits & MATRIX ? space_dimension * space_dimension : 1;
}

static ref_space create_space(const problem *p, const ref_mesh *mesh, int order, int components, int traits) {
  return ref_space_create(mesh, ref_basis_create(p->shape, order, p->points, traits), components, traits);
}

ref_form ref_form_create(problem p) {
  const ref_mesh mesh = ref_mesh_create(p.shape, p.cells, p.traits);
  const int vector = mesh.space_dimension;
  ref_form form = {.problem = p};
  form.geometry = create_space(&p, &mesh, p.geometry_order, vector, p.traits & ~(L2 | ARBITRARY | HOLES));
  form.coordinates = ref_coordinates(&mesh, &form.geometry, p.traits);

  int components = p.form == GRADIENT ? 1 : p.components;
  if (p.form == ELASTICITY || p.form == DIVERGENCE) components = vector;
  form.test = form.trial = create_space(&p, &mesh, p.order, components, p.traits);
  if (p.form == GRADIENT || p.form == DIVERGENCE)
    form.test = create_space(&p, &mesh, p.test_order, p.form == GRADIENT ? vector : 1,
                             p.traits & TEST_L2 ? p.traits | L2 : p.traits & ~L2);

  form.element_list = ref_allocate(mesh.elements, sizeof *form.element_list);
  for (int64_t e = 0; e < mesh.elements; e++)
    if (!(p.traits & SUBSET)) form.element_list[form.elements++] = e;
    else if (e % 3 != 1) form.element_list[form.elements++] = mesh.elements - 1 - e;

  form.coefficient_components = coefficient_components(&p, vector);
  form.coefficient_length = form.coefficient_components;
  if (p.traits & PER_POINT) form.coefficient_length *= form.elements * form.geometry.basis.points;
  form.coefficient = ref_random(form.coefficient_length, 0.5, 2);
  if (p.traits & ONE) form.coefficient[0] = 1;
  return form;
}

// The inverse is (J^T J)^-1 J^T, and |det J| the root of det(J^T J), on a surface or not. The metric J^T J is padded
// with the identity to 3 x 3.
static void invert(int dimension, long double jacobian[3][3], double weight, ref_map *map) {
  long double metric[3][3];
  long double cofactors[3][3];
  for (int a = 0; a < 3; a++)
    for (int b = 0; b < 3; b++) {
      metric[a][b] = a == b && a >= dimension;
      for (int i = 0; i < 3; i++) metric[a][b] += jacobian[i][a] * jacobian[i][b];
    }
  for (int a = 0; a < 3; a++)
    for (int b = 0; b < 3; b++)
      cofactors[a][b] = metric[(a + 1) % 3][(b + 1) % 3] * metric[(a + 2) % 3][(b + 2) % 3] -
                        metric[(a + 1) % 3][(b + 2) % 3] * metric[(a + 2) % 3][(b + 1) % 3];
  long double determinant = 0;
  for (int b = 0; b < 3; b++) determinant += metric[0][b] * cofactors[0][b];
  map->measure = (double)(weight * sqrtl(determinant));
  for (int a = 0; a < 3; a++)
    for (int i = 0; i < 3; i++) {
      long double sum = 0;
      for (int b = 0; b < 3; b++) sum += cofactors[a][b] * jacobian[i][b];
      map->inverse[a][i] = (double)(sum / determinant);
      map->jacobian[i][a] = (double)jacobian[i][a];
    }
}

ref_map *ref_form_maps(const ref_form *form) {
  const ref_basis *const basis = &form->geometry.basis;
  ref_map *const maps = ref_allocate(form->elements * basis->points, sizeof *maps);
  double(*const jets)[4] = ref_allocate(basis->nodes, sizeof *jets);
  for (int q = 0; q < basis->points; q++) {
    const double weight = ref_basis_at(basis, q, jets);
    for (int64_t e = 0; e < form->elements; e++) {
      ref_map *const map = &maps[e * basis->points + q];
      long double jacobian[3][3] = {{0}};
      for (int n = 0; n < basis->nodes; n++)
        for (int i = 0; i < form->geometry.components; i++) {
          const double x = form->coordinates[ref_entry(&form->geometry, form->element_list[e], n, i)];
          map->position[i] += x * jets[n][0];
          for (int j = 0; j < 3; j++) jacobian[i][j] += (long double)x * jets[n][1 + j];
        }
      invert(basis->dimension, jacobian, weight, map);
    }
  }
  return maps;
}

// The integrand is the sum of v_i,a * coupling * u_j,b over components i and j. Part a or b of a function is its value
// for 0, and its derivative in x, y or z for 1, 2 or 3.
static double coupling(const ref_form *form, const double *k, int i, int a, int j, int b) {
  const int dimension = form->geometry.components;
  if (a > dimension || b > dimension) return 0;
  switch (form->problem.form) {
  case MASS: return k[0] * (i == j && a == 0 && b == 0);
  case DIFFUSION:
    if (i != j || a == 0 || b == 0) return 0;
    return form->problem.traits & MATRIX ? k[(a - 1) * dimension + b - 1] : k[0] * (a == b);
  case CONVECTION: return i == j && a == 0 && b > 0 ? k[b - 1] : 0;
  case ELASTICITY:
    return k[0] * (a == 1 + i && b == 1 + j) + k[1] * ((i == j && a == b && a > 0) + (a == 1 + j && b == 1 + i));
  case GRADIENT: return k[0] * (a == 0 && b == 1 + i);
  default: return k[0] * (a == 0 && b == 1 + j);
  }
}

// One space's functions at one point of one element.
typedef struct {
  const ref_space *space;
  int64_t element;
  double (*reference)[4], (*jets)[4];
} side;

typedef struct {
  side trial, test;
  double couplings[MAX_COMPONENTS][MAX_COMPONENTS][4][4]; // with the measure
} point;

static side create_side(const ref_space *space) {
  return (side){space, 0, ref_allocate(space->basis.nodes, sizeof(double[4])),
                ref_allocate(space->basis.nodes, sizeof(double[4]))};
}

static void push_forward(side *s, int64_t element, const ref_map *map) {
  s->element = element;
  for (int n = 0; n < s->space->basis.nodes; n++) {
    const double *const r = s->reference[n];
    s->jets[n][0] = r[0];
    for (int i = 0; i < 3; i++)
      s->jets[n][1 + i] = r[1] * map->inverse[0][i] + r[2] * map->inverse[1][i] + r[3] * map->inverse[2][i];
  }
}

static void set_couplings(point *at, const ref_form *form, int64_t e, int q, double measure) {
  double k[9] = {0};
  for (int c = 0; c < form->coefficient_components; c++) {
    const int64_t own = (e * form->coefficient_components + c) * form->geometry.basis.points + q;
    k[c] = form->coefficient[form->problem.traits & PER_POINT ? own : c];
  }
  for (int i = 0; i < form->test.components; i++)
    for (int j = 0; j < form->trial.components; j++)
      for (int ab = 0; ab < 16; ab++)
        at->couplings[i][j][ab / 4][ab % 4] = measure * coupling(form, k, i, ab / 4, j, ab % 4);
}

static double dot4(const double *a, const double *b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]; }

static void find_flux(const point *at, int i, int j, const double *jet, double *flux) {
  for (int a = 0; a < 4; a++) flux[a] = dot4(at->couplings[i][j][a], jet);
}

// Each add_to_ function handles test component i and trial component j.
static void add_to_matrix(const point *at, int i, int j, ref_system *system) {
  for (int n = 0; n < at->trial.space->basis.nodes; n++) {
    const int64_t column = ref_entry(at->trial.space, at->trial.element, n, j);
    double flux[4];
    find_flux(at, i, j, at->trial.jets[n], flux);
    if (column < 0 || dot4(flux, flux) == 0) continue;
    for (int m = 0; m < at->test.space->basis.nodes; m++) {
      const int64_t row = ref_entry(at->test.space, at->test.element, m, i);
      if (row >= 0) system->matrix[row * system->columns + column] += dot4(at->test.jets[m], flux);
    }
  }
}

static void interpolate(const side *s, int component, const double *vector, double *jet) {
  for (int n = 0; n < s->space->basis.nodes; n++) {
    const int64_t entry = ref_entry(s->space, s->element, n, component);
    for (int a = 0; a < 4 && entry >= 0; a++) jet[a] += vector[entry] * s->jets[n][a];
  }
}

static void test_against(const side *s, int component, const double *flux, double *vector) {
  for (int n = 0; n < s->space->basis.nodes; n++) {
    const int64_t entry = ref_entry(s->space, s->element, n, component);
    if (entry >= 0) vector[entry] += dot4(s->jets[n], flux);
  }
}

static void add_to_products(const point *at, int i, int j, ref_system *system) {
  double u[4] = {0};
  double v[4] = {0};
  double flux[4];
  interpolate(&at->trial, j, system->x, u);
  find_flux(at, i, j, u, flux);
  test_against(&at->test, i, flux, system->ax);
  interpolate(&at->test, i, system->v, v);
  for (int b = 0; b < 4; b++) {
    flux[b] = 0;
    for (int a = 0; a < 4; a++) flux[b] += v[a] * at->couplings[i][j][a][b];
  }
  test_against(&at->trial, j, flux, system->atv);
}

static void add_to_diagonals(const point *at, int i, int j, ref_system *system) {
  const int components = system->components;
  for (int n = 0; n < at->trial.space->basis.nodes; n++) {
    const int64_t first = ref_entry(at->trial.space, at->trial.element, n, 0);
    if (first < 0) continue;
    double flux[4];
    find_flux(at, i, j, at->trial.jets[n], flux);
    const double entry = dot4(at->trial.jets[n], flux);
    const int64_t node = system->is_blocked ? first : first / components;
    system->blocks[(node * components + i) * components + j] += entry;
    if (i == j) system->diagonal[first + i * at->trial.space->component_stride] += entry;
  }
}

static void add_point(const point *at, form_kind kind, ref_system *system) {
  for (int i = 0; i < at->test.space->components; i++)
    for (int j = 0; j < at->trial.space->components; j++) {
      if (kind < ELASTICITY && i != j) continue;
      if (system->matrix) add_to_matrix(at, i, j, system);
      else add_to_products(at, i, j, system);
      if (!system->matrix && kind < GRADIENT) add_to_diagonals(at, i, j, system);
    }
}

static void add_form(const ref_form *form, ref_system *system) {
  const int points = form->geometry.basis.points;
  const ref_map *const maps = ref_form_maps(form);
  point at = {.trial = create_side(&form->trial), .test = create_side(&form->test)};
  for (int q = 0; q < points; q++) {
    ref_basis_at(&form->trial.basis, q, at.trial.reference);
    ref_basis_at(&form->test.basis, q, at.test.reference);
    for (int64_t e = 0; e < form->elements; e++) {
      const ref_map *const map = &maps[e * points + q];
      push_forward(&at.trial, form->element_list[e], map);
      push_forward(&at.test, form->element_list[e], map);
      set_couplings(&at, form, e, q, map->measure);
      add_point(&at, form->problem.form, system);
    }
  }
}

static ref_system create_system(int64_t rows, int64_t columns, int components, bool is_blocked) {
  ref_system system = {.rows = rows, .columns = columns, .components = components, .is_blocked = is_blocked};
  system.x = ref_random(columns, -1, 1);
  system.v = ref_random(rows, -1, 1);
  system.ax = ref_allocate(rows, sizeof(double));
  system.atv = ref_allocate(columns, sizeof(double));
  system.diagonal = ref_allocate(columns, sizeof(double));
  system.blocks = ref_allocate(columns * components, sizeof(double));
  return system;
}

ref_system ref_system_of_matrix(int64_t rows, int64_t columns, int components, bool is_blocked, double *matrix) {
  ref_system system = create_system(rows, columns, components, is_blocked);
  system.matrix = matrix;
  for (int64_t row = 0; row < rows; row++) {
    system.ax[row] = ref_dot(columns, matrix + row * columns, system.x);
    for (int64_t column = 0; column < columns; column++)
      system.atv[column] += matrix[row * columns + column] * system.v[row];
  }
  if (rows != columns) return system;
  const int64_t nodes = rows / components;
  for (int64_t k = 0; k < rows * components; k++) {
    const int64_t node = k / components / components;
    const int64_t i = k / components % components;
    const int64_t j = k % components;
    const int64_t row = is_blocked ? i * nodes + node : node * components + i;
    const int64_t column = is_blocked ? j * nodes + node : node * components + j;
    system.blocks[k] = matrix[row * columns + column];
    if (i == j) system.diagonal[row] = system.blocks[k];
  }
  return system;
}

ref_system ref_integrate(int count, const ref_form *forms, bool needs_matrix) {
  const ref_space *const trial = &forms->trial;
  const ref_space *const test = &forms->test;
  const bool is_blocked = forms->problem.traits & BLOCKED;
  const int64_t work = forms->elements * trial->basis.points * trial->basis.nodes * test->basis.nodes;
  ref_system system = create_system(test->length, trial->length, trial->components, is_blocked);
  if (needs_matrix || (work < 5000000 && test->length * trial->length < 2000000))
    system.matrix = ref_allocate(system.rows * system.columns, sizeof(double));
  for (int f = 0; f < count; f++) add_form(&forms[f], &system);
  if (!system.matrix) return system;
  return ref_system_of_matrix(system.rows, system.columns, system.components, is_blocked, system.matrix);
}
