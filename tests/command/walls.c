// Heat through a wall of layers, with contrasts, penalties, offsets and units drawn at random. The solution is a
// parabola in each layer, which the space holds. Each solve must find it, or say that it could not.
#include "tests/tap.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <weft/fem.h>

enum { MAX_LAYERS = 5, MAX_CELLS = 4 * MAX_LAYERS * 8, MAX_NODES = 25 * MAX_CELLS, SIDES = 2 };
enum { FIXED, PENALTY, FLUX };

static uint64_t state;

static double uniform(void) {
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (double)(state >> 11U) * 0x1p-53;
}

static int between(int low, int high) { return low + (int)(uniform() * (high - low + 1)); }
static double decades(double low, double high) { return pow(10, low + (high - low) * uniform()); }

typedef struct {
  int layers, columns, rows, order;
  double length, k[MAX_LAYERS], source;
  double first_value, first_flux; // at x = 0; the flux is -k u'
  int condition[SIDES];
  double penalty[SIDES];
  const char *preconditioner, *method;
} wall;

// Without the value at x = 0, which may be far larger.
static double rise(const wall *w, double x) {
  double sum = 0;
  for (int i = 0; i < w->layers; i++) {
    const double from = w->length * i / w->layers, to = fmax(from, fmin(x, w->length * (i + 1) / w->layers));
    sum -= (to - from) * (w->first_flux + w->source * (from + to) / 2) / w->k[i];
  }
  return sum;
}

static wall draw_wall(void) {
  static const char *const preconditioners[] = {"multigrid", "multigrid", "jacobi", "jacobi", "none"};
  wall w = {.layers = between(1, MAX_LAYERS)};
  w.columns = w.layers * between(2, 4);
  w.rows = between(2, 8);
  w.order = between(2, 4);
  w.length = decades(-6, 6);
  w.preconditioner = preconditioners[between(0, 4)];
  const double softest = decades(-20, 20), variation = decades(-20, 20);
  const double contrast = decades(0, strcmp(w.preconditioner, "none") != 0 ? 12 : 4);
  for (int i = 0; i < w.layers; i++) w.k[i] = softest * (between(0, 1) ? contrast : pow(contrast, uniform()));
  w.k[between(0, w.layers - 1)] = softest;
  w.first_flux = softest * variation / w.length;
  w.source = between(0, 1) * (4 * uniform() - 2) * w.first_flux / w.length;
  w.first_value = between(0, 1) * variation * decades(0, 10);
  for (int side = 0; side < SIDES; side++) {
    w.condition[side] = between(FIXED, FLUX);
    w.penalty[side] = softest / w.length * decades(0, 12);
  }
  return w;
}

// The rows are bent, so that the iteration cannot see that the solution depends on x alone.
static weft_mesh *create_mesh(const wall *w) {
  static int64_t vertices[4 * MAX_CELLS];
  static double coordinates[8 * MAX_CELLS];
  weft_cell_part faces[SIDES][8];
  int64_t cells = 0;
  for (int j = 0; j < w->rows; j++)
    for (int i = 0; i < w->columns; i++, cells++) {
      for (int corner = 0; corner < 4; corner++) {
        const int column = i + corner % 2, row = j + corner / 2;
        const double bend = row % w->rows ? 0.3 * sin(1.7 * column + 2.3 * row) : 0;
        vertices[4 * cells + corner] = column + row * (w->columns + 1);
        coordinates[2 * (4 * cells + corner)] = w->length * column / w->columns;
        coordinates[2 * (4 * cells + corner) + 1] = w->length * (row + bend) / w->rows;
      }
      if (i == 0) faces[0][j] = (weft_cell_part){cells, 0x5};
      if (i == w->columns - 1) faces[1][j] = (weft_cell_part){cells, 0xa};
    }
  const weft_cell_list block = {WEFT_QUADRILATERAL, cells, vertices, coordinates};
  const weft_part_list groups[SIDES] = {{1, 1, NULL, w->rows, faces[0]}, {1, 2, NULL, w->rows, faces[1]}};
  weft_mesh *mesh = NULL;
  TAP_MUST(weft_mesh_create(&(weft_mesh_arrays){2, 1, WEFT_UNIFORM, 1, &block, SIDES, groups, NULL}, &mesh));
  return mesh;
}

// The handles of one case.
static void *handles[128];
static int handle_count;

static void *keep(void *handle) { return handles[handle_count++] = handle; }

static weft_formula *parse(const char *text) {
  weft_formula *formula = NULL;
  TAP_MUST(weft_formula_create(text, &formula));
  return keep(formula);
}

static weft_formula *constant(double value) {
  char text[32];
  (void)snprintf(text, sizeof text, "%.17g", value);
  return parse(text);
}

static weft_region *side_of(weft_mesh *mesh, int side) {
  weft_region *region = NULL;
  TAP_MUST(weft_region_create(mesh, WEFT_BOUNDARY, side ? "2" : "1", &region));
  return keep(region);
}

