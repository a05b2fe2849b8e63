// Domains, and integrals over them.
#include "domain.h"

#include "kernels/sample.h"
#include <string.h>

static void clear_domain(void *handle) {
  weft_domain *domain = handle;
  for (int i = 0; i < WEFT_DOMAIN_BLOCKS; i++) {
    weft_release(domain->blocks[i].restriction);
    weft_release(domain->blocks[i].basis);
    weft_release(domain->blocks[i].geometry);
  }
  weft_release(domain->region);
  weft_release(domain->space);
}

static int points_on(weft_shape shape, weft_rules rules) {
  if (shape == WEFT_PRISM) return rules.prism;
  return shape == WEFT_TRIANGLE || shape == WEFT_TETRAHEDRON ? rules.simplex : rules.tensor;
}

static weft_status build_domain(weft_domain *domain, weft_rules rules) {
  int64_t nodes = 0;
  WEFT_TRY(weft_space_get_mesh(domain->space, &domain->context, &domain->mesh, NULL));
  WEFT_TRY(weft_space_get_sizes(domain->space, NULL, &domain->components, &nodes));
  domain->length = domain->components * nodes;
  if (!domain->region) WEFT_TRY(weft_region_create(domain->mesh, WEFT_CELLS, NULL, &domain->region));
  WEFT_TRY(weft_region_get_sizes(domain->region, &domain->count, NULL));
  for (int i = 0; i < domain->count; i++) {
    weft_domain_block *block = &domain->blocks[i];
    int element_points = 0;
    WEFT_TRY(weft_region_get_block(domain->region, i, &block->shape, NULL));
    WEFT_TRY(weft_space_create_block(domain->space, domain->region, i, points_on(block->shape, rules),
                                     &block->restriction, &block->basis, &block->geometry));
    WEFT_TRY(weft_geometry_get_sizes(block->geometry, &block->sites.elements, &element_points, NULL,
                                     &block->sites.dimension));
    block->sites.points = element_points;
  }
  return WEFT_OK;
}

weft_status weft_domain_create(weft_space *space, weft_region *region, weft_rules rules, weft_domain **domain) {
  WEFT_REQUIRE_GIVEN(domain);
  *domain = NULL;
  WEFT_REQUIRE_GIVEN(space);
  weft_domain *made = weft_object_create(sizeof *made, clear_domain);
  if (!made) return WEFT_ERROR_MEMORY;
  made->space = weft_retain(space);
  made->region = weft_retain(region);
  const weft_status status = build_domain(made, rules);
  if (status) weft_release(made);
  else *domain = made;
  return status;
}

weft_status weft_domain_get_sizes(const weft_domain *domain, int *blocks, int64_t *elements) {
  WEFT_REQUIRE_GIVEN(domain);
  return weft_region_get_sizes(domain->region, blocks, elements);
}

weft_status weft_domain_get_block(const weft_domain *domain, int block, weft_restriction **restriction,
                                  weft_basis **basis, weft_geometry **geometry) {
  WEFT_REQUIRE_GIVEN(domain);
  WEFT_REQUIRE(block >= 0 && block < domain->count, "there is no block %d in a domain of %d", block, domain->count);
  if (restriction) *restriction = domain->blocks[block].restriction;
  if (basis) *basis = domain->blocks[block].basis;
  if (geometry) *geometry = domain->blocks[block].geometry;
  return WEFT_OK;
}

// Lists the cells of a region that have one shape. Without any, the count is 0.
static weft_status list_cells(weft_work *work, const weft_region *region, weft_shape shape, int64_t *count,
                              int64_t **cells) {
  int blocks = 0;
  WEFT_TRY(weft_region_get_sizes(region, &blocks, NULL));
  for (int block = 0; block < blocks; block++) {
    weft_shape found = WEFT_SEGMENT;
    WEFT_TRY(weft_region_get_block(region, block, &found, count));
    if (found != shape) continue;
    WEFT_TRY(WEFT_WORK_NEW(work, *cells, *count));
    return weft_region_get_cells(region, block, *cells);
  }
  *count = 0;
  return WEFT_OK;
}

weft_status weft_domain_check_same_cells(weft_work *work, const weft_domain *trial, const weft_domain *test) {
  bool same = trial->mesh == test->mesh && trial->count == test->count;
  for (int i = 0; same && trial->region != test->region && i < trial->count; i++) {
    int64_t count = 0, test_count = 0, *cells = NULL, *test_cells = NULL;
    WEFT_TRY(list_cells(work, trial->region, trial->blocks[i].shape, &count, &cells));
    WEFT_TRY(list_cells(work, test->region, trial->blocks[i].shape, &test_count, &test_cells));
    same = cells && test_cells && count == test_count && !memcmp(cells, test_cells, (size_t)count * sizeof *cells);
  }
  WEFT_REQUIRE(same, "the trial and test domains are not on the same region");
  return WEFT_OK;
}

