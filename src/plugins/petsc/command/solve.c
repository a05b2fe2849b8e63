// `weft-petsc solve`: from a mesh file to a distributed solution, phase by phase.
#include "krylov.h"

#include "cli/report.h"
#include "solve/verdict.h"
#include <string.h>

typedef struct {
  const solve_options *options;
  weft_problem *problem;
  weft_context *context, *sparing;
  mesh_share share;
  level fine;
  operator_kind kind;
  krylov solver;
  piece_values u, work; // u has the Dirichlet values from the start
  Vec load, b, x;       // the Dirichlet values have joined b
  Vec weights;          // of the mean, where that is free; they add up to 1
  solve_result result;
} solve_run;

static weft_status read_mesh(solve_run *run) {
  return share_read(run->options, run->context, &run->problem, &run->share);
}

// The pieces choose as `weft solve` does, and the most demanding one decides.
static weft_status survey_pieces(solve_run *run) {
  int64_t holding = 0, kind = DEFINITE;
  EACH_PIECE(piece, &run->fine) {
    const char *method = NULL;
    int floats = 0;
    TRY(weft_problem_get_info(run->fine.on[piece].problem, "solver", &method));
    kind = PetscMax(kind, find_method(method));
    TRY(get_problem_number(run->fine.on[piece].problem, "zero_mean", &floats));
    holding += !floats;
  }
  TRY(checkpoint());
  run->kind = (operator_kind)count_over_ranks(kind, MPI_MAX);
  run->result.zero_mean = !count_over_ranks(holding, MPI_SUM);
  return WEFT_OK;
}

// Sums a vector that each piece lends.
static weft_status assemble(solve_run *run, weft_status (*get)(weft_problem *, weft_span *), Vec v) {
  TRY(values_zero(&run->fine, &run->work));
  EACH_PIECE(piece, &run->fine) {
    weft_span lent;
    TRY(get(run->fine.on[piece].problem, &lent));
    TRY(weft_copy(run->context, lent, run->work.on[piece]));
  }
  return level_assemble(&run->fine, &run->work, MPI_SUM, v);
}

// A load that adds up to 0 is balanced only if constants are null on the left too.
static weft_status check_conserving(solve_run *run) {
  PetscReal leak = 0, diagonal = 0;
  TRY_PETSC(VecSet(run->weights, 1));
  TRY_PETSC(MatMultTranspose(run->fine.A, run->weights, run->x));
  TRY_PETSC(VecNorm(run->x, NORM_1, &leak));
  TRY_PETSC(MatGetDiagonal(run->fine.A, run->x));
  TRY_PETSC(VecNorm(run->x, NORM_1, &diagonal));
  if (leak <= 1e-5 * diagonal) return WEFT_OK;
  return FAIL(WEFT_ERROR_ARGUMENT, "the problem is singular: nothing fixes the level of u, and convection crosses the "
                                   "boundary or has sources; add --dirichlet, --robin or --reaction");
}

// Takes out of the load the constant source that no solution could balance, if that is as small as quadrature leaves
// it.
static weft_status balance_load(solve_run *run) {
  char message[WEFT_VERDICT_BYTES];
  PetscScalar volume = 0, sum = 0;
  PetscReal magnitudes = 0;
  TRY_PETSC(VecDuplicate(run->b, &run->weights));
  if (run->options->formulas[CONVECTION].count) TRY(check_conserving(run));
  TRY(assemble(run, weft_problem_get_weights, run->weights));
  TRY_PETSC(VecSum(run->weights, &volume));
  TRY_PETSC(VecScale(run->weights, 1 / volume));
  TRY_PETSC(VecSum(run->load, &sum));
  TRY_PETSC(VecNorm(run->load, NORM_1, &magnitudes));
  if (!weft_verdict_allows_imbalance(sum, magnitudes, message)) return FAIL(WEFT_ERROR_ARGUMENT, "%s", message);
  if (*message && this_rank() == 0) warn("%s", message);
  TRY_PETSC(VecAXPY(run->load, -sum, run->weights));
  return WEFT_OK;
}

// That of u, with its fixed values.
static weft_status find_residual(solve_run *run, Vec residual) {
  const level *fine = &run->fine;
  EACH_PIECE(piece, fine) { TRY(weft_operator_apply(fine->on[piece].op, 0, run->u.on[piece], run->work.on[piece])); }
  TRY(level_assemble(fine, &run->work, MPI_SUM, residual));
  TRY_PETSC(VecAYPX(residual, -1, run->load));
  return WEFT_OK;
}

