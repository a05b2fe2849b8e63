// The solver and the forms as a C program calls them, with vectors in host memory.
#include "tests/tap.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft/fem.h>

typedef struct {
  weft_mesh *mesh;
  weft_space *space;
  weft_domain *cells;
  weft_region *boundary;
  int64_t n;
} plate;

static plate open_plate(weft_context *context, int components) {
  const char *top = getenv("top_srcdir");
  char path[4096];
  plate p = {0};
  (void)snprintf(path, sizeof path, "%s/examples/meshes/plate-quad3.msh", top ? top : ".");
  TAP_MUST(weft_mesh_read(path, &p.mesh));
  TAP_MUST(weft_space_create(context, p.mesh, WEFT_H1, 3, components, &p.space));
  TAP_MUST(weft_space_get_sizes(p.space, NULL, NULL, &p.n));
  TAP_MUST(weft_domain_create(p.space, NULL, (weft_rules){.tensor = 5}, &p.cells));
  TAP_MUST(weft_region_create(p.mesh, WEFT_BOUNDARY, NULL, &p.boundary));
  p.n *= components;
  return p;
}

static void close_plate(plate *p) {
  void *const handles[] = {p->mesh, p->space, p->cells, p->boundary};
  for (int i = 0; i < 4; i++) weft_release(handles[i]);
}

static weft_formula *parse(const char *text) {
  weft_formula *formula = NULL;
  TAP_MUST(weft_formula_create(text, &formula));
  return formula;
}

enum { MOST = 2000 };

static void interpolate(const plate *p, const weft_region *region, const char *text, double values[MOST]) {
  weft_formula *formula = parse(text);
  for (int i = 0; i < MOST; i++) values[i] = 0;
  TAP_MUST(weft_space_interpolate(p->space, region, formula, weft_host_span(values, p->n)));
  weft_release(formula);
}

static void count_looks(void *user, int64_t iterations, double residual) {
  (void)iterations, (void)residual;
  ++*(int *)user;
}

// A solve that stops by itself, and one that is cut off at the same count, must end on the same bits.
static void check_stopping(const plate *p, weft_solver *solver, weft_span b) {
  double x[MOST], cut_off[MOST], residual = 1;
  int64_t iterations = 0, cut_iterations = 0;
  int looks = 0;
  interpolate(p, p->boundary, "x + 2 * y", x);
  interpolate(p, p->boundary, "x + 2 * y", cut_off);
  TAP_MUST(weft_solver_set_limits(solver, 1e-3, 1000));
  TAP_MUST(weft_solver_set_monitor(solver, count_looks, &looks));
  TAP_MUST(weft_solver_solve(solver, b, weft_host_span(x, p->n)));
  TAP_MUST(weft_solver_set_monitor(solver, NULL, NULL));
  TAP_MUST(weft_solver_get_result(solver, &iterations, &residual));
  tap_ok(looks > 0 && looks <= iterations && residual <= 1e-3 && residual > 1e-4, "a solve stops at its tolerance");
  TAP_MUST(weft_solver_set_limits(solver, 1e-12, iterations));
  tap_fails(weft_solver_solve(solver, b, weft_host_span(cut_off, p->n)), WEFT_ERROR_CONVERGENCE, "no convergence",
            "running out of iterations is an error");
  TAP_MUST(weft_solver_get_result(solver, &cut_iterations, NULL));
  tap_ok(cut_iterations == iterations, "after exactly that many");
  tap_near_array(p->n, cut_off, x, 0, "iterations queued past the end change nothing");
  TAP_MUST(weft_solver_set_limits(solver, 1e-13, 1000));
}

static int64_t count_iterations(weft_solver *solver, weft_span b, weft_span x) {
  int64_t iterations = 0;
  TAP_MUST(weft_solver_solve(solver, b, x));
  TAP_MUST(weft_solver_get_result(solver, &iterations, NULL));
  return iterations;
}

// As a time loop does that has reached its steady state.
static void check_restarts(const plate *p, weft_solver *solver, weft_span b) {
  double x[MOST], expected[MOST];
  const weft_span solution = weft_host_span(x, p->n);
  interpolate(p, NULL, "x + 2 * y", expected);
  interpolate(p, p->boundary, "x + 2 * y", x);
  TAP_MUST(weft_solver_set_limits(solver, 1e-8, 1000));
  const int64_t cold = count_iterations(solver, b, solution);
  TAP_MUST(weft_solver_set_tolerances(solver, 1e-7, 0));
  tap_ok(count_iterations(solver, b, solution) == 0, "a guess within the tolerance relative to b needs no iteration");
  TAP_MUST(weft_solver_set_tolerances(solver, 0, 1e-4));
  tap_ok(count_iterations(solver, b, solution) == 0, "nor does one within the absolute tolerance");
  TAP_MUST(weft_solver_set_tolerances(solver, 0, 0));
  const int64_t warm = count_iterations(solver, b, solution);
  tap_ok(warm > 0 && warm <= cold, "without those it is improved, in no more iterations than from nothing");
  tap_near_array(p->n, x, expected, 1e-12, "to rounding level");
  tap_ok(count_iterations(solver, b, solution) == 0, "where the next solve stops at once");

  interpolate(p, p->boundary, "x + 2 * y", x);
  for (int i = 0; i < MOST; i++) x[i] = x[i] == 0 && expected[i] != 0 ? 1e30 * sin(i) : x[i];
  TAP_MUST(weft_solver_solve(solver, b, solution));
  tap_near_array(p->n, x, expected, 1e-6, "a wild guess does not loosen the tolerance");
  interpolate(p, p->boundary, "1", x);
  for (int i = 0; i < MOST; i++) x[i] = 1 - x[i], expected[i] = 0;
  tap_ok(count_iterations(solver, b, solution) < 1.5 * (double)cold, "without data a guess decays at the usual cost");
  tap_near_array(p->n, x, expected, 1e-6, "to 0");
  TAP_MUST(weft_solver_set_limits(solver, 1e-13, 1000));
}

