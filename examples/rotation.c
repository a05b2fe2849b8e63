// A vortex carries a hill through a quarter turn: M du/dt + A u = 0, with upwind discontinuous elements and the
// classical Runge-Kutta method. The flow dies out before the walls, so only interior faces have a flux.
// usage: rotation examples/meshes/block-quad1.msh [OUTPUT.vtu]
#include "check.h"

#include <weft/faces.h>

enum { ORDER = 6, STEPS = 150 };

#define SPEED "pi / 2 * min(1, max(0, 20 - 40 * sqrt((x - 1)^2 + (y - 0.5)^2)))"
static const char *const texts[] = {SPEED " * (0.5 - y), " SPEED " * (x - 1)",
                                    "exp(-200 * ((x - 1.2)^2 + (y - 0.5)^2))", "exp(-200 * ((x - 1)^2 + (y - 0.7)^2))",
                                    "1"};
enum { FLOW, START, END, ONE, FORMULAS };

int main(int argc, char **argv) {
  const weft_rules rules = {ORDER + 1, ORDER + 1, ORDER + 1};
  weft_context *context;
  weft_mesh *coarse, *mesh;
  weft_space *space;
  weft_domain *cells;
  weft_faces *faces;
  weft_formula *f[FORMULAS];
  check(weft_context_create(NULL, &context));
  check(weft_mesh_read(argc > 1 ? argv[1] : NULL, &coarse));
  check(weft_mesh_refine(coarse, &mesh));
  check(weft_space_create_l2(context, mesh, ORDER, WEFT_LOBATTO, 1, &space));
  check(weft_domain_create(space, NULL, rules, &cells));
  check(weft_faces_create(space, NULL, rules, &faces));
  for (int i = 0; i < FORMULAS; i++) check(weft_formula_create(texts[i], &f[i]));

  weft_operator *terms[2], *A, *M;
  weft_map *inverse;
  check(weft_domain_create_advection(cells, f[FLOW], &terms[0]));
  check(weft_faces_create_advection(faces, f[FLOW], &terms[1]));
  check(weft_operator_create_sum(2, terms, &A));
  check(weft_domain_create_mass(cells, NULL, &M));
  check(weft_map_create_inverse_mass(M, &inverse));

  weft_span u, stage, residual, slope, volumes;
  weft_span *const vectors[] = {&u, &stage, &residual, &slope, &volumes};
  for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) check(weft_space_allocate(space, vectors[i]));
  double before, after, error;
  check(weft_space_interpolate(space, NULL, f[START], u));
  check(weft_domain_add_load(cells, f[ONE], volumes));
  check(weft_dot(context, volumes, u, &before));

  // For a linear equation the four stages nest, like Horner's rule.
  for (int step = 0; step < STEPS; step++) {
    for (int k = 4; k >= 1; k--) {
      check(weft_operator_apply(A, 0, k == 4 ? u : stage, residual));
      check(weft_map_apply(inverse, 0, residual, slope));
      if (k > 1) check(weft_copy(context, u, stage));
      check(weft_axpy(context, -1.0 / STEPS / k, slope, k > 1 ? stage : u));
    }
  }

  check(weft_dot(context, volumes, u, &after));
  check(weft_domain_distance(cells, u, f[END], &error));
  printf("mass %.8f\ndrift %.1e\nerror %.1e\n", after, after / before - 1, error);
  if (argc > 2) check(weft_mesh_write_vtu(mesh, argv[2], 1, &(weft_named_field){"u", space, u}));

  void *const handles[] = {inverse, M, A, terms[0], terms[1], faces, cells, space, mesh, coarse, context};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
  for (int i = 0; i < FORMULAS; i++) weft_release(f[i]);
  return 0;
}
