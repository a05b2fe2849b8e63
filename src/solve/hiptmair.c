#include "hiptmair.h"

#include "core/operator/operator.h"
#include "kernels/algebra/weights.h"

static const double least_stiffness = 1e-14; // beside the diagonal

// V G' r, which stays in the potential.
static weft_status find_potential(const weft_work *work, const weft_hiptmair *own, const double *r) {
  WEFT_TRY(weft_map_run(own->derivative, WEFT_TRANSPOSE, r, own->potential));
  return weft_work_weigh(work, own->derivative->columns, false, own->weights, own->potential, own->potential);
}

// The residual at fixed unknowns reaches only potentials that are fixed as well.
static weft_status answer(const weft_work *work, const weft_level *level, bool single, weft_answer *given) {
  const weft_hiptmair *const own = level->hiptmair;
  (void)single;
  WEFT_TRY(find_potential(work, own, given->values));
  WEFT_TRY(weft_work_weigh(work, level->n, false, given->scales, given->values, own->result));
  *given = (weft_answer){own->is_free, own->result};
  return weft_map_run(own->derivative, WEFT_ADD, own->potential, own->result);
}

// A potential is fixed if its derivative reaches a fixed unknown.
static weft_status weigh(const weft_work *work, const weft_level *level) {
  const weft_hiptmair *const own = level->hiptmair;
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_vector_noise, level->n, 0, level->weights, 1, own->result));
  WEFT_TRY(weft_map_run(own->derivative, WEFT_TRANSPOSE, own->result, own->potential));
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_weights_invert, own->derivative->columns, own->diagonal, own->potential,
                       own->weights, work->sums));
  return weft_work_combine(work, level->n, (weft_combination){.shift = 1, .weights = level->weights}, own->is_free);
}

static weft_status prepare(weft_work *work, const weft_level *level) {
  WEFT_TRY(weft_map_prepare(level->hiptmair->derivative, WEFT_ADD));
  return weigh(work, level);
}

weft_status weft_hiptmair_create(weft_work *work, weft_level *level, weft_operator *derivative, weft_operator *mass,
                                 double *lacking) {
  weft_hiptmair *own = NULL;
  WEFT_TRY(WEFT_WORK_NEW(work, own, 1));
  own->smoother = (weft_smoother){.name = "hiptmair", .smoothing = {6, 0.02}, .prepare = prepare, .answer = answer};
  WEFT_TRY(weft_map_create_operator(derivative, &own->derivative));
  WEFT_TRY(weft_work_hold(work, own->derivative));
  const int64_t n = own->derivative->columns;
  double **const vectors[] = {&own->diagonal, &own->weights, &own->potential, &own->is_free, &own->result};
  for (int i = 0; i < 5; i++) WEFT_TRY(weft_work_vector(work, i < 3 ? n : level->n, vectors[i]));
  WEFT_TRY(weft_operator_diagonal_to_smooth(mass, weft_device_span(own->diagonal, n)));
  WEFT_TRY(weft_fill(work->context, weft_device_span(own->weights, n), 1));
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_weights_invert, n, own->diagonal, (const double *)NULL, own->weights,
                       work->sums));
  level->hiptmair = own;
  level->offered = &own->smoother;
  return weft_work_read(work, work->sums, 1, lacking);
}

// An unknown is the field times an edge or a face, so across a thin cell a large error would look small. The units
// leave the norm of a uniform field as it is.
weft_status weft_hiptmair_set_units(weft_work *work, const weft_level *level, int dimension, double *directions) {
  const int64_t n = level->n;
  double square = 0;
  for (int64_t i = 0; i < n; i++) {
    double own = 0;
    for (int d = 0; d < dimension; d++) own += directions[d * n + i] * directions[d * n + i];
    directions[i] = own;
    square += own / (double)n;
  }
  for (int64_t i = 0; i < n; i++) directions[i] = directions[i] > 0 ? sqrt(square / directions[i]) : 1;
  WEFT_TRY(weft_work_vector(work, n, &level->hiptmair->units));
  return weft_copy(work->context, weft_host_span(directions, n), weft_device_span(level->hiptmair->units, n));
}

static weft_status shake(const weft_work *work, int64_t n, const double *weights, double *x) {
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_vector_even_noise, n, weights, x));
  return weft_work_weigh(work, n, false, weights, x, x);
}

weft_status weft_hiptmair_excite(const weft_work *work, const weft_level *level) {
  const weft_hiptmair *const own = level->hiptmair;
  WEFT_TRY(shake(work, level->n, level->weights, own->result));
  WEFT_TRY(shake(work, own->derivative->columns, own->weights, own->potential));
  WEFT_TRY(weft_map_run(own->derivative, WEFT_ADD, own->potential, own->result));
  return weft_map_run(level->map, 0, own->result, level->b);
}

// The smoother's answer to noise lies mostly where the mass is least.
weft_status weft_hiptmair_find_stiffness(const weft_work *work, const weft_level *level, double *spare,
                                         double *stiffness) {
  const weft_hiptmair *const own = level->hiptmair;
  const weft_span field = weft_device_span(own->result, level->n), force = weft_device_span(spare, level->n);
  double size = 0, held = 0, terms = 0;
  WEFT_TRY(weigh(work, level));
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_vector_noise, level->n, 0, level->weights, 0, own->result));
  WEFT_TRY(find_potential(work, own, own->result));
  WEFT_TRY(weft_fill(work->context, field, 0));
  WEFT_TRY(weft_map_run(own->derivative, WEFT_ADD, own->potential, own->result));
  WEFT_TRY(
      weft_work_combine(work, level->n, (weft_combination){.c = 1, .weights = own->units, .f = own->result}, spare));
  WEFT_TRY(weft_norm(work->context, WEFT_NORM_2, force, &size));
  WEFT_TRY(weft_map_run(level->map, 0, own->result, spare));
  WEFT_TRY(weft_work_mask(work, level->n, level->weights, spare, spare));
  WEFT_TRY(weft_norm(work->context, WEFT_NORM_2, force, &held));
  WEFT_TRY(weft_fill(work->context, force, 0));
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_vector_add_quotient, level->n, 1.0, own->result, level->weights, spare));
  WEFT_TRY(weft_norm(work->context, WEFT_NORM_2, force, &terms));
  *stiffness = size > 0 ? held / size : 0;
  if (!(held < least_stiffness * terms)) return WEFT_OK;
  return WEFT_FAIL(
      WEFT_ERROR_CONVERGENCE,
      "the operator is too nearly singular for double precision: somewhere the reaction is lost in the "
      "rounding of the diffusion, so nothing holds a field without a curl or divergence; take a larger reaction");
}

weft_status weft_hiptmair_find_least(const weft_work *work, const weft_level *level, double *least) {
  const weft_hiptmair *const own = level->hiptmair;
  double sums[2], squares = 0;
  WEFT_TRY(weft_work_sum(work, own->derivative->columns, own->weights, sums));
  WEFT_TRY(weft_work_dot(work, own->derivative->columns, own->weights, own->weights, &squares));
  *least = squares > 0 ? sums[0] / squares : 0;
  return WEFT_OK;
}
