// A symmetric preconditioner of successive corrections in subspaces.
#include "preconditioner.h"

enum { MAX_SUBSPACES = 8 };

typedef struct {
  Mat P;
  KSP solver;
  Vec b, x;
} subspace;

typedef struct {
  int count;
  subspace at[MAX_SUBSPACES];
  Vec residual;
} subspaces;

static PetscErrorCode correct(const subspace *in, Vec residual, Vec z) {
  PetscFunctionBeginUser;
  if (in->P) PetscCall(MatMultTranspose(in->P, residual, in->b));
  PetscCall(KSPSolve(in->solver, in->P ? in->b : residual, in->x));
  PetscCall(in->P ? MatMultAdd(in->P, in->x, z, z) : VecAXPY(z, 1, in->x));
  PetscFunctionReturn(0);
}

static PetscErrorCode apply(PC pc, Vec r, Vec z) {
  subspaces *own = NULL;
  Mat A = NULL;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, &own));
  PetscCall(PCGetOperators(pc, NULL, &A));
  PetscCall(VecSet(z, 0));
  for (int step = 0; step < 2 * own->count - 1; step++) {
    if (step) PetscCall(MatResidual(A, r, z, own->residual));
    PetscCall(correct(&own->at[PetscMin(step, 2 * own->count - 2 - step)], step ? own->residual : r, z));
  }
  PetscFunctionReturn(0);
}

static PetscErrorCode set_up(PC pc) {
  subspaces *own = NULL;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, &own));
  for (int i = 0; i < own->count; i++) PetscCall(KSPSetUp(own->at[i].solver));
  PetscFunctionReturn(0);
}

static PetscErrorCode view(PC pc, PetscViewer viewer) {
  subspaces *own = NULL;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, &own));
  for (int i = 0; i < own->count; i++) PetscCall(KSPView(own->at[i].solver, viewer));
  PetscFunctionReturn(0);
}

static PetscErrorCode destroy(PC pc) {
  subspaces *own = NULL;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, &own));
  for (subspace *in = own->at; in < own->at + own->count; in++) {
    PetscCall(MatDestroy(&in->P));
    PetscCall(KSPDestroy(&in->solver));
    PetscCall(VecDestroy(&in->b));
    PetscCall(VecDestroy(&in->x));
  }
  PetscCall(VecDestroy(&own->residual));
  PetscCall(PetscFree(own));
  PetscFunctionReturn(0);
}

// Not MatPtAP: with cuSPARSE on one rank, that may keep the values of its symbolic phase, made from unset ones of A P.
weft_status project_matrix(Mat A, Mat P, Mat *B) {
  TRY_PETSC(MatProductCreate(A, P, NULL, B));
  TRY_PETSC(MatProductSetType(*B, MATPRODUCT_PtAP));
  TRY_PETSC(MatProductSetFromOptions(*B));
  TRY_PETSC(MatProductSymbolic(*B));
  TRY_PETSC(MatProductNumeric(*B));
  TRY_PETSC(MatProductClear(*B));
  return WEFT_OK;
}

weft_status set_subspaces(PC pc, const char *name) {
  subspaces *own = NULL;
  Mat A = NULL;
  TRY_PETSC(PetscNew(&own));
  TRY_PETSC(PCSetType(pc, PCSHELL));
  TRY_PETSC(PCShellSetName(pc, name));
  TRY_PETSC(PCShellSetContext(pc, own));
  TRY_PETSC(PCShellSetApply(pc, apply));
  TRY_PETSC(PCShellSetSetUp(pc, set_up));
  TRY_PETSC(PCShellSetView(pc, view));
  TRY_PETSC(PCShellSetDestroy(pc, destroy));
  TRY_PETSC(PCGetOperators(pc, NULL, &A));
  TRY_PETSC(MatCreateVecs(A, NULL, &own->residual));
  return WEFT_OK;
}

weft_status add_subspace(PC pc, Mat P, KSP *solver) {
  subspaces *own = NULL;
  Mat A = NULL;
  TRY_PETSC(PCShellGetContext(pc, &own));
  TRY_PETSC(PCGetOperators(pc, NULL, &A));
  subspace *in = &own->at[own->count++];
  in->P = P;
  TRY_PETSC(MatCreateVecs(P ? P : A, &in->x, NULL));
  TRY_PETSC(VecDuplicate(in->x, &in->b));
  TRY_PETSC(KSPCreate(PETSC_COMM_WORLD, &in->solver));
  TRY_PETSC(KSPSetType(in->solver, KSPPREONLY));
  *solver = in->solver;
  return WEFT_OK;
}
