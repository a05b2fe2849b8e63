// What the tests of H(curl) and H(div) share.
#ifndef WEFT_TESTS_MESH_VECTOR_SUPPORT_H
#define WEFT_TESTS_MESH_VECTOR_SUPPORT_H

#include "tests/mesh/support.h"

#include <weft/fem.h>

extern const char *const shape_names[WEFT_PRISM + 1], *const space_names[WEFT_L2_INTEGRAL + 1];

typedef enum { STRAIGHT, CURVED, SURFACE } bending;

// The unit square or cube, with so many cells or groups of them along each side. Its vertices get random numbers, and
// each cell a random one of its symmetries, mirrors included. A SURFACE is a square bent in space, without mirrors.
weft_mesh *shuffled_box(weft_shape shape, int side, bending bent);
// Seeded, and in (-1, 1).
double random_number(void);

typedef struct {
  int dimension, width, order; // the second is that of space, and the third of the geometry
} mesh_sizes;

mesh_sizes sizes_of(const weft_mesh *mesh);
// The order counts as that of H1, so that one order gives a sequence of spaces.
weft_space *make_in_sequence(weft_context *context, weft_mesh *mesh, weft_continuity continuity, int order);
// The values that its functions have at a point.
int count_values(const weft_space *space);

// These give host vectors, for free().
weft_span random_vector(const weft_space *space);
weft_span applied(weft_operator *op, int flags, weft_span x);
// A function gives values[3] and gradients[3][3].
typedef void (*function)(const double x[3], int parameter, double *values, double *gradients);
weft_span interpolant(const weft_space *space, function f, int parameter);

double dot(weft_span a, weft_span b);
// The greatest |a - b| over the greatest |b|. NaN stays.
double relative_difference(int64_t count, const double *a, const double *b);

typedef struct {
  int64_t count;
  double *x;                // [point][coordinate], for free()
  double (*tangents)[3][3]; // [point][direction][coordinate], in the same memory
} cell_points;

// A random point in every cell: with an axis of -1 well inside it, and otherwise where that reference coordinate is 0.
cell_points pick_points(const weft_mesh *mesh, int axis);

typedef struct {
  double *values, *gradients; // the first is for free()
} evaluation;

evaluation evaluate(const weft_space *space, weft_span u, int64_t count, const double *x, int *cells);

#endif
