// Spaces, and the restrictions, bases and geometry of their blocks.
#include "space/space.h"

#include "base/error.h"
#include "base/sizes.h"
#include "core/restriction.h"

#include <stdlib.h>

static void clear_space(void *handle) {
  weft_space *const space = handle;
  for (int shape = 0; shape < WEFT_CELL_SHAPES; shape++) weft_release(space->restrictions[shape]);
  weft_numbering_clear(&space->numbering);
  weft_unknowns_clear(&space->unknowns);
  weft_release(space->mesh);
  weft_release(space->context);
}

static const struct {
  const char *name;
  weft_family family;
  weft_piola piola;
} kinds[] = {[WEFT_H1] = {.name = "H1", .family = WEFT_LOBATTO},
             [WEFT_L2] = {.name = "L2", .family = WEFT_GAUSS},
             [WEFT_HCURL] = {"H(curl)", WEFT_LOBATTO, WEFT_COVARIANT},
             [WEFT_HDIV] = {"H(div)", WEFT_LOBATTO, WEFT_CONTRAVARIANT},
             [WEFT_L2_INTEGRAL] = {"integral L2", WEFT_GAUSS, WEFT_INTEGRAL}};

const char *weft_continuity_name(weft_continuity continuity) { return kinds[continuity].name; }

static weft_status check_piola(const weft_mesh *mesh, weft_continuity continuity, int order, int components) {
  const char *const name = kinds[continuity].name;
  WEFT_REQUIRE(components == 1, "an %s space has 1 component, not %d", name, components);
  WEFT_EACH_SHAPE(shape, mesh) {
    if (shape == WEFT_SEGMENT || shape == WEFT_PYRAMID)
      return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "an %s space has no element on a %s", name, weft_cells[shape].name);
    const int limit = (weft_cells[shape].simplex ? WEFT_MAX_PIOLA_DENSE_ORDER : WEFT_MAX_PIOLA_TENSOR_ORDER) -
                      (continuity == WEFT_L2_INTEGRAL);
    if (order > limit)
      return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "order %d is above the limit of %d for an %s space on a %s", order,
                       limit, name, weft_cells[shape].name);
  }
  return continuity == WEFT_HDIV ? weft_mesh_check_sides(mesh) : WEFT_OK;
}

static weft_status number(weft_space *space) {
  const weft_piola piola = kinds[space->continuity].piola;
  const int order = space->nodes.order, threads = weft_context_threads(space->context);
  if (piola)
    return weft_unknowns_create(space->mesh, piola, order + (piola == WEFT_INTEGRAL), threads, &space->unknowns,
                                &space->numbering);
  return weft_numbering_create(space->mesh, order, space->continuity == WEFT_H1 ? WEFT_JOINED : WEFT_APART, threads,
                               &space->numbering);
}

weft_status weft_space_create(weft_context *context, weft_mesh *mesh, weft_continuity continuity, int order,
                              int components, weft_space **space) {
  WEFT_REQUIRE_GIVEN(space);
  *space = NULL;
  WEFT_REQUIRE_GIVEN(context);
  WEFT_REQUIRE_GIVEN(mesh);
  WEFT_REQUIRE((unsigned)continuity <= WEFT_L2_INTEGRAL, "%d is no kind of space", (int)continuity);
  const weft_node_set nodes = {order, kinds[continuity].family};
  const int lowest = nodes.family == WEFT_LOBATTO;
  WEFT_REQUIRE(order >= lowest, "the order of an %s space must be at least %d, not %d", kinds[continuity].name, lowest,
               order);
  WEFT_TRY(weft_check_components(components));
  if (kinds[continuity].piola) WEFT_TRY(check_piola(mesh, continuity, order, components));
  WEFT_EACH_SHAPE(shape, mesh) {
    int count = 0; // asked for only to have too high an order refused
    WEFT_TRY(weft_shape_nodes((weft_shape)shape, order, nodes.family, &count, NULL));
  }
  weft_space *const made = weft_object_create(sizeof *made, clear_space);
  if (!made) return WEFT_ERROR_MEMORY;
  made->context = weft_retain(context);
  made->mesh = weft_retain(mesh);
  made->continuity = continuity;
  made->nodes = nodes;
  made->components = components;
  const weft_status status = number(made);
  if (status == WEFT_OK) *space = made;
  else weft_release(made);
  return status;
}

weft_status weft_space_get_sizes(const weft_space *space, int *order, int *components, int64_t *nodes) {
  WEFT_REQUIRE_GIVEN(space);
  if (order) *order = space->nodes.order;
  if (components) *components = space->components;
  if (nodes) *nodes = space->numbering.count;
  return WEFT_OK;
}

weft_status weft_space_allocate(const weft_space *space, weft_span *vector) {
  WEFT_REQUIRE_GIVEN(vector);
  *vector = weft_device_span(NULL, 0);
  WEFT_REQUIRE_GIVEN(space);
  WEFT_TRY(weft_allocate(space->context, WEFT_FLOAT64, space->components * space->numbering.count, vector));
  const weft_status status = weft_fill(space->context, *vector, 0);
  if (status != WEFT_OK) (void)weft_free(space->context, vector);
  return status;
}

