// Frozen: what release 0.2 adds to operators on one's own arrays. The mesh is two cells of 2 by 1, one on the other.
#include "common.h"

#include <string.h>
#include <weft/function.h>

// The input `material` holds the lower triangle of a conductivity, and then a number whose root divides it.
// clang-format off
WEFT_WITH_SOURCE(source,
WEFT_FUNCTION(conduct) {
  WEFT_SIZES(dimension, space);
  if (WEFT_WIDTH(1) != WEFT_MATRIX_SIZE(true, space) + 1) return 1;
  WEFT_RESHAPE(const weft_scalar, du, in[0], n, space);
  WEFT_RESHAPE(const weft_scalar, k, in[1], n, WEFT_MATRIX_SIZE(true, space));
  WEFT_RESHAPE(const weft_scalar, divisor, WEFT_AFTER(k), n);
  WEFT_RESHAPE(weft_scalar, dv, out[0], n, space);
  WEFT_FOREACH_POINT (q, n) {
    const weft_scalar scale = weft_reciprocal_root(WEFT_AT(divisor, q)) * in[2][q];
    WEFT_FOR (i, space)
      WEFT_SUM(WEFT_AT(dv, q, i), j, space,
               scale * WEFT_AT(k, q, WEFT_MATRIX_INDEX(true, space, i, j)) * WEFT_AT(du, q, j));
  }
  return 0;
})
// clang-format on

// Linear functions on [0, 1], at two Gauss points.
#define NEAR 0.78867513459481288
#define FAR (1 - NEAR)
static const double hats[] = {NEAR, FAR, FAR, NEAR}, slopes[] = {-1, 1, -1, 1}, halves[] = {0.5, 0.5}, ones[] = {1, 1};
static const double xy[] = {0, 2, 0, 2, 0, 2, /* then y */ 0, 0, 1, 1, 2, 2};
static const int32_t corners[] = {0, 1, 2, 3, 2, 3, 4, 5};

static weft_span list(const double *values, int64_t count) { return weft_host_span(values, count); }

static weft_geometry *shapes(weft_basis *basis, int64_t count, int nodes, const int32_t *offsets) {
  NEW(weft_restriction, vertices, weft_restriction_create, context, count, nodes, 2, 6, 12, offsets);
  NEW(weft_geometry, geometry, weft_geometry_create, vertices, basis, list(xy, 12));
  return geometry;
}

static void conduction(void) {
  NEW(weft_basis, basis, weft_basis_create_tensor, context, 2, 2, 2, hats, slopes, halves);
  NEW(weft_restriction, nodes, weft_restriction_create, context, 2, 4, 1, 6, 6, corners);
  weft_geometry *const geometry = shapes(basis, 2, 4, corners);
  double values[2][4][4]; // k = [3 1; 1 5] / 2 below, and twice that above
  for (int i = 0; i < 32; i++) values[i / 16][i / 4 % 4][i % 4] = (const double[]){3, 1, 5, 4, 3, 1, 5, 1}[i / 4];
  NEW(weft_point_data, material, weft_point_data_create, basis, 2, 4);
  TAP_MUST(weft_point_data_import(material, WEFT_BY_ELEMENT, list((double *)values, 32)));
  NEW(weft_function, law, weft_function_create_sized, context, "conduct", source, conduct, 2, 2);
  TAP_MUST(weft_function_set_widths(law, 3, (const int[]){2, 4, 1}, 1, (const int[]){2}));
  NEW(weft_operator, op, weft_operator_create, law);
  TAP_MUST(weft_operator_add_input_physical(op, "du", nodes, basis, WEFT_GRADIENT, geometry));
  TAP_MUST(weft_operator_add_input_data(op, "material", material));
  TAP_MUST(weft_operator_add_input_geometry(op, "dx", geometry, WEFT_MEASURE));
  TAP_MUST(weft_operator_add_output_physical(op, "dv", nodes, basis, WEFT_GRADIENT, geometry));

  const weft_span x = list(xy, 6), y = list(xy + 6, 6), result = zeros(6);
  int64_t elements = 0;
  tap_near(pairing(y, op, x), 1 + 2, 1e-13, "the conductivity across");
  TAP_MUST(weft_operator_get_elements(op, &elements));
  TAP_MUST(weft_operator_prepare(op, WEFT_RANGE));
  TAP_MUST(weft_operator_apply_range(op, 0, 1, elements - 1, y, result));
  tap_near(dot(y, result), 10, 1e-13, "the upper cell alone");
  TAP_MUST(weft_operator_apply_range(op, WEFT_ADD, 0, 1, y, result));
  tap_near(dot(y, result), 15, 1e-13, "and then the lower");
  REFUSED(weft_operator_apply_range(op, 0, 1, elements, y, result), "a range past the end");
}

