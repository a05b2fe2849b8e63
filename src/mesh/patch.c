#include "mesh/patch.h"

#include "base/error.h"
#include "mesh/draft.h"
#include "mesh/jacobian.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_POINTS = WEFT_MAX_GEOMETRIC_ORDER + 1, MOST_STEPS = 2000 };

// Replaces a polynomial's values at x by its Bernstein coefficients, adding the terms of Newton's form one by one.
static void find_coefficients(int count, const double *x, double *values, ptrdiff_t stride) {
  double differences[MOST_POINTS] = {0}, product[MOST_POINTS] = {1}, sum[MOST_POINTS] = {values[0]};
  for (int i = 0; i < count; i++) differences[i] = values[i * stride];
  for (int k = 1; k < count; k++) {
    for (int i = count - 1; i >= k; i--) differences[i] = (differences[i] - differences[i - 1]) / (x[i] - x[i - k]);
    for (int j = k; j >= 0; j--) {
      const double t = (double)j / k;
      product[j] = (j ? t * product[j - 1] * (1 - x[k - 1]) : 0) - (1 - t) * product[j] * x[k - 1];
      sum[j] = (j ? t * sum[j - 1] : 0) + (1 - t) * sum[j] + differences[k] * product[j];
    }
  }
  for (int i = 0; i < count; i++) values[i * stride] = sum[i];
}

weft_status weft_patch_table_create(int shape, weft_node_set nodes, weft_patch_table *table) {
  const int dimension = weft_cells[shape].dimension;
  const int columns = dimension > 0 ? nodes.order + 1 : 1, rows = dimension > 1 ? columns : 1;
  const ptrdiff_t count = weft_lattice_size(shape, nodes.order, false);
  *table = (weft_patch_table){columns, rows, (int)count, NULL};
  WEFT_TRY(WEFT_NEW(table->matrix, count * columns * rows));
  table->matrix[0] = 1;
  if (dimension == 0) return WEFT_OK;
  double x[MOST_POINTS], points[2 * MOST_POINTS * MOST_POINTS], *next = points;
  int listed = 0;
  WEFT_TRY(weft_shape_nodes(WEFT_SEGMENT, nodes.order, WEFT_LOBATTO, &listed, x));
  for (int j = 0; j < rows; j++)
    for (int i = 0; i < columns; i++) {
      *next++ = shape == WEFT_TRIANGLE ? x[i] * (1 - x[j]) : x[i];
      if (dimension > 1) *next++ = x[j];
    }
  WEFT_TRY(
      weft_shape_tabulate((weft_shape)shape, nodes.order, nodes.family, columns * rows, points, table->matrix, NULL));
  for (int n = 0; n < count; n++) {
    for (int j = 0; j < rows; j++) find_coefficients(columns, x, table->matrix + count * j * columns + n, count);
    for (int i = 0; i < columns; i++) find_coefficients(rows, x, table->matrix + count * i + n, count * columns);
  }
  return WEFT_OK;
}

weft_patch weft_patch_from_nodes(const weft_patch_table *table, const double *nodes, int width, const int *listed,
                                 double (*points)[3]) {
  const double *const origin = nodes + (ptrdiff_t)listed[0] * width; // keeps rounding in scale with the patch
  for (int p = 0; p < table->columns * table->rows; p++)
    for (int d = 0; d < 3; d++) {
      double sum = 0;
      for (int n = 1; n < table->nodes && d < width; n++)
        sum += table->matrix[p * table->nodes + n] * (nodes[listed[n] * width + d] - origin[d]);
      points[p][d] = d < width ? origin[d] + sum : 0;
    }
  return (weft_patch){table->columns, table->rows, points};
}

static int size_of(weft_patch patch) { return patch.columns * patch.rows; }

// Corners go round.
static const double *corner(weft_patch patch, int c) {
  return patch.point[(c & 2 ? size_of(patch) - patch.columns : 0) + ((c + 1) & 2 ? patch.columns - 1 : 0)];
}

static double subtract(const double a[3], const double b[3], double difference[3]) {
  for (int d = 0; d < 3; d++) difference[d] = a[d] - b[d];
  return weft_inner(difference, difference);
}

