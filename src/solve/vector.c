#include "vector.h"

#include "kernels/algebra/chebyshev.h"
#include "kernels/algebra/sparse.h"
#include "kernels/algebra/vector.h"

#define TEXT(name) "#include \"kernels/algebra/" #name ".h\"\n"

// Each file is a text of its own, since a kernel is compiled with all of its text.
weft_status weft_add_algebra(weft_context *context) {
  static const char *const texts[] = {TEXT(cg),     TEXT(chebyshev), TEXT(entries),      TEXT(gauge),   TEXT(gmres),
                                      TEXT(krylov), TEXT(minres),    TEXT(point_blocks), TEXT(schwarz), TEXT(single),
                                      TEXT(sparse), TEXT(vector),    TEXT(weights)};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
    WEFT_TRY(weft_add_gpu_kernels(context, "algebra", texts[i]));
  return WEFT_OK;
}

weft_status weft_work_begin(weft_work *work) {
  WEFT_TRY(weft_add_algebra(work->context));
  return weft_work_need(work, WEFT_WORK_SUMS, &work->sums);
}

weft_status weft_work_combine(const weft_work *work, int64_t n, weft_combination terms, double *out) {
  return WEFT_LAUNCH(work->context, weft_vector_combine, n, terms.a, terms.x, terms.b, terms.y, terms.c, terms.weights,
                     terms.f, terms.g, terms.shift, out);
}

weft_status weft_work_mask(const weft_work *work, int64_t n, const double *weights, const double *x, double *out) {
  return weft_work_combine(work, n, (weft_combination){.a = 1, .x = x, .weights = weights}, out);
}

weft_status weft_work_negate(const weft_work *work, int64_t n, const double *x, double *out) {
  return weft_work_combine(work, n, (weft_combination){.a = -1, .x = x}, out);
}

weft_status weft_work_weigh(const weft_work *work, int64_t n, bool single, const void *weights, const void *x,
                            void *out) {
  return WEFT_LAUNCH(work->context, weft_chebyshev_step, n, (int)single, 1.0, weights, x, 0.0, 0.0, x, 0.0, x, out,
                     out);
}

weft_status weft_work_noise(const weft_work *work, int64_t n, int sample, double *x) {
  WEFT_TRY(weft_fill(work->context, weft_device_span(x, n), 1));
  return WEFT_LAUNCH(work->context, weft_vector_noise, n, sample, x, 0, x);
}

weft_status weft_work_centre(const weft_work *work, int64_t n, double *x) {
  double sums[2];
  if (!x) return WEFT_OK; // it is empty
  WEFT_TRY(weft_work_sum(work, n, x, sums));
  return weft_work_combine(work, n, (weft_combination){.a = 1, .x = x, .shift = -sums[0] / (double)n}, x);
}

weft_status weft_work_copy_fixed(const weft_work *work, int64_t n, const double *weights, const double *x,
                                 double *out) {
  return WEFT_LAUNCH(work->context, weft_vector_copy_fixed, n, weights, x, out);
}

weft_status weft_work_queue_dot(const weft_work *work, int64_t n, const double *x, const double *y, double *on_device) {
  return WEFT_LAUNCH(work->context, weft_vector_dot, n, x, y, on_device);
}

weft_status weft_work_dot(const weft_work *work, int64_t n, const double *x, const double *y, double *result) {
  WEFT_TRY(weft_work_queue_dot(work, n, x, y, work->sums));
  return weft_work_read(work, work->sums, 1, result);
}

weft_status weft_work_sum(const weft_work *work, int64_t n, const double *x, double result[2]) {
  WEFT_TRY(WEFT_LAUNCH(work->context, weft_vector_sum, n, x, work->sums));
  return weft_work_read(work, work->sums, 2, result);
}

weft_status weft_work_scatter(const weft_work *work, int64_t n, const int64_t *places, const double *values,
                              double *out) {
  return WEFT_LAUNCH(work->context, weft_vector_scatter, n, places, values, out);
}

weft_status weft_work_pick(const weft_work *work, int64_t n, const int32_t *places, const double *total,
                           const double *x, double *out) {
  return WEFT_LAUNCH(work->context, weft_sparse_pick, n, places, total, x, out);
}
