#include "plugins/libceed/translate.h"

#include "plugins/libceed/compare.h"
#include "plugins/libceed/qfunction.h"

#include <string.h>

static int read_field(CeedOperatorField given, CeedQFunctionField argument, bool is_output, field *f) {
  ceed_text name = NULL;
  *f = (field){.is_output = is_output};
  CeedCall(CeedOperatorFieldGetName(given, &name));
  CeedCall(CeedQFunctionFieldGetEvalMode(argument, &f->mode));
  CeedCall(CeedQFunctionFieldGetSize(argument, &f->width));
  CeedCall(CeedOperatorFieldGetElemRestriction(given, &f->ceed_restriction));
  BORROW(CeedElemRestriction, f->ceed_restriction);
  CeedCall(CeedOperatorFieldGetBasis(given, &f->ceed_basis));
  BORROW(CeedBasis, f->ceed_basis);
  CeedCall(CeedOperatorFieldGetVector(given, &f->vector));
  BORROW(CeedVector, f->vector);
  (void)snprintf(f->name, sizeof f->name, "%s %s", is_output ? "output" : "input", name);
  return CEED_ERROR_SUCCESS;
}

static int read_fields(ceed_operator *self) {
  CeedInt inputs = 0, outputs = 0;
  CeedOperatorField *given[2] = {NULL};
  CeedQFunctionField *arguments[2] = {NULL};
  CeedCall(CeedOperatorGetFields(self->ceed_operator, &inputs, &given[0], &outputs, &given[1]));
  CeedCall(CeedQFunctionGetFields(self->qfunction, NULL, &arguments[0], NULL, &arguments[1]));
  for (int side = 0; side < 2; side++)
    for (int i = 0; i < (side ? outputs : inputs); i++)
      CeedCall(read_field(given[side][i], arguments[side][i], side, &self->fields[self->field_count++]));
  return CEED_ERROR_SUCCESS;
}

static int translate_basis(ceed_operator *self, field *f) {
  for (const field *other = self->fields; other < f && !f->basis; other++)
    if (other->ceed_basis == f->ceed_basis) f->basis = weft_retain(other->basis);
  if (f->basis) return CEED_ERROR_SUCCESS;

  CeedBasis basis = f->ceed_basis;
  CeedFESpace space = CEED_FE_SPACE_H1;
  CeedCall(CeedBasisGetFESpace(basis, &space));
  if (space != CEED_FE_SPACE_H1)
    return decline(self, "%s has an %s basis", f->name, space == CEED_FE_SPACE_HDIV ? "H(div)" : "H(curl)");
  bool tensor = false;
  CeedInt dimension = 0, nodes = 0, points = 0;
  const CeedScalar *values = NULL, *gradients = NULL, *weights = NULL;
  CeedCall(CeedBasisIsTensor(basis, &tensor));
  CeedCall(CeedBasisGetDimension(basis, &dimension));
  CeedCall((tensor ? CeedBasisGetNumNodes1D : CeedBasisGetNumNodes)(basis, &nodes));
  CeedCall((tensor ? CeedBasisGetNumQuadraturePoints1D : CeedBasisGetNumQuadraturePoints)(basis, &points));
  CeedCall((tensor ? CeedBasisGetInterp1D : CeedBasisGetInterp)(basis, &values));
  CeedCall((tensor ? CeedBasisGetGrad1D : CeedBasisGetGrad)(basis, &gradients));
  CeedCall(CeedBasisGetQWeights(basis, &weights));
  return decline_on_failure(self, (tensor ? weft_basis_create_tensor
                                          : weft_basis_create_dense)(self->backend->context, dimension, nodes, points,
                                                                     values, gradients, weights, &f->basis));
}

static int translate_strides(ceed_operator *self, field *f, CeedInt nodes, CeedInt components) {
  bool chosen_by_backend = false;
  CeedInt strides[3] = {0};
  CeedCall(CeedElemRestrictionHasBackendStrides(f->ceed_restriction, &chosen_by_backend));
  if (chosen_by_backend) CeedCall(GET_BACKEND_STRIDES(f->ceed_restriction, STRIDES_ARGUMENT(strides)));
  else CeedCall(CeedElemRestrictionGetStrides(f->ceed_restriction, STRIDES_ARGUMENT(strides)));
  return decline_on_failure(self, weft_restriction_create_strided(self->backend->context, self->elements, nodes,
                                                                  components, strides[0], strides[1], strides[2],
                                                                  f->length, &f->restriction));
}

