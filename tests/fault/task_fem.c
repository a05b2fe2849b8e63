// Tasks for weft/mesh.h and weft/fem.h.
#include "tests/fault/task.h"

#include <weft/faces.h>

enum { MOST_NODES = 400 };

static int64_t count_nodes(const weft_space *space) {
  int64_t nodes = 0;
  TAP_MUST(weft_space_get_sizes(space, NULL, NULL, &nodes));
  if (nodes > MOST_NODES) tap_bail_out(__FILE__, __LINE__, "the space is too large");
  return nodes;
}

static weft_status write_output(job *j, const weft_mesh *mesh, const weft_named_field *field) {
  PERSIST(expect_output(j, weft_mesh_write_vtu(mesh, output_path(j).text, 1, field)));
  return WEFT_OK;
}

static weft_status use_boundary(job *j, weft_mesh *mesh, weft_space *space) {
  double positions[3 * MOST_NODES];
  weft_region *boundary = NULL;
  weft_restriction *restriction = NULL;
  weft_geometry *geometry = NULL;
  MAKE(j, boundary, weft_region_create(mesh, WEFT_BOUNDARY, NULL, &boundary));
  MAKE(j, geometry, weft_space_create_block(space, boundary, 0, 2, &restriction, NULL, &geometry));
  weft_release(restriction);
  return weft_space_get_nodes(space, boundary, NULL, NULL, positions);
}

// Takes the function 1 from a sample mesh to its refinement.
weft_status use_mesh_file(job *j) {
  weft_mesh *mesh = NULL, *refined = NULL;
  weft_space *coarse = NULL, *fine = NULL, *slopes = NULL;
  weft_operator *transfer = NULL;
  int width = 0;
  MAKE(j, mesh, read_sample(j->input, &mesh));
  WEFT_TRY(weft_mesh_get_sizes(mesh, NULL, &width, NULL, NULL, NULL, NULL));
  WEFT_TRY(weft_mesh_get_worst_jacobian(mesh, NULL, NULL));
  MAKE(j, refined, weft_mesh_refine(mesh, &refined));
  MAKE(j, coarse, weft_space_create(j->context, mesh, WEFT_H1, 1, 1, &coarse));
  MAKE(j, fine, weft_space_create(j->context, refined, WEFT_H1, 1, 1, &fine));
  MAKE(j, slopes, weft_space_create(j->context, refined, WEFT_L2, 0, width, &slopes));
  WEFT_TRY(use_boundary(j, refined, fine));
  MAKE(j, transfer, weft_space_create_transfer(coarse, fine, &transfer));

  double ones[MOST_NODES], values[MOST_NODES] = {0}, gradient[3 * MOST_NODES] = {1};
  const weft_named_field u = {"\xCE\xB8", fine,
                              weft_host_span(values, count_nodes(fine))}; // theta: its decoding takes memory
  const weft_span from = weft_host_span(ones, count_nodes(coarse));
  WEFT_TRY(weft_fill(j->context, from, 1));
  PERSIST(weft_operator_apply(transfer, 0, from, u.values));
  expect(j, sum_of(values, u.values.length), (double)u.values.length);
  WEFT_TRY(
      weft_space_interpolate_gradient(fine, u.values, slopes, weft_host_span(gradient, width * count_nodes(slopes))));
  expect(j, sum_of(gradient, COUNT(gradient)), 0);
  return write_output(j, refined, &u);
}

