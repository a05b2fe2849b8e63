// How soft an operator's softest material is, as a diagonal entry. The diagonal itself does not show a layer that has
// no nodes of its own, although a stiff part may float behind it.
#ifndef WEFT_SOLVE_SOFTNESS_H
#define WEFT_SOLVE_SOFTNESS_H

#include "map.h"

// The mean diagonal entry of a stiffness, and what that would be in the softest material, or with a mass alone if that
// holds better. They are 0 and infinite where no term knows its coefficient, and under a flow that reaches everywhere.
typedef struct {
  double mean, least;
} weft_softness;

weft_status weft_find_softness(weft_operator *op, weft_softness *softness);
// This takes no time where the stiffness is much the same everywhere, and then gives 0 and infinity too.
weft_status weft_map_find_softness(const weft_map *map, weft_softness *softness);

#endif
