#include "core/basis.h"

#include "base/error.h"
#include "core/shape/shape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DENSE_SIZE = 16384 };

static void clear_basis(void *handle) {
  weft_basis *const basis = handle;
  weft_memo_clear(&basis->kernels);
  free(basis->values);
  free(basis->gradients);
  free(basis->weights);
  free(basis->block_tables);
  weft_release(basis->context);
}

weft_pencils weft_flat_pencils(int points, int length) {
  if (length > points) length = points;
  return (weft_pencils){
      .dimension = 1, .points = points, .length = length, .across = {(points + length - 1) / length, 1}};
}

static int power(int base, int exponent) {
  int result = 1;
  while (exponent-- > 0) result *= base;
  return result;
}

static weft_status copy_table(const char *name, const double *table, int64_t count, double **copy) {
  if (!table) return WEFT_OK;
  WEFT_TRY(WEFT_NEW(*copy, count));
  for (int64_t i = 0; i < count; i++) {
    WEFT_REQUIRE(isfinite(table[i]), "entry %lld of the basis's %s is not finite", (long long)i, name);
    (*copy)[i] = table[i];
  }
  return WEFT_OK;
}

// Axes past the dimension have one node and one point.
static const weft_line_table no_axis = {.nodes = 1, .points = 1};

int weft_block_nodes(const weft_block *block) {
  return block->axis[0].nodes * block->axis[1].nodes * block->axis[2].nodes;
}

static weft_pencils pencils_of(const weft_block *block, int dimension) {
  const int length = block->axis[0].points, across_y = block->axis[1].points, across_z = block->axis[2].points;
  return (weft_pencils){.tensor = true,
                        .dimension = dimension,
                        .points = length * across_y * across_z,
                        .length = length,
                        .across = {across_y, across_z}};
}

static weft_status describe_as_block(weft_basis *basis) {
  weft_line_table line = {basis->table_nodes, basis->table_points, basis->values, basis->gradients, NULL};
  WEFT_TRY(WEFT_NEW(basis->block_tables, (int64_t)line.points * line.points));
  WEFT_TRY(weft_line_collocate(&line, basis->block_tables));
  for (int axis = 0; axis < 3; axis++) basis->block->axis[axis] = axis < basis->dimension ? line : no_axis;
  basis->pencils = pencils_of(basis->block, basis->dimension);
  return WEFT_OK;
}

static weft_status check_sizes(const weft_context *context, bool tensor, int dimension, int nodes, int points) {
  WEFT_REQUIRE(context != NULL, "the basis's context is NULL");
  WEFT_REQUIRE(dimension >= 1 && dimension <= 3, "the basis's dimension is %d, not 1, 2 or 3", dimension);
  const int limit = tensor ? WEFT_MAX_LINE_POINTS : MAX_DENSE_SIZE;
  WEFT_REQUIRE(nodes >= 1 && nodes <= limit && points >= 1 && points <= limit,
               "the basis has %d nodes and %d points%s; each must be from 1 to %d", nodes, points,
               tensor ? " a direction" : "", limit);
  return WEFT_OK;
}

static weft_basis *begin_basis(weft_context *context, int piola, int dimension, int nodes, int points) {
  weft_basis *const created = weft_object_create(sizeof *created, clear_basis);
  if (!created) return NULL;
  created->context = weft_retain(context);
  created->piola = piola;
  created->dimension = dimension;
  created->table_nodes = nodes;
  created->table_points = points;
  created->blocks = 1;
  return created;
}

static weft_status end_basis(weft_basis *created, weft_status status, weft_basis **basis) {
  if (status == WEFT_OK) *basis = created;
  else weft_release(created);
  return status;
}

static weft_status create(weft_context *context, bool tensor, int piola, int dimension, int nodes, int points,
                          const double *values, const double *gradients, const double *weights, weft_basis **basis) {
  WEFT_REQUIRE(basis != NULL, "the place for the basis is NULL");
  *basis = NULL;
  WEFT_TRY(check_sizes(context, tensor, dimension, nodes, points));
  WEFT_REQUIRE(values != NULL, "the basis's table of values is NULL");
  weft_basis *const created = begin_basis(context, piola, dimension, nodes, points);
  if (!created) return WEFT_ERROR_MEMORY;
  created->nodes = tensor ? power(nodes, dimension) : nodes;
  created->pencils = weft_flat_pencils(points, 1);
  const int64_t size = (int64_t)nodes * points;
  const int derivative = piola == WEFT_COVARIANT ? WEFT_CURL : piola ? WEFT_DIVERGENCE : WEFT_GRADIENT;
  weft_status status = copy_table("values", values, size * weft_basis_rows(created, WEFT_VALUE), &created->values);
  if (status == WEFT_OK)
    status = copy_table(piola ? "derivatives" : "gradients", gradients,
                        size * (tensor ? 1 : weft_basis_rows(created, derivative)), &created->gradients);
  if (status == WEFT_OK) status = copy_table("weights", weights, points, &created->weights);
  if (status == WEFT_OK && tensor) status = describe_as_block(created);
  return end_basis(created, status, basis);
}

