// `weft solve`: from a mesh file to a solution, phase by phase.
#include "solve.h"

#include "diagnose.h"
#include "report.h"
#include <unistd.h>

typedef struct {
  const solve_options *options;
  problem equation;
  weft_context *context;
  weft_mesh *meshes[MAX_REFINEMENTS + 1];
  discretisation fine;
  weft_operator *op;
  weft_solver *solver;
  weft_span u, b;
  solve_result result;
  bool compiles_sparingly;
  double next_progress; // the time of the next line of progress
  bool shows_progress;
} solve_run;

static weft_status read_meshes(solve_run *run) {
  TRY(weft_mesh_read(run->options->mesh, &run->meshes[0]));
  if (run->equation.elasticity) {
    weft_mesh *const read = run->meshes[0];
    const weft_status status = weft_mesh_flatten(read, &run->meshes[0]);
    weft_release(read);
    TRY(status);
  }
  TRY(check_sizes(run->meshes[0], run->options->refine, run->options->order));
  TRY(check_against_mesh(run->options, &run->equation, run->context, run->meshes[0]));
  for (int i = 0; i < run->options->refine; i++) TRY(weft_mesh_refine(run->meshes[i], &run->meshes[i + 1]));
  return WEFT_OK;
}

static weft_status allow_compiling(const solve_run *run, bool allowed) {
  return run->compiles_sparingly ? weft_context_set_option(run->context, "jit", allowed ? "auto" : "off") : WEFT_OK;
}

static weft_status create_solver(solve_run *run) {
  const solve_options *o = run->options;
  const char components[] = {(char)('0' + run->fine.components), '\0'};
  TRY(weft_solver_create(run->context, run->op, &run->solver));
  TRY(weft_solver_set_option(run->solver, "preconditioner", preconditioners[o->preconditioner]));
  TRY(weft_solver_set_option(run->solver, "components", components));
  TRY(weft_solver_set_limits(run->solver, o->tolerance, o->max_iterations));
  return weft_solver_set_tolerances(run->solver, o->absolute_tolerance, 0);
}

static weft_status set_up(solve_run *run) {
  const solve_options *o = run->options;
  weft_mesh *mesh = run->meshes[o->refine];
  int dimension = 0, space_dimension = 0;
  TRY(weft_mesh_get_sizes(mesh, &dimension, &space_dimension, NULL, NULL, NULL, NULL));
  if (run->equation.elasticity && (dimension < 2 || dimension != space_dimension))
    return FAIL(WEFT_ERROR_ARGUMENT, "--physics elasticity needs a solid or plane mesh, not a curve or a surface");
  TRY(discretise(run->context, mesh, WEFT_H1, o->order, choose_rules(o->points, o->order),
                 run->equation.elasticity ? dimension : 1, &run->fine));
  run->compiles_sparingly = should_compile_sparingly(run->context, run->fine.length);
  TRY(allow_compiling(run, false));
  TRY(weft_space_allocate(run->fine.space, &run->u));
  TRY(weft_space_allocate(run->fine.space, &run->b));
  TRY(problem_add_load(&run->equation, &run->fine, run->b));
  TRY(problem_create_operator(&run->equation, &run->fine, &run->op));
  TRY(create_solver(run));
  TRY(problem_constrain(&run->equation, &run->fine, run->solver, run->u, &run->result.zero_mean));
  return check_parts(&run->equation, &run->fine);
}

// Replaces `space` by that of the new level.
static weft_status add_level(solve_run *run, weft_mesh *mesh, int order, weft_space **space) {
  const weft_rules rules = choose_coarse_rules(&run->equation, order);
  discretisation coarse;
  weft_operator *op = NULL, *prolongation = NULL;
  weft_status status = discretise(run->context, mesh, WEFT_H1, order, rules, run->fine.components, &coarse);
  if (!status) status = problem_create_operator(&run->equation, &coarse, &op);
  if (!status) status = weft_space_create_transfer(coarse.space, *space, &prolongation);
  if (!status) status = weft_solver_add_level(run->solver, op, prolongation);
  run->result.levels++;
  weft_release(*space);
  *space = weft_retain(coarse.space);
  weft_release(prolongation);
  weft_release(op);
  discretisation_clear(&coarse);
  return status;
}

// Multigrid halves the order down to 1, and then goes back through the refinements.
static weft_status precondition(solve_run *run) {
  const solve_options *o = run->options;
  run->result.levels = 1;
  if (o->preconditioner == MULTIGRID) {
    weft_space *space = weft_retain(run->fine.space);
    weft_status status = WEFT_OK;
    for (int order = o->order; order > 1 && !status;) {
      order = (order + 1) / 2;
      status = add_level(run, run->fine.mesh, order, &space);
    }
    for (int i = o->refine - 1; i >= 0 && !status; i--) status = add_level(run, run->meshes[i], 1, &space);
    weft_release(space);
    TRY(status);
  }
  return weft_solver_prepare(run->solver);
}

