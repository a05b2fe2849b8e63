#include "smoothers.h"

#include "mesh/mesh.h"
#include "solve/point_blocks.h"
#include "solve/schwarz.h"
#include "solve/single.h"
#include "solve/solver.h"
#include <string.h>

// Each choice has kernels of its own to compile and set up, which a smaller problem does not repay.
enum { LEAST_SCHWARZ_UNKNOWNS = 200000, LEAST_SINGLE_UNKNOWNS = 1000000 };
enum { LEAST_AUTOMATIC_ORDER = 4, SINGLE_SHARE = 32 };

static const double stretched_ratio = 5, stretched_share = 0.1;

// The shape of all cells, or -1 unless they are quadrilaterals or hexahedra.
static int tensor_shape(const weft_mesh *mesh) {
  const int shape = weft_next_shape(mesh, 0);
  return (shape == WEFT_QUADRILATERAL || shape == WEFT_HEXAHEDRON) && mesh->blocks[shape].count == mesh->cells ? shape
                                                                                                               : -1;
}

// Compares the longest edge at the cell's first corner with the shortest, and likewise at its last.
static bool is_stretched(const weft_mesh *mesh, int shape, int32_t cell) {
  const double *const nodes = weft_cell_coordinates(mesh, shape, cell);
  const int order = mesh->geometry.order, last = mesh->blocks[shape].nodes - 1, width = mesh->space_dimension;
  for (int corner = 0; corner <= last; corner += last) {
    double shortest = INFINITY, longest = 0;
    for (int axis = 0, step = corner ? -order : order; axis < mesh->dimension; axis++, step *= order + 1) {
      double length = 0;
      for (int i = 0; i < width; i++)
        length = hypot(length, nodes[(corner + step) * width + i] - nodes[corner * width + i]);
      shortest = fmin(shortest, length);
      longest = fmax(longest, length);
    }
    if (longest > stretched_ratio * shortest) return true;
  }
  return false;
}

static bool has_stretched_cells(const weft_mesh *fine, int shape) {
  const weft_mesh *const mesh = weft_mesh_coarsest_alike(fine);
  int32_t stretched = 0;
  WEFT_EACH_CELL(cell, mesh, shape) stretched += is_stretched(mesh, shape, cell);
  return stretched >= stretched_share * mesh->cells;
}

static bool has_built_in_cg(const weft_statement *statement, const char *method) {
  return !strcmp(method, "cg") && !statement->terms.count && !weft_has_vector_elements(statement);
}

weft_cycle_choice weft_widest_cycle(const weft_statement *statement, const weft_mesh *mesh, const char *method) {
  const bool chooses = has_built_in_cg(statement, method);
  return (weft_cycle_choice){.schwarz = chooses && weft_option(statement, WEFT_KEY_SMOOTHER) == WEFT_CHOICE_AUTO &&
                                        tensor_shape(mesh) >= 0 &&
                                        weft_option(statement, WEFT_KEY_ORDER) >= LEAST_AUTOMATIC_ORDER,
                             .single = chooses && weft_option(statement, WEFT_KEY_CYCLE_PRECISION) == WEFT_CHOICE_AUTO};
}

