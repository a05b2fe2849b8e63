// The auxiliary spaces of Hiptmair and Xu. A vector element of order 1 is a rough part, a field of nodal vectors and
// the derivative of a potential. Smoothing takes the first, and GAMG the others. In H(div) the potentials split
// likewise.
#include "preconditioner.h"

// Assembly keeps an element's zeros, which would fill the products.
static weft_status assemble_derivative(Mat shell, Mat *sparse) {
  Mat full = NULL;
  MatType type = NULL;
  PetscInt first = 0, end = 0, m = 0, n = 0;
  const PetscInt most = 4; // edges of a face
  TRY_PETSC(MatConvert(shell, MATAIJ, MAT_INITIAL_MATRIX, &full));
  TRY_PETSC(MatGetLocalSize(full, &m, &n));
  TRY_PETSC(MatCreateAIJ(PETSC_COMM_WORLD, m, n, PETSC_DETERMINE, PETSC_DETERMINE, most, NULL, most, NULL, sparse));
  TRY_PETSC(MatGetOwnershipRange(full, &first, &end));
  for (PetscInt row = first; row < end; row++) {
    const PetscInt *columns = NULL;
    const PetscScalar *values = NULL;
    TRY_PETSC(MatGetRow(full, row, &n, &columns, &values));
    for (PetscInt k = 0; k < n; k++)
      if (fabs(values[k]) > 1e-8) TRY_PETSC(MatSetValue(*sparse, row, columns[k], values[k], INSERT_VALUES));
    TRY_PETSC(MatRestoreRow(full, row, &n, &columns, &values));
  }
  TRY_PETSC(MatAssemblyBegin(*sparse, MAT_FINAL_ASSEMBLY));
  TRY_PETSC(MatAssemblyEnd(*sparse, MAT_FINAL_ASSEMBLY));
  TRY_PETSC(MatDestroy(&full));
  TRY(find_sparse_type(shell, &type));
  TRY_PETSC(MatConvert(*sparse, type, MAT_INPLACE_MATRIX, sparse));
  return WEFT_OK;
}

// The pattern of a matrix, with rows that take a mean.
static weft_status create_means(Mat pattern, Mat *means) {
  PetscInt first = 0, end = 0;
  TRY_PETSC(MatDuplicate(pattern, MAT_DO_NOT_COPY_VALUES, means));
  TRY_PETSC(MatGetOwnershipRange(pattern, &first, &end));
  for (PetscInt row = first; row < end; row++) {
    const PetscInt *columns = NULL;
    PetscInt n = 0;
    TRY_PETSC(MatGetRow(pattern, row, &n, &columns, NULL));
    for (PetscInt k = 0; k < n; k++) TRY_PETSC(MatSetValue(*means, row, columns[k], 1 / (double)n, INSERT_VALUES));
    TRY_PETSC(MatRestoreRow(pattern, row, &n, &columns, NULL));
  }
  TRY_PETSC(MatAssemblyBegin(*means, MAT_FINAL_ASSEMBLY));
  TRY_PETSC(MatAssemblyEnd(*means, MAT_FINAL_ASSEMBLY));
  return WEFT_OK;
}

// P may have a null space, such as constants, and then so has P' A P until its diagonal grows a little.
static weft_status project(PC pc, Mat P, Mat *B) {
  Mat A = NULL;
  Vec diagonal = NULL;
  TRY_PETSC(PCGetOperators(pc, NULL, &A));
  TRY(project_matrix(A, P, B));
  TRY_PETSC(MatCreateVecs(*B, NULL, &diagonal));
  TRY_PETSC(MatGetDiagonal(*B, diagonal));
  TRY_PETSC(VecScale(diagonal, 1e-8));
  TRY_PETSC(MatDiagonalSet(*B, diagonal, ADD_VALUES));
  TRY_PETSC(VecDestroy(&diagonal));
  TRY_PETSC(MatSetOption(*B, MAT_SPD, PETSC_TRUE));
  return WEFT_OK;
}

