// Operators that are sums on a mixed mesh: updating a domain's, and the transfer that averages.
#include "tests/mesh/support.h"

#include <math.h>
#include <stdlib.h>
#include <weft/fem.h>

// u . A u for u = x.
static double energy(weft_operator *op, const weft_space *space) {
  const int64_t nodes = count_nodes(space);
  double *const x = node_positions(space), *const y = x + nodes, sum = 0;
  TAP_MUST(weft_operator_apply(op, 0, weft_host_span(x, nodes), weft_host_span(y, nodes)));
  for (int64_t n = 0; n < nodes; n++) sum += x[n] * y[n];
  free(x);
  return sum;
}

// x^2 at the points, block after block.
static int64_t sample_squares(const weft_domain *domain, double **values) {
  int blocks = 0;
  int64_t all = 0, count = 0;
  TAP_MUST(weft_domain_get_sizes(domain, &blocks, &all));
  *values = allocate(all * 64, sizeof **values);
  for (int block = 0; block < blocks; block++) {
    weft_geometry *geometry = NULL;
    int64_t elements = 0;
    int points = 0, width = 0;
    TAP_MUST(weft_domain_get_block(domain, block, NULL, NULL, &geometry));
    TAP_MUST(weft_geometry_get_sizes(geometry, &elements, &points, NULL, &width));
    double *const x = allocate(elements * width * points, sizeof *x);
    TAP_MUST(weft_geometry_evaluate(geometry, weft_host_span(x, elements * width * points), weft_host_span(NULL, 0)));
    for (int64_t q = 0; q < elements * points; q++)
      (*values)[count++] = pow(x[q / points * width * points + q % points], 2);
    free(x);
  }
  return count;
}

static void test_update(weft_context *context, const char *name) {
  weft_mesh *const mesh = read_sample(name);
  weft_space *const space = make_space(context, mesh, WEFT_H1, 2, 1);
  weft_domain *domain = NULL;
  weft_formula *formula = NULL;
  weft_operator *constant = NULL, *varying = NULL, *mass = NULL, *unlike = NULL;
  TAP_MUST(weft_domain_create(space, NULL, (weft_rules){3, 3, 3}, &domain));
  TAP_MUST(weft_formula_create("1 + x", &formula));
  TAP_MUST(weft_domain_create_diffusion(domain, NULL, &constant));
  TAP_MUST(weft_domain_create_diffusion(domain, formula, &varying));
  TAP_MUST(weft_domain_create_mass(domain, NULL, &mass));
  const double volume = integrate(mesh, WEFT_CELLS, NULL, 0), moment = integrate(mesh, WEFT_CELLS, NULL, 2), three = 3;
  double *squares = NULL;
  const int64_t count = sample_squares(domain, &squares);
  const weft_coefficient k = {weft_host_span(&three, 1), 1}, at_points = {weft_host_span(squares, count), 1};

  tap_succeeds(weft_operator_update(constant, &k), "%s: a constant updates", name);
  tap_near(energy(constant, space), 3 * volume, 1e-12, "%s: and holds on every block", name);
  tap_succeeds(weft_operator_update(varying, &at_points), "%s: values at the points update", name);
  tap_near(energy(varying, space), moment, 1e-12, "%s: and each block gets its own", name);
  for (int64_t q = 0; q < count; q++) squares[q] = 7;
  tap_fails(weft_operator_update(varying, &(weft_coefficient){weft_host_span(squares, count - 1), 1}),
            WEFT_ERROR_ARGUMENT, "at the points", "%s: too few values are refused", name);
  tap_fails(weft_operator_update(varying, &k), WEFT_ERROR_ARGUMENT, "per-point", "%s: so is a change of kind", name);
  tap_near(energy(varying, space), moment, 1e-12, "%s: and neither changes a block", name);
  TAP_MUST(weft_operator_create_sum(2, (weft_operator *[]){constant, mass}, &unlike));
  tap_fails(weft_operator_update(unlike, &k), WEFT_ERROR_ARGUMENT, "diffusion and mass", "%s: unlike terms", name);
  free(squares);
  void *const handles[] = {constant, varying, mass, unlike, formula, domain, space, mesh};
  for (int h = 0; h < COUNT(handles); h++) weft_release(handles[h]);
}

