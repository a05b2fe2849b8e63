// Lets half of the interior elements run while the local operator's sums travel to their owners. Those elements write
// to y, so the sums arrive in a short vector of their own.
#include "plugin.h"

// Within one machine the exchange takes less time than a second kernel does to compile, and an operator in two parts
// would stage its vectors twice.
PetscErrorCode weft_petsc_overlaps_sums(MPI_Comm comm, const weft_mat *mat, PetscBool *overlaps) {
  MPI_Comm machine = MPI_COMM_NULL;
  PetscMPIInt ranks = 0, neighbours = 0;
  const char *device = NULL;
  PetscFunctionBegin;
  PetscCallWeft(weft_context_get_info(mat->context, "device", &device));
  PetscCallMPI(MPI_Comm_size(comm, &ranks));
  PetscCallMPI(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine));
  PetscCallMPI(MPI_Comm_size(machine, &neighbours));
  PetscCallMPI(MPI_Comm_free(&machine));
  PetscMPIInt pays = neighbours < ranks && (mat->in_place || !strcmp(device, "cpu"));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &pays, 1, MPI_INT, MPI_MIN, comm));
  *overlaps = pays ? PETSC_TRUE : PETSC_FALSE;
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-mat_weft_overlap_sums", overlaps, NULL));
  PetscFunctionReturn(0);
}

// Makes the short vector, for the entries of `global` that any rank's local vector reaches. Each of those gets 1 + its
// index there.
static PetscErrorCode number_reached(Vec global, weft_mat_side *side) {
  PetscScalar *marks = NULL;
  PetscInt owned = 0, count = 0, first = 0, start = 0, *reached = NULL;
  VecType type = NULL;
  IS from = NULL, to = NULL;
  PetscFunctionBegin;
  PetscCall(VecSet(global, 0));
  PetscCall(VecSet(side->out, 1));
  PetscCall(VecScatterBegin(side->scatter, side->out, global, ADD_VALUES, SCATTER_REVERSE));
  PetscCall(VecScatterEnd(side->scatter, side->out, global, ADD_VALUES, SCATTER_REVERSE));
  PetscCall(VecGetLocalSize(global, &owned));
  PetscCall(VecGetOwnershipRange(global, &start, NULL));
  PetscCall(VecGetType(global, &type));
  PetscCall(PetscMalloc1(owned, &reached));
  PetscCall(VecGetArray(global, &marks));
  for (PetscInt i = 0; i < owned; i++)
    if (marks[i] > 0) reached[count++] = start + i;
  PetscCall(VecCreate(PetscObjectComm((PetscObject)global), &side->sums));
  PetscCall(VecSetSizes(side->sums, count, PETSC_DETERMINE));
  PetscCall(VecSetType(side->sums, type));
  PetscCall(VecGetOwnershipRange(side->sums, &first, NULL));
  for (PetscInt i = 0; i < count; i++) marks[reached[i] - start] = (PetscScalar)(1 + first + i);
  PetscCall(VecRestoreArray(global, &marks));
  PetscCall(ISCreateStride(PETSC_COMM_SELF, count, first, 1, &from));
  PetscCall(ISCreateGeneral(PETSC_COMM_SELF, count, reached, PETSC_OWN_POINTER, &to));
  PetscCall(VecScatterCreate(side->sums, from, global, to, &side->from_sums));
  PetscCall(ISDestroy(&from));
  PetscCall(ISDestroy(&to));
  PetscFunctionReturn(0);
}

PetscErrorCode weft_mat_set_up_sums(Vec global, weft_mat_side *side) {
  const PetscScalar *marks = NULL;
  PetscInt length = 0, *indices = NULL;
  PetscFunctionBegin;
  PetscCall(number_reached(global, side));
  PetscCall(VecScatterBegin(side->scatter, global, side->in, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecScatterEnd(side->scatter, global, side->in, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecGetLocalSize(side->in, &length));
  PetscCall(PetscMalloc1(length, &indices));
  PetscCall(VecGetArrayRead(side->in, &marks));
  for (PetscInt i = 0; i < length; i++) indices[i] = (PetscInt)marks[i] - 1;
  PetscCall(VecRestoreArrayRead(side->in, &marks));
  PetscCall(weft_petsc_create_scatter(side->sums, side->out, indices, &side->to_sums));
  PetscCall(PetscFree(indices));
  PetscFunctionReturn(0);
}
