// What is measured of a solution: its energy and error, the reactions, and the fields for a viewer.
#include "problem.h"

#include "kernels/problem/sample.h"
#include "material.h"
#include "mesh/mesh.h"
#include "solve/softness.h"
#include <string.h>

static weft_status apply_operator(weft_work *work, weft_problem *problem, weft_span u, double **product) {
  WEFT_TRY(weft_problem_need_vector(problem, u));
  WEFT_TRY(weft_problem_need_operator(problem));
  WEFT_TRY(weft_work_vector(work, u.length, product));
  return weft_operator_apply(problem->terms.ops.sum, 0, u, weft_device_span(*product, u.length));
}

static weft_status measure_energy(weft_work *work, weft_problem *problem, weft_span u, double *energy) {
  double *product = NULL;
  WEFT_TRY(apply_operator(work, problem, u, &product));
  WEFT_TRY(weft_dot(work->context, u, weft_device_span(product, u.length), energy));
  WEFT_REQUIRE(isfinite(*energy), "the energy overflows; rescale the data");
  return WEFT_OK;
}

// The square of the error has degree 2 p + 2, which the rule of the solve may not reach.
static weft_status measure_error(weft_work *work, weft_problem *problem, weft_span u, double *error) {
  const weft_statement *const statement = &problem->statement;
  const int least = weft_option(statement, WEFT_KEY_ORDER) + 2, asked = weft_option(statement, WEFT_KEY_POINTS);
  const int points = asked > least ? asked : least;
  weft_formula *exact = NULL;
  weft_domain *cells = NULL;
  WEFT_TRY(weft_problem_need_vector(problem, u));
  if (!problem->is_piece) WEFT_TRY(weft_problem_check(problem));
  WEFT_TRY(weft_statement_formula(work, statement, WEFT_KEY_EXACT, &exact));
  WEFT_REQUIRE(exact != NULL, "the L2 error needs %sexact", statement->dashes);
  WEFT_TRY(weft_domain_create(problem->fine.space, NULL, (weft_rules){points, points, points}, &cells));
  WEFT_TRY(weft_work_hold(work, cells));
  WEFT_TRY(weft_blame(statement, WEFT_KEY_EXACT, weft_domain_distance(cells, u, exact, error)));
  WEFT_REQUIRE(isfinite(*error), "the L2 error overflows; rescale the data");
  return WEFT_OK;
}

static weft_status measure_stiffness(weft_problem *problem, bool least, double *value) {
  weft_softness softness;
  WEFT_TRY(weft_problem_need_operator(problem));
  WEFT_TRY(weft_find_softness(problem->terms.ops.sum, &softness));
  *value = least ? softness.least : softness.mean;
  return WEFT_OK;
}

weft_status weft_problem_measure(weft_problem *problem, const char *key, weft_span u, double *value) {
  WEFT_REQUIRE_GIVEN(problem);
  WEFT_REQUIRE_GIVEN(key);
  WEFT_REQUIRE_GIVEN(value);
  weft_work work = {.context = problem->context};
  if (!strcmp(key, "energy")) return weft_work_end(&work, measure_energy(&work, problem, u, value));
  if (!strcmp(key, "l2_error")) return weft_work_end(&work, measure_error(&work, problem, u, value));
  if (!strcmp(key, "mean_stiffness")) return measure_stiffness(problem, false, value);
  if (!strcmp(key, "least_stiffness")) return measure_stiffness(problem, true, value);
  WEFT_REQUIRE(!strcmp(key, "volume"),
               "a problem measures its energy, l2_error, volume, mean_stiffness and least_stiffness, not '%s'", key);
  WEFT_TRY(weft_problem_need_space(problem));
  const weft_domain *const cells = problem->fine.cells;
  return weft_domain_measure(cells->lean ? cells->lean : cells, value);
}

static weft_status find_reactions(weft_work *work, weft_problem *problem, weft_span u, double *reactions) {
  double *product = NULL;
  WEFT_TRY(apply_operator(work, problem, u, &product));
  WEFT_TRY(weft_problem_need_load(problem));
  WEFT_TRY(weft_problem_need_fixed(problem));
  WEFT_TRY(weft_sample_begin(work));
  for (int i = 0; i < weft_count_fixed_sets(problem); i++) {
    const weft_fixed_set set = problem->loads.fixed[i];
    const void *unknowns = NULL;
    reactions[i] = 0;
    if (!set.count) continue;
    WEFT_TRY(weft_work_upload(work, WEFT_INT64, set.count, set.unknowns, &unknowns));
    WEFT_TRY(WEFT_LAUNCH(work->context, weft_sample_reaction, set.count, (const int64_t *)unknowns, product,
                         problem->loads.b, work->sums));
    WEFT_TRY(weft_work_read(work, work->sums, 1, &reactions[i]));
  }
  return WEFT_OK;
}

