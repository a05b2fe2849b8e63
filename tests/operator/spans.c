// Calls on the device's own memory, and objects that outlive the handles they were made from.
#include "fixture.h"

#include <math.h>

static const problem diffusion = {DIFFUSION, WEFT_HEXAHEDRON, {3, 1, 3}, 2, 2, 0, 4, 2, PER_POINT | MIRRORED | MATRIX};

// The span lies at an odd place in a larger array, whose other entries must not change.
static weft_span guarded(weft_context *context, int64_t count, const double *values) {
  double *const padded = filled(count + 2, 7);
  for (int64_t i = 0; i < count; i++) padded[1 + i] = values ? values[i] : NAN;
  return weft_device_span((double *)to_device(context, count + 2, padded).data + 1, count);
}

static void check_guarded(weft_context *context, weft_status status, weft_span span, const double *expected,
                          const char *name) {
  double *const got = from_device(context, weft_device_span((double *)span.data - 1, span.length + 2));
  if (got[0] != 7 || got[span.length + 1] != 7) got[1] = NAN;
  check_result(status, span.length, got + 1, expected, name);
}

static void check_device_operator(weft_context *context) {
  const ref_form form = ref_form_create(diffusion);
  const ref_system expected = ref_integrate(1, &form, true);
  const int64_t n = expected.rows;
  const weft_coefficient k = {guarded(context, form.coefficient_length, form.coefficient), form.coefficient_components};
  const weft_span coordinates = guarded(context, form.geometry.length, form.coordinates);
  weft_geometry *geometry = NULL;
  weft_operator *op = NULL;
  TAP_MUST(weft_geometry_create(make_restriction(context, &form.geometry), make_basis(context, &form.geometry.basis),
                                coordinates, &geometry));
  TAP_MUST(weft_fill(context, coordinates, NAN));
  TAP_MUST(weft_operator_create_diffusion(keep(geometry), make_restriction(context, &form.trial),
                                          make_basis(context, &form.trial.basis), &k, &op));
  TAP_MUST(weft_fill(context, k.values, NAN));
  TAP_MUST(weft_operator_prepare(keep(op), 0));

  const weft_span x = guarded(context, n, expected.x);
  weft_span y = guarded(context, n, NULL);
  check_guarded(context, weft_operator_apply(op, 0, x, y), y, expected.ax, "apply on device spans");
  check_guarded(context, weft_operator_apply(op, WEFT_ADD, weft_host_span(expected.x, n), y), y,
                sum_of(n, expected.ax, expected.ax), "adding, from the host to the device");
  check_guarded(context, WEFT_OK, x, expected.x, "the input is as it was");
  double *const host = filled(n, NAN);
  check_result(weft_operator_apply(op, 0, x, weft_host_span(host, n)), n, host, expected.ax,
               "from the device to the host");
  check_guarded(context, weft_operator_apply(op, WEFT_TRANSPOSE, guarded(context, n, expected.v), y), y, expected.atv,
                "transpose on device spans");
  check_guarded(context, weft_operator_diagonal(op, y), y, expected.diagonal, "diagonal on a device span");
  y = guarded(context, 2 * n, NULL);
  check_guarded(context, weft_operator_block_diagonal(op, y), y, expected.blocks, "block diagonal on a device span");

  int64_t count = 0;
  TAP_MUST(weft_operator_coo_count(op, &count));
  double *const values = filled(count, NAN);
  TAP_MUST(weft_operator_coo_values(op, weft_host_span(values, count)));
  y = guarded(context, count, NULL);
  check_guarded(context, weft_operator_coo_values(op, y), y, values,
                "COO values on a device span are those on the host");
  end_case();
}

static void check_device_stages(weft_context *context) {
  const ref_form form = ref_form_create((problem){MASS, WEFT_HEXAHEDRON, {3, 3, 3}, 1, 2, 0, 4, 3, HOLES | ARBITRARY});
  const ref_space *const space = &form.trial;
  const double *const x = ref_random(space->length, -1, 1);
  const int64_t rows = space->elements * space->components;
  const weft_span nodal = guarded(context, rows * space->basis.nodes, NULL);
  const weft_span values = guarded(context, rows * space->basis.points, NULL);
  check_guarded(context,
                weft_restriction_apply(make_restriction(context, space), 0, WEFT_BY_COMPONENT,
                                       guarded(context, space->length, x), nodal),
                nodal, ref_gather(space, x), "a restriction on device spans");
  check_guarded(
      context,
      weft_basis_apply(make_basis(context, &space->basis), WEFT_VALUE, 0, space->elements, space->components,
                       WEFT_BY_COMPONENT, nodal, values),
      values,
      ref_basis_apply(&space->basis, WEFT_VALUE, false, space->elements, space->components, ref_gather(space, x)),
      "a basis on device spans");
  end_case();
}

static void check_lifetimes(weft_context *context) {
  ref_form form = ref_form_create(diffusion);
  weft_operator *op = make_operator(context, &form);
  weft_operator *sum = NULL;
  TAP_MUST(weft_operator_create_sum(1, &op, &sum));
  end_case();
  form = ref_form_create(diffusion);
  const ref_system expected = ref_integrate(1, &form, true);
  check_operator(keep(sum), &expected, APPLY | DIAGONAL, "after all that it was made from is released");
  end_case();
}

static void run(weft_context *context) {
  check_device_operator(context);
  check_device_stages(context);
  check_lifetimes(context);
}

int main(void) {
  tap_each_context(run);
  return tap_done();
}
