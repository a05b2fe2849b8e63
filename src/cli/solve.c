// `weft solve`: from a mesh file to a solution, phase by phase.
#include "problem.h"
#include "report.h"
#include <errno.h>
#include <libgen.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

static const char *const physics[] = {"poisson", "elasticity", NULL};
static const char *const preconditioners[] = {"multigrid", "jacobi", "none", NULL};

typedef struct {
  common_options common;
  problem_options problem;
  const char *mesh, *output;
  int order, points, refine, max_iterations, preconditioner;
  double tolerance;
} solve_options;

typedef struct {
  const solve_options *options;
  problem equation;
  weft_context *context;
  weft_mesh *meshes[MAX_REFINEMENTS + 1];
  discretisation fine;
  weft_operator *op;
  weft_solver *solver;
  weft_span u, b;
  int levels;
  bool zero_mean;
  bool compiles_sparingly;
  double volume, energy, l2_error;
  double next_progress; // the time of the next line of progress
  bool shows_progress;
} solve_run;

// Better now than after a long solve.
static weft_status check_output(const char *path) {
  char copy[4096];
  (void)snprintf(copy, sizeof copy, "%s", path);
  if (!access(path, F_OK) || !access(dirname(copy), W_OK)) return WEFT_OK;
  return FAIL(WEFT_ERROR_FILE, "cannot write %s: %s", path, strerror(errno));
}

static weft_status read_meshes(solve_run *run) {
  TRY(weft_mesh_read(run->options->mesh, &run->meshes[0]));
  TRY(check_refinements(run->meshes[0], run->options->refine));
  for (int i = 0; i < run->options->refine; i++) TRY(weft_mesh_refine(run->meshes[i], &run->meshes[i + 1]));
  return WEFT_OK;
}

static weft_status warn_of_few_points(const solve_options *o, weft_mesh *mesh) {
  if (!o->points || o->points >= o->order) return WEFT_OK;
  weft_region *cells = NULL;
  weft_shape shape = WEFT_PRISM;
  int blocks = 0;
  weft_status status = weft_region_create(mesh, WEFT_CELLS, NULL, &cells);
  if (!status) status = weft_region_get_sizes(cells, &blocks, NULL);
  for (int i = 0; i < blocks && !status && shape > WEFT_HEXAHEDRON; i++)
    status = weft_region_get_block(cells, i, &shape, NULL);
  if (shape <= WEFT_HEXAHEDRON)
    print_diagnostic("warning", "with fewer --points than --order, expect a singular matrix");
  weft_release(cells);
  return status;
}

// On a small problem the fallback does the whole set-up in less time than one compilation takes, so only the kernels of
// the iteration are compiled. The choice depends on the size alone, which keeps a deterministic solve so.
static weft_status choose_what_to_compile(solve_run *run) {
  const int64_t most_unknowns = 30000;
  const char *jit = NULL;
  TRY(weft_context_get_info(run->context, "jit", &jit));
  const bool automatic = !strcmp(jit, "auto");
  run->compiles_sparingly = automatic && !is_gpu(run->context) && run->fine.length <= most_unknowns;
  return WEFT_OK;
}

static weft_status allow_compiling(const solve_run *run, bool allowed) {
  return run->compiles_sparingly ? weft_context_set_option(run->context, "jit", allowed ? "auto" : "off") : WEFT_OK;
}

static weft_status set_up(solve_run *run) {
  const solve_options *o = run->options;
  weft_mesh *mesh = run->meshes[o->refine];
  int dimension = 0, space_dimension = 0;
  TRY(weft_mesh_get_sizes(mesh, &dimension, &space_dimension, NULL, NULL, NULL, NULL));
  if (run->equation.elasticity && (dimension < 2 || dimension != space_dimension))
    return FAIL(WEFT_ERROR_ARGUMENT, "--physics elasticity needs a solid or plane mesh, not a curve or a surface");
  TRY(discretise(run->context, mesh, WEFT_H1, o->order, choose_rules(o->points, o->order),
                 run->equation.elasticity ? dimension : 1, &run->fine));
  TRY(warn_of_few_points(o, mesh));
  TRY(choose_what_to_compile(run));
  TRY(allow_compiling(run, false));
  TRY(create_vector(&run->fine, &run->u));
  TRY(create_vector(&run->fine, &run->b));
  TRY(problem_add_load(&run->equation, &run->fine, run->b));
  TRY(problem_create_operator(&run->equation, &run->fine, &run->op));
  TRY(weft_solver_create(run->context, run->op, &run->solver));
  TRY(weft_solver_set_option(run->solver, "preconditioner", preconditioners[o->preconditioner]));
  TRY(weft_solver_set_limits(run->solver, o->tolerance, o->max_iterations));
  return problem_constrain(&run->equation, &run->fine, run->solver, run->u, &run->zero_mean);
}

