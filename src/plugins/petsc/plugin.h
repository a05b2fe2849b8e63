// What a Weft matrix holds, and what the plug-in's files share.
#ifndef WEFT_PLUGINS_PETSC_PLUGIN_H
#define WEFT_PLUGINS_PETSC_PLUGIN_H

#include <weft/petsc.h>

// The rows or the columns.
typedef struct {
  ISLocalToGlobalMapping map;
  VecScatter scatter; // from a global vector to a local one
  Vec in, out;        // local; the entries of `in` that the scatter leaves out stay 0

  // Only if the sums overlap the interior elements.
  Vec sums;             // for the owned entries that local vectors reach
  VecScatter to_sums;   // backwards, from a local vector
  VecScatter from_sums; // to a global one
} weft_mat_side;

typedef struct weft_mat_watched {
  weft_operator *op;
  struct weft_mat_watched *next;
} weft_mat_watched;

typedef struct {
  weft_context *context;
  weft_operator *local, *interior;
  weft_mat_side rows, columns;
  PetscBool in_place; // PETSc's device vectors are on the context's GPU
  PetscBool zero;     // a duplicate without values, which has the operators for their pattern alone

  Mat owner;                 // not referenced
  weft_mat_watched *watched; // the operators whose updates raise the owner's state
  PetscErrorCode (*shell_add)(Mat, PetscScalar, Mat, MatStructure); // PETSc's MatAXPY for shells
} weft_mat;

// ---- context.c ----

PetscErrorCode weft_petsc_shares_gpu(weft_context *context, PetscBool *shares);
// Waits for PETSc's work on the GPU, unless both are on the legacy stream. If it has `waited`, PETSc must in turn
// wait for the context.
PetscErrorCode weft_petsc_wait_for_stream(weft_context *context, PetscBool *waited);

// ---- mat.c ----

// The matrix takes its own references to what the model has.
PetscErrorCode weft_mat_create_shell(MPI_Comm comm, PetscInt m, PetscInt n, const weft_mat *model, Mat *A);
// From a global vector to the entries of a local one whose indices are not negative.
PetscErrorCode weft_petsc_create_scatter(Vec global, Vec local, const PetscInt *indices, VecScatter *scatter);

// ---- overlap.c ----

// Both are collective.
PetscErrorCode weft_petsc_overlaps_sums(MPI_Comm comm, const weft_mat *mat, PetscBool *overlaps);
// It overwrites `global`.
PetscErrorCode weft_mat_set_up_sums(Vec global, weft_mat_side *side);

// ---- lifetime.c ----

// Gives a new shell a context like the model, and the operations that hand that on.
PetscErrorCode weft_mat_hold(Mat A, const weft_mat *model);

// ---- updates.c ----

PetscErrorCode weft_petsc_updates_are_collective(MPI_Comm comm, PetscBool has_operator, PetscBool *collective);
// `op` may be NULL.
PetscErrorCode weft_mat_watch(weft_mat *mat, weft_operator *op);
PetscErrorCode weft_mat_watch_like(weft_mat *mat, const weft_mat *model);
PetscErrorCode weft_mat_unwatch(weft_mat *mat);

// ---- convert.c ----

PetscErrorCode weft_mat_convert(Mat A, MatType type, MatReuse reuse, Mat *result);

#endif
