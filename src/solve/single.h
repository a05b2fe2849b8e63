// A multigrid level's share of the cycle in single precision. Its set-up stays in double.
#ifndef WEFT_SOLVE_SINGLE_H
#define WEFT_SOLVE_SINGLE_H

#include "chebyshev.h"

struct weft_single_level {
  weft_operator *op, *prolongation; // the latter from the level below, unlike a level's own
  int64_t version;                  // of the level's map, when `op` was made like it
  int64_t below;                    // the unknowns of the level below
  weft_iterate iterate;
  void *coarse; // floats for the level below, if that is in double
};

// `op` is the level's map in single precision. `prolongation`, from the level below, is in double and reads no point
// data. `work` holds what this makes.
weft_status weft_single_create(weft_work *work, weft_level *level, weft_operator *op, weft_operator *prolongation);
// After the level's own set-up, whose vectors it uses up. Tells whether floats can hold the level's data.
weft_status weft_single_prepare(weft_work *work, const weft_level *level, bool *usable);
// Allocates the floats unless they are there.
weft_status weft_round_to_floats(weft_work *work, int64_t n, const double *from, void **to);

// Starts a cycle on the finest level. `square` is a place on the device, which must last until it ends.
weft_status weft_single_enter_cycle(const weft_work *work, const weft_level *level, const double *r, double *square);
// Ends it, and tells whether rounding has left z fit for use.
weft_status weft_single_leave_cycle(const weft_work *work, const weft_level *level, const double *r,
                                    const double *square, double *z, bool *sound);
// Restricts the defect to the level below, which is `next_single` or in double.
weft_status weft_single_restrict(const weft_work *work, const weft_level *level, bool next_single);
// Sets the step to the x of that level.
weft_status weft_single_prolong(const weft_work *work, const weft_level *level, bool next_single);

#endif
