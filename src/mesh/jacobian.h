// The Jacobians of a mesh's cells, on the host.
#ifndef WEFT_MESH_JACOBIAN_H
#define WEFT_MESH_JACOBIAN_H

#include "mesh/mesh.h"

// Reference derivatives of values on cells of one shape.
typedef struct {
  int dimension, width, count;
  bool is_affine; // the derivatives are differences of corners
  weft_sampler along[3];
  const double *sampled[3];
  double (*orientations)[3];
} weft_derivatives;

// Tangents, as [reference direction][coordinate].
typedef struct {
  double along[3][3];
} weft_jacobian;

// Clear them after a failure too.
weft_status weft_derivatives_create(weft_sampling sampling, weft_derivatives *derivatives);
// The same at points[count][dimension].
weft_status weft_derivatives_create_at(weft_sampling sampling, int count, const double *points,
                                       weft_derivatives *derivatives);
void weft_derivatives_clear(weft_derivatives *derivatives);
void weft_differentiate(weft_derivatives *derivatives, const double *values);

// After weft_differentiate on a cell's coordinates. Missing directions and coordinates are 0.
weft_jacobian weft_jacobian_at(const weft_derivatives *derivatives, int point);
// Fills the orientations: at each point the tangent of a curve, the normal of a surface, or (0, 0, det J) for a solid.
// The length of each is the cell's stretch there.
void weft_find_orientations(const weft_derivatives *derivatives);
// Whether an orientation, or a sum of them, is that of a mirrored cell in a space of the cell's own dimension.
static inline bool weft_is_mirrored(const double orientation[3], int dimension) {
  return orientation[dimension == 1 ? 0 : 2] < 0;
}
// Makes derivatives for weft_cell_is_mirrored, which judges a cell at its centre.
weft_status weft_derivatives_at_centre(const weft_mesh *mesh, int shape, weft_derivatives *centre);
bool weft_cell_is_mirrored(weft_derivatives *centre, const double *coordinates);
// The dual tangents: the gradient of u is the sum of du/dr_a times dual.along[a].
weft_jacobian weft_jacobian_dual(const weft_jacobian *jacobian, int dimension);

static inline double weft_inner(const double a[3], const double b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void weft_cross(const double a[3], const double b[3], double product[3]) {
  product[0] = a[1] * b[2] - a[2] * b[1];
  product[1] = a[2] * b[0] - a[0] * b[2];
  product[2] = a[0] * b[1] - a[1] * b[0];
}

#endif