// The curl of y is (1, 0).
weft_status use_vector_spaces(job *j) {
  weft_mesh *mesh = NULL;
  weft_space *h1 = NULL, *div = NULL;
  weft_region *cells = NULL;
  weft_basis *basis = NULL;
  weft_operator *curl = NULL;
  MAKE(j, mesh, read_sample("plane-v41.msh", &mesh));
  MAKE(j, cells, weft_region_create(mesh, WEFT_CELLS, NULL, &cells));
  MAKE(j, h1, weft_space_create(j->context, mesh, WEFT_H1, 1, 1, &h1));
  MAKE(j, div, weft_space_create(j->context, mesh, WEFT_HDIV, 1, 1, &div));
  MAKE(j, basis, weft_space_create_block(div, cells, 1, 2, NULL, &basis, NULL));
  WEFT_TRY(use_boundary(j, mesh, div));
  MAKE(j, curl, weft_space_create_derivative(h1, div, &curl));

  double x[2 * MOST_NODES], values[MOST_NODES], value[2] = {0};
  const weft_named_field u = {"u", div, weft_host_span(values, count_nodes(div))};
  WEFT_TRY(weft_space_get_nodes(h1, NULL, NULL, NULL, x));
  PERSIST(weft_operator_apply(curl, 0, weft_host_span(x + count_nodes(h1), count_nodes(h1)), u.values));
  WEFT_TRY(weft_space_get_directions(div, NULL, x));
  expect(j, sum_of(values, u.values.length), sum_of(x, u.values.length));
  WEFT_TRY(weft_space_evaluate(div, u.values, 1, (double[]){0.25, 0.25}, value, NULL, NULL));
  expect(j, value[0], 1);
  return write_output(j, mesh, &u);
}

typedef struct {
  weft_space *space;
  weft_domain *cells;
  weft_operator *op;
} level;

static weft_status make_level(job *j, weft_mesh *mesh, int order, const weft_formula *k, level *made) {
  MAKE(j, made->space, weft_space_create(j->context, mesh, WEFT_H1, order, 1, &made->space));
  MAKE(j, made->cells, weft_domain_create(made->space, NULL, (weft_rules){.tensor = 3}, &made->cells));
  MAKE(j, made->op, weft_domain_create_diffusion(made->cells, k, &made->op));
  return WEFT_OK;
}

// -div (1.5 grad u) = -3 on the unit square, for u = x^2 + y / 4.
weft_status use_multigrid(job *j) {
  weft_mesh *mesh = NULL, *refined = NULL;
  weft_region *boundary = NULL;
  weft_formula *k = NULL, *f = NULL, *exact = NULL;
  weft_operator *prolongation = NULL;
  weft_solver *solver = NULL;
  level fine = {0}, coarse = {0};
  MAKE(j, mesh, weft_mesh_read(scratch("square.mesh").text, &mesh));
  MAKE(j, refined, weft_mesh_refine(mesh, &refined));
  MAKE(j, boundary, weft_region_create(refined, WEFT_BOUNDARY, NULL, &boundary));
  MAKE(j, f, weft_formula_create("-3", &f));
  MAKE(j, exact, weft_formula_create("x^2 + 0.25 * y", &exact));
  MAKE(j, k, weft_formula_create("1.5", &k));
  WEFT_TRY(weft_formula_set_group(k, "2", "max(x,1.5)"));
  WEFT_TRY(make_level(j, refined, 2, k, &fine));
  WEFT_TRY(make_level(j, refined, 1, k, &coarse));
  MAKE(j, prolongation, weft_space_create_transfer(coarse.space, fine.space, &prolongation));

  double load[MOST_NODES] = {0}, values[MOST_NODES] = {0}, distance = 1;
  const int64_t nodes = count_nodes(fine.space);
  const weft_span b = weft_host_span(load, nodes), u = weft_host_span(values, nodes);
  WEFT_TRY(weft_domain_add_load(fine.cells, f, b));
  WEFT_TRY(weft_space_interpolate(fine.space, boundary, exact, u));
  MAKE(j, solver, weft_solver_create(j->context, fine.op, &solver));
  PERSIST(weft_solver_fix_region(solver, fine.space, boundary));
  PERSIST(weft_solver_add_level(solver, coarse.op, prolongation));
  WEFT_TRY(weft_solver_set_limits(solver, 1e-10, 50));
  PERSIST(weft_solver_solve(solver, b, u));
  WEFT_TRY(weft_domain_distance(fine.cells, u, exact, &distance));
  expect(j, distance, 0);
  return WEFT_OK;
}