weft_status weft_choose_cycle(const weft_statement *statement, const weft_mesh *mesh, int64_t n, const char *method,
                              weft_cycle_choice *choice) {
  const int smoother = weft_option(statement, WEFT_KEY_SMOOTHER), order = weft_option(statement, WEFT_KEY_ORDER);
  const int precision = weft_option(statement, WEFT_KEY_CYCLE_PRECISION), shape = tensor_shape(mesh);
  const bool definite = !strcmp(method, "cg"), built_in = has_built_in_cg(statement, method);
  const weft_cycle_choice may = weft_widest_cycle(statement, mesh, method);
  WEFT_REQUIRE(smoother != WEFT_CHOICE_SCHWARZ || (definite && shape >= 0 && order >= WEFT_LEAST_SCHWARZ_ORDER),
               "%ssmoother schwarz needs cg, an order of %d or more, and only quadrilaterals or hexahedra",
               statement->dashes, WEFT_LEAST_SCHWARZ_ORDER);
  WEFT_REQUIRE(smoother != WEFT_CHOICE_BLOCKS || (definite && weft_is_elastic(statement) && mesh->dimension > 1),
               "%ssmoother blocks needs cg, and elasticity in a plane or in space", statement->dashes);
  // Vector elements get the cycle of a definite stand-in.
  const int coarse = weft_option(statement, WEFT_KEY_COARSE);
  WEFT_REQUIRE((coarse != WEFT_CHOICE_DIRECT && coarse != WEFT_CHOICE_AGGREGATION) || definite ||
                   weft_has_vector_elements(statement),
               "%scoarse %s needs cg, and this problem takes %s", statement->dashes,
               weft_name_choice(statement, WEFT_KEY_COARSE), method);
  WEFT_REQUIRE(precision != WEFT_CHOICE_SINGLE || built_in,
               "%scycle-precision single needs cg, and built-in terms only", statement->dashes);
  choice->schwarz = smoother == WEFT_CHOICE_SCHWARZ ||
                    (may.schwarz && n >= LEAST_SCHWARZ_UNKNOWNS && has_stretched_cells(mesh, shape));
  const bool is_large = n >= (choice->schwarz ? LEAST_SCHWARZ_UNKNOWNS : LEAST_SINGLE_UNKNOWNS);
  choice->single = precision == WEFT_CHOICE_SINGLE || (may.single && is_large);
  return WEFT_OK;
}

static weft_status add_single(weft_work *scratch, weft_work *work, weft_level *level, const weft_discretisation *on,
                              weft_operator *prolongation) {
  weft_operator *op = NULL;
  WEFT_TRY(weft_create_single_terms(scratch, on, &op));
  return weft_single_create(work, level, op, prolongation);
}

// Unlike the unknowns, this has the same ratios on a small mesh as on a large one, and so both get the same kernels.
static double weigh(const weft_discretisation *on) {
  return on->mesh->cells * pow(on->space->nodes.order, on->mesh->dimension);
}

weft_status weft_equip_level(weft_solver *solver, weft_cycle_choice choice, const weft_discretisation *fine,
                             const weft_discretisation *on, weft_operator *prolongation) {
  weft_multigrid *const multigrid = solver->multigrid;
  weft_level *const level = &multigrid->levels[multigrid->count - 2];
  weft_work *const work = &multigrid->map.work, scratch = {.context = on->context};
  const int order = on->space->nodes.order;
  // A cache that one refinement has filled must serve all, and at order 1 its only coarse level is the coarsest.
  const bool is_cached = !on->is_coarse || weft_option(on->statement, WEFT_KEY_ORDER) > 1;
  const bool single = choice.single && is_cached && weigh(on) >= weigh(fine) / SINGLE_SHARE;
  if (choice.schwarz && order >= WEFT_LEAST_SCHWARZ_ORDER)
    WEFT_TRY(
        weft_schwarz_create(work, on->cells->blocks->restriction, on->mesh->dimension, order, single, &level->offered));
  if (weft_option(on->statement, WEFT_KEY_SMOOTHER) == WEFT_CHOICE_BLOCKS)
    WEFT_TRY(weft_point_blocks_create(work, on->components, &level->offered));
  if (!single) return WEFT_OK;
  return weft_work_end(&scratch, add_single(&scratch, work, level, on, prolongation));
}

static bool has_cycle(const weft_solver *solver) {
  return solver->preconditioner == WEFT_MULTIGRID && solver->multigrid->count > 1;
}

const char *weft_name_smoother(const weft_solver *solver) {
  const weft_smoother *const smoother = solver->multigrid->levels->smoother;
  return !has_cycle(solver) ? "none" : smoother ? smoother->name : "jacobi";
}

int weft_count_smoothing_steps(const weft_solver *solver) {
  return has_cycle(solver) ? weft_multigrid_smoothing(solver->multigrid, solver->stays_light).steps : 0;
}

const char *weft_name_cycle_precision(const weft_solver *solver) {
  return !has_cycle(solver) ? "none" : solver->multigrid->singles ? "single" : "double";
}
