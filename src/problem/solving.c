// Builds a problem's solver, with its fixed unknowns and multigrid levels, and runs it.
#include "problem.h"

#include "checks.h"
#include "core/context.h"
#include "mesh/mesh.h"
#include "potentials.h"
#include "solve/solver.h"
#include <stdio.h>
#include <string.h>

// Without diffusion, the coarse levels of a convection term only mislead GMRES.
static bool is_pure_transport(const weft_statement *statement) {
  bool diffuses = weft_option(statement, WEFT_KEY_PHYSICS) == WEFT_PHYSICS_POISSON;
  WEFT_EACH_CLAUSE(clause, statement, WEFT_KEY_DIFFUSION) {
    if (!weft_formula_is_zero(clause->formula)) return false;
    diffuses &= clause->group != NULL;
  }
  return !diffuses && !statement->terms.count && weft_count_clauses(statement, WEFT_KEY_CONVECTION);
}

static bool has_multigrid(const weft_problem *problem) {
  return weft_option(&problem->statement, WEFT_KEY_PRECONDITIONER) == WEFT_CHOICE_MULTIGRID;
}

// Below the Schwarz smoother, a level of order 2 saves hardly an iteration, and its kernels are the slowest to compile.
static int coarser_order(const weft_problem *problem, int order) {
  const int usual = weft_coarser_order(order);
  return problem->solving.cycle.schwarz && usual == 2 ? 1 : usual;
}

static int count_levels(const weft_problem *problem) {
  const weft_statement *const statement = &problem->statement;
  int count = 1 + weft_option(statement, WEFT_KEY_REFINE);
  if (!has_multigrid(problem) || is_pure_transport(statement)) return 1;
  for (int order = weft_option(statement, WEFT_KEY_ORDER); order > 1; order = coarser_order(problem, order)) count++;
  for (const weft_mesh *mesh = problem->mesh; mesh && mesh->parent; mesh = mesh->parent) count++;
  return count;
}

static bool is_nonlinear(const weft_problem *problem) {
  return weft_count_own_terms(&problem->statement, WEFT_NONLINEAR) > 0;
}

static weft_status add_level(weft_problem *problem, weft_solver *solver, const weft_discretisation *above,
                             weft_discretisation *below) {
  weft_work *const work = &problem->solving.work;
  weft_terms terms;
  weft_operator *prolongation = NULL;
  int order = 0;
  WEFT_TRY(weft_space_get_sizes(above->space, &order, NULL, NULL));
  WEFT_TRY(weft_discretise(above->statement, above->context, order > 1 ? above->mesh : above->mesh->parent,
                           coarser_order(problem, order), true, below));
  below->is_stand_in = above->is_stand_in;
  WEFT_TRY(weft_create_terms(work, below, &terms));
  WEFT_TRY(weft_space_create_transfer(below->space, above->space, &prolongation));
  WEFT_TRY(weft_work_hold(work, prolongation));
  WEFT_TRY(weft_solver_add_level(solver, terms.jacobian, prolongation));
  if (weft_has_vector_elements(above->statement))
    return weft_add_potentials(solver, below, solver->multigrid->count == count_levels(problem));
  WEFT_TRY(weft_equip_level(solver, problem->solving.cycle, &problem->fine, above, prolongation));
  return is_nonlinear(problem) ? weft_nonlinear_add_level(work, above, below, &terms, &problem->solving.nonlinear)
                               : WEFT_OK;
}

// The coarsest level of a displacement needs its rotations.
static weft_status describe_coarsest(const weft_discretisation *on, weft_multigrid *multigrid) {
  weft_coarse *const coarse = &multigrid->coarse;
  int64_t count = on->nodes;
  double *positions = NULL;
  coarse->stands_alone = weft_option(on->statement, WEFT_KEY_PRECONDITIONER) == WEFT_CHOICE_MULTIGRID;
  if (!coarse->stands_alone || on->components == 1 || on->components != on->mesh->space_dimension) return WEFT_OK;
  WEFT_TRY(WEFT_WORK_NEW(&multigrid->map.work, positions, count * on->components));
  coarse->dimension = on->components;
  coarse->positions = positions;
  return weft_space_get_nodes(on->space, NULL, &count, NULL, positions);
}

