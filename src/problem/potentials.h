// The potentials of a problem in H(curl) or H(div), in which multigrid smooths too.
#ifndef WEFT_PROBLEM_POTENTIALS_H
#define WEFT_PROBLEM_POTENTIALS_H

#include "level.h"

// Gives them to the solver's last level, which is `on`. A problem that nothing holds against their derivatives is
// refused.
weft_status weft_add_potentials(weft_solver *solver, const weft_discretisation *on, bool is_coarsest);

#endif
