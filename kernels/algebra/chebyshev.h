// The one pass over the vectors that a Chebyshev step takes, in either precision.
#ifndef WEFT_KERNELS_ALGEBRA_CHEBYSHEV_H
#define WEFT_KERNELS_ALGEBRA_CHEBYSHEV_H

#include "kernels/algebra/vector.h"

#define WEFT_CHEBYSHEV_STEP_IN(real)                                                                                   \
  do {                                                                                                                 \
    const real scale = ((const real *)scales)[i], old = ((const real *)step)[i];                                       \
    const real change = scale * (real)factor * ((const real *)values)[i] + (real)momentum * old;                       \
    const real sum = (real)kept * ((const real *)x)[i] + (real)owed * old + change;                                    \
    ((real *)next_step)[i] = scale != 0 ? change : 0;                                                                  \
    ((real *)next_x)[i] = scale != 0 ? sum : 0;                                                                        \
  } while (0)

// next_step = factor scales values + momentum step, and then next_x = kept x + owed step + next_step. Both are 0 where
// the scale is. Any of the vectors may be the same.
WEFT_KERNEL(weft_chebyshev_step, int64_t n, int single, double factor, const void *scales, const void *values,
            double momentum, double owed, const void *step, double kept, const void *x, void *next_step, void *next_x) {
  WEFT_FORALL (i, n) {
    if (single) WEFT_CHEBYSHEV_STEP_IN(float);
    else WEFT_CHEBYSHEV_STEP_IN(double);
  }
}

#endif
