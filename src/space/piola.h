// The Piola maps, on the host.
#ifndef WEFT_SPACE_PIOLA_H
#define WEFT_SPACE_PIOLA_H

#include "mesh/jacobian.h"

// A map at one point. The determinant is signed, unless the cell has fewer dimensions than its space.
typedef struct {
  weft_piola piola;
  int dimension;
  weft_jacobian jacobian, dual;
  double determinant;
} weft_piola_map;

weft_piola_map weft_piola_map_at(weft_piola piola, int dimension, int space_dimension, const weft_jacobian *jacobian);
// Takes a reference value to space. A scalar is the first entry.
void weft_piola_value(const weft_piola_map *map, const double *reference, double value[3]);
// The direction whose product with a value is that of the reference direction with the reference value.
void weft_piola_direction(const weft_piola_map *map, const double reference[3], double direction[3]);
// The derivative of the value along a reference direction, from those of the reference value and of the Jacobian.
void weft_piola_slope(const weft_piola_map *map, const double *reference, const double *reference_slope,
                      const weft_jacobian *jacobian_slope, double slope[3]);

static inline weft_jacobian weft_frame_jacobian(const weft_frame *frame, double scale) {
  weft_jacobian jacobian;
  for (int a = 0; a < 3; a++)
    for (int d = 0; d < 3; d++) jacobian.along[a][d] = scale * frame->axis[a][d];
  return jacobian;
}

#endif
