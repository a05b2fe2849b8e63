// Frozen: the calls of weft/mesh.h and weft/fem.h in release 0.1, on the rectangle [0, 2] x [0, 1] in four cells.
#include "tests/tap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <weft/fem.h>
#include <weft/mesh.h>

static const char file[] = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
                           "$PhysicalNames\n2\n1 1 \"left\"\n2 2 \"plate\"\n$EndPhysicalNames\n"
                           "$Nodes\n4\n1 0 0 0\n2 2 0 0\n3 2 1 0\n4 0 1 0\n$EndNodes\n"
                           "$Elements\n2\n1 1 2 1 1 4 1\n2 3 2 2 2 1 2 3 4\n$EndElements\n";
static const weft_rules rules = {.tensor = 3, .simplex = 3, .prism = 3};
static weft_context *context;
static weft_mesh *mesh;
static void *handles[64];
static int held;

// Runs a call that makes `handle`, which main releases.
#define MAKE(handle, call) (TAP_MUST(call), handles[held++] = (handle))

static weft_formula *formula(const char *text) {
  weft_formula *made = NULL;
  MAKE(made, weft_formula_create(text, &made));
  return made;
}

typedef struct {
  weft_space *space;
  weft_domain *domain;
  weft_span u, v;
} field;

static field make_field(weft_continuity continuity, int order, int components, const char *values) {
  field made;
  int64_t nodes = 0;
  MAKE(made.space, weft_space_create(context, mesh, continuity, order, components, &made.space));
  MAKE(made.domain, weft_domain_create(made.space, NULL, rules, &made.domain));
  TAP_MUST(weft_space_get_sizes(made.space, &order, &components, &nodes));
  TAP_MUST(weft_allocate(context, WEFT_FLOAT64, components * nodes, &made.u));
  TAP_MUST(weft_space_allocate(made.space, &made.v));
  TAP_MUST(weft_space_interpolate(made.space, NULL, formula(values), made.u));
  return made;
}

static void check_field(const char *name, const field *f, const char *expected) {
  double distance = 1;
  TAP_MUST(weft_domain_distance(f->domain, f->u, formula(expected), &distance));
  tap_near(distance, 0, 1e-10, "%s", name);
}

static void check_form(const char *name, weft_operator *op, const field *trial, const field *test, double expected) {
  double value = 0;
  TAP_MUST(weft_operator_apply(op, 0, trial->u, test->v));
  TAP_MUST(weft_dot(context, test->u, test->v, &value));
  tap_near(value, expected, 1e-12, "%s", name);
  weft_release(op);
}

