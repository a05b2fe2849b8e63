// Interpolation between spaces, of values or of a derivative, as an ordinary operator. Its element is a coarse cell,
// and its points are the fine nodes in that cell or its children. Only the cell that owns a node writes it, so no
// weights are needed, except from L2 to H1: there the cells disagree, and each adds an equal share.
#include "base/error.h"
#include "space/piola_transfer.h"

#include <stdlib.h>
#include <string.h>

static const char copy_source[] =
    "int weft_transfer(void *parameters, int n, const double *const *in, double *const *out) {\n"
    "  (void)parameters;\n"
    "  for (int j = 0; j < n; j++) out[0][j] = in[0][j];\n"
    "  return 0;\n"
    "}\n";

static int copy_values(void *parameters, int n, const double *const *in, double *const *out) {
  (void)parameters;
  for (int j = 0; j < n; j++) out[0][j] = in[0][j];
  return 0;
}

static const char weigh_source[] =
    "int weft_weigh(void *parameters, int n, const double *const *in, double *const *out) {\n"
    "  (void)parameters;\n"
    "  for (int j = 0; j < n; j++) out[0][j] = in[0][j] * in[1][j];\n"
    "  return 0;\n"
    "}\n";

static int weigh_values(void *parameters, int n, const double *const *in, double *const *out) {
  (void)parameters;
  for (int j = 0; j < n; j++) out[0][j] = in[0][j] * in[1][j];
  return 0;
}

WEFT_WITH_SOURCE(
    turn_source, static int weft_turn(void *parameters, int n, const double *const *in, double *const *out) {
      (void)parameters;
      for (int j = 0; j < n; j++) {
        out[0][j] = in[0][n + j];
        out[0][n + j] = -in[0][j];
      }
      return 0;
    })

// The point that each node of each child is. Without refinement, a cell is its own only child.
typedef struct {
  int children, points;
  int shape[WEFT_MAX_CHILDREN], first[WEFT_MAX_CHILDREN + 1];
  int *point; // for each child's nodes, from its `first` on
} point_map;

// Together the children's nodes form a finer lattice, in which H1 children overlap.
static weft_status join_children(const weft_space *to, int shape, point_map *map) {
  const int order = to->nodes.order, shift = order + (to->continuity == WEFT_L2);
  weft_lattice joined;
  weft_status status = weft_lattice_create(shape, order + shift, &joined);
  for (int k = 0; k < map->children && status == WEFT_OK; k++) {
    weft_child child = weft_find_child(shape, k);
    weft_lattice own;
    status = weft_lattice_create(child.shape, order, &own);
    for (int d = 0; d < 3; d++) child.frame.origin[d] *= shift;
    for (int n = 0; n < own.count && status == WEFT_OK; n++) {
      int point[3];
      weft_point_in_frame(&child.frame, own.point[n][0], own.point[n][1], own.point[n][2], point);
      map->point[map->first[k] + n] = weft_lattice_node(&joined, point);
    }
    weft_lattice_clear(&own);
  }
  map->points = joined.count;
  weft_lattice_clear(&joined);
  return status;
}

static weft_status map_points(const weft_space *to, bool refined, int shape, point_map *map) {
  *map = (point_map){.children = refined ? weft_count_children(shape) : 1};
  for (int k = 0; k < map->children; k++) {
    map->shape[k] = weft_find_child(shape, k).shape;
    const int nodes =
        to->unknowns.piola ? to->numbering.size[shape] : weft_lattice_size(map->shape[k], to->nodes.order, false);
    map->points = map->first[k + 1] = map->first[k] + nodes;
  }
  WEFT_TRY(WEFT_NEW(map->point, map->points));
  for (int p = 0; p < map->points; p++) map->point[p] = p;
  if (!refined || (to->continuity != WEFT_H1 && weft_cells[shape].simplex)) return WEFT_OK;
  if (!to->unknowns.piola) return join_children(to, shape, map);
  map->points = weft_join_piola_children(&to->unknowns.elements[shape], map->point);
  return WEFT_OK;
}

