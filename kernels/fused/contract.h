// The product of a small matrix and a line of values, for every basis, direction and operator.
#ifndef WEFT_KERNELS_FUSED_CONTRACT_H
#define WEFT_KERNELS_FUSED_CONTRACT_H

#include <weft/forall.h>

// sums += value * column
WEFT_INLINE void weft_accumulate(const weft_scalar *column, int rows, weft_real value, weft_real *sums) {
  WEFT_FOR (r, rows) sums[r] += column[r] * value;
}

// out = M in, for a column-major matrix of m rows and n columns.
//
// A matrix with M[m-1-q][n-1-p] = symmetry * M[q][p] maps the even and odd parts of `in` apart, which halves the
// multiplications. It then holds only its upper rows: their even parts in the left columns, and their odd parts in the
// right ones. A symmetry of 0 is a plain matrix.
WEFT_INLINE void weft_contract(const weft_scalar *matrix, int symmetry, int m, int n, const weft_real *in,
                               weft_real *out) {
  if (symmetry == 0) {
    // Compilers drop an addition to -0. If a rolled kernel reads in[0] apart, NVRTC 12.9 and 13.0 replace it by NaN.
    WEFT_FOR (q, m) out[q] = -weft_broadcast(0);
    WEFT_FOR (p, n) weft_accumulate(matrix + (int64_t)p * m, m, in[p], out);
    return;
  }
  const int upper = (m + 1) / 2;
  WEFT_RESHAPE(const weft_scalar, parts, matrix, upper, n);
  WEFT_FOR (q, upper) {
    // The compiler computes each sum and difference of `in` once for all rows.
    weft_real even = WEFT_AT(parts, q, 0) * (in[0] + in[n - 1]);
    weft_real odd = WEFT_AT(parts, q, n - 1) * (in[0] - in[n - 1]);
    WEFT_FOR (pair, n / 2 - 1) {
      const int left = pair + 1, right = n - 2 - pair;
      even += WEFT_AT(parts, q, left) * (in[left] + in[right]);
      odd += WEFT_AT(parts, q, right) * (in[left] - in[right]);
    }
    if (n % 2) even += WEFT_AT(parts, q, n / 2) * in[n / 2];
    if (2 * q + 1 == m) {
      out[q] = symmetry > 0 ? even : odd;
    } else {
      out[q] = even + odd;
      out[m - 1 - q] = symmetry > 0 ? even - odd : odd - even;
    }
  }
}

#endif
