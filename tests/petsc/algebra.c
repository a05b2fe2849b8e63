// PETSc's own calls on Weft matrices, and their preconditioners after weft_operator_update. The ranks share a ring of
// linear elements of length 1, whose matrices are known. Rank 2 has none. Rank 0 prints the results.
#include "tests/petsc/compare.h"

#include <petscksp.h>

enum { CELLS = 5, INTERIOR_CELLS = 3 };
enum { MASS, CONVECTION, DIFFUSION, TERMS };

static weft_context *context;
static PetscMPIInt ranks;

// The local operator is the sum of mass and convection, and the interior one is diffusion.
typedef struct {
  double coefficients[TERMS];
  weft_operator *terms[TERMS];
  PetscInt owned, global[CELLS + 1];
  Mat A;
} ring;

static weft_operator *create_term(int term, double value) {
  static const int32_t offsets[2 * CELLS] = {0, 1, 1, 2, 2, 3, 3, 4, 4, 5};
  static const double positions[CELLS + 1] = {0, 1, 2, 3, 4, 5};
  const int cells = term == DIFFUSION ? INTERIOR_CELLS : CELLS;
  const weft_coefficient c = {weft_host_span(&value, 1), 1};
  weft_restriction *restriction = NULL;
  weft_basis *basis = NULL;
  weft_geometry *geometry = NULL;
  weft_operator *op = NULL;
  TAP_MUST(weft_restriction_create(context, cells, 2, 1, 1, cells + 1, offsets, &restriction));
  TAP_MUST(weft_basis_create_lagrange(context, WEFT_SEGMENT, 1, WEFT_LOBATTO, WEFT_GAUSS, 2, &basis));
  TAP_MUST(weft_geometry_create(restriction, basis, weft_host_span(positions, cells + 1), &geometry));
  TAP_MUST((term == MASS         ? weft_operator_create_mass
            : term == CONVECTION ? weft_operator_create_convection
                                 : weft_operator_create_diffusion)(geometry, restriction, basis, &c, &op));
  weft_release(geometry);
  weft_release(basis);
  weft_release(restriction);
  return op;
}

static PetscErrorCode create_ring(double mass, ring *r) {
  ISLocalToGlobalMapping map = NULL;
  weft_operator *local = NULL;
  PetscInt end = 0, total = 0;
  *r = (ring){{mass + rank, 0.5, 2}, .owned = rank == 2 ? 0 : CELLS};
  MPI_Scan(&r->owned, &end, 1, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD);
  MPI_Allreduce(&r->owned, &total, 1, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD);
  for (int i = 0; i <= CELLS; i++) r->global[i] = (end - r->owned + i) % total;
  for (int t = 0; t < TERMS && r->owned; t++) r->terms[t] = create_term(t, r->coefficients[t]);
  if (r->owned) TAP_MUST(weft_operator_create_sum(2, r->terms, &local));
  MUST(ISLocalToGlobalMappingCreate(PETSC_COMM_WORLD, 1, r->owned ? CELLS + 1 : 0, r->global, PETSC_COPY_VALUES, &map));
  const PetscErrorCode code =
      MatCreateWeft(PETSC_COMM_WORLD, context, r->owned, r->owned, map, NULL, local, r->terms[DIFFUSION], &r->A);
  MUST(ISLocalToGlobalMappingDestroy(&map));
  weft_release(local);
  return code;
}

static void destroy_ring(ring *r) {
  for (int t = 0; t < TERMS; t++) weft_release(r->terms[t]);
  MUST(MatDestroy(&r->A));
}

static void update(ring *r, int term, double factor) {
  const weft_coefficient c = {weft_host_span(&r->coefficients[term], 1), 1};
  r->coefficients[term] *= factor;
  if (r->owned) TAP_MUST(weft_operator_update(r->terms[term], &c));
}

