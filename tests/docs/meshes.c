// The block of docs/meshes.md.
#include "expect.h"

#include <weft/fem.h>

int main(void) {
  weft_context *context = NULL;
  weft_mesh *mesh = NULL;
  weft_space *space = NULL;
  weft_region *right = NULL;
  int64_t count = 0;
  double positions[2][3] = {{0}};
  weft_context_create("cpu", &context);
#include "arrays"
  weft_space_create(context, mesh, WEFT_H1, 2, 1, &space);
  weft_region_create(mesh, WEFT_BOUNDARY, "right", &right);
  weft_space_get_nodes(space, right, &count, NULL, NULL);
  expect("the number of nodes on the side", (double)count, 3);
  weft_space_get_nodes(space, right, &count, NULL, *positions);
  for (int n = 0; n < 3; n++) expect("the x of one", positions[0][n], 1);
  void *const handles[] = {right, space, mesh, context};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
  return 0;
}