weft_status weft_space_get_mesh(const weft_space *space, weft_context **context, weft_mesh **mesh,
                                weft_continuity *continuity) {
  WEFT_REQUIRE_GIVEN(space);
  if (context) *context = space->context;
  if (mesh) *mesh = space->mesh;
  if (continuity) *continuity = space->continuity;
  return WEFT_OK;
}

static bool is_shared(const weft_space *space) { return space->continuity == WEFT_H1 || weft_space_is_vector(space); }

weft_status weft_space_get_part(const weft_space *space, weft_cell_part part, int64_t *first, int *count) {
  WEFT_REQUIRE_GIVEN(space);
  WEFT_REQUIRE(is_shared(space), "the nodes of an L2 space are not divided among the parts of its cells");
  const weft_numbering *const numbering = &space->numbering;
  weft_element element;
  WEFT_TRY(weft_mesh_find_part(space->mesh, part, &element));
  const int shape = weft_element_part(element).shape, inside = numbering->inside[shape];
  if (count) *count = inside;
  if (first && inside == 0) *first = numbering->cell_first[element.cell + 1];
  else if (first) *first = weft_numbering_first(numbering, element.shape, element.cell, element.part);
  return WEFT_OK;
}

weft_status weft_space_check_region(const weft_space *space, const weft_region *region) {
  WEFT_REQUIRE(region->mesh == space->mesh, "the region and the space are on different meshes");
  const int below = space->mesh->dimension - region->dimension;
  WEFT_REQUIRE(is_shared(space) || below == 0, "an L2 space has no nodes on a boundary");
  WEFT_REQUIRE(!weft_space_is_vector(space) ||
                   (region->dimension > 0 && (space->continuity == WEFT_HCURL || below < 2)),
               "an %s space has no nodes on %s", kinds[space->continuity].name, region->dimension ? "edges" : "points");
  return WEFT_OK;
}

weft_restriction weft_space_restriction_sizes(const weft_space *space, int64_t elements, int nodes) {
  const int64_t stride = space->numbering.count;
  return (weft_restriction){.elements = elements,
                            .length = stride * space->components,
                            .nodes = nodes,
                            .components = space->components,
                            .component_stride = stride};
}

static weft_status restrict_to_list(const weft_space *space, int shape, const weft_elements *list,
                                    weft_restriction **restriction) {
  if (space->unknowns.piola) return weft_space_restrict_to_traces(space, shape, list, restriction);
  const int count = weft_lattice_size(shape, space->nodes.order, false);
  int32_t *offsets = NULL;
  WEFT_TRY(WEFT_NEW(offsets, list->count * count));
  for (int64_t e = 0; e < list->count; e++) {
    const int32_t *const nodes = weft_numbering_nodes(&space->numbering, list->at[e].shape, list->at[e].cell);
    const weft_lattice *const lattice = &space->numbering.lattice[list->at[e].shape];
    weft_lattice_list(lattice, weft_element_part(list->at[e]), false);
    for (int n = 0; n < count; n++) offsets[e * count + n] = nodes[lattice->listed[n]];
  }
  const weft_status status = weft_space_restrict_to(space, list->count, count, offsets, restriction);
  if (status == WEFT_OK) (*restriction)->distinct = !space->numbering.twins;
  free(offsets);
  return status;
}

typedef struct {
  const weft_space *space;
  int shape;
  int32_t first;
} cell_block;

static void write_offsets(const void *user, int64_t element, ptrdiff_t stride, int32_t *offsets) {
  const cell_block *const block = user;
  weft_numbering_write(&block->space->numbering, block->shape, block->first + (int32_t)element, WEFT_ALL_PARTS, NULL,
                       stride, offsets);
}

static void write_bands(const void *user, int64_t element, weft_band *bands) {
  const cell_block *const block = user;
  weft_unknowns_write(&block->space->unknowns, &block->space->numbering, WEFT_READING, block->shape,
                      block->first + (int32_t)element, WEFT_ALL_PARTS, NULL, bands);
}

weft_status weft_space_restriction(weft_space *space, int shape, weft_restriction **restriction) {
  *restriction = space->restrictions[shape];
  if (*restriction) return WEFT_OK;
  const cell_block block = {space, shape, space->mesh->blocks[shape].first};
  weft_restriction known =
      weft_space_restriction_sizes(space, space->mesh->blocks[shape].count, space->numbering.size[shape]);
  known.distinct = !space->numbering.twins; // across a seam, a cell may meet itself
  weft_restriction *made = NULL;
  weft_status status =
      weft_restriction_create_from(space->context, &known, (weft_offset_source){write_offsets, &block}, &made);
  if (status == WEFT_OK && weft_space_is_vector(space))
    status = weft_space_orient(made, (weft_band_source){write_bands, &block});
  if (status == WEFT_OK) *restriction = space->restrictions[shape] = made;
  else weft_release(made);
  return status;
}

