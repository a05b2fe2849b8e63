// Applying an operator on a range of its elements.
#include "fixture.h"

#include <math.h>

// NaN wherever the range does not look, as in a halo that has not arrived.
static double *only_reached(const ref_space *space, int64_t first, int64_t end, const double *x) {
  double *const known = filled(space->length, NAN);
  for (int64_t e = first; e < end; e++)
    for (int n = 0; n < space->basis.nodes * space->components; n++) {
      const int64_t entry = ref_entry(space, e, n % space->basis.nodes, n / space->basis.nodes);
      if (entry >= 0) known[entry] = x[entry];
    }
  return known;
}

static void check_ranges(weft_context *context, problem p, bool deterministic) {
  if (!is_wanted(context, p.traits)) return;
  TAP_MUST(weft_context_set_option(context, "deterministic", deterministic ? "1" : "0"));
  const ref_form form = ref_form_create(p);
  weft_operator *const op = make_operator(context, &form);
  const int64_t rows = form.test.length, columns = form.trial.length, elements = form.trial.elements;
  const int64_t cuts[] = {0, 1, 3, 3, elements - 5, elements};
  const double *const x = ref_random(columns, -1, 1);
  double *const sum = filled(rows, NAN), *const whole = filled(rows, NAN);
  for (int i = 0; i + 1 < COUNT(cuts); i++) {
    const int64_t first = cuts[i], count = cuts[i + 1] - first;
    ref_form part = form;
    part.element_list += first;
    part.elements = count;
    const ref_system expected = ref_integrate(1, &part, false);
    double *const y = filled(rows, NAN), *known = only_reached(&form.trial, first, first + count, expected.x);
    check_result(
        weft_operator_apply_range(op, 0, first, count, weft_host_span(known, columns), weft_host_span(y, rows)), rows,
        y, expected.ax, text("%s: %d elements from %d", describe(p), (int)count, (int)first));
    known = only_reached(&form.trial, first, first + count, x);
    TAP_MUST(weft_operator_apply_range(op, i ? WEFT_ADD : 0, first, count, weft_host_span(known, columns),
                                       weft_host_span(sum, rows)));
  }
  check_result(weft_operator_apply(op, 0, weft_host_span(x, columns), weft_host_span(whole, rows)), rows, whole, sum,
               "the ranges add up to the whole");
  end_case();
}

static void check_sum(weft_context *context) {
  const ref_form mass =
      ref_form_create((problem){MASS, WEFT_QUADRILATERAL, {3, 3}, 1, 2, .points = 3, .components = 1});
  const ref_form convection =
      ref_form_create((problem){CONVECTION, WEFT_QUADRILATERAL, {3, 3}, 1, 2, .points = 3, .components = 1});
  weft_operator *const terms[] = {make_operator(context, &mass), make_operator(context, &convection)}, *sum = NULL;
  const int64_t n = mass.trial.length;
  const weft_span x = weft_host_span(ref_random(n, -1, 1), n), y = zeros(n), expected = zeros(n);
  int64_t elements = 0;
  TAP_MUST(weft_operator_create_sum(2, terms, &sum));
  TAP_MUST(weft_operator_get_elements(keep(sum), &elements));
  tap_ok(elements == 18, "a sum has the elements of all its terms");
  TAP_MUST(weft_operator_apply_range(terms[0], WEFT_TRANSPOSE, 7, 2, x, expected));
  TAP_MUST(weft_operator_apply_range(terms[1], WEFT_TRANSPOSE | WEFT_ADD, 0, 4, x, expected));
  check_result(weft_operator_apply_range(sum, WEFT_TRANSPOSE, 7, 6, x, y), n, y.data, expected.data,
               "a range may span two terms");
  tap_fails(weft_operator_apply_range(sum, 0, 7, 12, x, y), WEFT_ERROR_ARGUMENT, "not all among the operator's 18",
            "a range past the end");
  tap_fails(weft_operator_apply_range(sum, 0, -1, 2, x, y), WEFT_ERROR_ARGUMENT, "not all among", "a negative start");
  tap_fails(weft_operator_apply(sum, WEFT_RANGE, x, y), WEFT_ERROR_ARGUMENT, "flags", "WEFT_RANGE in a whole apply");
  end_case();
}

// A batch's lanes past the last element must end up like it, since an export writes them all.
static void check_point_data(weft_context *context) {
  enum { ELEMENTS = 11, POINTS = 3, VALUES = ELEMENTS * POINTS };
  const ref_basis tables = ref_basis_create(WEFT_SEGMENT, 2, POINTS, COLLOCATED);
  weft_basis *const basis = make_basis(context, &tables);
  weft_restriction *nodes = NULL;
  weft_function *copy = NULL;
  weft_point_data *data = NULL;
  weft_operator *op = NULL;
  TAP_MUST(weft_restriction_create_strided(context, ELEMENTS, POINTS, 1, 1, VALUES, POINTS, VALUES, &nodes));
  TAP_MUST(weft_function_create_identity(context, &copy));
  TAP_MUST(weft_point_data_create(basis, ELEMENTS, 1, &data));
  TAP_MUST(weft_operator_create(keep(copy), &op));
  TAP_MUST(weft_operator_add_input(keep(op), "u", keep(nodes), basis, WEFT_VALUE));
  TAP_MUST(weft_operator_add_output_data(op, "stored", keep(data)));
  const weft_span x = weft_host_span(ref_random(VALUES, 1, 2), VALUES), stored = zeros(VALUES);
  double *const expected = filled(VALUES, 0);
  for (int first = 0, end = 9; first < ELEMENTS; first = end, end = ELEMENTS) {
    for (int i = first * POINTS; i < end * POINTS; i++) expected[i] = ((const double *)x.data)[i];
    TAP_MUST(weft_operator_apply_range(op, first ? WEFT_ADD : 0, first, end - first, x, (weft_span){0}));
    check_result(weft_point_data_export(data, WEFT_BY_ELEMENT, stored), VALUES, stored.data, expected,
                 text("point data up to element %d", end));
  }
  end_case();
}

static void check_all(weft_context *context) {
  ref_seed(5);
  check_ranges(context,
               (problem){DIFFUSION, WEFT_HEXAHEDRON, {3, 3, 3}, 1, 2, .points = 4, .components = 2, .traits = COMPILED},
               false);
  check_ranges(
      context,
      (problem){MASS, WEFT_QUADRILATERAL, {9, 9}, 1, 1, .points = 2, .components = 1, .traits = COMPILED | RECOMPUTED},
      true);
  check_ranges(
      context,
      (problem){
          DIFFUSION, WEFT_TETRAHEDRON, {2, 2, 1}, 1, 3, .points = 4, .components = 1, .traits = AFFINE | COMPILED},
      true);
  check_ranges(context, (problem){GRADIENT, WEFT_QUADRILATERAL, {4, 5}, 2, 2, 1, 3, .traits = TEST_L2}, false);
  check_point_data(context);
  if (is_fallback(context)) check_sum(context);
}

int main(void) {
  tap_each_context(check_all);
  return tap_done();
}
