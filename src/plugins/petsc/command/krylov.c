// Chooses the Krylov method, and describes the solver.
#include "preconditioner.h"

operator_kind find_method(const char *name) {
  static const char *const names[KINDS] = {[DEFINITE] = "cg", [INDEFINITE] = "minres", [UNSYMMETRIC] = "gmres"};
  int kind = 0;
  while (kind < KINDS && (!name || strcmp(name, names[kind]) != 0)) kind++;
  return (operator_kind)kind;
}

weft_status check_solver_options(const solve_options *o) {
  if (!o->solver || !strcmp(o->solver, "auto") || find_method(o->solver) < KINDS) return WEFT_OK;
  return FAIL(WEFT_ERROR_ARGUMENT, "--solver: '%s' is not auto, cg, minres or gmres", o->solver);
}

// GMRES keeps as many directions as that of `weft solve`, for the rank that has most unknowns.
static weft_status set_method(const krylov *solver, const level *fine) {
  static const char *const types[KINDS] = {[DEFINITE] = KSPCG, [INDEFINITE] = KSPMINRES, [UNSYMMETRIC] = KSPFGMRES};
  const solve_options *o = solver->options;
  const operator_kind asked = find_method(o->solver), method = asked < KINDS ? asked : solver->kind;
  const int64_t directions = (512 << 20) / (int64_t)sizeof(double) / count_over_ranks(fine->owned, MPI_MAX);
  if (solver->kind == UNSYMMETRIC && method != UNSYMMETRIC)
    return FAIL(WEFT_ERROR_CONVERGENCE, "the operator is not symmetric, and needs gmres");
  TRY_PETSC(KSPSetType(solver->ksp, types[method]));
  TRY_PETSC(KSPGMRESSetRestart(solver->ksp, (PetscInt)PetscClipInterval(directions, 63, 1000)));
  TRY_PETSC(KSPGMRESSetCGSRefinementType(solver->ksp, KSP_GMRES_CGS_REFINE_IFNEEDED));
  TRY_PETSC(KSPSetNormType(solver->ksp, method == INDEFINITE ? KSP_NORM_PRECONDITIONED : KSP_NORM_UNPRECONDITIONED));
  TRY_PETSC(KSPSetTolerances(solver->ksp, fmin(o->tolerance, nextafter(1, 0)), o->absolute_tolerance, PETSC_MAX_REAL,
                             o->max_iterations));
  return WEFT_OK;
}

static weft_status set_constant_null_space(Mat A) {
  MatNullSpace constants = NULL;
  TRY_PETSC(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &constants));
  TRY_PETSC(MatSetNullSpace(A, constants));
  TRY_PETSC(MatNullSpaceDestroy(&constants));
  return WEFT_OK;
}

static weft_status name_preconditioner(PC pc, const char **name) {
  TRY_PETSC(PCGetType(pc, name));
  if (!strcmp(*name, PCSHELL)) TRY_PETSC(PCShellGetName(pc, name));
  return WEFT_OK;
}

// Names the parts of the preconditioner by PETSc's types, which its options may have changed.
static weft_status describe_preconditioner(KSP ksp, solve_result *result) {
  PC pc = NULL, part = NULL;
  PCType type = NULL;
  Mat matrix = NULL;
  PetscInt number = 0;
  TRY_PETSC(KSPGetPC(ksp, &pc));
  if (result->levels > 1) {
    TRY_PETSC(PCMGGetSmoother(pc, result->levels - 1, &ksp));
    TRY_PETSC(KSPGetTolerances(ksp, NULL, NULL, NULL, &number));
    TRY_PETSC(KSPGetPC(ksp, &part));
    TRY(name_preconditioner(part, &result->smoother));
    result->smoothing_steps = (int)number;
    result->cycle_precision = "double";
    TRY_PETSC(PCMGGetCoarseSolve(pc, &ksp));
    TRY_PETSC(KSPGetPC(ksp, &pc));
  }
  TRY(name_preconditioner(pc, &type));
  if (result->levels == 1 && (!strcmp(type, PCJACOBI) || !strcmp(type, PCNONE))) return WEFT_OK;
  TRY_PETSC(PCGetOperators(pc, NULL, &matrix));
  TRY_PETSC(MatGetSize(matrix, &number, NULL));
  result->coarse = type;
  result->coarse_dofs = (int)number;
  return WEFT_OK;
}

weft_status krylov_prepare(krylov *solver, const level *fine, solve_result *result) {
  result->levels = 1;
  result->solver = KSPCG;
  result->coarse = result->smoother = result->cycle_precision = "none";
  if (!fine->unknowns) return WEFT_OK;
  if (solver->kind != UNSYMMETRIC) TRY_PETSC(MatSetOption(fine->A, MAT_SYMMETRIC, PETSC_TRUE));
  TRY(find_scales(solver, fine));
  if (solver->singular) TRY(set_constant_null_space(fine->A));
  TRY_PETSC(KSPCreate(PETSC_COMM_WORLD, &solver->ksp));
  TRY_PETSC(KSPSetOperators(solver->ksp, fine->A, fine->A));
  TRY(set_method(solver, fine));
  TRY(set_preconditioner(solver, fine, &result->levels));
  TRY_PETSC(KSPSetFromOptions(solver->ksp));
  TRY_PETSC(KSPGetType(solver->ksp, &result->solver));
  TRY_PETSC(KSPSetUp(solver->ksp));
  return describe_preconditioner(solver->ksp, result);
}

void krylov_clear(krylov *solver) {
  (void)KSPDestroy(&solver->ksp);
  (void)VecDestroy(&solver->sizes);
  (void)VecDestroy(&solver->units);
  for (int c = 0; c < solver->means; c++) (void)VecDestroy(&solver->constants[c]);
}
