#include "statement.h"

#include "base/text.h"
#include "mesh/mesh.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

const weft_key_rule weft_keys[WEFT_KEYS] = {
    [WEFT_KEY_DIFFUSION] = {"diffusion", .effect = WEFT_FOR_OPERATOR},
    [WEFT_KEY_CONVECTION] = {"convection", .effect = WEFT_FOR_OPERATOR},
    [WEFT_KEY_REACTION] = {"reaction", .effect = WEFT_FOR_OPERATOR},
    [WEFT_KEY_LAMBDA] = {"lambda", .effect = WEFT_FOR_OPERATOR},
    [WEFT_KEY_MU] = {"mu", .effect = WEFT_FOR_OPERATOR},
    [WEFT_KEY_YOUNG] = {"young", .effect = WEFT_FOR_OPERATOR},
    [WEFT_KEY_POISSON] = {"poisson", .effect = WEFT_FOR_OPERATOR},
    [WEFT_KEY_RHS] = {"rhs", .effect = WEFT_FOR_LOAD},
    [WEFT_KEY_EXACT] = {"exact", .effect = WEFT_FOR_NOTHING},
    [WEFT_KEY_DIRICHLET] = {"dirichlet", .effect = WEFT_FOR_LOAD},
    [WEFT_KEY_NEUMANN] = {"neumann", .effect = WEFT_FOR_LOAD},
    [WEFT_KEY_PRESSURE] = {"pressure", .effect = WEFT_FOR_LOAD},
    [WEFT_KEY_ROBIN] = {"robin", .effect = WEFT_FOR_OPERATOR},
    [WEFT_KEY_PHYSICS] = {"physics", WEFT_FOR_SPACE,
                          .choices = {"poisson", "elasticity", "maxwell", "grad-div", "none"}},
    [WEFT_KEY_ORDER] = {"order", WEFT_FOR_SPACE, 1, 1, .high = 31},
    [WEFT_KEY_COMPONENTS] = {"components", WEFT_FOR_SPACE, 0, 1, .high = WEFT_FORMULA_COMPONENTS},
    [WEFT_KEY_POINTS] = {"points", WEFT_FOR_SPACE, .high = 40},
    [WEFT_KEY_REFINE] = {"refine", WEFT_FOR_SPACE, .high = WEFT_MAX_REFINEMENTS},
    [WEFT_KEY_PLANE] = {"plane", WEFT_FOR_OPERATOR, WEFT_PLANE_UNSET, .choices = {"strain", "stress"}},
    [WEFT_KEY_SOLVER] = {"solver", WEFT_FOR_SOLVER, .choices = {"auto", "cg", "minres", "gmres"}},
    [WEFT_KEY_PRECONDITIONER] = {"preconditioner", WEFT_FOR_SOLVER, .choices = {"multigrid", "jacobi", "none"}},
    [WEFT_KEY_COARSE] = {"coarse", WEFT_FOR_SOLVER, .choices = {"auto", "direct", "aggregation", "iterative"}},
    [WEFT_KEY_SMOOTHER] = {"smoother", WEFT_FOR_SOLVER, .choices = {"auto", "jacobi", "schwarz", "blocks"}},
    [WEFT_KEY_CYCLE_PRECISION] = {"cycle-precision", WEFT_FOR_SOLVER, .choices = {"auto", "double", "single"}},
    [WEFT_KEY_TOL] = {"tol", WEFT_FOR_SOLVER, 1e-8, 1e-30, .high = 1},
    [WEFT_KEY_ATOL] = {"atol", WEFT_FOR_SOLVER, .high = 1e300},
    [WEFT_KEY_MAX_ITERATIONS] = {"max-iterations", WEFT_FOR_SOLVER, 10000, .high = INT32_MAX},
};

void weft_statement_init(weft_statement *statement) {
  *statement = (weft_statement){.dashes = ""};
  for (int key = 0; key < WEFT_KEYS; key++) statement->options[key] = weft_keys[key].initial;
}

static void remove_terms(weft_statement *statement) {
  while (statement->terms.count) weft_release(statement->terms.at[--statement->terms.count]);
}

