#include "fem/mesh/sampler.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

static void move_into_child(const weft_frame *child, int dimension, int count, double *points) {
  for (double *x = points; x < points + (ptrdiff_t)count * dimension; x += dimension) {
    double moved[3] = {0};
    for (int d = 0; d < dimension; d++) {
      moved[d] = child->origin[d];
      for (int a = 0; a < dimension; a++) moved[d] += x[a] * child->axis[a][d];
    }
    for (int d = 0; d < dimension; d++) x[d] = moved[d] / 2;
  }
}

static weft_status tabulate(weft_sampling sampling, int rows, int columns, double *matrix) {
  const weft_shape shape = (weft_shape)sampling.shape;
  const int dimension = weft_cells[shape].dimension;
  const int64_t entries = (int64_t)rows * columns;
  double *points = NULL;
  WEFT_TRY(WEFT_NEW(points, dimension * (rows + (sampling.derivative ? entries : 0))));
  double *const gradients = sampling.derivative ? points + (ptrdiff_t)dimension * rows : NULL;
  int count = 0;
  weft_status status = weft_shape_nodes(shape, sampling.to.order, sampling.to.family, &count, points);
  if (sampling.child) move_into_child(sampling.child, dimension, rows, points);
  if (status == WEFT_OK)
    status = weft_shape_tabulate(shape, sampling.from.order, sampling.from.family, rows, points, matrix, gradients);
  if (gradients) memcpy(matrix, gradients + (sampling.derivative - 1) * entries, (size_t)entries * sizeof *matrix);
  free(points);
  return status;
}

weft_status weft_sampler_create(weft_sampling sampling, weft_sampler *sampler) {
  const weft_cell *const cell = &weft_cells[sampling.shape];
  const int factor = cell->simplex ? sampling.shape : WEFT_SEGMENT;
  *sampler = (weft_sampler){.directions = cell->simplex ? 1 : cell->dimension,
                            .columns = weft_lattice_size(factor, sampling.from.order, false),
                            .rows = weft_lattice_size(factor, sampling.to.order, false),
                            .width = sampling.width,
                            .count = weft_lattice_size(sampling.shape, sampling.to.order, false)};
  const int higher = sampling.from.order > sampling.to.order ? sampling.from.order : sampling.to.order;
  for (int b = 0; b < 2; b++)
    WEFT_TRY(WEFT_NEW(sampler->buffer[b], (int64_t)weft_lattice_size(sampling.shape, higher, false) * sampling.width));
  for (int d = 0; d < sampler->directions; d++) {
    weft_sampling part = sampling;
    const weft_frame half = {.origin = {sampling.child ? sampling.child->origin[d] : 0}, .axis = {{1}}};
    if (!cell->simplex) {
      part.shape = WEFT_SEGMENT;
      part.child = sampling.child ? &half : NULL;
      part.derivative = sampling.derivative == d + 1;
    }
    WEFT_TRY(WEFT_NEW(sampler->matrix[d], (int64_t)sampler->rows * sampler->columns));
    WEFT_TRY(tabulate(part, sampler->rows, sampler->columns, sampler->matrix[d]));
  }
  return WEFT_OK;
}

void weft_sampler_clear(weft_sampler *sampler) {
  for (int d = 0; d < 3; d++) free(sampler->matrix[d]);
  for (int b = 0; b < 2; b++) free(sampler->buffer[b]);
  *sampler = (weft_sampler){0};
}

// out[row][inner] = sum of matrix[row][column] * in[column][inner]. Three sums run together, as coordinates come in
// threes and one sum alone would wait on itself.
static inline void multiply(const double *matrix, int rows, int columns, ptrdiff_t inner, const double *in,
                            double *out) {
  for (int row = 0; row < rows; row++, matrix += columns, out += inner) {
    ptrdiff_t i = 0;
    for (; i + 3 <= inner; i += 3) {
      double x = 0, y = 0, z = 0;
#pragma GCC unroll 3
      for (int column = 0; column < columns; column++) {
        const double *const three = in + column * inner + i;
        x += matrix[column] * three[0];
        y += matrix[column] * three[1];
        z += matrix[column] * three[2];
      }
      out[i] = x;
      out[i + 1] = y;
      out[i + 2] = z;
    }
    for (; i < inner; i++) {
      double sum = 0;
      for (int column = 0; column < columns; column++) sum += matrix[column] * in[column * inner + i];
      out[i] = sum;
    }
  }
}

const double *weft_sample(const weft_sampler *sampler, const double *values) {
  const int rows = sampler->rows, columns = sampler->columns;
  ptrdiff_t inner = sampler->width;
  for (int d = 0; d < sampler->directions; d++, inner *= rows) {
    int outer = 1;
    for (int later = d + 1; later < sampler->directions; later++) outer *= columns;
    double *const result = sampler->buffer[d % 2];
    for (int o = 0; o < outer; o++) {
      const double *const in = values + inner * columns * o;
      // Most geometry is of order 1 or 2, and a constant lets the compiler unroll the sums.
      if (columns == 2) multiply(sampler->matrix[d], rows, 2, inner, in, result + inner * rows * o);
      else if (columns == 3) multiply(sampler->matrix[d], rows, 3, inner, in, result + inner * rows * o);
      else multiply(sampler->matrix[d], rows, columns, inner, in, result + inner * rows * o);
    }
    values = result;
  }
  return values;
}
