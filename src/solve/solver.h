// The solver object.
#ifndef WEFT_SOLVE_SOLVER_H
#define WEFT_SOLVE_SOLVER_H

#include "base/object.h"
#include "cg.h"
#include "multigrid.h"
#include "verdict.h"

enum { WEFT_MAX_LEVELS = 32 };

typedef enum { WEFT_MULTIGRID, WEFT_JACOBI, WEFT_UNPRECONDITIONED } weft_preconditioner;

struct weft_solver {
  weft_object object;
  weft_work work;
  weft_level levels[WEFT_MAX_LEVELS];
  int count;
  int components; // equal blocks of the vectors, to each of which a constant could be added
  weft_preconditioner preconditioner;
  bool prepared, has_fixed;
  double *mean_weights;        // NULL unless the mean is free
  double *direction, *product; // of the iteration that multigrid preconditions
  double *earlier;             // x when it was last gauged
  double *scalars, *inner_scalars;
  double level_stiffness; // see weft_scales
  double reported_doubt;  // the error that the latest warning was about
  weft_tolerances tolerances;
  weft_accuracy accuracy;
  int64_t max_iterations, iterations;
  weft_monitor monitor;
  void *user;
};

static inline weft_preconditioner weft_preconditioner_in_use(const weft_solver *solver) {
  return solver->preconditioner == WEFT_MULTIGRID && solver->count == 1 ? WEFT_JACOBI : solver->preconditioner;
}

static inline weft_hierarchy weft_first_levels(weft_solver *solver, int count) {
  return (weft_hierarchy){&solver->work, solver->levels, count, solver->inner_scalars, solver->mean_weights != NULL};
}

#endif
