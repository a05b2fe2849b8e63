#include "mesh/numbering.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

static int32_t count_owned(const weft_numbering *numbering, int shape, int32_t cell) {
  int32_t count = 0;
  for (uint32_t left = numbering->owned[cell] & numbering->filled[shape]; left; left &= left - 1)
    count += numbering->inside[weft_cells[shape].part[__builtin_ctz(left)].shape];
  return count;
}

static void number_owned(const weft_numbering *numbering, int shape, int32_t cell) {
  const int32_t *const entities = weft_cell_entities(numbering->mesh, shape, cell);
  int32_t next = numbering->cell_first[cell];
  const uint32_t shared = (UINT32_C(1) << (weft_cells[shape].parts - 1)) - 1; // all but the cell itself
  for (uint32_t left = numbering->owned[cell] & numbering->filled[shape] & shared; left; left &= left - 1) {
    const int part = __builtin_ctz(left);
    numbering->entity_first[weft_joined_entity(numbering->twins, entities[part])] = next;
    next += numbering->inside[weft_cells[shape].part[part].shape];
  }
}

// Turns each cell's count into its first number, and returns the total. Past 32 bits, only that is right.
static int64_t sum_counts(weft_numbering *numbering) {
  int64_t next = 0;
  for (int32_t cell = 0; cell <= numbering->mesh->cells; cell++) {
    const int32_t count = numbering->cell_first[cell];
    numbering->cell_first[cell] = (int32_t)next;
    next += count;
  }
  numbering->count = (int32_t)next;
  return next;
}

weft_status weft_number_insides(weft_numbering *numbering, int threads, int64_t *count) {
  const weft_mesh *const mesh = numbering->mesh;
  numbering->owned = numbering->twins ? mesh->owned_joined : mesh->owned;
  for (int shape = 0; shape < WEFT_CELL_SHAPES; shape++)
    for (int p = 0; p < weft_cells[shape].parts; p++)
      numbering->filled[shape] |= (uint32_t)(numbering->inside[weft_cells[shape].part[p].shape] > 0) << p;
  WEFT_TRY(WEFT_NEW(numbering->cell_first, mesh->cells + 1));
  WEFT_TRY(WEFT_NEW(numbering->entity_first, mesh->entities));
  WEFT_EACH_SHAPE(shape, mesh){WEFT_EACH_CELL_IN_TEAM(cell, mesh, shape, weft_block_threads(mesh, shape, threads)){
      numbering->cell_first[cell] = count_owned(numbering, shape, cell);
}
}
*count = sum_counts(numbering);
if (*count > INT32_MAX) return WEFT_OK;
WEFT_EACH_SHAPE(shape, mesh) {
  WEFT_EACH_CELL_IN_TEAM(cell, mesh, shape, weft_block_threads(mesh, shape, threads)) {
    number_owned(numbering, shape, cell);
  }
}
return WEFT_OK;
}

static weft_status number_apart(weft_numbering *numbering, int64_t *count) {
  WEFT_TRY(WEFT_NEW(numbering->cell_first, numbering->mesh->cells + 1));
  WEFT_EACH_SHAPE(shape, numbering->mesh){
      WEFT_EACH_CELL(cell, numbering->mesh, shape){numbering->cell_first[cell] = numbering->size[shape];
}
}
*count = sum_counts(numbering);
return WEFT_OK;
}

// The turns that a part is listed in: all of them only where it is shared and has several nodes inside.
static int count_turns(const weft_numbering *numbering, int shape, const weft_part *part) {
  return part->shape == shape || numbering->inside[part->shape] < 2 ? 1 : WEFT_MAX_TURNS;
}

static weft_status list_parts(weft_numbering *numbering, const weft_node_layout *layout, int shape) {
  WEFT_TRY(WEFT_NEW(numbering->lists[shape], (int64_t)WEFT_MAX_TURNS * layout->size[shape]));
  int *list = numbering->lists[shape];
  for (int p = 0; p < weft_cells[shape].parts; p++) {
    const weft_part *const part = &weft_cells[shape].part[p];
    const int inside = numbering->inside[part->shape];
    numbering->part_lists[shape][p] = list;
    for (int turn = 0; turn < count_turns(numbering, shape, part); turn++, list += inside)
      layout->list(layout->user, shape, p, turn % (2 * weft_cells[part->shape].corners), list);
  }
  return WEFT_OK;
}