// With lambda = mu = 1, the displacement (x, 0) has the principal stresses 3, 1 and 1.
weft_status use_elasticity(job *j) {
  weft_mesh *mesh = NULL;
  weft_space *space = NULL, *stress_space = NULL;
  weft_domain *cells = NULL;
  weft_formula *young = NULL, *poisson = NULL, *stretch = NULL;
  weft_operator *op = NULL;
  const weft_cell_list halves = {WEFT_QUADRILATERAL, 2, (int64_t[]){0, 1, 3, 4, 1, 2, 4, 5},
                                 (double[]){0, 0, 0.5, 0, 0, 1, 0.5, 1, 0.5, 0, 1, 0, 0.5, 1, 1, 1}};
  const weft_part_list corner = {0, 1, "corner", 1, &(weft_cell_part){0, 0x1}};
  MAKE(j, mesh, weft_mesh_create(&(weft_mesh_arrays){2, 1, WEFT_UNIFORM, 1, &halves, 1, &corner, NULL}, &mesh));
  MAKE(j, space, weft_space_create(j->context, mesh, WEFT_H1, 1, 2, &space));
  MAKE(j, stress_space, weft_space_create(j->context, mesh, WEFT_L2, 0, 1, &stress_space));
  MAKE(j, cells, weft_domain_create(space, NULL, (weft_rules){.tensor = 2}, &cells));
  MAKE(j, young, weft_formula_create("2.5 + 0 * x", &young));
  MAKE(j, poisson, weft_formula_create("0.25", &poisson));
  MAKE(j, stretch, weft_formula_create("x,0", &stretch));
  const weft_material material = {WEFT_YOUNG_POISSON, young, poisson};
  MAKE(j, op, weft_domain_create_elasticity(cells, &material, &op));

  int64_t bodies = 0, touching[2], body_of_node[MOST_NODES];
  WEFT_TRY(weft_mesh_get_bodies(mesh, &bodies, NULL));
  WEFT_TRY(weft_mesh_find_contact(mesh, touching, NULL));
  WEFT_TRY(weft_space_get_bodies(space, body_of_node));
  expect(j, (double)bodies, 1);
  expect(j, (double)touching[0], -1);

  double values[2 * MOST_NODES] = {0}, stress[2] = {0}, energy = 0, area = 0;
  const int64_t length = 2 * count_nodes(space);
  const weft_span u = weft_host_span(values, length);
  weft_span force = {0};
  WEFT_TRY(weft_space_interpolate(space, NULL, stretch, u));
  WEFT_TRY(weft_space_allocate(space, &force));
  weft_status status = weft_operator_apply(op, WEFT_ADD, u, force);
  if (status == WEFT_OK) status = weft_dot(j->context, u, force, &energy);
  (void)weft_free(j->context, &force);
  WEFT_TRY(status);
  expect(j, energy, 3);
  WEFT_TRY(weft_domain_measure(cells, &area));
  expect(j, area, 1);
  WEFT_TRY(weft_space_von_mises(space, u, &material, stress_space, weft_host_span(stress, 2)));
  expect(j, sum_of(stress, 2), 4);
  return WEFT_OK;
}

// The function 1 is the inverse mass of its load, and has no jumps.
weft_status use_faces(job *j) {
  const weft_rules rules = {2, 2, 2};
  weft_mesh *mesh = NULL;
  weft_space *space = NULL;
  weft_region *walls = NULL;
  weft_domain *cells = NULL;
  weft_faces *inside = NULL, *outside = NULL;
  weft_formula *one = NULL;
  weft_operator *jumps = NULL, *M = NULL;
  weft_map *inverse = NULL;
  MAKE(j, mesh, read_sample("plane-v22.msh", &mesh));
  MAKE(j, space, weft_space_create_l2(j->context, mesh, 1, WEFT_LOBATTO, 1, &space));
  MAKE(j, walls, weft_region_create(mesh, WEFT_BOUNDARY, NULL, &walls));
  MAKE(j, cells, weft_domain_create(space, NULL, rules, &cells));
  MAKE(j, inside, weft_faces_create(space, NULL, rules, &inside));
  MAKE(j, outside, weft_faces_create(space, walls, rules, &outside));
  MAKE(j, one, weft_formula_create("1", &one));
  MAKE(j, jumps, weft_faces_create_convection(inside, one, &jumps));
  MAKE(j, M, weft_domain_create_mass(cells, NULL, &M));
  MAKE(j, inverse, weft_map_create_inverse_mass(M, &inverse));
  double ones[MOST_NODES] = {0}, values[MOST_NODES] = {0};
  const weft_span u = weft_host_span(ones, count_nodes(space)), b = weft_host_span(values, u.length);
  WEFT_TRY(weft_domain_add_load(cells, one, b));
  PERSIST(weft_map_apply(inverse, 0, b, u));
  expect(j, sum_of(ones, u.length), (double)u.length);
  PERSIST(weft_operator_apply(jumps, 0, u, b));
  expect(j, sum_of(values, u.length), 0);
  return weft_faces_add_dirichlet(outside, NULL, 4, one, b);
}

