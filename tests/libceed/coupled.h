// A QFunction with many fields, a helper, math.h and arrays of variable length.
#include <ceed.h>
#include <math.h>

CEED_QFUNCTION_HELPER CeedScalar bent(CeedScalar value) { return sin(value) + 2; }

// Two components in 2D. Inputs: value, gradient, a coefficient, two numbers a point. Outputs: value, gradient, two
// more.
CEED_QFUNCTION(coupled)(void *context, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const CeedScalar factor = *(const CeedScalar *)context;
  const CeedScalar(*du)[2][CEED_Q_VLA] = (const CeedScalar(*)[2][CEED_Q_VLA])in[1];
  CeedScalar(*dv)[2][CEED_Q_VLA] = (CeedScalar(*)[2][CEED_Q_VLA])out[1];
  CeedPragmaSIMD for (CeedInt j = 0; j < Q; j++) {
    for (int c = 0; c < 2; c++) {
      out[0][c * Q + j] = factor * in[3][c * Q + j] * bent(in[0][(1 - c) * Q + j]);
      dv[0][c][j] = in[2][j] * du[0][c][j] + 2 * du[1][1 - c][j];
      dv[1][c][j] = in[3][j] * du[1][c][j] - (c + 1) * in[0][j];
    }
    out[2][j] = du[1][0][j] * in[3][Q + j];
    out[3][j] = in[0][j] - in[2][j];
  }
  return 0;
}
