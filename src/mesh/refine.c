// Uniform refinement. The new vertices are the nodes of order 2, and each child's geometry is its parent's.
#include "base/error.h"
#include "mesh/split_parts.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

typedef struct {
  const weft_numbering *halves;
  const weft_split_parts *parts;
  weft_mesh *fine;
  int shape, count;
  weft_child children[WEFT_MAX_CHILDREN];
  int corners[WEFT_MAX_CHILDREN][WEFT_MAX_CORNERS];
  weft_sampler samplers[WEFT_MAX_CHILDREN];
} family;

static void split_cell(const family *f, int32_t cell, double *room) {
  const double *const coordinates = weft_cell_coordinates(f->halves->mesh, f->shape, cell);
  int32_t nodes[WEFT_MAX_PARTS], *entities[WEFT_MAX_CHILDREN];
  weft_numbering_write(f->halves, f->shape, cell, WEFT_ALL_PARTS, NULL, 1, nodes);
  for (int k = 0; k < f->count; k++) {
    const int shape = f->children[k].shape;
    const int32_t child = weft_child_cell(f->fine, f->shape, cell, k);
    entities[k] = weft_cell_entities(f->fine, shape, child);
    for (int c = 0; c < weft_cells[shape].corners; c++) entities[k][c] = nodes[f->corners[k][c]];
    weft_sample_into(&f->samplers[k], coordinates, room, weft_cell_coordinates(f->fine, shape, child));
  }
  weft_split_parts_write(f->parts, f->shape, cell, f->fine->vertices, entities);
}

static weft_status split_cells(family f, int threads) {
  const weft_mesh *const mesh = f.halves->mesh;
  const int team = weft_setup_threads(threads, (int64_t)mesh->blocks[f.shape].count * f.count * WEFT_MAX_PARTS);
  double *room = NULL;
  weft_status status = WEFT_OK;
  for (int k = 0; k < f.count && status == WEFT_OK; k++) {
    f.children[k] = weft_find_child(f.shape, k);
    weft_child_corners(&f.halves->lattice[f.shape], &f.children[k], f.corners[k]);
    status = weft_sampler_create(
        (weft_sampling){f.shape, mesh->geometry, mesh->geometry, mesh->space_dimension, &f.children[k], 0},
        &f.samplers[k]);
  }
  if (status == WEFT_OK) status = WEFT_NEW(room, team * f.samplers->room);
  if (status == WEFT_OK) {
    WEFT_EACH_CELL_IN_TEAM(cell, mesh, f.shape, team) {
      split_cell(&f, cell, room + omp_get_thread_num() * f.samplers->room);
    }
  }
  free(room);
  for (int k = 0; k < f.count; k++) weft_sampler_clear(&f.samplers[k]);
  return status;
}

// The parts of children that make up one part of their parent. In place of its cell, each has the child's index.
typedef struct {
  int count;
  weft_element at[WEFT_MAX_CHILDREN];
} pieces;

static pieces find_pieces(const weft_lattice *halves, weft_part whole) {
  bool on_whole[WEFT_MAX_PARTS] = {false};
  for (int n = weft_lattice_list(halves, whole, false); n-- > 0;) on_whole[halves->listed[n]] = true;
  pieces found = {0};
  for (int k = 0; k < weft_count_children(halves->shape); k++) {
    const weft_child child = weft_find_child(halves->shape, k);
    int corners[WEFT_MAX_CORNERS] = {0};
    weft_child_corners(halves, &child, corners);
    for (int p = 0; p < weft_cells[child.shape].parts; p++) {
      const weft_part *const part = &weft_cells[child.shape].part[p];
      bool within = weft_cells[part->shape].dimension == weft_cells[whole.shape].dimension;
      for (int c = 0; within && c < weft_cells[part->shape].corners; c++) within = on_whole[corners[part->corner[c]]];
      if (within) found.at[found.count++] = (weft_element){k, (uint8_t)child.shape, (uint8_t)p, false};
    }
  }
  return found;
}

typedef struct {
  const weft_mesh *fine;
  pieces of[WEFT_CELL_SHAPES][WEFT_MAX_PARTS];
} splitting;

static pieces split_element(const splitting *split, weft_element whole) {
  pieces found = split->of[whole.shape][whole.part];
  for (int n = 0; n < found.count; n++)
    found.at[n].cell = weft_child_cell(split->fine, whole.shape, whole.cell, found.at[n].cell);
  return found;
}

static weft_status split_elements(const splitting *split, const weft_elements *coarse, weft_elements *fine) {
  for (int64_t e = 0; e < coarse->count; e++)
    fine->capacity += split->of[coarse->at[e].shape][coarse->at[e].part].count;
  WEFT_TRY(WEFT_NEW(fine->at, fine->capacity));
  for (int64_t e = 0; e < coarse->count; e++) {
    const pieces found = split_element(split, coarse->at[e]);
    for (int n = 0; n < found.count; n++) fine->at[fine->count++] = found.at[n];
  }
  return WEFT_OK;
}

