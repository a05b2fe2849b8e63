// A cycle on a matrix, which smooths before and after its corrections in smaller spaces.
#ifndef WEFT_SOLVE_SUBSPACES_H
#define WEFT_SOLVE_SUBSPACES_H

#include "level.h"
#include "matrix.h"

enum { WEFT_MOST_SUBSPACES = 4 };

typedef struct {
  weft_map *prolongation, *restriction, *inverse;
  double *b, *x;
} weft_subspace;

typedef struct {
  weft_map map;
  weft_level level;
  int count; // it is of use from 1
  weft_subspace subspaces[WEFT_MOST_SUBSPACES];
} weft_subspace_cycle;

// `product` is the matrix's map. `work` holds what these make.
weft_status weft_subspace_cycle_create(weft_work *work, const weft_matrix *a, weft_map *product,
                                       weft_subspace_cycle **cycle);
// For a prolongation p, its transpose r, and an inverse of r a p.
weft_status weft_subspace_cycle_add(weft_work *work, weft_subspace_cycle *cycle, const weft_matrix *p,
                                    const weft_matrix *r, weft_map *inverse);

#endif
