// How meshes and regions are stored.
#ifndef WEFT_MESH_MESH_H
#define WEFT_MESH_MESH_H

#include "base/object.h"
#include "base/threads.h"
#include "mesh/sampler.h"
#include "mesh/table.h"

#include <weft/mesh.h>

// Vertices take half of the 32-bit entity numbers, and edges and faces the other half.
enum { WEFT_MAX_VERTICES = INT32_MAX / 2, WEFT_MAX_CELLS = INT32_MAX / 2 };

// The cells of one shape. Across the mesh, cells are numbered block after block.
typedef struct {
  int32_t first, count;
  int nodes;           // of the geometry, in each cell
  int32_t *entities;   // [cell][part]: the mesh's number for each part but the cell itself, so its vertices come first
  double *coordinates; // [cell][node][coordinate]; each cell has its own copy of a shared node
} weft_block;

// A part of one of the mesh's cells.
typedef struct {
  int32_t cell;
  uint8_t shape, part; // the cell's shape, and the index among its parts
  bool reversed;       // in a region, a face that is turned over so that its normal points out of the cell
} weft_element;

typedef WEFT_ARRAY(weft_element) weft_elements;

typedef struct {
  int dimension;
  int64_t number;
  char *name;
  weft_elements elements;
  int64_t strays, stray_tag; // the file's elements that are no part of any cell, and the first of them
  bool may_be_empty;         // the mesh may be a piece of a larger one
} weft_group;

// Two faces that periodicity makes one. With the turn, the second has the first's corners in their order.
typedef struct {
  weft_element face[2];
  uint8_t turn;
} weft_seam;

// The entity that stands for all those that seams make one.
typedef struct {
  int32_t entity;
  uint8_t twist; // the bits in which the turn that they all agree on differs from weft_part_shared_turn
} weft_twin;

// A periodic mesh is held cut open, so that a vertex has one position, and an edge or a face is known by its vertices
// however few cells a period has. Whatever goes by connectivity asks for the joined entities and turns below.
struct weft_mesh {
  weft_object object;
  int dimension, space_dimension;
  weft_node_set geometry;
  int32_t cells, vertices;
  int32_t entities; // vertices, then edges and faces together
  weft_block blocks[WEFT_CELL_SHAPES];
  WEFT_ARRAY(weft_group) groups;
  weft_elements boundary; // without the seams
  WEFT_ARRAY(weft_seam) seams;
  weft_twin *twins; // for each entity, if there are seams
  // For each cell, a bit for each part that no earlier cell or part has: cut open, and then joined if there are seams.
  uint32_t *owned, *owned_joined;
  weft_mesh *parent; // where it was refined
  int64_t *tags;     // where it was read: the file's tag for each cell
  double height;     // where it was flattened: the z that it lost
  int64_t moves;
  bool is_one_body;               // as far as is known
  int flags;                      // that it was read with
  int32_t tangled, first_tangled; // cells, when it was read
};

struct weft_region {
  weft_object object;
  weft_mesh *mesh;
  int64_t moves; // of the mesh, when it was made
  bool whole;    // all cells, in the mesh's order
  int dimension, blocks;
  struct {
    int shape;
    weft_elements elements;
  } block[WEFT_PART_SHAPES];
};

// Makes a mesh with room for so many cells of each shape. Release it after a failure too.
weft_status weft_mesh_allocate(int space_dimension, weft_node_set geometry, const int64_t counts[WEFT_CELL_SHAPES],
                               weft_mesh **mesh);
// Numbers the edges and faces, once the cells have their vertices. Entity e is the table's set e - mesh->vertices.
weft_status weft_mesh_connect(weft_mesh *mesh, weft_table *table);
// The entity of a shape with these vertices, or -1.
int32_t weft_mesh_find_entity(const weft_mesh *mesh, const weft_table *table, int shape, const int32_t *vertices);
// Finds the twins, once the mesh is connected and has its seams.
weft_status weft_mesh_join_seams(weft_mesh *mesh);
// Finds the parts that each cell owns: those joined if the mesh has its twins already. Here and below, `threads` is the
// most that may work, or 0 for OpenMP's number.
weft_status weft_mesh_find_owned(weft_mesh *mesh, int threads);
weft_status weft_mesh_refine_on(weft_mesh *mesh, int threads, weft_mesh **refined);
// Finds each entity's first cell, in `*owners` for free(), and the faces that have no other.
weft_status weft_mesh_find_boundary(weft_mesh *mesh, weft_element **owners);
weft_status weft_mesh_find_part(const weft_mesh *mesh, weft_cell_part part, weft_element *element);
// Also drops repeats.
weft_status weft_elements_sort(weft_elements *elements);
// Gives `to` the groups of `from`, without their elements.
weft_status weft_mesh_copy_empty_groups(const weft_mesh *from, weft_mesh *to);
// Whether it is a surface in a plane z = constant.
bool weft_mesh_is_level(const weft_mesh *mesh);
// Between a refined mesh and its parent. A block has the children of its own shape first, in their parents' order.
int32_t weft_child_cell(const weft_mesh *fine, int shape, int32_t cell, int child);
int32_t weft_parent_cell(const weft_mesh *fine, int32_t cell);
int64_t weft_mesh_tag(const weft_mesh *mesh, int32_t cell);
// By its name or number, or NULL.
const weft_group *weft_mesh_find_group(const weft_mesh *mesh, weft_region_kind kind, const char *wanted);
weft_status weft_region_check_block(const weft_region *region, int block);
// Refuses faces that no longer point out of their cells.
weft_status weft_region_check_normals(const weft_region *region, int block);

