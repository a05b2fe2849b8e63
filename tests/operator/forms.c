// Every result of every one-call operator, against its assembled matrix.
#include "fixture.h"

// The columns are the form, the shape, the cells, the geometry's order, p, the test order, Q, components and traits.
static const problem on_curved_cells[] = {
    {MASS, WEFT_HEXAHEDRON, {3, 1, 3}, 2, 2, 0, 4, 3, PER_POINT | MIRRORED},
    {DIFFUSION, WEFT_HEXAHEDRON, {3, 1, 3}, 2, 2, 0, 4, 2, PER_POINT | MIRRORED | MATRIX},
    {CONVECTION, WEFT_QUADRILATERAL, {3, 3}, 3, 3, 0, 4, 2, PER_POINT | MIRRORED | HOLES},
    {ELASTICITY, WEFT_HEXAHEDRON, {3, 1, 3}, 2, 2, 0, 3, 0, PER_POINT | MIRRORED | HOLES},
    {GRADIENT, WEFT_HEXAHEDRON, {3, 1, 3}, 2, 2, 1, 3, 0, PER_POINT | MIRRORED},
    {DIVERGENCE, WEFT_QUADRILATERAL, {3, 3}, 2, 2, 1, 4, 0, PER_POINT | MIRRORED | TEST_L2},
};

// Each form takes each of these.
static const problem settings[] = {
    {0, WEFT_SEGMENT, {11}, 2, 3, 2, 5, 1, MIRRORED},
    {0, WEFT_SEGMENT, {5}, 3, 2, 0, 3, 3, PER_POINT | TEST_L2 | BLOCKED | HOLES},
    {0, WEFT_QUADRILATERAL, {3, 3}, 3, 3, 4, 5, 1, MIRRORED | SHUFFLED},
    {0, WEFT_QUADRILATERAL, {5, 2}, 2, 3, 3, 4, 5, COLLOCATED | PER_POINT | HOLES},
    {0, WEFT_QUADRILATERAL, {4, 3}, 2, 2, 1, 2, 2, L2 | TEST_L2 | BLOCKED | SUBSET | PER_POINT},
    {0, WEFT_QUADRILATERAL, {2, 2}, 2, 2, 3, 4, 2, UNSYMMETRIC | JACOBIANS | MIRRORED},
    {0, WEFT_HEXAHEDRON, {2, 2, 2}, 3, 2, 1, 4, 1, MIRRORED},
    {0, WEFT_HEXAHEDRON, {2, 1, 1}, 2, 3, 2, 2, 2, BLOCKED | HOLES | PER_POINT},
    {0, WEFT_HEXAHEDRON, {2, 1, 2}, 2, 2, 2, 3, 3, COLLOCATED | JACOBIANS | PER_POINT},
    {0, WEFT_HEXAHEDRON, {1, 3, 1}, 2, 1, 2, 3, 2, ARBITRARY},
    {0, WEFT_TRIANGLE, {3, 2}, 2, 3, 2, 4, 2, DENSE | PER_POINT | HOLES},
    {0, WEFT_TETRAHEDRON, {2, 1, 1}, 2, 2, 1, 3, 1, DENSE | BLOCKED},
    {0, WEFT_PRISM, {1, 2, 2}, 2, 2, 1, 3, 2, DENSE | SUBSET},
    // The library's own rules differ from the reference's, and agree with it where both are exact.
    {0, WEFT_TRIANGLE, {2, 3}, 1, 4, 3, 5, 1, AFFINE},
    {0, WEFT_TETRAHEDRON, {1, 2, 1}, 1, 3, 2, 5, 2, AFFINE},
    {0, WEFT_PRISM, {2, 1, 1}, 1, 2, 2, 4, 1, AFFINE},
};

// Cells of lower dimension than their space, on which elasticity is refused.
static const problem surfaces[] = {
    {0, WEFT_SEGMENT, {7}, 3, 2, 1, 4, 2, SURFACE | PER_POINT},
    {0, WEFT_SEGMENT, {2, 5}, 2, 3, 2, 4, 1, MIRRORED},
    {0, WEFT_QUADRILATERAL, {3, 2}, 3, 2, 2, 4, 2, SURFACE | MIRRORED | JACOBIANS | BLOCKED},
    {0, WEFT_QUADRILATERAL, {2, 3, 1}, 2, 2, 1, 3, 1, FAR_SIDE | PER_POINT},
    {0, WEFT_TRIANGLE, {2, 2}, 2, 2, 1, 3, 1, SURFACE | DENSE},
};

static void check_each_form(weft_context *context, problem p, bool has_elasticity) {
  for (p.form = MASS; p.form <= DIVERGENCE; p.form++)
    if (p.form != ELASTICITY || has_elasticity) check_problem(context, p, EVERYTHING);
  p.form = DIFFUSION;
  p.traits |= MATRIX;
  check_problem(context, p, EVERYTHING);
}

static void run(weft_context *context) {
  for (int k = 0; k < COUNT(on_curved_cells); k++) {
    problem p = on_curved_cells[k];
    p.traits |= COMPILED;
    check_problem(context, p, EVERYTHING);
    p.traits |= BLOCKED;
    check_problem(context, p, EVERYTHING);
  }
  for (int k = 0; k < COUNT(settings); k++) check_each_form(context, settings[k], true);
  for (int k = 0; k < COUNT(surfaces); k++) check_each_form(context, surfaces[k], false);
}

int main(void) {
  tap_each_context(run);
  return tap_done();
}
