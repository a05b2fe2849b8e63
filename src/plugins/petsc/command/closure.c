// PETSc's cells in Weft's terms.
#include "plex.h"

const cell_kind cell_kinds[SHAPES] = {
    [WEFT_SEGMENT] = {DM_POLYTOPE_SEGMENT, 2, {0, 1}},
    [WEFT_QUADRILATERAL] = {DM_POLYTOPE_QUADRILATERAL, 4, {0, 1, 3, 2}},
    [WEFT_HEXAHEDRON] = {DM_POLYTOPE_HEXAHEDRON, 8, {0, 2, 3, 1, 4, 5, 7, 6}},
    [WEFT_TRIANGLE] = {DM_POLYTOPE_TRIANGLE, 3, {0, 1, 2}},
    [WEFT_TETRAHEDRON] = {DM_POLYTOPE_TETRAHEDRON, 4, {0, 2, 1, 3}},
    [WEFT_PRISM] = {DM_POLYTOPE_TRI_PRISM, 6, {0, 2, 1, 3, 4, 5}},
};

unsigned corners_of(const closure *cell, PetscInt point) {
  for (int i = cell->count; i-- > 0;)
    if (cell->point[i] == point) return cell->corners[i];
  return 0;
}

// PETSc lists a closure in falling dimension, with the vertices in the cell's own order.
weft_status find_closure(DM dm, PetscInt cell, closure *found) {
  DMPolytopeType type = DM_POLYTOPE_UNKNOWN;
  PetscInt count = 0, *pairs = NULL;
  int shape = 0;
  TRY_PETSC(DMPlexGetCellType(dm, cell, &type));
  while (shape < SHAPES && cell_kinds[shape].type != type) shape++;
  if (shape == SHAPES) return FAIL(WEFT_ERROR_UNSUPPORTED, "PETSc made a cell of the type %s", DMPolytopeTypes[type]);
  const cell_kind *kind = &cell_kinds[shape];
  TRY_PETSC(DMPlexGetTransitiveClosure(dm, cell, PETSC_TRUE, &count, &pairs));
  *found = (closure){(weft_shape)shape, .count = (int)PetscMin(count, MAX_CLOSURE)};
  for (int i = 0; i < found->count; i++) found->point[i] = pairs[2 * i];
  TRY_PETSC(DMPlexRestoreTransitiveClosure(dm, cell, PETSC_TRUE, &count, &pairs));

  const int first_vertex = found->count - kind->corners;
  for (int v = 0; v < kind->corners; v++) {
    found->vertex[kind->corner[v]] = found->point[first_vertex + v];
    found->corners[first_vertex + v] = 1U << kind->corner[v];
  }
  for (int i = first_vertex; i-- > 0;) {
    const PetscInt *cone = NULL;
    TRY_PETSC(DMPlexGetConeSize(dm, found->point[i], &count));
    TRY_PETSC(DMPlexGetCone(dm, found->point[i], &cone));
    for (PetscInt k = 0; k < count; k++) found->corners[i] |= corners_of(found, cone[k]);
  }
  return WEFT_OK;
}
