// Faults that users of similar libraries have met. The sweep over orders is in orders.c, fewer points than nodes in
// basis.c, and the operator past 2^31 values in huge.c.
#include "fixture.h"
#include "pointwise.h"

#include <math.h>
#include <string.h>

// 1 . A 1, into an output full of NaN
static double total(weft_operator *op) {
  int64_t n = 0;
  TAP_MUST(weft_operator_get_sizes(op, &n, NULL));
  const double *const ones = filled(n, 1);
  double *const y = filled(n, NAN);
  TAP_MUST(weft_operator_apply(op, 0, weft_host_span(ones, n), weft_host_span(y, n)));
  return ref_dot(n, ones, y);
}

static weft_operator *make_sum(weft_operator *first, weft_operator *second) {
  weft_operator *sum = NULL;
  TAP_MUST(weft_operator_create_sum(2, (weft_operator *[]){first, second}, &sum));
  return keep(sum);
}

static void check_one_size(weft_context *context) {
  const problem p = {MASS, WEFT_HEXAHEDRON, {2, 2, 2}, 1, 5, 0, 7, 1, UNIT | ONE | COMPILED};
  check_problem(context, p, APPLY);
  const ref_form form = ref_form_create(p);
  tap_near(total(make_operator(context, &form)), 1, TOLERANCE, "at P=6, Q=7 the mass matrix sums to the volume");
  end_case();
}

static void check_rectangular_transposes(weft_context *context) {
  static const problem cases[] = {
      {GRADIENT, WEFT_QUADRILATERAL, {3, 2}, 1, 3, 2, 4, 0, COMPILED},
      {DIVERGENCE, WEFT_QUADRILATERAL, {3, 2}, 1, 3, 2, 4, 0, 0},
      {GRADIENT, WEFT_HEXAHEDRON, {2, 2, 2}, 1, 3, 2, 4, 0, 0},
      {DIVERGENCE, WEFT_HEXAHEDRON, {2, 2, 2}, 1, 3, 2, 4, 0, COMPILED},
  };
  for (int k = 0; k < COUNT(cases); k++) {
    if (!is_wanted(context, cases[k].traits)) continue;
    const ref_form form = ref_form_create(cases[k]);
    check_adjoint(make_operator(context, &form), describe(cases[k]));
    check_problem(context, cases[k], APPLY | TRANSPOSE);
  }
}

static const problem square_mass = {MASS, WEFT_QUADRILATERAL, {2, 2}, 1, 2, 0, 3, 1, ONE};

static void check_sums(weft_context *context) {
  const problem convection = {CONVECTION, WEFT_QUADRILATERAL, {2, 2}, 1, 2, 0, 3, 1, 0};
  const ref_form forms[] = {ref_form_create(square_mass), ref_form_create(convection), ref_form_create(square_mass)};
  weft_operator *const mass = make_operator(context, &forms[0]);
  weft_operator *const sum = make_sum(mass, make_operator(context, &forms[1]));
  const int checks = is_wanted(context, 0) ? EVERYTHING : APPLY | TRANSPOSE;
  ref_system expected = ref_integrate(2, forms, true);
  check_operator(sum, &expected, checks, "mass plus convection");
  expected = ref_integrate(3, forms, true);
  check_operator(make_sum(sum, mass), &expected, checks, "a sum of a sum and one of its terms");
  end_case();
}

static void check_boundary_terms(weft_context *context) {
  const ref_form sides[] = {
      ref_form_create((problem){MASS, WEFT_SEGMENT, {4, 4}, 1, 2, 0, 3, 1, UNIT | ONE}),
      ref_form_create((problem){MASS, WEFT_SEGMENT, {4, 4}, 1, 2, 0, 3, 1, UNIT | ONE | FAR_SIDE})};
  weft_operator *const left = make_operator(context, &sides[0]);
  weft_operator *const top = make_operator(context, &sides[1]);
  ref_system expected = ref_integrate(1, sides, true);
  check_operator(left, &expected, APPLY | DIAGONAL, "mass on one side alone");
  tap_near(total(left), 1, TOLERANCE, "mass on one side sums to its length");

  double *const diagonal = filled(expected.rows, NAN);
  TAP_MUST(weft_operator_diagonal(left, weft_host_span(diagonal, expected.rows)));
  int non_zeros = 0;
  for (int64_t i = 0; i < expected.rows; i++) non_zeros += diagonal[i] != 0;
  tap_ok(non_zeros == 9, "the diagonal of one side has 9 non-zeros");

  expected = ref_integrate(2, sides, true);
  check_operator(make_sum(left, top), &expected, APPLY | DIAGONAL, "mass on the left and the top");
  check_operator(make_sum(top, left), &expected, APPLY | DIAGONAL, "mass on the top and the left");
  end_case();
}

