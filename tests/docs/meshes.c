// The block of docs/meshes.md.
#include "expect.h"

#include <weft/mesh.h>

int main(void) {
  weft_context *context = NULL;
  weft_mesh *mesh = NULL;
  weft_space *space = NULL;
  weft_region *side = NULL;
  weft_restriction *restriction = NULL;
  weft_basis *basis = NULL;
  weft_geometry *geometry = NULL;
  weft_operator *terms[2] = {NULL}, *robin = NULL;
  weft_span x = {0}, y = {0};
  int blocks = 0;
  weft_context_create("cpu", &context);
#include "region"
  weft_space_allocate(space, &x);
  weft_space_allocate(space, &y);
  weft_fill(context, x, 1);
  weft_operator_apply(robin, 0, x, y);
  expect("the length of the side", dot(y.length, x.data, y.data), 1);
  void *const handles[] = {robin, terms[0], side, space, mesh, context};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
  return 0;
}
