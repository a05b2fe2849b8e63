// From a plane Gmsh mesh to a picture: heat in a plate whose wavy fibres conduct RATIO times better than the rest.
// usage: fibres MESH OUTPUT.vtu RATIO
#include "check.h"

#include <math.h>
#include <weft/fem.h>

// clang-format off
// The inputs are grad u, the position, its gradient J and the weight. The output is w |det J| J^-1 K J^-T grad u.
WEFT_WITH_SOURCE(source,
static int flux(void *parameters, int n, const double *const *in, double *const *out) {
  const double ratio = *(const double *)parameters;
  for (int j = 0; j < n; j++) {
    const double xr = in[2][j], yr = in[2][n + j], xs = in[2][2 * n + j], ys = in[2][3 * n + j];
    const double ux = ys * in[0][j] - yr * in[0][n + j], uy = xr * in[0][n + j] - xs * in[0][j];
    const double slope = sin(4 * in[1][j]), along = (ratio - 1) * (ux + slope * uy) / (1 + slope * slope);
    const double qx = ux + along, qy = uy + slope * along, scale = in[3][j] / fabs(xr * ys - xs * yr);
    out[0][j] = scale * (ys * qx - xs * qy);
    out[0][n + j] = scale * (xr * qy - yr * qx);
  }
  return 0;
})
// clang-format on

int main(int argc, char **argv) {
  if (argc != 4) {
    (void)fprintf(stderr, "usage: fibres MESH OUTPUT.vtu RATIO\n");
    return 2;
  }
  const int order = 4, points = 6;
  double ratio = strtod(argv[3], NULL), energy = 0;
  weft_context *context;
  weft_mesh *mesh;
  weft_space *space;
  weft_region *boundary;
  weft_domain *domain;
  int blocks;
  check(weft_context_create(NULL, &context));
  check(weft_mesh_read(argv[1], &mesh));
  check(weft_region_create(mesh, WEFT_BOUNDARY, NULL, &boundary));
  check(weft_space_create(context, mesh, WEFT_H1, order, 1, &space));
  check(weft_domain_create(space, NULL, (weft_rules){points, points, points}, &domain));
  check(weft_domain_get_sizes(domain, &blocks, NULL));

  weft_function *function;
  weft_operator *terms[3] = {NULL}, *op; // one for each shape of cell
  check(weft_function_create(context, "flux", source, flux, &function));
  check(weft_function_set_parameters(function, &ratio, sizeof ratio));
  for (int i = 0; i < blocks; i++) {
    weft_restriction *restriction;
    weft_basis *basis;
    weft_geometry *geometry;
    check(weft_domain_get_block(domain, i, &restriction, &basis, &geometry));
    check(weft_operator_create(function, &terms[i]));
    check(weft_operator_add_input(terms[i], "du", restriction, basis, WEFT_GRADIENT));
    check(weft_operator_add_input_geometry(terms[i], "x", geometry, WEFT_VALUE));
    check(weft_operator_add_input_geometry(terms[i], "J", geometry, WEFT_GRADIENT));
    check(weft_operator_add_input_geometry(terms[i], "w", geometry, WEFT_WEIGHT));
    check(weft_operator_add_output(terms[i], "dv", restriction, basis, WEFT_GRADIENT));
  }
  check(weft_operator_create_sum(blocks, terms, &op));

  weft_span u, b;
  weft_formula *heating;
  weft_solver *solver;
  check(weft_space_allocate(space, &u));
  check(weft_space_allocate(space, &b));
  check(weft_formula_create("1", &heating));
  check(weft_domain_add_load(domain, heating, b));
  check(weft_solver_create(context, op, &solver));
  check(weft_solver_fix_region(solver, space, boundary));
  check(weft_solver_solve(solver, b, u));
  check(weft_mesh_write_vtu(mesh, argv[2], 1, &(weft_named_field){"temperature", space, u}));
  check(weft_dot(context, u, b, &energy));
  printf("%lld unknowns, energy %.12f\n", (long long)u.length, energy);

  // The context frees its vectors.
  void *handles[] = {solver,  op,     terms[0], terms[1], terms[2], function,
                     heating, domain, space,    boundary, mesh,     context};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
  return 0;
}