// De Casteljau's averages, in place, working away from the end that stays.
static weft_patch halve(weft_patch patch, int direction, bool second, double (*room)[3]) {
  const ptrdiff_t along = direction ? patch.columns : 1, across = direction ? 1 : patch.columns;
  const int count = direction ? patch.rows : patch.columns;
  const ptrdiff_t step = second ? -along : along;
  memcpy(room, patch.point, (size_t)size_of(patch) * sizeof *room);
  for (int line = 0; line < size_of(patch) / count; line++) {
    double(*const x)[3] = room + line * across + (second ? (count - 1) * along : 0);
    for (int k = 1; k < count; k++)
      for (int i = count - 1; i >= k; i--)
        for (int d = 0; d < 3; d++) x[i * step][d] = (x[i * step][d] + x[(i - 1) * step][d]) / 2;
  }
  return (weft_patch){patch.columns, patch.rows, room};
}

void weft_patch_centre(weft_patch patch, double (*room)[3], double centre[3]) {
  const weft_patch quarter = halve(halve(patch, 0, true, room), 1, true, room + size_of(patch));
  memcpy(centre, quarter.point[0], sizeof *quarter.point);
}

static bool separates(const double axis[3], const weft_patch pair[2], double gap) {
  double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
  for (int p = 0; p < 2; p++)
    for (int n = 0; n < size_of(pair[p]); n++) {
      double offset[3];
      subtract(pair[p].point[n], pair[0].point[0], offset);
      const double height = weft_inner(offset, axis);
      low[p] = height < low[p] ? height : low[p];
      high[p] = height > high[p] ? height : high[p];
    }
  const double least = gap * sqrt(weft_inner(axis, axis));
  return low[0] - high[1] > least || low[1] - high[0] > least;
}

// Tries the line between the centres, then that line made square to each side, and the normals.
static bool are_apart(const weft_patch pair[2], double gap) {
  double between[3] = {0}, axis[3], side[3], diagonals[2][3];
  for (int c = 0; c < 4; c++)
    for (int d = 0; d < 3; d++) between[d] += corner(pair[0], c)[d] - corner(pair[1], c)[d];
  if (separates(between, pair, gap)) return true;
  for (int p = 0; p < 2; p++) {
    for (int c = 0; c < 4; c++) {
      const double squared = subtract(corner(pair[p], c), corner(pair[p], c + 1), side);
      if (squared == 0) continue;
      for (int d = 0; d < 3; d++) axis[d] = between[d] - weft_inner(between, side) / squared * side[d];
      if (separates(axis, pair, gap)) return true;
    }
    for (int c = 0; c < 2; c++) subtract(corner(pair[p], c), corner(pair[p], c + 2), diagonals[c]);
    weft_cross(diagonals[0], diagonals[1], axis);
    if (separates(axis, pair, gap)) return true;
  }
  return false;
}

typedef struct {
  double tolerance, *position;
  int steps;
} approach;

static bool touch(approach *search, const weft_patch pair[2], int depth, double (*room)[3]) {
  if (depth == WEFT_PATCH_ROOM || search->steps++ > MOST_STEPS || are_apart(pair, search->tolerance / 2)) return false;
  double difference[3], longest = 0;
  for (int c = 0; c < 16; c++) {
    if (subtract(corner(pair[0], c / 4), corner(pair[1], c), difference) > search->tolerance * search->tolerance)
      continue;
    memcpy(search->position, corner(pair[0], c / 4), sizeof difference);
    return true;
  }
  int side = 0; // the longest of the two patches' eight, which is cut
  for (int c = 0; c < 8; c++) {
    const double squared = subtract(corner(pair[c / 4], c), corner(pair[c / 4], c + 1), difference);
    side = squared > longest ? c : side;
    longest = fmax(longest, squared);
  }
  for (int half = 0; half < 2; half++) {
    weft_patch smaller[2] = {pair[0], pair[1]};
    smaller[side / 4] = halve(pair[side / 4], side % 2, half, room);
    if (touch(search, smaller, depth + 1, room + size_of(pair[side / 4]))) return true;
  }
  return false;
}

bool weft_patches_touch(weft_patch a, weft_patch b, double tolerance, double (*room)[3], double position[3]) {
  return touch(&(approach){tolerance, position, 0}, (const weft_patch[]){a, b}, 0, room);
}
