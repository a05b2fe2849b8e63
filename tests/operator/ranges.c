// Mass, diffusion and the gradient at the ends of their ranges.
#include "fixture.h"

// The columns are the form, the shape, the cells, the geometry's order, p, the test order, Q, components and traits.
static const problem cases[] = {
    // The lowest orders
    {MASS, WEFT_SEGMENT, {1}, 1, 0, 0, 1, 1, L2 | ONE},
    {MASS, WEFT_HEXAHEDRON, {3, 2, 3}, 2, 0, 0, 2, 2, L2 | PER_POINT},
    {DIFFUSION, WEFT_QUADRILATERAL, {3, 2}, 2, 0, 0, 2, 1, L2},
    {DIFFUSION, WEFT_HEXAHEDRON, {5, 3, 3}, 1, 1, 0, 1, 1, ONE | MIRRORED},
    {GRADIENT, WEFT_QUADRILATERAL, {7, 5}, 2, 1, 0, 2, 0, TEST_L2 | ONE | COMPILED},
    {GRADIENT, WEFT_HEXAHEDRON, {2, 3, 2}, 1, 1, 0, 1, 0, TEST_L2 | PER_POINT},
    // The highest
    {MASS, WEFT_SEGMENT, {9}, 5, 16, 0, 18, 1, PER_POINT},
    {DIFFUSION, WEFT_SEGMENT, {9}, 5, 16, 0, 18, 2, MIRRORED | COMPILED},
    {GRADIENT, WEFT_SEGMENT, {9}, 5, 16, 15, 17, 0, TEST_L2},
    {MASS, WEFT_QUADRILATERAL, {2, 2}, 5, 16, 0, 17, 2, L2},
    {DIFFUSION, WEFT_QUADRILATERAL, {2, 2}, 16, 16, 0, 17, 1, COLLOCATED | PER_POINT},
    {GRADIENT, WEFT_QUADRILATERAL, {2, 1}, 3, 12, 16, 18, 0, MIRRORED | PER_POINT},
    {DIFFUSION, WEFT_HEXAHEDRON, {1, 1, 1}, 3, 16, 0, 18, 1, PER_POINT | COMPILED},
    {GRADIENT, WEFT_HEXAHEDRON, {1, 1, 1}, 2, 16, 3, 9, 0, 0},
    // Fewer points than nodes, and many more
    {MASS, WEFT_HEXAHEDRON, {2, 2, 1}, 4, 5, 0, 2, 1, MIRRORED},
    {DIFFUSION, WEFT_HEXAHEDRON, {2, 2, 1}, 3, 4, 0, 3, 1, HOLES | COMPILED},
    {DIFFUSION, WEFT_QUADRILATERAL, {3, 3}, 2, 6, 0, 1, 1, PER_POINT},
    {GRADIENT, WEFT_HEXAHEDRON, {2, 1, 1}, 2, 2, 5, 4, 0, HOLES | BLOCKED},
    {GRADIENT, WEFT_QUADRILATERAL, {3, 1}, 2, 5, 1, 3, 0, TEST_L2},
    {DIFFUSION, WEFT_HEXAHEDRON, {2, 1, 1}, 2, 1, 0, 12, 1, 0},
    {MASS, WEFT_QUADRILATERAL, {2, 2}, 2, 2, 0, 33, 1, PER_POINT | COMPILED},
    // Many components
    {MASS, WEFT_QUADRILATERAL, {3, 3}, 2, 2, 0, 3, 8, BLOCKED},
    {DIFFUSION, WEFT_HEXAHEDRON, {2, 2, 1}, 2, 3, 0, 4, 7, COLLOCATED | MIRRORED | COMPILED},
};

static void run(weft_context *context) {
  for (int k = 0; k < COUNT(cases); k++) check_problem(context, cases[k], APPLY | TRANSPOSE | DIAGONAL);
  // Each way in which the last batch of elements can be filled. The kernels are the same for all.
  for (int elements = 1; elements <= 70; elements++)
    check_problem(context,
                  (problem){GRADIENT, WEFT_QUADRILATERAL, {elements, 1}, 2, 1, 0, 2, 0, TEST_L2 | ONE | COMPILED},
                  APPLY);
}

int main(void) {
  tap_each_context(run);
  return tap_done();
}
