// How a kernel's elements and pencils fall on a device's threads.
#ifndef WEFT_CORE_FUSED_MAPPING_H
#define WEFT_CORE_FUSED_MAPPING_H

#include "core/lanes.h"
#include "kernels/fused/plan.h"

typedef struct {
  int lanes;      // elements in a batch
  int team;       // GPU: threads for an element
  int min_blocks; // GPU: blocks that should fit on a multiprocessor, which bounds their registers
  bool spilled;   // GPU: scratch lies in device memory
  int shared_bytes;
} weft_mapping;

// The nearest to `wanted` blocks of so many threads that a multiprocessor holds. A compiler ignores a bound beyond
// that.
int weft_bound_blocks(const weft_device_properties *properties, int threads, int wanted);
weft_mapping weft_choose_mapping(const weft_device *device, const weft_pencils *pencils, const weft_plan *plan);
// Fills in what the plan takes from the device and the mapping, whose shared memory may grow.
void weft_fit_plan(const weft_device *device, const weft_pencils *pencils, weft_mapping *mapping, weft_plan *plan);

#endif
