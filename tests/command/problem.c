// The problem object, and what domains gained with it, as a C program calls them.
#include "tests/tap.h"

#include <math.h>
#include <string.h>
#include <weft/problem.h>

enum { MOST = 200 };

// The unit square as two quadrilaterals, between the groups "left" and "right".
static const double corners[16] = {0, 0, 0.5, 0, 0, 1, 0.5, 1, 0.5, 0, 1, 0, 0.5, 1, 1, 1};

static weft_mesh *make_square(void) {
  const weft_cell_list halves = {WEFT_QUADRILATERAL, 2, (int64_t[]){0, 1, 3, 4, 1, 2, 4, 5}, corners};
  const weft_part_list sides[] = {{1, 1, "left", 1, &(weft_cell_part){0, 0x5}},
                                  {1, 2, "right", 1, &(weft_cell_part){1, 0xa}}};
  weft_mesh *mesh = NULL;
  TAP_MUST(weft_mesh_create(&(weft_mesh_arrays){2, 1, WEFT_UNIFORM, 1, &halves, 2, sides, NULL}, &mesh));
  return mesh;
}

// Makes the square a trapezoid whose sides have the heights 1 and 1 + flare, and whose length is given.
static void deform(weft_mesh *mesh, double length, double flare) {
  double moved[16];
  for (int i = 0; i < 16; i += 2)
    moved[i] = length * corners[i], moved[i + 1] = corners[i + 1] * (1 + flare * corners[i]);
  TAP_MUST(weft_mesh_set_coordinates(mesh, WEFT_QUADRILATERAL, moved));
}

static weft_formula *parse(const char *text) {
  weft_formula *formula = NULL;
  TAP_MUST(weft_formula_create(text, &formula));
  return formula;
}

static weft_span host_vector(const weft_space *space, double *values) {
  int components = 0;
  int64_t nodes = 0;
  TAP_MUST(weft_space_get_sizes(space, NULL, &components, &nodes));
  memset(values, 0, MOST * sizeof *values);
  return weft_host_span(values, components * nodes);
}

static weft_span interpolate(const weft_space *space, const char *text, double *values) {
  weft_formula *formula = parse(text);
  const weft_span vector = host_vector(space, values);
  TAP_MUST(weft_space_interpolate(space, NULL, formula, vector));
  weft_release(formula);
  return vector;
}

// v . A u
static double pair(weft_operator *op, const weft_space *trial, const char *u, const weft_space *test, const char *v) {
  double x[MOST], y[MOST], z[MOST], sum = 0;
  const weft_span product = host_vector(test, y);
  TAP_MUST(weft_operator_apply(op, 0, interpolate(trial, u, x), product));
  interpolate(test, v, z);
  for (int64_t i = 0; i < product.length; i++) sum += y[i] * z[i];
  return sum;
}