static Mat assemble(const ring *r) {
  const double m = r->coefficients[MASS] / 6, b = r->coefficients[CONVECTION] / 2;
  Mat R = NULL;
  MUST(MatCreateAIJ(PETSC_COMM_WORLD, r->owned, r->owned, PETSC_DETERMINE, PETSC_DETERMINE, 3, NULL, 2, NULL, &R));
  for (int e = 0; e < r->owned; e++) {
    const double k = e < INTERIOR_CELLS ? r->coefficients[DIFFUSION] : 0;
    const double values[] = {2 * m - b + k, m + b - k, m - b - k, 2 * m + b + k};
    MUST(MatSetValues(R, 2, r->global + e, 2, r->global + e, values, ADD_VALUES));
  }
  MUST(MatAssemblyBegin(R, MAT_FINAL_ASSEMBLY));
  MUST(MatAssemblyEnd(R, MAT_FINAL_ASSEMBLY));
  return R;
}

// This destroys R.
static void matches(Mat A, Mat R, const char *name) {
  tap_set_prefix(name);
  compare_products(A, R, true);
  tap_set_prefix(NULL);
  MUST(MatDestroy(&R));
}

static Mat changed(Mat A) {
  const PetscInt row = 1;
  Vec weights = NULL;
  PetscScalar *entries = NULL;
  PetscInt length = 0;
  MUST(MatCreateVecs(A, &weights, NULL));
  MUST(VecGetLocalSize(weights, &length));
  MUST(VecGetArrayWrite(weights, &entries));
  for (PetscInt i = 0; i < length; i++) entries[i] = 2 + rank;
  MUST(VecRestoreArrayWrite(weights, &entries));
  MUST(MatScale(A, -3));
  MUST(MatShift(A, 7));
  MUST(MatDiagonalScale(A, weights, NULL));
  MUST(MatZeroRowsColumns(A, rank == 0, &row, 11, NULL, NULL));
  MUST(VecDestroy(&weights));
  return A;
}

static void test_duplicates(void) {
  ring r;
  Mat first = NULL, second = NULL, third = NULL, assembled = NULL;
  MUST(create_ring(3, &r));
  MUST(MatDuplicate(r.A, MAT_COPY_VALUES, &first));
  MUST(MatDestroy(&first));
  matches(r.A, assemble(&r), "a matrix outlives its duplicate");
  MUST(MatConvert(r.A, MATSAME, MAT_INITIAL_MATRIX, &first));
  MUST(MatDuplicate(changed(first), MAT_COPY_VALUES, &second));
  matches(first, changed(assemble(&r)), "a duplicate that is scaled, shifted and zeroed");
  matches(r.A, assemble(&r), "its original");
  MUST(MatDuplicate(r.A, MAT_COPY_VALUES, &third));
  MUST(MatDestroy(&r.A));
  MUST(MatDestroy(&first));
  update(&r, MASS, 2);
  matches(second, changed(assemble(&r)), "a duplicate outlives its originals");
  MUST(MatDuplicate(third, MAT_COPY_VALUES, &assembled));
  MUST(MatConvert(assembled, MATAIJ, MAT_INPLACE_MATRIX, &assembled));
  matches(assembled, assemble(&r), "a duplicate converted in place");
  update(&r, DIFFUSION, 2);
  destroy_ring(&r);
  matches(third, assemble(&r), "a duplicate outlives the handles of its operators");
  MUST(MatDestroy(&second));
  MUST(MatDestroy(&third));
  MUST(MatDestroy(&assembled));
}