// A ring of one element names its first unknown twice, and so has no diagonal to give.
static void check_without_diagonal(weft_context *context) {
  weft_region *cells = NULL;
  weft_restriction *ring = NULL, *line = NULL;
  weft_basis *basis = NULL;
  weft_geometry *geometry = NULL;
  weft_mesh *mesh = NULL;
  weft_space *space = NULL;
  weft_operator *op = NULL;
  weft_solver *solver = NULL;
  const weft_cell_list cell = {WEFT_SEGMENT, 1, (const int64_t[]){0, 1}, (const double[]){0, 1e-12}};
  double b[4], x[4] = {0}, expected[4] = {1, -2, 3, 5};
  TAP_MUST(weft_mesh_create(&(weft_mesh_arrays){1, 1, WEFT_UNIFORM, 1, &cell, 0, NULL, NULL}, &mesh));
  TAP_MUST(weft_space_create(context, mesh, WEFT_H1, 4, 1, &space));
  TAP_MUST(weft_region_create(mesh, WEFT_CELLS, NULL, &cells));
  TAP_MUST(weft_space_create_block(space, cells, 0, 6, &line, &basis, &geometry));
  TAP_MUST(weft_restriction_create(context, 1, 5, 1, 0, 4, (const int32_t[]){0, 1, 2, 3, 0}, &ring));
  TAP_MUST(weft_operator_create_mass(geometry, ring, basis, NULL, &op));
  TAP_MUST(weft_operator_apply(op, 0, weft_host_span(expected, 4), weft_host_span(b, 4)));
  TAP_MUST(weft_solver_create(context, op, &solver));
  TAP_MUST(weft_solver_set_option(solver, "preconditioner", "none"));
  TAP_MUST(weft_solver_solve(solver, weft_host_span(b, 4), weft_host_span(x, 4)));
  tap_near_array(4, x, expected, 1e-8, "an operator without a diagonal needs none unpreconditioned");
  void *const handles[] = {solver, op, ring, line, basis, geometry, cells, space, mesh};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
}

static void check_update(const plate *p, weft_solver *solver, weft_operator *op) {
  double x[MOST], b[MOST], expected[MOST], k = 1e-12;
  interpolate(p, p->boundary, "x + 2 * y", x);
  interpolate(p, NULL, "x + 2 * y", expected);
  for (int i = 0; i < MOST; i++) b[i] = 0, x[i] += x[i] == 0 && expected[i] != 0 ? 0 : 1e6, expected[i] += 1e6;
  TAP_MUST(weft_solver_set_limits(solver, 1e-8, 1000));
  TAP_MUST(weft_operator_update(op, &(weft_coefficient){.components = 1, .values = weft_host_span(&k, 1)}));
  TAP_MUST(weft_solver_solve(solver, weft_host_span(b, p->n), weft_host_span(x, p->n)));
  tap_near_array(p->n, x, expected, 1e-11, "a solve after an update is judged by the new diagonal");
  TAP_MUST(weft_operator_update(op, NULL));
  TAP_MUST(weft_solver_set_limits(solver, 1e-13, 1000));
}

static void check_other_context(weft_operator *op) {
  weft_context *other = NULL;
  weft_solver *solver = NULL;
  TAP_MUST(weft_context_create("cpu", &other));
  tap_fails(weft_solver_create(other, op, &solver), WEFT_ERROR_ARGUMENT, "another context",
            "an operator of another context");
  weft_release(other);
}

