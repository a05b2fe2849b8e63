// Users' functions. The tests compile them, and also give the library a source that includes this file.
#ifndef WEFT_TESTS_OPERATOR_POINTWISE_H
#define WEFT_TESTS_OPERATOR_POINTWISE_H

#include <math.h>

enum { MAX_FIELDS = 6 };

typedef struct {
  int inputs, outputs;
  int input_width[MAX_FIELDS], output_width[MAX_FIELDS];
  int is_passive[MAX_FIELDS]; // of the inputs
  double factor;
} mix_parameters;

// Every output depends linearly on every active input, through an unsymmetric matrix that the passive inputs scale.
static inline double mix_row(const mix_parameters *p, int n, const double *const *in, int row, int j) {
  double sum = 0;
  double scale = p->factor;
  for (int f = 0, column = 0; f < p->inputs; f++)
    for (int k = 0; k < p->input_width[f]; k++, column++) {
      const double term = in[f][k * n + j] * (1 + (3 * row + 5 * column + row * column) % 7) / 8;
      if (p->is_passive[f]) scale += term;
      else sum += term;
    }
  return scale * sum;
}

static inline int mix(void *parameters, int n, const double *const *in, double *const *out) {
  const mix_parameters *const p = (const mix_parameters *)parameters;
  for (int f = 0, row = 0; f < p->outputs; f++)
    for (int k = 0; k < p->output_width[f]; k++, row++)
      for (int j = 0; j < n; j++) out[f][k * n + j] = mix_row(p, n, in, row, j);
  return 0;
}

static inline int mix_and_bend(void *parameters, int n, const double *const *in, double *const *out) {
  const mix_parameters *const p = (const mix_parameters *)parameters;
  for (int f = 0, row = 0; f < p->outputs; f++)
    for (int k = 0; k < p->output_width[f]; k++, row++)
      for (int j = 0; j < n; j++) {
        const double t = mix_row(p, n, in, row, j);
        out[f][k * n + j] = t > 0 ? sqrt(1 + t) : exp(t) * cos(t);
      }
  return 0;
}

// Copies one value, and returns 7 if it is negative.
static inline int copy_positive(void *parameters, int n, const double *const *in, double *const *out) {
  (void)parameters;
  int result = 0;
  for (int j = 0; j < n; j++) {
    out[0][j] = in[0][j];
    if (in[0][j] < 0) result = 7;
  }
  return result;
}

// From the gradient of plane coordinates and the weight to the three entries of w adj(J) adj(J)^T / |det J|.
static inline int plane_factors(void *parameters, int n, const double *const *in, double *const *out) {
  (void)parameters;
  for (int j = 0; j < n; j++) {
    const double x_r = in[0][j];
    const double y_r = in[0][n + j];
    const double x_s = in[0][2 * n + j];
    const double y_s = in[0][3 * n + j];
    const double scale = in[1][j] / fabs(x_r * y_s - x_s * y_r);
    out[0][j] = scale * (x_s * x_s + y_s * y_s);
    out[0][n + j] = -scale * (x_r * x_s + y_r * y_s);
    out[0][2 * n + j] = scale * (x_r * x_r + y_r * y_r);
  }
  return 0;
}

// From one component's gradient and those factors to its flux.
static inline int plane_diffusion(void *parameters, int n, const double *const *in, double *const *out) {
  (void)parameters;
  for (int j = 0; j < n; j++) {
    out[0][j] = in[1][j] * in[0][j] + in[1][n + j] * in[0][n + j];
    out[0][n + j] = in[1][n + j] * in[0][j] + in[1][2 * n + j] * in[0][n + j];
  }
  return 0;
}

#endif
