// Users' functions written as the forms are, with weft/function.h, and forms taken by name.
#include "fixture.h"

#include <weft/function.h>

// clang-format off
WEFT_WITH_SOURCE(source,
WEFT_FUNCTION(divergence) {
  WEFT_SIZES(dimension, space);
  WEFT_RESHAPE(const weft_scalar, du, in[0], n, space, dimension);
  WEFT_RESHAPE(const weft_scalar, D, in[1], n, dimension, space);
  WEFT_RESHAPE(weft_scalar, v, out[0], n);
  WEFT_FOREACH_POINT (q, n) {
    weft_scalar along[3];
    WEFT_FOR (a, dimension) WEFT_SUM(along[a], i, space, WEFT_AT(D, q, a, i) * WEFT_AT(du, q, i, a));
    WEFT_SUM(WEFT_AT(v, q), a, dimension, along[a]);
  }
  return 0;
}

// Takes a matrix M, then x and s in one field, then fields that it ignores. Gives M x / s, then 1 / sqrt(s).
WEFT_FUNCTION(product) {
  WEFT_SIZES(dimension, space);
  const bool symmetric = WEFT_WIDTH(0) == WEFT_MATRIX_SIZE(true, space);
  WEFT_RESHAPE(const weft_scalar, M, in[0], n, WEFT_MATRIX_SIZE(symmetric, space));
  WEFT_RESHAPE(const weft_scalar, x, in[1], n, space);
  WEFT_RESHAPE(const weft_scalar, s, WEFT_AFTER(x), n);
  WEFT_RESHAPE(weft_scalar, y, out[0], n, space);
  WEFT_RESHAPE(weft_scalar, root, WEFT_AFTER(y), n);
  WEFT_FOREACH_POINT (q, n) {
    WEFT_FOR (i, space) {
      WEFT_SUM(WEFT_AT(y, q, i), k, space, WEFT_AT(M, q, WEFT_MATRIX_INDEX(symmetric, space, i, k)) * WEFT_AT(x, q, k));
      WEFT_AT(y, q, i) *= weft_reciprocal(WEFT_AT(s, q));
    }
    WEFT_AT(root, q) = weft_reciprocal_root(WEFT_AT(s, q));
  }
  return 0;
})
// clang-format on

static weft_operator *make_divergence(weft_context *context, const ref_form *form, int dimension, const char *text,
                                      weft_pointwise compiled) {
  weft_point_data *factors = NULL;
  weft_function *function = NULL;
  weft_operator *op = NULL;
  TAP_MUST(weft_operator_get_factors(make_operator(context, form), &factors));
  TAP_MUST(
      weft_function_create_sized(context, "divergence", text, compiled, dimension, form->trial.components, &function));
  TAP_MUST(weft_operator_create(keep(function), &op));
  TAP_MUST(weft_operator_add_input(keep(op), "du", make_restriction(context, &form->trial),
                                   make_basis(context, &form->trial.basis), WEFT_GRADIENT));
  TAP_MUST(weft_operator_add_input_data(op, "D", factors));
  TAP_MUST(weft_operator_add_output(op, "v", make_restriction(context, &form->test),
                                    make_basis(context, &form->test.basis), WEFT_VALUE));
  return op;
}

// The two dimensions differ.
static const problem surface = {DIVERGENCE, WEFT_QUADRILATERAL, {3, 3}, 2, 2, 1, 3, 0, SURFACE | PER_POINT};

static void check_divergence(weft_context *context) {
  const ref_form form = ref_form_create(surface);
  const ref_system expected = ref_integrate(1, &form, false);
  weft_operator *const op = make_divergence(context, &form, 2, source, is_fallback(context) ? divergence : NULL);
  check_operator(op, &expected, APPLY | TRANSPOSE, "a user's divergence on a surface");
  check_info(op, "path", is_fallback(context) ? "fallback" : "fused", "a user's divergence");
  end_case();
}

