// `weft-petsc solve`: from a mesh file to a distributed solution, phase by phase.
#include "krylov.h"

#include "cli/report.h"
#include "solve/verdict.h"

typedef struct {
  const solve_options *options;
  problem equation;
  weft_context *context;
  mesh_share share;
  level fine;
  krylov solver;
  piece_values u, work; // u has the Dirichlet values from the start
  Vec b, x;
  PetscReal load; // the norm of b before the Dirichlet values join it
  Vec weights;    // of the mean, where that is free; they add up to 1
  bool compiles_sparingly;
  solve_result result;
} solve_run;

static weft_status read_mesh(solve_run *run) {
  return share_read(run->options, &run->equation, run->context, &run->share);
}

static weft_status allow_compiling(const solve_run *run, bool allowed) {
  return run->compiles_sparingly ? weft_context_set_option(run->context, "jit", allowed ? "auto" : "off") : WEFT_OK;
}

// Constants cost no energy if nothing is fixed, and the reaction and Robin terms take them to 0.
static weft_status find_free_mean(solve_run *run) {
  const level *fine = &run->fine;
  PetscReal absorbed = 0;
  if (fine->fixed) return WEFT_OK;
  TRY(values_zero(fine, &run->work));
  EACH_PIECE(piece, fine) { TRY(problem_add_absorption(&run->equation, &fine->on[piece], run->work.on[piece])); }
  TRY(level_assemble(fine, &run->work, MPI_SUM, run->x));
  TRY_PETSC(VecNorm(run->x, NORM_INFINITY, &absorbed));
  run->result.zero_mean = absorbed == 0;
  return WEFT_OK;
}

// Takes out of b the constant source that no solution could balance, if that is as small as quadrature leaves it.
static weft_status balance_load(solve_run *run) {
  char message[WEFT_VERDICT_BYTES];
  const level *fine = &run->fine;
  PetscScalar volume = 0, sum = 0;
  PetscReal magnitudes = 0;
  TRY_PETSC(VecDuplicate(run->b, &run->weights));
  TRY(values_zero(fine, &run->work));
  EACH_PIECE(piece, fine) { TRY(add_mean_weights(&fine->on[piece], run->work.on[piece])); }
  TRY(level_assemble(fine, &run->work, MPI_SUM, run->weights));
  TRY_PETSC(VecSum(run->weights, &volume));
  TRY_PETSC(VecScale(run->weights, 1 / volume));
  TRY_PETSC(VecSum(run->b, &sum));
  TRY_PETSC(VecNorm(run->b, NORM_1, &magnitudes));
  if (!weft_verdict_allows_imbalance(sum, magnitudes, message)) return FAIL(WEFT_ERROR_ARGUMENT, "%s", message);
  if (*message && this_rank() == 0) warn("%s", message);
  TRY_PETSC(VecAXPY(run->b, -sum, run->weights));
  return WEFT_OK;
}

// The Dirichlet values move to the right-hand side.
static weft_status assemble_load(solve_run *run) {
  const level *fine = &run->fine;
  TRY(values_zero(fine, &run->u));
  TRY(values_zero(fine, &run->work));
  TRY(set_dirichlet_values(&run->equation, fine, &run->u));
  EACH_PIECE(piece, fine) { TRY(problem_add_load(&run->equation, &fine->on[piece], run->work.on[piece])); }
  TRY(level_assemble(fine, &run->work, MPI_SUM, run->b));
  TRY_PETSC(VecNorm(run->b, NORM_2, &run->load));
  if (!fine->fixed) return WEFT_OK;
  TRY(values_zero(fine, &run->work));
  if (fine->op[OUTER]) TRY(weft_operator_apply(fine->op[OUTER], 0, run->u.on[OUTER], run->work.on[OUTER]));
  TRY(level_assemble(fine, &run->work, MPI_SUM, run->x));
  TRY_PETSC(VecAXPY(run->b, -1, run->x));
  return WEFT_OK;
}

static weft_status set_up(solve_run *run) {
  const solve_options *o = run->options;
  level *fine = &run->fine;
  TRY(level_number(run->context, &run->share, &run->equation, o->order, choose_rules(o->points, o->order), fine));
  run->result.dofs = fine->unknowns + fine->fixed;
  run->compiles_sparingly = should_compile_sparingly(run->context, run->result.dofs / rank_count());
  TRY(allow_compiling(run, false));
  TRY(level_create_matrix(&run->equation, fine));
  TRY_PETSC(MatCreateVecs(fine->A, &run->x, &run->b));
  TRY(assemble_load(run));
  TRY(find_free_mean(run));
  return run->result.zero_mean ? balance_load(run) : WEFT_OK;
}

