#include "domain.h"

#include "kernels/problem/sample.h"
#include <stdlib.h>

static void clear_domain(void *handle) {
  weft_domain *domain = handle;
  for (int i = 0; i < WEFT_PART_SHAPES; i++) {
    weft_release(domain->blocks[i].restriction);
    weft_release(domain->blocks[i].basis);
    weft_release(domain->blocks[i].geometry);
  }
  if (domain->followers) weft_follower_leave(domain->followers);
  free(domain->followers);
  weft_release(domain->lean);
  weft_release(domain->region);
  weft_release(domain->space);
}

weft_status weft_rules_choose(int order, int points, weft_rules *rules) {
  WEFT_REQUIRE_GIVEN(rules);
  WEFT_REQUIRE(order >= 0 && order < INT32_MAX - 1 && points >= 0, "there are no rules of %d points for order %d",
               points, order);
  const int others = points > order ? points : order + 1;
  *rules = (weft_rules){points ? points : order + 2, others, others};
  return WEFT_OK;
}

static int points_on(weft_shape shape, weft_rules rules) {
  if (shape >= WEFT_PRISM) return rules.prism;
  return shape == WEFT_TRIANGLE || shape == WEFT_TETRAHEDRON ? rules.simplex : rules.tensor;
}

static weft_status begin_domain(weft_domain *domain) {
  int64_t nodes = 0;
  WEFT_TRY(weft_space_get_mesh(domain->space, &domain->context, &domain->mesh, NULL));
  WEFT_TRY(weft_space_get_sizes(domain->space, NULL, &domain->components, &nodes));
  domain->length = domain->components * nodes;
  domain->is_mapped = weft_is_mapped(domain->space);
  domain->moves = domain->mesh->moves;
  WEFT_TRY(WEFT_NEW(domain->followers, 1));
  domain->followers->next = domain->followers->previous = domain->followers;
  if (!domain->region) WEFT_TRY(weft_region_create(domain->mesh, WEFT_CELLS, NULL, &domain->region));
  WEFT_TRY(weft_region_get_sizes(domain->region, &domain->count, NULL));
  domain->components = weft_domain_has_normal_trace(domain) ? 1 : weft_space_width(domain->space);
  return WEFT_OK;
}

weft_status weft_domain_begin(weft_space *space, weft_region *region, weft_domain **domain) {
  *domain = weft_object_create(sizeof **domain, clear_domain);
  if (!*domain) return WEFT_ERROR_MEMORY;
  (*domain)->space = weft_retain(space);
  (*domain)->region = weft_retain(region);
  return begin_domain(*domain);
}

static weft_status build_blocks(weft_domain *domain, weft_family family, weft_rules rules) {
  for (int i = 0; i < domain->count; i++) {
    weft_domain_block *block = &domain->blocks[i];
    int element_points = 0;
    weft_shape shape = WEFT_SEGMENT;
    WEFT_TRY(weft_region_get_block(domain->region, i, &shape, NULL));
    block->rule = (weft_rule){family, points_on(shape, rules)};
    WEFT_TRY(weft_space_create_block_at(domain->space, domain->region, i, block->rule, &block->restriction,
                                        &block->basis, &block->geometry));
    WEFT_TRY(weft_geometry_get_sizes(block->geometry, &block->sites.elements, &element_points, NULL,
                                     &block->sites.dimension));
    block->sites.points = element_points;
  }
  return WEFT_OK;
}

static weft_status create_domain(weft_space *space, weft_region *region, weft_family family, weft_rules rules,
                                 weft_domain **domain) {
  WEFT_REQUIRE(domain != NULL, "the place for the domain is NULL");
  *domain = NULL;
  WEFT_REQUIRE(space != NULL, "the domain's space is NULL");
  weft_domain *made = NULL;
  weft_status status = weft_domain_begin(space, region, &made);
  if (!status) status = build_blocks(made, family, rules);
  if (status) weft_release(made);
  else *domain = made;
  return status;
}

weft_status weft_domain_create(weft_space *space, weft_region *region, weft_rules rules, weft_domain **domain) {
  return create_domain(space, region, WEFT_GAUSS, rules, domain);
}

