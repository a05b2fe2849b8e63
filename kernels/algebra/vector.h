// Vector operations, and the steps of conjugate gradients.
//
// A solver's `weights` hold the inverse of the operator's diagonal, and 0 for a fixed unknown. The kernels read them
// anyway, so fixed unknowns cost no pass of their own.
#ifndef WEFT_KERNELS_ALGEBRA_VECTOR_H
#define WEFT_KERNELS_ALGEBRA_VECTOR_H

#include <weft/forall.h>

WEFT_KERNEL(weft_vector_dot, int64_t n, const double *x, const double *y, double *result) {
  WEFT_REDUCE (i, n, sums, 1, result) sums[0] += x[i] * y[i];
}

// The sum of the entries, and that of their magnitudes.
WEFT_KERNEL(weft_vector_sum, int64_t n, const double *x, double *result) {
  WEFT_REDUCE (i, n, sums, 2, result) {
    sums[0] += x[i];
    sums[1] += fabs(x[i]);
  }
}

// out = a x + b y + c w (f - g) + shift, and 0 wherever the weight w is 0. This is a whole Chebyshev step. A NULL
// vector is 0, NULL weights are 1, and `out` may be one of the others.
WEFT_KERNEL(weft_vector_combine, int64_t n, double a, const double *x, double b, const double *y, double c,
            const double *weights, const double *f, const double *g, double shift, double *out) {
  WEFT_FORALL (i, n) {
    const double w = weights ? weights[i] : 1, difference = (f ? f[i] : 0) - (g ? g[i] : 0);
    const double value = (x ? a * x[i] : 0) + (y ? b * y[i] : 0) + c * w * difference + shift;
    out[i] = w != 0 ? value : 0;
  }
}

// NULL values are 0.
WEFT_KERNEL(weft_vector_scatter, int64_t n, const int64_t *places, const double *values, double *out) {
  WEFT_FORALL (i, n) out[places[i]] = values ? values[i] : 0;
}

// Noise in [-1, 1) on the fixed unknowns or on the free ones, and 0 on the others. It depends on the index alone.
WEFT_KERNEL(weft_vector_noise, int64_t n, const double *weights, int on_fixed, double *out) {
  WEFT_FORALL (i, n) {
    uint64_t bits = (uint64_t)i + 1;
    for (int turn = 0; turn < 3; turn++) bits = (bits ^ bits >> 29U) * 0x9e3779b97f4a7c15ULL;
    out[i] = (weights[i] == 0) == (on_fixed != 0) ? (double)(bits >> 11U) * 0x1p-52 - 1 : 0;
  }
}

// An unknown is fixed if `marks` has more than rounding there or, without marks, if its weight is 0 already. Counts the
// free unknowns whose diagonal is not positive, and those where it is not finite.
WEFT_KERNEL(weft_vector_invert, int64_t n, const double *diagonal, const double *marks, double *weights,
            double *result) {
  WEFT_REDUCE (i, n, sums, 2, result) {
    const bool fixed = marks ? fabs(marks[i]) > 1e-10 : weights[i] == 0;
    const double entry = diagonal[i];
    const bool finite = entry - entry == 0;
    sums[0] += !fixed && entry <= 0;
    sums[1] += !fixed && !finite;
    weights[i] = fixed ? 0 : 1 / (finite && entry > 0 ? entry : 1);
  }
}

// Counts a value that is not positive and finite. Like every check here, it passes where kernels are only compiled.
WEFT_KERNEL(weft_check_positive, double value, double *result) {
  WEFT_FORALL (only, 1) *result = !(value > 0 && value - value == 0);
}

// The scalars of conjugate gradients, which stay in device memory. With r the residual, z the preconditioned residual,
// p the direction and q = A p:
enum {
  WEFT_CG_PQ,
  WEFT_CG_NEXT_RZ, // with WEFT_CG_RR, the result of weft_cg_residual
  WEFT_CG_RR,
  WEFT_CG_RZ,
  WEFT_CG_FIRST_RR,
  WEFT_CG_TARGET_RR,
  WEFT_CG_ALPHA, // 0 when there is no step to take
  WEFT_CG_BETA,
  WEFT_CG_ITERATIONS,
  WEFT_CG_OUTCOME,
  WEFT_CG_SCALARS
};

// Once a solve has an outcome its kernels change nothing, however many more the host has queued. Scalars that are all 0
// describe a solve that is over.
enum { WEFT_CG_CONVERGED, WEFT_CG_RUNNING, WEFT_CG_EXHAUSTED, WEFT_CG_INDEFINITE, WEFT_CG_NOT_FINITE };

