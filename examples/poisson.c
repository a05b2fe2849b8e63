// Solves -div grad u = 1 with u = 0 on the boundary, as `weft solve MESH --order 4 --rhs 1 --dirichlet 0` does.
// usage: poisson MESH
#include "check.h"

#include <weft/fem.h>

int main(int argc, char **argv) {
  weft_context *context;
  weft_mesh *mesh;
  weft_space *space;
  weft_domain *domain;
  check(weft_context_create(NULL, &context));
  check(weft_mesh_read(argc > 1 ? argv[1] : NULL, &mesh));
  check(weft_space_create(context, mesh, WEFT_H1, 4, 1, &space)); // order 4, one component
  check(weft_domain_create(space, NULL, (weft_rules){6, 6, 6}, &domain));

  weft_span u, b;
  weft_formula *one;
  weft_operator *op;
  check(weft_space_allocate(space, &u));
  check(weft_space_allocate(space, &b));
  check(weft_formula_create("1", &one));
  check(weft_domain_add_load(domain, one, b));
  check(weft_domain_create_diffusion(domain, NULL, &op));

  double energy;
  weft_region *boundary;
  weft_solver *solver;
  check(weft_region_create(mesh, WEFT_BOUNDARY, NULL, &boundary));
  check(weft_solver_create(context, op, &solver));
  check(weft_solver_fix_region(solver, space, boundary));
  check(weft_solver_solve(solver, b, u));
  check(weft_dot(context, u, b, &energy));
  printf("energy %.8f\n", energy);

  void *const handles[] = {solver, boundary, op, one, domain, space, mesh, context};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
  return 0;
}
