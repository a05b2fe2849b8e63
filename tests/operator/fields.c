// Operators that users build from fields and their own functions.
#include "composite.h"

#include <math.h>

static const struct {
  recipe recipe;
  int checks;
} linear_cases[] = {
    {{"a saddle point system",
      WEFT_QUADRILATERAL,
      {3, 3},
      4,
      COMPILED,
      {{2, 2, BLOCKED}, {1, 1, L2}},
      {{GRADIENTS, 0}, {VALUES, 1}, {VALUES, 0}, {WEIGHTS, 0}, {BOUND_GRADIENTS, 0}, {DATA, 0}},
      {{VALUES, 0}, {GRADIENTS, 0}, {VALUES, 1}},
      false},
     APPLY | TRANSPOSE | DIAGONAL | COO},
    {{"coupled components",
      WEFT_HEXAHEDRON,
      {2, 1, 1},
      3,
      HOLES,
      {{2, 2, 0}},
      {{VALUES, 0}, {GRADIENTS, 0}, {BOUND_VALUES, 0}},
      {{GRADIENTS, 0}, {VALUES, 0}},
      false},
     EVERYTHING},
    {{"arbitrary tables",
      WEFT_HEXAHEDRON,
      {1, 2, 1},
      3,
      ARBITRARY | BLOCKED,
      {{1, 3, 0}},
      {{GRADIENTS, 0}, {DATA, 0}},
      {{VALUES, 0}, {GRADIENTS, 0}},
      false},
     EVERYTHING},
    {{"three orders",
      WEFT_SEGMENT,
      {9},
      3,
      SHUFFLED,
      {{1, 2, 0}, {4, 1, HOLES}, {2, 3, L2}},
      {{GRADIENTS, 0}, {GRADIENTS, 1}, {POINT_VALUES, 2}},
      {{POINT_VALUES, 2}, {VALUES, 1}, {GRADIENTS, 0}},
      false},
     APPLY | TRANSPOSE | DIAGONAL | COO},
    {{"one field twice",
      WEFT_QUADRILATERAL,
      {2, 2},
      3,
      COLLOCATED,
      {{2, 1, 0}},
      {{VALUES, 0}, {VALUES, 0}, {WEIGHTS, 0}},
      {{GRADIENTS, 0}, {GRADIENTS, 0}},
      false},
     EVERYTHING},
    {{"dense bases",
      WEFT_TETRAHEDRON,
      {2, 1, 1},
      2,
      DENSE | COMPILED,
      {{2, 2, 0}, {1, 1, L2}},
      {{GRADIENTS, 0}, {VALUES, 1}, {WEIGHTS, 0}},
      {{VALUES, 0}, {GRADIENTS, 0}, {VALUES, 1}},
      false},
     APPLY | TRANSPOSE | DIAGONAL | COO},
    {{"a dense and a tensor basis",
      WEFT_QUADRILATERAL,
      {3, 1},
      3,
      COMPILED,
      {{2, 1, 0}, {1, 2, DENSE}},
      {{GRADIENTS, 0}, {VALUES, 1}},
      {{VALUES, 0}, {GRADIENTS, 1}},
      false},
     APPLY | TRANSPOSE | DIAGONAL | COO},
    {{"no basis", WEFT_QUADRILATERAL, {3, 1}, 2, 0, {{1, 2, L2}}, {{POINT_VALUES, 0}}, {{POINT_VALUES, 0}}, false},
     EVERYTHING},
    {{"passive outputs",
      WEFT_QUADRILATERAL,
      {2, 3},
      3,
      0,
      {{2, 2, 0}},
      {{VALUES, 0}, {WEIGHTS, 0}},
      {{DATA, 0}, {GRADIENTS, 0}, {BOUND_VALUES, 0}},
      false},
     EVERYTHING},
};

