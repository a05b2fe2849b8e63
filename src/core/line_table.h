// The functions of one axis of a tensor basis, at that axis's points.
#ifndef WEFT_CORE_LINE_TABLE_H
#define WEFT_CORE_LINE_TABLE_H

#include <stdbool.h>
#include <weft.h>

// The matrices are [point][node]. NULL values are the identity.
typedef struct {
  int nodes, points;
  const double *values, *gradients;
  const double *collocated; // takes values at the points to derivatives there; NULL if no matrix does so accurately
} weft_line_table;

double weft_line_entry(const weft_line_table *table, bool derivative, int point, int node);
// These hold up to rounding.
bool weft_line_is_identity(const weft_line_table *table);
// Whether mirroring the line leaves the values, and with `gradient` negates the derivatives.
bool weft_line_is_symmetric(const weft_line_table *table, bool gradient);
// Sets `collocated` to `matrix`, which has room for points by points entries, or leaves it NULL.
weft_status weft_line_collocate(weft_line_table *table, double *matrix);

#endif
