// Hiptmair's smoother for vector elements: Jacobi on the unknowns and on their potentials, z = W r + G V G' r.
#include "preconditioner.h"

#include "cli/report.h"
#include "solve/smoothing.h"

typedef struct {
  Mat G;
  Vec W, V, potential;
} hiptmair;

static PetscErrorCode apply(PC pc, Vec r, Vec z) {
  hiptmair *own = NULL;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, &own));
  PetscCall(MatMultTranspose(own->G, r, own->potential));
  PetscCall(VecPointwiseMult(own->potential, own->potential, own->V));
  PetscCall(VecPointwiseMult(z, own->W, r));
  PetscCall(MatMultAdd(own->G, own->potential, z, z));
  PetscFunctionReturn(0);
}

static void clear(hiptmair *own) {
  (void)MatDestroy(&own->G);
  (void)VecDestroy(&own->W);
  (void)VecDestroy(&own->V);
  (void)VecDestroy(&own->potential);
}

static PetscErrorCode destroy(PC pc) {
  hiptmair *own = NULL;
  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, &own));
  clear(own);
  PetscCall(PetscFree(own));
  PetscFunctionReturn(0);
}

// Leaves the diagonal in V. `has_gaps` and `scales` may both be NULL.
static weft_status find_potentials(const krylov *solver, const level *at, hiptmair *own, bool *has_gaps,
                                   weft_scales *scales) {
  potentials made = {.derivative = NULL};
  weft_status status = potentials_create(solver, at, &made);
  if (!status) status = petsc_status(MatCreateVecs(made.derivative, &own->V, NULL));
  if (!status) status = potentials_find_diagonal(solver, &made, own->V);
  if (!status && has_gaps) status = potentials_find_gaps(&made, has_gaps);
  if (!status && scales) status = find_softness(&made.at, scales);
  own->G = made.derivative;
  level_clear(&made.at);
  TRY(status);
  TRY_PETSC(VecDuplicate(own->V, &own->potential));
  return WEFT_OK;
}

static weft_status shake(Vec weights, Vec v) {
  Vec roots = NULL;
  TRY_PETSC(VecDuplicate(weights, &roots));
  TRY_PETSC(VecCopy(weights, roots));
  TRY_PETSC(VecSqrtAbs(roots));
  TRY(fill_with_noise(v));
  // On a GPU, PETSc loses the host's values of a second factor that is also the result.
  TRY_PETSC(VecPointwiseMult(v, v, roots));
  TRY_PETSC(VecDestroy(&roots));
  return WEFT_OK;
}

// PETSc's own estimate starts from plain noise, of which the smoother would make almost nothing but derivatives.
static weft_status estimate_largest(const hiptmair *own, Mat A, PC pc, PetscReal *largest) {
  const PetscInt steps = 12;
  KSP lanczos = NULL;
  Vec x = NULL, b = NULL;
  PetscReal least = 0;
  TRY_PETSC(MatCreateVecs(A, &x, &b));
  TRY(shake(own->W, x));
  TRY(shake(own->V, own->potential));
  TRY_PETSC(MatMultAdd(own->G, own->potential, x, x));
  TRY_PETSC(MatMult(A, x, b));
  TRY_PETSC(KSPCreate(PETSC_COMM_WORLD, &lanczos));
  TRY_PETSC(KSPSetType(lanczos, KSPCG));
  TRY_PETSC(KSPSetPC(lanczos, pc));
  TRY_PETSC(KSPSetNormType(lanczos, KSP_NORM_NATURAL));
  TRY_PETSC(KSPSetTolerances(lanczos, 1e-10, 0, PETSC_DEFAULT, steps));
  TRY_PETSC(KSPSetComputeSingularValues(lanczos, PETSC_TRUE));
  TRY_PETSC(KSPSolve(lanczos, b, x));
  TRY_PETSC(KSPComputeExtremeSingularValues(lanczos, largest, &least));
  TRY_PETSC(KSPDestroy(&lanczos));
  TRY_PETSC(VecDestroy(&x));
  TRY_PETSC(VecDestroy(&b));
  return WEFT_OK;
}

