// Oriented restrictions, bases with Piola maps, and the forms of vector elements.
#include "fixture.h"
#include "reference_vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <weft/function.h>

// The first two parameters are the widths of the derivative and of the value.
WEFT_WITH_SOURCE(
    weigh_source, WEFT_FUNCTION(weigh) {
      for (int f = 0; f < 2; f++)
        for (int r = 0; r < ((const int *)parameters)[f]; r++)
          for (int q = 0; q < n; q++) out[f][r * n + q] = in[f][r * n + q] * in[2][q];
      return 0;
    })

// Traits beyond those of the reference.
enum { USERS = SINGLE << 1, DETERMINISTIC = SINGLE << 2, SLOW = SINGLE << 3, BOXED = SINGLE << 4, PARTS = SINGLE << 5 };

typedef struct {
  const char *form;
  weft_shape shape;
  int geometry_order, points;
  element trial, test; // a test element of order 0 is the trial space
  int checks, traits;
} vector_case;

static weft_restriction *make_oriented(weft_context *context, const ref_elements *s) {
  weft_restriction *plain = NULL, *oriented = NULL;
  TAP_MUST(weft_restriction_create(context, s->elements, s->nodes, s->components, 1, s->length, s->offsets, &plain));
  if (s->is.bands == 0) return keep(plain);
  TAP_MUST(weft_restriction_create_oriented(plain, s->is.bands, s->matrix, &oriented));
  weft_release(plain);
  return keep(oriented);
}

static weft_mode derivative_of(element_kind kind) {
  return kind == NEDELEC ? WEFT_CURL : kind == THOMAS ? WEFT_DIVERGENCE : WEFT_GRADIENT;
}

// As [row][point][node].
static double *table_of(const ref_elements *s, weft_mode mode, int *count) {
  const int size = s->points * s->nodes;
  double *const table = filled(3 * (int64_t)size, NAN), rows[3];
  for (int i = 0; i < size; i++) {
    *count = ref_rows(s, mode, i / s->nodes, i % s->nodes, rows);
    for (int r = 0; r < *count; r++) table[r * size + i] = rows[r];
  }
  return table;
}

static weft_basis *make_mapped_basis(weft_context *context, const ref_elements *s) {
  const element_kind kind = s->is.kind;
  const bool plain = kind == SCALAR || kind == VECTOR,
             derived = kind != DENSITY && (kind != NEDELEC || s->dimension > 1);
  weft_basis *basis = NULL;
  int count = 0;
  if (s->is.order > 0) {
    TAP_MUST(plain ? weft_basis_create_tensor(context, s->dimension, s->is.order + 1, s->points_1d, s->closed,
                                              s->closed_slopes, NULL, &basis)
                   : weft_basis_create_tensor_piola(context, (weft_piola)kind, s->dimension, s->is.order, s->points_1d,
                                                    s->closed, s->closed_slopes, s->open, NULL, &basis));
    return keep(basis);
  }
  const double *const values = table_of(s, WEFT_VALUE, &count);
  const double *const derivatives = derived ? table_of(s, derivative_of(kind), &count) : NULL;
  TAP_MUST(plain
               ? weft_basis_create_dense(context, s->dimension, s->nodes, s->points, values, derivatives, NULL, &basis)
               : weft_basis_create_dense_piola(context, (weft_piola)kind, s->dimension, s->nodes, s->points, values,
                                               derivatives, NULL, &basis));
  return keep(basis);
}

static int width_in_space(const ref_elements *s, weft_mode mode, int space) {
  if (mode == WEFT_VALUE) return s->is.kind == SCALAR || s->is.kind == DENSITY ? 1 : space;
  return mode == WEFT_DIVERGENCE || (mode == WEFT_CURL && s->dimension == 2) ? 1 : space;
}

