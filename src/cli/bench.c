// `weft bench`: its options, its loop over cases, and its stopwatch.
#include "bench.h"

#include "options.h"
#include <math.h>
#include <stdlib.h>

static const bench_problem problems[] = {
    {"bp1", MASS, 1, WEFT_GAUSS, 0},
    {"bp2", MASS, 3, WEFT_GAUSS, 0},
    {"bp3", DIFFUSION, 1, WEFT_GAUSS, 0},
    {"bp4", DIFFUSION, 3, WEFT_GAUSS, 0},
    {"bp5", DIFFUSION, 1, WEFT_LOBATTO, 0},
    {"bp6", DIFFUSION, 3, WEFT_LOBATTO, 0},
    {"grad", GRADIENT, 1, WEFT_GAUSS, 0},
    {"grad-kernel", USER_GRADIENT, 1, WEFT_GAUSS, 0},
    {"bp3-user", USER_DIFFUSION, 1, WEFT_GAUSS, 0},
    {"elasticity", ELASTICITY, 3, WEFT_GAUSS, 0},
    {"hyperelastic", HYPERELASTIC, 3, WEFT_GAUSS, 0},
    {"hyperelastic-derived", DERIVED_JACOBIAN, 3, WEFT_GAUSS, 0},
    {"flow", FLOW, 5, WEFT_GAUSS, 0},
    {"curl", MAXWELL, 1, WEFT_GAUSS, 0},
    {"div", GRAD_DIV, 1, WEFT_GAUSS, 0},
    {"ipdg", INTERIOR_PENALTY, 1, WEFT_GAUSS, 0},
    {"advection", ADVECTION, 1, WEFT_GAUSS, 0},
    {"restriction", RESTRICTION, 1, WEFT_GAUSS, 0},
    {"restriction-transpose", RESTRICTION, 1, WEFT_GAUSS, WEFT_TRANSPOSE},
    {"interp", INTERPOLATION, 1, WEFT_GAUSS, 0},
    {"interp-transpose", INTERPOLATION, 1, WEFT_GAUSS, WEFT_TRANSPOSE},
    {"grad-basis", BASIS_GRADIENT, 1, WEFT_GAUSS, 0},
    {"grad-basis-transpose", BASIS_GRADIENT, 1, WEFT_GAUSS, WEFT_TRANSPOSE},
};
static const char *const geometries[] = {"auto", "stored", "recomputed", NULL};
static const char *const shapes[] = {"hex", "tet", NULL};
static const char *const precisions[] = {"double", "single", NULL};
static const char *const preconditioners[] = {"jacobi", "none", NULL};

typedef struct {
  common_options common;
  integer_list problems, orders, geometries;
  int cells, refine, tetrahedra, preconditioner, single;
  const char *mesh;
  bool interleaved, cg, curved;
} bench_options;

static bool is_kernel(const bench_problem *problem) { return problem->kind >= RESTRICTION; }

