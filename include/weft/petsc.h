/* Weft's operators as PETSc matrices. These calls follow PETSc's rules, and report errors as PETSc does. */
#ifndef WEFT_PETSC_H
#define WEFT_PETSC_H

#include <petscdm.h>
#include <petscmat.h>
#include <weft.h>

#ifdef __cplusplus
extern "C" {
#endif

/* PetscCall for a call of Weft's. */
#define PetscCallWeft(...)                                                                                             \
  do {                                                                                                                 \
    const weft_status weft_status_ = (__VA_ARGS__);                                                                    \
    PetscCheck(weft_status_ == WEFT_OK, PETSC_COMM_SELF,                                                               \
               weft_status_ == WEFT_ERROR_ARGUMENT ? PETSC_ERR_ARG_WRONG : PETSC_ERR_LIB, "%s", weft_last_error());    \
  } while (0)

/* Collective. Opens a device as weft_context_create does, but gives plain "cuda" the GPU that goes with the rank on its
 * node, or the one that PETSc uses if it has CUDA. A CPU gets one thread unless OMP_NUM_THREADS is set. */
WEFT_API PetscErrorCode PetscWeftContextCreate(MPI_Comm comm, const char *device, weft_context **context);

/* Collective. Makes the matrix that sums two operators of `context` from each rank, which owns m rows and n columns.
 *   local     acts on local vectors, whose entries have the global indices in `rmap` and `cmap`, as with MatCreateIS.
 *             An entry with a negative index reads 0 and is not written. A NULL `cmap` means `rmap`.
 *   interior  acts in place on the first entries that the rank owns, or on all, while ghost values are on their way.
 *             Across machines, or with -mat_weft_overlap_sums, half of it runs while the sums return instead.
 * Either may be NULL. The matrix keeps its own references, and follows weft_operator_update. So do its preconditioners
 * on one rank. On several, call MatAssemblyBegin and MatAssemblyEnd after an update, or promise by the option
 * -mat_weft_collective_updates that all ranks update together.
 *
 * It is a MATSHELL with MatMult, MatMultTranspose, MatGetDiagonal (if the maps are the same object), MatDuplicate and
 * MatCopy (which share the operators), and MatConvert to MATAIJ and other assembled types. Convert it before any
 * MatScale, MatShift, MatAXPY or MatZeroRows, which the result would lack. */
WEFT_API PetscErrorCode MatCreateWeft(MPI_Comm comm, weft_context *context, PetscInt m, PetscInt n,
                                      ISLocalToGlobalMapping rmap, ISLocalToGlobalMapping cmap, weft_operator *local,
                                      weft_operator *interior, Mat *A);

/* Collective. Creates what operators on a field of a DMPlex need, at weft_shape_quadrature(shape, WEFT_GAUSS, points).
 * The field is a Lagrange PetscFE, and the restriction acts on the DM's local vectors, constrained entries included.
 * The elements are the cells that the rank owns, in rising order: all, or with a label those that have the value. They
 * must be of one shape. A rank without any gets NULL three times. `geometry` may be NULL, as for a second field. */
WEFT_API PetscErrorCode DMPlexCreateWeftBlock(DM dm, weft_context *context, DMLabel label, PetscInt value,
                                              PetscInt field, int points, weft_restriction **restriction,
                                              weft_basis **basis, weft_geometry **geometry);

#ifdef __cplusplus
}
#endif

#endif
