// Numbers the nodes of Lagrange elements across a mesh, in the order in which the cells first touch them. The nodes
// inside each edge, face and cell are contiguous, and so are those that a cell is the first to touch, which it owns.
#ifndef WEFT_MESH_NUMBERING_H
#define WEFT_MESH_NUMBERING_H

#include "mesh/mesh.h"

// Which cells share the nodes on their common parts: none, neighbours in space, or those across seams too.
typedef enum { WEFT_APART, WEFT_CUT_OPEN, WEFT_JOINED } weft_sharing;

typedef struct {
  const weft_mesh *mesh;
  const weft_twin *twins; // the mesh's, unless it is cut open
  const uint32_t *owned;  // the mesh's, to match; NULL where cells share no nodes
  int32_t count;
  int32_t *cell_first;   // a cell owns the nodes from its entry up to the next
  int32_t *entity_first; // by joined entity; NULL where cells share no nodes
  int inside[WEFT_PART_SHAPES];
  int size[WEFT_CELL_SHAPES];             // the nodes of a cell
  weft_lattice lattice[WEFT_CELL_SHAPES]; // of Lagrange elements only
  int *lists[WEFT_CELL_SHAPES];           // [part][turn][node]: the cell's nodes inside each part
  const int *part_lists[WEFT_CELL_SHAPES][WEFT_MAX_PARTS];
  uint32_t filled[WEFT_CELL_SHAPES]; // the parts that have nodes inside
  int32_t *nodes;                    // room for one cell's
} weft_numbering;

// Clear it after a failure too.
weft_status weft_numbering_create(const weft_mesh *mesh, int order, weft_sharing sharing, int threads,
                                  weft_numbering *numbering);

// The nodes of another element than Lagrange's.
typedef struct {
  int order; // for messages
  int size[WEFT_CELL_SHAPES];
  const int *inside; // by the shape of a part
  // Lists a cell's nodes inside one of its parts, in the order that they have there once the part is so turned.
  void (*list)(const void *user, int shape, int part, int turn, int *nodes);
  const void *user;
} weft_node_layout;

// Numbers them as WEFT_JOINED does.
weft_status weft_numbering_create_from(const weft_mesh *mesh, const weft_node_layout *layout, int threads,
                                       weft_numbering *numbering);
// Numbers other things than nodes, given only the mesh and how many are `inside` each shape. A `count` beyond 32 bits
// leaves them without numbers.
weft_status weft_number_insides(weft_numbering *numbering, int threads, int64_t *count);
void weft_numbering_clear(weft_numbering *numbering);
// A cell's nodes in the order of its lattice. They last until the next call.
const int32_t *weft_numbering_nodes(const weft_numbering *numbering, int shape, int32_t cell);
// The same for many threads at once, and only for the nodes inside some `parts`, as bits. A node of the lattice goes to
// `nodes` at `stride` times its entry in `places`, or else its own index.
void weft_numbering_write(const weft_numbering *numbering, int shape, int32_t cell, uint32_t parts, const int *places,
                          ptrdiff_t stride, int32_t *nodes);

// The first number inside a part of a cell, if it has any.
static inline int32_t weft_numbering_first(const weft_numbering *numbering, int shape, int32_t cell, int part) {
  if (part == weft_cells[shape].parts - 1) return numbering->cell_first[cell + 1] - numbering->inside[shape];
  const int32_t entity = weft_cell_entities(numbering->mesh, shape, cell)[part];
  return numbering->entity_first[weft_joined_entity(numbering->twins, entity)];
}

#endif
