// The choices that only a solve can make, by how fast it converges. On well-shaped cells, half the smoothing does as
// well. Where cells lock, as in a thin plate or in rubber, no coarser level helps, and a small problem is factorised.
#include "solver.h"

#include "matrix.h"

// In a smaller solve, smoothing on the diagonal is too small a share of the time.
bool weft_solver_starts_light(const weft_solver *solver) {
  const int64_t least_unknowns = 1000000;
  const weft_multigrid *const multigrid = solver->multigrid;
  const weft_smoother *const smoother = multigrid->levels->smoother;
  return solver->method == &weft_cg && solver->krylov.is.preconditioner == &multigrid->map && multigrid->count > 1 &&
         (smoother && smoother->smoothing.steps ? smoother->light.steps > 0 : solver->n >= least_unknowns);
}

// The first iteration tells more of the load than of the cycle, and the second still something.
weft_status weft_solver_iterate_lightly(weft_solver *solver) {
  weft_krylov *const krylov = &solver->krylov;
  weft_status status = WEFT_OK;
  solver->multigrid->is_light = true;
  while (!status && solver->stays_light && weft_krylov_outcome(krylov) == WEFT_RUNNING) {
    const double before = krylov->seen[WEFT_KRYLOV_RR];
    status = weft_krylov_advance(krylov);
    const double least_fall = krylov->steps <= 1 ? 0 : krylov->steps == 2 ? 3 : 5;
    solver->stays_light = krylov->seen[WEFT_KRYLOV_RR] * least_fall * least_fall <= before;
  }
  solver->multigrid->is_light = false;
  return status;
}

typedef struct {
  weft_map map;
  const weft_coarse *whole;
} factorised_map;

static weft_status apply(weft_map *map, int flags, weft_span x, weft_span y) {
  (void)flags;
  return weft_coarse_solve(((const factorised_map *)map)->whole, true, x.data, y.data);
}

// What the rest of the solve would cost at its rate so far, in multiplications of a factorisation.
static double find_budget(const weft_solver *solver, double target) {
  const double most_iterations = 500, per_unknown = 1000, per_term = 2, slowing = 4, most = 1e10;
  const double *const seen = solver->krylov.seen, rr = seen[WEFT_KRYLOV_RR];
  const double gained = log(seen[WEFT_KRYLOV_FIRST_RR] / rr), wanted = log(rr / target / target);
  const double left = gained > 0 ? fmin(WEFT_TRIAL_ITERATIONS * wanted / gained, most_iterations) : most_iterations;
  // Assembling takes an apply for each of an element's unknowns, and an iteration about ten. At the high orders
  // where that matters, the first iterations are far quicker than the rest.
  const weft_matrix_size size = weft_measure_assembly(weft_map_get_operator(solver->multigrid->levels->map), solver->n);
  const double applies = size.is_dense ? 10 * slowing * left - size.nodes * size.components : 0;
  return fmin(fmax(left * per_unknown * (double)solver->n, applies * per_term * size.terms), most);
}

weft_status weft_solver_end_trial(weft_solver *solver, double target) {
  static const weft_map_kind kind = {.name = "a factorisation", .apply = apply};
  weft_krylov *const krylov = &solver->krylov;
  weft_map *map = NULL;
  solver->may_factorise = false;
  krylov->is.max_iterations = solver->max_iterations;
  WEFT_TRY(weft_coarse_factorise(&solver->whole, solver->multigrid->levels, find_budget(solver, target),
                                 solver->mean_weights != NULL));
  if (!solver->whole.inverse) return weft_krylov_resume(krylov, target);
  WEFT_TRY(weft_map_create_held(&solver->whole.work, &kind, sizeof(factorised_map), solver->n, &map));
  ((factorised_map *)map)->whole = &solver->whole;
  krylov->is.preconditioner = map;
  return weft_krylov_start(krylov, true, 0, target);
}

weft_coarse_report weft_solver_describe_coarse(const weft_solver *solver) {
  const weft_multigrid *const multigrid = solver->multigrid;
  const weft_map *const inverse = solver->whole.inverse ? solver->whole.inverse : multigrid->coarse.inverse;
  if (inverse) return (weft_coarse_report){inverse->kind->name, inverse->rows};
  if (solver->krylov.is.preconditioner != &multigrid->map) return (weft_coarse_report){"none", 0};
  return (weft_coarse_report){"iterative", multigrid->levels[multigrid->count - 1].n};
}