static void test_copies(void) {
  ring r, other;
  Mat blank = NULL, assembled = NULL, shell = NULL;
  PetscReal norm = 1;
  MUST(create_ring(3, &r));
  MUST(create_ring(40, &other));
  MUST(MatCopy(r.A, changed(other.A), DIFFERENT_NONZERO_PATTERN));
  MUST(MatDuplicate(r.A, MAT_DO_NOT_COPY_VALUES, &blank));
  MUST(MatConvert(blank, MATAIJ, MAT_INITIAL_MATRIX, &assembled));
  MUST(MatNorm(assembled, NORM_FROBENIUS, &norm));
  if (rank == 0) tap_near(norm, 0, 0, "a duplicate without values is zero");
  MUST(MatCopy(r.A, blank, SAME_NONZERO_PATTERN));
  if (ranks > 1) {
    const PetscInt uneven = r.owned + (rank == 0) - (rank == 1);
    MUST(MatCreateShell(PETSC_COMM_WORLD, uneven, uneven, PETSC_DETERMINE, PETSC_DETERMINE, NULL, &shell));
    REFUSES(MatCopy(r.A, shell, DIFFERENT_NONZERO_PATTERN), PETSC_ERR_ARG_SIZ, "a copy to other local sizes");
    MUST(MatDestroy(&shell));
  }
  MUST(MatCreateShell(PETSC_COMM_WORLD, r.owned, r.owned, PETSC_DETERMINE, PETSC_DETERMINE, NULL, &shell));
  MUST(MatCopy(r.A, shell, DIFFERENT_NONZERO_PATTERN));
  destroy_ring(&r);
  matches(other.A, assemble(&r), "MatCopy over another matrix");
  matches(blank, assemble(&r), "MatCopy over a duplicate without values");
  matches(shell, assemble(&r), "MatCopy over an empty shell");
  MUST(MatConvert(other.A, MATAIJ, MAT_REUSE_MATRIX, &assembled));
  matches(assembled, assemble(&r), "a copy converted");
  destroy_ring(&other);
  MUST(MatDestroy(&blank));
  MUST(MatDestroy(&shell));
  MUST(MatDestroy(&assembled));
}

static void test_transpose(void) {
  ring r;
  Mat transposed = NULL, expected = NULL;
  MUST(create_ring(3, &r));
  MUST(MatCreateTranspose(r.A, &transposed));
  update(&r, CONVECTION, -3);
  destroy_ring(&r);
  expected = assemble(&r);
  MUST(MatTranspose(expected, MAT_INPLACE_MATRIX, &expected));
  matches(transposed, expected, "MatCreateTranspose outlives the matrix");
  MUST(MatDestroy(&transposed));
}

static PC create_jacobi(Mat A) {
  PC pc = NULL;
  MUST(PCCreate(PETSC_COMM_WORLD, &pc));
  MUST(PCSetType(pc, PCJACOBI));
  MUST(PCSetOperators(pc, A, A));
  return pc;
}

// The preconditioner must take R's diagonal to ones. This destroys R.
static void is_jacobi_of(PC pc, Mat R, const char *name) {
  Vec diagonal = NULL, ones = NULL;
  Mat A = NULL;
  MUST(PCGetOperators(pc, &A, NULL));
  MUST(MatCreateVecs(A, &diagonal, &ones));
  MUST(MatGetDiagonal(R, diagonal));
  MUST(PCApply(pc, diagonal, ones));
  MUST(VecSet(diagonal, 1));
  compare_vectors(ones, diagonal, name);
  MUST(VecDestroy(&diagonal));
  MUST(VecDestroy(&ones));
  MUST(MatDestroy(&R));
}

static Mat assemble_sum(const ring *r, double factor, const ring *other) {
  Mat R = assemble(r), term = assemble(other);
  MUST(MatAXPY(R, factor, term, DIFFERENT_NONZERO_PATTERN));
  MUST(MatDestroy(&term));
  return R;
}

static void test_sums(bool follows) {
  ring r, other;
  Mat sum = NULL;
  MUST(create_ring(3, &r));
  MUST(create_ring(40, &other));
  MUST(MatAXPY(r.A, 0.25, other.A, DIFFERENT_NONZERO_PATTERN));
  MUST(MatAXPY(r.A, 0.5, other.A, DIFFERENT_NONZERO_PATTERN));
  MUST(MatDuplicate(r.A, MAT_COPY_VALUES, &sum));
  MUST(MatDestroy(&r.A));
  PC pc = create_jacobi(sum);
  is_jacobi_of(pc, assemble_sum(&r, 0.75, &other), "the preconditioner of MatAXPY");
  update(&other, MASS, 5);
  matches(sum, assemble_sum(&r, 0.75, &other), "MatAXPY after an update of its second matrix");
  if (follows) is_jacobi_of(pc, assemble_sum(&r, 0.75, &other), "its preconditioner follows");
  MUST(PCDestroy(&pc));
  MUST(MatDestroy(&sum));
  destroy_ring(&r);
  destroy_ring(&other);
}