weft_status weft_basis_create_tensor(weft_context *context, int dimension, int nodes, int points, const double *values,
                                     const double *gradients, const double *weights, weft_basis **basis) {
  return create(context, true, 0, dimension, nodes, points, values, gradients, weights, basis);
}

weft_status weft_basis_create_dense(weft_context *context, int dimension, int nodes, int points, const double *values,
                                    const double *gradients, const double *weights, weft_basis **basis) {
  return create(context, false, 0, dimension, nodes, points, values, gradients, weights, basis);
}

static weft_status check_piola(weft_piola piola, weft_basis **basis) {
  WEFT_REQUIRE(basis != NULL, "the place for the basis is NULL");
  *basis = NULL;
  WEFT_REQUIRE(piola >= WEFT_COVARIANT && piola <= WEFT_INTEGRAL, "%d is not a Piola map", (int)piola);
  return WEFT_OK;
}

weft_status weft_basis_create_dense_piola(weft_context *context, weft_piola piola, int dimension, int nodes, int points,
                                          const double *values, const double *derivatives, const double *weights,
                                          weft_basis **basis) {
  WEFT_TRY(check_piola(piola, basis));
  WEFT_REQUIRE(!derivatives || piola == WEFT_CONTRAVARIANT || (piola == WEFT_COVARIANT && dimension > 1),
               "an integral basis has no derivatives, and nor has a covariant one of dimension 1");
  return create(context, false, (int)piola, dimension, nodes, points, values, derivatives, weights, basis);
}

// The closed tables go where a Lagrange basis has its own.
static weft_status make_piola_blocks(weft_basis *basis, const double *closed_values, const double *closed_gradients,
                                     const double *open_values) {
  const int order = basis->table_nodes - 1, points = basis->table_points;
  const int64_t size = (int64_t)points * (order + 1);
  WEFT_TRY(copy_table("closed values", closed_values, size, &basis->values));
  WEFT_TRY(copy_table("closed gradients", closed_gradients, size, &basis->gradients));
  WEFT_TRY(copy_table("open values", open_values, size - points, &basis->block_tables));
  const weft_line_table closed = {order + 1, points, basis->values, basis->gradients, NULL},
                        open = {order, points, basis->block_tables, NULL, NULL};
  basis->blocks = weft_basis_rows(basis, WEFT_VALUE);
  for (int b = 0; b < basis->blocks; b++) {
    for (int axis = 0; axis < 3; axis++) {
      const bool is_closed = basis->piola == (axis == b ? WEFT_CONTRAVARIANT : WEFT_COVARIANT);
      basis->block[b].axis[axis] = axis >= basis->dimension ? no_axis : is_closed ? closed : open;
    }
    basis->nodes += weft_block_nodes(&basis->block[b]);
  }
  basis->pencils = pencils_of(basis->block, basis->dimension);
  return WEFT_OK;
}

weft_status weft_basis_create_tensor_piola(weft_context *context, weft_piola piola, int dimension, int order,
                                           int points, const double *closed_values, const double *closed_gradients,
                                           const double *open_values, const double *weights, weft_basis **basis) {
  WEFT_TRY(check_piola(piola, basis));
  WEFT_REQUIRE(order >= 1 && order < WEFT_MAX_LINE_POINTS, "the basis's order is %d, not from 1 to %d", order,
               WEFT_MAX_LINE_POINTS - 1);
  WEFT_TRY(check_sizes(context, true, dimension, order + 1, points));
  if (piola == WEFT_INTEGRAL) closed_values = closed_gradients = NULL;
  else WEFT_REQUIRE_GIVEN(closed_values);
  WEFT_REQUIRE_GIVEN(open_values);
  weft_basis *const created = begin_basis(context, (int)piola, dimension, order + 1, points);
  if (!created) return WEFT_ERROR_MEMORY;
  weft_status status = copy_table("weights", weights, points, &created->weights);
  if (status == WEFT_OK) status = make_piola_blocks(created, closed_values, closed_gradients, open_values);
  return end_basis(created, status, basis);
}

