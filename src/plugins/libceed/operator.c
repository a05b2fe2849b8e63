// The hooks of an operator: each apply and assembly goes to Weft or to libCEED, and the log says which.
#include "plugins/libceed/operator.h"

#include "plugins/libceed/assemble.h"
#include "plugins/libceed/translate.h"
#include "plugins/libceed/vectors.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

int decline(ceed_operator *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(self->reason, sizeof self->reason, format, arguments);
  va_end(arguments);
  for (char *end = self->reason; (end = strchr(end, '\n'));) *end = ' ';
  return DECLINED;
}

int decline_on_failure(ceed_operator *self, weft_status status) {
  if (status == WEFT_ERROR_ARGUMENT || status == WEFT_ERROR_UNSUPPORTED || status == WEFT_ERROR_COMPILE)
    return decline(self, "%s", weft_last_error());
  CALL_WEFT(self->backend, status);
  return CEED_ERROR_SUCCESS;
}

// What libCEED asks of an operator.
typedef struct {
  job_kind kind;
  CeedVector in, out;
  bool add;
  bool is_part; // of a composite's matrix, from `offset` on
  CeedSize offset;
  CeedRequest *request;
} order;

static int run_in_weft(ceed_operator *self, const order *o) {
  switch (o->kind) {
  case APPLY: return vectors_apply(self, o->in, o->out, o->add);
  case MATRIX: return assemble_matrix(self, o->offset, o->out);
  default: return assemble_diagonal(self, o->kind, o->out);
  }
}

static int run_in_libceed(const ceed_operator *self, const order *o) {
  CeedOperator op = NULL;
  CeedCall(CeedOperatorGetFallback(self->ceed_operator, &op));
  switch (o->kind) {
  case DIAGONAL: return CeedOperatorLinearAssembleAddDiagonal(op, o->out, o->request);
  case BLOCKS: return CeedOperatorLinearAssembleAddPointBlockDiagonal(op, o->out, o->request);
  case MATRIX:
    return o->is_part ? assemble_matrix_by(self->backend, op, o->offset, o->out)
                      : CeedOperatorLinearAssemble(op, o->out);
  default: return (o->add ? CeedOperatorApplyAdd : CeedOperatorApply)(op, o->in, o->out, o->request);
  }
}

static int record_route(ceed_operator *self, job_kind kind, bool in_weft) {
  static const char *const subjects[JOB_KINDS] = {"operator", "the diagonal of", "the block diagonal of",
                                                  "the matrix of"};
  char route[ROUTE_BYTES] = "weft";
  if (!in_weft) (void)snprintf(route, sizeof route, "libCEED: %s", self->reason);
  else if (self->twin.calls_program) (void)snprintf(route, sizeof route, "weft (fallback): %s", self->awaited);
  else if (kind == APPLY) {
    const char *path = NULL;
    CALL_WEFT(self->backend, weft_operator_get_info(self->twin.op, "path", &path));
    (void)snprintf(route, sizeof route, "weft (%s)", path);
  }
  if (strcmp(route, self->routes[kind]) == 0) return CEED_ERROR_SUCCESS;
  memcpy(self->routes[kind], route, sizeof route);
  backend_log(self->backend, "%s %s runs in %s", subjects[kind], self->name, route);
  return CEED_ERROR_SUCCESS;
}

static int set_up(ceed_operator *self) {
  ceed_text name = NULL;
  CeedCall(CeedOperatorGetQFunction(self->ceed_operator, &self->qfunction));
  BORROW(CeedQFunction, self->qfunction);
  CeedCall(CeedQFunctionGetKernelName(self->qfunction, &name));
  self->name = *name ? name : "(unnamed)";
  CeedCall(CeedOperatorGetNumElements(self->ceed_operator, &self->elements));
  const int result = self->elements > 0 ? translate(self) : decline(self, "it has no elements");
  self->is_served = !result;
  if (result) release_translation(self);
  if (result != DECLINED) CeedCall(result);
  self->is_translated = true;
  return CeedOperatorSetSetupDone(self->ceed_operator);
}

