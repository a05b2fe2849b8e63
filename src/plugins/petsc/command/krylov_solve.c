// Runs PETSc's solver under the verdict of `weft solve`. Each pass solves for a correction, which suits every KSP.
#include "krylov.h"

#include "cli/report.h"

// ROOTS are those of the inverse sizes.
enum { ROOTS, RESIDUAL, CORRECTION, CURRENT, EARLIER, SCRATCH, VECTORS };

typedef struct {
  const krylov *solver;
  Mat A;
  Vec b, x, *vectors;
  PetscInt unknowns, iterations, max_iterations;
  PetscReal largest_weight, largest_unit;
  double norm_unit; // turns the KSP's own norm into a residual
  weft_verdict verdict;
  bool ended;
} judged_solve;

// The norm of a solution or an error. It goes by way of the largest entry, so that no square leaves the range. It
// overwrites v.
static PetscErrorCode consume_norm(const judged_solve *run, Vec v, double *norm) {
  PetscReal largest = 0, scaled = 0;
  PetscFunctionBeginUser;
  if (run->solver->units) PetscCall(VecPointwiseMult(v, v, run->solver->units));
  PetscCall(VecNorm(v, NORM_INFINITY, &largest));
  if (isnormal(largest)) PetscCall(VecScale(v, 1 / largest));
  PetscCall(VecNorm(v, NORM_2, &scaled));
  *norm = largest * scaled;
  PetscFunctionReturn(0);
}

static PetscErrorCode remove_means(const krylov *solver, Vec v) {
  PetscFunctionBeginUser;
  for (int c = 0; c < solver->means; c++) {
    PetscScalar share = 0;
    PetscCall(VecDot(v, solver->constants[c], &share));
    PetscCall(VecAXPY(v, -share, solver->constants[c]));
  }
  PetscFunctionReturn(0);
}

// Gauges x by its true residual, which may be the scratch vector.
static PetscErrorCode take_gauge(const judged_solve *run, Vec x, Vec residual, weft_gauge *gauge) {
  Vec scratch = run->vectors[SCRATCH];
  PetscFunctionBeginUser;
  if (run->solver->singular) PetscCall(remove_means(run->solver, residual));
  PetscCall(VecNorm(residual, NORM_2, &gauge->residual));
  PetscCall(VecPointwiseMult(scratch, residual, run->vectors[ROOTS]));
  PetscCall(VecNorm(scratch, NORM_2, &gauge->weighted));
  PetscCall(VecPointwiseMult(scratch, scratch, run->vectors[ROOTS]));
  PetscCall(consume_norm(run, scratch, &gauge->scaled));
  PetscCall(VecCopy(x, scratch));
  PetscCall(consume_norm(run, scratch, &gauge->size));
  PetscCall(VecCopy(x, scratch));
  PetscCall(remove_means(run->solver, scratch));
  PetscCall(consume_norm(run, scratch, &gauge->spread));
  PetscCall(VecAXPY(run->vectors[EARLIER], -1, x));
  PetscCall(consume_norm(run, run->vectors[EARLIER], &gauge->change));
  PetscCall(VecCopy(x, run->vectors[EARLIER]));
  PetscFunctionReturn(0);
}

// PETSc gives only the norm of the recurrence's residual, which bounds the scaled one once rounding hides that.
static PetscErrorCode pause_at(judged_solve *run, Vec x, double residual) {
  weft_gauge now = {0};
  PetscFunctionBeginUser;
  PetscCall(MatResidual(run->A, run->b, x, run->vectors[SCRATCH]));
  PetscCall(take_gauge(run, x, run->vectors[SCRATCH], &now));
  now.residual = residual;
  now.scaled = fmin(now.scaled, run->largest_unit * run->largest_weight * residual);
  now.weighted = fmin(now.weighted, sqrt(run->largest_weight) * residual);
  run->ended = weft_verdict_ends_pass(&run->verdict, now);
  PetscFunctionReturn(0);
}

static PetscErrorCode test_convergence(KSP ksp, PetscInt iteration, PetscReal norm, KSPConvergedReason *reason,
                                       void *data) {
  judged_solve *run = data;
  const bool exhausted = run->iterations + iteration >= run->max_iterations;
  PetscFunctionBeginUser;
  if (iteration == 0) run->norm_unit = norm > 0 ? run->verdict.start.residual / norm : 1;
  *reason = isfinite(norm) ? KSP_CONVERGED_ITERATING : KSP_DIVERGED_NANORINF;
  if (*reason || (run->norm_unit * norm > run->verdict.target && !exhausted)) PetscFunctionReturn(0);
  PetscCall(KSPBuildSolution(ksp, run->vectors[CURRENT], NULL));
  PetscCall(VecAXPY(run->vectors[CURRENT], 1, run->x));
  PetscCall(pause_at(run, run->vectors[CURRENT], run->norm_unit * norm));
  if (run->ended) *reason = KSP_CONVERGED_RTOL;
  else if (exhausted) *reason = KSP_DIVERGED_ITS;
  PetscFunctionReturn(0);
}

