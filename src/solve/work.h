// The memory and handles that one call or one solver holds, released together, and the vector operations on them.
#ifndef WEFT_FEM_WORK_H
#define WEFT_FEM_WORK_H

#include "base/error.h"
#include <stdbool.h>
#include <weft/fem.h>

typedef struct weft_holding weft_holding;

enum { WEFT_WORK_SUMS = 8 }; // the most that a WEFT_REDUCE has

// Starts as {context}.
typedef struct {
  weft_context *context;
  weft_holding *holdings;
  double *sums; // a place on the device for the result of a reduction
} weft_work;

// Readies the context for this layer's kernels, and allocates `sums`.
weft_status weft_work_begin(weft_work *work);
// Releases everything, and passes the status on.
weft_status weft_work_end(weft_work *work, weft_status status);

// Device memory, not initialised.
weft_status weft_work_vector(weft_work *work, int64_t length, double **vector);
// Zeroed host memory, or NULL with the message set.
void *weft_work_host(weft_work *work, int64_t count, size_t size);
#define WEFT_WORK_NEW(work, pointer, count)                                                                            \
  (((pointer) = weft_work_host((work), (count), sizeof *(pointer))) ? WEFT_OK : WEFT_ERROR_MEMORY)
// Takes over a reference, and drops it at once if that fails.
weft_status weft_work_hold(weft_work *work, void *handle);

// The address of a host array's contents on the device: a copy on a GPU, and the array itself on a CPU.
weft_status weft_work_upload(weft_work *work, weft_type type, int64_t length, const void *host, const void **device);
// The same for a caller's span of doubles, which must have `length` entries. `role` names it in messages.
weft_status weft_work_borrow(weft_work *work, weft_span span, int64_t length, const char *role, double **vector);
// Copies a borrowed vector back, if it is a copy.
weft_status weft_work_return(weft_work *work, const double *vector, weft_span span);
// Waits for the device, and reads values from it.
weft_status weft_work_read(const weft_work *work, const double *device, int64_t count, double *host);

bool weft_is_gpu(weft_context *context);
// Whether kernels are only being precompiled, so that their results are all 0.
bool weft_is_dry_run(weft_context *context);

// out = a x + b y + c w (f - g) + shift, and 0 wherever w is 0. Vectors that are left out are 0, and weights are 1.
typedef struct {
  double a, b, c, shift;
  const double *x, *y, *weights, *f, *g;
} weft_combination;

weft_status weft_work_combine(const weft_work *work, int64_t n, weft_combination terms, double *out);
weft_status weft_work_dot(const weft_work *work, int64_t n, const double *x, const double *y, double *result);
// The sum of the entries, and that of their magnitudes.
weft_status weft_work_sum(const weft_work *work, int64_t n, const double *x, double result[2]);
// out[places[i]] = values[i], or 0 without values. All three are on the device.
weft_status weft_work_scatter(const weft_work *work, int64_t n, const int64_t *places, const double *values,
                              double *out);

#endif
