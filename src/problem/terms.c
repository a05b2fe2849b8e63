// A problem's operator on one space, and the Krylov method that it calls for.
#include "checks.h"

#include "core/form/source.h"
#include "mesh/mesh.h"
#include <math.h>
#include <stdio.h>

typedef struct {
  weft_work *work;
  const weft_discretisation *on;
  int count;
  weft_operator **terms;
  bool single;
} term_list;

// It holds for the operators that are made from now on.
static weft_status set_precision(const weft_domain *domain, bool single) {
  for (int i = 0; i < domain->count; i++)
    WEFT_TRY(weft_geometry_set_option(domain->blocks[i].geometry, "precision", single ? "single" : "double"));
  return WEFT_OK;
}

static weft_status choose_stiffness_cells(const term_list *list, const weft_formula *first, const weft_formula *second,
                                          const weft_domain **cells) {
  WEFT_TRY(weft_domain_for_constants(list->on->cells, first, second, cells));
  return set_precision(*cells, list->single);
}

static weft_status add_cell_term(term_list *list, weft_key key) {
  const weft_domain *cells = list->on->cells;
  weft_formula *formula = NULL;
  WEFT_TRY(weft_statement_formula(list->work, list->on->statement, key, &formula));
  if (!formula) return WEFT_OK;
  if (key == WEFT_KEY_DIFFUSION) WEFT_TRY(choose_stiffness_cells(list, formula, NULL, &cells));
  weft_operator **const op = &list->terms[list->count++];
  if (key == WEFT_KEY_DIFFUSION) return weft_domain_create_diffusion(cells, formula, op);
  return key == WEFT_KEY_CONVECTION ? weft_domain_create_convection(cells, formula, op)
                                    : weft_domain_create_mass(cells, formula, op);
}

static weft_status wrap(weft_work *work, const char *pattern, weft_formula **formula) {
  WEFT_TRY(weft_formula_create_around(*formula, pattern, formula));
  return weft_work_hold(work, *formula);
}

// A user's term may do what the reaction does, and a stand-in then needs something of about the right size.
static weft_status find_reaction(const term_list *list, weft_formula **c) {
  const weft_discretisation *const on = list->on;
  double lower[3], upper[3], size = 0;
  char pattern[80] = "abs(@)";
  WEFT_TRY(weft_statement_formula(list->work, on->statement, WEFT_KEY_REACTION, c));
  if (!on->is_stand_in) return WEFT_OK;
  if (!*c) {
    WEFT_TRY(weft_formula_create("0", c));
    WEFT_TRY(weft_work_hold(list->work, *c));
  }
  WEFT_TRY(weft_mesh_get_bounds(on->mesh, lower, upper));
  for (int d = 0; d < 3; d++) size = fmax(size, upper[d] - lower[d]);
  if (weft_own_terms_may_hold(on->statement))
    (void)snprintf(pattern, sizeof pattern, "if(abs(@) > 0, abs(@), 4 ^ (%d))", -ilogb(size));
  return wrap(list->work, pattern, c);
}

// The mass of a potential's derivative. A rotated gradient has that of the gradient.
static weft_status add_mass(term_list *list, const weft_domain *domain, const weft_formula *c) {
  const weft_continuity continuity = domain->space->continuity;
  const char *const name = continuity == WEFT_H1 ? "diffusion" : "curl_curl";
  weft_operator **const op = &list->terms[list->count++];
  if (continuity == weft_continuity_of(list->on->statement)) return weft_domain_create_mass(domain, c, op);
  return weft_domain_create_form(domain, domain, name, c, NULL, op);
}

static weft_status add_robin_term(term_list *list, const weft_clause *clause) {
  weft_domain *faces = NULL;
  weft_formula *r = clause->formula;
  WEFT_TRY(weft_clause_domain(list->work, list->on, clause, &faces));
  if (!faces) return WEFT_OK;
  WEFT_TRY(set_precision(faces, list->single));
  if (list->on->is_stand_in) WEFT_TRY(wrap(list->work, "abs(@)", &r));
  return add_mass(list, faces, r);
}