weft_status set_hiptmair(const krylov *solver, const level *at, KSP smoother) {
  const PetscInt steps = 6;
  const double smoothed_from = 0.02;
  hiptmair *own = NULL;
  PC pc = NULL;
  PetscReal largest = 0;
  TRY_PETSC(KSPSetOperators(smoother, at->A, at->A));
  TRY_PETSC(KSPGetPC(smoother, &pc));
  TRY_PETSC(PetscNew(&own));
  TRY_PETSC(PCSetType(pc, PCSHELL));
  TRY_PETSC(PCShellSetName(pc, "hiptmair"));
  TRY_PETSC(PCShellSetContext(pc, own));
  TRY_PETSC(PCShellSetApply(pc, apply));
  TRY_PETSC(PCShellSetDestroy(pc, destroy));
  TRY(find_potentials(solver, at, own, NULL, NULL));
  TRY(find_sizes(at->A, DEFINITE, &own->W));
  TRY_PETSC(VecReciprocal(own->V));
  TRY_PETSC(VecReciprocal(own->W));
  TRY(estimate_largest(own, at->A, pc, &largest));
  TRY_PETSC(KSPSetType(smoother, KSPCHEBYSHEV));
  TRY_PETSC(KSPChebyshevSetEigenvalues(smoother, WEFT_SMOOTHED_TO * largest, smoothed_from * largest));
  TRY_PETSC(KSPSetTolerances(smoother, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT, steps));
  return WEFT_OK;
}

// The smoother's answer to noise lies mostly where the mass is least. The field takes the place of W.
static weft_status press(const krylov *solver, const level *at, hiptmair *own, Vec *force, weft_scales *scales) {
  const double least_stiffness = 1e-14; // beside the diagonal
  const bool has_curl = at->continuity == WEFT_HCURL;
  PetscReal least = 0, size = 0, held = 0, terms = 0;
  bool has_gaps = false;
  TRY(find_potentials(solver, at, own, &has_gaps, scales));
  TRY_PETSC(VecMin(own->V, NULL, &least));
  if (!(least > 0))
    return FAIL(WEFT_ERROR_ARGUMENT,
                "the problem is singular: where there is no --reaction, any %s can be added to u; give all cells one",
                has_curl ? "gradient" : "curl");
  if (has_gaps && this_rank() == 0)
    warn("--reaction is 0 in part of a cell, so the problem may be singular, and u wrong by a %s",
         has_curl ? "gradient" : "curl");
  TRY_PETSC(MatCreateVecs(at->A, &own->W, force));
  TRY(fill_with_noise(own->W));
  TRY_PETSC(MatMultTranspose(own->G, own->W, own->potential));
  TRY_PETSC(VecPointwiseDivide(own->potential, own->potential, own->V));
  TRY_PETSC(MatMult(own->G, own->potential, own->W));
  TRY_PETSC(VecPointwiseMult(*force, solver->units, own->W));
  TRY_PETSC(VecNorm(*force, NORM_2, &size));
  TRY_PETSC(MatMult(at->A, own->W, *force));
  TRY_PETSC(VecNorm(*force, NORM_2, &held));
  TRY_PETSC(VecPointwiseMult(*force, solver->sizes, own->W));
  TRY_PETSC(VecNorm(*force, NORM_2, &terms));
  scales->least_potential = least;
  scales->level_stiffness = size > 0 ? held / size : 0;
  if (!(held < least_stiffness * terms)) return WEFT_OK;
  return FAIL(WEFT_ERROR_CONVERGENCE,
              "the operator is too nearly singular for double precision: rounding loses the reaction beside the "
              "diffusion, so nothing holds a field without a %s; take a larger reaction",
              has_curl ? "curl" : "divergence");
}

weft_status find_potential_scales(const krylov *solver, const level *at, weft_scales *scales) {
  hiptmair own = {.G = NULL};
  Vec force = NULL;
  const weft_status status = press(solver, at, &own, &force, scales);
  (void)VecDestroy(&force);
  clear(&own);
  return status;
}