static int run(CeedOperator op, order o) {
  ceed_operator *self = NULL;
  CeedCall(CeedOperatorGetData(op, (void *)&self));
  if (!self->is_translated) CeedCall(set_up(self));
  const int result = self->is_served ? run_in_weft(self, &o) : DECLINED;
  if (!self->is_served) release_translation(self);
  if (result != DECLINED) CeedCall(result);
  CeedCall(record_route(self, o.kind, result != DECLINED));
  return result == DECLINED ? run_in_libceed(self, &o) : CEED_ERROR_SUCCESS;
}

static int apply(CeedOperator op, CeedVector in, CeedVector out, CeedRequest *request) {
  return run(op, (order){.kind = APPLY, .in = in, .out = out, .request = request});
}

static int apply_add(CeedOperator op, CeedVector in, CeedVector out, CeedRequest *request) {
  return run(op, (order){.kind = APPLY, .in = in, .out = out, .add = true, .request = request});
}

static int add_diagonal(CeedOperator op, CeedVector sum, CeedRequest *request) {
  return run(op, (order){.kind = DIAGONAL, .out = sum, .request = request});
}

static int add_blocks(CeedOperator op, CeedVector sum, CeedRequest *request) {
  return run(op, (order){.kind = BLOCKS, .out = sum, .request = request});
}

static int write_matrix(CeedOperator op, CeedVector values) {
  CeedCall(CeedVectorSetValue(values, 0));
  return run(op, (order){.kind = MATRIX, .out = values});
}

static int write_matrix_part(CeedOperator op, ceed_offset offset, CeedVector values) {
  return run(op, (order){.kind = MATRIX, .out = values, .is_part = true, .offset = offset});
}

static int destroy(CeedOperator op) {
  ceed_operator *self = NULL;
  CeedCall(CeedOperatorGetData(op, (void *)&self));
  release_translation(self);
  free(self);
  return CEED_ERROR_SUCCESS;
}

static Ceed ceed_of(CeedOperator op) {
  Ceed ceed = NULL;
  (void)CeedOperatorGetCeed(op, &ceed);
  BORROW(Ceed, ceed);
  return ceed;
}

int operator_create(CeedOperator op) {
  Ceed ceed = ceed_of(op);
  ceed_operator *const self = calloc(1, sizeof *self);
  CHECK_MEMORY(ceed, self);
  self->backend = backend_of(ceed);
  self->ceed_operator = op;
  (void)CeedOperatorSetData(op, self);
  CeedCall(CeedSetBackendFunction(ceed, "Operator", op, "Destroy", destroy));
  CeedCall(CeedSetBackendFunction(ceed, "Operator", op, "Apply", apply));
  CeedCall(CeedSetBackendFunction(ceed, "Operator", op, "ApplyAdd", apply_add));
  CeedCall(CeedSetBackendFunction(ceed, "Operator", op, "LinearAssembleAddDiagonal", add_diagonal));
  CeedCall(CeedSetBackendFunction(ceed, "Operator", op, "LinearAssembleAddPointBlockDiagonal", add_blocks));
  CeedCall(CeedSetBackendFunction(ceed, "Operator", op, "LinearAssemble", write_matrix));
  return CeedSetBackendFunction(ceed, "Operator", op, "LinearAssembleSingle", write_matrix_part);
}

int weft_ceed_get_route(CeedOperator op, const char **route) {
  if (!op || !route) return CEED_ERROR_INCOMPLETE;
  Ceed ceed = ceed_of(op);
  const backend *const owner = backend_of(ceed);
  CeedCheck(owner && owner->ceed == ceed, ceed, CEED_ERROR_INCOMPATIBLE,
            "Weft: the operator is a composite, or belongs to another back end");
  ceed_operator *self = NULL;
  CeedCall(CeedOperatorGetData(op, (void *)&self));
  *route = self->routes[APPLY];
  return CEED_ERROR_SUCCESS;
}