// One kernel has both the diffusion and the reaction.
static weft_status add_vector_term(term_list *list) {
  const weft_domain *const cells = list->on->cells;
  const weft_statement *const statement = list->on->statement;
  const bool has_curl = weft_continuity_of(statement) == WEFT_HCURL;
  weft_formula *k = NULL, *c = NULL;
  WEFT_TRY(weft_statement_formula(list->work, statement, WEFT_KEY_DIFFUSION, &k));
  if (k && list->on->is_stand_in && weft_formula_is_scalar(k)) WEFT_TRY(wrap(list->work, "abs(@)", &k));
  WEFT_TRY(weft_blame(statement, WEFT_KEY_REACTION, find_reaction(list, &c)));
  if (cells->space->continuity != weft_continuity_of(statement)) return add_mass(list, cells, c);
  const char *const name = c ? (has_curl ? "maxwell" : "grad_div") : (has_curl ? "curl_curl" : "div_div");
  return weft_domain_create_form(cells, cells, name, k, c, &list->terms[list->count++]);
}

// Adds those whose flag WEFT_NONLINEAR is as given.
static weft_status add_own_terms(term_list *list, int nonlinear) {
  const weft_statement *const statement = list->on->statement;
  for (int64_t i = 0; i < statement->terms.count && !list->on->is_stand_in; i++) {
    const weft_own_term *const term = statement->terms.at[i];
    weft_domain *domain = NULL;
    if ((term->flags & WEFT_NONLINEAR) != nonlinear) continue;
    WEFT_TRY(weft_blame_term(i, weft_group_domain(list->work, list->on, term->kind, term->group, &domain)));
    if (!domain) continue;
    weft_operator **const op = &list->terms[list->count++];
    WEFT_TRY(weft_blame_term(i, weft_domain_create_listed(domain, term->function, &term->fields, op)));
    if (nonlinear) weft_operator_mark_nonlinear(*op);
    if (!list->on->is_coarse) WEFT_TRY(weft_blame_term(i, weft_operator_check_linear(*op, term->flags)));
  }
  return WEFT_OK;
}

static weft_status add_linear_terms(term_list *list) {
  const weft_statement *const statement = list->on->statement;
  if (weft_is_elastic(statement)) {
    weft_material material;
    const weft_domain *cells = NULL;
    WEFT_TRY(weft_statement_material(list->work, statement, &material));
    WEFT_TRY(choose_stiffness_cells(list, material.first, material.second, &cells));
    WEFT_TRY(weft_domain_create_elasticity(cells, &material, &list->terms[list->count++]));
  }
  if (weft_has_vector_elements(statement)) WEFT_TRY(add_vector_term(list));
  else
    for (weft_key key = WEFT_KEY_DIFFUSION; key <= WEFT_KEY_REACTION; key++)
      WEFT_TRY(weft_blame(statement, key, add_cell_term(list, key)));
  WEFT_EACH_CLAUSE(clause, statement, WEFT_KEY_ROBIN) {
    WEFT_TRY(weft_blame(statement, clause->key, add_robin_term(list, clause)));
  }
  return add_own_terms(list, 0);
}

static weft_status join(weft_work *work, int count, weft_operator *const *terms, weft_operator **sum) {
  WEFT_TRY(weft_join_terms(count, terms, sum));
  return weft_work_hold(work, *sum);
}

static weft_status build_terms(term_list *list, weft_terms *terms) {
  weft_operator *pair[2] = {NULL}, *nonlinear = NULL;
  WEFT_TRY(add_linear_terms(list));
  const int linear = list->count;
  WEFT_TRY(add_own_terms(list, WEFT_NONLINEAR));
  WEFT_REQUIRE(list->count > 0, "the problem has no terms");
  WEFT_TRY(join(list->work, list->count, list->terms, &terms->sum));
  terms->jacobian = terms->sum;
  if (linear == list->count) return WEFT_OK;
  WEFT_TRY(join(list->work, list->count - linear, list->terms + linear, &nonlinear));
  WEFT_TRY(weft_operator_create_jacobian(nonlinear, &terms->tangent));
  WEFT_TRY(weft_work_hold(list->work, terms->tangent));
  pair[0] = terms->tangent;
  if (linear) WEFT_TRY(join(list->work, linear, list->terms, &pair[1]));
  return join(list->work, linear ? 2 : 1, pair, &terms->jacobian);
}

