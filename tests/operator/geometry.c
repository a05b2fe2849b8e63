// Geometry, stored factors and updates, and MFEM's PAGradientSetup and PAGradientApply on its own arrays.
#include "fixture.h"

#include <math.h>

static void check_evaluate(weft_context *context, problem p) {
  if (!is_wanted(context, p.traits)) return;
  const ref_form form = ref_form_create(p);
  const ref_map *const maps = ref_form_maps(&form);
  const int points = form.geometry.basis.points;
  const int space = form.geometry.components;
  const int64_t count = form.elements * points;
  double *const positions = filled(count * space, NAN);
  double *const measures = filled(count, NAN);
  for (int64_t k = 0; k < count; k++) {
    measures[k] = maps[k].measure;
    for (int i = 0; i < space; i++) positions[(k / points * space + i) * points + k % points] = maps[k].position[i];
  }
  weft_geometry *const geometry = make_geometry(context, &form);
  const weft_span at = weft_host_span(p.traits & JACOBIANS ? NULL : filled(count * space, NAN), count * space);
  const weft_span sizes = weft_host_span(filled(count, NAN), count);
  const weft_status status = weft_geometry_evaluate(geometry, at, sizes);
  if (at.data) check_result(status, at.length, at.data, positions, text("%s: positions", describe(p)));
  check_result(status, count, sizes.data, measures, text("%s: measures", describe(p)));
  ref_space got = {0};
  TAP_MUST(weft_geometry_get_sizes(geometry, &got.elements, &got.basis.points, &got.basis.dimension, &got.components));
  tap_ok(got.elements == form.elements && got.basis.points == points && got.components == space &&
             got.basis.dimension == form.geometry.basis.dimension,
         "%s: sizes", describe(p));
  end_case();
}

// The operator that copies a field of the geometry to y, as [element][component][point].
static weft_operator *copy_field(weft_context *context, weft_geometry *geometry, weft_mode mode, int width) {
  int64_t elements = 0;
  int points = 0;
  weft_function *identity = NULL;
  weft_restriction *layout = NULL;
  weft_operator *op = NULL;
  TAP_MUST(weft_geometry_get_sizes(geometry, &elements, &points, NULL, NULL));
  const int64_t size = (int64_t)width * points;
  TAP_MUST(
      weft_restriction_create_strided(context, elements, points, width, 1, points, size, elements * size, &layout));
  TAP_MUST(weft_function_create_identity(context, &identity));
  TAP_MUST(weft_operator_create(keep(identity), &op));
  TAP_MUST(weft_operator_add_input_geometry(keep(op), "geometry", geometry, mode));
  TAP_MUST(weft_operator_add_output(op, "copy", keep(layout), NULL, WEFT_VALUE));
  return op;
}

static void check_jacobian_field(weft_operator *op, ref_form form, const char *name) {
  form.problem.traits |= JACOBIANS;
  const weft_span expected = geometry_values(&form),
                  got = weft_host_span(filled(expected.length, NAN), expected.length);
  check_result(weft_operator_apply(op, 0, (weft_span){0}, got), got.length, got.data, expected.data, name);
}

static void check_fields(weft_context *context, problem p) {
  if (!is_wanted(context, p.traits)) return;
  const ref_form after = ref_form_create(p);
  p.traits |= AFFINE;
  ref_form form = ref_form_create(p);
  const int space = form.geometry.components;
  weft_geometry *const geometry = make_geometry(context, &form);
  weft_operator *const jacobians = copy_field(context, geometry, WEFT_GRADIENT, space * form.geometry.basis.dimension);
  check_jacobian_field(jacobians, form, text("%s: a field of Jacobians", describe(p)));
  TAP_MUST(weft_geometry_update(geometry, geometry_values(&after)));
  check_jacobian_field(jacobians, after, "which follows the geometry");
  tap_fails(weft_operator_bind(jacobians, "geometry", geometry_values(&form)), WEFT_ERROR_ARGUMENT, "takes no vector",
            "and cannot be bound");

  const int64_t count = form.elements * form.geometry.basis.points * space;
  const weft_span expected = zeros(count), got = zeros(count), none = {0};
  TAP_MUST(weft_geometry_evaluate(geometry, expected, none));
  check_result(weft_operator_apply(copy_field(context, geometry, WEFT_VALUE, space), 0, none, got), count, got.data,
               expected.data, "a field of positions");
  form.problem.traits |= JACOBIANS;
  tap_fails(weft_operator_add_input_geometry(jacobians, "given", make_geometry(context, &form), WEFT_GRADIENT),
            WEFT_ERROR_ARGUMENT, "only weights", "given Jacobians are no field");
  end_case();
}