static weft_status create_basis(const weft_space *from, const weft_space *to, int shape, weft_basis **basis) {
  const weft_cell *const cell = &weft_cells[shape];
  const int factor = cell->simplex ? shape : WEFT_SEGMENT;
  const int nodes = weft_lattice_size(factor, from->nodes.order, false);
  const bool refined = to->mesh != from->mesh;
  point_map map = {0};
  double *table = NULL;
  weft_status status = map_points(to, refined, factor, &map);
  if (status == WEFT_OK) status = WEFT_NEW(table, (int64_t)map.points * nodes);
  for (int k = 0; k < map.children && status == WEFT_OK; k++) {
    const weft_child child = weft_find_child(factor, k);
    weft_sampler sampler;
    status =
        weft_sampler_create((weft_sampling){factor, from->nodes, to->nodes, 1, refined ? &child : NULL, 0}, &sampler);
    for (int n = 0; n < sampler.count && status == WEFT_OK; n++)
      memcpy(table + (ptrdiff_t)map.point[map.first[k] + n] * nodes, sampler.matrix[0] + (ptrdiff_t)n * nodes,
             (size_t)nodes * sizeof *table);
    weft_sampler_clear(&sampler);
  }
  if (status == WEFT_OK)
    status = (cell->simplex ? weft_basis_create_dense : weft_basis_create_tensor)(from->context, cell->dimension, nodes,
                                                                                  map.points, table, NULL, NULL, basis);
  free(map.point);
  free(table);
  return status;
}

typedef struct {
  weft_space *from;
  const weft_space *to;
  weft_mode mode;                              // of `from`
  weft_restriction *targets[WEFT_CELL_SHAPES]; // to the nodes of `to` that the elements of each shape write
  bool averages;
  int32_t *writers; // where it does: for each node, how many points write it
} transfer;

typedef struct {
  const transfer *transfer;
  int shape;
  point_map map;
} target_block;

// What one child of an element writes.
typedef struct {
  int32_t cell;
  uint32_t parts;
  const int *places;
} target;

static target find_target(const target_block *block, int64_t element, int child) {
  const transfer *const t = block->transfer;
  const uint32_t *const owned = t->to->numbering.owned;
  const bool refined = t->to->mesh != t->from->mesh;
  int32_t cell = t->from->mesh->blocks[block->shape].first + (int32_t)element;
  if (refined) cell = weft_child_cell(t->to->mesh, block->shape, cell, child);
  return (target){cell, owned && !t->averages ? owned[cell] : WEFT_ALL_PARTS,
                  refined ? block->map.point + block->map.first[child] : NULL};
}

static void write_targets(const void *user, int64_t element, ptrdiff_t stride, int32_t *offsets) {
  const target_block *const block = user;
  const int points = block->map.points;
  for (int point = 0; point < points; point++) offsets[point * stride] = -1;
  for (int k = 0; k < block->map.children; k++) {
    const target at = find_target(block, element, k);
    weft_numbering_write(&block->transfer->to->numbering, block->map.shape[k], at.cell, at.parts, at.places, stride,
                         offsets);
  }
}

static void write_bands(const void *user, int64_t element, weft_band *bands) {
  const target_block *const block = user;
  const weft_space *const to = block->transfer->to;
  for (int k = 0; k < block->map.children; k++) {
    const target at = find_target(block, element, k);
    weft_unknowns_write(&to->unknowns, &to->numbering, WEFT_WRITING, block->shape, at.cell, at.parts, at.places, bands);
  }
}

