// Chooses the preconditioner, and builds the levels of multigrid.
#include "preconditioner.h"

#include "solve/smoothing.h"

enum { MAX_LEVELS = 6 }; // the highest order halves five times

weft_status find_sparse_type(Mat shell, MatType *type) {
  VecType vectors = NULL;
  TRY_PETSC(MatGetVecType(shell, &vectors));
  *type = strstr(vectors, "cuda") ? MATAIJCUSPARSE : MATAIJ;
  return WEFT_OK;
}

// GAMG estimates eigenvalues by ten steps of CG without a norm. If the residual vanishes sooner, as on a tiny matrix,
// PETSc counts one step too many and reads its unset coefficients. With a norm CG stops in time, and the other settings
// let nothing else stop or fail it. Only options reach that solver.
weft_status guard_gamg_estimate(PC pc) {
  static const char *const settings[][2] = {{"norm_type", "preconditioned"},
                                            {"rtol", "1e-50"},
                                            {"atol", "0"},
                                            {"divtol", "1e300"},
                                            {"converged_maxits", "1"}};
  const char *prefix = NULL;
  PetscBool is_given = PETSC_FALSE;
  TRY_PETSC(PCGetOptionsPrefix(pc, &prefix));
  TRY_PETSC(PetscOptionsHasName(NULL, prefix, "-pc_gamg_esteig_ksp_type", &is_given));
  if (is_given) return WEFT_OK; // another method may lack that norm
  for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
    char name[256];
    (void)snprintf(name, sizeof name, "-%spc_gamg_esteig_ksp_%s", prefix ? prefix : "", settings[i][0]);
    TRY_PETSC(PetscOptionsHasName(NULL, NULL, name, &is_given));
    if (!is_given) TRY_PETSC(PetscOptionsSetValue(NULL, name, settings[i][1]));
    TRY_PETSC(PetscOptionsHasName(NULL, NULL, name, &is_given)); // once read, it stays out of -options_left
  }
  return WEFT_OK;
}

// A singular matrix becomes definite if one diagonal entry grows, and then still solves whatever has a solution.
static weft_status assemble(const krylov *solver, const level *at, Mat *assembled) {
  MatType type = NULL;
  Vec diagonal = NULL;
  PetscScalar *entries = NULL;
  TRY(find_sparse_type(at->A, &type));
  TRY_PETSC(MatConvert(at->A, type, MAT_INITIAL_MATRIX, assembled));
  if (solver->kind == DEFINITE) TRY_PETSC(MatSetOption(*assembled, MAT_SPD, PETSC_TRUE));
  if (!solver->singular) return WEFT_OK;
  TRY_PETSC(MatCreateVecs(*assembled, NULL, &diagonal));
  TRY_PETSC(MatGetDiagonal(*assembled, diagonal));
  TRY_PETSC(VecGetArray(diagonal, &entries));
  if (at->first == 0 && at->owned > 0) entries[0] *= 2;
  TRY_PETSC(VecRestoreArray(diagonal, &entries));
  TRY_PETSC(MatDiagonalSet(*assembled, diagonal, INSERT_VALUES));
  TRY_PETSC(VecDestroy(&diagonal));
  return WEFT_OK;
}

// A NULL type is the best there is for a level of order 1. A NULL A is the assembled matrix too.
static weft_status set_algebraic(const krylov *solver, const level *at, const char *type, Mat A, KSP ksp) {
  Mat assembled = NULL;
  PC pc = NULL;
  TRY(assemble(solver, at, &assembled));
  TRY_PETSC(KSPSetOperators(ksp, A ? A : assembled, assembled));
  TRY_PETSC(MatDestroy(&assembled));
  TRY_PETSC(KSPGetPC(ksp, &pc));
  if (solver->kind == DEFINITE) TRY(guard_gamg_estimate(pc));
  if (at->components > 1) return set_blocks(at, type ? type : PCGAMG, pc);
  if (!type && at->continuity != WEFT_H1) return set_auxiliary_spaces(solver, at, pc);
  if (!type) type = solver->kind == UNSYMMETRIC ? PCJACOBI : PCGAMG;
  TRY_PETSC(PCSetType(pc, type));
  if (solver->kind == UNSYMMETRIC) TRY_PETSC(PCJacobiSetType(pc, PC_JACOBI_ROWMAX));
  return WEFT_OK;
}