static PetscErrorCode count_set_up(PC pc) {
  int *count = NULL;
  PetscCall(PCShellGetContext(pc, &count));
  ++*count;
  return 0;
}

static void test_preconditioners_follow(void) {
  ring r, other;
  Mat duplicate = NULL;
  int set_ups = 0;
  MUST(create_ring(3, &r));
  MUST(create_ring(40, &other));
  MUST(MatDuplicate(r.A, MAT_COPY_VALUES, &duplicate));
  MUST(MatCopy(r.A, other.A, SAME_NONZERO_PATTERN));
  PC pcs[] = {create_jacobi(changed(r.A)), create_jacobi(duplicate), create_jacobi(other.A)};
  for (int turn = 0; turn < 3; turn++) {
    tap_set_prefix((const char *[]){"at first", "after a term's update", "after the interior's update"}[turn]);
    if (turn > 0) update(&r, turn == 1 ? MASS : DIFFUSION, 100);
    is_jacobi_of(pcs[0], changed(assemble(&r)), "the preconditioner of a changed matrix");
    is_jacobi_of(pcs[1], assemble(&r), "that of a duplicate");
    is_jacobi_of(pcs[2], assemble(&r), "that of a copy");
  }
  tap_set_prefix(NULL);
  MUST(PCSetType(pcs[2], PCSHELL));
  MUST(PCShellSetContext(pcs[2], &set_ups));
  MUST(PCShellSetSetUp(pcs[2], count_set_up));
  MUST(PCSetUp(pcs[2]));
  update(&other, MASS, 2);
  matches(other.A, assemble(&r), "a copy has left its former operators");
  MUST(PCSetUp(pcs[2]));
  if (rank == 0) tap_ok(set_ups == 1, "neither products nor other operators cause a set-up");
  for (int i = 0; i < 3; i++) MUST(PCDestroy(&pcs[i]));
  MUST(MatDestroy(&duplicate));
  destroy_ring(&r);
  destroy_ring(&other);
}

// A rank that set up its preconditioner alone would wait for ever.
static void test_lone_update(void) {
  ring r;
  MUST(create_ring(3, &r));
  const ring before = r;
  PC pc = create_jacobi(r.A);
  is_jacobi_of(pc, assemble(&r), "the preconditioner before an update");
  if (rank == 0) update(&r, MASS, 100);
  is_jacobi_of(pc, assemble(&before), "all ranks keep it after an update on one");
  MUST(MatAssemblyBegin(r.A, MAT_FINAL_ASSEMBLY));
  MUST(MatAssemblyEnd(r.A, MAT_FINAL_ASSEMBLY));
  is_jacobi_of(pc, assemble(&r), "and renew it after MatAssemblyEnd");
  MUST(PCDestroy(&pc));
  destroy_ring(&r);
}

int main(int argc, char **argv) {
  MUST(PetscInitialize(&argc, &argv, NULL, NULL));
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
  MUST(PetscWeftContextCreate(PETSC_COMM_WORLD, NULL, &context));
  test_duplicates();
  test_copies();
  test_transpose();
  test_sums(ranks == 1);
  if (ranks > 1) {
    test_lone_update();
    MUST(PetscOptionsSetValue(NULL, "-mat_weft_collective_updates", NULL));
  }
  if (ranks == 2) test_sums(true);
  if (ranks <= 2) {
    test_preconditioners_follow();
  } else {
    ring r;
    REFUSES(create_ring(3, &r), PETSC_ERR_ARG_INCOMP, "collective updates where a rank has no operator");
    destroy_ring(&r);
  }
  weft_release(context);
  MUST(PetscFinalize());
  return rank == 0 ? tap_done() : 0;
}
