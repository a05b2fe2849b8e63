// What any operator offers, on faces; sides made from a caller's own arrays; and refusals.
#include "grid.h"

#include <math.h>
#include <string.h>
#include <weft/function.h>

static const char *const winds[] = {"1 + x", "1 + y, 0.7 - 2 * x", "1 + y, 0.7 - 2 * x, 0.4"};

static void check_matrix(weft_operator *op, int64_t length, const char *name) {
  int64_t count = 0;
  TAP_MUST(weft_operator_coo_count(op, &count));
  int64_t *const rows = scratch(count, sizeof *rows), *const columns = scratch(count, sizeof *columns);
  double *const values = scratch(count, sizeof *values), *const x = random_vector(length);
  double *const expected = scratch(3 * length, sizeof *expected), *const diagonal = random_vector(length);
  TAP_MUST(weft_operator_coo_pattern(op, weft_int64_span(rows, count, WEFT_MEMORY_HOST),
                                     weft_int64_span(columns, count, WEFT_MEMORY_HOST)));
  TAP_MUST(weft_operator_coo_values(op, weft_host_span(values, count)));
  for (int64_t i = 0; i < count; i++) {
    expected[rows[i]] += values[i] * x[columns[i]];
    expected[length + columns[i]] += values[i] * x[rows[i]];
    if (rows[i] == columns[i]) expected[2 * length + rows[i]] += values[i];
  }
  TAP_MUST(weft_operator_diagonal(op, weft_host_span(diagonal, length)));
  tap_near_array(length, applied(op, 0, x), expected, 1e-13, "%s: COO", name);
  tap_near_array(length, applied(op, WEFT_TRANSPOSE, x), expected + length, 1e-13, "%s: the transpose", name);
  tap_near_array(length, diagonal, expected + 2 * length, 1e-13, "%s: the diagonal", name);
}

static void set_precision(const weft_faces *faces, const char *precision) {
  int blocks = 0;
  weft_side side;
  TAP_MUST(weft_faces_get_sizes(faces, &blocks, NULL));
  for (int b = 0; b < blocks; b++) {
    TAP_MUST(weft_faces_get_block(faces, b, &side, NULL));
    TAP_MUST(weft_geometry_set_option(side.geometry, "precision", precision));
  }
}

static void check_modes(const discretisation *on, method which, const char *coefficient, const char *name) {
  const int64_t n = on->length;
  weft_operator *const op = face_operator(on->interior, which, coefficient, 9);
  const double *const x = random_vector(n), *const expected = applied(op, 0, x);
  check_matrix(op, n, name);
  TAP_MUST(weft_context_set_option(on->context, "deterministic", "1"));
  const double *const ordered = applied(op, 0, x);
  tap_near_array(n, ordered, expected, 1e-14, "%s: deterministic mode", name);
  tap_near_array(n, applied(op, 0, x), ordered, 0, "%s:   repeats its bits", name);
  TAP_MUST(weft_context_set_option(on->context, "deterministic", "0"));

  float *const floats = scratch(2 * n, sizeof *floats);
  double *const y = scratch(n, sizeof *y);
  for (int64_t i = 0; i < n; i++) floats[i] = (float)x[i];
  set_precision(on->interior, "single");
  TAP_MUST(weft_operator_apply(face_operator(on->interior, which, coefficient, 9), 0,
                               (weft_span){floats, n, WEFT_FLOAT32, WEFT_MEMORY_HOST},
                               (weft_span){floats + n, n, WEFT_FLOAT32, WEFT_MEMORY_HOST}));
  set_precision(on->interior, "double");
  for (int64_t i = 0; i < n; i++) y[i] = floats[n + i];
  tap_near_array(n, y, expected, 3e-6, "%s: single precision", name);
}

WEFT_WITH_SOURCE(
    product_source, static int product(void *parameters, int n, const weft_scalar *const *in, weft_scalar *const *out) {
      (void)parameters;
      for (int q = 0; q < n; q++) out[0][q] = in[2][q] * in[0][q] * in[1][n + q];
      return 0;
    })

