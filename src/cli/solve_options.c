// Reads and checks the options of a solve.
#include "solve.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const physics[] = {
    [SCALAR_PHYSICS] = "poisson", [ELASTICITY] = "elasticity", [MAXWELL] = "maxwell", [GRAD_DIV] = "grad-div", NULL};
const char *const preconditioners[] = {
    [MULTIGRID] = "multigrid", [JACOBI] = "jacobi", [UNPRECONDITIONED] = "none", NULL};

static const char *const formula_keys[FORMULA_OPTIONS] = {[DIFFUSION] = "--diffusion",
                                                          [REACTION] = "--reaction",
                                                          [RHS] = "--rhs",
                                                          [DIRICHLET] = "--dirichlet",
                                                          [NEUMANN] = "--neumann",
                                                          [ROBIN] = "--robin",
                                                          [EXACT] = "--exact",
                                                          [CONVECTION] = "--convection",
                                                          [LAMBDA] = "--lambda",
                                                          [MU] = "--mu",
                                                          [YOUNG] = "--young",
                                                          [POISSON] = "--poisson",
                                                          [PRESSURE] = "--pressure"};

static option formula_option(solve_options *o, int which, const char *help) {
  return (option){formula_keys[which] + 2, "[TAG=]F", help, .texts = &o->formulas[which]};
}

weft_status parse_solve_options(const char *summary, bool distributed, int count, char **words, solve_options *o) {
  enum { UNDISTRIBUTED_OPTIONS = 3 };
  *o = (solve_options){.tolerance = 1e-8, .max_iterations = 10000};
  const option table[] = {
      order_option(&o->order),
      points_option(&o->points),
      refine_option(&o->refine),
      formula_option(o, DIFFUSION, "k: a scalar, a diagonal, or a matrix row by row (default: 1)"),
      formula_option(o, REACTION, "c (default: 0)"),
      formula_option(o, RHS, "f (default: 0)"),
      formula_option(o, DIRICHLET, "fix u on a group, or on the whole boundary; a component may be the word free"),
      formula_option(o, NEUMANN, "g in k du/dn + r u = g; in elasticity, the traction"),
      formula_option(o, ROBIN, "r in the same condition; both may use the outward normal nx, ny and nz"),
      formula_option(o, EXACT, "the true solution, to report the L2 error"),
      {"preconditioner", "NAME", "of the Krylov method (default: multigrid)", .integer = &o->preconditioner,
       .choices = preconditioners},
      {"tol", "T", "the residual to reach, relative to the first, and the scaled residual too (default: 1e-8)",
       .real = &o->tolerance, .low = 1e-30, .high = 1},
      {"atol", "T", "stop at this norm of the residual, whatever else holds (default: 0)",
       .real = &o->absolute_tolerance, .high = 1e300},
      {"max-iterations", "N", "fail after this many (default: 10000)", .integer = &o->max_iterations,
       .high = INT32_MAX},
      {"output", "FILE.vtu", "write the solution for ParaView; - is standard output", .text = &o->output},
      {"physics", "NAME", "the equation (default: poisson)", .integer = &o->physics, .choices = physics},
      formula_option(o, LAMBDA, "Lame's first parameter"),
      formula_option(o, MU, "the shear modulus"),
      formula_option(o, YOUNG, "Young's modulus, which with --poisson replaces those two"),
      formula_option(o, POISSON, "Poisson's ratio"),
      formula_option(o, PRESSURE, "the traction -F n, for the outward normal n"),
      {"plane", "NAME", "elasticity on a plane mesh (default: strain): strain or stress", .text = &o->plane},
      formula_option(o, CONVECTION, "the velocity b (default: 0)"),
      {"solver", "NAME", "the Krylov method (default: auto, which suits the terms): auto, cg, minres or gmres",
       .text = &o->solver},
      {"probe", "X,Y,Z", "report the value, the gradient and any stress at a point; may be repeated",
       .texts = &o->probes},
      // Those that a distributed solve lacks come last.
      {"coarse", "NAME", "the solver of the coarsest level (default: auto): auto, direct, aggregation or iterative",
       .text = &o->coarse},
      {"smoother", "NAME", "of multigrid (default: auto): auto, jacobi, schwarz or blocks", .text = &o->smoother},
      {"cycle-precision", "NAME", "of multigrid (default: auto): auto, double or single", .text = &o->cycle_precision},
  };
  char description[1024];
  (void)snprintf(description, sizeof description,
                 "%s\nF is a formula in x, y and z, with commas between the components of a vector.\n"
                 "TAG is a group's number or name, and options that take one may be repeated.",
                 summary);
  const syntax command = {"solve",
                          "MESH --order P [OPTION]...",
                          description,
                          .options = table,
                          .option_count = COUNT(table) - (distributed ? UNDISTRIBUTED_OPTIONS : 0),
                          .mesh = &o->mesh,
                          .mesh_required = true};
  TRY(parse_options(&command, count, words, &o->common));
  if (o->output && !strcmp(o->output, "-")) o->output = "/dev/stdout";
  return WEFT_OK;
}