static int translate_offsets(ceed_operator *self, field *f, CeedInt nodes, CeedInt components) {
  CeedInt stride = 0;
  const CeedInt *offsets = NULL;
  CeedCall(CeedElemRestrictionGetCompStride(f->ceed_restriction, &stride));
  CeedCall(CeedElemRestrictionGetOffsets(f->ceed_restriction, CEED_MEM_HOST, &offsets));
  const weft_status status = weft_restriction_create(self->backend->context, self->elements, nodes, components, stride,
                                                     f->length, offsets, &f->restriction);
  CeedCall(CeedElemRestrictionRestoreOffsets(f->ceed_restriction, &offsets));
  return decline_on_failure(self, status);
}

static int translate_restriction(ceed_operator *self, field *f) {
  CeedCall(CeedElemRestrictionGetLVectorSize(f->ceed_restriction, &f->length));
  for (const field *other = self->fields; other < f && !f->restriction; other++)
    if (other->ceed_restriction == f->ceed_restriction) f->restriction = weft_retain(other->restriction);
  if (f->restriction) return CEED_ERROR_SUCCESS;

  CeedRestrictionType type = CEED_RESTRICTION_STANDARD;
  CeedInt nodes = 0, components = 0, block = 1;
  CeedCall(CeedElemRestrictionGetType(f->ceed_restriction, &type));
  if (type == CEED_RESTRICTION_POINTS) return decline(self, "%s is given at arbitrary points", f->name);
  CeedCall(CeedElemRestrictionGetBlockSize(f->ceed_restriction, &block));
  CeedCall(CeedElemRestrictionGetElementSize(f->ceed_restriction, &nodes));
  CeedCall(CeedElemRestrictionGetNumComponents(f->ceed_restriction, &components));
  if (block != 1) return decline(self, "%s has a blocked restriction", f->name);
  if (type == CEED_RESTRICTION_STRIDED) return translate_strides(self, f, nodes, components);
  if (type == CEED_RESTRICTION_STANDARD) return translate_offsets(self, f, nodes, components);
  return decline(self, "%s has an oriented restriction", f->name);
}

static int translate_field(ceed_operator *self, field *f) {
  if (f->mode != CEED_EVAL_NONE) CeedCall(translate_basis(self, f));
  if (f->mode == CEED_EVAL_DIV || f->mode == CEED_EVAL_CURL)
    return decline(self, "%s is a %s", f->name, CeedEvalModes[f->mode]);
  if (f->mode == CEED_EVAL_WEIGHT) {
    f->vector = CEED_VECTOR_NONE;
    return CEED_ERROR_SUCCESS;
  }
  if (f->vector == CEED_VECTOR_NONE) return decline(self, "%s has no vector", f->name);
  return translate_restriction(self, f);
}

// Point data must be arranged for a tensor basis, if the operator has one.
static int find_leading_basis(const ceed_operator *self, weft_basis **basis) {
  bool tensor = false;
  for (const field *f = self->fields; f < self->fields + self->field_count && !tensor; f++) {
    if (!f->basis) continue;
    *basis = f->basis;
    CeedCall(CeedBasisIsTensor(f->ceed_basis, &tensor));
  }
  return CEED_ERROR_SUCCESS;
}

// libCEED's GPU back ends do these without advancing the vector's state, and our copy would go stale. Without its
// hook, each takes the general way, which advances it.
static void watch_all_changes(const backend *owner, CeedVector vector) {
  static const char *const silent[] = {"Scale", "AXPY", "AXPBY", "PointwiseMult", "Reciprocal", "Filter"};
  backend_mute_delegate(owner, true); // not every version has them all
  for (size_t i = 0; i < sizeof silent / sizeof *silent; i++)
    (void)CeedSetBackendFunction(owner->delegate, "Vector", vector, silent[i], NULL);
  backend_mute_delegate(owner, false);
}