// Gives the cells a coefficient that fits the form.
static int list_products(vector_case c, const ref_elements *trial, ref_form *cells, ref_product *products) {
  const bool is_sum = !strcmp(c.form, "maxwell") || !strcmp(c.form, "grad_div"), is_mass = !strcmp(c.form, "mass");
  const weft_mode mode = is_mass ? WEFT_VALUE : derivative_of(c.trial.kind);
  products[0] = (ref_product){.trial = mode, .test = is_sum || strchr(c.form, '_') ? mode : WEFT_VALUE};
  products[1] = (ref_product){.trial = WEFT_VALUE, .test = WEFT_VALUE};
  int components = 0;
  for (ref_product *p = products; p <= products + is_sum; components += p++->components) {
    const int width = width_in_space(trial, p->trial, cells->geometry.components);
    p->first = components, p->components = c.traits & MATRIX ? width * width : 1;
  }
  cells->coefficient_components = components;
  cells->coefficient_length = components * (c.traits & PER_POINT ? cells->elements * trial->points : 1);
  cells->coefficient = c.traits & USERS ? filled(components, 1) : ref_random(cells->coefficient_length, 0.5, 2);
  return 1 + is_sum;
}

// A sum with the coefficients 1, from fields in physical space.
static weft_operator *make_users(weft_context *context, weft_geometry *geometry, const ref_form *cells,
                                 const ref_elements *s) {
  const weft_mode modes[] = {derivative_of(s->is.kind), WEFT_VALUE};
  const int space = cells->geometry.components;
  const int widths[] = {width_in_space(s, modes[0], space), width_in_space(s, modes[1], space)};
  weft_restriction *const restriction = make_oriented(context, s);
  weft_basis *const basis = make_mapped_basis(context, s);
  weft_function *function = NULL;
  weft_operator *op = NULL;
  TAP_MUST(weft_function_create(context, "weigh", weigh_source, weigh, &function));
  TAP_MUST(weft_function_set_parameters(function, widths, sizeof widths));
  TAP_MUST(weft_operator_create(keep(function), &op));
  for (int f = 0; f < 2; f++) {
    TAP_MUST(weft_operator_add_input_physical(op, f ? "u" : "du", restriction, basis, modes[f], geometry));
    TAP_MUST(weft_operator_add_output_physical(op, f ? "v" : "dv", restriction, basis, modes[f], geometry));
  }
  TAP_MUST(weft_operator_add_input_geometry(op, "measure", geometry, WEFT_MEASURE));
  return keep(op);
}

static weft_operator *make_form(weft_context *context, weft_geometry *geometry, const ref_form *cells, const char *form,
                                const ref_elements *trial, const ref_elements *test) {
  const weft_coefficient coefficient = coefficient_of(cells);
  weft_restriction *const restriction = make_oriented(context, trial);
  weft_basis *const basis = make_mapped_basis(context, trial);
  weft_operator *op = NULL;
  TAP_MUST(weft_operator_create_form(geometry, form, restriction, basis,
                                     test == trial ? restriction : make_oriented(context, test),
                                     test == trial ? basis : make_mapped_basis(context, test), &coefficient, &op));
  return keep(op);
}

// On a face, the box has one more dimension than the shape.
static ref_form make_cells(weft_shape shape, int geometry_order, int points, int traits) {
  const int dimension = ref_dimension(shape) + !!(traits & FAR_SIDE);
  const int across = points > 5 || shape > WEFT_HEXAHEDRON ? 1 : dimension == 2 ? 4 : 3;
  return ref_form_create((problem){.shape = shape,
                                   .cells = {3, dimension > 1 ? across : 0, dimension > 2},
                                   .geometry_order = geometry_order,
                                   .order = 1,
                                   .points = points,
                                   .components = 1,
                                   .traits = (traits & (USERS - 1)) | (shape > WEFT_HEXAHEDRON ? DENSE : 0)});
}

static void check_jacobian(weft_operator *residual, const ref_system *expected, const char *name) {
  weft_operator *jacobian = NULL;
  TAP_MUST(weft_operator_create_jacobian(residual, &jacobian));
  TAP_MUST(weft_operator_linearize(keep(jacobian), weft_host_span(expected->v, expected->columns)));
  check_operator(jacobian, expected, APPLY, text("%s, Jacobian", name));
}