// With L2 spaces whose components are apart, x and y are MFEM's element vectors, D1D^d x NE and D1D^d x d x NE.
static weft_restriction *element_vector(weft_context *context, ref_space *space) {
  const int nodes = space->basis.nodes;
  space->component_stride = nodes;
  for (int k = 0; k < space->elements * nodes; k++)
    space->offsets[k] = k / nodes * nodes * space->components + k % nodes;
  weft_restriction *restriction = NULL;
  TAP_MUST(weft_restriction_create_strided(context, space->elements, nodes, space->components, 1, nodes,
                                           (int64_t)nodes * space->components, space->length, &restriction));
  return keep(restriction);
}

// w c adj(J), as the column-major NQ x d x d x NE array. A mirrored cell changes its sign.
static weft_span gradient_factors(const ref_form *form) {
  const ref_map *const maps = ref_form_maps(form);
  const int points = form->geometry.basis.points;
  const int d = form->geometry.components;
  double *const factors = filled(form->elements * points * d * d, NAN);
  int64_t count = 0;
  for (int64_t e = 0; e < form->elements; e++)
    for (int entry = 0; entry < d * d; entry++)
      for (int64_t k = e * points; k < (e + 1) * points; k++)
        factors[count++] = form->coefficient[form->problem.traits & PER_POINT ? k : 0] * maps[k].measure *
                           maps[k].inverse[entry % d][entry / d];
  return weft_host_span(factors, count);
}

static void check_mfem_gradient(weft_context *context, problem p) {
  if (!is_wanted(context, p.traits)) return;
  p.traits |= JACOBIANS | L2 | TEST_L2 | UNSYMMETRIC;
  ref_form form = ref_form_create(p);
  const weft_coefficient c = coefficient_of(&form);
  weft_operator *op = NULL;
  TAP_MUST(weft_operator_create_gradient(make_geometry(context, &form), element_vector(context, &form.trial),
                                         make_basis(context, &form.trial.basis), element_vector(context, &form.test),
                                         make_basis(context, &form.test.basis), &c, &op));
  weft_point_data *data = NULL;
  TAP_MUST(weft_operator_get_factors(keep(op), &data));
  const weft_span factors = gradient_factors(&form);
  double *const got = filled(factors.length, NAN);
  check_result(weft_point_data_export(data, WEFT_BY_ELEMENT, weft_host_span(got, factors.length)), factors.length, got,
               factors.data, text("PAGradientSetup, %s", describe(p)));
  const ref_system expected = ref_integrate(1, &form, true);
  check_operator(op, &expected, APPLY | TRANSPOSE, text("PAGradientApply, %s", describe(p)));
  end_case();
}

static void check_point_data(weft_context *context) {
  enum { ELEMENTS = 37, COMPONENTS = 3 };
  const ref_basis tables = ref_basis_create(WEFT_HEXAHEDRON, 2, 3, 0);
  const int count = ELEMENTS * COMPONENTS * tables.points;
  const double *const values = ref_random(count, -1, 1);
  const weft_span got = weft_host_span(filled(count, NAN), count);
  weft_point_data *data = NULL;
  TAP_MUST(weft_point_data_create(make_basis(context, &tables), ELEMENTS, COMPONENTS, &data));
  check_result(weft_point_data_export(keep(data), WEFT_BY_ELEMENT, got), count, got.data, filled(count, 0),
               "point data starts as 0");
  const double *const by_element = in_layout(WEFT_BY_ELEMENT, ELEMENTS, COMPONENTS, tables.points, values);
  TAP_MUST(weft_point_data_import(data, WEFT_BY_ELEMENT, weft_host_span(by_element, count)));
  check_result(weft_point_data_export(data, WEFT_BY_COMPONENT, got), count, got.data, values,
               "point data changes layout");
  end_case();
}

// The cells start straight, and end curved where their order allows, so that no shortcut may outlive the update.
static void check_update(weft_context *context, problem p) {
  if (!is_wanted(context, p.traits)) return;
  const ref_form after = ref_form_create(p);
  p.traits |= AFFINE;
  ref_form form = ref_form_create(p);
  weft_geometry *const geometry = make_geometry(context, &form);
  weft_operator *op = NULL;
  TAP_MUST(create_operator(context, geometry, &form, &op));
  ref_system expected = ref_integrate(1, &form, false);
  check_operator(keep(op), &expected, APPLY, text("%s, before updates", describe(p)));

  const int checks = is_wanted(context, 0) && p.form < GRADIENT ? APPLY | DIAGONAL : APPLY;
  form.coefficient = after.coefficient;
  const weft_coefficient c = coefficient_of(&after);
  TAP_MUST(weft_operator_update(op, p.traits & ONE ? NULL : &c));
  expected = ref_integrate(1, &form, false);
  check_operator(op, &expected, checks, text("%s, with a new coefficient", describe(p)));

  TAP_MUST(weft_geometry_update(geometry, geometry_values(&after)));
  check_operator(op, &expected, APPLY, text("%s, until it is updated", describe(p)));
  TAP_MUST(weft_operator_update(op, p.traits & ONE ? NULL : &c));
  expected = ref_integrate(1, &after, false);
  check_operator(op, &expected, checks, text("%s, on a moved mesh", describe(p)));
  end_case();
}