// clang-format off
WEFT_WITH_SOURCE(jump_source,
static int jump(void *parameters, int n, const double *const *in, double *const *out) {
  (void)parameters;
  for (int q = 0; q < n; q++) out[0][q] = (in[0][q] - in[1][q]) * in[2][q], out[1][q] = -out[0][q];
  return 0;
})
// clang-format on

// A mass that varies within cells has an inverse of several steps.
static weft_status use_varying_mass(job *j, weft_domain *cells, const weft_formula *density, int64_t length) {
  double load[MOST_NODES] = {0}, ones[MOST_NODES] = {0};
  weft_operator *M = NULL;
  weft_map *inverse = NULL;
  MAKE(j, M, weft_domain_create_mass(cells, density, &M));
  MAKE(j, inverse, weft_map_create_inverse_mass(M, &inverse));
  WEFT_TRY(weft_domain_add_load(cells, density, weft_host_span(load, length)));
  PERSIST(weft_map_apply(inverse, 0, weft_host_span(load, length), weft_host_span(ones, length)));
  expect(j, sum_of(ones, length), (double)length);
  return WEFT_OK;
}

// u = 1 + x solves -div grad u + div((1, 1) u) = 1, by a discontinuous Galerkin method.
weft_status use_fluxes(job *j) {
  const weft_rules rules = {3, 3, 3};
  weft_mesh *mesh = NULL;
  weft_space *space = NULL;
  weft_region *walls = NULL;
  weft_domain *cells = NULL;
  weft_faces *inside = NULL, *outside = NULL;
  weft_formula *one = NULL, *exact = NULL;
  weft_function *function = NULL;
  weft_operator *terms[7] = {NULL}, *sum = NULL;
  weft_solver *solver = NULL;
  int64_t count = 0;
  MAKE(j, mesh, read_sample(j->input, &mesh));
  PERSIST(weft_mesh_get_faces(mesh, &count, NULL));
  expect(j, (double)count, 1);
  MAKE(j, space, weft_space_create(j->context, mesh, WEFT_L2, 1, 1, &space));
  MAKE(j, walls, weft_region_create(mesh, WEFT_BOUNDARY, NULL, &walls));
  MAKE(j, cells, weft_domain_create(space, NULL, rules, &cells));
  MAKE(j, inside, weft_faces_create(space, NULL, rules, &inside));
  MAKE(j, outside, weft_faces_create(space, walls, rules, &outside));
  MAKE(j, one, weft_formula_create("1", &one));
  MAKE(j, exact, weft_formula_create("1 + x", &exact));
  MAKE(j, function, weft_function_create(j->context, "jump", jump_source, jump, &function));
  MAKE(j, terms[0], weft_domain_create_diffusion(cells, NULL, &terms[0]));
  MAKE(j, terms[1], weft_faces_create_penalty(inside, NULL, 8, &terms[1]));
  MAKE(j, terms[2], weft_faces_create_penalty(outside, NULL, 8, &terms[2]));
  MAKE(j, terms[3], weft_domain_create_advection(cells, one, &terms[3]));
  MAKE(j, terms[4], weft_faces_create_advection(inside, one, &terms[4]));
  MAKE(j, terms[5], weft_faces_create_advection(outside, one, &terms[5]));
  MAKE(j, terms[6], weft_faces_create_term(inside, function, "u, u+, dx, v, v+", &terms[6]));
  MAKE(j, sum, weft_operator_create_sum(COUNT(terms), terms, &sum));

  double load[MOST_NODES] = {0}, values[MOST_NODES] = {0}, distance = 1;
  const weft_span b = weft_host_span(load, count_nodes(space)), u = weft_host_span(values, b.length);
  WEFT_TRY(weft_domain_add_load(cells, one, b));
  WEFT_TRY(weft_faces_add_dirichlet(outside, NULL, 8, exact, b));
  WEFT_TRY(weft_faces_add_inflow(outside, one, exact, b));
  MAKE(j, solver, weft_solver_create(j->context, sum, &solver));
  PERSIST(weft_solver_set_option(solver, "method", "gmres"));
  PERSIST(weft_solver_set_limits(solver, 1e-11, 50));
  PERSIST(weft_solver_solve(solver, b, u));
  PERSIST(weft_domain_distance(cells, u, exact, &distance));
  expect(j, distance, 0);
  WEFT_TRY(weft_fill(j->context, b, 0));
  WEFT_TRY(weft_faces_add_load(outside, one, b));
  expect(j, sum_of(load, b.length), 4);
  return use_varying_mass(j, cells, exact, b.length);
}

