// Thousands of elements that share nodes, summed by several threads.
#include "fixture.h"

#include <math.h>
#include <string.h>

enum { RESULTS = 4 };
static const char *const result_names[RESULTS] = {"apply", "transpose", "diagonal", "restriction transpose"};

typedef struct {
  double *of[RESULTS];
} results;

static results compute(weft_operator *op, weft_restriction *restriction, const ref_system *system, weft_span nodal) {
  const int64_t n = system->rows;
  results r;
  for (int k = 0; k < RESULTS; k++) r.of[k] = filled(n, NAN);
  TAP_MUST(weft_operator_apply(op, 0, weft_host_span(system->x, n), weft_host_span(r.of[0], n)));
  TAP_MUST(weft_operator_apply(op, WEFT_TRANSPOSE, weft_host_span(system->v, n), weft_host_span(r.of[1], n)));
  TAP_MUST(weft_operator_diagonal(op, weft_host_span(r.of[2], n)));
  TAP_MUST(weft_restriction_apply(restriction, WEFT_TRANSPOSE, WEFT_BY_COMPONENT, nodal, weft_host_span(r.of[3], n)));
  return r;
}

static bool have_same_bits(int64_t n, const results *a, const results *b) {
  bool same = true;
  for (int k = 0; k < RESULTS; k++) same &= memcmp((const void *)a->of[k], b->of[k], (size_t)n * sizeof(double)) == 0;
  return same;
}

static void check_threads(weft_context *context, int traits, bool deterministic) {
  static const char *const threads[] = {"1", "2", "5"};
  const ref_form form =
      ref_form_create((problem){DIFFUSION, WEFT_HEXAHEDRON, {17, 15, 13}, 1, 2, 0, 3, 1, MATRIX | traits});
  const ref_system system = ref_integrate(1, &form, false);
  const int64_t count = form.elements * form.trial.basis.nodes;
  const weft_span nodal = weft_host_span(ref_random(count, -1, 1), count);
  const results expected = {{system.ax, system.atv, system.diagonal, filled(system.rows, 0)}};
  ref_scatter_add(&form.trial, nodal.data, expected.of[3]);

  // These exist before the options change, and must follow them.
  TAP_MUST(weft_context_set_option(context, "deterministic", "0"));
  TAP_MUST(weft_context_set_option(context, "threads", "1"));
  weft_operator *const op = make_operator(context, &form);
  weft_restriction *const restriction = make_restriction(context, &form.trial);
  compute(op, restriction, &system, nodal);
  TAP_MUST(weft_context_set_option(context, "deterministic", deterministic ? "1" : "0"));
  const results first = compute(op, restriction, &system, nodal);
  for (int t = 0; t < COUNT(threads); t++) {
    TAP_MUST(weft_context_set_option(context, "threads", threads[t]));
    const char *const name =
        text("%s threads%s%s", threads[t], deterministic ? ", deterministic" : "", ref_describe_traits(traits));
    const results old = compute(op, restriction, &system, nodal);
    const results fresh =
        compute(make_operator(context, &form), make_restriction(context, &form.trial), &system, nodal);
    for (int k = 0; k < RESULTS; k++) {
      check_result(WEFT_OK, system.rows, fresh.of[k], expected.of[k], text("%s: %s", name, result_names[k]));
      check_result(WEFT_OK, system.rows, old.of[k], expected.of[k],
                   text("%s: %s, set up with 1", name, result_names[k]));
    }
    if (!deterministic) continue;
    tap_ok(have_same_bits(system.rows, &old, &first), "%s: another run gives the same bits", name);
    tap_ok(have_same_bits(system.rows, &fresh, &first), "%s: another set-up gives the same bits", name);
  }
  end_case();
}

static void run(weft_context *context) {
  check_threads(context, 0, false);
  check_threads(context, SHUFFLED | HOLES, false);
  check_threads(context, 0, true);
  check_threads(context, SHUFFLED | HOLES, true);
}

int main(void) {
  tap_each_context(run);
  return tap_done();
}