static const recipe nonlinear_cases[] = {
    {"nonlinear, with every kind of output",
     WEFT_HEXAHEDRON,
     {3, 3, 1},
     4,
     HOLES | COMPILED,
     {{2, 2, 0}, {1, 1, 0}},
     {{VALUES, 0}, {GRADIENTS, 1}, {BOUND_VALUES, 1}, {DATA, 1}},
     {{GRADIENTS, 0}, {BOUND_GRADIENTS, 1}, {DATA, 0}, {VALUES, 1}},
     true},
    {"nonlinear, with data at a padded block of points",
     WEFT_TRIANGLE,
     {3, 2},
     5,
     DENSE | COMPILED,
     {{3, 1, 0}},
     {{GRADIENTS, 0}, {DATA, 0}},
     {{DATA, 0}, {VALUES, 0}},
     true},
    {"nonlinear, on triangles",
     WEFT_TRIANGLE,
     {3, 2},
     3,
     DENSE,
     {{3, 1, 0}},
     {{VALUES, 0}, {GRADIENTS, 0}, {WEIGHTS, 0}},
     {{BOUND_VALUES, 0}, {GRADIENTS, 0}, {BOUND_VALUES, 0}},
     true},
};

static ref_system assemble_by_columns(composite *c) {
  double *const matrix = filled(c->length * c->length, 0);
  for (int64_t column = 0; column < c->length; column++) {
    double *const unit = filled(c->length, 0);
    unit[column] = 1;
    const double *const y = composite_by_reference(c, unit).y;
    for (int64_t row = 0; row < c->length; row++) matrix[row * c->length + column] = y[row];
  }
  const int components = c->spaces[1].components > 0 ? 1 : c->spaces[0].components;
  return ref_system_of_matrix(c->length, c->length, components, c->recipe.traits & BLOCKED, matrix);
}

static void check_passive_outputs(composite *c, const composite_result *expected, const char *name) {
  for (int i = 0; i < c->parameters.outputs; i++) {
    const char *const output = text("%s: output %d", name, i);
    if (c->out[i]) check_result(WEFT_OK, c->length, c->out[i], expected->passive[i], output);
    if (!c->output_data[i]) continue;
    const int64_t count = c->elements * c->spaces[0].basis.points * c->parameters.output_width[i];
    double *const got = filled(count, NAN);
    check_result(weft_point_data_export(c->output_data[i], WEFT_BY_COMPONENT, weft_host_span(got, count)), count, got,
                 expected->passive[i], output);
  }
}

static void check_linear(weft_context *context, const recipe *r, int checks) {
  composite *const c = make_composite(context, r);
  const ref_system expected = assemble_by_columns(c);
  check_operator(c->op, &expected, APPLY, r->name);
  check_info(c->op, "path", is_fallback(context) ? "fallback" : "fused", r->name);
  // The other calls must leave what this apply wrote.
  TAP_MUST(weft_operator_apply(c->op, 0, weft_host_span(expected.x, c->length),
                               weft_host_span(filled(c->length, 0), c->length)));
  check_operator(c->op, &expected, checks & ~APPLY, r->name);
  const composite_result result = composite_by_reference(c, expected.x);
  check_passive_outputs(c, &result, r->name);
  end_case();
}

static void check_nonlinear_apply(composite *c, const double *x, const char *name) {
  double *const y = filled(c->length, NAN);
  const weft_span in = weft_host_span(x, c->length);
  const weft_span out = weft_host_span(y, c->length);
  const composite_result once = composite_by_reference(c, x);
  check_result(weft_operator_apply(c->op, 0, in, out), c->length, y, once.y, name);
  check_passive_outputs(c, &once, name);

  composite_result twice = {.y = sum_of(c->length, once.y, once.y)};
  for (int i = 0; i < c->parameters.outputs; i++) {
    const int64_t values = c->elements * c->spaces[0].basis.points * c->parameters.output_width[i];
    twice.passive[i] = sum_of(c->output_data[i] ? values : c->length, once.passive[i], once.passive[i]);
  }
  check_result(weft_operator_apply(c->op, WEFT_ADD, in, out), c->length, y, twice.y, text("%s, adding", name));
  check_passive_outputs(c, &twice, text("%s, adding", name));
}

static void check_nonlinear(weft_context *context, const recipe *r) {
  composite *const c = make_composite(context, r);
  const double *const x = ref_random(c->length, -1, 1);
  check_nonlinear_apply(c, x, r->name);
  c->parameters.factor = -0.25;
  TAP_MUST(weft_function_set_parameters(c->function, &c->parameters, sizeof c->parameters));
  for (int i = 0; i < c->parameters.inputs; i++)
    for (int64_t k = 0; r->in[i].kind == BOUND_VALUES && k < c->length; k++) c->in[i][k] = x[k] / 2;
  check_nonlinear_apply(c, x, text("%s, after its parameters and bound vectors change", r->name));
  end_case();
}

