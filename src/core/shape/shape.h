// Reference cells: what the rest of the library asks about a shape, and the parts that shape.c builds them from.
#ifndef WEFT_CORE_SHAPE_H
#define WEFT_CORE_SHAPE_H

#include <stdbool.h>
#include <weft.h>

enum {
  WEFT_MAX_LINE_POINTS = 64,  // nodes or points in one direction
  WEFT_MAX_SIMPLEX_ORDER = 16 // beyond it, dense tables are too large to be of use
};

weft_status weft_check_shape(weft_shape shape);
// These take a shape that has been checked.
int weft_shape_dimension(weft_shape shape);
bool weft_shape_is_tensor(weft_shape shape);
const char *weft_shape_name(weft_shape shape);

// On [0, 1], ascending, with x[i] + x[count - 1 - i] exactly 1. A lone node is 1/2. The weights may be NULL, and
// WEFT_UNIFORM has none.
void weft_line_points(weft_family family, int count, double *x, double *weights);
// The Gauss rule on [0, 1] for the weight (1 - x)^alpha.
void weft_line_gauss_jacobi(int alpha, int count, double *x, double *weights);
// The Lagrange polynomials of `nodes`, and their derivatives, at x.
void weft_line_lagrange(int count, const double *nodes, double x, double *values, double *derivatives);

// Simplices of dimension 1 to 3, with the layouts of the weft_shape_* calls.
int weft_simplex_node_count(int dimension, int order);
void weft_simplex_nodes(int dimension, int order, weft_family family, double *coordinates);
int weft_simplex_rule_count(int dimension, int points);
void weft_simplex_rule(int dimension, weft_family family, int points, double *coordinates, double *weights);
// Orthonormal functions at a point: values[mode], then gradients[3][mode].
void weft_simplex_modes(int dimension, int order, const double *point, double *modes);
void weft_simplex_mode_degrees(int dimension, int order, int *degrees);

// For products of polynomials below that order, such as gradients, as many values as they have coefficients can stand
// in for a rule. These are orthogonal combinations of the coefficients, with equal weights, and take 1 to all ones.
// The tables are those of weft_shape_tabulate, for weft_simplex_node_count(dimension, order - 1) such "points".
weft_status weft_simplex_tabulate_moments(int dimension, int order, weft_family family, double *values,
                                          double *gradients);

// A polynomial of u and v at one point, with its two partial derivatives.
typedef struct {
  double value, by_u, by_v;
} weft_jet;

// v^n P_n^(a, 0)(u / v).
weft_jet weft_scaled_jacobi(int n, int a, double u, double v);

// The same for the pyramid.
int weft_pyramid_node_count(int order);
void weft_pyramid_nodes(int order, weft_family family, double *coordinates);
void weft_pyramid_rule(int points, double *coordinates, double *weights);
void weft_pyramid_modes(int order, const double *point, double *modes);

// A simplex or the pyramid. Every cell is a product of these.
typedef struct {
  int dimension;
  bool is_pyramid;
} weft_factor;

// Gives those of a shape, and returns their number.
int weft_shape_factors(weft_shape shape, weft_factor factors[3]);
// The nodes of order `size`, or the rule with `size` points a direction, which is the one that has weights.
int weft_factor_count(weft_factor factor, bool is_rule, int size);
void weft_factor_points(weft_factor factor, weft_family family, int size, double *coordinates, double *weights);

static inline void weft_add_multiple(int64_t n, double factor, const double *from, double *to) {
#pragma omp simd
  for (int64_t i = 0; i < n; i++) to[i] += factor * from[i];
}

// Gauss-Jordan elimination with row pivoting on rows of 2n entries, which takes [V | I] to [I | inverse of V].
void weft_eliminate(int64_t n, double *rows);

// The Lagrange functions of a factor, ready to evaluate.
typedef struct {
  weft_factor factor;
  int order, count;
  double line[WEFT_MAX_LINE_POINTS]; // the nodes of a segment
  double *coefficients;              // above one dimension: [orthogonal mode][node]
  double *table;                     // the latest evaluation: values[node], then gradients[dimension][node]
  double *modes;                     // the same, for the modes
  double *sums[3], point[3];         // on a simplex: such tables summed over the indices from d on, and where
} weft_factor_basis;

// The basis starts zeroed, and is cleared whether or not this succeeds.
weft_status weft_factor_basis_init(weft_factor_basis *basis, weft_factor factor, int order, weft_family family);
void weft_factor_basis_evaluate(weft_factor_basis *basis, const double *point);
// That call on a triangle or a tetrahedron.
void weft_simplex_evaluate(weft_factor_basis *basis, const double *point);
void weft_factor_basis_clear(weft_factor_basis *basis);

#endif
