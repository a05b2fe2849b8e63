// The inverse of a mass matrix M = B^T D B whose cells share no unknowns.
//
// With the reference cell's weights W and mass R, P = T^T D^-1 T for T = W B R^-1 is that inverse if B is square, or if
// D / W is constant in each cell. Otherwise Kantorovich's inequality bounds the eigenvalues of P M, so Chebyshev's
// iteration reaches rounding in a number of steps that is known beforehand.
#include "chebyshev.h"

#include "core/context.h"
#include "core/form/form.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <weft/faces.h>

enum { MAX_STEPS = 1000 };

typedef struct {
  weft_map map; // its part is M
  weft_operator *near_inverse;
  weft_point_data **reciprocals; // of each term's D
  int64_t version;               // of M, when those were taken
  double spread;                 // the eigenvalues of P M lie between 1 and 1 + spread
  int steps;
  double *residual, *direction, *product;
} inverse_mass;

static weft_operator *mass_of(const inverse_mass *inverse) { return weft_map_get_operator(inverse->map.parts[0]); }

// Replaces each row of B by R^-1 times it, with R = L L^T.
static weft_status solve_rows(int nodes, int points, long double *R, long double *rows) {
  for (int64_t i = 0; i < nodes; i++) {
    for (int64_t j = 0; j <= i; j++) {
      long double entry = R[i * nodes + j];
      for (int64_t k = 0; k < j; k++) entry -= R[i * nodes + k] * R[j * nodes + k];
      WEFT_REQUIRE(j < i || entry > 1e-12L * R[i * nodes + i],
                   "the mass matrix is singular: its rule has too few points for the basis");
      R[i * nodes + j] = j < i ? entry / R[j * nodes + j] : sqrtl(entry);
    }
  }
  for (long double *row = rows; row < rows + (int64_t)points * nodes; row += nodes) {
    for (int64_t i = 0; i < nodes; i++) {
      for (int64_t k = 0; k < i; k++) row[i] -= R[i * nodes + k] * row[k];
      row[i] /= R[i * nodes + i];
    }
    for (int64_t i = nodes - 1; i >= 0; i--) {
      for (int64_t k = i + 1; k < nodes; k++) row[i] -= R[k * nodes + i] * row[k];
      row[i] /= R[i * nodes + i];
    }
  }
  return WEFT_OK;
}

static weft_status create_dual_basis(weft_work *work, const weft_basis *basis, weft_basis **dual) {
  const int nodes = basis->table_nodes, points = basis->table_points;
  long double *R = NULL, *rows = NULL;
  double *T = NULL;
  WEFT_TRY(WEFT_WORK_NEW(work, R, (int64_t)nodes * nodes));
  WEFT_TRY(WEFT_WORK_NEW(work, rows, (int64_t)points * nodes));
  WEFT_TRY(WEFT_WORK_NEW(work, T, (int64_t)points * nodes));
  for (int64_t q = 0; q < points; q++) {
    for (int64_t i = 0; i < nodes; i++) {
      rows[q * nodes + i] = (long double)basis->weights[q] * basis->values[q * nodes + i];
      for (int64_t j = 0; j <= i; j++) R[i * nodes + j] += rows[q * nodes + i] * basis->values[q * nodes + j];
    }
  }
  WEFT_TRY(solve_rows(nodes, points, R, rows));
  for (int i = 0; i < points * nodes; i++) T[i] = (double)rows[i];
  WEFT_TRY((basis->pencils.tensor ? weft_basis_create_tensor : weft_basis_create_dense)(
      work->context, basis->dimension, nodes, points, T, NULL, NULL, dual));
  return weft_work_hold(work, *dual);
}

static weft_status create_term(weft_work *work, weft_operator *mass, weft_point_data **reciprocals, weft_work *owner,
                               weft_operator **op) {
  const weft_form *const form = mass->form;
  weft_basis *dual = NULL;
  WEFT_TRY(create_dual_basis(work, form->trial.basis, &dual));
  WEFT_TRY(weft_point_data_create(dual, form->trial.restriction->elements, 1, reciprocals));
  WEFT_TRY(weft_work_hold(owner, *reciprocals));
  WEFT_TRY(weft_operator_create_from_code(work->context, &form->apply_code, op));
  WEFT_TRY(weft_work_hold(work, *op));
  (*op)->componentwise = (*op)->symmetric = true;
  WEFT_TRY(weft_operator_add_input(*op, "u", form->trial.restriction, dual, WEFT_VALUE));
  WEFT_TRY(weft_operator_add_input_data(*op, "reciprocals", *reciprocals));
  return weft_operator_add_output(*op, "v", form->trial.restriction, dual, WEFT_VALUE);
}