// A unit square and two triangles, with the constants 1, 10 and 100 from left to right.
static const char strip[] = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n6\n1 0 0 0\n2 1 0 0\n3 2 0 0\n4 0 1 0\n"
                            "5 1 1 0\n6 2 1 0\n$EndNodes\n$Elements\n3\n1 3 0 1 2 5 4\n2 2 0 2 3 6\n3 2 0 2 6 5\n"
                            "$EndElements\n";

static double mean_of_sides(double x, double y) {
  const double slack = 1e-9;
  const bool square = x<1 + slack, lower = x - 1> y - slack, upper = x > 1 - slack && x - 1 < y + slack;
  return (square + 10.0 * upper + 100.0 * lower) / (square + upper + lower);
}

static void test_average(weft_context *context, bool refined) {
  weft_mesh *mesh = NULL;
  weft_operator *op = NULL;
  TAP_MUST(read_text(strip, &mesh));
  weft_space *const from = make_space(context, mesh, WEFT_L2, 1, 2);
  if (refined) refine(&mesh);
  weft_space *const to = make_space(context, mesh, WEFT_H1, 3, 2);
  const int64_t m = count_nodes(from), n = count_nodes(to);
  double *const source = node_positions(from), *const target = node_positions(to);
  double *const u = allocate(4 * (m + n), sizeof *u), *const back = u + 2 * m, *const v = back + 2 * m;
  double *const expected = v + 2 * n, forwards = 0, backwards = 0;
  for (int64_t i = 0; i < m; i++) {
    u[i] = mean_of_sides(source[i], source[m + i]);
    u[m + i] = source[m + i];
  }
  for (int64_t i = 0; i < n; i++) {
    expected[i] = mean_of_sides(target[i], target[n + i]);
    expected[n + i] = target[n + i];
  }
  TAP_MUST(weft_space_create_transfer(from, to, &op));
  TAP_MUST(weft_operator_apply(op, 0, weft_host_span(u, 2 * m), weft_host_span(v, 2 * n)));
  tap_near_array(2 * n, v, expected, 1e-14, "L2 to H1%s averages the sides", refined ? " on the refined mesh" : "");
  TAP_MUST(weft_operator_apply(op, WEFT_TRANSPOSE, weft_host_span(target, 2 * n), weft_host_span(back, 2 * m)));
  for (int64_t i = 0; i < 2 * n; i++) forwards += expected[i] * target[i];
  for (int64_t i = 0; i < 2 * m; i++) backwards += u[i] * back[i];
  tap_near(backwards, forwards, 1e-13, "and so does its transpose");
  free(source);
  free(target);
  free(u);
  void *const handles[] = {op, from, to, mesh};
  for (int h = 0; h < COUNT(handles); h++) weft_release(handles[h]);
}

static void test_average_compiles(weft_context *context) {
  weft_mesh *mesh = NULL;
  weft_operator *op = NULL;
  TAP_MUST(read_text(strip, &mesh));
  weft_space *const from = make_space(context, mesh, WEFT_L2, 1, 2), *const to =
                                                                         make_space(context, mesh, WEFT_H1, 3, 2);
  TAP_MUST(weft_space_create_transfer(from, to, &op));
  tap_succeeds(weft_operator_prepare(op, 0), "the transfer that averages compiles");
  void *const handles[] = {op, from, to, mesh};
  for (int h = 0; h < COUNT(handles); h++) weft_release(handles[h]);
}

static void test_all(weft_context *context) {
  test_update(context, "plane-v41.msh");
  if (tap_full()) test_update(context, "solid-order1.msh");
  test_average(context, false);
  test_average(context, true);
}

int main(void) {
  tap_each_context(test_all);
  tap_on_context("nvrtc", test_average_compiles);
  test_update(plain_context(), "solid-order1.msh");
  return tap_done();
}
