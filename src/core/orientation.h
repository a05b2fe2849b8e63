// The signs and banded matrices of oriented restrictions.
#ifndef WEFT_CORE_ORIENTATION_H
#define WEFT_CORE_ORIENTATION_H

#include "core/restriction.h"

// Orients a restriction with offsets in place, before any kernel has used it. The matrix is that of
// weft_restriction_create_oriented, and is not checked.
weft_status weft_restriction_orient(weft_restriction *restriction, int bands, const int8_t *matrix);
// A copy of `plain`, which may be a temporary, with the orientation of `model`.
weft_status weft_restriction_orient_like(const weft_restriction *plain, const weft_restriction *model,
                                         weft_restriction **oriented);

// A kernel knows only one factor for each offset. So it takes three bands as a restriction with `terms` times the
// nodes, in which the nodes n + t * nodes add up to node n.
static inline weft_restriction *weft_restriction_for_kernels(weft_restriction *restriction) {
  return restriction->spread ? restriction->spread : restriction;
}

// The diagonal of T^T A T sums T[j][n] T[j + shift][n] A[j][j + shift] over j and the shifts. This lends the
// restriction whose matrix holds those products for one shift of a matrix of three bands, or NULL if they are all 0.
weft_status weft_restriction_square(weft_restriction *restriction, int shift, weft_restriction **square);

#endif
