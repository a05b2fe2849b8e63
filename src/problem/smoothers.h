// Chooses how a problem's multigrid levels smooth, and in which precision.
#ifndef WEFT_PROBLEM_SMOOTHERS_H
#define WEFT_PROBLEM_SMOOTHERS_H

#include "level.h"

typedef struct {
  bool schwarz, single;
} weft_cycle_choice;

// What the automatic choices would take on a large mesh of this kind, with stretched cells.
weft_cycle_choice weft_widest_cycle(const weft_statement *statement, const weft_mesh *mesh, const char *method);
// For n unknowns on the mesh or a refinement of it, and the name of the Krylov method. What the options ask for and the
// problem forbids is an error.
weft_status weft_choose_cycle(const weft_statement *statement, const weft_mesh *mesh, int64_t n, const char *method,
                              weft_cycle_choice *choice);
// Equips the last level but one of the solver, which is `on`. The prolongation comes from the last.
weft_status weft_equip_level(weft_solver *solver, weft_cycle_choice choice, const weft_discretisation *fine,
                             const weft_discretisation *on, weft_operator *prolongation);
// What the solver's finest level now uses. Both are "none" without a cycle.
const char *weft_name_smoother(const weft_solver *solver);
const char *weft_name_cycle_precision(const weft_solver *solver);
// At the end of the latest solve, or 0 without a cycle.
int weft_count_smoothing_steps(const weft_solver *solver);

#endif