static weft_status check_term(const weft_operator *term, unsigned char *named, int64_t *count) {
  const weft_form *const form = term->form;
  WEFT_REQUIRE(form && strcmp(form->recipe.name, "mass") == 0 && form->trial.basis,
               "an inverse mass needs one-call mass operators on cells");
  const weft_restriction *const r = form->trial.restriction;
  if (!form->componentwise || r->signs || !form->trial.basis->weights)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED,
                     "an inverse mass needs a plain scalar basis with weights, as of WEFT_L2, and no Piola map");
  for (int64_t e = 0; e < r->elements; e++) {
    for (int n = 0; n < r->nodes; n++) {
      const int64_t entry = weft_restriction_entry(r, e, n);
      for (int c = 0; c < r->components; c++, ++*count)
        WEFT_REQUIRE(entry >= 0 && !named[entry + c * r->component_stride]++,
                     "an inverse mass needs an unknown of its own for each node of each cell, as in an L2 space");
    }
  }
  return WEFT_OK;
}

static weft_status create_near_inverse(weft_work *work, inverse_mass *inverse) {
  weft_operator *const mass = mass_of(inverse), **terms = NULL;
  weft_work *const owner = &inverse->map.work;
  const int count = weft_term_count(mass);
  unsigned char *named = NULL;
  int64_t unknowns = 0;
  WEFT_TRY(weft_map_require_square(inverse->map.parts[0], "an inverse mass"));
  WEFT_TRY(WEFT_WORK_NEW(work, named, inverse->map.rows));
  for (int t = 0; t < count; t++) WEFT_TRY(check_term(weft_term(mass, t), named, &unknowns));
  WEFT_REQUIRE(unknowns == inverse->map.rows, "the mass matrix is singular: some unknowns belong to none of its cells");
  WEFT_TRY(WEFT_WORK_NEW(work, terms, count));
  WEFT_TRY(WEFT_WORK_NEW(owner, inverse->reciprocals, count));
  for (int t = 0; t < count; t++)
    WEFT_TRY(create_term(work, weft_term(mass, t), &inverse->reciprocals[t], owner, &terms[t]));
  WEFT_TRY(weft_operator_create_sum(count, terms, &inverse->near_inverse));
  return weft_work_hold(owner, inverse->near_inverse);
}

static weft_status invert_factors(weft_work *work, weft_operator *mass, weft_point_data *reciprocals, double *spread) {
  const weft_basis *const basis = mass->form->trial.basis;
  const int points = basis->pencils.points;
  const int64_t length = reciprocals->elements * points;
  weft_point_data *factors = NULL;
  double *D = NULL, *weights = NULL;
  WEFT_TRY(WEFT_WORK_NEW(work, D, length));
  WEFT_TRY(WEFT_WORK_NEW(work, weights, points));
  WEFT_TRY(weft_operator_get_factors(mass, &factors));
  WEFT_TRY(weft_point_data_export(factors, WEFT_BY_ELEMENT, weft_host_span(D, length)));
  for (int q = 0; q < points; q++) weights[q] = weft_basis_weight(basis, q);
  // A dry run has no values, and must meet the kernels of any.
  const bool is_dry = weft_device_get_properties(work->context->device)->dry_run;
  if (is_dry && points > basis->nodes) *spread = 1e-6;
  for (double *cell = D; cell < D + length && !is_dry; cell += points) {
    double low = INFINITY, high = 0;
    for (int q = 0; q < points; q++) {
      WEFT_REQUIRE(cell[q] > 0 && weights[q] > 0 && isfinite(cell[q]),
                   "an inverse mass needs positive weights, measures and coefficients");
      low = fmin(low, cell[q] / weights[q]), high = fmax(high, cell[q] / weights[q]);
      cell[q] = 1 / cell[q];
    }
    if (points > basis->nodes) *spread = fmax(*spread, (high - low) / high * (high - low) / low / 4);
  }
  return weft_point_data_import(reciprocals, WEFT_BY_ELEMENT, weft_host_span(D, length));
}

