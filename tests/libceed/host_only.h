// A QFunction whose file does not compile alone: the program defines HOST_FACTOR.
#include <ceed.h>

CEED_QFUNCTION(host_only)(void *context, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)context;
  for (CeedInt j = 0; j < Q; j++) out[0][j] = HOST_FACTOR * in[0][j];
  return 0;
}
