// What a Weft matrix holds, and what the plug-in's files share.
#ifndef WEFT_PLUGINS_PETSC_PLUGIN_H
#define WEFT_PLUGINS_PETSC_PLUGIN_H

#include <weft/petsc.h>

// The rows or the columns.
typedef struct {
  ISLocalToGlobalMapping map;
  VecScatter scatter; // from a global vector to a local one
  Vec in, out;        // local; the entries of `in` that the scatter leaves out stay 0
} weft_mat_side;

typedef struct {
  weft_context *context;
  weft_operator *local, *interior;
  weft_mat_side rows, columns;
  PetscBool in_place; // PETSc's device vectors are on the context's GPU
} weft_mat;

PetscErrorCode weft_petsc_shares_gpu(weft_context *context, PetscBool *shares);
PetscErrorCode weft_mat_destroy(Mat A);
PetscErrorCode weft_mat_convert(Mat A, MatType type, MatReuse reuse, Mat *result);

#endif
