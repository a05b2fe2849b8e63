// Reads and checks the options of a solve.
#include "solve.h"

#include "diagnose.h"
#include "report.h"
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const physics[] = {"poisson", "elasticity", NULL};
static const char *const poisson_alone[] = {"poisson", NULL};
const char *const preconditioners[] = {
    [MULTIGRID] = "multigrid", [JACOBI] = "jacobi", [UNPRECONDITIONED] = "none", NULL};

weft_status parse_solve_options(const char *summary, bool elasticity, int count, char **words, solve_options *o) {
  enum { ELASTICITY_OPTIONS = 4 };
  *o = (solve_options){.tolerance = 1e-8, .max_iterations = 10000};
  problem_options *p = &o->problem;
  const option table[] = {
      order_option(&o->order),
      points_option(&o->points),
      refine_option(&o->refine),
      {"diffusion", "[TAG=]F", "k (default: 1)", .texts = &p->diffusion},
      {"reaction", "[TAG=]F", "c (default: 0)", .texts = &p->reaction},
      {"rhs", "[TAG=]F", "f (default: 0)", .texts = &p->rhs},
      {"dirichlet", "[TAG=]F", "fix u on a group, or on the whole boundary", .texts = &p->dirichlet},
      {"neumann", "[TAG=]F",
       elasticity ? "g in k du/dn + r u = g; in elasticity, the traction" : "g in k du/dn + r u = g",
       .texts = &p->neumann},
      {"robin", "[TAG=]F", "r in the same condition", .texts = &p->robin},
      {"exact", "[TAG=]F", "the true solution, to report the L2 error", .texts = &p->exact},
      {"preconditioner", "NAME", "of conjugate gradients (default: multigrid)", .integer = &o->preconditioner,
       .choices = preconditioners},
      {"tol", "T", "the residual to reach, relative to the first, and the scaled residual too (default: 1e-8)",
       .real = &o->tolerance, .low = 1e-30, .high = 1},
      {"atol", "T", "stop at this norm of the residual, whatever else holds (default: 0)",
       .real = &o->absolute_tolerance, .high = 1e300},
      {"max-iterations", "N", "fail after this many (default: 10000)", .integer = &o->max_iterations,
       .high = INT32_MAX},
      {"output", "FILE.vtu", "write the solution for ParaView; - is standard output", .text = &o->output},
      {"physics", "NAME", "the equation (default: poisson)", .integer = &p->elasticity,
       .choices = elasticity ? physics : poisson_alone},
      // Those of elasticity come last.
      {"lambda", "[TAG=]F", "Lame's first parameter", .texts = &p->lambda},
      {"mu", "[TAG=]F", "the shear modulus", .texts = &p->mu},
      {"young", "[TAG=]F", "Young's modulus, which with --poisson replaces those two", .texts = &p->young},
      {"poisson", "[TAG=]F", "Poisson's ratio", .texts = &p->poisson},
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
                          .option_count = COUNT(table) - (elasticity ? 0 : ELASTICITY_OPTIONS),
                          .mesh = &o->mesh,
                          .mesh_required = true};
  TRY(parse_options(&command, count, words, &o->common));
  if (o->output && !strcmp(o->output, "-")) o->output = "/dev/stdout";
  return WEFT_OK;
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

static weft_status warn_of_few_points(const solve_options *o, weft_mesh *mesh) {
  if (!o->points || o->points >= o->order) return WEFT_OK;
  weft_region *cells = NULL;
  weft_shape shape = WEFT_PRISM;
  int blocks = 0;
  weft_status status = weft_region_create(mesh, WEFT_CELLS, NULL, &cells);
  if (!status) status = weft_region_get_sizes(cells, &blocks, NULL);
  for (int i = 0; i < blocks && !status && shape > WEFT_HEXAHEDRON; i++)
    status = weft_region_get_block(cells, i, &shape, NULL);
  if (shape <= WEFT_HEXAHEDRON) warn("with fewer --points than --order, expect a singular matrix");
  weft_release(cells);
  return status;
}

weft_status check_against_mesh(const solve_options *o, const problem *equation, weft_context *context,
                               weft_mesh *mesh) {
  TRY(warn_of_contact(mesh));
  TRY(check_reach(&o->problem, equation, context, mesh));
  return warn_of_few_points(o, mesh);
}

// On a small problem the fallback does the whole set-up in less time than one compilation takes. The choice depends on
// the size alone, which keeps a deterministic solve so.
bool should_compile_sparingly(weft_context *context, int64_t unknowns) {
  const int64_t most_unknowns = 30000;
  const char *jit = NULL;
  const bool automatic = weft_context_get_info(context, "jit", &jit) == WEFT_OK && !strcmp(jit, "auto");
  return automatic && !is_gpu(context) && unknowns <= most_unknowns;
}
