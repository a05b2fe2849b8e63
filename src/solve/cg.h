// Conjugate gradients, plain or with Jacobi, which can pause at a residual and go on to a lower one.
#ifndef WEFT_SOLVE_CG_H
#define WEFT_SOLVE_CG_H

#include "kernels/algebra/vector.h"
#include "vector.h"

typedef struct {
  const weft_work *work;
  weft_operator *op;
  int64_t n, max_iterations;
  const double *weights; // the inverse diagonal, with 0 for fixed unknowns; NULL if it is not needed
  bool jacobi;           // `residual` then holds the residual times the weights, once the iteration has started
  double *residual, *x, *p, *q, *scalars;

  double seen[WEFT_CG_SCALARS]; // the scalars when the host last looked
} weft_cg;

// Takes one step on no unknowns, so that every kernel is compiled whether or not a solve needs to iterate.
weft_status weft_cg_prepare(const weft_work *work, double *scalars);
// Starts from the residual, and aims at the larger of `target` and `tolerance` times that. Starting `again` keeps the
// count of iterations and the first residual.
weft_status weft_cg_start(weft_cg *cg, bool again, double tolerance, double target);
// Takes back the outcome, and aims at a new residual.
weft_status weft_cg_resume(weft_cg *cg, double target);
// Queues iterations, and then looks at the scalars.
weft_status weft_cg_iterate(weft_cg *cg, int64_t iterations);
// Iterates until there is an outcome.
weft_status weft_cg_finish(weft_cg *cg, weft_monitor monitor, void *user);
double weft_cg_relative_residual(const weft_cg *cg);

// The parts of a start and of a step, for an iteration that chooses its own directions.
// weft_cg_start, without a first direction.
weft_status weft_cg_measure(weft_cg *cg, bool again, double tolerance, double target);
// Sets one of the scalars to x . y.
weft_status weft_cg_dot(const weft_cg *cg, const double *x, const double *y, int scalar);
// Finds the step along p, and takes it in the residual.
weft_status weft_cg_search(const weft_cg *cg);
// Waits for the device, and updates `seen`.
weft_status weft_cg_look(weft_cg *cg);

#endif
