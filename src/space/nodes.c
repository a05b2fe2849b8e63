// A space's nodes: those in a region, and their positions, directions and bodies.
#include "base/error.h"
#include "mesh/bodies.h"
#include "space/piola.h"
#include "space/space.h"

#include <stdlib.h>

// A set of nodes, in words of 64.
typedef struct {
  uint64_t *bits;
  int32_t *before; // how many the earlier words hold
} node_set;

static int32_t place_in(const node_set *set, int32_t node) {
  return set->before[node / 64] + __builtin_popcountll(set->bits[node / 64] & ((UINT64_C(1) << node % 64) - 1));
}

// What is wanted of the nodes in a region, or without one in the whole mesh.
typedef struct {
  const weft_region *region;
  node_set set; // of those in the region
  int64_t count;
  double *positions, *directions;
} listing;

// Samples the geometry of cells of one shape at their nodes.
typedef struct {
  weft_sampler positions;
  weft_derivatives tangents;
  double *points;
} node_sampler;

static weft_status create_sampler(const weft_space *space, int shape, const listing *list, node_sampler *sampler) {
  const weft_sampling sampling = {shape, space->mesh->geometry, space->nodes, space->mesh->space_dimension, NULL, 0};
  const weft_piola_element *const element = &space->unknowns.elements[shape];
  if (weft_space_is_vector(space)) {
    WEFT_TRY(WEFT_NEW(sampler->points, (int64_t)element->count * element->dimension));
    for (int n = 0; n < element->count; n++)
      for (int a = 0; a < element->dimension; a++)
        sampler->points[n * element->dimension + a] = element->nodes[n].point[a];
  }
  if (list->directions)
    return weft_derivatives_create_at(sampling, element->count, sampler->points, &sampler->tangents);
  return sampler->points ? weft_sampler_create_at(sampling, element->count, sampler->points, &sampler->positions)
                         : weft_sampler_create(sampling, &sampler->positions);
}

// That of the unknown at a cell's node n. `bands` are the cell's for writing.
static void find_direction(const weft_space *space, int shape, const weft_derivatives *tangents, const weft_band *bands,
                           int n, double direction[3]) {
  const weft_piola_element *const element = &space->unknowns.elements[shape];
  double reference[3] = {0};
  for (int k = n > 0 ? -1 : 0; k <= 1 && n + k < element->count; k++)
    for (int a = 0; a < 3; a++) reference[a] += bands[n + k].of[1 - k] * element->nodes[n + k].direction[a];
  const weft_jacobian jacobian = weft_jacobian_at(tangents, n);
  const weft_piola_map map =
      weft_piola_map_at(element->piola, element->dimension, space->mesh->space_dimension, &jacobian);
  weft_piola_direction(&map, reference, direction);
}

// Writes the positions or the directions of the nodes that a cell owns, or in a region of those on one of its parts.
static void place_nodes(const weft_space *space, node_sampler *sampler, weft_element element, const listing *list) {
  const weft_numbering *const numbering = &space->numbering;
  const weft_lattice *const lattice = &numbering->lattice[element.shape];
  const double *const coordinates = weft_cell_coordinates(space->mesh, element.shape, element.cell);
  const double *const x = list->directions ? NULL : weft_sample(&sampler->positions, coordinates);
  const weft_band *const bands = x ? NULL : weft_space_bands(space, WEFT_WRITING, element.shape, element.cell);
  if (!x) weft_differentiate(&sampler->tangents, coordinates);
  const int width = x ? space->mesh->space_dimension : weft_space_width(space);
  const int32_t *const nodes = weft_numbering_nodes(numbering, element.shape, element.cell);
  const weft_part part = weft_element_part(element);
  const unsigned *const corners = space->unknowns.corners[element.shape], outside = ~weft_part_corner_bits(&part);
  const bool is_listed = list->region && !corners;
  const int count = is_listed ? weft_lattice_list(lattice, part, false) : numbering->size[element.shape];
  for (int i = 0; i < count; i++) {
    const int n = is_listed ? lattice->listed[i] : i;
    if (list->region ? corners && corners[n] & outside : nodes[n] < numbering->cell_first[element.cell]) continue;
    const int64_t place = list->region ? place_in(&list->set, nodes[n]) : nodes[n];
    double direction[3];
    if (!x) find_direction(space, element.shape, &sampler->tangents, bands, n, direction);
    for (int d = 0; d < width; d++)
      if (x) list->positions[d * list->count + place] = x[n * width + d];
      else list->directions[d * list->count + place] = direction[d];
  }
}

static weft_status place_all_nodes(const weft_space *space, const listing *list) {
  const weft_region *const region = list->region;
  WEFT_EACH_SHAPE(shape, space->mesh) {
    node_sampler sampler = {.points = NULL};
    const weft_status status = create_sampler(space, shape, list, &sampler);
    for (int b = 0; region && b < region->blocks && status == WEFT_OK; b++) {
      const weft_elements *const elements = &region->block[b].elements;
      for (int64_t e = 0; e < elements->count; e++)
        if (elements->at[e].shape == shape) place_nodes(space, &sampler, elements->at[e], list);
    }
    WEFT_EACH_CELL(cell, space->mesh, shape) {
      if (region || status != WEFT_OK) break;
      place_nodes(space, &sampler, (weft_element){.cell = cell, .shape = (uint8_t)shape}, list);
    }
    weft_sampler_clear(&sampler.positions);
    weft_derivatives_clear(&sampler.tangents);
    free(sampler.points);
    WEFT_TRY(status);
  }
  return WEFT_OK;
}

