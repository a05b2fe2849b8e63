// A plate at temperature 1 cools through its edge, which is held at 0: M du/dt + K u = 0, by the two-step backward
// difference formula. Each step solves with a weighted sum of the two operators.
// usage: heat examples/meshes/block-quad1.msh
#include "check.h"

#include <weft/solve.h>

enum { ORDER = 4, STEPS = 100 };

int main(int argc, char **argv) {
  const double dt = 0.1 / STEPS;
  weft_context *context;
  weft_mesh *mesh;
  weft_space *space;
  weft_domain *cells;
  weft_region *edge;
  check(weft_context_create(NULL, &context));
  check(weft_mesh_read(argc > 1 ? argv[1] : NULL, &mesh));
  check(weft_space_create(context, mesh, WEFT_H1, ORDER, 1, &space));
  check(weft_domain_create(space, NULL, (weft_rules){ORDER + 2, ORDER + 2, ORDER + 2}, &cells));
  check(weft_region_create(mesh, WEFT_BOUNDARY, NULL, &edge));

  weft_operator *M, *K;
  weft_map *terms[2], *sum;
  weft_solver *solver;
  check(weft_domain_create_mass(cells, NULL, &M));
  check(weft_domain_create_diffusion(cells, NULL, &K));
  check(weft_map_create_operator(M, &terms[0]));
  check(weft_map_create_operator(K, &terms[1]));
  check(weft_map_create_sum(2, NULL, terms, &sum));
  check(weft_solver_create_from_map(sum, &solver));
  check(weft_solver_fix_region(solver, space, edge));
  check(weft_solver_set_tolerances(solver, 1e-8, 0)); // so that a good guess saves iterations

  // `history` is what the formula keeps of earlier steps. The first step has only the start, and is backward Euler.
  weft_span u, history, before, b;
  check(weft_space_allocate(space, &u));
  check(weft_space_allocate(space, &history));
  check(weft_space_allocate(space, &before));
  check(weft_space_allocate(space, &b));
  check(weft_fill(context, history, 1));
  check(weft_fill(context, before, 1));
  for (int step = 0; step < STEPS; step++) {
    check(weft_map_set_weights(sum, 2, (const double[]){step ? 1.5 : 1, dt})); // the solver follows a change
    check(weft_operator_apply(M, 0, history, b));
    check(weft_solver_solve(solver, b, u));
    check(weft_axpby(context, -0.5, before, 0, history));
    check(weft_axpy(context, 2, u, history));
    check(weft_copy(context, u, before));
  }

  double heat;
  check(weft_operator_apply(M, 0, u, b));
  check(weft_fill(context, history, 1));
  check(weft_dot(context, history, b, &heat));
  printf("heat %.8f\n", heat);

  void *const handles[] = {solver, sum, terms[0], terms[1], M, K, edge, cells, space, mesh, context};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
  return 0;
}
