// Aggregation needs a matrix whose softest vectors are locally constant, and one of H(curl) or H(div) has far more. But
// such a field is the sum of a rough part, a potential's derivative and a continuous field. So this cycle smooths, and
// corrects in the potentials and in each component of the continuous fields, which aggregation does suit.
#include "hiptmair.h"
#include "inverses.h"
#include "subspaces.h"

#include <math.h>

static const double negligible = 1e-10; // of a derivative's entries, which are about 1, and of a direction's length

typedef struct {
  int64_t count, *rows, *columns;
  double *values;
} triples;

static weft_status list_triples(weft_work *scratch, weft_operator *op, triples *t) {
  WEFT_TRY(weft_operator_coo_count(op, &t->count));
  WEFT_TRY(WEFT_WORK_NEW(scratch, t->rows, t->count));
  WEFT_TRY(WEFT_WORK_NEW(scratch, t->columns, t->count));
  WEFT_TRY(WEFT_WORK_NEW(scratch, t->values, t->count));
  WEFT_TRY(weft_operator_coo_pattern(op, weft_int64_span(t->rows, t->count, WEFT_MEMORY_HOST),
                                     weft_int64_span(t->columns, t->count, WEFT_MEMORY_HOST)));
  return weft_operator_coo_values(op, weft_host_span(t->values, t->count));
}

static weft_status assemble_derivative(weft_work *scratch, weft_work *work, weft_operator *op, weft_matrix *g) {
  triples t;
  int64_t kept = 0;
  *g = (weft_matrix){.height = 1, .width = 1};
  WEFT_TRY(weft_operator_get_sizes(op, &g->rows, &g->columns));
  WEFT_TRY(list_triples(scratch, op, &t));
  for (int64_t k = 0; k < t.count; k++) {
    if (t.columns[k] < 0 || fabs(t.values[k]) < negligible) t.rows[k] = -1;
    kept += t.rows[k] >= 0;
  }
  WEFT_TRY(weft_matrix_allocate(work, kept, g));
  for (int64_t k = 0; k < t.count; k++) g->starts[t.rows[k] + 2] += t.rows[k] >= 0;
  for (int64_t i = 0; i < g->rows; i++) g->starts[i + 2] += g->starts[i + 1];
  for (int64_t k = 0; k < t.count; k++) {
    if (t.rows[k] < 0) continue;
    const int64_t place = g->starts[t.rows[k] + 1]++;
    g->indices[place] = (int32_t)t.columns[k];
    g->values[place] = t.values[k];
  }
  return WEFT_OK;
}

// What the cycle needs of one space.
typedef struct {
  int dimension;
  const double *directions;
  weft_matrix derivative;
  weft_matrix vertices; // the pattern of those at each unknown's edge or face
} topology;

// The derivative of the potentials that reach no fixed unknown.
static weft_status embed_potentials(weft_work *work, const weft_matrix *a, const weft_matrix *g, weft_matrix *p) {
  bool *is_fixed = NULL;
  int64_t next = 0;
  *p = *g;
  WEFT_TRY(WEFT_WORK_NEW(work, is_fixed, g->columns));
  WEFT_TRY(weft_matrix_allocate(work, g->starts[g->rows], p));
  for (int64_t row = 0; row < g->rows; row++)
    if (weft_matrix_diagonal(a, row) == 0)
      for (int64_t k = g->starts[row]; k < g->starts[row + 1]; k++) is_fixed[g->indices[k]] = true;
  for (int64_t row = 0; row < g->rows; p->starts[++row] = next)
    for (int64_t k = g->starts[row]; k < g->starts[row + 1]; k++) {
      if (is_fixed[g->indices[k]]) continue;
      p->indices[next] = g->indices[k];
      p->values[next++] = g->values[k];
    }
  return WEFT_OK;
}

// Interpolates a field along one axis that is given at the vertices.
static weft_status embed_component(weft_work *work, const weft_matrix *a, const topology *t, int axis, weft_matrix *p) {
  const weft_matrix *const v = &t->vertices;
  int64_t next = 0;
  *p = *v;
  WEFT_TRY(weft_matrix_allocate(work, v->starts[v->rows], p));
  for (int64_t row = 0; row < v->rows; p->starts[++row] = next) {
    const double along = t->directions[axis * v->rows + row];
    double length = 0;
    for (int d = 0; d < t->dimension; d++) length += fabs(t->directions[d * v->rows + row]);
    if (weft_matrix_diagonal(a, row) == 0 || fabs(along) <= negligible * length) continue;
    for (int64_t k = v->starts[row]; k < v->starts[row + 1]; k++) {
      p->indices[next] = v->indices[k];
      p->values[next++] = along / (double)(v->starts[row + 1] - v->starts[row]);
    }
  }
  return WEFT_OK;
}

