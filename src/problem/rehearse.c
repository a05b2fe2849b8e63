// Finds the kernels of a solve ahead of time, by a dry run, so that they compile side by side.
#include "problem.h"

#include "core/context.h"
#include "excerpt.h"
#include "mesh/mesh.h"
#include <math.h>
#include <omp.h>
#include <string.h>

// One refinement has all the kernels of several.
static int rehearsed_refinements(const weft_problem *problem) {
  return weft_option(&problem->statement, WEFT_KEY_REFINE) > 0 || problem->mesh->parent;
}

// The cycle depends on the size, which the excerpt lacks. This count of the unknowns is somewhat high.
static weft_status foresee_cycle(const weft_problem *problem, weft_cycle_choice *cycle) {
  const weft_statement *const statement = &problem->statement;
  const weft_mesh *const mesh = problem->mesh;
  const double side = ldexp(weft_option(statement, WEFT_KEY_ORDER), weft_option(statement, WEFT_KEY_REFINE));
  const double n = weft_count_components(statement, mesh) * mesh->vertices * pow(side, mesh->dimension);
  return weft_choose_cycle(statement, mesh, (int64_t)fmin(n, INT32_MAX), "cg", cycle);
}

// Solves of one description mostly share their kernels. Those that they do not are compiled when they are needed.
static void describe(const weft_problem *problem, weft_cycle_choice cycle, weft_text *text) {
  const weft_statement *const statement = &problem->statement;
  const weft_mesh *const mesh = problem->mesh;
  weft_text_append(text, "%d %d %d;", mesh->dimension, mesh->space_dimension, rehearsed_refinements(problem));
  weft_text_append(text, "%d %d;", cycle.schwarz, cycle.single);
  WEFT_EACH_SHAPE(shape, mesh) { weft_text_append(text, "%d %d;", shape, mesh->blocks[shape].nodes); }
  for (weft_key key = 0; key < WEFT_KEY_PHYSICS; key++) {
    WEFT_EACH_CLAUSE(clause, statement, key) {
      weft_text_append(text, "%d %d;", key, weft_formula_is_constant(clause->formula));
    }
  }
  for (weft_key key = WEFT_KEY_PHYSICS; key < WEFT_KEY_TOL; key++)
    if (key != WEFT_KEY_REFINE) weft_text_append(text, "%d;", weft_option(statement, key));
}

static weft_status run_dry(weft_work *work, const weft_problem *problem, weft_cycle_choice cycle) {
  const char *method = NULL;
  weft_problem *copy = NULL;
  weft_mesh *excerpt = NULL;
  double *u = NULL, *reactions = NULL, value = 0;
  WEFT_TRY(weft_excerpt_mesh(work, problem->mesh, &excerpt));
  WEFT_TRY(weft_problem_create_copy(work->context, problem, excerpt, &copy));
  WEFT_TRY(weft_work_hold(work, copy));
  copy->statement.options[WEFT_KEY_REFINE] = rehearsed_refinements(problem);
  WEFT_TRY(weft_problem_get_info(copy, "solver", &method));
  if (cycle.schwarz && !strcmp(method, "cg")) copy->statement.options[WEFT_KEY_SMOOTHER] = WEFT_CHOICE_SCHWARZ;
  if (cycle.single && !strcmp(method, "cg")) copy->statement.options[WEFT_KEY_CYCLE_PRECISION] = WEFT_CHOICE_SINGLE;
  WEFT_TRY(weft_problem_need_operator(copy));
  WEFT_TRY(weft_problem_need_load(copy));
  WEFT_TRY(weft_work_vector(work, weft_problem_length(copy), &u));
  const weft_span span = weft_device_span(u, weft_problem_length(copy));
  WEFT_TRY(weft_problem_solve(copy, span));
  WEFT_TRY(WEFT_WORK_NEW(work, reactions, weft_count_fixed_sets(copy)));
  if (!weft_has_vector_elements(&copy->statement))
    WEFT_TRY(
        weft_problem_get_reactions(copy, span, weft_count_clauses(&copy->statement, WEFT_KEY_DIRICHLET), reactions));
  WEFT_TRY(weft_problem_measure(copy, "volume", span, &value));
  return weft_count_clauses(&copy->statement, WEFT_KEY_EXACT) ? weft_problem_measure(copy, "l2_error", span, &value)
                                                              : WEFT_OK;
}

static weft_status rehearse(const weft_problem *problem, weft_cycle_choice cycle) {
  weft_work work = {0};
  WEFT_TRY(weft_context_create_rehearsal(problem->context, &work.context));
  const weft_status status = weft_work_end(&work, run_dry(&work, problem, cycle));
  weft_release(work.context);
  return status;
}

weft_status weft_problem_compile_ahead(weft_problem *problem) {
  WEFT_REQUIRE_GIVEN(problem);
  weft_device *const device = problem->context->device;
  // Users' functions belong to their context.
  if (!problem->mesh || problem->is_piece || problem->statement.terms.count) return WEFT_OK;
  weft_cycle_choice cycle;
  weft_text job = {0};
  if (foresee_cycle(problem, &cycle) != WEFT_OK) return WEFT_OK;
  describe(problem, cycle, &job);
  if (!job.failed && weft_device_needs_rehearsal(device, job.data)) {
    const double start = omp_get_wtime();
    // The solve itself reports a fault of the problem, and in its own order.
    if (rehearse(problem, cycle) == WEFT_OK) {
      weft_device_note_rehearsal(device, job.data);
      weft_device_log(device, WEFT_LOG_INFO, "a dry run found the kernels in %.0f ms", 1e3 * (omp_get_wtime() - start));
    } else weft_device_log(device, WEFT_LOG_INFO, "a dry run ended early: %s", weft_last_error());
  }
  weft_text_clear(&job);
  return WEFT_OK;
}
