// Restarted GMRES, preconditioned on the right. It keeps the preconditioned vectors, so a map may vary between
// iterations. With any preconditioner its inner product has the weights in it, or large rows would hide the rest.
#include "krylov.h"

#include "kernels/algebra/gmres.h"

// Once a basis has lowered the residual by this, its new vectors may be mere rounding.
static const double deepest_fall = 1e-13;

// A long basis makes each step dear, so it grows past this only until it has lowered the residual by that.
enum { ORDINARY_LENGTH = 63 };
static const double ordinary_fall = 1e-2;

typedef enum { BASIS, DIRECTIONS } family;

static int count_blocks(const weft_krylov_setting *is) { return is->restart / WEFT_GMRES_BLOCK + 1; }
static int array_length(const weft_krylov_setting *is) { return count_blocks(is) * WEFT_GMRES_BLOCK; }

static void count(const weft_krylov_setting *is, int64_t *scalars, int *vectors) {
  *scalars = WEFT_GMRES_SCALARS + WEFT_GMRES_R * array_length(is) + WEFT_TRIANGLE_(is->restart);
  *vectors = 2 * count_blocks(is);
}

static double *array(const weft_krylov *gmres, int which) {
  return WEFT_GMRES_ARRAY(gmres->scalars, array_length(&gmres->is), which);
}

static const double *metric(const weft_krylov *gmres) {
  return gmres->is.jacobi || gmres->is.preconditioner ? gmres->is.weights : NULL;
}

static double **block_of(const weft_krylov *gmres, family which, int index) {
  return &gmres->vectors[2 * (index / WEFT_GMRES_BLOCK) + (int)which];
}

// How many of `total` vectors lie in the block that starts at `first`.
static int in_block(int total, int first) {
  return total - first < WEFT_GMRES_BLOCK ? total - first : WEFT_GMRES_BLOCK;
}

// A solve that ends early takes little memory.
static weft_status need_vector(weft_krylov *gmres, family which, int index, double **vector) {
  const int place = index % WEFT_GMRES_BLOCK;
  double **const block = block_of(gmres, which, index);
  WEFT_TRY(
      weft_work_need(&gmres->work, gmres->n * in_block(gmres->is.restart + (which == BASIS), index - place), block));
  *vector = place && gmres->n ? *block + place * gmres->n : *block;
  return WEFT_OK;
}

static weft_status add_vectors(const weft_krylov *gmres, family which, int total, const double *weights, double sign,
                               const double *shares, double *out) {
  for (int first = 0; first < total; first += WEFT_GMRES_BLOCK)
    WEFT_TRY(WEFT_LAUNCH(gmres->work.context, weft_gmres_add, gmres->n, in_block(total, first),
                         *block_of(gmres, which, first), weights, sign, shares + first, out));
  return WEFT_OK;
}

// Classical Gram-Schmidt, which reads each vector once for many sums. A basis of one short block needs no second pass.
static weft_status orthogonalise(const weft_krylov *gmres, int total, double *v) {
  for (int pass = 0; pass < (count_blocks(&gmres->is) > 1 ? 2 : 1); pass++) {
    double *const shares = array(gmres, WEFT_GMRES_FIRST_SHARES + pass);
    for (int first = 0; first < total; first += WEFT_GMRES_BLOCK)
      WEFT_TRY(WEFT_LAUNCH(gmres->work.context, weft_gmres_project, gmres->n, in_block(total, first),
                           *block_of(gmres, BASIS, first), metric(gmres), v, shares + first));
    WEFT_TRY(add_vectors(gmres, BASIS, total, NULL, -1, shares, v));
  }
  return weft_krylov_squares(gmres, metric(gmres) != NULL, v, WEFT_GMRES_SQUARE);
}

static weft_status extend(const weft_krylov *gmres, const double *v, double *normalised) {
  return WEFT_LAUNCH(gmres->work.context, weft_gmres_extend, gmres->n, metric(gmres), v, normalised, gmres->is.residual,
                     gmres->scalars);
}

static weft_status measure(weft_krylov *gmres) {
  return weft_krylov_squares(gmres, metric(gmres) != NULL, gmres->is.residual, WEFT_KRYLOV_SQUARE);
}

static weft_status catch_up(weft_krylov *gmres) {
  const weft_krylov_setting *const is = &gmres->is;
  const int total = (int)gmres->steps;
  WEFT_TRY(WEFT_LAUNCH(gmres->work.context, weft_gmres_solve, array_length(is), total, gmres->scalars));
  return add_vectors(gmres, is->preconditioner ? DIRECTIONS : BASIS, total, is->jacobi ? is->weights : NULL, 1,
                     array(gmres, WEFT_GMRES_STEPS), is->x);
}

static bool should_restart(const weft_krylov *gmres) {
  const double enough = gmres->steps < ORDINARY_LENGTH ? deepest_fall : ordinary_fall;
  return gmres->steps == gmres->is.restart || (gmres->steps && gmres->seen[WEFT_GMRES_FALL] < enough);
}

static weft_status iterate(weft_krylov *gmres) {
  const weft_krylov_setting *const is = &gmres->is;
  if (should_restart(gmres)) {
    WEFT_TRY(catch_up(gmres));
    gmres->steps = 0;
  }
  const int j = (int)gmres->steps;
  double *v = NULL, *z = is->p, *next = NULL;
  WEFT_TRY(need_vector(gmres, BASIS, j, &v));
  WEFT_TRY(need_vector(gmres, BASIS, j + 1, &next));
  if (is->preconditioner) WEFT_TRY(need_vector(gmres, DIRECTIONS, j, &z));
  if (!j) {
    WEFT_TRY(WEFT_LAUNCH(gmres->work.context, weft_gmres_begin, array_length(is), gmres->scalars));
    WEFT_TRY(extend(gmres, is->residual, v));
  }
  WEFT_TRY(weft_krylov_precondition(gmres, v, z));
  WEFT_TRY(weft_krylov_apply(gmres, z, next));
  WEFT_TRY(orthogonalise(gmres, j + 1, next));
  WEFT_TRY(WEFT_LAUNCH(gmres->work.context, weft_gmres_rotate, array_length(is), j, gmres->scalars));
  WEFT_TRY(extend(gmres, next, next));
  WEFT_TRY(weft_krylov_end_step(gmres));
  if (weft_krylov_outcome(gmres) >= WEFT_BROKEN_DOWN) gmres->steps = j; // x must not follow this step
  return WEFT_OK;
}

const weft_method weft_gmres = {.key = "gmres",
                                .name = "GMRES",
                                .breakdown = "the operator or the preconditioner is singular",
                                .grows = true,
                                .count = count,
                                .measure = measure,
                                .iterate = iterate,
                                .pause = catch_up};
