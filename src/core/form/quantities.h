// What users' functions take from a geometry. It keeps the point data for all their operators, and keeps that current.
#ifndef WEFT_CORE_FORM_QUANTITIES_H
#define WEFT_CORE_FORM_QUANTITIES_H

#include "core/operator/operator.h"

// The matrices of the Piola maps have those maps' numbers.
// The cells' numbers come last: an affine cell's Jacobian, or the terms of a tensor cell's map.
typedef enum {
  WEFT_KEPT_JACOBIAN,
  WEFT_KEPT_INVERSE = WEFT_COVARIANT,
  WEFT_KEPT_CONTRAVARIANT = WEFT_CONTRAVARIANT,
  WEFT_KEPT_INTEGRAL = WEFT_INTEGRAL,
  WEFT_KEPT_MEASURE,
  WEFT_KEPT_NORMAL,
  WEFT_KEPT_CELLS,
  WEFT_KEPT_KINDS
} weft_quantity;

typedef struct {
  weft_point_data *data;
  weft_operator *setup; // NULL for terms
} weft_kept;

weft_status weft_geometry_refresh_kept(weft_geometry *geometry);
void weft_geometry_clear_kept(weft_geometry *geometry);

#endif
