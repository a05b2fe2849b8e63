// Maps against dense matrices, and solvers that take them.
#include "tests/solve/support.h"

#include <math.h>

enum { MOST = 16 };

typedef struct {
  weft_context *context;
  int rows, columns;
  double at[MOST][MOST];
} matrix;

static matrix draw(weft_context *context, int rows, int columns, int seed) {
  matrix m = {.context = context, .rows = rows, .columns = columns};
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) m.at[i][j] = sin(seed + 1.3 * i + 0.7 * j * j + 0.4 * i * j);
  return m;
}

static matrix transposed(const matrix *m) {
  matrix t = {.context = m->context, .rows = m->columns, .columns = m->rows};
  for (int i = 0; i < t.rows; i++)
    for (int j = 0; j < t.columns; j++) t.at[i][j] = m->at[j][i];
  return t;
}

static void add_product(const matrix *m, const double *x, double *y) {
  for (int i = 0; i < m->rows; i++)
    for (int j = 0; j < m->columns; j++) y[i] += m->at[i][j] * x[j];
}

static weft_status apply(void *user, weft_span x, weft_span y) {
  const matrix *const m = user;
  double from[MOST], to[MOST] = {0};
  TAP_MUST(weft_copy(m->context, x, weft_host_span(from, m->columns)));
  add_product(m, from, to);
  return weft_copy(m->context, weft_host_span(to, m->rows), y);
}

static weft_status apply_transposed(void *user, weft_span x, weft_span y) {
  matrix t = transposed(user);
  return apply(&t, x, y);
}

static weft_status give_diagonal(void *user, weft_span diagonal) {
  const matrix *const m = user;
  double entries[MOST];
  for (int i = 0; i < m->rows; i++) entries[i] = m->at[i][i];
  return weft_copy(m->context, weft_host_span(entries, m->rows), diagonal);
}

static weft_map *wrap(matrix *m) {
  weft_map *map = NULL;
  TAP_MUST(
      weft_map_create_callback(m->context, m->rows, m->columns, apply, apply_transposed, give_diagonal, NULL, m, &map));
  return keep(map);
}

// With each pair of flags, and the diagonal if there should be one.
static void check_map(weft_map *map, const matrix *m, bool has_diagonal, const char *name) {
  for (int flags = 0; flags <= (WEFT_TRANSPOSE | WEFT_ADD); flags++) {
    const matrix used = flags & WEFT_TRANSPOSE ? transposed(m) : *m;
    double x[MOST], y[MOST], expected[MOST];
    for (int i = 0; i < MOST; i++) {
      x[i] = cos(2.0 * i);
      expected[i] = flags & WEFT_ADD ? i : 0;
      y[i] = flags & WEFT_ADD ? expected[i] : NAN;
    }
    add_product(&used, x, expected);
    TAP_MUST(weft_map_prepare(map, flags));
    TAP_MUST(weft_map_apply(map, flags, weft_host_span(x, used.columns), weft_host_span(y, used.rows)));
    tap_near_array(used.rows, y, expected, 1e-14, "%s with flags %d", name, flags);
  }
  double got[MOST], expected[MOST];
  const weft_status status = weft_map_diagonal(map, weft_host_span(got, m->rows));
  for (int i = 0; i < m->rows; i++) expected[i] = m->at[i][i];
  if (has_diagonal && !status) tap_near_array(m->rows, got, expected, 1e-14, "its diagonal");
  else tap_ok(status && !has_diagonal, "it has no diagonal");
}

static void check_sums(weft_context *context) {
  matrix a = draw(context, 5, 5, 1), b = draw(context, 5, 5, 2), whole = a;
  const double entries[5] = {1, 2, 3, 4, 5}, weights[2][3] = {{2, 1, -3}, {1, 0, 1}};
  weft_map *diagonal = NULL, *sum = NULL, *constrained = NULL;
  TAP_MUST(weft_map_create_diagonal(context, weft_host_span(entries, 5), &diagonal));
  TAP_MUST(weft_map_create_sum(3, weights[0], (weft_map *[]){wrap(&a), wrap(&b), keep(diagonal)}, &sum));
  for (int turn = 0; turn < 2; turn++) {
    const double *const w = weights[turn];
    for (int i = 0; i < 5; i++)
      for (int j = 0; j < 5; j++) whole.at[i][j] = w[0] * a.at[i][j] + w[1] * b.at[i][j] + w[2] * (i == j) * entries[i];
    if (turn) TAP_MUST(weft_map_set_weights(sum, 3, w));
    check_map(sum, &whole, true, turn ? "a sum with new weights" : "a sum");
  }
  TAP_MUST(weft_map_create_constrained(keep(sum), weft_int32_span((const int32_t[]){4, 1}, 2, WEFT_MEMORY_HOST),
                                       &constrained));
  for (int i = 0; i < 5; i++)
    for (int j = 0; j < 5; j++)
      if (i % 3 == 1 || j % 3 == 1) whole.at[i][j] = i == j;
  check_map(keep(constrained), &whole, true, "a constrained map");
  tap_fails(weft_map_set_weights(diagonal, 1, NULL), WEFT_ERROR_ARGUMENT, "no weights", "weights for what is no sum");
  tap_fails(weft_map_set_weights(sum, 2, NULL), WEFT_ERROR_ARGUMENT, "3 terms", "too few weights");
}

