// The smoothers and the cycle in single precision: the same answers, in fewer or as many iterations.
#include "tests/tap.h"

#include <math.h>
#include <string.h>
#include <weft/problem.h>
#include <weft/solve.h>

enum { MOST_CELLS = 64, MOST = 25000 };

typedef struct {
  int dimension, side;
  double length, height; // along x, and along the other axes
  double shear;          // of each further axis, by x
} box;

// The cells grow along x.
static weft_mesh *make_box(box shape) {
  static int64_t vertices[8 * MOST_CELLS];
  static double coordinates[24 * MOST_CELLS];
  const int corners = 1 << shape.dimension, cells = (int)lround(pow(shape.side, shape.dimension));
  for (int i = 0; i < cells * corners; i++) {
    vertices[i] = 0;
    for (int axis = 0, cell = i / corners, stride = 1; axis < shape.dimension; axis++) {
      const int place = cell % shape.side + (i % corners >> axis & 1);
      const double t = (double)place / shape.side;
      vertices[i] += (int64_t)place * stride;
      coordinates[i * shape.dimension + axis] = axis ? shape.height * t : shape.length * t * (3 + t) / 4;
      if (axis) coordinates[i * shape.dimension + axis] += shape.shear * coordinates[(ptrdiff_t)i * shape.dimension];
      cell /= shape.side, stride *= shape.side + 1;
    }
  }
  const weft_cell_list list = {shape.dimension == 2 ? WEFT_QUADRILATERAL : WEFT_HEXAHEDRON, cells, vertices,
                               coordinates};
  weft_mesh *mesh = NULL;
  TAP_MUST(weft_mesh_create(&(weft_mesh_arrays){shape.dimension, 1, WEFT_UNIFORM, 1, &list, 0, NULL, NULL}, &mesh));
  return mesh;
}

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void set(weft_problem *problem, const char *const *keys) {
  for (; *keys; keys += 2) TAP_MUST(weft_problem_set(problem, keys[0], NULL, keys[1]));
}

static weft_problem *state(weft_context *context, box shape, const char *const *keys) {
  weft_mesh *const mesh = make_box(shape);
  weft_problem *problem = NULL;
  TAP_MUST(weft_problem_create(context, mesh, &problem));
  weft_release(mesh);
  set(problem, keys);
  return problem;
}

static bool tells(weft_problem *problem, const char *key, const char *wanted) {
  const char *value = NULL;
  TAP_MUST(weft_problem_get_info(problem, key, &value));
  return !strcmp(value, wanted);
}

static int64_t length_of(weft_problem *problem) {
  weft_span load;
  TAP_MUST(weft_problem_get_load(problem, &load));
  return load.length;
}

// Checks that the solution is the formula at the nodes, and gives the iterations.
static int64_t solve(weft_problem *problem, const char *exact, const char *smoother, const char *precision) {
  static double u[MOST], wanted[MOST];
  const int64_t n = length_of(problem);
  weft_solver *solver = NULL;
  weft_space *space = NULL;
  weft_formula *formula = NULL;
  int64_t iterations = 0;
  double error = 0, size = 0;
  set(problem, KEYS("smoother", smoother, "cycle-precision", precision, "tol", "1e-10"));
  memset(u, 0, sizeof u);
  TAP_MUST(weft_problem_solve(problem, weft_host_span(u, n)));
  TAP_MUST(weft_problem_get_solver(problem, &solver));
  TAP_MUST(weft_solver_get_result(solver, &iterations, NULL));
  TAP_MUST(weft_problem_get_space(problem, &space));
  TAP_MUST(weft_formula_create(exact, &formula));
  TAP_MUST(weft_space_interpolate(space, NULL, formula, weft_host_span(wanted, n)));
  weft_release(formula);
  for (int64_t i = 0; i < n; i++) error = hypot(error, u[i] - wanted[i]), size = hypot(size, wanted[i]);
  tap_ok(error <= 1e-7 * size, "%s in %s gives %s to %.1e, in %d iterations", smoother, precision, exact, error / size,
         (int)iterations);
  return iterations;
}

