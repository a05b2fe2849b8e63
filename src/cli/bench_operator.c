// Times y = A x, or whole iterations of conjugate gradients.
#include "bench.h"

// Enough that the start of a solve hardly counts, as in a real one.
static int cg_iterations(weft_context *context) { return is_gpu(context) ? 200 : 50; }

typedef struct {
  const bench_case *bench;
  weft_operator *terms[MAX_BENCH_BLOCKS], *op;
  weft_solver *solver;
  weft_span u, v, y, solution, doubles;
} operator_run;

static int test_components(const bench_case *bench) {
  return bench->problem->kind == GRADIENT ? bench->mesh->space_dimension : bench->problem->components;
}

static weft_status create_term(const bench_case *bench, int block, bench_parts *trial, bench_parts *test,
                               weft_operator **op) {
  const bench_kind kind = bench->problem->kind;
  TRY(bench_parts_create(bench, block, bench->problem->components, true, trial));
  if (kind == USER_DIFFUSION) return create_user_diffusion(bench, trial, op);
  if (kind == DERIVED_JACOBIAN) return create_derived_jacobian(bench, trial, op);
  if (is_physics(bench->problem)) return create_physics(bench, trial, op);
  if (has_vector_elements(bench->problem)) {
    const weft_coefficient ones = {weft_host_span((const double[]){1, 1}, 2), 2};
    return weft_operator_create_form(trial->geometry, kind == MAXWELL ? "maxwell" : "grad_div", trial->restriction,
                                     trial->basis, trial->restriction, trial->basis, &ones, op);
  }
  if (kind == MASS) return weft_operator_create_mass(trial->geometry, trial->restriction, trial->basis, NULL, op);
  if (kind == DIFFUSION)
    return weft_operator_create_diffusion(trial->geometry, trial->restriction, trial->basis, NULL, op);
  TRY(bench_parts_create(bench, block, test_components(bench), false, test));
  return weft_operator_create_gradient(trial->geometry, trial->restriction, trial->basis, test->restriction,
                                       trial->basis, NULL, op);
}

static weft_status create_operator(void *data) {
  operator_run *const run = data;
  const int blocks = run->bench->mesh->blocks;
  if (has_faces(run->bench->problem)) return create_faces_problem(run->bench, run->terms, &run->op);
  for (int block = 0; block < blocks; block++) {
    bench_parts trial = {0}, test = {0};
    const weft_status status = create_term(run->bench, block, &trial, &test, &run->terms[block]);
    bench_parts_clear(&trial);
    bench_parts_clear(&test);
    TRY(status);
  }
  if (blocks > 1) return weft_operator_create_sum(blocks, run->terms, &run->op);
  run->op = weft_retain(run->terms[0]);
  return WEFT_OK;
}

static weft_status apply_step(void *data) {
  const operator_run *run = data;
  return weft_operator_apply(run->op, 0, run->u, run->y);
}

static weft_status solve_step(void *data) {
  const operator_run *run = data;
  int64_t iterations = 0;
  TRY(weft_fill(run->bench->context, run->solution, 0));
  const weft_status status = weft_solver_solve(run->solver, run->y, run->solution);
  TRY(weft_solver_get_result(run->solver, &iterations, NULL));
  return status == WEFT_ERROR_CONVERGENCE && iterations == cg_iterations(run->bench->context) ? WEFT_OK : status;
}

// Solves A x = A u, which has a solution even where A is singular. The start of each solve counts against the rate.
static weft_status time_cg(operator_run *run, double *seconds, int64_t *iterations) {
  weft_context *context = run->bench->context;
  TRY(weft_allocate(context, WEFT_FLOAT64, run->u.length, &run->solution));
  TRY(weft_solver_create(context, run->op, &run->solver));
  TRY(weft_solver_set_option(run->solver, "preconditioner", run->bench->preconditioner));
  TRY(weft_solver_set_limits(run->solver, 1e-12, cg_iterations(context)));
  TRY(bench_time(context, solve_step, run, seconds));
  TRY(weft_solver_get_result(run->solver, iterations, NULL));
  *seconds /= (double)*iterations;
  return WEFT_OK;
}

static weft_status measure(operator_run *run, report_style style) {
  const bench_case *bench = run->bench;
  TRY(bench_vector_create(bench, BENCH_U, bench->problem->components, &run->u));
  TRY(bench_vector_create(bench, BENCH_V, test_components(bench), &run->v));
  TRY(weft_allocate(bench->context, run->u.type, run->v.length, &run->y));
  bench_seconds seconds = {0};
  double checksum = 0;
  int64_t iterations = 0;
  TRY(bench_start(bench->context, create_operator, apply_step, run, &seconds));
  if (bench->preconditioner) TRY(time_cg(run, &seconds.step, &iterations));
  else TRY(bench_time(bench->context, apply_step, run, &seconds.step));
  if (bench->single) {
    TRY(weft_allocate(bench->context, WEFT_FLOAT64, run->y.length, &run->doubles));
    TRY(weft_convert(bench->context, run->y, run->doubles));
  }
  TRY(weft_dot(bench->context, run->v, bench->single ? run->doubles : run->y, &checksum));

  const char *text = "stored";
  report out;
  const bool is_sum = has_faces(bench->problem) && bench->mesh->blocks > 1;
  if (is_sum) text = "mixed";
  else if (!has_own_factors(bench->problem)) TRY(weft_operator_get_info(run->terms[0], "factors", &text));
  TRY(bench_report_begin(bench, style, &out));
  report_text(&out, "geometry", text);
  report_text(&out, "geometry_option", bench->geometry);
  TRY(weft_operator_get_info(run->op, "path", &text));
  report_text(&out, "path", text);
  report_measurement(&out, "gdofs_per_s", 1e-9 * (double)run->u.length / seconds.step);
  report_real(&out, "checksum", checksum);
  if (bench->preconditioner) {
    double residual = 0;
    TRY(weft_solver_get_result(run->solver, NULL, &residual));
    report_text(&out, "preconditioner", bench->preconditioner);
    report_integer(&out, "iterations", iterations);
    report_real(&out, "residual", residual);
  }
  bench_report_end(&out, seconds);
  return WEFT_OK;
}

weft_status bench_operator(const bench_case *bench, report_style style) {
  operator_run run = {.bench = bench};
  const weft_status status = measure(&run, style);
  weft_span *const spans[] = {&run.u, &run.v, &run.y, &run.solution, &run.doubles};
  for (int i = 0; i < COUNT(spans); i++) weft_free(bench->context, spans[i]);
  for (int block = 0; block < MAX_BENCH_BLOCKS; block++) weft_release(run.terms[block]);
  weft_release(run.solver);
  weft_release(run.op);
  return status;
}