static void check_domains(weft_context *context) {
  weft_mesh *mesh = make_square();
  weft_space *scalars = NULL, *vectors = NULL;
  weft_domain *cells = NULL, *vector_cells = NULL, *lumped = NULL;
  weft_operator *mass = NULL, *dropped = NULL, *convection = NULL, *divergence = NULL, *diffusion = NULL;
  weft_formula *velocity = parse("x, 2"), *matrix = parse("1, 2, 3, 4");
  weft_rules rules;
  TAP_MUST(weft_rules_choose(2, 0, &rules));
  TAP_MUST(weft_space_create(context, mesh, WEFT_H1, 2, 1, &scalars));
  TAP_MUST(weft_space_create(context, mesh, WEFT_H1, 1, 2, &vectors));
  TAP_MUST(weft_domain_create(scalars, NULL, rules, &cells));
  TAP_MUST(weft_domain_create(vectors, NULL, rules, &vector_cells));
  TAP_MUST(weft_domain_create_lobatto(scalars, NULL, 3, &lumped));
  TAP_MUST(weft_domain_create_mass(lumped, NULL, &mass));
  TAP_MUST(weft_domain_create_convection(cells, velocity, &convection));
  TAP_MUST(weft_domain_create_mass(cells, NULL, &dropped));
  TAP_MUST(weft_domain_create_diffusion(cells, matrix, &diffusion));
  TAP_MUST(weft_domain_create_divergence(vector_cells, cells, NULL, &divergence));
  tap_near(pair(mass, scalars, "y^2", scalars, "y^2"), 5.0 / 24, 1e-14,
           "three Gauss-Lobatto points are Simpson's rule");
  tap_near(pair(convection, scalars, "x + y", scalars, "x"), 1.0 / 3 + 1, 1e-14, "convection");
  tap_near(pair(diffusion, scalars, "y", scalars, "x"), 2, 1e-14, "a matrix is given row by row");
  tap_near(pair(divergence, vectors, "x * y, 3 * y", scalars, "y"), 1.0 / 3 + 1.5, 1e-14, "divergence");

  double x[MOST], flux[2 * MOST];
  weft_space *broken = NULL;
  TAP_MUST(weft_space_create(context, mesh, WEFT_L2, 0, 2, &broken));
  TAP_MUST(weft_space_flux(scalars, interpolate(scalars, "x + 10 * y", x), matrix, broken, host_vector(broken, flux)));
  tap_near_array(4, flux, (double[]){-21, -21, -43, -43}, 1e-13, "the flux is -K grad u");

  weft_release(dropped);
  TAP_MUST(weft_formula_set_group(velocity, "absent", "0"));
  TAP_MUST(weft_domain_create_mass(cells, NULL, &dropped));
  TAP_MUST(weft_operator_update(dropped, NULL));
  deform(mesh, 2, 1);
  tap_fails(weft_domain_measure(cells, x), WEFT_ERROR_ARGUMENT, "has moved", "a domain does not measure a mesh's past");
  tap_fails(weft_domain_update(cells), WEFT_ERROR_ARGUMENT, "weft_operator_update", "  nor drop the caller's values");
  weft_release(dropped);
  TAP_MUST(weft_domain_update(cells));
  tap_near(pair(diffusion, scalars, "y", scalars, "x"), 2 * 3, 1e-13,
           "an operator follows a mesh that moves, though its cells are no longer affine");
  tap_near(pair(convection, scalars, "x", scalars, "1"), 2 + 4.0 / 3, 1e-13, "  with its formula at the new points");
  void *const handles[] = {cells,    vector_cells, lumped, mass,    convection, divergence, diffusion,
                           velocity, matrix,       broken, scalars, vectors,    mesh};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
}

static weft_problem *state_rod(weft_context *context, weft_mesh *mesh) {
  weft_problem *problem = NULL;
  TAP_MUST(weft_problem_create(context, mesh, &problem));
  TAP_MUST(weft_problem_set(problem, "order", NULL, "2"));
  TAP_MUST(weft_problem_set(problem, "refine", NULL, "1"));
  TAP_MUST(weft_problem_set(problem, "tol", NULL, "1e-12"));
  TAP_MUST(weft_problem_set(problem, "max_iterations", NULL, "100"));
  TAP_MUST(weft_problem_set(problem, "dirichlet", "left", "0"));
  return problem;
}

// Solves from 0, and gives u at a point of the axis y = 0.3.
static double solve_at(weft_problem *problem, double x) {
  weft_space *space = NULL;
  double u[MOST], value = NAN;
  TAP_MUST(weft_problem_get_space(problem, &space));
  const weft_span solution = host_vector(space, u);
  TAP_MUST(weft_problem_solve(problem, solution));
  TAP_MUST(weft_problem_probe(problem, solution, 1, 2, (double[]){x, 0.3}, &value, NULL, NULL));
  return value;
}

static void check_changes(weft_context *context) {
  weft_mesh *mesh = make_square();
  weft_problem *problem = state_rod(context, mesh);
  weft_solver *first = NULL, *later = NULL;
  const char *levels = NULL;
  TAP_MUST(weft_problem_set(problem, "rhs", NULL, "2"));
  tap_near(solve_at(problem, 0.7), 1.4 - 0.49, 1e-10, "a problem is solved");
  TAP_MUST(weft_problem_get_info(problem, "levels", &levels));
  tap_ok(!strcmp(levels, "3"), "  on levels of order and of refinement");
  TAP_MUST(weft_problem_get_solver(problem, &first));
  weft_retain(first);
  TAP_MUST(weft_problem_set(problem, "rhs", NULL, NULL));
  TAP_MUST(weft_problem_set(problem, "neumann", "right", "5"));
  TAP_MUST(weft_problem_set(problem, "neumann", "right", "2"));
  TAP_MUST(weft_problem_set(problem, "--neumann", "right", "1"));
  TAP_MUST(weft_problem_set(problem, "dirichlet", "left", "1"));
  tap_near(solve_at(problem, 1), 4, 1e-10, "its loads and fixed values change");
  TAP_MUST(weft_problem_get_solver(problem, &later));
  tap_ok(first == later, "  and its solver stays");
  tap_fails(weft_problem_get_reactions(problem, (weft_span){0}, 2, (double[2]){0}), WEFT_ERROR_ARGUMENT, "has 1",
            "  with one condition in place of the other");
  TAP_MUST(weft_problem_set(problem, "diffusion", NULL, "3"));
  tap_near(solve_at(problem, 1), 2, 1e-10, "a term changes");
  deform(mesh, 4, 0);
  tap_near(solve_at(problem, 4), 5, 1e-10, "the mesh moves, and the refined one with it");
  TAP_MUST(weft_problem_set(problem, "dirichlet", "right", "-3"));
  tap_near(solve_at(problem, 2), -1, 1e-10, "more is fixed");
  weft_release(first);
  weft_release(problem);
  weft_release(mesh);
}

