// Finds cells that touch without sharing a whole edge or face. Such faces have one cell each, so they would pass for
// boundary, and the solution would have a crack there.
#include "base/error.h"
#include "mesh/check.h"
#include "mesh/jacobian.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

// Of an edge's length. Files may have few digits.
static const double tolerance = 1e-5;

// One direction of an edge of the boundary.
typedef struct {
  int32_t from, to, cell;
  double start[3], middle[3], end[3];
} boundary_link;

typedef struct {
  const weft_mesh *mesh;
  const weft_table *table;
  const weft_element *owners;
  weft_lattice nodes[WEFT_CELL_SHAPES], halves[WEFT_CELL_SHAPES];
  weft_sampler halve[WEFT_CELL_SHAPES];
  bool *linked;                    // for each entity
  WEFT_ARRAY(boundary_link) links; // by the vertex that they start from
  int64_t *first_link;             // for each vertex
} survey;

static double distance(int width, const double *a, const double *b) {
  double squared = 0;
  for (int d = 0; d < width; d++) squared += (a[d] - b[d]) * (a[d] - b[d]);
  return sqrt(squared);
}

static weft_status refuse(const weft_mesh *mesh, int32_t a, int32_t b, const char *cause) {
  return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "elements %" PRId64 " and %" PRId64 " do not conform: %s",
                   weft_mesh_tag(mesh, a), weft_mesh_tag(mesh, b), cause);
}

// An edge is known by its ends, so all its cells must bend it alike.
static weft_status check_curved_edge(const survey *s, weft_element edge, weft_element first) {
  const weft_mesh *const mesh = s->mesh;
  const ptrdiff_t width = mesh->space_dimension;
  const weft_element both[] = {edge, first};
  const double *node[2][3];
  for (int n = 0; n < 2; n++) {
    const weft_lattice *const lattice = &s->nodes[both[n].shape];
    const double *const coordinates = weft_cell_coordinates(mesh, both[n].shape, both[n].cell);
    const int32_t *const vertices = weft_cell_entities(mesh, both[n].shape, both[n].cell);
    weft_lattice_list(lattice, weft_part_orient(weft_element_part(both[n]), vertices), false);
    for (int i = 0; i < 3; i++) node[n][i] = coordinates + lattice->listed[i * lattice->order / 2] * width;
  }
  const int w = mesh->space_dimension;
  if (distance(w, node[0][1], node[1][1]) <= tolerance * distance(w, node[0][0], node[0][2])) return WEFT_OK;
  return refuse(mesh, first.cell, edge.cell, "they have different curves between the same two vertices");
}

static weft_status check_curved_edges(const survey *s, int shape) {
  const weft_cell *const reference = &weft_cells[shape];
  WEFT_EACH_CELL(cell, s->mesh, shape) {
    const int32_t *const entities = weft_cell_entities(s->mesh, shape, cell);
    for (int p = reference->corners; reference->part[p].shape == WEFT_SEGMENT; p++)
      if (s->owners[entities[p]].cell != cell)
        WEFT_TRY(check_curved_edge(s, (weft_element){cell, (uint8_t)shape, (uint8_t)p, false}, s->owners[entities[p]]));
  }
  return WEFT_OK;
}

static weft_status check_quadrilateral(const survey *s, weft_element face) {
  const weft_part part = weft_element_part(face);
  const int32_t *const vertices = weft_cell_entities(s->mesh, face.shape, face.cell);
  for (int c = 0; c < 4; c++) {
    const weft_part half = {WEFT_TRIANGLE, {part.corner[c], part.corner[(c + 1) % 4], part.corner[(c + 2) % 4]}};
    const int32_t set = weft_table_find(s->table, &half, vertices);
    if (set >= 0)
      return refuse(s->mesh, face.cell, s->owners[s->mesh->vertices + set].cell,
                    "a quadrilateral face meets triangles, which like hanging nodes is not supported");
  }
  return WEFT_OK;
}

static weft_status link_edges(survey *s, weft_element face) {
  const weft_mesh *const mesh = s->mesh;
  const weft_part part = weft_element_part(face);
  const weft_lattice *const halves = &s->halves[face.shape];
  const int32_t *const vertices = weft_cell_entities(mesh, face.shape, face.cell);
  const double *const x = weft_sample(&s->halve[face.shape], weft_cell_coordinates(mesh, face.shape, face.cell));
  const int corners = weft_cells[part.shape].corners, width = mesh->space_dimension;
  for (int c = 0; c < corners; c++) {
    const weft_part edge = {WEFT_SEGMENT, {part.corner[c], part.corner[(c + 1) % corners]}};
    bool *const linked = &s->linked[weft_table_find(s->table, &edge, vertices)];
    if (*linked) continue;
    *linked = true;
    weft_lattice_list(halves, edge, false);
    for (int way = 0; way < 2; way++) {
      boundary_link made = {
          .from = vertices[edge.corner[way]], .to = vertices[edge.corner[1 - way]], .cell = face.cell};
      for (int d = 0; d < width; d++) {
        made.start[d] = x[halves->listed[way ? 2 : 0] * width + d];
        made.middle[d] = x[halves->listed[1] * width + d];
        made.end[d] = x[halves->listed[way ? 0 : 2] * width + d];
      }
      WEFT_TRY(WEFT_APPEND(s->links, made));
    }
  }
  return WEFT_OK;
}

