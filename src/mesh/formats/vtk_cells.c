// Turns the arrays of an unstructured grid into a draft. Messages count cells and points from 0, as VTK does.
#include "base/error.h"
#include "mesh/formats/node_order.h"
#include "mesh/formats/vtk.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef enum {
  LISTED,     // corners first, as node_order.c has them; a cell with fewer points has only corners and edges
  IN_LATTICE, // row by row
  HALVED      // a pyramid as two tetrahedra
} listing;

typedef struct {
  int type, shape;
  int order, points; // both 0 for a Lagrange cell, which has any order
  listing listed;
} cell_kind;

static const cell_kind kinds[] = {{1, WEFT_POINT, 1, 1, LISTED},           {3, WEFT_SEGMENT, 1, 2, LISTED},
                                  {5, WEFT_TRIANGLE, 1, 3, LISTED},        {7, WEFT_TRIANGLE, 1, 3, LISTED},
                                  {7, WEFT_QUADRILATERAL, 1, 4, LISTED},   {8, WEFT_QUADRILATERAL, 1, 4, IN_LATTICE},
                                  {9, WEFT_QUADRILATERAL, 1, 4, LISTED},   {10, WEFT_TETRAHEDRON, 1, 4, LISTED},
                                  {11, WEFT_HEXAHEDRON, 1, 8, IN_LATTICE}, {12, WEFT_HEXAHEDRON, 1, 8, LISTED},
                                  {13, WEFT_PRISM, 1, 6, LISTED},          {14, WEFT_PYRAMID, 1, 5, LISTED},
                                  {21, WEFT_SEGMENT, 2, 3, LISTED},        {22, WEFT_TRIANGLE, 2, 6, LISTED},
                                  {23, WEFT_QUADRILATERAL, 2, 8, LISTED},  {24, WEFT_TETRAHEDRON, 2, 10, LISTED},
                                  {25, WEFT_HEXAHEDRON, 2, 20, LISTED},    {26, WEFT_PRISM, 2, 15, LISTED},
                                  {27, WEFT_PYRAMID, 2, 13, LISTED},       {27, WEFT_PYRAMID, 2, 14, LISTED},
                                  {28, WEFT_QUADRILATERAL, 2, 9, LISTED},  {29, WEFT_HEXAHEDRON, 2, 27, LISTED},
                                  {32, WEFT_PRISM, 2, 18, LISTED},         {35, WEFT_SEGMENT, 3, 4, LISTED},
                                  {68, WEFT_SEGMENT, 0, 0, LISTED},        {69, WEFT_TRIANGLE, 0, 0, LISTED},
                                  {70, WEFT_QUADRILATERAL, 0, 0, LISTED},  {71, WEFT_TETRAHEDRON, 0, 0, LISTED},
                                  {72, WEFT_HEXAHEDRON, 0, 0, LISTED},     {73, WEFT_PRISM, 0, 0, LISTED}};

typedef struct {
  weft_lattice lattice;
  int *nodes; // for each place in a list, of a whole cell or of a pyramid's halves
} ordering;

typedef struct {
  const weft_vtk_values *arrays;
  weft_draft *draft;
  int64_t points;
  int32_t *first_point; // 1 + the first of each vertex, where the file has Weft's notes
  ordering orderings[WEFT_PART_SHAPES][WEFT_MAX_GEOMETRIC_ORDER + 1], halves[WEFT_MAX_GEOMETRIC_ORDER + 1];
} conversion;

// -1 unless it is a whole number below the limit.
static int64_t as_index(double value, int64_t limit) {
  return value >= 0 && value < (double)limit && value == floor(value) ? (int64_t)value : -1;
}

static weft_status refuse_notes(void) {
  return WEFT_FAIL(WEFT_ERROR_FILE,
                   "the field data that Weft wrote no longer fits the cells: save the file without it");
}

static weft_status add_points(conversion *c) {
  const double *x = c->arrays[WEFT_VTK_POINTS].at;
  for (int64_t p = 0; p < c->points; p++, x += 3) {
    for (int d = 0; d < 3; d++)
      if (!(fabs(x[d]) <= WEFT_LARGEST_COORDINATE))
        return WEFT_FAIL(WEFT_ERROR_FILE,
                         "a coordinate of point %" PRId64 " is %g, and must be finite and within %g of 0", p, x[d],
                         WEFT_LARGEST_COORDINATE);
    WEFT_TRY(weft_draft_add_position(c->draft, (weft_position){{x[0], x[1], x[2]}}));
  }
  return WEFT_OK;
}

