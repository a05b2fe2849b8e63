// A problem's terms, loads and fixed unknowns on one space.
#ifndef WEFT_PROBLEM_LEVEL_H
#define WEFT_PROBLEM_LEVEL_H

#include "domain.h"
#include "statement.h"

typedef struct {
  const weft_statement *statement;
  weft_context *context;
  weft_mesh *mesh; // the space keeps it alive
  weft_space *space;
  weft_rules rules;
  weft_domain *cells;
  int components;
  int64_t nodes;
  bool is_coarse;
  bool is_stand_in; // for multigrid: its terms are the built-in ones, with the magnitudes of their coefficients
} weft_discretisation;

// Multigrid halves the order down to 1, and then goes back through the refinements.
static inline int weft_coarser_order(int order) { return (order + 1) / 2; }

// A `coarse` one has just enough points for straight cells. Clear it after a failure too.
weft_status weft_discretise(const weft_statement *statement, weft_context *context, weft_mesh *mesh, int order,
                            bool coarse, weft_discretisation *on);
void weft_discretisation_clear(weft_discretisation *on);
int weft_count_components(const weft_statement *statement, const weft_mesh *mesh);
// The components of a key's formulas, where they are values like those of u.
int weft_count_values(const weft_statement *statement, const weft_mesh *mesh, weft_key key);

// These make what `work` holds. A group that is empty, as on one piece of a distributed mesh, gives NULL.
weft_status weft_clause_region(weft_work *work, const weft_discretisation *on, const weft_clause *clause,
                               weft_region **region);
weft_status weft_group_domain(weft_work *work, const weft_discretisation *on, weft_region_kind kind, const char *group,
                              weft_domain **domain);
weft_status weft_clause_domain(weft_work *work, const weft_discretisation *on, const weft_clause *clause,
                               weft_domain **domain);
weft_status weft_list_region_nodes(weft_work *work, const weft_space *space, const weft_region *region, int64_t *count,
                                   int64_t **nodes);

typedef struct {
  weft_operator *sum;      // of all terms
  weft_operator *jacobian; // its derivative, which is the sum itself if all are linear
  weft_operator *tangent;  // the share of the nonlinear terms in that, or NULL
} weft_terms;

// `work` holds the operators. On the potentials of the problem's space, they are what its terms make of derivatives.
weft_status weft_create_terms(weft_work *work, const weft_discretisation *on, weft_terms *terms);
// The same in single precision, for a problem without terms of the user's.
weft_status weft_create_single_terms(weft_work *work, const weft_discretisation *on, weft_operator **sum);
// The Krylov method that the terms call for.
weft_status weft_choose_method(const weft_discretisation *on, int *choice);
// Sets the flag if the reaction is 0 at some point of a cell, and no term of the user's may make up for that.
weft_status weft_find_vanishing_reaction(weft_work *work, const weft_discretisation *on, bool *vanishes);

weft_status weft_add_loads(const weft_discretisation *on, weft_span b);
// Adds the load of f = 1.
weft_status weft_add_weights(const weft_discretisation *on, weft_span b);
// Adds what the reaction and Robin terms make of u = 1.
weft_status weft_add_absorption(const weft_discretisation *on, weft_span b);

// The unknowns whose last Dirichlet condition is one and the same, in one component.
typedef struct {
  int64_t count, *unknowns;
} weft_fixed_set;

// Gives [condition][component], which `work` holds.
weft_status weft_find_fixed(weft_work *work, const weft_discretisation *on, weft_fixed_set **sets);
weft_status weft_impose_values(const weft_discretisation *on, weft_span u);

#endif
