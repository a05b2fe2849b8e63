// MINRES, for a symmetric map and a preconditioner that is linear, symmetric and positive definite.
#include "krylov.h"

#include "kernels/algebra/minres.h"

// Each is a pair whose two vectors change places at every step, as do p and q.
enum { LANCZOS = 0, DIRECTIONS = 2, VECTORS = 4 };

static void count(const weft_krylov_setting *is, int64_t *scalars, int *vectors) {
  (void)is;
  *scalars = WEFT_MINRES_SCALARS;
  *vectors = VECTORS;
}

static weft_status measure(weft_krylov *minres) {
  return weft_krylov_squares(minres, false, minres->is.residual, WEFT_KRYLOV_SQUARE);
}

static weft_status precondition(const weft_krylov *minres, const double *v, double *z) {
  WEFT_TRY(weft_krylov_precondition(minres, v, z));
  return weft_krylov_dot(minres, z, v, WEFT_KRYLOV_SQUARE);
}

static weft_status begin(weft_krylov *minres) {
  for (int i = 0; i < VECTORS; i++) {
    const weft_combination first = {.a = 1, .x = i == LANCZOS ? minres->is.residual : NULL};
    WEFT_TRY(weft_work_combine(&minres->work, minres->n, first, minres->vectors[i]));
  }
  WEFT_TRY(precondition(minres, minres->is.residual, minres->is.p));
  return WEFT_LAUNCH(minres->work.context, weft_minres_begin, minres->scalars);
}

static weft_status iterate(weft_krylov *minres) {
  if (!minres->steps) WEFT_TRY(begin(minres));
  weft_context *const context = minres->work.context;
  const weft_krylov_setting *const is = &minres->is;
  const int latest = (int)(minres->steps % 2), other = !latest;
  double *const *const v = minres->vectors + LANCZOS, *const *const d = minres->vectors + DIRECTIONS;
  double *const z = latest ? is->q : is->p, *const q = latest ? is->p : is->q;
  WEFT_TRY(weft_krylov_apply(minres, z, q));
  WEFT_TRY(weft_krylov_dot(minres, z, q, WEFT_MINRES_ZQ));
  WEFT_TRY(WEFT_LAUNCH(context, weft_minres_lanczos, minres->n, minres->scalars, is->weights, q, v[latest], v[other]));
  WEFT_TRY(precondition(minres, v[other], q));
  WEFT_TRY(WEFT_LAUNCH(context, weft_minres_rotate, minres->scalars));
  WEFT_TRY(WEFT_LAUNCH(context, weft_minres_move, minres->n, z, v[other], d[latest], d[other], is->x, is->residual,
                       minres->scalars));
  return weft_krylov_end_step(minres);
}

const weft_method weft_minres = {.key = "minres",
                                 .name = "MINRES",
                                 .breakdown =
                                     "the operator is singular, or the preconditioner is not positive definite",
                                 .count = count,
                                 .measure = measure,
                                 .iterate = iterate};
