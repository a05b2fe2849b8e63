// Chebyshev smoothing on a level, in either precision.
#ifndef WEFT_SOLVE_CHEBYSHEV_H
#define WEFT_SOLVE_CHEBYSHEV_H

#include "level.h"

// Each step is `factor` times the preconditioned residual, plus `momentum` times the step before.
typedef struct {
  double factor, momentum;
  double centre, radius, ratio;
} weft_recurrence;

weft_recurrence weft_start_recurrence(weft_interval damped);
void weft_advance_recurrence(weft_recurrence *c);

// The defect is A x - b. The map adds each step's product to it, so smoothing never reads b, and zeroes no vector. In
// double precision the defect is the level's `product`, and the step its `previous`.
typedef struct {
  bool single;
  void *weights, *defect, *x, *step;
} weft_iterate;

typedef enum {
  WEFT_BEFORE_CORRECTION, // starts from x = 0, and leaves the defect up to date
  WEFT_AFTER_CORRECTION,  // the step holds a change that x and the defect still lack
  WEFT_WITHOUT_CORRECTION // starts from x = 0
} weft_smoothing_place;

// Takes steps towards a defect of 0, which damp these eigenvalues.
weft_status weft_level_chebyshev(const weft_work *work, const weft_level *level, bool single, weft_interval damped,
                                 int steps, weft_smoothing_place place);
// The same for the upper part of the level's spectrum.
weft_status weft_level_smooth(const weft_work *work, const weft_level *level, bool single, weft_smoothing smoothing,
                              weft_smoothing_place place);
// Compiles what those steps launch.
weft_status weft_level_prepare_chebyshev(const weft_work *work, const weft_level *level);

#endif
