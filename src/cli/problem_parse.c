// Turns the words [TAG=]F into formulas.
#include "problem.h"

#include "report.h"
#include <stdlib.h>
#include <string.h>

// The '=' that ends a tag, which is never part of a comparison.
static const char *find_separator(const char *word) {
  for (const char *at = word + strlen(word); at-- > word;)
    if (*at == '=' && at[1] != '=' && (at == word || !strchr("<>=!", at[-1]))) return at;
  return NULL;
}

static const char *formula_text(const char *word) {
  const char *separator = find_separator(word);
  return separator ? separator + 1 : word;
}

weft_status split_word(const char *word, char **tag, const char **text) {
  const char *separator = find_separator(word);
  if (text) *text = formula_text(word);
  if (!separator) return WEFT_OK;
  if (separator == word + strspn(word, " \t"))
    return FAIL(WEFT_ERROR_ARGUMENT, "the tag before '=' is missing in '%s'", word);
  TRY(NEW(*tag, separator - word + 1));
  memcpy(*tag, word, separator - word);
  return WEFT_OK;
}

weft_status warn_of_scalar(const char *option, const char *text) {
  weft_formula *formula = NULL;
  int components = 0;
  char *end = NULL;
  if (strtod(text, &end) == 0 && !end[strspn(end, " \t")]) return WEFT_OK;
  TRY(weft_formula_create(text, &formula));
  const weft_status status = weft_formula_get_components(formula, &components);
  weft_release(formula);
  if (components == 1)
    warn("--%s: '%s' is one value where a vector is wanted, so all components get it; put commas between components",
         option, text);
  return status;
}

static weft_status warn_of_scalars(const char *option, const text_list *words) {
  for (int i = 0; i < words->count; i++) TRY(warn_of_scalar(option, formula_text(words->items[i])));
  return WEFT_OK;
}

static weft_status set_group(weft_formula *formula, const char *word) {
  char *tag = NULL;
  const char *text = NULL;
  weft_status status = split_word(word, &tag, &text);
  if (!status && tag) status = weft_formula_set_group(formula, tag, text);
  free(tag);
  return status;
}

weft_status parse_cell_formula(const char *option, const text_list *words, const char *otherwise,
                               weft_formula **formula) {
  int untagged = 0;
  for (int i = 0; i < words->count; i++) {
    if (find_separator(words->items[i])) continue;
    if (untagged++) return FAIL(WEFT_ERROR_ARGUMENT, "--%s is given twice without a tag", option);
    otherwise = words->items[i];
  }
  if (!otherwise) return WEFT_OK;
  TRY(blame(option, weft_formula_create(otherwise, formula)));
  for (int i = 0; i < words->count; i++) TRY(blame(option, set_group(*formula, words->items[i])));
  return WEFT_OK;
}

static weft_status parse_conditions(const char *option, const text_list *words, conditions *out) {
  out->option = option;
  for (int i = 0; i < words->count; i++) {
    condition *item = &out->items[out->count++];
    const char *text = NULL;
    TRY(blame(option, split_word(words->items[i], &item->tag, &text)));
    TRY(blame(option, weft_formula_create(text, &item->formula)));
  }
  return WEFT_OK;
}

// Where moduli are given for groups only, the 0 on any other cell is refused as unstable.
static weft_status parse_material(const problem_options *o, problem *out) {
  const bool lame = o->lambda.count && o->mu.count && !o->young.count && !o->poisson.count;
  const bool young = o->young.count && o->poisson.count && !o->lambda.count && !o->mu.count;
  if (o->diffusion.count) return FAIL(WEFT_ERROR_ARGUMENT, "--diffusion does not go with --physics elasticity");
  if (!lame && !young)
    return FAIL(WEFT_ERROR_ARGUMENT, "--physics elasticity needs either --lambda and --mu, or --young and --poisson");
  TRY(parse_cell_formula(lame ? "lambda" : "young", lame ? &o->lambda : &o->young, "0", &out->moduli[0]));
  TRY(parse_cell_formula(lame ? "mu" : "poisson", lame ? &o->mu : &o->poisson, "0", &out->moduli[1]));
  out->material = (weft_material){lame ? WEFT_LAME : WEFT_YOUNG_POISSON, out->moduli[0], out->moduli[1]};
  return WEFT_OK;
}

weft_status problem_parse(const problem_options *options, problem *out) {
  out->elasticity = options->elasticity;
  if (out->elasticity) TRY(parse_material(options, out));
  else if (options->lambda.count + options->mu.count + options->young.count + options->poisson.count)
    return FAIL(WEFT_ERROR_ARGUMENT, "--lambda, --mu, --young and --poisson need --physics elasticity");
  else TRY(parse_cell_formula("diffusion", &options->diffusion, "1", &out->diffusion));
  TRY(parse_cell_formula("reaction", &options->reaction, options->reaction.count ? "0" : NULL, &out->reaction));
  TRY(parse_cell_formula("rhs", &options->rhs, options->rhs.count ? "0" : NULL, &out->rhs));
  TRY(parse_cell_formula("exact", &options->exact, options->exact.count ? "0" : NULL, &out->exact));
  TRY(parse_conditions("dirichlet", &options->dirichlet, &out->dirichlet));
  TRY(parse_conditions("neumann", &options->neumann, &out->neumann));
  TRY(parse_conditions("robin", &options->robin, &out->robin));
  if (!out->elasticity) return WEFT_OK;
  TRY(warn_of_scalars("rhs", &options->rhs));
  TRY(warn_of_scalars("dirichlet", &options->dirichlet));
  TRY(warn_of_scalars("neumann", &options->neumann));
  return warn_of_scalars("exact", &options->exact);
}

void problem_clear(problem *equation) {
  weft_formula *const formulas[] = {equation->diffusion, equation->reaction,  equation->rhs,
                                    equation->exact,     equation->moduli[0], equation->moduli[1]};
  const conditions *const lists[] = {&equation->dirichlet, &equation->neumann, &equation->robin};
  for (int i = 0; i < COUNT(formulas); i++) weft_release(formulas[i]);
  for (int i = 0; i < COUNT(lists); i++)
    for (int k = 0; k < lists[i]->count; k++) {
      free(lists[i]->items[k].tag);
      weft_release(lists[i]->items[k].formula);
    }
}