static void check_mesh(void) {
  int dimension = 0, space_dimension = 0, order = 0, groups = 0, blocks = 0;
  int64_t cells = 0, vertices = 0, number = 0, places[4], nodes[5];
  double lower[3], upper[3], ratio = 0, positions[10];
  const char *name = NULL;
  TAP_MUST(weft_mesh_get_sizes(mesh, &dimension, &space_dimension, &order, &cells, &vertices, &groups));
  tap_ok(dimension == 2 && space_dimension == 2 && order == 1 && cells == 4 && vertices == 9 && groups == 2, "sizes");
  TAP_MUST(weft_mesh_get_bounds(mesh, lower, upper));
  tap_near_array(3, upper, (const double[]){2, 1, 0}, 1e-14, "bounds");
  TAP_MUST(weft_mesh_get_worst_jacobian(mesh, &ratio, &number));
  tap_near(ratio, 1, 1e-14, "the worst Jacobian");
  TAP_MUST(weft_mesh_get_group(mesh, 1, &dimension, &number, &name, &cells));
  tap_ok(dimension == 1 && number == 1 && !strcmp(name, "left") && cells == 2, "a group");

  weft_region *left = NULL, *plate = NULL;
  weft_shape shape = WEFT_PRISM;
  MAKE(left, weft_region_create(mesh, WEFT_BOUNDARY, "left", &left));
  MAKE(plate, weft_region_create(mesh, WEFT_CELLS, "2", &plate));
  TAP_MUST(weft_region_get_sizes(left, &blocks, &cells));
  TAP_MUST(weft_region_get_block(left, 0, &shape, &cells));
  TAP_MUST(weft_region_get_cells(plate, 0, places));
  tap_ok(blocks == 1 && shape == WEFT_SEGMENT && cells == 2 && places[3] == 3, "regions");

  const field f = make_field(WEFT_H1, 2, 1, "y");
  weft_context *its_context = NULL;
  weft_mesh *its_mesh = NULL;
  weft_continuity continuity = WEFT_L2;
  TAP_MUST(weft_space_get_mesh(f.space, &its_context, &its_mesh, &continuity));
  TAP_MUST(weft_space_get_nodes(f.space, left, &number, nodes, positions));
  tap_ok(its_context == context && its_mesh == mesh && continuity == WEFT_H1 && number == 5, "a space");
  weft_restriction *restriction = NULL;
  weft_basis *basis = NULL;
  weft_geometry *geometry = NULL;
  weft_operator *op = NULL;
  TAP_MUST(weft_space_create_block(f.space, left, 0, 3, &restriction, &basis, &geometry));
  TAP_MUST(weft_operator_create_mass(geometry, restriction, basis, NULL, &op));
  check_form("a block of the boundary", op, &f, &f, 1.0 / 3);
  weft_release(restriction), weft_release(basis), weft_release(geometry);
  TAP_MUST(weft_domain_get_sizes(f.domain, &blocks, &cells));
  tap_ok(blocks == 1 && cells == 4, "a domain's sizes");
  TAP_MUST(weft_domain_get_block(f.domain, blocks - 1, &restriction, &basis, &geometry));
  TAP_MUST(weft_operator_create_mass(geometry, restriction, basis, NULL, &op));
  check_form("a block of a domain", op, &f, &f, 2.0 / 3);
}

static void check_arrays(void) {
  int64_t count = 0, first = 0, vertices[4][4];
  double coordinates[4][4][2];
  int inside = 0;
  weft_family family = WEFT_GAUSS;
  weft_cell_part parts[2];
  TAP_MUST(weft_mesh_get_cells(mesh, WEFT_QUADRILATERAL, &family, &count, *vertices, **coordinates));
  const weft_cell_list cells = {WEFT_QUADRILATERAL, count, *vertices, **coordinates};
  TAP_MUST(weft_mesh_get_parts(mesh, 1, &count, parts));
  const weft_part_list left = {1, 5, "side", count, parts};
  const weft_mesh_arrays arrays = {2, 1, family, 1, &cells, 1, &left, NULL};
  weft_mesh *copy = NULL;
  weft_space *space = NULL;
  MAKE(copy, weft_mesh_create(&arrays, &copy));
  MAKE(space, weft_space_create(context, copy, WEFT_H1, 4, 1, &space));
  TAP_MUST(weft_space_get_sizes(space, NULL, NULL, &count));
  TAP_MUST(
      weft_space_get_part(space, (weft_cell_part){.cell = parts->cell, .corners = parts->corners}, &first, &inside));
  tap_ok(count == 81 && inside == 3 && first + inside <= count, "a mesh from arrays");
}

