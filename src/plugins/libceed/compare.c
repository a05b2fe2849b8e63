#include "plugins/libceed/compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLE_POINTS = 64, SAMPLE_ELEMENTS = 8 };

// Far above what another order of operations explains.
static const double tolerance = 1e-9;

typedef struct {
  const ceed_operator *owner;
  int inputs, taken;
  double *values;              // holds the arrays below, each as [component][SAMPLE_POINTS]
  double *arrays[MAX_FIELDS];  // the inputs, then the program's outputs
  double *outputs[MAX_FIELDS]; // the source's
} sample;

static int take_points(void *parameters, int n, const double *const *in, double *const *out) {
  sample *const s = parameters;
  for (int j = 0; j < n; j++) out[0][j] = 0;
  for (int j = 0; j < n && s->taken < SAMPLE_POINTS; j++, s->taken++)
    for (int f = 0; f < s->inputs; f++)
      for (int c = 0; c < s->owner->fields[f].width; c++) s->arrays[f][c * SAMPLE_POINTS + s->taken] = in[f][c * n + j];
  return 0;
}

static weft_status add_sampled_input(weft_operator *op, const field *f, int count, const int64_t *elements,
                                     const double *array) {
  weft_restriction *few = NULL;
  weft_status status = array ? weft_restriction_create_subset(f->restriction, count, elements, &few) : WEFT_OK;
  if (!status) status = weft_operator_add_input(op, f->name, few, f->basis, mode_of(f));
  if (!status && array) status = weft_operator_bind(op, f->name, weft_host_span(array, f->length));
  weft_release(few);
  return status;
}

// Made-up inputs could be indices out of range, so they come from a few elements, by an operator that needs no
// compiler.
static weft_status take_sample(sample *s, int points, const double *const *arrays) {
  const ceed_operator *const self = s->owner;
  const int count = self->elements < SAMPLE_ELEMENTS ? self->elements : SAMPLE_ELEMENTS;
  int64_t elements[SAMPLE_ELEMENTS];
  for (int e = 0; e < count; e++) elements[e] = (int64_t)e * self->elements / count;
  double ignored = 0;
  weft_function *function = NULL;
  weft_restriction *sink = NULL;
  weft_operator *op = NULL;
  weft_status status = weft_function_create(self->backend->context, "take_points", NULL, take_points, &function);
  if (!status) status = weft_function_bind_parameters(function, s);
  if (!status) status = weft_operator_create(function, &op);
  for (int f = 0; f < s->inputs && !status; f++)
    status = add_sampled_input(op, &self->fields[f], count, elements, arrays[f]);
  if (!status) status = weft_restriction_create_strided(self->backend->context, count, points, 1, 0, 0, 0, 1, &sink);
  if (!status) status = weft_operator_add_output(op, "ignored", sink, NULL, WEFT_VALUE);
  if (!status) status = weft_operator_apply(op, 0, (weft_span){0}, weft_host_span(&ignored, 1));
  weft_release(op);
  weft_release(sink);
  weft_release(function);
  return status;
}

// A first apply is often to zero or to a state of rest, where all functions agree or all is rounding.
static void complete_sample(const sample *s) {
  for (int f = 0; f < s->inputs; f++) {
    const field *const input = &s->owner->fields[f];
    double *const values = s->arrays[f];
    for (int i = 0; i < input->width * SAMPLE_POINTS; i++) {
      if (i % SAMPLE_POINTS >= s->taken) values[i] = values[i - s->taken];
      else if (input->vector == CEED_VECTOR_ACTIVE)
        values[i] += 1e-4 * (1 + i % 7) * (values[i] == 0 ? 1 : fabs(values[i]));
    }
  }
}

static bool agree(int count, const double *expected, const double *got) {
  double largest = 0;
  for (int i = 0; i < count; i++) largest = isfinite(expected[i]) ? fmax(largest, fabs(expected[i])) : largest;
  for (int i = 0; i < count; i++)
    if (isfinite(expected[i]) && !(fabs(got[i] - expected[i]) <= tolerance * largest)) return false;
  return true;
}

