// Frozen: discontinuous Galerkin methods in release 0.2. A plume u = x^2 + x y diffuses with k = 1/2, and drifts with
// b = (1, 1/4). Its value is given on three sides, and its diffusive flux at the top.
#include "common.h"

#include <weft/function.h>

// clang-format off
WEFT_WITH_SOURCE(source,
WEFT_FUNCTION(upwind) {
  WEFT_FOREACH_POINT (q, n) {
    const weft_scalar speed = in[2][q] + in[2][n + q] / 4;
    out[0][q] = speed * (speed > 0 ? in[0][q] : in[1][q]) * in[3][q];
    out[1][q] = -out[0][q];
  }
  return 0;
}

WEFT_FUNCTION(drift) {
  WEFT_FOREACH_POINT (q, n) out[0][q] = (in[0][q] + in[0][n + q] / 4) * in[1][q];
  return 0;
})
// clang-format on

static const weft_rules rules = {4, 4, 4};
static const double penalty = 30;

static weft_faces *faces_of(weft_mesh *mesh, weft_space *space, const char *group) {
  NEW(weft_region, region, weft_region_create, mesh, WEFT_BOUNDARY, group);
  NEW(weft_faces, faces, weft_faces_create, space, region, rules);
  return faces;
}

static void steady(void) {
  weft_mesh *const mesh = strip(0);
  const weft_formula *const k = formula("0.5"), *const b = formula("1, 0.25"), *const plume = formula("x^2 + x * y");
  NEW(weft_space, space, weft_space_create_l2, context, mesh, 2, WEFT_LOBATTO, 1);
  NEW(weft_domain, cells, weft_domain_create, space, NULL, rules);
  NEW(weft_faces, inside, weft_faces_create, space, NULL, rules);
  weft_faces *const walls = faces_of(mesh, space, NULL);

  const weft_span rhs = interpolant(space, "0");
  TAP_MUST(weft_domain_add_load(cells, formula("-1 + 2.25 * x + y"), rhs));
  TAP_MUST(weft_faces_add_load(faces_of(mesh, space, "top"), formula("0.5 * x * ny"), rhs));
  TAP_MUST(weft_faces_add_inflow(walls, b, plume, rhs));
  NEW(weft_operator, diffusion, weft_domain_create_diffusion, cells, k);
  NEW(weft_operator, jumps, weft_faces_create_penalty, inside, k, penalty);
  weft_operator *terms[8] = {diffusion, jumps};
  const char *const given[] = {"left", "right", "bottom"};
  for (int i = 0; i < 3; i++) {
    weft_faces *const side = faces_of(mesh, space, given[i]);
    NEW(weft_operator, term, weft_faces_create_penalty, side, k, penalty);
    TAP_MUST(weft_faces_add_dirichlet(side, k, penalty, plume, rhs));
    terms[2 + i] = term;
  }
  NEW(weft_operator, advection, weft_domain_create_advection, cells, b);
  NEW(weft_operator, fluxes, weft_faces_create_advection, inside, b);
  NEW(weft_operator, outflow, weft_faces_create_advection, walls, b);
  terms[5] = advection, terms[6] = fluxes, terms[7] = outflow;
  NEW(weft_operator, A, weft_operator_create_sum, 8, terms);
  NEW(weft_solver, solver, weft_solver_create, context, A);
  TAP_MUST(weft_solver_set_option(solver, "method", "gmres"));
  TAP_MUST(weft_solver_set_limits(solver, 1e-12, 10000));
  const weft_span u = zeros(rhs.length);
  TAP_MUST(weft_solver_solve(solver, rhs, u));
  check_field(cells, u, "x^2 + x * y", "the plume");

  // An explicit step takes b . grad u back to the nodes.
  NEW(weft_function, slope, weft_function_create, context, "drift", source, drift);
  NEW(weft_operator, convection, weft_domain_create_term, cells, slope, "grad u, dx, v");
  NEW(weft_operator, mass, weft_domain_create_mass, cells, NULL);
  NEW(weft_map, inverse, weft_map_create_inverse_mass, mass);
  NEW(weft_map, rate, weft_map_create_product, 2, (weft_map *[]){inverse, as_map(convection)});
  TAP_MUST(weft_map_apply(rate, 0, interpolant(space, "x^2 + x * y"), u));
  check_field(cells, u, "2.25 * x + y", "its rate of change");
}

// Piecewise constants that jump only between the materials, across a face of length 1 on which b . n = 1.
static void jump(void) {
  weft_mesh *const mesh = strip(0);
  NEW(weft_space, space, weft_space_create_l2, context, mesh, 1, WEFT_GAUSS, 1);
  NEW(weft_faces, inside, weft_faces_create, space, NULL, rules);
  const weft_span u = interpolant(space, "if(x < 1, 5, 3)"), v = interpolant(space, "if(x < 1, 11, 4)");
  NEW(weft_function, flux, weft_function_create, context, "upwind", source, upwind);
  NEW(weft_operator, own, weft_faces_create_term, inside, flux, "u, u+, n, dx, v, v+");
  NEW(weft_operator, advection, weft_faces_create_advection, inside, formula("1, 0.25"));
  NEW(weft_operator, convection, weft_faces_create_convection, inside, formula("1, 0.25"));
  tap_near(pairing(v, own, u), 5 * (11 - 4), 1e-12, "a flux of one's own");
  tap_near(pairing(v, advection, u), 5 * (11 - 4), 1e-12, "upwind advection");
  tap_near(pairing(v, convection, u), (3 - 5) * 4, 1e-12, "upwind convection");

  int blocks = 0;
  int64_t count = 0, listed = 0;
  weft_face list[6];
  TAP_MUST(weft_faces_get_sizes(inside, &blocks, &count));
  TAP_MUST(weft_mesh_get_faces(mesh, &listed, NULL));
  if (!tap_ok(count == 6 && listed == 6, "six inner faces")) return;
  TAP_MUST(weft_mesh_get_faces(mesh, &listed, list));
  int between = 0; // the quadrilaterals are cells 0 and 1
  for (int f = 0; f < 6; f++) between += (list[f].cells[0] < 2) != (list[f].cells[1] < 2);
  tap_ok(between == 2, "two of them between the materials");

  const weft_coefficient b = {weft_host_span((const double[]){-2, 7}, 2), 2};
  double sum = 0;
  for (int block = 0; block < blocks; block++) {
    weft_side first, second;
    TAP_MUST(weft_faces_get_block(inside, block, &first, &second));
    NEW(weft_operator, part, weft_operator_create_face_form, "advection", &first, &second, &b);
    sum += pairing(v, part, u);
  }
  tap_near(sum, -2 * 3 * (11 - 4), 1e-12, "the other way, block by block");
}

int main(void) {
  run(steady);
  run(jump);
  return tap_done();
}