// Without `inside`, the layout's cells share nothing.
static weft_status number(weft_numbering *numbering, const weft_node_layout *layout, int threads) {
  const weft_mesh *const mesh = numbering->mesh;
  int64_t count = 0;
  int most = 0;
  if (layout->inside) memcpy(numbering->inside, layout->inside, sizeof numbering->inside);
  WEFT_EACH_SHAPE(shape, mesh) {
    numbering->size[shape] = layout->size[shape];
    if (layout->inside) WEFT_TRY(list_parts(numbering, layout, shape));
    if (layout->size[shape] > most) most = layout->size[shape];
  }
  WEFT_TRY(layout->inside ? weft_number_insides(numbering, threads, &count) : number_apart(numbering, &count));
  if (count > INT32_MAX)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED,
                     "order %d on %d cells gives more than %d nodes, which is all that 32-bit offsets hold",
                     layout->order, mesh->cells, INT32_MAX);
  return WEFT_NEW(numbering->nodes, most);
}

static void list_lattice(const void *user, int shape, int part, int turn, int *nodes) {
  const weft_lattice *const lattice = (const weft_lattice *)user + shape;
  const int count = weft_lattice_list(lattice, weft_part_turn(weft_cells[shape].part[part], turn), true);
  memcpy(nodes, lattice->listed, (size_t)count * sizeof *nodes);
}

weft_status weft_numbering_create(const weft_mesh *mesh, int order, weft_sharing sharing, int threads,
                                  weft_numbering *numbering) {
  *numbering = (weft_numbering){.mesh = mesh, .twins = sharing == WEFT_JOINED ? mesh->twins : NULL};
  int inside[WEFT_PART_SHAPES];
  weft_node_layout layout = {order, {0}, sharing == WEFT_APART ? NULL : inside, list_lattice, numbering->lattice};
  for (int shape = 0; shape < WEFT_PART_SHAPES; shape++) inside[shape] = weft_lattice_size(shape, order, true);
  WEFT_EACH_SHAPE(shape, mesh) {
    WEFT_TRY(weft_lattice_create(shape, order, &numbering->lattice[shape]));
    layout.size[shape] = numbering->lattice[shape].count;
  }
  return number(numbering, &layout, threads);
}

weft_status weft_numbering_create_from(const weft_mesh *mesh, const weft_node_layout *layout, int threads,
                                       weft_numbering *numbering) {
  *numbering = (weft_numbering){.mesh = mesh, .twins = mesh->twins};
  return number(numbering, layout, threads);
}

void weft_numbering_clear(weft_numbering *numbering) {
  free(numbering->cell_first);
  free(numbering->entity_first);
  free(numbering->nodes);
  for (int shape = 0; shape < WEFT_CELL_SHAPES; shape++) {
    weft_lattice_clear(&numbering->lattice[shape]);
    free(numbering->lists[shape]);
  }
  *numbering = (weft_numbering){0};
}

void weft_numbering_write(const weft_numbering *numbering, int shape, int32_t cell, uint32_t parts, const int *places,
                          ptrdiff_t stride, int32_t *nodes) {
  if (!numbering->entity_first) {
    for (int n = 0; n < numbering->size[shape]; n++)
      nodes[(places ? places[n] : n) * stride] = numbering->cell_first[cell] + n;
    return;
  }
  const weft_cell *const reference = &weft_cells[shape];
  const int32_t *const entities = weft_cell_entities(numbering->mesh, shape, cell);
  for (uint32_t left = parts & numbering->filled[shape]; left; left &= left - 1) {
    const int p = __builtin_ctz(left);
    const ptrdiff_t inside = numbering->inside[reference->part[p].shape];
    const int32_t first = weft_numbering_first(numbering, shape, cell, p);
    const int *list = numbering->part_lists[shape][p];
    if (count_turns(numbering, shape, &reference->part[p]) > 1)
      list += weft_joined_turn(numbering->twins, shape, p, entities) * inside;
    if (places)
      for (int n = 0; n < inside; n++) nodes[places[list[n]] * stride] = first + n;
    else
      for (int n = 0; n < inside; n++) nodes[list[n] * stride] = first + n;
  }
}

const int32_t *weft_numbering_nodes(const weft_numbering *numbering, int shape, int32_t cell) {
  weft_numbering_write(numbering, shape, cell, WEFT_ALL_PARTS, NULL, 1, numbering->nodes);
  return numbering->nodes;
}
