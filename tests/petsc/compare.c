#include "tests/petsc/compare.h"

PetscMPIInt rank;

static void report(PetscReal difference, PetscReal size, const char *name) {
  if (rank == 0) tap_near(difference / size, 0, 1e-13, "%s", name);
}

void compare_vectors(Vec got, Vec expected, const char *name) {
  PetscReal difference = 0, size = 0;
  MUST(VecAXPY(got, -1, expected));
  MUST(VecNorm(got, NORM_1, &difference));
  MUST(VecNorm(expected, NORM_1, &size));
  report(difference, size, name);
}

void compare_matrices(Mat got, Mat expected, const char *name) {
  Mat error = NULL;
  PetscReal difference = 0, size = 0;
  MUST(MatDuplicate(got, MAT_COPY_VALUES, &error));
  MUST(MatAXPY(error, -1, expected, DIFFERENT_NONZERO_PATTERN));
  MUST(MatNorm(error, NORM_FROBENIUS, &difference));
  MUST(MatNorm(expected, NORM_FROBENIUS, &size));
  MUST(MatDestroy(&error));
  report(difference, size, name);
}

void compare_products(Mat A, Mat R, bool has_diagonal) {
  Vec vectors[2][2];
  for (int i = 0; i < 2; i++) MUST(MatCreateVecs(A, &vectors[0][i], &vectors[1][i]));
  for (int turn = 0; turn < 3; turn++) {
    PetscErrorCode (*const multiply)(Mat, Vec, Vec) = turn == 1 ? MatMultTranspose : MatMult;
    Vec x = vectors[turn == 1][0], *y = vectors[turn != 1];
    MUST(VecSetRandom(x, NULL));
    MUST(VecSet(y[0], 1e30));
    MUST(multiply(A, x, y[0]));
    MUST(multiply(R, x, y[1]));
    compare_vectors(y[0], y[1], (const char *[]){"MatMult", "MatMultTranspose", "MatMult after that"}[turn]);
  }
  if (has_diagonal) {
    MUST(MatGetDiagonal(A, vectors[1][0]));
    MUST(MatGetDiagonal(R, vectors[1][1]));
    compare_vectors(vectors[1][0], vectors[1][1], "MatGetDiagonal");
  }
  for (int i = 0; i < 4; i++) MUST(VecDestroy(&vectors[i / 2][i % 2]));
}
