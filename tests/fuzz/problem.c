// The libFuzzer target for problems. The first line picks a mesh, and each of the others is a call:
//   KEY[@GROUP][=VALUE]  weft_problem_set
//   ?FIELDS              a term with these fields, on cells and on faces. On cells, k is a known function
//   !                    a solve, which must agree with that of a new problem that has had the same keys
#include "tests/fuzz/fuzz.h"

#include "mesh/formats/read.h"
#include "problem/problem.h"

#include <math.h>
#include <weft/faces.h>

enum { MOST_LINES = 24, MOST_SOLVES = 3, MOST_UNKNOWNS = 400 };

#define INLINE(type) "MFEM INLINE mesh v1.0\nnx = 2\nsx = 1\ntype = " #type "\n"
#define PLANE(type) INLINE(type) "ny = 1\nsy = 1\n"
#define SOLID(type) PLANE(type) "nz = 1\nsz = 1\n"
#define LISTED(cells) "MFEM mesh v1.0\ndimension 2 elements 2\n" cells

static const char *const meshes[] = {
    INLINE(segment), PLANE(quad), PLANE(tri), SOLID(hex), SOLID(tet), SOLID(wedge), SOLID(pyramid),
    // Two materials, two bodies, and a bent surface.
    LISTED("1 3 0 1 2 3\n2 2 1 4 2\nboundary 2\n1 1 3 0\n2 1 1 4\nvertices 5 2\n0 0\n1 0\n1 1\n0 1\n2 0\n"),
    LISTED("1 2 0 1 2\n2 2 3 4 5\nboundary 2\n1 1 0 1\n2 1 3 4\nvertices 6 2\n0 0\n1 0\n0 1\n2 0\n3 0\n2 1\n"),
    LISTED("1 3 0 1 2 3\n2 2 1 4 2\nboundary 1\n1 1 3 0\nvertices 5 3\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n2 0 1\n")};

typedef struct {
  const char *key, *group, *value;
} setting;

typedef struct {
  weft_mesh *mesh;
  weft_problem *problem;
  setting accepted[MOST_LINES];
  int count, solves;
} session;

// The run-time-sized kernels would take minutes for the largest problems that the keys allow.
static bool is_small(const weft_problem *problem) {
  const weft_statement *const statement = &problem->statement;
  const int side = weft_option(statement, WEFT_KEY_ORDER) << weft_option(statement, WEFT_KEY_REFINE);
  return side <= (problem->mesh->dimension == 3 ? 2 : 4) && weft_option(statement, WEFT_KEY_POINTS) <= 5 &&
         weft_option(statement, WEFT_KEY_COMPONENTS) <= 3 && weft_option(statement, WEFT_KEY_MAX_ITERATIONS) <= 100;
}

static weft_problem *create_problem(weft_mesh *mesh) {
  weft_problem *problem = NULL;
  EXPECT(weft_problem_create(fallback_context(), mesh, &problem) == WEFT_OK);
  EXPECT(weft_problem_set(problem, "max-iterations", NULL, "100") == WEFT_OK);
  return problem;
}

static void set(session *s, char *line) {
  setting next = {.key = line};
  char *const equals = strchr(line, '=');
  if (equals) *equals = '\0', next.value = equals + 1;
  char *const at = strchr(line, '@');
  if (at) *at = '\0', next.group = at + 1;
  if (succeeds(weft_problem_set(s->problem, next.key, next.group, next.value))) s->accepted[s->count++] = next;
}

static int do_nothing(void *parameters, int n, const double *const *in, double *const *out) {
  (void)parameters, (void)n, (void)in, (void)out;
  return 0;
}

static void prepare_term(weft_status status, weft_operator **op) {
  if (succeeds(status)) (void)succeeds(weft_operator_prepare(*op, 0));
  else EXPECT(!*op);
  weft_release(*op);
}

