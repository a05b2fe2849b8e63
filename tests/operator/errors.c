// Bad arguments get a message that names the fault, and change nothing.
#include "fixture.h"
#include "pointwise.h"

#include <math.h>

#define REFUSES(call, words) tap_fails(call, WEFT_ERROR_ARGUMENT, words, "%s", #call)

static const problem mass = {MASS, WEFT_QUADRILATERAL, {2, 2}, 1, 2, 0, 3, 1, ONE};

static void check_restrictions(weft_context *context) {
  const int32_t offsets[] = {0, 1, 1, 17};
  weft_restriction *r = NULL;
  REFUSES(weft_restriction_create(context, 2, 2, 1, 1, 17, offsets, &r), "offset 17 of element 1, node 1");
  REFUSES(weft_restriction_create(context, 2, 2, 2, 5, 22, offsets, &r), "offset 17");
  REFUSES(weft_restriction_create(context, 1, 2, 1, 1, 18, (int32_t[]){0, -2}, &r), "offset -2");
  REFUSES(weft_restriction_create(context, -3, 2, 1, 1, 18, offsets, &r), "-3");
  REFUSES(weft_restriction_create(context, 2, 0, 1, 1, 18, offsets, &r), "node");
  REFUSES(weft_restriction_create(context, 2, 2, 0, 1, 18, offsets, &r), "components");
  REFUSES(weft_restriction_create(context, 2, 2, 3, INT64_MAX, 18, offsets, &r), "stride");
  REFUSES(weft_restriction_create(context, 2, 2, 1, 1, -18, offsets, &r), "-18");
  REFUSES(weft_restriction_create(context, 2, 2, 1, 1, 18, NULL, &r), "offsets");
  REFUSES(weft_restriction_create(NULL, 2, 2, 1, 1, 18, offsets, &r), "context");
  REFUSES(weft_restriction_create_strided(context, 3, 5, 1, 1, 1, 5, 14, &r), "entry 14");
  REFUSES(weft_restriction_create_strided(context, 3, 5, 1, -1, 1, 5, 15, &r), "node stride");
  REFUSES(weft_restriction_create_strided(context, 3, 5, 1, 1, 1, INT64_MAX, 15, &r), "element stride");
  tap_ok(r == NULL, "no restriction came of those");

  TAP_MUST(weft_restriction_create(context, 2, 2, 1, 1, 18, offsets, &r));
  keep(r);
  weft_restriction *subset = NULL;
  REFUSES(weft_restriction_create_subset(r, 2, (int64_t[]){0, 2}, &subset), "element 2");
  REFUSES(weft_restriction_create_subset(r, 1, (int64_t[]){-1}, &subset), "element -1");
  REFUSES(weft_restriction_apply(r, 0, WEFT_BY_ELEMENT, zeros(17), zeros(4)), "length 17, but needs 18");
  REFUSES(weft_restriction_apply(r, WEFT_TRANSPOSE, WEFT_BY_ELEMENT, zeros(18), zeros(4)), "but needs");
  REFUSES(weft_restriction_apply(r, 4, WEFT_BY_ELEMENT, zeros(18), zeros(4)), "flag");
  REFUSES(weft_restriction_apply(r, 0, (weft_layout)2, zeros(18), zeros(4)), "layout");
  REFUSES(weft_restriction_multiplicity(r, zeros(4)), "length 4");
  REFUSES(weft_restriction_apply(NULL, 0, WEFT_BY_ELEMENT, zeros(18), zeros(4)), "NULL");
  end_case();
}

