// Turns a draft into a mesh: merges repeated cells, orders them, connects them, and finds the groups' parts.
#include "base/error.h"
#include "mesh/bodies.h"
#include "mesh/check.h"
#include "mesh/curve.h"
#include "mesh/draft.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
  weft_draft *draft;
  int flags;
  weft_mesh *mesh;
  int dimension, space_dimension, order;
  double lower[3], extent;
  WEFT_ARRAY(weft_ranked) cells; // elements, by their shape and then their distance along the curve
  int32_t *original;             // for each element, its first copy among the cells
  int32_t *cell;                 // for each such first copy, its cell
  int32_t *vertex;               // for each position, 1 + its vertex, or 0
  weft_element *owners;          // for each entity, a cell that has it
  weft_table table;
} builder;

static bool is_cell(const builder *b, const weft_draft_element *element) {
  return weft_cells[element->shape].dimension == b->dimension;
}

static weft_status measure(builder *b) {
  const weft_draft *const draft = b->draft;
  b->dimension = weft_draft_dimension(draft);
  if (b->dimension == 0) return WEFT_FAIL(WEFT_ERROR_FILE, "the mesh has no cells");
  double lower[3] = {INFINITY, INFINITY, INFINITY}, upper[3] = {-INFINITY, -INFINITY, -INFINITY};
  int order = 0;
#pragma omp parallel for num_threads(weft_setup_threads(0, draft->nodes.count)) reduction(min                          \
                                                                                          : lower[:3])                 \
    reduction(max                                                                                                      \
              : upper[:3], order)
  for (int64_t e = 0; e < draft->elements.count; e++) {
    const weft_draft_element *const element = &draft->elements.at[e];
    if (!is_cell(b, element)) continue;
    if (element->order > order) order = element->order;
    for (int n = weft_lattice_size(element->shape, element->order, false); n-- > 0;) {
      const double *const x = draft->positions.at[draft->nodes.at[element->first_node + n]].x;
      for (int d = 0; d < 3; d++) {
        lower[d] = x[d] < lower[d] ? x[d] : lower[d];
        upper[d] = x[d] > upper[d] ? x[d] : upper[d];
      }
    }
  }
  b->order = order;
  for (int d = 0; d < 3; d++) b->lower[d] = lower[d];
  for (int d = 0; d < 3; d++) b->extent = fmax(b->extent, upper[d] - b->lower[d]);
  // Modellers leave rounding errors in a coordinate that is meant to be 0.
  b->space_dimension = b->dimension;
  for (int d = b->dimension; d < 3; d++)
    if (fmax(upper[d], -b->lower[d]) > 1e-13 * b->extent) b->space_dimension = d + 1;
  return WEFT_OK;
}

// Two curved cells may have the same corners and yet differ. Copies have the same nodes, in whatever order.
static bool are_copies(const weft_draft *draft, const weft_draft_element *a, const weft_draft_element *b) {
  if (a->shape != b->shape || a->order != b->order) return false;
  double difference = 0, size = 0;
  for (int d = 0; d < 3; d++) {
    double sum = 0;
    for (int n = weft_lattice_size(a->shape, a->order, false); n-- > 0;) {
      const double x = draft->positions.at[draft->nodes.at[a->first_node + n]].x[d];
      sum += x - draft->positions.at[draft->nodes.at[b->first_node + n]].x[d];
      size += fabs(x);
    }
    difference += fabs(sum);
  }
  return difference <= 1e-12 * size;
}

static void find_centre(const void *user, int64_t index, double centre[3]) {
  const builder *const b = user;
  const weft_draft_element *const element = &b->draft->elements.at[index];
  const int count = weft_cells[element->shape].corners;
  int32_t corners[WEFT_MAX_CORNERS] = {0};
  weft_draft_corners(b->draft, element, corners);
  for (int d = 0; d < 3 && b->extent > 0; d++) {
    for (int c = 0; c < count; c++) centre[d] += b->draft->positions.at[corners[c]].x[d];
    centre[d] = (centre[d] / count - b->lower[d]) / b->extent;
  }
}

