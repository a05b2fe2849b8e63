// Operators on a whole domain: the one-call ones, with formulas for coefficients, and users' functions.
#include <weft/faces.h>

#include "fields.h"
#include "material.h"

#include "core/form/source.h"
#include "kernels/problem/sample.h"
#include <string.h>

// Of a coefficient. A conductivity is a scalar or a matrix, and a pair is that of a derivative and then that of a mass.
typedef enum { SCALAR, VECTOR, CONDUCTIVITY, MATERIAL, CURL_PAIR, DIVERGENCE_PAIR, OWN } coefficient_kind;

typedef struct {
  const char *name;
  coefficient_kind kind;
  const weft_domain *test;
  weft_material coefficient; // any but a material or a pair has the first formula alone, or none
  weft_function *function;
  const weft_field_list *fields;
  weft_known *known;
  weft_hold hold; // or WEFT_HOLDS if a solver has no use for the range of its last coefficient
} form;

typedef struct {
  weft_coefficient values;
  weft_range range;
} sampled_coefficient;

// What one block's operator keeps, to follow the mesh.
typedef struct {
  weft_follower follower;
  weft_operator *op;
  int block;
  form recipe;
  weft_formula *copies[2]; // of the recipe's formulas, which their owner may change
} source;

static void clear_source(void *handle) {
  source *const from = handle;
  weft_follower_leave(&from->follower);
  weft_release(from->recipe.known);
  for (int i = 0; i < 2; i++) weft_release(from->copies[i]);
}

static weft_status keep_source(const weft_domain *domain, int block, const form *recipe, weft_operator *op) {
  const weft_formula *const formulas[] = {recipe->coefficient.first, recipe->coefficient.second};
  source *const from = weft_object_create(sizeof *from, clear_source);
  if (!from) return WEFT_ERROR_MEMORY;
  weft_follower *const ring = domain->followers;
  *from = (source){{from->follower.object, ring->next, ring},
                   op,
                   block,
                   .recipe = {.kind = recipe->kind, .known = weft_retain(recipe->known), .hold = recipe->hold}};
  ring->next->previous = &from->follower;
  ring->next = &from->follower;
  weft_operator_keep_source(op, from);
  for (int i = 0; i < 2 && formulas[i]; i++) WEFT_TRY(weft_formula_create_around(formulas[i], "@", &from->copies[i]));
  from->recipe.coefficient = (weft_material){recipe->coefficient.moduli, from->copies[0], from->copies[1]};
  return WEFT_OK;
}

// If either coefficient of a pair is a matrix, so is each that acts on vectors.
static weft_target choose_target(const form *recipe, const weft_domain *domain, bool is_second) {
  const weft_formula *const first = recipe->coefficient.first, *const second = recipe->coefficient.second;
  const int dimension = domain->mesh->space_dimension;
  if (recipe->kind == CONDUCTIVITY) return weft_conductivity_target(first, dimension);
  if (recipe->kind == VECTOR) return (weft_target){.count = dimension};
  const bool on_vectors = is_second || (recipe->kind == CURL_PAIR && domain->region->dimension == 3);
  if (recipe->kind < CURL_PAIR || !on_vectors) return (weft_target){.count = 1};
  return weft_conductivity_target(weft_formula_is_scalar(first) ? second : first, dimension);
}

static weft_hold find_hold(const weft_domain *domain, const form *recipe) {
  const char *const name = recipe->name;
  if (domain->region->dimension < domain->mesh->dimension || recipe->test != domain) return WEFT_HOLDS;
  if (recipe->kind == MATERIAL || !strcmp(name, "diffusion") || !strcmp(name, "curl_curl"))
    return WEFT_HOLD_BY_STIFFNESS;
  if (recipe->kind == VECTOR) return WEFT_HOLD_BY_FLOW;
  return strcmp(name, "mass") != 0 ? WEFT_HOLDS : WEFT_HOLD_BY_MASS;
}

// That of the coefficient 1.
static weft_range plain_range(const weft_domain *domain, int block, const form *recipe) {
  if (recipe->hold == WEFT_HOLDS) return (weft_range){0};
  return (weft_range){recipe->hold, (double)domain->blocks[block].sites.elements / domain->mesh->cells, 1, 1};
}

