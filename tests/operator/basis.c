// Bases alone, with each check named after libCEED's kernel.
#include "fixture.h"

#include <math.h>

typedef struct {
  weft_shape shape;
  int order, points, components, elements, traits;
} basis_case;

static const basis_case cases[] = {
    // Fewer points than nodes
    {WEFT_SEGMENT, 4, 2, 2, 19, COMPILED},
    {WEFT_QUADRILATERAL, 4, 1, 1, 9, COMPILED},
    {WEFT_HEXAHEDRON, 4, 2, 1, 5, COMPILED},
    {WEFT_SEGMENT, 4, 1, 1, 19, 0},
    {WEFT_QUADRILATERAL, 4, 2, 3, 9, 0},
    {WEFT_HEXAHEDRON, 4, 1, 2, 5, 0},
    // Collocated
    {WEFT_SEGMENT, 5, 6, 3, 70, COLLOCATED},
    {WEFT_QUADRILATERAL, 2, 3, 2, 33, COLLOCATED | ARBITRARY | COMPILED},
    {WEFT_HEXAHEDRON, 3, 4, 3, 9, COLLOCATED},
    {WEFT_HEXAHEDRON, 2, 3, 1, 1, L2},
    // Users' tables
    {WEFT_SEGMENT, 3, 4, 1, 8, ARBITRARY},
    {WEFT_QUADRILATERAL, 3, 6, 2, 17, UNSYMMETRIC},
    {WEFT_QUADRILATERAL, 3, 3, 5, 4, ARBITRARY},
    {WEFT_HEXAHEDRON, 2, 4, 3, 37, ARBITRARY | COMPILED},
    {WEFT_HEXAHEDRON, 3, 4, 1, 3, UNSYMMETRIC},
    // The ends of the range
    {WEFT_HEXAHEDRON, 0, 2, 2, 100, L2},
    {WEFT_HEXAHEDRON, 7, 9, 3, 3, 0},
    {WEFT_HEXAHEDRON, 16, 18, 1, 1, 0},
    {WEFT_QUADRILATERAL, 16, 18, 2, 3, 0},
    {WEFT_SEGMENT, 31, 40, 1, 3, 0},
    // Dense
    {WEFT_SEGMENT, 2, 4, 2, 5, DENSE | ARBITRARY},
    {WEFT_TRIANGLE, 3, 2, 3, 21, DENSE},
    {WEFT_TETRAHEDRON, 2, 3, 2, 13, DENSE | COMPILED},
    {WEFT_TETRAHEDRON, 8, 8, 1, 6, DENSE},
    {WEFT_PRISM, 2, 3, 1, 9, DENSE},
    {WEFT_HEXAHEDRON, 2, 3, 2, 9, DENSE | COLLOCATED},
};

static void check_mode(weft_basis *basis, const ref_basis *tables, basis_case c, weft_mode mode, bool transpose,
                       const char *name) {
  // The components and the length of a row, at the nodes and at the points.
  const int widths[2] = {c.components, c.components * (mode == WEFT_GRADIENT ? tables->dimension : 1)};
  const int lengths[2] = {tables->nodes, tables->points};
  const int from = transpose;
  const int to = !transpose;
  const int64_t in_count = (int64_t)c.elements * widths[from] * lengths[from];
  const int64_t count = (int64_t)c.elements * widths[to] * lengths[to];
  const double *const in = ref_random(in_count, -1, 1);
  const double *const result = ref_basis_apply(tables, mode, transpose, c.elements, c.components, in);
  for (int variant = 0; variant < (mode == WEFT_WEIGHT ? 2 : 4); variant++) {
    const weft_layout layout = variant % 2 ? WEFT_BY_COMPONENT : WEFT_BY_ELEMENT;
    const bool add = variant >= 2;
    weft_span input = weft_host_span(in_layout(layout, c.elements, widths[from], lengths[from], in), in_count);
    if (mode == WEFT_WEIGHT) input = weft_host_span(NULL, 0);
    double *const out = add ? ref_random(count, -1, 1) : filled(count, NAN);
    const double *expected = in_layout(layout, c.elements, widths[to], lengths[to], result);
    if (add) expected = sum_of(count, expected, out);
    const int flags = (transpose ? WEFT_TRANSPOSE : 0) | (add ? WEFT_ADD : 0);
    check_result(
        weft_basis_apply(basis, mode, flags, c.elements, c.components, layout, input, weft_host_span(out, count)),
        count, out, expected,
        text("%s%s%s by %s", name, transpose ? "Transpose" : "", add ? "Add" : "",
             variant % 2 ? "component" : "element"));
  }
}