// Those of a cell's parts that lie on one of them, as bits.
static uint32_t find_parts_on(int shape, int whole) {
  const weft_part *const parts = weft_cells[shape].part;
  uint32_t found = 0;
  for (int p = 0; p <= whole; p++)
    found |= (uint32_t) !(weft_part_corner_bits(&parts[p]) & ~weft_part_corner_bits(&parts[whole])) << p;
  return found;
}

static void mark_run(int32_t first, int32_t count, uint64_t *bits) {
  for (int64_t node = first, end = node + count; node < end; node += 64 - node % 64) {
    const uint64_t run = end - node < 64 ? (UINT64_C(1) << (end - node)) - 1 : UINT64_MAX;
#pragma omp atomic
    bits[node / 64] |= run << node % 64;
  }
}

static void mark_nodes(const weft_space *space, const weft_elements *elements, uint64_t *bits) {
  const weft_numbering *const numbering = &space->numbering;
  uint32_t parts_on[WEFT_CELL_SHAPES][WEFT_MAX_PARTS] = {{0}};
#pragma omp parallel for firstprivate(parts_on)                                                                        \
    num_threads(weft_setup_threads(weft_context_threads(space->context), elements->count *WEFT_MAX_PARTS))
  for (int64_t e = 0; e < elements->count; e++) {
    const weft_element element = elements->at[e];
    uint32_t *const parts = &parts_on[element.shape][element.part];
    if (!*parts) *parts = find_parts_on(element.shape, element.part);
    if (!numbering->entity_first) {
      mark_run(numbering->cell_first[element.cell], numbering->size[element.shape], bits);
      continue;
    }
    for (uint32_t left = *parts & numbering->filled[element.shape]; left; left &= left - 1) {
      const int part = __builtin_ctz(left);
      mark_run(weft_numbering_first(numbering, element.shape, element.cell, part),
               numbering->inside[weft_cells[element.shape].part[part].shape], bits);
    }
  }
}

static weft_status list_region(const weft_space *space, listing *list, int64_t *nodes) {
  const int64_t words = space->numbering.count / 64 + 1;
  node_set *const set = &list->set;
  WEFT_TRY(WEFT_NEW(set->bits, words));
  WEFT_TRY(WEFT_NEW(set->before, words));
  for (int b = 0; b < list->region->blocks; b++) mark_nodes(space, &list->region->block[b].elements, set->bits);
  for (int64_t word = 0; word < words; word++) {
    set->before[word] = (int32_t)list->count;
    for (uint64_t left = set->bits[word]; left; left &= left - 1, list->count++)
      if (nodes) nodes[list->count] = 64 * word + __builtin_ctzll(left);
  }
  return WEFT_OK;
}

static weft_status list_nodes(const weft_space *space, const weft_region *region, listing *list, int64_t *nodes) {
  if (region) WEFT_TRY(weft_space_check_region(space, region));
  weft_status status = WEFT_OK;
  if (region && !region->whole) {
    list->region = region;
    status = list_region(space, list, nodes);
  } else {
    list->count = space->numbering.count;
    for (int32_t node = 0; nodes && node < space->numbering.count; node++) nodes[node] = node;
  }
  if (status == WEFT_OK && (list->positions || list->directions)) status = place_all_nodes(space, list);
  free(list->set.bits);
  free(list->set.before);
  return status;
}

weft_status weft_space_get_nodes(const weft_space *space, const weft_region *region, int64_t *count, int64_t *nodes,
                                 double *positions) {
  WEFT_REQUIRE_GIVEN(space);
  listing list = {.count = 0};
  list.positions = positions;
  WEFT_TRY(list_nodes(space, region, &list, nodes));
  if (count) *count = list.count;
  return WEFT_OK;
}

weft_status weft_space_get_directions(const weft_space *space, const weft_region *region, double *directions) {
  WEFT_REQUIRE_GIVEN(space);
  WEFT_REQUIRE_GIVEN(directions);
  listing list = {.directions = space->unknowns.piola ? directions : NULL};
  WEFT_TRY(list_nodes(space, region, &list, NULL));
  for (int64_t n = 0; n < list.count && !list.directions; n++) directions[n] = 1;
  return WEFT_OK;
}

weft_status weft_space_get_bodies(const weft_space *space, int64_t *bodies) {
  WEFT_REQUIRE_GIVEN(space);
  WEFT_REQUIRE_GIVEN(bodies);
  const weft_mesh *const mesh = space->mesh;
  const int32_t *const first = space->numbering.cell_first;
  weft_pieces pieces;
  const weft_status status = weft_find_pieces(mesh, NULL, &pieces);
  for (int32_t cell = 0; cell < mesh->cells && status == WEFT_OK; cell++) {
    const int32_t body = weft_piece_of(mesh, &pieces, weft_whole_cell(mesh, cell));
    for (int32_t node = first[cell]; node < first[cell + 1]; node++) bodies[node] = body;
  }
  free(pieces.of_vertex);
  return status;
}
