#include "plugins/libceed/qfunction.h"

#include "plugins/libceed/source.h"

#include <stdlib.h>
#include <string.h>

int qfunction_examine(ceed_operator *self) {
  const char *jit = NULL;
  CeedInt multiple = 1;
  CeedQFunctionUser compiled = NULL;
  CeedQFunctionContext context = NULL, inner = NULL;
  CeedCall(CeedQFunctionIsIdentity(self->qfunction, &self->is_identity));
  CeedCall(CeedQFunctionGetVectorLength(self->qfunction, &multiple));
  if (multiple > 1) return decline(self, "the QFunction takes its points %d at a time", multiple);
  CALL_WEFT(self->backend, weft_context_get_info(self->backend->context, "jit", &jit));
  CeedCall(CeedQFunctionGetUserFunction(self->qfunction, &compiled));
  CeedCall(CeedQFunctionGetContext(self->qfunction, &context));
  BORROW(CeedQFunctionContext, context);
  CeedCall(CeedQFunctionGetInnerContext(self->qfunction, &inner));
  // Fortran's source is a C file of its own, and the only reason to have one is to run it.
  self->can_compare =
      !self->backend->is_gpu && !self->is_identity && compiled && inner == context && strcmp(jit, "require") != 0;
  return CEED_ERROR_SUCCESS;
}

int qfunction_translate(ceed_operator *self, twin *t) {
  weft_context *const context = self->backend->context;
  if (is_built_in(self, t)) return decline_on_failure(self, weft_function_create_identity(context, &t->function));

  Ceed ceed = NULL;
  CeedQFunctionUser compiled = NULL;
  CeedCall(CeedQFunctionGetCeed(self->qfunction, &ceed));
  BORROW(Ceed, ceed);
  CeedCall(CeedQFunctionGetUserFunction(self->qfunction, &compiled));
  if (t->calls_program)
    return decline_on_failure(self, weft_function_create(context, "qfunction", NULL, compiled, &t->function));
  if (backend_of(ceed) != self->backend) return decline(self, "the QFunction belongs to another Ceed");

  char *source = NULL;
  int result = source_create(self, &source);
  if (!result) result = decline_on_failure(self, weft_function_create(context, self->name, source, NULL, &t->function));
  free(source);
  return result;
}

typedef struct {
  job job;
  void *context; // in libCEED's memory
  size_t bytes;
  bool is_writable;
} call;

static weft_status apply(const ceed_operator *self, const call *c, void *parameters) {
  const job *const j = &c->job;
  const weft_status status =
      is_built_in(self, &self->twin) ? WEFT_OK : weft_function_bind_parameters(self->twin.function, parameters);
  if (status != WEFT_OK) return status;
  switch (j->kind) {
  case DIAGONAL: return weft_operator_diagonal(j->op, j->y);
  case BLOCKS: return weft_operator_block_diagonal(j->op, j->y);
  case MATRIX: return weft_operator_coo_values(j->op, j->y);
  default: return weft_operator_apply(j->op, j->flags, j->x, j->y);
  }
}

static weft_status apply_on_one_thread(const ceed_operator *self, const call *c) {
  const int threads = exchange_threads(1);
  const weft_status status = apply(self, c, c->context);
  exchange_threads(threads);
  return status;
}

// Contexts are writable by default, and few are written. One apply on one thread tells, and those keep to it.
static int apply_and_watch(ceed_operator *self, const call *c) {
  void *const before = malloc(c->bytes);
  CHECK_MEMORY(self->backend->ceed, before);
  memcpy(before, c->context, c->bytes);
  const weft_status status = apply_on_one_thread(self, c);
  if (status == WEFT_OK) self->writes = memcmp(before, c->context, c->bytes) == 0 ? WRITES_NOTHING : WRITES_CONTEXT;
  free(before);
  return decline_on_failure(self, status);
}

// Takes a context on the host to the GPU and back, in whole doubles.
static int apply_with_copy(ceed_operator *self, const call *c) {
  weft_context *const context = self->backend->context;
  const int64_t length = (int64_t)((c->bytes + sizeof(double) - 1) / sizeof(double));
  if (self->context_copy.length != length) {
    CALL_WEFT(self->backend, weft_free(context, &self->context_copy));
    CALL_WEFT(self->backend, weft_allocate(context, WEFT_FLOAT64, length, &self->context_copy));
  }
  const weft_span padded = weft_host_span(calloc((size_t)length, sizeof(double)), length);
  CHECK_MEMORY(self->backend->ceed, padded.data);
  memcpy(padded.data, c->context, c->bytes);
  weft_status status = weft_copy(context, padded, self->context_copy);
  if (status == WEFT_OK) status = apply(self, c, self->context_copy.data);
  if (status == WEFT_OK && c->is_writable) status = weft_copy(context, self->context_copy, padded);
  if (status == WEFT_OK && c->is_writable) memcpy(c->context, padded.data, c->bytes);
  free(padded.data);
  return decline_on_failure(self, status);
}

static int apply_with_context(ceed_operator *self, const call *c) {
  if (self->backend->is_gpu) {
    if (c->bytes > 0 && self->backend->memory == CEED_MEM_HOST) return apply_with_copy(self, c);
    return decline_on_failure(self, apply(self, c, c->context));
  }
  const bool may_write = c->bytes > 0 && c->is_writable;
  // A pointer may lead to Fortran or to an interpreter, and libCEED never calls it from two threads.
  if (self->twin.calls_program || (may_write && self->writes == WRITES_CONTEXT))
    return decline_on_failure(self, apply_on_one_thread(self, c));
  if (may_write && self->writes == WRITES_UNKNOWN) return apply_and_watch(self, c);
  return decline_on_failure(self, apply(self, c, c->context));
}

// Fortran's pointer is a stub, whose context wraps the one that the source takes.
static int find_context(const ceed_operator *self, CeedQFunctionContext *context) {
  if (is_built_in(self, &self->twin)) return CEED_ERROR_SUCCESS;
  if (!self->twin.calls_program) return CeedQFunctionGetInnerContext(self->qfunction, context);
  CeedCall(CeedQFunctionGetContext(self->qfunction, context));
  BORROW(CeedQFunctionContext, *context);
  return CEED_ERROR_SUCCESS;
}

int qfunction_run(ceed_operator *self, job j) {
  call c = {.job = j};
  CeedQFunctionContext context = NULL;
  CeedCall(find_context(self, &context));
  if (!context) return apply_with_context(self, &c);
  CeedCall(CeedQFunctionIsContextWritable(self->qfunction, &c.is_writable));
  CeedCall(CeedQFunctionContextGetContextSize(context, &c.bytes));
  CeedCall((c.is_writable ? CeedQFunctionContextGetData
                          : CeedQFunctionContextGetDataRead)(context, self->backend->memory, (void *)&c.context));
  const int result = apply_with_context(self, &c);
  CeedCall((c.is_writable ? CeedQFunctionContextRestoreData : CeedQFunctionContextRestoreDataRead)(context,
                                                                                                   (void *)&c.context));
  return result;
}
