#include "coarse.h"

#include "core/context.h"
#include "hiptmair.h"
#include "inverses.h"
#include "kernels/algebra/sparse.h"
#include "kernels/algebra/vector.h"

enum { RZ, OTHER_RZ, PQ, TOTAL, SCALARS = TOTAL + 2 };
enum { USUAL_STEPS = 3, MOST_STEPS = 40 };

static const double wanted_fall = 3e-3;  // of r . z, which is about the error's energy
static const double least_energy = 1e-3; // of what an inverse claims for its answer

void weft_coarse_clear(weft_coarse *coarse) {
  weft_work_end(&coarse->work, WEFT_OK);
  *coarse = (weft_coarse){.choice = coarse->choice,
                          .stands_alone = coarse->stands_alone,
                          .dimension = coarse->dimension,
                          .positions = coarse->positions};
}

static weft_status step(const weft_coarse *c, int turn, double sign, int above, int below, const double *x, double *y) {
  return WEFT_LAUNCH(c->work.context, weft_sparse_step, c->n, turn, sign, c->scalars + above, c->scalars + below, x, y);
}

// Step k of conjugate gradients, whose r . z goes to RZ and OTHER_RZ in turn.
static weft_status iterate(const weft_coarse *c, int k) {
  const int rz = RZ + k % 2, old_rz = RZ + (k + 1) % 2;
  double *const z = k ? c->z : c->p, *const q = c->z;
  if (!k) WEFT_TRY(weft_fill(c->work.context, weft_device_span(c->x, c->n), 0));
  WEFT_TRY(weft_map_run(c->inverse, 0, c->r, z));
  WEFT_TRY(weft_work_queue_dot(&c->work, c->n, c->r, z, c->scalars + rz));
  if (k) WEFT_TRY(step(c, 1, 1, rz, old_rz, z, c->p));
  WEFT_TRY(weft_map_run(c->product, 0, c->p, q));
  WEFT_TRY(weft_work_queue_dot(&c->work, c->n, c->p, q, c->scalars + PQ));
  WEFT_TRY(step(c, 0, 1, rz, PQ, c->p, c->x));
  return step(c, 0, -1, rz, PQ, q, c->r);
}

static weft_status reorder(const weft_coarse *c, const int32_t *places, const double *from, double *to) {
  if (c->singular) WEFT_TRY(WEFT_LAUNCH(c->work.context, weft_vector_sum, c->n, from, c->scalars + TOTAL));
  return weft_work_pick(&c->work, c->n, places, c->singular ? c->scalars + TOTAL : NULL, from, to);
}

weft_status weft_coarse_solve(const weft_coarse *coarse, bool linear, const double *b, double *x) {
  const int steps = linear ? 0 : coarse->steps;
  WEFT_TRY(reorder(coarse, coarse->inward, b, coarse->r));
  if (!steps) WEFT_TRY(weft_map_run(coarse->inverse, 0, coarse->r, coarse->x));
  for (int k = 0; k < steps; k++) WEFT_TRY(iterate(coarse, k));
  return reorder(coarse, coarse->outward, coarse->x, x);
}

// Finds on noise how many steps a solve needs, so that no solve has to look.
static weft_status count_steps(weft_coarse *c, const weft_level *level) {
  double first = 0;
  WEFT_TRY(weft_work_vector(&c->work, c->n, &c->z));
  WEFT_TRY(weft_work_vector(&c->work, c->n, &c->p));
  WEFT_TRY(WEFT_LAUNCH(c->work.context, weft_vector_noise, c->n, 0, level->weights, 0, level->b));
  WEFT_TRY(reorder(c, c->inward, level->b, c->r));
  for (c->steps = 0; c->steps < MOST_STEPS; c->steps++) {
    double seen[PQ + 1];
    WEFT_TRY(iterate(c, c->steps));
    WEFT_TRY(weft_work_read(&c->work, c->scalars, PQ + 1, seen));
    const double rz = seen[RZ + c->steps % 2];
    if (!c->steps) first = rz;
    else if (fabs(rz) <= wanted_fall * first) break;
    if (!(rz > 0 && seen[PQ] > 0)) return weft_refuse_pivot();
  }
  return WEFT_OK;
}

