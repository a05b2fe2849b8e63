#include "mesh/bodies.h"

#include "base/error.h"

#include <stdlib.h>

int32_t weft_find_root(int32_t *parents, int32_t vertex) {
  while (parents[vertex] != vertex) vertex = parents[vertex] = parents[parents[vertex]];
  return vertex;
}

void weft_join_roots(int32_t *parents, int32_t a, int32_t b) {
  a = weft_find_root(parents, a), b = weft_find_root(parents, b);
  parents[a > b ? a : b] = a > b ? b : a;
}

static void join_corners(const weft_mesh *mesh, weft_element element, int32_t *parents) {
  const weft_part *const part = &weft_cells[element.shape].part[element.part];
  const int32_t *const vertices = weft_cell_entities(mesh, element.shape, element.cell);
  for (int c = 1; c < weft_cells[part->shape].corners; c++)
    if (parents[vertices[part->corner[0]]] != parents[vertices[part->corner[c]]])
      weft_join_roots(parents, vertices[part->corner[0]], vertices[part->corner[c]]);
}

// Of a cell of the mesh before refinement.
static weft_element first_descendant(const weft_mesh *mesh, int32_t cell) {
  if (!mesh->parent) return weft_whole_cell(mesh, cell);
  const weft_element parent = first_descendant(mesh->parent, cell);
  return weft_whole_cell(mesh, weft_child_cell(mesh, parent.shape, parent.cell, 0));
}

weft_status weft_find_pieces(const weft_mesh *mesh, const weft_elements *elements, weft_pieces *pieces) {
  const int64_t count = elements ? elements->count : mesh->cells;
  int32_t *parents = NULL;
  *pieces = (weft_pieces){0};
  WEFT_TRY(WEFT_NEW(pieces->of_vertex, mesh->vertices));
  if (!elements && weft_mesh_origin(mesh)->is_one_body) return pieces->count = 1, WEFT_OK;
  WEFT_TRY(WEFT_NEW(parents, mesh->vertices));
  for (int32_t v = 0; v < mesh->vertices; v++) {
    parents[v] = weft_joined_entity(mesh->twins, v);
    pieces->of_vertex[v] = -1;
  }
  for (int64_t e = 0; e < count; e++)
    join_corners(mesh, elements ? elements->at[e] : weft_whole_cell(mesh, (int32_t)e), parents);
  for (int64_t e = 0; e < (elements ? count : weft_mesh_origin(mesh)->cells); e++) {
    const weft_element element = elements ? elements->at[e] : first_descendant(mesh, (int32_t)e);
    int32_t *const piece = &pieces->of_vertex[weft_find_root(parents, weft_element_vertex(mesh, element, 0))];
    if (*piece < 0) *piece = pieces->count++;
  }
  for (int32_t v = 0; v < mesh->vertices; v++) pieces->of_vertex[v] = pieces->of_vertex[weft_find_root(parents, v)];
  free(parents);
  return WEFT_OK;
}

weft_status weft_find_links(const weft_mesh *mesh, int32_t *of_cell, int32_t *count) {
  int32_t *seen = NULL; // for each entity, a cell that has it, counted from 1
  WEFT_TRY(WEFT_NEW(seen, mesh->entities));
  WEFT_EACH_SHAPE(shape, mesh) {
    WEFT_EACH_CELL(cell, mesh, shape) {
      of_cell[cell] = cell;
      for (int part = 0; part < weft_cells[shape].parts - 1; part++) {
        if (weft_cells[weft_cells[shape].part[part].shape].dimension != mesh->dimension - 1) continue;
        int32_t *const other = &seen[weft_cell_entities(mesh, shape, cell)[part]];
        if (*other) weft_join_roots(of_cell, cell, *other - 1);
        *other = cell + 1;
      }
    }
  }
  free(seen);
  *count = 0;
  // A parent comes before its children, and so has its number already.
  for (int32_t cell = 0; cell < mesh->cells; cell++)
    of_cell[cell] = of_cell[cell] == cell ? (*count)++ : of_cell[of_cell[cell]];
  return WEFT_OK;
}

weft_status weft_mesh_get_bodies(const weft_mesh *mesh, int64_t *count, int64_t *tags) {
  WEFT_REQUIRE_GIVEN(mesh);
  mesh = weft_mesh_origin(mesh);
  weft_pieces bodies;
  const weft_status status = weft_find_pieces(mesh, NULL, &bodies);
  if (status == WEFT_OK && count) *count = bodies.count;
  for (int32_t cell = 0, next = 0; tags && next < bodies.count; cell++)
    if (weft_piece_of(mesh, &bodies, weft_whole_cell(mesh, cell)) == next) tags[next++] = weft_mesh_tag(mesh, cell);
  free(bodies.of_vertex);
  return status;
}
