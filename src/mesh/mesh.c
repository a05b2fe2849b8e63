#include "mesh/mesh.h"

#include "base/error.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static void clear_mesh(void *handle) {
  weft_mesh *const mesh = handle;
  for (int shape = 0; shape < WEFT_CELL_SHAPES; shape++) {
    free(mesh->blocks[shape].entities);
    free(mesh->blocks[shape].coordinates);
  }
  for (int64_t g = 0; g < mesh->groups.count; g++) {
    free(mesh->groups.at[g].name);
    free(mesh->groups.at[g].elements.at);
  }
  free(mesh->groups.at);
  free(mesh->boundary.at);
  free(mesh->seams.at);
  free(mesh->twins);
  free(mesh->owned);
  free(mesh->owned_joined);
  free(mesh->tags);
  weft_release(mesh->parent);
}

weft_status weft_mesh_allocate(int space_dimension, weft_node_set geometry, const int64_t counts[WEFT_CELL_SHAPES],
                               weft_mesh **mesh) {
  int64_t cells = 0;
  for (int shape = 0; shape < WEFT_CELL_SHAPES; shape++) cells += counts[shape];
  if (cells > WEFT_MAX_CELLS)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "%" PRId64 " cells are more than the limit of %d", cells, WEFT_MAX_CELLS);
  weft_mesh *const made = *mesh = weft_object_create(sizeof *made, clear_mesh);
  if (!made) return WEFT_ERROR_MEMORY;
  made->space_dimension = space_dimension;
  made->geometry = geometry;
  for (int shape = 0; shape < WEFT_CELL_SHAPES; shape++) {
    weft_block *const block = &made->blocks[shape];
    *block = (weft_block){.first = made->cells, .count = (int32_t)counts[shape]};
    if (block->count == 0) continue;
    block->nodes = weft_lattice_size(shape, geometry.order, false);
    made->cells += block->count;
    made->dimension = weft_cells[shape].dimension;
    WEFT_TRY(WEFT_NEW(block->entities, counts[shape] * (weft_cells[shape].parts - 1)));
    WEFT_TRY(WEFT_NEW(block->coordinates, counts[shape] * block->nodes * space_dimension));
  }
  return WEFT_OK;
}

// Edges and faces are numbered as they appear, so a cell owns those that it has added.
static weft_status connect_cells(weft_mesh *mesh, weft_table *table, bool *met) {
  WEFT_EACH_SHAPE(shape, mesh) {
    const int corners = weft_cells[shape].corners, whole = weft_cells[shape].parts - 1;
    WEFT_EACH_CELL(cell, mesh, shape) {
      int32_t *const entities = weft_cell_entities(mesh, shape, cell);
      const int32_t known = mesh->vertices + table->count;
      uint32_t owned = UINT32_C(1) << whole;
      WEFT_TRY(weft_table_add_parts(table, shape, mesh->vertices, entities));
      for (int c = 0; c < corners; met[entities[c++]] = true) owned |= (uint32_t)!met[entities[c]] << c;
      for (int part = corners; part < whole; part++) owned |= (uint32_t)(entities[part] >= known) << part;
      mesh->owned[cell] = owned;
    }
  }
  mesh->entities = mesh->vertices + table->count;
  return WEFT_OK;
}

weft_status weft_mesh_connect(weft_mesh *mesh, weft_table *table) {
  const int width = mesh->dimension < 3 ? 2 : mesh->blocks[WEFT_TETRAHEDRON].count == mesh->cells ? 3 : 4;
  bool *met = NULL;
  WEFT_TRY(weft_table_create(width, 2 * (int64_t)mesh->cells + 4 * (int64_t)mesh->vertices, table));
  WEFT_TRY(WEFT_NEW(mesh->owned, mesh->cells));
  WEFT_TRY(WEFT_NEW(met, mesh->vertices));
  const weft_status status = connect_cells(mesh, table, met);
  free(met);
  return status;
}

