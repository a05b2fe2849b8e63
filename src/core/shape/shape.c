// Reference cells. Each is a product of factors, with the nodes or points of the first factor running fastest.
#include "core/shape/shape.h"
#include "base/error.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  const char *name;
  int dimension, factors;
  weft_factor factor[3];
} cell;

static const cell cells[] = {
    [WEFT_SEGMENT] = {"segment", 1, 1, {{1, false}}},
    [WEFT_QUADRILATERAL] = {"quadrilateral", 2, 2, {{1, false}, {1, false}}},
    [WEFT_HEXAHEDRON] = {"hexahedron", 3, 3, {{1, false}, {1, false}, {1, false}}},
    [WEFT_TRIANGLE] = {"triangle", 2, 1, {{2, false}}},
    [WEFT_TETRAHEDRON] = {"tetrahedron", 3, 1, {{3, false}}},
    [WEFT_PRISM] = {"prism", 3, 2, {{2, false}, {1, false}}},
    [WEFT_PYRAMID] = {"pyramid", 3, 1, {{3, true}}},
};

weft_status weft_check_shape(weft_shape shape) {
  WEFT_REQUIRE((unsigned)shape <= WEFT_PYRAMID, "shape %d is not a weft_shape", (int)shape);
  return WEFT_OK;
}

int weft_shape_dimension(weft_shape shape) { return cells[shape].dimension; }

bool weft_shape_is_tensor(weft_shape shape) { return cells[shape].factors == cells[shape].dimension; }

const char *weft_shape_name(weft_shape shape) { return cells[shape].name; }

int weft_shape_factors(weft_shape shape, weft_factor factors[3]) {
  for (int f = 0; f < cells[shape].factors; f++) factors[f] = cells[shape].factor[f];
  return cells[shape].factors;
}

static weft_status check_shape_and_family(weft_shape shape, weft_family family) {
  WEFT_REQUIRE((unsigned)family <= WEFT_UNIFORM, "family %d is not a weft_family", (int)family);
  return weft_check_shape(shape);
}

static weft_status check_element(weft_shape shape, int order, weft_family family) {
  WEFT_TRY(check_shape_and_family(shape, family));
  WEFT_REQUIRE(order >= 0, "order %d is negative", order);
  WEFT_REQUIRE(order > 0 || family == WEFT_GAUSS, "order 0 needs WEFT_GAUSS nodes: the others start at order 1");
  const int limit = weft_shape_is_tensor(shape) ? WEFT_MAX_LINE_POINTS - 1 : WEFT_MAX_SIMPLEX_ORDER;
  if (order > limit)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "order %d is above the limit of %d on a %s", order, limit,
                     weft_shape_name(shape));
  return WEFT_OK;
}

static weft_status check_rule(weft_shape shape, weft_family family, int points) {
  WEFT_TRY(check_shape_and_family(shape, family));
  WEFT_REQUIRE(family != WEFT_UNIFORM, "WEFT_UNIFORM is not a quadrature: use WEFT_GAUSS or WEFT_LOBATTO");
  WEFT_REQUIRE(family == WEFT_GAUSS || weft_shape_is_tensor(shape), "a %s has no WEFT_LOBATTO rule: use WEFT_GAUSS",
               weft_shape_name(shape));
  const int fewest = family == WEFT_LOBATTO ? 2 : 1;
  WEFT_REQUIRE(points >= fewest, "%d points a direction are too few: the rule needs at least %d", points, fewest);
  if (points > WEFT_MAX_LINE_POINTS)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "%d points a direction are above the limit of %d", points,
                     WEFT_MAX_LINE_POINTS);
  return WEFT_OK;
}

