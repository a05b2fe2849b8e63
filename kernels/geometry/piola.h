// The matrices that take a function's values from the reference cell to space.
#ifndef WEFT_KERNELS_GEOMETRY_PIOLA_H
#define WEFT_KERNELS_GEOMETRY_PIOLA_H

#include "kernels/fused/plan.h"
#include "kernels/geometry/metric.h"

// In a function, after WEFT_SIZES.
#define WEFT_MAPS (((const weft_sizes *)parameters)->maps)

// The values on the cell, and those in space.
WEFT_INLINE int weft_map_columns(int map, int dimension, int space) {
  return map == WEFT_MAP_VECTOR ? space : map == WEFT_MAP_COVARIANT || map == WEFT_MAP_CONTRAVARIANT ? dimension : 1;
}

WEFT_INLINE int weft_map_rows(int map, int space) {
  return map == WEFT_MAP_SCALAR || map == WEFT_MAP_INTEGRAL ? 1 : space;
}

WEFT_INLINE bool weft_is_piola(int map) { return map != WEFT_MAP_SCALAR && map != WEFT_MAP_VECTOR; }

// What value a on the cell gives to value i in space. A Piola map's entry is still to be divided by det J.
WEFT_INLINE weft_scalar weft_map_entry(int map, const weft_metric *J, int a, int i) {
  if (map == WEFT_MAP_COVARIANT) return J->adjugate[a][i];
  if (map == WEFT_MAP_CONTRAVARIANT) return J->columns[a][i];
  return a == i ? 1 : 0;
}

#endif
