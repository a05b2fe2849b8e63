/* Square matrices of size 1 to 3 for pointwise functions, as values. A text that the library compiles has this header
 * already. With a constant size they live in registers.
 *
 *   const weft_matrix F = weft_matrix_shift(weft_matrix_load(3, in[0], q, n), 1);
 *   const weft_matrix C = weft_matrix_product(weft_matrix_transpose(F), F);
 *
 * Every local name has the prefix, since users' macros may come before this header. */
#include <weft/function.h>

#ifndef WEFT_MATRIX_H
#define WEFT_MATRIX_H

typedef struct {
  weft_scalar at[3][3]; /* [row][column] */
  int size;
} weft_matrix;

/* The body of a function whose result has this expression of weft_i and weft_j as its entries. */
#define WEFT_RETURN_MATRIX_(rows, ...)                                                                                 \
  weft_matrix weft_result;                                                                                             \
  weft_result.size = (rows);                                                                                           \
  WEFT_FOR (weft_i, 3)                                                                                                 \
    WEFT_FOR (weft_j, 3)                                                                                               \
      weft_result.at[weft_i][weft_j] =                                                                                 \
          weft_i < (rows) && weft_j < (rows) ? (weft_scalar)(__VA_ARGS__) : (weft_scalar)0;                            \
  return weft_result

/* Point q of n in a field of size * size values, column by column. So for a gradient, entry [i][k] is du_i/dx_k. */
WEFT_INLINE weft_matrix weft_matrix_load(int weft_size, const weft_scalar *weft_field, int weft_q, int weft_n) {
  WEFT_RESHAPE(const weft_scalar, weft_view, weft_field, weft_n, weft_size, weft_size);
  WEFT_RETURN_MATRIX_(weft_size, WEFT_AT(weft_view, weft_q, weft_i, weft_j));
}

WEFT_INLINE void weft_matrix_store(weft_matrix weft_a, weft_scalar *weft_field, int weft_q, int weft_n) {
  WEFT_RESHAPE(weft_scalar, weft_view, weft_field, weft_n, weft_a.size, weft_a.size);
  WEFT_FOR (weft_i, 3)
    WEFT_FOR (weft_j, 3)
      if (weft_i < weft_a.size && weft_j < weft_a.size)
        WEFT_AT(weft_view, weft_q, weft_i, weft_j) = weft_a.at[weft_i][weft_j];
}

WEFT_INLINE weft_matrix weft_matrix_identity(int weft_size) { WEFT_RETURN_MATRIX_(weft_size, weft_i == weft_j); }

WEFT_INLINE weft_matrix weft_matrix_transpose(weft_matrix weft_a) {
  WEFT_RETURN_MATRIX_(weft_a.size, weft_a.at[weft_j][weft_i]);
}

/* s A */
WEFT_INLINE weft_matrix weft_matrix_scale(weft_scalar weft_s, weft_matrix weft_a) {
  WEFT_RETURN_MATRIX_(weft_a.size, weft_s * weft_a.at[weft_i][weft_j]);
}

/* A + s I */
WEFT_INLINE weft_matrix weft_matrix_shift(weft_matrix weft_a, weft_scalar weft_s) {
  WEFT_RETURN_MATRIX_(weft_a.size, weft_i == weft_j ? weft_a.at[weft_i][weft_j] + weft_s : weft_a.at[weft_i][weft_j]);
}

/* s A + t B */
WEFT_INLINE weft_matrix weft_matrix_sum(weft_scalar weft_s, weft_matrix weft_a, weft_scalar weft_t,
                                        weft_matrix weft_b) {
  WEFT_RETURN_MATRIX_(weft_a.size, weft_s * weft_a.at[weft_i][weft_j] + weft_t * weft_b.at[weft_i][weft_j]);
}

/* The sum of a term over weft_k in [0, size). */
#define WEFT_RETURN_SUM_(size, ...)                                                                                    \
  weft_scalar weft_sum = -(weft_scalar)0;                                                                              \
  WEFT_FOR (weft_k, 3)                                                                                                 \
    if (weft_k < (size)) weft_sum += (__VA_ARGS__);                                                                    \
  return weft_sum

WEFT_INLINE weft_scalar weft_row_by_column_(weft_matrix weft_a, int weft_i, weft_matrix weft_b, int weft_j) {
  WEFT_RETURN_SUM_(weft_a.size, weft_a.at[weft_i][weft_k] * weft_b.at[weft_k][weft_j]);
}

WEFT_INLINE weft_matrix weft_matrix_product(weft_matrix weft_a, weft_matrix weft_b) {
  WEFT_RETURN_MATRIX_(weft_a.size, weft_row_by_column_(weft_a, weft_i, weft_b, weft_j));
}

WEFT_INLINE weft_scalar weft_matrix_trace(weft_matrix weft_a) {
  WEFT_RETURN_SUM_(weft_a.size, weft_a.at[weft_k][weft_k]);
}

/* A : B, the sum of the products of their entries. */
WEFT_INLINE weft_scalar weft_matrix_inner(weft_matrix weft_a, weft_matrix weft_b) {
  return weft_matrix_trace(weft_matrix_product(weft_matrix_transpose(weft_a), weft_b));
}

WEFT_INLINE weft_scalar weft_cofactor_(weft_matrix weft_a, int weft_i, int weft_j) {
  if (weft_a.size == 1) return 1;
  if (weft_a.size == 2) return weft_i == weft_j ? weft_a.at[1 - weft_i][1 - weft_j] : -weft_a.at[weft_j][weft_i];
  const int weft_i1 = (weft_i + 1) % 3, weft_i2 = (weft_i + 2) % 3, weft_j1 = (weft_j + 1) % 3,
            weft_j2 = (weft_j + 2) % 3;
  return weft_a.at[weft_i1][weft_j1] * weft_a.at[weft_i2][weft_j2] -
         weft_a.at[weft_i1][weft_j2] * weft_a.at[weft_i2][weft_j1];
}

/* det A times the transpose of the inverse, also where A is singular. */
WEFT_INLINE weft_matrix weft_matrix_cofactors(weft_matrix weft_a) {
  WEFT_RETURN_MATRIX_(weft_a.size, weft_cofactor_(weft_a, weft_i, weft_j));
}

WEFT_INLINE weft_scalar weft_matrix_determinant(weft_matrix weft_a) {
  WEFT_RETURN_SUM_(weft_a.size, weft_a.at[0][weft_k] * weft_cofactor_(weft_a, 0, weft_k));
}

WEFT_INLINE weft_matrix weft_matrix_inverse(weft_matrix weft_a) {
  return weft_matrix_scale(1 / weft_matrix_determinant(weft_a), weft_matrix_transpose(weft_matrix_cofactors(weft_a)));
}

#endif
