// A problem's space, and what its conditions and loads give there.
#include "level.h"

#include "mesh/mesh.h"

int weft_count_components(const weft_statement *statement, const weft_mesh *mesh) {
  if (weft_option(statement, WEFT_KEY_COMPONENTS)) return weft_option(statement, WEFT_KEY_COMPONENTS);
  return weft_is_elastic(statement) ? mesh->dimension : 1;
}

int weft_count_values(const weft_statement *statement, const weft_mesh *mesh, weft_key key) {
  if (key == WEFT_KEY_NEUMANN && weft_continuity_of(statement) == WEFT_HDIV) return 1;
  return weft_has_vector_elements(statement) ? mesh->space_dimension : weft_count_components(statement, mesh);
}

weft_status weft_discretise(const weft_statement *statement, weft_context *context, weft_mesh *mesh, int order,
                            bool coarse, weft_discretisation *on) {
  // On a simplex, stiffness needs one point fewer than mass does.
  const bool has_mass = weft_count_clauses(statement, WEFT_KEY_REACTION) ||
                        weft_count_clauses(statement, WEFT_KEY_ROBIN) || weft_own_terms_may_hold(statement);
  *on = (weft_discretisation){statement,
                              context,
                              mesh,
                              .rules = {order + 1, order + has_mass, order + 1},
                              .components = weft_count_components(statement, mesh),
                              .is_coarse = coarse};
  if (!coarse) WEFT_TRY(weft_rules_choose(order, weft_option(statement, WEFT_KEY_POINTS), &on->rules));
  WEFT_TRY(weft_space_create(context, mesh, weft_continuity_of(statement), order, on->components, &on->space));
  WEFT_TRY(weft_space_get_sizes(on->space, NULL, NULL, &on->nodes));
  return weft_domain_create(on->space, NULL, on->rules, &on->cells);
}

void weft_discretisation_clear(weft_discretisation *on) {
  weft_release(on->cells);
  weft_release(on->space);
  *on = (weft_discretisation){0};
}

static weft_status group_region(weft_work *work, const weft_discretisation *on, weft_region_kind kind,
                                const char *group, weft_region **region) {
  WEFT_TRY(weft_region_create(on->mesh, kind, group, region));
  WEFT_TRY(weft_work_hold(work, *region));
  if (!(*region)->blocks) *region = NULL;
  return WEFT_OK;
}

weft_status weft_clause_region(weft_work *work, const weft_discretisation *on, const weft_clause *clause,
                               weft_region **region) {
  return group_region(work, on, weft_kind_of(clause->key), clause->group, region);
}

weft_status weft_group_domain(weft_work *work, const weft_discretisation *on, weft_region_kind kind, const char *group,
                              weft_domain **domain) {
  weft_region *region = NULL;
  *domain = kind == WEFT_CELLS && !group ? on->cells : NULL;
  if (!*domain) WEFT_TRY(group_region(work, on, kind, group, &region));
  if (!region) return WEFT_OK;
  WEFT_TRY(weft_domain_create(on->space, region, on->rules, domain));
  return weft_work_hold(work, *domain);
}

weft_status weft_clause_domain(weft_work *work, const weft_discretisation *on, const weft_clause *clause,
                               weft_domain **domain) {
  return weft_group_domain(work, on, weft_kind_of(clause->key), clause->group, domain);
}

weft_status weft_list_region_nodes(weft_work *work, const weft_space *space, const weft_region *region, int64_t *count,
                                   int64_t **nodes) {
  WEFT_TRY(weft_space_get_nodes(space, region, count, NULL, NULL));
  WEFT_TRY(WEFT_WORK_NEW(work, *nodes, *count));
  return weft_space_get_nodes(space, region, count, *nodes, NULL);
}

static weft_status add_cell_load(weft_work *work, const weft_discretisation *on, weft_key key, weft_span b) {
  weft_formula *f = NULL;
  const weft_domain *cells = NULL;
  WEFT_TRY(weft_statement_formula(work, on->statement, key, &f));
  if (!f) return WEFT_OK;
  WEFT_TRY(weft_domain_for_constants(on->cells, f, NULL, &cells));
  return weft_domain_add_load(cells, f, b);
}

static weft_status add_face_load(weft_work *work, const weft_discretisation *on, const weft_clause *clause,
                                 weft_span b) {
  weft_domain *faces = NULL;
  weft_formula *f = clause->formula;
  WEFT_TRY(weft_clause_domain(work, on, clause, &faces));
  if (!faces) return WEFT_OK;
  if (clause->key == WEFT_KEY_PRESSURE) {
    static const char *const tractions[] = {"-(@)*nx", "-(@)*nx, -(@)*ny", "-(@)*nx, -(@)*ny, -(@)*nz"};
    WEFT_TRY(weft_formula_check_components(f, 1));
    WEFT_TRY(weft_formula_create_around(clause->formula, tractions[on->mesh->dimension - 1], &f));
    WEFT_TRY(weft_work_hold(work, f));
  }
  return weft_domain_add_load(faces, f, b);
}