static void check_bases(weft_context *context) {
  const double table[] = {1, 0, 0, 1, NAN};
  weft_basis *b = NULL;
  REFUSES(weft_basis_create_lagrange(context, WEFT_SEGMENT, 0, WEFT_LOBATTO, WEFT_GAUSS, 2, &b), "order 0");
  REFUSES(weft_basis_create_lagrange(context, (weft_shape)9, 1, WEFT_LOBATTO, WEFT_GAUSS, 2, &b), "shape 9");
  REFUSES(weft_basis_create_lagrange(context, WEFT_PRISM, 1, WEFT_LOBATTO, WEFT_LOBATTO, 2, &b), "prism");
  REFUSES(weft_basis_create_tensor(context, 4, 2, 2, table, table, table, &b), "dimension");
  REFUSES(weft_basis_create_tensor(context, 2, 2, 0, table, table, table, &b), "0 points");
  REFUSES(weft_basis_create_tensor(context, 2, 2, 2, NULL, table, table, &b), "values");
  REFUSES(weft_basis_create_dense(context, 1, 2, 2, table, table + 1, table, &b), "not finite");
  tap_ok(b == NULL, "no basis came of those");

  TAP_MUST(weft_basis_create_tensor(context, 2, 2, 2, table, NULL, NULL, &b));
  keep(b);
  const weft_span both = zeros(4);
  REFUSES(weft_basis_apply(b, WEFT_GRADIENT, 0, 1, 1, WEFT_BY_ELEMENT, zeros(4), zeros(8)), "gradients");
  REFUSES(weft_basis_apply(b, WEFT_WEIGHT, 0, 1, 1, WEFT_BY_ELEMENT, zeros(4), zeros(4)), "weights");
  REFUSES(weft_basis_apply(b, (weft_mode)3, 0, 1, 1, WEFT_BY_ELEMENT, zeros(4), zeros(4)), "mode");
  REFUSES(weft_basis_apply(b, WEFT_VALUE, 0, 2, 3, WEFT_BY_ELEMENT, zeros(24), zeros(4)), "but needs 24");
  REFUSES(weft_basis_apply(b, WEFT_VALUE, 0, -1, 1, WEFT_BY_ELEMENT, zeros(4), zeros(4)), "-1");
  REFUSES(weft_basis_apply(b, WEFT_VALUE, 0, 1, 0, WEFT_BY_ELEMENT, zeros(0), zeros(0)), "components");
  REFUSES(weft_basis_apply(b, WEFT_VALUE, 0, 1, 1, WEFT_BY_ELEMENT, both, both), "overlap");

  weft_point_data *data = NULL;
  REFUSES(weft_point_data_create(b, 3, 0, &data), "components");
  TAP_MUST(weft_point_data_create(b, 3, 2, &data));
  REFUSES(weft_point_data_import(keep(data), WEFT_BY_ELEMENT, zeros(12)), "but needs 24");
  REFUSES(weft_point_data_export(data, (weft_layout)-1, zeros(24)), "layout");
  end_case();
}

static void check_functions(weft_context *context) {
  weft_function *f = NULL;
  REFUSES(weft_function_create(context, "f()", "", NULL, &f), "identifier");
  REFUSES(weft_function_create(context, "f", NULL, NULL, &f), "source");
  REFUSES(weft_function_create_identity(NULL, &f), "context");
  f = make_function(context, "copy_positive", copy_positive);
  REFUSES(weft_function_set_parameters(f, NULL, 8), "parameters");
  REFUSES(weft_function_apply(f, 5, 1, (weft_span[]){zeros(7)}, 1, (weft_span[]){zeros(5)}), "7");
  REFUSES(weft_function_apply(f, -5, 1, (weft_span[]){zeros(5)}, 1, (weft_span[]){zeros(5)}), "-5");
  REFUSES(weft_function_apply(f, 5, 1, NULL, 1, (weft_span[]){zeros(5)}), "NULL");
  end_case();
}

static weft_restriction *strided(weft_context *context, int elements, int nodes, int components, int length) {
  weft_restriction *r = NULL;
  TAP_MUST(weft_restriction_create_strided(context, elements, nodes, components, 1, 1, 1, length, &r));
  return keep(r);
}

static weft_basis *lagrange(weft_context *context, weft_shape shape, int points) {
  const ref_basis tables = ref_basis_create(shape, 2, points, 0);
  return make_basis(context, &tables);
}

static weft_status prepare_pair(weft_context *context, weft_restriction *in, weft_basis *in_basis,
                                weft_restriction *out, weft_basis *out_basis) {
  weft_operator *op = NULL;
  TAP_MUST(weft_operator_create(make_function(context, "copy_positive", copy_positive), &op));
  TAP_MUST(weft_operator_add_input(keep(op), "u", in, in_basis, WEFT_VALUE));
  TAP_MUST(weft_operator_add_output(op, "v", out, out_basis, WEFT_VALUE));
  return weft_operator_prepare(op, 0);
}

