#include "base/error.h"
#include "base/text.h"
#include "mesh/jacobian.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void clear_region(void *handle) {
  weft_region *const region = handle;
  for (int b = 0; b < WEFT_PART_SHAPES; b++) free(region->block[b].elements.at);
  weft_release(region->mesh);
}

static bool is_of_kind(const weft_mesh *mesh, const weft_group *group, weft_region_kind kind) {
  return (group->dimension == mesh->dimension) == (kind == WEFT_CELLS);
}

// A name wins over a number, and either may stand between spaces. Groups are in falling dimension, so faces win over
// edges and points.
const weft_group *weft_mesh_find_group(const weft_mesh *mesh, weft_region_kind kind, const char *wanted) {
  static const char spaces[] = " \t";
  const char *const start = wanted + strspn(wanted, spaces);
  size_t length = strlen(start);
  while (length && strchr(spaces, start[length - 1])) length--;
  char *end = NULL;
  const long long number = strtoll(start, &end, 10);
  const weft_group *trimmed = NULL, *numbered = NULL;
  for (int64_t g = 0; g < mesh->groups.count && *wanted; g++) {
    const weft_group *const group = &mesh->groups.at[g];
    if (!is_of_kind(mesh, group, kind)) continue;
    if (strcmp(group->name, wanted) == 0) return group;
    if (!trimmed && length && strlen(group->name) == length && !strncmp(group->name, start, length)) trimmed = group;
    if (!numbered && length && end == start + length && group->number == number) numbered = group;
  }
  return trimmed ? trimmed : numbered;
}

static weft_status refuse_group(const weft_mesh *mesh, weft_region_kind kind, const char *wanted) {
  enum { MOST_LISTED = 60 };
  weft_text list = {0};
  int64_t count = 0;
  for (int64_t g = 0; g < mesh->groups.count; g++) {
    const weft_group *const group = &mesh->groups.at[g];
    if (!is_of_kind(mesh, group, kind) || ++count > MOST_LISTED) continue;
    weft_text_append(&list, "%s%" PRId64, count > 1 ? ", " : "", group->number);
    if (*group->name) weft_text_append(&list, " (%s)", weft_excerpt(group->name, strlen(group->name)).text);
  }
  if (count > MOST_LISTED) weft_text_append(&list, " and %" PRId64 " more", count - MOST_LISTED);
  if (count == 0) weft_text_append(&list, "none");
  const char *const noun = kind == WEFT_CELLS ? "cell" : "boundary";
  const bool other = weft_mesh_find_group(mesh, kind == WEFT_CELLS ? WEFT_BOUNDARY : WEFT_CELLS, wanted) != NULL;
  const char *const hint = kind == WEFT_CELLS ? " (it is a boundary group)" : " (it is a cell group)";
  if (weft_text_status(&list) == WEFT_OK)
    weft_set_error("there is no %s group '%s'%s; the mesh's %s groups are: %s", noun,
                   weft_excerpt(wanted, strlen(wanted)).text, other ? hint : "", noun, list.data);
  const weft_status status = list.failed ? WEFT_ERROR_MEMORY : WEFT_ERROR_ARGUMENT;
  weft_text_clear(&list);
  return status;
}

static weft_status refuse_namesakes(const weft_mesh *mesh, const weft_group *group, const char *wanted) {
  char *end = NULL;
  if (strtoll(wanted, &end, 10) == group->number && end != wanted) return WEFT_OK;
  for (const weft_group *other = group + 1; other < mesh->groups.at + mesh->groups.count; other++)
    WEFT_REQUIRE(other->dimension != group->dimension || strcmp(other->name, group->name) != 0,
                 "groups %" PRId64 " and %" PRId64 " are both named '%s': use their numbers", group->number,
                 other->number, weft_excerpt(group->name, strlen(group->name)).text);
  return WEFT_OK;
}

static weft_status add_cells(weft_region *region) {
  const weft_mesh *const mesh = region->mesh;
  region->whole = true;
  WEFT_EACH_SHAPE(shape, mesh) {
    region->block[region->blocks].shape = shape;
    weft_elements *const elements = &region->block[region->blocks++].elements;
    const uint8_t whole = (uint8_t)(weft_cells[shape].parts - 1);
    WEFT_TRY(WEFT_NEW(elements->at, mesh->blocks[shape].count));
    elements->count = elements->capacity = mesh->blocks[shape].count;
    weft_element *next = elements->at;
    WEFT_EACH_CELL(cell, mesh, shape) { *next++ = (weft_element){cell, (uint8_t)shape, whole, false}; }
  }
  return WEFT_OK;
}

// The faces of a reference cell have outward normals, but for the first end of a segment. A mirrored cell turns them
// in.
static weft_status turn_some_outwards(const weft_mesh *mesh, weft_element *faces, int64_t count) {
  WEFT_EACH_SHAPE(shape, mesh) {
    weft_derivatives centre;
    const weft_status status = weft_derivatives_at_centre(mesh, shape, &centre);
    for (weft_element *face = faces; face < faces + count && status == WEFT_OK; face++)
      if (face->shape == shape)
        face->reversed = weft_cell_is_mirrored(&centre, weft_cell_coordinates(mesh, shape, face->cell)) !=
                         (shape == WEFT_SEGMENT && face->part == 0);
    weft_derivatives_clear(&centre);
    WEFT_TRY(status);
  }
  return WEFT_OK;
}