// A constant for each component, and for a displacement the rotations about the first node.
static weft_status list_modes(weft_coarse *c, const weft_matrix *a, weft_modes *modes) {
  const int size = a->height, axes = c->dimension == size ? size * (size - 1) / 2 : 0, count = size + axes;
  modes->count = count;
  WEFT_TRY(WEFT_WORK_NEW(&c->work, modes->values, c->n * count));
  for (int64_t node = 0; node < a->rows; node++) {
    double *const block = modes->values + node * size * count;
    for (int i = 0; i < size; i++) block[i * count + i] = 1;
    for (int i = 0; i < axes; i++) {
      const int j = (i + 1) % size;
      block[i * count + size + i] = c->positions[j * a->rows] - c->positions[j * a->rows + node];
      block[j * count + size + i] = c->positions[i * a->rows + node] - c->positions[i * a->rows];
    }
  }
  return WEFT_OK;
}

// The multiplications that a factorisation may take: about those of a solve without it. Bending slows aggregation, so
// a system gets more. While the host factorises, a GPU stands idle.
static double find_budget(const weft_coarse *c, const weft_matrix *a, int64_t finest) {
  const double per_entry = (a->height > 1 ? 700 : 100) * fmax((double)c->steps / USUAL_STEPS, 1);
  const double budget = per_entry * (double)weft_matrix_entries(a) + 500 * (double)finest;
  if (c->choice == WEFT_COARSE_DIRECT) return INFINITY;
  return weft_is_gpu(c->work.context) ? fmin(budget, 3e8) : budget;
}

// The envelope's loops are several times as fast as CHOLMOD's, whose order saves more than that on larger levels.
static weft_status factorise(weft_coarse *c, const weft_matrix *a, double budget) {
  const double small = 1e8, slower = 4, most_saving = 20;
  weft_envelope envelope;
  WEFT_TRY(weft_measure_envelope(&c->work, a, &envelope));
  const bool dense = weft_is_gpu(c->work.context) && envelope.n <= WEFT_MOST_DENSE;
  if (!dense && envelope.cost > small && envelope.cost <= most_saving * budget)
    WEFT_TRY(weft_create_cholmod(&c->work, a, fmin(budget, envelope.cost) / slower, &c->inverse));
  if (c->inverse || envelope.cost > budget) return WEFT_OK;
  return weft_create_cholesky(&c->work, a, envelope, dense, &c->inverse);
}

static weft_status list_places(weft_coarse *c, const weft_matrix *a, const double *weights) {
  int32_t *inward = NULL, *outward = NULL;
  WEFT_TRY(WEFT_WORK_NEW(&c->work, inward, c->n));
  WEFT_TRY(WEFT_WORK_NEW(&c->work, outward, c->n));
  for (int64_t i = 0; i < c->n; i++) {
    const int64_t place = i % a->rows * a->height + i / a->rows;
    inward[place] = weights[i] != 0 ? (int32_t)i : -1;
    outward[i] = weights[i] != 0 ? (int32_t)place : -1;
  }
  WEFT_TRY(weft_work_upload(&c->work, WEFT_INT32, c->n, inward, &c->inward));
  return weft_work_upload(&c->work, WEFT_INT32, c->n, outward, &c->outward);
}

// A spring on the stiffest node makes the matrix definite, and carries nothing of a load that balances.
static void hold_one_node(const weft_matrix *a) {
  int64_t stiffest = 0;
  for (int64_t i = 1; i < a->rows; i++)
    if (weft_matrix_diagonal(a, i * a->height) > weft_matrix_diagonal(a, stiffest * a->height)) stiffest = i;
  double *const block = weft_matrix_find(a, stiffest, stiffest);
  if (block) *block *= 2;
}

static weft_status assemble(weft_coarse *c, const weft_level *level, weft_matrix *a) {
  double *weights = NULL;
  WEFT_TRY(WEFT_WORK_NEW(&c->work, weights, c->n));
  WEFT_TRY(weft_work_read(&c->work, level->weights, c->n, weights));
  WEFT_TRY(weft_matrix_assemble(&c->work, weft_map_get_operator(level->map), c->n, weights, a));
  if (c->singular) hold_one_node(a);
  WEFT_TRY(list_places(c, a, weights));
  WEFT_TRY(weft_work_vector(&c->work, c->n, &c->r));
  WEFT_TRY(weft_work_vector(&c->work, c->n, &c->x));
  WEFT_TRY(weft_work_vector(&c->work, SCALARS, &c->scalars));
  return weft_fill(c->work.context, weft_device_span(c->scalars, SCALARS), 0);
}