static void show_progress(void *user, int64_t iterations, double residual) {
  solve_run *run = user;
  if (wall_seconds() < run->next_progress) return;
  run->next_progress = wall_seconds() + 0.2;
  run->shows_progress = true;
  (void)fprintf(stderr, "\riteration %lld: residual %.2e of %.2e\033[K", (long long)iterations, residual,
                run->options->tolerance);
}

static weft_status iterate(solve_run *run) {
  TRY(allow_compiling(run, true));
  run->next_progress = wall_seconds() + 0.5;
  if (isatty(STDERR_FILENO)) TRY(weft_solver_set_monitor(run->solver, show_progress, run));
  const weft_status status = weft_solver_solve(run->solver, run->b, run->u);
  if (run->shows_progress) (void)fputs("\r\033[K", stderr);
  return status;
}

static weft_status measure(solve_run *run) {
  TRY(weft_operator_apply(run->op, 0, run->u, run->b));
  TRY(weft_dot(run->context, run->u, run->b, &run->result.energy));
  TRY(allow_compiling(run, false));
  TRY(weft_domain_measure(run->fine.cells, &run->result.volume));
  TRY(measure_error(run->options, &run->equation, &run->fine, run->u, &run->result.l2_error));
  TRY(check_measures(&run->result));
  return allow_compiling(run, true);
}

static weft_status write_with_stress(const solve_run *run, weft_space **space, weft_span *stress) {
  TRY(weft_space_create(run->context, run->fine.mesh, WEFT_L2, run->options->order, 1, space));
  TRY(weft_space_allocate(*space, stress));
  TRY(weft_space_von_mises(run->fine.space, run->u, &run->equation.material, *space, *stress));
  const weft_named_field fields[] = {{"displacement", run->fine.space, run->u}, {"von_mises", *space, *stress}};
  return weft_mesh_write_vtu(run->fine.mesh, run->options->output, COUNT(fields), fields);
}

static weft_status write_output(solve_run *run) {
  const weft_named_field field = {"u", run->fine.space, run->u};
  if (!run->options->output) return WEFT_OK;
  if (!run->equation.elasticity) return weft_mesh_write_vtu(run->fine.mesh, run->options->output, 1, &field);
  weft_space *space = NULL;
  weft_span stress = {0};
  const weft_status status = write_with_stress(run, &space, &stress);
  weft_free(run->context, &stress);
  weft_release(space);
  return status;
}

static weft_status report_run(solve_run *run) {
  solve_result *result = &run->result;
  result->dofs = run->fine.length;
  TRY(weft_mesh_get_sizes(run->fine.mesh, NULL, NULL, NULL, &result->elements, NULL, NULL));
  TRY(weft_solver_get_result(run->solver, &result->iterations, &result->residual));
  TRY(weft_solver_get_accuracy(run->solver, &result->scaled_residual, &result->true_residual, &result->rounding_error));
  TRY(weft_operator_get_info(run->op, "path", &result->path));
  TRY(weft_context_get_info(run->context, "device", &result->device));
  if (writes_to_standard_output(run->options) && dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
    return FAIL(WEFT_ERROR_FILE, "cannot print the result: standard output has the file, and standard error is closed");
  report_solution(run->options, result);
  return WEFT_OK;
}

static weft_status solve(solve_run *run) {
  weft_status (*const phases[SOLVE_PHASES])(solve_run *) = {read_meshes, set_up,  precondition,
                                                            iterate,     measure, write_output};
  const double start = wall_seconds();
  TRY(problem_parse(&run->options->problem, &run->equation));
  TRY(check_output(run->options));
  TRY(open_context(&run->options->common, &run->context));
  for (int i = 0; i < SOLVE_PHASES; i++) {
    const double before = wall_seconds();
    TRY(phases[i](run));
    TRY(weft_context_synchronize(run->context));
    run->result.seconds[i] = wall_seconds() - before;
  }
  run->result.total_seconds = wall_seconds() - start;
  return report_run(run);
}

static void clear_run(solve_run *run) {
  if (run->u.data) weft_free(run->context, &run->u);
  if (run->b.data) weft_free(run->context, &run->b);
  weft_release(run->solver);
  weft_release(run->op);
  discretisation_clear(&run->fine);
  for (int i = 0; i < COUNT(run->meshes); i++) weft_release(run->meshes[i]);
  weft_release(run->context);
  problem_clear(&run->equation);
}

weft_status run_solve(int count, char **words) {
  solve_options o;
  TRY(parse_solve_options("Solves -div(k grad u) + c u = f, or linear elasticity, on a Gmsh or MFEM mesh.", true, count,
                          words, &o));
  if (o.common.help) return WEFT_OK;
  solve_run run = {.options = &o};
  const weft_status status = solve(&run);
  clear_run(&run);
  return status;
}