static void check_fields(weft_context *context) {
  weft_restriction *const r = strided(context, 4, 9, 1, 25);
  weft_basis *const b = lagrange(context, WEFT_QUADRILATERAL, 3);
  weft_context *other = NULL;
  weft_operator *op = NULL;
  TAP_MUST(weft_context_create("cpu", &other));
  TAP_MUST(weft_operator_create(make_function(context, "copy_positive", copy_positive), &op));
  REFUSES(weft_operator_prepare(keep(op), 0), "no fields");
  TAP_MUST(weft_operator_add_input(op, "u", r, b, WEFT_VALUE));
  REFUSES(weft_operator_prepare(op, 0), "no output");
  REFUSES(weft_operator_add_output(op, "u", r, b, WEFT_VALUE), "'u'");
  REFUSES(weft_operator_add_output(op, NULL, r, b, WEFT_VALUE), "name");
  REFUSES(weft_operator_add_output(op, "v", r, b, WEFT_WEIGHT), "weight");
  REFUSES(weft_operator_add_output(op, "v", r, NULL, WEFT_GRADIENT), "basis");
  REFUSES(weft_operator_add_output(op, "v", NULL, b, WEFT_VALUE), "restriction");
  REFUSES(prepare_pair(context, r, b, strided(context, 5, 9, 1, 25), b), "5 elements");
  REFUSES(weft_operator_add_output(op, "v", strided(context, 4, 8, 1, 25), b, WEFT_VALUE), "nodes");
  REFUSES(prepare_pair(context, r, b, r, lagrange(context, WEFT_QUADRILATERAL, 4)), "16 points");
  REFUSES(weft_operator_add_output(op, "v", strided(keep(other), 4, 9, 1, 25), b, WEFT_VALUE), "context");
  TAP_MUST(weft_operator_add_output(op, "v", r, b, WEFT_VALUE));
  REFUSES(weft_operator_bind(op, "w", zeros(25)), "'w'");
  REFUSES(weft_operator_bind(op, "u", zeros(24)), "but needs 25");
  REFUSES(weft_operator_set_option(op, "symetric", "1"), "symetric");
  REFUSES(weft_operator_set_option(op, "symmetric", "yes"), "yes");
  REFUSES(weft_operator_update(op, NULL), "one-call");
  TAP_MUST(weft_operator_add_input(op, "longer", strided(context, 4, 9, 1, 26), b, WEFT_VALUE));
  REFUSES(weft_operator_apply(op, 0, zeros(25), zeros(25)), "26");
  end_case();
}

// A NULL stands for x or y.
static weft_operator *copy_between(weft_context *context, weft_restriction *r, weft_point_data *in,
                                   weft_point_data *out) {
  weft_operator *op = NULL;
  TAP_MUST(weft_operator_create(make_function(context, "copy_positive", copy_positive), &op));
  TAP_MUST(in ? weft_operator_add_input_data(op, "u", in) : weft_operator_add_input(op, "u", r, NULL, WEFT_VALUE));
  TAP_MUST(out ? weft_operator_add_output_data(op, "v", out) : weft_operator_add_output(op, "v", r, NULL, WEFT_VALUE));
  return keep(op);
}

static void check_aliases(weft_context *context) {
  weft_restriction *const r = strided(context, 4, 9, 1, 25);
  weft_basis *const b = lagrange(context, WEFT_QUADRILATERAL, 3);
  weft_point_data *data[3] = {NULL};
  for (int d = 0; d < COUNT(data); d++) {
    TAP_MUST(weft_point_data_create(b, 4, 1, &data[d]));
    keep(data[d]);
  }
  const weft_span none = {0};
  REFUSES(weft_operator_apply(copy_between(context, r, data[0], data[0]), 0, none, none), "input field 'u' reads");
  weft_operator *const terms[] = {copy_between(context, r, data[0], data[1]),
                                  copy_between(context, r, data[2], data[0])};
  weft_operator *sum = NULL;
  TAP_MUST(weft_operator_create_sum(COUNT(terms), terms, &sum));
  REFUSES(weft_operator_apply(keep(sum), 0, none, none), "input field 'u' reads");
  weft_operator *const twice = copy_between(context, r, NULL, data[0]);
  TAP_MUST(weft_operator_add_output_data(twice, "w", data[0]));
  REFUSES(weft_operator_apply(twice, 0, zeros(25), none), "'v' and 'w' write the same point data");

  weft_operator *const bound = copy_between(context, r, NULL, NULL);
  const weft_span vector = zeros(25);
  TAP_MUST(weft_operator_bind(bound, "v", vector));
  REFUSES(weft_operator_apply(bound, 0, vector, none), "field 'v' overlaps x or y");
  TAP_MUST(weft_operator_bind(bound, "u", vector));
  REFUSES(weft_operator_apply(bound, 0, none, none), "overlaps the vector of input field 'u'");
  end_case();
}