static inline int32_t *weft_cell_entities(const weft_mesh *mesh, int shape, int32_t cell) {
  const weft_block *const block = &mesh->blocks[shape];
  return block->entities + (int64_t)(cell - block->first) * (weft_cells[shape].parts - 1);
}

static inline double *weft_cell_coordinates(const weft_mesh *mesh, int shape, int32_t cell) {
  const weft_block *const block = &mesh->blocks[shape];
  return block->coordinates + (int64_t)(cell - block->first) * block->nodes * mesh->space_dimension;
}

static inline weft_part weft_element_part(weft_element element) {
  const weft_part part = weft_cells[element.shape].part[element.part];
  return element.reversed ? weft_part_turn(part, part.shape == WEFT_SEGMENT ? 2 : 1) : part;
}

static inline int32_t weft_element_vertex(const weft_mesh *mesh, weft_element element, int corner) {
  return weft_cell_entities(mesh, element.shape, element.cell)[weft_element_part(element).corner[corner]];
}

static inline weft_part weft_seam_part(const weft_seam *seam, int side) {
  return weft_part_turn(weft_element_part(seam->face[side]), side ? seam->turn : 0);
}

// The same for all cells that have the entity, on either side of a seam.
static inline int32_t weft_joined_entity(const weft_twin *twins, int32_t entity) {
  return twins ? twins[entity].entity : entity;
}

// The turn of a cell's part that all those cells agree on.
static inline int weft_joined_turn(const weft_twin *twins, int shape, int part, const int32_t *entities) {
  return weft_part_shared_turn(&weft_cells[shape].part[part], entities) ^ (twins ? twins[entities[part]].twist : 0);
}

static inline weft_element weft_whole_cell(const weft_mesh *mesh, int32_t cell) {
  int shape = 0;
  while (cell >= mesh->blocks[shape].first + mesh->blocks[shape].count) shape++;
  return (weft_element){cell, (uint8_t)shape, (uint8_t)(weft_cells[shape].parts - 1), false};
}

// The mesh before any refinement, which is connected in the same way with fewer cells.
static inline const weft_mesh *weft_mesh_origin(const weft_mesh *mesh) {
  while (mesh->parent) mesh = mesh->parent;
  return mesh;
}

// The coarsest of those on the way there that fills the same space.
static inline const weft_mesh *weft_mesh_coarsest_alike(const weft_mesh *mesh) {
  while (mesh->parent && !mesh->moves && !mesh->parent->moves) mesh = mesh->parent;
  return mesh;
}

// Loops over the shapes that a mesh has, and over its cells of one shape.
#define WEFT_EACH_SHAPE(shape, mesh)                                                                                   \
  for (int shape = weft_next_shape(mesh, 0); (shape) < WEFT_CELL_SHAPES; (shape) = weft_next_shape(mesh, (shape) + 1))
#define WEFT_EACH_CELL(cell, mesh, shape)                                                                              \
  for (int32_t cell = (mesh)->blocks[shape].first; cell < (mesh)->blocks[shape].first + (mesh)->blocks[shape].count;   \
       cell++) // NOLINT(bugprone-macro-parentheses): OpenMP wants the bare name

// The same with the cells shared among so many threads.
#define WEFT_MESH_PRAGMA(text) _Pragma(#text)
#define WEFT_EACH_CELL_IN_TEAM(cell, mesh, shape, team)                                                                \
  WEFT_MESH_PRAGMA(omp parallel for num_threads(team) schedule(static)) WEFT_EACH_CELL(cell, mesh, shape)

// The team for a pass over the parts of the cells of one shape.
static inline int weft_block_threads(const weft_mesh *mesh, int shape, int threads) {
  return weft_setup_threads(threads, (int64_t)mesh->blocks[shape].count * weft_cells[shape].parts);
}

static inline int weft_next_shape(const weft_mesh *mesh, int shape) {
  while (shape < WEFT_CELL_SHAPES && mesh->blocks[shape].count == 0) shape++;
  return shape;
}

#endif
