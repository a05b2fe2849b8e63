// A space's vectors at any points.
#include "base/error.h"
#include "space/locate.h"
#include "space/piola.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <weft/fem.h>

weft_status weft_count_hits(const weft_mesh *mesh, int64_t count, const double *points, const weft_hits *hits,
                            bool may_miss, int *cells) {
  for (int64_t point = 0; point < count; point++) cells[point] = 0;
  for (int64_t i = 0; i < hits->count; i++) cells[hits->at[i].point]++;
  for (int64_t point = 0; point < count && !may_miss; point++) {
    double x[3] = {0, 0, weft_mesh_origin(mesh)->height};
    memcpy(x, points + point * mesh->space_dimension, (size_t)mesh->space_dimension * sizeof *x);
    WEFT_REQUIRE(cells[point] > 0, "the point (%.10g, %.10g, %.10g) is outside the mesh", x[0], x[1], x[2]);
  }
  return WEFT_OK;
}

void weft_average_hits(const weft_hits *hits, int64_t count, const int *cells, int width, const double *at_hits,
                       double *means) {
  if (!means) return;
  for (int64_t i = 0; i < count * width; i++) means[i] = cells[i / width] ? 0 : NAN;
  for (int64_t i = 0; i < hits->count; i++)
    for (int c = 0; c < width; c++)
      means[hits->at[i].point * width + c] += at_hits[i * width + c] / cells[hits->at[i].point];
}

// Lagrange functions at the hits of a run, which are all of one shape.
typedef struct {
  int count, dimension;
  int64_t nodes;
  double *entries; // values[hit][node], then gradients[dimension][hit][node]
} tables;

static weft_status tabulate(weft_node_set nodes, int count, const weft_hit *hits, tables *t) {
  const ptrdiff_t dimension = weft_cells[hits->shape].dimension;
  *t = (tables){count, (int)dimension, weft_lattice_size(hits->shape, nodes.order, false), NULL};
  WEFT_TRY(WEFT_NEW(t->entries, count * ((1 + dimension) * t->nodes + dimension)));
  double *const points = t->entries + count * (1 + dimension) * t->nodes;
  for (int i = 0; i < count; i++) memcpy(points + i * dimension, hits[i].reference, (size_t)dimension * sizeof *points);
  return weft_shape_tabulate((weft_shape)hits->shape, nodes.order, nodes.family, count, points, t->entries,
                             t->entries + count * t->nodes);
}

// The value, then the reference derivatives, of nodal values that lie `stride` apart. A large constant must not blur
// them.
static void sum_at(const tables *t, int hit, const double *nodal, int stride, double sums[4]) {
  for (int k = 0; k <= t->dimension; k++) {
    const double *const row = t->entries + (k * t->count + hit) * t->nodes;
    sums[k] = k ? 0 : nodal[0];
    for (int64_t n = 1; n < t->nodes; n++) sums[k] += row[n] * (nodal[n * stride] - nodal[0]);
  }
}

typedef struct {
  tables field, geometry;
  weft_derivatives tangents; // at the geometry's own nodes
  double *nodal;
  double (*sums)[4]; // [component]
} run;

// Replaces the sums by those of the values in space.
static void map_sums(const weft_space *space, const weft_hit *hit, int index, run *r) {
  const weft_mesh *const mesh = space->mesh;
  weft_jacobian jacobian[4] = {{{{0}}}};
  double reference[4][3] = {{0}}, mapped[3];
  weft_differentiate(&r->tangents, weft_cell_coordinates(mesh, hit->shape, hit->cell));
  for (int a = 0; a < mesh->dimension; a++)
    for (int d = 0; d < mesh->space_dimension; d++) {
      double sums[4] = {0};
      sum_at(&r->geometry, index, r->tangents.sampled[a] + d, mesh->space_dimension, sums);
      for (int k = 0; k < 4; k++) jacobian[k].along[a][d] = sums[k];
    }
  for (int c = 0; c < weft_space_reference_width(space); c++)
    for (int k = 0; k <= mesh->dimension; k++) reference[k][c] = r->sums[c][k];
  const weft_piola_map map = weft_piola_map_at(space->unknowns.piola, mesh->dimension, mesh->space_dimension, jacobian);
  for (int k = 0; k <= mesh->dimension; k++) {
    if (k == 0) weft_piola_value(&map, reference[0], mapped);
    else weft_piola_slope(&map, reference[0], reference[k], &jacobian[k], mapped);
    for (int c = 0; c < weft_space_width(space); c++) r->sums[c][k] = mapped[c];
  }
}

