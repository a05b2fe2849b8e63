// The restrictions, bases and geometry of the cells beside faces.
#include "space/faces.h"

#include "base/error.h"
#include "core/restriction.h"
#include "mesh/faces.h"

#include <stdlib.h>

weft_status weft_space_create_l2(weft_context *context, weft_mesh *mesh, int order, weft_family nodes, int components,
                                 weft_space **space) {
  WEFT_REQUIRE_GIVEN(space);
  *space = NULL;
  WEFT_REQUIRE_GIVEN(mesh);
  WEFT_EACH_SHAPE(shape, mesh) {
    int count = 0; // asked for only to have the family and the order checked
    WEFT_TRY(weft_shape_nodes((weft_shape)shape, order, nodes, &count, NULL));
  }
  WEFT_TRY(weft_space_create(context, mesh, WEFT_L2, order, components, space));
  (*space)->nodes.family = nodes;
  return WEFT_OK;
}

// One side of a block that is being made.
typedef struct {
  const weft_space *space;
  const weft_turned_face *faces;
  int64_t count;
  int side, shape;
  weft_turnings turnings;
  weft_part pose;
  int points;  // a direction
  bool tensor; // both sides are
} side_maker;

static weft_status create_tensor_basis(const side_maker *maker, weft_node_set set, weft_basis **basis) {
  const int nodes = set.order + 1;
  int points = 0;
  double *x = NULL;
  WEFT_TRY(weft_shape_quadrature(WEFT_SEGMENT, WEFT_GAUSS, maker->points, &points, NULL, NULL));
  WEFT_TRY(WEFT_NEW(x, 2 * (int64_t)(points + 1) * (nodes + 1)));
  double *const weights = x + points, *const at_zero = weights + points, *const values = at_zero + 2 * (int64_t)nodes;
  double *const gradients = values + (int64_t)points * nodes;
  weft_status status = weft_shape_tabulate(WEFT_SEGMENT, set.order, set.family, 1, x, at_zero, at_zero + nodes);
  if (status == WEFT_OK) status = weft_shape_quadrature(WEFT_SEGMENT, WEFT_GAUSS, points, &points, x, weights);
  if (status == WEFT_OK)
    status = weft_shape_tabulate(WEFT_SEGMENT, set.order, set.family, points, x, values, gradients);
  if (status == WEFT_OK)
    status = weft_basis_create_tensor_side(maker->space->context, weft_cells[maker->shape].dimension, nodes, points,
                                           values, gradients, weights, at_zero, basis);
  free(x);
  return status;
}

// The face's axes, and then one to a corner off it. All such corners are equally far from the face.
static weft_frame frame_of(const side_maker *maker) {
  const weft_cell *const cell = &weft_cells[maker->shape];
  weft_frame frame = weft_part_frame(maker->shape, 1, maker->pose);
  int far = 0;
  while (weft_part_corner_bits(&maker->pose) >> far & 1U) far++;
  for (int d = 0; d < 3; d++) frame.axis[cell->dimension - 1][d] = cell->corner[far][d] - frame.origin[d];
  return frame;
}

static weft_status tabulate_dense(const side_maker *maker, weft_node_set set, int points, int nodes, double *room,
                                  weft_basis **basis) {
  const int dimension = weft_cells[maker->shape].dimension;
  const int64_t size = (int64_t)points * nodes;
  const weft_frame frame = frame_of(maker);
  double *const weights = room, *const on_face = weights + points, *const x = on_face + 2 * (int64_t)points;
  double *const values = x + 3 * (int64_t)points, *const in_cell = values + size, *const gradients = in_cell + 3 * size;
  WEFT_TRY(weft_shape_quadrature((weft_shape)maker->pose.shape, WEFT_GAUSS, maker->points, &points, on_face, weights));
  for (int q = 0; q < points; q++) {
    for (int d = 0; d < dimension; d++) {
      x[q * dimension + d] = frame.origin[d];
      for (int a = 0; a < dimension - 1; a++)
        x[q * dimension + d] += on_face[q * (dimension - 1) + a] * frame.axis[a][d];
    }
  }
  WEFT_TRY(weft_shape_tabulate((weft_shape)maker->shape, set.order, set.family, points, x, values, in_cell));
  for (int a = 0; a < dimension; a++)
    for (int d = 0; d < dimension; d++)
      for (int64_t i = 0; i < size; i++) gradients[a * size + i] += frame.axis[a][d] * in_cell[d * size + i];
  return weft_basis_create_dense_side(maker->space->context, dimension, nodes, points, values, gradients, weights,
                                      basis);
}