static int compare_reals(const void *a, const void *b) {
  const double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static weft_status time_steps(weft_context *context, bench_step step, void *data, int repeats, double *seconds) {
  TRY(weft_context_synchronize(context));
  const double start = wall_seconds();
  for (int i = 0; i < repeats; i++) TRY(step(data));
  TRY(weft_context_synchronize(context));
  *seconds = (wall_seconds() - start) / repeats;
  return WEFT_OK;
}

weft_status bench_start(weft_context *context, bench_step set_up, bench_step step, void *data, bench_seconds *seconds) {
  TRY(time_steps(context, set_up, data, 1, &seconds->setup));
  return time_steps(context, step, data, 1, &seconds->first_apply);
}

weft_status bench_time(weft_context *context, bench_step step, void *data, double *seconds) {
  enum { SAMPLES = 9 };
  const double shortest_sample = 5e-3; // long enough to hide the wait for a GPU
  double samples[SAMPLES];
  for (int i = 0; i < 2; i++) TRY(time_steps(context, step, data, 1, seconds));
  const int repeats = (int)fmin(ceil(shortest_sample / *seconds), 1000);
  for (int i = 0; i < SAMPLES; i++) TRY(time_steps(context, step, data, repeats, &samples[i]));
  qsort(samples, SAMPLES, sizeof *samples, compare_reals);
  *seconds = samples[SAMPLES / 2];
  return WEFT_OK;
}

weft_status bench_report_begin(const bench_case *bench, report_style style, report *out) {
  const char *device = NULL;
  int64_t threads = 0;
  TRY(get_number(bench->context, "threads", &threads));
  TRY(weft_context_get_info(bench->context, "device", &device));
  *out = report_begin(style);
  report_text(out, "problem", bench->problem->name);
  report_integer(out, "order", bench->mesh->order);
  report_text(out, "device", device);
  if (!is_gpu(bench->context)) report_integer(out, "threads", threads);
  report_text(out, "precision", precisions[bench->single]);
  if (!bench->mesh->file) report_integer(out, "geometry_order", bench->mesh->box.geometry_order);
  report_integer(out, "elements", bench->mesh->elements);
  report_integer(out, "dofs", bench->problem->components * bench->mesh->nodes);
  return WEFT_OK;
}

void bench_report_end(report *out, bench_seconds seconds) {
  report_open_object(out, "seconds");
  report_measurement(out, "setup", seconds.setup);
  report_measurement(out, "first_apply", seconds.first_apply);
  report_measurement(out, "step", seconds.step);
  report_close(out);
  report_end(out);
}

static weft_status check_problem(const bench_options *options, const bench_problem *problem) {
  enum { MAX_USER_GRADIENT_ORDER = 10 }; // beyond which its scratch does not fit a GPU's block
  for (int i = 0; i < options->orders.count; i++)
    if (problem->kind == USER_GRADIENT && options->orders.items[i] > MAX_USER_GRADIENT_ORDER)
      return FAIL(WEFT_ERROR_ARGUMENT, "--problem %s goes up to order %d", problem->name, MAX_USER_GRADIENT_ORDER);
  const char *clash = NULL;
  const bool is_user_gradient = problem->kind == USER_GRADIENT;
  if (options->cg && (is_kernel(problem) || is_user_gradient || problem->kind == GRADIENT || is_physics(problem)))
    clash = "--cg";
  if (options->cg && problem->kind == ADVECTION) clash = "--cg";
  if (options->tetrahedra && (problem->rule == WEFT_LOBATTO || is_user_gradient)) clash = "--shape tet";
  if (options->mesh &&
      (problem->rule == WEFT_LOBATTO || has_own_factors(problem) || is_physics(problem) || is_kernel(problem)))
    clash = "--mesh";
  if (options->interleaved && has_vector_elements(problem)) clash = "--interleaved";
  if (options->single && (is_kernel(problem) || is_user_gradient)) clash = "--precision single";
  if (is_user_gradient && options->curved) clash = "--curved";
  if (is_user_gradient && options->interleaved) clash = "--interleaved";
  if (is_user_gradient && options->common.deterministic) clash = "--deterministic";
  return clash ? FAIL(WEFT_ERROR_ARGUMENT, "--problem %s does not go with %s", problem->name, clash) : WEFT_OK;
}

static weft_status check_options(const bench_options *options) {
  if (options->mesh && (options->cells || options->tetrahedra || options->interleaved || options->curved))
    return FAIL(WEFT_ERROR_ARGUMENT,
                "--cells, --shape, --curved and --interleaved are for the box, and do not go with --mesh");
  if (options->cg && options->single) return FAIL(WEFT_ERROR_ARGUMENT, "--cg does not go with --precision single");
  if (options->refine && !options->mesh) return FAIL(WEFT_ERROR_ARGUMENT, "--refine needs --mesh");
  if (options->preconditioner && !options->cg) return FAIL(WEFT_ERROR_ARGUMENT, "--preconditioner needs --cg");
  for (int i = 0; i < options->problems.count; i++) TRY(check_problem(options, &problems[options->problems.items[i]]));
  return WEFT_OK;
}

static weft_status run_problem(const bench_options *options, weft_context *context, const bench_mesh *mesh,
                               const bench_problem *problem) {
  const report_style style = options->common.json ? REPORT_JSON : REPORT_ROW;
  bench_case bench = {context, mesh, problem, .interleaved = options->interleaved, .single = options->single};
  if (options->cg) bench.preconditioner = preconditioners[options->preconditioner];
  for (int g = 0; g < (is_kernel(problem) || has_own_factors(problem) ? 1 : options->geometries.count); g++) {
    bench.geometry = geometries[options->geometries.items[g]];
    if (problem->kind == USER_GRADIENT) TRY(bench_gradient_kernels(&bench, style));
    else TRY(is_kernel(problem) ? bench_kernel(&bench, style) : bench_operator(&bench, style));
  }
  return WEFT_OK;
}

static weft_status find_mesh(const bench_options *options, weft_context *context, weft_mesh *file, int order,
                             const bench_problem *problem, bench_mesh *mesh) {
  if (file) return mesh->file ? WEFT_OK : bench_mesh_from_file(context, file, order, mesh);
  const int physics = is_physics(problem) ? problem->components : 0;
  return bench_mesh_use_box(options->tetrahedra ? WEFT_TETRAHEDRON : WEFT_HEXAHEDRON,
                            options->cells ? options->cells : bench_default_side(is_gpu(context), order, physics),
                            options->curved || physics, order, mesh);
}

// These problems take the library's own spaces, with about 6 million unknowns on a GPU and a million on a CPU.
static weft_status run_on_space(const bench_options *options, weft_context *context, weft_mesh *file, int order,
                                const bench_problem *problem) {
  const double unknowns = is_gpu(context) ? 6e6 : 1e6;
  const int side = options->cells
                       ? options->cells
                       : (int)nearbyint(has_faces(problem) ? cbrt(unknowns) / (order + 1) : cbrt(unknowns / 3) / order);
  bench_mesh corners = {0}, mesh = {0};
  weft_mesh *box = NULL;
  weft_status status = WEFT_OK;
  if (!file)
    status = bench_mesh_use_box(options->tetrahedra ? WEFT_TETRAHEDRON : WEFT_HEXAHEDRON, side, options->curved, 1,
                                &corners);
  if (!file && !status) status = bench_box_mesh(&corners.box, &box);
  bench_mesh_clear(&corners);
  if (!status)
    status = has_faces(problem) ? bench_mesh_of_cells(context, file ? file : box, order, &mesh)
                                : bench_mesh_of_vectors(context, file ? file : box, order,
                                                        problem->kind == MAXWELL ? WEFT_HCURL : WEFT_HDIV, &mesh);
  if (!status) status = run_problem(options, context, &mesh, problem);
  bench_mesh_clear(&mesh);
  weft_release(box);
  return status;
}

static weft_status run_order(const bench_options *options, weft_context *context, weft_mesh *file, int order) {
  bench_mesh mesh = {0};
  weft_status status = WEFT_OK;
  for (int i = 0; i < options->problems.count && !status; i++) {
    const bench_problem *const problem = &problems[options->problems.items[i]];
    if (has_faces(problem) || has_vector_elements(problem)) {
      status = run_on_space(options, context, file, order, problem);
      continue;
    }
    status = find_mesh(options, context, file, order, problem, &mesh);
    if (!status) status = run_problem(options, context, &mesh, problem);
  }
  bench_mesh_clear(&mesh);
  return status;
}

weft_status run_bench(int count, char **words) {
  const char *names[COUNT(problems) + 1] = {NULL};
  for (int i = 0; i < COUNT(problems); i++) names[i] = problems[i].name;
  bench_options o = {.geometries.count = 1};
  const option table[] = {
      {"problem", "LIST", "what to time", .integers = &o.problems, .choices = names, .required = true},
      {"order", "LIST", "polynomial orders, such as 4, 2,4,7 or 1-8", .integers = &o.orders, .low = 1,
       .high = MAX_ORDER, .required = true},
      {"geometry", "LIST", "where geometric factors come from (default: auto)", .integers = &o.geometries,
       .choices = geometries},
      {"cells", "N", "cubes a side (default: about 200 nodes a side on a GPU, 100 on a CPU)", .integer = &o.cells,
       .low = 1, .high = 2000},
      {"shape", "NAME", "the elements of the box (default: hex)", .integer = &o.tetrahedra, .choices = shapes},
      {"curved", NULL, "give the box's cells a geometry of order 2", .flag = &o.curved},
      {"precision", "NAME", "of vectors, factors and arithmetic (default: double)", .integer = &o.single,
       .choices = precisions},
      {"interleaved", NULL, "keep the components of a node together", .flag = &o.interleaved},
      {"mesh", "FILE", "time this mesh instead of the box", .text = &o.mesh},
      refine_option(&o.refine),
      {"cg", NULL, "time whole iterations of conjugate gradients", .flag = &o.cg},
      {"preconditioner", "NAME", "for --cg (default: jacobi)", .integer = &o.preconditioner,
       .choices = preconditioners},
  };
  const syntax command = {"bench", "--problem LIST --order LIST [OPTION]...",
                          "Times y = A x on a cube of moved hexahedra, and prints a line for each case.", table,
                          .option_count = COUNT(table)};
  TRY(parse_options(&command, count, words, &o.common));
  if (o.common.help) return WEFT_OK;
  TRY(check_options(&o));

  weft_context *context = NULL;
  weft_mesh *file = NULL;
  weft_status status = open_context(&o.common, &context);
  if (!status && o.mesh) status = read_refined_mesh(o.mesh, &o.common, o.refine, 0, &file);
  for (int i = 0; i < o.orders.count && !status; i++) status = run_order(&o, context, file, o.orders.items[i]);
  weft_release(file);
  weft_release(context);
  return status;
}
