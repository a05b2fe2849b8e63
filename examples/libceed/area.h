// The QFunctions of area.c. Weft compiles this file into its kernels at run time.
#include <ceed.h>
#include <math.h>

// in[0] holds two tangents of three coordinates each, and in[1] the quadrature weight.
CEED_QFUNCTION(measure)(void *context, CeedInt n, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)context;
  for (CeedInt j = 0; j < n; j++) {
    CeedScalar aa = 0, ab = 0, bb = 0;
    for (int i = 0; i < 3; i++) {
      const CeedScalar a = in[0][i * n + j], b = in[0][(3 + i) * n + j];
      aa += a * a, ab += a * b, bb += b * b;
    }
    out[0][j] = in[1][j] * sqrt(aa * bb - ab * ab);
  }
  return 0;
}