static weft_status create_basis(const side_maker *maker, weft_node_set set, weft_basis **basis) {
  if (maker->tensor) return create_tensor_basis(maker, set, basis);
  const int nodes = weft_lattice_size(maker->shape, set.order, false);
  int points = 0;
  double *room = NULL;
  WEFT_TRY(weft_shape_quadrature((weft_shape)maker->pose.shape, WEFT_GAUSS, maker->points, &points, NULL, NULL));
  WEFT_TRY(WEFT_NEW(room, (int64_t)points * (6 + 7 * nodes)));
  const weft_status status = tabulate_dense(maker, set, points, nodes, room, basis);
  free(room);
  return status;
}

typedef struct {
  const side_maker *maker;
  int nodes;
  int *places; // [symmetry][node]: where each of a cell's nodes stands in the turned cell
} turned_nodes;

static weft_status turn_nodes(const side_maker *maker, int order, turned_nodes *turned) {
  weft_lattice lattice;
  weft_status status = weft_lattice_create(maker->shape, order, &lattice);
  *turned = (turned_nodes){maker, lattice.count, NULL};
  if (status == WEFT_OK) status = WEFT_NEW(turned->places, (int64_t)maker->turnings.count * lattice.count);
  for (int s = 0; s < maker->turnings.count && status == WEFT_OK; s++) {
    weft_lattice_list(&lattice, maker->turnings.symmetries[s], false);
    for (int n = 0; n < lattice.count; n++) turned->places[s * lattice.count + lattice.listed[n]] = n;
  }
  weft_lattice_clear(&lattice);
  return status;
}

static void write_nodes(const void *user, int64_t face, ptrdiff_t stride, int32_t *offsets) {
  const turned_nodes *const turned = user;
  const weft_turned_cell side = turned->maker->faces[face].side[turned->maker->side];
  weft_numbering_write(&turned->maker->space->numbering, side.shape, side.cell, WEFT_ALL_PARTS,
                       turned->places + (int64_t)side.symmetry * turned->nodes, stride, offsets);
}

static void write_coordinates(const void *user, int64_t face, ptrdiff_t stride, int32_t *offsets) {
  const turned_nodes *const turned = user;
  const weft_mesh *const mesh = turned->maker->space->mesh;
  const weft_turned_cell side = turned->maker->faces[face].side[turned->maker->side];
  const int32_t first = (side.cell - mesh->blocks[side.shape].first) * turned->nodes;
  for (int n = 0; n < turned->nodes; n++)
    offsets[turned->places[side.symmetry * turned->nodes + n] * stride] = (first + n) * mesh->space_dimension;
}

static weft_status restrict_space(const side_maker *maker, weft_restriction **restriction) {
  const weft_space *const space = maker->space;
  turned_nodes turned;
  weft_status status = turn_nodes(maker, space->nodes.order, &turned);
  weft_restriction sizes = weft_space_restriction_sizes(space, maker->count, turned.nodes);
  sizes.distinct = !space->numbering.twins;
  if (status == WEFT_OK)
    status =
        weft_restriction_create_from(space->context, &sizes, (weft_offset_source){write_nodes, &turned}, restriction);
  free(turned.places);
  return status;
}

static weft_status create_geometry(const side_maker *maker, weft_geometry **geometry) {
  const weft_mesh *const mesh = maker->space->mesh;
  const weft_block *const cells = &mesh->blocks[maker->shape];
  const weft_restriction sizes = {.elements = maker->count,
                                  .length = (int64_t)cells->count * cells->nodes * mesh->space_dimension,
                                  .nodes = cells->nodes,
                                  .components = mesh->space_dimension,
                                  .component_stride = 1};
  if (sizes.length > INT32_MAX)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "the cells have over 2^31 coordinates, too many for the offsets of faces");
  turned_nodes turned;
  weft_restriction *restriction = NULL;
  weft_basis *basis = NULL;
  weft_status status = turn_nodes(maker, mesh->geometry.order, &turned);
  if (status == WEFT_OK)
    status = weft_restriction_create_from(maker->space->context, &sizes,
                                          (weft_offset_source){write_coordinates, &turned}, &restriction);
  if (status == WEFT_OK) status = create_basis(maker, mesh->geometry, &basis);
  if (status == WEFT_OK)
    status = weft_geometry_create(restriction, basis, weft_host_span(cells->coordinates, sizes.length), geometry);
  free(turned.places);
  weft_release(restriction);
  weft_release(basis);
  return status;
}

