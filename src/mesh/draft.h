// What a reader finds in a file, in any order and with any repeats, before it becomes a mesh.
#ifndef WEFT_MESH_DRAFT_H
#define WEFT_MESH_DRAFT_H

#include "mesh/seams.h"

enum { WEFT_MAX_GEOMETRIC_ORDER = 20 };

typedef struct {
  double x[3];
} weft_position;

typedef struct {
  int64_t tag;
  int64_t first_node;
  uint8_t shape, order;
} weft_draft_element;

// A run of elements in a group, or its name, or both.
typedef struct {
  int dimension;
  int64_t number, first, count;
  const char *name; // within the file's text
  size_t name_length;
  bool escaped; // the name has backslashes that only protect the next character
} weft_draft_group;

typedef struct {
  weft_family family;
  WEFT_ARRAY(weft_position) positions;
  WEFT_ARRAY(weft_draft_element) elements;
  WEFT_ARRAY(int32_t) nodes; // each element's positions, in the order of its lattice
  WEFT_ARRAY(weft_draft_group) groups;
  weft_pairs pairs;      // of positions, in a periodic mesh
  weft_affine_maps maps; // of its links that list no pairs
} weft_draft;

void weft_draft_clear(weft_draft *draft);
// The highest among the elements.
int weft_draft_dimension(const weft_draft *draft);
weft_status weft_draft_add_position(weft_draft *draft, weft_position position);
// The element's nodes follow, for the caller to fill. They last until the next element is added.
weft_status weft_draft_add_element(weft_draft *draft, int64_t tag, int shape, int order, int32_t **nodes);
// Puts the latest `count` elements, which have one dimension, into a group.
weft_status weft_draft_group_latest(weft_draft *draft, int64_t count, int64_t number);
// Gives the latest element, which has only corners and edges, the nodes that blending them puts inside.
weft_status weft_draft_complete_latest(weft_draft *draft, const weft_lattice *lattice);
// The sum of some positions, with weights that add up to 1. A coordinate that they have in common stays exact.
void weft_draft_combine(const weft_draft *draft, int count, const int32_t *nodes, const double *weights,
                        weft_position *sum);
// Gives a quadrilateral or a hexahedron with repeated corners the shape that it really has, if there is one.
weft_status weft_draft_collapse(weft_draft *draft, weft_draft_element *element);
// Gives the mesh's cells of one shape the tags and coordinates of their `elements`, and positions for vertices.
weft_status weft_draft_place_cells(const weft_draft *draft, const weft_ranked *elements, int shape, weft_mesh *mesh);

static inline void weft_draft_corners(const weft_draft *draft, const weft_draft_element *element,
                                      int32_t corners[WEFT_MAX_CORNERS]) {
  const int32_t *const nodes = draft->nodes.at + element->first_node;
  const int shape = element->shape, order = element->order;
  for (int c = 0, count = weft_cells[shape].corners; c < count; c++)
    corners[c] = nodes[order == 1 ? weft_linear_corner_node(shape, c) : weft_corner_node(shape, order, c)];
}

// Takes the flags of weft_mesh_read_with, and changes the draft. Release the mesh after a failure too.
weft_status weft_mesh_build(weft_draft *draft, int flags, weft_mesh **mesh);

#endif
