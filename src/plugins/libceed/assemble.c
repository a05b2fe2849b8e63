#include "plugins/libceed/assemble.h"

#include "plugins/libceed/twin.h"
#include "plugins/libceed/vectors.h"

#include <weft/forall.h>

// The first active field of a side, or NULL if it has none or they differ in their restrictions or bases.
static const field *sole_space(const ceed_operator *self, bool is_output) {
  const field *first = NULL;
  for (const field *f = self->fields; f < self->fields + self->field_count; f++) {
    if (!is_active(f) || f->is_output != is_output) continue;
    if (!first) first = f;
    if (f->ceed_restriction != first->ceed_restriction || f->ceed_basis != first->ceed_basis) return NULL;
  }
  return first;
}

// libCEED pairs inputs with outputs by their bases, and Weft by their restrictions.
static int check_pairs(ceed_operator *self, bool *mixes_nodes) {
  const field *const end = self->fields + self->field_count;
  for (const field *in = self->fields; in < end; in++) {
    if (!is_active(in)) continue;
    *mixes_nodes |= in->type == CEED_RESTRICTION_CURL_ORIENTED;
    for (const field *out = in + 1; out < end; out++)
      if (is_active(out) && (in->ceed_basis == out->ceed_basis) != (in->ceed_restriction == out->ceed_restriction))
        return decline(self, "%s and %s share only one of restriction and basis", in->name, out->name);
  }
  return CEED_ERROR_SUCCESS;
}

// Weft runs the QFunction again for each row of a block and each output, in about a third of libCEED's time.
static bool blocks_are_slower(const ceed_operator *self) {
  enum { MOST_REPEATS = 4 };
  int repeats = 0;
  for (const field *f = self->fields; f < self->fields + self->field_count; f++)
    if (f->is_output && is_active(f)) repeats += f->components;
  return repeats > MOST_REPEATS;
}

// A program may ask libCEED to keep assembling from the QFunction's earlier values, as for a lagged preconditioner. No
// call says so, but only then can an update cease to be needed.
static int check_reuse(ceed_operator *self) {
  CeedQFunctionAssemblyData data = assembly_data_of(self->ceed_operator);
  bool is_fresh = false;
  if (data) CeedCall(CeedQFunctionAssemblyDataIsUpdateNeeded(data, &is_fresh));
  if (is_fresh) {
    CeedCall(CeedQFunctionAssemblyDataSetUpdateNeeded(data, false));
    CeedCall(CeedQFunctionAssemblyDataIsUpdateNeeded(data, &is_fresh));
    CeedCall(CeedQFunctionAssemblyDataSetUpdateNeeded(data, true));
  }
  return is_fresh ? CEED_ERROR_SUCCESS : decline(self, "it reuses its assembled QFunction");
}

static int run_into(ceed_operator *self, job_kind kind, weft_operator *op, CeedVector result) {
  CeedSize length = 0;
  CeedScalar *array = NULL;
  CeedCall(CeedVectorGetLength(result, &length));
  CeedCall(CeedVectorGetArrayWrite(result, self->backend->memory, &array));
  const int error = vectors_assemble(self, (job){.kind = kind, .op = op, .y = span_of(self, array, length)});
  CeedCall(CeedVectorRestoreArray(result, &array));
  return error;
}

static int add_diagonal(ceed_operator *self, job_kind kind, CeedVector sum) {
  CeedSize length = 0;
  CeedVector term = NULL;
  CeedCall(CeedVectorGetLength(sum, &length));
  CeedCall(CeedVectorCreate(self->backend->ceed, length, &term));
  int result = run_into(self, kind, self->twin.op, term);
  if (!result) result = CeedVectorAXPY(sum, 1, term);
  CeedCall(CeedVectorDestroy(&term));
  return result;
}

static int find_element_diagonals(ceed_operator *self, const field *space, CeedVector diagonals) {
  CeedInt layout[3] = {0};
  CeedSize length = 0;
  weft_restriction *local = NULL;
  weft_operator *op = NULL;
  CeedCall(CeedElemRestrictionGetELayout(space->ceed_restriction, STRIDES_ARGUMENT(layout)));
  CeedCall(CeedVectorGetLength(diagonals, &length));
  TRY_WEFT(self, weft_restriction_create_strided(self->backend->context, self->elements, space->nodes,
                                                 space->components, layout[0], layout[1], layout[2], length, &local));
  int result = twin_create_variant(self, local, &op);
  if (!result) result = run_into(self, DIAGONAL, op, diagonals);
  weft_release(op);
  weft_release(local);
  return result;
}

// Under a tridiagonal orientation libCEED's diagonal is not the matrix's: it sums the elements' own diagonals through
// the unsigned restriction. A program's smoother has been tuned to that, so we give the same.
static int add_unsigned_diagonal(ceed_operator *self, CeedVector sum) {
  const field *const space = sole_space(self, false), *const test = sole_space(self, true);
  if (!space || !test || space->ceed_restriction != test->ceed_restriction)
    return decline(self, "it has a curl-oriented restriction beside another active one");
  CeedVector diagonals = NULL;
  CeedElemRestriction without_signs = NULL;
  CeedCall(CeedElemRestrictionCreateVector(space->ceed_restriction, NULL, &diagonals));
  int result = find_element_diagonals(self, space, diagonals);
  if (!result) result = CeedElemRestrictionCreateUnsignedCopy(space->ceed_restriction, &without_signs);
  if (!result) result = CeedElemRestrictionApply(without_signs, CEED_TRANSPOSE, diagonals, sum, CEED_REQUEST_IMMEDIATE);
  CeedCall(CeedElemRestrictionDestroy(&without_signs));
  CeedCall(CeedVectorDestroy(&diagonals));
  return result;
}