static weft_status add_load(const weft_discretisation *on, weft_key key, weft_span b) {
  weft_work work = {.context = on->context};
  if (weft_kind_of(key) == WEFT_CELLS)
    return weft_blame(on->statement, key, weft_work_end(&work, add_cell_load(&work, on, key, b)));
  WEFT_EACH_CLAUSE(clause, on->statement, key) {
    WEFT_TRY(weft_blame(on->statement, key, weft_work_end(&work, add_face_load(&work, on, clause, b))));
  }
  return WEFT_OK;
}

weft_status weft_add_loads(const weft_discretisation *on, weft_span b) {
  WEFT_TRY(add_load(on, WEFT_KEY_RHS, b));
  WEFT_TRY(add_load(on, WEFT_KEY_NEUMANN, b));
  return add_load(on, WEFT_KEY_PRESSURE, b);
}

weft_status weft_add_weights(const weft_discretisation *on, weft_span b) {
  weft_formula *one = NULL;
  WEFT_TRY(weft_formula_create("1", &one));
  const weft_status status = weft_domain_add_load(on->cells, one, b);
  weft_release(one);
  return status;
}

weft_status weft_add_absorption(const weft_discretisation *on, weft_span b) {
  WEFT_TRY(add_load(on, WEFT_KEY_REACTION, b));
  return add_load(on, WEFT_KEY_ROBIN, b);
}

static weft_status list_fixed(weft_work *work, const weft_discretisation *on, const weft_clause *clause,
                              weft_fixed_set *sets) {
  weft_region *region = NULL;
  WEFT_TRY(weft_formula_check_components(clause->formula, weft_count_values(on->statement, on->mesh, clause->key)));
  WEFT_TRY(weft_clause_region(work, on, clause, &region));
  for (int c = 0; c < on->components && region; c++) {
    if (weft_formula_is_free(clause->formula, c)) continue;
    WEFT_TRY(weft_list_region_nodes(work, on->space, region, &sets[c].count, &sets[c].unknowns));
    for (int64_t i = 0; i < sets[c].count; i++) sets[c].unknowns[i] += c * on->nodes;
  }
  return WEFT_OK;
}

static weft_status keep_latest(weft_work *work, int64_t length, int count, weft_fixed_set *sets) {
  bool *taken = NULL;
  WEFT_TRY(WEFT_WORK_NEW(work, taken, length));
  for (weft_fixed_set *set = sets + count; set-- > sets;) {
    const int64_t listed = set->count;
    set->count = 0;
    for (int64_t i = 0; i < listed; i++) {
      const int64_t unknown = set->unknowns[i];
      if (!taken[unknown]) set->unknowns[set->count++] = unknown;
      taken[unknown] = true;
    }
  }
  return WEFT_OK;
}

weft_status weft_find_fixed(weft_work *work, const weft_discretisation *on, weft_fixed_set **sets) {
  weft_work scratch = {.context = on->context};
  int count = 0;
  WEFT_TRY(WEFT_WORK_NEW(work, *sets, weft_count_clauses(on->statement, WEFT_KEY_DIRICHLET) * on->components));
  WEFT_EACH_CLAUSE(clause, on->statement, WEFT_KEY_DIRICHLET) {
    WEFT_TRY(weft_blame(on->statement, clause->key, list_fixed(work, on, clause, *sets + count)));
    count += on->components;
  }
  if (count <= on->components) return WEFT_OK;
  return weft_work_end(&scratch, keep_latest(&scratch, on->components * on->nodes, count, *sets));
}

static weft_status impose(weft_work *work, const weft_discretisation *on, const weft_clause *clause, weft_span u) {
  weft_region *region = NULL;
  WEFT_TRY(weft_clause_region(work, on, clause, &region));
  return region ? weft_space_interpolate(on->space, region, clause->formula, u) : WEFT_OK;
}

weft_status weft_impose_values(const weft_discretisation *on, weft_span u) {
  weft_work work = {.context = on->context};
  WEFT_EACH_CLAUSE(clause, on->statement, WEFT_KEY_DIRICHLET) {
    WEFT_TRY(weft_blame(on->statement, clause->key, weft_work_end(&work, impose(&work, on, clause, u))));
  }
  return WEFT_OK;
}