void weft_statement_clear(weft_statement *statement) {
  remove_terms(statement);
  free(statement->terms.at);
  for (int64_t i = 0; i < statement->clauses.count; i++) weft_release(statement->clauses.at[i]);
  free(statement->clauses.at);
}

weft_status weft_statement_copy(const weft_statement *from, weft_statement *to) {
  to->dashes = from->dashes;
  memcpy(to->options, from->options, sizeof to->options);
  for (int64_t i = 0; i < from->clauses.count; i++)
    WEFT_TRY(WEFT_APPEND(to->clauses, weft_retain(from->clauses.at[i])));
  for (int64_t i = 0; i < from->terms.count; i++) WEFT_TRY(WEFT_APPEND(to->terms, weft_retain(from->terms.at[i])));
  return WEFT_OK;
}

weft_status weft_blame(const weft_statement *statement, weft_key key, weft_status status) {
  if (status != WEFT_ERROR_ARGUMENT) return status;
  return WEFT_FAIL(status, "%s%s: %s", statement->dashes, weft_keys[key].name, weft_last_error());
}

weft_status weft_blame_term(int64_t index, weft_status status) {
  if (status != WEFT_ERROR_ARGUMENT) return status;
  return WEFT_FAIL(status, "added term %lld: %s", (long long)index + 1, weft_last_error());
}

static bool is_spelled(const char *name, const char *given) {
  while (*name && *name == (*given == '_' ? '-' : *given)) name++, given++;
  return !*name && !*given;
}

// Fails with the words after the message that is set.
static weft_status list_words(int count, const char *const *words) {
  weft_text list = {0};
  for (int i = 0; i < count; i++)
    weft_text_append(&list, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " or ", words[i]);
  const weft_status status = weft_text_status(&list);
  if (!status) weft_set_error("%s %s", weft_last_error(), list.data);
  weft_text_clear(&list);
  return status ? status : WEFT_ERROR_ARGUMENT;
}

weft_status weft_statement_find_key(weft_statement *statement, const char *name, weft_key *key) {
  const char *names[WEFT_KEYS];
  if (weft_starts_with(name, "--")) statement->dashes = "--", name += 2;
  for (int i = 0; i < WEFT_KEYS; i++) {
    *key = (weft_key)i;
    names[i] = weft_keys[i].name;
    if (is_spelled(names[i], name)) return WEFT_OK;
  }
  weft_set_error("a problem has no key '%s'; it takes", weft_excerpt(name, strlen(name)).text);
  return list_words(WEFT_KEYS, names);
}

static weft_status read_choice(const weft_key_rule *rule, const char *value, double *number) {
  int count = 0;
  for (; rule->choices[count]; count++) {
    *number = count;
    if (is_spelled(rule->choices[count], value)) return WEFT_OK;
  }
  weft_set_error("'%s' is not", weft_excerpt(value, strlen(value)).text);
  return list_words(count, rule->choices);
}

// A formula reads the same in every locale.
static weft_status read_number(weft_key key, const char *value, double *number) {
  const weft_key_rule *const rule = &weft_keys[key];
  const bool whole = key != WEFT_KEY_TOL && key != WEFT_KEY_ATOL;
  weft_formula *formula = NULL;
  WEFT_TRY(weft_formula_create(value, &formula));
  const bool plain = weft_formula_is_constant(formula) && weft_formula_is_scalar(formula) &&
                     !weft_formula_evaluate(formula, (double[3]){0}, number);
  weft_release(formula);
  WEFT_REQUIRE(plain && *number >= rule->low && *number <= rule->high && (!whole || *number == floor(*number)),
               "'%s' is not a %snumber from %.10g to %.10g", weft_excerpt(value, strlen(value)).text,
               whole ? "whole " : "", rule->low, rule->high);
  return WEFT_OK;
}

static weft_status set_option(weft_statement *statement, weft_key key, const char *group, const char *value) {
  double number = weft_keys[key].initial;
  WEFT_REQUIRE(!group, "it holds for the whole problem, and takes no group");
  if (value)
    WEFT_TRY(*weft_keys[key].choices ? read_choice(&weft_keys[key], value, &number) : read_number(key, value, &number));
  statement->options[key] = number;
  return WEFT_OK;
}

