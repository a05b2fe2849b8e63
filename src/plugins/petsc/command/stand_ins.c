// Problems that are made from the user's for the preconditioner: a definite one, and that of its potentials.
#include "preconditioner.h"

#include <stdlib.h>

// A word [TAG=]F as its tag, and a formula that starts with abs(F).
typedef struct {
  char *tag, *text;
} magnitude;

static weft_status read_magnitude(const char *word, const char *rest, magnitude *read) {
  const char *text = NULL;
  TRY(split_word(word, &read->tag, &text));
  const size_t size = strlen(text) + strlen(rest) + sizeof "abs()";
  TRY(NEW(read->text, (int64_t)size));
  (void)snprintf(read->text, size, "abs(%s)%s", text, rest);
  return WEFT_OK;
}

// Gives the key abs(F) and the `rest` for each word, or with NULL the value 0 on its group.
static weft_status restate(weft_problem *problem, const char *key, const text_list *words, const char *rest) {
  for (int i = 0; i < words->count; i++) {
    magnitude read = {NULL, NULL};
    weft_status status = read_magnitude(words->items[i], rest ? rest : "", &read);
    if (!status) status = weft_problem_set(problem, key, read.tag, rest ? read.text : "0");
    free(read.tag);
    free(read.text);
    TRY(status);
  }
  return WEFT_OK;
}

weft_status state_stand_in(const solve_options *o, weft_problem *problem) {
  TRY(state_problem(o, problem));
  TRY(weft_problem_set(problem, "--reaction", NULL, NULL));
  TRY(weft_problem_set(problem, "--robin", NULL, NULL));
  TRY(restate(problem, "--reaction", &o->formulas[REACTION], ""));
  return restate(problem, "--robin", &o->formulas[ROBIN], "");
}

// The reaction acts on their derivatives, as a diffusion does. Their load marks where there is none.
static weft_status state_potentials(const solve_options *o, const level *of, weft_problem *problem) {
  const bool are_vectors = of->continuity == WEFT_HDIV && of->dimension == 3;
  TRY(weft_problem_set(problem, "physics", NULL, are_vectors ? "maxwell" : "poisson"));
  TRY(set_number(problem, "order", o->order));
  TRY(weft_problem_set(problem, "diffusion", NULL, "0"));
  TRY(restate(problem, "diffusion", &o->formulas[REACTION], ""));
  TRY(weft_problem_set(problem, "rhs", NULL, "1"));
  TRY(restate(problem, "rhs", &o->formulas[REACTION], " <= 0"));
  return restate(problem, "dirichlet", &o->formulas[DIRICHLET], NULL);
}

weft_status potentials_create(const krylov *solver, const level *of, potentials *made) {
  weft_problem *problem = NULL;
  TRY(weft_problem_create(of->context, NULL, &problem));
  weft_status status = state_potentials(solver->options, of, problem);
  if (!status) status = level_number(of->context, solver->share, problem, of->depth, &made->at);
  weft_release(problem);
  return status ? status : level_create_map(weft_space_create_derivative, &made->at, of, &made->derivative);
}

typedef struct {
  magnitude r;
  weft_formula *formula;
  weft_region *region;
  weft_domain *faces;
  weft_operator *op;
} robin_term;

// A problem has no key for a Robin term that acts on derivatives. The operator stays NULL if the rank lacks the faces.
static weft_status create_robin_term(const level *at, const char *word, robin_term *term) {
  const level_piece *on = &at->on[OUTER];
  weft_rules rules;
  int order = 0, blocks = 0;
  TRY(read_magnitude(word, "", &term->r));
  TRY(weft_region_create(on->mesh, WEFT_BOUNDARY, term->r.tag, &term->region));
  TRY(weft_region_get_sizes(term->region, &blocks, NULL));
  if (!blocks) return WEFT_OK;
  TRY(weft_formula_create(term->r.text, &term->formula));
  TRY(weft_space_get_sizes(on->space, &order, NULL, NULL));
  TRY(weft_rules_choose(order, 0, &rules));
  TRY(weft_domain_create(on->space, term->region, rules, &term->faces));
  return weft_domain_create_form(term->faces, term->faces, at->continuity == WEFT_H1 ? "diffusion" : "curl_curl",
                                 term->formula, NULL, &term->op);
}

static weft_status add_robin_term(const level *at, const char *word, weft_span scratch, weft_span sum) {
  robin_term term = {.op = NULL};
  weft_status status = create_robin_term(at, word, &term);
  if (!status && term.op) status = weft_operator_diagonal(term.op, scratch);
  if (!status && term.op) status = weft_axpy(at->context, 1, scratch, sum);
  void *const handles[] = {term.op, term.faces, term.region, term.formula};
  for (int i = 0; i < COUNT(handles); i++) weft_release(handles[i]);
  free(term.r.tag);
  free(term.r.text);
  return status;
}

static weft_status find_diagonals(const text_list *robin, const level *at, piece_values *scratch, piece_values *sums) {
  TRY(values_zero(at, scratch));
  TRY(values_zero(at, sums));
  EACH_PIECE(piece, at) {
    weft_operator *op = NULL;
    TRY(weft_problem_get_operator(at->on[piece].problem, &op));
    TRY(weft_operator_diagonal(op, sums->on[piece]));
  }
  for (int i = 0; i < robin->count && at->on[OUTER].space; i++)
    TRY(add_robin_term(at, robin->items[i], scratch->on[OUTER], sums->on[OUTER]));
  return WEFT_OK;
}

weft_status potentials_find_diagonal(const krylov *solver, const potentials *of, Vec diagonal) {
  piece_values scratch = {0}, sums = {0};
  weft_status status = find_diagonals(&solver->options->formulas[ROBIN], &of->at, &scratch, &sums);
  if (!status) status = level_assemble(&of->at, &sums, MPI_SUM, diagonal);
  values_clear(&scratch);
  values_clear(&sums);
  return status;
}

weft_status potentials_find_gaps(const potentials *of, bool *has_gaps) {
  int64_t gaps = 0;
  EACH_PIECE(piece, &of->at) {
    weft_span marks;
    double square = 0;
    TRY(weft_problem_get_load(of->at.on[piece].problem, &marks));
    TRY(weft_dot(of->at.context, marks, marks, &square));
    gaps += square > 0;
  }
  TRY(checkpoint());
  *has_gaps = count_over_ranks(gaps, MPI_SUM) > 0;
  return WEFT_OK;
}

void potentials_clear(potentials *made) {
  (void)MatDestroy(&made->derivative);
  level_clear(&made->at);
}
