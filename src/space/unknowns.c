#include "space/unknowns.h"

#include "base/error.h"
#include "space/piola.h"

#include <math.h>
#include <stdlib.h>

static bool is_inside(const weft_unknowns *unknowns, int shape, int node) {
  return unknowns->corners[shape][node] == (1U << weft_cells[shape].corners) - 1;
}

static bool is_same_point(const double a[3], const double b[3]) {
  return fabs(a[0] - b[0]) + fabs(a[1] - b[1]) + fabs(a[2] - b[2]) < 1e-9;
}

// A node of a part's element, in the coordinates of its cell.
static weft_functional place_in_cell(const weft_unknowns *unknowns, const weft_frame *frame, weft_functional own) {
  weft_jacobian axes = weft_frame_jacobian(frame, 1);
  weft_functional placed = {{0}, {0}};
  for (int d = 0; d < 3; d++) {
    placed.point[d] = frame->origin[d];
    for (int a = 0; a < 3; a++) {
      placed.point[d] += own.point[a] * axes.along[a][d];
      placed.direction[d] += own.direction[a] * axes.along[a][d];
    }
  }
  if (unknowns->dimension == 2) axes.along[1][2] = 1;
  if (unknowns->piola == WEFT_CONTRAVARIANT) weft_cross(axes.along[0], axes.along[1], placed.direction);
  return placed;
}

// Links a direction to the first or second of the cell's two nodes at a point.
static weft_link link_to_pair(const weft_functional *nodes, int first, int second, const double direction[3]) {
  const double *const a = nodes[first].direction, *const b = nodes[first + 1].direction;
  const double aa = weft_inner(a, a), ab = weft_inner(a, b), bb = weft_inner(b, b);
  const double da = weft_inner(direction, a), db = weft_inner(direction, b);
  weft_link link = {.node = first + second};
  link.band.of[1 - second] = (int8_t)lround((da * bb - db * ab) / (aa * bb - ab * ab));
  link.band.of[2 - second] = (int8_t)lround((db * aa - da * ab) / (aa * bb - ab * ab));
  return link;
}

weft_status weft_unknowns_trace(const weft_unknowns *unknowns, int shape, weft_part part, weft_link *links) {
  const weft_piola_element *const cell = &unknowns->elements[shape], *const own = &unknowns->elements[part.shape];
  for (int n = 0; n < cell->count && part.shape == shape; n++) links[n] = (weft_link){n, {{0, 1, 0}}};
  if (part.shape == shape) return WEFT_OK;
  const weft_frame frame = weft_part_frame(shape, 1, part);
  const unsigned outside = ~weft_part_corner_bits(&part);
  int *on_part = NULL, count = 0;
  WEFT_TRY(WEFT_NEW(on_part, cell->count));
  for (int n = 0; n < cell->count; n++)
    if (!(unknowns->corners[shape][n] & outside)) on_part[count++] = n;
  for (int m = 0; m < own->count; m++) {
    const weft_functional wanted = place_in_cell(unknowns, &frame, own->nodes[m]);
    int i = 0;
    while (i + 1 < count && !is_same_point(cell->nodes[on_part[i]].point, wanted.point)) i++;
    const int n = on_part[i];
    if (n + 1 < cell->count && is_same_point(cell->nodes[n + 1].point, wanted.point))
      links[m] = link_to_pair(cell->nodes, n, m > 0 && links[m - 1].node == n, wanted.direction);
    else links[m] = (weft_link){n, {{0, weft_inner(wanted.direction, cell->nodes[n].direction) > 0 ? 1 : -1, 0}}};
  }
  free(on_part);
  return WEFT_OK;
}

// The links are a matrix of signs, and of blocks of two whose determinant is a sign.
static void invert_links(int count, const weft_link *links, weft_unknown *unknowns) {
  for (int m = 0; m < count; m++) {
    const int8_t *const row = links[m].band.of;
    unknowns[m] = (weft_unknown){links[m].node, {links[m].band, links[m].band}};
    if (m == 0 || (!row[0] && !links[m - 1].band.of[2])) continue;
    const int8_t a = links[m - 1].band.of[1], b = links[m - 1].band.of[2], c = row[0], d = row[1];
    const int sign = a * d - b * c;
    unknowns[m - 1].band[WEFT_READING] = (weft_band){{0, (int8_t)(sign * d), (int8_t)(-sign * b)}};
    unknowns[m].band[WEFT_READING] = (weft_band){{(int8_t)(-sign * c), (int8_t)(sign * a), 0}};
    unknowns[m - 1].band[WEFT_WRITING] = (weft_band){{0, a, c}};
    unknowns[m].band[WEFT_WRITING] = (weft_band){{b, d, 0}};
  }
}

