// Tasks for weft/mesh.h and weft/fem.h.
#include "tests/fault/task.h"

#include <stdlib.h>
#include <unistd.h>
#include <weft/faces.h>

enum { MOST_NODES = 400 };

static int64_t count_nodes(const weft_space *space) {
  int64_t nodes = 0;
  TAP_MUST(weft_space_get_sizes(space, NULL, NULL, &nodes));
  if (nodes > MOST_NODES) tap_bail_out(__FILE__, __LINE__, "the space is too large");
  return nodes;
}

// There is a file if the call succeeds, and otherwise none.
static weft_status write_output(job *j, const weft_mesh *mesh, const weft_named_field *field) {
  weft_path output;
  weft_path_format(&output, "%s %d.vtu", scratch("u").text, j->number);
  const weft_status status = weft_mesh_write_vtu(mesh, output.text, 1, field);
  expect(j, unlink(output.text) == 0, status == WEFT_OK);
  return status;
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

static weft_status read_sample(const char *name, weft_mesh **mesh) {
  const char *const top = getenv("top_srcdir");
  weft_path input;
  weft_path_format(&input, "%s/tests/mesh/data/%s", top ? top : ".", name);
  return weft_mesh_read(input.text, mesh);
}

// Takes the function 1 from a sample mesh to its refinement.
static weft_status use_mesh_file(job *j, const char *name) {
  weft_mesh *mesh = NULL, *refined = NULL;
  weft_space *coarse = NULL, *fine = NULL, *slopes = NULL;
  weft_operator *transfer = NULL;
  int width = 0;
  MAKE(j, mesh, read_sample(name, &mesh));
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
  WEFT_TRY(weft_operator_apply(transfer, 0, from, u.values));
  expect(j, sum_of(values, u.values.length), (double)u.values.length);
  WEFT_TRY(
      weft_space_interpolate_gradient(fine, u.values, slopes, weft_host_span(gradient, width * count_nodes(slopes))));
  expect(j, sum_of(gradient, COUNT(gradient)), 0);
  return write_output(j, refined, &u);
}

weft_status use_gmsh_22(job *j) { return use_mesh_file(j, "plane-v22-binary.msh"); }
weft_status use_gmsh_41(job *j) { return use_mesh_file(j, "solid-order2-incomplete.msh"); }
weft_status use_mfem(job *j) { return use_mesh_file(j, "plane-order5.mesh"); }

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
  WEFT_TRY(weft_operator_apply(curl, 0, weft_host_span(x + count_nodes(h1), count_nodes(h1)), u.values));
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
  WEFT_TRY(weft_solver_fix_region(solver, fine.space, boundary));
  WEFT_TRY(weft_solver_add_level(solver, coarse.op, prolongation));
  WEFT_TRY(weft_solver_set_limits(solver, 1e-10, 50));
  WEFT_TRY(weft_solver_solve(solver, b, u));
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

// clang-format off
WEFT_WITH_SOURCE(spring_source,
static int spring(void *parameters, int n, const double *const *in, double *const *out) {
  (void)parameters;
  for (int q = 0; q < n; q++) out[0][q] = in[0][q] * in[1][q], out[0][n + q] = in[0][n + q] * in[1][q];
  return 0;
})
// clang-format on

// The displacement (x, 0) of a square on springs, with lambda = mu = 1.
weft_status use_problem(job *j) {
  static const char *const statement[][2] = {
      {"physics", "elasticity"}, {"order", "2"},           {"lambda", "1"},          {"mu", "1"},
      {"rhs", "x, 0"},           {"dirichlet", "free, 0"}, {"neumann", "3 * nx, 0"}, {"tol", "1e-11"}};
  weft_mesh *mesh = NULL;
  weft_problem *problem = NULL;
  weft_function *function = NULL;
  double values[30] = {0}, at[2], stress[6], reactions[2];
  const weft_span u = weft_host_span(values, COUNT(values));
  MAKE(j, mesh, weft_mesh_read(scratch("square.mesh").text, &mesh));
  MAKE(j, function, weft_function_create(j->context, "spring", spring_source, spring, &function));
  MAKE(j, problem, weft_problem_create(j->context, mesh, &problem));
  for (int i = 0; i < COUNT(statement); i++)
    WEFT_TRY(weft_problem_set(problem, statement[i][0], NULL, statement[i][1]));
  WEFT_TRY(weft_problem_add_term(problem, WEFT_CELLS, NULL, function, "u, dx, v", WEFT_SYMMETRIC));
  WEFT_TRY(weft_problem_solve(problem, u));
  WEFT_TRY(weft_problem_probe(problem, u, 1, 2, (double[]){0.7, 0.2}, at, NULL, stress));
  WEFT_TRY(weft_problem_get_reactions(problem, u, 1, reactions));
  expect(j, at[0], 0.7);
  expect(j, stress[0], 3);
  expect(j, reactions[1], 0);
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
  WEFT_TRY(weft_map_apply(inverse, 0, b, u));
  expect(j, sum_of(ones, u.length), (double)u.length);
  WEFT_TRY(weft_operator_apply(jumps, 0, u, b));
  expect(j, sum_of(values, u.length), 0);
  return weft_faces_add_dirichlet(outside, NULL, 4, one, b);
}
