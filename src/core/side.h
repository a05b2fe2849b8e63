// One side of some faces: a cell's basis at the points of a face.
#ifndef WEFT_CORE_SIDE_H
#define WEFT_CORE_SIDE_H

#include "kernels/recipe.h"

#include <weft/faces.h>

// A side that gives the same values from only the nodes that bear on them, and no gradients. The caller releases its
// restriction and basis, after a failure too.
weft_status weft_side_narrow(const weft_side *side, weft_side *narrow);

// The functions of kernels/geometry/side.h.
extern const weft_builtin weft_builtin_side_measure, weft_builtin_side_normal, weft_builtin_side_mass;

#endif
