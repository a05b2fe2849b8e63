// Partitions a mesh, and moves its cells to their ranks.
#include "plex.h"

#include <stdlib.h>

static weft_status keep_cells(PetscSF points, PetscInt cells, PetscSF *kept) {
  const PetscInt *places = NULL;
  PetscInt leaves = 0, count = 0, *selected = NULL;
  TRY_PETSC(PetscSFGetGraph(points, NULL, &leaves, &places, NULL));
  TRY_PETSC(PetscMalloc1(cells, &selected));
  for (PetscInt i = 0; i < leaves; i++)
    if ((places ? places[i] : i) < cells) selected[count++] = i;
  TRY_PETSC(PetscSFCreateEmbeddedLeafSF(points, count, selected, kept));
  TRY_PETSC(PetscFree(selected));
  return WEFT_OK;
}

static weft_status move_coordinates(const plex_mesh *mesh, DM spread, PetscSF moves, double **moved) {
  PetscSF cell_moves = NULL;
  PetscInt cells = 0;
  MPI_Datatype cell = MPI_DATATYPE_NULL;
  TRY_PETSC(DMPlexGetHeightStratum(spread, 0, NULL, &cells));
  TRY(keep_cells(moves, cells, &cell_moves));
  TRY(NEW(*moved, (int64_t)cells * mesh->sizes.stride));
  MPI_Type_contiguous(mesh->sizes.stride, MPI_DOUBLE, &cell);
  MPI_Type_commit(&cell);
  TRY_PETSC(PetscSFBcastBegin(cell_moves, cell, mesh->coordinates, *moved, MPI_REPLACE));
  TRY_PETSC(PetscSFBcastEnd(cell_moves, cell, mesh->coordinates, *moved, MPI_REPLACE));
  TRY_PETSC(PetscSFDestroy(&cell_moves));
  MPI_Type_free(&cell);
  return WEFT_OK;
}

weft_status plex_balance(plex_mesh *mesh) {
  const double tolerated = 1.05;
  const int64_t most = count_over_ranks(mesh->cells, MPI_MAX), total = count_over_ranks(mesh->cells, MPI_SUM);
  if ((double)most <= ceil(tolerated * (double)total / rank_count())) return WEFT_OK;

  PetscPartitioner partitioner = NULL;
  PetscSF moves = NULL;
  DM spread = NULL;
  double *moved = NULL;
  TRY_PETSC(DMPlexGetPartitioner(mesh->dm, &partitioner));
  TRY_PETSC(PetscPartitionerSetFromOptions(partitioner));
  TRY_PETSC(DMPlexDistribute(mesh->dm, 0, &moves, &spread));
  const weft_status status = move_coordinates(mesh, spread, moves, &moved);
  TRY(plex_replace(mesh, spread, moved));
  TRY(status);
  TRY_PETSC(PetscSFDestroy(&moves));
  return WEFT_OK;
}
