// A boundary value problem as the command line states it, and its operator, load and constraints on a space.
#ifndef WEFT_CLI_PROBLEM_H
#define WEFT_CLI_PROBLEM_H

#include "options.h"

// The words of the options, each [TAG=]F.
typedef struct {
  int elasticity;
  text_list diffusion, reaction, rhs, lambda, mu, young, poisson, dirichlet, neumann, robin, exact;
} problem_options;

typedef struct {
  char *tag; // NULL for the whole boundary
  weft_formula *formula;
} condition;

typedef struct {
  const char *option;
  int count;
  condition items[MAX_LIST];
} conditions;

// Formulas that were not given are NULL, unless they have a default.
typedef struct {
  bool elasticity;
  weft_formula *diffusion, *reaction, *rhs, *exact, *moduli[2];
  weft_material material;
  conditions dirichlet, neumann, robin;
} problem;

// The caller frees the tag, which stays NULL if the word has none. `text` may be NULL.
weft_status split_word(const char *word, char **tag, const char **text);
// For a formula that stands for a vector. "0 -1" is one value, too.
weft_status warn_of_scalar(const char *option, const char *text);
// Joins the words of an option into one formula on cells. `otherwise` holds where none of them does; it may be NULL if
// there are no words, and the formula then stays NULL.
weft_status parse_cell_formula(const char *option, const text_list *words, const char *otherwise,
                               weft_formula **formula);
// The caller clears the problem, after a failure too.
weft_status problem_parse(const problem_options *options, problem *out);
void problem_clear(problem *equation);

// A space with the domain of its cells.
typedef struct {
  weft_context *context;
  weft_mesh *mesh;
  weft_space *space;
  weft_domain *cells;
  weft_rules rules;
  int components;
  int64_t length;
} discretisation;

// `points` is that of --points, or 0. Shapes other than tensor cells are always exact to degree 2 * order + 1.
weft_rules choose_rules(int points, int order);
// Just enough points for straight cells, on a coarser level of multigrid.
weft_rules choose_coarse_rules(const problem *equation, int order);
weft_status discretise(weft_context *context, weft_mesh *mesh, weft_continuity continuity, int order, weft_rules rules,
                       int components, discretisation *out);
void discretisation_clear(discretisation *on);

weft_status problem_create_operator(const problem *equation, const discretisation *on, weft_operator **op);
weft_status problem_add_load(const problem *equation, const discretisation *on, weft_span b);
// Adds what the reaction and Robin terms make of u = 1.
weft_status problem_add_absorption(const problem *equation, const discretisation *on, weft_span load);
// Adds the load of f = 1.
weft_status add_mean_weights(const discretisation *on, weft_span weights);
// Puts the Dirichlet values into u and fixes them. A problem that leaves the mean free gets a mean of 0.
weft_status problem_constrain(const problem *equation, const discretisation *on, weft_solver *solver, weft_span u,
                              bool *zero_mean);

#endif