int32_t weft_mesh_find_entity(const weft_mesh *mesh, const weft_table *table, int shape, const int32_t *vertices) {
  if (shape == WEFT_POINT) return vertices[0];
  const int32_t set = weft_table_find(table, weft_whole_part(shape), vertices);
  return set < 0 ? -1 : mesh->vertices + set;
}

static weft_status sort_elements(weft_elements *elements, weft_ranked *ranked, weft_element *sorted) {
  int64_t kept = 0;
  for (int64_t e = 0; e < elements->count; e++)
    ranked[e] = (weft_ranked){(int64_t)elements->at[e].cell * WEFT_MAX_PARTS + elements->at[e].part, e};
  WEFT_TRY(weft_sort_ranked(ranked, elements->count));
  for (int64_t e = 0; e < elements->count; e++)
    if (e == 0 || ranked[e].key != ranked[e - 1].key) sorted[kept++] = elements->at[ranked[e].index];
  for (int64_t e = 0; e < kept; e++) elements->at[e] = sorted[e];
  elements->count = kept;
  return WEFT_OK;
}

weft_status weft_elements_sort(weft_elements *elements) {
  weft_ranked *ranked = NULL;
  weft_element *sorted = NULL;
  weft_status status = WEFT_NEW(ranked, elements->count);
  if (status == WEFT_OK) status = WEFT_NEW(sorted, elements->count);
  if (status == WEFT_OK) status = sort_elements(elements, ranked, sorted);
  free(ranked);
  free(sorted);
  return status;
}

static weft_status list_boundary(weft_mesh *mesh, weft_element *owners, uint32_t *shared) {
  WEFT_EACH_SHAPE(shape, mesh) {
    const uint32_t faces = weft_face_bits(shape);
    WEFT_EACH_CELL(cell, mesh, shape) {
      const int32_t *const entities = weft_cell_entities(mesh, shape, cell);
      for (uint32_t left = mesh->owned[cell]; left & (left - 1); left &= left - 1) // the last bit is the cell itself
        owners[entities[__builtin_ctz(left)]] =
            (weft_element){cell, (uint8_t)shape, (uint8_t)__builtin_ctz(left), false};
      for (uint32_t left = faces & ~mesh->owned[cell]; left; left &= left - 1) {
        const weft_element owner = owners[entities[__builtin_ctz(left)]];
        shared[owner.cell] |= UINT32_C(1) << owner.part;
      }
    }
  }
  WEFT_EACH_SHAPE(shape, mesh) {
    const uint32_t faces = weft_face_bits(shape);
    WEFT_EACH_CELL(cell, mesh, shape) {
      for (uint32_t left = faces & mesh->owned[cell] & ~shared[cell]; left; left &= left - 1)
        WEFT_TRY(
            WEFT_APPEND(mesh->boundary, (weft_element){cell, (uint8_t)shape, (uint8_t)__builtin_ctz(left), false}));
    }
  }
  return WEFT_OK;
}

weft_status weft_mesh_find_boundary(weft_mesh *mesh, weft_element **owners) {
  uint32_t *shared = NULL; // for each cell, a bit for each face that a later one has too
  WEFT_TRY(WEFT_NEW(*owners, mesh->entities));
  WEFT_TRY(WEFT_NEW(shared, mesh->cells));
  const weft_status status = list_boundary(mesh, *owners, shared);
  free(shared);
  return status;
}

weft_status weft_mesh_copy_empty_groups(const weft_mesh *from, weft_mesh *to) {
  for (int64_t g = 0; g < from->groups.count; g++) {
    const weft_group *const group = &from->groups.at[g];
    WEFT_TRY(WEFT_APPEND(to->groups, (weft_group){.dimension = group->dimension,
                                                  .number = group->number,
                                                  .strays = group->strays,
                                                  .stray_tag = group->stray_tag,
                                                  .may_be_empty = group->may_be_empty}));
    WEFT_TRY(weft_string_copy(group->name, &to->groups.at[g].name));
  }
  return WEFT_OK;
}

