#include "plugins/libceed/copies.h"

// Point data must be arranged for a tensor basis, if the operator has one.
static weft_basis *leading_basis(const ceed_operator *self) {
  weft_basis *basis = NULL;
  for (const field *f = self->fields; f < self->fields + self->field_count; f++) {
    if (f->is_tensor) return f->basis;
    if (f->basis) basis = f->basis;
  }
  return basis;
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
  weft_function *identity = NULL;
  TRY_WEFT(self, weft_point_data_create(basis, self->elements, f->components, &f->data));
  TRY_WEFT(self, weft_function_create_identity(self->backend->context, &identity));
  const weft_status status = weft_operator_create(identity, &f->repack);
  weft_release(identity);
  TRY_WEFT(self, status);
  TRY_WEFT(self, weft_operator_add_input(f->repack, f->name, f->restriction, NULL, WEFT_VALUE));
  watch_all_changes(self->backend, f->vector);
  return decline_on_failure(self, weft_operator_add_output_data(f->repack, "copy", f->data));
}

int copies_create(ceed_operator *self) {
  weft_basis *const basis = leading_basis(self);
  copies_release(self);
  for (field *f = self->fields; basis && f < self->fields + self->field_count; f++)
    if (!f->is_output && f->mode == CEED_EVAL_NONE && is_passive(f)) CeedCall(create_repack(self, f, basis));
  return CEED_ERROR_SUCCESS;
}

static int repack_if_changed(ceed_operator *self, field *f) {
  uint64_t state = 0;
  CeedCall(CeedVectorGetState(f->vector, &state));
  if (f->is_packed && state == f->packed_state) return CEED_ERROR_SUCCESS;
  const CeedScalar *array = NULL;
  CeedCall(CeedVectorGetArrayRead(f->vector, self->backend->memory, &array));
  const weft_status status = weft_operator_apply(f->repack, 0, span_of(self, array, f->length), (weft_span){0});
  CeedCall(CeedVectorRestoreArrayRead(f->vector, &array));
  f->is_packed = status == WEFT_OK;
  f->packed_state = state;
  TRY_WEFT(self, status);
  backend_log(self->backend, "repacked %s of %s", f->name, self->name);
  return CEED_ERROR_SUCCESS;
}

int copies_refresh(ceed_operator *self) {
  for (field *f = self->fields; f < self->fields + self->field_count; f++)
    if (f->data) CeedCall(repack_if_changed(self, f));
  return CEED_ERROR_SUCCESS;
}

void copies_release(ceed_operator *self) {
  for (field *f = self->fields; f < self->fields + self->field_count; f++) {
    weft_release(f->data);
    weft_release(f->repack);
    f->data = NULL, f->repack = NULL, f->is_packed = false;
  }
}