static weft_status add_levels(weft_problem *problem, const weft_discretisation *finest, weft_solver *solver) {
  weft_discretisation above = {0}, below = {0};
  weft_status status = WEFT_OK;
  problem->solving.cycling = solver;
  if (weft_has_vector_elements(finest->statement))
    WEFT_TRY(weft_add_potentials(solver, finest, count_levels(problem) == 1 && has_multigrid(problem)));
  for (int level = 1; level < count_levels(problem) && !status; level++) {
    status = add_level(problem, solver, level == 1 ? finest : &above, &below);
    weft_discretisation_clear(&above);
    above = below;
  }
  if (!status) status = describe_coarsest(above.space ? &above : finest, solver->multigrid);
  weft_discretisation_clear(&above);
  return status;
}

static weft_status name_method(const weft_problem *problem, const char **name) {
  int choice = weft_option(&problem->statement, WEFT_KEY_SOLVER);
  if (choice == WEFT_CHOICE_AUTO) WEFT_TRY(weft_choose_method(&problem->fine, &choice));
  *name = weft_keys[WEFT_KEY_SOLVER].choices[choice];
  return WEFT_OK;
}

static weft_status choose_cycle(weft_problem *problem, const char **method) {
  WEFT_TRY(weft_problem_need_space(problem));
  WEFT_TRY(name_method(problem, method));
  return weft_choose_cycle(&problem->statement, problem->fine.mesh, weft_problem_length(problem), *method,
                           &problem->solving.cycle);
}

static weft_status refuse_free_level(const weft_problem *problem, const char *reason) {
  const char *const dashes = problem->statement.dashes;
  return WEFT_FAIL(
      WEFT_ERROR_ARGUMENT,
      "the problem is singular: nothing fixes the level of u, and %s; add %sdirichlet, %srobin or %sreaction", reason,
      dashes, dashes, dashes);
}

// The solver takes a load for balanced if it adds up to 0, which is right only if constants are null on the left too.
static weft_status check_conserving(weft_work *work, const weft_problem *problem, weft_map *map) {
  const int64_t n = problem->fine.nodes;
  double *ones = NULL, *values = NULL, leak[2], diagonal[2];
  WEFT_TRY(weft_work_begin(work));
  WEFT_TRY(weft_work_vector(work, n, &ones));
  WEFT_TRY(weft_work_vector(work, n, &values));
  WEFT_TRY(weft_fill(work->context, weft_device_span(ones, n), 1));
  WEFT_TRY(weft_map_run(map, WEFT_TRANSPOSE, ones, values));
  WEFT_TRY(weft_work_sum(work, n, values, leak));
  WEFT_TRY(weft_map_find_diagonal(map, values));
  WEFT_TRY(weft_work_sum(work, n, values, diagonal));
  if (leak[1] <= 1e-5 * diagonal[1]) return WEFT_OK;
  return refuse_free_level(problem, problem->statement.terms.count ? "the terms do not conserve it"
                                                                   : "convection crosses the boundary or has sources");
}

static weft_status create_solver(weft_problem *problem, weft_operator *op, weft_solver **solver) {
  const double *const options = problem->statement.options;
  weft_work scratch = {.context = problem->context};
  weft_span weights;
  const char *method = NULL;
  char components[16];
  bool free_mean = false;
  (void)snprintf(components, sizeof components, "%d", problem->fine.components);
  WEFT_TRY(weft_solver_create(problem->context, op, solver));
  WEFT_TRY(weft_work_hold(&problem->solving.work, *solver));
  WEFT_TRY(choose_cycle(problem, &method));
  WEFT_TRY(weft_solver_set_option(*solver, "method", method));
  WEFT_TRY(weft_solver_set_option(*solver, "preconditioner",
                                  weft_name_choice(&problem->statement, WEFT_KEY_PRECONDITIONER)));
  WEFT_TRY(weft_solver_set_option(*solver, "coarse", weft_name_choice(&problem->statement, WEFT_KEY_COARSE)));
  WEFT_TRY(weft_solver_set_option(*solver, "components", components));
  WEFT_TRY(weft_solver_set_limits(*solver, options[WEFT_KEY_TOL], (int64_t)options[WEFT_KEY_MAX_ITERATIONS]));
  WEFT_TRY(weft_solver_set_tolerances(*solver, 0, options[WEFT_KEY_ATOL]));
  for (int set = 0; set < weft_count_fixed_sets(problem); set++)
    WEFT_TRY(weft_solver_fix(*solver, problem->loads.fixed[set].count, problem->loads.fixed[set].unknowns));
  WEFT_TRY(weft_find_free_mean(&problem->fine, &free_mean));
  if (!free_mean) return WEFT_OK;
  if (is_nonlinear(problem)) return refuse_free_level(problem, "a term is nonlinear");
  if (weft_count_clauses(&problem->statement, WEFT_KEY_CONVECTION) || problem->statement.terms.count)
    WEFT_TRY(weft_work_end(&scratch, check_conserving(&scratch, problem, (*solver)->map)));
  WEFT_TRY(weft_problem_get_weights(problem, &weights));
  return weft_solver_fix_mean(*solver, weights);
}

