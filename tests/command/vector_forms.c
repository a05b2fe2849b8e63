// Forms, loads and users' terms in H(curl) and H(div), against integrals in closed form.
#include "tests/tap.h"

#include <math.h>
#include <weft/function.h>
#include <weft/problem.h>

// clang-format off
WEFT_WITH_SOURCE(source,
// (x D u, D v) + (3 u, v), where D is a curl or a divergence
WEFT_FUNCTION(graded) {
  WEFT_FOREACH_POINT (q, n) {
    out[0][q] = in[2][q] * in[0][q] * in[3][q];
    WEFT_FOR (d, 2) out[1][d * n + q] = 3 * in[1][d * n + q] * in[3][q];
  }
  return 0;
}

// ((curl u)^3, curl v)
WEFT_FUNCTION(saturated) {
  WEFT_FOREACH_POINT (q, n) out[0][q] = in[0][q] * in[0][q] * in[0][q] * in[1][q];
  return 0;
})
// clang-format on

// The box of 2 by 1 (by 1), as two cells of which the second is mirrored.
static weft_mesh *create_box(int dimension) {
  const int corners = 1 << dimension;
  int64_t vertices[16];
  double coordinates[48];
  weft_mesh *mesh = NULL;
  for (int i = 0; i < 2 * corners; i++) {
    const int at[3] = {i < corners ? i % 2 : 2 - i % 2, i / 2 % 2, i % corners / 4};
    vertices[i] = at[0] + 3 * at[1] + 6 * at[2];
    for (int d = 0; d < dimension; d++) coordinates[i * dimension + d] = at[d];
  }
  const weft_cell_list cells = {dimension == 2 ? WEFT_QUADRILATERAL : WEFT_HEXAHEDRON, 2, vertices, coordinates};
  TAP_MUST(weft_mesh_create(&(weft_mesh_arrays){dimension, 1, WEFT_UNIFORM, 1, &cells, 0, NULL, NULL}, &mesh));
  return mesh;
}

static weft_formula *parse(const char *text) {
  weft_formula *formula = NULL;
  if (text) TAP_MUST(weft_formula_create(text, &formula));
  return formula;
}

typedef struct {
  weft_continuity continuity;
  const char *text;
} field;

typedef struct {
  weft_context *context;
  weft_space *space;
  weft_domain *domain;
  weft_span values, spare;
} interpolant;

static interpolant interpolate(weft_context *context, weft_mesh *mesh, weft_region_kind kind, field f) {
  interpolant made = {.context = context};
  weft_region *region = NULL;
  weft_formula *const formula = parse(f.text);
  TAP_MUST(weft_region_create(mesh, kind, NULL, &region));
  TAP_MUST(weft_space_create(context, mesh, f.continuity, 2, 1, &made.space));
  TAP_MUST(weft_domain_create(made.space, region, (weft_rules){3, 3, 3}, &made.domain));
  TAP_MUST(weft_space_allocate(made.space, &made.values));
  TAP_MUST(weft_space_allocate(made.space, &made.spare));
  TAP_MUST(weft_space_interpolate(made.space, kind == WEFT_CELLS ? NULL : region, formula, made.values));
  weft_release(formula);
  weft_release(region);
  return made;
}

static void clear(interpolant *u) {
  TAP_MUST(weft_free(u->context, &u->values));
  TAP_MUST(weft_free(u->context, &u->spare));
  weft_release(u->domain);
  weft_release(u->space);
}

static double pair(weft_operator *op, const interpolant *u, const interpolant *v) {
  double value = 0;
  TAP_MUST(weft_operator_apply(op, 0, u->values, v->spare));
  TAP_MUST(weft_dot(v->context, v->values, v->spare, &value));
  return value;
}

typedef struct {
  int dimension;
  weft_region_kind kind;
  const char *name, *a, *b;
  field u, v;
  double value;
} form_case;