static void clear_clause(void *handle) {
  weft_clause *const clause = handle;
  free(clause->group);
  weft_release(clause->formula);
}

static weft_status add_formula(weft_statement *statement, weft_key key, const char *group, const char *text) {
  weft_clause *const clause = weft_object_create(sizeof *clause, clear_clause);
  if (!clause) return WEFT_ERROR_MEMORY;
  clause->key = key;
  weft_status status =
      (key == WEFT_KEY_DIRICHLET ? weft_formula_create_condition : weft_formula_create)(text, &clause->formula);
  if (!status && group) status = weft_string_copy(group, &clause->group);
  if (!status) status = WEFT_APPEND(statement->clauses, clause);
  if (status) weft_release(clause);
  return status;
}

static void remove_formulas(weft_statement *statement, weft_key key) {
  int64_t kept = 0;
  for (int64_t i = 0; i < statement->clauses.count; i++)
    if (statement->clauses.at[i]->key == key) weft_release(statement->clauses.at[i]);
    else statement->clauses.at[kept++] = statement->clauses.at[i];
  statement->clauses.count = kept;
}

static bool share_group(const weft_mesh *mesh, const weft_clause *a, const weft_clause *b) {
  if (!a->group || !b->group) return a->group == b->group;
  const weft_group *const group = mesh ? weft_mesh_find_group(mesh, weft_kind_of(a->key), a->group) : NULL;
  return group ? group == weft_mesh_find_group(mesh, weft_kind_of(b->key), b->group) : !strcmp(a->group, b->group);
}

// The newest clause takes the place of those before it that have its key and group.
static void replace_namesakes(weft_statement *statement, const weft_mesh *mesh) {
  weft_clause *const newest = statement->clauses.at[statement->clauses.count - 1];
  int64_t kept = 0;
  bool is_placed = false;
  for (int64_t i = 0; i < statement->clauses.count; i++) {
    weft_clause *const clause = statement->clauses.at[i];
    const bool is_namesake = clause->key == newest->key && share_group(mesh, clause, newest);
    if (!is_namesake || !is_placed) statement->clauses.at[kept++] = is_namesake ? newest : clause;
    if (is_namesake && clause != newest) weft_release(clause);
    is_placed |= is_namesake;
  }
  statement->clauses.count = kept;
}

weft_status weft_statement_set(weft_statement *statement, const weft_mesh *mesh, weft_key key, const char *group,
                               const char *value, bool repeats) {
  if (key >= WEFT_KEY_PHYSICS) return weft_blame(statement, key, set_option(statement, key, group, value));
  if (!value) {
    WEFT_REQUIRE(!group, "a NULL value removes the formulas of all groups, and so takes no group");
    remove_formulas(statement, key);
    return WEFT_OK;
  }
  WEFT_EACH_CLAUSE(clause, statement, key) {
    WEFT_REQUIRE(!repeats || group || clause->group || weft_kind_of(key) == WEFT_BOUNDARY,
                 "%s%s is given twice without a tag", statement->dashes, weft_keys[key].name);
  }
  WEFT_TRY(weft_blame(statement, key, add_formula(statement, key, group, value)));
  if (!repeats) replace_namesakes(statement, mesh);
  return WEFT_OK;
}

static void clear_term(void *handle) {
  weft_own_term *const term = handle;
  free(term->group);
  weft_release(term->function);
}