// A NULL P is the whole space.
static weft_status add_smoothing(PC pc, Mat P) {
  Mat B = NULL;
  KSP smoother = NULL;
  TRY_PETSC(PetscObjectReference((PetscObject)P));
  TRY(add_subspace(pc, P, &smoother));
  if (P) TRY(project(pc, P, &B));
  else TRY_PETSC(PCGetOperators(pc, NULL, &B));
  TRY(set_chebyshev(B, smoother));
  TRY_PETSC(KSPSetNormType(smoother, KSP_NORM_NONE));
  if (P) TRY_PETSC(MatDestroy(&B));
  return WEFT_OK;
}

// It takes over P.
static weft_status add_nodal_space(PC pc, Mat P) {
  Mat B = NULL;
  KSP solver = NULL;
  PC inner = NULL;
  TRY(add_subspace(pc, P, &solver));
  TRY(project(pc, P, &B));
  TRY_PETSC(KSPSetOperators(solver, B, B));
  TRY_PETSC(MatDestroy(&B));
  TRY_PETSC(KSPGetPC(solver, &inner));
  TRY_PETSC(PCSetType(inner, PCGAMG));
  TRY_PETSC(PCSetOptionsPrefix(inner, "auxiliary_"));
  TRY(guard_gamg_estimate(inner));
  TRY_PETSC(PCSetFromOptions(inner));
  return WEFT_OK;
}

// Each coordinate of a nodal field, interpolated in `at`, and then taken through `curl` unless that is NULL. The
// pattern joins each unknown to its vertices.
static weft_status add_nodal_vectors(PC pc, const level *at, Mat pattern, Mat curl) {
  for (int d = 0; d < at->dimension; d++) {
    Mat interpolation = NULL, P = NULL;
    Vec directions = NULL;
    TRY(create_means(pattern, &interpolation));
    TRY(level_tabulate(at, DIRECTIONS, d, &directions));
    TRY_PETSC(MatDiagonalScale(interpolation, directions, NULL));
    TRY_PETSC(VecDestroy(&directions));
    if (curl) {
      TRY_PETSC(MatMatMult(curl, interpolation, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &P));
      TRY_PETSC(MatDestroy(&interpolation));
    }
    TRY(add_nodal_space(pc, curl ? P : interpolation));
  }
  return WEFT_OK;
}

typedef struct {
  potentials first, second; // the second are those of the first
  Mat derivative, gradient, corners;
} complex_of_spaces;

static weft_status add_spaces(const krylov *solver, const level *at, complex_of_spaces *c, PC pc) {
  TRY(set_subspaces(pc, "auxiliary"));
  TRY(add_smoothing(pc, NULL));
  TRY(potentials_create(solver, at, &c->first));
  if (!c->first.at.unknowns) return WEFT_OK;
  TRY(assemble_derivative(c->first.derivative, &c->derivative));
  if (c->first.at.continuity == WEFT_H1) {
    TRY_PETSC(PetscObjectReference((PetscObject)c->derivative));
    TRY(add_nodal_space(pc, c->derivative));
    return add_nodal_vectors(pc, at, c->derivative, NULL);
  }
  TRY(add_smoothing(pc, c->derivative));
  TRY(potentials_create(solver, &c->first.at, &c->second));
  if (!c->second.at.unknowns) return WEFT_OK;
  TRY(assemble_derivative(c->second.derivative, &c->gradient));
  TRY(add_nodal_vectors(pc, &c->first.at, c->gradient, c->derivative));
  // The values of this product cancel, but its pattern stays.
  TRY_PETSC(MatMatMult(c->derivative, c->gradient, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &c->corners));
  return add_nodal_vectors(pc, at, c->corners, NULL);
}

weft_status set_auxiliary_spaces(const krylov *solver, const level *at, PC pc) {
  complex_of_spaces c = {.derivative = NULL};
  const weft_status status = add_spaces(solver, at, &c, pc);
  (void)MatDestroy(&c.derivative);
  (void)MatDestroy(&c.gradient);
  (void)MatDestroy(&c.corners);
  potentials_clear(&c.first);
  potentials_clear(&c.second);
  return status;
}