// The nodes of order `size`, or the rule with `size` points a direction.
static weft_status product_points(const cell *c, bool is_rule, weft_family family, int size, int *count,
                                  double *coordinates, double *weights) {
  int total = 1;
  for (int f = 0; f < c->factors; f++) total *= weft_factor_count(c->factor[f], is_rule, size);
  if (count) *count = total;
  if (!coordinates && !weights) return WEFT_OK;

  // No factor is larger than the first.
  const int64_t most = weft_factor_count(c->factor[0], is_rule, size);
  double *w = NULL;
  WEFT_TRY(WEFT_NEW(w, most * (c->factor[0].dimension + 1)));
  double *x = w + most;
  for (int f = 0, first = 0, stride = 1; f < c->factors; f++) {
    const int dimension = c->factor[f].dimension;
    const int own = weft_factor_count(c->factor[f], is_rule, size);
    weft_factor_points(c->factor[f], family, size, x, is_rule ? w : NULL);
    for (int n = 0; n < total; n++) {
      const int i = n / stride % own;
      for (int d = 0; coordinates && d < dimension; d++)
        coordinates[n * c->dimension + first + d] = x[i * dimension + d];
      if (weights) weights[n] = f == 0 ? w[i] : weights[n] * w[i];
    }
    first += dimension;
    stride *= own;
  }
  free(w);
  return WEFT_OK;
}

weft_status weft_shape_nodes(weft_shape shape, int order, weft_family family, int *count, double *coordinates) {
  WEFT_TRY(check_element(shape, order, family));
  return product_points(&cells[shape], false, family, order, count, coordinates, NULL);
}

weft_status weft_shape_quadrature(weft_shape shape, weft_family family, int points, int *count, double *coordinates,
                                  double *weights) {
  WEFT_TRY(check_rule(shape, family, points));
  return product_points(&cells[shape], true, family, points, count, coordinates, weights);
}

// Multiplies the factors' latest tables into one row: the derivatives in `direction`, or with -1 the values.
static void multiply_factors(const cell *c, const weft_factor_basis *factors, int direction, double *row) {
  int length = 1;
  row[0] = 1;
  for (int f = 0; f < c->factors; direction -= c->factor[f].dimension, length *= factors[f].count, f++) {
    const int64_t part = direction >= 0 && direction < c->factor[f].dimension ? 1 + direction : 0;
    const double *table = factors[f].table + part * factors[f].count;
    for (int i = factors[f].count - 1; i >= 0; i--)
      for (int j = 0; j < length; j++) row[i * length + j] = table[i] * row[j];
  }
}

static weft_status tabulate(const cell *c, weft_factor_basis *factors, int order, weft_family family, int64_t count,
                            const double *coordinates, double *values, double *gradients) {
  int64_t nodes = 1;
  for (int f = 0; f < c->factors; f++) {
    WEFT_TRY(weft_factor_basis_init(&factors[f], c->factor[f], order, family));
    nodes *= factors[f].count;
  }
  for (int64_t q = 0; q < count; q++) {
    for (int f = 0; f < c->factors; coordinates += c->factor[f].dimension, f++)
      weft_factor_basis_evaluate(&factors[f], coordinates);
    if (values) multiply_factors(c, factors, -1, values + q * nodes);
    for (int d = 0; gradients && d < c->dimension; d++)
      multiply_factors(c, factors, d, gradients + (d * count + q) * nodes);
  }
  return WEFT_OK;
}

weft_status weft_shape_tabulate(weft_shape shape, int order, weft_family family, int count, const double *coordinates,
                                double *values, double *gradients) {
  WEFT_TRY(check_element(shape, order, family));
  WEFT_REQUIRE(count >= 0, "the number of points, %d, is negative", count);
  if (count == 0) return WEFT_OK;
  WEFT_REQUIRE_GIVEN(coordinates);
  const cell *c = &cells[shape];
  for (int64_t i = 0; i < (int64_t)count * c->dimension; i++)
    WEFT_REQUIRE(isfinite(coordinates[i]), "point %d has a coordinate that is not finite", (int)(i / c->dimension));

  weft_factor_basis factors[3] = {{.order = 0}};
  const weft_status status = tabulate(c, factors, order, family, count, coordinates, values, gradients);
  for (int f = 0; f < c->factors; f++) weft_factor_basis_clear(&factors[f]);
  return status;
}
