#include "plugins/libceed/translate.h"

#include "plugins/libceed/copies.h"
#include "plugins/libceed/orientation.h"
#include "plugins/libceed/qfunction.h"
#include "plugins/libceed/twin.h"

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

static int translate_vector_basis(ceed_operator *self, field *f, bool is_curl) {
  CeedInt dimension = 0, nodes = 0, points = 0;
  const CeedScalar *values = NULL, *derivatives = NULL, *weights = NULL;
  CeedCall(CeedBasisGetDimension(f->ceed_basis, &dimension));
  CeedCall(CeedBasisGetNumNodes(f->ceed_basis, &nodes));
  CeedCall(CeedBasisGetNumQuadraturePoints(f->ceed_basis, &points));
  CeedCall(CeedBasisGetInterp(f->ceed_basis, &values));
  // A segment has no curl.
  if (!is_curl || dimension > 1) CeedCall((is_curl ? CeedBasisGetCurl : CeedBasisGetDiv)(f->ceed_basis, &derivatives));
  CeedCall(CeedBasisGetQWeights(f->ceed_basis, &weights));
  return decline_on_failure(
      self, weft_basis_create_dense_piola(self->backend->context, is_curl ? WEFT_COVARIANT : WEFT_CONTRAVARIANT,
                                          dimension, nodes, points, values, derivatives, weights, &f->basis));
}

static int translate_basis(ceed_operator *self, field *f) {
  CeedCall(CeedBasisIsTensor(f->ceed_basis, &f->is_tensor));
  for (const field *other = self->fields; other < f && !f->basis; other++)
    if (other->ceed_basis == f->ceed_basis) f->basis = weft_retain(other->basis);
  if (f->basis) return CEED_ERROR_SUCCESS;

  CeedBasis basis = f->ceed_basis;
  CeedFESpace space = CEED_FE_SPACE_H1;
  CeedCall(CeedBasisGetFESpace(basis, &space));
  if (space != CEED_FE_SPACE_H1) return translate_vector_basis(self, f, space == CEED_FE_SPACE_HCURL);
  const bool tensor = f->is_tensor;
  CeedInt dimension = 0, nodes = 0, points = 0;
  const CeedScalar *values = NULL, *gradients = NULL, *weights = NULL;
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

static int read_restriction(field *f, CeedInt strides[3]) {
  bool chosen_by_backend = false;
  CeedCall(CeedElemRestrictionGetLVectorSize(f->ceed_restriction, &f->length));
  CeedCall(CeedElemRestrictionGetElementSize(f->ceed_restriction, &f->nodes));
  CeedCall(CeedElemRestrictionGetNumComponents(f->ceed_restriction, &f->components));
  if (f->type != CEED_RESTRICTION_STRIDED)
    return CeedElemRestrictionGetCompStride(f->ceed_restriction, &f->component_stride);
  CeedCall(CeedElemRestrictionHasBackendStrides(f->ceed_restriction, &chosen_by_backend));
  CeedInt found[3] = {0};
  if (chosen_by_backend) CeedCall(GET_BACKEND_STRIDES(f->ceed_restriction, STRIDES_ARGUMENT(found)));
  else CeedCall(CeedElemRestrictionGetStrides(f->ceed_restriction, STRIDES_ARGUMENT(found)));
  memcpy(strides, found, sizeof found);
  f->component_stride = found[1];
  return CEED_ERROR_SUCCESS;
}

static int translate_offsets(ceed_operator *self, field *f) {
  const CeedInt *offsets = NULL;
  CeedCall(CeedElemRestrictionGetOffsets(f->ceed_restriction, CEED_MEM_HOST, &offsets));
  int result =
      decline_on_failure(self, weft_restriction_create(self->backend->context, self->elements, f->nodes, f->components,
                                                       f->component_stride, f->length, offsets, &f->restriction));
  if (!result && f->type != CEED_RESTRICTION_STANDARD) result = orient_restriction(self, f, offsets);
  CeedCall(CeedElemRestrictionRestoreOffsets(f->ceed_restriction, &offsets));
  return result;
}

static int translate_restriction(ceed_operator *self, field *f) {
  CeedInt block = 1, strides[3] = {0};
  CeedCall(CeedElemRestrictionGetType(f->ceed_restriction, &f->type));
  if (f->type == CEED_RESTRICTION_POINTS) return decline(self, "%s is given at arbitrary points", f->name);
  CeedCall(CeedElemRestrictionGetBlockSize(f->ceed_restriction, &block));
  if (block != 1) return decline(self, "%s has a blocked restriction", f->name);
  CeedCall(read_restriction(f, strides));
  for (const field *other = self->fields; other < f && !f->restriction; other++)
    if (other->ceed_restriction == f->ceed_restriction) f->restriction = weft_retain(other->restriction);
  if (f->restriction) return CEED_ERROR_SUCCESS;
  if (f->type != CEED_RESTRICTION_STRIDED) return translate_offsets(self, f);
  return decline_on_failure(self, weft_restriction_create_strided(self->backend->context, self->elements, f->nodes,
                                                                  f->components, strides[0], strides[1], strides[2],
                                                                  f->length, &f->restriction));
}

static int translate_field(ceed_operator *self, field *f) {
  if (f->mode != CEED_EVAL_NONE) CeedCall(translate_basis(self, f));
  if (f->mode == CEED_EVAL_WEIGHT) {
    f->vector = CEED_VECTOR_NONE;
    return CEED_ERROR_SUCCESS;
  }
  if (f->vector == CEED_VECTOR_NONE) return decline(self, "%s has no vector", f->name);
  return translate_restriction(self, f);
}

int translate(ceed_operator *self) {
#if AFTER_0_12
  bool at_points = false;
  CeedCall(CeedOperatorIsAtPoints(self->ceed_operator, &at_points));
  if (at_points) return decline(self, "it is evaluated at arbitrary points");
#endif
  CeedCall(read_fields(self));
  for (int i = 0; i < self->field_count; i++) CeedCall(translate_field(self, &self->fields[i]));
  return qfunction_examine(self);
}

void release_translation(ceed_operator *self) {
  twin_release(&self->twin);
  copies_release(self);
  for (const field *f = self->fields; f < self->fields + self->field_count; f++) {
    weft_release(f->restriction);
    weft_release(f->basis);
  }
  (void)weft_free(self->backend->context, &self->context_copy);
  self->field_count = 0;
}