static weft_status create_terms(weft_work *work, const weft_discretisation *on, bool single, weft_terms *terms) {
  term_list list = {work, on, 0, NULL, single};
  weft_terms made = {0};
  WEFT_TRY(WEFT_WORK_NEW(work, list.terms, on->statement->clauses.count + on->statement->terms.count + 1));
  WEFT_TRY(set_precision(on->cells, single));
  const weft_status status = build_terms(&list, &made);
  (void)set_precision(on->cells, false);
  for (int i = 0; i < list.count; i++) weft_release(list.terms[i]);
  if (!status) *terms = made;
  return status;
}

weft_status weft_create_terms(weft_work *work, const weft_discretisation *on, weft_terms *terms) {
  return create_terms(work, on, false, terms);
}

weft_status weft_create_single_terms(weft_work *work, const weft_discretisation *on, weft_operator **sum) {
  weft_terms terms = {0};
  WEFT_TRY(create_terms(work, on, true, &terms));
  *sum = terms.sum;
  return WEFT_OK;
}

// Values and their magnitudes add up to the same bits unless one is negative.
static weft_status find_negative(weft_work *work, const weft_domain *domain, const weft_formula *c, bool *negative) {
  double sums[2] = {0, 0};
  if (!domain || !c) return WEFT_OK;
  WEFT_TRY(weft_formula_check_components(c, 1));
  if (weft_formula_is_constant(c)) {
    WEFT_TRY(weft_formula_evaluate(c, (double[3]){0}, sums));
    *negative |= sums[0] < 0;
    return WEFT_OK;
  }
  WEFT_TRY(weft_sample_begin(work));
  for (int block = 0; block < domain->count; block++) {
    weft_sites sites = domain->blocks[block].sites;
    weft_target target = {.components = 1, .count = 1};
    WEFT_TRY(weft_work_vector(work, sites.elements * sites.points, &target.values));
    WEFT_TRY(weft_domain_sample(work, domain, block, c, &sites, target));
    WEFT_TRY(weft_work_sum(work, sites.elements * sites.points, target.values, sums));
    *negative |= sums[0] < sums[1];
  }
  return WEFT_OK;
}

weft_status weft_find_vanishing_reaction(weft_work *work, const weft_discretisation *on, bool *vanishes) {
  weft_formula *c = NULL;
  WEFT_TRY(weft_statement_formula(work, on->statement, WEFT_KEY_REACTION, &c));
  if (!c || weft_own_terms_may_hold(on->statement)) return WEFT_OK;
  WEFT_TRY(wrap(work, "if(abs(@) > 0, 1, -1)", &c));
  return find_negative(work, on->cells, c, vanishes);
}

static weft_status choose_method(weft_work *work, const weft_discretisation *on, int *choice) {
  const weft_statement *const statement = on->statement;
  weft_formula *diffusion = NULL, *reaction = NULL;
  bool negative = false;
  WEFT_TRY(weft_statement_formula(work, statement, WEFT_KEY_DIFFUSION, &diffusion));
  *choice = WEFT_CHOICE_GMRES;
  if (weft_count_clauses(statement, WEFT_KEY_CONVECTION)) return WEFT_OK;
  if (weft_count_own_terms(statement, WEFT_SYMMETRIC) < statement->terms.count) return WEFT_OK;
  if (diffusion && !weft_formula_is_symmetric(diffusion, on->mesh->space_dimension)) return WEFT_OK;
  WEFT_TRY(weft_statement_formula(work, statement, WEFT_KEY_REACTION, &reaction));
  WEFT_TRY(weft_blame(statement, WEFT_KEY_REACTION, find_negative(work, on->cells, reaction, &negative)));
  WEFT_EACH_CLAUSE(clause, statement, WEFT_KEY_ROBIN) {
    weft_domain *faces = NULL;
    WEFT_TRY(weft_clause_domain(work, on, clause, &faces));
    WEFT_TRY(weft_blame(statement, clause->key, find_negative(work, faces, clause->formula, &negative)));
  }
  *choice = negative ? WEFT_CHOICE_MINRES : WEFT_CHOICE_CG;
  return WEFT_OK;
}

weft_status weft_choose_method(const weft_discretisation *on, int *choice) {
  weft_work work = {.context = on->context};
  return weft_work_end(&work, choose_method(&work, on, choice));
}
