// Algebraic multigrid wants a displacement node by node, with all components, where a level has only the free ones,
// and those apart. So it works on a copy of the matrix, in which a fixed component of a free node stands alone.
#include "preconditioner.h"

// Where each unknown that the rank owns lies among its blocks.
static weft_status find_places(const level *at, PetscInt *places, PetscInt *length) {
  const int64_t inner = at->on[INNER].nodes, outer = at->on[OUTER].nodes;
  for (int64_t i = 0; i < at->on[INNER].length; i++) places[i] = (PetscInt)(i % inner * at->components + i / inner);
  *length = (PetscInt)at->on[INNER].length;
  for (int64_t node = 0; node < outer; node++) {
    bool is_used = false;
    for (int c = 0; c < at->components; c++) {
      if (!is_only_outer(at, c * outer + node)) continue;
      places[at->global[c * outer + node] - at->first] = *length + c;
      is_used = true;
    }
    if (is_used) *length += at->components;
  }
  if (count_over_ranks(*length, MPI_SUM) <= PETSC_MAX_INT) return WEFT_OK;
  return FAIL(WEFT_ERROR_UNSUPPORTED, "the assembled level needs a PETSc with 64-bit indices");
}

// Picks the unknowns out of the blocks. Its zeros keep the blocks of a product full.
static weft_status create_selection(const level *at, const PetscInt *places, PetscInt length, Mat *P) {
  const PetscInt size = at->components;
  PetscInt first = 0;
  MatType type = NULL;
  TRY(find_sparse_type(at->A, &type));
  TRY_PETSC(MatCreate(PETSC_COMM_WORLD, P));
  TRY_PETSC(MatSetSizes(*P, at->owned, length, PETSC_DETERMINE, PETSC_DETERMINE));
  TRY_PETSC(MatSetBlockSizes(*P, 1, size));
  TRY_PETSC(MatSetType(*P, type));
  TRY_PETSC(MatSeqAIJSetPreallocation(*P, size, NULL));
  TRY_PETSC(MatMPIAIJSetPreallocation(*P, size, NULL, 0, NULL));
  TRY_PETSC(MatGetOwnershipRangeColumn(*P, &first, NULL));
  for (PetscInt i = 0; i < at->owned; i++) {
    const PetscInt own = places[i] % size;
    for (PetscInt c = 0; c < size; c++)
      TRY_PETSC(MatSetValue(*P, at->first + i, first + places[i] - own + c, c == own, INSERT_VALUES));
  }
  TRY_PETSC(MatAssemblyBegin(*P, MAT_FINAL_ASSEMBLY));
  TRY_PETSC(MatAssemblyEnd(*P, MAT_FINAL_ASSEMBLY));
  return WEFT_OK;
}

// A fixed component gets the largest diagonal entry of its node.
static weft_status fill_diagonal(Mat B, PetscInt size, PetscInt length) {
  Vec diagonal = NULL;
  PetscScalar *entries = NULL;
  TRY_PETSC(MatCreateVecs(B, NULL, &diagonal));
  TRY_PETSC(MatGetDiagonal(B, diagonal));
  TRY_PETSC(VecGetArray(diagonal, &entries));
  for (PetscInt i = 0; i < length; i += size) {
    PetscReal largest = 0;
    for (PetscInt c = 0; c < size; c++) largest = fmax(largest, fabs(entries[i + c]));
    for (PetscInt c = 0; c < size; c++)
      if (entries[i + c] == 0) entries[i + c] = largest;
  }
  TRY_PETSC(VecRestoreArray(diagonal, &entries));
  TRY_PETSC(MatDiagonalSet(B, diagonal, INSERT_VALUES));
  TRY_PETSC(VecDestroy(&diagonal));
  return WEFT_OK;
}

static weft_status set_rigid_modes(const level *at, const PetscInt *places, Mat B) {
  Vec coordinates = NULL;
  PetscScalar *blocked = NULL;
  MatNullSpace modes = NULL;
  PetscInt nodes = 0;
  TRY_PETSC(MatCreateVecs(B, &coordinates, NULL));
  TRY_PETSC(VecGetArray(coordinates, &blocked));
  for (int d = 0; d < at->components; d++) {
    Vec positions = NULL;
    const PetscScalar *x = NULL;
    TRY(level_tabulate(at, POSITIONS, d, &positions));
    TRY_PETSC(VecGetArrayRead(positions, &x));
    for (PetscInt i = 0; i < at->owned; i++) blocked[places[i] - places[i] % at->components + d] = x[i];
    TRY_PETSC(VecRestoreArrayRead(positions, &x));
    TRY_PETSC(VecDestroy(&positions));
  }
  TRY_PETSC(VecRestoreArray(coordinates, &blocked));
  TRY_PETSC(VecGetSize(coordinates, &nodes));
  // So few nodes may lie in one line, about which they cannot turn.
  if (nodes / at->components > 2) {
    TRY_PETSC(MatNullSpaceCreateRigidBody(coordinates, &modes));
    TRY_PETSC(MatSetNearNullSpace(B, modes));
    TRY_PETSC(MatNullSpaceDestroy(&modes));
  }
  TRY_PETSC(VecDestroy(&coordinates));
  return WEFT_OK;
}

// The shell takes another prefix, so that the options reach past it.
static weft_status move_inside(PC pc, const char *type, Mat P, Mat B) {
  const char *prefix = NULL;
  KSP solver = NULL;
  PC inner = NULL;
  TRY(set_subspaces(pc, type));
  TRY(add_subspace(pc, P, &solver));
  TRY_PETSC(KSPSetOperators(solver, B, B));
  TRY_PETSC(KSPGetPC(solver, &inner));
  TRY_PETSC(PCGetOptionsPrefix(pc, &prefix));
  TRY_PETSC(PCSetOptionsPrefix(inner, prefix));
  TRY_PETSC(PCAppendOptionsPrefix(pc, "blocks_"));
  TRY_PETSC(PCSetType(inner, type));
  TRY_PETSC(PCSetFromOptions(inner));
  TRY_PETSC(PCGetType(inner, &type));
  TRY_PETSC(PCShellSetName(pc, type));
  return WEFT_OK;
}

weft_status set_blocks(const level *at, const char *type, PC pc) {
  Mat A = NULL, P = NULL, B = NULL;
  PetscInt *places = NULL, length = 0;
  PetscBool known = PETSC_FALSE, definite = PETSC_FALSE;
  TRY_PETSC(PetscMalloc1(at->owned, &places));
  TRY(find_places(at, places, &length));
  TRY(create_selection(at, places, length, &P));
  TRY_PETSC(PCGetOperators(pc, NULL, &A));
  TRY_PETSC(MatPtAP(A, P, MAT_INITIAL_MATRIX, 1, &B));
  TRY_PETSC(MatProductClear(B));
  TRY(fill_diagonal(B, at->components, length));
  TRY_PETSC(MatIsSPDKnown(A, &known, &definite));
  if (known && definite) TRY_PETSC(MatSetOption(B, MAT_SPD, PETSC_TRUE));
  TRY(set_rigid_modes(at, places, B));
  TRY_PETSC(PetscFree(places));
  TRY(move_inside(pc, type, P, B));
  TRY_PETSC(MatDestroy(&B));
  return WEFT_OK;
}
