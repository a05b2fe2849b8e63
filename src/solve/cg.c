// Conjugate gradients. With Jacobi the residual's vector holds it times the weights, once the iteration has started.
// With a map as preconditioner they take the flexible form, which lets that vary between iterations.
#include "krylov.h"

#include "kernels/algebra/cg.h"

_Static_assert((int)WEFT_CG_SCALARS <= (int)WEFT_SEEN_SCALARS, "the host sees them all");

static void count(const weft_krylov_setting *is, int64_t *scalars, int *vectors) {
  *scalars = WEFT_SEEN_SCALARS;
  *vectors = is->preconditioner != NULL;
}

// Without q this only takes the sums.
static weft_status update_residual(const weft_krylov *cg, const double *q) {
  return WEFT_LAUNCH(cg->work.context, weft_cg_residual, cg->n, (int)cg->is.jacobi, cg->is.weights, q, cg->is.residual,
                     cg->scalars);
}

static weft_status measure(weft_krylov *cg) {
  if (cg->is.jacobi) WEFT_TRY(weft_krylov_precondition(cg, cg->is.residual, cg->is.residual));
  return update_residual(cg, NULL);
}

// Finds the step along p, and takes it in the residual.
static weft_status search(weft_krylov *cg) {
  WEFT_TRY(weft_krylov_apply(cg, cg->is.p, cg->is.q));
  WEFT_TRY(weft_krylov_dot(cg, cg->is.p, cg->is.q, WEFT_CG_PQ));
  WEFT_TRY(update_residual(cg, cg->is.q));
  cg->steps++;
  return WEFT_LAUNCH(cg->work.context, weft_cg_advance, (double)cg->is.max_iterations, cg->scalars);
}

// The preconditioner comes first, so that none is run for a step that is never taken. It costs far more than a look.
static weft_status step_flexibly(weft_krylov *cg) {
  const double steep_fall = 1e-12, rr_before = cg->seen[WEFT_KRYLOV_RR];
  double *const z = cg->vectors[0];
  const bool restarts = !cg->steps; // p and q then hold nothing
  WEFT_TRY(weft_krylov_precondition(cg, cg->is.residual, z));
  WEFT_TRY(
      WEFT_LAUNCH(cg->work.context, weft_cg_products, cg->n, z, cg->is.residual, restarts ? z : cg->is.q, cg->scalars));
  WEFT_TRY(WEFT_LAUNCH(cg->work.context, weft_cg_turn, cg->n, (int)restarts, cg->owed, cg->scalars, z,
                       restarts ? z : cg->is.p, cg->is.p, cg->is.x));
  WEFT_TRY(search(cg));
  WEFT_TRY(weft_krylov_look(cg));
  // What a nearly exact step leaves is rounding, and not orthogonal to p. Going on from p would diverge.
  if (cg->seen[WEFT_KRYLOV_RR] < steep_fall * rr_before) cg->steps = 0;
  const weft_combination moved = {.a = 1, .x = cg->is.x, .b = cg->seen[WEFT_CG_ALPHA], .y = cg->is.p};
  const bool goes_on = cg->steps && weft_krylov_outcome(cg) == WEFT_RUNNING;
  cg->owed = goes_on ? moved.b : 0;
  return goes_on || moved.b == 0 ? WEFT_OK : weft_work_combine(&cg->work, cg->n, moved, cg->is.x);
}

// Iterations queued past the outcome still apply the operator, so a batch stays a small share of the solve, and ends
// where the rate so far would reach the target.
static int64_t batch_size(const weft_krylov *cg) {
  const double done = cg->seen[WEFT_KRYLOV_ITERATIONS], rr = cg->seen[WEFT_KRYLOV_RR];
  const double gained = log(cg->seen[WEFT_KRYLOV_FIRST_RR] / rr), wanted = log(rr / cg->seen[WEFT_KRYLOV_TARGET_RR]);
  const double expected = gained > 0 ? fmax(done * wanted / gained, 3) : INFINITY;
  return (int64_t)fmin(fmin(fmin(fmax(done / 8, 8), 64), expected), (double)cg->is.max_iterations - done);
}

static weft_status take_first_direction(const weft_krylov *cg) {
  weft_context *const context = cg->work.context;
  WEFT_TRY(weft_copy(context, weft_device_span(cg->scalars + WEFT_KRYLOV_SQUARE, 1),
                     weft_device_span(cg->scalars + WEFT_CG_RZ, 1)));
  return weft_copy(context, weft_device_span(cg->is.residual, cg->n), weft_device_span(cg->is.p, cg->n));
}

static weft_status iterate(weft_krylov *cg) {
  if (cg->is.preconditioner) return step_flexibly(cg);
  if (!cg->steps) WEFT_TRY(take_first_direction(cg));
  for (int64_t left = cg->n && weft_is_gpu(cg->work.context) ? batch_size(cg) : 1; left > 0; left--) {
    WEFT_TRY(search(cg));
    WEFT_TRY(WEFT_LAUNCH(cg->work.context, weft_cg_direction, cg->n, cg->scalars, cg->is.residual, cg->is.p, cg->is.x));
  }
  return weft_krylov_look(cg);
}

const weft_method weft_cg = {.key = "cg",
                             .name = "conjugate gradients",
                             .breakdown = "the operator is singular or not positive definite",
                             .count = count,
                             .measure = measure,
                             .iterate = iterate};
