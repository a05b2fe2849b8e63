// PETSc sets a preconditioner up again when its matrix's state has risen, so weft_operator_update raises that.
#include "plugin.h"

#include <petsc/private/petscimpl.h>

static const char option[] = "-mat_weft_collective_updates";

// Each rank judges by its own state, and a set-up is collective: a rank that began one alone would wait for ever. Nor
// can the ranks agree in their next product, since the preconditioner would then change in the middle of a solve.
PetscErrorCode weft_petsc_updates_are_collective(MPI_Comm comm, PetscBool has_operator, PetscBool *collective) {
  PetscMPIInt ranks = 0, all_have = has_operator;
  PetscBool promised = PETSC_FALSE;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(comm, &ranks));
  PetscCall(PetscOptionsGetBool(NULL, NULL, option, &promised, NULL));
  *collective = ranks == 1 || promised ? PETSC_TRUE : PETSC_FALSE;
  if (ranks == 1 || !promised) PetscFunctionReturn(0);
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &all_have, 1, MPI_INT, MPI_MIN, comm));
  PetscCheck(all_have, comm, PETSC_ERR_ARG_INCOMP,
             "%s needs an operator on every rank. Leave it out, and call MatAssemblyBegin and MatAssemblyEnd after an "
             "update",
             option);
  PetscFunctionReturn(0);
}

static void raise_state(void *user) {
  const weft_mat *const mat = user;
  (void)PetscObjectStateIncrease((PetscObject)mat->owner);
}

PetscErrorCode weft_mat_watch(weft_mat *mat, weft_operator *op) {
  weft_mat_watched *entry = mat->watched;
  PetscFunctionBegin;
  while (entry && entry->op != op) entry = entry->next;
  if (!op || entry) PetscFunctionReturn(0);
  PetscCall(PetscNew(&entry));
  *entry = (weft_mat_watched){weft_retain(op), mat->watched};
  mat->watched = entry;
  PetscCallWeft(weft_operator_watch(op, raise_state, mat));
  PetscFunctionReturn(0);
}

PetscErrorCode weft_mat_watch_like(weft_mat *mat, const weft_mat *model) {
  PetscFunctionBegin;
  for (const weft_mat_watched *entry = model->watched; entry; entry = entry->next)
    PetscCall(weft_mat_watch(mat, entry->op));
  PetscFunctionReturn(0);
}

PetscErrorCode weft_mat_unwatch(weft_mat *mat) {
  PetscFunctionBegin;
  while (mat->watched) {
    weft_mat_watched *entry = mat->watched;
    mat->watched = entry->next;
    PetscCallWeft(weft_operator_unwatch(entry->op, raise_state, mat));
    weft_release(entry->op);
    PetscCall(PetscFree(entry));
  }
  PetscFunctionReturn(0);
}
