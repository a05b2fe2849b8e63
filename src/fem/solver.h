// The levels of a solver, and the two algorithms on them: conjugate gradients and the multigrid cycle.
#ifndef WEFT_FEM_SOLVER_H
#define WEFT_FEM_SOLVER_H

#include "base/object.h"
#include "kernels/vector.h"
#include "work.h"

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
  weft_preconditioner preconditioner;
  bool prepared, has_fixed;
  double *mean_weights;        // NULL unless the mean is free
  double *direction, *product; // of the iteration that multigrid preconditions
  double *scalars, *inner_scalars;
  double tolerance, residual;
  int64_t max_iterations, iterations;
  weft_monitor monitor;
  void *user;
};

// One run of conjugate gradients on a level. Its residual starts in level->b, which it overwrites.
typedef struct {
  weft_solver *solver;
  const weft_level *level;
  weft_preconditioner preconditioner;
  double tolerance;
  int64_t max_iterations;
  double *x, *p, *q, *scalars;
  double seen[WEFT_CG_SCALARS]; // the scalars when the host last looked
} weft_cg;

weft_status weft_cg_start(weft_cg *cg);
// Queues iterations, and then looks at the scalars.
weft_status weft_cg_iterate(weft_cg *cg, int64_t iterations);
// Iterates until there is an outcome.
weft_status weft_cg_finish(weft_cg *cg, weft_monitor monitor, void *user);
double weft_cg_relative_residual(const weft_cg *cg);

weft_status weft_level_apply(const weft_level *level, const double *x, double *y);
// Inverts the diagonals of the first `count` levels, and fixes the coarse unknowns that reach fixed ones.
weft_status weft_levels_prepare(weft_solver *solver, int count);
// Sets x of the first level from its b, by one V-cycle.
weft_status weft_multigrid_cycle(weft_solver *solver);

#endif