// r -= alpha q, with r.z and r.r. With `jacobi` the vector holds z = w r instead of r, which saves the next kernel from
// reading the weights. Without q, at the start, it only takes the sums.
WEFT_KERNEL(weft_cg_residual, int64_t n, int jacobi, const double *weights, const double *q, double *residual,
            double *scalars) {
  if (q && (scalars[WEFT_CG_OUTCOME] != WEFT_CG_RUNNING || !(scalars[WEFT_CG_PQ] > 0))) return;
  const double alpha = q ? scalars[WEFT_CG_RZ] / scalars[WEFT_CG_PQ] : 0;
  WEFT_REDUCE (i, n, sums, 2, scalars + WEFT_CG_NEXT_RZ) {
    const double w = weights ? weights[i] : 1, scale = jacobi ? w : 1;
    const double updated = residual[i] - alpha * scale * (q ? q[i] : 0);
    const double z = w != 0 ? updated : 0, r = z / (w != 0 ? scale : 1);
    residual[i] = z;
    sums[0] += r * z;
    sums[1] += r * r;
  }
}

WEFT_INLINE int weft_cg_judge(const double *scalars, double max_iterations) {
  const double rr = scalars[WEFT_CG_RR], rz = scalars[WEFT_CG_NEXT_RZ];
  if (rr - rr != 0) return WEFT_CG_NOT_FINITE;
  if (rr <= scalars[WEFT_CG_TARGET_RR]) return WEFT_CG_CONVERGED;
  if (rz - rz != 0) return WEFT_CG_NOT_FINITE;
  if (scalars[WEFT_CG_ITERATIONS] >= max_iterations) return WEFT_CG_EXHAUSTED;
  return rz > 0 ? WEFT_CG_RUNNING : WEFT_CG_INDEFINITE;
}

// Sets the residual at which to stop: `target`, or `tolerance` times the first if that is larger.
WEFT_KERNEL(weft_cg_aim, int first, double tolerance, double target, double max_iterations, double *scalars) {
  WEFT_FORALL (only, 1) {
    if (first) {
      scalars[WEFT_CG_ITERATIONS] = 0;
      scalars[WEFT_CG_FIRST_RR] = scalars[WEFT_CG_RR];
    }
    scalars[WEFT_CG_TARGET_RR] = fmax(tolerance * tolerance * scalars[WEFT_CG_FIRST_RR], target * target);
    scalars[WEFT_CG_RZ] = scalars[WEFT_CG_NEXT_RZ];
    scalars[WEFT_CG_OUTCOME] = weft_cg_judge(scalars, max_iterations);
  }
}

// Turns the sums into the next step.
WEFT_KERNEL(weft_cg_advance, double max_iterations, double *scalars) {
  WEFT_FORALL (only, 1) {
    const double pq = scalars[WEFT_CG_PQ], rz = scalars[WEFT_CG_RZ];
    scalars[WEFT_CG_ALPHA] = 0;
    if (scalars[WEFT_CG_OUTCOME] != WEFT_CG_RUNNING) continue;
    if (!(pq > 0 && rz > 0 && pq - pq == 0)) {
      scalars[WEFT_CG_OUTCOME] = pq <= 0 || rz <= 0 ? WEFT_CG_INDEFINITE : WEFT_CG_NOT_FINITE;
      continue;
    }
    scalars[WEFT_CG_ITERATIONS] += 1;
    scalars[WEFT_CG_ALPHA] = rz / pq;
    scalars[WEFT_CG_BETA] = scalars[WEFT_CG_NEXT_RZ] / rz;
    scalars[WEFT_CG_RZ] = scalars[WEFT_CG_NEXT_RZ];
    scalars[WEFT_CG_OUTCOME] = weft_cg_judge(scalars, max_iterations);
  }
}

// x += alpha p and p = z + beta p, in one pass.
WEFT_KERNEL(weft_cg_direction, int64_t n, const double *scalars, const double *z, double *p, double *x) {
  const double alpha = scalars[WEFT_CG_ALPHA], beta = scalars[WEFT_CG_BETA];
  if (alpha == 0) return;
  WEFT_FORALL (i, n) {
    const double direction = p[i], solution = x[i], preconditioned = z[i];
    x[i] = solution + alpha * direction;
    p[i] = preconditioned + beta * direction;
  }
}

#endif
