// The parts of the reference cells, their lattices of nodes, and their children.
#ifndef WEFT_MESH_CELL_H
#define WEFT_MESH_CELL_H

#include <stdbool.h>
#include <weft.h>

// A point is the shape of a part, never of a cell.
enum { WEFT_CELL_SHAPES = WEFT_PYRAMID + 1, WEFT_POINT = WEFT_CELL_SHAPES, WEFT_PART_SHAPES };
enum { WEFT_MAX_CORNERS = 8, WEFT_MAX_PARTS = 27, WEFT_MAX_CHILDREN = 10, WEFT_MAX_TURNS = 8 };
enum { WEFT_ALL_PARTS = (1 << WEFT_MAX_PARTS) - 1 }; // as bits

// A corner, edge or face of a cell, or the cell itself. The order of the cell's corners in it gives its axes.
typedef struct {
  uint8_t shape;
  uint8_t corner[WEFT_MAX_CORNERS];
} weft_part;

typedef struct {
  const char *name;
  int dimension, corners, parts;
  int simplex;     // so many leading coordinates sum to at most 1, or in a pyramid each with z; 0 for a tensor shape
  uint8_t axis[3]; // the corners at the unit points
  uint8_t corner[WEFT_MAX_CORNERS][3];
  weft_part part[WEFT_MAX_PARTS]; // by rising dimension, and in MFEM's order, which its files rely on
} weft_cell;

extern const weft_cell weft_cells[WEFT_PART_SHAPES];

static inline unsigned weft_part_corner_bits(const weft_part *part) {
  unsigned bits = 0;
  for (int c = 0; c < weft_cells[part->shape].corners; c++) bits |= 1U << part->corner[c];
  return bits;
}

// The parts that have one dimension less than the cell.
static inline uint32_t weft_face_bits(int shape) {
  const weft_cell *const cell = &weft_cells[shape];
  uint32_t faces = 0;
  for (int p = 0; p < cell->parts; p++)
    faces |= (uint32_t)(weft_cells[cell->part[p].shape].dimension == cell->dimension - 1) << p;
  return faces;
}

// The same edge or face, starting at its corner turn / 2, and going backwards if the turn is odd.
weft_part weft_part_turn(weft_part part, int turn);

// The turn that starts at the lowest vertex and goes by way of its lower neighbour. All cells of a part agree on it.
static inline int weft_part_shared_turn(const weft_part *part, const int32_t *vertices) {
  const int count = weft_cells[part->shape].corners;
  int at = 0;
  for (int c = 1; c < count; c++) at = vertices[part->corner[c]] < vertices[part->corner[at]] ? c : at;
  const int after = at + 1 < count ? at + 1 : 0, before = at > 0 ? at - 1 : count - 1;
  return 2 * at + (vertices[part->corner[before]] < vertices[part->corner[after]]);
}

static inline const weft_part *weft_whole_part(int shape) {
  return &weft_cells[shape].part[weft_cells[shape].parts - 1];
}

static inline weft_part weft_part_orient(weft_part part, const int32_t *vertices) {
  return weft_part_turn(part, weft_part_shared_turn(&part, vertices));
}

// The turn that gives the part's corners the vertices that are wanted, or -1 if there is none.
int weft_part_match(const weft_part *part, const int32_t *vertices, const int32_t *wanted);

// Moves a point that is outside the cell to its surface nearby.
void weft_cell_clamp(int shape, double x[3]);
// The value at x of the function of order 1 that is 1 at one corner.
double weft_corner_function(int shape, int corner, const double x[3]);
// The corners of the smallest part of the cell that holds a point, as bits.
unsigned weft_corners_around(int shape, const double *point);

// Integer axes: (i, j, k) stands for origin + i * axis[0] + j * axis[1] + k * axis[2].
typedef struct {
  int origin[3], axis[3][3];
} weft_frame;

void weft_point_in_frame(const weft_frame *frame, int i, int j, int k, int point[3]);
// A part's axes in its cell's lattice of that order.
weft_frame weft_part_frame(int shape, int order, weft_part part);

// A cell of dimension d has 2^d children of its own shape, but a pyramid has six pyramids and then four tetrahedra.
typedef struct {
  int shape;
  weft_frame frame; // in its parent's lattice of order 2
} weft_child;

enum { WEFT_PYRAMID_PYRAMIDS = 6, WEFT_PYRAMID_TETRAHEDRA = 4 };

int weft_count_children(int shape);
weft_child weft_find_child(int shape, int index);

// The nodes of a Lagrange element, as integer points in the order of weft_shape_nodes.
typedef struct {
  int shape, order, count;
  int (*point)[3];
  int *node;   // [k][j][i]
  int *listed; // room for the result of a listing, which lasts until the next
} weft_lattice;

int weft_lattice_size(int shape, int order, bool interior);
weft_status weft_lattice_create(int shape, int order, weft_lattice *lattice);
void weft_lattice_clear(weft_lattice *lattice);
int weft_lattice_node(const weft_lattice *lattice, const int point[3]);
int weft_corner_node(int shape, int order, int corner);
// At order 1. Only around a quadrilateral do corners and nodes go different ways.
static inline int weft_linear_corner_node(int shape, int corner) {
  const bool is_square = shape == WEFT_QUADRILATERAL || shape == WEFT_HEXAHEDRON || shape == WEFT_PYRAMID;
  return corner ^ (is_square & corner >> 1);
}
int weft_lattice_corner(const weft_lattice *lattice, int corner);
// The nodes of a lattice of order 2 that are the corners of a child.
void weft_child_corners(const weft_lattice *halves, const weft_child *child, int corners[WEFT_MAX_CORNERS]);
// Lists the cell's nodes on a part, or only inside it, in the order of the part's own lattice. Returns their number.
int weft_lattice_list(const weft_lattice *lattice, weft_part part, bool interior);
// Writes the nodes of a shape that lies along a frame, and returns their number.
int weft_lattice_walk(const weft_lattice *lattice, int shape, const weft_frame *frame, bool interior, int *nodes);

#endif
