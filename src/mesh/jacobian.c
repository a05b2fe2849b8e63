#include "mesh/jacobian.h"

#include "base/error.h"

#include <stdlib.h>

weft_status weft_derivatives_create_at(weft_sampling sampling, int count, const double *points,
                                       weft_derivatives *derivatives) {
  *derivatives =
      (weft_derivatives){.dimension = weft_cells[sampling.shape].dimension, .width = sampling.width, .count = count};
  derivatives->is_affine = sampling.from.order == 1 && sampling.from.family != WEFT_GAUSS && count == 1 &&
                           weft_cells[sampling.shape].corners == derivatives->dimension + 1;
  for (int a = 0; a < derivatives->dimension; a++) {
    sampling.derivative = a + 1;
    weft_sampler *const along = &derivatives->along[a];
    WEFT_TRY(points ? weft_sampler_create_at(sampling, count, points, along) : weft_sampler_create(sampling, along));
  }
  return WEFT_NEW(derivatives->orientations, derivatives->count + 3); // keeps another thread's off the cache line
}

weft_status weft_derivatives_create(weft_sampling sampling, weft_derivatives *derivatives) {
  return weft_derivatives_create_at(sampling, weft_lattice_size(sampling.shape, sampling.to.order, false), NULL,
                                    derivatives);
}

void weft_derivatives_clear(weft_derivatives *derivatives) {
  for (int a = 0; a < 3; a++) weft_sampler_clear(&derivatives->along[a]);
  free(derivatives->orientations);
}

void weft_differentiate(weft_derivatives *derivatives, const double *values) {
  const ptrdiff_t width = derivatives->width;
  for (int a = 0; a < derivatives->dimension; a++) {
    const weft_sampler *const along = &derivatives->along[a];
    derivatives->sampled[a] = derivatives->is_affine ? along->buffer : weft_sample(along, values);
    for (int d = 0; d < width && derivatives->is_affine; d++)
      along->buffer[d] = values[(a + 1) * width + d] - values[d];
  }
}

weft_jacobian weft_jacobian_at(const weft_derivatives *derivatives, int point) {
  weft_jacobian jacobian = {{{0}}};
  for (int a = 0; a < derivatives->dimension; a++)
    for (int d = 0; d < derivatives->width; d++)
      jacobian.along[a][d] = derivatives->sampled[a][point * derivatives->width + d];
  return jacobian;
}

void weft_find_orientations(const weft_derivatives *derivatives) {
  const double *const *const sampled = derivatives->sampled;
  for (ptrdiff_t point = 0; point < derivatives->count; point++) {
    double *const orientation = derivatives->orientations[point];
    if (derivatives->dimension == 3) {
      double normal[3];
      weft_cross(sampled[0] + 3 * point, sampled[1] + 3 * point, normal);
      orientation[2] = weft_inner(normal, sampled[2] + 3 * point);
      continue;
    }
    const weft_jacobian jacobian = weft_jacobian_at(derivatives, (int)point);
    if (derivatives->dimension == 2) weft_cross(jacobian.along[0], jacobian.along[1], orientation);
    else
      for (int d = 0; d < 3; d++) orientation[d] = jacobian.along[0][d];
  }
}

weft_status weft_derivatives_at_centre(const weft_mesh *mesh, int shape, weft_derivatives *centre) {
  return weft_derivatives_create(
      (weft_sampling){shape, mesh->geometry, {0, WEFT_GAUSS}, mesh->space_dimension, NULL, 0}, centre);
}

bool weft_cell_is_mirrored(weft_derivatives *centre, const double *coordinates) {
  weft_differentiate(centre, coordinates);
  weft_find_orientations(centre);
  return weft_is_mirrored(centre->orientations[0], centre->dimension);
}

weft_jacobian weft_jacobian_dual(const weft_jacobian *jacobian, int dimension) {
  // A surface's normal stands in for its third tangent.
  weft_jacobian full = *jacobian, dual = *jacobian;
  if (dimension == 2) weft_cross(full.along[0], full.along[1], full.along[2]);
  for (int a = 0; a < 3 && dimension > 1; a++)
    weft_cross(full.along[(a + 1) % 3], full.along[(a + 2) % 3], dual.along[a]);
  const double scale = 1 / weft_inner(full.along[0], dual.along[0]);
  for (int a = 0; a < 3; a++)
    for (int d = 0; d < 3; d++) dual.along[a][d] *= scale;
  return dual;
}
