// The block of docs/solver.md.
#include "expect.h"

#include <weft/solve.h>

int main(void) {
  weft_context *context = NULL;
  weft_mesh *mesh = NULL;
  weft_space *space = NULL;
  weft_domain *cells = NULL;
  weft_operator *M = NULL, *K = NULL;
  weft_map *terms[2] = {NULL, NULL}, *sum = NULL;
  weft_solver *solver = NULL;
  weft_span u = {0}, b = {0};
  double largest = 0;
  weft_context_create("cpu", &context);
  weft_mesh_read("examples/meshes/block-quad1.msh", &mesh);
  weft_space_create(context, mesh, WEFT_H1, 2, 1, &space);
  weft_domain_create(space, NULL, (weft_rules){.tensor = 4}, &cells);
  weft_domain_create_mass(cells, NULL, &M);
  weft_domain_create_diffusion(cells, NULL, &K);
  weft_space_allocate(space, &u);
  weft_space_allocate(space, &b);
#include "sum"
  expect("the constant that solves it", largest, 1);
  void *const handles[] = {solver, sum, terms[0], terms[1], M, K, cells, space, mesh, context};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
  return 0;
}
