// Builds a problem's operator, load and constraints on a space.
#include "problem.h"

weft_rules choose_rules(int points, int order) {
  const int others = points > order ? points : order + 1;
  return (weft_rules){points ? points : order + 2, others, others};
}

// On a simplex, stiffness needs one point fewer than mass does.
weft_rules choose_coarse_rules(const problem *equation, int order) {
  const bool has_mass = equation->reaction || equation->robin.count;
  return (weft_rules){order + 1, order + has_mass, order + 1};
}

weft_status discretise(weft_context *context, weft_mesh *mesh, weft_continuity continuity, int order, weft_rules rules,
                       int components, discretisation *out) {
  *out = (discretisation){context, mesh, .rules = rules, .components = components};
  TRY(weft_space_create(context, mesh, continuity, order, components, &out->space));
  TRY(weft_space_get_sizes(out->space, NULL, NULL, &out->length));
  out->length *= components;
  return weft_domain_create(out->space, NULL, rules, &out->cells);
}

void discretisation_clear(discretisation *on) {
  weft_release(on->cells);
  weft_release(on->space);
  *on = (discretisation){0};
}

typedef weft_status (*condition_action)(const discretisation *on, weft_region *region, const weft_formula *formula,
                                        void *data);

// Skips a group that is empty, as on one piece of a distributed mesh.
static weft_status for_each_condition(const conditions *list, const discretisation *on, condition_action act,
                                      void *data) {
  for (int i = 0; i < list->count; i++) {
    weft_region *region = NULL;
    int blocks = 0;
    weft_status status = weft_region_create(on->mesh, WEFT_BOUNDARY, list->items[i].tag, &region);
    if (!status) status = weft_region_get_sizes(region, &blocks, NULL);
    if (!status && blocks) status = act(on, region, list->items[i].formula, data);
    weft_release(region);
    TRY(blame(list->option, status));
  }
  return WEFT_OK;
}

typedef struct {
  int count;
  weft_operator *items[MAX_LIST + 2];
} term_list;

static weft_status add_boundary_mass(const discretisation *on, weft_region *region, const weft_formula *formula,
                                     void *data) {
  term_list *terms = data;
  weft_domain *faces = NULL;
  TRY(weft_domain_create(on->space, region, on->rules, &faces));
  const weft_status status = weft_domain_create_mass(faces, formula, &terms->items[terms->count++]);
  weft_release(faces);
  return status;
}

static weft_status create_terms(const problem *equation, const discretisation *on, term_list *terms) {
  weft_operator **stiffness = &terms->items[terms->count++];
  if (equation->elasticity) TRY(weft_domain_create_elasticity(on->cells, &equation->material, stiffness));
  else TRY(blame("diffusion", weft_domain_create_diffusion(on->cells, equation->diffusion, stiffness)));
  if (equation->reaction)
    TRY(blame("reaction", weft_domain_create_mass(on->cells, equation->reaction, &terms->items[terms->count++])));
  return for_each_condition(&equation->robin, on, add_boundary_mass, terms);
}

weft_status problem_create_operator(const problem *equation, const discretisation *on, weft_operator **op) {
  term_list terms = {0};
  weft_status status = create_terms(equation, on, &terms);
  if (!status && terms.count == 1) *op = weft_retain(terms.items[0]);
  else if (!status) status = weft_operator_create_sum(terms.count, terms.items, op);
  for (int i = 0; i < terms.count; i++) weft_release(terms.items[i]);
  return status;
}

static weft_status add_boundary_load(const discretisation *on, weft_region *region, const weft_formula *formula,
                                     void *b) {
  weft_domain *faces = NULL;
  TRY(weft_domain_create(on->space, region, on->rules, &faces));
  const weft_status status = weft_domain_add_load(faces, formula, *(const weft_span *)b);
  weft_release(faces);
  return status;
}

weft_status problem_add_load(const problem *equation, const discretisation *on, weft_span b) {
  if (equation->rhs) TRY(blame("rhs", weft_domain_add_load(on->cells, equation->rhs, b)));
  return for_each_condition(&equation->neumann, on, add_boundary_load, &b);
}

typedef struct {
  weft_solver *solver;
  weft_span u;
  bool any;
} fixing;

static weft_status fix_values(const discretisation *on, weft_region *region, const weft_formula *formula, void *data) {
  fixing *fixed = data;
  fixed->any = true;
  TRY(weft_space_interpolate(on->space, region, formula, fixed->u));
  return weft_solver_fix_region(fixed->solver, on->space, region);
}

weft_status problem_add_absorption(const problem *equation, const discretisation *on, weft_span load) {
  if (equation->reaction) TRY(weft_domain_add_load(on->cells, equation->reaction, load));
  return for_each_condition(&equation->robin, on, add_boundary_load, &load);
}

weft_status add_mean_weights(const discretisation *on, weft_span weights) {
  weft_formula *one = NULL;
  TRY(weft_formula_create("1", &one));
  const weft_status status = weft_domain_add_load(on->cells, one, weights);
  weft_release(one);
  return status;
}

// Without a volume there is nothing to hold.
static weft_status refuse_free_body(const discretisation *on) {
  double volume = 0;
  TRY(weft_domain_measure(on->cells, &volume));
  if (volume == 0) return WEFT_OK;
  return FAIL(WEFT_ERROR_ARGUMENT, "the problem is singular: nothing holds the body, which is free to move rigidly; "
                                   "add --dirichlet, --robin or --reaction");
}

// Constants cost no energy if the reaction and Robin terms take them to 0, as their load vectors show.
static weft_status fix_free_mean(const problem *equation, const discretisation *on, weft_solver *solver,
                                 weft_span *load, bool *zero_mean) {
  double square = 0;
  TRY(weft_space_allocate(on->space, load));
  TRY(problem_add_absorption(equation, on, *load));
  TRY(weft_dot(on->context, *load, *load, &square));
  if (square > 0) return WEFT_OK;
  if (equation->elasticity) return refuse_free_body(on);
  *zero_mean = true;
  TRY(add_mean_weights(on, *load));
  return weft_solver_fix_mean(solver, *load);
}

weft_status problem_constrain(const problem *equation, const discretisation *on, weft_solver *solver, weft_span u,
                              bool *zero_mean) {
  fixing fixed = {solver, u, false};
  TRY(for_each_condition(&equation->dirichlet, on, fix_values, &fixed));
  if (fixed.any) return WEFT_OK;
  weft_span load = {0};
  const weft_status status = fix_free_mean(equation, on, solver, &load, zero_mean);
  weft_free(on->context, &load);
  return status;
}
