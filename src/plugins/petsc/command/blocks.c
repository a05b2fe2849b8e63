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

static weft_status find_coordinates(const level *at, const PetscInt *places, Vec coordinates) {
  PetscScalar *blocked = NULL;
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
  return WEFT_OK;
}

// The first motions shift along an axis, and the others turn in the plane of an axis and the next.
static weft_status create_motion(Vec coordinates, int dimension, int index, Vec *motion) {
  const int axis = index % dimension, next = (axis + 1) % dimension;
  const PetscScalar *x = NULL;
  PetscScalar *u = NULL;
  PetscInt length = 0;
  TRY_PETSC(VecDuplicate(coordinates, motion));
  TRY_PETSC(VecSet(*motion, 0));
  TRY_PETSC(VecGetLocalSize(coordinates, &length));
  TRY_PETSC(VecGetArrayRead(coordinates, &x));
  TRY_PETSC(VecGetArray(*motion, &u));
  for (PetscInt i = 0; i < length; i += dimension) {
    u[i + axis] = index < dimension ? 1 : x[i + next];
    if (index >= dimension) u[i + next] = -x[i + axis];
  }
  TRY_PETSC(VecRestoreArray(*motion, &u));
  TRY_PETSC(VecRestoreArrayRead(coordinates, &x));
  return WEFT_OK;
}

// Where the first pass cancels nearly all of v, the second removes what rounding has left along the basis.
static weft_status orthogonalize(Vec v, int count, const Vec *basis) {
  for (int step = 0; step < 2 * count; step++) {
    PetscScalar part = 0;
    TRY_PETSC(VecDot(v, basis[step % count], &part));
    TRY_PETSC(VecAXPY(v, -part, basis[step % count]));
  }
  return WEFT_OK;
}

// Nodes in a line cannot turn about it, nor one node at all, which MatNullSpaceCreateRigidBody overlooks. So a turn
// counts only if it adds more than the rounding of the coordinates.
static weft_status set_rigid_modes(Vec coordinates, int dimension, Mat B) {
  const double rounding = 1e-12;
  Vec modes[6] = {NULL};
  MatNullSpace space = NULL;
  PetscReal size = 0, added = 0;
  int count = 0;
  TRY_PETSC(VecNorm(coordinates, NORM_2, &size));
  for (int index = 0; index < dimension * (dimension + 1) / 2; index++) {
    TRY(create_motion(coordinates, dimension, index, &modes[count]));
    TRY(orthogonalize(modes[count], count, modes));
    TRY_PETSC(VecNorm(modes[count], NORM_2, &added));
    if (index < dimension || added > rounding * size) TRY_PETSC(VecScale(modes[count++], 1 / added));
    else TRY_PETSC(VecDestroy(&modes[count]));
  }
  TRY_PETSC(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, count, modes, &space));
  TRY_PETSC(MatSetNearNullSpace(B, space));
  TRY_PETSC(MatNullSpaceDestroy(&space));
  for (int i = 0; i < count; i++) TRY_PETSC(VecDestroy(&modes[i]));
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
  Vec coordinates = NULL;
  PetscInt *places = NULL, length = 0;
  PetscBool known = PETSC_FALSE, definite = PETSC_FALSE;
  TRY_PETSC(PetscMalloc1(at->owned, &places));
  TRY(find_places(at, places, &length));
  TRY(create_selection(at, places, length, &P));
  TRY_PETSC(PCGetOperators(pc, NULL, &A));
  TRY(project_matrix(A, P, &B));
  TRY(fill_diagonal(B, at->components, length));
  TRY_PETSC(MatIsSPDKnown(A, &known, &definite));
  if (known && definite) TRY_PETSC(MatSetOption(B, MAT_SPD, PETSC_TRUE));
  TRY_PETSC(VecCreateMPI(PETSC_COMM_WORLD, length, PETSC_DETERMINE, &coordinates));
  TRY(find_coordinates(at, places, coordinates));
  TRY(set_rigid_modes(coordinates, at->components, B));
  TRY_PETSC(VecDestroy(&coordinates));
  TRY_PETSC(PetscFree(places));
  TRY(move_inside(pc, type, P, B));
  TRY_PETSC(MatDestroy(&B));
  return WEFT_OK;
}
