// Reads and refines a mesh, unless the result would pass a limit.
#include "command.h"
#include "report.h"

#include <string.h>

weft_status read_mesh_file(const char *path, const common_options *options, weft_mesh **mesh) {
  int64_t tangled = 0, tag = 0;
  TRY(weft_mesh_read_with(path, options->allow_tangled ? WEFT_ALLOW_TANGLED : 0, mesh));
  TRY(weft_mesh_get_tangled(*mesh, &tangled, &tag));
  if (tangled > 0)
    warn("the mesh has tangled cells, near which results are less accurate: %lld in all, such as element %lld",
         (long long)tangled, (long long)tag);
  return WEFT_OK;
}

// A message about either size starts with the name of its option.
weft_status check_sizes(weft_mesh *mesh, int refinements, int order) {
  const weft_status status = weft_mesh_check_limits(mesh, refinements, order);
  return status && strstr(weft_last_error(), " gives ") ? FAIL(status, "--%s", weft_last_error()) : status;
}

weft_status read_refined_mesh(const char *path, const common_options *options, int refinements, int order,
                              weft_mesh **mesh) {
  TRY(read_mesh_file(path, options, mesh));
  TRY(check_sizes(*mesh, refinements, order));
  for (int i = 0; i < refinements; i++) {
    weft_mesh *refined = NULL;
    TRY(weft_mesh_refine(*mesh, &refined));
    weft_release(*mesh);
    *mesh = refined;
  }
  return WEFT_OK;
}