// Replaces `space` by that of the new level.
static weft_status add_level(solve_run *run, weft_mesh *mesh, int order, weft_space **space) {
  // Just enough points for straight cells. On a simplex, stiffness needs one fewer than mass does.
  const bool has_mass = run->equation.reaction || run->equation.robin.count;
  const weft_rules rules = {order + 1, order + has_mass, order + 1};
  discretisation coarse;
  weft_operator *op = NULL, *prolongation = NULL;
  weft_status status = discretise(run->context, mesh, WEFT_H1, order, rules, run->fine.components, &coarse);
  if (!status) status = problem_create_operator(&run->equation, &coarse, &op);
  if (!status) status = weft_space_create_transfer(coarse.space, *space, &prolongation);
  if (!status) status = weft_solver_add_level(run->solver, op, prolongation);
  run->levels++;
  weft_release(*space);
  *space = weft_retain(coarse.space);
  weft_release(prolongation);
  weft_release(op);
  discretisation_clear(&coarse);
  return status;
}

// Multigrid halves the order down to 1, and then goes back through the refinements.
static weft_status precondition(solve_run *run) {
  const solve_options *o = run->options;
  run->levels = 1;
  if (!strcmp(preconditioners[o->preconditioner], "multigrid")) {
    weft_space *space = weft_retain(run->fine.space);
    weft_status status = WEFT_OK;
    for (int order = o->order; order > 1 && !status;) {
      order = (order + 1) / 2;
      status = add_level(run, run->fine.mesh, order, &space);
    }
    for (int i = o->refine - 1; i >= 0 && !status; i--) status = add_level(run, run->meshes[i], 1, &space);
    weft_release(space);
    TRY(status);
  }
  return weft_solver_prepare(run->solver);
}

static void show_progress(void *user, int64_t iterations, double residual) {
  solve_run *run = user;
  if (wall_seconds() < run->next_progress) return;
  run->next_progress = wall_seconds() + 0.2;
  run->shows_progress = true;
  (void)fprintf(stderr, "\riteration %lld: residual %.2e of %.2e\033[K", (long long)iterations, residual,
                run->options->tolerance);
}

static weft_status iterate(solve_run *run) {
  TRY(allow_compiling(run, true));
  run->next_progress = wall_seconds() + 0.5;
  if (isatty(STDERR_FILENO)) TRY(weft_solver_set_monitor(run->solver, show_progress, run));
  const weft_status status = weft_solver_solve(run->solver, run->b, run->u);
  if (run->shows_progress) (void)fputs("\r\033[K", stderr);
  return status;
}

// The square of the error has degree 2 p + 2, which the rule of the solve may not reach.
static weft_status measure_error(solve_run *run) {
  const int least = run->options->order + 2, points = run->options->points > least ? run->options->points : least;
  weft_domain *cells = NULL;
  TRY(weft_domain_create(run->fine.space, NULL, (weft_rules){points, points, points}, &cells));
  const weft_status status = weft_domain_distance(cells, run->u, run->equation.exact, &run->l2_error);
  weft_release(cells);
  return blame("exact", status);
}

static weft_status measure(solve_run *run) {
  TRY(weft_operator_apply(run->op, 0, run->u, run->b));
  TRY(weft_dot(run->context, run->u, run->b, &run->energy));
  if (!isfinite(run->energy)) return FAIL(WEFT_ERROR_ARGUMENT, "the energy overflows; rescale the data");
  TRY(allow_compiling(run, false));
  TRY(weft_domain_measure(run->fine.cells, &run->volume));
  if (run->equation.exact) TRY(measure_error(run));
  if (!isfinite(run->l2_error)) return FAIL(WEFT_ERROR_ARGUMENT, "the L2 error overflows; rescale the data");
  return allow_compiling(run, true);
}

static weft_status write_with_stress(const solve_run *run, weft_space **space, weft_span *stress) {
  int64_t nodes = 0;
  TRY(weft_space_create(run->context, run->fine.mesh, WEFT_L2, run->options->order, 1, space));
  TRY(weft_space_get_sizes(*space, NULL, NULL, &nodes));
  TRY(weft_allocate(run->context, WEFT_FLOAT64, nodes, stress));
  TRY(weft_space_von_mises(run->fine.space, run->u, &run->equation.material, *space, *stress));
  const weft_named_field fields[] = {{"displacement", run->fine.space, run->u}, {"von_mises", *space, *stress}};
  return weft_mesh_write_vtu(run->fine.mesh, run->options->output, COUNT(fields), fields);
}

static weft_status write_output(solve_run *run) {
  const weft_named_field field = {"u", run->fine.space, run->u};
  if (!run->options->output) return WEFT_OK;
  if (!run->equation.elasticity) return weft_mesh_write_vtu(run->fine.mesh, run->options->output, 1, &field);
  weft_space *space = NULL;
  weft_span stress = {0};
  const weft_status status = write_with_stress(run, &space, &stress);
  weft_free(run->context, &stress);
  weft_release(space);
  return status;
}

static const struct {
  const char *name;
  weft_status (*run)(solve_run *run);
} phases[] = {{"mesh", read_meshes}, {"setup", set_up},     {"preconditioner", precondition},
              {"solve", iterate},    {"measures", measure}, {"output", write_output}};