static void check_symmetry(weft_problem *problem) {
  static double x[2][MOST], y[2][MOST];
  const int64_t n = length_of(problem);
  weft_solver *solver = NULL;
  weft_map *cycle = NULL;
  double products[2] = {0, 0};
  TAP_MUST(weft_problem_get_solver(problem, &solver));
  TAP_MUST(weft_map_create_preconditioner(solver, &cycle));
  for (int k = 0; k < 2; k++) {
    for (int64_t i = 0; i < n; i++) x[k][i] = sin((double)(i * i * (k + 2)));
    TAP_MUST(weft_map_apply(cycle, 0, weft_host_span(x[k], n), weft_host_span(y[k], n)));
  }
  for (int k = 0; k < 2; k++)
    for (int64_t i = 0; i < n; i++) products[k] += x[k][i] * y[1 - k][i];
  tap_near(products[0] / products[1], 1, 1e-11, "the cycle that a solver lends is symmetric");
  weft_release(cycle);
}

static void check_stretched(weft_context *context, box shape, const char *const *keys, const char *exact) {
  weft_problem *const problem = state(context, shape, keys);
  set(problem, KEYS("dirichlet", exact));
  const int64_t by_points = solve(problem, exact, "jacobi", "double");
  tap_ok(tells(problem, "smoother", "jacobi") && tells(problem, "cycle_precision", "double"), "  and says so");
  const int64_t by_cells = solve(problem, exact, "schwarz", "double");
  tap_ok(3 * by_cells <= 2 * by_points, "  Schwarz saves a third of the iterations on stretched cells");
  tap_ok(solve(problem, exact, "schwarz", "single") <= by_cells + 1, "  single precision takes as many");
  tap_ok(tells(problem, "smoother", "schwarz") && tells(problem, "cycle_precision", "single"), "  and says so");
  check_symmetry(problem);
  weft_release(problem);
}

static void check_point_blocks(weft_context *context, int dimension, const char *exact) {
  weft_problem *const problem =
      state(context, (box){dimension, 2, 1, 0.3, 1},
            KEYS("order", "3", "physics", "elasticity", "lambda", "10", "mu", "1", "coarse", "direct"));
  set(problem, KEYS("dirichlet", exact));
  const int64_t by_points = solve(problem, exact, "jacobi", "double");
  const int64_t by_blocks = solve(problem, exact, "blocks", "double");
  tap_ok(4 * by_blocks <= 3 * by_points && tells(problem, "smoother", "blocks"),
         "  point blocks save a quarter of the iterations on a slanted layer");
  tap_ok(solve(problem, exact, "blocks", "single") <= by_blocks + 1, "  single precision takes as many");
  check_symmetry(problem);
  weft_release(problem);
}

static void check_precision(weft_context *context, box shape, const char *const *keys, const char *exact,
                            const char *used, const char *name) {
  weft_problem *const problem = state(context, shape, keys);
  set(problem, KEYS("order", "5"));
  const int64_t in_double = solve(problem, exact, "jacobi", "double");
  tap_ok(solve(problem, exact, "jacobi", "single") <= in_double + 1 && tells(problem, "cycle_precision", used),
         "  %s ends in %s precision, with no more iterations", name, used);
  weft_release(problem);
}

static void check_ranges(weft_context *context) {
  const box square = {2, 4, 1, 1, 0};
  check_precision(context, square, KEYS("dirichlet", "1e60*x*y"), "1e60*x*y", "single", "a huge solution");
  check_precision(context, square, KEYS("dirichlet", "1e-60*x*y"), "1e-60*x*y", "single", "a tiny solution");
  check_precision(context, square, KEYS("neumann", "nx"), "x-0.5", "single", "a free mean");
  check_precision(context, square, KEYS("robin", "2", "neumann", "nx+2*x"), "x", "single", "a Robin term");
  check_precision(context, square, KEYS("dirichlet", "x*y", "diffusion", "1e50"), "x*y", "double",
                  "a huge coefficient");
  check_precision(context, square, KEYS("dirichlet", "x*y", "diffusion", "1e-50"), "x*y", "double", "a tiny one");
  check_precision(context, square, KEYS("reaction", "1e-5", "rhs", "1e-5*(1+x)", "neumann", "nx"), "1+x", "double",
                  "a body that is barely held");
}

