#include "plugins/libceed/vectors.h"

#include "plugins/libceed/copies.h"
#include "plugins/libceed/qfunction.h"
#include "plugins/libceed/twin.h"

// Each field's vector in this job, and its array if this field is the one that holds it.
typedef struct {
  CeedVector vectors[MAX_FIELDS];
  bool is_held[MAX_FIELDS];
  CeedScalar *arrays[MAX_FIELDS];
  bool has_spare_outputs; // entries past the end of a restriction
  bool add, is_assembly;
} loan;

static int find_vectors(ceed_operator *self, CeedVector in, CeedVector out, loan *l) {
  for (int i = 0; i < self->field_count; i++) {
    const field *const f = &self->fields[i];
    if (f->mode == CEED_EVAL_WEIGHT || (l->is_assembly && (f->is_output || is_active(f)))) continue;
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

static int hold_and_run(ceed_operator *self, loan *l, job j) {
  for (int i = 0; i < self->field_count; i++) {
    const field *const f = &self->fields[i];
    CeedScalar *array = NULL;
    if (!l->vectors[i] || reads_copy(&self->twin, f)) continue;
    CeedCall(hold_array(self, l, i, &array));
    const weft_span span = span_of(self, array, f->length);
    if (is_passive(f)) TRY_WEFT(self, weft_operator_bind(j.op, f->name, span));
    else *(f->is_output ? &j.y : &j.x) = span;
  }
  return qfunction_run(self, j);
}

static int lend(ceed_operator *self, loan *l, job j) {
  const int result = hold_and_run(self, l, j);
  for (int i = 0; i < self->field_count; i++) {
    if (!l->is_held[i]) continue;
    if (self->fields[i].is_output) CeedCall(CeedVectorRestoreArray(l->vectors[i], &l->arrays[i]));
    else CeedCall(CeedVectorRestoreArrayRead(l->vectors[i], (const CeedScalar **)&l->arrays[i]));
  }
  return result;
}

int vectors_apply(ceed_operator *self, CeedVector in, CeedVector out, bool add) {
  loan l = {0};
  CeedCall(find_vectors(self, in, out, &l));
  CeedCall(twin_choose(self, APPLY, in));
  CeedCall(copies_refresh(self));
  l.add = add || l.has_spare_outputs;
  for (int i = 0; i < self->field_count; i++)
    if (self->fields[i].is_output && l.add && !add) CeedCall(CeedVectorSetValue(l.vectors[i], 0));
  return lend(self, &l, (job){.kind = APPLY, .op = self->twin.op, .flags = l.add ? WEFT_ADD : 0});
}

int vectors_check_passive(ceed_operator *self) { return find_vectors(self, NULL, NULL, &(loan){.is_assembly = true}); }

int vectors_assemble(ceed_operator *self, job j) {
  loan l = {.is_assembly = true};
  CeedCall(find_vectors(self, NULL, NULL, &l));
  CeedCall(copies_refresh(self));
  return lend(self, &l, j);
}
