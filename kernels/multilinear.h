// Geometric factors of multilinear cells, from the terms of their maps. Along a pencil the Jacobian's first column is
// constant and the others are linear in r, so most of the work is done once a pencil, by the functions named _pencil.
//
// Terms are [term - 1][i], where bit a of a term's number says that it holds r_a.
#ifndef WEFT_KERNELS_MULTILINEAR_H
#define WEFT_KERNELS_MULTILINEAR_H

#include "kernels/metric.h"

// Column a of the Jacobian is base[a] + r * slope[a].
typedef struct {
  double base[3][3], slope[3][3];
} weft_columns;

// Takes point j of the terms, in[0], and of the reference coordinates, in[1].
WEFT_INLINE void weft_columns_along_pencil(int dimension, int space, const double *const *in, int n, int j,
                                           weft_columns *columns) {
  WEFT_FOR (i, space) {
    WEFT_FOR (a, dimension) {
      double sums[8] = {0};
      WEFT_FOR (term, (1 << dimension) - 1) sums[term + 1] = in[0][(term * space + i) * n + j];
      WEFT_FOR (level, dimension - 1) {
        const int b = dimension - 1 - level, half = 1 << b;
        WEFT_FOR (t, half) sums[t] = b == a ? sums[t + half] : sums[t] + in[1][b * n + j] * sums[t + half];
      }
      columns->base[a][i] = a == 0 ? sums[1] : sums[0];
      columns->slope[a][i] = a == 0 ? 0 : sums[1];
    }
  }
}

// ---- Any operator: the Jacobian at each point, for the usual set-up ----

// Gives the bases of all columns, then the slopes of all but the first.
WEFT_BUILTIN(weft_jacobian_pencil) {
  const weft_sizes *const sizes = (const weft_sizes *)parameters;
  const int dimension = sizes->dimension, space = sizes->space_dimension;
  WEFT_FOREACH_POINT (j, n) {
    weft_columns columns;
    weft_columns_along_pencil(dimension, space, in, n, j, &columns);
    WEFT_FOR (a, dimension) {
      WEFT_FOR (i, space) {
        out[0][(a * space + i) * n + j] = columns.base[a][i];
        if (a > 0) out[0][((dimension + a - 1) * space + i) * n + j] = columns.slope[a][i];
      }
    }
  }
  return 0;
}

WEFT_BUILTIN(weft_jacobian_point) {
  const weft_sizes *const sizes = (const weft_sizes *)parameters;
  const int space = sizes->space_dimension, to_slope = (sizes->dimension - 1) * space;
  WEFT_FOREACH_POINT (j, n) {
    WEFT_FOR (c, sizes->dimension * space) {
      const double base = in[0][c * n + j];
      out[0][c * n + j] = c < space ? base : base + in[1][j] * in[0][(c + to_slope) * n + j];
    }
  }
  return 0;
}

// ---- Mass on hexahedra: det J is quadratic in r ----

WEFT_BUILTIN(weft_determinant_pencil) {
  (void)parameters;
  WEFT_FOREACH_POINT (j, n) {
    weft_columns columns;
    weft_columns_along_pencil(3, 3, in, n, j, &columns);
    double base[3], slope[3];
    weft_cross(columns.base[0], columns.base[1], base);
    weft_cross(columns.base[0], columns.slope[1], slope);
    out[0][j] = weft_dot(3, base, 1, columns.base[2], 1);
    out[0][n + j] = weft_dot(3, base, 1, columns.slope[2], 1) + weft_dot(3, slope, 1, columns.base[2], 1);
    out[0][2 * n + j] = weft_dot(3, slope, 1, columns.slope[2], 1);
  }
  return 0;
}

// Takes the polynomial, the reference coordinates, the weight and the coefficient.
WEFT_BUILTIN(weft_determinant_point) {
  (void)parameters;
  WEFT_FOREACH_POINT (j, n) {
    const double r = in[1][j];
    out[0][j] = in[2][j] * in[3][j] * fabs(in[0][j] + r * (in[0][n + j] + r * in[0][2 * n + j]));
  }
  return 0;
}

// ---- Diffusion with a scalar coefficient on hexahedra ----
//
// It does not notice a reflection of space, so each pencil takes the one that lays the Jacobian's first column, of
// length h, along the first axis. With a row l of two entries and a 2 x 2 block B, both linear in r,
//
//   J = | h 0 | | 1 l |
//       | 0 B | | 0 I |
//
// and a point takes less than half of the arithmetic, and of the registers, that adj(J) would.