static weft_status find_kind(int64_t cell, double type, int64_t points, cell_kind *found) {
  bool known = false;
  for (const cell_kind *kind = kinds; kind < kinds + sizeof kinds / sizeof *kind; kind++) {
    if (kind->type != type) continue;
    known = true;
    *found = *kind;
    while (kind->order == 0 && found->points < points && found->order < WEFT_MAX_GEOMETRIC_ORDER)
      found->points = weft_lattice_size(kind->shape, ++found->order, false);
    if (found->points == points && points > 0) return WEFT_OK;
  }
  if (known)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED,
                     "cell %" PRId64 " of VTK type %g has %" PRId64 " points, which is not supported", cell, type,
                     points);
  const char *name = type == 41 || type == 42 ? ", a polyhedron," : "";
  if (type >= 75 && type <= 81) name = ", a Bezier cell,";
  return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "cell %" PRId64 " is of VTK type %g%s and that is not supported", cell, type,
                   *name ? name : ",");
}

static weft_status prepare_ordering(const cell_kind *kind, ordering *made) {
  if (made->nodes) return WEFT_OK;
  if (kind->shape != WEFT_POINT)
    WEFT_TRY(weft_shape_nodes((weft_shape)kind->shape, kind->order, WEFT_UNIFORM, NULL, NULL));
  WEFT_TRY(weft_lattice_create(kind->shape, kind->order, &made->lattice));
  WEFT_TRY(WEFT_NEW(made->nodes, 2 * (int64_t)made->lattice.count));
  if (kind->listed == HALVED) return weft_list_pyramid_halves(&made->lattice, false, made->nodes);
  weft_list_nodes(WEFT_ORDER_VTK, &made->lattice, false, made->nodes);
  return WEFT_OK;
}

// VTK has exchanged a hexahedron's last two edges between versions, and not all writers state theirs truly. The wrong
// way round, those edges would cross.
static void sort_out_edges(const weft_draft *draft, const ordering *order, int32_t *nodes) {
  const ptrdiff_t inside = order->lattice.order - 1;
  const int *const list = order->nodes, *const first = list + 8 + 10 * inside, *const second = first + inside;
  const weft_position *const x = draft->positions.at;
  double agreement = 0;
  for (int d = 0; d < 3; d++)
    agreement += (x[nodes[*first]].x[d] - x[nodes[*second]].x[d]) *
                 (x[nodes[list[3]]].x[d] + x[nodes[list[7]]].x[d] - x[nodes[list[2]]].x[d] - x[nodes[list[6]]].x[d]);

  for (int n = 0; n < inside && agreement < 0; n++) {
    const int32_t kept = nodes[first[n]];
    nodes[first[n]] = nodes[second[n]];
    nodes[second[n]] = kept;
  }
}

// Replaces each corner by the first point that the notes give the same vertex. It must be much nearer than the next
// corner.
static weft_status share_corners(conversion *c, const weft_lattice *lattice, int32_t *nodes) {
  const weft_position *const x = c->draft->positions.at;
  const int corners = weft_cells[lattice->shape].corners;
  for (int corner = 0; corner < corners; corner++) {
    int32_t *const node = &nodes[weft_lattice_corner(lattice, corner)];
    const int32_t next = nodes[weft_lattice_corner(lattice, (corner + 1) % corners)];
    const int64_t vertex = as_index(c->arrays[WEFT_VTK_VERTICES].at[*node], c->points);
    if (vertex < 0) return refuse_notes();
    if (c->first_point[vertex] == 0) c->first_point[vertex] = *node + 1;
    const int32_t first = c->first_point[vertex] - 1;
    double gap = 0, size = 0;
    for (int d = 0; d < 3; d++) gap += fabs(x[first].x[d] - x[*node].x[d]), size += fabs(x[next].x[d] - x[*node].x[d]);
    if (gap > 1e-3 * size) return refuse_notes();
    *node = first;
  }
  return WEFT_OK;
}