static void check_vector_form_on_scalar_space(weft_context *context) {
  ref_form form = ref_form_create((problem){ELASTICITY, WEFT_HEXAHEDRON, {2, 2, 2}, 1, 1, 0, 2, 0, 0});
  form.trial.components = 1;
  weft_operator *op = NULL;
  tap_fails(create_operator(context, make_geometry(context, &form), &form, &op), WEFT_ERROR_ARGUMENT, "3",
            "elasticity refuses a scalar space");
  tap_ok(!op && strstr(weft_last_error(), "1") && strstr(weft_last_error(), "component"), "and gives both counts");
  end_case();
}

static void check_large_elements(weft_context *context) {
  check_problem(context, (problem){DIFFUSION, WEFT_HEXAHEDRON, {2, 2, 2}, 4, 4, 0, 10, 1, COMPILED}, APPLY);
  check_problem(context, (problem){MASS, WEFT_HEXAHEDRON, {1, 1, 1}, 4, 15, 0, 17, 1, COMPILED}, APPLY);
  check_problem(context, (problem){GRADIENT, WEFT_TETRAHEDRON, {1, 1, 1}, 2, 8, 8, 8, 0, DENSE | COMPILED},
                APPLY | TRANSPOSE);
}

static void check_no_elements(weft_context *context, int length) {
  ref_form form = ref_form_create(square_mass);
  form.elements = form.geometry.elements = form.trial.elements = 0;
  form.geometry.offsets = form.trial.offsets = NULL;
  form.geometry.length = form.trial.length = length;
  weft_operator *const op = make_operator(context, &form);
  const ref_system zero = ref_system_of_matrix(length, length, 1, false, filled((int64_t)length * length, 0));
  check_operator(op, &zero, EVERYTHING, text("no elements and %d entries", length));
  int64_t count = -1;
  TAP_MUST(weft_operator_coo_count(op, &count));
  tap_ok(count == 0, "no elements and %d entries: no triples", length);
  end_case();
}

static void check_no_basis(weft_context *context) {
  enum { ELEMENTS = 3, VALUES = 5, LENGTH = ELEMENTS * VALUES };
  weft_restriction *restriction = NULL;
  weft_operator *op = NULL;
  TAP_MUST(weft_restriction_create_strided(context, ELEMENTS, VALUES, 1, 1, 1, VALUES, LENGTH, &restriction));
  TAP_MUST(weft_operator_create(make_function(context, "copy_positive", copy_positive), &op));
  TAP_MUST(weft_operator_add_input(keep(op), "in", keep(restriction), NULL, WEFT_VALUE));
  TAP_MUST(weft_operator_add_output(op, "out", restriction, NULL, WEFT_VALUE));
  const double *const x = ref_random(LENGTH, 1, 2);
  double *const y = filled(LENGTH, NAN);
  check_result(weft_operator_apply(op, 0, weft_host_span(x, LENGTH), weft_host_span(y, LENGTH)), LENGTH, y, x,
               "a copy with no basis at all");
  end_case();
}

// Attributes reach an operator only as a list of elements, so their numbers cannot matter here.
static void check_one_material(weft_context *context) {
  ref_form form = ref_form_create((problem){MASS, WEFT_QUADRILATERAL, {2, 1}, 1, 2, 0, 3, 1, UNIT | ONE | SUBSET});
  for (int64_t i = 0; i < form.geometry.length; i += 2) form.coordinates[i] *= 2;
  tap_near(total(make_operator(context, &form)), 1, TOLERANCE, "mass on the second of two unit squares sums to 1");
  end_case();
}

static void run(weft_context *context) {
  check_one_size(context);
  check_rectangular_transposes(context);
  check_sums(context);
  check_boundary_terms(context);
  check_vector_form_on_scalar_space(context);
  check_large_elements(context);
  check_no_elements(context, 0);
  check_no_elements(context, 10);
  check_no_basis(context);
  check_one_material(context);
}

int main(void) {
  tap_each_context(run);
  return tap_done();
}