static weft_status copy_blocks(weft_basis *basis, const weft_block *given) {
  enum { MATRIX = WEFT_MAX_LINE_POINTS * WEFT_MAX_LINE_POINTS };
  WEFT_TRY(WEFT_NEW(basis->block_tables, (int64_t)basis->blocks * basis->dimension * 3 * MATRIX));
  double(*next)[MATRIX] = (double(*)[MATRIX])basis->block_tables;
  for (int b = 0; b < basis->blocks; b++) {
    for (int axis = 0; axis < 3; axis++) basis->block[b].axis[axis] = no_axis;
    for (int axis = 0; axis < basis->dimension; axis++, next += 3) {
      const weft_line_table line = given[b].axis[axis];
      WEFT_REQUIRE(
          line.nodes >= 1 && line.nodes <= WEFT_MAX_LINE_POINTS && line.points >= 1 &&
              line.points <= WEFT_MAX_LINE_POINTS && line.points == given->axis[axis].points,
          "axis %d of block %d has %d nodes and %d points; each must be from 1 to %d, and the points those of block 0",
          axis, b, line.nodes, line.points, WEFT_MAX_LINE_POINTS);
      const size_t bytes = (size_t)line.nodes * (size_t)line.points * sizeof(double);
      basis->block[b].axis[axis] = (weft_line_table){line.nodes, line.points, memcpy(next[0], line.values, bytes),
                                                     memcpy(next[1], line.gradients, bytes), NULL};
      WEFT_TRY(weft_line_collocate(&basis->block[b].axis[axis], next[2]));
    }
    basis->nodes += weft_block_nodes(&basis->block[b]);
  }
  basis->pencils = pencils_of(basis->block, basis->dimension);
  return WEFT_OK;
}

weft_status weft_basis_create_blocks(weft_context *context, int dimension, int blocks, const weft_block *block,
                                     weft_basis **basis) {
  WEFT_REQUIRE(dimension >= 1 && dimension <= 3 && blocks >= 1 && blocks <= WEFT_MAX_BLOCKS,
               "a basis has 1 to 3 axes and 1 to %d blocks, not %d and %d", WEFT_MAX_BLOCKS, dimension, blocks);
  weft_basis *const created = begin_basis(context, 0, dimension, 0, 0);
  if (!created) return WEFT_ERROR_MEMORY;
  created->blocks = blocks;
  return end_basis(created, copy_blocks(created, block), basis);
}

weft_status weft_basis_create_lagrange(weft_context *context, weft_shape shape, int order, weft_family nodes,
                                       weft_family rule, int points, weft_basis **basis) {
  WEFT_REQUIRE_GIVEN(basis);
  *basis = NULL;
  WEFT_TRY(weft_check_shape(shape));
  const bool tensor = weft_shape_is_tensor(shape);
  const weft_shape table_shape = tensor ? WEFT_SEGMENT : shape;
  const int64_t directions = weft_shape_dimension(table_shape);
  int node_count = 0, point_count = 0;
  WEFT_TRY(weft_shape_nodes(table_shape, order, nodes, &node_count, NULL));
  WEFT_TRY(weft_shape_quadrature(table_shape, rule, points, &point_count, NULL, NULL));
  WEFT_REQUIRE(point_count <= MAX_DENSE_SIZE, "%d points a direction give a %s %d points; the limit is %d", points,
               weft_shape_name(shape), point_count, MAX_DENSE_SIZE);
  double *weights = NULL;
  WEFT_TRY(WEFT_NEW(weights, (1 + directions) * point_count * (1 + node_count)));
  double *const coordinates = weights + point_count, *const values = coordinates + directions * point_count;
  double *const gradients = values + (int64_t)point_count * node_count;
  weft_status status = weft_shape_quadrature(table_shape, rule, points, &point_count, coordinates, weights);
  if (status == WEFT_OK)
    status = weft_shape_tabulate(table_shape, order, nodes, point_count, coordinates, values, gradients);
  if (status == WEFT_OK)
    status = create(context, tensor, 0, weft_shape_dimension(shape), node_count, point_count, values, gradients,
                    weights, basis);
  free(weights);
  return status;
}

weft_status weft_basis_get_sizes(const weft_basis *basis, int *dimension, int *nodes, int *points) {
  WEFT_REQUIRE_GIVEN(basis);
  if (dimension) *dimension = basis->dimension;
  if (nodes) *nodes = basis->nodes;
  if (points) *points = basis->pencils.points;
  return WEFT_OK;
}

double weft_basis_weight(const weft_basis *basis, int point) {
  if (basis->side) return basis->weights[point];
  double product = 1;
  for (int axis = 0; axis < basis->pencils.dimension; axis++, point /= basis->table_points)
    product *= basis->weights[point % basis->table_points];
  return product;
}

// Two rules of one size have the same points only if they have the same weights, up to the reference cell's volume.
bool weft_basis_has_rule(const weft_basis *basis, const weft_basis *model) {
  for (int q = 0; q < basis->pencils.points && basis->weights && model->weights; q++) {
    const double own = weft_basis_weight(basis, q) * weft_basis_weight(model, 0);
    const double other = weft_basis_weight(model, q) * weft_basis_weight(basis, 0);
    if (fabs(own - other) > 1e-6 * fabs(other)) return false;
  }
  return true;
}