// Each function gets a copy of the context, so that what it writes there goes no further.
static int run_both(ceed_operator *self, const sample *s, CeedQFunctionUser compiled, void *context, size_t bytes) {
  weft_span spans[MAX_FIELDS];
  for (int f = 0; f < self->field_count; f++)
    spans[f] = weft_host_span(f < s->inputs ? s->arrays[f] : s->outputs[f], self->fields[f].width * SAMPLE_POINTS);
  CALL_WEFT(self->backend, bytes ? weft_function_set_parameters(self->function, context, bytes)
                                 : weft_function_bind_parameters(self->function, context));
  const weft_status status = weft_function_apply(self->function, SAMPLE_POINTS, s->inputs, spans,
                                                 self->field_count - s->inputs, spans + s->inputs);
  if (status != WEFT_ERROR_FUNCTION) TRY_WEFT(self, status);
  void *const copy = malloc(bytes + 1);
  CHECK_MEMORY(self->backend->ceed, copy);
  const int result = compiled(bytes ? memcpy(copy, context, bytes) : context, SAMPLE_POINTS,
                              (const double *const *)s->arrays, s->arrays + s->inputs);
  free(copy);
  bool same = (result == 0) == (status == WEFT_OK);
  for (int f = s->inputs; f < self->field_count && result == 0; f++)
    same = same && agree(self->fields[f].width * SAMPLE_POINTS, s->arrays[f], s->outputs[f]);
  return same ? CEED_ERROR_SUCCESS : decline(self, "the QFunction's source gives other values than the program does");
}

static int sample_vectors(ceed_operator *self, sample *s, const CeedVector *vectors) {
  const CeedScalar *arrays[MAX_FIELDS] = {NULL};
  CeedInt points = 0;
  int result = CeedOperatorGetNumQuadraturePoints(self->ceed_operator, &points);
  for (int f = 0; f < s->inputs && !result; f++)
    if (vectors[f]) result = CeedVectorGetArrayRead(vectors[f], CEED_MEM_HOST, &arrays[f]);
  const int threads = exchange_threads(1);
  if (!result) result = decline_on_failure(self, take_sample(s, points, arrays));
  exchange_threads(threads);
  for (int f = 0; f < s->inputs; f++)
    if (arrays[f]) CeedCall(CeedVectorRestoreArrayRead(vectors[f], &arrays[f]));
  return result;
}

static int sample_and_run(ceed_operator *self, sample *s, const CeedVector *vectors, CeedQFunctionUser compiled,
                          CeedQFunctionContext context) {
  void *data = NULL;
  size_t bytes = 0;
  CeedCall(sample_vectors(self, s, vectors));
  complete_sample(s);
  if (context) CeedCall(CeedQFunctionContextGetContextSize(context, &bytes));
  if (context) CeedCall(CeedQFunctionContextGetDataRead(context, CEED_MEM_HOST, (void *)&data));
  const int result = run_both(self, s, compiled, data, bytes);
  if (context) CeedCall(CeedQFunctionContextRestoreDataRead(context, (void *)&data));
  return result;
}

int compare_with_program(ceed_operator *self, const CeedVector *vectors) {
  const char *jit = NULL;
  CeedQFunctionUser compiled = NULL;
  CeedQFunctionContext context = NULL, inner = NULL;
  CALL_WEFT(self->backend, weft_context_get_info(self->backend->context, "jit", &jit));
  CeedCall(CeedQFunctionGetUserFunction(self->qfunction, &compiled));
  CeedCall(CeedQFunctionGetContext(self->qfunction, &context));
  BORROW(CeedQFunctionContext, context);
  CeedCall(CeedQFunctionGetInnerContext(self->qfunction, &inner));
  // Fortran's source is a C file of its own, and the only reason to have one is to run it.
  if (!compiled || inner != context || strcmp(jit, "require") == 0) return CEED_ERROR_SUCCESS;

  sample s = {.owner = self};
  size_t rows = 1;
  for (int f = 0; f < self->field_count; f++) rows += 2 * (size_t)self->fields[f].width;
  double *next = s.values = calloc(rows * SAMPLE_POINTS, sizeof *s.values);
  CHECK_MEMORY(self->backend->ceed, s.values);
  for (int f = 0; f < self->field_count; f++) {
    s.inputs += !self->fields[f].is_output;
    s.arrays[f] = next;
    s.outputs[f] = next + self->fields[f].width * SAMPLE_POINTS;
    next += 2 * self->fields[f].width * SAMPLE_POINTS;
  }
  const int result = sample_and_run(self, &s, vectors, compiled, context);
  free(s.values);
  return result;
}