weft_status weft_problem_get_reactions(weft_problem *problem, weft_span u, int conditions, double *reactions) {
  WEFT_REQUIRE_GIVEN(problem);
  const int count = weft_count_clauses(&problem->statement, WEFT_KEY_DIRICHLET);
  WEFT_REQUIRE(conditions == count, "the reactions have room for %d Dirichlet conditions, but the problem has %d",
               conditions, count);
  if (!count) return WEFT_OK;
  WEFT_REQUIRE_GIVEN(reactions);
  WEFT_REQUIRE(!weft_has_vector_elements(&problem->statement), "%sphysics %s has no reactions",
               problem->statement.dashes, weft_name_choice(&problem->statement, WEFT_KEY_PHYSICS));
  weft_work work = {.context = problem->context};
  return weft_work_end(&work, find_reactions(&work, problem, u, reactions));
}

// A field of the problem's order, or of its derivative's, which `work` holds.
static weft_status create_field(weft_work *work, const weft_problem *problem, weft_continuity continuity,
                                int components, weft_space **space, weft_span *values) {
  int64_t nodes = 0;
  double *data = NULL;
  WEFT_TRY(weft_space_create(work->context, problem->fine.mesh, continuity,
                             weft_option(&problem->statement, WEFT_KEY_ORDER) - (continuity == WEFT_L2_INTEGRAL),
                             components, space));
  WEFT_TRY(weft_work_hold(work, *space));
  WEFT_TRY(weft_space_get_sizes(*space, NULL, NULL, &nodes));
  WEFT_TRY(weft_work_vector(work, components * nodes, &data));
  *values = weft_device_span(data, components * nodes);
  return WEFT_OK;
}

static weft_status write_stress(weft_work *work, const weft_problem *problem, weft_span u, const char *path) {
  weft_material material;
  weft_space *scalars = NULL, *tensors = NULL;
  weft_span von_mises, stress;
  WEFT_TRY(weft_statement_material(work, &problem->statement, &material));
  WEFT_TRY(create_field(work, problem, WEFT_L2, 1, &scalars, &von_mises));
  WEFT_TRY(create_field(work, problem, WEFT_L2, 6, &tensors, &stress));
  WEFT_TRY(weft_space_stress(problem->fine.space, u, &material, tensors, stress));
  WEFT_TRY(weft_find_von_mises(work, stress, von_mises.data));
  const weft_named_field fields[] = {
      {"displacement", problem->fine.space, u}, {"von_mises", scalars, von_mises}, {"stress", tensors, stress}};
  return weft_mesh_write_vtu(problem->fine.mesh, path, 3, fields);
}

// The flux is averaged where cells meet, so that they share their points in the file.
static weft_status write_flux(weft_work *work, const weft_problem *problem, weft_span u, const char *path) {
  const weft_discretisation *const on = &problem->fine;
  weft_named_field fields[] = {{"u", on->space, u}, {.name = "flux"}};
  weft_formula *k = NULL;
  weft_space *broken = NULL, *joined = NULL;
  weft_operator *average = NULL;
  weft_span flux;
  WEFT_TRY(weft_statement_formula(work, on->statement, WEFT_KEY_DIFFUSION, &k));
  if (!k || on->components > 1) return weft_mesh_write_vtu(on->mesh, path, 1, fields);
  WEFT_TRY(create_field(work, problem, WEFT_L2, on->mesh->space_dimension, &broken, &flux));
  WEFT_TRY(create_field(work, problem, WEFT_H1, on->mesh->space_dimension, &joined, &fields[1].values));
  WEFT_TRY(weft_blame(on->statement, WEFT_KEY_DIFFUSION, weft_space_flux(on->space, u, k, broken, flux)));
  WEFT_TRY(weft_space_create_transfer(broken, joined, &average));
  WEFT_TRY(weft_work_hold(work, average));
  WEFT_TRY(weft_operator_apply(average, 0, flux, fields[1].values));
  fields[1].space = joined;
  return weft_mesh_write_vtu(on->mesh, path, 2, fields);
}

static weft_status write_derivative(weft_work *work, const weft_problem *problem, weft_span u, const char *path) {
  const weft_discretisation *const on = &problem->fine;
  const bool has_curl = on->space->continuity == WEFT_HCURL;
  weft_named_field fields[] = {{"u", on->space, u}, {.name = has_curl ? "curl" : "divergence"}};
  weft_space *next = NULL;
  weft_operator *derivative = NULL;
  WEFT_TRY(create_field(work, problem, has_curl && on->mesh->dimension == 3 ? WEFT_HDIV : WEFT_L2_INTEGRAL, 1, &next,
                        &fields[1].values));
  WEFT_TRY(weft_space_create_derivative(on->space, next, &derivative));
  WEFT_TRY(weft_work_hold(work, derivative));
  WEFT_TRY(weft_operator_apply(derivative, 0, u, fields[1].values));
  fields[1].space = next;
  return weft_mesh_write_vtu(on->mesh, path, 2, fields);
}

weft_status weft_problem_write_vtu(weft_problem *problem, weft_span u, const char *path) {
  WEFT_REQUIRE_GIVEN(problem);
  WEFT_REQUIRE_GIVEN(path);
  WEFT_TRY(weft_problem_need_vector(problem, u));
  weft_work work = {.context = problem->context};
  if (weft_has_vector_elements(&problem->statement))
    return weft_work_end(&work, write_derivative(&work, problem, u, path));
  return weft_work_end(&work,
                       (weft_is_elastic(&problem->statement) ? write_stress : write_flux)(&work, problem, u, path));
}
