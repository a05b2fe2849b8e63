// A space's vectors on the host: their values in a cell, and their gradients.
#include "base/error.h"
#include "core/context.h"
#include "mesh/jacobian.h"
#include "space/space.h"

#include <inttypes.h>
#include <stdlib.h>

weft_status weft_space_check_vector(const weft_space *space, weft_span vector, const char *role) {
  const int64_t length = (int64_t)space->numbering.count * space->components;
  WEFT_REQUIRE(vector.type == WEFT_FLOAT64 && vector.data, "%s must be a span of doubles", role);
  WEFT_REQUIRE(vector.length == length, "%s has %" PRId64 " entries, but its space has %" PRId64, role, vector.length,
               length);
  return WEFT_OK;
}

weft_status weft_space_fetch(const weft_space *space, weft_span vector, const double **values, double **copy) {
  *values = vector.data;
  *copy = NULL;
  if (vector.memory == WEFT_MEMORY_HOST) return WEFT_OK;
  WEFT_TRY(WEFT_NEW(*copy, vector.length));
  *values = *copy;
  return weft_copy(space->context, vector, weft_host_span(*copy, vector.length));
}

void weft_space_gather(const weft_space *space, const double *vector, int shape, int32_t cell, double *values) {
  const int32_t *const nodes = weft_numbering_nodes(&space->numbering, shape, cell);
  if (space->unknowns.piola) {
    const weft_band *const bands = weft_space_bands(space, WEFT_READING, shape, cell);
    double *const nodal = space->unknowns.nodal;
    for (int n = 0; n < space->numbering.size[shape]; n++) {
      nodal[n] = 0;
      for (int k = 0; k < 3; k++)
        if (bands[n].of[k]) nodal[n] += bands[n].of[k] * vector[nodes[n - 1 + k]];
    }
    weft_piola_element_expand(&space->unknowns.elements[shape], nodal, values);
    return;
  }
  for (int n = 0; n < space->numbering.size[shape]; n++)
    for (int64_t c = 0; c < space->components; c++) *values++ = vector[c * space->numbering.count + nodes[n]];
}

typedef struct {
  weft_derivatives geometry, field;
  double *values;
} differentiation;

static weft_status differentiate_block(const weft_space *from, const double *u, const weft_space *to, int shape,
                                       differentiation *work, double *gradient) {
  const weft_mesh *const mesh = from->mesh;
  const int64_t components = from->components;
  WEFT_TRY(weft_derivatives_create((weft_sampling){shape, mesh->geometry, to->nodes, mesh->space_dimension, NULL, 0},
                                   &work->geometry));
  WEFT_TRY(
      weft_derivatives_create((weft_sampling){shape, from->nodes, to->nodes, from->components, NULL, 0}, &work->field));
  WEFT_TRY(WEFT_NEW(work->values, from->numbering.lattice[shape].count * components));
  WEFT_EACH_CELL(cell, mesh, shape) {
    weft_space_gather(from, u, shape, cell, work->values);
    weft_differentiate(&work->field, work->values);
    weft_differentiate(&work->geometry, weft_cell_coordinates(mesh, shape, cell));
    for (int n = 0; n < work->field.count; n++) {
      const weft_jacobian jacobian = weft_jacobian_at(&work->geometry, n);
      const weft_jacobian dual = weft_jacobian_dual(&jacobian, mesh->dimension);
      double *const node = gradient + to->numbering.cell_first[cell] + n;
      for (int a = 0; a < mesh->dimension; a++)
        for (int64_t c = 0; c < components; c++)
          for (int d = 0; d < mesh->space_dimension; d++)
            node[(d * components + c) * to->numbering.count] +=
                work->field.sampled[a][n * components + c] * dual.along[a][d];
    }
  }
  return WEFT_OK;
}

weft_status weft_space_interpolate_gradient(const weft_space *from, weft_span u, const weft_space *to,
                                            weft_span gradient) {
  WEFT_REQUIRE_GIVEN(from);
  WEFT_REQUIRE_GIVEN(to);
  const weft_mesh *const mesh = from->mesh;
  const int64_t components = (int64_t)from->components * mesh->space_dimension;
  if (from->unknowns.piola)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED,
                     "the gradient of an %s space is not interpolated: weft_space_evaluate gives it at points",
                     weft_continuity_name(from->continuity));
  WEFT_REQUIRE(to->mesh == mesh && to->continuity == WEFT_L2, "a gradient needs an L2 space on the same mesh");
  WEFT_REQUIRE(to->components == components, "the gradient has %" PRId64 " components, but its space has %d",
               components, to->components);
  WEFT_TRY(weft_space_check_vector(from, u, "u"));
  WEFT_TRY(weft_space_check_vector(to, gradient, "the gradient"));
  const double *values = NULL;
  double *copy = NULL, *result = NULL;
  weft_status status = weft_space_fetch(from, u, &values, &copy);
  if (status == WEFT_OK) status = WEFT_NEW(result, gradient.length);
  WEFT_EACH_SHAPE(shape, mesh) {
    differentiation work = {0};
    if (status == WEFT_OK) status = differentiate_block(from, values, to, shape, &work, result);
    weft_derivatives_clear(&work.geometry);
    weft_derivatives_clear(&work.field);
    free(work.values);
  }
  if (status == WEFT_OK) status = weft_copy(to->context, weft_host_span(result, gradient.length), gradient);
  free(copy);
  free(result);
  return status;
}
