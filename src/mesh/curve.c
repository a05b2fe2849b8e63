#include "mesh/curve.h"

enum { BITS = 20 };

int64_t weft_curve_distance(int dimension, const double point[3]) {
  const uint32_t top = UINT32_C(1) << (BITS - 1);
  uint32_t x[3] = {0};
  for (int d = 0; d < dimension; d++)
    if (point[d] > 0) x[d] = point[d] < 1 ? (uint32_t)(point[d] * 2 * top) : 2 * top - 1;
  // Skilling's method: from coarse to fine, undo the reflection or exchange of axes that each level gives the levels
  // below it. The bits then spell the distance as a Gray code.
  uint64_t distance = 0;
  for (uint32_t bit = top; bit > 0; bit >>= 1)
    for (int d = 0; d < dimension; d++) {
      const uint32_t set = (x[d] & bit) != 0, below = bit - 1, exchanged = (x[0] ^ x[d]) & below & (set - 1);
      x[d] ^= exchanged;
      x[0] ^= exchanged | (below * set);
      distance = distance << 1 | ((distance & 1) ^ set);
    }
  return (int64_t)distance;
}
