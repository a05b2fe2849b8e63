// Frozen: problems and moving meshes in release 0.2. Heat crosses a wall of brick and foam, from 30 degrees on the left
// to air of 10 on the right. The resistances add up: 1/2 of the brick, 2 of the foam and 1/4 of the air.
#include "common.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <weft/function.h>

// clang-format off
WEFT_WITH_SOURCE(source,
WEFT_FUNCTION(film) {
  const double transfer = *(const double *)parameters;
  WEFT_FOREACH_POINT (q, n) out[0][q] = transfer * in[0][q] * in[1][q];
  return 0;
})
// clang-format on

static const double heat = 20 / 2.75;

static weft_problem *solved_wall(weft_mesh *mesh, weft_space **space, weft_span *u) {
  NEW(weft_problem, problem, weft_problem_create, context, mesh);
  state(problem, (const char *const[][3]){{"order", NULL, "2"},
                                          {"diffusion", NULL, "2"},
                                          {"diffusion", "foam", "0.5"},
                                          {"dirichlet", "left", "30"},
                                          {"robin", "right", "4"},
                                          {"neumann", "right", "40"},
                                          {"exact", NULL, "30 - 20 / 2.75 * if(x < 1, x / 2, 2 * x - 1.5)"},
                                          {"tol", NULL, "1e-12"},
                                          {NULL}});
  TAP_MUST(weft_problem_check(problem));
  TAP_MUST(weft_problem_compile_ahead(problem));
  TAP_MUST(weft_problem_get_space(problem, space));
  TAP_MUST(weft_space_allocate(*space, u));
  TAP_MUST(weft_problem_solve(problem, *u));
  return problem;
}

static double inflow(weft_problem *problem, weft_span u) {
  double reaction = NAN;
  TAP_MUST(weft_problem_get_reactions(problem, u, 1, &reaction));
  return reaction;
}

static void results(void) {
  weft_space *space;
  weft_span u;
  weft_mesh *const mesh = strip(0);
  weft_problem *const problem = solved_wall(mesh, &space, &u);
  const double surface = 10 + heat / 4, point[] = {1.5, 0.3};
  double got[3];
  tap_near(inflow(problem, u), heat, 1e-9, "the heat that flows in");
  TAP_MUST(weft_problem_measure(problem, "energy", u, &got[0]));
  TAP_MUST(weft_problem_measure(problem, "volume", u, &got[1]));
  TAP_MUST(weft_problem_measure(problem, "l2_error", u, &got[2]));
  tap_near_array(3, got, (const double[]){2.5 * heat * heat + 4 * surface * surface, 2, 0}, 1e-10, "measures");
  TAP_MUST(weft_problem_probe(problem, u, 1, 2, point, &got[0], &got[1], NULL));
  tap_near_array(3, got, (const double[]){30 - 1.5 * heat, -2 * heat, 0}, 1e-9, "a probe in the foam");

  int cells[2];
  TAP_MUST(weft_space_evaluate(space, u, 2, (const double[]){1, 0.2, 3, 0}, got, NULL, cells));
  tap_near(got[0], 30 - heat / 2, 1e-9, "a value between the materials");
  tap_ok(cells[0] == 2 && cells[1] == 0 && isnan(got[1]), "and none outside");

  weft_formula *const k = formula("2");
  TAP_MUST(weft_formula_set_group(k, "foam", "0.5"));
  NEW(weft_space, vectors, weft_space_create, context, mesh, WEFT_L2, 1, 2);
  const weft_span flux = interpolant(vectors, "0");
  TAP_MUST(weft_space_flux(space, u, k, vectors, flux));
  check_same(flux, interpolant(vectors, "20 / 2.75, 0"), 1e-9, "one flux in both materials");

  weft_solver *solver;
  const char *zero_mean;
  TAP_MUST(weft_problem_get_solver(problem, &solver));
  TAP_MUST(weft_solver_get_accuracy(solver, &got[0], &got[1], &got[2]));
  tap_ok(got[0] < 1e-9 && !(got[1] > 1e-9) && got[2] < 1e-9, "the solver's accuracy");
  TAP_MUST(weft_problem_get_info(problem, "zero_mean", &zero_mean));
  tap_ok(strcmp(zero_mean, "0") == 0, "the mean is held");

  char path[] = "/tmp/weft-wall-XXXXXX";
  int64_t cell_count = 0;
  (void)close(mkstemp(path));
  TAP_MUST(weft_problem_write_vtu(problem, u, path));
  NEW(weft_mesh, copy, weft_mesh_read_with, path, WEFT_ALLOW_TANGLED);
  (void)unlink(path);
  TAP_MUST(weft_mesh_get_sizes(copy, NULL, NULL, NULL, &cell_count, NULL, NULL));
  tap_ok(cell_count == 6, "the file has the mesh");

  REFUSED(weft_problem_set(problem, "order", NULL, "3"), "a new order");
  REFUSED(weft_problem_probe(problem, u, 1, 2, (const double[]){3, 0}, got, NULL, NULL), "a probe outside");
}

