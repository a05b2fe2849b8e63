// The matrix: its creation, its products and its diagonal.
#include "plugin.h"

typedef enum { PRODUCT, TRANSPOSED_PRODUCT, DIAGONAL } action;
// Of an operator's elements. The second half adds to the first.
typedef enum { ALL, FIRST_HALF, SECOND_HALF } portion;

static weft_span span_of(const PetscScalar *array, int64_t length, PetscMemType memory) {
  return PetscMemTypeDevice(memory) ? weft_device_span(array, length) : weft_host_span(array, length);
}

static weft_status apply(weft_operator *op, int flags, portion part, weft_span x, weft_span y) {
  int64_t elements = 0;
  if (part == ALL) return weft_operator_apply(op, flags, x, y);
  const weft_status status = weft_operator_get_elements(op, &elements);
  if (status != WEFT_OK) return status;
  return part == FIRST_HALF
             ? weft_operator_apply_range(op, flags, 0, elements / 2, x, y)
             : weft_operator_apply_range(op, flags | WEFT_ADD, elements / 2, elements - elements / 2, x, y);
}

// Runs an operator on the first entries of x and y, and zeroes the rest of y. Weft itself stages host memory for a GPU.
static weft_status run_on_arrays(const weft_mat *mat, weft_operator *op, action what, portion part, weft_span x,
                                 weft_span y) {
  int64_t rows = 0, columns = 0;
  const weft_status status = op ? weft_operator_get_sizes(op, &rows, &columns) : WEFT_OK;
  if (status != WEFT_OK) return status;
  weft_span rest = y;
  x.length = what == TRANSPOSED_PRODUCT ? rows : columns;
  y.length = what == TRANSPOSED_PRODUCT ? columns : rows;
  rest.length -= y.length;
  if (rest.length > 0 && part != SECOND_HALF) {
    rest.data = (double *)y.data + y.length;
    if (rest.memory == WEFT_MEMORY_HOST) memset(rest.data, 0, (size_t)rest.length * sizeof(double));
    else if (weft_fill(mat->context, rest, 0) != WEFT_OK) return WEFT_ERROR_DEVICE;
  }
  if (!op) return WEFT_OK;
  if (what == DIAGONAL) return weft_operator_diagonal(op, y);
  return apply(op, what == TRANSPOSED_PRODUCT ? WEFT_TRANSPOSE : 0, part, x, y);
}

// The diagonal takes no x. A rank without the operator goes the same way as the others, since VecSet is collective.
static PetscErrorCode run(const weft_mat *mat, weft_operator *op, action what, portion part, Vec x, Vec y) {
  const PetscScalar *in = NULL;
  PetscScalar *out = NULL;
  PetscMemType in_memory = PETSC_MEMTYPE_HOST, out_memory = PETSC_MEMTYPE_HOST;
  PetscInt length = 0;
  PetscBool waited = PETSC_FALSE;
  PetscFunctionBegin;
  if (mat->zero) op = NULL;
  PetscCall(VecGetLocalSize(y, &length));
  if (x) PetscCall(mat->in_place ? VecGetArrayReadAndMemType(x, &in, &in_memory) : VecGetArrayRead(x, &in));
  if (part == SECOND_HALF)
    PetscCall(mat->in_place ? VecGetArrayAndMemType(y, &out, &out_memory) : VecGetArray(y, &out));
  else PetscCall(mat->in_place ? VecGetArrayWriteAndMemType(y, &out, &out_memory) : VecGetArrayWrite(y, &out));
  // Only now, since getting an array may queue its copy to the GPU.
  if (mat->in_place) PetscCall(weft_petsc_wait_for_stream(mat->context, &waited));
  weft_status status = run_on_arrays(mat, op, what, part, span_of(in, 0, in_memory), span_of(out, length, out_memory));
  if (waited && status == WEFT_OK) status = weft_context_synchronize(mat->context);
  if (x) PetscCall(mat->in_place ? VecRestoreArrayReadAndMemType(x, &in) : VecRestoreArrayRead(x, &in));
  if (part == SECOND_HALF) PetscCall(mat->in_place ? VecRestoreArrayAndMemType(y, &out) : VecRestoreArray(y, &out));
  else PetscCall(mat->in_place ? VecRestoreArrayWriteAndMemType(y, &out) : VecRestoreArrayWrite(y, &out));
  PetscCallWeft(status);
  PetscFunctionReturn(0);
}