static void check_basis(weft_context *context, basis_case c) {
  if (!is_wanted(context, c.traits)) return;
  const ref_basis tables = ref_basis_create(c.shape, c.order, c.points, c.traits);
  weft_basis *const basis = make_basis(context, &tables);
  const char *const name = text("%dD, p=%d, Q=%d, %d components%s", tables.dimension, c.order, c.points, c.components,
                                ref_describe_traits(c.traits));
  ref_basis sizes = {0};
  TAP_MUST(weft_basis_get_sizes(basis, &sizes.dimension, &sizes.nodes, &sizes.points));
  tap_ok(sizes.dimension == tables.dimension && sizes.nodes == tables.nodes && sizes.points == tables.points,
         "%s: sizes", name);
  const char *const form = c.traits & COLLOCATED && tables.is_tensor ? "Collocated" : "";
  for (int transpose = 0; transpose <= 1; transpose++) {
    check_mode(basis, &tables, c, WEFT_VALUE, transpose, text("%s: Interp%s", name, form));
    check_mode(basis, &tables, c, WEFT_GRADIENT, transpose, text("%s: Grad%s", name, form));
  }
  c.components = 1;
  check_mode(basis, &tables, c, WEFT_WEIGHT, false, text("%s: Weight", name));
  end_case();
}

// Tables that tempt a shortcut which is wrong for them.
static void check_awkward_tables(weft_context *context) {
  static const struct {
    const char *name;
    double values[9], gradients[9];
  } awkward[] = {
      {"values of rank one", {1, 1, 1, 1, 1, 1, 1, 1, 1}, {-3, 4, -1, -1, 0, 1, 1, -4, 3}},
      {"nearly singular values", {1, 2, 3, 2, 4 + 1e-9, 6, 1, 0, 1}, {-3, 4, -1, -1, 0, 1, 1, -4, 3}},
      {"nearly collocated", {1, 1e-10, 0, 0, 1, 0, 0, 1e-10, 1}, {-3, 4, -1, -1, 0, 1, 1, -4, 3}},
      {"nearly symmetric", {3, 2, 1, 1, 4, 1, 1, 2, 3 + 1e-9}, {-3, 4, -1, -1, 0, 1, 1, -4, 3 + 1e-9}},
      {"symmetric values alone", {3, 2, 1, 1, 4, 1, 1, 2, 3}, {1, 2, 3, 4, 5, 6, 7, 8, 10}},
      {"reversed nodes", {0, 0, 1, 0, 1, 0, 1, 0, 0}, {-1, 4, -3, 1, 0, -1, 3, -4, 1}},
  };
  if (!is_wanted(context, 0)) return;
  const basis_case c = {WEFT_HEXAHEDRON, 2, 3, 1, 3, ARBITRARY};
  for (int k = 0; k < COUNT(awkward); k++) {
    ref_basis tables = ref_basis_create(c.shape, c.order, c.points, c.traits);
    tables.values = copy_of(9, awkward[k].values);
    tables.gradients = copy_of(9, awkward[k].gradients);
    weft_basis *const basis = make_basis(context, &tables);
    for (int transpose = 0; transpose <= 1; transpose++) {
      check_mode(basis, &tables, c, WEFT_VALUE, transpose, text("%s: Interp", awkward[k].name));
      check_mode(basis, &tables, c, WEFT_GRADIENT, transpose, text("%s: Grad", awkward[k].name));
    }
    end_case();
  }
}

static void run(weft_context *context) {
  for (int k = 0; k < COUNT(cases); k++) check_basis(context, cases[k]);
  check_awkward_tables(context);
}

int main(void) {
  tap_each_context(run);
  return tap_done();
}