static int count_different_corners(const weft_draft *draft, const weft_draft_element *element) {
  int32_t corners[WEFT_MAX_CORNERS] = {0};
  int different = 0;
  weft_draft_corners(draft, element, corners);
  for (int c = 0; c < weft_cells[element->shape].corners; c++) {
    int first = 0;
    while (corners[first] != corners[c]) first++;
    different += first == c;
  }
  return different;
}

static bool repeats_a_corner(const weft_draft *draft, const weft_draft_element *element) {
  return count_different_corners(draft, element) < weft_cells[element->shape].corners;
}

static weft_status collapse_elements(const builder *b) {
  for (int64_t e = 0; e < b->draft->elements.count; e++) {
    weft_draft_element *const element = &b->draft->elements.at[e];
    if (!repeats_a_corner(b->draft, element)) continue;
    WEFT_TRY(weft_draft_collapse(b->draft, element));
    if (is_cell(b, element) && repeats_a_corner(b->draft, element))
      return WEFT_FAIL(WEFT_ERROR_FILE,
                       "element %" PRId64 " is flat or collapsed: this %s repeats corners, and no other shape remains",
                       element->tag, weft_cells[element->shape].name);
  }
  return WEFT_OK;
}

// The same for all cells with one set of corners.
static uint32_t hash_corners(const weft_draft *draft, const weft_draft_element *element) {
  int32_t corners[WEFT_MAX_CORNERS] = {0};
  uint64_t sum = 0;
  weft_draft_corners(draft, element, corners);
  for (int c = 0; c < weft_cells[element->shape].corners; c++) {
    const uint64_t bits = ((uint64_t)corners[c] + 1) * 0x9e3779b97f4a7c15U;
    sum += (bits ^ bits >> 31) * 0x9e3779b97f4a7c15U;
  }
  return (uint32_t)(sum >> 32);
}

// Few cells have copies. This sets `original` to -1 for all of those, and for the few others whose hashes collide.
static weft_status find_suspects(const builder *b, int64_t *count) {
  const weft_draft *const draft = b->draft;
  const uint64_t words = (uint64_t)draft->elements.count / 2 + 1;
  struct {
    uint32_t once, twice;
  } *seen = NULL;
  WEFT_TRY(WEFT_NEW(seen, (int64_t)words));
  uint32_t *const hashes = (uint32_t *)b->original;
#pragma omp parallel for num_threads(weft_setup_threads(0, draft->nodes.count))
  for (int64_t e = 0; e < draft->elements.count; e++) hashes[e] = hash_corners(draft, &draft->elements.at[e]);
  for (int64_t e = 0; e < draft->elements.count; e++) {
    const uint32_t word = (uint32_t)(hashes[e] * words >> 32), bit = UINT32_C(1) << hashes[e] % 32;
    seen[word].twice |= seen[word].once & bit;
    seen[word].once |= bit;
  }
  for (int32_t e = 0; e < draft->elements.count; e++) {
    const bool suspect = seen[hashes[e] * words >> 32].twice >> hashes[e] % 32 & 1;
    b->original[e] = suspect ? -1 : e;
    *count += suspect;
  }
  free(seen);
  return WEFT_OK;
}

static weft_status find_original(builder *b, int32_t e) {
  const weft_draft *const draft = b->draft;
  const weft_draft_element *const element = &draft->elements.at[e];
  int32_t *const first_with_corners = b->cell; // free until the cells are placed
  int32_t corners[WEFT_MAX_CORNERS] = {0}, set = 0;
  const int32_t known = b->table.count;
  weft_draft_corners(draft, element, corners);
  WEFT_TRY(weft_table_add(&b->table, weft_whole_part(element->shape), corners, &set));
  if (set == known) first_with_corners[set] = e;
  const bool copy = set < known && are_copies(draft, element, &draft->elements.at[first_with_corners[set]]);
  b->original[e] = copy ? first_with_corners[set] : e;
  return WEFT_OK;
}