// clang-format off
WEFT_WITH_SOURCE(react_source,
static int react(void *parameters, int n, const double *const *in, double *const *out) {
  (void)parameters;
  for (int q = 0; q < n; q++) out[0][q] = in[0][q] * in[1][q] * in[2][q];
  return 0;
})
// clang-format on

// (k u, v) = (1, v) on a square of two triangles, for k = 1 and then 4.
weft_status use_known_function(job *j) {
  const weft_vtk_list lists[] = {{5, 3, 2, (int64_t[]){0, 1, 2, 2, 1, 3}, 1, "square"},
                                 {3, 2, 1, (int64_t[]){0, 1}, 2, "bottom"}};
  double load[4] = {0}, values[4] = {0};
  const weft_span b = weft_host_span(load, 4), u = weft_host_span(values, 4);
  weft_mesh *mesh = NULL;
  weft_space *space = NULL, *constants = NULL;
  weft_domain *cells = NULL;
  weft_formula *one = NULL;
  weft_function *function = NULL;
  weft_operator *op = NULL;
  weft_solver *solver = NULL;
  MAKE(j, mesh, weft_mesh_create_from_vtk(4, (double[]){0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0}, 2, lists, 0, &mesh));
  PERSIST(weft_mesh_check_limits(mesh, 0, 1));
  MAKE(j, space, weft_space_create(j->context, mesh, WEFT_H1, 1, 1, &space));
  MAKE(j, constants, weft_space_create(j->context, mesh, WEFT_L2, 0, 1, &constants));
  MAKE(j, cells, weft_domain_create(space, NULL, (weft_rules){.simplex = 2}, &cells));
  MAKE(j, one, weft_formula_create("1", &one));
  MAKE(j, function, weft_function_create(j->context, "react", react_source, react, &function));
  const weft_named_field k = {"k", constants, weft_host_span((double[]){1, 1}, 2)};
  MAKE(j, op, weft_domain_create_coupled_term(cells, cells, function, "u, k, dx, v", 1, &k, &op));
  PERSIST(weft_operator_check_linear(op, WEFT_SYMMETRIC));
  WEFT_TRY(weft_domain_add_load(cells, one, b));
  MAKE(j, solver, weft_solver_create(j->context, op, &solver));
  PERSIST(weft_solver_set_limits(solver, 1e-12, 20));
  PERSIST(weft_solver_solve(solver, b, u));
  expect(j, sum_of(values, 4), 4);
  PERSIST(weft_operator_set_known(op, "k", weft_host_span((double[]){4, 4}, 2)));
  PERSIST(weft_solver_solve_transpose(solver, b, u));
  expect(j, sum_of(values, 4), 1);
  return WEFT_OK;
}

// A solver takes a rough diagonal there, after which the true one is still refused.
weft_status use_ring(job *j) {
  double values[MOST_NODES];
  weft_mesh *mesh = NULL;
  weft_solver *solver = NULL;
  weft_operator *mass = NULL;
  level on = {0};
  MAKE(j, mesh, read_sample(j->input, &mesh));
  WEFT_TRY(make_level(j, mesh, 1, NULL, &on));
  MAKE(j, mass, weft_domain_create_mass(on.cells, NULL, &mass));
  MAKE(j, solver, weft_solver_create(j->context, mass, &solver));
  PERSIST(weft_solver_prepare(solver));
  const weft_status status = weft_operator_diagonal(mass, weft_host_span(values, count_nodes(on.space)));
  if (status == WEFT_ERROR_MEMORY) return status;
  expect(j, status, WEFT_ERROR_UNSUPPORTED);
  return WEFT_OK;
}
