// The discontinuous Galerkin problems: cells, interior faces and the boundary together, on Lobatto nodes.
#include "bench.h"

#include <stdlib.h>
#include <string.h>
#include <weft/faces.h>

enum { INTERIOR, BOUNDARY, FACE_SETS };

typedef struct {
  weft_space *space;
  weft_domain *cells;
  weft_region *boundary;
  weft_faces *faces[FACE_SETS];
  weft_formula *wind;
  weft_operator *terms[1 + FACE_SETS];
} faces_problem;

static weft_status create_box(const bench_box *box, int64_t *vertices, double *coordinates, weft_mesh **mesh) {
  const int order = box->geometry_order;
  const int corners = box->shape == WEFT_HEXAHEDRON ? 8 : 4, side = order + 1;
  for (int64_t e = 0; e < box->elements; e++) {
    const int32_t *const nodes = box->corner_offsets + e * box->corners;
    const int of_tetrahedron[] = {0, order, side * (side + 1) / 2 - 1, box->corners - 1};
    for (int c = 0; c < corners; c++)
      vertices[e * corners + c] =
          nodes[corners == 4 ? of_tetrahedron[c] : order * (c % 2 + side * (c / 2 % 2 + side * (c / 4)))];
    for (int i = 0; i < 3 * box->corners; i++)
      coordinates[3 * e * box->corners + i] = box->coordinates[i % 3 * box->vertices + nodes[i / 3]];
  }
  const weft_cell_list cells = {box->shape, box->elements, vertices, coordinates};
  return weft_mesh_create(&(weft_mesh_arrays){3, order, WEFT_LOBATTO, 1, &cells, 0, NULL, NULL}, mesh);
}

weft_status bench_box_mesh(const bench_box *box, weft_mesh **mesh) {
  int64_t *vertices = NULL;
  double *coordinates = NULL;
  weft_status status = NEW(vertices, 8 * box->elements);
  if (!status) status = NEW(coordinates, 3 * box->elements * box->corners);
  if (!status) status = create_box(box, vertices, coordinates, mesh);
  free(vertices);
  free(coordinates);
  return status;
}

static weft_status set_options(const bench_case *bench, weft_geometry *geometry) {
  TRY(weft_geometry_set_option(geometry, "precision", bench->single ? "single" : "double"));
  return weft_geometry_set_option(geometry, "factors",
                                  strcmp(bench->geometry, "recomputed") == 0 ? "quadratic" : bench->geometry);
}

static weft_status discretise(const bench_case *bench, faces_problem *on) {
  const int points = bench->mesh->order + 1;
  const weft_rules rules = {points, points, points};
  int blocks = 0;
  TRY(weft_space_create_l2(bench->context, bench->mesh->file, bench->mesh->order, WEFT_LOBATTO, 1, &on->space));
  TRY(weft_domain_create(on->space, NULL, rules, &on->cells));
  TRY(weft_domain_get_sizes(on->cells, &blocks, NULL));
  for (int b = 0; b < blocks; b++) {
    weft_geometry *geometry = NULL;
    TRY(weft_domain_get_block(on->cells, b, NULL, NULL, &geometry));
    TRY(set_options(bench, geometry));
  }
  TRY(weft_region_create(bench->mesh->file, WEFT_BOUNDARY, NULL, &on->boundary));
  for (int set = 0; set < FACE_SETS; set++) {
    TRY(weft_faces_create(on->space, set == BOUNDARY ? on->boundary : NULL, rules, &on->faces[set]));
    TRY(weft_faces_get_sizes(on->faces[set], &blocks, NULL));
    for (int b = 0; b < blocks; b++) {
      weft_side side;
      TRY(weft_faces_get_block(on->faces[set], b, &side, NULL));
      TRY(set_options(bench, side.geometry));
    }
  }
  return WEFT_OK;
}

static weft_status create_terms(const bench_case *bench, faces_problem *on, weft_operator **op) {
  static const char *const winds[] = {"1", "1, 0.5", "1, 0.5, 0.25"};
  const bool is_laplacian = bench->problem->kind == INTERIOR_PENALTY;
  const double penalty = (bench->mesh->order + 1) * (bench->mesh->order + 1);
  int count = 1;
  TRY(discretise(bench, on));
  TRY(weft_formula_create(winds[bench->mesh->space_dimension - 1], &on->wind));
  TRY(is_laplacian ? weft_domain_create_diffusion(on->cells, NULL, on->terms)
                   : weft_domain_create_convection(on->cells, on->wind, on->terms));
  for (int set = 0; set < FACE_SETS; set++) {
    int blocks = 0;
    TRY(weft_faces_get_sizes(on->faces[set], &blocks, NULL));
    if (blocks == 0) continue;
    TRY(is_laplacian ? weft_faces_create_penalty(on->faces[set], NULL, penalty, &on->terms[count++])
                     : weft_faces_create_convection(on->faces[set], on->wind, &on->terms[count++]));
  }
  return weft_operator_create_sum(count, on->terms, op);
}

weft_status create_faces_problem(const bench_case *bench, weft_operator **cells, weft_operator **op) {
  faces_problem on = {0};
  const weft_status status = create_terms(bench, &on, op);
  *cells = on.terms[0];
  void *const handles[] = {on.terms[1], on.terms[2], on.wind,  on.faces[0],
                           on.faces[1], on.boundary, on.cells, on.space};
  for (int i = 0; i < COUNT(handles); i++) weft_release(handles[i]);
  return status;
}