// A central difference is exact for a quadratic residual.
static void check_jacobian(weft_context *context) {
  const discretisation on = discretise(context, make_grid(&grid_kinds[1], 2, true).mesh, 1, WEFT_GAUSS, 1, 2);
  double *const state = random_vector(on.length), *const step = random_vector(on.length);
  weft_function *function = NULL;
  weft_operator *residual = NULL, *jacobian = NULL;
  TAP_MUST(weft_function_create(context, "product", product_source, product, &function));
  TAP_MUST(weft_faces_create_term(on.interior, keep(function), "grad u, grad u+, dx, v+", &residual));
  TAP_MUST(weft_operator_create_jacobian(keep(residual), &jacobian));
  TAP_MUST(weft_operator_linearize(keep(jacobian), weft_host_span(state, on.length)));
  for (int64_t i = 0; i < on.length; i++) state[i] += step[i] / 2;
  double *const difference = applied(residual, 0, state);
  for (int64_t i = 0; i < on.length; i++) state[i] -= step[i];
  const double *const behind = applied(residual, 0, state);
  for (int64_t i = 0; i < on.length; i++) difference[i] -= behind[i];
  tap_near_array(on.length, applied(jacobian, 0, step), difference, 1e-13, "a Jacobian takes both sides' gradients");
  drop_all();
}

// Two linear segments, [0, 1] and [1, 3], each listed from their common end.
static weft_side own_side(weft_context *context, int side, const double *jacobian) {
  static const double values[] = {0.5, 0.5}, gradients[] = {-1, 1}, weight = 1, at_zero[] = {1, 0, -1, 1};
  static const int32_t offsets[2][2] = {{1, 0}, {2, 3}};
  weft_side made;
  TAP_MUST(side ? weft_basis_create_dense_side(context, 1, 2, 1, at_zero, at_zero + 2, &weight, &made.basis)
                : weft_basis_create_tensor_side(context, 1, 2, 1, values, gradients, &weight, at_zero, &made.basis));
  TAP_MUST(weft_restriction_create(context, 1, 2, 1, 0, 4, offsets[side], &made.restriction));
  TAP_MUST(weft_geometry_create_from_jacobians(made.basis, 1, 1, weft_host_span(jacobian, 1), &made.geometry));
  keep(made.basis), keep(made.restriction), keep(made.geometry);
  return made;
}

static void check_own_arrays(weft_context *context) {
  static const double jacobians[] = {-1, 2, 4}, u[] = {1, 3, 7, 13}, given[] = {5, 2, 6};
  const weft_side first = own_side(context, 0, jacobians), second = own_side(context, 1, jacobians + 1);
  const weft_coefficient coefficient = {weft_host_span(given, 3), 3};
  weft_operator *op = NULL;
  TAP_MUST(weft_operator_create_face_form("penalty", &first, &second, &coefficient, &op));
  // The jump is -4, its factor 5 (2 / 1 + 6 / 2) / 2, and the mean flux (2 * 2 + 6 * 3) / 2.
  tap_near_array(4, applied(keep(op), 0, u), (double[]){-4, -61 + 4, 61 - 6, 6}, 1e-15, "a caller's own sides");
  TAP_MUST(weft_geometry_update(second.geometry, weft_host_span(jacobians + 2, 1)));
  TAP_MUST(weft_operator_update(op, &coefficient));
  tap_near_array(4, applied(op, 0, u), (double[]){-4, -41.5 + 4, 41.5 - 3, 3}, 1e-15, "  follow the second's geometry");

  weft_operator *refused = NULL;
  tap_fails(weft_operator_create_face_form("flux", &first, NULL, NULL, &refused), WEFT_ERROR_ARGUMENT, "no form 'flux'",
            "an unknown form");
  tap_fails(weft_operator_create_face_form("mass", &first, &second, NULL, &refused), WEFT_ERROR_ARGUMENT,
            "no second side", "a mass inside");
  tap_fails(weft_operator_create_face_form("penalty", &first, NULL, &coefficient, &refused), WEFT_ERROR_ARGUMENT,
            "not 3", "a coefficient for two sides on the boundary");
  tap_fails(weft_operator_create_mass(first.geometry, first.restriction, first.basis, NULL, &refused),
            WEFT_ERROR_ARGUMENT, "a side's", "a cell's form on a side");
  drop_all();
}

