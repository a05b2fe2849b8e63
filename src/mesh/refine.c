// Uniform refinement. The new vertices are the nodes of order 2, and each child's geometry is its parent's polynomial.
#include "base/error.h"
#include "mesh/numbering.h"

#include <string.h>

// The parent's nodes of order 2 that are the corners of a child.
static void find_corners(const weft_lattice *halves, int child, int corners[WEFT_MAX_CORNERS]) {
  const weft_cell *const reference = &weft_cells[halves->shape];
  const weft_frame frame = weft_child_frame(halves->shape, child);
  for (int c = 0; c < reference->corners; c++) {
    int point[3];
    weft_point_in_frame(&frame, reference->corner[c][0], reference->corner[c][1], reference->corner[c][2], point);
    corners[c] = weft_lattice_node(halves, point);
  }
}

static weft_status split_cells(const weft_numbering *halves, int shape, weft_mesh *fine) {
  const weft_mesh *const mesh = halves->mesh;
  const int children = 1 << mesh->dimension, width = mesh->space_dimension;
  int corners[WEFT_MAX_CHILDREN][WEFT_MAX_CORNERS] = {{0}};
  weft_sampler samplers[WEFT_MAX_CHILDREN] = {{0}};
  weft_status status = WEFT_OK;
  for (int child = 0; child < children && status == WEFT_OK; child++) {
    const weft_frame frame = weft_child_frame(shape, child);
    find_corners(&halves->lattice[shape], child, corners[child]);
    status =
        weft_sampler_create((weft_sampling){shape, mesh->geometry, mesh->geometry, width, &frame, 0}, &samplers[child]);
  }
  WEFT_EACH_CELL(cell, mesh, shape) {
    if (status != WEFT_OK) break;
    const int32_t *const nodes = weft_numbering_nodes(halves, shape, cell);
    for (int child = 0; child < children; child++) {
      int32_t *const vertices = weft_cell_entities(fine, shape, cell * children + child);
      for (int c = 0; c < weft_cells[shape].corners; c++) vertices[c] = nodes[corners[child][c]];
      memcpy(weft_cell_coordinates(fine, shape, cell * children + child),
             weft_sample(&samplers[child], weft_cell_coordinates(mesh, shape, cell)),
             sizeof(double) * (size_t)mesh->blocks[shape].nodes * (size_t)width);
    }
  }
  for (int child = 0; child < children; child++) weft_sampler_clear(&samplers[child]);
  return status;
}

// The parts of children that make up one part of their parent.
typedef struct {
  int count;
  uint8_t child[WEFT_MAX_CHILDREN], part[WEFT_MAX_CHILDREN];
} pieces;

static pieces find_pieces(const weft_lattice *halves, weft_part whole) {
  const weft_cell *const reference = &weft_cells[halves->shape];
  bool on_whole[WEFT_MAX_PARTS] = {false};
  for (int n = weft_lattice_list(halves, whole, false); n-- > 0;) on_whole[halves->listed[n]] = true;
  pieces found = {0};
  for (int child = 0; child < 1 << reference->dimension; child++) {
    int corners[WEFT_MAX_CORNERS] = {0};
    find_corners(halves, child, corners);
    for (int p = 0; p < reference->parts; p++) {
      const weft_part *const part = &reference->part[p];
      bool within = part->shape == whole.shape;
      for (int c = 0; within && c < weft_cells[part->shape].corners; c++) within = on_whole[corners[part->corner[c]]];
      if (!within) continue;
      found.child[found.count] = (uint8_t)child;
      found.part[found.count++] = (uint8_t)p;
    }
  }
  return found;
}

typedef struct {
  int dimension;
  pieces of[WEFT_CELL_SHAPES][WEFT_MAX_PARTS];
} splitting;

static weft_status split_elements(const splitting *split, const weft_elements *coarse, weft_elements *fine) {
  for (int64_t e = 0; e < coarse->count; e++) {
    const weft_element whole = coarse->at[e];
    const pieces *const found = &split->of[whole.shape][whole.part];
    for (int n = 0; n < found->count; n++) {
      const int32_t cell = (whole.cell << split->dimension) + found->child[n];
      WEFT_TRY(WEFT_APPEND(*fine, (weft_element){cell, whole.shape, found->part[n], false}));
    }
  }
  return WEFT_OK;
}

static weft_status split_groups(const weft_numbering *halves, weft_mesh *fine) {
  const weft_mesh *const mesh = halves->mesh;
  splitting split = {.dimension = mesh->dimension};
  WEFT_EACH_SHAPE(shape, mesh) {
    for (int p = 0; p < weft_cells[shape].parts; p++)
      split.of[shape][p] = find_pieces(&halves->lattice[shape], weft_cells[shape].part[p]);
  }
  WEFT_TRY(weft_mesh_copy_empty_groups(mesh, fine));
  for (int64_t g = 0; g < mesh->groups.count; g++)
    WEFT_TRY(split_elements(&split, &mesh->groups.at[g].elements, &fine->groups.at[g].elements));
  return split_elements(&split, &mesh->boundary, &fine->boundary);
}

static weft_status refine(weft_mesh *mesh, weft_numbering *halves, weft_table *table, weft_mesh **refined) {
  int64_t counts[WEFT_CELL_SHAPES];
  for (int shape = 0; shape < WEFT_CELL_SHAPES; shape++)
    counts[shape] = (int64_t)mesh->blocks[shape].count << mesh->dimension;
  WEFT_TRY(weft_mesh_allocate(mesh->space_dimension, mesh->geometry, counts, refined));
  weft_mesh *const fine = *refined;
  fine->parent = weft_retain(mesh);
  WEFT_TRY(weft_numbering_create(mesh, 2, true, halves));
  if (halves->count > WEFT_MAX_VERTICES)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "%d vertices are more than the limit of %d", halves->count,
                     WEFT_MAX_VERTICES);
  fine->vertices = halves->count;
  WEFT_EACH_SHAPE(shape, mesh) { WEFT_TRY(split_cells(halves, shape, fine)); }
  WEFT_TRY(split_groups(halves, fine));
  return weft_mesh_connect(fine, table);
}

weft_status weft_mesh_refine(weft_mesh *mesh, weft_mesh **refined) {
  WEFT_REQUIRE_GIVEN(refined);
  *refined = NULL;
  WEFT_REQUIRE_GIVEN(mesh);
  weft_numbering halves = {0};
  weft_table table = {0};
  weft_mesh *fine = NULL;
  const weft_status status = refine(mesh, &halves, &table, &fine);
  weft_numbering_clear(&halves);
  weft_table_clear(&table);
  if (status == WEFT_OK) *refined = fine;
  else weft_release(fine);
  return status;
}
