// Collective checks of PETSc's vectors and matrices. Rank 0 prints the results.
#ifndef WEFT_TESTS_PETSC_COMPARE_H
#define WEFT_TESTS_PETSC_COMPARE_H

#include "tests/tap.h"

#include <weft/petsc.h>

// The program sets it.
extern PetscMPIInt rank;

#define MUST(call) PetscCallAbort(PETSC_COMM_WORLD, call)

#define REFUSES(call, expected, name)                                                                                  \
  do {                                                                                                                 \
    MUST(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));                                                        \
    const PetscErrorCode code = (call);                                                                                \
    MUST(PetscPopErrorHandler());                                                                                      \
    if (rank == 0) tap_ok(code == (expected), "refuses %s", name);                                                     \
  } while (0)

// This spoils `got`.
void compare_vectors(Vec got, Vec expected, const char *name);
void compare_matrices(Mat got, Mat expected, const char *name);
// Compares A's products, and its transpose's, with R's.
void compare_products(Mat A, Mat R, bool has_diagonal);

#endif