// Leaves x in u.
static weft_status find_energy(void *user, Vec x, double *energy) {
  solve_run *run = user;
  double own = 0;
  TRY(level_gather(&run->fine, x, &run->u));
  EACH_PIECE(piece, &run->fine) {
    double share = 0;
    TRY(weft_operator_apply(run->fine.op[piece], 0, run->u.on[piece], run->work.on[piece]));
    TRY(weft_dot(run->context, run->u.on[piece], run->work.on[piece], &share));
    own += share;
  }
  TRY(checkpoint());
  *energy = sum_over_ranks(own);
  return WEFT_OK;
}

static weft_status precondition(solve_run *run) {
  run->solver = (krylov){run->options, &run->equation, &run->share, run->result.zero_mean, find_energy, run, NULL};
  return krylov_prepare(&run->solver, &run->fine, &run->result);
}

static weft_status iterate(solve_run *run) {
  PetscScalar mean = 0;
  TRY(allow_compiling(run, true));
  TRY(krylov_solve(&run->solver, run->b, run->load, run->x, &run->result));
  if (run->weights) TRY_PETSC(VecDot(run->x, run->weights, &mean));
  TRY_PETSC(VecShift(run->x, -mean));
  return find_energy(run, run->x, &run->result.energy);
}

static weft_status measure_piece(solve_run *run, int piece) {
  const level *fine = &run->fine;
  double volume = 0, error = 0;
  TRY(allow_compiling(run, false));
  TRY(weft_domain_measure(fine->on[piece].cells, &volume));
  TRY(measure_error(run->options, &run->equation, &fine->on[piece], run->u.on[piece], &error));
  run->result.volume += volume;
  run->result.l2_error += error * error;
  return allow_compiling(run, true);
}

static weft_status measure(solve_run *run) {
  solve_result *result = &run->result;
  EACH_PIECE(piece, &run->fine) { TRY(measure_piece(run, piece)); }
  TRY(checkpoint());
  result->elements = count_over_ranks(run->share.cells, MPI_SUM);
  result->volume = sum_over_ranks(result->volume);
  result->l2_error = sqrt(sum_over_ranks(result->l2_error));
  return check_measures(result);
}

static weft_status write_output(solve_run *run) {
  return run->options->output ? write_pieces(run->options->output, &run->fine, &run->u) : WEFT_OK;
}

static weft_status solve(solve_run *run) {
  weft_status (*const phases[SOLVE_PHASES])(solve_run *) = {read_mesh, set_up,  precondition,
                                                            iterate,   measure, write_output};
  const double start = wall_seconds();
  double before = 0, after = 0;
  char path[16];
  TRY(problem_parse(&run->options->problem, &run->equation));
  TRY(start_petsc(&run->options->common, &run->context));
  if (writes_to_standard_output(run->options) || (run->options->output && !strcmp(run->options->output, "/dev/stdout")))
    return FAIL(WEFT_ERROR_ARGUMENT, "--output needs a file's name, since each rank writes a file of its own");
  const char *const suffix = strrchr(run->options->mesh, '.');
  if (run->options->output && suffix && (!strcmp(suffix, ".vtu") || !strcmp(suffix, ".pvtu")))
    return FAIL(WEFT_ERROR_ARGUMENT, "the input mesh is named like a piece of the output, which could destroy it");
  TRY(check_output(run->options));
  TRY(time_together(run->context, &after));
  for (int i = 0; i < SOLVE_PHASES; i++) {
    before = after;
    TRY(phases[i](run));
    TRY(time_together(run->context, &after));
    run->result.seconds[i] = after - before;
  }
  TRY(level_find_path(&run->fine, path, sizeof path));
  solve_result result = run->result;
  result.total_seconds = after - start;
  result.path = path;
  TRY(weft_context_get_info(run->context, "device", &result.device));
  if (this_rank() == 0) report_solution(run->options, &result);
  return WEFT_OK;
}

static void clear_run(solve_run *run) {
  (void)KSPDestroy(&run->solver.ksp);
  (void)VecDestroy(&run->b);
  (void)VecDestroy(&run->x);
  (void)VecDestroy(&run->weights);
  values_clear(&run->u);
  values_clear(&run->work);
  level_clear(&run->fine);
  share_clear(&run->share);
  weft_release(run->context);
  problem_clear(&run->equation);
}

weft_status run_parallel_solve(int count, char **words) {
  solve_options o;
  TRY(parse_solve_options("Solves -div(k grad u) + c u = f on a Gmsh or MFEM mesh, spread over the ranks.\n"
                          "Options with one dash are PETSc's, such as -ksp_monitor or -mg_coarse_pc_type hypre.",
                          false, count, words, &o));
  if (o.common.help) return WEFT_OK;
  solve_run run = {.options = &o};
  const weft_status status = solve(&run);
  clear_run(&run);
  return status;
}