static weft_status add_cell(conversion *c, int64_t cell, const cell_kind *kind, const double *points) {
  ordering *const order = kind->listed == HALVED ? &c->halves[kind->order] : &c->orderings[kind->shape][kind->order];
  int32_t *nodes = NULL;
  WEFT_TRY(prepare_ordering(kind, order));
  WEFT_TRY(weft_draft_add_element(c->draft, cell, kind->shape, kind->order, &nodes));
  for (int n = 0; n < kind->points; n++) {
    const int64_t point = as_index(points[n], c->points);
    int32_t *const node = &nodes[kind->listed == IN_LATTICE ? n : order->nodes[n]];
    if (point < 0)
      return WEFT_FAIL(WEFT_ERROR_FILE, "cell %" PRId64 " has point %.17g, but there are only %" PRId64, cell,
                       points[n], c->points);
    if (*node >= 0 && *node != point) return refuse_notes();
    *node = (int32_t)point;
  }
  if (kind->shape == WEFT_HEXAHEDRON && kind->order > 1) sort_out_edges(c->draft, order, nodes);
  if (c->first_point) WEFT_TRY(share_corners(c, &order->lattice, nodes));
  if (kind->points < order->lattice.count) WEFT_TRY(weft_draft_complete_latest(c->draft, &order->lattice));
  const weft_vtk_values *const groups = &c->arrays[WEFT_VTK_GROUPS];
  const int64_t group =
      groups->count == c->arrays[WEFT_VTK_TYPES].count ? as_index(groups->at[cell], INT64_C(1) << 53) : -1;
  return group < 0 ? WEFT_OK : weft_draft_group_latest(c->draft, 1, group);
}

static weft_status add_cells(conversion *c) {
  const weft_vtk_values *const types = &c->arrays[WEFT_VTK_TYPES], *const ends = &c->arrays[WEFT_VTK_ENDS];
  const weft_vtk_values *const list = &c->arrays[WEFT_VTK_CONNECTIVITY], *const note = &c->arrays[WEFT_VTK_HALVED];
  const int64_t halved = c->first_point && note->count == 1 ? as_index(note->at[0], types->count / 2 + 1) : 0;
  if (ends->count != types->count)
    return WEFT_FAIL(WEFT_ERROR_FILE, "the file has %" PRId64 " cells, but types for %" PRId64, ends->count,
                     types->count);
  for (int64_t cell = 0, start = 0; cell < types->count; cell++) {
    const bool is_half = cell >= types->count - 2 * halved;
    const int64_t end = as_index(ends->at[cell], list->count + 1);
    cell_kind kind;
    if (end < start) return WEFT_FAIL(WEFT_ERROR_FILE, "cell %" PRId64 " has an impossible offset", cell);
    WEFT_TRY(find_kind(cell, types->at[cell], end - start, &kind));
    if (is_half) kind = (cell_kind){kind.type, WEFT_PYRAMID, kind.order, 2 * kind.points, HALVED};
    if (is_half && (kind.type != 71 || as_index(ends->at[cell + 1], list->count + 1) != start + kind.points))
      return refuse_notes();
    WEFT_TRY(add_cell(c, cell, &kind, list->at + start));
    start += kind.points;
    cell += is_half;
  }
  return WEFT_OK;
}

// Each seam is a link of its own.
static weft_status add_seams(conversion *c) {
  const weft_vtk_values *const seams = &c->arrays[WEFT_VTK_SEAMS];
  for (int64_t n = 0; n + 1 < seams->count; n += 2) {
    const int64_t from = as_index(seams->at[n], c->points), to = as_index(seams->at[n + 1], c->points);
    if (from < 0 || to < 0) continue;
    if (!c->first_point[from] || !c->first_point[to]) return refuse_notes();
    WEFT_TRY(WEFT_APPEND(c->draft->pairs, (weft_pair){c->first_point[from] - 1, c->first_point[to] - 1, n / 8}));
  }
  return WEFT_OK;
}

static weft_status convert(conversion *c) {
  WEFT_TRY(add_points(c));
  // A program that makes other points from Weft's passes the notes on as they are.
  if (c->arrays[WEFT_VTK_VERTICES].count == c->points) WEFT_TRY(WEFT_NEW(c->first_point, c->points));
  WEFT_TRY(add_cells(c));
  return c->first_point ? add_seams(c) : WEFT_OK;
}

static void clear_ordering(ordering *order) {
  weft_lattice_clear(&order->lattice);
  free(order->nodes);
}

weft_status weft_vtk_convert(const weft_vtk_values arrays[WEFT_VTK_ARRAYS], weft_draft *draft) {
  conversion c = {.arrays = arrays, .draft = draft, .points = arrays[WEFT_VTK_POINTS].count / 3};
  const weft_status status = convert(&c);
  free(c.first_point);
  for (int order = 0; order <= WEFT_MAX_GEOMETRIC_ORDER; order++) {
    for (int shape = 0; shape < WEFT_PART_SHAPES; shape++) clear_ordering(&c.orderings[shape][order]);
    clear_ordering(&c.halves[order]);
  }
  return status;
}