static weft_status create_basis(weft_context *context, int shape, weft_node_set nodes, weft_rule rule,
                                weft_basis **basis) {
  const double one = 1, zero = 0;
  if (shape == WEFT_POINT) return weft_basis_create_tensor(context, 1, 1, 1, &one, &zero, &one, basis);
  return weft_basis_create_lagrange(context, (weft_shape)shape, nodes.order, nodes.family, rule.family, rule.points,
                                    basis);
}

// Copies the elements' nodes out of their cells. A point becomes a segment of length 1 that starts there.
static weft_status gather_coordinates(const weft_mesh *mesh, const weft_elements *elements, double *coordinates) {
  const int width = mesh->space_dimension;
  WEFT_EACH_SHAPE(shape, mesh) {
    weft_lattice lattice;
    const weft_status status = weft_lattice_create(shape, mesh->geometry.order, &lattice);
    for (int64_t e = 0; e < elements->count && status == WEFT_OK; e++) {
      if (elements->at[e].shape != shape) continue;
      const double *const cell = weft_cell_coordinates(mesh, shape, elements->at[e].cell);
      const int count = weft_lattice_list(&lattice, weft_element_part(elements->at[e]), false);
      const bool point = count == 1;
      double *node = coordinates + e * (count + point) * width;
      for (int n = 0; n < count + point; n++, node += width) {
        for (int d = 0; d < width; d++) node[d] = cell[lattice.listed[point ? 0 : n] * width + d];
        if (point) node[0] += elements->at[e].reversed ? -n : n;
      }
    }
    weft_lattice_clear(&lattice);
    WEFT_TRY(status);
  }
  return WEFT_OK;
}

static weft_status create_geometry(weft_context *context, const weft_region *region, int block, weft_rule rule,
                                   weft_geometry **geometry) {
  const weft_mesh *const mesh = region->mesh;
  const weft_elements *const elements = &region->block[block].elements;
  const bool point = region->block[block].shape == WEFT_POINT;
  const int shape = point ? WEFT_SEGMENT : region->block[block].shape;
  const weft_node_set nodes = {point ? 1 : mesh->geometry.order, mesh->geometry.family};
  const int count = weft_lattice_size(shape, nodes.order, false), width = mesh->space_dimension;
  const int64_t length = elements->count * count * width;
  weft_restriction *restriction = NULL;
  weft_basis *basis = NULL;
  double *gathered = NULL;
  static const double at_start[] = {1, 0}, slopes[] = {-1, 1}, weight = 1;
  weft_status status = point ? weft_basis_create_tensor(context, 1, 2, 1, at_start, slopes, &weight, &basis)
                             : create_basis(context, shape, nodes, rule, &basis);
  if (status == WEFT_OK)
    status = weft_restriction_create_strided(context, elements->count, count, width, width, 1, (int64_t)count * width,
                                             length, &restriction);
  if (status == WEFT_OK && !region->whole) status = WEFT_NEW(gathered, length);
  if (gathered) status = gather_coordinates(mesh, elements, gathered);
  const weft_span coordinates = weft_host_span(region->whole ? mesh->blocks[shape].coordinates : gathered, length);
  if (status == WEFT_OK) status = weft_geometry_create(restriction, basis, coordinates, geometry);
  if (status == WEFT_OK) status = weft_geometry_set_option(*geometry, "fixed", "1");
  free(gathered);
  weft_release(restriction);
  weft_release(basis);
  return status;
}

weft_status weft_space_create_block_at(weft_space *space, const weft_region *region, int block, weft_rule rule,
                                       weft_restriction **restriction, weft_basis **basis, weft_geometry **geometry) {
  if (restriction) *restriction = NULL;
  if (basis) *basis = NULL;
  if (geometry) *geometry = NULL;
  WEFT_REQUIRE_GIVEN(space);
  WEFT_TRY(weft_region_check_block(region, block));
  WEFT_TRY(weft_region_check_normals(region, block));
  WEFT_TRY(weft_space_check_region(space, region));
  const int shape = region->block[block].shape;
  weft_restriction *made_restriction = NULL;
  weft_basis *made_basis = NULL;
  weft_status status = WEFT_OK;
  if (basis && space->unknowns.piola) status = weft_space_create_piola_basis(space, shape, rule, &made_basis);
  else if (basis) status = create_basis(space->context, shape, space->nodes, rule, &made_basis);
  if (status == WEFT_OK && restriction && region->whole) {
    status = weft_space_restriction(space, shape, &made_restriction);
    weft_retain(made_restriction);
  } else if (status == WEFT_OK && restriction)
    status = restrict_to_list(space, shape, &region->block[block].elements, &made_restriction);
  if (status == WEFT_OK && geometry) status = create_geometry(space->context, region, block, rule, geometry);
  if (status == WEFT_OK && restriction) *restriction = weft_retain(made_restriction);
  if (status == WEFT_OK && basis) *basis = weft_retain(made_basis);
  weft_release(made_restriction);
  weft_release(made_basis);
  return status;
}

weft_status weft_space_create_block(weft_space *space, const weft_region *region, int block, int points,
                                    weft_restriction **restriction, weft_basis **basis, weft_geometry **geometry) {
  return weft_space_create_block_at(space, region, block, (weft_rule){WEFT_GAUSS, points}, restriction, basis,
                                    geometry);
}
