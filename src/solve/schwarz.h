// The additive Schwarz method on tensor cells, by fast diagonalisation. It stands in for the inverse of a symmetric
// positive definite map: scales, then the sum of the inverses of all cells' boxes, then the scales again.
#ifndef WEFT_SOLVE_SCHWARZ_H
#define WEFT_SOLVE_SCHWARZ_H

#include "level.h"

enum { WEFT_LEAST_SCHWARZ_ORDER = 3 }; // a cell needs two inner nodes along each axis

// For the restriction of an H1 space to all its cells, which are tensor cells. With `single` it serves that precision
// too. `work` holds what it makes.
weft_status weft_schwarz_create(weft_work *work, weft_restriction *cells, int dimension, int order, bool single,
                                weft_smoother **smoother);

#endif