// Where aggregation proves slow, a factorisation may cost more.
static weft_status reconsider(weft_coarse *c, const weft_matrix *a, int64_t finest) {
  weft_map *const aggregation = c->inverse;
  c->inverse = NULL;
  WEFT_TRY(factorise(c, a, find_budget(c, a, finest)));
  if (c->inverse) c->steps = 0;
  else c->inverse = aggregation;
  return WEFT_OK;
}

static weft_status build(weft_coarse *c, const weft_level *level, int64_t finest) {
  weft_matrix a;
  weft_modes modes;
  WEFT_TRY(assemble(c, level, &a));
  if (!a.starts[a.rows]) return WEFT_OK;
  if (c->choice != WEFT_COARSE_AGGREGATION) WEFT_TRY(factorise(c, &a, find_budget(c, &a, finest)));
  if (c->inverse) return WEFT_OK;
  if (!level->hiptmair) WEFT_TRY(list_modes(c, &a, &modes));
  WEFT_TRY(weft_matrix_create_map(&c->work, &a, &c->product));
  WEFT_TRY(level->hiptmair ? weft_create_auxiliary(&c->work, &a, c->product, &level->hiptmair->complex, &c->inverse)
                           : weft_create_aggregation(&c->work, &a, c->product, modes, &c->inverse));
  if (!c->inverse || !finest) return WEFT_OK;
  WEFT_TRY(count_steps(c, level));
  return c->choice == WEFT_COARSE_AUTO && c->steps > 2 * USUAL_STEPS ? reconsider(c, &a, finest) : WEFT_OK;
}

// The mean of (A 1) / D is large where a mass term rules, or where no unknown is far from a fixed one.
static weft_status is_easy(weft_work *work, const weft_level *level, bool *easy) {
  double held = 0, count = 0;
  WEFT_TRY(weft_work_begin(work));
  WEFT_TRY(weft_work_combine(work, level->n, (weft_combination){.shift = 1, .weights = level->weights}, level->x));
  WEFT_TRY(weft_map_run(level->map, 0, level->x, level->product));
  WEFT_TRY(weft_work_dot(work, level->n, level->weights, level->product, &held));
  WEFT_TRY(weft_work_dot(work, level->n, level->x, level->x, &count));
  *easy = held > 0.03 * count;
  return WEFT_OK;
}

// The set-up runs on the host, and a GPU takes many Jacobi iterations in that time.
static weft_status pays(weft_coarse *c, const weft_level *level, int64_t finest, bool *worthwhile) {
  const int64_t most_on_gpu = finest ? 1 << 17 : 1 << 12;
  bool easy = false;
  if (!finest) WEFT_TRY(is_easy(&c->work, level, &easy));
  *worthwhile = !easy && (!weft_is_gpu(c->work.context) || c->n <= most_on_gpu);
  return WEFT_OK;
}

// A job that fills the cache, or that looks for kernels ahead of a solve, must meet those of any size of mesh.
static bool looks_for_kernels(weft_context *context) {
  return weft_context_precompiles(context) || weft_device_get_properties(context->device)->dry_run;
}

static weft_status rehearse(weft_coarse *c, const weft_level *level) {
  weft_context *const context = c->work.context;
  const int64_t *const starts = NULL;
  const int32_t *const indices = NULL;
  double *const v = level->x;
  if (level->hiptmair) WEFT_TRY(weft_rehearse_auxiliary(context, &level->hiptmair->complex));
  WEFT_TRY(WEFT_LAUNCH(context, weft_sparse_apply, 0, 1, 1, 1, starts, indices, v, 0, v, v));
  WEFT_TRY(WEFT_LAUNCH(context, weft_sparse_step, 0, 0, 1.0, v, v, v, v));
  WEFT_TRY(WEFT_LAUNCH(context, weft_envelope_invert, 0, starts, v, v));
  WEFT_TRY(WEFT_LAUNCH(context, weft_triangle_parts, 0, 0, v, v, v));
  WEFT_TRY(WEFT_LAUNCH(context, weft_triangle_sum, 0, v, v));
  WEFT_TRY(weft_work_pick(&c->work, 0, indices, NULL, v, v));
  WEFT_TRY(WEFT_LAUNCH(context, weft_vector_even_noise, 0, v, v));
  return WEFT_LAUNCH(context, weft_vector_noise, 0, 0, v, 0, v);
}

