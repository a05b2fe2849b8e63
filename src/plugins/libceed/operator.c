// The hooks of an operator: each apply goes to Weft or to libCEED, and the log says which.
#include "plugins/libceed/operator.h"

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

static void record_route(ceed_operator *self, bool in_weft) {
  char route[ROUTE_BYTES];
  if (in_weft) (void)snprintf(route, sizeof route, "%s", self->twin_route);
  else (void)snprintf(route, sizeof route, "libCEED: %s", self->reason);
  if (strcmp(route, self->route) == 0) return;
  memcpy(self->route, route, sizeof route);
  backend_log(self->backend, "operator %s runs in %s", self->name, route);
}

static int set_up(ceed_operator *self) {
  ceed_text name = NULL;
  CeedCall(CeedOperatorGetQFunction(self->ceed_operator, &self->qfunction));
  BORROW(CeedQFunction, self->qfunction);
  CeedCall(CeedQFunctionGetKernelName(self->qfunction, &name));
  self->name = *name ? name : "(unnamed)";
  CeedCall(CeedOperatorGetNumElements(self->ceed_operator, &self->elements));
  const int result = self->elements > 0 ? translate(self) : decline(self, "it has no elements");
  if (result != DECLINED) CeedCall(result);
  self->is_translated = true;
  return CeedOperatorSetSetupDone(self->ceed_operator);
}

static int run(CeedOperator op, CeedVector in, CeedVector out, CeedRequest *request, bool add) {
  ceed_operator *self = NULL;
  CeedCall(CeedOperatorGetData(op, (void *)&self));
  if (!self->is_translated) CeedCall(set_up(self));
  const int result = self->twin ? vectors_apply_twin(self, in, out, add) : DECLINED;
  if (!result || result == DECLINED) record_route(self, !result);
  if (result != DECLINED) return result;
  CeedOperator fallback = NULL;
  CeedCall(CeedOperatorGetFallback(op, &fallback));
  return (add ? CeedOperatorApplyAdd : CeedOperatorApply)(fallback, in, out, request);
}

static int apply(CeedOperator op, CeedVector in, CeedVector out, CeedRequest *request) {
  return run(op, in, out, request, false);
}

static int apply_add(CeedOperator op, CeedVector in, CeedVector out, CeedRequest *request) {
  return run(op, in, out, request, true);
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
  return CeedSetBackendFunction(ceed, "Operator", op, "ApplyAdd", apply_add);
}

int weft_ceed_get_route(CeedOperator op, const char **route) {
  if (!op || !route) return CEED_ERROR_INCOMPLETE;
  Ceed ceed = ceed_of(op);
  const backend *const owner = backend_of(ceed);
  CeedCheck(owner && owner->ceed == ceed, ceed, CEED_ERROR_INCOMPATIBLE,
            "Weft: the operator is a composite, or belongs to another back end");
  ceed_operator *self = NULL;
  CeedCall(CeedOperatorGetData(op, (void *)&self));
  *route = self->route;
  return CEED_ERROR_SUCCESS;
}
