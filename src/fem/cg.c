// Conjugate gradients. The device decides when to stop, so the result does not depend on how often the host looks.
#include "solver.h"

static weft_status look(weft_cg *cg) {
  return weft_work_read(&cg->solver->work, cg->scalars, WEFT_CG_SCALARS, cg->seen);
}

static weft_status dot(const weft_cg *cg, const double *x, const double *y, int scalar) {
  return WEFT_LAUNCH(cg->solver->work.context, weft_vector_dot, cg->level->n, x, y, cg->scalars + scalar);
}

static const double *preconditioned(const weft_cg *cg) {
  return cg->preconditioner == WEFT_MULTIGRID ? cg->level->x : cg->level->b;
}

// NOLINTBEGIN(misc-no-recursion): the coarsest level of a cycle runs these again, with Jacobi

// A cycle costs far more than a look, which saves the last one.
static weft_status run_multigrid(weft_cg *cg, const double *q) {
  WEFT_TRY(look(cg));
  if (q && cg->seen[WEFT_CG_RR] <= cg->seen[WEFT_CG_TARGET_RR]) return WEFT_OK;
  WEFT_TRY(weft_multigrid_cycle(cg->solver));
  WEFT_TRY(dot(cg, cg->level->x, cg->level->b, WEFT_CG_NEXT_RZ));
  return q ? dot(cg, cg->level->x, q, WEFT_CG_ZQ) : WEFT_OK;
}

// Without q this starts the iteration.
static weft_status update_residual(weft_cg *cg, const double *q) {
  weft_context *context = cg->solver->work.context;
  const int jacobi = cg->preconditioner == WEFT_JACOBI, flexible = cg->preconditioner == WEFT_MULTIGRID, first = !q;
  const double *weights = jacobi || cg->solver->has_fixed ? cg->level->weights : NULL;
  WEFT_TRY(WEFT_LAUNCH(context, weft_cg_residual, cg->level->n, jacobi, weights, q, cg->level->b, cg->scalars));
  if (flexible) WEFT_TRY(run_multigrid(cg, q));
  return WEFT_LAUNCH(context, weft_cg_advance, first, flexible, cg->tolerance, (double)cg->max_iterations, cg->scalars);
}

weft_status weft_cg_start(weft_cg *cg) {
  const weft_work *work = &cg->solver->work;
  const weft_level *level = cg->level;
  if (cg->preconditioner == WEFT_JACOBI)
    WEFT_TRY(weft_work_combine(work, level->n, (weft_combination){.c = 1, .weights = level->weights, .f = level->b},
                               level->b));
  WEFT_TRY(update_residual(cg, NULL));
  WEFT_TRY(weft_copy(work->context, weft_device_span(preconditioned(cg), level->n), weft_device_span(cg->p, level->n)));
  return look(cg);
}

weft_status weft_cg_iterate(weft_cg *cg, int64_t iterations) {
  for (int64_t i = 0; i < iterations; i++) {
    WEFT_TRY(weft_level_apply(cg->level, cg->p, cg->q));
    WEFT_TRY(dot(cg, cg->p, cg->q, WEFT_CG_PQ));
    WEFT_TRY(update_residual(cg, cg->q));
    const double *z = preconditioned(cg);
    WEFT_TRY(WEFT_LAUNCH(cg->solver->work.context, weft_cg_direction, cg->level->n, cg->scalars, z, cg->p, cg->x));
  }
  return look(cg);
}

// Iterations queued past the outcome still apply the operator, so a batch stays a small share of the solve.
static int64_t batch_size(const weft_cg *cg) {
  const double done = cg->seen[WEFT_CG_ITERATIONS];
  return (int64_t)fmin(fmin(fmax(done / 8, 8), 64), (double)cg->max_iterations - done);
}

weft_status weft_cg_finish(weft_cg *cg, weft_monitor monitor, void *user) {
  const bool batched = cg->preconditioner != WEFT_MULTIGRID && weft_is_gpu(cg->solver->work.context);
  const bool dry_run = weft_is_dry_run(cg->solver->work.context);
  while (cg->seen[WEFT_CG_OUTCOME] == WEFT_CG_RUNNING) {
    WEFT_TRY(weft_cg_iterate(cg, batched ? batch_size(cg) : 1));
    if (dry_run) cg->seen[WEFT_CG_OUTCOME] = WEFT_CG_CONVERGED;
    if (monitor) monitor(user, (int64_t)cg->seen[WEFT_CG_ITERATIONS], weft_cg_relative_residual(cg));
  }
  return WEFT_OK;
}
// NOLINTEND(misc-no-recursion)

double weft_cg_relative_residual(const weft_cg *cg) {
  return cg->seen[WEFT_CG_FIRST_RR] == 0 ? 0 : sqrt(cg->seen[WEFT_CG_RR] / cg->seen[WEFT_CG_FIRST_RR]);
}