weft_status set_number(weft_problem *problem, const char *key, double value) {
  char text[32];
  (void)snprintf(text, sizeof text, "%.17g", value);
  return weft_problem_set(problem, key, NULL, text);
}

weft_status get_problem_number(weft_problem *problem, const char *key, int *number) {
  const char *text = NULL;
  TRY(weft_problem_get_info(problem, key, &text));
  *number = (int)strtol(text, NULL, 10);
  return WEFT_OK;
}

static weft_status state_formula(weft_problem *problem, const char *key, const char *word) {
  char *tag = NULL;
  const char *text = NULL;
  TRY(blame(key + 2, split_word(word, &tag, &text)));
  const weft_status status = weft_problem_set(problem, key, tag, text);
  free(tag);
  return status;
}

weft_status state_problem(const solve_options *o, weft_problem *problem) {
  TRY(weft_problem_set(problem, "--physics", NULL, physics[o->physics]));
  TRY(weft_problem_set(problem, "--plane", NULL, o->plane));
  TRY(set_number(problem, "--order", o->order));
  TRY(set_number(problem, "--points", o->points));
  for (int i = 0; i < FORMULA_OPTIONS; i++)
    for (int k = 0; k < o->formulas[i].count; k++)
      TRY(state_formula(problem, formula_keys[i], o->formulas[i].items[k]));
  return WEFT_OK;
}

weft_status parse_probe(const char *text, int least, double point[3]) {
  weft_formula *formula = NULL;
  int count = 0;
  TRY(weft_formula_create(text, &formula));
  const bool read = !weft_formula_get_components(formula, &count) && count >= least && count <= 3 &&
                    !weft_formula_evaluate(formula, (double[]){NAN, NAN, NAN}, point);
  weft_release(formula);
  return read ? WEFT_OK : FAIL(WEFT_ERROR_ARGUMENT, "'%s' is not a point %.*s", text, 2 * least - 1, "X,Y,Z");
}

// The error that writing would meet, or 0. A regular file is replaced, which needs its directory too.
static int obstacle_to_writing(const char *path) {
  char file[PATH_MAX];
  struct stat old;
  if (stat(path, &old) != 0) {
    if (errno != ENOENT || path[strlen(path) - 1] == '/') return errno;
    if (lstat(path, &old) == 0) return 0; // a link to a file that is yet to be
    (void)snprintf(file, sizeof file, "%s", path);
  } else {
    if (S_ISDIR(old.st_mode)) return EISDIR;
    if (access(path, W_OK) != 0) return errno;
    if (!S_ISREG(old.st_mode)) return 0;
    if (!realpath(path, file)) return errno;
  }
  return access(dirname(file), W_OK) != 0 ? errno : 0;
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

// A terminal or /dev/null can take both.
bool writes_to_standard_output(const solve_options *o) {
  struct stat output, standard;
  return o->output && stat(o->output, &output) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
         is_same_file(&output, &standard) && !S_ISCHR(output.st_mode);
}

// Better now than after a long solve.
weft_status check_output(const solve_options *o) {
  struct stat output, mesh;
  if (!o->output) return WEFT_OK;
  if (stat(o->output, &output) == 0 && stat(o->mesh, &mesh) == 0 && S_ISREG(mesh.st_mode) &&
      is_same_file(&output, &mesh))
    return FAIL(WEFT_ERROR_ARGUMENT, "--output %s is the input mesh, which writing would destroy", o->output);
  const int error = writes_to_standard_output(o) ? 0 : obstacle_to_writing(o->output);
  return error ? FAIL(WEFT_ERROR_FILE, "cannot write %s: %s", o->output, strerror(error)) : WEFT_OK;
}

weft_status compile_lazily(weft_context *context) {
  const char *const asked = getenv("WEFT_JIT");
  return asked && *asked ? WEFT_OK : weft_context_set_option(context, "jit", "lazy");
}