static void check_forms(const char *path) {
  const field scalar = make_field(WEFT_H1, 1, 1, "x"), vector = make_field(WEFT_H1, 1, 2, "x, 0");
  const field gradient = make_field(WEFT_L2, 0, 2, "0"), stress = make_field(WEFT_L2, 0, 1, "0");
  weft_formula *const c = formula("1 + x * y");
  int components = 0;
  double value = 0;
  TAP_MUST(weft_formula_get_components(c, &components));
  TAP_MUST(weft_formula_evaluate(c, (const double[]){2, 3, 0}, &value));
  tap_ok(components == 1 && value == 7, "a formula");
  TAP_MUST(weft_formula_set_group(c, "plate", "3"));
  TAP_MUST(weft_domain_measure(scalar.domain, &value));
  tap_near(value, 2, 1e-14, "the area");

  const weft_material lame = {.moduli = WEFT_LAME, .first = c, .second = c};
  const weft_material young = {.moduli = WEFT_YOUNG_POISSON, .first = c, .second = formula("0")};
  weft_operator *op = NULL;
  TAP_MUST(weft_domain_create_mass(scalar.domain, c, &op));
  check_form("mass", op, &scalar, &scalar, 8);
  TAP_MUST(weft_domain_create_mass(scalar.domain, NULL, &op));
  check_form("mass without a coefficient", op, &scalar, &scalar, 8.0 / 3);
  TAP_MUST(weft_domain_create_gradient(scalar.domain, vector.domain, NULL, &op));
  check_form("gradient without one", op, &scalar, &vector, 2);
  TAP_MUST(weft_domain_create_gradient(scalar.domain, vector.domain, c, &op));
  check_form("gradient", op, &scalar, &vector, 6);
  TAP_MUST(weft_domain_create_elasticity(vector.domain, &lame, &op));
  check_form("elasticity", op, &vector, &vector, 18);
  TAP_MUST(weft_space_interpolate_gradient(scalar.space, scalar.u, gradient.space, gradient.u));
  check_field("an interpolated gradient", &gradient, "1, 0");
  TAP_MUST(weft_space_von_mises(vector.space, vector.u, &young, stress.space, stress.u));
  check_field("the stress", &stress, "3");
  const weft_named_field output = {.name = "u", .space = scalar.space, .values = scalar.u};
  tap_succeeds(weft_mesh_write_vtu(mesh, path, 1, &output), "VTU");
}

static void count_look(void *user, int64_t iterations, double residual) {
  *(int *)user += iterations > 0 && residual >= 0;
}

static void check_solver(void) {
  const field fine = make_field(WEFT_H1, 2, 1, "0"), coarse = make_field(WEFT_H1, 1, 1, "0");
  weft_operator *op = NULL, *coarse_op = NULL, *prolongation = NULL;
  weft_region *left = NULL;
  weft_solver *solver = NULL;
  int looks = 0;
  int64_t iterations = 0;
  double residual = 1;
  MAKE(op, weft_domain_create_diffusion(fine.domain, NULL, &op));
  MAKE(coarse_op, weft_domain_create_diffusion(coarse.domain, formula("1"), &coarse_op));
  MAKE(prolongation, weft_space_create_transfer(coarse.space, fine.space, &prolongation));
  MAKE(left, weft_region_create(mesh, WEFT_BOUNDARY, "1", &left));
  MAKE(solver, weft_solver_create(context, op, &solver));
  TAP_MUST(weft_domain_add_load(fine.domain, formula("2"), fine.v));
  TAP_MUST(weft_solver_fix(solver, 0, NULL));
  TAP_MUST(weft_solver_fix_region(solver, fine.space, left));
  tap_fails(weft_solver_fix_mean(solver, fine.v), WEFT_ERROR_ARGUMENT, "", "the mean cannot be fixed as well");
  TAP_MUST(weft_solver_add_level(solver, coarse_op, prolongation));
  TAP_MUST(weft_solver_set_option(solver, "preconditioner", "multigrid"));
  TAP_MUST(weft_solver_set_limits(solver, 1e-13, 100));
  TAP_MUST(weft_solver_set_monitor(solver, count_look, &looks));
  TAP_MUST(weft_solver_prepare(solver));
  TAP_MUST(weft_solver_solve(solver, fine.v, fine.u));
  TAP_MUST(weft_solver_get_result(solver, &iterations, &residual));
  tap_ok(looks > 0 && iterations > 0 && residual <= 1e-13, "a solve's progress");
  check_field("its solution", &fine, "x * (4 - x)");
}

int main(void) {
  char path[] = "frozen-XXXXXX";
  const int descriptor = mkstemp(path);
  if (descriptor < 0 || write(descriptor, file, strlen(file)) < 0 || close(descriptor)) return 1;
  weft_mesh *coarse = NULL;
  MAKE(context, weft_context_create("cpu", &context));
  TAP_MUST(weft_context_set_option(context, "jit", "off"));
  MAKE(coarse, weft_mesh_read(path, &coarse));
  MAKE(mesh, weft_mesh_refine(coarse, &mesh));
  check_mesh();
  check_arrays();
  check_forms(path);
  check_solver();
  (void)remove(path);
  while (held > 0) weft_release(handles[--held]);
  return tap_done();
}