static weft_status link_part(weft_unknowns *unknowns, int shape, int p, weft_link *links) {
  const weft_part part = weft_cells[shape].part[p];
  const ptrdiff_t inside = unknowns->inside[part.shape];
  const int turns = part.shape == shape ? 1 : 2 * weft_cells[part.shape].corners;
  WEFT_TRY(WEFT_NEW(unknowns->of_part[shape][p], turns * inside));
  for (int turn = 0; turn < turns; turn++) {
    WEFT_TRY(weft_unknowns_trace(unknowns, shape, weft_part_turn(part, turn), links));
    for (int m = 0, kept = 0; m < unknowns->elements[part.shape].count; m++)
      if (is_inside(unknowns, part.shape, m)) links[kept++] = links[m];
    invert_links((int)inside, links, unknowns->of_part[shape][p] + turn * inside);
  }
  return WEFT_OK;
}

static weft_status link_parts(weft_unknowns *unknowns, int shape) {
  weft_link *links = NULL;
  weft_status status = WEFT_NEW(links, unknowns->elements[shape].count);
  for (int p = 0; p < weft_cells[shape].parts && status == WEFT_OK; p++)
    if (unknowns->inside[weft_cells[shape].part[p].shape] > 0) status = link_part(unknowns, shape, p, links);
  free(links);
  return status;
}

// The trace of H(curl) is H(curl) on every edge and face, and that of H(div) is L2 on facets.
static weft_status create_element(weft_unknowns *unknowns, int shape) {
  const int dimension = weft_cells[shape].dimension, below = unknowns->dimension - dimension;
  const bool has_trace = unknowns->piola == WEFT_COVARIANT || (unknowns->piola == WEFT_CONTRAVARIANT && below == 1);
  if (dimension == 0 || (below > 0 && !has_trace) || unknowns->corners[shape]) return WEFT_OK;
  const weft_piola piola = below > 0 && unknowns->piola == WEFT_CONTRAVARIANT ? WEFT_INTEGRAL : unknowns->piola;
  weft_piola_element *const element = &unknowns->elements[shape];
  WEFT_TRY(weft_piola_element_create((weft_shape)shape, piola, unknowns->order, element));
  WEFT_TRY(WEFT_NEW(unknowns->corners[shape], element->count));
  for (int n = 0; n < element->count; n++) {
    unknowns->corners[shape][n] = weft_corners_around(shape, element->nodes[n].point);
    unknowns->inside[shape] += is_inside(unknowns, shape, n);
  }
  return WEFT_OK;
}

static void list_unknowns(const void *user, int shape, int part, int turn, int *nodes) {
  const weft_unknowns *const unknowns = user;
  const int inside = unknowns->inside[weft_cells[shape].part[part].shape];
  for (int m = 0; m < inside; m++) nodes[m] = unknowns->of_part[shape][part][turn * inside + m].node;
}

weft_status weft_unknowns_create(const weft_mesh *mesh, weft_piola piola, int order, int threads,
                                 weft_unknowns *unknowns, weft_numbering *numbering) {
  *unknowns = (weft_unknowns){.piola = piola, .order = order, .dimension = mesh->dimension};
  weft_node_layout layout = {.order = order, .inside = unknowns->inside, .list = list_unknowns, .user = unknowns};
  int most = 0;
  WEFT_EACH_SHAPE(shape, mesh) {
    for (int p = 0; p < weft_cells[shape].parts; p++)
      WEFT_TRY(create_element(unknowns, weft_cells[shape].part[p].shape));
    WEFT_TRY(link_parts(unknowns, shape));
    layout.size[shape] = unknowns->elements[shape].count;
    if (layout.size[shape] > most) most = layout.size[shape];
  }
  WEFT_TRY(WEFT_NEW(unknowns->bands, most));
  WEFT_TRY(WEFT_NEW(unknowns->nodal, most));
  return weft_numbering_create_from(mesh, &layout, threads, numbering);
}

void weft_unknowns_clear(weft_unknowns *unknowns) {
  for (int shape = 0; shape < WEFT_CELL_SHAPES; shape++) {
    weft_piola_element_clear(&unknowns->elements[shape]);
    free(unknowns->corners[shape]);
    for (int p = 0; p < WEFT_MAX_PARTS; p++) free(unknowns->of_part[shape][p]);
  }
  free(unknowns->bands);
  free(unknowns->nodal);
}

void weft_unknowns_write(const weft_unknowns *unknowns, const weft_numbering *numbering, weft_access access, int shape,
                         int32_t cell, uint32_t parts, const int *places, weft_band *bands) {
  const int32_t *const entities = weft_cell_entities(numbering->mesh, shape, cell);
  for (uint32_t left = parts & numbering->filled[shape]; left; left &= left - 1) {
    const int p = __builtin_ctz(left), own = weft_cells[shape].part[p].shape;
    const ptrdiff_t inside = unknowns->inside[own];
    const int turn = own == shape ? 0 : weft_joined_turn(numbering->twins, shape, p, entities);
    const weft_unknown *const list = unknowns->of_part[shape][p] + turn * inside;
    for (int m = 0; m < inside; m++) bands[places ? places[list[m].node] : list[m].node] = list[m].band[access];
  }
}
