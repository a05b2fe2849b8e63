// A soft column stands in a smooth shaft, and sinks under its own weight. The material is one residual function.
// Weft derives its Jacobian on every multigrid level, and Newton's method squares the residual at each step.
// usage: hyperelastic examples/meshes/column.mesh
#include "check.h"
#include "neo_hookean.h"

#include <weft/problem.h>

static void print_step(void *user, int64_t step, double residual) {
  (void)user;
  printf("step %d: residual %.2e\n", (int)step, residual);
}

int main(int argc, char **argv) {
  const double lame[2] = {2, 1}; // lambda and mu
  weft_context *context;
  weft_mesh *mesh;
  weft_function *material;
  weft_problem *body;
  check(weft_context_create(NULL, &context));
  check(weft_mesh_read(argc > 1 ? argv[1] : NULL, &mesh));
  check(weft_function_create(context, "neo_hookean", neo_hookean_text, neo_hookean, &material));
  check(weft_function_set_parameters(material, lame, sizeof lame));
  check(weft_problem_create(context, mesh, &body));
  check(weft_problem_set(body, "physics", NULL, "none"));
  check(weft_problem_set(body, "components", NULL, "3"));
  check(weft_problem_set(body, "order", NULL, "2"));
  check(weft_problem_set(body, "refine", NULL, "2"));
  check(weft_problem_set(body, "tol", NULL, "1e-12"));
  check(weft_problem_add_term(body, WEFT_CELLS, NULL, material, "grad u, dx, grad v", WEFT_NONLINEAR | WEFT_SYMMETRIC));
  check(weft_problem_set(body, "rhs", NULL, "0, 0, -3"));

  // The mesh numbers its floor 1, and its walls 2 to 5.
  check(weft_problem_set(body, "dirichlet", "2", "free, 0, free"));
  check(weft_problem_set(body, "dirichlet", "3", "0, free, free"));
  check(weft_problem_set(body, "dirichlet", "4", "free, 0, free"));
  check(weft_problem_set(body, "dirichlet", "5", "0, free, free"));
  check(weft_problem_set(body, "dirichlet", "1", "0"));

  weft_space *space;
  weft_newton *newton;
  weft_span u;
  check(weft_problem_get_space(body, &space));
  check(weft_space_allocate(space, &u));
  check(weft_problem_get_newton(body, &newton));
  check(weft_newton_set_monitor(newton, print_step, NULL));
  check(weft_problem_solve(body, u));

  const char *levels;
  int64_t iterations;
  double top[3], reactions[5][3];
  check(weft_newton_get_result(newton, NULL, &iterations, NULL, NULL));
  check(weft_problem_probe(body, u, 1, 3, (const double[]){0.1, 0.1, 1}, top, NULL, NULL));
  check(weft_problem_get_reactions(body, u, 5, &reactions[0][0]));
  check(weft_problem_get_info(body, "levels", &levels));
  printf("levels %s\niterations %d\n", levels, (int)iterations);
  printf("settlement %.8f\nweight %.8f\n", -top[2], reactions[4][2]);

  void *const handles[] = {body, material, mesh, context};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
  return 0;
}