// Two ranges, after the coefficient has doubled.
static void check_parts(weft_operator *op, ref_form *cells, const ref_system *expected, const char *name) {
  const weft_span x = weft_host_span(expected->x, expected->columns), y = zeros(expected->rows);
  cells->coefficient = sum_of(cells->coefficient_length, cells->coefficient, cells->coefficient);
  const weft_coefficient doubled = coefficient_of(cells);
  TAP_MUST(weft_operator_update(op, &doubled));
  TAP_MUST(weft_operator_apply_range(op, 0, 0, 5, x, y));
  check_span(weft_operator_apply_range(op, WEFT_ADD, 5, cells->elements - 5, x, y), y,
             sum_of(expected->rows, expected->ax, expected->ax), text("%s: updated, in two ranges", name));
}

static void check_case(weft_context *context, int number, vector_case c) {
  if (!is_wanted(context, c.traits) || ((c.traits & SLOW) && !tap_full())) return;
  const char *const name = text("case %d, %s%s", number, c.form, ref_describe_traits(c.traits & (USERS - 1)));
  TAP_MUST(weft_context_set_option(context, "deterministic", c.traits & DETERMINISTIC ? "1" : "0"));
  if (c.traits & BOXED) setenv("WEFT_MAPPING", "0,0,0,2", 1);
  ref_form cells = make_cells(c.shape, c.geometry_order, c.points, c.traits);
  const ref_elements trial = ref_elements_create(c.trial, &cells),
                     other = c.test.order ? ref_elements_create(c.test, &cells) : trial;
  const ref_elements *const test = c.test.order ? &other : &trial;
  ref_product products[2];
  const int count = list_products(c, &trial, &cells, products);
  weft_geometry *const geometry = make_geometry(context, &cells);
  weft_operator *const op = c.traits & USERS ? make_users(context, geometry, &cells, &trial)
                                             : make_form(context, geometry, &cells, c.form, &trial, test);
  const int checks = is_fallback(context) || tap_full() ? c.checks : c.checks & APPLY;
  const ref_system expected = ref_integrate_products(&cells, &trial, test, count, products, checks & COO);
  check_operator(op, &expected, checks, name);
  if (c.traits & (STORED | RECOMPUTED | QUADRATIC))
    check_info(op, "factors", c.traits & STORED ? "stored" : c.shape > WEFT_HEXAHEDRON ? "affine" : "recomputed", name);
  if ((c.traits & USERS) && !is_fallback(context) && tap_full()) check_jacobian(op, &expected, name);
  if (c.traits & PARTS) check_parts(op, &cells, &expected, name);
  if (c.traits & BOXED) unsetenv("WEFT_MAPPING");
  end_case();
}

