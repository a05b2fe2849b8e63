// What the solvers of an assembled level run. None needs the host.
#ifndef WEFT_KERNELS_ALGEBRA_SPARSE_H
#define WEFT_KERNELS_ALGEBRA_SPARSE_H

#include <weft/forall.h>

enum { WEFT_MOST_LINES = 3 };

// y = B x, or with `add` y += B x, where B is some lines of the blocks from `first` to `end`.
WEFT_INLINE void weft_lines_product(int lines, int width, int area, int64_t first, int64_t end, const int32_t *indices,
                                    const double *values, int add, const double *x, double *y) {
  double sums[WEFT_MOST_LINES] = {0};
  for (int64_t k = first; k < end; k++) {
    const double *const block = values + k * area, *const at = x + (int64_t)indices[k] * width;
    WEFT_FOR (line, lines) {
      double part = block[(int64_t)line * width] * at[0];
      WEFT_FOR (c, width - 1) part += block[line * width + c + 1] * at[c + 1];
      sums[line] += part;
    }
  }
  WEFT_FOR (line, lines) y[line] = add ? y[line] + sums[line] : sums[line];
}

// y = A x, or with `add` y += A x, for a weft_matrix in n parts of one line. Blocks of width 3 or 6 may take 3 `lines`.
WEFT_KERNEL(weft_sparse_apply, int64_t n, int lines, int height, int width, const int64_t *starts,
            const int32_t *indices, const double *values, int add, const double *x, double *y) {
  enum { WEFT_ITERATION_WORK_ = 16 };
  WEFT_FORALL (i, n) {
    if (height * width == 1) { // short rows would notice the divisions below
      weft_lines_product(1, 1, 1, starts[i], starts[i + 1], indices, values, add, x, y + i);
      continue;
    }
    const int top = (int)i * lines, row = top / height, area = height * width;
    const int64_t first = starts[row], end = starts[row + 1];
    const double *const own = values + (int64_t)(top % height) * width;
    if (lines == 3 && width == 3) weft_lines_product(3, 3, area, first, end, indices, own, add, x, y + top);
    else if (lines == 3) weft_lines_product(3, 6, area, first, end, indices, own, add, x, y + top);
    else if (width == 1) weft_lines_product(1, 1, area, first, end, indices, own, add, x, y + top);
    else weft_lines_product(1, width, area, first, end, indices, own, add, x, y + top);
  }
}

// y[i] = x[places[i]], or 0 for a place of -1. `total` is NULL, or the sum of x, whose mean then goes.
WEFT_KERNEL(weft_sparse_pick, int64_t n, const int32_t *places, const double *total, const double *x, double *y) {
  WEFT_FORALL (i, n) y[i] = places[i] < 0 ? 0 : x[places[i]] - (total ? *total / (double)n : 0);
}

// y = a x + y, or with `turn` y = x + a y, where a = sign above / below. It is 0 once an iteration has nothing left.
WEFT_KERNEL(weft_sparse_step, int64_t n, int turn, double sign, const double *above, const double *below,
            const double *x, double *y) {
  const double a = *below > 0 ? sign * *above / *below : 0;
  WEFT_FORALL (i, n) y[i] = turn ? x[i] + a * y[i] : a * x[i] + y[i];
}

// With sums that do not wait for each other.
WEFT_INLINE double weft_strided_dot(int64_t n, const double *a, const double *x, int64_t stride) {
  double sums[4] = {0, 0, 0, 0};
  int64_t k = 0;
  for (; k + 4 <= n; k += 4)
    WEFT_FOR (j, 4) sums[j] += a[k + j] * x[(k + j) * stride];
  for (; k < n; k++) sums[0] += a[k] * x[k * stride];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// Row i of an envelope L is values[starts[i] .. starts[i + 1]), and ends with the inverse of its diagonal entry. This
// takes entry i of x to that of L^-1 x, after those before it.
WEFT_INLINE void weft_envelope_advance(const int64_t *starts, const double *values, int64_t i, double *x,
                                       int64_t stride) {
  const int64_t length = starts[i + 1] - starts[i] - 1;
  const double *const row = values + starts[i];
  x[i * stride] = (x[i * stride] - weft_strided_dot(length, row, x + (i - length) * stride, stride)) * row[length];
}

// W[n][n] = L^-1
WEFT_KERNEL(weft_envelope_invert, int64_t n, const int64_t *starts, const double *values, double *W) {
  WEFT_FORALL (j, n)
    for (int64_t i = 0; i < n; i++) {
      W[i * n + j] = i == j ? 1 : 0;
      weft_envelope_advance(starts, values, i, W + j, n);
    }
}

enum { WEFT_TRIANGLE_PARTS = 32 };

// The product of x with a lower triangle W[n][n] or its transpose, as parts[part][n]. Either way, neighbouring threads
// read neighbouring entries.
WEFT_KERNEL(weft_triangle_parts, int64_t n, int transposed, const double *W, const double *x, double *parts) {
  WEFT_FORALL (t, n * WEFT_TRIANGLE_PARTS) {
    const int64_t i = transposed ? t % n : t / WEFT_TRIANGLE_PARTS, part = transposed ? t / n : t % WEFT_TRIANGLE_PARTS;
    double sum = 0;
    if (transposed)
      for (int64_t j = n - 1 - part; j >= i; j -= WEFT_TRIANGLE_PARTS) sum += W[j * n + i] * x[j];
    else
      for (int64_t j = part; j <= i; j += WEFT_TRIANGLE_PARTS) sum += W[i * n + j] * x[j];
    parts[part * n + i] = sum;
  }
}

WEFT_KERNEL(weft_triangle_sum, int64_t n, const double *parts, double *y) {
  WEFT_FORALL (i, n) {
    double sum = 0;
    WEFT_FOR (part, WEFT_TRIANGLE_PARTS) sum += parts[part * n + i];
    y[i] = sum;
  }
}

#endif