// There are more inputs than have their widths among the sizes.
static void check_product(weft_context *context) {
  const double lower[] = {1, 2, 3, 4, 5, 6}, full[] = {1, 2, 3, 4, 5, 6, 7, 8, 9}, x_and_s[] = {1, 10, 100, 4};
  const double expected[2][4] = {{421. / 4, 532. / 4, 654. / 4, 0.5}, {321. / 4, 654. / 4, 987. / 4, 0.5}};
  weft_function *function = NULL;
  TAP_MUST(weft_function_create_sized(context, "product", source, product, 1, 3, &function));
  for (int k = 0; k < 2; k++) {
    const weft_span matrix = k ? weft_host_span(full, 9) : weft_host_span(lower, 6), out = zeros(4);
    const weft_span in[] = {matrix, weft_host_span(x_and_s, 4), zeros(1), zeros(2), zeros(3), zeros(4)};
    check_result(weft_function_apply(function, 1, COUNT(in), in, 1, &out), 4, out.data, expected[k],
                 k ? "a full matrix" : "a symmetric matrix");
  }
  tap_fails(weft_function_set_parameters(keep(function), full, sizeof full), WEFT_ERROR_ARGUMENT, "sizes",
            "a sized function takes no other parameters");
  tap_fails(weft_function_create_sized(context, "product", source, product, 3, 2, &function), WEFT_ERROR_ARGUMENT,
            "dimension", "cells must fit their space");
  TAP_MUST(weft_function_create(context, "product", source, product, &function));
  tap_fails(weft_function_apply(keep(function), 1, 2, (weft_span[]){zeros(6), zeros(4)}, 1, (weft_span[]){zeros(4)}),
            WEFT_ERROR_FUNCTION, "weft_function_create_sized", "a function that was given no sizes fails");
  TAP_MUST(weft_function_set_parameters(function, full, sizeof full));
  tap_fails(weft_function_apply(function, 1, 2, (weft_span[]){zeros(6), zeros(4)}, 1, (weft_span[]){zeros(4)}),
            WEFT_ERROR_FUNCTION, "weft_function_create_sized", "and does not take parameters for sizes");
  end_case();
}

static void check_names(weft_context *context) {
  const ref_form form = ref_form_create(surface);
  const ref_system expected = ref_integrate(1, &form, false);
  const weft_coefficient c = coefficient_of(&form);
  weft_geometry *const geometry = make_geometry(context, &form);
  weft_restriction *const trial = make_restriction(context, &form.trial), *const test =
                                                                              make_restriction(context, &form.test);
  weft_basis *const trial_basis = make_basis(context, &form.trial.basis), *const test_basis =
                                                                              make_basis(context, &form.test.basis);
  weft_operator *op = NULL;
  TAP_MUST(weft_operator_create_form(geometry, "divergence", trial, trial_basis, test, test_basis, &c, &op));
  check_operator(keep(op), &expected, APPLY, "a form by its name");
  tap_fails(weft_operator_create_form(geometry, "torsion", trial, trial_basis, test, test_basis, &c, &op),
            WEFT_ERROR_ARGUMENT, "'torsion'", "an unknown form is named");
  tap_fails(weft_operator_create_form(geometry, NULL, trial, trial_basis, test, test_basis, &c, &op),
            WEFT_ERROR_ARGUMENT, "name", "a form needs a name");
  tap_fails(weft_operator_create_form(geometry, "mass", trial, trial_basis, test, test_basis, &c, &op),
            WEFT_ERROR_ARGUMENT, "the same restriction", "a form on one space refuses two");
  end_case();
}

static void run(weft_context *context) {
  check_divergence(context);
  check_product(context);
  check_names(context);
}

static void compile_for_gpu(weft_context *context) {
  const ref_form form = ref_form_create(surface);
  tap_succeeds(weft_operator_prepare(make_divergence(context, &form, 2, source, NULL), 0),
               "the text compiles for a GPU");
  weft_function *function = NULL;
  TAP_MUST(weft_function_create(context, "f",
                                "WEFT_FUNCTION(f) { static_assert(!WEFT_HAS_SIZES_((const int *)0)); return 0; }", NULL,
                                &function));
  const weft_span out = to_device(context, 1, filled(1, 0));
  tap_succeeds(weft_function_apply(keep(function), 1, 0, NULL, 1, &out), "there too, WEFT_SIZES looks for the sizes");
  end_case();
}

int main(void) {
  tap_each_context(run);
  tap_on_context("nvrtc", compile_for_gpu);
  return tap_done();
}