weft_status weft_domain_create_lobatto(weft_space *space, weft_region *region, int points, weft_domain **domain) {
  return create_domain(space, region, WEFT_LOBATTO, (weft_rules){points, points, points}, domain);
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

weft_status weft_domain_check_current(const weft_domain *domain) {
  WEFT_REQUIRE_GIVEN(domain);
  WEFT_REQUIRE(domain->moves == domain->mesh->moves, "the mesh has moved, so call weft_domain_update first");
  return WEFT_OK;
}

weft_status weft_domain_check_same_cells(const weft_domain *trial, const weft_domain *test) {
  bool same = trial->mesh == test->mesh && trial->count == test->count;
  for (int i = 0; same && trial->region != test->region && i < trial->count; i++) {
    const weft_elements *const own = &trial->region->block[i].elements, *const other = &test->region->block[i].elements;
    same = own->count == other->count;
    for (int64_t e = 0; same && e < own->count; e++)
      same = own->at[e].cell == other->at[e].cell && own->at[e].part == other->at[e].part;
  }
  WEFT_REQUIRE(same, "the trial and test domains are not on the same region");
  return WEFT_OK;
}

weft_status weft_assign_pieces(weft_work *work, weft_mesh *mesh, const weft_formula *formula, int32_t **pieces) {
  WEFT_TRY(WEFT_WORK_NEW(work, *pieces, mesh->cells));
  for (int piece = 1; piece < formula->count; piece++) {
    weft_region *group = NULL;
    WEFT_TRY(weft_region_create(mesh, WEFT_CELLS, formula->pieces[piece].group, &group));
    for (int b = 0; b < group->blocks; b++)
      for (int64_t e = 0; e < group->block[b].elements.count; e++)
        (*pieces)[group->block[b].elements.at[e].cell] = piece;
    weft_release(group);
  }
  return WEFT_OK;
}

static weft_status assign_block_pieces(weft_work *work, const weft_domain *domain, int block,
                                       const weft_formula *formula, int32_t **pieces) {
  const weft_elements *const cells = &domain->region->block[block].elements;
  int32_t *of_cell = NULL;
  WEFT_REQUIRE(domain->region->dimension == domain->mesh->dimension,
               "a formula with groups is integrated over cells only");
  WEFT_TRY(weft_assign_pieces(work, domain->mesh, formula, &of_cell));
  WEFT_TRY(WEFT_WORK_NEW(work, *pieces, cells->count));
  for (int64_t e = 0; e < cells->count; e++) (*pieces)[e] = of_cell[cells->at[e].cell];
  return WEFT_OK;
}

weft_status weft_join_terms(int count, weft_operator *const *terms, weft_operator **op) {
  if (count != 1) return weft_operator_create_sum(count, terms, op);
  *op = weft_retain(terms[0]);
  return WEFT_OK;
}

weft_status weft_domain_begin_evaluation(weft_work *work, const weft_domain_block *block, int width,
                                         weft_operator **op) {
  const int64_t elements = block->sites.elements, points = block->sites.points;
  weft_restriction *layout = NULL;
  weft_function *identity = NULL;
  WEFT_TRY(weft_restriction_create_strided(work->context, elements, (int)points, width, 1, points, width * points,
                                           elements * width * points, &layout));
  WEFT_TRY(weft_work_hold(work, layout));
  WEFT_TRY(weft_function_create_identity(work->context, &identity));
  WEFT_TRY(weft_work_hold(work, identity));
  WEFT_TRY(weft_operator_create(identity, op));
  WEFT_TRY(weft_work_hold(work, *op));
  return weft_operator_add_output(*op, "points", layout, NULL, WEFT_VALUE);
}

weft_status weft_domain_check_outside(weft_work *work, const weft_domain *domain, int block) {
  const weft_mesh *const mesh = domain->mesh;
  const weft_elements *const faces = &domain->region->block[block].elements;
  uint32_t *outer_parts = NULL; // of each cell
  WEFT_REQUIRE(mesh->dimension == mesh->space_dimension || weft_mesh_is_level(mesh),
               "the boundary of a curve or a surface in space has no one normal");
  WEFT_REQUIRE(domain->region->dimension == mesh->dimension - 1, "only faces have a normal, not edges or points");
  WEFT_TRY(WEFT_WORK_NEW(work, outer_parts, mesh->cells));
  for (int64_t i = 0; i < mesh->boundary.count; i++)
    outer_parts[mesh->boundary.at[i].cell] |= 1U << mesh->boundary.at[i].part;
  for (int64_t i = 0; i < faces->count; i++)
    WEFT_REQUIRE(outer_parts[faces->at[i].cell] >> faces->at[i].part & 1U,
                 "the group has faces inside the mesh, where no normal points outwards");
  return WEFT_OK;
}

static weft_status find_normals(weft_work *work, const weft_domain *domain, int block, weft_sites *sites) {
  const int dimension = domain->mesh->dimension, width = (dimension == 3 ? 2 : 1) * sites->dimension;
  const int64_t points = sites->elements * sites->points;
  weft_operator *evaluation = NULL;
  double *tangents = NULL, *normals = NULL;
  WEFT_TRY(weft_domain_check_outside(work, domain, block));
  WEFT_TRY(weft_work_vector(work, width * points, &tangents));
  WEFT_TRY(weft_work_vector(work, 3 * points, &normals));
  WEFT_TRY(weft_domain_begin_evaluation(work, &domain->blocks[block], width, &evaluation));
  WEFT_TRY(weft_operator_add_input_geometry(evaluation, "tangents", domain->blocks[block].geometry, WEFT_GRADIENT));
  WEFT_TRY(weft_operator_apply(evaluation, 0, (weft_span){0}, weft_device_span(tangents, width * points)));
  sites->normals = normals;
  return WEFT_LAUNCH(work->context, weft_sample_normals, sites->elements, sites->points, dimension, sites->dimension,
                     tangents, normals);
}

weft_status weft_domain_sample(weft_work *work, const weft_domain *domain, int block, const weft_formula *formula,
                               weft_sites *sites, weft_target target) {
  sites->height = weft_mesh_origin(domain->mesh)->height;
  if (weft_varies_in_cells(formula) && !sites->positions) {
    const int64_t length = sites->elements * sites->dimension * sites->points;
    double *positions = NULL;
    WEFT_TRY(weft_work_vector(work, length, &positions));
    WEFT_TRY(weft_geometry_evaluate(domain->blocks[block].geometry, weft_device_span(positions, length),
                                    weft_device_span(NULL, 0)));
    sites->positions = positions;
  }
  if (weft_formula_has_normal(formula) && !sites->normals && domain->region->dimension < domain->mesh->dimension)
    WEFT_TRY(find_normals(work, domain, block, sites));
  int32_t *pieces = NULL;
  if (formula->count > 1) WEFT_TRY(assign_block_pieces(work, domain, block, formula, &pieces));
  return weft_sample_sites(work, formula, sites, pieces, target);
}
