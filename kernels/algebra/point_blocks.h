// The point-block smoother of a displacement in a plane or in space, whose vectors are [component][node]. Each block is
// scaled to a diagonal of 1, so floats hold its inverse in any units.
#ifndef WEFT_KERNELS_ALGEBRA_POINT_BLOCKS_H
#define WEFT_KERNELS_ALGEBRA_POINT_BLOCKS_H

#include "kernels/algebra/entries.h"

// The inverses are [entry][node]: the diagonal, and then the entries that leave out component 0, 1 and 2.
enum { WEFT_BLOCK_ENTRIES = 6 };

// A fixed component couples to no other, and nor do those of a block that is nearly singular.
WEFT_KERNEL(weft_point_blocks_invert, int64_t nodes, int size, const double *blocks, const double *weights,
            double *scales, float *inverses) {
  WEFT_RESHAPE(const double, B, blocks, size, size, nodes);
  WEFT_FORALL (node, nodes) {
    double s[3] = {0, 0, 0}, off[3];
    for (int c = 0; c < size; c++) scales[c * nodes + node] = s[c] = sqrt(weights[c * nodes + node]);
    for (int c = 0; c < 3; c++) {
      const int i = (c + 1) % 3, j = (c + 2) % 3;
      off[c] = s[i] != 0 && s[j] != 0 ? s[i] * WEFT_AT(B, i, j, node) * s[j] : 0;
    }
    const double squares = off[0] * off[0] + off[1] * off[1] + off[2] * off[2];
    const double determinant = 1 + 2 * off[0] * off[1] * off[2] - squares;
    const bool is_sound = determinant > 1e-3 && squares < 3;
    for (int c = 0; c < 3; c++) {
      const double cofactor = off[(c + 1) % 3] * off[(c + 2) % 3] - off[c];
      inverses[c * nodes + node] = is_sound ? (float)((1 - off[c] * off[c]) / determinant) : 1;
      inverses[(3 + c) * nodes + node] = is_sound ? (float)(cofactor / determinant) : 0;
    }
  }
}

// out = the inverses times the scales times r.
WEFT_KERNEL(weft_point_blocks_apply, int64_t nodes, int size, int single, const float *inverses, const void *factors,
            const void *from, void *to) {
  enum { WEFT_ITERATION_WORK_ = 4 };
  const weft_entries scales = weft_entries_at(factors, single), r = weft_entries_at(from, single);
  const weft_entries out = weft_entries_at(to, single);
  WEFT_FORALL (node, nodes) {
    double scaled[3];
    WEFT_FOR (c, 3)
      scaled[c] = c < size ? weft_get_entry(scales, c * nodes + node) * weft_get_entry(r, c * nodes + node) : 0;
    WEFT_FOR (c, 3) {
      const int i = (c + 1) % 3, j = (c + 2) % 3;
      const double sum = inverses[c * nodes + node] * scaled[c] + inverses[(3 + j) * nodes + node] * scaled[i] +
                         inverses[(3 + i) * nodes + node] * scaled[j];
      if (c < size) weft_set_entry(out, c * nodes + node, sum);
    }
  }
}

#endif
