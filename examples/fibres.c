// From a plane Gmsh mesh to a picture: heat in a plate whose wavy fibres conduct RATIO times better than the rest.
// usage: fibres MESH OUTPUT.vtu RATIO
#include "check.h"

#include <math.h>
#include <weft/fem.h>

// Keeps the function's text for Weft to compile, and compiles it here too for machines without a compiler.
#define WITH_SOURCE(...) __VA_ARGS__ static const char source[] = "#include <math.h>\n" #__VA_ARGS__;

// The inputs are grad u, the position, its gradient J and the weight. The output is w |det J| J^-1 K J^-T grad u.
WITH_SOURCE(static int flux(void *parameters, int n, const double *const *in, double *const *out) {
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

int main(int argc, char **argv) {
  if (argc != 4) {
    (void)fprintf(stderr, "usage: fibres MESH OUTPUT.vtu RATIO\n");
    return 2;
  }
  const int order = 4, points = 6;
  double ratio = strtod(argv[3], NULL), energy = 0;
  weft_context *context;
  weft_mesh *mesh;
  weft_space *space, *plane;
  weft_region *cells, *boundary;
  weft_domain *domain;
  weft_formula *position, *heating;
  weft_span x, u, b;
  int64_t nodes;
  int blocks;
  check(weft_context_create(NULL, &context));
  check(weft_mesh_read(argv[1], &mesh));
  check(weft_region_create(mesh, WEFT_CELLS, NULL, &cells));
  check(weft_region_create(mesh, WEFT_BOUNDARY, NULL, &boundary));
  check(weft_space_create(context, mesh, WEFT_H1, order, 1, &space));
  check(weft_space_create(context, mesh, WEFT_H1, order, 2, &plane));
  check(weft_space_get_sizes(space, NULL, NULL, &nodes));
  check(weft_domain_create(space, cells, (weft_rules){points, points, points}, &domain));
  check(weft_domain_get_blocks(domain, &blocks));
  check(weft_allocate(context, WEFT_FLOAT64, 2 * nodes, &x));
  check(weft_allocate(context, WEFT_FLOAT64, nodes, &u));
  check(weft_allocate(context, WEFT_FLOAT64, nodes, &b));
  check(weft_formula_create("x, y", &position));
  check(weft_space_interpolate(plane, NULL, position, x));

  weft_function *function;
  weft_operator *terms[3] = {NULL}, *op; // one for each shape of cell
  check(weft_function_create(context, "flux", source, flux, &function));
  check(weft_function_set_parameters(function, &ratio, sizeof ratio));
  for (int i = 0; i < blocks; i++) {
    weft_restriction *scalar, *vector;
    weft_basis *basis;
    check(weft_domain_get_block(domain, i, &scalar, &basis, NULL));
    check(weft_space_create_block(plane, cells, i, points, &vector, NULL, NULL));
    check(weft_operator_create(function, &terms[i]));
    check(weft_operator_add_input(terms[i], "du", scalar, basis, WEFT_GRADIENT));
    check(weft_operator_add_input(terms[i], "x", vector, basis, WEFT_VALUE));
    check(weft_operator_add_input(terms[i], "dx", vector, basis, WEFT_GRADIENT));
    check(weft_operator_add_input(terms[i], "w", NULL, basis, WEFT_WEIGHT));
    check(weft_operator_add_output(terms[i], "dv", scalar, basis, WEFT_GRADIENT));
    check(weft_operator_bind(terms[i], "x", x));
    check(weft_operator_bind(terms[i], "dx", x));
    weft_release(vector);
  }
  check(weft_operator_create_sum(blocks, terms, &op));

  weft_solver *solver;
  check(weft_fill(context, u, 0));
  check(weft_fill(context, b, 0));
  check(weft_formula_create("1", &heating));
  check(weft_domain_add_load(domain, heating, b));
  check(weft_solver_create(context, op, &solver));
  check(weft_solver_fix_region(solver, space, boundary));
  check(weft_solver_solve(solver, b, u));
  check(weft_mesh_write_vtu(mesh, argv[2], 1, &(weft_named_field){"temperature", space, u}));
  check(weft_dot(context, u, b, &energy));
  printf("%lld unknowns, energy %.12f\n", (long long)nodes, energy);

  void *handles[] = {solver, op,    terms[0], terms[1], terms[2], function, position, heating,
                     domain, space, plane,    cells,    boundary, mesh,     context}; // which frees its vectors
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
  return 0;
}
