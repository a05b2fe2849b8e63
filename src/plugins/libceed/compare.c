#include "plugins/libceed/compare.h"

#include <math.h>
#include <stdlib.h>

// Of the largest entry in a component of an output. One that is `negligible` beside the others may be mere rounding.
static const double tolerance = 1e-12, negligible = 1e-14;
// Where terms cancel, rounding is larger than that. We then move all inputs by `jitter` each way, and take the second
// difference of the program's results as their noise. A jump would look the same, so only `most_noise` is believed.
static const double jitter = 1e-8, noise_margin = 8, most_noise = 1e-6;
// An apply is often to zero or to a state of rest, where all functions agree. So we move away, as far as is valid.
static const double steps[] = {1e-4, 1e-9};

// Each field's array. Fields of one vector share that of their leader, the first of the longest.
typedef struct {
  double *of[MAX_FIELDS];
} arrays;

typedef struct {
  ceed_operator *owner;
  const twin *compiled;
  const double *given[MAX_FIELDS]; // the program's inputs
  void *context;
  size_t context_bytes;
  arrays moved;                       // inputs
  arrays expected, got, above, below; // outputs
} comparison;

static int leader_of(const ceed_operator *self, int i) {
  const field *const f = &self->fields[i];
  int leader = i;
  for (int k = self->field_count - 1; k >= 0; k--) {
    const field *const other = &self->fields[k];
    if (other->vector == f->vector && other->is_output == f->is_output && other->length >= self->fields[leader].length)
      leader = k;
  }
  return leader;
}

static int allocate(const ceed_operator *self, arrays *a, int i) {
  if (!a->of[i]) a->of[i] = calloc((size_t)self->fields[i].length + 1, sizeof(double));
  CHECK_MEMORY(self->backend->ceed, a->of[i]);
  return CEED_ERROR_SUCCESS;
}

// From 1/2 to 1 in size, with either sign.
static double irregular(CeedSize entry, int seed) {
  uint64_t mixed = (uint64_t)(entry + 1) * 0x9e3779b97f4a7c15 + (uint64_t)seed;
  mixed = (mixed ^ mixed >> 31) * 0x9e3779b97f4a7c15;
  return (mixed >> 63 ? -1 : 1) * (0.5 + (double)(mixed >> 43 & 0xfffff) / 0x200000);
}

static int move_inputs(comparison *c, double step, double error) {
  for (int i = 0; i < c->owner->field_count; i++) {
    const field *const f = &c->owner->fields[i];
    if (f->is_output || leader_of(c->owner, i) != i || !(is_active(f) || (is_passive(f) && error != 0))) continue;
    CeedCall(allocate(c->owner, &c->moved, i));
    for (CeedSize k = 0; k < f->length; k++) {
      double value = c->given[i] ? c->given[i][k] : 0;
      if (is_active(f) && value == 0) value = step * fabs(irregular(k, 0));
      else if (is_active(f)) value += step * fabs(value * irregular(k, 0));
      // An integer may be an index.
      c->moved.of[i][k] = value == floor(value) ? value : value * (1 + error * irregular(k, 1 + i));
    }
  }
  return CEED_ERROR_SUCCESS;
}

// Each run gets a copy of the context, so that what it writes there goes no further.
static int run(const comparison *c, const twin *t, arrays *outputs, bool *is_valid) {
  ceed_operator *const self = c->owner;
  weft_span active[2] = {{0}};
  for (int i = 0; i < self->field_count; i++) {
    const field *const f = &self->fields[i];
    const int leader = leader_of(self, i);
    if (f->mode == CEED_EVAL_WEIGHT || reads_copy(t, f)) continue;
    if (f->is_output) CeedCall(allocate(self, outputs, leader));
    const double *const own = (f->is_output ? outputs : &c->moved)->of[leader];
    const weft_span span = weft_host_span(own ? own : c->given[i], f->length);
    if (is_active(f)) active[f->is_output] = span;
    else TRY_WEFT(self, weft_operator_bind(t->op, f->name, span));
  }
  CALL_WEFT(self->backend, c->context_bytes ? weft_function_set_parameters(t->function, c->context, c->context_bytes)
                                            : weft_function_bind_parameters(t->function, c->context));
  const int threads = exchange_threads(1);
  const weft_status status = weft_operator_apply(t->op, 0, active[0], active[1]);
  exchange_threads(threads);
  *is_valid = status == WEFT_OK;
  return status == WEFT_ERROR_FUNCTION ? CEED_ERROR_SUCCESS : decline_on_failure(self, status);
}

static double largest_of(const comparison *c, int i) {
  double largest = 0;
  for (CeedSize k = 0; c->expected.of[i] && k < c->owner->fields[i].length; k++)
    if (isfinite(c->expected.of[i][k])) largest = fmax(largest, fabs(c->expected.of[i][k]));
  return largest;
}

