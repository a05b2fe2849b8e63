// Evaluates formulas on the device, at quadrature points and at nodes.
#ifndef WEFT_PROBLEM_SAMPLE_H
#define WEFT_PROBLEM_SAMPLE_H

#include "formula.h"
#include "solve/vector.h"
#include "space/space.h"

// Whether an unknown is anything but the function's value at its node.
static inline bool weft_is_mapped(const weft_space *space) { return space->unknowns.piola != 0; }

// Points on the device, as [element][coordinate][point]. Formulas that do not use positions or normals need none.
typedef struct {
  int64_t elements, points;
  int dimension;
  const double *positions, *normals; // normals have 3 coordinates
  double height;                     // the z of points that have none of their own
} weft_sites;

// The components [first, first + count) of an array of [element][component][point] on the device.
typedef struct {
  double *values;
  int components, first, count;
  int matrix; // if they are a square matrix, its size
} weft_target;

// weft_work_begin, and the kernels in kernels/problem too.
weft_status weft_sample_begin(weft_work *work);
// `pieces` gives the formula's piece for each element, on the host, and is NULL for a formula without groups.
weft_status weft_sample_sites(weft_work *work, const weft_formula *formula, const weft_sites *sites,
                              const int32_t *pieces, weft_target target);
// Sets the target, of one element, at the nodes of a region. Components that are `free` stay as they are.
weft_status weft_sample_nodes(weft_work *work, const weft_space *space, const weft_region *region,
                              const weft_formula *formula, weft_target target);
// The target for a diffusion coefficient: a scalar, or else a matrix.
weft_target weft_conductivity_target(const weft_formula *k, int dimension);

#endif
