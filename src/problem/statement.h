// What a problem has been told: its options, and its formulas on groups.
#ifndef WEFT_PROBLEM_STATEMENT_H
#define WEFT_PROBLEM_STATEMENT_H

#include "fields.h"
#include "formula.h"
#include "mesh/array.h"
#include "solve/work.h"
#include <weft/problem.h>

typedef enum {
  // Formulas on cells.
  WEFT_KEY_DIFFUSION,
  WEFT_KEY_CONVECTION,
  WEFT_KEY_REACTION,
  WEFT_KEY_LAMBDA,
  WEFT_KEY_MU,
  WEFT_KEY_YOUNG,
  WEFT_KEY_POISSON,
  WEFT_KEY_RHS,
  WEFT_KEY_EXACT,
  // Formulas on the boundary.
  WEFT_KEY_DIRICHLET,
  WEFT_KEY_NEUMANN,
  WEFT_KEY_PRESSURE,
  WEFT_KEY_ROBIN,
  // Numbers, and choices among words.
  WEFT_KEY_PHYSICS,
  WEFT_KEY_ORDER,
  WEFT_KEY_COMPONENTS,
  WEFT_KEY_POINTS,
  WEFT_KEY_REFINE,
  WEFT_KEY_PLANE,
  WEFT_KEY_SOLVER,
  WEFT_KEY_PRECONDITIONER,
  WEFT_KEY_COARSE,
  WEFT_KEY_SMOOTHER,
  WEFT_KEY_CYCLE_PRECISION,
  WEFT_KEY_TOL,
  WEFT_KEY_ATOL,
  WEFT_KEY_MAX_ITERATIONS,
  WEFT_KEYS
} weft_key;

enum { WEFT_PHYSICS_POISSON, WEFT_PHYSICS_ELASTICITY, WEFT_PHYSICS_MAXWELL, WEFT_PHYSICS_GRAD_DIV, WEFT_PHYSICS_NONE };
enum { WEFT_PLANE_UNSET = -1, WEFT_PLANE_STRAIN, WEFT_PLANE_STRESS };
enum { WEFT_CHOICE_AUTO, WEFT_CHOICE_CG, WEFT_CHOICE_MINRES, WEFT_CHOICE_GMRES };
enum { WEFT_CHOICE_MULTIGRID };
enum { WEFT_CHOICE_DIRECT = 1, WEFT_CHOICE_AGGREGATION };
enum { WEFT_CHOICE_SCHWARZ = 2, WEFT_CHOICE_BLOCKS, WEFT_CHOICE_SINGLE = 2 };
enum { WEFT_MAX_REFINEMENTS = 15 };

// What a key's value goes into. Each outdates what the ones after it do.
typedef enum { WEFT_FOR_SPACE, WEFT_FOR_OPERATOR, WEFT_FOR_SOLVER, WEFT_FOR_LOAD, WEFT_FOR_NOTHING } weft_effect;

typedef struct {
  const char *name;
  weft_effect effect;
  double initial, low, high;
  const char *choices[6];
} weft_key_rule;

extern const weft_key_rule weft_keys[WEFT_KEYS];

// It never changes, so pieces share it.
typedef struct {
  weft_object object;
  weft_key key;
  char *group; // NULL for all cells, or the whole boundary
  weft_formula *formula;
} weft_clause;

// A user's function, which pieces share too.
typedef struct {
  weft_object object;
  weft_region_kind kind;
  char *group;
  weft_function *function;
  weft_field_list fields;
  int flags;
} weft_own_term;

typedef struct {
  const char *dashes; // before a key in a message
  double options[WEFT_KEYS];
  WEFT_ARRAY(weft_clause *) clauses;
  WEFT_ARRAY(weft_own_term *) terms;
} weft_statement;

void weft_statement_init(weft_statement *statement);
void weft_statement_clear(weft_statement *statement);
weft_status weft_statement_copy(const weft_statement *from, weft_statement *to);
weft_status weft_statement_find_key(weft_statement *statement, const char *name, weft_key *key);
// A formula replaces that of the same key and group, unless it `repeats` as on a command line. The mesh, which may be
// NULL, tells which name goes with which number.
weft_status weft_statement_set(weft_statement *statement, const weft_mesh *mesh, weft_key key, const char *group,
                               const char *value, bool repeats);
// Takes the arguments of weft_problem_add_term.
weft_status weft_statement_add_term(weft_statement *statement, weft_region_kind kind, const char *group,
                                    weft_function *function, const char *fields, int flags);
// The number of users' terms that have all of these flags.
int64_t weft_count_own_terms(const weft_statement *statement, int flags);
// Whether a user's term reads u itself, and so may hold a body as a spring does.
bool weft_own_terms_may_hold(const weft_statement *statement);
// Puts the term's number before the message of a wrong argument, and passes the status on.
weft_status weft_blame_term(int64_t index, weft_status status);

static inline int weft_option(const weft_statement *statement, weft_key key) { return (int)statement->options[key]; }
static inline bool weft_is_elastic(const weft_statement *statement) {
  return weft_option(statement, WEFT_KEY_PHYSICS) == WEFT_PHYSICS_ELASTICITY;
}
static inline weft_continuity weft_continuity_of(const weft_statement *statement) {
  const int physics = weft_option(statement, WEFT_KEY_PHYSICS);
  return physics == WEFT_PHYSICS_MAXWELL ? WEFT_HCURL : physics == WEFT_PHYSICS_GRAD_DIV ? WEFT_HDIV : WEFT_H1;
}
static inline bool weft_has_vector_elements(const weft_statement *statement) {
  return weft_continuity_of(statement) != WEFT_H1;
}
static inline const char *weft_name_choice(const weft_statement *statement, weft_key key) {
  return weft_keys[key].choices[weft_option(statement, key)];
}
static inline weft_region_kind weft_kind_of(weft_key key) {
  return key < WEFT_KEY_DIRICHLET ? WEFT_CELLS : WEFT_BOUNDARY;
}

// The first clause of a key from `*place` on, which then moves past it, or NULL.
const weft_clause *weft_next_clause(const weft_statement *statement, weft_key key, int64_t *place);
#define WEFT_EACH_CLAUSE(clause, statement, key)                                                                       \
  for (int64_t place_ = 0, once_ = 1; once_; once_ = 0)                                                                \
    for (const weft_clause *clause; ((clause) = weft_next_clause(statement, key, &place_));)
int weft_count_clauses(const weft_statement *statement, weft_key key);

// Joins a key's formulas on cells into one, which `work` holds. It is NULL if the problem has no such term.
weft_status weft_statement_formula(weft_work *work, const weft_statement *statement, weft_key key,
                                   weft_formula **formula);
weft_status weft_statement_material(weft_work *work, const weft_statement *statement, weft_material *material);
// Puts the key before the message of a wrong argument, and passes the status on.
weft_status weft_blame(const weft_statement *statement, weft_key key, weft_status status);

#endif