static void check_refusals(const plate *p, weft_solver *solver, weft_operator *op, double *b, double *x) {
  const weft_span load = weft_host_span(b, p->n), solution = weft_host_span(x, p->n);
  tap_fails(weft_solver_fix(solver, 1, &p->n), WEFT_ERROR_ARGUMENT, "fixes unknown", "an unknown out of range");
  tap_fails(weft_solver_fix_mean(solver, load), WEFT_ERROR_ARGUMENT, "not both", "a mean besides fixed unknowns");
  tap_fails(weft_solver_set_option(solver, "smoother", "1"), WEFT_ERROR_ARGUMENT, "smoother", "an unknown option");
  tap_fails(weft_solver_set_limits(solver, NAN, 1), WEFT_ERROR_ARGUMENT, "tolerance", "a tolerance of NaN");
  tap_fails(weft_solver_set_tolerances(solver, 0, -1), WEFT_ERROR_ARGUMENT, "absolute",
            "a negative absolute tolerance");
  tap_fails(weft_solver_set_tolerances(solver, NAN, 0), WEFT_ERROR_ARGUMENT, "relative to b", "NaN relative to b");
  tap_fails(weft_solver_set_option(solver, "components", "9999"), WEFT_ERROR_ARGUMENT, "divides",
            "too many components");
  check_other_context(op);
  tap_fails(weft_solver_add_level(solver, op, NULL), WEFT_ERROR_ARGUMENT, "NULL", "a level without a prolongation");
  tap_fails(weft_solver_solve(solver, weft_host_span(b, 3), solution), WEFT_ERROR_ARGUMENT, "b has 3 entries",
            "a short vector");
  for (int i = 0; i < MOST; i++) b[i] = NAN;
  tap_fails(weft_solver_solve(solver, load, solution), WEFT_ERROR_CONVERGENCE, "not finite", "a load of NaN");
}

static void check_solver(weft_context *context) {
  TAP_MUST(weft_context_set_option(context, "deterministic", "1"));
  plate p = open_plate(context, 1);
  weft_operator *op = NULL;
  weft_solver *solver = NULL;
  double b[MOST] = {0}, x[MOST], expected[MOST];
  const weft_span load = weft_host_span(b, p.n), solution = weft_host_span(x, p.n);
  TAP_MUST(weft_domain_create_diffusion(p.cells, NULL, &op));
  TAP_MUST(weft_solver_create(context, op, &solver));
  TAP_MUST(weft_solver_fix_region(solver, p.space, p.boundary));
  check_stopping(&p, solver, load);
  check_restarts(&p, solver, load);
  check_update(&p, solver, op);

  // The cells are cubic, so the space holds the linear functions.
  interpolate(&p, NULL, "x + 2 * y", expected);
  interpolate(&p, p.boundary, "x + 2 * y", x);
  TAP_MUST(weft_solver_solve(solver, load, solution));
  tap_near_array(p.n, x, expected, 1e-11, "a linear solution on curved cells");

  tap_succeeds(weft_solver_solve(solver, load, solution), "a guess that is already right");

  int64_t inner = 0;
  interpolate(&p, p.boundary, "1", x);
  while (x[inner] != 0) inner++;
  x[inner] = 0.1;
  TAP_MUST(weft_solver_fix(solver, 1, &inner));
  TAP_MUST(weft_solver_solve(solver, load, solution));
  tap_ok(x[inner] == 0.1, "an unknown that is fixed later keeps its bits");
  check_refusals(&p, solver, op, b, x);
  weft_release(solver);
  weft_release(op);
  close_plate(&p);
}

static void check_stress(weft_context *context) {
  plate p = open_plate(context, 2);
  weft_formula *lambda = parse("2"), *mu = parse("3");
  const weft_material material = {WEFT_LAME, lambda, mu};
  weft_space *space = NULL;
  double u[MOST], stress[MOST], expected[MOST];
  int64_t nodes = 0;
  TAP_MUST(weft_space_create(context, p.mesh, WEFT_L2, 2, 1, &space));
  TAP_MUST(weft_space_get_sizes(space, NULL, NULL, &nodes));
  interpolate(&p, NULL, "x + 3 * y, 2 * y - x", u);
  TAP_MUST(weft_space_von_mises(p.space, weft_host_span(u, p.n), &material, space, weft_host_span(stress, nodes)));
  // The normal stresses are 12, 18 and 6, and the shear is 6.
  for (int i = 0; i < MOST; i++) expected[i] = sqrt((6 * 6 + 12 * 12 + 6 * 6) / 2.0 + 3 * 6 * 6);
  tap_near_array(nodes, stress, expected, 1e-11, "von Mises stress in plane strain");
  weft_release(space);
  weft_release(lambda);
  weft_release(mu);
  close_plate(&p);
}

static void check_dot(weft_context *context) {
  double x[MOST], result = -1;
  for (int i = 0; i < MOST; i++) x[i] = i;
  TAP_MUST(weft_dot(context, weft_host_span(x, 1000), weft_host_span(x + 1, 1000), &result));
  tap_near(result, 999.0 * 1000 * 1001 / 3, 0, "a dot product");
  TAP_MUST(weft_dot(context, weft_host_span(NULL, 0), weft_host_span(NULL, 0), &result));
  tap_near(result, 0, 0, "an empty one");
}

static void check_all(weft_context *context) {
  check_dot(context);
  check_solver(context);
  check_without_diagonal(context);
  check_stress(context);
}

// On a CPU these kernels are part of the library, so the operators' compiled path would add nothing here.
int main(void) {
  tap_on_context("fallback", check_all);
  tap_on_context("cuda", check_all);
  return tap_done();
}
