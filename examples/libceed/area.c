// The area of a torus, by a program that knows only libCEED. Its argument is the back end, such as /cpu/self/weft.
#include <area.h>
#include <ceed.h>
#include <stdio.h>

enum { CELLS = 8, ORDER = 6, SIDE = CELLS * ORDER, NODES = SIDE * SIDE, P = ORDER + 1, Q = ORDER + 2 };

static CeedInt offsets[CELLS * CELLS][P * P];
static CeedScalar coordinates[3][NODES];

// The radii are 2 and 1, so the area is 8 pi^2.
static void make_mesh(void) {
  CeedScalar lobatto[P], angle[SIDE];
  CeedLobattoQuadrature(P, lobatto, NULL);
  for (int cell = 0; cell < CELLS; cell++)
    for (int i = 0; i < ORDER; i++) angle[cell * ORDER + i] = (2 * cell + 1 + lobatto[i]) * acos(-1) / CELLS;
  for (int n = 0; n < NODES; n++) {
    const CeedScalar around = angle[n % SIDE], across = angle[n / SIDE];
    coordinates[0][n] = (2 + cos(across)) * cos(around);
    coordinates[1][n] = (2 + cos(across)) * sin(around);
    coordinates[2][n] = sin(across);
  }
  for (int e = 0; e < CELLS * CELLS; e++)
    for (int n = 0; n < P * P; n++)
      offsets[e][n] = (e % CELLS * ORDER + n % P) % SIDE + (e / CELLS * ORDER + n / P) % SIDE * SIDE;
}

int main(int argc, char **argv) {
  Ceed ceed;
  CeedElemRestriction vectors, scalars;
  CeedBasis vector_basis, scalar_basis;
  CeedQFunction function;
  CeedOperator op;
  CeedVector x, shares;
  make_mesh();
  CeedInit(argc > 1 ? argv[1] : "/cpu/self", &ceed);
  CeedElemRestrictionCreate(ceed, CELLS * CELLS, P * P, 3, NODES, 3 * NODES, CEED_MEM_HOST, CEED_USE_POINTER,
                            offsets[0], &vectors);
  CeedElemRestrictionCreate(ceed, CELLS * CELLS, P * P, 1, 1, NODES, CEED_MEM_HOST, CEED_USE_POINTER, offsets[0],
                            &scalars);
  CeedBasisCreateTensorH1Lagrange(ceed, 2, 3, P, Q, CEED_GAUSS, &vector_basis);
  CeedBasisCreateTensorH1Lagrange(ceed, 2, 1, P, Q, CEED_GAUSS, &scalar_basis);

  CeedQFunctionCreateInterior(ceed, 1, measure, measure_loc, &function);
  CeedQFunctionAddInput(function, "tangents", 6, CEED_EVAL_GRAD);
  CeedQFunctionAddInput(function, "weight", 1, CEED_EVAL_WEIGHT);
  CeedQFunctionAddOutput(function, "share", 1, CEED_EVAL_INTERP);
  CeedOperatorCreate(ceed, function, CEED_QFUNCTION_NONE, CEED_QFUNCTION_NONE, &op);
  CeedOperatorSetField(op, "tangents", vectors, vector_basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(op, "weight", CEED_ELEMRESTRICTION_NONE, scalar_basis, CEED_VECTOR_NONE);
  CeedOperatorSetField(op, "share", scalars, scalar_basis, CEED_VECTOR_ACTIVE);

  CeedVectorCreate(ceed, 3 * NODES, &x);
  CeedVectorCreate(ceed, NODES, &shares);
  CeedVectorSetArray(x, CEED_MEM_HOST, CEED_USE_POINTER, coordinates[0]);
  CeedOperatorApply(op, x, shares, CEED_REQUEST_IMMEDIATE);

  const CeedScalar *share;
  CeedScalar area = 0;
  CeedVectorGetArrayRead(shares, CEED_MEM_HOST, &share);
  for (int n = 0; n < NODES; n++) area += share[n];
  CeedVectorRestoreArrayRead(shares, &share);
  printf("%.8f\n", area);

  CeedVectorDestroy(&x);
  CeedVectorDestroy(&shares);
  CeedOperatorDestroy(&op);
  CeedQFunctionDestroy(&function);
  CeedBasisDestroy(&vector_basis);
  CeedBasisDestroy(&scalar_basis);
  CeedElemRestrictionDestroy(&vectors);
  CeedElemRestrictionDestroy(&scalars);
  return CeedDestroy(&ceed);
}