static void check_product(weft_context *context) {
  matrix a = draw(context, 3, 5, 1), b = draw(context, 7, 5, 2), c = draw(context, 7, 4, 3);
  matrix whole = {.rows = 3, .columns = 4};
  weft_map *turned = NULL, *product = NULL;
  for (int k = 0; k < 3 * 4 * 5 * 7; k++) {
    const int i = k % 3, j = k / 3 % 4, p = k / 12 % 5, q = k / 60;
    whole.at[i][j] += a.at[i][p] * b.at[q][p] * c.at[q][j];
  }
  TAP_MUST(weft_map_create_transpose(wrap(&b), &turned));
  TAP_MUST(weft_map_create_product(3, (weft_map *[]){wrap(&a), keep(turned), wrap(&c)}, &product));
  check_map(keep(product), &whole, false, "a product with a transpose");
  tap_fails(weft_map_create_product(2, (weft_map *[]){wrap(&a), wrap(&c)}, &product), WEFT_ERROR_ARGUMENT,
            "7 rows, but the one before has 5", "factors that do not fit");
  tap_fails(weft_map_create_sum(2, NULL, (weft_map *[]){wrap(&a), wrap(&c)}, &product), WEFT_ERROR_ARGUMENT, "7 by 4",
            "terms that do not fit");
  tap_ok(!product, "leave no handle");
}

static void check_solves(weft_map *map, const matrix *m, const char *method, const char *preconditioner) {
  weft_solver *solver = NULL;
  double x[MOST] = {0}, b[MOST] = {0}, expected[MOST];
  for (int i = 0; i < MOST; i++) expected[i] = cos(i);
  add_product(m, expected, b);
  TAP_MUST(weft_solver_create_from_map(map, &solver));
  TAP_MUST(weft_solver_set_option(keep(solver), "method", method));
  TAP_MUST(weft_solver_set_option(solver, "preconditioner", preconditioner));
  TAP_MUST(weft_solver_solve(solver, weft_host_span(b, m->rows), weft_host_span(x, m->rows)));
  tap_near_array(m->rows, x, expected, 1e-7, "%s with %s solves it", method, preconditioner);
}

static void check_blocks(weft_context *context) {
  matrix a = draw(context, 6, 6, 1), b = draw(context, 3, 6, 2), whole = {.context = context, .rows = 9, .columns = 9};
  weft_map *turned = NULL, *system = NULL, *bare = NULL;
  for (int i = 0; i < 6; i++) {
    for (int j = 0; j < 6; j++) whole.at[i][j] = a.at[i][j] = i == j ? 3 : 1.0 / (1 + i + j);
    for (int j = 0; j < 3; j++) whole.at[i][6 + j] = whole.at[6 + j][i] = b.at[j][i];
  }
  TAP_MUST(weft_map_create_transpose(wrap(&b), &turned));
  TAP_MUST(weft_map_create_block(2, 2, (weft_map *[]){wrap(&a), keep(turned), wrap(&b), NULL}, &system));
  check_map(keep(system), &whole, true, "a saddle point");
  check_solves(system, &whole, "minres", "jacobi");
  check_solves(system, &whole, "gmres", "jacobi");
  TAP_MUST(weft_map_create_callback(context, 9, 9, apply, NULL, NULL, NULL, &whole, &bare));
  check_solves(keep(bare), &whole, "minres", "none");
  tap_fails(weft_map_prepare(bare, WEFT_TRANSPOSE), WEFT_ERROR_UNSUPPORTED, "no transpose", "a callback's transpose");

  TAP_MUST(weft_map_create_block(1, 2, (weft_map *[]){wrap(&a), turned}, &system));
  whole.rows = 6;
  check_map(keep(system), &whole, false, "one row of blocks");
  tap_fails(weft_map_create_block(1, 2, (weft_map *[]){wrap(&a), wrap(&b)}, &system), WEFT_ERROR_ARGUMENT,
            "row 0 has blocks of 6 and of 3", "blocks that do not fit");
  tap_fails(weft_map_create_block(1, 2, (weft_map *[]){wrap(&a), NULL}, &system), WEFT_ERROR_ARGUMENT, "column 1",
            "a column of no size");
}

