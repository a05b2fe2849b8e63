// The pointwise function of a restriction or a basis that is applied alone.
#ifndef WEFT_KERNELS_IDENTITY_H
#define WEFT_KERNELS_IDENTITY_H

#include <weft/function.h>

WEFT_FUNCTION(weft_identity) {
  WEFT_SIZES(dimension, space);
  const int width = WEFT_WIDTH(0);
  WEFT_RESHAPE(const weft_scalar, u, in[0], n, width);
  WEFT_RESHAPE(weft_scalar, v, out[0], n, width);
  WEFT_FOREACH_POINT (q, n)
    WEFT_FOR (c, width) WEFT_AT(v, q, c) = WEFT_AT(u, q, c);
  return 0;
}

#endif