static void check_refusals(weft_context *context) {
  weft_mesh *mesh = make_square();
  weft_problem *problem = state_rod(context, mesh), *piece = NULL;
  weft_space *space = NULL;
  double u[MOST], value = 0;
  tap_fails(weft_problem_set(problem, "ordre", NULL, "1"), WEFT_ERROR_ARGUMENT, "no key 'ordre'; it takes diffusion,",
            "an unknown key");
  tap_fails(weft_problem_set(problem, "order", NULL, "1.5"), WEFT_ERROR_ARGUMENT,
            "order: '1.5' is not a whole number from 1", "a fraction");
  tap_fails(weft_problem_set(problem, "tol", "left", "1"), WEFT_ERROR_ARGUMENT, "takes no group",
            "an option on a group");
  tap_fails(weft_problem_create_piece(problem, mesh, 2, &piece), WEFT_ERROR_ARGUMENT, "no level 2",
            "a level below order 1");
  TAP_MUST(weft_problem_get_space(problem, &space));
  tap_fails(weft_problem_set(problem, "order", NULL, "3"), WEFT_ERROR_ARGUMENT, "space has been built",
            "a late change of the space");
  tap_fails(weft_problem_solve(problem, weft_host_span(u, 3)), WEFT_ERROR_ARGUMENT, "u has 3 entries",
            "a vector of another space");
  tap_fails(weft_problem_measure(problem, "l2_error", host_vector(space, u), &value), WEFT_ERROR_ARGUMENT,
            "needs exact", "an error without a solution");
  TAP_MUST(weft_problem_set(problem, "robin", "top", "1"));
  tap_fails(weft_problem_solve(problem, host_vector(space, u)), WEFT_ERROR_ARGUMENT,
            "robin: there is no boundary group 'top'", "an unknown group");
  TAP_MUST(weft_problem_set(problem, "robin", NULL, NULL));
  tap_near(solve_at(problem, 1), 0, 0, "after all that it still solves");
  weft_release(problem);
  weft_release(mesh);
}

// The middle of the square passes its right side. Each cell is still a rectangle.
static void check_bad_moves(weft_context *context) {
  weft_mesh *const mesh = make_square();
  weft_problem *problem = NULL;
  weft_space *space = NULL;
  weft_region *sides = NULL;
  weft_domain *faces = NULL;
  double moved[16], ratio = 0;
  TAP_MUST(weft_problem_create(context, mesh, &problem));
  TAP_MUST(weft_problem_set(problem, "dirichlet", NULL, "x"));
  TAP_MUST(weft_problem_get_space(problem, &space));
  TAP_MUST(weft_region_create(mesh, WEFT_BOUNDARY, NULL, &sides));
  TAP_MUST(weft_domain_create(space, sides, (weft_rules){.tensor = 2}, &faces));
  for (int i = 0; i < 16; i++) moved[i] = corners[i] == 0.5 ? 1.25 : corners[i];
  TAP_MUST(weft_mesh_set_coordinates(mesh, WEFT_QUADRILATERAL, moved));
  TAP_MUST(weft_mesh_get_worst_jacobian(mesh, &ratio, NULL));
  tap_near(ratio, -1, 0, "a cell that a move turns inside out has a ratio of -1");
  for (int call = 0; call < 2; call++)
    tap_fails(weft_problem_check(problem), WEFT_ERROR_ARGUMENT, "tangled", "  and a problem refuses it");
  deform(mesh, 0, 0);
  TAP_MUST(weft_mesh_get_worst_jacobian(mesh, &ratio, NULL));
  tap_near(ratio, 0, 0, "a cell that a move flattens has a ratio of 0");
  tap_fails(weft_problem_check(problem), WEFT_ERROR_ARGUMENT, "flat", "  and a problem refuses it");
  deform(mesh, -1, 0);
  tap_near(solve_at(problem, -0.25), -0.25, 1e-12, "a problem follows a mirrored mesh");
  tap_fails(weft_domain_update(faces), WEFT_ERROR_ARGUMENT, "normals point inwards",
            "  and an earlier boundary cannot");
  deform(mesh, 2, 0);
  tap_succeeds(weft_domain_update(faces), "  until the mesh is turned back");
  void *const handles[] = {faces, sides, problem, mesh};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
}

