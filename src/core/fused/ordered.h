// The deterministic scatter of a GPU. An entry's first value goes straight to the vector, and the others to a buffer,
// which a second kernel adds in the order of the elements.
#ifndef WEFT_CORE_FUSED_ORDERED_H
#define WEFT_CORE_FUSED_ORDERED_H

#include "core/restriction.h"

// A handle that a restriction keeps. The arrays are on the device.
typedef struct {
  weft_object object;
  weft_device *device;
  int64_t shared_nodes, buffer_stride;
  int32_t *offsets; // for the fused kernel
  int32_t *nodes, *layers;
} weft_sum_order;

// A handle for one sink.
typedef struct {
  weft_object object;
  weft_context *context;
  weft_sum_order *order;
  int components;
  int64_t component_stride;
  bool by_component; // components overlap, and are summed one after another
  double *buffer;
} weft_ordered;

// Without `direct`, first values are buffered too, so that several sinks can add into one vector. The caller releases
// the result, after a failure too.
weft_status weft_ordered_create(weft_context *context, weft_restriction *restriction, int components, int lanes,
                                bool direct, weft_ordered **ordered);
// For a run that leaves out some elements.
weft_status weft_ordered_clear(const weft_ordered *ordered);
weft_status weft_ordered_finish(const weft_ordered *ordered, void *y, bool single);

#endif