// On a small problem the fallback does the whole set-up in less time than one compilation takes. The choice depends on
// the size alone, which keeps a deterministic solve so.
static weft_context *choose_sparing(weft_context *context, int64_t unknowns) {
  const int64_t most_unknowns = 30000;
  const char *jit = NULL;
  const bool automatic = weft_context_get_info(context, "jit", &jit) == WEFT_OK && !strcmp(jit, "auto");
  return automatic && !is_gpu(context) && unknowns <= most_unknowns ? context : NULL;
}

static weft_status allow_compiling(weft_context *sparing, bool allowed) {
  return sparing ? weft_context_set_option(sparing, "jit", allowed ? "auto" : "off") : WEFT_OK;
}

static weft_status set_up(solve_run *run) {
  level *fine = &run->fine;
  TRY(level_number(run->context, &run->share, run->problem, 0, fine));
  run->result.dofs = fine->unknowns + fine->fixed;
  run->sparing = choose_sparing(run->context, run->result.dofs / rank_count());
  TRY(allow_compiling(run->sparing, false));
  TRY(level_create_matrix(fine));
  TRY_PETSC(MatCreateVecs(fine->A, &run->x, &run->b));
  TRY_PETSC(VecDuplicate(run->b, &run->load));
  TRY(values_zero(fine, &run->u));
  TRY(set_dirichlet_values(fine, &run->u));
  TRY(assemble(run, weft_problem_get_load, run->load));
  TRY(survey_pieces(run));
  if (run->result.zero_mean) TRY(balance_load(run));
  return find_residual(run, run->b);
}

// Leaves x in u.
static weft_status find_energy(solve_run *run, Vec x, double *energy) {
  double own = 0;
  TRY(level_gather(&run->fine, x, &run->u));
  EACH_PIECE(piece, &run->fine) {
    double share = 0;
    TRY(weft_problem_measure(run->fine.on[piece].problem, "energy", run->u.on[piece], &share));
    own += share;
  }
  TRY(checkpoint());
  *energy = sum_over_ranks(own);
  return WEFT_OK;
}

// Taken apart, the fixed and the free values leave the rounding of two large terms that cancel. With vector elements
// only a small reaction resists that, so their operators take u whole.
static weft_status review(void *user, Vec x, Vec residual, double *energy) {
  solve_run *run = user;
  TRY(find_energy(run, x, energy));
  if (run->fine.continuity != WEFT_H1) return find_residual(run, residual);
  TRY_PETSC(MatResidual(run->fine.A, run->b, x, residual));
  return WEFT_OK;
}

// The norm of a vector whose entries all have the mean magnitude of the fixed values.
static double find_fixed_size(const solve_run *run) {
  const level *fine = &run->fine;
  const double *u = run->u.on[OUTER].data;
  double sums[2] = {0, 0};
  for (int64_t i = 0; i < fine->on[OUTER].length; i++)
    if (fine->condition[i]) sums[0] += fabs(u[i]), sums[1]++;
  sum_lists_over_ranks(COUNT(sums), sums);
  return sums[0] / fmax(sums[1], 1) * sqrt((double)fine->unknowns);
}

static weft_status precondition(solve_run *run) {
  run->solver = (krylov){.options = run->options,
                         .problem = run->problem,
                         .share = &run->share,
                         .kind = run->kind,
                         .singular = run->result.zero_mean,
                         .review = review,
                         .user = run,
                         .fixed_size = run->fine.continuity == WEFT_H1 ? 0 : find_fixed_size(run)};
  return krylov_prepare(&run->solver, &run->fine, &run->result);
}

static weft_status iterate(solve_run *run) {
  PetscScalar mean = 0;
  PetscReal load = 0;
  TRY(allow_compiling(run->sparing, true));
  TRY_PETSC(VecNorm(run->load, NORM_2, &load));
  TRY(krylov_solve(&run->solver, run->b, load, run->x, &run->result));
  if (run->weights) TRY_PETSC(VecDot(run->x, run->weights, &mean));
  TRY_PETSC(VecShift(run->x, -mean));
  return find_energy(run, run->x, &run->result.energy);
}

