// The steps of conjugate gradients. Once a solve has an outcome they change nothing, however many more are queued.
#ifndef WEFT_KERNELS_ALGEBRA_CG_H
#define WEFT_KERNELS_ALGEBRA_CG_H

#include "kernels/algebra/krylov.h"

// With r the residual, z the preconditioned residual, p the direction and q = A p. The square is the next r . z.
enum {
  WEFT_CG_PQ = WEFT_KRYLOV_SCALARS,
  WEFT_CG_RZ,
  WEFT_CG_QZ,
  WEFT_CG_ALPHA, // 0 when there is no step to take
  WEFT_CG_BETA,
  WEFT_CG_SCALARS
};

// r -= alpha q, with r.z and r.r. With `jacobi` the vector holds z = w r instead of r, which saves the next kernel from
// reading the weights. Without q, at the start, it only takes the sums.
WEFT_KERNEL(weft_cg_residual, int64_t n, int jacobi, const double *weights, const double *q, double *residual,
            double *scalars) {
  if (q && (scalars[WEFT_KRYLOV_OUTCOME] != WEFT_RUNNING || !(scalars[WEFT_CG_PQ] > 0))) return;
  const double alpha = q ? scalars[WEFT_CG_RZ] / scalars[WEFT_CG_PQ] : 0;
  WEFT_REDUCE (i, n, sums, 2, scalars + WEFT_KRYLOV_SQUARE) {
    const double w = weights ? weights[i] : 1, scale = jacobi ? w : 1;
    const double updated = residual[i] - alpha * scale * (q ? q[i] : 0);
    const double z = w != 0 ? updated : 0, r = z / (w != 0 ? scale : 1);
    residual[i] = z;
    sums[0] += r * z;
    sums[1] += r * r;
  }
}

// r . z and q . z in one pass, for the flexible form.
WEFT_KERNEL(weft_cg_products, int64_t n, const double *z, const double *r, const double *q, double *scalars) {
  WEFT_REDUCE (i, n, sums, 2, scalars + WEFT_CG_RZ) {
    sums[0] += r[i] * z[i];
    sums[1] += q[i] * z[i];
  }
}

// The flexible form's x += owed p and p = z + beta p, in one pass. At a restart `old` is z in place of p.
WEFT_KERNEL(weft_cg_turn, int64_t n, int restart, double owed, const double *scalars, const double *z,
            const double *old, double *p, double *x) {
  const double beta = restart ? 0 : -scalars[WEFT_CG_QZ] / scalars[WEFT_CG_PQ];
  WEFT_FORALL (i, n) {
    const double direction = old[i], preconditioned = z[i];
    if (owed != 0) x[i] += owed * direction;
    p[i] = preconditioned + beta * direction;
  }
}

// Turns the sums into the next step.
WEFT_KERNEL(weft_cg_advance, double max_iterations, double *scalars) {
  WEFT_FORALL (only, 1) {
    const double pq = scalars[WEFT_CG_PQ], rz = scalars[WEFT_CG_RZ];
    scalars[WEFT_CG_ALPHA] = 0;
    if (!weft_krylov_accepts(scalars, pq) || !weft_krylov_accepts(scalars, rz)) continue;
    scalars[WEFT_KRYLOV_ITERATIONS] += 1;
    scalars[WEFT_CG_ALPHA] = rz / pq;
    scalars[WEFT_CG_BETA] = scalars[WEFT_KRYLOV_SQUARE] / rz;
    scalars[WEFT_CG_RZ] = scalars[WEFT_KRYLOV_SQUARE];
    scalars[WEFT_KRYLOV_OUTCOME] = weft_krylov_judge(scalars, max_iterations);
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