static weft_status follow_mass(inverse_mass *inverse) {
  weft_map *const map = &inverse->map;
  weft_work work = {.context = map->work.context};
  const int64_t version = weft_map_version(map);
  if (version == inverse->version) return WEFT_OK;
  inverse->spread = 0;
  for (int t = 0; t < weft_term_count(mass_of(inverse)); t++)
    WEFT_TRY(weft_work_end(
        &work, invert_factors(&work, weft_term(mass_of(inverse), t), inverse->reciprocals[t], &inverse->spread)));
  // Each step shrinks the error by this much.
  const double root = sqrt(1 + inverse->spread), rate = inverse->spread / ((root + 1) * (root + 1));
  const double steps = rate < DBL_EPSILON / 4 ? 1 : ceil(log(DBL_EPSILON / 4) / log(rate));
  if (!(steps >= 1 && steps <= MAX_STEPS))
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED,
                     "the mass varies too much within a cell for an inverse mass; use a solver");
  inverse->steps = (int)steps;
  double **const vectors[] = {&inverse->residual, &inverse->direction, &inverse->product};
  for (int v = 0; v < 3 && steps > 1; v++) WEFT_TRY(weft_work_need(&map->work, map->rows, vectors[v]));
  inverse->version = version;
  return WEFT_OK;
}

static weft_status precondition(const inverse_mass *inverse, const double *from, double *to) {
  const int64_t n = inverse->map.rows;
  return weft_operator_apply(inverse->near_inverse, 0, weft_device_span(from, n), weft_device_span(to, n));
}

static weft_status iterate(const inverse_mass *inverse, const double *b, double *x) {
  const weft_work *const work = &inverse->map.work;
  const int64_t n = inverse->map.rows;
  double *const r = inverse->residual, *const d = inverse->direction, *const t = inverse->product;
  weft_recurrence c = weft_start_recurrence((weft_interval){1, 1 + inverse->spread});
  for (int k = 0; k < inverse->steps; k++, weft_advance_recurrence(&c)) {
    if (k) WEFT_TRY(weft_map_run(inverse->map.parts[0], 0, d, t));
    if (k) WEFT_TRY(weft_work_combine(work, n, (weft_combination){.a = 1, .x = k > 1 ? r : b, .b = -1, .y = t}, r));
    WEFT_TRY(precondition(inverse, k ? r : b, t));
    WEFT_TRY(
        weft_work_combine(work, n, (weft_combination){.a = c.factor, .x = t, .b = c.momentum, .y = k ? d : NULL}, d));
    WEFT_TRY(weft_work_combine(work, n, (weft_combination){.a = 1, .x = d, .b = 1, .y = k ? x : NULL}, x));
  }
  return WEFT_OK;
}

static weft_status apply_inverse(weft_map *map, int flags, weft_span x, weft_span y) {
  inverse_mass *const inverse = (inverse_mass *)map;
  (void)flags; // it is its own transpose
  WEFT_TRY(follow_mass(inverse));
  return inverse->steps == 1 ? precondition(inverse, x.data, y.data) : iterate(inverse, x.data, y.data);
}

static weft_status prepare_inverse(weft_map *map, int flags) {
  inverse_mass *const inverse = (inverse_mass *)map;
  (void)flags;
  WEFT_TRY(follow_mass(inverse));
  if (inverse->steps > 1) WEFT_TRY(weft_map_prepare(map->parts[0], 0));
  return weft_operator_prepare(inverse->near_inverse, 0);
}

static weft_status start(inverse_mass *inverse) {
  weft_work work = {.context = inverse->map.work.context};
  inverse->map.rows = inverse->map.columns = inverse->map.parts[0]->rows;
  inverse->version = -1;
  WEFT_TRY(weft_add_algebra(work.context));
  WEFT_TRY(weft_work_end(&work, create_near_inverse(&work, inverse)));
  return follow_mass(inverse);
}

weft_status weft_map_create_inverse_mass(weft_operator *mass, weft_map **map) {
  static const weft_map_kind kind = {
      .name = "an inverse mass", .flags = WEFT_TRANSPOSE, .apply = apply_inverse, .prepare = prepare_inverse};
  weft_map *part = NULL;
  WEFT_TRY(weft_map_begin(map));
  WEFT_TRY(weft_map_create_operator(mass, &part));
  weft_status status = weft_map_create(mass->context, &kind, sizeof(inverse_mass), 1, &part, map);
  weft_release(part);
  if (status == WEFT_OK) status = start((inverse_mass *)*map);
  return weft_map_finish(map, status);
}
