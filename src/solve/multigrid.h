// Levels of operators, and the multigrid cycle on them.
#ifndef WEFT_SOLVE_MULTIGRID_H
#define WEFT_SOLVE_MULTIGRID_H

#include "vector.h"

typedef struct {
  weft_operator *op;
  weft_operator *prolongation; // to the level above
  int64_t n;
  double *weights; // the inverse diagonal, and 0 for fixed unknowns
  double *b, *x, *previous, *product;
  double largest_eigenvalue; // of the weights times the operator
} weft_level;

// Borrows all that it points to.
typedef struct {
  const weft_work *work;
  weft_level *levels; // the finest first
  int count;
  double *scalars; // of the conjugate gradients on a level
  bool singular;   // the operators take constants to 0
} weft_hierarchy;

weft_status weft_level_apply(const weft_level *level, const double *x, double *y);
// Inverts the diagonals, and fixes the coarse unknowns that reach fixed ones.
weft_status weft_levels_prepare(weft_hierarchy hierarchy);
// One V-cycle on the weft_hierarchy `state`, for the first level's b. Points z at the result.
weft_status weft_multigrid_cycle(void *state, const double **z);

#endif
