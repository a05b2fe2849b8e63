#include "core/line_table.h"

#include "base/error.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static const double rounding = 32 * DBL_EPSILON;
// Differentiating at the points may magnify rounding this much more than the table of derivatives does.
static const double allowed_growth = 16;

double weft_line_entry(const weft_line_table *table, bool derivative, int point, int node) {
  const double *const matrix = derivative ? table->gradients : table->values;
  return matrix ? matrix[point * table->nodes + node] : point == node;
}

static double largest_of(const double *matrix, int count) {
  double largest = 0;
  for (int i = 0; i < count; i++) largest = fmax(largest, fabs(matrix[i]));
  return largest;
}

static bool has_symmetry(const double *matrix, int count, int symmetry) {
  const double allowed = rounding * largest_of(matrix, count);
  for (int i = 0; i < count; i++)
    if (fabs(matrix[count - 1 - i] - symmetry * matrix[i]) > allowed) return false;
  return true;
}

bool weft_line_is_symmetric(const weft_line_table *table, bool gradient) {
  const int count = table->nodes * table->points;
  return (!table->values || has_symmetry(table->values, count, 1)) &&
         (!gradient || has_symmetry(table->gradients, count, -1));
}

bool weft_line_is_identity(const weft_line_table *table) {
  const int size = table->nodes;
  if (table->points != size) return false;
  for (int i = 0; table->values && i < size * size; i++)
    if (fabs(table->values[i] - (i / size == i % size)) > rounding) return false;
  return true;
}

// A column holds a function's values at the points, and then its derivatives.
static long double dot_values(int points, const long double *a, const long double *b) {
  long double sum = 0;
  for (int q = 0; q < points; q++) sum += a[q] * b[q];
  return sum;
}

// Gram-Schmidt on the values. The derivatives follow, and so remain those of the same functions.
static void orthonormalise(int nodes, int points, long double *columns) {
  const int64_t height = 2 * (int64_t)points;
  for (long double *column = columns; column < columns + nodes * height; column += height) {
    for (const long double *earlier = columns; earlier < column; earlier += height) {
      const long double share = dot_values(points, earlier, column);
      for (int r = 0; r < height; r++) column[r] -= share * earlier[r];
    }
    const long double norm = sqrtl(dot_values(points, column, column));
    for (int r = 0; r < height; r++) column[r] /= norm;
  }
}

static bool gives_gradients(const weft_line_table *table, const double *matrix) {
  const int nodes = table->nodes, points = table->points;
  const double largest = largest_of(table->gradients, points * nodes);
  for (int q = 0; q < points; q++) {
    for (int n = 0; n < nodes; n++) {
      double sum = 0, magnitudes = 0;
      for (int r = 0; r < points; r++) {
        sum += matrix[q * points + r] * table->values[r * nodes + n];
        magnitudes += fabs(matrix[q * points + r] * table->values[r * nodes + n]);
      }
      if (!(fabs(sum - table->gradients[q * nodes + n]) <= rounding * largest &&
            magnitudes <= allowed_growth * largest))
        return false;
    }
  }
  return true;
}

// Of the matrices that take the values to the derivatives, this finds the smallest, which keeps their symmetry.
weft_status weft_line_collocate(weft_line_table *table, double *matrix) {
  const int nodes = table->nodes, points = table->points;
  long double *columns = NULL;
  if (!table->gradients || points < nodes) return WEFT_OK;
  WEFT_TRY(WEFT_NEW(columns, 2 * (int64_t)points * nodes));
  for (int n = 0; n < nodes; n++)
    for (int r = 0; r < 2 * points; r++)
      columns[2 * points * n + r] = weft_line_entry(table, r >= points, r % points, n);
  orthonormalise(nodes, points, columns);
  for (int i = 0; i < points * points; i++) {
    long double sum = 0;
    for (int n = 0; n < nodes; n++)
      sum += columns[(2 * n + 1) * points + i / points] * columns[2 * n * points + i % points];
    matrix[i] = (double)sum;
  }
  free(columns);
  if (gives_gradients(table, matrix)) table->collocated = matrix;
  return WEFT_OK;
}
