// The smoother that inverts the block of each node of a displacement. Unlike the diagonal, it does not depend on how
// the body is turned against the axes.
#ifndef WEFT_SOLVE_POINT_BLOCKS_H
#define WEFT_SOLVE_POINT_BLOCKS_H

#include "level.h"

// For a level that is an operator on 2 or 3 components. `work` holds it.
weft_status weft_point_blocks_create(weft_work *work, int components, weft_smoother **smoother);

#endif