// Gives each element of a block the last of the formula's groups that holds it.
static weft_status assign_pieces(weft_work *work, const weft_domain *domain, const weft_domain_block *block,
                                 const weft_formula *formula, int32_t **pieces) {
  int dimension = 0, block_dimension = 0;
  int64_t total = 0, count = 0, *cells = NULL;
  int32_t *piece_of_cell = NULL;
  WEFT_TRY(weft_mesh_get_sizes(domain->mesh, &dimension, NULL, NULL, &total, NULL, NULL));
  WEFT_TRY(weft_geometry_get_sizes(block->geometry, NULL, NULL, &block_dimension, NULL));
  WEFT_REQUIRE(block_dimension == dimension, "a formula with groups is integrated over cells only");
  WEFT_TRY(WEFT_WORK_NEW(work, piece_of_cell, total));
  for (int piece = 1; piece < formula->count; piece++) {
    weft_region *group = NULL;
    WEFT_TRY(weft_region_create(domain->mesh, WEFT_CELLS, formula->pieces[piece].group, &group));
    WEFT_TRY(weft_work_hold(work, group));
    WEFT_TRY(list_cells(work, group, block->shape, &count, &cells));
    for (int64_t i = 0; i < count; i++) piece_of_cell[cells[i]] = piece;
  }
  WEFT_TRY(list_cells(work, domain->region, block->shape, &count, &cells));
  WEFT_TRY(WEFT_WORK_NEW(work, *pieces, count));
  for (int64_t i = 0; i < count; i++) (*pieces)[i] = piece_of_cell[cells[i]];
  return WEFT_OK;
}

weft_status weft_domain_sample(weft_work *work, const weft_domain *domain, int block, const weft_formula *formula,
                               weft_sites *sites, weft_target target) {
  bool needs_positions = false;
  for (int i = 0; i < formula->count; i++) needs_positions |= !formula->pieces[i].expression.constant;
  if (needs_positions && !sites->positions) {
    const int64_t length = sites->elements * sites->dimension * sites->points;
    double *positions = NULL;
    WEFT_TRY(weft_work_vector(work, length, &positions));
    WEFT_TRY(weft_geometry_evaluate(domain->blocks[block].geometry, weft_device_span(positions, length),
                                    weft_device_span(NULL, 0)));
    sites->positions = positions;
  }
  int32_t *pieces = NULL;
  if (formula->count > 1) WEFT_TRY(assign_pieces(work, domain, &domain->blocks[block], formula, &pieces));
  return weft_sample_sites(work, formula, sites, pieces, target);
}

static weft_status evaluate_measures(weft_work *work, const weft_domain_block *block, double **measures) {
  const int64_t length = block->sites.elements * block->sites.points;
  WEFT_TRY(weft_work_begin(work));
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
  WEFT_REQUIRE_GIVEN(domain);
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
  const int64_t points = block->sites.points;
  weft_restriction *layout = NULL;
  weft_function *identity = NULL;
  WEFT_TRY(weft_restriction_create_strided(work->context, block->sites.elements, (int)points, domain->components, 1,
                                           points, domain->components * points, point_values(domain, index), &layout));
  WEFT_TRY(weft_work_hold(work, layout));
  WEFT_TRY(weft_function_create_identity(work->context, &identity));
  WEFT_TRY(weft_work_hold(work, identity));
  WEFT_TRY(weft_operator_create(identity, op));
  WEFT_TRY(weft_work_hold(work, *op));
  WEFT_TRY(weft_operator_add_input(*op, "nodes", block->restriction, block->basis, WEFT_VALUE));
  return weft_operator_add_output(*op, "points", layout, NULL, WEFT_VALUE);
}

// Gives f times the points' measures, and leaves the integral of |f - others|^2 in work->sums.
static weft_status weigh(weft_work *work, const weft_domain *domain, int block, const weft_formula *f,
                         const double *others, double **values) {
  weft_sites sites = domain->blocks[block].sites;
  const int components = domain->components;
  double *measures = NULL;
  WEFT_TRY(evaluate_measures(work, &domain->blocks[block], &measures));
  WEFT_TRY(weft_work_vector(work, point_values(domain, block), values));
  WEFT_TRY(weft_domain_sample(work, domain, block, f, &sites, (weft_target){*values, components, 0, components}));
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
  WEFT_REQUIRE_GIVEN(domain);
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
  WEFT_REQUIRE_GIVEN(domain);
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