static void single_precision(void) {
  NEW(weft_basis, basis, weft_basis_create_tensor, context, 2, 2, 2, hats, slopes, halves);
  NEW(weft_restriction, nodes, weft_restriction_create, context, 2, 4, 1, 6, 6, corners);
  weft_geometry *const geometry = shapes(basis, 2, 4, corners);
  TAP_MUST(weft_geometry_set_option(geometry, "precision", "single"));
  NEW(weft_operator, mass, weft_operator_create_mass, geometry, nodes, basis, NULL);
  const weft_span y = list(xy + 6, 6), result = zeros(6), at_points = zeros(8);
  weft_span in, out;
  TAP_MUST(weft_allocate(context, WEFT_FLOAT32, 6, &in));
  TAP_MUST(weft_allocate(context, WEFT_FLOAT32, 6, &out));
  TAP_MUST(weft_convert(context, y, in));
  TAP_MUST(weft_operator_apply(mass, 0, in, out));
  TAP_MUST(weft_convert(context, out, result));
  tap_near(dot(y, result), 16.0 / 3, 1e-5, "a mass in single precision");
  REFUSED(weft_operator_apply(mass, 0, y, result), "doubles in its place");

  NEW(weft_point_data, samples, weft_point_data_create_single, basis, 2, 1);
  NEW(weft_function, copy, weft_function_create_identity, context);
  NEW(weft_operator, sample, weft_operator_create, copy);
  TAP_MUST(weft_operator_set_option(sample, "precision", "single"));
  TAP_MUST(weft_operator_add_input(sample, "u", nodes, basis, WEFT_VALUE));
  TAP_MUST(weft_operator_add_output_data(sample, "samples", samples));
  TAP_MUST(weft_operator_apply(sample, 0, in, (weft_span){0}));
  TAP_MUST(weft_point_data_export(samples, WEFT_BY_ELEMENT, at_points));
  check_values(at_points, (const double[]){FAR, FAR, NEAR, NEAR, 1 + FAR, 1 + FAR, 1 + NEAR, 1 + NEAR}, 1e-6,
               "point data in single precision");
  const char *precision;
  TAP_MUST(weft_operator_get_info(sample, "precision", &precision));
  tap_ok(strcmp(precision, "single") == 0, "which the operator reports");
}

static void vector_elements(void) {
  // The unknowns of (y, 0) are its integrals along the edges, of which the middle one runs backwards.
  NEW(weft_basis, bilinear, weft_basis_create_tensor, context, 2, 2, 2, hats, slopes, halves);
  NEW(weft_basis, nedelec, weft_basis_create_tensor_piola, context, WEFT_COVARIANT, 2, 1, 2, hats, slopes, ones,
      halves);
  NEW(weft_restriction, plain, weft_restriction_create, context, 2, 4, 1, 7, 7,
      (const int32_t[]){0, 1, 3, 4, 1, 2, 5, 6});
  NEW(weft_restriction, edges, weft_restriction_create_oriented, plain, 1, (const int8_t[]){1, -1, 1, 1, -1, 1, 1, 1});
  const weft_coefficient ab = {list((const double[]){5, 3}, 2), 2};
  NEW(weft_operator, maxwell, weft_operator_create_form, shapes(bilinear, 2, 4, corners), "maxwell", edges, nedelec,
      edges, nedelec, &ab);
  const weft_span shear = list((const double[]){0, -2, 4, 0, 0, 0, 0}, 7);
  tap_near(pairing(shear, maxwell, shear), 5 * 4 + 3 * 16.0 / 3, 1e-13, "Nedelec's element from tables");

  // On the triangle (0, 0), (2, 0), (0, 1), the reference field (r, s) is (x, y) / 2, with a divergence of 1.
  const double third = 1.0 / 3;
  NEW(weft_basis, linear, weft_basis_create_dense, context, 2, 3, 1, (const double[]){third, third, third},
      (const double[]){-1, 1, 0, -1, 0, 1}, halves);
  NEW(weft_basis, radial, weft_basis_create_dense_piola, context, WEFT_CONTRAVARIANT, 2, 1, 1,
      (const double[]){third, third}, (const double[]){2}, halves);
  NEW(weft_restriction, flux, weft_restriction_create, context, 1, 1, 1, 1, 1, corners);
  NEW(weft_operator, grad_div, weft_operator_create_form, shapes(linear, 1, 3, corners), "grad_div", flux, radial, flux,
      radial, &ab);
  tap_near(pairing(list(ones, 1), grad_div, list(ones, 1)), 5 + 3 * 5.0 / 36, 1e-13, "a dense one, at its centre");
}

static weft_side side_of(weft_basis *basis, int nodes, const int32_t *turned) {
  NEW(weft_restriction, restriction, weft_restriction_create, context, 1, nodes, 1, 6, 6, turned);
  return (weft_side){restriction, basis, shapes(basis, 1, nodes, turned)};
}

static void sides(void) {
  const weft_span x = list(xy, 6), y = list(xy + 6, 6);
  NEW(weft_basis, square, weft_basis_create_tensor_side, context, 2, 2, 2, hats, slopes, halves,
      (const double[]){1, 0, -1, 1});
  const weft_side top = side_of(square, 4, (const int32_t[]){4, 5, 2, 3});
  const weft_coefficient sk = {list((const double[]){10, 1}, 2), 2};
  NEW(weft_operator, penalty, weft_operator_create_face_form, "penalty", &top, NULL, &sk);
  tap_near(pairing(x, penalty, y), 10 * 2 * 2 - 2, 1e-13, "the penalty on the top");

  NEW(weft_basis, triangle, weft_basis_create_dense_side, context, 2, 3, 2,
      (const double[]){NEAR, FAR, 0, FAR, NEAR, 0}, (const double[]){-1, 1, 0, -1, 1, 0, -1, 0, 1, -1, 0, 1}, halves);
  const weft_side slant = side_of(triangle, 3, (const int32_t[]){1, 2, 0});
  NEW(weft_operator, mass, weft_operator_create_face_form, "mass", &slant, NULL, NULL);
  tap_near(pairing(x, mass, y), sqrt(5) / 3, 1e-13, "the mass on a triangle's long side");
}

int main(void) {
  run(conduction);
  run(single_precision);
  run(vector_elements);
  run(sides);
  return tap_done();
}
