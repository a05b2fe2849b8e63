// A linear QFunction without symmetry, for a value and a derivative of any widths.
#include <ceed.h>

typedef struct {
  CeedInt widths[2];
} mixing_sizes;

// Inputs: value, derivative, a number at each point. Outputs: value, derivative.
CEED_QFUNCTION(mixing)(void *context, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  const CeedInt *const widths = ((const mixing_sizes *)context)->widths;
  for (int to = 0; to < 2; to++)
    for (int row = 0; row < widths[to]; row++)
      for (CeedInt j = 0; j < Q; j++) {
        CeedScalar sum = 0;
        for (int from = 0; from < 2; from++)
          for (int column = 0; column < widths[from]; column++)
            sum += in[from][column * Q + j] / (1 + row + 2 * column + 3 * to + 5 * from + in[2][j]);
        out[to][row * Q + j] = sum;
      }
  return 0;
}
