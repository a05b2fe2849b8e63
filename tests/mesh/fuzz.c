// A libFuzzer target for the readers; docs/meshes.md has the command.
#include "fem/mesh/draft.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *const bytes = calloc(size + 1, 1);
  if (!bytes) return 0;
  memcpy(bytes, data, size);
  weft_mesh *mesh = NULL, *refined = NULL;
  if (weft_mesh_parse(bytes, size, &mesh) == WEFT_OK && weft_mesh_refine(mesh, &refined) != WEFT_OK) abort();
  weft_release(refined);
  weft_release(mesh);
  free(bytes);
  return 0;
}
