// How soft an operator's softest material is, as a diagonal entry. The diagonal itself does not show a layer that has
// no nodes of its own, although a stiff part may float behind it.
#ifndef WEFT_SOLVE_SOFTNESS_H
#define WEFT_SOLVE_SOFTNESS_H

#include "map.h"

#include <math.h>

// The mean diagonal entry of a term, and what that would be with the term's least coefficient everywhere. Of several
// terms, these are the largest and the least. Without one that knows its coefficient, they are 0 and infinite.
typedef struct {
  double mean, least;
} weft_softness;

#define WEFT_NO_SOFTNESS ((weft_softness){0, INFINITY})

// These bring more terms into `softness`. Only the first takes the time where all coefficients are much alike.
weft_status weft_add_softness(weft_operator *op, weft_softness *softness);
weft_status weft_add_uneven_softness(weft_operator *op, weft_softness *softness);
weft_status weft_map_add_uneven_softness(const weft_map *map, weft_softness *softness);

#endif