// Hiptmair's smoother needs a definite level whose mass it knows. Other problems are preconditioned by the cycle of a
// stand-in that is one.
static bool needs_stand_in(const weft_problem *problem, const weft_solver *solver) {
  return weft_has_vector_elements(&problem->statement) && has_multigrid(problem) &&
         (solver->method != &weft_cg || problem->statement.terms.count);
}

static weft_status add_stand_in(weft_problem *problem, weft_solver *solver) {
  weft_work *const work = &problem->solving.work;
  weft_discretisation stand_in = problem->fine;
  weft_terms terms;
  weft_solver *cycling = NULL;
  weft_map *cycle = NULL;
  stand_in.is_stand_in = true;
  WEFT_TRY(weft_add_potentials(solver, &problem->fine, false));
  WEFT_TRY(weft_create_terms(work, &stand_in, &terms));
  WEFT_TRY(weft_solver_create(problem->context, terms.sum, &cycling));
  WEFT_TRY(weft_work_hold(work, cycling));
  WEFT_TRY(weft_solver_set_option(cycling, "coarse", weft_name_choice(&problem->statement, WEFT_KEY_COARSE)));
  WEFT_TRY(weft_solver_fix_like(cycling, 0, solver));
  WEFT_TRY(add_levels(problem, &stand_in, cycling));
  WEFT_TRY(weft_map_create_preconditioner(cycling, &cycle));
  WEFT_TRY(weft_work_hold(work, cycle));
  WEFT_TRY(weft_map_prepare(cycle, 0));
  return weft_solver_set_preconditioner(solver, cycle);
}

static weft_status create_newton(weft_problem *problem, weft_solver *solver) {
  const int64_t most_steps = 50;
  weft_nonlinear *const nonlinear = &problem->solving.nonlinear;
  WEFT_TRY(weft_nonlinear_begin(&problem->solving.work, &problem->terms.ops, solver, nonlinear));
  return weft_newton_set_limits(nonlinear->newton, problem->statement.options[WEFT_KEY_TOL], most_steps);
}

// A sum of well mixed terms, so that the order of the conditions does not matter.
static uint64_t hash_fixed(const weft_problem *problem) {
  uint64_t sum = 0;
  for (int set = weft_count_fixed_sets(problem); set-- > 0;)
    for (int64_t i = 0; i < problem->loads.fixed[set].count; i++) {
      uint64_t bits = (uint64_t)problem->loads.fixed[set].unknowns[i] + 1;
      for (int round = 0; round < 3; round++) bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15U;
      sum += bits;
    }
  return sum;
}

static weft_status precompile_cycle(weft_problem *problem, weft_cycle_choice more) {
  weft_solver *solver = NULL;
  WEFT_TRY(create_solver(problem, problem->terms.ops.jacobian, &solver));
  problem->solving.cycle.schwarz |= more.schwarz;
  problem->solving.cycle.single |= more.single;
  WEFT_TRY(add_levels(problem, &problem->fine, solver));
  WEFT_TRY(weft_solver_prepare(solver));
  weft_problem_drop_solver(problem);
  return WEFT_OK;
}

// A coarse mesh must fill the cache for any other, so such a job also sets up the cycles that a large one may take.
static weft_status precompile_cycles(weft_problem *problem) {
  const char *method = NULL;
  WEFT_TRY(name_method(problem, &method));
  const weft_cycle_choice may = weft_widest_cycle(&problem->statement, problem->fine.mesh, method);
  if (count_levels(problem) == 1) return WEFT_OK;
  if (may.single) WEFT_TRY(precompile_cycle(problem, (weft_cycle_choice){.single = true}));
  return may.schwarz ? precompile_cycle(problem, may) : WEFT_OK;
}

static weft_status need_solver(weft_problem *problem) {
  weft_solver *solver = NULL;
  WEFT_TRY(weft_problem_need_operator(problem));
  WEFT_TRY(weft_problem_need_fixed(problem));
  const uint64_t fixed_hash = hash_fixed(problem);
  if (problem->solving.solver && problem->solving.fixed_hash == fixed_hash) return WEFT_OK;
  weft_problem_drop_solver(problem);
  if (weft_context_precompiles(problem->context)) WEFT_TRY(precompile_cycles(problem));
  WEFT_TRY(create_solver(problem, problem->terms.ops.jacobian, &solver));
  if (is_nonlinear(problem)) WEFT_TRY(create_newton(problem, solver));
  WEFT_TRY(needs_stand_in(problem, solver) ? add_stand_in(problem, solver)
                                           : add_levels(problem, &problem->fine, solver));
  if (!is_nonlinear(problem)) WEFT_TRY(weft_solver_prepare(solver));
  problem->solving.solver = solver;
  problem->solving.fixed_hash = fixed_hash;
  return WEFT_OK;
}

