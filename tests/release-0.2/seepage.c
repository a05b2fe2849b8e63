// Frozen: vector elements, block systems and vector calls in release 0.2. Water seeps at the velocity u = -grad p, for
// the pressure p = x^2 + x y + 2 y. The spaces hold both exactly.
#include "common.h"

static const char pressure[] = "x^2 + x * y + 2 * y", velocity[] = "-2 * x - y, -x - 2";
static const weft_rules rules = {4, 4, 4};

// [M -B^T; -B 0] [u; p] = [-(p, v . n); -(div u, q)], with u . n given at the bottom.
static void darcy(void) {
  weft_mesh *const mesh = strip(0);
  NEW(weft_space, fluxes, weft_space_create, context, mesh, WEFT_HDIV, 3, 1);
  NEW(weft_space, heads, weft_space_create, context, mesh, WEFT_L2, 2, 1);
  NEW(weft_region, bottom, weft_region_create, mesh, WEFT_BOUNDARY, "bottom");
  NEW(weft_region, walls, weft_region_create, mesh, WEFT_BOUNDARY, NULL);
  NEW(weft_domain, U, weft_domain_create, fluxes, NULL, rules);
  NEW(weft_domain, P, weft_domain_create, heads, NULL, rules);
  NEW(weft_domain, rim, weft_domain_create, fluxes, walls, rules);
  NEW(weft_operator, M, weft_domain_create_mass, U, NULL);
  NEW(weft_operator, B, weft_domain_create_divergence, U, P, formula("-1"));
  NEW(weft_map, Bt, weft_map_create_transpose, as_map(B));
  NEW(weft_map, system, weft_map_create_block, 2, 2, (weft_map *[]){as_map(M), Bt, as_map(B), NULL});

  int64_t length = 0, nu = 0, np = 0;
  TAP_MUST(weft_map_get_sizes(system, &length, NULL));
  TAP_MUST(weft_map_get_sizes(Bt, &nu, &np));
  const weft_span x = zeros(length), b = zeros(length);
  weft_span u, p, bu, bp;
  TAP_MUST(weft_subspan(x, 0, nu, &u));
  TAP_MUST(weft_subspan(x, nu, np, &p));
  TAP_MUST(weft_subspan(b, 0, nu, &bu));
  TAP_MUST(weft_subspan(b, nu, np, &bp));
  TAP_MUST(weft_domain_add_load(rim, formula(pressure), bu));
  TAP_MUST(weft_scale(context, -1, bu));
  TAP_MUST(weft_domain_add_load(P, formula("2"), bp));
  TAP_MUST(weft_space_interpolate(fluxes, bottom, formula(velocity), u));

  // The spaces' own inner products give the blocks of the preconditioner.
  NEW(weft_operator, inner, weft_domain_create_form, U, U, "grad_div", formula("1"), formula("1"));
  NEW(weft_operator, head_mass, weft_domain_create_mass, P, NULL);
  NEW(weft_solver, flux_solver, weft_solver_create, context, inner);
  TAP_MUST(weft_solver_fix_region(flux_solver, fluxes, bottom));
  NEW(weft_map, flux_block, weft_map_create_preconditioner, flux_solver);
  NEW(weft_map, head_block, weft_map_create_inverse_mass, head_mass);
  NEW(weft_map, blocks, weft_map_create_block, 2, 2, (weft_map *[]){flux_block, NULL, NULL, head_block});
  NEW(weft_solver, solver, weft_solver_create_from_map, system);
  TAP_MUST(weft_solver_set_option(solver, "method", "minres"));
  TAP_MUST(weft_solver_set_preconditioner(solver, blocks));
  TAP_MUST(weft_solver_fix_like(solver, 0, flux_solver));
  TAP_MUST(weft_solver_set_limits(solver, 1e-12, 10000));
  TAP_MUST(weft_solver_solve(solver, b, x));
  check_field(U, u, velocity, "the velocity");
  check_field(P, p, pressure, "the pressure");

  NEW(weft_space, densities, weft_space_create, context, mesh, WEFT_L2_INTEGRAL, 2, 1);
  NEW(weft_operator, divergence, weft_space_create_derivative, fluxes, densities);
  const weft_span sources = interpolant(densities, "0");
  TAP_MUST(weft_operator_apply(divergence, 0, u, sources));
  check_same(sources, interpolant(densities, "-2"), 1e-7, "the exact divergence");

  REFUSED(weft_map_create_block(1, 2, (weft_map *[]){as_map(M), as_map(B)}, &(weft_map *){NULL}), "unequal rows");
  REFUSED(weft_subspan(x, nu, np + 1, &p), "a part past the end");
}

static void circulation(void) {
  weft_mesh *const mesh = strip(0);
  NEW(weft_space, potentials, weft_space_create, context, mesh, WEFT_H1, 2, 1);
  NEW(weft_space, fields, weft_space_create, context, mesh, WEFT_HCURL, 2, 1);
  NEW(weft_domain, cells, weft_domain_create, fields, NULL, rules);
  NEW(weft_operator, gradient, weft_space_create_derivative, potentials, fields);
  const weft_span u = interpolant(fields, "0");
  TAP_MUST(weft_operator_apply(gradient, 0, interpolant(potentials, pressure), u));
  TAP_MUST(weft_scale(context, -1, u));
  check_field(cells, u, velocity, "the exact gradient");

  // Adds the vortex (-y, x) by hand, whose curl is 2.
  double at[MOST_ENTRIES], along[MOST_ENTRIES], vortex[MOST_ENTRIES];
  int64_t n = 0;
  TAP_MUST(weft_space_get_nodes(fields, NULL, &n, NULL, at));
  TAP_MUST(weft_space_get_directions(fields, NULL, along));
  for (int64_t i = 0; i < n; i++) vortex[i] = at[i] * along[n + i] - at[n + i] * along[i];
  TAP_MUST(weft_axpy(context, 1, weft_host_span(vortex, n), u));
  NEW(weft_operator, curl_curl, weft_domain_create_form, cells, cells, "curl_curl", formula("x"), NULL);
  tap_near(pairing(u, curl_curl, u), 8, 1e-11, "the energy of the vortex alone");
}

static void algebra(void) {
  const weft_span x = zeros(3), y = zeros(3);
  TAP_MUST(weft_copy(context, weft_host_span((const double[]){2, -3, 6}, 3), x));
  double norms[3];
  TAP_MUST(weft_norm(context, WEFT_NORM_1, x, &norms[0]));
  TAP_MUST(weft_norm(context, WEFT_NORM_2, x, &norms[1]));
  TAP_MUST(weft_norm(context, WEFT_NORM_MAX, x, &norms[2]));
  tap_near_array(3, norms, (const double[]){11, 7, 6}, 1e-15, "norms");

  NEW(weft_map, D, weft_map_create_diagonal, context, x);
  NEW(weft_map, square, weft_map_create_product, 2, (weft_map *[]){D, D});
  TAP_MUST(weft_map_diagonal(D, y));
  TAP_MUST(weft_map_prepare(square, WEFT_ADD));
  TAP_MUST(weft_map_apply(square, WEFT_ADD, x, y));
  TAP_MUST(weft_divide(context, y, x, y));
  check_values(y, (const double[]){5, 10, 37}, 1e-15, "(x + x^3) / x");
  TAP_MUST(weft_multiply(context, x, x, y));
  check_values(y, (const double[]){4, 9, 36}, 0, "x x");
  REFUSED(weft_axpy(context, 1, zeros(2), y), "vectors of two lengths");
}

int main(void) {
  run(darcy);
  run(circulation);
  run(algebra);
  return tap_done();
}