static weft_domain *domain_of(weft_space *space, weft_region *region) {
  weft_domain *domain = NULL;
  int order = 0;
  TAP_MUST(weft_space_get_sizes(space, &order, NULL, NULL));
  TAP_MUST(weft_domain_create(space, region, (weft_rules){.tensor = order + 2}, &domain));
  return keep(domain);
}

static weft_operator *create_operator(weft_context *context, const wall *w, weft_mesh *mesh, int order,
                                      weft_space **space) {
  char k[1024] = "0";
  weft_operator *terms[1 + SIDES], *sum = NULL;
  int count = 1;
  for (int i = 0; i < w->layers; i++)
    (void)snprintf(k + strlen(k), sizeof k - strlen(k), " + %.17g * (x > %.17g) * (x < %.17g)", w->k[i],
                   w->length * i / w->layers, w->length * (i + 1) / w->layers);
  TAP_MUST(weft_space_create(context, mesh, WEFT_H1, order, 1, space));
  TAP_MUST(weft_domain_create_diffusion(domain_of(keep(*space), NULL), parse(k), &terms[0]));
  for (int side = 0; side < SIDES; side++)
    if (w->condition[side] == PENALTY)
      TAP_MUST(
          weft_domain_create_mass(domain_of(*space, side_of(mesh, side)), constant(w->penalty[side]), &terms[count++]));
  TAP_MUST(weft_operator_create_sum(count, terms, &sum));
  for (int i = 0; i < count; i++) keep(terms[i]);
  return keep(sum);
}

static weft_solver *create_solver(weft_context *context, const wall *w, weft_mesh *mesh, weft_space **space) {
  weft_solver *solver = NULL;
  TAP_MUST(weft_solver_create(context, create_operator(context, w, mesh, w->order, space), &solver));
  TAP_MUST(weft_solver_set_option(solver, "method", w->method));
  TAP_MUST(weft_solver_set_option(solver, "preconditioner", w->preconditioner));
  weft_space *fine = *space, *coarse = NULL;
  for (int order = w->order; order > 1 && !strcmp(w->preconditioner, "multigrid"); fine = coarse) {
    weft_operator *prolongation = NULL;
    order = (order + 1) / 2;
    weft_operator *op = create_operator(context, w, mesh, order, &coarse);
    TAP_MUST(weft_space_create_transfer(coarse, fine, &prolongation));
    TAP_MUST(weft_solver_add_level(solver, op, keep(prolongation)));
  }
  return keep(solver);
}

static bool is_mean_free(const wall *w) { return w->condition[0] == FLUX && w->condition[1] == FLUX; }

static void set_data(const wall *w, weft_mesh *mesh, weft_space *space, weft_solver *solver, weft_span b, weft_span u) {
  if (is_mean_free(w)) {
    TAP_MUST(weft_domain_add_load(domain_of(space, NULL), constant(1), b));
    TAP_MUST(weft_solver_fix_mean(solver, b));
    memset(b.data, 0, (size_t)b.length * sizeof(double));
  }
  TAP_MUST(weft_domain_add_load(domain_of(space, NULL), constant(w->source), b));
  for (int side = 0; side < SIDES; side++) {
    weft_region *region = side_of(mesh, side);
    const double value = w->first_value + rise(w, side * w->length);
    const double inflow = side ? -w->first_flux - w->source * w->length : w->first_flux;
    const double data = inflow + (w->condition[side] == PENALTY ? w->penalty[side] * value : 0);
    if (w->condition[side] == FIXED) {
      TAP_MUST(weft_space_interpolate(space, region, constant(value), u));
      TAP_MUST(weft_solver_fix_region(solver, space, region));
    } else {
      TAP_MUST(weft_domain_add_load(domain_of(space, region), constant(data), b));
    }
  }
}

// The largest error, as a share of the solution's range.
static double find_error(const wall *w, const weft_space *space, const double *u, double *range) {
  static double x[2 * MAX_NODES];
  int64_t n = 0;
  TAP_MUST(weft_space_get_nodes(space, NULL, &n, NULL, x));
  const double offset = is_mean_free(w) ? u[0] - rise(w, x[0]) : w->first_value;
  double low = INFINITY, high = -INFINITY, error = 0;
  for (int64_t i = 0; i < n; i++) {
    const double expected = rise(w, x[i]), difference = fabs(u[i] - offset - expected);
    low = fmin(low, expected);
    high = fmax(high, expected);
    if (!(difference <= error)) error = difference;
  }
  *range = high - low;
  return error / *range;
}

typedef struct {
  int right, warned, failed, wrong, slow_restarts;
} tally;

enum { ROUNDING = 1, CUT_OFF = 2, CONSTANT = 4 };

static void note_warning(void *user, weft_log_level level, const char *text) {
  if (level == WEFT_LOG_WARNING && strstr(text, "rounding limits")) *(int *)user |= ROUNDING;
  if (level == WEFT_LOG_WARNING && strstr(text, "iterations ran out")) *(int *)user |= CUT_OFF;
  if (level == WEFT_LOG_WARNING && strstr(text, "solution is constant")) *(int *)user |= CONSTANT;
}

