// Inverses of a symmetric weft_matrix, exact or not, as maps that `work` holds. The matrix must outlive them.
//
// Each gives NULL if it would be too large. One that finds the matrix singular or indefinite fails with
// WEFT_ERROR_CONVERGENCE.
#ifndef WEFT_SOLVE_INVERSES_H
#define WEFT_SOLVE_INVERSES_H

#include "map.h"
#include "matrix.h"

enum { WEFT_MOST_DENSE = 4096, WEFT_MOST_FACTOR_ENTRIES = 1 << 26 }; // 128 and 512 MiB

// A pivot under this share of its diagonal entry is rounding.
#define WEFT_LEAST_PIVOT 1e-13

static inline weft_status weft_refuse_pivot(void) {
  return WEFT_FAIL(WEFT_ERROR_CONVERGENCE, "the coarsest level is singular or not positive definite");
}

// The part of each row that Cholesky's factor fills.
typedef struct {
  int64_t n;                  // rows that are not empty
  int32_t *unknowns, *places; // of each row of the factor, and of each unknown there or -1
  int64_t *starts;
  double *values; // once it is factorised
  double cost;    // of that, in multiplications
} weft_envelope;

weft_status weft_measure_envelope(weft_work *work, const weft_matrix *a, weft_envelope *e);
// The host substitutes, unless the device holds the factor's `dense` inverse.
weft_status weft_create_cholesky(weft_work *work, const weft_matrix *a, weft_envelope e, bool dense,
                                 weft_map **inverse);
// The host substitutes. It also gives NULL without CHOLMOD, or past `budget` multiplications.
weft_status weft_create_cholmod(weft_work *work, const weft_matrix *a, double budget, weft_map **inverse);

// What a matrix takes to nearly 0, as values[unknown][count].
typedef struct {
  int count;
  double *values;
} weft_modes;

// A V-cycle of smoothed aggregation, or NULL if the matrix does not coarsen. `product` is its map.
weft_status weft_create_aggregation(weft_work *work, const weft_matrix *a, weft_map *product, weft_modes modes,
                                    weft_map **inverse);
// R A P
weft_status weft_matrix_project(weft_work *work, const weft_matrix *r, const weft_matrix *a, const weft_matrix *p,
                                weft_matrix *coarse);
// Its prolongation from the next level, whose modes replace the given ones. `highest` is the largest eigenvalue of the
// matrix over its diagonal.
weft_status weft_aggregate(weft_work *work, const weft_matrix *a, double highest, weft_modes *modes, weft_matrix *p);

#endif