// The mean of 1 / k, weighted by itself, is near its largest value, and needs only sums.
static weft_status find_range(weft_work *work, const weft_sites *sites, weft_target of, weft_range *range) {
  double sums[4];
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_sample_range, sites->elements, sites->points, of.components, of.first,
                       of.count, of.matrix, (const double *)of.values, work->sums));
  WEFT_TRY(weft_work_read(work, work->sums, 4, sums));
  const double share = sums[0] / (double)(sites->elements * sites->points * (of.matrix ? of.matrix : 1));
  *range = sums[3] > 0 ? (weft_range){range->hold, range->share * share, sums[1] / sums[0], sums[2] / sums[3]}
                       : (weft_range){0};
  return WEFT_OK;
}

static weft_status sample_coefficient(weft_work *work, const weft_domain *domain, int block, const form *recipe,
                                      sampled_coefficient *sampled) {
  const weft_formula *const first = recipe->coefficient.first, *const second = recipe->coefficient.second;
  weft_sites sites = domain->blocks[block].sites;
  weft_target target = choose_target(recipe, domain, false), next = {0};
  if (second) next = choose_target(recipe, domain, true);
  target.components = next.components = target.count + next.count;
  if (weft_formula_is_constant(first) && (!second || weft_formula_is_constant(second)))
    sites.elements = sites.points = 1;

  const int64_t length = sites.elements * target.components * sites.points;
  WEFT_TRY(weft_sample_begin(work));
  WEFT_TRY(weft_work_vector(work, length, &target.values));
  *sampled = (sampled_coefficient){{weft_device_span(target.values, length), target.components},
                                   plain_range(domain, block, recipe)};
  WEFT_TRY(weft_domain_sample(work, domain, block, first, &sites, target));
  next.values = target.values;
  next.first = target.count;
  if (second) WEFT_TRY(weft_domain_sample(work, domain, block, second, &sites, next));
  if (recipe->kind == MATERIAL) WEFT_TRY(weft_convert_moduli(work, recipe->coefficient.moduli, &sites, target.values));
  return recipe->hold != WEFT_HOLDS ? find_range(work, &sites, second ? next : target, &sampled->range) : WEFT_OK;
}

static weft_status create_term(weft_work *work, const weft_domain *domain, int index, const form *recipe,
                               weft_operator **op) {
  const weft_domain_block *block = &domain->blocks[index], *test = &recipe->test->blocks[index];
  sampled_coefficient sampled = {.range = plain_range(domain, index, recipe)};
  const weft_coefficient *const coefficient = recipe->coefficient.first ? &sampled.values : NULL;
  if (coefficient) WEFT_TRY(sample_coefficient(work, domain, index, recipe, &sampled));
  if (recipe->kind == OWN)
    WEFT_TRY(weft_create_own_block(work, domain, recipe->test, index, recipe->function, recipe->fields, op));
  else
    WEFT_TRY(weft_operator_create_form(block->geometry, recipe->name, block->restriction, block->basis,
                                       test->restriction, test->basis, coefficient, op));
  if (recipe->kind != OWN) weft_operator_note_range(*op, sampled.range);
  if (domain->mesh->seams.count > 0) weft_operator_allow_rough_diagonal(*op); // a cell may meet itself
  return keep_source(domain, index, recipe, *op);
}

static weft_status update_term(weft_work *work, const weft_domain *domain, const source *from) {
  sampled_coefficient sampled;
  if (from->recipe.kind == OWN) return weft_operator_note_update(from->op), WEFT_OK;
  if (!from->copies[0]) return weft_operator_update_from_source(from->op, NULL);
  WEFT_TRY(sample_coefficient(work, domain, from->block, &from->recipe, &sampled));
  weft_operator_note_range(from->op, sampled.range);
  return weft_operator_update_from_source(from->op, &sampled.values);
}

