// The second half of a deterministic scatter on a GPU: each shared node adds up its buffered values in a fixed order.
#ifndef WEFT_KERNELS_FUSED_ORDERED_SUM_H
#define WEFT_KERNELS_FUSED_ORDERED_SUM_H

#include <weft/forall.h>

// Nodes are sorted by falling multiplicity, so that layer l of the buffer holds one value for each of the first
// layers[l + 1] - layers[l] nodes, and neighbouring threads read neighbouring words. The last layer is empty.
WEFT_KERNEL(weft_ordered_sum, int64_t count, const int32_t *nodes, const int32_t *layers, int components,
            const double *buffer, int64_t buffer_stride, double *y, int64_t component_stride) {
  WEFT_FORALL (n, count) {
    for (int c = 0; c < components; c++) {
      double *const entry = y + nodes[n] + c * component_stride;
      double sum = *entry;
      for (int l = 0; n < layers[l + 1] - layers[l]; l++) sum += buffer[c * buffer_stride + layers[l] + n];
      *entry = sum;
    }
  }
}

#endif