// Solves again with a solver that knows nothing of fixed unknowns.
static void parts(void) {
  weft_space *space;
  weft_span u, load, weights;
  weft_operator *A;
  weft_mesh *const mesh = strip(0);
  weft_problem *const problem = solved_wall(mesh, &space, &u);
  TAP_MUST(weft_problem_get_operator(problem, &A));
  TAP_MUST(weft_problem_get_load(problem, &load));
  int conditions[MOST_ENTRIES];
  int32_t list[MOST_ENTRIES], count = 0;
  TAP_MUST(weft_problem_get_fixed(problem, conditions));
  for (int32_t i = 0; i < u.length; i++)
    if (conditions[i] == 1) list[count++] = i;

  const weft_span fixed = weft_int32_span(list, count, WEFT_MEMORY_HOST), values = zeros(count);
  const weft_span x = zeros(u.length), b = zeros(u.length);
  TAP_MUST(weft_problem_impose(problem, x));
  TAP_MUST(weft_operator_apply(A, 0, x, b));
  TAP_MUST(weft_axpby(context, 1, load, -1, b));
  TAP_MUST(weft_get_entries(context, x, fixed, values));
  TAP_MUST(weft_set_entries(context, b, fixed, values));
  NEW(weft_map, constrained, weft_map_create_constrained, as_map(A), fixed);
  NEW(weft_solver, solver, weft_solver_create_from_map, constrained);
  TAP_MUST(weft_solver_set_limits(solver, 1e-12, 1000));
  TAP_MUST(weft_solver_solve(solver, b, x));
  check_same(x, u, 1e-9, "a solve from the problem's parts");
  REFUSED(weft_get_entries(context, x, weft_int64_span(&x.length, 1, WEFT_MEMORY_HOST), zeros(1)), "an index past x");

  const weft_formula *condition;
  double value = NAN;
  TAP_MUST(weft_problem_get_condition(problem, 1, &condition));
  TAP_MUST(weft_formula_evaluate(condition, (const double[]){0, 0, 0}, &value));
  tap_near(value, 30, 0, "its condition");
  TAP_MUST(weft_problem_get_weights(problem, &weights));
  tap_near(dot(weights, interpolant(space, "x^2")), 8.0 / 3, 1e-12, "its weights");

  NEW(weft_problem, piece, weft_problem_create_piece, problem, mesh, 0);
  TAP_MUST(weft_problem_get_space(piece, &space));
  TAP_MUST(weft_problem_measure(piece, "energy", interpolant(space, "x"), &value));
  tap_near(value, 2 + 0.5 + 4 * 4, 1e-12, "a piece has its terms");
}

static void stretch(weft_mesh *mesh, weft_shape shape, int corners) {
  double nodes[12][2];
  int64_t count = 0;
  TAP_MUST(weft_mesh_get_cells(mesh, shape, NULL, &count, NULL, (double *)nodes));
  for (int n = 0; n < count * corners; n++) nodes[n][0] *= 2;
  TAP_MUST(weft_mesh_set_coordinates(mesh, shape, (double *)nodes));
}

static void count_update(void *updates) { ++*(int *)updates; }

static void changes(void) {
  weft_space *space;
  weft_span u;
  weft_mesh *const mesh = strip(0);
  weft_problem *const problem = solved_wall(mesh, &space, &u);
  NEW(weft_function, air, weft_function_create, context, "film", source, film);
  TAP_MUST(weft_function_set_parameters(air, &(double){4}, sizeof(double)));
  TAP_MUST(weft_problem_set(problem, "robin", NULL, NULL));
  TAP_MUST(weft_problem_add_term(problem, WEFT_BOUNDARY, "right", air, "u, dx, v", WEFT_SYMMETRIC));
  TAP_MUST(weft_problem_set(problem, "dirichlet", "left", "50"));
  TAP_MUST(weft_problem_solve(problem, u));
  tap_near(inflow(problem, u), 2 * heat, 1e-9, "the air as a term of one's own, and a hotter side");
  TAP_MUST(weft_function_set_parameters(air, &(double){2}, sizeof(double)));
  TAP_MUST(weft_problem_solve(problem, u));
  tap_near(inflow(problem, u), 30.0 / 3, 1e-9, "new parameters, which put the air at 20");

  NEW(weft_region, brick, weft_region_create, mesh, WEFT_CELLS, "brick");
  NEW(weft_domain, nodal, weft_domain_create_lobatto, space, brick, 3);
  NEW(weft_operator, lumped, weft_domain_create_mass, nodal, formula("x"));
  int updates = 0;
  int64_t before = 0, after = 0;
  TAP_MUST(weft_operator_watch(lumped, count_update, &updates));
  TAP_MUST(weft_mesh_get_moves(mesh, &before));
  stretch(mesh, WEFT_QUADRILATERAL, 4);
  stretch(mesh, WEFT_TRIANGLE, 3);
  TAP_MUST(weft_mesh_get_moves(mesh, &after));
  REFUSED(weft_domain_create_mass(nodal, NULL, &(weft_operator *){NULL}), "a domain that the mesh has left behind");
  TAP_MUST(weft_domain_update(nodal));
  TAP_MUST(weft_operator_unwatch(lumped, count_update, &updates));
  tap_ok(after > before && updates > 0, "a move is noticed");

  TAP_MUST(weft_problem_solve(problem, u));
  tap_near(inflow(problem, u), 30 / 5.5, 1e-9, "a wall of twice the thickness");
  const weft_span diagonal = zeros(u.length);
  TAP_MUST(weft_operator_diagonal(lumped, diagonal));
  tap_near(dot(diagonal, interpolant(space, "1")), 2, 1e-12, "the lumped mass follows, with its formula");
}

