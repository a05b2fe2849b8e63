// What a matrix holds, through duplicates, copies and sums, until it is destroyed. Each has a context of its own, with
// references to the operators and scatters that it shares.
#include "plugin.h"

static PetscErrorCode retain_side(const weft_mat_side *side) {
  PetscFunctionBegin;
  PetscCall(PetscObjectReference((PetscObject)side->map));
  PetscCall(PetscObjectReference((PetscObject)side->scatter));
  PetscCall(PetscObjectReference((PetscObject)side->in));
  PetscCall(PetscObjectReference((PetscObject)side->out));
  PetscCall(PetscObjectReference((PetscObject)side->sums));
  PetscCall(PetscObjectReference((PetscObject)side->to_sums));
  PetscCall(PetscObjectReference((PetscObject)side->from_sums));
  PetscFunctionReturn(0);
}

static PetscErrorCode clear_side(weft_mat_side *side) {
  PetscFunctionBegin;
  PetscCall(ISLocalToGlobalMappingDestroy(&side->map));
  PetscCall(VecScatterDestroy(&side->scatter));
  PetscCall(VecDestroy(&side->in));
  PetscCall(VecDestroy(&side->out));
  PetscCall(VecDestroy(&side->sums));
  PetscCall(VecScatterDestroy(&side->to_sums));
  PetscCall(VecScatterDestroy(&side->from_sums));
  PetscFunctionReturn(0);
}

// From 3.23, PETSc passes the context's address.
#if PETSC_VERSION_GE(3, 23, 0) && PETSC_VERSION_LT(3, 25, 0)
static PetscErrorCode destroy(void **context) {
#else
static PetscErrorCode destroy(void *context) {
#endif
  weft_mat *mat = PETSC_VERSION_GE(3, 23, 0) ? *(void **)context : context;
  PetscFunctionBegin;
  PetscCall(weft_mat_unwatch(mat));
  PetscCall(clear_side(&mat->rows));
  PetscCall(clear_side(&mat->columns));
  weft_release(mat->local);
  weft_release(mat->interior);
  weft_release(mat->context);
  PetscCall(PetscFree(mat));
  PetscFunctionReturn(0);
}

// Replaces the shell's context by one like `model`.
static PetscErrorCode attach(Mat A, const weft_mat *model) {
  weft_mat *mat = NULL;
  PetscFunctionBegin;
  PetscCall(PetscNew(&mat));
  *mat = *model;
  mat->owner = A;
  mat->watched = NULL;
  weft_retain(mat->context);
  weft_retain(mat->local);
  weft_retain(mat->interior);
  PetscCall(retain_side(&mat->rows));
  PetscCall(retain_side(&mat->columns));
  PetscCall(MatShellSetContext(A, mat));
  PetscCall(MatShellSetContextDestroy(A, destroy));
  PetscFunctionReturn(0);
}

// PETSc calls this before it gives B the scaling, shifts and zeroed rows of A.
static PetscErrorCode copy(Mat A, Mat B, MatStructure structure) {
  weft_mat *from = NULL, *to = NULL;
  PetscInt sizes[2][2];
  PetscFunctionBegin;
  (void)structure;
  PetscCall(MatGetLocalSize(A, &sizes[0][0], &sizes[0][1]));
  PetscCall(MatGetLocalSize(B, &sizes[1][0], &sizes[1][1]));
  PetscMPIInt same = sizes[0][0] == sizes[1][0] && sizes[0][1] == sizes[1][1];
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &same, 1, MPI_INT, MPI_MIN, PetscObjectComm((PetscObject)A)));
  PetscCheck(same, PetscObjectComm((PetscObject)A), PETSC_ERR_ARG_SIZ,
             "A Weft matrix can be copied only to one with the same local sizes");
  PetscCall(MatShellGetContext(A, &from));
  PetscCall(attach(B, from));
  PetscCall(MatShellGetContext(B, &to));
  PetscCall(weft_mat_watch_like(to, from));
  // B would otherwise keep its own zeroed rows.
  PetscCall(MatAssemblyBegin(B, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(B, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(0);
}

static PetscErrorCode duplicate(Mat A, MatDuplicateOption option, Mat *B) {
  weft_mat *mat = NULL;
  PetscInt m = 0, n = 0;
  PetscFunctionBegin;
  PetscCall(MatShellGetContext(A, &mat));
  PetscCall(MatGetLocalSize(A, &m, &n));
  weft_mat blank = *mat;
  blank.zero = PETSC_TRUE;
  PetscCall(weft_mat_create_shell(PetscObjectComm((PetscObject)A), m, n, &blank, B));
  if (option == MAT_COPY_VALUES) PetscCall(MatCopy(A, *B, SAME_NONZERO_PATTERN));
  PetscFunctionReturn(0);
}

// A shell keeps X, and fails once X's state has risen, as an update makes it. So Y gets a duplicate whose state stays,
// and watches the operators itself.
static PetscErrorCode add(Mat Y, PetscScalar a, Mat X, MatStructure structure) {
  weft_mat *sum = NULL, *term = NULL;
  void (*duplicates)(void) = NULL;
  Mat kept = NULL;
  PetscFunctionBegin;
  PetscCall(MatShellGetContext(Y, &sum));
  PetscCall(MatGetOperation(X, MATOP_DUPLICATE, &duplicates));
  if (duplicates != (void (*)(void))duplicate) {
    PetscCall(sum->shell_add(Y, a, X, structure));
    PetscFunctionReturn(0);
  }
  PetscCall(MatDuplicate(X, MAT_COPY_VALUES, &kept));
  PetscCall(MatShellGetContext(kept, &term));
  PetscCall(weft_mat_watch_like(sum, term));
  PetscCall(weft_mat_unwatch(term));
  PetscCall(sum->shell_add(Y, a, kept, structure));
  PetscCall(MatDestroy(&kept));
  PetscFunctionReturn(0);
}

PetscErrorCode weft_mat_hold(Mat A, const weft_mat *model) {
  weft_mat held = *model;
  void (*shell_add)(void) = NULL;
  PetscFunctionBegin;
  PetscCall(MatGetOperation(A, MATOP_AXPY, &shell_add));
  held.shell_add = (PetscErrorCode(*)(Mat, PetscScalar, Mat, MatStructure))shell_add;
  PetscCall(attach(A, &held));
  PetscCall(MatShellSetOperation(A, MATOP_COPY, (void (*)(void))copy));
  PetscCall(MatShellSetOperation(A, MATOP_DUPLICATE, (void (*)(void))duplicate));
  PetscCall(MatSetOperation(A, MATOP_AXPY, (void (*)(void))add));
  PetscFunctionReturn(0);
}