static void check_forms(weft_context *context) {
  const weft_shape hex = WEFT_HEXAHEDRON, quad = WEFT_QUADRILATERAL, tet = WEFT_TETRAHEDRON;
  const int all = EVERYTHING, oblong = APPLY | TRANSPOSE | COO, large = APPLY | TRANSPOSE | DIAGONAL;
  const element same = {0};
  const vector_case cases[] = {
      {"maxwell", hex, 1, 3, {NEDELEC, 2, 1}, same, all, MIRRORED | RECOMPUTED | COMPILED},
      {"maxwell", hex, 2, 2, {NEDELEC, 1, 1}, same, all, MIRRORED | MATRIX | PER_POINT | HOLES | DETERMINISTIC},
      {"maxwell", hex, 2, 5, {NEDELEC, 3, 1}, same, large, QUADRATIC | SINGLE | BOXED},
      {"maxwell", hex, 1, 9, {NEDELEC, 8, 1}, same, large, STORED},
      {"maxwell", hex, 1, 12, {NEDELEC, 10, 1}, same, APPLY, STORED | SLOW},
      {"maxwell", hex, 1, 2, {NEDELEC, 2, 3}, same, all, AFFINE | MIRRORED | PARTS},
      {"maxwell", quad, 2, 4, {NEDELEC, 3, 1}, same, all, MIRRORED | MATRIX},
      {"maxwell", quad, 2, 3, {NEDELEC, 2, 1}, same, all, SURFACE | MIRRORED | PER_POINT},
      {"maxwell", tet, 2, 3, {NEDELEC, -20, 3}, same, all, HOLES | COMPILED},
      {"maxwell", tet, 1, 2, {NEDELEC, -6, 1}, same, all, AFFINE | RECOMPUTED},
      {"maxwell", tet, 1, 3, {NEDELEC, -13, 3}, same, all, AFFINE | PER_POINT | DETERMINISTIC | SINGLE},
      {"grad_div", hex, 1, 3, {THOMAS, 2, 1}, same, all, MIRRORED | STORED | DETERMINISTIC | PARTS},
      {"grad_div", hex, 1, 7, {THOMAS, 6, 1}, same, large, MIRRORED | RECOMPUTED | PER_POINT},
      {"grad_div", hex, 1, 14, {THOMAS, 9, 0}, same, APPLY, STORED | SLOW},
      {"grad_div", quad, 1, 4, {THOMAS, 2, 1}, same, all, MIRRORED | MATRIX | RECOMPUTED | BOXED},
      {"grad_div", WEFT_SEGMENT, 2, 4, {THOMAS, 3, 1}, same, all, MIRRORED},
      {"grad_div", WEFT_PRISM, 2, 2, {THOMAS, -9, 1}, same, all, MATRIX | JACOBIANS},
      {"curl_curl", hex, 2, 3, {NEDELEC, 2, 1}, same, all, MIRRORED | MATRIX},
      {"curl_curl", quad, 1, 3, {NEDELEC, 3, 0}, same, all, AFFINE | PER_POINT},
      {"curl_curl", WEFT_TRIANGLE, 2, 3, {NEDELEC, -8, 1}, {NEDELEC, -3, 1}, oblong, 0},
      {"div_div", hex, 2, 3, {THOMAS, 2, 1}, same, all, MIRRORED | BOXED},
      {"div_div", quad, 2, 2, {THOMAS, 2, 1}, same, all, SURFACE},
      {"mass", hex, 1, 3, {NEDELEC, 2, 1}, same, all, MIRRORED | RECOMPUTED},
      {"mass", hex, 1, 2, {THOMAS, 2, 1}, same, all, AFFINE | MIRRORED | MATRIX},
      {"mass", hex, 1, 3, {DENSITY, 3, 0}, same, all, MIRRORED | RECOMPUTED},
      {"mass", hex, 2, 3, {NEDELEC, 2, 1}, {THOMAS, 1, 1}, oblong, MIRRORED | MATRIX},
      {"mass", hex, 2, 2, {VECTOR, 1, 0}, {NEDELEC, -7, 3}, oblong, MIRRORED},
      {"mass", quad, 2, 3, {DENSITY, 2, 0}, {SCALAR, 2, 0}, oblong, MIRRORED},
      {"mass", quad, 2, 3, {NEDELEC, 2, 1}, same, all, FAR_SIDE | MATRIX},
      {"mass", quad, 2, 3, {DENSITY, 2, 1}, same, all, FAR_SIDE},
      {"mass", WEFT_SEGMENT, 2, 3, {NEDELEC, 2, 1}, same, all, FAR_SIDE},
      {"mass", WEFT_TRIANGLE, 2, 3, {NEDELEC, -8, 3}, {VECTOR, -3, 0}, oblong, FAR_SIDE},
      {"gradient", hex, 2, 3, {SCALAR, 2, 0}, {NEDELEC, 2, 1}, oblong, MIRRORED},
      {"gradient", tet, 1, 2, {SCALAR, -4, 0}, {THOMAS, -4, 1}, oblong, AFFINE | MATRIX},
      {"curl", hex, 2, 3, {NEDELEC, 2, 1}, {THOMAS, 2, 1}, oblong, MIRRORED},
      {"curl", hex, 1, 2, {NEDELEC, 1, 1}, same, all, MIRRORED | MATRIX | RECOMPUTED},
      {"curl", hex, 1, 2, {NEDELEC, 2, 1}, {VECTOR, 1, 0}, oblong, MIRRORED},
      {"curl", quad, 2, 3, {NEDELEC, 2, 1}, {SCALAR, 1, 0}, oblong, MIRRORED},
      {"divergence", hex, 2, 3, {THOMAS, 2, 1}, {DENSITY, 2, 0}, oblong, MIRRORED | PER_POINT},
      {"divergence", WEFT_TRIANGLE, 2, 2, {THOMAS, -8, 1}, {SCALAR, -3, 0}, oblong, 0},
      {"maxwell", hex, 2, 3, {NEDELEC, 2, 1}, same, all, USERS | MIRRORED},
      {"maxwell", quad, 1, 3, {NEDELEC, 2, 1}, same, all, USERS | SURFACE | RECOMPUTED},
      {"maxwell", tet, 1, 2, {NEDELEC, -9, 3}, same, all, USERS | AFFINE},
      {"grad_div", hex, 1, 2, {THOMAS, 1, 1}, same, all, USERS | MIRRORED | RECOMPUTED},
  };
  for (int i = 0; i < COUNT(cases); i++) check_case(context, i, cases[i]);
}

