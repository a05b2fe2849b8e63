// How the nodes of an element with a Piola map become unknowns of a mesh. The unknowns inside an edge or a face are the
// nodes of that part's own element, in the turn that all its cells agree on. So a cell's node is an unknown up to its
// sign, or on a triangular face of H(curl) a combination of the two at its point.
#ifndef WEFT_SPACE_UNKNOWNS_H
#define WEFT_SPACE_UNKNOWNS_H

#include "core/shape/piola.h"
#include "mesh/numbering.h"

// A row of a tridiagonal matrix: the factors of the node before, of the node itself, and of the one after.
typedef struct {
  int8_t of[3];
} weft_band;

// A node of a part's element, as a combination of its cell's nodes around `node`.
typedef struct {
  int node;
  weft_band band;
} weft_link;

// A cell's matrix. READING takes unknowns to its nodes, and the transpose of WRITING takes them back.
typedef enum { WEFT_READING, WEFT_WRITING } weft_access;

typedef struct {
  int node;
  weft_band band[2]; // by access
} weft_unknown;

typedef struct {
  weft_piola piola;
  int order, dimension;                          // as in weft_piola_element
  weft_piola_element elements[WEFT_CELL_SHAPES]; // of the cells, and of their parts
  unsigned *corners[WEFT_CELL_SHAPES];           // [node]: those of the part that it lies inside
  int inside[WEFT_PART_SHAPES];
  weft_unknown *of_part[WEFT_CELL_SHAPES][WEFT_MAX_PARTS]; // [turn][unknown]
  weft_band *bands;                                        // room for one cell's
  double *nodal;                                           // the same
} weft_unknowns;

// Clear both after a failure too.
weft_status weft_unknowns_create(const weft_mesh *mesh, weft_piola piola, int order, int threads,
                                 weft_unknowns *unknowns, weft_numbering *numbering);
void weft_unknowns_clear(weft_unknowns *unknowns);
// Links each node of a part's element to the cell's.
weft_status weft_unknowns_trace(const weft_unknowns *unknowns, int shape, weft_part part, weft_link *links);
// The rows of a cell's matrix that go with weft_numbering_write. Many threads may call it at once.
void weft_unknowns_write(const weft_unknowns *unknowns, const weft_numbering *numbering, weft_access access, int shape,
                         int32_t cell, uint32_t parts, const int *places, weft_band *bands);

#endif
