// The reference elements of H(curl), H(div) and L2 with the integral map, and the H1 element whose gradients they hold.
//
// An element has a block of nodes for each factor of its cell, and a block is a product of one element for each factor.
// In H(curl), block b takes the Nedelec element of factor b and closed Lagrange elements of the others. In H(div) it
// takes the Raviart-Thomas element and open ones. On a segment, Nedelec is open and Raviart-Thomas is closed.
#ifndef WEFT_CORE_SHAPE_PIOLA_H
#define WEFT_CORE_SHAPE_PIOLA_H

#include "core/shape/shape.h"

enum { WEFT_MAX_PIOLA_TENSOR_ORDER = 16, WEFT_MAX_PIOLA_DENSE_ORDER = 6 };

// A node takes a function to its value at a point, times a direction. That of a scalar is (1, 0, 0). Nodes at one point
// follow each other.
typedef struct {
  double point[3], direction[3];
} weft_functional;

// Functions are kept as their values at the nodes of a Lagrange element that holds them all, the holders.
typedef struct {
  int count, width, holders;
  weft_functional *nodes;
  double *values; // [component][holder][node]
} weft_piola_factor;

typedef struct {
  weft_shape shape;
  weft_piola piola; // 0 for H1
  int order;        // that of the H1 element, so that L2 has the degree order - 1
  int dimension, width, count;
  weft_functional *nodes;
  int holder_order, holders;
  weft_family holder_family;
  int blocks, factors;
  weft_piola_factor factor[3][3]; // [block][factor]
  double *room;
} weft_piola_element;

// The shape is no pyramid, and the order is within the limits. Clear the element after a failure too.
weft_status weft_piola_element_create(weft_shape shape, weft_piola piola, int order, weft_piola_element *element);
void weft_piola_element_clear(weft_piola_element *element);
// Takes a function's nodal values to its values[holder][component].
void weft_piola_element_expand(const weft_piola_element *element, const double *nodal, double *values);
// The values at a point that a mode has. The curl of a scalar in 2D is (du/dy, -du/dx).
int weft_piola_element_rows(const weft_piola_element *element, weft_mode mode);
// Evaluates at points[count][dimension], into table[row][point][node].
weft_status weft_piola_element_tabulate(const weft_piola_element *element, weft_mode mode, int count,
                                        const double *points, double *table);

// The closed functions of a line and their slopes as [point][order + 1], and the open ones as [point][order].
typedef struct {
  double closed[WEFT_MAX_LINE_POINTS * (WEFT_MAX_PIOLA_TENSOR_ORDER + 1)];
  double slopes[WEFT_MAX_LINE_POINTS * (WEFT_MAX_PIOLA_TENSOR_ORDER + 1)];
  double open[WEFT_MAX_LINE_POINTS * WEFT_MAX_PIOLA_TENSOR_ORDER];
} weft_line_tables;

void weft_line_tabulate(int order, int count, const double *points, weft_line_tables *tables);

// Makes the Nedelec or Raviart-Thomas element of a triangle or tetrahedron, held at
// holders[factor->holders][dimension].
weft_status weft_simplex_piola_factor(int dimension, weft_piola piola, int order, const double *holders,
                                      weft_piola_factor *factor);

#endif
