// Whether the cells of a mesh agree on which way a flux crosses each facet, as H(div) needs.
#include "base/error.h"
#include "mesh/jacobian.h"
#include "space/space.h"

#include <inttypes.h>
#include <stdlib.h>

// Cells list their facets so that the normals point outwards. `taken` has a bit for each side of each facet.
static bool take_sides(const weft_mesh *mesh, int shape, int32_t cell, bool mirrored, uint8_t *taken) {
  const int32_t *const entities = weft_cell_entities(mesh, shape, cell);
  for (int p = 0; p < weft_cells[shape].parts; p++) {
    if (weft_cells[weft_cells[shape].part[p].shape].dimension != mesh->dimension - 1) continue;
    const int turn = weft_joined_turn(mesh->twins, shape, p, entities);
    const int side = (mesh->dimension == 2 ? turn / 2 : turn % 2) != mirrored;
    uint8_t *const sides = &taken[weft_joined_entity(mesh->twins, entities[p])];
    if (*sides >> side & 1) return false;
    *sides |= (uint8_t)(1 << side);
  }
  return true;
}

static weft_status check_block(const weft_mesh *mesh, int shape, weft_derivatives *centre, uint8_t *taken) {
  const bool is_surface = mesh->dimension < mesh->space_dimension;
  WEFT_TRY(weft_derivatives_at_centre(mesh, shape, centre));
  WEFT_EACH_CELL(cell, mesh, shape) {
    const bool mirrored = !is_surface && weft_cell_is_mirrored(centre, weft_cell_coordinates(mesh, shape, cell));
    if (!take_sides(mesh, shape, cell, mirrored, taken))
      return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "an H(div) space needs %s, which fails at cell %" PRId64,
                       is_surface ? "a surface without branches whose cells all face one way"
                                  : "seams that do not mirror the mesh",
                       weft_mesh_tag(mesh, cell));
  }
  return WEFT_OK;
}

weft_status weft_mesh_check_sides(const weft_mesh *mesh) {
  if (mesh->dimension == mesh->space_dimension && !mesh->twins) return WEFT_OK;
  uint8_t *taken = NULL;
  weft_status status = WEFT_NEW(taken, mesh->entities);
  WEFT_EACH_SHAPE(shape, mesh) {
    weft_derivatives centre = {0};
    if (status == WEFT_OK) status = check_block(mesh, shape, &centre, taken);
    weft_derivatives_clear(&centre);
  }
  free(taken);
  return status;
}
