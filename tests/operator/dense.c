// The size of a dense basis decides how threads share its elements, and how its nodes and points are padded.
#include "fixture.h"

// Each mesh has more elements than a GPU's block, and ends within a warp.
static const struct {
  problem p;
  int checks;
} variants[] = {
    // One thread an element, with all points at once and with one at a time
    {{DIFFUSION, WEFT_TETRAHEDRON, {3, 2, 2}, 1, 1, 0, 2, 1, DENSE | COMPILED}, APPLY | DIAGONAL},
    {{ELASTICITY, WEFT_TETRAHEDRON, {3, 2, 2}, 1, 1, 0, 2, 1, DENSE | COMPILED}, APPLY},
    // Tiles: padded nodes and points, components in separate blocks, and holes
    {{DIFFUSION, WEFT_TETRAHEDRON, {3, 2, 2}, 2, 4, 0, 5, 2, HOLES | PER_POINT | DENSE | COMPILED}, APPLY | DIAGONAL},
    // Tiles with different bases on the two sides
    {{GRADIENT, WEFT_TRIANGLE, {7, 5}, 2, 4, 3, 5, 1, DENSE | COMPILED}, APPLY | TRANSPOSE},
    // Tiles with long blocks of points
    {{MASS, WEFT_TETRAHEDRON, {3, 2, 2}, 1, 2, 0, 6, 1, DENSE | COMPILED}, APPLY},
    // Too many nodal values for a tile
    {{ELASTICITY, WEFT_PRISM, {1, 1, 1}, 1, 7, 0, 2, 1, DENSE | COMPILED}, APPLY},
};

static void sweep(weft_context *context, weft_shape shape) {
  for (form_kind form = MASS; form <= DIVERGENCE; form++)
    for (int order = 1; order <= (form <= DIFFUSION ? 6 : 3); order++)
      check_problem(context,
                    (problem){form, shape, {2, 1, shape != WEFT_TRIANGLE}, 2, order, order, order + 1, 1, DENSE},
                    APPLY | TRANSPOSE | DIAGONAL);
}

static void run(weft_context *context) {
  for (int v = 0; v < COUNT(variants); v++) check_problem(context, variants[v].p, variants[v].checks);
  sweep(context, WEFT_TRIANGLE);
  sweep(context, WEFT_TETRAHEDRON);
  sweep(context, WEFT_PRISM);
}

int main(void) {
  tap_each_context(run);
  return tap_done();
}
