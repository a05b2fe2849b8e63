// The deterministic scatter of a GPU. An entry's first value goes straight to the vector, and the others to a buffer,
// which a second kernel adds in the order of the elements.
#ifndef WEFT_CORE_FUSED_ORDERED_H
#define WEFT_CORE_FUSED_ORDERED_H

#include "core/restriction.h"

typedef struct {
  weft_context *context;
  int components;
  int64_t component_stride;
  bool by_component; // components overlap, and are summed one after another
  int64_t shared_nodes, buffer_stride;
  // On the device:
  int32_t *offsets; // for the fused kernel
  int32_t *nodes, *layers;
  double *buffer;
} weft_ordered;

// Without `direct`, first values are buffered too, so that several sinks can add into one vector.
weft_status weft_ordered_create(weft_context *context, weft_restriction *restriction, int components, int lanes,
                                bool direct, weft_ordered **ordered);
void weft_ordered_destroy(weft_ordered *ordered);
weft_status weft_ordered_finish(const weft_ordered *ordered, double *y);

#endif
