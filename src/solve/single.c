#include "single.h"

#include "core/operator/operator.h"
#include "kernels/algebra/single.h"

// Rounding x to floats adds an energy of about 1e-14 x . D x, which must stay far below x . A x.
static const double most_diagonal_energy = 1e7;

static weft_span floats(const void *data, int64_t length) { return weft_reals(data, length, true); }

static weft_status need_floats(weft_work *work, int64_t length, void **vector) {
  double *room = NULL;
  if (*vector) return WEFT_OK;
  WEFT_TRY(weft_work_vector(work, length / 2 + 1, &room));
  *vector = room;
  return WEFT_OK;
}

weft_status weft_round_to_floats(weft_work *work, int64_t n, const double *from, void **to) {
  WEFT_TRY(need_floats(work, n, to));
  return weft_convert(work->context, weft_device_span(from, n), floats(*to, n));
}

static weft_status copy_term(weft_work *work, const weft_operator *term, weft_operator **copy) {
  WEFT_TRY(weft_operator_create_alike(term, copy));
  WEFT_TRY(weft_work_hold(work, *copy));
  (*copy)->single = true;
  (*copy)->componentwise = term->componentwise;
  for (int f = 0; f < term->field_count; f++)
    WEFT_TRY(weft_operator_append(*copy, term->fields[f].name, term->fields[f]));
  return WEFT_OK;
}

static weft_status copy_in_single(weft_work *work, weft_operator *op, weft_operator **copy) {
  weft_operator **terms = NULL;
  if (!op->terms) return copy_term(work, op, copy);
  WEFT_TRY(WEFT_WORK_NEW(work, terms, op->term_count));
  for (int t = 0; t < op->term_count; t++) WEFT_TRY(copy_term(work, op->terms[t], &terms[t]));
  WEFT_TRY(weft_operator_create_sum(op->term_count, terms, copy));
  return weft_work_hold(work, *copy);
}

weft_status weft_single_create(weft_work *work, weft_level *level, weft_operator *op, weft_operator *prolongation) {
  weft_single_level *single = NULL;
  WEFT_TRY(WEFT_WORK_NEW(work, single, 1));
  WEFT_TRY(weft_work_hold(work, weft_retain(op)));
  single->op = op;
  single->iterate.single = true;
  single->version = weft_map_version(level->map);
  WEFT_TRY(weft_operator_get_sizes(prolongation, NULL, &single->below));
  WEFT_TRY(copy_in_single(work, prolongation, &single->prolongation));
  level->single = single;
  return WEFT_OK;
}

// Geometric factors can leave the range of floats although the diagonal does not, so this tries the operator itself.
static weft_status check_range(const weft_work *work, const weft_level *level, bool *usable) {
  float *const x = level->single->iterate.x, *const product = level->single->iterate.defect;
  double failures = 0;
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_single_probe, level->n, level->weights, level->previous, x));
  WEFT_TRY(weft_map_run(level->map, 0, level->previous, level->product));
  WEFT_TRY(weft_operator_apply(level->single->op, 0, floats(x, level->n), floats(product, level->n)));
  WEFT_TRY(
      WEFT_LAUNCH(work->context, weft_single_compare, level->n, level->weights, level->product, product, work->sums));
  WEFT_TRY(weft_work_read(work, work->sums, 1, &failures));
  *usable = failures == 0;
  return WEFT_OK;
}

static weft_status enter(const weft_work *work, const weft_level *level, int64_t n, const double *r,
                         const double *square) {
  return WEFT_LAUNCH(work->context, weft_single_enter, n, square, r, (float *)level->single->iterate.defect);
}

static weft_status leave(const weft_work *work, const weft_level *level, int64_t n, const double *r,
                         const double *square, double *z) {
  const float *const weights = level->single->iterate.weights, *const x = level->single->iterate.x;
  return WEFT_LAUNCH(work->context, weft_single_leave, n, square, weights, r, x, z, work->sums);
}

// Runs the cycle's own kernels on one entry, since a dry run takes no iteration and must compile them too.
static weft_status rehearse(const weft_work *work, const weft_level *level) {
  const int64_t n = level->n > 0;
  WEFT_TRY(enter(work, level, n, level->previous, work->sums));
  WEFT_TRY(leave(work, level, n, level->previous, work->sums, level->product));
  return weft_convert(work->context, floats(level->single->iterate.x, n), weft_device_span(level->product, n));
}

weft_status weft_single_prepare(weft_work *work, const weft_level *level, bool *usable) {
  weft_single_level *const single = level->single;
  *usable = single && single->version == weft_map_version(level->map);
  if (!*usable) return WEFT_OK;
  void **const vectors[] = {&single->iterate.defect, &single->iterate.x, &single->iterate.step};
  for (int i = 0; i < 3; i++) WEFT_TRY(need_floats(work, level->n, vectors[i]));
  WEFT_TRY(check_range(work, level, usable));
  if (!*usable) return WEFT_OK;
  WEFT_TRY(need_floats(work, single->below, &single->coarse));
  WEFT_TRY(weft_round_to_floats(work, level->n, level->weights, &single->iterate.weights));
  WEFT_TRY(weft_operator_prepare(single->op, WEFT_ADD));
  WEFT_TRY(weft_operator_prepare(single->prolongation, WEFT_TRANSPOSE));
  WEFT_TRY(weft_operator_prepare(single->prolongation, 0));
  WEFT_TRY(rehearse(work, level));
  return level->smoother && level->smoother->prepare_single ? level->smoother->prepare_single(work, level) : WEFT_OK;
}

weft_status weft_single_enter_cycle(const weft_work *work, const weft_level *level, const double *r, double *square) {
  WEFT_TRY(weft_work_queue_dot(work, level->n, r, r, square));
  return enter(work, level, level->n, r, square);
}

weft_status weft_single_leave_cycle(const weft_work *work, const weft_level *level, const double *r,
                                    const double *square, double *z, bool *sound) {
  double energies[2];
  WEFT_TRY(leave(work, level, level->n, r, square, z));
  WEFT_TRY(weft_work_read(work, work->sums, 2, energies));
  *sound = isfinite(energies[0]) && energies[1] <= most_diagonal_energy * energies[0];
  return WEFT_OK;
}

weft_status weft_single_restrict(const weft_work *work, const weft_level *level, bool next_single) {
  const weft_single_level *const single = level->single;
  const weft_span below = floats(next_single ? level[1].single->iterate.defect : single->coarse, single->below);
  WEFT_TRY(weft_operator_apply(single->prolongation, WEFT_TRANSPOSE, floats(single->iterate.defect, level->n), below));
  return next_single ? WEFT_OK : weft_convert(work->context, below, weft_device_span(level[1].product, single->below));
}

weft_status weft_single_prolong(const weft_work *work, const weft_level *level, bool next_single) {
  const weft_single_level *const single = level->single;
  const weft_span below = floats(next_single ? level[1].single->iterate.x : single->coarse, single->below);
  if (!next_single) WEFT_TRY(weft_convert(work->context, weft_device_span(level[1].x, single->below), below));
  return weft_operator_apply(single->prolongation, 0, below, floats(single->iterate.step, level->n));
}