static weft_status create_side(const weft_space *space, const weft_turned_face *faces, weft_rules rules, int side,
                               weft_face_block *block) {
  const weft_turned_cell *const cells = faces->side;
  side_maker maker = {space,
                      faces,
                      block->count,
                      side,
                      cells[side].shape,
                      weft_find_turnings(cells[side].shape),
                      .tensor = !weft_cells[cells[0].shape].simplex && !weft_cells[cells[1].shape].simplex};
  maker.pose = maker.turnings.poses[cells[side].pose];
  maker.points = maker.pose.shape == WEFT_TRIANGLE ? rules.simplex : rules.tensor;
  WEFT_TRY(WEFT_NEW(block->cells[side], block->count));
  for (int64_t f = 0; f < block->count; f++) block->cells[side][f] = faces[f].side[side].cell;
  WEFT_TRY(create_basis(&maker, space->nodes, &block->side[side].basis));
  WEFT_TRY(restrict_space(&maker, &block->side[side].restriction));
  return create_geometry(&maker, &block->side[side].geometry);
}

enum { SIDE_KINDS = WEFT_CELL_SHAPES * WEFT_MAX_POSES, FACE_KINDS = SIDE_KINDS * SIDE_KINDS };

static int kind_of(const weft_turned_face *face) {
  const weft_turned_cell *const side = face->side;
  return (side[0].shape * WEFT_MAX_POSES + side[0].pose) * SIDE_KINDS + side[1].shape * WEFT_MAX_POSES + side[1].pose;
}

// `alike` has room for all the faces.
static weft_status create_blocks(weft_faces *faces, const weft_turned_faces *all, weft_rules rules,
                                 weft_turned_face *alike) {
  bool occurs[FACE_KINDS] = {false};
  int kinds = 0;
  for (int64_t f = 0; f < all->count; f++) occurs[kind_of(&all->at[f])] = true;
  for (int kind = 0; kind < FACE_KINDS; kind++) kinds += occurs[kind];
  WEFT_TRY(WEFT_NEW(faces->blocks, kinds));
  for (int kind = 0; kind < FACE_KINDS; kind++) {
    if (!occurs[kind]) continue;
    weft_face_block *const block = &faces->blocks[faces->count++];
    for (int64_t f = 0; f < all->count; f++)
      if (kind_of(&all->at[f]) == kind) alike[block->count++] = all->at[f];
    for (int side = 0; side < faces->sides; side++) WEFT_TRY(create_side(faces->space, alike, rules, side, block));
  }
  return WEFT_OK;
}

static void clear_faces(void *handle) {
  weft_faces *const faces = handle;
  for (int b = 0; b < faces->count; b++) {
    for (int s = 0; s < 2; s++) {
      const weft_side *const side = &faces->blocks[b].side[s];
      weft_release(side->restriction);
      weft_release(side->basis);
      weft_release(side->geometry);
      free(faces->blocks[b].cells[s]);
    }
  }
  free(faces->blocks);
  weft_release(faces->space);
}

weft_status weft_faces_create(weft_space *space, weft_region *boundary, weft_rules rules, weft_faces **faces) {
  WEFT_REQUIRE_GIVEN(faces);
  *faces = NULL;
  WEFT_REQUIRE_GIVEN(space);
  WEFT_REQUIRE(!boundary || boundary->mesh == space->mesh, "the region and the space are on different meshes");
  if (space->continuity != WEFT_L2 && space->continuity != WEFT_H1)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "faces have sides only in the spaces WEFT_L2 and WEFT_H1");
  weft_faces *const made = weft_object_create(sizeof *made, clear_faces);
  if (!made) return WEFT_ERROR_MEMORY;
  made->space = weft_retain(space);
  made->sides = boundary ? 1 : 2;
  made->moves = space->mesh->moves;
  weft_turned_faces all = {0};
  weft_turned_face *alike = NULL;
  weft_status status = weft_mesh_turn_faces(space->mesh, boundary, &all);
  if (status == WEFT_OK) status = WEFT_NEW(alike, all.count);
  if (status == WEFT_OK) status = create_blocks(made, &all, rules, alike);
  free(all.at);
  free(alike);
  if (status == WEFT_OK) *faces = made;
  else weft_release(made);
  return status;
}

weft_status weft_faces_get_sizes(const weft_faces *faces, int *blocks, int64_t *count) {
  WEFT_REQUIRE_GIVEN(faces);
  if (blocks) *blocks = faces->count;
  if (count) *count = 0;
  for (int b = 0; count && b < faces->count; b++) *count += faces->blocks[b].count;
  return WEFT_OK;
}

weft_status weft_faces_get_block(const weft_faces *faces, int block, weft_side *first, weft_side *second) {
  WEFT_REQUIRE_GIVEN(faces);
  WEFT_REQUIRE(block >= 0 && block < faces->count, "there is no block %d: the faces have %d", block, faces->count);
  if (first) *first = faces->blocks[block].side[0];
  if (second) *second = faces->blocks[block].side[1];
  return WEFT_OK;
}
