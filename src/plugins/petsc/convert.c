// Assembles a Weft matrix, through COO.
#include "plugin.h"

// An assembled matrix carries, under this name, the scatter of the matrix whose pattern it has.
static const char pattern_key[] = "weft_pattern";

// The interior operator's entries come first.
typedef struct {
  int64_t interior, local;
} entry_counts;

static PetscErrorCode find_pattern(weft_operator *op, int64_t count, PetscInt *rows, PetscInt *columns) {
  int64_t *wide = NULL;
  PetscFunctionBegin;
  if (count == 0) PetscFunctionReturn(0);
  PetscCall(PetscMalloc1(2 * count, &wide));
  const weft_status status = weft_operator_coo_pattern(op, (weft_span){wide, count, WEFT_INT64, WEFT_MEMORY_HOST},
                                                       (weft_span){wide + count, count, WEFT_INT64, WEFT_MEMORY_HOST});
  for (int64_t i = 0; i < count && status == WEFT_OK; i++) {
    rows[i] = (PetscInt)wide[i];
    columns[i] = (PetscInt)wide[count + i];
  }
  PetscCall(PetscFree(wide));
  PetscCallWeft(status);
  PetscFunctionReturn(0);
}

// Negative indices stay so, and PETSc drops their entries.
static PetscErrorCode make_global(const weft_mat_side *side, PetscInt first_owned, entry_counts counts,
                                  PetscInt *indices) {
  const PetscInt *global = NULL;
  PetscFunctionBegin;
  PetscCall(ISLocalToGlobalMappingGetIndices(side->map, &global));
  for (int64_t i = 0; i < counts.interior + counts.local; i++)
    if (indices[i] >= 0) indices[i] = i < counts.interior ? first_owned + indices[i] : global[indices[i]];
  PetscCall(ISLocalToGlobalMappingRestoreIndices(side->map, &global));
  PetscFunctionReturn(0);
}

static PetscErrorCode set_pattern(Mat A, const weft_mat *mat, entry_counts counts, Mat B) {
  const int64_t total = counts.interior + counts.local;
  PetscInt *rows = NULL, *columns = NULL, first_row = 0, first_column = 0;
  PetscFunctionBegin;
  PetscCall(MatGetOwnershipRange(A, &first_row, NULL));
  PetscCall(MatGetOwnershipRangeColumn(A, &first_column, NULL));
  PetscCall(PetscMalloc2(total, &rows, total, &columns));
  PetscCall(find_pattern(mat->interior, counts.interior, rows, columns));
  if (counts.local > 0)
    PetscCall(find_pattern(mat->local, counts.local, rows + counts.interior, columns + counts.interior));
  PetscCall(make_global(&mat->rows, first_row, counts, rows));
  PetscCall(make_global(&mat->columns, first_column, counts, columns));
  PetscCall(MatSetPreallocationCOO(B, total, rows, columns));
  PetscCall(PetscFree2(rows, columns));
  PetscCall(PetscObjectCompose((PetscObject)B, pattern_key, (PetscObject)mat->rows.scatter));
  PetscFunctionReturn(0);
}

static PetscErrorCode set_values(const weft_mat *mat, entry_counts counts, Mat B) {
  PetscScalar *values = NULL;
  weft_status status = WEFT_OK;
  PetscFunctionBegin;
  PetscCall(PetscCalloc1(counts.interior + counts.local, &values));
  if (mat->zero) counts = (entry_counts){0, 0};
  if (counts.interior > 0) status = weft_operator_coo_values(mat->interior, weft_host_span(values, counts.interior));
  if (counts.local > 0 && status == WEFT_OK)
    status = weft_operator_coo_values(mat->local, weft_host_span(values + counts.interior, counts.local));
  if (status == WEFT_OK) PetscCall(MatSetValuesCOO(B, values, INSERT_VALUES));
  PetscCall(PetscFree(values));
  PetscCallWeft(status);
  PetscFunctionReturn(0);
}

// A shell keeps its scaling, shift and zeroed rows to itself, so only a product can tell whether it has any.
static PetscErrorCode compare_products(Mat A, Mat B, PetscBool *equal) {
  Vec x = NULL, y = NULL, z = NULL;
  PetscReal size = 0, difference = 0;
  PetscFunctionBegin;
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(VecDuplicate(y, &z));
  PetscCall(VecSetRandom(x, NULL));
  PetscCall(VecShift(x, -0.5));
  PetscCall(MatMult(A, x, y));
  PetscCall(MatMult(B, x, z));
  PetscCall(VecAXPY(z, -1, y));
  PetscCall(VecNorm(y, NORM_INFINITY, &size));
  PetscCall(VecNorm(z, NORM_INFINITY, &difference));
  *equal = difference > 1e-10 * size ? PETSC_FALSE : PETSC_TRUE;
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(VecDestroy(&z));
  PetscFunctionReturn(0);
}

static PetscErrorCode create_like(Mat A, MatType type, Mat *B) {
  PetscInt m = 0, n = 0;
  PetscFunctionBegin;
  PetscCall(MatGetLocalSize(A, &m, &n));
  PetscCall(MatCreate(PetscObjectComm((PetscObject)A), B));
  PetscCall(MatSetSizes(*B, m, n, PETSC_DETERMINE, PETSC_DETERMINE));
  PetscCall(MatSetBlockSizesFromMats(*B, A, A));
  PetscCall(MatSetType(*B, type));
  PetscFunctionReturn(0);
}

PetscErrorCode weft_mat_convert(Mat A, MatType type, MatReuse reuse, Mat *result) {
  weft_mat *mat = NULL;
  Mat B = reuse == MAT_REUSE_MATRIX ? *result : NULL;
  PetscObject pattern = NULL;
  entry_counts counts = {0, 0};
  PetscBool equal = PETSC_FALSE;
  PetscFunctionBegin;
  PetscCall(MatShellGetContext(A, &mat));
  if (mat->interior) PetscCallWeft(weft_operator_coo_count(mat->interior, &counts.interior));
  if (mat->local) PetscCallWeft(weft_operator_coo_count(mat->local, &counts.local));
  if (!B) PetscCall(create_like(A, type, &B));
  PetscCall(PetscObjectQuery((PetscObject)B, pattern_key, &pattern));
  if (pattern != (PetscObject)mat->rows.scatter) PetscCall(set_pattern(A, mat, counts, B));
  PetscCall(set_values(mat, counts, B));
  PetscCall(compare_products(A, B, &equal));
  if (!equal && reuse != MAT_REUSE_MATRIX) PetscCall(MatDestroy(&B));
  PetscCheck(equal, PetscObjectComm((PetscObject)A), PETSC_ERR_ARG_WRONGSTATE,
             "This Weft matrix has been scaled, shifted, zeroed or added to, or is not linear: convert it first, and "
             "then change both matrices");
  if (reuse == MAT_INPLACE_MATRIX) PetscCall(MatHeaderReplace(A, &B));
  else *result = B;
  PetscFunctionReturn(0);
}