// How far along the edge a point lies, or -1 if it is off it. Of a curved edge only the middle is known.
static double place_on(const boundary_link *edge, const double x[3]) {
  double chord[3], offset[3], nearest[3], centre[3];
  for (int d = 0; d < 3; d++) {
    chord[d] = edge->end[d] - edge->start[d];
    offset[d] = x[d] - edge->start[d];
    centre[d] = edge->start[d] + chord[d] / 2;
  }
  const double squared = weft_inner(chord, chord), slack = tolerance * sqrt(squared);
  if (distance(3, centre, edge->middle) > slack) return distance(3, x, edge->middle) <= slack ? 0.5 : -1;
  const double t = weft_inner(offset, chord) / squared;
  for (int d = 0; d < 3; d++) nearest[d] = edge->start[d] + t * chord[d];
  return distance(3, x, nearest) <= slack ? t : -1;
}

static bool are_in_one_cell(const survey *s, const boundary_link *edge, int32_t vertex) {
  const int shape = weft_whole_cell(s->mesh, edge->cell).shape;
  const int32_t *const vertices = weft_cell_entities(s->mesh, shape, edge->cell);
  for (int c = 0; c < weft_cells[shape].corners; c++)
    if (vertices[c] == vertex) return true;
  return false;
}

// Looks for a chain of shorter edges that runs along this one, from end to end.
static weft_status check_chain(const survey *s, const boundary_link *edge) {
  const boundary_link *last = NULL;
  for (double reached = tolerance;;) {
    const int32_t at = last ? last->to : edge->from;
    const boundary_link *next = NULL;
    double furthest = reached;
    for (const boundary_link *step = s->links.at + s->first_link[at]; step < s->links.at + s->first_link[at + 1];
         step++) {
      if (step->to == edge->to && last)
        return refuse(s->mesh, edge->cell, last->cell,
                      "a vertex of the second lies inside an edge of the first, and hanging nodes are not supported");
      const double t = step->to == edge->to ? -1 : place_on(edge, step->end);
      if (!(t > furthest && t < 1 - tolerance) || are_in_one_cell(s, edge, step->to)) continue;
      furthest = t;
      next = step;
    }
    if (!next) return WEFT_OK;
    last = next;
    reached = furthest;
  }
}

static int compare_links(const void *a, const void *b) {
  return weft_compare(((const boundary_link *)a)->from, ((const boundary_link *)b)->from);
}

static weft_status check_hanging_nodes(survey *s) {
  const weft_mesh *const mesh = s->mesh;
  WEFT_TRY(WEFT_NEW(s->linked, s->table->count));
  WEFT_TRY(WEFT_NEW(s->first_link, mesh->vertices + 1));
  for (int64_t f = 0; f < mesh->boundary.count; f++) {
    const weft_element face = mesh->boundary.at[f];
    if (weft_element_part(face).shape == WEFT_QUADRILATERAL) WEFT_TRY(check_quadrilateral(s, face));
    WEFT_TRY(link_edges(s, face));
  }
  weft_sort(s->links.at, s->links.count, sizeof(boundary_link), compare_links);
  int64_t *const first = s->first_link;
  for (int64_t l = 0; l < s->links.count; l++) first[s->links.at[l].from + 1]++;
  for (int32_t v = 0; v < mesh->vertices; v++) first[v + 1] += first[v];
  for (int64_t l = 0; l < s->links.count; l++) {
    // Start from the end with fewer links, or the hub of a fan would cost the square of its spokes.
    const boundary_link *const edge = &s->links.at[l];
    if (first[edge->from + 1] - first[edge->from] <= first[edge->to + 1] - first[edge->to])
      WEFT_TRY(check_chain(s, edge));
  }
  return WEFT_OK;
}

static weft_status check(survey *s) {
  const weft_mesh *const mesh = s->mesh;
  for (int shape = 0; shape < WEFT_CELL_SHAPES; shape++) {
    WEFT_TRY(weft_lattice_create(shape, mesh->geometry.order, &s->nodes[shape]));
    WEFT_TRY(weft_lattice_create(shape, 2, &s->halves[shape]));
  }
  WEFT_EACH_SHAPE(shape, mesh) {
    const weft_sampling halving = {shape, mesh->geometry, {2, WEFT_UNIFORM}, mesh->space_dimension, NULL, 0};
    WEFT_TRY(weft_sampler_create(halving, &s->halve[shape]));
    if (mesh->geometry.order > 1) WEFT_TRY(check_curved_edges(s, shape));
  }
  return check_hanging_nodes(s);
}

weft_status weft_check_conformity(const weft_mesh *mesh, const weft_table *table, const weft_element *owners) {
  if (mesh->dimension == 1) return WEFT_OK;
  survey s = {.mesh = mesh, .table = table, .owners = owners};
  const weft_status status = check(&s);
  for (int shape = 0; shape < WEFT_CELL_SHAPES; shape++) {
    weft_lattice_clear(&s.nodes[shape]);
    weft_lattice_clear(&s.halves[shape]);
    weft_sampler_clear(&s.halve[shape]);
  }
  free(s.linked);
  free(s.links.at);
  free(s.first_link);
  return status;
}