static weft_status choose_cells(builder *b) {
  const weft_draft *const draft = b->draft;
  int64_t suspects = 0;
  WEFT_TRY(WEFT_NEW(b->original, draft->elements.count));
  WEFT_TRY(WEFT_NEW(b->cell, draft->elements.count));
  WEFT_TRY(WEFT_NEW(b->cells.at, draft->elements.count));
  WEFT_TRY(find_suspects(b, &suspects));
  WEFT_TRY(weft_table_create(1 << b->dimension, 2 * suspects, &b->table));
  for (int32_t e = 0; e < draft->elements.count; e++) {
    const weft_draft_element *const element = &draft->elements.at[e];
    if (!is_cell(b, element)) continue;
    if (b->original[e] < 0) WEFT_TRY(find_original(b, e));
    if (b->original[e] == e) b->cells.at[b->cells.count++] = (weft_ranked){(int64_t)element->shape << 60, e};
  }
  weft_table_clear(&b->table);
  return weft_sort_along_curve(b->space_dimension, find_centre, b, b->cells.count, b->cells.at);
}

static weft_status place_cells(builder *b) {
  const weft_draft *const draft = b->draft;
  int64_t counts[WEFT_CELL_SHAPES] = {0};
  for (int64_t c = 0; c < b->cells.count; c++) counts[b->cells.at[c].key >> 60]++;
  WEFT_TRY(weft_mesh_allocate(b->space_dimension, (weft_node_set){b->order, draft->family}, counts, &b->mesh));
  weft_mesh *const mesh = b->mesh;
  mesh->flags = b->flags;
  WEFT_TRY(WEFT_NEW(mesh->tags, b->cells.count));
  WEFT_TRY(WEFT_NEW(b->vertex, draft->positions.count));
  WEFT_EACH_SHAPE(shape, mesh) {
    WEFT_TRY(weft_draft_place_cells(draft, b->cells.at, shape, mesh));
    WEFT_EACH_CELL(cell, mesh, shape) {
      int32_t *const corners = weft_cell_entities(mesh, shape, cell);
      b->cell[b->cells.at[cell].index] = cell;
      for (int c = 0; c < weft_cells[shape].corners; c++) {
        int32_t *const vertex = &b->vertex[corners[c]];
        if (*vertex == 0) *vertex = ++mesh->vertices;
        corners[c] = *vertex - 1;
      }
    }
  }
  return WEFT_OK;
}

// Finds the part of a cell that one of the file's elements is.
static bool locate(const builder *b, int64_t index, weft_element *found) {
  const weft_draft_element *const element = &b->draft->elements.at[index];
  const weft_cell *const reference = &weft_cells[element->shape];
  if (is_cell(b, element)) {
    *found = weft_whole_cell(b->mesh, b->cell[b->original[index]]);
    return true;
  }
  int32_t vertices[WEFT_MAX_CORNERS] = {0};
  weft_draft_corners(b->draft, element, vertices);
  for (int c = 0; c < reference->corners; c++) {
    vertices[c] = b->vertex[vertices[c]] - 1;
    if (vertices[c] < 0) return false;
  }
  const int32_t entity = weft_mesh_find_entity(b->mesh, &b->table, element->shape, vertices);
  if (entity >= 0) *found = b->owners[entity];
  return entity >= 0;
}

static int compare_groups(const void *left, const void *right) {
  const weft_draft_group *const a = left, *const b = right;
  return a->dimension != b->dimension ? weft_compare(b->dimension, a->dimension) : weft_compare(a->number, b->number);
}

static weft_status add_to_group(const builder *b, const weft_draft_group *run, weft_group *group) {
  if (!group->name || run->name) {
    free(group->name);
    WEFT_TRY(WEFT_NEW(group->name, (int64_t)run->name_length + 1));
    for (size_t from = 0, to = 0; run->name && from < run->name_length; from++, to++) {
      from += run->escaped && run->name[from] == '\\';
      group->name[to] = run->name[from];
    }
  }
  for (int64_t e = run->first; e < run->first + run->count; e++) {
    const weft_draft_element *const element = &b->draft->elements.at[e];
    weft_element found;
    if (!is_cell(b, element) && count_different_corners(b->draft, element) <= weft_cells[element->shape].dimension)
      continue; // collapsed to nothing
    if (locate(b, e, &found)) WEFT_TRY(WEFT_APPEND(group->elements, found));
    else if (group->strays++ == 0) group->stray_tag = element->tag;
  }
  return WEFT_OK;
}