// Divides by the sizes, which are the diagonal only if A is definite.
static weft_status set_jacobi(Mat A, operator_kind kind, KSP ksp) {
  Mat diagonal = NULL;
  Vec sizes = NULL;
  PC pc = NULL;
  PetscInt n = 0;
  if (kind != DEFINITE) {
    TRY(find_sizes(A, kind, &sizes));
    TRY_PETSC(VecGetLocalSize(sizes, &n));
    TRY_PETSC(MatCreateAIJ(PETSC_COMM_WORLD, n, n, PETSC_DETERMINE, PETSC_DETERMINE, 1, NULL, 0, NULL, &diagonal));
    TRY_PETSC(MatDiagonalSet(diagonal, sizes, INSERT_VALUES));
    TRY_PETSC(VecDestroy(&sizes));
  }
  TRY_PETSC(KSPSetOperators(ksp, A, diagonal ? diagonal : A));
  TRY_PETSC(MatDestroy(&diagonal));
  TRY_PETSC(KSPGetPC(ksp, &pc));
  TRY_PETSC(PCSetType(pc, PCJACOBI));
  return WEFT_OK;
}

weft_status set_chebyshev(Mat A, KSP smoother) {
  TRY_PETSC(KSPSetType(smoother, KSPCHEBYSHEV));
  TRY_PETSC(KSPChebyshevEstEigSet(smoother, 0, WEFT_SMOOTHED_FROM, 0, WEFT_SMOOTHED_TO));
  TRY_PETSC(KSPSetTolerances(smoother, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT, WEFT_SMOOTHING_STEPS));
  return set_jacobi(A, DEFINITE, smoother);
}

// The same smoothers as those of `weft solve`.
static weft_status set_smoother(const krylov *solver, const level *at, KSP smoother) {
  if (at->continuity != WEFT_H1) return set_hiptmair(solver, at, smoother);
  if (solver->kind == DEFINITE) return set_chebyshev(at->A, smoother);
  TRY_PETSC(KSPSetType(smoother, KSPGMRES));
  TRY_PETSC(KSPSetTolerances(smoother, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT, WEFT_SMOOTHING_STEPS));
  return set_jacobi(at->A, solver->kind, smoother);
}

// The levels run from fine to coarse, and PETSc's the other way.
static weft_status set_multigrid(const krylov *solver, const level *levels, int count, PC pc) {
  const double coarse_reduction = 0.01;
  const PetscInt coarse_steps = 300;
  KSP ksp = NULL;
  TRY_PETSC(PCSetType(pc, PCMG));
  TRY_PETSC(PCMGSetLevels(pc, count, NULL));
  for (int i = 0; i + 1 < count; i++) {
    Mat prolongation = NULL;
    TRY(level_create_map(weft_space_create_transfer, &levels[i + 1], &levels[i], &prolongation));
    TRY_PETSC(PCMGSetInterpolation(pc, count - 1 - i, prolongation));
    TRY_PETSC(MatDestroy(&prolongation));
    TRY_PETSC(PCMGGetSmoother(pc, count - 1 - i, &ksp));
    TRY(set_smoother(solver, &levels[i], ksp));
  }
  TRY_PETSC(PCMGGetCoarseSolve(pc, &ksp));
  if (solver->kind == UNSYMMETRIC) {
    TRY_PETSC(KSPSetType(ksp, KSPGMRES));
    TRY_PETSC(KSPGMRESSetRestart(ksp, coarse_steps));
    TRY_PETSC(KSPSetTolerances(ksp, coarse_reduction, 0, PETSC_DEFAULT, coarse_steps));
  }
  return set_algebraic(solver, &levels[count - 1], NULL, NULL, ksp);
}

