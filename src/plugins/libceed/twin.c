#include "plugins/libceed/twin.h"

#include "plugins/libceed/compare.h"
#include "plugins/libceed/copies.h"
#include "plugins/libceed/qfunction.h"

#include <string.h>

// The fallback is about four times slower than libCEED, but needs no set-up. So it gets an operator's first few points.
static const double few_points = 65536, applies_in_an_assembly = 32;
// The price of a kernel, in seconds and in libCEED's time for so many points: a long function is slow to compile, too.
static const double compiler_seconds = 1, compiler_points = 4e6;
// An operator that is applied again is likely to be in a solver.
static const double applies_foreseen = 50;

static int add_field(ceed_operator *self, const twin *t, const field *f, weft_restriction *active, weft_operator *op) {
  if (reads_copy(t, f)) return decline_on_failure(self, weft_operator_add_input_data(op, f->name, f->data));
  weft_restriction *const restriction = active && is_active(f) ? active : f->restriction;
  TRY_WEFT(self, (f->is_output ? weft_operator_add_output : weft_operator_add_input)(op, f->name, restriction, f->basis,
                                                                                     mode_of(f)));
  if (!is_passive(f)) return CEED_ERROR_SUCCESS;
  // Each job binds the array. Until then its handle stands in, and tells Weft which outputs share a vector.
  const weft_span stand_in = weft_host_span((const double *)f->vector, f->length);
  return decline_on_failure(self, weft_operator_bind(op, f->name, stand_in));
}

static int create_operator(ceed_operator *self, const twin *t, weft_restriction *active, weft_operator **op) {
  TRY_WEFT(self, weft_operator_create(t->function, op));
  for (int i = 0; i < self->field_count; i++) CeedCall(add_field(self, t, &self->fields[i], active, *op));
  return CEED_ERROR_SUCCESS;
}

int twin_create_variant(ceed_operator *self, weft_restriction *active, weft_operator **op) {
  return create_operator(self, &self->twin, active, op);
}

void twin_release(twin *t) {
  weft_release(t->op);
  weft_release(t->function);
  *t = (twin){0};
}

static int create_twin(ceed_operator *self, bool calls_program, twin *t) {
  t->calls_program = calls_program;
  int result = qfunction_translate(self, t);
  if (!result && !calls_program) result = copies_create(self);
  if (!result) result = create_operator(self, t, NULL, &t->op);
  if (result) twin_release(t);
  return result;
}

static int need_program(ceed_operator *self) {
  return self->twin.op ? CEED_ERROR_SUCCESS : create_twin(self, true, &self->twin);
}

static void note_awaited(ceed_operator *self, const char *reason) {
  (void)snprintf(self->awaited, sizeof self->awaited, "%s", reason);
}

static int try_candidate(ceed_operator *self, CeedVector in, twin *candidate, bool *accepted) {
  const char *path = NULL;
  CeedCall(create_twin(self, false, candidate));
  TRY_WEFT(self, weft_operator_get_info(candidate->op, "path", &path));
  if (strcmp(path, "fallback") == 0) return decline(self, "no kernel could be compiled");
  *accepted = !self->can_compare;
  if (*accepted) return CEED_ERROR_SUCCESS;
  CeedCall(need_program(self));
  CeedCall(copies_refresh(self));
  return compare_with_program(self, candidate, in, accepted);
}

static int try_source(ceed_operator *self, CeedVector in) {
  twin candidate = {0};
  bool accepted = false;
  const int result = try_candidate(self, in, &candidate, &accepted);
  twin_release(accepted ? &self->twin : &candidate);
  if (accepted) self->twin = candidate;
  else copies_release(self);
  self->has_useless_source = result == DECLINED;
  self->next_try = 2 * self->points;
  note_awaited(self, result == DECLINED ? self->reason : "no result so far could confirm the QFunction's source");
  return result == DECLINED ? CEED_ERROR_SUCCESS : result;
}

// libCEED's, within a small factor. A clock or a look into the cache would know better, but the route would then differ
// from run to run, and so would the last bits of results.
static double seconds_a_point(const ceed_operator *self) {
  double values = 0, dense_products = 0;
  for (const field *f = self->fields; f < self->fields + self->field_count; f++) {
    values += f->width;
    if (f->basis && !f->is_tensor) dense_products += (double)f->width * f->nodes;
  }
  return 1e-9 * (15 + (values * values + dense_products) / 8);
}

// A matrix takes about an apply for each column of an element.
static double applies_in(const ceed_operator *self, job_kind kind) {
  double applies = kind == APPLY ? 1 : applies_in_an_assembly;
  for (const field *f = self->fields; kind == MATRIX && f < self->fields + self->field_count; f++)
    if (is_active(f)) return applies + (double)f->nodes * f->components;
  return applies;
}

// Each kind of job has a kernel of its own to earn. An operator that is applied just once never earns it.
static int count_work(ceed_operator *self, job_kind kind, bool *has_earned) {
  CeedInt in_an_element = 0;
  CeedCall(CeedOperatorGetNumQuadraturePoints(self->ceed_operator, &in_an_element));
  const double points = (double)self->elements * in_an_element, rate = seconds_a_point(self);
  const double seconds = rate * points * applies_in(self, kind);
  const double ahead = kind != APPLY ? seconds : self->seconds[kind] > 0 ? applies_foreseen * seconds : 0;
  *has_earned = !self->backend->is_lazy || self->seconds[kind] + ahead >= compiler_seconds + rate * compiler_points;
  self->seconds[kind] += seconds;
  self->points += points * (kind == APPLY ? 1 : applies_in_an_assembly);
  return CEED_ERROR_SUCCESS;
}

int twin_choose(ceed_operator *self, job_kind kind, CeedVector in) {
  static const char too_little[] = "too little work so far to repay a compiler";
  if (self->backend->never_compiles) {
    note_awaited(self, "WEFT_JIT is off");
    return need_program(self);
  }
  if (kind == APPLY && is_compiled(&self->twin)) return CEED_ERROR_SUCCESS;
  if (!*self->awaited) note_awaited(self, too_little);
  bool has_earned = false;
  CeedCall(count_work(self, kind, &has_earned));
  const bool may_try = !is_compiled(&self->twin) && !self->has_useless_source && self->points >= self->next_try;
  if (may_try && has_earned) CeedCall(try_source(self, in));
  if (is_compiled(&self->twin)) return has_earned || self->needs_weft ? CEED_ERROR_SUCCESS : decline(self, too_little);
  if (!self->backend->is_gpu && (self->points <= few_points || self->needs_weft)) return need_program(self);
  self->is_served = !self->has_useless_source;
  return decline(self, "%s", self->awaited);
}
