// The solver object, its levels, and the multigrid cycle on them.
#ifndef WEFT_SOLVE_SOLVER_H
#define WEFT_SOLVE_SOLVER_H

#include "base/object.h"
#include "cg.h"
#include "verdict.h"

enum { WEFT_MAX_LEVELS = 32 };

typedef struct {
  weft_operator *op;
  weft_operator *prolongation; // to the level above
  int64_t n;
  double *weights; // the inverse diagonal, and 0 for fixed unknowns
  double *b, *x, *previous, *product;
  double largest_eigenvalue; // of the weights times the operator
} weft_level;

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
  weft_tolerances tolerances;
  weft_accuracy accuracy;
  int64_t max_iterations, iterations;
  weft_monitor monitor;
  void *user;
};

static inline weft_preconditioner weft_preconditioner_in_use(const weft_solver *solver) {
  return solver->preconditioner == WEFT_MULTIGRID && solver->count == 1 ? WEFT_JACOBI : solver->preconditioner;
}

weft_status weft_level_apply(const weft_level *level, const double *x, double *y);
// Inverts the diagonals of the first `count` levels, and fixes the coarse unknowns that reach fixed ones.
weft_status weft_levels_prepare(weft_solver *solver, int count);
// A weft_precondition on a solver: one V-cycle for the first level's b.
weft_status weft_multigrid_cycle(void *state, const double **z);

#endif