// As [element][node], for the listed elements.
static double *gather(const ref_elements *s, int count, const int64_t *elements, const double *x) {
  double *const values = filled((int64_t)count * s->nodes, 0);
  for (int i = 0; i < count * s->nodes; i++) {
    const int64_t e = elements[i / s->nodes];
    for (int n = 0; n < s->nodes; n++)
      if (s->offsets[e * s->nodes + n] >= 0)
        values[i] += ref_orientation(s, e, i % s->nodes, n) * x[s->offsets[e * s->nodes + n]];
  }
  return values;
}

static void check_restriction(weft_context *context, int bands) {
  static const int64_t chosen[] = {7, 2, 7, 0, 11};
  const ref_form cells = make_cells(WEFT_QUADRILATERAL, 1, 2, HOLES);
  const ref_elements s = ref_elements_create((element){NEDELEC, -5, bands}, &cells);
  const int64_t size = (int64_t)COUNT(chosen) * s.nodes;
  double *const x = ref_random(s.length, -1, 1), *const v = ref_random(size, -1, 1);
  double *const sums = filled(s.length, 0), *const counts = filled(s.length, 0);
  for (int64_t entry = 0; entry < s.length; entry++) {
    double *const unit = filled(s.length, 0);
    unit[entry] = 1;
    sums[entry] = ref_dot(size, gather(&s, COUNT(chosen), chosen, unit), v);
    for (int i = 0; i < size; i++) counts[entry] += s.offsets[chosen[i / s.nodes] * s.nodes + i % s.nodes] == entry;
  }
  weft_restriction *subset = NULL;
  const weft_span local = zeros(size), whole = zeros(s.length);
  TAP_MUST(weft_restriction_create_subset(make_oriented(context, &s), COUNT(chosen), chosen, &subset));
  check_span(weft_restriction_apply(keep(subset), 0, WEFT_BY_ELEMENT, weft_host_span(x, s.length), local), local,
             gather(&s, COUNT(chosen), chosen, x), text("a subset keeps its %d bands", bands));
  check_span(weft_restriction_apply(subset, WEFT_TRANSPOSE, WEFT_BY_ELEMENT, weft_host_span(v, size), whole), whole,
             sums, "  and so does its transpose");
  check_span(weft_restriction_multiplicity(subset, whole), whole, counts, "  and its multiplicity ignores them");
  end_case();
}

static void check_basis(weft_context *context, weft_shape shape, element is, weft_mode mode) {
  enum { ELEMENTS = 3, COMPONENTS = 2 };
  const ref_form cells = make_cells(shape, 1, 3, 0);
  const ref_elements s = ref_elements_create(is, &cells);
  int rows = 0;
  const double *const table = table_of(&s, mode, &rows);
  const int nodal = ELEMENTS * COMPONENTS * s.nodes, size = ELEMENTS * rows * COMPONENTS * s.points;
  double *const x = ref_random(nodal, -1, 1), *const expected = filled(size, 0);
  for (int64_t i = 0; i < size; i++) {
    const int64_t point = i % s.points, c = i / s.points % COMPONENTS, row = i / s.points / COMPONENTS % rows;
    expected[i] = ref_dot(s.nodes, table + (row * s.points + point) * s.nodes,
                          x + (i / (size / ELEMENTS) * COMPONENTS + c) * s.nodes);
  }
  const weft_span got = zeros(size);
  check_span(weft_basis_apply(make_mapped_basis(context, &s), mode, 0, ELEMENTS, COMPONENTS, WEFT_BY_ELEMENT,
                              weft_host_span(x, nodal), got),
             got, expected, text("mode %d of element %d alone, order %d", mode, is.kind, is.order));
  end_case();
}