static weft_status split_seam(const weft_numbering *halves, const splitting *split, const weft_seam *seam,
                              weft_mesh *fine) {
  int32_t vertices[2][9] = {{0}}; // of the two faces, in one order
  pieces sides[2];
  for (int side = 0; side < 2; side++) {
    const weft_element face = seam->face[side];
    const weft_lattice *const lattice = &halves->lattice[face.shape];
    const int32_t *const nodes = weft_numbering_nodes(halves, face.shape, face.cell);
    for (int n = weft_lattice_list(lattice, weft_seam_part(seam, side), false); n-- > 0;)
      vertices[side][n] = nodes[lattice->listed[n]];
    sides[side] = split_element(split, face);
  }
  for (const weft_element *a = sides[0].at; a < sides[0].at + sides[0].count; a++) {
    int32_t image[WEFT_MAX_CORNERS] = {0};
    for (int c = 0; c < weft_cells[weft_element_part(*a).shape].corners; c++)
      for (int n = 9; n-- > 0;)
        if (vertices[0][n] == weft_element_vertex(fine, *a, c)) image[c] = vertices[1][n];
    for (const weft_element *b = sides[1].at; b < sides[1].at + sides[1].count; b++) {
      const weft_part part = weft_element_part(*b);
      const int turn = weft_part_match(&part, weft_cell_entities(fine, b->shape, b->cell), image);
      if (turn >= 0) WEFT_TRY(WEFT_APPEND(fine->seams, (weft_seam){{*a, *b}, (uint8_t)turn}));
    }
  }
  return WEFT_OK;
}

static weft_status split_groups(const weft_numbering *halves, weft_mesh *fine) {
  const weft_mesh *const mesh = halves->mesh;
  splitting split = {.fine = fine};
  WEFT_EACH_SHAPE(shape, mesh) {
    for (int p = 0; p < weft_cells[shape].parts; p++)
      split.of[shape][p] = find_pieces(&halves->lattice[shape], weft_cells[shape].part[p]);
  }
  WEFT_TRY(weft_mesh_copy_empty_groups(mesh, fine));
  for (int64_t g = 0; g < mesh->groups.count; g++)
    WEFT_TRY(split_elements(&split, &mesh->groups.at[g].elements, &fine->groups.at[g].elements));
  for (int64_t s = 0; s < mesh->seams.count; s++) WEFT_TRY(split_seam(halves, &split, &mesh->seams.at[s], fine));
  return split_elements(&split, &mesh->boundary, &fine->boundary);
}

static weft_status refine(weft_mesh *mesh, int threads, weft_numbering *halves, weft_split_parts *parts,
                          weft_mesh **refined) {
  int64_t counts[WEFT_CELL_SHAPES] = {0};
  WEFT_EACH_SHAPE(shape, mesh) {
    for (int k = 0; k < weft_count_children(shape); k++)
      counts[weft_find_child(shape, k).shape] += mesh->blocks[shape].count;
  }
  WEFT_TRY(weft_mesh_allocate(mesh->space_dimension, mesh->geometry, counts, refined));
  weft_mesh *const fine = *refined;
  fine->parent = weft_retain(mesh);
  WEFT_TRY(weft_numbering_create(mesh, 2, WEFT_CUT_OPEN, threads, halves));
  if (halves->count > WEFT_MAX_VERTICES)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "%d vertices are more than the limit of %d", halves->count,
                     WEFT_MAX_VERTICES);
  fine->vertices = halves->count;
  WEFT_TRY(weft_split_parts_create(halves, threads, parts));
  fine->entities = fine->vertices + parts->numbering.count;
  WEFT_EACH_SHAPE(shape, mesh) {
    WEFT_TRY(split_cells((family){halves, parts, fine, shape, .count = weft_count_children(shape)}, threads));
  }
  WEFT_TRY(split_groups(halves, fine));
  WEFT_TRY(weft_mesh_find_owned(fine, threads));
  return weft_mesh_join_seams(fine);
}

weft_status weft_mesh_refine_on(weft_mesh *mesh, int threads, weft_mesh **refined) {
  weft_numbering halves = {0};
  weft_split_parts parts = {0};
  weft_mesh *fine = *refined = NULL;
  const weft_status status = refine(mesh, threads, &halves, &parts, &fine);
  weft_numbering_clear(&halves);
  weft_numbering_clear(&parts.numbering);
  if (status == WEFT_OK) *refined = fine;
  else weft_release(fine);
  return status;
}

weft_status weft_mesh_refine(weft_mesh *mesh, weft_mesh **refined) {
  WEFT_REQUIRE_GIVEN(refined);
  *refined = NULL;
  WEFT_REQUIRE_GIVEN(mesh);
  return weft_mesh_refine_on(mesh, 0, refined);
}

// The nodes are counted roughly, and from below: as in a mesh with no boundary.
weft_status weft_mesh_check_limits(const weft_mesh *mesh, int refinements, int order) {
  static const int in_a_cube[] = {
      1, 1, 1, [WEFT_TRIANGLE] = 2, [WEFT_TETRAHEDRON] = 6, [WEFT_PRISM] = 2, [WEFT_PYRAMID] = 6};
  WEFT_REQUIRE_GIVEN(mesh);
  WEFT_REQUIRE(refinements >= 0, "a mesh cannot be refined %d times", refinements);
  const double children = pow(2, (double)mesh->dimension * refinements);
  double nodes = 0;
  WEFT_REQUIRE(mesh->cells * children <= WEFT_MAX_CELLS, "refine %d gives %.3g cells; the limit is %d", refinements,
               mesh->cells * children, WEFT_MAX_CELLS);
  WEFT_EACH_SHAPE(shape, mesh) {
    WEFT_TRY(weft_shape_nodes((weft_shape)shape, order, WEFT_GAUSS, NULL, NULL)); // refuses too high an order
    nodes += mesh->blocks[shape].count * children * pow(order, mesh->dimension) / in_a_cube[shape];
  }
  WEFT_REQUIRE(nodes <= INT32_MAX, "order %d gives %.3g nodes after %d refinements; the limit is %d", order, nodes,
               refinements, INT32_MAX);
  return WEFT_OK;
}
