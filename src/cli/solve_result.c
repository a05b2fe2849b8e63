// Measures and prints the result of a solve.
#include "solve.h"

#include "report.h"
#include <math.h>

// The square of the error has degree 2 p + 2, which the rule of the solve may not reach.
weft_status measure_error(const solve_options *o, const problem *equation, const discretisation *on, weft_span u,
                          double *l2_error) {
  if (!equation->exact) return WEFT_OK;
  const int least = o->order + 2, points = o->points > least ? o->points : least;
  weft_domain *cells = NULL;
  TRY(weft_domain_create(on->space, NULL, (weft_rules){points, points, points}, &cells));
  const weft_status status = weft_domain_distance(cells, u, equation->exact, l2_error);
  weft_release(cells);
  return blame("exact", status);
}

weft_status check_measures(const solve_result *result) {
  if (!isfinite(result->energy)) return FAIL(WEFT_ERROR_ARGUMENT, "the energy overflows; rescale the data");
  if (!isfinite(result->l2_error)) return FAIL(WEFT_ERROR_ARGUMENT, "the L2 error overflows; rescale the data");
  return WEFT_OK;
}

void report_solution(const solve_options *o, const solve_result *result) {
  static const char *const phases[SOLVE_PHASES] = {"mesh", "setup", "preconditioner", "solve", "measures", "output"};
  report out = report_begin(o->common.json ? REPORT_JSON : REPORT_LINES);
  report_text(&out, "device", result->device);
  report_text(&out, "path", result->path);
  report_integer(&out, "elements", result->elements);
  report_integer(&out, "dofs", result->dofs);
  report_real(&out, "volume", result->volume);
  report_text(&out, "preconditioner", preconditioners[o->preconditioner]);
  report_integer(&out, "levels", result->levels);
  report_integer(&out, "iterations", result->iterations);
  report_real(&out, "residual", result->residual);
  report_measurement(&out, "scaled_residual", result->scaled_residual);
  report_measurement(&out, "true_residual", result->true_residual);
  report_measurement(&out, "rounding_error", result->rounding_error);
  report_real(&out, "energy", result->energy);
  if (result->zero_mean) report_boolean(&out, "zero_mean", true);
  if (o->problem.exact.count) report_real(&out, "l2_error", result->l2_error);
  report_open_object(&out, "seconds");
  for (int i = 0; i < SOLVE_PHASES; i++) report_measurement(&out, phases[i], result->seconds[i]);
  report_measurement(&out, "total", result->total_seconds);
  report_close(&out);
  report_end(&out);
}