static weft_status turn_outwards(const weft_mesh *mesh, weft_elements *faces) {
  const int team = weft_setup_threads(0, faces->count * WEFT_MAX_PARTS);
  bool failed = false;
#pragma omp parallel for num_threads(team) reduction(|| : failed)
  for (int share = 0; share < team; share++) {
    const int64_t first = faces->count * share / team, end = faces->count * (share + 1) / team;
    failed = turn_some_outwards(mesh, faces->at + first, end - first) != WEFT_OK || failed;
  }
  return failed ? WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory for the normals of faces") : WEFT_OK;
}

static bool has_outside(const weft_region *region) {
  const weft_mesh *const mesh = region->mesh;
  return region->dimension == mesh->dimension - 1 &&
         (mesh->dimension == mesh->space_dimension || weft_mesh_is_level(mesh));
}

static weft_status add_elements(weft_region *region, const weft_elements *elements) {
  for (int shape = 0; shape < WEFT_PART_SHAPES; shape++) {
    weft_elements *const block = &region->block[region->blocks].elements;
    for (int64_t e = 0; e < elements->count; e++)
      if (weft_element_part(elements->at[e]).shape == shape) WEFT_TRY(WEFT_APPEND(*block, elements->at[e]));
    if (block->count > 0) region->block[region->blocks++].shape = shape;
  }
  const int turned = has_outside(region) ? region->blocks : 0;
  for (int b = 0; b < turned; b++) WEFT_TRY(turn_outwards(region->mesh, &region->block[b].elements));
  return WEFT_OK;
}

static weft_status fill_region(weft_region *region, weft_region_kind kind, const char *wanted) {
  const weft_mesh *const mesh = region->mesh;
  region->dimension = mesh->dimension - (kind == WEFT_BOUNDARY);
  if (!wanted) return kind == WEFT_CELLS ? add_cells(region) : add_elements(region, &mesh->boundary);
  const weft_group *const group = weft_mesh_find_group(mesh, kind, wanted);
  if (!group) return refuse_group(mesh, kind, wanted);
  WEFT_TRY(refuse_namesakes(mesh, group, wanted));
  WEFT_REQUIRE(group->strays == 0, "group %" PRId64 " cannot be used: its element %" PRId64 " is no part of any cell",
               group->number, group->stray_tag);
  WEFT_REQUIRE(group->elements.count > 0 || group->may_be_empty,
               "group %" PRId64 " has a name in the mesh file, but no elements", group->number);
  region->dimension = group->dimension;
  return add_elements(region, &group->elements);
}

weft_status weft_region_create(weft_mesh *mesh, weft_region_kind kind, const char *group, weft_region **region) {
  WEFT_REQUIRE_GIVEN(region);
  *region = NULL;
  WEFT_REQUIRE_GIVEN(mesh);
  WEFT_REQUIRE(kind == WEFT_CELLS || kind == WEFT_BOUNDARY, "%d is no kind of region", (int)kind);
  weft_region *const made = weft_object_create(sizeof *made, clear_region);
  if (!made) return WEFT_ERROR_MEMORY;
  made->mesh = weft_retain(mesh);
  made->moves = mesh->moves;
  const weft_status status = fill_region(made, kind, group);
  if (status == WEFT_OK) *region = made;
  else weft_release(made);
  return status;
}

weft_status weft_region_get_sizes(const weft_region *region, int *blocks, int64_t *elements) {
  WEFT_REQUIRE_GIVEN(region);
  int64_t count = 0;
  for (int b = 0; b < region->blocks; b++) count += region->block[b].elements.count;
  if (blocks) *blocks = region->blocks;
  if (elements) *elements = count;
  return WEFT_OK;
}

weft_status weft_region_check_block(const weft_region *region, int block) {
  WEFT_REQUIRE(region != NULL, "the region is NULL");
  WEFT_REQUIRE(block >= 0 && block < region->blocks, "there is no block %d: the region has %d", block, region->blocks);
  return WEFT_OK;
}

weft_status weft_region_check_normals(const weft_region *region, int block) {
  const weft_elements *const faces = &region->block[block].elements;
  weft_elements now = {.count = faces->count};
  if (region->moves == region->mesh->moves || !has_outside(region)) return WEFT_OK;
  WEFT_TRY(WEFT_NEW(now.at, now.count));
  memcpy(now.at, faces->at, (size_t)now.count * sizeof *now.at);
  weft_status status = turn_outwards(region->mesh, &now);
  for (int64_t e = 0; e < now.count && !status; e++)
    if (now.at[e].reversed != faces->at[e].reversed)
      status =
          WEFT_FAIL(WEFT_ERROR_ARGUMENT,
                    "a move has mirrored element %" PRId64 ", so this region's normals point inwards: make it anew",
                    weft_mesh_tag(region->mesh, now.at[e].cell));
  free(now.at);
  return status;
}

weft_status weft_region_get_block(const weft_region *region, int block, weft_shape *shape, int64_t *elements) {
  WEFT_TRY(weft_region_check_block(region, block));
  const int own = region->block[block].shape;
  if (shape) *shape = own == WEFT_POINT ? WEFT_SEGMENT : (weft_shape)own;
  if (elements) *elements = region->block[block].elements.count;
  return WEFT_OK;
}

weft_status weft_region_get_cells(const weft_region *region, int block, int64_t *cells) {
  WEFT_TRY(weft_region_check_block(region, block));
  const weft_elements *const elements = &region->block[block].elements;
  for (int64_t e = 0; cells && e < elements->count; e++)
    cells[e] = elements->at[e].cell - region->mesh->blocks[elements->at[e].shape].first;
  return WEFT_OK;
}
