// The lowest resonance of a cavity with conducting walls: curl curl E = w^2 E, or K E = w^2 M E. Gradients have w = 0,
// and inverse iteration would find those. So each step is by (K + M)^-1 M (K + M)^-1 K, which takes them to 0 and
// favours the w that is nearest to 1. usage: cavity examples/meshes/plate-quad3.msh [OUTPUT.vtu]
#include "check.h"

#include <math.h>
#include <weft/problem.h>

int main(int argc, char **argv) {
  weft_context *context;
  weft_mesh *mesh;
  weft_problem *shifted; // K + M, with its conditions and its multigrid levels
  check(weft_context_create(NULL, &context));
  check(weft_mesh_read(argc > 1 ? argv[1] : NULL, &mesh));
  check(weft_problem_create(context, mesh, &shifted));
  check(weft_problem_set(shifted, "physics", NULL, "maxwell"));
  check(weft_problem_set(shifted, "order", NULL, "4"));
  check(weft_problem_set(shifted, "reaction", NULL, "1"));
  check(weft_problem_set(shifted, "dirichlet", NULL, "0"));

  weft_space *space;
  weft_domain *cells;
  weft_solver *solver;
  weft_operator *K, *M;
  weft_formula *guess;
  weft_span E, b;
  check(weft_problem_get_space(shifted, &space));
  check(weft_problem_get_domain(shifted, &cells));
  check(weft_problem_get_solver(shifted, &solver));
  check(weft_domain_create_form(cells, cells, "curl_curl", NULL, NULL, &K));
  check(weft_domain_create_mass(cells, NULL, &M));
  check(weft_space_allocate(space, &E));
  check(weft_space_allocate(space, &b));
  check(weft_formula_create("exp(x + y / 2)", &guess));
  check(weft_space_interpolate(space, NULL, guess, E));
  check(weft_problem_impose(shifted, E));

  double square = 1, before = 0, mass;
  for (int step = 0; step < 100 && fabs(square - before) > 1e-7 * square; step++) {
    for (int half = 0; half < 2; half++) {
      check(weft_operator_apply(half ? M : K, 0, E, b));
      check(weft_fill(context, E, 0));
      check(weft_solver_solve(solver, b, E));
    }
    check(weft_operator_apply(M, 0, E, b));
    check(weft_dot(context, E, b, &mass));
    check(weft_scale(context, 1 / sqrt(mass), E));
    before = square;
    check(weft_operator_apply(K, 0, E, b));
    check(weft_dot(context, E, b, &square));
    printf("frequency %.8f\n", sqrt(square));
  }
  if (argc > 2) check(weft_problem_write_vtu(shifted, E, argv[2]));

  void *const handles[] = {guess, M, K, shifted, mesh, context};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
  return 0;
}
