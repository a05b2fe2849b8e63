// Element restrictions.
#ifndef WEFT_CORE_RESTRICTION_H
#define WEFT_CORE_RESTRICTION_H

#include "core/context.h"
#include "core/memo.h"
#include "core/offsets.h"

// How a restriction's nodes fall on the entries of its vector.
typedef struct {
  bool injective;   // no entry is named twice
  bool covering;    // every entry is named
  bool overlapping; // different components name the same entry
} weft_coverage;

// Two nodes with a share in one entry are at most so far apart.
enum { WEFT_MAX_SHIFT = 2, WEFT_SHIFTS = 2 * WEFT_MAX_SHIFT + 1 };

struct weft_restriction {
  weft_object object;
  weft_context *context;
  int64_t elements, length;
  int nodes, components;
  int64_t component_stride;
  const int32_t *offsets;                 // the copy on the host; NULL for a strided restriction
  int64_t node_stride, element_stride;    // of a strided one
  int8_t *signs;                          // the matrices of an oriented one, as [element][node][band]; or NULL
  int bands;                              // 1 or 3, if it has them
  int terms;                              // see weft_restriction_for_kernels; else 0
  weft_restriction *spread;               // likewise
  weft_restriction *squares[WEFT_SHIFTS]; // see weft_restriction_square
  weft_batched_offsets *batched;          // owns every copy of the offsets
  int lane_bits;                          // a batch of the copy on the host has 1 << lane_bits lanes
  // What has been found out about the offsets, so that no kernel looks again.
  int tried_side;            // see weft_restriction_get_batched
  bool compressible;         // with that side
  bool holes;                // some are -1
  bool distinct;             // known to hold: no element names an entry twice
  bool squared[WEFT_SHIFTS]; // each of the squares has been looked for
  bool repeats_known, repeats_early, coverage_known;
  weft_coverage coverage;
  weft_memo orders; // in which sums go through it
  weft_memo kernels;
};

// The entry of a node's first component, or -1.
static inline int64_t weft_restriction_entry(const weft_restriction *restriction, int64_t element, int node) {
  if (!restriction->offsets) return node * restriction->node_stride + element * restriction->element_stride;
  const int bits = restriction->lane_bits;
  return restriction
      ->offsets[(((element >> bits) * restriction->nodes + node) << bits) + (element & ((1 << bits) - 1))];
}

// For offsets that the library itself makes, which are neither checked nor copied. `known` has the sizes, and any of
// `distinct` and the coverage that its maker is sure of.
weft_status weft_restriction_create_from(weft_context *context, const weft_restriction *known,
                                         weft_offset_source source, weft_restriction **restriction);
// The team for a pass over the offsets.
int weft_restriction_threads(const weft_restriction *restriction);
// A restriction, not counted and owning nothing, for values held element by element.
weft_restriction weft_layout_restriction(weft_layout layout, int64_t elements, int nodes, int components);
weft_status weft_check_flags(int flags);
weft_status weft_check_layout(weft_layout layout);
weft_status weft_check_elements(int64_t elements, int nodes, int components);

// The listed elements, or with NULL all of them, with offsets and without their orientation.
weft_status weft_restriction_copy(const weft_restriction *whole, int64_t count, const int64_t *elements,
                                  weft_restriction **copy);

bool weft_restrictions_equal(const weft_restriction *a, const weft_restriction *b);
weft_status weft_restriction_get_coverage(weft_restriction *restriction, weft_coverage *coverage);
// Most restrictions that are not show it in their first offsets, which spares the whole analysis.
weft_status weft_restriction_is_injective(weft_restriction *restriction, bool *injective);

#endif
