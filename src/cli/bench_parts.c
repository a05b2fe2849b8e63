// Turns the benchmark's mesh into the library's objects.
#include "bench.h"

#include <stdlib.h>
#include <string.h>

// Simplices take a rule of degree 2p.
static int points_of(const bench_case *bench, weft_shape shape) {
  const bool simplex = shape == WEFT_TRIANGLE || shape == WEFT_TETRAHEDRON || shape == WEFT_PRISM;
  const bench_problem *const problem = bench->problem;
  return bench->mesh->order +
         (simplex || is_physics(problem) || has_vector_elements(problem) || problem->rule == WEFT_LOBATTO ? 1 : 2);
}

static weft_status create_box_basis(const bench_case *bench, int order, weft_basis **basis) {
  const weft_shape shape = bench->mesh->box.shape;
  return weft_basis_create_lagrange(bench->context, shape, order, WEFT_LOBATTO, bench->problem->rule,
                                    points_of(bench, shape), basis);
}

static weft_status create_box_restriction(const bench_case *bench, int components, weft_restriction **restriction) {
  const bench_box *box = &bench->mesh->box;
  const int64_t nodes = bench->mesh->nodes, length = components * nodes;
  if (!bench->interleaved || components == 1)
    return weft_restriction_create(bench->context, box->elements, box->nodes, components, nodes, length, box->offsets,
                                   restriction);
  if (length > INT32_MAX) return FAIL(WEFT_ERROR_ARGUMENT, "--interleaved takes at most 2^31 unknowns");
  int32_t *offsets = NULL;
  TRY(NEW(offsets, box->elements * box->nodes));
#pragma omp parallel for
  for (int64_t i = 0; i < box->elements * box->nodes; i++) offsets[i] = components * box->offsets[i];
  const weft_status status =
      weft_restriction_create(bench->context, box->elements, box->nodes, components, 1, length, offsets, restriction);
  free(offsets);
  return status;
}

static weft_status create_coordinates(const bench_case *bench, bench_parts *parts) {
  const bench_box *box = &bench->mesh->box;
  TRY(weft_restriction_create(bench->context, box->elements, box->corners, 3, box->vertices, 3 * box->vertices,
                              box->corner_offsets, &parts->restriction));
  return create_box_basis(bench, box->geometry_order, &parts->basis);
}

static weft_status create_box_geometry(const bench_case *bench, weft_geometry **geometry) {
  const bench_box *box = &bench->mesh->box;
  bench_parts corners = {0};
  weft_status status = create_coordinates(bench, &corners);
  if (!status)
    status = weft_geometry_create(corners.restriction, corners.basis,
                                  weft_host_span(box->coordinates, 3 * box->vertices), geometry);
  bench_parts_clear(&corners);
  return status;
}

static weft_status create_file_parts(const bench_case *bench, int block, int components, weft_geometry **geometry,
                                     bench_parts *parts) {
  const bench_mesh *mesh = bench->mesh;
  weft_shape shape = WEFT_HEXAHEDRON;
  weft_space *space = NULL;
  TRY(weft_region_get_block(mesh->cells, block, &shape, NULL));
  TRY(weft_space_create(bench->context, mesh->file, mesh->continuity, mesh->order, components, &space));
  const weft_status status = weft_space_create_block(space, mesh->cells, block, points_of(bench, shape),
                                                     &parts->restriction, &parts->basis, geometry);
  weft_release(space);
  return status;
}

weft_status bench_parts_create(const bench_case *bench, int block, int components, bool with_geometry,
                               bench_parts *parts) {
  if (bench->mesh->file) {
    TRY(create_file_parts(bench, block, components, with_geometry ? &parts->geometry : NULL, parts));
  } else {
    TRY(create_box_restriction(bench, components, &parts->restriction));
    TRY(create_box_basis(bench, bench->mesh->order, &parts->basis));
    if (with_geometry) TRY(create_box_geometry(bench, &parts->geometry));
  }
  if (!with_geometry) return WEFT_OK;
  TRY(weft_geometry_set_option(parts->geometry, "precision", bench->single ? "single" : "double"));
  return weft_geometry_set_option(parts->geometry, "factors",
                                  strcmp(bench->geometry, "recomputed") == 0 ? "quadratic" : bench->geometry);
}

void bench_parts_clear(bench_parts *parts) {
  weft_release(parts->restriction);
  weft_release(parts->basis);
  weft_release(parts->geometry);
}

weft_status bench_vector_create(const bench_case *bench, bench_vector which, int components, weft_span *vector) {
  const int64_t nodes = bench->mesh->nodes;
  double *values = NULL;
  TRY(weft_allocate(bench->context, bench->single && which != BENCH_V ? WEFT_FLOAT32 : WEFT_FLOAT64, components * nodes,
                    vector));
  TRY(NEW(values, components * nodes));
#pragma omp parallel for
  for (int64_t i = 0; i < nodes; i++)
    for (int c = 0; c < components; c++)
      values[bench->interleaved ? i * components + c : c * nodes + i] =
          bench_entry(bench->mesh, is_physics(bench->problem), which, i, c);
  const weft_status status = weft_convert(bench->context, weft_host_span(values, components * nodes), *vector);
  free(values);
  return status;
}
