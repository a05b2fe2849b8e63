// QFunctions that write to their context.
#include <ceed.h>

typedef struct {
  CeedScalar factor;
  CeedInt has_run;
} settings;

CEED_QFUNCTION(scaled)(void *context, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  settings *const s = (settings *)context;
  for (CeedInt j = 0; j < Q; j++) out[0][j] = s->factor * in[0][j];
  s->has_run = 1;
  return s->factor == 0;
}

// Its context counts the calls, which only works on one thread.
CEED_QFUNCTION(counted)(void *context, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  for (CeedInt j = 0; j < Q; j++) out[0][j] = in[0][j];
  ((volatile settings *)context)->has_run += 1;
  return 0;
}