static weft_status evaluate_run(const weft_space *space, const double *u, int count, const weft_hit *hits, run *r,
                                double *values, double *gradients) {
  const weft_mesh *const mesh = space->mesh;
  const int held = weft_space_reference_width(space), width = weft_space_width(space);
  WEFT_TRY(tabulate(space->nodes, count, hits, &r->field));
  WEFT_TRY(WEFT_NEW(r->nodal, r->field.nodes * held));
  WEFT_TRY(WEFT_NEW(r->sums, width));
  if (space->unknowns.piola) {
    WEFT_TRY(tabulate(mesh->geometry, count, hits, &r->geometry));
    WEFT_TRY(weft_derivatives_create(
        (weft_sampling){hits->shape, mesh->geometry, mesh->geometry, mesh->space_dimension, NULL, 0}, &r->tangents));
  }
  for (int i = 0; i < count; i++) {
    weft_space_gather(space, u, hits->shape, hits[i].cell, r->nodal);
    for (int c = 0; c < held; c++) sum_at(&r->field, i, r->nodal + c, held, r->sums[c]);
    if (space->unknowns.piola) map_sums(space, &hits[i], i, r);
    for (int c = 0; c < width; c++) {
      *values++ = r->sums[c][0];
      for (int d = 0; d < mesh->space_dimension; d++, gradients++) {
        *gradients = 0;
        for (int a = 0; a < mesh->dimension; a++) *gradients += r->sums[c][1 + a] * hits[i].dual.along[a][d];
      }
    }
  }
  return WEFT_OK;
}

weft_status weft_space_evaluate_hits(const weft_space *space, weft_span u, const weft_hits *hits, double *values,
                                     double *gradients) {
  const int64_t width = weft_space_width(space);
  const double *vector = NULL;
  double *copy = NULL;
  weft_status status = weft_space_fetch(space, u, &vector, &copy);
  for (int64_t first = 0, count = 0; first < hits->count && status == WEFT_OK; first += count) {
    const weft_hit *const start = hits->at + first;
    const int most = weft_points_at_once(weft_lattice_size(start->shape, space->nodes.order, false));
    for (count = 1; count < most && first + count < hits->count && start[count].shape == start->shape;) count++;
    run r = {.nodal = NULL};
    status = evaluate_run(space, vector, (int)count, start, &r, values + first * width,
                          gradients + first * width * space->mesh->space_dimension);
    free(r.field.entries);
    free(r.geometry.entries);
    weft_derivatives_clear(&r.tangents);
    free(r.nodal);
    free(r.sums);
  }
  free(copy);
  return status;
}

weft_status weft_space_evaluate(const weft_space *space, weft_span u, int64_t count, const double *points,
                                double *values, double *gradients, int *cells) {
  WEFT_REQUIRE_GIVEN(space);
  WEFT_TRY(weft_space_check_vector(space, u, "u"));
  const int components = weft_space_width(space), derivatives = components * space->mesh->space_dimension;
  weft_hits hits = {0};
  double *at_hits = NULL;
  int *own_cells = NULL;
  weft_status status = weft_mesh_locate(space->mesh, count, points, &hits);
  if (status == WEFT_OK && !cells) status = WEFT_NEW(own_cells, count);
  int *const counts = cells ? cells : own_cells;
  if (status == WEFT_OK) status = weft_count_hits(space->mesh, count, points, &hits, cells != NULL, counts);
  if (status == WEFT_OK) status = WEFT_NEW(at_hits, hits.count * (components + derivatives));
  if (status == WEFT_OK) status = weft_space_evaluate_hits(space, u, &hits, at_hits, at_hits + hits.count * components);
  if (status == WEFT_OK) {
    weft_average_hits(&hits, count, counts, components, at_hits, values);
    weft_average_hits(&hits, count, counts, derivatives, at_hits + hits.count * components, gradients);
  }
  free(own_cells);
  free(at_hits);
  free(hits.at);
  return status;
}
