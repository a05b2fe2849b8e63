// QFunctions that mean something else in the program than in this file alone.
#include <ceed.h>

#ifndef DRIFT
#define DRIFT 1
#endif

static CeedScalar set_by_program;

CEED_QFUNCTION(by_macro)(void *context, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)context;
  for (CeedInt j = 0; j < Q; j++) out[0][j] = DRIFT * in[0][j];
  return 0;
}

CEED_QFUNCTION(by_variable)(void *context, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)context;
  for (CeedInt j = 0; j < Q; j++) out[0][j] = set_by_program * in[0][j];
  return 0;
}