// A large share of the cells is quicker to tick off than to sort.
static weft_status order_group(const weft_mesh *mesh, weft_group *group) {
  weft_elements *const elements = &group->elements;
  bool *is_member = NULL;
  if (group->dimension < mesh->dimension || elements->count <= mesh->cells / 16) return weft_elements_sort(elements);
  WEFT_TRY(WEFT_NEW(is_member, mesh->cells));
  while (elements->count > 0) is_member[elements->at[--elements->count].cell] = true;
  for (int32_t cell = 0; cell < mesh->cells; cell++)
    if (is_member[cell]) elements->at[elements->count++] = weft_whole_cell(mesh, cell);
  free(is_member);
  return WEFT_OK;
}

static weft_status find_groups(builder *b) {
  weft_mesh *const mesh = b->mesh;
  weft_draft_group *const runs = b->draft->groups.at;
  weft_sort(runs, b->draft->groups.count, sizeof *runs, compare_groups);
  for (int64_t r = 0; r < b->draft->groups.count; r++) {
    if (runs[r].dimension > mesh->dimension) continue;
    if (r == 0 || compare_groups(&runs[r - 1], &runs[r]) != 0)
      WEFT_TRY(WEFT_APPEND(mesh->groups, (weft_group){.dimension = runs[r].dimension, .number = runs[r].number}));
    WEFT_TRY(add_to_group(b, &runs[r], &mesh->groups.at[mesh->groups.count - 1]));
  }
  for (int64_t g = 0; g < mesh->groups.count; g++) WEFT_TRY(order_group(mesh, &mesh->groups.at[g]));
  return WEFT_OK;
}

static weft_status find_seams(builder *b) {
  weft_pairs *const pairs = &b->draft->pairs;
  int64_t kept = 0, links = 0;
  for (int64_t p = 0; p < pairs->count; p++) {
    const weft_pair pair = {b->vertex[pairs->at[p].from] - 1, b->vertex[pairs->at[p].to] - 1, pairs->at[p].link};
    if (pair.from >= 0 && pair.to >= 0) pairs->at[kept++] = pair;
    if (pair.link >= links) links = pair.link + 1;
  }
  pairs->count = kept;
  WEFT_TRY(weft_add_images(b->mesh, &b->table, &b->draft->maps, links, pairs));
  WEFT_TRY(weft_mesh_find_seams(b->mesh, &b->table, b->owners, pairs, links));
  if (kept == 0 || b->draft->maps.count == 0 || b->mesh->seams.count > 0) return WEFT_OK;
  return WEFT_FAIL(WEFT_ERROR_FILE, "a periodic link lists no nodes, and has no affine map that joins any faces");
}

// Every body has a boundary of its own, unless it is a closed surface, periodic or tangled. That is far less to search.
static weft_status count_shells(weft_mesh *mesh) {
  if (mesh->dimension < mesh->space_dimension || mesh->seams.count > 0 || mesh->tangled > 0) return WEFT_OK;
  weft_pieces shells;
  const weft_status status = weft_find_pieces(mesh, &mesh->boundary, &shells);
  mesh->is_one_body = shells.count == 1;
  free(shells.of_vertex);
  return status;
}

static weft_status build(builder *b) {
  WEFT_TRY(measure(b));
  WEFT_TRY(collapse_elements(b));
  WEFT_TRY(choose_cells(b));
  WEFT_TRY(place_cells(b));
  WEFT_TRY(weft_mesh_connect(b->mesh, &b->table));
  WEFT_TRY(weft_check_cells(b->mesh));
  WEFT_TRY(weft_mesh_find_boundary(b->mesh, &b->owners));
  WEFT_TRY(find_seams(b));
  WEFT_TRY(weft_check_conformity(b->mesh, &b->table, b->owners));
  WEFT_TRY(count_shells(b->mesh));
  return find_groups(b);
}

weft_status weft_mesh_build(weft_draft *draft, int flags, weft_mesh **mesh) {
  builder b = {.draft = draft, .flags = flags};
  const weft_status status = build(&b);
  *mesh = b.mesh;
  free(b.cells.at);
  free(b.original);
  free(b.cell);
  free(b.vertex);
  free(b.owners);
  weft_table_clear(&b.table);
  return status;
}