static void check_applies(weft_context *context) {
  const ref_form forms[] = {ref_form_create(mass),
                            ref_form_create((problem){GRADIENT, WEFT_QUADRILATERAL, {2, 2}, 1, 2, 1, 3, 0, 0})};
  weft_operator *const ops[] = {make_operator(context, &forms[0]), make_operator(context, &forms[1])};
  weft_operator *const op = ops[0];
  weft_operator *sum = NULL;
  const char *value = NULL;
  double *const y = filled(50, 3);
  REFUSES(weft_operator_apply(op, 0, zeros(24), weft_host_span(y, 25)), "length 24, but needs 25");
  REFUSES(weft_operator_apply(op, 0, zeros(25), weft_host_span(y, 26)), "length 26, but needs 25");
  REFUSES(weft_operator_apply(op, 0, weft_host_span(y + 24, 25), weft_host_span(y, 25)), "overlap");
  REFUSES(weft_operator_apply(op, 0, weft_host_span(NULL, 25), weft_host_span(y, 25)), "NULL");
  REFUSES(weft_operator_apply(op, 0, ((weft_span){y + 25, 25, WEFT_INT64, WEFT_MEMORY_HOST}), weft_host_span(y, 25)),
          "type");
  REFUSES(weft_operator_apply(op, 8, zeros(25), weft_host_span(y, 25)), "flag");
  REFUSES(weft_operator_apply(ops[1], WEFT_TRANSPOSE, zeros(25), weft_host_span(y, 18)), "but needs");
  REFUSES(weft_operator_diagonal(op, weft_host_span(y, 24)), "but needs 25");
  REFUSES(weft_operator_diagonal(ops[1], weft_host_span(y, 18)), "square");
  REFUSES(weft_operator_block_diagonal(ops[1], weft_host_span(y, 36)), "square");
  REFUSES(weft_operator_coo_values(op, weft_host_span(y, 50)), "but needs 324");
  REFUSES(weft_operator_coo_pattern(op, zeros(324), zeros(324)), "type");
  tap_near_array(50, y, filled(50, 3), 0, "those left the output as it was");
  REFUSES(weft_operator_get_info(op, "colour", &value), "colour");
  REFUSES(weft_operator_create_sum(2, ops, &sum), "18");
  REFUSES(weft_operator_create_sum(0, ops, &sum), "0");
  REFUSES(weft_operator_create_sum(2, ((weft_operator *[]){op, NULL}), &sum), "NULL");
  REFUSES(weft_operator_update(op, &(weft_coefficient){zeros(36), 1}), "constant");
  const ref_system expected = ref_integrate(1, forms, true);
  check_operator(op, &expected, APPLY, "after those");
  end_case();
}

static void check_one_call_operators(weft_context *context) {
  const ref_form form = ref_form_create(mass);
  weft_geometry *const g = make_geometry(context, &form);
  weft_restriction *const r = make_restriction(context, &form.trial);
  weft_basis *const b = make_basis(context, &form.trial.basis);
  weft_geometry *bad = NULL;
  weft_operator *op = NULL;
  REFUSES(weft_geometry_create(r, b, zeros(25), &bad), "dimension");
  REFUSES(weft_geometry_create(strided(context, 4, 9, 2, 25), b, zeros(24), &bad), "but needs 25");
  REFUSES(weft_geometry_create(strided(context, 4, 4, 2, 25), b, zeros(25), &bad), "nodes");
  REFUSES(weft_geometry_create_from_jacobians(b, 4, 2, zeros(36), &bad), "but needs 144");
  REFUSES(weft_geometry_create_from_jacobians(b, 4, 4, zeros(288), &bad), "dimension");
  REFUSES(weft_geometry_update(g, zeros(17)), "but needs 18");
  REFUSES(weft_geometry_set_option(g, "factors", "cached"), "cached");
  REFUSES(weft_geometry_evaluate(g, zeros(72), zeros(35)), "but needs 36");
  REFUSES(weft_operator_create_mass(NULL, r, b, NULL, &op), "geometry");
  REFUSES(weft_operator_create_mass(g, r, lagrange(context, WEFT_QUADRILATERAL, 4), NULL, &op), "points");
  REFUSES(
      weft_operator_create_diffusion(g, strided(context, 4, 3, 1, 25), lagrange(context, WEFT_SEGMENT, 9), NULL, &op),
      "dimension");
  REFUSES(weft_operator_create_mass(g, strided(context, 5, 9, 1, 25), b, NULL, &op), "elements");
  REFUSES(weft_operator_create_mass(g, r, b, &(weft_coefficient){zeros(35), 1}, &op), "35");
  REFUSES(weft_operator_create_diffusion(g, r, b, &(weft_coefficient){zeros(3), 3}, &op), "3");
  REFUSES(weft_operator_create_convection(g, r, b, NULL, &op), "2");
  REFUSES(weft_operator_create_gradient(g, r, b, r, b, NULL, &op), "component");
  REFUSES(weft_operator_create_divergence(g, r, b, r, b, NULL, &op), "component");
  const ref_form shell = ref_form_create((problem){ELASTICITY, WEFT_QUADRILATERAL, {2, 2}, 1, 1, 0, 2, 0, SURFACE});
  tap_fails(create_operator(context, make_geometry(context, &shell), &shell, &op), WEFT_ERROR_UNSUPPORTED, "dimension",
            "elasticity on a surface");
  tap_ok(!op && !bad, "no geometry or operator came of those");
  end_case();
}

static void run(weft_context *context) {
  check_restrictions(context);
  check_bases(context);
  check_functions(context);
  check_fields(context);
  check_aliases(context);
  check_applies(context);
  check_one_call_operators(context);
}

int main(void) {
  tap_each_context(run);
  return tap_done();
}
