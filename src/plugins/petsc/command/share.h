// A rank's share of the mesh, as two of Weft's meshes.
//
// The outer piece has the cells that touch another rank, the boundary, or a group of faces, edges or points. The inner
// piece has the rest. So the inner nodes are all free and all this rank's own, and need no exchange.
#ifndef WEFT_PLUGINS_PETSC_SHARE_H
#define WEFT_PLUGINS_PETSC_SHARE_H

#include "plex.h"

#include "cli/solve.h"

enum { INNER, OUTER, PIECES };

// A cell, face, edge or vertex of the outer piece.
typedef struct {
  PetscInt point;
  bool ghost;                  // another rank owns it
  weft_cell_part part[PIECES]; // without corners where the piece lacks it
} outer_point;

typedef struct {
  weft_mesh *piece[PIECES]; // NULL without cells
  int space_dimension;
  int64_t cells;
  PetscInt points; // all of PETSc's on this rank
  PetscSF ghosts;  // joins the points to their owners; NULL if one rank has all cells
  PetscInt outer_count;
  outer_point *outer;
  double probes[3 * MAX_LIST]; // [probe][space dimension]: the nearest points of the mesh
} mesh_share;

// Both are collective. Clear the share after a failure too.
weft_status share_create(const plex_mesh *mesh, mesh_share *share);
// States the problem, reads the mesh on rank 0, checks the one against the other, and distributes and refines it.
weft_status share_read(const solve_options *o, weft_context *context, weft_problem **problem, mesh_share *share);
void share_clear(mesh_share *share);

// Refuses a probe that is outside the whole mesh, and finds the share's `probes`.
weft_status place_probes(const solve_options *o, weft_context *context, weft_mesh *whole, mesh_share *share);

#endif