static weft_status find_targets(transfer *t, int shape) {
  const weft_mesh *const coarse = t->from->mesh;
  target_block block = {.transfer = t, .shape = shape};
  weft_status status = map_points(t->to, t->to->mesh != coarse, shape, &block.map);
  weft_restriction known = weft_space_restriction_sizes(t->to, coarse->blocks[shape].count, block.map.points);
  known.coverage_known = !t->averages;
  known.coverage = (weft_coverage){.injective = true, .covering = coarse->blocks[shape].count == coarse->cells};
  if (status == WEFT_OK)
    status = weft_restriction_create_from(t->to->context, &known, (weft_offset_source){write_targets, &block},
                                          &t->targets[shape]);
  if (status == WEFT_OK && weft_space_is_vector(t->to))
    status = weft_space_orient(t->targets[shape], (weft_band_source){write_bands, &block});
  free(block.map.point);
  return status;
}

static weft_status count_writers(transfer *t) {
  WEFT_TRY(WEFT_NEW(t->writers, t->to->numbering.count));
  WEFT_EACH_SHAPE(shape, t->from->mesh) {
    const weft_restriction *const written = t->targets[shape];
    for (int64_t e = 0; e < written->elements; e++)
      for (int n = 0; n < written->nodes; n++) t->writers[weft_restriction_entry(written, e, n)]++;
  }
  return WEFT_OK;
}

static weft_status add_weights(const transfer *t, int shape, weft_basis *basis, weft_operator *term) {
  const weft_restriction *const written = t->targets[shape];
  const int64_t count = written->elements * written->nodes;
  weft_point_data *data = NULL;
  double *weights = NULL;
  WEFT_TRY(WEFT_NEW(weights, count));
  for (int64_t e = 0; e < written->elements; e++)
    for (int n = 0; n < written->nodes; n++)
      weights[e * written->nodes + n] = 1.0 / t->writers[weft_restriction_entry(written, e, n)];
  weft_status status = weft_point_data_create(basis, written->elements, 1, &data);
  if (status == WEFT_OK) status = weft_point_data_import(data, WEFT_BY_ELEMENT, weft_host_span(weights, count));
  if (status == WEFT_OK) status = weft_operator_add_input_data(term, "weights", data);
  weft_release(data);
  free(weights);
  return status;
}

static weft_status create_function(const transfer *t, weft_mode mode, weft_function **function) {
  weft_context *const context = t->from->context;
  if (t->averages) return weft_function_create(context, "weft_weigh", weigh_source, weigh_values, function);
  // In the plane, the curl of a scalar is its gradient turned.
  if (mode == WEFT_GRADIENT && t->mode == WEFT_CURL)
    return weft_function_create(context, "weft_turn", turn_source, weft_turn, function);
  if (t->to->unknowns.piola) return weft_function_create_identity(context, function);
  return weft_function_create(context, "weft_transfer", copy_source, copy_values, function);
}

static weft_status create_term(const transfer *t, int shape, weft_operator **term) {
  const bool is_lagrange = !t->to->unknowns.piola;
  weft_restriction *source = NULL;
  weft_function *function = NULL;
  weft_transfer_bases bases = {.mode = WEFT_VALUE};
  weft_status status = weft_space_restriction(t->from, shape, &source);
  if (status == WEFT_OK)
    status = is_lagrange ? create_basis(t->from, t->to, shape, &bases.from)
                         : weft_create_piola_transfer(t->from, t->to, shape, t->mode, &bases);
  if (status == WEFT_OK) status = create_function(t, bases.mode, &function);
  if (status == WEFT_OK) status = weft_operator_create(function, term);
  if (status == WEFT_OK && is_lagrange) status = weft_operator_set_option(*term, "componentwise", "1");
  if (status == WEFT_OK) status = weft_operator_add_input(*term, "from", source, bases.from, bases.mode);
  if (status == WEFT_OK && t->averages) status = add_weights(t, shape, bases.from, *term);
  if (status == WEFT_OK) status = weft_operator_add_output(*term, "to", t->targets[shape], bases.to, WEFT_VALUE);
  weft_release(function);
  weft_release(bases.from);
  weft_release(bases.to);
  return status;
}

static weft_status prepare(transfer *t) {
  t->averages = t->from->continuity == WEFT_L2 && t->to->continuity == WEFT_H1;
  WEFT_EACH_SHAPE(shape, t->from->mesh) { WEFT_TRY(find_targets(t, shape)); }
  return t->averages ? count_writers(t) : WEFT_OK;
}

