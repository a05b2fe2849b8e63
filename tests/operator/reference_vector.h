// Vector elements by plain loops. Their nodes fall on the vector at random, with random orientations.
#ifndef WEFT_TESTS_OPERATOR_REFERENCE_VECTOR_H
#define WEFT_TESTS_OPERATOR_REFERENCE_VECTOR_H

#include "reference.h"

// The middle ones are those of weft_piola.
typedef enum { SCALAR, NEDELEC, THOMAS, DENSITY, VECTOR } element_kind;

typedef struct {
  element_kind kind;
  int order; // of a tensor basis; a negative one counts the nodes of a dense basis of random numbers
  int bands; // of the orientation, or 0
} element;

// A node's reference function: value[a], and du_a/dr_b as slope[a][b].
typedef struct {
  double value[3], slope[3][3];
} ref_jet;

typedef struct {
  element is;
  int dimension, points_1d, points, nodes, components;
  int64_t elements, length;
  double *closed, *closed_slopes, *open; // of a tensor basis
  ref_jet *jets;                         // [point][node]
  int32_t *offsets;
  int8_t *matrix;
} ref_elements;

ref_elements ref_elements_create(element is, const ref_form *cells);
// The reference values, gradient, curl or divergence. Gives their number.
int ref_rows(const ref_elements *space, weft_mode mode, int point, int node, double *rows);
// What the plain restriction's node `column` gives to the oriented one's node `row`.
int ref_orientation(const ref_elements *space, int64_t element, int row, int column);

typedef struct {
  weft_mode trial, test;
  int first, components; // its part of the coefficient
} ref_product;

// The coefficient is that of `cells`.
ref_system ref_integrate_products(const ref_form *cells, const ref_elements *trial, const ref_elements *test, int count,
                                  const ref_product *products, bool needs_matrix);

#endif