// The rows of a frame: l, B by columns, and two scales. A pencil's frame goes on with the slopes of l and B.
enum { WEFT_FRAME_SHEAR = 0, WEFT_FRAME_BLOCK = 2, WEFT_FRAME_ALONG = 6, WEFT_FRAME_ACROSS = 7, WEFT_FRAME_SLOPES = 8 };

WEFT_BUILTIN(weft_frame_pencil) {
  (void)parameters;
  WEFT_FOREACH_POINT (j, n) {
    weft_columns columns;
    weft_columns_along_pencil(3, 3, in, n, j, &columns);
    const double *const first = columns.base[0];
    const double square = weft_dot(3, first, 1, first, 1), inverse = weft_reciprocal_root(square);
    // Householder's sign, which keeps the sum from cancelling.
    const double length = copysign(square * inverse, first[0]), reflect = weft_reciprocal(first[0] + length);
    double project[3];
    WEFT_FOR (i, 3) project[i] = first[i] * (inverse * inverse);
    WEFT_FOR (slopes, 2) {
      WEFT_FOR (a, 2) {
        const double *const column = slopes ? columns.slope[a + 1] : columns.base[a + 1];
        const double shear = weft_dot(3, project, 1, column, 1), excess = column[0] + length * shear;
        const int row = slopes * WEFT_FRAME_SLOPES;
        out[0][(row + WEFT_FRAME_SHEAR + a) * n + j] = shear;
        WEFT_FOR (i, 2) {
          out[0][(row + WEFT_FRAME_BLOCK + 2 * a + i) * n + j] = column[i + 1] - first[i + 1] * reflect * excess;
        }
      }
    }
    out[0][WEFT_FRAME_ALONG * n + j] = inverse;
    out[0][WEFT_FRAME_ACROSS * n + j] = square * inverse;
  }
  return 0;
}

// Takes a pencil's frame, the reference coordinates, the weight and the coefficient. The scales become w c |det J| over
// h^2, and over (det B)^2.
WEFT_BUILTIN(weft_frame_point) {
  (void)parameters;
  WEFT_FOREACH_POINT (j, n) {
    double frame[WEFT_FRAME_ALONG];
    WEFT_FOR (c, WEFT_FRAME_ALONG) frame[c] = in[0][c * n + j] + in[1][j] * in[0][(WEFT_FRAME_SLOPES + c) * n + j];
    WEFT_FOR (c, WEFT_FRAME_ALONG) out[0][c * n + j] = frame[c];
    const double *const block = frame + WEFT_FRAME_BLOCK;
    const double area = fabs(block[0] * block[3] - block[1] * block[2]), scale = in[2][j] * in[3][j];
    out[0][WEFT_FRAME_ALONG * n + j] = scale * in[0][WEFT_FRAME_ALONG * n + j] * area;
    out[0][WEFT_FRAME_ACROSS * n + j] = scale * in[0][WEFT_FRAME_ACROSS * n + j] * weft_reciprocal(area);
  }
  return 0;
}

// w c |det J| J^-1 J^-T, one factor after another.
WEFT_BUILTIN(weft_frame_apply) {
  (void)parameters;
  WEFT_FOREACH_POINT (j, n) {
    double frame[WEFT_FRAME_SLOPES];
    WEFT_FOR (c, WEFT_FRAME_SLOPES) frame[c] = in[1][c * n + j];
    const double *const shear = frame + WEFT_FRAME_SHEAR, *const block = frame + WEFT_FRAME_BLOCK;
    const double along = in[0][j], s = in[0][n + j] - shear[0] * along, t = in[0][2 * n + j] - shear[1] * along;
    const double flux_y = frame[WEFT_FRAME_ACROSS] * (block[3] * s - block[1] * t);
    const double flux_z = frame[WEFT_FRAME_ACROSS] * (block[0] * t - block[2] * s);
    const double out_s = block[3] * flux_y - block[2] * flux_z, out_t = block[0] * flux_z - block[1] * flux_y;
    out[0][j] = frame[WEFT_FRAME_ALONG] * along - shear[0] * out_s - shear[1] * out_t;
    out[0][n + j] = out_s;
    out[0][2 * n + j] = out_t;
  }
  return 0;
}

#endif
