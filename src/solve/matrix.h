// Sparse matrices of small dense blocks, on the host. A block row is a node, whose unknowns are adjacent in a vector.
// An unknown that is fixed, or that stands for nothing, has a row and a column of zeros.
#ifndef WEFT_SOLVE_MATRIX_H
#define WEFT_SOLVE_MATRIX_H

#include "map.h"

typedef struct {
  int64_t rows, columns; // of blocks
  int height, width;     // of a block; 0 for a pattern alone
  int64_t *starts;       // of each row's blocks, and then their number
  int32_t *indices;      // each block's column, in no order
  double *values;        // [block][height][width]
} weft_matrix;

static inline int64_t weft_matrix_entries(const weft_matrix *a) { return a->starts[a->rows] * a->height * a->width; }
static inline double *weft_matrix_block(const weft_matrix *a, int64_t k) {
  return a->values + k * a->height * a->width;
}

// The block, or NULL.
static inline double *weft_matrix_find(const weft_matrix *a, int64_t row, int64_t column) {
  for (int64_t k = a->starts[row]; k < a->starts[row + 1]; k++)
    if (a->indices[k] == column) return weft_matrix_block(a, k);
  return NULL;
}

static inline double weft_matrix_diagonal(const weft_matrix *a, int64_t unknown) {
  const double *const block = weft_matrix_find(a, unknown / a->height, unknown / a->height);
  return block ? block[unknown % a->height * (a->height + 1)] : 0;
}

// `work` holds what these make. The first gives zeroed arrays to a matrix that has its sizes.
weft_status weft_matrix_allocate(weft_work *work, int64_t blocks, weft_matrix *a);
weft_status weft_matrix_transpose(weft_work *work, const weft_matrix *a, weft_matrix *transpose);
// Its bits do not depend on the number of threads.
weft_status weft_matrix_multiply(weft_work *work, const weft_matrix *a, const weft_matrix *b, weft_matrix *product);
// On a CPU the map reads the matrix itself, which must outlive it.
weft_status weft_matrix_create_map(weft_work *work, const weft_matrix *a, weft_map **map);

typedef struct {
  int components, nodes; // the most of an element
  double terms;          // the entries of all elements' matrices
  bool is_dense;         // a basis is, so that an apply costs more than a product with those
} weft_matrix_size;

// Zeros unless there is an operator, with one restriction in each term, and its components one after another.
weft_matrix_size weft_measure_assembly(weft_operator *op, int64_t n);
// The matrix of a symmetric one, without the unknowns whose weights are 0. These are the inverse diagonal, on the host.
weft_status weft_matrix_assemble(weft_work *work, weft_operator *op, int64_t n, const double *weights, weft_matrix *a);

#endif
