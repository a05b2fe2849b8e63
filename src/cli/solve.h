// The options and the result of a solve, which `weft` and `weft-petsc` share.
#ifndef WEFT_CLI_SOLVE_H
#define WEFT_CLI_SOLVE_H

#include "problem.h"

enum { MULTIGRID, JACOBI, UNPRECONDITIONED };
extern const char *const preconditioners[];

typedef struct {
  common_options common;
  problem_options problem;
  const char *mesh, *output;
  int order, points, refine, max_iterations, preconditioner;
  double tolerance, absolute_tolerance;
} solve_options;

// `summary` opens the help. Without `elasticity`, the options of that are unknown.
weft_status parse_solve_options(const char *summary, bool elasticity, int count, char **words, solve_options *o);
// Does nothing without an output.
weft_status check_output(const solve_options *o);
// Whether the output goes where the result would be printed.
bool writes_to_standard_output(const solve_options *o);
// Everything that the whole mesh shows before it is refined.
weft_status check_against_mesh(const solve_options *o, const problem *equation, weft_context *context, weft_mesh *mesh);
// Whether to compile only the kernels of the iteration.
bool should_compile_sparingly(weft_context *context, int64_t unknowns);

// The mesh, the set-up, the preconditioner, the iteration, the measures and the output.
enum { SOLVE_PHASES = 6 };

typedef struct {
  const char *device, *path;
  int64_t elements, dofs, iterations;
  int levels;
  bool zero_mean;
  double volume, energy, l2_error;
  double residual, scaled_residual, true_residual, rounding_error;
  double seconds[SOLVE_PHASES], total_seconds;
} solve_result;

// Does nothing without an exact solution.
weft_status measure_error(const solve_options *o, const problem *equation, const discretisation *on, weft_span u,
                          double *l2_error);
weft_status check_measures(const solve_result *result);
void report_solution(const solve_options *o, const solve_result *result);

#endif