static weft_status refuse(void *user, weft_span x, weft_span y) {
  (void)user, (void)x, (void)y;
  return WEFT_ERROR_FILE;
}

static void count_call(void *user) { ++*(int *)user; }

static void check_lifetime(weft_context *context) {
  weft_map *own = NULL, *sum = NULL;
  int calls = 0;
  TAP_MUST(weft_map_create_callback(context, 2, 2, refuse, NULL, NULL, count_call, &calls, &own));
  TAP_MUST(weft_map_create_sum(1, NULL, &own, &sum));
  weft_release(own);
  tap_ok(calls == 0, "a sum keeps a callback's data");
  weft_release(sum);
  tap_ok(calls == 1, "  which is destroyed with it");
}

static void check_refusals(weft_context *context) {
  double x[4] = {1, 2, 3, 4};
  weft_context *other = NULL;
  weft_map *failing = NULL, *foreign = NULL, *made = NULL;
  weft_solver *solver = NULL;
  TAP_MUST(weft_map_create_callback(context, 2, 2, refuse, NULL, NULL, NULL, NULL, &failing));
  TAP_MUST(weft_solver_create_from_map(keep(failing), &solver));
  tap_fails(weft_solver_prepare(keep(solver)), WEFT_ERROR_UNSUPPORTED, "no diagonal; jacobi and multigrid need",
            "Jacobi without a diagonal");
  TAP_MUST(weft_solver_set_option(solver, "preconditioner", "none"));
  tap_fails(weft_solver_solve(solver, weft_host_span(x, 2), weft_host_span(x + 2, 2)), WEFT_ERROR_FILE, "callback",
            "a callback's failure ends a solve");
  tap_fails(weft_map_apply(failing, 0, weft_host_span(x, 2), weft_host_span(x + 1, 2)), WEFT_ERROR_ARGUMENT, "overlap",
            "x and y that overlap");
  tap_fails(weft_map_apply(failing, 0, weft_host_span(x, 1), weft_host_span(x + 2, 2)), WEFT_ERROR_ARGUMENT, "length 1",
            "a short x");
  tap_fails(weft_map_create_constrained(failing, weft_int64_span(&(int64_t){2}, 1, WEFT_MEMORY_HOST), &made),
            WEFT_ERROR_ARGUMENT, "outside", "a constraint out of range");
  TAP_MUST(weft_context_create("cpu", &other));
  TAP_MUST(weft_map_create_diagonal(keep(other), weft_host_span(x, 2), &foreign));
  tap_fails(weft_map_create_sum(2, NULL, (weft_map *[]){failing, keep(foreign)}, &made), WEFT_ERROR_ARGUMENT,
            "contexts", "maps of two contexts");
  tap_fails(weft_solver_set_preconditioner(solver, foreign), WEFT_ERROR_ARGUMENT, "another context",
            "a preconditioner of another context");
  TAP_MUST(weft_map_create_inverse(solver, &made));
  TAP_MUST(weft_map_create_transpose(keep(made), &made));
  tap_fails(weft_solver_set_preconditioner(solver, keep(made)), WEFT_ERROR_ARGUMENT, "cannot serve that solver",
            "a solver as its own preconditioner");
}

static double dot(const square *s, weft_span x, weft_span y) {
  double result = 0;
  TAP_MUST(weft_dot(s->context, x, y, &result));
  return result;
}

static weft_span applied(const square *s, weft_map *map, weft_span x) {
  const weft_span y = zeros(s);
  TAP_MUST(weft_map_apply(map, 0, x, y));
  return y;
}

static void check_lent(const square *s, equation e, const char *method, const char *preconditioner) {
  weft_map *map = NULL;
  const weft_span x = interpolate(s, NULL, parse("sin(9 * x * y)")), y = interpolate(s, NULL, parse("1 + x"));
  TAP_MUST(weft_map_create_preconditioner(create_solver(s, e, method, preconditioner), &map));
  const weft_span mx = applied(s, keep(map), x), my = applied(s, map, y);
  tap_near(dot(s, y, mx) / dot(s, x, my), 1, 1e-12, "%s for %s is symmetric", preconditioner, method);
  tap_ok(dot(s, x, mx) > 0 && dot(s, y, my) > 0, "and positive");
  const weft_span fixed = interpolate(s, s->boundary, parse("1 + x"));
  tap_near(dot(s, fixed, my) / dot(s, fixed, fixed), 1, 1e-14, "and the identity on the fixed unknowns");
}

