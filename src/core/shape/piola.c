#include "core/shape/piola.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

static weft_status fill_lagrange_factor(weft_factor_basis *basis, weft_family family, const double *holders,
                                        weft_piola_factor *factor) {
  const ptrdiff_t dimension = basis->factor.dimension, count = basis->count;
  factor->count = basis->count;
  factor->width = 1;
  WEFT_TRY(WEFT_NEW(factor->nodes, count));
  WEFT_TRY(WEFT_NEW(factor->values, factor->holders * count));
  weft_factor_points(basis->factor, family, basis->order, basis->table, NULL);
  for (int n = 0; n < count; n++) {
    memcpy(factor->nodes[n].point, basis->table + n * dimension, (size_t)dimension * sizeof(double));
    factor->nodes[n].direction[0] = 1;
  }
  const bool is_holder = factor->holders == count;
  for (int h = 0; h < factor->holders; h++) {
    weft_factor_basis_evaluate(basis, holders + h * dimension);
    for (int n = 0; n < count; n++) factor->values[h * count + n] = is_holder ? h == n : basis->table[n];
  }
  return WEFT_OK;
}

static weft_status create_factor(const weft_piola_element *element, weft_factor simplex, bool is_own,
                                 weft_piola_factor *factor) {
  const weft_piola piola = element->piola;
  const bool open = piola == WEFT_INTEGRAL || piola == (is_own ? WEFT_COVARIANT : WEFT_CONTRAVARIANT);
  const weft_family family = open ? WEFT_GAUSS : WEFT_LOBATTO;
  double *holders = NULL;
  factor->holders = weft_factor_count(simplex, false, element->holder_order);
  WEFT_TRY(WEFT_NEW(holders, (int64_t)factor->holders * simplex.dimension));
  weft_factor_points(simplex, element->holder_family, element->holder_order, holders, NULL);
  weft_factor_basis basis = {.order = 0};
  weft_status status;
  if (is_own && element->width > 1 && simplex.dimension > 1)
    status = weft_simplex_piola_factor(simplex.dimension, piola, element->order, holders, factor);
  else {
    status = weft_factor_basis_init(&basis, simplex, element->order - open, family);
    if (status == WEFT_OK) status = fill_lagrange_factor(&basis, family, holders, factor);
  }
  weft_factor_basis_clear(&basis);
  free(holders);
  return status;
}

static int count_block(const weft_piola_element *element, int block) {
  int count = 1;
  for (int f = 0; f < element->factors; f++) count *= element->factor[block][f].count;
  return count;
}

static void multiply_nodes(const weft_piola_element *element, const weft_factor *simplices, int block,
                           weft_functional *nodes) {
  for (int n = 0; n < count_block(element, block); n++)
    for (int f = 0, axis = 0, left = n; f < element->factors; axis += simplices[f++].dimension) {
      const weft_piola_factor *const factor = &element->factor[block][f];
      const weft_functional *const own = &factor->nodes[left % factor->count];
      for (int d = 0; d < simplices[f].dimension; d++) {
        nodes[n].point[axis + d] = own->point[d];
        if (f == block) nodes[n].direction[axis + d] = own->direction[d];
      }
      left /= factor->count;
    }
}

weft_status weft_piola_element_create(weft_shape shape, weft_piola piola, int order, weft_piola_element *element) {
  const bool is_vector = piola == WEFT_COVARIANT || piola == WEFT_CONTRAVARIANT, is_open = piola == WEFT_INTEGRAL;
  weft_factor simplices[3];
  const int factors = weft_shape_factors(shape, simplices), dimension = weft_shape_dimension(shape);
  *element = (weft_piola_element){.shape = shape,
                                  .piola = piola,
                                  .order = order,
                                  .dimension = dimension,
                                  .width = is_vector ? dimension : 1,
                                  .holder_order = order - is_open,
                                  .holder_family = is_open ? WEFT_GAUSS : WEFT_LOBATTO,
                                  .blocks = is_vector ? factors : 1,
                                  .factors = factors};
  WEFT_TRY(weft_shape_nodes(shape, element->holder_order, element->holder_family, &element->holders, NULL));
  for (int b = 0; b < element->blocks; b++) {
    for (int f = 0; f < factors; f++) WEFT_TRY(create_factor(element, simplices[f], f == b, &element->factor[b][f]));
    element->count += count_block(element, b);
  }
  WEFT_TRY(WEFT_NEW(element->nodes, element->count));
  for (int b = 0, first = 0; b < element->blocks; first += count_block(element, b++))
    multiply_nodes(element, simplices, b, element->nodes + first);
  return WEFT_NEW(element->room, 2 * (int64_t)element->holders);
}

void weft_piola_element_clear(weft_piola_element *element) {
  for (int b = 0; b < 3; b++)
    for (int f = 0; f < 3; f++) {
      free(element->factor[b][f].nodes);
      free(element->factor[b][f].values);
    }
  free(element->nodes);
  free(element->room);
  *element = (weft_piola_element){.count = 0};
}

