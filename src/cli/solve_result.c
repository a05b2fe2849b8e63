// Measures and prints the result of a solve.
#include "solve.h"

#include "report.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

weft_status add_measures(const solve_options *o, weft_problem *problem, weft_span u, solve_result *result) {
  double volume = 0, error = 0;
  TRY(weft_problem_measure(problem, "volume", u, &volume));
  if (o->formulas[EXACT].count) TRY(weft_problem_measure(problem, "l2_error", u, &error));
  result->volume += volume;
  result->l2_error = hypot(result->l2_error, error);
  return WEFT_OK;
}

static void trim(char *text) {
  size_t length = strlen(text);
  while (length && strchr(" \t", text[length - 1])) text[--length] = '\0';
  const size_t spaces = strspn(text, " \t");
  memmove(text, text + spaces, length + 1 - spaces);
}

weft_status add_reactions(const solve_options *o, const double *sums, solve_result *result) {
  const text_list *words = &o->formulas[DIRICHLET];
  for (int i = 0; i < words->count; i++) {
    char *tag = NULL;
    TRY(split_word(words->items[i], &tag, NULL));
    if (!tag) TRY(split_word("boundary=", &tag, NULL));
    trim(tag);
    reaction *line = result->reactions;
    while (line < result->reactions + result->supports && strcmp(line->tag, tag) != 0) line++;
    if (line->tag) free(tag);
    else line->tag = tag, result->supports++;
    for (int c = 0; c < result->components; c++) line->sums[c] += sums[i * result->components + c];
  }
  return WEFT_OK;
}

void clear_result(solve_result *result) {
  for (int i = 0; i < result->supports; i++) free(result->reactions[i].tag);
}

static void report_reals(report *out, const char *key, int count, const double *values) {
  report_open_list(out, key);
  for (int i = 0; i < count; i++) report_real(out, NULL, values[i]);
  report_close(out);
}

static void report_reactions(report *out, const solve_result *result) {
  report_open_object(out, "reactions");
  for (int i = 0; i < result->supports; i++)
    report_reals(out, result->reactions[i].tag, result->components, result->reactions[i].sums);
  report_close(out);
}

// Each takes gradient[component][coordinate].
static void report_curl(report *out, int dimension, const double *gradient) {
  double curl[3];
  const int first = dimension == 3 ? 0 : 2;
  for (int c = first; c < 3; c++) {
    const int i = (c + 1) % 3, j = (c + 2) % 3;
    curl[c] = gradient[j * dimension + i] - gradient[i * dimension + j];
  }
  report_reals(out, "curl", 3 - first, curl + first);
}

static void report_divergence(report *out, int dimension, const double *gradient) {
  double divergence = 0;
  for (int c = 0; c < dimension; c++) divergence += gradient[c * dimension + c];
  report_reals(out, "divergence", 1, &divergence);
}

static void report_probes(report *out, const solve_options *o, const solve_result *result) {
  const int derivatives = result->components * result->dimension;
  report_open_list(out, "probes");
  for (int i = 0; i < o->probes.count; i++) {
    report_open_object(out, NULL);
    report_reals(out, "point", result->dimension, result->points + 3 * i);
    report_reals(out, "u", result->components, result->values + i * result->components);
    report_reals(out, "gradient", derivatives, result->gradients + i * derivatives);
    if (o->physics == MAXWELL) report_curl(out, result->dimension, result->gradients + i * derivatives);
    if (o->physics == GRAD_DIV) report_divergence(out, result->dimension, result->gradients + i * derivatives);
    if (o->physics == ELASTICITY) report_reals(out, "stress", 6, result->stresses + 6 * i);
    report_close(out);
  }
  report_close(out);
}

void report_solution(const solve_options *o, const solve_result *result) {
  static const char *const phases[SOLVE_PHASES] = {"mesh", "setup", "preconditioner", "solve", "measures", "output"};
  report out = report_begin(o->common.json ? REPORT_JSON : REPORT_LINES);
  report_text(&out, "device", result->device);
  report_text(&out, "path", result->path);
  report_integer(&out, "elements", result->elements);
  report_integer(&out, "dofs", result->dofs);
  report_real(&out, "volume", result->volume);
  report_text(&out, "solver", result->solver);
  report_text(&out, "preconditioner", preconditioners[o->preconditioner]);
  report_integer(&out, "levels", result->levels);
  report_text(&out, "coarse", result->coarse);
  report_integer(&out, "coarse_dofs", result->coarse_dofs);
  report_text(&out, "smoother", result->smoother);
  report_integer(&out, "smoothing_steps", result->smoothing_steps);
  report_text(&out, "cycle_precision", result->cycle_precision);
  report_integer(&out, "iterations", result->iterations);
  report_real(&out, "residual", result->residual);
  report_measurement(&out, "scaled_residual", result->scaled_residual);
  report_measurement(&out, "true_residual", result->true_residual);
  report_measurement(&out, "rounding_error", result->rounding_error);
  report_real(&out, "energy", result->energy);
  if (result->zero_mean) report_boolean(&out, "zero_mean", true);
  if (o->formulas[EXACT].count) report_real(&out, "l2_error", result->l2_error);
  if (result->supports) report_reactions(&out, result);
  if (o->probes.count) report_probes(&out, o, result);
  report_open_object(&out, "seconds");
  for (int i = 0; i < SOLVE_PHASES; i++) report_measurement(&out, phases[i], result->seconds[i]);
  report_measurement(&out, "total", result->total_seconds);
  report_close(&out);
  report_end(&out);
}
