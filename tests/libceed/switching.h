// QFunctions with a switch in their loop over points.
#include <ceed.h>

CEED_QFUNCTION(by_context)(void *context, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  CeedPragmaSIMD for (CeedInt j = 0; j < Q; j++) {
    CeedScalar value = in[0][j];
    CeedPragmaSIMD for (int power = 0; power < 3; power++) value += value * value / 8;
    switch (*(const int *)context) {
    case 1: value = 1 / value; break;
    case 2: value *= value; break;
    }
    out[0][j] = value;
  }
  return 0;
}

// Values from 1 to 2 take every case.
CEED_QFUNCTION(by_value)(void *context, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) {
  (void)context;
  for (CeedInt j = 0; j < Q; j++) {
    int choice = (int)(1000 * in[0][j]) % 12 - 2, result = 0;
    switch (choice++) {
    case -1: result += 1; // fall through
    case 0: result += 2; break;
    case 1: result = 5; break;
    case 2: result = 7; break;
    case 3: result = 29; break;
    case 4: result = 11; break;
    case 5: result = 13; break;
    case 6: result = 17; break;
    case 7: result = 19; break;
    case 8: result = 23; break;
    }
    out[0][j] = result + choice;
  }
  return 0;
}