// The outer solver has no levels, and the inner one is for the definite part alone.
static void check_nested(const square *s, const char *method, double c, bool whole_solve, int most) {
  weft_solver *inner = create_solver(s, (equation){1, 0, 0}, "cg", "multigrid"), *outer = NULL;
  weft_map *preconditioner = NULL;
  const weft_span u = interpolate(s, s->boundary, parse("x^2"));
  TAP_MUST(weft_solver_set_limits(inner, 0.1, 100));
  TAP_MUST((whole_solve ? weft_map_create_inverse : weft_map_create_preconditioner)(inner, &preconditioner));
  TAP_MUST(weft_solver_create(s->context, create_operator(s, (equation){1, 0, c}), &outer));
  TAP_MUST(weft_solver_set_option(keep(outer), "method", method));
  TAP_MUST(weft_solver_set_preconditioner(outer, keep(preconditioner)));
  TAP_MUST(weft_solver_fix_region(outer, s->space, s->boundary));
  TAP_MUST(weft_solver_solve(outer, load(s, parse("%g * x^2 - 2", c)), u));
  if (!tap_ok(distance(s, u, parse("x^2")) < 1e-8 && iterations_of(outer) <= most, "%s with another solver's %s",
              method, whole_solve ? "inverse" : "V-cycle"))
    tap_note("%d iterations", iterations_of(outer));
}

// Levels that are sums. Jacobi's weights and the smoothers' bounds would be far off if they stayed as they were.
static void check_following(const square *s) {
  const square coarse = open_square(s->context, s->mesh, 2, 1), *const levels[2] = {s, &coarse};
  weft_operator *stiffness[2], *prolongation = NULL;
  weft_map *sums[2];
  weft_solver *solver = NULL;
  for (int i = 0; i < 2; i++) {
    weft_map *const terms[2] = {map_of(create_operator(levels[i], (equation){0, 0, 1})),
                                map_of(stiffness[i] = create_operator(levels[i], (equation){1, 0, 0}))};
    TAP_MUST(weft_map_create_sum(2, NULL, terms, &sums[i]));
    keep(sums[i]);
  }
  TAP_MUST(weft_space_create_transfer(coarse.space, s->space, &prolongation));
  TAP_MUST(weft_solver_create_from_map(sums[0], &solver));
  TAP_MUST(weft_solver_add_map_level(keep(solver), sums[1], map_of(keep(prolongation))));
  TAP_MUST(weft_solver_fix_region(solver, s->space, s->boundary));
  static const double weights[3] = {1, 1e3, 1e3}, ks[3] = {1, 1, 1e3};
  for (int turn = 0; turn < 3; turn++) {
    const weft_span u = interpolate(s, s->boundary, parse("x^2"));
    for (int i = 0; i < 2; i++) {
      TAP_MUST(weft_map_set_weights(sums[i], 2, (const double[]){1, weights[turn]}));
      if (turn == 2) TAP_MUST(weft_operator_update(stiffness[i], &(weft_coefficient){weft_host_span(&ks[2], 1), 1}));
    }
    TAP_MUST(weft_solver_solve(solver, load(s, parse("x^2 - %g", 2 * weights[turn] * ks[turn])), u));
    tap_ok(distance(s, u, parse("x^2")) < 1e-8 && iterations_of(solver) <= 9, "multigrid on sums %s",
           (const char *[]){"at first", "follows new weights", "follows an update"}[turn]);
  }
}

static void check_single(const square *s) {
  weft_restriction *restriction = NULL;
  weft_basis *basis = NULL;
  weft_geometry *geometry = NULL;
  weft_operator *op = NULL;
  weft_map *map = NULL;
  TAP_MUST(weft_domain_get_block(s->cells, 0, &restriction, &basis, &geometry));
  TAP_MUST(weft_geometry_set_option(geometry, "precision", "single"));
  TAP_MUST(weft_operator_create_form(geometry, "mass", restriction, basis, restriction, basis, NULL, &op));
  TAP_MUST(weft_geometry_set_option(geometry, "precision", "double"));
  tap_fails(weft_map_create_operator(keep(op), &map), WEFT_ERROR_ARGUMENT, "weft_convert",
            "an operator of single precision");
}

static void check_all(weft_context *context) {
  check_sums(context);
  check_product(context);
  check_blocks(context);
  check_lifetime(context);
  check_refusals(context);
  const square s = open_square(context, create_mesh(4), 4, 1);
  check_lent(&s, (equation){1, 0, 0}, "cg", "multigrid");
  check_lent(&s, (equation){1, 0, -200}, "minres", "multigrid");
  check_lent(&s, (equation){1, 0, 0}, "cg", "jacobi");
  check_lent(&s, (equation){1, 0, 0}, "cg", "none");
  check_nested(&s, "cg", 10, false, 12);
  check_nested(&s, "minres", -30, false, 20);
  check_nested(&s, "gmres", -30, true, 20);
  check_following(&s);
  check_single(&s);
  release_kept();
}

int main(void) {
  tap_on_context("fallback", check_all);
  tap_on_context("cuda", check_all);
  return tap_done();
}
