// The checks that a mesh from a file must pass. Their messages name elements by the file's tags.
#ifndef WEFT_MESH_CHECK_H
#define WEFT_MESH_CHECK_H

#include "mesh/mesh.h"

// Refuses flat and tangled cells, and neighbours that lie on the same side of their face. Counts those that
// the mesh's flags allow.
weft_status weft_check_cells(weft_mesh *mesh);
// The same, as WEFT_ERROR_ARGUMENT, if the mesh or one that it was refined from has moved.
weft_status weft_check_moved_cells(const weft_mesh *mesh);
// Refuses hanging nodes, and neighbours that disagree about a face or an edge. `owners` has a cell for each entity.
weft_status weft_check_conformity(const weft_mesh *mesh, const weft_table *table, const weft_element *owners);

#endif