int assemble_diagonal(ceed_operator *self, job_kind kind, CeedVector sum) {
  bool mixes_nodes = false;
  CeedCall(check_reuse(self));
  CeedCall(check_pairs(self, &mixes_nodes));
  if (mixes_nodes && kind == BLOCKS) return decline(self, "it has a curl-oriented restriction");
  if (kind == BLOCKS && blocks_are_slower(self)) return decline(self, "that is faster for blocks of this size");
  CeedCall(vectors_check_passive(self));
  CeedCall(twin_choose(self, kind, NULL));
  return mixes_nodes ? add_unsigned_diagonal(self, sum) : add_diagonal(self, kind, sum);
}

// From Weft's order of a matrix's values to libCEED's. Rows are an element's, and the others count its inputs.
// clang-format off
WEFT_WITH_SOURCE(reorder_text,
WEFT_KERNEL(weft_ceed_reorder, int64_t elements, int rows, int components, int nodes, const double *ours, double *theirs) {
  WEFT_RESHAPE(const double, from, ours, rows, elements, nodes, components);
  WEFT_RESHAPE(double, to, theirs, nodes, rows, components, elements);
  WEFT_FORALL (e, elements)
    WEFT_FOREACH_3D (j, i, c, nodes, rows, components) WEFT_AT(to, j, i, c, e) = WEFT_AT(from, i, e, j, c);
})
// clang-format on

int assemble_add_kernels(const backend *owner) {
  if (owner->is_gpu) CALL_WEFT(owner, weft_context_add_kernels(owner->context, "libceed", reorder_text));
  return CEED_ERROR_SUCCESS;
}

// `values` are in the memory of libCEED's vectors, which a GPU may not reach.
static int reorder(ceed_operator *self, const field *in, const field *out, weft_span columns, weft_span values) {
  weft_context *const context = self->backend->context;
  const bool is_staged = self->backend->is_gpu && self->backend->memory == CEED_MEM_HOST;
  weft_span staged = {0};
  if (is_staged) CALL_WEFT(self->backend, weft_allocate(context, WEFT_FLOAT64, values.length, &staged));
  weft_status status = WEFT_LAUNCH(context, weft_ceed_reorder, self->elements, out->components * out->nodes,
                                   in->components, in->nodes, columns.data, is_staged ? staged.data : values.data);
  if (is_staged && status == WEFT_OK) status = weft_copy(context, staged, values);
  (void)weft_free(context, &staged);
  return decline_on_failure(self, status);
}

static int hold_values(const backend *owner, CeedVector values, CeedSize offset, CeedSize count, CeedScalar **array) {
  CeedSize length = 0;
  CeedCall(CeedVectorGetLength(values, &length));
  CeedCheck(offset >= 0 && count <= length - offset, owner->ceed, CEED_ERROR_DIMENSION,
            "Weft: the matrix needs %td values, but their vector has %td", offset + count, length);
  return CeedVectorGetArray(values, owner->memory, array);
}

int assemble_matrix(ceed_operator *self, CeedSize offset, CeedVector values) {
  const field *const trial = sole_space(self, false), *const test = sole_space(self, true);
  if (!trial || !test) return decline(self, "it has not just one active restriction and basis on each side");
  CeedCall(check_reuse(self));
  CeedCall(vectors_check_passive(self));
  CeedCall(twin_choose(self, MATRIX, NULL));
  int64_t count = 0;
  weft_span columns = {0};
  CeedScalar *array = NULL;
  TRY_WEFT(self, weft_operator_coo_count(self->twin.op, &count));
  CALL_WEFT(self->backend, weft_allocate(self->backend->context, WEFT_FLOAT64, count, &columns));
  int result = vectors_assemble(self, (job){.kind = MATRIX, .op = self->twin.op, .y = columns});
  if (!result) result = hold_values(self->backend, values, offset, count, &array);
  if (!result) result = reorder(self, trial, test, columns, span_of(self, array + offset, count));
  (void)weft_free(self->backend->context, &columns);
  if (array) CeedCall(CeedVectorRestoreArray(values, &array));
  return result;
}

static int count_values(CeedOperator op, CeedSize *count) {
  CeedElemRestriction sides[2] = {NULL};
  CeedInt elements = 0, nodes = 0, components = 0;
  CeedCall(CeedOperatorGetNumElements(op, &elements));
  CeedCall(CeedOperatorGetActiveElemRestrictions(op, &sides[0], &sides[1]));
  *count = elements;
  for (int side = 0; side < 2; side++) {
    BORROW(CeedElemRestriction, sides[side]);
    CeedCall(CeedElemRestrictionGetElementSize(sides[side], &nodes));
    CeedCall(CeedElemRestrictionGetNumComponents(sides[side], &components));
    *count *= (CeedSize)nodes * components;
  }
  return CEED_ERROR_SUCCESS;
}

int assemble_matrix_by(const backend *owner, CeedOperator fallback, CeedSize offset, CeedVector values) {
  CeedSize count = 0;
  CeedScalar *array = NULL;
  CeedVector part = NULL;
  CeedCall(count_values(fallback, &count));
  CeedCall(hold_values(owner, values, offset, count, &array));
  int result = CeedVectorCreate(owner->ceed, count, &part);
  if (!result) result = CeedVectorSetArray(part, owner->memory, CEED_USE_POINTER, array + offset);
  if (!result) result = CeedOperatorLinearAssemble(fallback, part);
  if (!result) result = CeedVectorSyncArray(part, owner->memory);
  CeedCall(CeedVectorDestroy(&part));
  CeedCall(CeedVectorRestoreArray(values, &array));
  return result;
}
