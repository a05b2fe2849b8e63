// The device decides when to stop, so the result does not depend on how often the host looks.
#include "cg.h"

weft_status weft_cg_look(weft_cg *cg) { return weft_work_read(cg->work, cg->scalars, WEFT_CG_SCALARS, cg->seen); }

weft_status weft_cg_dot(const weft_cg *cg, const double *x, const double *y, int scalar) {
  return WEFT_LAUNCH(cg->work->context, weft_vector_dot, cg->n, x, y, cg->scalars + scalar);
}

// Without q this only takes the sums.
static weft_status update_residual(const weft_cg *cg, const double *q) {
  return WEFT_LAUNCH(cg->work->context, weft_cg_residual, cg->n, (int)cg->jacobi, cg->weights, q, cg->residual,
                     cg->scalars);
}

static weft_status aim(weft_cg *cg, int first, double tolerance, double target) {
  WEFT_TRY(
      WEFT_LAUNCH(cg->work->context, weft_cg_aim, first, tolerance, target, (double)cg->max_iterations, cg->scalars));
  return weft_cg_look(cg);
}

weft_status weft_cg_measure(weft_cg *cg, bool again, double tolerance, double target) {
  const weft_combination weighted = {.c = 1, .weights = cg->weights, .f = cg->residual};
  if (cg->jacobi) WEFT_TRY(weft_work_combine(cg->work, cg->n, weighted, cg->residual));
  WEFT_TRY(update_residual(cg, NULL));
  return aim(cg, !again, tolerance, target);
}

weft_status weft_cg_start(weft_cg *cg, bool again, double tolerance, double target) {
  WEFT_TRY(weft_cg_measure(cg, again, tolerance, target));
  return weft_copy(cg->work->context, weft_device_span(cg->residual, cg->n), weft_device_span(cg->p, cg->n));
}

weft_status weft_cg_resume(weft_cg *cg, double target) { return aim(cg, 0, 0, target); }

static weft_status advance(const weft_cg *cg) {
  WEFT_TRY(weft_cg_dot(cg, cg->p, cg->q, WEFT_CG_PQ));
  WEFT_TRY(update_residual(cg, cg->q));
  return WEFT_LAUNCH(cg->work->context, weft_cg_advance, (double)cg->max_iterations, cg->scalars);
}

weft_status weft_cg_search(const weft_cg *cg) {
  WEFT_TRY(weft_operator_apply(cg->op, 0, weft_device_span(cg->p, cg->n), weft_device_span(cg->q, cg->n)));
  return advance(cg);
}

static weft_status move(const weft_cg *cg) {
  return WEFT_LAUNCH(cg->work->context, weft_cg_direction, cg->n, cg->scalars, cg->residual, cg->p, cg->x);
}

weft_status weft_cg_prepare(const weft_work *work, double *scalars) {
  weft_cg empty = {.work = work};
  empty.scalars = empty.residual = empty.x = empty.p = empty.q = scalars; // no entry of a vector is touched
  WEFT_TRY(weft_cg_measure(&empty, false, 0, 0));
  WEFT_TRY(advance(&empty));
  return move(&empty);
}

weft_status weft_cg_iterate(weft_cg *cg, int64_t iterations) {
  for (int64_t i = 0; i < iterations; i++) {
    WEFT_TRY(weft_cg_search(cg));
    WEFT_TRY(move(cg));
  }
  return weft_cg_look(cg);
}

// Iterations queued past the outcome still apply the operator, so a batch stays a small share of the solve, and ends
// where the rate so far would reach the target.
static int64_t batch_size(const weft_cg *cg) {
  const double done = cg->seen[WEFT_CG_ITERATIONS], rr = cg->seen[WEFT_CG_RR];
  const double gained = log(cg->seen[WEFT_CG_FIRST_RR] / rr), wanted = log(rr / cg->seen[WEFT_CG_TARGET_RR]);
  const double expected = gained > 0 ? fmax(done * wanted / gained, 3) : INFINITY;
  return (int64_t)fmin(fmin(fmin(fmax(done / 8, 8), 64), expected), (double)cg->max_iterations - done);
}

weft_status weft_cg_finish(weft_cg *cg, weft_monitor monitor, void *user) {
  const bool batched = weft_is_gpu(cg->work->context);
  while (cg->seen[WEFT_CG_OUTCOME] == WEFT_CG_RUNNING) {
    WEFT_TRY(weft_cg_iterate(cg, batched ? batch_size(cg) : 1));
    if (monitor) monitor(user, (int64_t)cg->seen[WEFT_CG_ITERATIONS], weft_cg_relative_residual(cg));
  }
  return WEFT_OK;
}

double weft_cg_relative_residual(const weft_cg *cg) {
  return cg->seen[WEFT_CG_FIRST_RR] == 0 ? 0 : sqrt(cg->seen[WEFT_CG_RR] / cg->seen[WEFT_CG_FIRST_RR]);
}
