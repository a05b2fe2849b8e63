// The solver object.
#ifndef WEFT_SOLVE_SOLVER_H
#define WEFT_SOLVE_SOLVER_H

#include "multigrid.h"
#include "softness.h"
#include "verdict.h"

typedef enum { WEFT_MULTIGRID, WEFT_JACOBI, WEFT_UNPRECONDITIONED, WEFT_GIVEN_MAP } weft_preconditioner;

enum { WEFT_SOLVER_MULTIGRID, WEFT_SOLVER_GIVEN, WEFT_SOLVER_PARTS };

// It is never applied, but is a map all the same, so that those made from it see its parts and its changes.
struct weft_solver {
  weft_map base;
  weft_map *parts[WEFT_SOLVER_PARTS]; // the second is the caller's preconditioner, or NULL
  weft_multigrid *multigrid;          // its finest level has the map and the weights
  weft_map *map;
  double *weights;
  int64_t n;
  int components;  // equal blocks of the vectors, to each of which a constant could be added
  int block_count; // of a system, whose blocks then take the components' place
  weft_stretch *blocks;
  const weft_method *method;
  int restart;
  weft_preconditioner preconditioner;
  bool has_fixed;
  int64_t prepared_version;
  double *mean_weights; // NULL unless the mean is free
  double *residual, *direction, *product;
  double *earlier; // x when it was last gauged
  weft_krylov krylov;
  weft_coarse whole;                       // the finest level, if a slow cycle has given way to its factorisation
  bool may_factorise;                      // no solve since the set-up has weighed that
  bool stays_light;                        // the latest solve has had no slow iteration under light smoothing
  double level_stiffness, least_potential; // see weft_scales
  weft_softness softness;
  double reported_doubt; // the error that the latest warning was about
  weft_tolerances tolerances;
  weft_accuracy accuracy;
  int64_t max_iterations, iterations;
  weft_monitor monitor;
  void *user;
};

// Calls for a new set-up.
static inline void weft_solver_note_change(weft_solver *solver) { solver->base.changes++; }
// Prepares the solver unless it is up to date. A stale diagonal would mislead the verdict as well as the
// preconditioner.
weft_status weft_solver_refresh(weft_solver *solver);
bool weft_solver_starts_light(const weft_solver *solver);
// Iterates with light smoothing, until the method has an outcome or proves slow.
weft_status weft_solver_iterate_lightly(weft_solver *solver);
// Conjugate gradients have this long under the cycle before the next call weighs the rest of their work.
enum { WEFT_TRIAL_ITERATIONS = 20 };
// Goes on towards a residual of `target`, by a factorisation of the finest level if that looks quicker.
weft_status weft_solver_end_trial(weft_solver *solver, double target);

typedef struct {
  const char *name;
  int64_t unknowns;
} weft_coarse_report;

// What solves the coarsest level in use, and its size.
weft_coarse_report weft_solver_describe_coarse(const weft_solver *solver);

// The map must be of the solver's context and size.
weft_status weft_solver_check_map(const weft_solver *solver, const weft_map *map, const char *role);
weft_status weft_check_limits(double tolerance, int64_t max_iterations);

static inline int weft_count_stretches(const weft_solver *solver) {
  return solver->blocks ? solver->block_count : solver->components;
}
weft_stretch weft_solver_stretch(const weft_solver *solver, int index);
// Gives a system's blocks the units in which their diagonals are alike. It needs the weights.
weft_status weft_solver_find_units(weft_solver *solver);
// The 2-norm in those units, of a residual or else of a solution.
weft_status weft_solver_norm(const weft_solver *solver, const double *v, bool is_residual, double *norm);

// The scales of a solve from x, whose cold residual is that of b alone, and whether any free unknown is not 0.
weft_status weft_solver_find_scales(const weft_solver *solver, const double *x, const double *b, weft_scales *scales,
                                    bool *warm);
// All but the energy, for a residual r of this norm. The vector may hold r times the weights.
weft_status weft_solver_gauge(const weft_solver *solver, const double *x, const double *r, double norm,
                              bool is_weighted, weft_gauge *gauge);

#endif