static const form_case cases[] = {
    {2, WEFT_CELLS, "maxwell", "x", "1,2,3,4", {WEFT_HCURL, "1,x"}, {WEFT_HCURL, "-y,1"}, 2 - 3 + 14},
    {2, WEFT_CELLS, "grad_div", NULL, "2,3", {WEFT_HDIV, "x,1"}, {WEFT_HDIV, "1,y"}, 2 + 4 + 3},
    {2, WEFT_CELLS, "curl", "y", NULL, {WEFT_HCURL, "-y,x"}, {WEFT_L2_INTEGRAL, "x"}, 2},
    {2, WEFT_CELLS, "divergence", NULL, NULL, {WEFT_HDIV, "x,2*y"}, {WEFT_L2, "y"}, 3},
    {2, WEFT_BOUNDARY, "mass", "2", NULL, {WEFT_HCURL, "1,x"}, {WEFT_HCURL, "y,1"}, 8},
    {3, WEFT_CELLS, "maxwell", "1,2,3", "x", {WEFT_HCURL, "z,x,y"}, {WEFT_HCURL, "z,x,y"}, 12 + 4 + 4. / 3},
    {3, WEFT_CELLS, "curl_curl", "x", NULL, {WEFT_HCURL, "0,x,y"}, {WEFT_HCURL, "0,-z,0"}, 2},
    {3, WEFT_CELLS, "div_div", "z", NULL, {WEFT_HDIV, "x,y,z"}, {WEFT_HDIV, "0,0,2*z"}, 6},
    {3, WEFT_CELLS, "mass", "1,2,3", NULL, {WEFT_HCURL, "1,z,1"}, {WEFT_HDIV, "x,1,y"}, 2 + 2 + 3},
    {3, WEFT_CELLS, "gradient", "2", NULL, {WEFT_H1, "x*y"}, {WEFT_HCURL, "1,1,x"}, 6},
    {3, WEFT_CELLS, "curl", NULL, NULL, {WEFT_HCURL, "z,x,2*y"}, {WEFT_HDIV, "x,y,1"}, 4 + 1 + 2},
    {3, WEFT_BOUNDARY, "mass", NULL, NULL, {WEFT_HCURL, "1,0,0"}, {WEFT_HCURL, "x,5,5"}, 8},
    {3, WEFT_BOUNDARY, "mass", "1+nx", NULL, {WEFT_HDIV, "1,0,0"}, {WEFT_HDIV, "1+x,5,5"}, 6},
};

static void check_form(weft_context *context, const form_case *c) {
  weft_mesh *const mesh = create_box(c->dimension);
  interpolant u = interpolate(context, mesh, c->kind, c->u), v = interpolate(context, mesh, c->kind, c->v);
  weft_formula *const a = parse(c->a), *const b = parse(c->b);
  weft_operator *op = NULL;
  TAP_MUST(weft_domain_create_form(u.domain, v.domain, c->name, a, b, &op));
  tap_near(pair(op, &u, &v), c->value, 1e-12, "%s of %s and %s", c->name, c->u.text, c->v.text);
  void *const handles[] = {op, a, b, mesh};
  for (int i = 0; i < 4; i++) weft_release(handles[i]);
  clear(&u);
  clear(&v);
}

static void check_integrals(weft_context *context, weft_region_kind kind, field f, const char *text, double load,
                            double square) {
  weft_mesh *const mesh = create_box(3);
  interpolant u = interpolate(context, mesh, kind, f);
  weft_formula *const formula = parse(text);
  double value = 0;
  TAP_MUST(weft_domain_add_load(u.domain, formula, u.spare));
  TAP_MUST(weft_dot(context, u.values, u.spare, &value));
  tap_near(value, load, 1e-12, "the load of %s on %s", text, f.text);
  TAP_MUST(weft_domain_distance(u.domain, u.values, formula, &value));
  tap_near(value * value, square, 1e-12, "  and their distance");
  weft_release(formula);
  weft_release(mesh);
  clear(&u);
}

static void check_moving(weft_context *context) {
  weft_mesh *const mesh = create_box(2);
  interpolant u = interpolate(context, mesh, WEFT_CELLS, (field){WEFT_HCURL, "1,0"});
  weft_formula *const k = parse("1"), *const c = parse("y,1");
  weft_operator *op = NULL, *refused = NULL;
  double coordinates[16];
  TAP_MUST(weft_domain_create_form(u.domain, u.domain, "maxwell", k, c, &op));
  TAP_MUST(weft_mesh_get_cells(mesh, WEFT_QUADRILATERAL, NULL, &(int64_t){0}, NULL, coordinates));
  for (int i = 1; i < 16; i += 2) coordinates[i] *= 3;
  TAP_MUST(weft_mesh_set_coordinates(mesh, WEFT_QUADRILATERAL, coordinates));
  TAP_MUST(weft_domain_update(u.domain));
  tap_near(pair(op, &u, &u), 9, 1e-12, "a form with two coefficients follows the mesh");
  tap_fails(weft_domain_create_form(u.domain, u.domain, "mass", k, c, &refused), WEFT_ERROR_ARGUMENT,
            "two coefficients", "a mass takes no b");
  tap_fails(weft_domain_create_form(u.domain, u.domain, "maxwell", k, NULL, &refused), WEFT_ERROR_ARGUMENT, "b is NULL",
            "and Maxwell's form needs one");
  void *const handles[] = {op, k, c, mesh};
  for (int i = 0; i < 4; i++) weft_release(handles[i]);
  clear(&u);
}