static int create_repack(ceed_operator *self, field *f, weft_basis *basis) {
  int components = 0;
  weft_function *identity = NULL;
  TRY_WEFT(self, weft_restriction_get_sizes(f->restriction, NULL, NULL, &components, NULL));
  TRY_WEFT(self, weft_point_data_create(basis, self->elements, components, &f->data));
  TRY_WEFT(self, weft_function_create_identity(self->backend->context, &identity));
  const weft_status status = weft_operator_create(identity, &f->repack);
  weft_release(identity);
  TRY_WEFT(self, status);
  TRY_WEFT(self, weft_operator_add_input(f->repack, f->name, f->restriction, NULL, WEFT_VALUE));
  TRY_WEFT(self, weft_operator_add_output_data(f->repack, "copy", f->data));
  watch_all_changes(self->backend, f->vector);
  return decline_on_failure(self, weft_operator_prepare(f->repack, 0));
}

static int add_field(ceed_operator *self, const field *f) {
  if (f->data) return decline_on_failure(self, weft_operator_add_input_data(self->twin, f->name, f->data));
  const weft_mode mode = mode_of(f);
  TRY_WEFT(self, (f->is_output ? weft_operator_add_output : weft_operator_add_input)(self->twin, f->name,
                                                                                     f->restriction, f->basis, mode));
  if (!is_passive(f)) return CEED_ERROR_SUCCESS;
  // Each apply binds the array. Until then its handle stands in, and tells Weft which outputs share a vector.
  const weft_span stand_in = weft_host_span((const double *)f->vector, f->length);
  return decline_on_failure(self, weft_operator_bind(self->twin, f->name, stand_in));
}

static int create_twin(ceed_operator *self, bool from_source) {
  weft_release(self->twin);
  weft_release(self->function);
  self->twin = NULL, self->function = NULL;
  CeedCall(qfunction_translate(self, from_source));
  TRY_WEFT(self, weft_operator_create(self->function, &self->twin));
  for (int i = 0; i < self->field_count; i++) CeedCall(add_field(self, &self->fields[i]));
  const char *path = NULL;
  TRY_WEFT(self, weft_operator_get_info(self->twin, "path", &path));
  const bool is_compiled = strcmp(path, "fallback") != 0;
  const char *const reason = is_compiled ? "" : from_source ? "no kernel could be compiled" : self->reason;
  (void)snprintf(self->twin_route, sizeof self->twin_route, "weft (%s)%s%s", path, *reason ? ": " : "", reason);
  self->calls_program = !self->is_identity && !is_compiled;
  return CEED_ERROR_SUCCESS;
}

static int translate_or_stop(ceed_operator *self) {
#if AFTER_0_12
  bool at_points = false;
  CeedCall(CeedOperatorIsAtPoints(self->ceed_operator, &at_points));
  if (at_points) return decline(self, "it is evaluated at arbitrary points");
#endif
  CeedCall(read_fields(self));
  for (int i = 0; i < self->field_count; i++) CeedCall(translate_field(self, &self->fields[i]));
  weft_basis *basis = NULL;
  CeedCall(find_leading_basis(self, &basis));
  for (field *f = self->fields; basis && f < self->fields + self->field_count; f++)
    if (!f->is_output && f->mode == CEED_EVAL_NONE && is_passive(f)) CeedCall(create_repack(self, f, basis));
  const int result = create_twin(self, true);
  return result == DECLINED && !self->backend->is_gpu ? create_twin(self, false) : result;
}

int translate(ceed_operator *self) {
  const int result = translate_or_stop(self);
  if (result) release_translation(self);
  return result;
}

int confirm_translation(ceed_operator *self, const CeedVector *vectors) {
  if (self->is_compared || self->backend->is_gpu || self->is_identity || self->calls_program) return CEED_ERROR_SUCCESS;
  int result = compare_with_program(self, vectors);
  if (result != DECLINED) CeedCall(result);
  self->is_compared = true;
  if (result == DECLINED) result = create_twin(self, false);
  if (result) release_translation(self);
  return result;
}

void release_translation(ceed_operator *self) {
  for (const field *f = self->fields; f < self->fields + self->field_count; f++) {
    weft_release(f->restriction);
    weft_release(f->basis);
    weft_release(f->data);
    weft_release(f->repack);
  }
  weft_release(self->twin);
  weft_release(self->function);
  (void)weft_free(self->backend->context, &self->context_copy);
  self->field_count = 0;
  self->twin = NULL, self->function = NULL;
}
