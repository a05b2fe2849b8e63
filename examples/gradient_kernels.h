// The weak gradient (grad u, v) on hexahedra, partially assembled, with P nodes and Q >= P points a direction.
// `weft bench --problem grad-kernel` times it.
#include <weft/forall.h>

// D = w adj(J), for trilinear cells. b and g are the tables of the two linear functions.
WEFT_KERNEL(gradient_setup, WEFT_CONSTANT(Q), int64_t ne, int64_t nv, const double *w, const double *b, const double *g,
            const int32_t *map, const double *x, double *op) {
  WEFT_RESHAPE(const double, B, b, 2, Q);
  WEFT_RESHAPE(const double, G, g, 2, Q);
  WEFT_RESHAPE(const int32_t, M, map, 2, 2, 2, ne);
  WEFT_RESHAPE(const double, X, x, nv, 3);
  WEFT_RESHAPE_LANES(double, D, op, Q, Q, Q, 3, 3, ne);
  WEFT_FORALL (e, ne)
    WEFT_FOREACH_3D (qx, qy, qz, Q, Q, Q) {
      double J[3][3] = {{0}};
      WEFT_FOR (dz, 2)
        WEFT_FOR (dy, 2)
          WEFT_FOR (dx, 2)
            WEFT_FOR (c, 3) {
              const double corner = WEFT_AT(X, WEFT_AT(M, dx, dy, dz, e), c);
              J[c][0] += corner * WEFT_AT(G, dx, qx) * WEFT_AT(B, dy, qy) * WEFT_AT(B, dz, qz);
              J[c][1] += corner * WEFT_AT(B, dx, qx) * WEFT_AT(G, dy, qy) * WEFT_AT(B, dz, qz);
              J[c][2] += corner * WEFT_AT(B, dx, qx) * WEFT_AT(B, dy, qy) * WEFT_AT(G, dz, qz);
            }
      WEFT_FOR (c, 3)
        WEFT_FOR (a, 3) {
          const int c1 = (c + 1) % 3, c2 = (c + 2) % 3, a1 = (a + 1) % 3, a2 = (a + 2) % 3;
          WEFT_AT(D, qx, qy, qz, a, c, e) = w[qx] * w[qy] * w[qz] * (J[c1][a1] * J[c2][a2] - J[c1][a2] * J[c2][a1]);
        }
    }
}

WEFT_INLINE weft_real dot(int n, const double *row, const weft_real *line) {
  weft_real sum = row[0] * line[0];
  WEFT_FOR (i, n - 1) sum += row[i + 1] * line[i + 1];
  return sum;
}

// y += the integrals of grad x against each test function. A thread owns a line of S, and so sweeps it in place.
WEFT_KERNEL(gradient_apply, WEFT_CONSTANT(P), WEFT_CONSTANT(Q), int64_t ne, int64_t n, const double *b, const double *g,
            const double *bt, const int32_t *map, const double *op, const double *x, double *y) {
  WEFT_RESHAPE(const double, B, b, P, Q);
  WEFT_RESHAPE(const double, G, g, P, Q);
  WEFT_RESHAPE(const double, Bt, bt, Q, P);
  WEFT_RESHAPE(const int32_t, M, map, P, P, P, ne);
  WEFT_RESHAPE_LANES(const double, D, op, Q, Q, Q, 3, 3, ne);
  WEFT_RESHAPE(double, Y, y, n, 3);
  WEFT_FORALL_LANES (e, ne) {
    WEFT_SCRATCH(weft_real, S, Q | 1, Q, Q, 3); // an odd extent spreads a GPU's threads over the banks
    weft_real u[Q], v[Q], du[3][Q];
    WEFT_FOREACH_3D (dx, dy, dz, P, P, P) WEFT_AT(S, dx, dy, dz, 0) = WEFT_GATHER(e, x[WEFT_AT(M, dx, dy, dz, e)]);
    WEFT_SYNC();
    WEFT_FOREACH_2D (dy, dz, P, P) {
      WEFT_FOR (dx, P) u[dx] = WEFT_AT(S, dx, dy, dz, 0);
      WEFT_FOR (qx, Q) WEFT_AT(S, qx, dy, dz, 0) = dot(P, &WEFT_AT(G, 0, qx), u);
      WEFT_FOR (qx, Q) WEFT_AT(S, qx, dy, dz, 1) = dot(P, &WEFT_AT(B, 0, qx), u);
    }
    WEFT_SYNC();
    WEFT_FOREACH_2D (qx, dz, Q, P) {
      WEFT_FOR (dy, P) u[dy] = WEFT_AT(S, qx, dy, dz, 0), v[dy] = WEFT_AT(S, qx, dy, dz, 1);
      WEFT_FOR (qy, Q) {
        WEFT_AT(S, qx, qy, dz, 0) = dot(P, &WEFT_AT(B, 0, qy), u);
        WEFT_AT(S, qx, qy, dz, 1) = dot(P, &WEFT_AT(G, 0, qy), v);
        WEFT_AT(S, qx, qy, dz, 2) = dot(P, &WEFT_AT(B, 0, qy), v);
      }
    }
    WEFT_SYNC();
    WEFT_FOREACH_2D (qx, qy, Q, Q) {
      WEFT_FOR (a, 3) {
        WEFT_FOR (dz, P) u[dz] = WEFT_AT(S, qx, qy, dz, a);
        WEFT_FOR (qz, Q) du[a][qz] = dot(P, a == 2 ? &WEFT_AT(G, 0, qz) : &WEFT_AT(B, 0, qz), u);
      }
      WEFT_FOR (c, 3) {
        WEFT_FOR (qz, Q)
          v[qz] = WEFT_LOAD(e, D, qx, qy, qz, 0, c) * du[0][qz] + WEFT_LOAD(e, D, qx, qy, qz, 1, c) * du[1][qz] +
                  WEFT_LOAD(e, D, qx, qy, qz, 2, c) * du[2][qz];
        WEFT_FOR (dz, P) WEFT_AT(S, qx, qy, dz, c) = dot(Q, &WEFT_AT(Bt, 0, dz), v);
      }
    }
    WEFT_SYNC();
    WEFT_FOREACH_2D (qx, dz, Q, P)
      WEFT_FOR (c, 3) {
        WEFT_FOR (qy, Q) u[qy] = WEFT_AT(S, qx, qy, dz, c);
        WEFT_FOR (dy, P) WEFT_AT(S, qx, dy, dz, c) = dot(Q, &WEFT_AT(Bt, 0, dy), u);
      }
    WEFT_SYNC();
    WEFT_FOREACH_2D (dy, dz, P, P)
      WEFT_FOR (c, 3) {
        WEFT_FOR (qx, Q) u[qx] = WEFT_AT(S, qx, dy, dz, c);
        WEFT_FOR (dx, P) WEFT_AT(S, dx, dy, dz, c) = dot(Q, &WEFT_AT(Bt, 0, dx), u);
      }
    WEFT_SYNC();
    WEFT_FOREACH_3D (dx, dy, dz, P, P, P)
      WEFT_FOR (c, 3) WEFT_SCATTER_ADD(e, WEFT_AT(Y, WEFT_AT(M, dx, dy, dz, e), c), WEFT_AT(S, dx, dy, dz, c));
  }
}