// The same two segments as a mesh.
static void check_groups(weft_context *context) {
  static const int64_t vertices[] = {0, 1, 1, 2};
  static const double x[] = {0, 1, 1, 3};
  const weft_cell_list cells = {WEFT_SEGMENT, 2, vertices, x};
  const weft_part_list groups[] = {{1, 1, "hard", 1, &(weft_cell_part){1, 3}},
                                   {0, 2, "joint", 1, &(weft_cell_part){0, 2}}};
  weft_mesh *mesh = NULL;
  weft_formula *k = NULL;
  weft_operator *op = NULL;
  weft_region *joint = NULL;
  weft_faces *refused = NULL;
  TAP_MUST(weft_mesh_create(&(weft_mesh_arrays){1, 1, WEFT_UNIFORM, 1, &cells, 2, groups, NULL}, &mesh));
  const discretisation on = discretise(context, keep(mesh), 1, WEFT_LOBATTO, 1, 2);
  TAP_MUST(weft_formula_create("2", &k));
  TAP_MUST(weft_formula_set_group(keep(k), "hard", "6"));
  TAP_MUST(weft_faces_create_penalty(on.interior, k, 5, &op));
  tap_near_array(4, applied(keep(op), 0, (double[]){1, 3, 7, 13}), (double[]){-4, -57, 55, 6}, 1e-15,
                 "each side has its own group's coefficient");
  for (int i = 0; i < 2; i++) {
    const char *const jump = i ? "if(x <= 1, 1 + x, 7 - x)" : "if(x < 1, 2, 6)";
    tap_near_array(4, applied(face_operator(on.interior, PENALTY, jump, 5), 0, (double[]){1, 3, 7, 13}),
                   (double[]){-4, -57, 55, 6}, 1e-14, "  and its own limit of %s", jump);
  }
  TAP_MUST(weft_region_create(mesh, WEFT_BOUNDARY, "joint", &joint));
  tap_fails(weft_faces_create(on.space, keep(joint), (weft_rules){2, 2, 2}, &refused), WEFT_ERROR_ARGUMENT,
            "inside the mesh", "inner faces as a boundary");
  TAP_MUST(weft_mesh_set_coordinates(mesh, WEFT_SEGMENT, (double[]){0, 2, 2, 3}));
  tap_fails(weft_faces_create_penalty(on.interior, NULL, 5, &op), WEFT_ERROR_ARGUMENT, "has moved",
            "faces of a mesh that has moved");
  drop_all();
}

static void check_inverse_mass(const discretisation *on) {
  const double three = 3, negative = -1;
  const double *const u = random_vector(on->length);
  const weft_span y = weft_host_span(random_vector(on->length), on->length);
  weft_operator *M = NULL;
  weft_map *inverse = NULL;
  TAP_MUST(weft_domain_create_mass(on->cells, NULL, &M));
  TAP_MUST(weft_map_create_inverse_mass(keep(M), &inverse));
  TAP_MUST(weft_operator_update(M, &(weft_coefficient){weft_host_span(&three, 1), 1}));
  TAP_MUST(weft_map_apply(keep(inverse), 0, weft_host_span(applied(M, 0, u), on->length), y));
  tap_near_array(on->length, y.data, u, 1e-13, "an inverse mass follows an update");
  TAP_MUST(weft_operator_update(M, &(weft_coefficient){weft_host_span(&negative, 1), 1}));
  tap_fails(weft_map_apply(inverse, 0, weft_host_span(u, on->length), y), WEFT_ERROR_ARGUMENT, "positive",
            "  and refuses a negative one");
}

static void check_mass_refusal(weft_space *space, int points, const char *words) {
  weft_domain *cells = NULL;
  weft_operator *M = NULL;
  weft_map *inverse = NULL;
  TAP_MUST(weft_domain_create(space, NULL, (weft_rules){points, points, points}, &cells));
  TAP_MUST(weft_domain_create_mass(keep(cells), NULL, &M));
  tap_fails(weft_map_create_inverse_mass(keep(M), &inverse), WEFT_ERROR_ARGUMENT, words, "no inverse mass: %s", words);
}