weft_status weft_statement_add_term(weft_statement *statement, weft_region_kind kind, const char *group,
                                    weft_function *function, const char *fields, int flags) {
  if (!function) {
    WEFT_REQUIRE(!group && !fields, "a NULL function removes all added terms, and so takes no group or fields");
    remove_terms(statement);
    return WEFT_OK;
  }
  WEFT_REQUIRE(kind == WEFT_CELLS || kind == WEFT_BOUNDARY, "a term is on WEFT_CELLS or WEFT_BOUNDARY, not %d",
               (int)kind);
  WEFT_REQUIRE(!(flags & ~(WEFT_SYMMETRIC | WEFT_NONLINEAR)), "a term has no flags %d", flags);
  weft_own_term *const term = weft_object_create(sizeof *term, clear_term);
  if (!term) return WEFT_ERROR_MEMORY;
  *term = (weft_own_term){term->object, kind, .function = weft_retain(function), .flags = flags};
  weft_status status = weft_parse_fields(fields, NULL, &term->fields);
  if (!status && group) status = weft_string_copy(group, &term->group);
  if (!status) status = WEFT_APPEND(statement->terms, term);
  if (status) weft_release(term);
  return status;
}

int64_t weft_count_own_terms(const weft_statement *statement, int flags) {
  int64_t count = 0;
  for (int64_t i = 0; i < statement->terms.count; i++) count += (statement->terms.at[i]->flags & flags) == flags;
  return count;
}

bool weft_own_terms_may_hold(const weft_statement *statement) {
  for (int64_t i = 0; i < statement->terms.count; i++)
    if (statement->terms.at[i]->fields.has[WEFT_FIELD_U]) return true;
  return false;
}

const weft_clause *weft_next_clause(const weft_statement *statement, weft_key key, int64_t *place) {
  while (*place < statement->clauses.count)
    if (statement->clauses.at[(*place)++]->key == key) return statement->clauses.at[*place - 1];
  return NULL;
}

int weft_count_clauses(const weft_statement *statement, weft_key key) {
  int count = 0;
  WEFT_EACH_CLAUSE(clause, statement, key) { count++; }
  return count;
}

weft_status weft_statement_formula(weft_work *work, const weft_statement *statement, weft_key key,
                                   weft_formula **formula) {
  const bool is_one = key == WEFT_KEY_DIFFUSION && (weft_option(statement, WEFT_KEY_PHYSICS) == WEFT_PHYSICS_POISSON ||
                                                    weft_has_vector_elements(statement));
  const char *elsewhere = is_one ? "1" : "0";
  *formula = NULL;
  if (!is_one && !weft_count_clauses(statement, key)) return WEFT_OK;
  WEFT_EACH_CLAUSE(clause, statement, key) {
    if (!clause->group) elsewhere = clause->formula->pieces->expression.text;
  }
  WEFT_TRY(weft_formula_create(elsewhere, formula));
  WEFT_TRY(weft_work_hold(work, *formula));
  WEFT_EACH_CLAUSE(clause, statement, key) {
    if (clause->group)
      WEFT_TRY(weft_formula_set_group(*formula, clause->group, clause->formula->pieces->expression.text));
  }
  return WEFT_OK;
}

weft_status weft_statement_material(weft_work *work, const weft_statement *statement, weft_material *material) {
  const char *const dashes = statement->dashes;
  const bool sheet = weft_option(statement, WEFT_KEY_PLANE) == WEFT_PLANE_STRESS;
  weft_formula *lambda = NULL, *mu = NULL, *young = NULL, *poisson = NULL;
  WEFT_TRY(weft_statement_formula(work, statement, WEFT_KEY_LAMBDA, &lambda));
  WEFT_TRY(weft_statement_formula(work, statement, WEFT_KEY_MU, &mu));
  WEFT_TRY(weft_statement_formula(work, statement, WEFT_KEY_YOUNG, &young));
  WEFT_TRY(weft_statement_formula(work, statement, WEFT_KEY_POISSON, &poisson));
  WEFT_REQUIRE((lambda && mu && !young && !poisson) || (young && poisson && !lambda && !mu),
               "%sphysics elasticity needs either %slambda and %smu, or %syoung and %spoisson", dashes, dashes, dashes,
               dashes, dashes);
  *material = lambda ? (weft_material){sheet ? WEFT_LAME_PLANE_STRESS : WEFT_LAME, lambda, mu}
                     : (weft_material){sheet ? WEFT_YOUNG_POISSON_PLANE_STRESS : WEFT_YOUNG_POISSON, young, poisson};
  return WEFT_OK;
}
