// The options and the result of a solve, which `weft` and `weft-petsc` share.
#ifndef WEFT_CLI_SOLVE_H
#define WEFT_CLI_SOLVE_H

#include "options.h"

#include <weft/problem.h>

enum { MULTIGRID, JACOBI, UNPRECONDITIONED };
extern const char *const preconditioners[];
enum { SCALAR_PHYSICS, ELASTICITY, MAXWELL, GRAD_DIV };

// The options that take [TAG=]F.
enum {
  DIFFUSION,
  REACTION,
  RHS,
  DIRICHLET,
  NEUMANN,
  ROBIN,
  EXACT,
  CONVECTION,
  LAMBDA,
  MU,
  YOUNG,
  POISSON,
  PRESSURE,
  FORMULA_OPTIONS
};

typedef struct {
  common_options common;
  text_list formulas[FORMULA_OPTIONS], probes;
  const char *mesh, *output, *plane, *solver, *coarse, *smoother, *cycle_precision;
  int physics, order, points, refine, max_iterations, preconditioner;
  double tolerance, absolute_tolerance;
} solve_options;

// `summary` opens the help. A `distributed` solve lacks some options.
weft_status parse_solve_options(const char *summary, bool distributed, int count, char **words, solve_options *o);
// Hands over the equation, its order and its points. How to refine and to solve is left to the caller.
weft_status state_problem(const solve_options *o, weft_problem *problem);
weft_status set_number(weft_problem *problem, const char *key, double value);
weft_status get_problem_number(weft_problem *problem, const char *key, int *number);
// Takes `least` coordinates or more, and leaves the others.
weft_status parse_probe(const char *text, int least, double point[3]);
// Does nothing without an output.
weft_status check_output(const solve_options *o);
// Whether the output goes where the result would be printed.
bool writes_to_standard_output(const solve_options *o);

// Makes lazy the default of jit.
weft_status compile_lazily(weft_context *context);

// The mesh, the set-up, the preconditioner, the iteration, the measures and the output.
enum { SOLVE_PHASES = 6 };

typedef struct {
  char *tag;
  double sums[3];
} reaction;

typedef struct {
  const char *device, *path, *solver;
  const char *coarse, *smoother, *cycle_precision;
  int64_t elements, dofs, iterations;
  int levels, coarse_dofs, smoothing_steps, components, dimension; // of u, and of space
  bool zero_mean;
  double volume, energy, l2_error;
  double residual, scaled_residual, true_residual, rounding_error;
  double seconds[SOLVE_PHASES], total_seconds;
  int supports;
  reaction reactions[MAX_LIST];
  double points[3 * MAX_LIST], values[3 * MAX_LIST], gradients[9 * MAX_LIST], stresses[6 * MAX_LIST]; // of the probes
} solve_result;

// Adds the problem's volume, and its L2 error if there is an exact solution.
weft_status add_measures(const solve_options *o, weft_problem *problem, weft_span u, solve_result *result);
// Takes sums[condition][component]. Conditions on the same tag share a line.
weft_status add_reactions(const solve_options *o, const double *sums, solve_result *result);
void clear_result(solve_result *result);
void report_solution(const solve_options *o, const solve_result *result);

#endif
