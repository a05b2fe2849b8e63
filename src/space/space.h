// How spaces are stored.
#ifndef WEFT_SPACE_SPACE_H
#define WEFT_SPACE_SPACE_H

#include "core/restriction.h"
#include "space/unknowns.h"

struct weft_space {
  weft_object object;
  weft_context *context;
  weft_mesh *mesh;
  weft_continuity continuity;
  weft_node_set nodes; // with a Piola map, the Lagrange nodes that hold its reference values
  int components;
  weft_numbering numbering;
  weft_unknowns unknowns;                           // all 0 without a Piola map
  weft_restriction *restrictions[WEFT_CELL_SHAPES]; // to all cells of a shape, kept so that operators share them
};

typedef struct {
  weft_family family;
  int points;
} weft_rule;

// Such as "H(curl)".
const char *weft_continuity_name(weft_continuity continuity);
static inline bool weft_space_is_vector(const weft_space *space) {
  return space->continuity == WEFT_HCURL || space->continuity == WEFT_HDIV;
}
// The values that its functions have at a point, in space and in reference coordinates.
static inline int weft_space_width(const weft_space *space) {
  return weft_space_is_vector(space) ? space->mesh->space_dimension : space->components;
}
static inline int weft_space_reference_width(const weft_space *space) {
  return weft_space_is_vector(space) ? space->mesh->dimension : space->components;
}
weft_status weft_mesh_check_sides(const weft_mesh *mesh);

// weft_space_create_block, for any family of rules.
weft_status weft_space_create_block_at(weft_space *space, const weft_region *region, int block, weft_rule rule,
                                       weft_restriction **restriction, weft_basis **basis, weft_geometry **geometry);
// Checks that the space has nodes in the region.
weft_status weft_space_check_region(const weft_space *space, const weft_region *region);
// Lends the restriction to all cells of one shape.
weft_status weft_space_restriction(weft_space *space, int shape, weft_restriction **restriction);
// A restriction of the space's vectors, from nodes as [element][node].
static inline weft_status weft_space_restrict_to(const weft_space *space, int64_t elements, int nodes,
                                                 const int32_t *offsets, weft_restriction **restriction) {
  const int64_t stride = space->numbering.count;
  return weft_restriction_create(space->context, elements, nodes, space->components, stride, stride * space->components,
                                 offsets, restriction);
}
// The sizes of one, for weft_restriction_create_from.
weft_restriction weft_space_restriction_sizes(const weft_space *space, int64_t elements, int nodes);
// The restriction whose values, WEFT_BY_COMPONENT, are a vector of `coarse`: of order 1, on the parent mesh.
weft_status weft_space_pick_corners(const weft_space *fine, const weft_space *coarse, weft_restriction **restriction);
// Checks that the span is a vector of the space. `role` names it in the message.
weft_status weft_space_check_vector(const weft_space *space, weft_span vector, const char *role);
// Gives a vector's values on the host. `*copy`, for free(), is NULL if they are there already.
weft_status weft_space_fetch(const weft_space *space, weft_span vector, const double **values, double **copy);
// Takes one cell's values from a host vector, as [node][component]: reference values at the space's `nodes`.
void weft_space_gather(const weft_space *space, const double *vector, int shape, int32_t cell, double *values);

// The rest is for spaces with a Piola map.

// Writes those of an element's rows that are not the identity's. Many threads call it at once.
typedef struct {
  void (*write)(const void *user, int64_t element, weft_band *bands);
  const void *user;
} weft_band_source;

// Gives a new restriction a matrix for each element.
weft_status weft_space_orient(weft_restriction *restriction, weft_band_source source);
// The restriction to parts of one shape, or to cells, each with the nodes of its own element. Release it after
// a failure too.
weft_status weft_space_restrict_to_traces(const weft_space *space, int shape, const weft_elements *list,
                                          weft_restriction **restriction);
weft_status weft_space_create_piola_basis(const weft_space *space, int shape, weft_rule rule, weft_basis **basis);

// A cell's matrix. It lasts until the next call.
static inline const weft_band *weft_space_bands(const weft_space *space, weft_access access, int shape, int32_t cell) {
  weft_unknowns_write(&space->unknowns, &space->numbering, access, shape, cell, WEFT_ALL_PARTS, NULL,
                      space->unknowns.bands);
  return space->unknowns.bands;
}

#endif
