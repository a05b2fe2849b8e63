// The blocks of docs/elements.md.
#include "expect.h"

#include <stdlib.h>
#include <weft/fem.h>

int main(void) {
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
  return 0;
}
