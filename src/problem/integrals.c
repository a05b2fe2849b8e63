// Integrals over a domain: its measure, loads and norms.
#include "domain.h"

#include "kernels/problem/sample.h"

static weft_status evaluate_measures(weft_work *work, const weft_domain_block *block, double **measures) {
  const int64_t length = block->sites.elements * block->sites.points;
  WEFT_TRY(weft_sample_begin(work));
  WEFT_TRY(weft_work_vector(work, length, measures));
  return weft_geometry_evaluate(block->geometry, weft_device_span(NULL, 0), weft_device_span(*measures, length));
}

static weft_status add_measure(weft_work *work, const weft_domain_block *block, double *total) {
  double *measures = NULL, sums[2];
  WEFT_TRY(evaluate_measures(work, block, &measures));
  WEFT_TRY(weft_work_sum(work, block->sites.elements * block->sites.points, measures, sums));
  *total += sums[0];
  return WEFT_OK;
}

weft_status weft_domain_measure(const weft_domain *domain, double *measure) {
  WEFT_TRY(weft_domain_check_current(domain));
  WEFT_REQUIRE_GIVEN(measure);
  weft_work work = {.context = domain->context};
  *measure = 0;
  for (int i = 0; i < domain->count; i++)
    WEFT_TRY(weft_work_end(&work, add_measure(&work, &domain->blocks[i], measure)));
  return WEFT_OK;
}

static int64_t point_values(const weft_domain *domain, int block) {
  return domain->blocks[block].sites.elements * domain->components * domain->blocks[block].sites.points;
}

// The operator that takes a vector of the space to [element][component][point].
static weft_status create_evaluation(weft_work *work, const weft_domain *domain, int index, weft_operator **op) {
  const weft_domain_block *block = &domain->blocks[index];
  WEFT_TRY(weft_domain_begin_evaluation(work, block, domain->components, op));
  if (domain->is_mapped)
    return weft_operator_add_input_physical(*op, "nodes", block->restriction, block->basis, WEFT_VALUE,
                                            block->geometry);
  return weft_operator_add_input(*op, "nodes", block->restriction, block->basis, WEFT_VALUE);
}

// Gives f times the points' measures, and leaves the integral of |f - others|^2 in work->sums.
static weft_status weigh(weft_work *work, const weft_domain *domain, int block, const weft_formula *f,
                         const double *others, double **values) {
  weft_sites sites = domain->blocks[block].sites;
  const int components = domain->components;
  double *measures = NULL;
  if (weft_domain_has_normal_trace(domain)) WEFT_TRY(weft_domain_check_outside(work, domain, block));
  WEFT_TRY(evaluate_measures(work, &domain->blocks[block], &measures));
  WEFT_TRY(weft_work_vector(work, point_values(domain, block), values));
  WEFT_TRY(weft_domain_sample(work, domain, block, f, &sites, (weft_target){*values, components, 0, components, 0}));
  return WEFT_LAUNCH(work->context, weft_sample_weigh, sites.elements, sites.points, components, measures, others,
                     *values, work->sums);
}

static weft_status add_load(weft_work *work, const weft_domain *domain, int block, const weft_formula *f, weft_span b) {
  weft_operator *evaluation = NULL;
  double *values = NULL;
  WEFT_TRY(weigh(work, domain, block, f, NULL, &values));
  WEFT_TRY(create_evaluation(work, domain, block, &evaluation));
  return weft_operator_apply(evaluation, WEFT_TRANSPOSE | WEFT_ADD,
                             weft_device_span(values, point_values(domain, block)), b);
}

static weft_status check_length(const weft_domain *domain, weft_span vector, const char *role) {
  WEFT_REQUIRE(vector.length == domain->length, "%s has %lld entries, but the space has %lld unknowns", role,
               (long long)vector.length, (long long)domain->length);
  return WEFT_OK;
}

weft_status weft_domain_add_load(const weft_domain *domain, const weft_formula *f, weft_span b) {
  WEFT_TRY(weft_domain_check_current(domain));
  WEFT_REQUIRE_GIVEN(f);
  WEFT_TRY(check_length(domain, b, "b"));
  weft_work work = {.context = domain->context};
  for (int i = 0; i < domain->count; i++) WEFT_TRY(weft_work_end(&work, add_load(&work, domain, i, f, b)));
  return WEFT_OK;
}

static weft_status square_distance(weft_work *work, const weft_domain *domain, int block, weft_span u,
                                   const weft_formula *f, double *square) {
  weft_operator *evaluation = NULL;
  double *at_points = NULL, *values = NULL;
  WEFT_TRY(create_evaluation(work, domain, block, &evaluation));
  WEFT_TRY(weft_work_vector(work, point_values(domain, block), &at_points));
  WEFT_TRY(weft_operator_apply(evaluation, 0, u, weft_device_span(at_points, point_values(domain, block))));
  WEFT_TRY(weigh(work, domain, block, f, at_points, &values));
  return weft_work_read(work, work->sums, 1, square);
}

weft_status weft_domain_distance(const weft_domain *domain, weft_span u, const weft_formula *f, double *norm) {
  WEFT_TRY(weft_domain_check_current(domain));
  WEFT_REQUIRE_GIVEN(f);
  WEFT_REQUIRE_GIVEN(norm);
  WEFT_TRY(check_length(domain, u, "u"));
  weft_work work = {.context = domain->context};
  double total = 0;
  for (int i = 0; i < domain->count; i++) {
    double square = 0;
    WEFT_TRY(weft_work_end(&work, square_distance(&work, domain, i, u, f, &square)));
    total += square;
  }
  *norm = sqrt(total);
  return WEFT_OK;
}