// Only outer pieces have fixed nodes. Each brings its own cells' share of A u - b.
static weft_status find_reactions(solve_run *run) {
  const level *fine = &run->fine;
  const level_piece *outer = &fine->on[OUTER];
  double sums[3 * MAX_LIST] = {0};
  TRY(values_zero(fine, &run->work));
  if (fine->fixed && outer->op) {
    const weft_span residual = run->work.on[OUTER];
    weft_span b;
    TRY(weft_operator_apply(outer->op, 0, run->u.on[OUTER], residual));
    TRY(weft_problem_get_load(outer->problem, &b));
    TRY(weft_axpy(run->context, -1, b, residual));
    for (int64_t i = 0; i < outer->length; i++)
      if (fine->condition[i])
        sums[(fine->condition[i] - 1) * fine->components + i / outer->nodes] += ((const double *)residual.data)[i];
  }
  TRY(checkpoint());
  sum_lists_over_ranks(run->options->formulas[DIRICHLET].count * fine->components, sums);
  return add_reactions(run->options, sums, &run->result);
}

static weft_status measure(solve_run *run) {
  solve_result *result = &run->result;
  result->dimension = run->fine.dimension;
  result->components = run->fine.continuity == WEFT_H1 ? run->fine.components : result->dimension;
  if (run->fine.continuity == WEFT_H1) TRY(find_reactions(run));
  TRY(allow_compiling(run->sparing, false));
  EACH_PIECE(piece, &run->fine) {
    TRY(add_measures(run->options, run->fine.on[piece].problem, run->u.on[piece], result));
  }
  TRY(checkpoint());
  result->elements = count_over_ranks(run->share.cells, MPI_SUM);
  result->volume = sum_over_ranks(result->volume);
  result->l2_error = sqrt(sum_over_ranks(result->l2_error * result->l2_error));
  return run->options->probes.count ? take_probes(run->options, &run->share, &run->fine, &run->u, result) : WEFT_OK;
}

static weft_status write_output(solve_run *run) {
  return run->options->output ? write_pieces(run->options, &run->fine, &run->u) : WEFT_OK;
}

static weft_status solve(solve_run *run) {
  weft_status (*const phases[SOLVE_PHASES])(solve_run *) = {read_mesh, set_up,  precondition,
                                                            iterate,   measure, write_output};
  const double start = wall_seconds();
  double before = 0, after = 0;
  char path[16];
  TRY(start_petsc(&run->options->common, &run->context));
  if (writes_to_standard_output(run->options) || (run->options->output && !strcmp(run->options->output, "/dev/stdout")))
    return FAIL(WEFT_ERROR_ARGUMENT, "--output needs a file's name, since each rank writes a file of its own");
  const char *const suffix = strrchr(run->options->mesh, '.');
  if (run->options->output && suffix && (!strcmp(suffix, ".vtu") || !strcmp(suffix, ".pvtu")))
    return FAIL(WEFT_ERROR_ARGUMENT, "the input mesh is named like a piece of the output, which could destroy it");
  TRY(check_output(run->options));
  TRY(check_solver_options(run->options));
  TRY(time_together(run->context, &after));
  for (int i = 0; i < SOLVE_PHASES; i++) {
    before = after;
    TRY(phases[i](run));
    TRY(time_together(run->context, &after));
    run->result.seconds[i] = after - before;
  }
  TRY(allow_compiling(run->sparing, true));
  TRY(level_find_path(&run->fine, path, sizeof path));
  solve_result result = run->result;
  result.total_seconds = after - start;
  result.path = path;
  TRY(weft_context_get_info(run->context, "device", &result.device));
  if (this_rank() == 0) report_solution(run->options, &result);
  return WEFT_OK;
}

static void clear_run(solve_run *run) {
  krylov_clear(&run->solver);
  (void)VecDestroy(&run->load);
  (void)VecDestroy(&run->b);
  (void)VecDestroy(&run->x);
  (void)VecDestroy(&run->weights);
  clear_result(&run->result);
  values_clear(&run->u);
  values_clear(&run->work);
  level_clear(&run->fine);
  share_clear(&run->share);
  weft_release(run->context);
  weft_release(run->problem);
}

weft_status run_parallel_solve(int count, char **words) {
  solve_options o;
  TRY(parse_solve_options("Solves what `weft solve` does, on a mesh that is spread over the ranks.\n"
                          "Options with one dash are PETSc's, such as -ksp_monitor or -mg_coarse_pc_type hypre.",
                          true, count, words, &o));
  if (o.common.help) return WEFT_OK;
  solve_run run = {.options = &o};
  const weft_status status = solve(&run);
  clear_run(&run);
  return status;
}
