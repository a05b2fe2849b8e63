// A Weft matrix against one that plain loops assemble, on any number of ranks. Its elements are arbitrary tables on
// arbitrary entries, so that it has no symmetry to hide a mistake behind. Rank 0 prints the results.
#include "tests/petsc/compare.h"

enum { ELEMENTS = 7, POINTS = 3, MOST_NODES = 4, MOST_LOCAL = 12 };

static const char source[] = "int scale(void *s, int n, const double *const *in, double *const *out) {\n"
                             "  for (int j = 0; j < n; j++) out[0][j] = *(const double *)s * in[0][j];\n"
                             "  return 0;\n"
                             "}\n";

static int scale(void *s, int n, const double *const *in, double *const *out) {
  for (int j = 0; j < n; j++) out[0][j] = *(const double *)s * in[0][j];
  return 0;
}

// The rows or the columns. Index 0 is the local operator, and 1 the interior one.
typedef struct {
  int nodes, length[2];
  PetscInt owned, first, global[MOST_LOCAL];
  ISLocalToGlobalMapping map;
  double table[POINTS * MOST_NODES];
  int32_t offsets[2][ELEMENTS * MOST_NODES];
} side;

// Of four ranks, one owns nothing and has no operator. The first block of local entries is dropped.
static void create_side(int nodes, int block, int seed, side *s) {
  const bool empty = rank == 2;
  PetscInt total = 0, blocks[MOST_LOCAL];
  *s = (side){nodes, {empty ? 0 : MOST_LOCAL, empty ? 0 : 9}, .owned = empty ? 0 : 2 * (7 + rank + seed)};
  MPI_Allreduce(&s->owned, &total, 1, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD);
  MPI_Scan(&s->owned, &s->first, 1, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD);
  s->first -= s->owned;
  for (int i = 0; i < MOST_LOCAL; i++) {
    blocks[i / block] = i < block ? -1 : (s->first / block + 37 * (i / block)) % (total / block);
    s->global[i] = i < block ? -1 : blocks[i / block] * block + i % block;
  }
  MUST(ISLocalToGlobalMappingCreate(PETSC_COMM_WORLD, block, s->length[0] / block, blocks, PETSC_COPY_VALUES, &s->map));
  for (int i = 0; i < POINTS * nodes; i++) s->table[i] = cos(i * i + seed);
  for (int k = 0; k < 2 && !empty; k++)
    for (int i = 0; i < ELEMENTS * nodes; i++) s->offsets[k][i] = i == 5 ? -1 : (7 * i + rank) % s->length[k];
}

static weft_operator *create_operator(weft_context *context, weft_function *function, const side *sides[2], int k) {
  weft_operator *op = NULL;
  if (!sides[0]->length[k]) return NULL;
  TAP_MUST(weft_operator_create(function, &op));
  for (int i = 0; i < 2; i++) {
    weft_restriction *restriction = NULL;
    weft_basis *basis = NULL;
    const side *s = sides[i];
    TAP_MUST(weft_restriction_create(context, ELEMENTS, s->nodes, 1, 1, s->length[k], s->offsets[k], &restriction));
    TAP_MUST(weft_basis_create_dense(context, 1, s->nodes, POINTS, s->table, NULL, NULL, &basis));
    TAP_MUST(
        (i ? weft_operator_add_input : weft_operator_add_output)(op, i ? "x" : "y", restriction, basis, WEFT_VALUE));
    weft_release(restriction);
    weft_release(basis);
  }
  return op;
}

static PetscInt global_index(const side *s, int k, int element, int node) {
  const int32_t offset = s->offsets[k][element * s->nodes + node];
  return offset < 0 ? -1 : k ? s->first + offset : s->global[offset];
}

