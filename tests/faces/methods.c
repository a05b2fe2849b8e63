// Whole discontinuous Galerkin methods on curved, mixed and periodic meshes: what they conserve, and how they converge.
#include "grid.h"

#include <math.h>
#include <string.h>

static const char *const winds[] = {"1 + x / 2", "1 + y / 2, 0.7 - x / 3", "1 + y / 2, 0.7 - x / 3, 0.4"};

static double *zeros(const discretisation *on) { return scratch(on->length, sizeof(double)); }

static double magnitude(const discretisation *on, const double *x) { return sqrt(inner(on->length, x, x)); }

static void check_conservation(const discretisation *on, const char *name) {
  const double *const u = random_vector(on->length), *const ones = interpolated(on, "1");
  for (method which = PENALTY; which <= ADVECTION; which++) {
    const char *const coefficient = which == PENALTY ? "2 + sin(x)" : winds[on->dimension - 1];
    int blocks = 0;
    TAP_MUST(weft_faces_get_sizes(on->boundary, &blocks, NULL));
    const double *const y = applied(whole_operator(on, which, coefficient, 20), 0, u);
    const double outflow =
        blocks ? inner(on->length, ones, applied(face_operator(on->boundary, which, coefficient, 20), 0, u)) : 0;
    tap_near((inner(on->length, ones, y) - outflow) / magnitude(on, y), 0, 2e-13, "%s: %s conserves mass", name,
             which == PENALTY ? "diffusion" : "advection");
  }
}

static void check_symmetry(const discretisation *on, const char *name) {
  const double *const u = random_vector(on->length), *const v = random_vector(on->length);
  weft_operator *const A = whole_operator(on, PENALTY, "2 + sin(x)", 20);
  const double *const Au = applied(A, 0, u);
  tap_near((inner(on->length, v, Au) - inner(on->length, u, applied(A, 0, v))) / magnitude(on, Au), 0, 1e-13,
           "%s: the Laplacian is symmetric", name);
}

static void check_inverse_mass(const discretisation *on, const char *density, const char *name) {
  const double *const u = random_vector(on->length);
  double *const back = random_vector(on->length);
  weft_operator *M = NULL;
  weft_map *inverse = NULL;
  TAP_MUST(weft_domain_create_mass(on->cells, formula(density), &M));
  TAP_MUST(weft_map_create_inverse_mass(keep(M), &inverse));
  TAP_MUST(
      weft_map_apply(keep(inverse), 0, weft_host_span(applied(M, 0, u), on->length), weft_host_span(back, on->length)));
  tap_near_array(on->length, back, u, 2e-13, "%s: the inverse of the mass of %s", name, density);
}

// A linear function lies in the space on cells of order 2, and these integrands are polynomials.
static void check_consistency(const discretisation *on, const char *name) {
  static const char u[] = "1 + 2 * x - y + 3 * z";
  static const char *const wind[] = {"1", "1, 0.5", "1, 0.5, -0.25"}, *const slope[] = {"2", "1.5", "0.75"};
  static const char *const flux[] = {"2 * nx", "2 * nx - ny", "2 * nx - ny + 3 * nz"};
  const int d = on->dimension - 1;
  const double *const x = interpolated(on, u);
  double *const dirichlet = zeros(on), *const inflow = zeros(on), *const neumann = zeros(on);
  weft_operator *terms[2] = {face_operator(on->interior, PENALTY, NULL, 20), NULL}, *free_walls = NULL;
  TAP_MUST(weft_faces_add_dirichlet(on->boundary, formula("3"), 20, formula(u), weft_host_span(dirichlet, on->length)));
  tap_near_array(on->length, applied(whole_operator(on, PENALTY, "3", 20), 0, x), dirichlet, 1e-12,
                 "%s: a linear function solves Laplace's equation with its own values", name);
  TAP_MUST(weft_domain_create_diffusion(on->cells, NULL, &terms[1]));
  TAP_MUST(weft_operator_create_sum(2, terms, &free_walls));
  keep(terms[1]);
  TAP_MUST(weft_faces_add_load(on->boundary, formula(flux[d]), weft_host_span(neumann, on->length)));
  tap_near_array(on->length, applied(keep(free_walls), 0, x), neumann, 2e-11, "%s:   and with its own flux", name);
  TAP_MUST(weft_faces_add_inflow(on->boundary, formula(wind[d]), formula(u), weft_host_span(inflow, on->length)));
  TAP_MUST(weft_domain_add_load(on->cells, formula(slope[d]), weft_host_span(inflow, on->length)));
  for (method which = ADVECTION; which <= CONVECTION; which++)
    tap_near_array(on->length, applied(whole_operator(on, which, wind[d], 0), 0, x), inflow, 1e-12, "%s:   and %s",
                   name, which == ADVECTION ? "advection" : "convection");
}

