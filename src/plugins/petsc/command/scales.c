// The sizes of an operator's rows, and how firmly it holds its softest modes.
#include "preconditioner.h"

weft_status fill_with_noise(Vec v) {
  static unsigned long calls;
  PetscRandom source = NULL;
  TRY_PETSC(PetscRandomCreate(PETSC_COMM_WORLD, &source));
  TRY_PETSC(PetscRandomSetType(source, PETSCRANDER48));
  TRY_PETSC(PetscRandomSetInterval(source, -sqrt(3), sqrt(3)));
  TRY_PETSC(
      PetscRandomSetSeed(source, 2654435761UL * (++calls * (unsigned long)rank_count() + (unsigned long)this_rank())));
  TRY_PETSC(PetscRandomSeed(source));
  TRY_PETSC(VecSetRandom(v, source));
  TRY_PETSC(PetscRandomDestroy(&source));
  return WEFT_OK;
}

// Products with noise estimate the norms of the rows. An empty row gets the size 1.
static weft_status bound_by_rows(Mat A, Vec sizes) {
  enum { NOISE, PRODUCT, SQUARES, VECTORS, SAMPLES = 8 };
  Vec *v = NULL;
  PetscScalar *entries = NULL;
  PetscInt n = 0;
  TRY_PETSC(VecDuplicateVecs(sizes, VECTORS, &v));
  TRY_PETSC(VecSet(v[SQUARES], 0));
  for (int sample = 0; sample < SAMPLES; sample++) {
    TRY(fill_with_noise(v[NOISE]));
    TRY_PETSC(MatMult(A, v[NOISE], v[PRODUCT]));
    TRY_PETSC(VecPointwiseMult(v[PRODUCT], v[PRODUCT], v[PRODUCT]));
    TRY_PETSC(VecAXPY(v[SQUARES], 0.25 / SAMPLES, v[PRODUCT]));
  }
  TRY_PETSC(VecSqrtAbs(v[SQUARES]));
  TRY_PETSC(VecPointwiseMaxAbs(sizes, sizes, v[SQUARES]));
  TRY_PETSC(VecDestroyVecs(VECTORS, &v));
  TRY_PETSC(VecGetLocalSize(sizes, &n));
  TRY_PETSC(VecGetArray(sizes, &entries));
  for (PetscInt i = 0; i < n; i++) entries[i] += entries[i] == 0;
  TRY_PETSC(VecRestoreArray(sizes, &entries));
  return WEFT_OK;
}

// PETSc's conjugate gradients would not notice an operator that is negative throughout.
weft_status find_sizes(Mat A, operator_kind kind, Vec *sizes) {
  PetscReal least = 0;
  TRY_PETSC(MatCreateVecs(A, NULL, sizes));
  TRY_PETSC(MatGetDiagonal(A, *sizes));
  if (kind != DEFINITE) return bound_by_rows(A, *sizes);
  TRY_PETSC(VecMin(*sizes, NULL, &least));
  if (least > 0) return WEFT_OK;
  return FAIL(WEFT_ERROR_CONVERGENCE, "the operator is not positive definite: a diagonal entry is %g", least);
}

static weft_status add_constant(krylov *solver, const level *fine, Vec *constant) {
  Vec force = NULL;
  PetscReal norm = 0;
  PetscScalar energy = 0;
  TRY(level_tabulate(fine, COMPONENTS, solver->means++, constant));
  TRY_PETSC(VecNorm(*constant, NORM_2, &norm));
  if (norm == 0) return WEFT_OK;
  TRY_PETSC(VecDuplicate(*constant, &force));
  TRY_PETSC(MatMult(fine->A, *constant, force));
  TRY_PETSC(VecDot(*constant, force, &energy));
  TRY_PETSC(VecDestroy(&force));
  TRY_PETSC(VecScale(*constant, 1 / norm));
  const double stiffness = (solver->kind == DEFINITE ? energy : fabs(energy)) / (norm * norm);
  double *const least = &solver->scales.level_stiffness;
  if (!solver->singular && stiffness > 0 && (*least == 0 || stiffness < *least)) *least = stiffness;
  return WEFT_OK;
}

// An unknown is the field times an edge or a face, so across a thin cell a large error would look small. The units
// leave the norm of a uniform field as it is.
static weft_status find_units(const level *fine, Vec units) {
  PetscScalar sum = 0;
  TRY_PETSC(VecSet(units, 0));
  for (int d = 0; d < fine->dimension; d++) {
    Vec directions = NULL;
    TRY(level_tabulate(fine, DIRECTIONS, d, &directions));
    TRY_PETSC(VecPointwiseMult(directions, directions, directions));
    TRY_PETSC(VecAXPY(units, 1, directions));
    TRY_PETSC(VecDestroy(&directions));
  }
  TRY_PETSC(VecSum(units, &sum));
  TRY_PETSC(VecReciprocal(units));
  TRY_PETSC(VecScale(units, sum / (double)fine->unknowns));
  TRY_PETSC(VecSqrtAbs(units));
  return WEFT_OK;
}

weft_status find_softness(const level *at, weft_scales *scales) {
  double largest[2] = {0, -INFINITY}; // the second is the least, negated
  EACH_PIECE(piece, at) {
    double mean = 0, least = 0;
    TRY(weft_problem_measure(at->on[piece].problem, "mean_stiffness", (weft_span){0}, &mean));
    TRY(weft_problem_measure(at->on[piece].problem, "least_stiffness", (weft_span){0}, &least));
    largest[0] = fmax(largest[0], mean);
    largest[1] = fmax(largest[1], -least);
  }
  TRY(checkpoint());
  MPI_Allreduce(MPI_IN_PLACE, largest, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  scales->mean_stiffness = largest[0];
  scales->least_stiffness = -largest[1];
  return WEFT_OK;
}

weft_status find_scales(krylov *solver, const level *fine) {
  TRY(find_sizes(fine->A, solver->kind, &solver->sizes));
  if (fine->continuity != WEFT_H1) {
    TRY_PETSC(VecDuplicate(solver->sizes, &solver->units));
    TRY(find_units(fine, solver->units));
    return find_potential_scales(solver, fine, &solver->scales);
  }
  for (int c = 0; c < fine->components; c++) TRY(add_constant(solver, fine, &solver->constants[c]));
  return find_softness(fine, &solver->scales);
}