static weft_status update_geometry(const weft_domain *domain, int index) {
  const weft_domain_block *const block = &domain->blocks[index];
  weft_geometry *moved = NULL;
  weft_status status =
      weft_space_create_block_at(domain->space, domain->region, index, block->rule, NULL, NULL, &moved);
  if (!status) status = weft_geometry_move_to(block->geometry, moved);
  weft_release(moved);
  return status;
}

weft_status weft_domain_update(weft_domain *domain) { // NOLINT(misc-no-recursion)
  WEFT_REQUIRE_GIVEN(domain);
  weft_work work = {.context = domain->context};
  if (domain->moves == domain->mesh->moves) return WEFT_OK;
  for (const weft_follower *at = domain->followers->next; at != domain->followers; at = at->next)
    WEFT_REQUIRE(!weft_operator_has_left_source(((const source *)at)->op),
                 "an operator of this domain has values from weft_operator_update, which cannot follow the mesh; "
                 "release it first");
  if (domain->lean) WEFT_TRY(weft_domain_update(domain->lean));
  for (int i = 0; i < domain->count; i++) WEFT_TRY(update_geometry(domain, i));
  for (const weft_follower *at = domain->followers->next; at != domain->followers; at = at->next)
    WEFT_TRY(weft_work_end(&work, update_term(&work, domain, (const source *)at)));
  domain->moves = domain->mesh->moves;
  return WEFT_OK;
}

static weft_status create_form(const weft_domain *domain, form recipe, weft_operator **op) {
  WEFT_REQUIRE(op != NULL, "%s: the place for the operator is NULL", recipe.name);
  *op = NULL;
  WEFT_REQUIRE(domain && recipe.test, "%s: the domain is NULL", recipe.name);
  WEFT_REQUIRE(recipe.kind != VECTOR || recipe.coefficient.first, "%s: the vector is NULL", recipe.name);
  WEFT_TRY(weft_domain_check_current(domain));
  WEFT_REQUIRE(domain->count > 0, "the domain has no elements");
  recipe.hold = find_hold(domain, &recipe);
  weft_operator *terms[WEFT_PART_SHAPES] = {NULL};
  weft_work work = {.context = domain->context};
  weft_status status = weft_domain_check_same_cells(domain, recipe.test);
  for (int i = 0; i < domain->count && !status; i++)
    status = weft_work_end(&work, create_term(&work, domain, i, &recipe, &terms[i]));
  if (!status) status = weft_join_terms(domain->count, terms, op);
  for (int i = 0; i < domain->count; i++) weft_release(terms[i]);
  return status;
}

weft_status weft_domain_create_mass(const weft_domain *domain, const weft_formula *c, weft_operator **op) {
  const bool on_vectors = domain && domain->is_mapped && domain->components > 1;
  return create_form(domain, (form){"mass", on_vectors ? CONDUCTIVITY : SCALAR, domain, .coefficient = {.first = c}},
                     op);
}

weft_status weft_domain_create_diffusion(const weft_domain *domain, const weft_formula *k, weft_operator **op) {
  return create_form(domain, (form){"diffusion", CONDUCTIVITY, domain, .coefficient = {.first = k}}, op);
}

weft_status weft_domain_create_convection(const weft_domain *domain, const weft_formula *b, weft_operator **op) {
  return create_form(domain, (form){"convection", VECTOR, domain, .coefficient = {.first = b}}, op);
}

weft_status weft_domain_create_advection(const weft_domain *domain, const weft_formula *b, weft_operator **op) {
  return create_form(domain, (form){"advection", VECTOR, domain, .coefficient = {.first = b}}, op);
}

weft_status weft_domain_create_elasticity(const weft_domain *domain, const weft_material *material,
                                          weft_operator **op) {
  WEFT_REQUIRE_GIVEN(op);
  *op = NULL;
  WEFT_TRY(weft_check_material(material));
  return create_form(domain, (form){"elasticity", MATERIAL, domain, .coefficient = *material}, op);
}

weft_status weft_domain_create_gradient(const weft_domain *trial, const weft_domain *test, const weft_formula *c,
                                        weft_operator **op) {
  return create_form(trial, (form){"gradient", SCALAR, test, .coefficient = {.first = c}}, op);
}

