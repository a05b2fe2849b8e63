// A solution's value, gradient and stress at given points.
#include "problem.h"

#include "material.h"
#include "space/locate.h"
#include <math.h>
#include <stdlib.h>

typedef struct {
  int64_t count;
  int *cells; // that hold each point
  weft_hits hits;
} probes;

// Coordinates that the mesh lacks must be those of its plane or line.
static weft_status locate(weft_work *work, const weft_mesh *mesh, int width, const double *given, probes *p) {
  const int kept = mesh->space_dimension;
  double lower[3], upper[3], size = 0, *points = NULL;
  WEFT_REQUIRE(width >= kept && width <= 3, "a point on this mesh needs %d coordinate%s, not %d", kept,
               kept > 1 ? "s" : "", width);
  WEFT_REQUIRE(p->count == 0 || (p->count > 0 && given), "the points are NULL, or their count is negative");
  WEFT_TRY(weft_mesh_get_bounds(mesh, lower, upper));
  for (int d = 0; d < kept; d++) size = fmax(size, upper[d] - lower[d]);
  WEFT_TRY(WEFT_WORK_NEW(work, points, p->count * kept));
  WEFT_TRY(WEFT_WORK_NEW(work, p->cells, p->count));
  for (int64_t i = 0; i < p->count; i++)
    for (int d = 0; d < width; d++) {
      const double x = given[i * width + d], level = d == 2 ? weft_mesh_origin(mesh)->height : 0;
      if (d < kept) points[i * kept + d] = x;
      WEFT_REQUIRE(d < kept || fabs(x - level) <= 1e-6 * fmax(size, fabs(level)),
                   "a point with %c = %g is outside the mesh, which lies in %c = %g", 'x' + d, x, 'x' + d, level);
    }
  WEFT_TRY(weft_mesh_locate(mesh, p->count, points, &p->hits));
  return weft_count_hits(mesh, p->count, points, &p->hits, false, p->cells);
}

// Each hit takes its own cell's material, from just inside it in case a formula jumps at its side.
static weft_status sample_modulus(weft_work *work, weft_mesh *mesh, const weft_hits *hits, const weft_formula *modulus,
                                  double *values) {
  const int width = mesh->space_dimension;
  weft_sites sites = {
      .elements = hits->count, .points = 1, .dimension = width, .height = weft_mesh_origin(mesh)->height};
  int32_t *of_cell = NULL, *pieces = NULL;
  double *positions = NULL;
  const void *uploaded = NULL;
  WEFT_TRY(weft_assign_pieces(work, mesh, modulus, &of_cell));
  WEFT_TRY(WEFT_WORK_NEW(work, pieces, hits->count));
  WEFT_TRY(WEFT_WORK_NEW(work, positions, hits->count * width));
  for (int64_t i = 0; i < hits->count; i++) {
    pieces[i] = of_cell[hits->at[i].cell];
    for (int d = 0; d < width; d++) positions[i * width + d] = hits->at[i].position[d] + hits->at[i].inward[d];
  }
  WEFT_TRY(weft_work_upload(work, WEFT_FLOAT64, hits->count * width, positions, &uploaded));
  sites.positions = uploaded;
  return weft_sample_sites(work, modulus, &sites, pieces, (weft_target){values, 1, 0, 1, 0});
}

static weft_status transpose(weft_work *work, int64_t rows, int64_t columns, const double *from, double **to) {
  WEFT_TRY(WEFT_WORK_NEW(work, *to, rows * columns));
  for (int64_t i = 0; i < rows * columns; i++) (*to)[i % columns * rows + i / columns] = from[i];
  return WEFT_OK;
}

// The stress is the same for a gradient and its transpose.
static weft_status find_stresses(weft_work *work, const weft_discretisation *on, const probes *p,
                                 const double *gradients, double *stresses) {
  const int64_t count = p->hits.count, entries = (int64_t)on->components * on->components;
  const weft_sites sites = {.elements = 1, .points = count, .dimension = on->components};
  weft_material material;
  double *by_entry = NULL, *moduli = NULL, *stress = NULL, *fetched = NULL, *by_hit = NULL;
  const void *uploaded = NULL;
  WEFT_TRY(weft_statement_material(work, on->statement, &material));
  WEFT_TRY(weft_sample_begin(work));
  WEFT_TRY(weft_work_vector(work, 2 * count, &moduli));
  WEFT_TRY(weft_work_vector(work, 6 * count, &stress));
  WEFT_TRY(WEFT_WORK_NEW(work, fetched, 6 * count));
  WEFT_TRY(sample_modulus(work, on->mesh, &p->hits, material.first, moduli));
  WEFT_TRY(sample_modulus(work, on->mesh, &p->hits, material.second, moduli + count));
  WEFT_TRY(transpose(work, count, entries, gradients, &by_entry));
  WEFT_TRY(weft_work_upload(work, WEFT_FLOAT64, count * entries, by_entry, &uploaded));
  WEFT_TRY(weft_find_stress(work, material.moduli, &sites, uploaded, moduli, stress));
  WEFT_TRY(weft_work_read(work, stress, 6 * count, fetched));
  WEFT_TRY(transpose(work, 6, count, fetched, &by_hit));
  weft_average_hits(&p->hits, p->count, p->cells, 6, by_hit, stresses);
  return WEFT_OK;
}

static weft_status evaluate(weft_work *work, const weft_discretisation *on, const probes *p, weft_span u,
                            double *values, double *gradients, double *stresses) {
  const int width = weft_space_width(on->space), derivatives = width * on->mesh->space_dimension;
  double *at_hits = NULL, *slopes = NULL;
  WEFT_TRY(WEFT_WORK_NEW(work, at_hits, p->hits.count * width));
  WEFT_TRY(WEFT_WORK_NEW(work, slopes, p->hits.count * derivatives));
  WEFT_TRY(weft_space_evaluate_hits(on->space, u, &p->hits, at_hits, slopes));
  weft_average_hits(&p->hits, p->count, p->cells, width, at_hits, values);
  weft_average_hits(&p->hits, p->count, p->cells, derivatives, slopes, gradients);
  return stresses ? find_stresses(work, on, p, slopes, stresses) : WEFT_OK;
}

weft_status weft_problem_probe(weft_problem *problem, weft_span u, int64_t count, int width, const double *points,
                               double *values, double *gradients, double *stresses) {
  WEFT_REQUIRE_GIVEN(problem);
  WEFT_REQUIRE(!stresses || weft_is_elastic(&problem->statement), "only elasticity has a stress");
  WEFT_TRY(u.data || values || gradients || stresses ? weft_problem_need_vector(problem, u)
                                                     : weft_problem_need_space(problem));
  weft_work work = {.context = problem->context};
  probes p = {.count = count};
  weft_status status = locate(&work, problem->fine.mesh, width, points, &p);
  if (!status && u.data && count) status = evaluate(&work, &problem->fine, &p, u, values, gradients, stresses);
  free(p.hits.at);
  return weft_work_end(&work, status);
}
