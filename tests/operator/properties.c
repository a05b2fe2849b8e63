// Random operators. Each is drawn from its seed alone, and WEFT_TEST_SEED=N runs just that one.
#include "composite.h"

#include <math.h>
#include <stdlib.h>

static int maybe(int trait) { return ref_random_integer(0, 3) == 0 ? trait : 0; }

static recipe draw_recipe(int seed) {
  static const weft_shape shapes[] = {WEFT_HEXAHEDRON, WEFT_QUADRILATERAL, WEFT_SEGMENT,     WEFT_HEXAHEDRON,
                                      WEFT_TRIANGLE,   WEFT_QUADRILATERAL, WEFT_TETRAHEDRON, WEFT_PRISM};
  ref_seed((uint64_t)seed);
  recipe r = {.shape = shapes[seed % COUNT(shapes)]};
  const int dimension = ref_dimension(r.shape);
  const bool is_tensor = ref_simplex_dimension(r.shape) == 1;
  const int highest = is_tensor ? 12 - 2 * dimension : 4;
  for (int d = 0; d < dimension; d++) r.cells[d] = ref_random_integer(1, dimension == 1 ? 80 : 15 - 4 * dimension);
  r.points = ref_random_integer(1, highest + 1);
  r.traits = maybe(SHUFFLED);
  r.traits |= is_tensor ? maybe(r.points > 1 ? COLLOCATED : 0) : DENSE;
  const int spaces = ref_random_integer(1, 2);
  r.name = text("seed %d: %dD, Q=%d%s", seed, dimension, r.points, ref_describe_traits(r.traits));
  for (int s = 0; s < spaces; s++) {
    const int options[] = {L2, BLOCKED, HOLES, is_tensor ? UNSYMMETRIC : 0};
    for (int k = 0; k < COUNT(options); k++) r.spaces[s].traits |= maybe(options[k]);
    r.spaces[s].order = ref_random_integer(r.spaces[s].traits & L2 && is_tensor ? 0 : 1, highest);
    r.spaces[s].components = ref_random_integer(1, 4);
    r.name = text("%s; p=%d, %d components%s", r.name, r.spaces[s].order, r.spaces[s].components,
                  ref_describe_traits(r.spaces[s].traits));
  }
  const int inputs = ref_random_integer(1, 2);
  const int outputs = ref_random_integer(1, 2);
  for (int i = 0; i < inputs + outputs; i++) {
    field *const f = i < inputs ? &r.in[i] : &r.out[i - inputs];
    f->kind = (field_kind)ref_random_integer(VALUES, GRADIENTS);
    f->space = ref_random_integer(0, spaces - 1);
  }
  r.in[inputs].kind = (field_kind)ref_random_integer(BOUND_VALUES, DATA);
  return r;
}

static void check_seed(weft_context *context, int seed) {
  const recipe r = draw_recipe(seed);
  composite *const c = make_composite(context, &r);
  const double *const x = ref_random(c->length, -1, 1);
  double *const y = filled(c->length, NAN);
  const weft_status status = weft_operator_apply(c->op, 0, weft_host_span(x, c->length), weft_host_span(y, c->length));
  check_result(status, c->length, y, composite_by_reference(c, x).y, text("%s: fused equals the reference", r.name));
  if (status == WEFT_OK) {
    check_result(status, c->length, y, composite_unfused(c, x).y, text("%s: fused equals unfused", r.name));
    check_adjoint(c->op, r.name);
  }
  end_case();
}

static void run(weft_context *context) {
  const char *const chosen = getenv("WEFT_TEST_SEED");
  const int first = chosen ? abs((int)strtol(chosen, NULL, 10)) : 0;
  const int count = (is_fallback(context) ? 200 : 3) * (tap_full() ? 10 : 1);
  for (int k = 0; k < (chosen ? 1 : count); k++) check_seed(context, first + k);
}

int main(void) {
  tap_each_context(run);
  return tap_done();
}
