// The Nedelec and Raviart-Thomas elements of triangles and tetrahedra.
#include "base/error.h"
#include "core/shape/piola.h"

#include <stdlib.h>
#include <string.h>

// Inner points are picked from the nodes of a tetrahedron two orders up.
enum {
  PICKED_ORDER = WEFT_MAX_PIOLA_DENSE_ORDER + 2,
  MOST_NODES = (PICKED_ORDER + 1) * (PICKED_ORDER + 2) * (PICKED_ORDER + 3) / 6
};

typedef struct {
  int dimension, order;
  weft_piola piola;
} family;

// An edge, a face or the simplex itself.
typedef struct {
  int dimension;
  double origin[3], axis[3][3];
} subsimplex;

static subsimplex find_subsimplex(unsigned corners) {
  subsimplex part = {0};
  const int first = __builtin_ctz(corners);
  if (first > 0) part.origin[first - 1] = 1;
  for (corners &= corners - 1; corners; corners &= corners - 1, part.dimension++)
    for (int d = 0; d < 3; d++) part.axis[part.dimension][d] = (d == __builtin_ctz(corners) - 1) - part.origin[d];
  return part;
}

// Points that determine polynomials of a degree. An edge or a facet whose unknowns are a trace in L2 has Gauss nodes.
// Other functions vanish on the boundary, and would be large unless their points kept away from it.
static int place_points(int dimension, int degree, bool is_trace, double *points) {
  const int order = is_trace ? degree : degree + dimension + 1;
  const int count = weft_simplex_node_count(dimension, order);
  weft_simplex_nodes(dimension, order, is_trace ? WEFT_GAUSS : WEFT_LOBATTO, points);
  int kept = 0;
  for (const double *x = points; x < points + (ptrdiff_t)count * dimension; x += dimension) {
    double last = 1;
    bool inside = true;
    for (int d = 0; d < dimension; d++) {
      inside = inside && x[d] > 1e-9;
      last -= x[d];
    }
    if (inside && last > 1e-9) memmove(points + (ptrdiff_t)dimension * kept++, x, (size_t)dimension * sizeof *x);
  }
  return kept;
}

// Nedelec takes the tangents of every part. Raviart-Thomas takes the normals of facets, and all directions inside.
static int place_nodes(family element, subsimplex part, weft_functional *nodes) {
  const int lowest = element.piola == WEFT_COVARIANT ? 1 : element.dimension - 1;
  const int degree = element.order - 1 - (part.dimension - lowest);
  if (part.dimension < lowest || degree < 0) return 0;
  const bool is_normal = element.piola == WEFT_CONTRAVARIANT && part.dimension == lowest;
  if (is_normal && element.dimension == 2) part.axis[1][2] = 1;
  const double *const a = part.axis[0], *const b = part.axis[1];
  const double normal[3] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
  double points[3 * MOST_NODES];
  const int count = place_points(part.dimension, degree, part.dimension == lowest, points);
  const int directions = is_normal ? 1 : part.dimension;
  for (int n = 0; n < count * directions; n++)
    for (int d = 0; d < 3; d++) {
      nodes[n].direction[d] = is_normal ? normal[d] : part.axis[n % directions][d];
      nodes[n].point[d] = part.origin[d];
      for (int k = 0; k < part.dimension; k++)
        nodes[n].point[d] += points[n / directions * part.dimension + k] * part.axis[k][d];
    }
  return count * directions;
}

// What a mode of the highest degree is multiplied by: x for Raviart-Thomas, and for Nedelec its quarter turns about the
// axes. That about x depends on the other two unless the mode is constant along x.
static int multiply_mode(family element, const double *x, bool is_constant_along_x, double mode, double (*values)[3]) {
  double arm[3] = {0};
  for (int d = 0; d < element.dimension; d++) arm[d] = mode * ((element.dimension + 1) * x[d] - 1);
  if (element.piola == WEFT_CONTRAVARIANT) {
    memcpy(values[0], arm, sizeof arm);
    return 1;
  }
  const int count = element.dimension == 2 ? 1 : 2 + is_constant_along_x;
  for (int n = 0, axis = 2; n < count; n++, axis--) {
    values[n][axis] = 0;
    values[n][(axis + 1) % 3] = -arm[(axis + 2) % 3];
    values[n][(axis + 2) % 3] = arm[(axis + 1) % 3];
  }
  return count;
}

// Evaluates functions that span the element.
static void span(family element, const double *x, double (*values)[3]) {
  const int top = element.order - 1;
  double modes[4 * MOST_NODES];
  weft_simplex_modes(element.dimension, top, x, modes);
  const double *mode = modes;
  for (int k = 0; k <= (element.dimension == 3 ? top : 0); k++)
    for (int j = 0; j + k <= top; j++)
      for (int i = 0; i + j + k <= top; i++, mode++) {
        for (int c = 0; c < element.dimension; c++, values++)
          for (int d = 0; d < 3; d++) (*values)[d] = d == c ? *mode : 0;
        if (i + j + k == top) values += multiply_mode(element, x, i == 0, *mode, values);
      }
}

weft_status weft_simplex_piola_factor(int dimension, weft_piola piola, int order, const double *holders,
                                      weft_piola_factor *factor) {
  const family element = {dimension, order, piola};
  factor->width = dimension;
  WEFT_TRY(WEFT_NEW(factor->nodes, (int64_t)dimension * factor->holders));
  for (unsigned corners = 1; corners < 2U << dimension; corners++)
    factor->count += place_nodes(element, find_subsimplex(corners), factor->nodes + factor->count);
  const ptrdiff_t n = factor->count;
  WEFT_TRY(WEFT_NEW(factor->values, n * dimension * factor->holders));

  double *rows = NULL; // the Vandermonde matrix [node][spanning function], and beside it its inverse
  WEFT_TRY(WEFT_NEW(rows, 2 * n * n + 3 * n));
  double(*const spanning)[3] = (double(*)[3])(rows + 2 * n * n);
  for (ptrdiff_t i = 0; i < n; i++) {
    span(element, factor->nodes[i].point, spanning);
    for (ptrdiff_t m = 0; m < n; m++)
      for (int d = 0; d < dimension; d++) rows[2 * n * i + m] += spanning[m][d] * factor->nodes[i].direction[d];
    rows[2 * n * i + n + i] = 1;
  }
  weft_eliminate(n, rows);
  for (ptrdiff_t h = 0; h < factor->holders; h++) {
    span(element, holders + h * dimension, spanning);
    for (ptrdiff_t c = 0; c < dimension; c++)
      for (ptrdiff_t m = 0; m < n; m++)
        for (ptrdiff_t i = 0; i < n; i++)
          factor->values[(c * factor->holders + h) * n + i] += spanning[m][c] * rows[2 * n * m + n + i];
  }
  free(rows);
  return WEFT_OK;
}