weft_status weft_problem_get_solver(weft_problem *problem, weft_solver **solver) {
  WEFT_REQUIRE_GIVEN(problem);
  WEFT_REQUIRE_GIVEN(solver);
  WEFT_TRY(need_solver(problem));
  *solver = problem->solving.solver;
  return WEFT_OK;
}

weft_status weft_problem_get_newton(weft_problem *problem, weft_newton **newton) {
  WEFT_REQUIRE_GIVEN(problem);
  WEFT_REQUIRE_GIVEN(newton);
  WEFT_REQUIRE(is_nonlinear(problem), "the problem has no nonlinear term, and so no Newton's method");
  WEFT_TRY(need_solver(problem));
  *newton = problem->solving.nonlinear.newton;
  return WEFT_OK;
}

weft_status weft_problem_solve(weft_problem *problem, weft_span u) {
  WEFT_REQUIRE_GIVEN(problem);
  WEFT_TRY(weft_problem_need_vector(problem, u));
  WEFT_TRY(need_solver(problem));
  WEFT_TRY(weft_problem_need_load(problem));
  weft_solver *const solver = problem->solving.solver;
  weft_nonlinear *const nonlinear = &problem->solving.nonlinear;
  const weft_span b = weft_device_span(problem->loads.b, u.length);
  if (nonlinear->newton) {
    weft_work work = {.context = problem->context};
    WEFT_TRY(weft_work_end(&work, weft_nonlinear_impose(&work, nonlinear, &problem->fine, solver, b, u)));
    return weft_newton_solve(nonlinear->newton, b, u);
  }
  // Nothing tells of a change in a function's parameters.
  if (problem->statement.terms.count && problem->solving.has_solved) WEFT_TRY(weft_solver_prepare(solver));
  problem->solving.has_solved = true;
  WEFT_TRY(weft_impose_values(&problem->fine, u));
  return weft_solver_solve(solver, b, u);
}

weft_status weft_problem_get_info(weft_problem *problem, const char *key, const char **value) {
  WEFT_REQUIRE_GIVEN(problem);
  WEFT_REQUIRE_GIVEN(key);
  WEFT_REQUIRE_GIVEN(value);
  if (!strcmp(key, "levels")) {
    if (problem->mesh && !problem->is_piece && !problem->solving.solver) WEFT_TRY(choose_cycle(problem, value));
    (void)snprintf(problem->info, sizeof problem->info, "%d", count_levels(problem));
    *value = problem->info;
  } else if (!strcmp(key, "coarse") || !strcmp(key, "coarse_dofs")) {
    WEFT_TRY(need_solver(problem));
    const weft_coarse_report coarse = weft_solver_describe_coarse(problem->solving.cycling);
    (void)snprintf(problem->info, sizeof problem->info, "%lld", (long long)coarse.unknowns);
    *value = !strcmp(key, "coarse") ? coarse.name : problem->info;
  } else if (!strcmp(key, "solver")) {
    WEFT_TRY(weft_problem_need_space(problem));
    return name_method(problem, value);
  } else if (!strcmp(key, "smoother") || !strcmp(key, "cycle_precision")) {
    WEFT_TRY(need_solver(problem));
    *value = (!strcmp(key, "smoother") ? weft_name_smoother : weft_name_cycle_precision)(problem->solving.cycling);
  } else if (!strcmp(key, "smoothing_steps")) {
    WEFT_TRY(need_solver(problem));
    (void)snprintf(problem->info, sizeof problem->info, "%d", weft_count_smoothing_steps(problem->solving.cycling));
    *value = problem->info;
  } else {
    bool free_mean = false;
    WEFT_REQUIRE(!strcmp(key, "zero_mean"),
                 "a problem tells its levels, coarse, coarse_dofs, solver, smoother, smoothing_steps, cycle_precision "
                 "and zero_mean, not '%s'",
                 key);
    WEFT_TRY(weft_problem_need_space(problem));
    WEFT_TRY(weft_find_free_mean(&problem->fine, &free_mean));
    *value = free_mean ? "1" : "0";
  }
  return WEFT_OK;
}