static void check_updates(weft_context *context) {
  for (form_kind form = MASS; form <= DIVERGENCE; form++) {
    const int compiled = form == DIFFUSION ? COMPILED : 0;
    check_update(context, (problem){form, WEFT_HEXAHEDRON, {3, 1, 3}, 1, 2, 1, 4, 1, MIRRORED | compiled});
    check_update(context, (problem){form, WEFT_QUADRILATERAL, {3, 3}, 2, 2, 1, 3, 2, 0});
    check_update(context, (problem){form, WEFT_QUADRILATERAL, {3, 3}, 1, 2, 1, 3, 1, PER_POINT | RECOMPUTED});
    check_update(context, (problem){form, WEFT_QUADRILATERAL, {3, 3}, 3, 2, 1, 3, 1, PER_POINT | JACOBIANS});
    check_update(context, (problem){form, WEFT_TRIANGLE, {3, 3}, 2, 2, 1, 3, 1, DENSE});
  }
  check_update(context, (problem){MASS, WEFT_SEGMENT, {9}, 2, 2, 0, 3, 1, ONE});
}

// Straight-sided cells give the same operator whether their factors are stored or recomputed.
static void check_straight_cells(weft_context *context) {
  static const problem cases[] = {
      {0, WEFT_SEGMENT, {9}, 1, 3, 2, 4, 2, MIRRORED},
      {0, WEFT_QUADRILATERAL, {3, 3}, 1, 3, 2, 4, 1, AFFINE | MIRRORED},
      {0, WEFT_QUADRILATERAL, {3, 3}, 1, 2, 2, 3, 2, COLLOCATED | PER_POINT | MATRIX | SUBSET},
      {0, WEFT_QUADRILATERAL, {2, 2}, 1, 2, 2, 3, 1, UNSYMMETRIC},
      {0, WEFT_HEXAHEDRON, {2, 1, 2}, 1, 2, 1, 3, 1, MIRRORED},
      {0, WEFT_HEXAHEDRON, {2, 1, 2}, 1, 1, 2, 2, 2, AFFINE | PER_POINT | BLOCKED},
  };
  static const int factors[] = {0, STORED, RECOMPUTED};
  for (int k = 0; k < COUNT(cases) * COUNT(factors); k++) {
    problem p = cases[k / COUNT(factors)];
    const int traits = p.traits | factors[k % COUNT(factors)];
    for (p.form = MASS; p.form <= DIVERGENCE; p.form++) {
      p.traits = p.form == DIFFUSION ? traits : traits & ~MATRIX;
      check_problem(context, p, EVERYTHING);
    }
  }
  check_problem(
      context,
      (problem){DIFFUSION, WEFT_HEXAHEDRON, {3, 1, 3}, 1, 3, 0, 4, 1, MIRRORED | RECOMPUTED | COLLOCATED | COMPILED},
      APPLY | DIAGONAL);
  check_problem(context, (problem){GRADIENT, WEFT_HEXAHEDRON, {3, 1, 3}, 1, 2, 1, 3, 0, AFFINE | RECOMPUTED | COMPILED},
                APPLY | TRANSPOSE);
}

static void run(weft_context *context) {
  check_evaluate(context, (problem){MASS, WEFT_HEXAHEDRON, {3, 1, 3}, 2, 1, 0, 4, 1, MIRRORED | COMPILED});
  check_evaluate(context, (problem){MASS, WEFT_QUADRILATERAL, {3, 5}, 3, 1, 0, 2, 1, SURFACE | BLOCKED | SUBSET});
  check_evaluate(context, (problem){MASS, WEFT_TRIANGLE, {3, 2}, 2, 1, 0, 3, 1, DENSE | JACOBIANS});
  check_mfem_gradient(context, (problem){GRADIENT, WEFT_QUADRILATERAL, {3, 3}, 2, 3, 2, 4, 0, PER_POINT | COMPILED});
  check_mfem_gradient(context, (problem){GRADIENT, WEFT_HEXAHEDRON, {3, 1, 3}, 2, 2, 1, 3, 0, COMPILED});
  check_mfem_gradient(context, (problem){GRADIENT, WEFT_QUADRILATERAL, {3, 3}, 2, 1, 2, 3, 0, MIRRORED});
  check_mfem_gradient(context, (problem){GRADIENT, WEFT_HEXAHEDRON, {2, 2, 2}, 2, 2, 2, 3, 0, PER_POINT | MIRRORED});
  check_fields(context, (problem){MASS, WEFT_HEXAHEDRON, {3, 1, 3}, 2, 1, 0, 4, 1, MIRRORED | COMPILED});
  check_fields(context, (problem){MASS, WEFT_TRIANGLE, {3, 2}, 2, 1, 0, 3, 1, DENSE | SURFACE});
  check_point_data(context);
  check_updates(context);
  check_straight_cells(context);
}

int main(void) {
  tap_each_context(run);
  return tap_done();
}
