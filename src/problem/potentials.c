#include "potentials.h"

#include "checks.h"
#include "solve/hiptmair.h"
#include "solve/solver.h"

// The space whose derivatives lie in this one. `work` holds both that and the derivative.
static weft_status step_back(weft_work *work, weft_space *space, weft_space **potentials, weft_operator **derivative) {
  const bool are_vectors = space->continuity == WEFT_HDIV && space->mesh->dimension == 3;
  int order = 0;
  WEFT_TRY(weft_space_get_sizes(space, &order, NULL, NULL));
  WEFT_TRY(weft_space_create(space->context, space->mesh, are_vectors ? WEFT_HCURL : WEFT_H1, order, 1, potentials));
  WEFT_TRY(weft_work_hold(work, *potentials));
  WEFT_TRY(weft_space_create_derivative(*potentials, space, derivative));
  return weft_work_hold(work, *derivative);
}

static weft_status describe_complex(weft_work *work, weft_space *space, weft_complex *complex) {
  complex->dimension = space->mesh->dimension;
  while (space->continuity != WEFT_H1) {
    weft_complex_space *const described = &complex->spaces[complex->count++];
    double *directions = NULL;
    int64_t n = 0;
    WEFT_TRY(weft_space_get_sizes(space, NULL, NULL, &n));
    WEFT_TRY(WEFT_WORK_NEW(work, directions, complex->dimension * n));
    WEFT_TRY(weft_space_get_directions(space, NULL, directions));
    described->directions = directions;
    WEFT_TRY(step_back(work, space, &space, &described->derivative));
  }
  return WEFT_OK;
}

static weft_status refuse_lack(const weft_discretisation *on) {
  const char *const dashes = on->statement->dashes;
  const bool has_curl = on->space->continuity == WEFT_HCURL;
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT,
                   "the problem is singular: where there is no %sreaction, or too few points to see it, any %s can be "
                   "added to u; give all cells one. "
                   "About 1e-4 times the least %sdiffusion over the square of the mesh's width hardly changes %s u",
                   dashes, has_curl ? "gradient" : "curl", dashes, has_curl ? "curl" : "div");
}

// The smoother keeps only the diagonal of their mass.
static weft_status add_smoother(weft_work *scratch, weft_work *work, weft_level *level, const weft_discretisation *on) {
  weft_discretisation potentials = *on;
  weft_operator *derivative = NULL;
  weft_map *map = NULL;
  weft_terms mass;
  double lacking = 0;
  potentials.is_stand_in = true;
  WEFT_TRY(step_back(scratch, on->space, &potentials.space, &derivative));
  WEFT_TRY(weft_domain_create(potentials.space, NULL, on->rules, &potentials.cells));
  WEFT_TRY(weft_work_hold(scratch, potentials.cells));
  WEFT_TRY(weft_create_terms(scratch, &potentials, &mass));
  WEFT_TRY(weft_hiptmair_create(work, level, derivative, mass.sum, &lacking));
  if (on->is_coarse) return WEFT_OK;
  if (lacking > 0) return refuse_lack(on);
  WEFT_TRY(weft_map_create_operator(mass.sum, &map));
  WEFT_TRY(weft_work_hold(scratch, map));
  return weft_map_find_softness(map, &level->hiptmair->softness);
}

// The potentials' diagonal shows only those that lie wholly where there is no reaction.
static weft_status warn_of_gaps(weft_work *scratch, const weft_discretisation *on) {
  bool vanishes = false;
  WEFT_TRY(weft_find_vanishing_reaction(scratch, on, &vanishes));
  if (vanishes)
    WEFT_WARN(on->context, "%sreaction is 0 in part of a cell, so the problem may be singular, and u wrong by a %s",
              on->statement->dashes, on->space->continuity == WEFT_HCURL ? "gradient" : "curl");
  return WEFT_OK;
}

static weft_status add_units(weft_work *scratch, weft_work *work, const weft_level *level,
                             const weft_discretisation *on) {
  double *directions = NULL;
  WEFT_TRY(WEFT_WORK_NEW(scratch, directions, on->mesh->dimension * level->n));
  WEFT_TRY(weft_space_get_directions(on->space, NULL, directions));
  return weft_hiptmair_set_units(work, level, on->mesh->dimension, directions);
}

weft_status weft_add_potentials(weft_solver *solver, const weft_discretisation *on, bool is_coarsest) {
  weft_multigrid *const multigrid = solver->multigrid;
  weft_level *const level = &multigrid->levels[multigrid->count - 1];
  weft_work *const work = &multigrid->map.work, scratch = {.context = on->context};
  WEFT_TRY(weft_work_end(&scratch, add_smoother(&scratch, work, level, on)));
  if (!on->is_coarse && !on->is_stand_in) {
    WEFT_TRY(weft_work_end(&scratch, warn_of_gaps(&scratch, on)));
    WEFT_TRY(weft_work_end(&scratch, add_units(&scratch, work, level, on)));
  }
  return is_coarsest ? describe_complex(work, on->space, &level->hiptmair->complex) : WEFT_OK;
}
