// Element restrictions.
#ifndef WEFT_CORE_RESTRICTION_H
#define WEFT_CORE_RESTRICTION_H

#include "core/context.h"
#include "core/fused/cache.h"
#include "core/offsets.h"

// How a restriction's nodes fall on the entries of its vector.
typedef struct {
  bool injective;   // no entry is named twice
  bool covering;    // every entry is named
  bool overlapping; // different components name the same entry
} weft_coverage;

struct weft_restriction {
  weft_object object;
  weft_context *context;
  int64_t elements, length;
  int nodes, components;
  int64_t component_stride;
  int32_t *offsets;                    // on the host, as [batch][node][lane]; NULL for a strided restriction
  int lane_bits;                       // a batch of those has 1 << lane_bits lanes
  int64_t node_stride, element_stride; // of a strided one
  bool holes;                          // some offsets are -1
  bool coverage_known;
  weft_coverage coverage;
  weft_batched_offsets *batched;
  weft_fused_cache kernels;
};

// The entry of a node's first component, or -1.
static inline int64_t weft_restriction_entry(const weft_restriction *restriction, int64_t element, int node) {
  if (!restriction->offsets) return node * restriction->node_stride + element * restriction->element_stride;
  const int bits = restriction->lane_bits;
  return restriction
      ->offsets[(((element >> bits) * restriction->nodes + node) << bits) + (element & ((1 << bits) - 1))];
}

// A restriction, not counted and owning nothing, for values held element by element.
weft_restriction weft_layout_restriction(weft_layout layout, int64_t elements, int nodes, int components);
weft_status weft_check_flags(int flags);
weft_status weft_check_layout(weft_layout layout);
weft_status weft_check_elements(int64_t elements, int nodes, int components);

bool weft_restrictions_equal(const weft_restriction *a, const weft_restriction *b);
weft_status weft_restriction_get_coverage(weft_restriction *restriction, weft_coverage *coverage);
// A quick look at the first offsets, which shows most restrictions not to be injective.
bool weft_restriction_repeats_early(const weft_restriction *restriction);

#endif