// Outputs that are bound to one vector add up in it, within an operator and across the terms of a sum.
static void check_shared_outputs(weft_context *context) {
  static const recipe r = {"two outputs in one vector",
                           WEFT_QUADRILATERAL,
                           {3, 3},
                           3,
                           HOLES,
                           {{2, 1, 0}},
                           {{VALUES, 0}},
                           {{BOUND_VALUES, 0}, {BOUND_GRADIENTS, 0}, {VALUES, 0}},
                           false};
  composite *const c = make_composite(context, &r);
  const int64_t n = c->length;
  const weft_span x = weft_host_span(ref_random(n, -1, 1), n);
  const composite_result apart = composite_by_reference(c, x.data);
  const double *const both = sum_of(n, apart.passive[0], apart.passive[1]);
  TAP_MUST(weft_operator_prepare(c->op, 0));
  TAP_MUST(weft_operator_bind(c->op, "output 1", weft_host_span(c->out[0], n)));
  check_result(weft_operator_apply(c->op, 0, x, zeros(n)), n, c->out[0], both, r.name);
  weft_operator *sum = NULL;
  TAP_MUST(weft_operator_create_sum(2, (weft_operator *[]){c->op, c->op}, &sum));
  check_result(weft_operator_apply(keep(sum), 0, x, zeros(n)), n, c->out[0], sum_of(n, both, both),
               "two terms' outputs in one vector");
  end_case();
}

// Partial assembly by hand: one operator without x or y stores factors, and another applies them.
static void check_own_diffusion(weft_context *context) {
  const ref_form form =
      ref_form_create((problem){DIFFUSION, WEFT_QUADRILATERAL, {4, 3}, 2, 3, 0, 5, 3, ONE | MIRRORED});
  weft_basis *const shape = make_basis(context, &form.geometry.basis);
  weft_point_data *factors = NULL;
  weft_operator *setup = NULL;
  TAP_MUST(weft_point_data_create(shape, form.elements, 3, &factors));
  TAP_MUST(weft_operator_create(make_function(context, "plane_factors", plane_factors), &setup));
  TAP_MUST(weft_operator_add_input(keep(setup), "dx", make_restriction(context, &form.geometry), shape, WEFT_GRADIENT));
  TAP_MUST(weft_operator_add_input(setup, "weight", NULL, shape, WEFT_WEIGHT));
  TAP_MUST(weft_operator_add_output_data(setup, "factors", keep(factors)));
  TAP_MUST(weft_operator_bind(setup, "dx", to_device(context, form.geometry.length, form.coordinates)));
  TAP_MUST(weft_operator_apply(setup, 0, weft_host_span(NULL, 0), weft_host_span(NULL, 0)));

  weft_restriction *const restriction = make_restriction(context, &form.trial);
  weft_basis *const basis = make_basis(context, &form.trial.basis);
  weft_operator *op = NULL;
  TAP_MUST(weft_operator_create(make_function(context, "plane_diffusion", plane_diffusion), &op));
  TAP_MUST(weft_operator_add_input(keep(op), "du", restriction, basis, WEFT_GRADIENT));
  TAP_MUST(weft_operator_add_input_data(op, "factors", factors));
  TAP_MUST(weft_operator_add_output(op, "dv", restriction, basis, WEFT_GRADIENT));
  TAP_MUST(weft_operator_set_option(op, "symmetric", "1"));
  TAP_MUST(weft_operator_set_option(op, "componentwise", "1"));
  const ref_system expected = ref_integrate(1, &form, true);
  check_operator(op, &expected, is_wanted(context, 0) ? EVERYTHING : APPLY | TRANSPOSE,
                 "a user's diffusion, symmetric and componentwise");
  end_case();
}

static void run(weft_context *context) {
  for (int k = 0; k < COUNT(linear_cases); k++)
    if (is_wanted(context, linear_cases[k].recipe.traits))
      check_linear(context, &linear_cases[k].recipe, linear_cases[k].checks);
  for (int k = 0; k < COUNT(nonlinear_cases); k++)
    if (is_wanted(context, nonlinear_cases[k].traits)) check_nonlinear(context, &nonlinear_cases[k]);
  if (is_wanted(context, 0)) check_shared_outputs(context);
  check_own_diffusion(context);
}

int main(void) {
  tap_each_context(run);
  return tap_done();
}