static weft_matrix_size begin(weft_coarse *c, const weft_level *level, bool singular) {
  weft_coarse_clear(c);
  c->work.context = level->map->work.context;
  c->n = level->n;
  c->singular = singular;
  return weft_measure_assembly(weft_map_get_operator(level->map), level->n);
}

// Rounding in a stiff region can leave a singular matrix a pivot that looks sound in a soft one. The inverse then
// answers noise with a huge x, in which the operator finds next to none of the energy x . b.
static weft_status try_inverse(weft_work *scratch, const weft_coarse *c, const weft_level *level) {
  double *noise = NULL, *b = NULL, *x = NULL, claimed = 0, energy = 0;
  WEFT_TRY(weft_work_begin(scratch));
  WEFT_TRY(WEFT_WORK_NEW(scratch, noise, c->n));
  WEFT_TRY(weft_work_read(scratch, level->weights, c->n, noise));
  for (int64_t i = 0; i < c->n; i++) noise[i] = noise[i] > 0 ? weft_noise(i) / sqrt(noise[i]) : 0;
  WEFT_TRY(weft_work_borrow(scratch, weft_host_span(noise, c->n), c->n, "the noise", &b));
  WEFT_TRY(weft_work_vector(scratch, c->n, &x));
  WEFT_TRY(weft_coarse_solve(c, true, b, x));
  WEFT_TRY(weft_work_dot(scratch, c->n, x, b, &claimed));
  WEFT_TRY(weft_map_run(level->map, 0, x, b));
  WEFT_TRY(weft_work_dot(scratch, c->n, x, b, &energy));
  return claimed > 0 && energy > least_energy * claimed ? WEFT_OK : weft_refuse_pivot();
}

// Iterations need no matrix, nor its kernel, and the solve that they serve can tell what is wrong with one.
static weft_status end(weft_coarse *c, const weft_level *level, weft_status status) {
  weft_work scratch = {.context = c->work.context};
  if (!status && c->inverse) status = weft_work_end(&scratch, try_inverse(&scratch, c, level));
  if (status || !c->inverse) weft_coarse_clear(c);
  return status == WEFT_ERROR_CONVERGENCE || status == WEFT_ERROR_UNSUPPORTED || status == WEFT_ERROR_COMPILE ? WEFT_OK
                                                                                                              : status;
}

weft_status weft_coarse_prepare(weft_coarse *coarse, const weft_level *level, int64_t finest, bool singular) {
  const int most_nodes = 8; // aggregation suits the lowest order
  const weft_matrix_size size = begin(coarse, level, singular);
  const bool precompiles = looks_for_kernels(coarse->work.context),
             chooses = coarse->choice == WEFT_COARSE_AUTO && !level->hiptmair;
  bool worthwhile = true;
  if (coarse->choice == WEFT_COARSE_ITERATIVE || !size.components || (chooses && size.nodes > most_nodes))
    return WEFT_OK;
  if (chooses) WEFT_TRY(pays(coarse, level, finest, &worthwhile));
  if (precompiles) WEFT_TRY(rehearse(coarse, level));
  return end(coarse, level, worthwhile || precompiles ? build(coarse, level, finest) : WEFT_OK);
}

weft_status weft_coarse_factorise(weft_coarse *coarse, const weft_level *level, double budget, bool singular) {
  const double most_terms = 1 << 23, least_cost_per_term = 200;
  const weft_matrix_size size = begin(coarse, level, singular);
  weft_matrix a;
  if (!size.components || size.terms > most_terms || size.terms * least_cost_per_term > budget) return WEFT_OK;
  const weft_status status = assemble(coarse, level, &a);
  return end(coarse, level, status ? status : factorise(coarse, &a, budget));
}
