// The kernels of kernel.c.
#include <weft/forall.h>

// Polygon e is regular, with its corners at distance e + 1 from the origin.
WEFT_KERNEL(place_corners, int corners, int64_t polygons, double *coordinates) {
  WEFT_RESHAPE(double, X, coordinates, corners, 2, polygons);
  const double angle = 2 * acos(-1.0) / corners;
  WEFT_FORALL (e, polygons)
    WEFT_FOREACH (c, corners) {
      WEFT_AT(X, c, 0, e) = (double)(e + 1) * cos(c * angle);
      WEFT_AT(X, c, 1, e) = (double)(e + 1) * sin(c * angle);
    }
}

// Leaves the total area and perimeter.
WEFT_KERNEL(measure, int corners, int64_t polygons, const double *coordinates, double *totals) {
  WEFT_RESHAPE(const double, X, coordinates, corners, 2, polygons);
  WEFT_REDUCE (e, polygons, sums, 2, totals)
    WEFT_FOREACH (c, corners) {
      const double x = WEFT_AT(X, c, 0, e), dx = WEFT_AT(X, (c + 1) % corners, 0, e) - x;
      const double y = WEFT_AT(X, c, 1, e), dy = WEFT_AT(X, (c + 1) % corners, 1, e) - y;
      sums[0] += (x * dy - y * dx) / 2;
      sums[1] += sqrt(dx * dx + dy * dy);
    }
}
