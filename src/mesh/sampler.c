#include "mesh/sampler.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROOM_GAP = 16 };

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

// A value on an edge or a face depends on the nodes there alone, but rounding leaves the others a small weight.
static weft_status confine_to_parts(weft_sampling sampling, int rows, int columns, const double *points,
                                    double *matrix) {
  const ptrdiff_t dimension = weft_cells[sampling.shape].dimension;
  double *nodes = NULL;
  WEFT_TRY(WEFT_NEW(nodes, dimension * columns));
  const weft_status status =
      weft_shape_nodes((weft_shape)sampling.shape, sampling.from.order, sampling.from.family, NULL, nodes);
  for (int row = 0; row < rows && status == WEFT_OK; row++, matrix += columns) {
    const unsigned around = weft_corners_around(sampling.shape, points + row * dimension);
    for (int column = 0; column < columns; column++)
      if (weft_corners_around(sampling.shape, nodes + column * dimension) & ~around) matrix[column] = 0;
  }
  free(nodes);
  return status;
}

static void find_anchors(int rows, int columns, const double *matrix, int *anchors) {
  for (int row = 0; row < rows; row++, matrix += columns)
    for (int column = 1; column < columns; column++)
      if (fabs(matrix[column]) > fabs(matrix[anchors[row]])) anchors[row] = column;
}

static int target_shape(weft_sampling sampling) { return sampling.child ? sampling.child->shape : sampling.shape; }

static weft_status tabulate(weft_sampling sampling, int rows, const double *given, int columns, double *matrix) {
  const weft_shape shape = (weft_shape)sampling.shape;
  const int dimension = weft_cells[shape].dimension;
  const int64_t entries = (int64_t)rows * columns;
  double *points = NULL;
  WEFT_TRY(WEFT_NEW(points, dimension * (rows + (sampling.derivative ? entries : 0))));
  double *const gradients = sampling.derivative ? points + (ptrdiff_t)dimension * rows : NULL;
  weft_status status = WEFT_OK;
  if (given) memcpy(points, given, (size_t)dimension * (size_t)rows * sizeof *points);
  else
    status = weft_shape_nodes((weft_shape)target_shape(sampling), sampling.to.order, sampling.to.family, NULL, points);
  if (sampling.child) move_into_child(&sampling.child->frame, dimension, rows, points);
  if (status == WEFT_OK)
    status = weft_shape_tabulate(shape, sampling.from.order, sampling.from.family, rows, points, matrix, gradients);
  if (gradients) memcpy(matrix, gradients + (sampling.derivative - 1) * entries, (size_t)entries * sizeof *matrix);
  if (status == WEFT_OK && !gradients && sampling.from.family != WEFT_GAUSS)
    status = confine_to_parts(sampling, rows, columns, points, matrix);
  free(points);
  return status;
}

static weft_status create_direction(weft_sampling part, const double *points, int d, weft_sampler *sampler) {
  WEFT_TRY(WEFT_NEW(sampler->matrix[d], (int64_t)sampler->rows * sampler->columns));
  WEFT_TRY(tabulate(part, sampler->rows, points, sampler->columns, sampler->matrix[d]));
  WEFT_TRY(WEFT_NEW(sampler->anchor[d], sampler->rows));
  find_anchors(sampler->rows, sampler->columns, sampler->matrix[d], sampler->anchor[d]);
  sampler->sum[d] = !part.derivative;
  return WEFT_OK;
}

weft_status weft_sampler_create(weft_sampling sampling, weft_sampler *sampler) {
  const weft_cell *const cell = &weft_cells[sampling.shape];
  const int factor = cell->simplex ? sampling.shape : WEFT_SEGMENT;
  *sampler = (weft_sampler){
      .directions = cell->simplex ? 1 : cell->dimension,
      .columns = weft_lattice_size(factor, sampling.from.order, false),
      .rows = weft_lattice_size(cell->simplex ? target_shape(sampling) : factor, sampling.to.order, false),
      .width = sampling.width,
      .count = weft_lattice_size(target_shape(sampling), sampling.to.order, false)};
  const int higher = sampling.from.order > sampling.to.order ? sampling.from.order : sampling.to.order;
  sampler->room = 2 * ((ptrdiff_t)weft_lattice_size(sampling.shape, higher, false) * sampling.width + ROOM_GAP);
  WEFT_TRY(WEFT_NEW(sampler->buffer, sampler->room));
  for (int d = 0; d < sampler->directions; d++) {
    weft_sampling part = sampling;
    const weft_child half = weft_find_child(WEFT_SEGMENT, sampling.child && sampling.child->frame.origin[d]);
    if (!cell->simplex) {
      part.shape = WEFT_SEGMENT;
      part.child = sampling.child ? &half : NULL;
      part.derivative = sampling.derivative == d + 1;
    }
    WEFT_TRY(create_direction(part, NULL, d, sampler));
  }
  return WEFT_OK;
}

