// A distributed mesh. PETSc's DMPlex has its topology, and the curved geometry travels beside it, cell by cell.
#ifndef WEFT_PLUGINS_PETSC_PLEX_H
#define WEFT_PLUGINS_PETSC_PLEX_H

#include "ranks.h"

#include <petscdmplex.h>
#include <petscsf.h>

enum { SHAPES = WEFT_PRISM + 1, MAX_CORNERS = 8, MAX_CLOSURE = 27 };

// This label gives points the indices of their groups. The boundary counts as one more group, after the last.
#define GROUP_LABEL "weft groups"

typedef struct {
  int dimension, space_dimension, order;
  weft_family family;
  int nodes[SHAPES]; // of the geometry, for the shapes that any rank has
  int stride;        // the coordinates of the cell that has most
  int groups;
} plex_sizes;

typedef struct {
  plex_sizes sizes;
  weft_part_list *group; // with the boundary, and without parts
  DM dm;
  PetscInt cells;      // this rank's, which are its first points
  double *coordinates; // [cell][stride]
} plex_mesh;

// All are collective. Rank 0 alone has the `whole` mesh. Clear the result after a failure too.
weft_status plex_create(const weft_mesh *whole, plex_mesh *mesh);
// Partitions the mesh anew, unless the ranks have even shares of it.
weft_status plex_balance(plex_mesh *mesh);
weft_status plex_refine(plex_mesh *mesh);
// Replaces the DM and the coordinates, and takes both over.
weft_status plex_replace(plex_mesh *mesh, DM dm, double *coordinates);
void plex_clear(plex_mesh *mesh);

typedef struct {
  DMPolytopeType type;
  int corners;
  int corner[MAX_CORNERS]; // Weft's number for each vertex, in PETSc's order
} cell_kind;

extern const cell_kind cell_kinds[SHAPES];

// A cell with its faces, edges and vertices.
typedef struct {
  weft_shape shape;
  int count;
  PetscInt point[MAX_CLOSURE];
  unsigned corners[MAX_CLOSURE]; // as in a weft_cell_part
  PetscInt vertex[MAX_CORNERS];  // in Weft's order
} closure;

weft_status find_closure(DM dm, PetscInt cell, closure *found);
// The corners of one of its points, or 0 for any other point.
unsigned corners_of(const closure *cell, PetscInt point);

#endif
