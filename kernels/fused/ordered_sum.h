// The second half of a deterministic scatter on a GPU: each shared node adds up its buffered values in a fixed order.
#ifndef WEFT_KERNELS_FUSED_ORDERED_SUM_H
#define WEFT_KERNELS_FUSED_ORDERED_SUM_H

#include <weft/forall.h>

#include <weft/detail/entries.h>

// Nodes are sorted by falling multiplicity, so that layer l of the buffer holds one value for each of the first
// layers[l + 1] - layers[l] nodes, and neighbouring threads read neighbouring words. The last layer is empty.
WEFT_KERNEL(weft_ordered_sum, int64_t count, const int32_t *nodes, const int32_t *layers, int components,
            const double *buffer, int64_t buffer_stride, int single, void *data, int64_t component_stride) {
  const weft_entries y = {data, single != 0};
  WEFT_FORALL (n, count) {
    for (int c = 0; c < components; c++) {
      const int64_t entry = nodes[n] + c * component_stride;
      double sum = weft_get_entry(y, entry);
      for (int l = 0; n < layers[l + 1] - layers[l]; l++) sum += buffer[c * buffer_stride + layers[l] + n];
      weft_set_entry(y, entry, sum);
    }
  }
}

#endif