static weft_status begin(judged_solve *run, double load) {
  KSP ksp = run->solver->ksp;
  Vec weights = run->vectors[ROOTS];
  weft_tolerances tolerances = {0};
  weft_gauge guess = {0};
  KSPNormType norm = KSP_NORM_NONE;
  PetscBool is_cg = PETSC_FALSE;
  PetscScalar weight_sum = 0, diagonal_sum = 0;
  TRY_PETSC(KSPGetTolerances(ksp, &tolerances.relative, &tolerances.absolute, NULL, &run->max_iterations));
  TRY_PETSC(KSPGetNormType(ksp, &norm));
  if (norm != KSP_NORM_NONE) TRY_PETSC(KSPSetConvergenceTest(ksp, test_convergence, run, NULL));
  TRY_PETSC(PetscObjectTypeCompare((PetscObject)ksp, KSPCG, &is_cg));
  TRY_PETSC(VecGetSize(run->b, &run->unknowns));
  TRY_PETSC(VecCopy(run->solver->sizes, weights));
  TRY_PETSC(VecSum(weights, &diagonal_sum));
  TRY_PETSC(VecReciprocal(weights));
  TRY_PETSC(VecSum(weights, &weight_sum));
  TRY_PETSC(VecMax(weights, NULL, &run->largest_weight));
  if (run->solver->units) TRY_PETSC(VecMax(run->solver->units, NULL, &run->largest_unit));
  TRY_PETSC(VecSqrtAbs(weights));
  TRY_PETSC(VecSet(run->x, 0));
  TRY_PETSC(VecSet(run->vectors[EARLIER], 0));
  TRY_PETSC(VecCopy(run->b, run->vectors[RESIDUAL]));
  TRY_PETSC(take_gauge(run, run->x, run->vectors[RESIDUAL], &guess));
  weft_scales scales = run->solver->scales;
  scales.load = load;
  scales.cold_residual = guess.residual;
  scales.fixed_size = run->solver->fixed_size;
  scales.unknowns = run->unknowns;
  scales.weight_sum = weight_sum;
  scales.diagonal_sum = diagonal_sum;
  scales.stalls_at_rounding = run->solver->singular || !is_cg;
  run->verdict = weft_verdict_begin(tolerances, scales, guess);
  return WEFT_OK;
}

// Leaves `ended` false if the iterations run out.
static weft_status run_pass(judged_solve *run) {
  KSP ksp = run->solver->ksp;
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  const char *words = NULL;
  PetscInt iterations = 0;
  run->ended = false;
  TRY_PETSC(VecSet(run->vectors[CORRECTION], 0));
  TRY_PETSC(KSPSolve(ksp, run->vectors[RESIDUAL], run->vectors[CORRECTION]));
  TRY_PETSC(KSPGetConvergedReason(ksp, &reason));
  TRY_PETSC(KSPGetConvergedReasonString(ksp, &words));
  TRY_PETSC(KSPGetIterationNumber(ksp, &iterations));
  TRY_PETSC(VecAXPY(run->x, 1, run->vectors[CORRECTION]));
  run->iterations += iterations;
  if (reason < 0 && reason != KSP_DIVERGED_ITS)
    return FAIL(WEFT_ERROR_CONVERGENCE, "no convergence: the iteration broke down after %lld steps (PETSc: %s)",
                (long long)run->iterations, words);
  // A solver that ends by itself, as a direct one does, claims a residual of 0.
  if (reason > 0 && !run->ended) TRY_PETSC(pause_at(run, run->x, 0));
  return WEFT_OK;
}

static weft_status run_passes(judged_solve *run, double load) {
  weft_verdict *verdict = &run->verdict;
  bool stands = false;
  TRY(begin(run, load));
  for (weft_ruling ruling = WEFT_REFINE; ruling == WEFT_REFINE;) {
    weft_gauge truth;
    TRY(run_pass(run));
    if (!run->ended) {
      stands = weft_verdict_survives_cut_off(verdict, run->iterations);
      break;
    }
    TRY(run->solver->review(run->solver->user, run->x, run->vectors[RESIDUAL], &truth.energy));
    TRY_PETSC(take_gauge(run, run->x, run->vectors[RESIDUAL], &truth));
    ruling = weft_verdict_review(verdict, truth);
    stands = ruling == WEFT_SETTLED;
  }
  if (!stands)
    return FAIL(WEFT_ERROR_CONVERGENCE, "%s%s", verdict->message, run->ended ? "" : " (PETSc: DIVERGED_ITS)");
  if (*verdict->message && this_rank() == 0) warn("%s", verdict->message);
  return WEFT_OK;
}

weft_status krylov_solve(const krylov *solver, Vec b, double load, Vec x, solve_result *result) {
  judged_solve run = {solver, .b = b, .x = x, .largest_unit = 1};
  PetscReal largest = 0;
  if (!solver->ksp) return WEFT_OK;
  TRY_PETSC(VecNorm(b, NORM_INFINITY, &largest));
  if (largest > 0 && largest < 1e-120)
    return FAIL(WEFT_ERROR_CONVERGENCE, "the data are too small to square; rescale them");
  TRY_PETSC(KSPGetOperators(solver->ksp, &run.A, NULL));
  TRY_PETSC(VecDuplicateVecs(b, VECTORS, &run.vectors));
  const weft_status status = run_passes(&run, load);
  TRY_PETSC(VecDestroyVecs(VECTORS, &run.vectors));
  result->iterations = run.iterations;
  result->residual = run.verdict.accuracy.residual;
  result->scaled_residual = run.verdict.accuracy.scaled_residual;
  result->true_residual = run.verdict.accuracy.true_residual;
  result->rounding_error = run.verdict.accuracy.rounding_error;
  return status;
}
