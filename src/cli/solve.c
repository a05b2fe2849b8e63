// `weft solve`: from a mesh file to a solution, phase by phase.
#include "solve.h"

#include "report.h"
#include <unistd.h>

typedef struct {
  const solve_options *options;
  weft_context *context;
  weft_problem *problem;
  weft_space *space; // these two are the problem's
  weft_solver *solver;
  weft_span u;
  solve_result result;
  double next_progress; // the time of the next line of progress
  bool shows_progress;
} solve_run;

static weft_status read_mesh(solve_run *run) {
  const solve_options *o = run->options;
  weft_mesh *mesh = NULL;
  TRY(read_mesh_file(o->mesh, &o->common, &mesh));
  weft_status status = check_sizes(mesh, o->refine, o->order);
  if (!status) status = weft_problem_create(run->context, mesh, &run->problem);
  weft_release(mesh);
  TRY(status);
  TRY(state_problem(o, run->problem));
  TRY(set_number(run->problem, "--refine", o->refine));
  TRY(weft_problem_set(run->problem, "--solver", NULL, o->solver));
  TRY(weft_problem_set(run->problem, "--preconditioner", NULL, preconditioners[o->preconditioner]));
  TRY(weft_problem_set(run->problem, "--coarse", NULL, o->coarse));
  TRY(weft_problem_set(run->problem, "--smoother", NULL, o->smoother));
  TRY(weft_problem_set(run->problem, "--cycle-precision", NULL, o->cycle_precision));
  TRY(set_number(run->problem, "--tol", o->tolerance));
  TRY(set_number(run->problem, "--atol", o->absolute_tolerance));
  TRY(set_number(run->problem, "--max-iterations", o->max_iterations));
  TRY(weft_problem_compile_ahead(run->problem));
  return weft_problem_get_space(run->problem, &run->space);
}

// Better now than after a long solve.
static weft_status check_probes(solve_run *run, const weft_mesh *mesh) {
  const text_list *words = &run->options->probes;
  for (int i = 0; i < words->count; i++) {
    double *const point = run->result.points + 3 * i;
    TRY(weft_mesh_get_height(mesh, &point[2]));
    TRY(parse_probe(words->items[i], run->result.dimension, point));
  }
  return weft_problem_probe(run->problem, (weft_span){0}, words->count, 3, run->result.points, NULL, NULL, NULL);
}

static weft_status set_up(solve_run *run) {
  solve_result *result = &run->result;
  weft_mesh *mesh = NULL;
  weft_operator *op = NULL;
  TRY(weft_space_get_mesh(run->space, NULL, &mesh, NULL));
  TRY(weft_space_get_sizes(run->space, NULL, &result->components, &result->dofs));
  TRY(weft_mesh_get_sizes(mesh, NULL, &result->dimension, NULL, &result->elements, NULL, NULL));
  result->dofs *= result->components;
  if (run->options->physics >= MAXWELL) result->components = result->dimension;
  if (run->options->probes.count) TRY(blame("probe", check_probes(run, mesh)));
  TRY(weft_space_allocate(run->space, &run->u));
  TRY(weft_problem_get_operator(run->problem, &op));
  TRY(weft_operator_prepare(op, 0)); // so that it compiles while the load waits for its own kernels
  TRY(weft_problem_get_load(run->problem, &(weft_span){0}));
  return weft_problem_impose(run->problem, run->u);
}

static weft_status precondition(solve_run *run) { return weft_problem_get_solver(run->problem, &run->solver); }

static void show_progress(void *user, int64_t iterations, double residual) {
  solve_run *run = user;
  if (wall_seconds() < run->next_progress) return;
  run->next_progress = wall_seconds() + 0.2;
  run->shows_progress = true;
  (void)fprintf(stderr, "\riteration %lld: residual %.2e of %.2e\033[K", (long long)iterations, residual,
                run->options->tolerance);
}