#define REFUSES(call, words) tap_fails(call, WEFT_ERROR_ARGUMENT, words, "refuses: %s", words)

static void check_refusals(weft_context *context) {
  const ref_form cells = make_cells(WEFT_HEXAHEDRON, 1, 2, 0);
  const ref_elements edges = ref_elements_create((element){NEDELEC, 1, 1}, &cells),
                     corners = ref_elements_create((element){SCALAR, 1, 0}, &cells);
  weft_restriction *const oriented = make_oriented(context, &edges), *const plain = make_oriented(context, &corners);
  weft_basis *const nedelec = make_mapped_basis(context, &edges), *const lagrange =
                                                                      make_mapped_basis(context, &corners);
  weft_geometry *const g = make_geometry(context, &cells);
  weft_restriction *r = NULL;
  weft_basis *b = NULL;
  weft_operator *op = NULL;
  int8_t *const matrix = corners.matrix;
  const double *const table = edges.closed;
  REFUSES(weft_restriction_create_oriented(oriented, 1, edges.matrix, &r), "oriented already");
  REFUSES(weft_restriction_create_oriented(plain, 2, matrix, &r), "1 or 3 bands");
  REFUSES(weft_restriction_create_oriented(plain, 1, matrix, &r), "not 1 or -1");
  matrix[0] = 1;
  REFUSES(weft_restriction_create_oriented(plain, 3, matrix, &r), "outside the element");
  matrix[0] = 0, matrix[4] = -12;
  REFUSES(weft_restriction_create_oriented(plain, 3, matrix, &r), "the limit is 11");
  REFUSES(weft_basis_create_tensor_piola(context, (weft_piola)0, 3, 1, 2, table, NULL, table, NULL, &b), "Piola map");
  REFUSES(weft_basis_create_tensor_piola(context, WEFT_COVARIANT, 3, 0, 2, table, NULL, table, NULL, &b), "order is 0");
  REFUSES(weft_basis_create_tensor_piola(context, WEFT_COVARIANT, 3, 1, 2, NULL, NULL, table, NULL, &b),
          "closed_values");
  REFUSES(weft_basis_create_dense_piola(context, WEFT_INTEGRAL, 2, 1, 1, table, table, NULL, &b), "no derivatives");
  REFUSES(weft_basis_apply(nedelec, WEFT_GRADIENT, 0, 0, 1, WEFT_BY_ELEMENT, zeros(0), zeros(0)), "has no gradient");
  REFUSES(weft_operator_create_form(g, "div_div", oriented, nedelec, oriented, nedelec, NULL, &op), "contravariant");
  REFUSES(weft_operator_create_form(g, "curl_curl", plain, lagrange, plain, lagrange, NULL, &op), "covariant");
  REFUSES(weft_operator_create_form(g, "maxwell", oriented, nedelec, oriented, nedelec, NULL, &op),
          "2 or 18 components");
  REFUSES(weft_operator_create_form(g, "mass", oriented, nedelec, plain, lagrange, NULL, &op), "cannot multiply 3");
  REFUSES(weft_operator_create_diffusion(g, oriented, nedelec, NULL, &op), "takes no basis with a Piola map");
  end_case();
}

static void check_all(weft_context *context) {
  check_forms(context);
  if (is_fallback(context)) check_refusals(context);
  if (!is_wanted(context, 0)) return;
  check_restriction(context, 1);
  check_restriction(context, 3);
  check_basis(context, WEFT_HEXAHEDRON, (element){NEDELEC, 2, 0}, WEFT_CURL);
  check_basis(context, WEFT_HEXAHEDRON, (element){THOMAS, 2, 0}, WEFT_VALUE);
  check_basis(context, WEFT_QUADRILATERAL, (element){THOMAS, 3, 0}, WEFT_DIVERGENCE);
  check_basis(context, WEFT_TETRAHEDRON, (element){NEDELEC, -7, 0}, WEFT_CURL);
}

int main(void) {
  tap_each_context(check_all);
  return tap_done();
}
