// Flexible conjugate gradients, whose preconditioner may vary between iterations.
#ifndef WEFT_SOLVE_FLEXIBLE_H
#define WEFT_SOLVE_FLEXIBLE_H

#include "cg.h"

// Points z at the preconditioned residual.
typedef weft_status (*weft_precondition)(void *state, const double **z);

typedef struct {
  weft_cg *cg;
  weft_precondition precondition;
  void *state;
  bool has_direction;
} weft_flexible;

// These take the place of weft_cg_start and weft_cg_finish.
weft_status weft_flexible_start(weft_flexible *flexible, bool again, double target);
weft_status weft_flexible_finish(weft_flexible *flexible, weft_monitor monitor, void *user);

#endif
