// L2 on Lobatto nodes in the calls that take any space, the sides of H1, and faces where a surface bends.
#include "grid.h"

#include <math.h>

static const char quadratic[] = "x^2 - 2 * x * y + 3 * y + z * x";

static weft_span new_vector(int64_t length) { return weft_host_span(scratch(length, sizeof(double)), length); }

static void check_lobatto_nodes(weft_context *context, const grid_kind *kind) {
  weft_mesh *const mesh = make_grid(kind, 2, false).mesh, *refined = NULL;
  TAP_MUST(weft_mesh_refine(mesh, &refined));
  const discretisation on = discretise(context, mesh, 2, WEFT_LOBATTO, 1, 3);
  const discretisation fine = discretise(context, keep(refined), 2, WEFT_LOBATTO, 1, 3);
  const discretisation vectors = discretise(context, mesh, 1, WEFT_LOBATTO, on.dimension, 2);
  const weft_span u = weft_host_span(interpolated(&on, quadratic), on.length);
  const weft_span flux = new_vector(vectors.length), moved = new_vector(fine.length);
  const char *const fluxes[] = {NULL, "-2 * x", "2 * y - 2 * x, 2 * x - 3", "2 * y - 2 * x - z, 2 * x - 3, -x"};
  weft_operator *transfer = NULL;
  TAP_MUST(weft_space_flux(on.space, u, NULL, vectors.space, flux));
  tap_near_array(flux.length, flux.data, interpolated(&vectors, fluxes[on.dimension]), 1e-12,
                 "%s: a flux on Lobatto nodes", kind->name);
  TAP_MUST(weft_space_create_transfer(on.space, fine.space, &transfer));
  TAP_MUST(weft_operator_apply(keep(transfer), 0, u, moved));
  tap_near_array(moved.length, moved.data, interpolated(&fine, quadratic), 1e-13, "%s:   and a transfer", kind->name);
  drop_all();
}

// H1 has elements of its own on the boundary.
static void check_continuous(weft_context *context, const grid_kind *kind) {
  const weft_rules rules = {3, 3, 3};
  weft_mesh *const mesh = make_grid(kind, 2, false).mesh;
  weft_space *const space = keep(make_space(context, mesh, WEFT_H1, 2, 1));
  const int64_t n = count_nodes(space);
  const double *const u = random_vector(n);
  double *const sum = scratch(n, sizeof *sum);
  weft_region *walls = NULL;
  weft_domain *surface = NULL;
  weft_faces *inside = NULL, *outside = NULL;
  weft_operator *op = NULL;
  int blocks = 0;
  TAP_MUST(weft_region_create(mesh, WEFT_BOUNDARY, NULL, &walls));
  TAP_MUST(weft_domain_create(space, keep(walls), rules, &surface));
  TAP_MUST(weft_faces_create(space, walls, rules, &outside));
  TAP_MUST(weft_faces_get_sizes(keep(outside), &blocks, NULL));
  for (int b = 0; b < blocks; b++) {
    weft_side side;
    TAP_MUST(weft_faces_get_block(outside, b, &side, NULL));
    TAP_MUST(weft_operator_create_face_form("mass", &side, NULL, NULL, &op));
    TAP_MUST(weft_operator_apply(keep(op), WEFT_ADD, weft_host_span(u, n), weft_host_span(sum, n)));
  }
  TAP_MUST(weft_domain_create_mass(keep(surface), NULL, &op));
  tap_near_array(n, sum, applied(keep(op), 0, u), 1e-13, "%s: the mass on the boundary of H1", kind->name);
  TAP_MUST(weft_faces_create(space, NULL, rules, &inside));
  const double *const y = applied(face_operator(keep(inside), PENALTY, NULL, 9), 0, u);
  tap_near(inner(n, u, y), 0, 1e-12, "%s:   which has no jumps inside", kind->name);
  drop_all();
}

// Two rectangles, of which the second is turned about their common edge.
static weft_operator *on_folded_sheet(weft_context *context, double angle) {
  const double x = 1 + 2 * cos(angle), z = 2 * sin(angle);
  const double corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, x, 0, z, 1, 0, 0, x, 1, z, 1, 1, 0};
  const weft_cell_list cells = {WEFT_QUADRILATERAL, 2, (const int64_t[]){0, 1, 2, 3, 4, 1, 5, 3}, corners};
  weft_mesh *mesh = NULL;
  TAP_MUST(weft_mesh_create(&(weft_mesh_arrays){3, 1, WEFT_UNIFORM, 1, &cells, 0, NULL, NULL}, &mesh));
  const discretisation on = discretise(context, keep(mesh), 2, WEFT_GAUSS, 1, 3);
  return whole_operator(&on, PENALTY, NULL, 9);
}

static void check_all(weft_context *context) {
  for (const grid_kind *kind = grid_kinds; kind < grid_kinds + GRID_KINDS; kind++) {
    if (!wants_kind(context, kind, false)) continue;
    check_lobatto_nodes(context, kind);
    check_continuous(context, kind);
  }
  if (!wants_kind(context, &(grid_kind){.name = "sheet"}, false)) return;
  const double *const u = random_vector(18);
  tap_near_array(18, applied(on_folded_sheet(context, 2), 0, u), applied(on_folded_sheet(context, 0), 0, u), 1e-13,
                 "folding a sheet leaves its Laplacian");
  drop_all();
}

int main(int argc, char **argv) {
  picked_kind = argc > 1 ? argv[1] : NULL;
  tap_each_context(check_all);
  return tap_done();
}
