// Evaluates formulas on the device, at quadrature points and at nodes.
#ifndef WEFT_PROBLEM_SAMPLE_H
#define WEFT_PROBLEM_SAMPLE_H

#include "formula.h"
#include "solve/vector.h"

// Points on the device, as [element][coordinate][point]. Constants need no positions.
typedef struct {
  int64_t elements, points;
  int dimension;
  const double *positions;
  double height; // the z of points that have none of their own
} weft_sites;

// The components [first, first + count) of an array of [element][component][point] on the device.
typedef struct {
  double *values;
  int components, first, count;
} weft_target;

// weft_work_begin, and the kernels in kernels/problem too.
weft_status weft_sample_begin(weft_work *work);
// `pieces` gives the formula's piece for each element, on the host, and is NULL for a formula without groups.
weft_status weft_sample_sites(weft_work *work, const weft_formula *formula, const weft_sites *sites,
                              const int32_t *pieces, weft_target target);
// Sets [component][node] at the nodes of a region.
weft_status weft_sample_nodes(weft_work *work, const weft_space *space, const weft_region *region,
                              const weft_formula *formula, int components, double *u);

#endif