static Mat assemble(const side *rows, const side *columns, const bool has[2], double factor) {
  Mat R = NULL;
  MUST(MatCreateAIJ(PETSC_COMM_WORLD, rows->owned, columns->owned, PETSC_DETERMINE, PETSC_DETERMINE, 0, NULL, 0, NULL,
                    &R));
  MUST(MatSetOption(R, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  for (int k = 0; k < 2; k++)
    for (int e = 0; e < ELEMENTS && has[k] && rows->length[k]; e++)
      for (int i = 0; i < rows->nodes; i++)
        for (int j = 0; j < columns->nodes; j++) {
          double value = 0;
          for (int q = 0; q < POINTS; q++)
            value += factor * rows->table[q * rows->nodes + i] * columns->table[q * columns->nodes + j];
          MUST(MatSetValue(R, global_index(rows, k, e, i), global_index(columns, k, e, j), value, ADD_VALUES));
        }
  MUST(MatAssemblyBegin(R, MAT_FINAL_ASSEMBLY));
  MUST(MatAssemblyEnd(R, MAT_FINAL_ASSEMBLY));
  return R;
}

static void test_matrix(weft_context *context, const char *name, bool square, int block, const bool has[2]) {
  side rows, columns;
  weft_function *function = NULL;
  weft_operator *ops[2] = {NULL};
  Mat A = NULL, B = NULL, C = NULL;
  double factor = 1.5;
  tap_set_prefix(name);
  create_side(4, block, 0, &rows);
  create_side(square ? 4 : 3, block, !square, &columns);
  for (int i = 0; i < POINTS * columns.nodes; i++) columns.table[i] += 0.1 * i;
  TAP_MUST(weft_function_create(context, "scale", source, scale, &function));
  TAP_MUST(weft_function_set_parameters(function, &factor, sizeof factor));
  for (int k = 0; k < 2; k++)
    if (has[k]) ops[k] = create_operator(context, function, (const side *[]){&rows, &columns}, k);
  if (rank == 0 && has[0] && has[1]) {
    REFUSES(MatCreateWeft(PETSC_COMM_SELF, context, 3, 3, rows.map, NULL, NULL, ops[1], &A), PETSC_ERR_ARG_SIZ,
            "an interior operator that is too large");
    REFUSES(MatCreateWeft(PETSC_COMM_SELF, context, 20, 20, rows.map, NULL, ops[1], NULL, &A), PETSC_ERR_ARG_SIZ,
            "a local operator that does not fit the maps");
  }
  MUST(MatCreateWeft(PETSC_COMM_WORLD, context, rows.owned, columns.owned, rows.map, square ? NULL : columns.map,
                     ops[0], ops[1], &A));
  for (int k = 0; k < 2; k++) weft_release(ops[k]);

  Mat R = assemble(&rows, &columns, has, factor);
  compare_products(A, R, square);
  MUST(MatConvert(A, MATAIJ, MAT_INITIAL_MATRIX, &B));
  compare_matrices(B, R, "MatConvert");
  PetscInt assembled_block = 0;
  MUST(MatGetBlockSize(B, &assembled_block));
  if (rank == 0) tap_ok(assembled_block == block, "the result has the maps' block size");

  factor *= -2;
  TAP_MUST(weft_function_set_parameters(function, &factor, sizeof factor));
  MUST(MatScale(R, -2));
  MUST(MatConvert(A, MATAIJ, MAT_REUSE_MATRIX, &B));
  compare_matrices(B, R, "MatConvert again, after the operator has changed");
  MUST(MatScale(A, 4));
  REFUSES(MatConvert(A, MATAIJ, MAT_INITIAL_MATRIX, &C), PETSC_ERR_ARG_WRONGSTATE, "to convert a scaled matrix");
  MUST(MatScale(A, 0.25));
  MUST(MatConvert(A, MATAIJ, MAT_INPLACE_MATRIX, &A));
  compare_matrices(A, R, "MatConvert in place");

  MUST(MatDestroy(&A));
  MUST(MatDestroy(&B));
  MUST(MatDestroy(&R));
  MUST(ISLocalToGlobalMappingDestroy(&rows.map));
  MUST(ISLocalToGlobalMappingDestroy(&columns.map));
  weft_release(function);
}

int main(int argc, char **argv) {
  weft_context *context = NULL;
  MUST(PetscInitialize(&argc, &argv, NULL, NULL));
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  REFUSES(PetscWeftContextCreate(PETSC_COMM_WORLD, "abacus", &context), PETSC_ERR_ARG_WRONG, "an unknown device");
  MUST(PetscWeftContextCreate(PETSC_COMM_WORLD, NULL, &context));
  const char *device = NULL;
  char expected[32] = "cpu";
  int gpus = 0;
  TAP_MUST(weft_context_get_info(context, "device", &device));
  if (strcmp(device, "cpu") != 0) TAP_MUST(weft_cuda_device_count(&gpus));
  if (gpus) (void)snprintf(expected, sizeof expected, "cuda:%d", rank % gpus);
  int right = !strcmp(device, expected);
  MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_INT, MPI_MIN, PETSC_COMM_WORLD);
  if (rank == 0 && gpus) tap_ok(right, "the ranks take the %d GPUs in turn", gpus);

  test_matrix(context, "square: ", true, 1, (bool[]){true, true});
  test_matrix(context, "rectangular: ", false, 1, (bool[]){true, true});
  test_matrix(context, "local only, in blocks: ", true, 2, (bool[]){true, false});
  test_matrix(context, "interior only: ", false, 1, (bool[]){false, true});
  weft_release(context);
  MUST(PetscFinalize());
  return rank == 0 ? tap_done() : 0;
}