static double solve(weft_context *context, const grid_kind *kind, int side, method which) {
  static const char u[] = "sin(2 * x + y - z)";
  static const char *const laplacians[] = {"4 * sin(2 * x)", "5 * sin(2 * x + y)", "6 * sin(2 * x + y - z)"};
  static const char *const wind[] = {"1", "1, 0.6", "1, 0.6, 0.3"};
  static const char *const slopes[] = {"2 * cos(2 * x)", "2.6 * cos(2 * x + y)", "2.3 * cos(2 * x + y - z)"};
  const int d = kind->dimension - 1;
  const discretisation on = discretise(context, make_grid(kind, side, true).mesh, 2, WEFT_GAUSS, 1, 3);
  const weft_span b = weft_host_span(zeros(&on), on.length), x = weft_host_span(zeros(&on), on.length);
  weft_solver *solver = NULL;
  double error = 0;
  TAP_MUST(weft_domain_add_load(on.cells, formula((which == PENALTY ? laplacians : slopes)[d]), b));
  TAP_MUST(which == PENALTY ? weft_faces_add_dirichlet(on.boundary, NULL, 20, formula(u), b)
                            : weft_faces_add_inflow(on.boundary, formula(wind[d]), formula(u), b));
  TAP_MUST(weft_solver_create(context, whole_operator(&on, which, which == PENALTY ? NULL : wind[d], 20), &solver));
  TAP_MUST(weft_solver_set_option(keep(solver), "method", which == PENALTY ? "cg" : "gmres"));
  if (which != PENALTY) {
    weft_operator *M = NULL;
    weft_map *inverse = NULL;
    TAP_MUST(weft_domain_create_mass(on.cells, NULL, &M));
    TAP_MUST(weft_map_create_inverse_mass(keep(M), &inverse));
    TAP_MUST(weft_solver_set_preconditioner(solver, keep(inverse)));
  }
  TAP_MUST(weft_solver_set_limits(solver, 1e-7, 5000));
  TAP_MUST(weft_solver_solve(solver, b, x));
  weft_domain *fine = NULL;
  TAP_MUST(weft_domain_create(on.space, NULL, (weft_rules){4, 4, 4}, &fine));
  TAP_MUST(weft_domain_distance(keep(fine), x, formula(u), &error));
  drop_all();
  return error;
}

// At order 2, theory gives the rates 3 and 2.5. A mixed solid of two cubes a side is too coarse to show them.
static void check_convergence(weft_context *context, const grid_kind *kind) {
  const bool mixed = kind->shapes[0] != kind->shapes[1];
  const int side = kind->dimension == 3 && !mixed ? 2 : 4;
  if (kind->dimension == 3 && (mixed || kind->shapes[0] == WEFT_PYRAMID) && !tap_full()) return;
  for (method which = PENALTY; which <= ADVECTION; which++) {
    const double rate = log2(solve(context, kind, side, which) / solve(context, kind, 2 * side, which));
    tap_ok(rate > (which == PENALTY ? 2.7 : 2.5), "%s: %s converges at the rate %.2f", kind->name,
           which == PENALTY ? "diffusion" : "advection", rate);
  }
}

static void check_properties(const discretisation *on, const char *name) {
  check_conservation(on, name);
  check_symmetry(on, name);
  check_inverse_mass(on, "2", name);
  check_inverse_mass(on, "2 + sin(3 * x + y)", name);
}

static void check_count(const discretisation *on, weft_mesh *mesh, const char *name) {
  static const int faces_of[] = {2, 4, 6, 3, 4, 5, 5};
  int64_t interior = 0, boundary = 0, sides = 0, cells = 0;
  TAP_MUST(weft_faces_get_sizes(on->interior, NULL, &interior));
  TAP_MUST(weft_faces_get_sizes(on->boundary, NULL, &boundary));
  for (int shape = 0; shape < COUNT(faces_of); shape++) {
    TAP_MUST(weft_mesh_get_cells(mesh, (weft_shape)shape, NULL, &cells, NULL, NULL));
    sides += faces_of[shape] * cells;
  }
  tap_ok(2 * interior + boundary == sides, "%s: each face of each cell is a side", name);
}

// With one or two cells in a period, a cell meets itself, or one neighbour twice.
static void check_seams(weft_context *context, const char *file) {
  weft_mesh *mesh = read_sample(file);
  for (int refined = 0; refined <= 1; refined++) {
    if (refined) refine(&mesh);
    const discretisation on = discretise(context, mesh, 2, WEFT_LOBATTO, 1, 3);
    weft_space *const continuous = keep(make_space(context, mesh, WEFT_H1, 2, 1));
    weft_operator *transfer = NULL;
    const int64_t nodes = count_nodes(continuous);
    double *const u = zeros(&on);
    check_count(&on, mesh, file);
    check_conservation(&on, file);
    check_symmetry(&on, file);
    TAP_MUST(weft_space_create_transfer(continuous, on.space, &transfer));
    TAP_MUST(weft_operator_apply(keep(transfer), 0, weft_host_span(random_vector(nodes), nodes),
                                 weft_host_span(u, on.length)));
    weft_operator *const jumps = face_operator(on.interior, CONVECTION, winds[on.dimension - 1], 0);
    tap_near(magnitude(&on, applied(jumps, 0, u)), 0, 1e-13, "%s: a continuous function has no jumps", file);
    drop_all();
  }
  weft_release(mesh);
}

static void check_all(weft_context *context) {
  static const char *const files[] = {
      "periodic-one.msh",       "periodic-two.msh",    "periodic-strip.mesh", "periodic-tetrahedra.msh",
      "periodic-extrusion.msh", "periodic-sector.msh", "pyramids.msh",        "solid-curved.msh"};
  for (const grid_kind *kind = grid_kinds; kind < grid_kinds + GRID_KINDS; kind++) {
    if (!wants_kind(context, kind, false)) continue;
    const grid g = make_grid(kind, 2, true);
    const discretisation on = discretise(context, g.mesh, 2, WEFT_LOBATTO, 2, 5);
    check_properties(&on, kind->name);
    check_consistency(&on, kind->name);
    drop_all();
    if (!picked_kind) check_convergence(context, kind);
  }
  for (int f = 0; f < COUNT(files) && wants_kind(context, &(grid_kind){.name = "files"}, false); f++)
    check_seams(context, files[f]);
}

int main(int argc, char **argv) {
  picked_kind = argc > 1 ? argv[1] : NULL;
  tap_each_context(check_all);
  return tap_done();
}
