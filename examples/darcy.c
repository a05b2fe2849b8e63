// Darcy flow in mixed form, u / k + grad p = 0 and div u = 0, from a pressure of 1 on "left" to 0 on "right". The flux
// is in H(div), so every cell conserves it exactly. MINRES solves the saddle point, preconditioned by a V-cycle of
// grad-div for the flux, and by the diagonal of the pressure's mass.
// usage: darcy examples/meshes/block-quad1.msh
#include "check.h"

#include <weft/problem.h>

int main(int argc, char **argv) {
  const char *const resistance = "(1 + x) / (1 + y)"; // 1 / k
  weft_context *context;
  weft_mesh *mesh;
  weft_problem *flux; // its natural condition gives the pressure's term, -(p, v . n)
  check(weft_context_create(NULL, &context));
  check(weft_mesh_read(argc > 1 ? argv[1] : NULL, &mesh));
  check(weft_problem_create(context, mesh, &flux));
  check(weft_problem_set(flux, "physics", NULL, "grad-div"));
  check(weft_problem_set(flux, "order", NULL, "3"));
  check(weft_problem_set(flux, "reaction", NULL, resistance));
  check(weft_problem_set(flux, "neumann", "left", "-1"));
  check(weft_problem_set(flux, "dirichlet", "bottom", "0"));
  check(weft_problem_set(flux, "dirichlet", "top", "0"));

  weft_space *pressure;
  weft_rules rules;
  weft_formula *c;
  weft_domain *u_cells, *p_cells;
  weft_operator *drag, *divergence, *mass;
  weft_solver *u_solver, *p_solver, *solver;
  check(weft_problem_get_domain(flux, &u_cells));
  check(weft_problem_get_solver(flux, &u_solver));
  check(weft_space_create(context, mesh, WEFT_L2_INTEGRAL, 2, 1, &pressure));
  check(weft_rules_choose(3, 0, &rules));
  check(weft_domain_create(pressure, NULL, rules, &p_cells));
  check(weft_formula_create(resistance, &c));
  check(weft_domain_create_mass(u_cells, c, &drag));
  check(weft_domain_create_divergence(u_cells, p_cells, NULL, &divergence));
  check(weft_domain_create_mass(p_cells, NULL, &mass));
  check(weft_solver_create(context, mass, &p_solver));

  // The system [M B'; B 0] is for the flux and minus the pressure.
  weft_map *M, *B, *Bt, *system, *cycle, *jacobi, *blocks;
  check(weft_map_create_operator(drag, &M));
  check(weft_map_create_operator(divergence, &B));
  check(weft_map_create_transpose(B, &Bt));
  check(weft_map_create_block(2, 2, (weft_map *[]){M, Bt, B, NULL}, &system));
  check(weft_map_create_preconditioner(u_solver, &cycle));
  check(weft_map_create_preconditioner(p_solver, &jacobi));
  check(weft_map_create_block(2, 2, (weft_map *[]){cycle, NULL, NULL, jacobi}, &blocks));
  check(weft_solver_create_from_map(system, &solver));
  check(weft_solver_set_option(solver, "method", "minres"));
  check(weft_solver_set_preconditioner(solver, blocks));
  check(weft_solver_fix_like(solver, 0, u_solver));

  int64_t nu, np, iterations;
  weft_span x, b, load, part;
  check(weft_map_get_sizes(B, &np, &nu));
  check(weft_allocate(context, WEFT_FLOAT64, nu + np, &x));
  check(weft_allocate(context, WEFT_FLOAT64, nu + np, &b));
  check(weft_fill(context, x, 0));
  check(weft_fill(context, b, 0));
  check(weft_problem_get_load(flux, &load));
  check(weft_subspan(b, 0, nu, &part));
  check(weft_copy(context, load, part));
  check(weft_solver_solve(solver, b, x));

  double discharge, middle;
  check(weft_dot(context, b, x, &discharge));
  check(weft_subspan(x, nu, np, &part));
  check(weft_space_evaluate(pressure, part, 1, (double[]){1, 0.5}, &middle, NULL, NULL));
  check(weft_solver_get_result(solver, &iterations, NULL));
  printf("iterations %d\ndischarge %.8f\npressure %.8f\n", (int)iterations, discharge, -middle);

  void *const handles[] = {solver, blocks,     jacobi, cycle, system,  Bt,       B,    M,    p_solver,
                           mass,   divergence, drag,   c,     p_cells, pressure, flux, mesh, context};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
  return 0;
}
