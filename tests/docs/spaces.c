// The blocks of docs/spaces.md.
#include "expect.h"

#include <weft/faces.h>
#include <weft/function.h>
#include <weft/problem.h>

#include "flux"
#include "weighted"

static void check_known(weft_context *context, weft_space *space, weft_domain *cells) {
  weft_function *function = NULL;
  weft_operator *op = NULL;
  weft_span values = {0}, y = {0};
  double area = 0;
  weft_space_allocate(space, &values);
  weft_space_allocate(space, &y);
  weft_fill(context, values, 1);
#include "known"
  weft_operator_check_linear(op, WEFT_SYMMETRIC);
  weft_operator_apply(op, 0, values, y);
  weft_domain_measure(cells, &area);
  expect("the integral of 3 cubed", dot(y.length, values.data, y.data), 27 * area);
  weft_release(op);
  weft_release(function);
}

static void check_forms(void) {
  weft_context *context = NULL;
  weft_mesh *mesh = NULL;
  weft_space *space = NULL;
  weft_formula *k = NULL, *height = NULL;
  weft_region *right = NULL;
  weft_domain *cells = NULL, *side = NULL;
  weft_operator *stiffness = NULL, *robin = NULL;
  weft_span x = {0}, y = {0};
  weft_context_create("cpu", &context);
#include "forms"
  weft_space_allocate(space, &x);
  weft_space_allocate(space, &y);
  weft_fill(context, x, 1);
  weft_operator_apply(robin, 0, x, y);
  expect("the length of the side", dot(y.length, x.data, y.data), 1);

  weft_fill(context, y, 0);
  weft_domain_add_load(cells, k, y);
  const double integral = dot(y.length, x.data, y.data);
  weft_formula_create("y", &height);
  weft_space_interpolate(space, NULL, height, x);
  weft_operator_apply(stiffness, 0, x, y);
  expect("the energy of u = y", dot(y.length, x.data, y.data), integral);
  check_known(context, space, cells);
  void *const handles[] = {robin, stiffness, side, cells, right, height, k, space, mesh, context};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
}

static void check_vector_elements(void) {
  weft_context *context = NULL;
  weft_mesh *mesh = NULL;
  weft_space *potentials = NULL, *fields = NULL, *fluxes = NULL;
  weft_operator *gradient = NULL, *curl = NULL;
  weft_span field = {0}, flux = {0};
  int64_t count = 0;
  weft_context_create("cpu", &context);
#include "sequence"
  weft_space_allocate(fields, &field);
  weft_space_allocate(fluxes, &flux);
  double *const x = calloc(6 * (size_t)field.length, sizeof *x), *const t = x + 3 * field.length, *const u = field.data;
#include "interpolate"
  const double point[] = {x[count / 2], x[count + count / 2], x[2 * count + count / 2]};
  double value[3] = {0};
  int64_t nodes = 0;
  weft_operator_apply(curl, 0, field, flux);
  weft_space_evaluate(fluxes, flux, 1, point, value, NULL, NULL);
  expect("the curl of the rotation", round(100 * value[2]), -200);
  weft_space_get_sizes(potentials, NULL, NULL, &nodes);
  weft_operator_apply(gradient, 0, weft_host_span(x, nodes), field);
  weft_operator_apply(curl, 0, field, flux);
  expect("1 and the curl of a gradient", 1 + dot(flux.length, flux.data, flux.data), 1);
  free(x);
  void *const handles[] = {curl, gradient, fluxes, fields, potentials, mesh, context};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
}

static void check_faces(void) {
  weft_context *context;
  weft_mesh *mesh;
  weft_context_create(NULL, &context);
  weft_mesh_read("examples/meshes/block-quad1.msh", &mesh);
#include "poisson"
  double error;
  weft_domain_distance(cells, u, g, &error);
  expect("whether the error is small", error < 1e-6, 1);

  // Against a continuous function, a flux between cells cancels.
  weft_function *function;
  weft_operator *fluxes;
#include "term"
  double total, size;
  weft_space_interpolate(space, NULL, g, u);
  weft_operator_apply(fluxes, 0, u, b);
  weft_dot(context, u, b, &total);
  weft_norm(context, WEFT_NORM_2, b, &size);
  expect("what is left of it", total, 0);
  expect("whether there is a flux", size > 0.1, 1);

  void *const handles[] = {fluxes, function, solver, g,     A,     terms[0], terms[1], terms[2],
                           inside, outside,  cells,  walls, space, mesh,     context};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
}

int main(void) {
  check_forms();
  check_vector_elements();
  check_faces();
  return 0;
}
