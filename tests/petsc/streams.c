// With a PETSc that has CUDA, a product takes vectors on the GPU, in order with PETSc's own work there. On one rank.
#include "tests/petsc/compare.h"

#include <petscdevice.h>

// A vector is so long that the GPU falls well behind the host, and a missing wait gives a wrong sum.
enum { NODES = 4, ELEMENTS = 1 << 23, LENGTH = NODES * ELEMENTS, ROUNDS = 3, HALVINGS = 20 };

static Mat create_identity(weft_context *context) {
  weft_function *identity = NULL;
  weft_restriction *all = NULL;
  weft_operator *op = NULL;
  ISLocalToGlobalMapping no_ghosts = NULL;
  Mat A = NULL;
  TAP_MUST(weft_function_create_identity(context, &identity));
  TAP_MUST(weft_restriction_create_strided(context, ELEMENTS, NODES, 1, 1, NODES, NODES, LENGTH, &all));
  TAP_MUST(weft_operator_create(identity, &op));
  TAP_MUST(weft_operator_add_input(op, "x", all, NULL, WEFT_VALUE));
  TAP_MUST(weft_operator_add_output(op, "y", all, NULL, WEFT_VALUE));
  MUST(ISLocalToGlobalMappingCreate(PETSC_COMM_WORLD, 1, 0, NULL, PETSC_COPY_VALUES, &no_ghosts));
  MUST(MatCreateWeft(PETSC_COMM_WORLD, context, LENGTH, LENGTH, no_ghosts, NULL, NULL, op, &A));
  MUST(ISLocalToGlobalMappingDestroy(&no_ghosts));
  weft_release(op);
  weft_release(all);
  weft_release(identity);
  return A;
}

// PETSc halves x, Weft copies it, and PETSc adds up the copies, with no wait of the test's own in between.
static void check_products(Mat A, const char *name) {
  Vec x = NULL, y = NULL, sum = NULL;
  PetscOffloadMask x_place = PETSC_OFFLOAD_BOTH, y_place = PETSC_OFFLOAD_BOTH;
  PetscReal least = 0, most = 0;
  double entry = 1, expected = 0;
  MUST(MatCreateVecs(A, &x, &y));
  MUST(VecDuplicate(y, &sum));
  MUST(VecSet(x, entry));
  MUST(VecSet(sum, 0));
  for (int round = 0; round < ROUNDS; round++) {
    for (int k = 0; k < HALVINGS; k++) MUST(VecScale(x, 0.5));
    entry = ldexp(entry, -HALVINGS);
    MUST(MatMult(A, x, y));
    MUST(VecAXPY(sum, (round + 1) / entry, y));
    expected += round + 1;
  }
  MUST(VecGetOffloadMask(x, &x_place));
  MUST(VecGetOffloadMask(y, &y_place));
  tap_ok(x_place == PETSC_OFFLOAD_GPU && y_place == PETSC_OFFLOAD_GPU, "%s: the vectors stay on the GPU", name);
  MUST(PetscDeviceContextSynchronize(NULL)); // PETSc may search on another stream than it added on
  MUST(VecMin(sum, NULL, &least));
  MUST(VecMax(sum, NULL, &most));
  tap_near_array(2, (double[]){least, most}, (double[]){expected, expected}, 0, "%s: the work is in order", name);
  MUST(VecDestroy(&x));
  MUST(VecDestroy(&y));
  MUST(VecDestroy(&sum));
}

#if PETSC_VERSION_GE(3, 21, 0)
static void check_other_streams(weft_context *context, Mat A) {
  PetscDeviceContext usual = NULL, *other = NULL;
  void *address = NULL;
  MUST(PetscDeviceContextGetCurrentContext(&usual));
  MUST(PetscDeviceContextForkWithStreamType(usual, PETSC_STREAM_NONBLOCKING, 1, &other));
  MUST(PetscDeviceContextSetCurrentContext(*other));
  check_products(A, "PETSc on another stream");

  MUST(PetscDeviceContextGetStreamHandle(*other, &address));
  TAP_MUST(weft_context_set_stream(context, *(void **)address));
  check_products(A, "both on that stream");

  MUST(PetscDeviceContextSetCurrentContext(usual));
  check_products(A, "Weft alone on that stream");
  TAP_MUST(weft_context_set_stream(context, NULL));
  MUST(PetscDeviceContextJoin(usual, 1, PETSC_DEVICE_CONTEXT_JOIN_DESTROY, &other));
}
#else
static void check_other_streams(weft_context *context, Mat A) {
  (void)context, (void)A;
  tap_skip("this test names the streams as PETSc 3.21 does", "other streams");
}
#endif

int main(int argc, char **argv) {
  weft_context *context = NULL;
  if (!PetscDefined(HAVE_CUDA)) {
    tap_skip("PETSc was built without CUDA", "vectors on the GPU");
    return tap_done();
  }
  MUST(PetscInitialize(&argc, &argv, NULL, NULL));
  MUST(PetscWeftContextCreate(PETSC_COMM_WORLD, "cuda", &context));
  Mat A = create_identity(context);
  check_products(A, "the legacy stream");
  check_other_streams(context, A);
  MUST(MatDestroy(&A));
  weft_release(context);
  MUST(PetscFinalize());
  return tap_done();
}