typedef struct {
  const char *physics, *reaction, *u, *f, *name;
  weft_pointwise compiled;
  const char *fields;
  int flags;
  const char *refusal;
} term_case;

static const term_case terms[] = {
    {"maxwell", NULL, "y,3*x", "3*y,9*x-2", "graded", graded, "curl u, u, x, dx, curl v, v", WEFT_SYMMETRIC, NULL},
    {"grad-div", "1", "x,2*y", "4*x-3,8*y", "graded", graded, "div u, u, x, dx, div v, v", 0, NULL},
    {"maxwell", "1", "y,x", "0", "graded", graded, "div u, u, x, dx, div v, v", 0, "'div u' needs H(div)"},
    {"maxwell", "1", "y,x", "0", "graded", graded, "grad u, dx, v", 0, "'grad u' needs H1"},
    {"poisson", "1", "y", "0", "graded", graded, "curl u, dx, v", 0, "'curl u' needs H(curl)"},
    {"maxwell", "1", "0,x*x/2", "0,-1-2.5*x*x", "saturated", saturated, "curl u, dx, curl v",
     WEFT_SYMMETRIC | WEFT_NONLINEAR, NULL},
};

static void check_term(weft_context *context, const term_case *c) {
  weft_mesh *const mesh = create_box(2);
  weft_problem *problem = NULL;
  weft_function *function = NULL;
  weft_space *space = NULL;
  weft_span u;
  double error = 1;
  const char *const settings[][2] = {{"physics", c->physics},   {"order", "2"}, {"refine", "1"},     {"tol", "1e-11"},
                                     {"reaction", c->reaction}, {"rhs", c->f},  {"dirichlet", c->u}, {"exact", c->u}};
  TAP_MUST(weft_problem_create(context, mesh, &problem));
  for (int i = 0; i < 8; i++) TAP_MUST(weft_problem_set(problem, settings[i][0], NULL, settings[i][1]));
  TAP_MUST(weft_function_create(context, c->name, source, c->compiled, &function));
  TAP_MUST(weft_problem_add_term(problem, WEFT_CELLS, NULL, function, c->fields, c->flags));
  TAP_MUST(weft_problem_get_space(problem, &space));
  TAP_MUST(weft_space_allocate(space, &u));
  const weft_status status = weft_problem_solve(problem, u);
  if (c->refusal) tap_fails(status, WEFT_ERROR_ARGUMENT, c->refusal, "%s refuses %s", c->physics, c->fields);
  else if (tap_succeeds(status, "%s with %s", c->physics, c->fields)) {
    TAP_MUST(weft_problem_measure(problem, "l2_error", u, &error));
    tap_near(error, 0, 1e-9, "  is exact");
    tap_fails(weft_problem_get_reactions(problem, u, 1, &error), WEFT_ERROR_ARGUMENT, "no reactions",
              "  and has no reactions");
  }
  TAP_MUST(weft_free(context, &u));
  void *const handles[] = {function, problem, mesh};
  for (int i = 0; i < 3; i++) weft_release(handles[i]);
}

static void check_widely(weft_context *context) {
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) check_form(context, &cases[i]);
  check_integrals(context, WEFT_CELLS, (field){WEFT_HCURL, "y,1,0"}, "y,x,1", 2 + 2. / 3, 2 + 2. / 3);
  check_integrals(context, WEFT_CELLS, (field){WEFT_L2_INTEGRAL, "x"}, "1", 2, 2. / 3);
  check_integrals(context, WEFT_BOUNDARY, (field){WEFT_HDIV, "x,0,0"}, "1", 2, 10);
  check_moving(context);
  for (size_t i = 0; i < sizeof terms / sizeof *terms; i++)
    if (!(terms[i].flags & WEFT_NONLINEAR)) check_term(context, &terms[i]);
}

// A Jacobian is always compiled.
static void check_nonlinear(weft_context *context) { check_term(context, &terms[sizeof terms / sizeof *terms - 1]); }

int main(void) {
  tap_on_context("fallback", check_widely);
  if (tap_full()) tap_on_context("cpu", check_widely);
  if (tap_full()) tap_on_context("cpu", check_nonlinear);
  tap_on_context("cuda", check_widely);
  tap_on_context("cuda", check_nonlinear);
  return tap_done();
}