// The projection may be singular, and is mere rounding where large terms cancel.
static void make_definite(const weft_matrix *r, const weft_matrix *a, const weft_matrix *projected) {
  for (int64_t row = 0; row < r->rows; row++) {
    double *const entry = weft_matrix_find(projected, row, row), terms = 0;
    for (int64_t k = r->starts[row]; k < r->starts[row + 1]; k++)
      terms += r->values[k] * r->values[k] * weft_matrix_diagonal(a, r->indices[k]);
    if (entry) *entry += 1e-10 * fabs(*entry) + 1e-14 * terms;
  }
}

static weft_status invert_scalar(weft_work *work, const weft_matrix *a, weft_map **inverse) {
  const double small = 1e6; // multiplications
  weft_envelope envelope;
  weft_modes constants = {.count = 1};
  weft_map *product = NULL;
  WEFT_TRY(weft_measure_envelope(work, a, &envelope));
  if (envelope.cost <= small) WEFT_TRY(weft_create_cholesky(work, a, envelope, weft_is_gpu(work->context), inverse));
  if (*inverse) return WEFT_OK;
  WEFT_TRY(WEFT_WORK_NEW(work, constants.values, a->rows));
  for (int64_t i = 0; i < a->rows; i++) constants.values[i] = 1;
  WEFT_TRY(weft_matrix_create_map(work, a, &product));
  return weft_create_aggregation(work, a, product, constants, inverse);
}

static weft_status create_cycle(weft_work *work, const weft_matrix *a, weft_map *product, const topology *t,
                                bool has_potentials, weft_map **inverse);

// Its unknowns are those of `inner`, or else are at the vertices. One on which aggregation finds nothing to coarsen is
// left to the smoother.
static weft_status add_subspace(weft_work *work, const weft_matrix *a, const weft_matrix *p, const topology *inner,
                                weft_subspace_cycle *own) { // NOLINT(misc-no-recursion)
  weft_matrix r, projected;
  weft_map *product = NULL, *inverse = NULL;
  if (!p->starts[p->rows]) return WEFT_OK;
  WEFT_TRY(weft_matrix_transpose(work, p, &r));
  WEFT_TRY(weft_matrix_project(work, &r, a, p, &projected));
  make_definite(&r, a, &projected);
  if (inner) WEFT_TRY(weft_matrix_create_map(work, &projected, &product));
  WEFT_TRY(inner ? create_cycle(work, &projected, product, inner, false, &inverse)
                 : invert_scalar(work, &projected, &inverse));
  return inverse ? weft_subspace_cycle_add(work, own, p, &r, inverse) : WEFT_OK;
}

// The potentials' topology follows `t`, and has no directions if they are in H1. A matrix that is itself on potentials
// takes theirs to 0.
static weft_status create_cycle(weft_work *work, const weft_matrix *a, weft_map *product, const topology *t,
                                bool has_potentials, weft_map **inverse) { // NOLINT(misc-no-recursion)
  weft_subspace_cycle *own = NULL;
  weft_matrix p;
  WEFT_TRY(weft_subspace_cycle_create(work, a, product, &own));
  if (has_potentials) {
    WEFT_TRY(embed_potentials(work, a, &t->derivative, &p));
    WEFT_TRY(add_subspace(work, a, &p, t[1].directions ? t + 1 : NULL, own));
  }
  for (int axis = 0; axis < t->dimension; axis++) {
    WEFT_TRY(embed_component(work, a, t, axis, &p));
    WEFT_TRY(add_subspace(work, a, &p, NULL, own));
  }
  *inverse = own->count ? &own->map : NULL;
  return WEFT_OK;
}

static weft_status find_topologies(weft_work *work, const weft_complex *complex, topology t[2]) {
  weft_work scratch = {.context = work->context};
  for (int i = 0; i < complex->count; i++) {
    t[i] = (topology){.dimension = complex->dimension, .directions = complex->spaces[i].directions};
    WEFT_TRY(
        weft_work_end(&scratch, assemble_derivative(&scratch, work, complex->spaces[i].derivative, &t[i].derivative)));
    t[i].vertices = t[i].derivative;
  }
  return complex->count > 1 ? weft_matrix_multiply(work, &t[0].derivative, &t[1].derivative, &t[0].vertices) : WEFT_OK;
}

weft_status weft_create_auxiliary(weft_work *work, const weft_matrix *a, weft_map *product, const weft_complex *complex,
                                  weft_map **inverse) {
  topology t[2] = {{0}};
  *inverse = NULL;
  if (complex->count < 1) return WEFT_OK;
  WEFT_TRY(find_topologies(work, complex, t));
  return create_cycle(work, a, product, t, true, inverse);
}

weft_status weft_rehearse_auxiliary(weft_context *context, const weft_complex *complex) {
  weft_work work = {.context = context};
  for (int i = 0; i < complex->count; i++)
    WEFT_TRY(weft_work_end(&work, list_triples(&work, complex->spaces[i].derivative, &(triples){0})));
  return WEFT_OK;
}