static void check_names(weft_context *context) {
  weft_mesh *mesh = make_square();
  weft_problem *problem = NULL;
  weft_region *region = NULL;
  TAP_MUST(weft_problem_create(context, mesh, &problem));
  TAP_MUST(weft_problem_set(problem, "dirichlet", "left", "4"));
  TAP_MUST(weft_problem_set(problem, "robin", "right", "1"));
  TAP_MUST(weft_problem_set(problem, "robin", "2", "3"));
  tap_near(solve_at(problem, 1), 1, 1e-9, "a formula for a group's number replaces that for its name");
  weft_release(problem);
  weft_release(mesh);
  const weft_vtk_list twins[] = {{3, 2, 1, (int64_t[]){0, 1}, 1, "rod"}, {3, 2, 1, (int64_t[]){1, 2}, 2, "rod"}};
  TAP_MUST(weft_mesh_create_from_vtk(3, (double[]){0, 0, 0, 1, 0, 0, 2, 0, 0}, 2, twins, 0, &mesh));
  tap_fails(weft_region_create(mesh, WEFT_CELLS, "rod", &region), WEFT_ERROR_ARGUMENT, "groups 1 and 2 are both named",
            "a name that two groups have");
  tap_succeeds(weft_region_create(mesh, WEFT_CELLS, "1", &region), "  leaves them their numbers");
  weft_release(region);
  weft_release(mesh);
}

// With k = 1, each corner of a cell of 1/2 by 1 has (2 + 1/2) / 3 on the diagonal. The 8 corners are on 6 nodes.
static void check_stiffness(weft_context *context) {
  const double row = 8 * 2.5 / 3 / 6, stiff = 4, soft = 1e-12;
  weft_mesh *mesh = make_square();
  weft_problem *problem = NULL;
  double mean = 0, least = 0;
  TAP_MUST(weft_problem_create(context, mesh, &problem));
  TAP_MUST(weft_problem_set(problem, "diffusion", NULL, "if(x < 0.5, 4, 1e-12)"));
  TAP_MUST(weft_problem_set(problem, "robin", "left", "1e9"));
  TAP_MUST(weft_problem_measure(problem, "mean_stiffness", (weft_span){0}, &mean));
  TAP_MUST(weft_problem_measure(problem, "least_stiffness", (weft_span){0}, &least));
  tap_near(mean / (row * (stiff + soft) / 2), 1, 1e-13, "the mean stiffness leaves out a penalty");
  tap_near(least / (row * soft), 1, 1e-11, "the least is that of the softest material");
  TAP_MUST(weft_problem_set(problem, "reaction", NULL, "-1e-3"));
  TAP_MUST(weft_problem_measure(problem, "least_stiffness", (weft_span){0}, &least));
  tap_near(least / (1e-3 * 8 * 0.5 / 9 / 6), 1, 1e-13, "or that of a reaction, with 1/9 of a cell for each corner");
  TAP_MUST(weft_problem_set(problem, "reaction", NULL, NULL));
  // Its eigenvalues are 1e-8 and nearly 2, and its pivots 1 and nearly 2e-8.
  TAP_MUST(weft_problem_set(problem, "diffusion", NULL, "1, 1 - 1e-8, 1 - 1e-8, 1"));
  TAP_MUST(weft_problem_measure(problem, "mean_stiffness", (weft_span){0}, &mean));
  TAP_MUST(weft_problem_measure(problem, "least_stiffness", (weft_span){0}, &least));
  tap_near(least / mean / 4e-8, 1, 1e-6, "or of the softest direction, along no axis");
  weft_release(problem);
  weft_release(mesh);
}

static void check_all(weft_context *context) {
  check_stiffness(context);
  check_domains(context);
  check_changes(context);
  check_refusals(context);
  check_bad_moves(context);
  check_names(context);
}

int main(void) {
  if (tap_full()) tap_on_context("cpu", check_all);
  tap_on_context("fallback", check_all);
  tap_on_context("cuda", check_all);
  return tap_done();
}