weft_status weft_domain_create_divergence(const weft_domain *trial, const weft_domain *test, const weft_formula *c,
                                          weft_operator **op) {
  return create_form(trial, (form){"divergence", SCALAR, test, .coefficient = {.first = c}}, op);
}

// The form itself refuses a matrix that it cannot take.
static coefficient_kind kind_of(const char *name) {
  if (!strcmp(name, "convection") || !strcmp(name, "advection")) return VECTOR;
  if (!strcmp(name, "elasticity")) return MATERIAL;
  if (!strcmp(name, "maxwell")) return CURL_PAIR;
  return !strcmp(name, "grad_div") ? DIVERGENCE_PAIR : CONDUCTIVITY;
}

weft_status weft_domain_create_form(const weft_domain *trial, const weft_domain *test, const char *name,
                                    const weft_formula *a, const weft_formula *b, weft_operator **op) {
  WEFT_REQUIRE_GIVEN(op);
  *op = NULL;
  WEFT_REQUIRE_GIVEN(name);
  const coefficient_kind kind = kind_of(name);
  weft_formula *one = NULL;
  WEFT_REQUIRE(kind >= MATERIAL || !b, "%s: b is only for a form with two coefficients", name);
  WEFT_REQUIRE(kind < MATERIAL || b, "%s: the form has two coefficients, and b is NULL", name);
  if (kind >= MATERIAL) WEFT_TRY(weft_formula_create("1", &one));
  const weft_status status =
      create_form(trial, (form){name, kind, test, .coefficient = {WEFT_LAME, a ? a : one, b}}, op);
  weft_release(one);
  return status;
}

weft_status weft_domain_create_listed(const weft_domain *domain, weft_function *function, const weft_field_list *list,
                                      weft_operator **op) {
  return create_form(domain, (form){"a term", OWN, domain, .function = function, .fields = list}, op);
}

weft_status weft_domain_create_term(const weft_domain *domain, weft_function *function, const char *fields,
                                    weft_operator **op) {
  return weft_domain_create_coupled_term(domain, domain, function, fields, 0, NULL, op);
}

weft_status weft_domain_create_coupled_term(const weft_domain *trial, const weft_domain *test, weft_function *function,
                                            const char *fields, int count, const weft_named_field *known,
                                            weft_operator **op) {
  weft_field_list list;
  form recipe = {"a term", OWN, test, .function = function, .fields = &list};
  WEFT_REQUIRE_GIVEN(op);
  *op = NULL;
  WEFT_REQUIRE_GIVEN(function);
  WEFT_REQUIRE(trial != NULL, "a term: the domain is NULL");
  weft_status status = weft_known_create(trial->space, count, known, &recipe.known);
  if (!status) status = weft_parse_fields(fields, recipe.known, &list);
  if (!status) status = create_form(trial, recipe, op);
  weft_release(recipe.known);
  return status;
}

// Without `writes` it only checks, so that a refusal changes nothing.
static weft_status set_known(weft_operator *op, const char *name, weft_span values, bool writes) {
  const weft_named_field *latest = NULL;
  const void *from = NULL;
  weft_operator *term = NULL;
  for (int t = 0; (term = weft_operator_get_term(op, t, &from)); t++) {
    const weft_known *const known = from ? ((const source *)from)->recipe.known : NULL;
    const weft_named_field *const found = known ? weft_known_find(known, name) : NULL;
    if (!found) continue;
    WEFT_TRY(weft_check_vector(values, found->values.length, name));
    if (writes && found != latest) WEFT_TRY(weft_copy(known->work.context, values, found->values));
    if (writes) weft_operator_note_update(term);
    latest = found;
  }
  WEFT_REQUIRE(latest != NULL, "the operator has no known function '%s'", weft_excerpt(name, strlen(name)).text);
  return WEFT_OK;
}

weft_status weft_operator_set_known(weft_operator *op, const char *name, weft_span values) {
  WEFT_REQUIRE_GIVEN(op);
  WEFT_REQUIRE_GIVEN(name);
  WEFT_TRY(set_known(op, name, values, false));
  return set_known(op, name, values, true);
}
