#include "plugins/libceed/vectors.h"

#include "plugins/libceed/qfunction.h"
#include "plugins/libceed/translate.h"

// Each field's vector in this apply, and its array if this field is the one that holds it.
typedef struct {
  CeedVector vectors[MAX_FIELDS];
  bool is_held[MAX_FIELDS];
  CeedScalar *arrays[MAX_FIELDS];
  bool has_spare_outputs; // entries past the end of a restriction
  bool add;
} loan;

static weft_span span_of(const ceed_operator *self, const field *f, const CeedScalar *array) {
  return (self->backend->memory == CEED_MEM_DEVICE ? weft_device_span : weft_host_span)(array, f->length);
}

static int find_vectors(ceed_operator *self, CeedVector in, CeedVector out, loan *l) {
  for (int i = 0; i < self->field_count; i++) {
    const field *const f = &self->fields[i];
    if (f->mode == CEED_EVAL_WEIGHT) continue;
    CeedVector vector = l->vectors[i] = is_passive(f) ? f->vector : f->is_output ? out : in;
    CeedSize length = 0;
    CeedCheck(vector && vector != CEED_VECTOR_NONE && vector != CEED_VECTOR_ACTIVE, self->backend->ceed,
              CEED_ERROR_INCOMPLETE, "Weft: %s of %s is active, but was given no vector", f->name, self->name);
    CeedCall(CeedVectorGetLength(vector, &length));
    CeedCheck(length >= f->length, self->backend->ceed, CEED_ERROR_DIMENSION,
              "Weft: %s of %s needs %td entries, but its vector has %td", f->name, self->name, f->length, length);
    l->has_spare_outputs |= f->is_output && length > f->length;
    for (int other = 0; other < i && f->is_output; other++)
      if (l->vectors[other] == vector && (!self->fields[other].is_output || self->fields[other].vector != f->vector))
        return decline(self, "%s and %s are one vector", self->fields[other].name, f->name);
  }
  return CEED_ERROR_SUCCESS;
}

static int repack_if_changed(ceed_operator *self, field *f) {
  uint64_t state = 0;
  CeedCall(CeedVectorGetState(f->vector, &state));
  if (f->is_packed && state == f->packed_state) return CEED_ERROR_SUCCESS;
  const CeedScalar *array = NULL;
  CeedCall(CeedVectorGetArrayRead(f->vector, self->backend->memory, &array));
  const weft_status status = weft_operator_apply(f->repack, 0, span_of(self, f, array), (weft_span){0});
  CeedCall(CeedVectorRestoreArrayRead(f->vector, &array));
  f->is_packed = status == WEFT_OK;
  f->packed_state = state;
  CALL_WEFT(self->backend, status);
  backend_log(self->backend, "repacked %s of %s", f->name, self->name);
  return CEED_ERROR_SUCCESS;
}

// libCEED lends a vector for writing only once at a time.
static int hold_array(const ceed_operator *self, loan *l, int i, CeedScalar **array) {
  const CeedMemType memory = self->backend->memory;
  for (int other = 0; other < i; other++) {
    *array = l->arrays[other];
    if (l->is_held[other] && l->vectors[other] == l->vectors[i]) return CEED_ERROR_SUCCESS;
  }
  if (!self->fields[i].is_output) CeedCall(CeedVectorGetArrayRead(l->vectors[i], memory, (const CeedScalar **)array));
  else CeedCall((l->add ? CeedVectorGetArray : CeedVectorGetArrayWrite)(l->vectors[i], memory, array));
  l->is_held[i] = true;
  l->arrays[i] = *array;
  return CEED_ERROR_SUCCESS;
}

static int hold_and_apply(ceed_operator *self, loan *l) {
  weft_span active[2] = {{0}};
  for (int i = 0; i < self->field_count; i++) {
    const field *const f = &self->fields[i];
    CeedScalar *array = NULL;
    if (!l->vectors[i] || f->data) continue;
    CeedCall(hold_array(self, l, i, &array));
    if (is_passive(f)) TRY_WEFT(self, weft_operator_bind(self->twin, f->name, span_of(self, f, array)));
    else active[f->is_output] = span_of(self, f, array);
  }
  return qfunction_apply_twin(self, l->add ? WEFT_ADD : 0, active[0], active[1]);
}

int vectors_apply_twin(ceed_operator *self, CeedVector in, CeedVector out, bool add) {
  loan l = {0};
  CeedCall(find_vectors(self, in, out, &l));
  CeedCall(confirm_translation(self, l.vectors));
  l.add = add || l.has_spare_outputs;
  for (int i = 0; i < self->field_count; i++) {
    if (self->fields[i].data) CeedCall(repack_if_changed(self, &self->fields[i]));
    if (self->fields[i].is_output && l.add && !add) CeedCall(CeedVectorSetValue(l.vectors[i], 0));
  }
  const int result = hold_and_apply(self, &l);
  for (int i = 0; i < self->field_count; i++) {
    if (!l.is_held[i]) continue;
    if (self->fields[i].is_output) CeedCall(CeedVectorRestoreArray(l.vectors[i], &l.arrays[i]));
    else CeedCall(CeedVectorRestoreArrayRead(l.vectors[i], (const CeedScalar **)&l.arrays[i]));
  }
  return result;
}
