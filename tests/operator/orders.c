// Each order has kernels of its own, so one can be wrong while its neighbours are right.
#include "fixture.h"

static void sweep_mass(weft_context *context) {
  for (int order = 1; order <= 9; order++)
    for (int points = order; points <= order + 3; points++)
      check_problem(context, (problem){MASS, WEFT_HEXAHEDRON, {2, 2, 2}, 1, order, 0, points, 1, STORED}, APPLY);
}

// check_problem insists on the fused path up to order 8, which is the hardest to fit on a GPU.
static void sweep_forms(weft_context *context, weft_shape shape) {
  const int layers = shape == WEFT_HEXAHEDRON;
  for (form_kind form = MASS; form <= DIVERGENCE; form++)
    for (int order = 1; order <= 8; order++) {
      const int traits = order == 8 && layers ? COMPILED : 0;
      const problem p = {form, shape, {2, 1, layers}, 2, order, order, order + 2, 1, traits | MIRRORED};
      check_problem(context, p, is_wanted(context, 0) ? APPLY | TRANSPOSE | DIAGONAL : APPLY);
    }
}

static void sweep_collocated(weft_context *context) {
  for (int order = 1; order <= 8; order++)
    check_problem(context, (problem){DIFFUSION, WEFT_HEXAHEDRON, {2, 1, 1}, 2, order, 0, order + 1, 1, COLLOCATED},
                  APPLY | DIAGONAL);
}

// From order 5 on, a GPU compresses the offsets of hexahedra if every line of nodes allows it.
static void sweep_numberings(weft_context *context) {
  const int numberings[] = {0, BLOCKED, MIRRORED, HOLES, UNEVEN};
  for (int n = 0; n < COUNT(numberings); n++)
    check_problem(context, (problem){MASS, WEFT_HEXAHEDRON, {3, 1, 2}, 2, 6, 0, 7, 2, numberings[n] | COMPILED}, APPLY);
}

static void run(weft_context *context) {
  sweep_numberings(context);
  sweep_mass(context);
  sweep_forms(context, WEFT_QUADRILATERAL);
  sweep_forms(context, WEFT_HEXAHEDRON);
  sweep_collocated(context);
}

int main(void) {
  tap_each_context(run);
  return tap_done();
}