typedef struct {
  const char *method;
  int most_iterations; // or 0
  bool is_thin;        // its layers have no nodes of their own
} trial;

static void try_wall(weft_context *context, trial how, int seed, tally *count) {
  static double b[MAX_NODES], u[MAX_NODES];
  state = (uint64_t)seed * 0x9e3779b97f4a7c15ULL;
  wall w = draw_wall();
  w.method = how.method;
  if (how.is_thin) w.columns = w.layers, w.order = 1, w.source = 0;
  weft_mesh *mesh = keep(create_mesh(&w));
  weft_space *space = NULL;
  weft_solver *solver = create_solver(context, &w, mesh, &space);
  int64_t n = 0, iterations[2] = {0, 0};
  int warnings = 0;
  TAP_MUST(weft_space_get_sizes(space, NULL, NULL, &n));
  memset(b, 0, sizeof b);
  memset(u, 0, sizeof u);
  set_data(&w, mesh, space, solver, weft_host_span(b, n), weft_host_span(u, n));
  if (how.most_iterations) TAP_MUST(weft_solver_set_limits(solver, 1e-8, how.most_iterations));
  TAP_MUST(weft_context_set_log(context, note_warning, &warnings));
  // The second solve starts from the answer of the first.
  for (int turn = 0; turn < 2; turn++) {
    const weft_status status = weft_solver_solve(solver, weft_host_span(b, n), weft_host_span(u, n));
    double scaled = 0, uncertainty = 0;
    TAP_MUST(weft_solver_get_result(solver, &iterations[turn], NULL));
    TAP_MUST(weft_solver_get_accuracy(solver, &scaled, NULL, &uncertainty));
    double range = 0;
    const double error = find_error(&w, space, u, &range);
    // A warning that the variation is not resolved vouches for the solution only to the tolerance of its size.
    const double bound = warnings & CONSTANT ? 1e-8 * fabs(w.first_value) / range : uncertainty;
    const bool right = error < 1e-5, admitted = warnings && error < 30 * bound;
    if (status == WEFT_ERROR_CONVERGENCE) {
      count->failed++;
      break;
    }
    if (status || !(right || admitted) || !(scaled <= 1e-8 || (warnings & CUT_OFF))) {
      count->wrong++;
      tap_note("seed %d, solve %d: status %d, error %g, uncertainty %g", seed, turn + 1, status, error, uncertainty);
    }
    if (turn == 0) ++*(right ? &count->right : &count->warned);
  }
  count->slow_restarts += iterations[1] > iterations[0];
  TAP_MUST(weft_context_set_log(context, NULL, NULL));
  while (handle_count) weft_release(handles[--handle_count]);
}

static void check_method(weft_context *context, const char *method, int cases) {
  tally count = {0};
  for (int seed = 1; seed <= cases; seed++) try_wall(context, (trial){.method = method}, seed, &count);
  tap_note("%d right, %d limited by rounding, %d failed, %d slow restarts", count.right, count.warned, count.failed,
           count.slow_restarts);
  tap_ok(!count.wrong, "%s: no answer is wrong in silence, or much further off than its warning says", method);
  tap_ok(count.right >= 0.9 * cases, "nine answers in ten are right");
  tap_ok(count.slow_restarts <= 0.03 * cases, "a solve from the answer seldom takes longer than the one from nothing");
}

// On these walls the iterations run out during a correction, which has hardly moved a solution that is still off.
static void check_cut_off(weft_context *context) {
  const int seeds[] = {30, 59, 96, 239, 335, 365};
  tally count = {0};
  for (size_t k = 0; k < sizeof seeds / sizeof *seeds; k++)
    try_wall(context, (trial){"minres", 400, false}, seeds[k], &count);
  try_wall(context, (trial){"minres", 600, false}, 204, &count);
  try_wall(context, (trial){"minres", 600, false}, 210, &count);
  tap_ok(!count.wrong, "an unfinished correction does not pass for a measure of the error");
}

// No diagonal entry shows a soft layer between stiff ones, and the error of a layer that floats has a tiny residual.
static void check_thin_layers(weft_context *context) {
  const int cases = tap_full() ? 2000 : 100;
  tally count = {0};
  for (int seed = 1; seed <= cases; seed++) try_wall(context, (trial){"cg", 0, true}, seed, &count);
  tap_ok(!count.wrong && count.right >= 0.95 * cases, "layers that are one cell thick, at order 1");
}

static void check_walls(weft_context *context) {
  check_thin_layers(context);
  check_cut_off(context);
  check_method(context, "cg", tap_full() ? 2000 : 100);
  check_method(context, "minres", tap_full() ? 400 : 25); // their hardest cases take thousands of iterations
  check_method(context, "gmres", tap_full() ? 100 : 15);
}

// On a CPU the solver's kernels are part of the library, so the operators' compiled path would add nothing here.
int main(void) {
  tap_on_context("fallback", check_walls);
  tap_on_context("cuda", check_walls);
  return tap_done();
}
