// Bratu's problem, -u'' = lambda exp(u) with u(0) = u(1) = 0, by Newton's method. The residual and its Jacobian are
// pointwise functions of our own, which Weft fuses with the restriction and the basis.
#include "check.h"

#include <math.h>

enum { CELLS = 8, ORDER = 4, N = CELLS * ORDER - 1 };

// Weft specialises the text of these functions, and calls their code where it has no compiler.
// clang-format off
WEFT_WITH_SOURCE(source,
  typedef struct { double lambda, h; } bratu;

  // (u', v') - (lambda exp(u), v). Derivatives come in reference coordinates, on cells of length h.
  static int residual(void *parameters, int n, const double *const *in, double *const *out) {
    const bratu *const p = (const bratu *)parameters;
    const double *const w = in[0], *const u = in[1], *const du = in[2];
    for (int j = 0; j < n; j++) {
      out[0][j] = -w[j] * p->h * p->lambda * exp(u[j]);
      out[1][j] = w[j] / p->h * du[j];
    }
    return 0;
  }

  // Its derivative at the state in[3], applied to a step s.
  static int jacobian(void *parameters, int n, const double *const *in, double *const *out) {
    const bratu *const p = (const bratu *)parameters;
    const double *const w = in[0], *const s = in[1], *const ds = in[2], *const u = in[3];
    for (int j = 0; j < n; j++) {
      out[0][j] = -w[j] * p->h * p->lambda * exp(u[j]) * s[j];
      out[1][j] = w[j] / p->h * ds[j];
    }
    return 0;
  }
)
// clang-format on

static weft_operator *create_operator(weft_context *context, const char *name, weft_pointwise code,
                                      weft_restriction *restriction, weft_basis *basis) {
  const bratu parameters = {.lambda = 1, .h = 1.0 / CELLS};
  weft_function *function = NULL;
  weft_operator *op = NULL;
  check(weft_function_create(context, name, source, code, &function));
  check(weft_function_set_parameters(function, &parameters, sizeof parameters));
  check(weft_operator_create(function, &op));
  check(weft_operator_add_input(op, "w", NULL, basis, WEFT_WEIGHT));
  check(weft_operator_add_input(op, "u", restriction, basis, WEFT_VALUE));
  check(weft_operator_add_input(op, "du", restriction, basis, WEFT_GRADIENT));
  check(weft_operator_add_output(op, "v", restriction, basis, WEFT_VALUE));
  check(weft_operator_add_output(op, "dv", restriction, basis, WEFT_GRADIENT));
  weft_release(function);
  return op;
}

static double dot(const double *x, const double *y) {
  double sum = 0;
  for (int i = 0; i < N; i++) sum += x[i] * y[i];
  return sum;
}

// Solves J step = r by conjugate gradients, using up r.
static void solve(weft_operator *J, double *r, double *step) {
  double p[N], Jp[N], square = dot(r, r);
  for (int i = 0; i < N; i++) step[i] = 0, p[i] = r[i];
  const double goal = 1e-20 * square;
  for (int iteration = 0; iteration < 10 * N && square > goal; iteration++) {
    check(weft_operator_apply(J, 0, weft_host_span(p, N), weft_host_span(Jp, N)));
    const double alpha = square / dot(p, Jp), previous = square;
    for (int i = 0; i < N; i++) step[i] += alpha * p[i], r[i] -= alpha * Jp[i];
    square = dot(r, r);
    for (int i = 0; i < N; i++) p[i] = r[i] + square / previous * p[i];
  }
}

int main(void) {
  // An offset of -1 reads as 0 and is never written, which is the boundary condition.
  int32_t offsets[CELLS][ORDER + 1];
  for (int e = 0; e < CELLS; e++)
    for (int n = 0; n <= ORDER; n++) offsets[e][n] = e * ORDER + n - 1;
  offsets[CELLS - 1][ORDER] = -1;

  weft_context *context = NULL;
  weft_restriction *restriction = NULL;
  weft_basis *basis = NULL;
  check(weft_context_create(NULL, &context));
  check(weft_restriction_create(context, CELLS, ORDER + 1, 1, N, N, *offsets, &restriction));
  check(weft_basis_create_lagrange(context, WEFT_SEGMENT, ORDER, WEFT_LOBATTO, WEFT_GAUSS, ORDER + 2, &basis));

  // A bound field reads its own vector afresh at each apply, so J follows u.
  double u[N] = {0}, r[N], step[N];
  weft_operator *const F = create_operator(context, "residual", residual, restriction, basis);
  weft_operator *const J = create_operator(context, "jacobian", jacobian, restriction, basis);
  check(weft_operator_add_input(J, "state", restriction, basis, WEFT_VALUE));
  check(weft_operator_bind(J, "state", weft_host_span(u, N)));

  int steps = 0;
  for (; steps < 10; steps++) {
    check(weft_operator_apply(F, 0, weft_host_span(u, N), weft_host_span(r, N)));
    if (sqrt(dot(r, r)) < 1e-12) break;
    solve(J, r, step);
    for (int i = 0; i < N; i++) u[i] -= step[i];
  }
  printf("steps %d\nmidpoint %.12g\n", steps, u[N / 2]);

  void *const handles[] = {J, F, basis, restriction, context};
  for (size_t k = 0; k < sizeof handles / sizeof *handles; k++) weft_release(handles[k]);
  return steps == 10;
}