static weft_status create_sum(transfer work, weft_operator **op) {
  weft_operator *terms[WEFT_CELL_SHAPES] = {NULL};
  int count = 0;
  weft_status status = prepare(&work);
  WEFT_EACH_SHAPE(shape, work.from->mesh) {
    if (status == WEFT_OK) status = create_term(&work, shape, &terms[count++]);
  }
  if (status == WEFT_OK && count == 1) *op = weft_retain(terms[0]);
  else if (status == WEFT_OK) status = weft_operator_create_sum(count, terms, op);
  for (int t = 0; t < count; t++) weft_release(terms[t]);
  for (int shape = 0; shape < WEFT_CELL_SHAPES; shape++) weft_release(work.targets[shape]);
  free(work.writers);
  return status;
}

static weft_status check_spaces(const weft_space *from, const weft_space *to, const char *role) {
  WEFT_REQUIRE(from->context == to->context, "the spaces of a %s are on different contexts", role);
  WEFT_REQUIRE(from->components == to->components, "the spaces of a %s have %d and %d components", role,
               from->components, to->components);
  return WEFT_OK;
}

weft_status weft_space_create_transfer(weft_space *from, weft_space *to, weft_operator **op) {
  WEFT_REQUIRE_GIVEN(op);
  *op = NULL;
  WEFT_REQUIRE_GIVEN(from);
  WEFT_REQUIRE_GIVEN(to);
  if (from->unknowns.piola != to->unknowns.piola)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "there is no transfer from an %s space to an %s space",
                     weft_continuity_name(from->continuity), weft_continuity_name(to->continuity));
  WEFT_TRY(check_spaces(from, to, "transfer"));
  WEFT_REQUIRE(to->mesh == from->mesh || to->mesh->parent == from->mesh,
               "a transfer must stay on its mesh, or go to the mesh refined from it");
  return create_sum((transfer){.from = from, .to = to, .mode = WEFT_VALUE}, op);
}

// WEFT_VALUE if there is none.
static weft_mode find_derivative(weft_continuity from, weft_continuity to, int dimension) {
  if (from == WEFT_H1 && to == WEFT_HCURL) return WEFT_GRADIENT;
  if (from == WEFT_HDIV && to == WEFT_L2_INTEGRAL) return WEFT_DIVERGENCE;
  if (dimension == 3) return from == WEFT_HCURL && to == WEFT_HDIV ? WEFT_CURL : WEFT_VALUE;
  return (from == WEFT_H1 && to == WEFT_HDIV) || (from == WEFT_HCURL && to == WEFT_L2_INTEGRAL) ? WEFT_CURL
                                                                                                : WEFT_VALUE;
}

weft_status weft_space_create_derivative(weft_space *from, weft_space *to, weft_operator **op) {
  WEFT_REQUIRE_GIVEN(op);
  *op = NULL;
  WEFT_REQUIRE_GIVEN(from);
  WEFT_REQUIRE_GIVEN(to);
  WEFT_REQUIRE(to->mesh == from->mesh, "the spaces of a derivative are on different meshes");
  const char *const source = weft_continuity_name(from->continuity), *const result =
                                                                         weft_continuity_name(to->continuity);
  const weft_mode mode = find_derivative(from->continuity, to->continuity, from->mesh->dimension);
  WEFT_REQUIRE(mode != WEFT_VALUE, "no derivative takes an %s space to an %s space in %dD", source, result,
               from->mesh->dimension);
  WEFT_TRY(check_spaces(from, to, "derivative"));
  const int order = from->nodes.order - (to->continuity == WEFT_L2_INTEGRAL);
  WEFT_REQUIRE(to->nodes.order == order,
               "the derivative of an %s space of order %d needs an %s space of order %d, not %d", source,
               from->nodes.order, result, order, to->nodes.order);
  return create_sum((transfer){.from = from, .to = to, .mode = mode}, op);
}
