// Operations on vectors that lie on the device.
#ifndef WEFT_SOLVE_VECTOR_H
#define WEFT_SOLVE_VECTOR_H

#include "work.h"

enum { WEFT_WORK_SUMS = 8 }; // the most that a WEFT_REDUCE has

static inline weft_span weft_reals(const void *data, int64_t length, bool single) {
  return (weft_span){(void *)data, length, single ? WEFT_FLOAT32 : WEFT_FLOAT64, WEFT_MEMORY_DEVICE};
}

// Readies the context for the kernels in kernels/algebra.
weft_status weft_add_algebra(weft_context *context);
// The same, and allocates `sums`.
weft_status weft_work_begin(weft_work *work);

// out = a x + b y + c w (f - g) + shift, and 0 wherever w is 0. Vectors that are left out are 0, and weights are 1.
typedef struct {
  double a, b, c, shift;
  const double *x, *y, *weights, *f, *g;
} weft_combination;

weft_status weft_work_combine(const weft_work *work, int64_t n, weft_combination terms, double *out);
// out = x, and 0 wherever the weight is 0.
weft_status weft_work_mask(const weft_work *work, int64_t n, const double *weights, const double *x, double *out);
weft_status weft_work_negate(const weft_work *work, int64_t n, const double *x, double *out);
// out = w x, for vectors of floats if `single`.
weft_status weft_work_weigh(const weft_work *work, int64_t n, bool single, const void *weights, const void *x,
                            void *out);
// out = x wherever the weight is 0. A NULL x is 1.
weft_status weft_work_copy_fixed(const weft_work *work, int64_t n, const double *weights, const double *x, double *out);
// Fills x with one of many fixed samples of noise.
weft_status weft_work_noise(const weft_work *work, int64_t n, int sample, double *x);
// Subtracts the mean of the entries.
weft_status weft_work_centre(const weft_work *work, int64_t n, double *x);
weft_status weft_work_queue_dot(const weft_work *work, int64_t n, const double *x, const double *y, double *on_device);
weft_status weft_work_dot(const weft_work *work, int64_t n, const double *x, const double *y, double *result);
// The sum of the entries, and that of their magnitudes.
weft_status weft_work_sum(const weft_work *work, int64_t n, const double *x, double result[2]);
// out[places[i]] = values[i], or 0 without values. All three are on the device.
weft_status weft_work_scatter(const weft_work *work, int64_t n, const int64_t *places, const double *values,
                              double *out);
// out[i] = x[places[i]], or 0 for a place of -1. With the `total` of x, on the device too, it subtracts the mean.
weft_status weft_work_pick(const weft_work *work, int64_t n, const int32_t *places, const double *total,
                           const double *x, double *out);

#endif
