#include "plugins/libceed/twin.h"

#include "plugins/libceed/compare.h"
#include "plugins/libceed/copies.h"
#include "plugins/libceed/qfunction.h"

#include <string.h>

// The fallback is about four times slower than libCEED, but needs no set-up. So it gets an operator's first few points.
static const double few_points = 65536, applies_in_an_assembly = 32;
// Seconds after which an operator looks for its kernel in the cache, and after which it compiles one. A function that
// is slow at each point is slow to compile, too.
static const double worth_a_look = 0.02, worth_a_compiler = 1, points_worth_a_compiler = 4e6;
// An operator that has been applied again is likely to be in a solver.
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

static int is_fused(ceed_operator *self, const twin *t, bool *fused) {
  const char *path = NULL;
  TRY_WEFT(self, weft_operator_get_info(t->op, "path", &path));
  *fused = strcmp(path, "fallback") != 0;
  return CEED_ERROR_SUCCESS;
}

// A lazy context would compile by its own estimate, which knows nothing of libCEED's speed.
static int find_kernel(ceed_operator *self, const twin *t, bool compiles, bool *found) {
  backend *const owner = self->backend;
  if (owner->is_lazy)
    CALL_WEFT(owner, weft_context_set_option(owner->context, "jit", compiles ? "auto" : "cache-only"));
  owner->expects_misses = !compiles;
  const int result = is_fused(self, t, found);
  owner->expects_misses = false;
  if (owner->is_lazy) CALL_WEFT(owner, weft_context_set_option(owner->context, "jit", "lazy"));
  CeedCall(result);
  if (*found && owner->is_lazy) CeedCall(is_fused(self, t, found));
  return *found || !compiles ? CEED_ERROR_SUCCESS : decline(self, "no kernel could be compiled");
}

static int try_candidate(ceed_operator *self, CeedVector in, bool compiles, twin *candidate, bool *accepted) {
  CeedCall(create_twin(self, false, candidate));
  CeedCall(find_kernel(self, candidate, compiles, accepted));
  if (!*accepted || !self->can_compare) return CEED_ERROR_SUCCESS;
  *accepted = false;
  CeedCall(need_program(self));
  CeedCall(copies_refresh(self));
  CeedCall(compare_with_program(self, candidate, in, accepted));
  if (*accepted) return CEED_ERROR_SUCCESS;
  self->next_try = 2 * self->seconds;
  self->has_looked = false;
  self->awaited = "no result so far could confirm the QFunction's source";
  return CEED_ERROR_SUCCESS;
}

// If this declines, it is for good.
static int try_source(ceed_operator *self, CeedVector in, bool compiles) {
  twin candidate = {0};
  bool accepted = false;
  self->has_looked = true;
  const int result = try_candidate(self, in, compiles, &candidate, &accepted);
  twin_release(accepted ? &self->twin : &candidate);
  if (accepted) self->twin = candidate;
  else copies_release(self);
  self->is_served = result != DECLINED;
  return result;
}

static int consider_source(ceed_operator *self, CeedVector in, job_kind kind, double points) {
  if (self->seconds < self->next_try) return CEED_ERROR_SUCCESS;
  const double price = worth_a_compiler + points_worth_a_compiler * self->latest_seconds / points;
  if (!self->backend->is_lazy || self->seconds + applies_foreseen * self->latest_seconds >= price)
    return try_source(self, in, true);
  const bool is_large_assembly = kind != APPLY && points > few_points / 8;
  // Weft cannot look without compiling for a function that it could not call meanwhile.
  const bool can_look = !self->has_looked && (self->can_compare || self->is_identity);
  const bool looks = can_look && (self->seconds >= worth_a_look || is_large_assembly);
  return looks ? try_source(self, in, false) : CEED_ERROR_SUCCESS;
}

int twin_choose(ceed_operator *self, job_kind kind, CeedVector in) {
  if (is_compiled(&self->twin)) return CEED_ERROR_SUCCESS;
  if (self->backend->never_compiles) {
    self->awaited = "WEFT_JIT is off";
    return need_program(self);
  }
  CeedInt in_an_element = 0;
  CeedCall(CeedOperatorGetNumQuadraturePoints(self->ceed_operator, &in_an_element));
  const double points = (double)self->elements * in_an_element;
  self->points += points * (kind == APPLY ? 1 : applies_in_an_assembly);
  CeedCall(consider_source(self, in, kind, points));
  if (is_compiled(&self->twin)) return CEED_ERROR_SUCCESS;
  return self->points <= few_points || self->needs_weft ? need_program(self) : decline(self, "%s", self->awaited);
}