// Takes the problem's levels after the first `*count`, for as long as any unknown is free.
static weft_status coarsen(const krylov *solver, level levels[MAX_LEVELS], int *count) {
  int most = 0;
  TRY(get_problem_number(solver->problem, "levels", &most));
  for (; *count < most; ++*count) {
    level *at = &levels[*count];
    TRY(level_number(levels->context, solver->share, solver->problem, *count, at));
    if (!at->unknowns) break;
    TRY(level_create_matrix(at));
  }
  return WEFT_OK;
}

static weft_status set_cycle(const krylov *solver, Mat A, level levels[MAX_LEVELS], int *count) {
  PC pc = NULL;
  TRY_PETSC(KSPGetPC(solver->ksp, &pc));
  TRY(coarsen(solver, levels, count));
  if (*count > 1) return set_multigrid(solver, levels, *count, pc);
  TRY_PETSC(PetscOptionsClearValue(NULL, "-pc_type"));
  if (solver->kind == UNSYMMETRIC) return set_jacobi(A, solver->kind, solver->ksp);
  // Without a free unknown on the next level, one of a higher order is small.
  const bool has_auxiliary = levels->continuity == WEFT_H1 || solver->options->order == 1;
  return set_algebraic(solver, levels, has_auxiliary ? NULL : PCREDUNDANT, A, solver->ksp);
}

// The matrices outlive the coarser levels that they were made from.
static weft_status set_own_cycle(const krylov *solver, Mat A, const level *fine, int *count) {
  level levels[MAX_LEVELS] = {*fine};
  const weft_status status = set_cycle(solver, A, levels, count);
  for (int i = 1; i < MAX_LEVELS; i++) level_clear(&levels[i]);
  return status;
}

// MINRES needs a definite preconditioner, so an indefinite problem takes the cycle of its stand-in.
static weft_status set_stand_in(const krylov *solver, const level *fine, int *count) {
  krylov other = *solver;
  level at = {.A = NULL};
  Vec diagonal = NULL;
  other.kind = DEFINITE;
  TRY(weft_problem_create(fine->context, NULL, &other.problem));
  weft_status status = state_stand_in(solver->options, other.problem);
  if (!status) status = level_number(fine->context, solver->share, other.problem, 0, &at);
  if (!status) status = level_create_matrix(&at);
  if (!status) status = find_sizes(at.A, DEFINITE, &diagonal);
  if (!status) status = set_own_cycle(&other, fine->A, &at, count);
  (void)VecDestroy(&diagonal);
  level_clear(&at);
  weft_release(other.problem);
  return status;
}

weft_status set_preconditioner(const krylov *solver, const level *fine, int *levels) {
  static const char *const types[] = {[MULTIGRID] = PCMG, [JACOBI] = PCJACOBI, [UNPRECONDITIONED] = PCNONE};
  char asked[256] = "";
  PC pc = NULL;
  TRY_PETSC(PetscOptionsGetString(NULL, NULL, "-pc_type", asked, sizeof asked, NULL));
  const char *type = *asked ? asked : types[solver->options->preconditioner];
  if (!strcmp(type, PCMG))
    return solver->kind == INDEFINITE ? set_stand_in(solver, fine, levels)
                                      : set_own_cycle(solver, fine->A, fine, levels);
  if (!strcmp(type, PCJACOBI)) return set_jacobi(fine->A, solver->kind, solver->ksp);
  if (strcmp(type, PCNONE) != 0) return set_algebraic(solver, fine, type, fine->A, solver->ksp);
  TRY_PETSC(KSPGetPC(solver->ksp, &pc));
  TRY_PETSC(PCSetType(pc, type));
  return WEFT_OK;
}