weft_status weft_sampler_create_at(weft_sampling sampling, int count, const double *points, weft_sampler *sampler) {
  *sampler = (weft_sampler){.directions = 1,
                            .columns = weft_lattice_size(sampling.shape, sampling.from.order, false),
                            .rows = count,
                            .width = sampling.width,
                            .count = count,
                            .room = (ptrdiff_t)count * sampling.width + ROOM_GAP};
  WEFT_TRY(WEFT_NEW(sampler->buffer, sampler->room));
  return create_direction(sampling, points, 0, sampler);
}

void weft_sampler_clear(weft_sampler *sampler) {
  for (int d = 0; d < 3; d++) free(sampler->matrix[d]);
  for (int d = 0; d < 3; d++) free(sampler->anchor[d]);
  free(sampler->buffer);
  *sampler = (weft_sampler){0};
}

// out[row][inner] = sum of matrix[row][column] * in[column][inner]. The sums are of differences from the anchor, since
// rounded weights do not add up to 1. Three run together, as coordinates come in threes and one would wait on itself.
static inline void multiply(const weft_sampler *sampler, int direction, int columns, ptrdiff_t inner, const double *in,
                            double *out) {
  const double *matrix = sampler->matrix[direction], total = sampler->sum[direction];
  for (int row = 0; row < sampler->rows; row++, matrix += columns, out += inner) {
    const double *const base = in + sampler->anchor[direction][row] * inner;
    ptrdiff_t i = 0;
    for (; i + 3 <= inner; i += 3) {
      double x = 0, y = 0, z = 0;
#pragma GCC unroll 3
      for (int column = 0; column < columns; column++) {
        const double *const three = in + column * inner + i;
        x += matrix[column] * (three[0] - base[i]);
        y += matrix[column] * (three[1] - base[i + 1]);
        z += matrix[column] * (three[2] - base[i + 2]);
      }
      out[i] = total * base[i] + x;
      out[i + 1] = total * base[i + 1] + y;
      out[i + 2] = total * base[i + 2] + z;
    }
    for (; i < inner; i++) {
      double sum = 0;
      for (int column = 0; column < columns; column++) sum += matrix[column] * (in[column * inner + i] - base[i]);
      out[i] = total * base[i] + sum;
    }
  }
}

// Directions take the halves of the room in turn.
void weft_sample_into(const weft_sampler *sampler, const double *values, double *room, double *result) {
  const int rows = sampler->rows, columns = sampler->columns;
  ptrdiff_t inner = sampler->width;
  for (int d = 0; d < sampler->directions; d++, inner *= rows) {
    int outer = 1;
    for (int later = d + 1; later < sampler->directions; later++) outer *= columns;
    double *const out = d + 1 < sampler->directions ? room + d % 2 * (sampler->room / 2) : result;
    for (int o = 0; o < outer; o++) {
      const double *const in = values + inner * columns * o;
      // Most geometry is of order 1 or 2, and a constant lets the compiler unroll the sums.
      if (columns == 2) multiply(sampler, d, 2, inner, in, out + inner * rows * o);
      else if (columns == 3) multiply(sampler, d, 3, inner, in, out + inner * rows * o);
      else multiply(sampler, d, columns, inner, in, out + inner * rows * o);
    }
    values = out;
  }
}

const double *weft_sample(const weft_sampler *sampler, const double *values) {
  double *const result = sampler->buffer + (sampler->directions - 1) % 2 * (sampler->room / 2);
  weft_sample_into(sampler, values, sampler->buffer, result);
  return result;
}
