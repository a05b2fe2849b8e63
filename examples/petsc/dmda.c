// Solves -div grad u = 0 on a DMDA of bilinear elements, with u = x y on the boundary, which is then the solution.
//   cc dmda.c $(pkg-config --cflags --libs weft-petsc) -o dmda && mpirun -n 4 ./dmda -da_refine 2 -ksp_monitor
#include <petscdmda.h>
#include <petscksp.h>
#include <weft/petsc.h>

// The operator of this rank's elements, on the DM's local vectors.
static PetscErrorCode create_laplacian(DM dm, weft_context *context, weft_operator **op) {
  const PetscInt *corners = NULL;
  const PetscScalar *xy = NULL;
  PetscInt elements = 0, nodes = 0, length = 0;
  Vec coordinates = NULL;
  int32_t *offsets = NULL;
  weft_restriction *u = NULL, *x = NULL;
  weft_basis *basis = NULL;
  weft_geometry *geometry = NULL;
  PetscFunctionBeginUser;
  PetscCall(DMGetCoordinatesLocal(dm, &coordinates));
  PetscCall(VecGetLocalSize(coordinates, &length));
  PetscCall(DMDAGetElements(dm, &elements, &nodes, &corners));
  PetscCall(PetscMalloc1(4 * elements, &offsets));
  // PETSc goes round a cell, and Weft row by row.
  for (PetscInt i = 0; i < 4 * elements; i++) offsets[i] = (int32_t)corners[i % 4 < 2 ? i : i ^ 1];
  PetscCallWeft(weft_restriction_create(context, elements, 4, 1, 1, length / 2, offsets, &u));
  for (PetscInt i = 0; i < 4 * elements; i++) offsets[i] *= 2;
  PetscCallWeft(weft_restriction_create(context, elements, 4, 2, 1, length, offsets, &x));
  PetscCall(PetscFree(offsets));
  PetscCall(DMDARestoreElements(dm, &elements, &nodes, &corners));

  PetscCallWeft(weft_basis_create_lagrange(context, WEFT_QUADRILATERAL, 1, WEFT_LOBATTO, WEFT_GAUSS, 2, &basis));
  PetscCall(VecGetArrayRead(coordinates, &xy));
  PetscCallWeft(weft_geometry_create(x, basis, weft_host_span(xy, length), &geometry));
  PetscCall(VecRestoreArrayRead(coordinates, &xy));
  PetscCallWeft(weft_operator_create_diffusion(geometry, u, basis, NULL, op));
  weft_release(geometry), weft_release(basis), weft_release(x), weft_release(u);
  PetscFunctionReturn(0);
}

// Sets `exact` to x y, and makes both matrices and b hold that on the boundary.
static PetscErrorCode fix_boundary(DM dm, Mat A, Mat P, Vec exact, Vec b) {
  DMDALocalInfo grid;
  PetscInt row = 0, count = 0, *rows = NULL;
  PetscFunctionBeginUser;
  PetscCall(DMDAGetLocalInfo(dm, &grid));
  PetscCall(VecGetOwnershipRange(exact, &row, NULL));
  PetscCall(PetscMalloc1(grid.xm * grid.ym, &rows));
  for (PetscInt j = grid.ys; j < grid.ys + grid.ym; j++)
    for (PetscInt i = grid.xs; i < grid.xs + grid.xm; i++, row++) {
      PetscCall(VecSetValue(exact, row, i / (grid.mx - 1.0) * j / (grid.my - 1.0), INSERT_VALUES));
      if (i % (grid.mx - 1) == 0 || j % (grid.my - 1) == 0) rows[count++] = row;
    }
  PetscCall(VecAssemblyBegin(exact));
  PetscCall(VecAssemblyEnd(exact));
  PetscCall(MatZeroRowsColumns(P, count, rows, 1, exact, b));
  PetscCall(MatZeroRowsColumns(A, count, rows, 1, NULL, NULL));
  PetscCall(PetscFree(rows));
  PetscFunctionReturn(0);
}

int main(int argc, char **argv) {
  DM dm = NULL;
  ISLocalToGlobalMapping map = NULL;
  Mat A = NULL, P = NULL;
  Vec u = NULL, b = NULL, exact = NULL;
  KSP ksp = NULL;
  PetscInt owned = 0;
  PetscReal error = 0;
  weft_context *context = NULL;
  weft_operator *laplacian = NULL;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DMDA_STENCIL_BOX, 17, 17, PETSC_DECIDE,
                         PETSC_DECIDE, 1, 1, NULL, NULL, &dm));
  PetscCall(DMSetFromOptions(dm));
  PetscCall(DMSetUp(dm));
  PetscCall(DMDASetUniformCoordinates(dm, 0, 1, 0, 1, 0, 0));
  PetscCall(DMCreateGlobalVector(dm, &u));
  PetscCall(VecDuplicate(u, &b));
  PetscCall(VecDuplicate(u, &exact));

  PetscCall(PetscWeftContextCreate(PETSC_COMM_WORLD, NULL, &context));
  PetscCall(create_laplacian(dm, context, &laplacian));
  PetscCall(DMGetLocalToGlobalMapping(dm, &map));
  PetscCall(VecGetLocalSize(u, &owned));
  PetscCall(MatCreateWeft(PETSC_COMM_WORLD, context, owned, owned, map, NULL, laplacian, NULL, &A));
  weft_release(laplacian), weft_release(context);
  PetscCall(MatConvert(A, MATAIJ, MAT_INITIAL_MATRIX, &P)); // for the preconditioner

  PetscCall(fix_boundary(dm, A, P, exact, b));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, A, P));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(KSPSolve(ksp, b, u));
  PetscCall(VecAXPY(u, -1, exact));
  PetscCall(VecNorm(u, NORM_INFINITY, &error));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "largest error %.1e\n", error));

  PetscCall(KSPDestroy(&ksp));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&P));
  PetscCall(VecDestroy(&u));
  PetscCall(VecDestroy(&b));
  PetscCall(VecDestroy(&exact));
  PetscCall(DMDestroy(&dm));
  return PetscFinalize();
}