static weft_status iterate(solve_run *run) {
  solve_result *result = &run->result;
  weft_span b;
  TRY(weft_problem_get_load(run->problem, &b));
  run->next_progress = wall_seconds() + 0.5;
  if (isatty(STDERR_FILENO)) TRY(weft_solver_set_monitor(run->solver, show_progress, run));
  const weft_status status = weft_solver_solve(run->solver, b, run->u);
  if (run->shows_progress) (void)fputs("\r\033[K", stderr);
  TRY(status);
  TRY(weft_solver_get_result(run->solver, &result->iterations, &result->residual));
  return weft_solver_get_accuracy(run->solver, &result->scaled_residual, &result->true_residual,
                                  &result->rounding_error);
}

static weft_status measure(solve_run *run) {
  const solve_options *o = run->options;
  solve_result *result = &run->result;
  int zero_mean = 0;
  double reactions[3 * MAX_LIST];
  TRY(weft_problem_measure(run->problem, "energy", run->u, &result->energy));
  if (o->physics < MAXWELL) {
    TRY(weft_problem_get_reactions(run->problem, run->u, o->formulas[DIRICHLET].count, reactions));
    TRY(add_reactions(o, reactions, result));
  }
  TRY(add_measures(o, run->problem, run->u, result));
  TRY(get_problem_number(run->problem, "levels", &result->levels));
  TRY(get_problem_number(run->problem, "zero_mean", &zero_mean));
  result->zero_mean = zero_mean;
  TRY(weft_problem_get_info(run->problem, "solver", &result->solver));
  TRY(weft_problem_get_info(run->problem, "coarse", &result->coarse));
  TRY(get_problem_number(run->problem, "coarse_dofs", &result->coarse_dofs));
  TRY(weft_problem_get_info(run->problem, "smoother", &result->smoother));
  TRY(get_problem_number(run->problem, "smoothing_steps", &result->smoothing_steps));
  TRY(weft_problem_get_info(run->problem, "cycle_precision", &result->cycle_precision));
  if (!o->probes.count) return WEFT_OK;
  return weft_problem_probe(run->problem, run->u, o->probes.count, 3, result->points, result->values, result->gradients,
                            o->physics == ELASTICITY ? result->stresses : NULL);
}

static weft_status write_output(solve_run *run) {
  return run->options->output ? weft_problem_write_vtu(run->problem, run->u, run->options->output) : WEFT_OK;
}

static weft_status report_run(solve_run *run) {
  weft_operator *op = NULL;
  TRY(weft_problem_get_operator(run->problem, &op));
  TRY(weft_operator_get_info(op, "path", &run->result.path));
  TRY(weft_context_get_info(run->context, "device", &run->result.device));
  if (writes_to_standard_output(run->options) && dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
    return FAIL(WEFT_ERROR_FILE, "cannot print the result: standard output has the file, and standard error is closed");
  report_solution(run->options, &run->result);
  return WEFT_OK;
}

static weft_status solve(solve_run *run) {
  weft_status (*const phases[SOLVE_PHASES])(solve_run *) = {read_mesh, set_up,  precondition,
                                                            iterate,   measure, write_output};
  const double start = wall_seconds();
  TRY(check_output(run->options));
  TRY(open_context(&run->options->common, &run->context));
  TRY(compile_lazily(run->context));
  for (int i = 0; i < SOLVE_PHASES; i++) {
    const double before = wall_seconds();
    TRY(phases[i](run));
    TRY(weft_context_synchronize(run->context));
    run->result.seconds[i] = wall_seconds() - before;
  }
  run->result.total_seconds = wall_seconds() - start;
  return report_run(run);
}

weft_status run_solve(int count, char **words) {
  solve_options o;
  TRY(parse_solve_options("Solves -div(k grad u) + b . grad u + c u = f, or linear elasticity, on a mesh from a file.\n"
                          "--physics maxwell is curl(k curl u) + c u = f, and --dirichlet fixes its tangential part.\n"
                          "--physics grad-div is -grad(k div u) + c u = f, and --dirichlet fixes its normal part.",
                          false, count, words, &o));
  if (o.common.help) return WEFT_OK;
  solve_run run = {.options = &o};
  const weft_status status = solve(&run);
  clear_result(&run.result);
  if (run.u.data) weft_free(run.context, &run.u);
  weft_release(run.problem);
  weft_release(run.context);
  return status;
}