static PetscErrorCode finish_beside_sums(const weft_mat *mat, const weft_mat_side *to, action what, Vec x, Vec y) {
  PetscFunctionBegin;
  PetscCall(VecSet(to->sums, 0));
  PetscCall(VecScatterBegin(to->to_sums, to->out, to->sums, ADD_VALUES, SCATTER_REVERSE));
  PetscCall(run(mat, mat->interior, what, SECOND_HALF, x, y));
  PetscCall(VecScatterEnd(to->to_sums, to->out, to->sums, ADD_VALUES, SCATTER_REVERSE));
  PetscCall(VecScatterBegin(to->from_sums, to->sums, y, ADD_VALUES, SCATTER_FORWARD));
  PetscCall(VecScatterEnd(to->from_sums, to->sums, y, ADD_VALUES, SCATTER_FORWARD));
  PetscFunctionReturn(0);
}

static PetscErrorCode act(Mat A, action what, Vec x, Vec y) {
  weft_mat *mat = NULL;
  PetscFunctionBegin;
  PetscCall(MatShellGetContext(A, &mat));
  const weft_mat_side *from = what == TRANSPOSED_PRODUCT ? &mat->rows : &mat->columns;
  const weft_mat_side *to = what == TRANSPOSED_PRODUCT ? &mat->columns : &mat->rows;
  const portion first = x && to->sums ? FIRST_HALF : ALL;
  if (x) PetscCall(VecScatterBegin(from->scatter, x, from->in, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(run(mat, mat->interior, what, first, x, y));
  if (x) PetscCall(VecScatterEnd(from->scatter, x, from->in, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(run(mat, mat->local, what, ALL, x ? from->in : NULL, to->out));
  if (first == FIRST_HALF) {
    PetscCall(finish_beside_sums(mat, to, what, x, y));
    PetscFunctionReturn(0);
  }
  PetscCall(VecScatterBegin(to->scatter, to->out, y, ADD_VALUES, SCATTER_REVERSE));
  PetscCall(VecScatterEnd(to->scatter, to->out, y, ADD_VALUES, SCATTER_REVERSE));
  PetscFunctionReturn(0);
}

static PetscErrorCode multiply(Mat A, Vec x, Vec y) { return act(A, PRODUCT, x, y); }
static PetscErrorCode multiply_transpose(Mat A, Vec x, Vec y) { return act(A, TRANSPOSED_PRODUCT, x, y); }
static PetscErrorCode get_diagonal(Mat A, Vec diagonal) { return act(A, DIAGONAL, NULL, diagonal); }

PetscErrorCode weft_petsc_create_scatter(Vec global, Vec local, const PetscInt *indices, VecScatter *scatter) {
  PetscInt length = 0, count = 0, *from = NULL, *to = NULL;
  IS from_set = NULL, to_set = NULL;
  PetscFunctionBegin;
  PetscCall(VecGetLocalSize(local, &length));
  PetscCall(PetscMalloc1(length, &from));
  PetscCall(PetscMalloc1(length, &to));
  for (PetscInt i = 0; i < length; i++) {
    if (indices[i] < 0) continue;
    from[count] = indices[i];
    to[count++] = i;
  }
  PetscCall(ISCreateGeneral(PETSC_COMM_SELF, count, from, PETSC_OWN_POINTER, &from_set));
  PetscCall(ISCreateGeneral(PETSC_COMM_SELF, count, to, PETSC_OWN_POINTER, &to_set));
  PetscCall(VecScatterCreate(global, from_set, local, to_set, scatter));
  PetscCall(ISDestroy(&from_set));
  PetscCall(ISDestroy(&to_set));
  PetscFunctionReturn(0);
}

static PetscErrorCode set_up_side(const weft_mat *mat, Vec global, PetscBool overlaps, weft_mat_side *side) {
  const PetscInt *indices = NULL;
  PetscInt length = 0;
  PetscFunctionBegin;
  PetscCall(ISLocalToGlobalMappingGetSize(side->map, &length));
  if (!mat->local) length = 0;
  PetscCall(VecCreate(PETSC_COMM_SELF, &side->in));
  PetscCall(VecSetSizes(side->in, length, length));
  PetscCall(VecSetType(side->in, mat->in_place ? VECSEQCUDA : VECSEQ));
  PetscCall(VecSet(side->in, 0));
  PetscCall(VecDuplicate(side->in, &side->out));
  PetscCall(ISLocalToGlobalMappingGetIndices(side->map, &indices));
  PetscCall(weft_petsc_create_scatter(global, side->in, indices, &side->scatter));
  PetscCall(ISLocalToGlobalMappingRestoreIndices(side->map, &indices));
  if (overlaps) PetscCall(weft_mat_set_up_sums(global, side));
  PetscFunctionReturn(0);
}

static PetscErrorCode check_sizes(PetscInt m, PetscInt n, ISLocalToGlobalMapping rmap, ISLocalToGlobalMapping cmap,
                                  const weft_operator *local, const weft_operator *interior) {
  int64_t rows = 0, columns = 0;
  PetscInt mapped_rows = 0, mapped_columns = 0;
  PetscFunctionBegin;
  PetscCheck(m >= 0 && n >= 0, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "A Weft matrix needs its local sizes, not %" PetscInt_FMT " by %" PetscInt_FMT, m, n);
  if (interior) PetscCallWeft(weft_operator_get_sizes(interior, &rows, &columns));
  PetscCheck(rows <= m && columns <= n, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "The interior operator is %lld by %lld, but the rank owns only %" PetscInt_FMT " by %" PetscInt_FMT,
             (long long)rows, (long long)columns, m, n);
  if (!local) PetscFunctionReturn(0);
  PetscCallWeft(weft_operator_get_sizes(local, &rows, &columns));
  PetscCall(ISLocalToGlobalMappingGetSize(rmap, &mapped_rows));
  PetscCall(ISLocalToGlobalMappingGetSize(cmap, &mapped_columns));
  PetscCheck(rows == mapped_rows && columns == mapped_columns, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "The local operator is %lld by %lld, but the maps have %" PetscInt_FMT " and %" PetscInt_FMT " entries",
             (long long)rows, (long long)columns, mapped_rows, mapped_columns);
  PetscFunctionReturn(0);
}

PetscErrorCode weft_mat_create_shell(MPI_Comm comm, PetscInt m, PetscInt n, const weft_mat *model, Mat *A) {
  ISLocalToGlobalMapping rmap = model->rows.map, cmap = model->columns.map;
  PetscInt row_block = 1, column_block = 1;
  PetscFunctionBegin;
  PetscCall(ISLocalToGlobalMappingGetBlockSize(rmap, &row_block));
  PetscCall(ISLocalToGlobalMappingGetBlockSize(cmap, &column_block));
  PetscCall(MatCreate(comm, A));
  PetscCall(MatSetSizes(*A, m, n, PETSC_DETERMINE, PETSC_DETERMINE));
  PetscCall(MatSetBlockSizes(*A, row_block, column_block));
  PetscCall(MatSetType(*A, MATSHELL));
  PetscCall(weft_mat_hold(*A, model));
  PetscCall(MatShellSetOperation(*A, MATOP_MULT, (void (*)(void))multiply));
  PetscCall(MatShellSetOperation(*A, MATOP_MULT_TRANSPOSE, (void (*)(void))multiply_transpose));
  PetscCall(MatShellSetOperation(*A, MATOP_CONVERT, (void (*)(void))weft_mat_convert));
  if (rmap == cmap) PetscCall(MatShellSetOperation(*A, MATOP_GET_DIAGONAL, (void (*)(void))get_diagonal));
  if (model->in_place) PetscCall(MatShellSetVecType(*A, VECCUDA));
  PetscCall(MatSetUp(*A));
  PetscCall(MatSetLocalToGlobalMapping(*A, rmap, cmap));
  PetscFunctionReturn(0);
}

PetscErrorCode MatCreateWeft(MPI_Comm comm, weft_context *context, PetscInt m, PetscInt n, ISLocalToGlobalMapping rmap,
                             ISLocalToGlobalMapping cmap, weft_operator *local, weft_operator *interior, Mat *A) {
  weft_mat *mat = NULL;
  PetscBool collective = PETSC_FALSE, overlaps = PETSC_FALSE;
  Vec x = NULL, y = NULL;
  PetscFunctionBegin;
  PetscCheck(context && rmap && A, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "The context, rmap or the result is NULL");
  *A = NULL;
  if (!cmap) cmap = rmap;
  PetscCall(check_sizes(m, n, rmap, cmap, local, interior));
  PetscCall(weft_petsc_updates_are_collective(comm, local || interior ? PETSC_TRUE : PETSC_FALSE, &collective));
  weft_mat model = {context, local, interior, .rows.map = rmap, .columns.map = cmap};
  PetscCall(weft_petsc_shares_gpu(context, &model.in_place));
  PetscCall(weft_mat_create_shell(comm, m, n, &model, A));
  PetscCall(MatShellGetContext(*A, &mat));
  if (collective) {
    PetscCall(weft_mat_watch(mat, local));
    PetscCall(weft_mat_watch(mat, interior));
  }
  PetscCall(MatCreateVecs(*A, &x, &y));
  PetscCall(weft_petsc_overlaps_sums(comm, mat, &overlaps));
  PetscCall(set_up_side(mat, y, overlaps, &mat->rows));
  PetscCall(set_up_side(mat, x, overlaps, &mat->columns));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(0);
}