static double largest_of_all(const comparison *c) {
  double largest = 0;
  for (int i = 0; i < c->owner->field_count; i++) largest = fmax(largest, largest_of(c, i));
  return largest;
}

// The largest of each over a component. The first difference stands for the size of the terms that cancel.
typedef struct {
  double value, error, first, second;
} extremes;

static void add_entry(const comparison *c, int i, CeedSize k, extremes *e) {
  const double expected = c->expected.of[i][k], got = c->got.of[i][k];
  if (!isfinite(expected)) return;
  e->value = fmax(e->value, fabs(expected));
  e->error = fmax(e->error, isnan(got) ? INFINITY : fabs(got - expected));
  if (!c->below.of[i] || !isfinite(c->above.of[i][k] + c->below.of[i][k])) return;
  e->first = fmax(e->first, fabs(c->above.of[i][k] - expected));
  e->second = fmax(e->second, fabs((c->above.of[i][k] - expected) + (c->below.of[i][k] - expected)));
}

static bool component_agrees(const comparison *c, int i, int component, double neighbours) {
  const field *const f = &c->owner->fields[i];
  const CeedSize stride = f->components > 1 && f->component_stride > 0 ? f->component_stride : f->length;
  extremes e = {0};
  for (CeedSize start = component * stride; start < f->length; start += f->components * stride)
    for (CeedSize k = start; k < start + stride && k < f->length; k++) add_entry(c, i, k, &e);
  const double noise = fmin(noise_margin * e.second, most_noise * (e.value + e.first));
  return e.error <= tolerance * e.value + noise || e.value + e.error <= negligible * neighbours;
}

static bool agree(const comparison *c) {
  for (int i = 0; i < c->owner->field_count; i++) {
    if (!c->expected.of[i]) continue;
    const double own = largest_of(c, i), neighbours = own > 0 ? own : largest_of_all(c);
    for (int component = 0; component < c->owner->fields[i].components; component++)
      if (!component_agrees(c, i, component, neighbours)) return false;
  }
  return true;
}

static int compare_at(comparison *c, double step, bool *confirmed) {
  bool is_valid = false;
  CeedCall(move_inputs(c, step, 0));
  CeedCall(run(c, &c->owner->twin, &c->expected, &is_valid));
  if (!is_valid || largest_of_all(c) == 0) return CEED_ERROR_SUCCESS;
  CeedCall(run(c, c->compiled, &c->got, &is_valid));
  *confirmed = is_valid && agree(c);
  for (int side = 0; side < 2 && is_valid && !*confirmed; side++) {
    CeedCall(move_inputs(c, step, side ? -jitter : jitter));
    CeedCall(run(c, &c->owner->twin, side ? &c->below : &c->above, &is_valid));
  }
  *confirmed = *confirmed || (is_valid && agree(c));
  return *confirmed ? CEED_ERROR_SUCCESS
                    : decline(c->owner, "the QFunction's source gives other values than the program does");
}

static CeedVector input_of(const field *f, CeedVector in) {
  return f->is_output ? NULL : is_active(f) ? in : is_passive(f) ? f->vector : NULL;
}

static int hold_and_compare(comparison *c, CeedVector in, bool *confirmed) {
  const ceed_operator *const self = c->owner;
  int result = CEED_ERROR_SUCCESS;
  for (int i = 0; i < self->field_count && !result; i++)
    if (input_of(&self->fields[i], in))
      result = CeedVectorGetArrayRead(input_of(&self->fields[i], in), CEED_MEM_HOST, &c->given[i]);
  for (size_t s = 0; s < sizeof steps / sizeof *steps && !result && !*confirmed; s++)
    result = compare_at(c, steps[s], confirmed);
  for (int i = 0; i < self->field_count; i++) {
    free(c->moved.of[i]), free(c->expected.of[i]), free(c->got.of[i]), free(c->above.of[i]), free(c->below.of[i]);
    if (c->given[i]) (void)CeedVectorRestoreArrayRead(input_of(&self->fields[i], in), &c->given[i]);
  }
  return result;
}

int compare_with_program(ceed_operator *self, const twin *compiled, CeedVector in, bool *confirmed) {
  comparison c = {.owner = self, .compiled = compiled};
  CeedQFunctionContext context = NULL;
  CeedCall(CeedQFunctionGetInnerContext(self->qfunction, &context));
  if (context) CeedCall(CeedQFunctionContextGetContextSize(context, &c.context_bytes));
  if (context) CeedCall(CeedQFunctionContextGetDataRead(context, CEED_MEM_HOST, (void *)&c.context));
  const int result = hold_and_compare(&c, in, confirmed);
  if (context) CeedCall(CeedQFunctionContextRestoreDataRead(context, (void *)&c.context));
  return result;
}
