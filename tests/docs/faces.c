// The blocks of docs/faces.md.
#include "expect.h"

#include <weft/faces.h>

#include "flux"

int main(void) {
  weft_context *context;
  weft_mesh *mesh;
  weft_context_create(NULL, &context);
  weft_mesh_read("examples/meshes/block-quad1.msh", &mesh);
#include "poisson"
  double error;
  weft_domain_distance(cells, u, g, &error);
  expect("whether the error is small", error < 1e-6, 1);

  // Against a continuous function, a flux between cells cancels.
  weft_function *function;
  weft_operator *fluxes;
#include "term"
  double total, size;
  weft_space_interpolate(space, NULL, g, u);
  weft_operator_apply(fluxes, 0, u, b);
  weft_dot(context, u, b, &total);
  weft_norm(context, WEFT_NORM_2, b, &size);
  expect("what is left of it", total, 0);
  expect("whether there is a flux", size > 0.1, 1);

  void *const handles[] = {fluxes, function, solver, g,     A,     terms[0], terms[1], terms[2],
                           inside, outside,  cells,  walls, space, mesh,     context};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
  return 0;
}