static void check_choices(weft_context *context) {
  weft_solver *solver = NULL;
  weft_problem *const problem = state(context, (box){2, 4, 1, 0.1, 0}, KEYS("order", "2", "dirichlet", "0"));
  tap_ok(tells(problem, "smoother", "jacobi") && tells(problem, "cycle_precision", "double"),
         "a small problem keeps the plain cycle");
  set(problem, KEYS("preconditioner", "jacobi"));
  tap_ok(tells(problem, "smoother", "none") && tells(problem, "cycle_precision", "none"), "Jacobi has no cycle");
  set(problem, KEYS("preconditioner", "multigrid", "smoother", "schwarz"));
  tap_fails(weft_problem_get_solver(problem, &solver), WEFT_ERROR_ARGUMENT, "an order of 3", "Schwarz at order 2");
  set(problem, KEYS("smoother", "blocks"));
  tap_fails(weft_problem_get_solver(problem, &solver), WEFT_ERROR_ARGUMENT, "elasticity", "point blocks of a scalar");
  set(problem, KEYS("smoother", "auto", "cycle-precision", "single", "solver", "gmres"));
  tap_fails(weft_problem_get_solver(problem, &solver), WEFT_ERROR_ARGUMENT, "needs cg", "single under GMRES");
  weft_release(problem);
}

static void check_large_choices(weft_context *context) {
  for (int flat = 0; flat < 2; flat++) {
    weft_problem *const problem =
        state(context, (box){2, 4, 1, flat ? 0.1 : 1, 0}, KEYS("order", "5", "refine", "5", "dirichlet", "0"));
    tap_ok(tells(problem, "levels", flat ? "8" : "9"), "the levels are known before the solver is built");
    tap_ok(tells(problem, "smoother", flat ? "schwarz" : "jacobi") &&
               tells(problem, "cycle_precision", flat ? "single" : "double"),
           "400,000 unknowns on %s", flat ? "flat cells get both" : "square cells get neither");
    weft_release(problem);
  }
}

// It starts at a million unknowns.
static void check_light_smoothing(weft_context *context) {
  for (int flat = 0; flat < 2; flat++) {
    weft_problem *const problem = state(context, (box){2, 4, 1, flat ? 0.25 : 1, 0},
                                        KEYS("order", "4", "refine", "6", "rhs", "2", "dirichlet", "x*(1-x)", "exact",
                                             "x*(1-x)", "smoother", "jacobi", "tol", "1e-6"));
    weft_space *space = NULL;
    weft_span u;
    double error = 1;
    TAP_MUST(weft_problem_get_space(problem, &space));
    TAP_MUST(weft_space_allocate(space, &u));
    TAP_MUST(weft_problem_solve(problem, u));
    TAP_MUST(weft_problem_measure(problem, "l2_error", u, &error));
    tap_ok(error < 1e-6 && tells(problem, "smoothing_steps", flat ? "4" : "2"), "%s, and are right to %.1e",
           flat ? "flat cells go back to the usual smoothing" : "square cells stay with light smoothing", error);
    TAP_MUST(weft_free(context, &u));
    weft_release(problem);
  }
}

static void check_cycles(weft_context *context) {
  check_stretched(context, (box){2, 4, 1, 0.1, 0}, KEYS("order", "5", "rhs", "-2*y"), "x^2*y");
  check_point_blocks(context, 2, "x+2*y,3*x-y");
  check_point_blocks(context, 3, "x+2*y,3*x-z,y+z");
  check_ranges(context);
  check_choices(context);
  if (!tap_full()) return;
  check_stretched(context, (box){3, 4, 0.1, 1, 0}, KEYS("order", "7", "rhs", "-2*y*z"), "x^2*y*z");
  check_stretched(context, (box){2, 4, 1, 0.1, 0},
                  KEYS("order", "7", "physics", "elasticity", "lambda", "1", "mu", "1", "rhs", "-6,-6"), "x^2,y^2");
  check_large_choices(context);
}

int main(void) {
  if (tap_full()) {
    tap_each_context(check_cycles);
  } else { // a CPU would take long to compile both precisions
    tap_on_context("fallback", check_cycles);
    tap_on_context("cuda", check_cycles);
  }
  tap_on_context(tap_full() ? "cpu" : "fallback", check_light_smoothing);
  tap_on_context("cuda", check_light_smoothing);
  return tap_done();
}