static void check_refusals(weft_context *context) {
  static const int64_t branches[] = {0, 1, 0, 2, 0, 3};
  static const double x[] = {0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, -1};
  weft_mesh *mesh = make_grid(&grid_kinds[1], 2, true).mesh;
  const discretisation on = discretise(context, mesh, 2, WEFT_GAUSS, 1, 3);
  const weft_span y = weft_host_span(random_vector(on.length), on.length);
  weft_function *identity = NULL;
  weft_operator *op = NULL;
  weft_map *inverse = NULL;
  check_inverse_mass(&on);
  check_mass_refusal(on.space, 2, "too few points");
  check_mass_refusal(keep(make_space(context, mesh, WEFT_H1, 2, 1)), 3, "of its own");
  tap_fails(weft_map_create_inverse_mass(face_operator(on.interior, PENALTY, NULL, 1), &inverse), WEFT_ERROR_ARGUMENT,
            "mass operators", "  nor of another operator");
  TAP_MUST(weft_function_create_identity(context, &identity));
  tap_fails(weft_faces_create_term(on.boundary, keep(identity), "u+, dx, v", &op), WEFT_ERROR_ARGUMENT,
            "no second side", "a second side on the boundary");
  tap_fails(weft_faces_create_term(on.interior, identity, "u-, dx, v", &op), WEFT_ERROR_ARGUMENT, "no field 'u-'",
            "an unknown field");
  tap_fails(weft_faces_create_term(on.interior, identity, "u, v+", &op), WEFT_ERROR_ARGUMENT, "dx",
            "a term without its measure");
  tap_fails(weft_faces_create_penalty(on.interior, NULL, -1, &op), WEFT_ERROR_ARGUMENT, "penalty is -1",
            "a negative penalty");
  tap_fails(weft_faces_create_advection(on.interior, NULL, &op), WEFT_ERROR_ARGUMENT, "NULL",
            "advection without a velocity");
  tap_fails(weft_faces_create_advection(on.interior, formula("nx, ny"), &op), WEFT_ERROR_ARGUMENT, "nx",
            "a normal in a formula inside");
  tap_fails(weft_faces_add_load(on.interior, formula("1"), y), WEFT_ERROR_ARGUMENT, "not on interior", "a load inside");

  const discretisation one = discretise(context, keep(read_sample("periodic-one.msh")), 1, WEFT_GAUSS, 1, 2);
  tap_fails(weft_operator_diagonal(face_operator(one.interior, PENALTY, NULL, 4),
                                   weft_host_span(random_vector(one.length), one.length)),
            WEFT_ERROR_UNSUPPORTED, "COO", "the diagonal where a cell meets itself");
  weft_space *continuous = NULL;
  weft_domain *cell = NULL;
  TAP_MUST(weft_space_create(context, keep(read_sample("periodic-one.msh")), WEFT_H1, 1, 1, &continuous));
  TAP_MUST(weft_domain_create(keep(continuous), NULL, (weft_rules){2, 2, 2}, &cell));
  TAP_MUST(weft_domain_create_mass(keep(cell), NULL, &op));
  tap_fails(weft_operator_diagonal(keep(op), weft_host_span(random_vector(1), 1)), WEFT_ERROR_UNSUPPORTED, "COO",
            "  and that of a form on such a cell");
  const weft_cell_list cells = {WEFT_SEGMENT, 3, branches, x};
  TAP_MUST(weft_mesh_create(&(weft_mesh_arrays){2, 1, WEFT_UNIFORM, 1, &cells, 0, NULL, NULL}, &mesh));
  tap_fails(weft_mesh_get_faces(keep(mesh), NULL, NULL), WEFT_ERROR_UNSUPPORTED, "more than two",
            "a curve that branches");
  drop_all();
}

static void check_all(weft_context *context) {
  for (const grid_kind *kind = grid_kinds; kind < grid_kinds + GRID_KINDS; kind++) {
    if (!wants_kind(context, kind, false)) continue;
    const discretisation on = discretise(context, make_grid(kind, 2, true).mesh, 2, WEFT_LOBATTO, 2, 3);
    check_modes(&on, PENALTY, "2 + x", kind->name);
    check_modes(&on, ADVECTION, winds[kind->dimension - 1], kind->name);
    drop_all();
  }
  const char *jit = NULL;
  TAP_MUST(weft_context_get_info(context, "jit", &jit));
  if (strcmp(jit, "off") != 0 && wants_kind(context, &(grid_kind){.name = "jacobian"}, true)) check_jacobian(context);
  if (!wants_kind(context, &(grid_kind){.name = "others"}, false)) return;
  check_own_arrays(context);
  check_groups(context);
  check_refusals(context);
}

int main(int argc, char **argv) {
  picked_kind = argc > 1 ? argv[1] : NULL;
  tap_each_context(check_all);
  return tap_done();
}