// A sheet at z = 3 lies on rollers, and is pulled by a traction of 8.
static void sheet(void) {
  NEW(weft_mesh, mesh, weft_mesh_flatten, strip(3));
  NEW(weft_problem, problem, weft_problem_create, context, mesh);
  state(problem, (const char *const[][3]){{"physics", NULL, "elasticity"},
                                          {"plane", NULL, "stress"},
                                          {"young", NULL, "100"},
                                          {"poisson", NULL, "0.25"},
                                          {"pressure", "right", "-5 - z"},
                                          {"dirichlet", "left", "0, free"},
                                          {"tol", NULL, "1e-12"},
                                          {NULL}});
  REFUSED(weft_problem_check(problem), "a sheet that can slide");
  TAP_MUST(weft_problem_set(problem, "dirichlet", "bottom", "free, 0"));
  weft_space *space;
  weft_domain *cells;
  TAP_MUST(weft_problem_get_space(problem, &space));
  const weft_span u = interpolant(space, "0");
  TAP_MUST(weft_problem_solve(problem, u));
  TAP_MUST(weft_problem_get_domain(problem, &cells));
  check_field(cells, u, "0.08 * x, -0.02 * y", "Hooke's law");

  NEW(weft_space, tensors, weft_space_create, context, mesh, WEFT_L2, 0, 6);
  const weft_material material = {WEFT_YOUNG_POISSON_PLANE_STRESS, formula("100"), formula("0.25")};
  const weft_span stress = interpolant(tensors, "0");
  TAP_MUST(weft_space_stress(space, u, &material, tensors, stress));
  check_same(stress, interpolant(tensors, "8, 0, 0, 0, 0, 0"), 1e-9, "plane stress");
  double z = 0;
  TAP_MUST(weft_mesh_get_height(mesh, &z));
  tap_near(z, 3, 1e-15, "the height");
}

// Two triangles lie side by side, each with points of its own.
static void loose_cells(void) {
  const double points[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0};
  const weft_vtk_list list = {5, 3, 2, (const int64_t[]){0, 1, 2, 3, 4, 5}, -1, NULL};
  NEW(weft_mesh, mesh, weft_mesh_create_from_vtk, 6, points, 1, &list, 0);
  NEW(weft_space, space, weft_space_create, context, mesh, WEFT_H1, 1, 1);
  int64_t count = 0, seams = -1, tangled = -1, touching[2], body[6], second = 0;
  double where[3];
  TAP_MUST(weft_mesh_get_bodies(mesh, &count, NULL));
  TAP_MUST(weft_space_get_bodies(space, body));
  for (int n = 0; n < 6; n++) second += body[n];
  tap_ok(count == 2 && second == 3, "two bodies");
  TAP_MUST(weft_mesh_find_contact(mesh, touching, where));
  tap_ok(touching[0] == 0 && touching[1] == 1 && fabs(where[0] + where[1] - 1) < 1e-5, "which touch on the diagonal");
  TAP_MUST(weft_mesh_get_seams(mesh, &seams, NULL));
  TAP_MUST(weft_mesh_get_tangled(mesh, &tangled, NULL));
  tap_ok(seams == 0 && tangled == 0, "no seams or tangles");
  tap_succeeds(weft_mesh_check_limits(mesh, 3, 4), "three refinements fit");
  REFUSED(weft_mesh_check_limits(mesh, 40, 4), "forty refinements");
  REFUSED(weft_mesh_create_from_vtk(5, points, 1, &list, 0, &(weft_mesh *){NULL}), "a point that is missing");
}

int main(void) {
  run(results);
  run(parts);
  run(changes);
  run(sheet);
  run(loose_cells);
  return tap_done();
}