static void add_term(const session *s, const char *fields) {
  weft_domain *cells = NULL;
  weft_space *space = NULL;
  weft_faces *faces = NULL;
  weft_function *function = NULL;
  weft_operator *op = NULL;
  if (!succeeds(weft_problem_get_domain(s->problem, &cells))) return;
  EXPECT(weft_problem_get_space(s->problem, &space) == WEFT_OK);
  EXPECT(weft_function_create(fallback_context(), "do_nothing", NULL, do_nothing, &function) == WEFT_OK);
  const double zeros[MOST_UNKNOWNS] = {0};
  const weft_named_field k = {"k", space, weft_host_span(zeros, weft_problem_length(s->problem))};
  prepare_term(weft_domain_create_coupled_term(cells, cells, function, fields, !!strchr(fields, 'k'), &k, &op), &op);
  if (succeeds(weft_faces_create(space, NULL, (weft_rules){2, 2, 2}, &faces)))
    prepare_term(weft_faces_create_term(faces, function, fields, &op), &op);
  weft_release(faces);
  weft_release(function);
}

static void read_results(weft_problem *problem, weft_span u) {
  static const char *const measures[] = {"energy", "l2_error", "volume", "mean_stiffness", "least_stiffness"};
  double values[3], gradients[9], stresses[6], reactions[3 * MOST_LINES];
  for (int m = 0; m < 5; m++)
    if (succeeds(weft_problem_measure(problem, measures[m], u, values))) EXPECT(!isnan(*values));
  (void)succeeds(weft_problem_probe(problem, u, 1, 3, (double[]){0.25, 0, 0}, values, gradients,
                                    weft_is_elastic(&problem->statement) ? stresses : NULL));
  (void)succeeds(
      weft_problem_get_reactions(problem, u, weft_count_clauses(&problem->statement, WEFT_KEY_DIRICHLET), reactions));
  (void)succeeds(weft_problem_write_vtu(problem, u, "/dev/null"));
}

static void solve(session *s) {
  double u[MOST_UNKNOWNS] = {0}, again[MOST_UNKNOWNS] = {0};
  weft_space *space = NULL;
  if (s->solves++ >= MOST_SOLVES || !succeeds(weft_problem_get_space(s->problem, &space))) return;
  const int64_t length = weft_problem_length(s->problem);
  EXPECT(length <= MOST_UNKNOWNS);
  const weft_status status = weft_problem_solve(s->problem, weft_host_span(u, length));
  if (succeeds(status)) {
    for (int64_t i = 0; i < length; i++) EXPECT(isfinite(u[i]));
    read_results(s->problem, weft_host_span(u, length));
  }
  if (s->solves == 1) return;
  weft_problem *const fresh = create_problem(s->mesh);
  for (const setting *next = s->accepted; next < s->accepted + s->count; next++)
    EXPECT(weft_problem_set(fresh, next->key, next->group, next->value) == WEFT_OK);
  const weft_status other = weft_problem_solve(fresh, weft_host_span(again, length));
  // A solver keeps what it has learnt, and so may take other iterations to the same solution.
  EXPECT(other == status || other == WEFT_ERROR_CONVERGENCE || status == WEFT_ERROR_CONVERGENCE);
  double largest = 0, difference = 0;
  for (int64_t i = 0; i < length; i++) {
    largest = fmax(largest, fabs(u[i]));
    difference = fmax(difference, fabs(u[i] - again[i]));
  }
  const double *const options = fresh->statement.options;
  EXPECT(status || other || options[WEFT_KEY_TOL] > 1e-8 || options[WEFT_KEY_ATOL] > 0 || difference <= 1e-4 * largest);
  weft_release(fresh);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *const text = terminated_copy(data, size), *rest = text;
  const char *const mesh = meshes[(unsigned char)(*strsep(&rest, "\n") - '0') % (sizeof meshes / sizeof *meshes)];
  session s = {0};
  EXPECT(weft_mesh_parse(mesh, strlen(mesh), 0, &s.mesh) == WEFT_OK);
  s.problem = create_problem(s.mesh);
  for (int i = 0; i < MOST_LINES && rest && is_small(s.problem); i++) {
    char *const line = strsep(&rest, "\n");
    if (*line == '!') solve(&s);
    else if (*line == '?') add_term(&s, line + 1);
    else set(&s, line);
  }
  weft_release(s.problem);
  weft_release(s.mesh);
  free(text);
  return 0;
}