static weft_status report_solution(const solve_run *run, const double *seconds, double total) {
  const char *device = NULL, *path = NULL;
  int64_t elements = 0, iterations = 0;
  double residual = 0;
  TRY(weft_mesh_get_sizes(run->fine.mesh, NULL, NULL, NULL, &elements, NULL, NULL));
  TRY(weft_solver_get_result(run->solver, &iterations, &residual));
  TRY(weft_operator_get_info(run->op, "path", &path));
  TRY(weft_context_get_info(run->context, "device", &device));
  report out = report_begin(run->options->common.json ? REPORT_JSON : REPORT_LINES);
  report_text(&out, "device", device);
  report_text(&out, "path", path);
  report_integer(&out, "elements", elements);
  report_integer(&out, "dofs", run->fine.length);
  report_real(&out, "volume", run->volume);
  report_text(&out, "preconditioner", preconditioners[run->options->preconditioner]);
  report_integer(&out, "levels", run->levels);
  report_integer(&out, "iterations", iterations);
  report_real(&out, "residual", residual);
  report_real(&out, "energy", run->energy);
  if (run->zero_mean) report_boolean(&out, "zero_mean", true);
  if (run->equation.exact) report_real(&out, "l2_error", run->l2_error);
  report_open_object(&out, "seconds");
  for (int i = 0; i < COUNT(phases); i++) report_measurement(&out, phases[i].name, seconds[i]);
  report_measurement(&out, "total", total);
  report_close(&out);
  report_end(&out);
  return WEFT_OK;
}

static weft_status solve(solve_run *run) {
  const double start = wall_seconds();
  double seconds[COUNT(phases)];
  TRY(problem_parse(&run->options->problem, &run->equation));
  if (run->options->output) TRY(check_output(run->options->output));
  TRY(open_context(&run->options->common, &run->context));
  for (int i = 0; i < COUNT(phases); i++) {
    const double before = wall_seconds();
    TRY(phases[i].run(run));
    TRY(weft_context_synchronize(run->context));
    seconds[i] = wall_seconds() - before;
  }
  return report_solution(run, seconds, wall_seconds() - start);
}

static void clear_run(solve_run *run) {
  if (run->u.data) weft_free(run->context, &run->u);
  if (run->b.data) weft_free(run->context, &run->b);
  weft_release(run->solver);
  weft_release(run->op);
  discretisation_clear(&run->fine);
  for (int i = 0; i < COUNT(run->meshes); i++) weft_release(run->meshes[i]);
  weft_release(run->context);
  problem_clear(&run->equation);
}

weft_status run_solve(int count, char **words) {
  solve_options o = {.tolerance = 1e-8, .max_iterations = 10000};
  problem_options *p = &o.problem;
  const option table[] = {
      order_option(&o.order),
      points_option(&o.points),
      refine_option(&o.refine),
      {"physics", "NAME", "the equation (default: poisson)", .integer = &p->elasticity, .choices = physics},
      {"diffusion", "[TAG=]F", "k (default: 1)", .texts = &p->diffusion},
      {"reaction", "[TAG=]F", "c (default: 0)", .texts = &p->reaction},
      {"rhs", "[TAG=]F", "f (default: 0)", .texts = &p->rhs},
      {"lambda", "[TAG=]F", "Lame's first parameter", .texts = &p->lambda},
      {"mu", "[TAG=]F", "the shear modulus", .texts = &p->mu},
      {"young", "[TAG=]F", "Young's modulus, which with --poisson replaces those two", .texts = &p->young},
      {"poisson", "[TAG=]F", "Poisson's ratio", .texts = &p->poisson},
      {"dirichlet", "[TAG=]F", "fix u on a group, or on the whole boundary", .texts = &p->dirichlet},
      {"neumann", "[TAG=]F", "g in k du/dn + r u = g; in elasticity, the traction", .texts = &p->neumann},
      {"robin", "[TAG=]F", "r in the same condition", .texts = &p->robin},
      {"exact", "[TAG=]F", "the true solution, to report the L2 error", .texts = &p->exact},
      {"preconditioner", "NAME", "of conjugate gradients (default: multigrid)", .integer = &o.preconditioner,
       .choices = preconditioners},
      {"tol", "T", "the residual to reach, relative to the first (default: 1e-8)", .real = &o.tolerance, .low = 1e-30,
       .high = 1},
      {"max-iterations", "N", "fail after this many (default: 10000)", .integer = &o.max_iterations, .high = INT32_MAX},
      {"output", "FILE.vtu", "write the solution for ParaView", .text = &o.output},
  };
  const syntax command = {"solve",
                          "MESH --order P [OPTION]...",
                          "Solves -div(k grad u) + c u = f, or linear elasticity, on a Gmsh or MFEM mesh.\n"
                          "F is a formula in x, y and z, with commas between the components of a vector.\n"
                          "TAG is a group's number or name, and options that take one may be repeated.",
                          .options = table,
                          .option_count = COUNT(table),
                          .mesh = &o.mesh,
                          .mesh_required = true};
  TRY(parse_options(&command, count, words, &o.common));
  if (o.common.help) return WEFT_OK;
  solve_run run = {.options = &o};
  const weft_status status = solve(&run);
  clear_run(&run);
  return status;
}
