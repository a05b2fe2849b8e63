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

CEED_QFUNCTION(if_negative)(void *context, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)context;
  for (CeedInt j = 0; j < Q; j++) out[0][j] = (in[1][j] < 0 ? DRIFT : 1) * in[1][j] * in[0][j];
  return 0;
}

// This one means the same, and its copies only round differently, as two compilers may make them.
CEED_QFUNCTION(cancelled)(void *context, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)context;
  for (CeedInt j = 0; j < Q; j++) {
    const CeedScalar large = 1e3 * in[1][j];
    out[0][j] = DRIFT == 1 ? in[0][j] : (in[0][j] + large) - large;
  }
  return 0;
}

// The second component is small beside the first.
CEED_QFUNCTION(small_drift)(void *context, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)context;
  for (CeedInt j = 0; j < Q; j++) out[0][j] = in[0][j], out[0][Q + j] = 1e-10 * DRIFT * in[0][Q + j];
  return 0;
}

// The second is 0, but for the rounding of one copy, as when only that one fuses a product with a sum.
CEED_QFUNCTION(rounded_zero)(void *context, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)context;
  for (CeedInt j = 0; j < Q; j++) out[0][j] = in[0][j], out[0][Q + j] = DRIFT == 1 ? 1e-16 * in[0][j] : 0;
  return 0;
}