int32_t weft_child_cell(const weft_mesh *fine, int shape, int32_t cell, int child) {
  const weft_block *const coarse = fine->parent->blocks;
  const int32_t place = cell - coarse[shape].first,
                kept = shape == WEFT_PYRAMID ? WEFT_PYRAMID_PYRAMIDS : 1 << fine->dimension;
  if (child < kept) return fine->blocks[shape].first + kept * place + child;
  return fine->blocks[WEFT_TETRAHEDRON].first + 8 * coarse[WEFT_TETRAHEDRON].count + WEFT_PYRAMID_TETRAHEDRA * place +
         child - kept;
}

int32_t weft_parent_cell(const weft_mesh *fine, int32_t cell) {
  const weft_block *const coarse = fine->parent->blocks;
  const int shape = weft_whole_cell(fine, cell).shape;
  const int32_t place = cell - fine->blocks[shape].first, beyond = place - (coarse[shape].count << fine->dimension);
  if (shape == WEFT_PYRAMID) return coarse[shape].first + place / WEFT_PYRAMID_PYRAMIDS;
  if (beyond >= 0) return coarse[WEFT_PYRAMID].first + beyond / WEFT_PYRAMID_TETRAHEDRA;
  return coarse[shape].first + (place >> fine->dimension);
}

int64_t weft_mesh_tag(const weft_mesh *mesh, int32_t cell) {
  for (; mesh->parent; mesh = mesh->parent) cell = weft_parent_cell(mesh, cell);
  return mesh->tags[cell];
}

weft_status weft_mesh_get_sizes(const weft_mesh *mesh, int *dimension, int *space_dimension, int *order, int64_t *cells,
                                int64_t *vertices, int *groups) {
  WEFT_REQUIRE_GIVEN(mesh);
  if (dimension) *dimension = mesh->dimension;
  if (space_dimension) *space_dimension = mesh->space_dimension;
  if (order) *order = mesh->geometry.order;
  if (cells) *cells = mesh->cells;
  if (vertices) *vertices = mesh->vertices;
  if (groups) *groups = (int)mesh->groups.count;
  return WEFT_OK;
}

weft_status weft_mesh_get_bounds(const weft_mesh *mesh, double lower[3], double upper[3]) {
  WEFT_REQUIRE_GIVEN(mesh);
  const int width = mesh->space_dimension;
  double low[3] = {0}, high[3] = {0};
  for (int d = 0; d < width; d++) high[d] = -(low[d] = INFINITY);
  WEFT_EACH_SHAPE(shape, mesh) {
    const weft_block *const block = &mesh->blocks[shape];
    const double *const end = block->coordinates + (int64_t)block->count * block->nodes * width;
    for (const double *x = block->coordinates; x < end; x += width)
      for (int d = 0; d < width; d++) {
        if (x[d] < low[d]) low[d] = x[d];
        if (x[d] > high[d]) high[d] = x[d];
      }
  }
  for (int d = 0; d < 3 && lower; d++) lower[d] = low[d];
  for (int d = 0; d < 3 && upper; d++) upper[d] = high[d];
  return WEFT_OK;
}

weft_status weft_mesh_get_group(const weft_mesh *mesh, int index, int *dimension, int64_t *number, const char **name,
                                int64_t *elements) {
  WEFT_REQUIRE_GIVEN(mesh);
  WEFT_REQUIRE(index >= 0 && index < mesh->groups.count, "there is no group at index %d: the mesh has %" PRId64, index,
               mesh->groups.count);
  const weft_group *const group = &mesh->groups.at[index];
  if (dimension) *dimension = group->dimension;
  if (number) *number = group->number;
  if (name) *name = group->name;
  if (elements) *elements = group->elements.count;
  return WEFT_OK;
}