// From [outer][node][inner] to [outer][holder][inner].
static void sweep(const weft_piola_factor *factor, int component, ptrdiff_t outer, ptrdiff_t inner, const double *in,
                  double *out) {
  const ptrdiff_t count = factor->count, holders = factor->holders;
  const double *const table = factor->values + component * holders * count;
  for (ptrdiff_t o = 0; o < outer; o++)
    for (ptrdiff_t h = 0; h < holders; h++)
      for (ptrdiff_t i = 0; i < inner; i++) {
        double sum = 0;
        for (ptrdiff_t n = 0; n < count; n++) sum += table[h * count + n] * in[(o * count + n) * inner + i];
        *out++ = sum;
      }
}

void weft_piola_element_expand(const weft_piola_element *element, const double *nodal, double *values) {
  for (int b = 0; b < element->blocks; nodal += count_block(element, b++))
    for (int c = 0; c < element->factor[b][b].width; c++, values++) {
      const double *in = nodal;
      for (int f = 0, outer = count_block(element, b), inner = 1; f < element->factors; f++) {
        const weft_piola_factor *const factor = &element->factor[b][f];
        double *const out = element->room + (ptrdiff_t)(f % 2) * element->holders;
        outer /= factor->count;
        sweep(factor, f == b ? c : 0, outer, inner, in, out);
        inner *= factor->holders;
        in = out;
      }
      for (ptrdiff_t h = 0; h < element->holders; h++) values[h * element->width] = in[h];
    }
}

int weft_piola_element_rows(const weft_piola_element *element, weft_mode mode) {
  if (mode == WEFT_VALUE) return element->width;
  return mode == WEFT_DIVERGENCE || (element->width == 2 && mode == WEFT_CURL) ? 1 : element->dimension;
}

// The factor with which a component enters a row, through its derivative along a direction or, for 0, its value.
static int share_in_row(const weft_piola_element *element, weft_mode mode, int row, int direction, int component) {
  if (mode == WEFT_VALUE) return direction == 0 && component == row;
  if (mode == WEFT_GRADIENT) return direction == row;
  if (mode == WEFT_DIVERGENCE) return direction == component;
  // In the plane, a scalar stands for a vector along z.
  if (element->width == 1) component = 2;
  if (element->width == 2) row = 2;
  return (direction - row) * (component - direction) * (component - row) / 2;
}

// Adds the sum over the holders of table[point][holder] * values[holder * width], for each point.
static void add_column(const weft_piola_element *element, int count, const double *table, int share,
                       const double *values, double *column) {
  const ptrdiff_t holders = element->holders;
  for (ptrdiff_t h = 0; h < holders; h++) {
    const double value = share * values[h * element->width];
    for (ptrdiff_t q = 0; q < count && value != 0; q++) column[q * element->count] += value * table[q * holders + h];
  }
}

weft_status weft_piola_element_tabulate(const weft_piola_element *element, weft_mode mode, int count,
                                        const double *points, double *table) {
  const int rows = weft_piola_element_rows(element, mode), directions = mode == WEFT_VALUE ? 1 : element->dimension;
  const ptrdiff_t entries = (ptrdiff_t)count * element->holders, row_entries = (ptrdiff_t)count * element->count;
  double *lagrange = NULL;
  WEFT_TRY(WEFT_NEW(lagrange, directions * entries + element->count + (ptrdiff_t)element->holders * element->width));
  double *const unit = lagrange + directions * entries, *const values = unit + element->count;
  const weft_status status =
      weft_shape_tabulate(element->shape, element->holder_order, element->holder_family, count, points,
                          mode == WEFT_VALUE ? lagrange : NULL, mode == WEFT_VALUE ? NULL : lagrange);
  memset(table, 0, (size_t)(rows * row_entries) * sizeof *table);
  for (int n = 0; n < element->count && status == WEFT_OK; n++) {
    unit[n] = 1;
    weft_piola_element_expand(element, unit, values);
    unit[n] = 0;
    for (int row = 0; row < rows; row++)
      for (int d = 0; d < directions; d++)
        for (int c = 0; c < element->width; c++)
          add_column(element, count, lagrange + d * entries, share_in_row(element, mode, row, d, c), values + c,
                     table + row * row_entries + n);
  }
  free(lagrange);
  return status;
}

void weft_line_tabulate(int order, int count, const double *points, weft_line_tables *tables) {
  double closed[WEFT_MAX_LINE_POINTS], open[WEFT_MAX_LINE_POINTS], unwanted[WEFT_MAX_LINE_POINTS];
  weft_line_points(WEFT_LOBATTO, order + 1, closed, NULL);
  weft_line_points(WEFT_GAUSS, order, open, NULL);
  for (ptrdiff_t q = 0; q < count; q++) {
    weft_line_lagrange(order + 1, closed, points[q], tables->closed + q * (order + 1),
                       tables->slopes + q * (order + 1));
    weft_line_lagrange(order, open, points[q], tables->open + q * order, unwanted);
  }
}
