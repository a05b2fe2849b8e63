// Frozen: the rules at the top of weft.h, for NULL and for the results of a failure.
#include "tests/tap.h"

#include <weft/fem.h>

#define LEAVES_OUT(call) tap_succeeds(call, "%s", #call)
// The call must refuse its input, and replace what `made` held by NULL.
#define CLEARS(made, call)                                                                                             \
  do {                                                                                                                 \
    (made) = (void *)&(made);                                                                                          \
    const weft_status status = (call);                                                                                 \
    tap_ok(status == WEFT_ERROR_ARGUMENT && !(made), "%s", #call);                                                     \
  } while (0)

static const weft_span none = {0};
static const weft_rules rules = {2, 2, 2};

static void check_failed_parts(void) {
  weft_context *context;
  weft_restriction *restriction;
  weft_basis *basis;
  weft_function *function;
  weft_point_data *data;
  weft_geometry *geometry;
  CLEARS(context, weft_context_create("abacus", &context));
  CLEARS(restriction, weft_restriction_create(NULL, 0, 1, 1, 1, 0, NULL, &restriction));
  CLEARS(restriction, weft_restriction_create_strided(NULL, 0, 1, 1, 1, 1, 1, 0, &restriction));
  CLEARS(restriction, weft_restriction_create_subset(NULL, 0, NULL, &restriction));
  CLEARS(basis, weft_basis_create_lagrange(NULL, WEFT_SEGMENT, 1, WEFT_LOBATTO, WEFT_GAUSS, 2, &basis));
  CLEARS(basis, weft_basis_create_tensor(NULL, 1, 1, 1, NULL, NULL, NULL, &basis));
  CLEARS(basis, weft_basis_create_dense(NULL, 1, 1, 1, NULL, NULL, NULL, &basis));
  CLEARS(function, weft_function_create(NULL, "f", "", NULL, &function));
  CLEARS(function, weft_function_create_identity(NULL, &function));
  CLEARS(data, weft_point_data_create(NULL, 1, 1, &data));
  CLEARS(geometry, weft_geometry_create(NULL, NULL, none, &geometry));
  CLEARS(geometry, weft_geometry_create_from_jacobians(NULL, 0, 1, none, &geometry));
}

static void check_failed_operators(void) {
  weft_operator *op;
  CLEARS(op, weft_operator_create(NULL, &op));
  CLEARS(op, weft_operator_create_sum(1, NULL, &op));
  CLEARS(op, weft_operator_create_mass(NULL, NULL, NULL, NULL, &op));
  CLEARS(op, weft_operator_create_diffusion(NULL, NULL, NULL, NULL, &op));
  CLEARS(op, weft_operator_create_convection(NULL, NULL, NULL, NULL, &op));
  CLEARS(op, weft_operator_create_elasticity(NULL, NULL, NULL, NULL, &op));
  CLEARS(op, weft_operator_create_gradient(NULL, NULL, NULL, NULL, NULL, NULL, &op));
  CLEARS(op, weft_operator_create_divergence(NULL, NULL, NULL, NULL, NULL, NULL, &op));
  CLEARS(op, weft_space_create_transfer(NULL, NULL, &op));
  CLEARS(op, weft_domain_create_mass(NULL, NULL, &op));
  CLEARS(op, weft_domain_create_diffusion(NULL, NULL, &op));
  CLEARS(op, weft_domain_create_elasticity(NULL, NULL, &op));
  CLEARS(op, weft_domain_create_gradient(NULL, NULL, NULL, &op));
}

static void check_failed_meshes(void) {
  weft_mesh *mesh;
  weft_region *region;
  weft_space *space;
  weft_basis *basis;
  weft_formula *formula;
  weft_domain *domain;
  weft_solver *solver;
  CLEARS(mesh, weft_mesh_read(NULL, &mesh));
  CLEARS(mesh, weft_mesh_refine(NULL, &mesh));
  CLEARS(mesh, weft_mesh_create(NULL, &mesh));
  CLEARS(region, weft_region_create(NULL, WEFT_CELLS, NULL, &region));
  CLEARS(space, weft_space_create(NULL, NULL, WEFT_H1, 1, 1, &space));
  CLEARS(basis, weft_space_create_block(NULL, NULL, 0, 2, NULL, &basis, NULL));
  CLEARS(formula, weft_formula_create(NULL, &formula));
  CLEARS(domain, weft_domain_create(NULL, NULL, rules, &domain));
  CLEARS(solver, weft_solver_create(NULL, NULL, &solver));
}

static void check_results(weft_context *context, weft_mesh *mesh, weft_space *space, weft_region *region,
                          weft_domain *domain) {
  weft_restriction *restriction = NULL;
  weft_basis *basis = NULL;
  weft_geometry *geometry = NULL;
  weft_point_data *factors = NULL;
  weft_operator *op = NULL;
  weft_solver *solver = NULL;
  TAP_MUST(weft_domain_get_block(domain, 0, &restriction, &basis, &geometry));
  TAP_MUST(weft_domain_create_mass(domain, NULL, &op));
  TAP_MUST(weft_operator_get_factors(op, &factors));
  TAP_MUST(weft_solver_create(context, op, &solver));
  LEAVES_OUT(weft_restriction_get_sizes(restriction, NULL, NULL, NULL, NULL));
  LEAVES_OUT(weft_shape_nodes(WEFT_PRISM, 1, WEFT_LOBATTO, NULL, NULL));
  LEAVES_OUT(weft_shape_quadrature(WEFT_PRISM, WEFT_GAUSS, 1, NULL, NULL, NULL));
  LEAVES_OUT(weft_shape_tabulate(WEFT_SEGMENT, 1, WEFT_LOBATTO, 1, (const double[]){0.5}, NULL, NULL));
  LEAVES_OUT(weft_basis_get_sizes(basis, NULL, NULL, NULL));
  LEAVES_OUT(weft_point_data_get_sizes(factors, NULL, NULL, NULL));
  LEAVES_OUT(weft_operator_get_sizes(op, NULL, NULL));
  LEAVES_OUT(weft_geometry_get_sizes(geometry, NULL, NULL, NULL, NULL));
  LEAVES_OUT(weft_mesh_get_sizes(mesh, NULL, NULL, NULL, NULL, NULL, NULL));
  LEAVES_OUT(weft_mesh_get_bounds(mesh, NULL, NULL));
  LEAVES_OUT(weft_mesh_get_worst_jacobian(mesh, NULL, NULL));
  LEAVES_OUT(weft_mesh_get_group(mesh, 0, NULL, NULL, NULL, NULL));
  LEAVES_OUT(weft_mesh_get_cells(mesh, WEFT_SEGMENT, NULL, NULL, NULL, NULL));
  LEAVES_OUT(weft_mesh_get_parts(mesh, 0, NULL, NULL));
  LEAVES_OUT(weft_region_get_sizes(region, NULL, NULL));
  LEAVES_OUT(weft_region_get_block(region, 0, NULL, NULL));
  LEAVES_OUT(weft_space_get_sizes(space, NULL, NULL, NULL));
  LEAVES_OUT(weft_space_get_mesh(space, NULL, NULL, NULL));
  LEAVES_OUT(weft_space_create_block(space, region, 0, 2, NULL, NULL, NULL));
  LEAVES_OUT(weft_space_get_nodes(space, region, NULL, NULL, NULL));
  LEAVES_OUT(weft_space_get_part(space, (weft_cell_part){0, 1}, NULL, NULL));
  LEAVES_OUT(weft_domain_get_sizes(domain, NULL, NULL));
  LEAVES_OUT(weft_domain_get_block(domain, 0, NULL, NULL, NULL));
  LEAVES_OUT(weft_solver_get_result(solver, NULL, NULL));
  weft_release(solver);
  weft_release(op);
}

// Two segments, each a group of its own.
static void check_on_mesh(void) {
  const weft_cell_list cells = {WEFT_SEGMENT, 2, (const int64_t[]){0, 1, 1, 2}, (const double[]){0, 1, 1, 3}};
  const weft_part_list groups[] = {{1, 1, NULL, 1, &(weft_cell_part){0, 3}}, {1, 2, NULL, 1, &(weft_cell_part){1, 3}}};
  weft_context *context = NULL;
  weft_mesh *mesh = NULL;
  weft_space *space = NULL;
  weft_region *regions[2] = {NULL};
  weft_domain *domains[2] = {NULL};
  weft_operator *op;
  TAP_MUST(weft_context_create("cpu", &context));
  TAP_MUST(weft_context_set_option(context, "jit", "off"));
  TAP_MUST(weft_mesh_create(&(weft_mesh_arrays){1, 1, WEFT_UNIFORM, 1, &cells, 2, groups, NULL}, &mesh));
  TAP_MUST(weft_space_create(context, mesh, WEFT_H1, 1, 1, &space));
  for (int i = 0; i < 2; i++) {
    TAP_MUST(weft_region_create(mesh, WEFT_CELLS, i ? "2" : "1", &regions[i]));
    TAP_MUST(weft_domain_create(space, regions[i], rules, &domains[i]));
  }
  check_results(context, mesh, space, regions[0], domains[0]);
  CLEARS(op, weft_domain_create_gradient(domains[0], domains[1], NULL, &op));
  void *const handles[] = {context, mesh, space, regions[0], regions[1], domains[0], domains[1]};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
}

int main(void) {
  check_failed_parts();
  check_failed_operators();
  check_failed_meshes();
  check_on_mesh();
  return tap_done();
}
