#include "space/piola.h"

#include <math.h>

weft_piola_map weft_piola_map_at(weft_piola piola, int dimension, int space_dimension, const weft_jacobian *jacobian) {
  weft_piola_map map = {piola, dimension, *jacobian, weft_jacobian_dual(jacobian, dimension), 0};
  double normal[3];
  weft_cross(jacobian->along[0], jacobian->along[1], normal);
  if (dimension == 3) map.determinant = weft_inner(normal, jacobian->along[2]);
  else map.determinant = space_dimension == 2 ? normal[2] : sqrt(weft_inner(normal, normal));
  return map;
}

static void combine(const weft_piola_map *map, const weft_jacobian *vectors, const double *factors, double scale,
                    double sum[3]) {
  for (int d = 0; d < 3; d++) {
    sum[d] = map->piola == WEFT_INTEGRAL && d == 0 ? scale * factors[0] : 0;
    for (int a = 0; a < map->dimension && map->piola != WEFT_INTEGRAL; a++)
      sum[d] += scale * factors[a] * vectors->along[a][d];
  }
}

void weft_piola_value(const weft_piola_map *map, const double *reference, double value[3]) {
  if (map->piola == WEFT_COVARIANT) combine(map, &map->dual, reference, 1, value);
  else combine(map, &map->jacobian, reference, 1 / map->determinant, value);
}

void weft_piola_direction(const weft_piola_map *map, const double reference[3], double direction[3]) {
  if (map->piola == WEFT_COVARIANT) combine(map, &map->jacobian, reference, 1, direction);
  else combine(map, &map->dual, reference, map->determinant, direction);
}

// A covariant value u keeps u . J_a as it is, and stays tangent to a surface as its normal n turns.
static void change_covariant(const weft_piola_map *map, const double u[3], const weft_jacobian *jacobian_slope,
                             double change[3]) {
  double along[3] = {0}, turning = 0, normal[3];
  for (int a = 0; a < map->dimension; a++) along[a] = weft_inner(u, jacobian_slope->along[a]);
  combine(map, &map->dual, along, -1, change);
  if (map->dimension == 3) return;
  weft_cross(map->jacobian.along[0], map->jacobian.along[1], normal);
  for (int a = 0; a < 2; a++)
    turning += weft_inner(u, map->dual.along[a]) * weft_inner(normal, jacobian_slope->along[a]);
  for (int d = 0; d < 3; d++) change[d] += turning * normal[d] / weft_inner(normal, normal);
}

void weft_piola_slope(const weft_piola_map *map, const double *reference, const double *reference_slope,
                      const weft_jacobian *jacobian_slope, double slope[3]) {
  double value[3], change[3] = {0}, growth = 0;
  weft_piola_value(map, reference, value);
  weft_piola_value(map, reference_slope, slope);
  if (map->piola == WEFT_COVARIANT) change_covariant(map, value, jacobian_slope, change);
  else
    for (int a = 0; a < map->dimension; a++) growth += weft_inner(map->dual.along[a], jacobian_slope->along[a]);
  if (map->piola == WEFT_CONTRAVARIANT) combine(map, jacobian_slope, reference, 1 / map->determinant, change);
  for (int d = 0; d < 3; d++) slope[d] += change[d] - growth * value[d];
}
