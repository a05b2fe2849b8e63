// PETSc splits the cells, and each child's geometry is its parent's polynomial.
#include "plex.h"

#include <petscdmplextransform.h>
#include <stdlib.h>

enum { MAX_CHILDREN = 8, CUT_CORNER = 2 }; // PETSc cuts a tetrahedron from the middle of Weft's edge 0-2

// Takes a parent's nodes to those of the child that has these corners.
typedef struct {
  unsigned between[MAX_CORNERS]; // each corner of the child is the middle of these corners of the parent
  double *matrix;                // [child's node][parent's node]
} child_map;

static void find_middle(const double *corners, int dimension, unsigned between, double middle[3]) {
  int count = 0;
  middle[0] = middle[1] = middle[2] = 0;
  for (int c = 0; c < MAX_CORNERS; c++) {
    if (!(between >> c & 1)) continue;
    for (int d = 0; d < 3; d++) middle[d] += d < dimension ? corners[c * dimension + d] : 0;
    count++;
  }
  for (int d = 0; d < 3; d++) middle[d] /= count;
}

static weft_status tabulate_child(const plex_sizes *sizes, weft_shape shape, double *nodes, child_map *map) {
  const int dimension = sizes->dimension, count = sizes->nodes[shape];
  const int unit_corner[3] = {1, 2, shape == WEFT_HEXAHEDRON ? 4 : 3};
  double corners[MAX_CORNERS * 3], origin[3], ends[3][3];
  int listed = 0;
  TRY(weft_shape_nodes(shape, 1, sizes->family, &listed, corners));
  TRY(weft_shape_nodes(shape, sizes->order, sizes->family, &listed, nodes));
  find_middle(corners, dimension, map->between[0], origin);
  for (int a = 0; a < 3; a++)
    find_middle(corners, dimension, map->between[a < dimension ? unit_corner[a] : 0], ends[a]);
  for (double *node = nodes; node < nodes + count * dimension; node += dimension) {
    double own[3] = {0};
    memcpy(own, node, (size_t)dimension * sizeof *own);
    for (int d = 0; d < 3 && d < dimension; d++) {
      node[d] = origin[d];
      for (int a = 0; a < 3; a++) node[d] += own[a] * (ends[a][d] - origin[d]);
    }
  }
  return weft_shape_tabulate(shape, sizes->order, sizes->family, count, nodes, map->matrix, NULL);
}

static weft_status update_map(const plex_sizes *sizes, weft_shape shape, const unsigned *between, child_map *map) {
  if (map->matrix && !memcmp(map->between, between, sizeof map->between)) return WEFT_OK;
  const int64_t count = sizes->nodes[shape];
  double *nodes = NULL;
  memcpy(map->between, between, sizeof map->between);
  if (!map->matrix) TRY(NEW(map->matrix, count * count));
  TRY(NEW(nodes, count * sizes->dimension));
  const weft_status status = tabulate_child(sizes, shape, nodes, map);
  free(nodes);
  return status;
}

// A node on a flat face keeps that face's coordinate exactly: the sums are of differences from the heaviest node, and
// leave out the weights that only rounding gives to nodes off the face.
static void apply_map(const plex_sizes *sizes, weft_shape shape, const child_map *map, const double *from, double *to) {
  const int count = sizes->nodes[shape], width = sizes->space_dimension;
  const double *weights = map->matrix;
  for (int i = 0; i < count; i++, weights += count, to += width) {
    int anchor = 0;
    for (int j = 1; j < count; j++)
      if (fabs(weights[j]) > fabs(weights[anchor])) anchor = j;
    for (int d = 0; d < width; d++) {
      double sum = 0;
      for (int j = 0; j < count; j++)
        if (fabs(weights[j]) > 1e-12) sum += weights[j] * (from[j * width + d] - from[anchor * width + d]);
      to[d] = from[anchor * width + d] + sum;
    }
  }
}

// A tetrahedron is cut between the middles of two opposite edges. Gives the other end of the best one at corner 0.
static int find_shortest_cut(const plex_sizes *sizes, const double *coordinates) {
  const int order = sizes->order, nodes[4] = {0, order, order * (order + 3) / 2, sizes->nodes[WEFT_TETRAHEDRON] - 1};
  double squares[4] = {0};
  int best = CUT_CORNER;
  for (int end = 1; end < 4; end++)
    for (int d = 0; d < 3; d++) {
      double cut = 0;
      for (int c = 0; c < 4; c++) cut += (c == 0 || c == end ? 1 : -1) * coordinates[3 * nodes[c] + d];
      squares[end] += cut * cut;
    }
  for (int end = 1; end < 4; end++)
    if (squares[end] < squares[best] * (1 - 1e-9)) best = end;
  return best;
}

// PETSc's cut is always in the same place, and would flatten the cells more with each refinement.
static weft_status turn_tetrahedra(plex_mesh *mesh, child_map *maps, double **turned) {
  TRY(NEW(*turned, mesh->sizes.stride));
  for (PetscInt cell = 0; cell < mesh->cells && mesh->sizes.nodes[WEFT_TETRAHEDRON]; cell++) {
    double *coordinates = mesh->coordinates + (int64_t)cell * mesh->sizes.stride;
    unsigned between[MAX_CORNERS] = {0};
    closure before, after;
    TRY(find_closure(mesh->dm, cell, &before));
    const int end = before.shape == WEFT_TETRAHEDRON ? find_shortest_cut(&mesh->sizes, coordinates) : CUT_CORNER;
    if (end == CUT_CORNER) continue;
    // A third of a turn about a corner brings the next pair of edges into place.
    const unsigned edge = 1U | 1U << end;
    for (unsigned turns = 0, cut = 0; turns < 2 && cut != edge && cut != (edge ^ 0xF); turns++) {
      TRY_PETSC(DMPlexOrientPoint(mesh->dm, cell, 1));
      TRY(find_closure(mesh->dm, cell, &after));
      for (int c = 0; c < 4; c++) between[c] = corners_of(&before, after.vertex[c]);
      cut = between[0] | between[CUT_CORNER];
    }
    TRY(update_map(&mesh->sizes, WEFT_TETRAHEDRON, between, &maps[end]));
    apply_map(&mesh->sizes, WEFT_TETRAHEDRON, &maps[end], coordinates, *turned);
    memcpy(coordinates, *turned, (size_t)mesh->sizes.stride * sizeof *coordinates);
  }
  return WEFT_OK;
}

static weft_status place_children(const plex_mesh *mesh, DMPlexTransform transform, DM fine,
                                  child_map maps[SHAPES][MAX_CHILDREN], double **coordinates) {
  const int64_t stride = mesh->sizes.stride;
  closure parent = {.point = {-1}}, child;
  PetscInt cells = 0;
  TRY_PETSC(DMPlexGetHeightStratum(fine, 0, NULL, &cells));
  TRY(NEW(*coordinates, cells * stride));
  for (PetscInt cell = 0; cell < cells; cell++) {
    PetscInt source = 0, index = 0;
    unsigned between[MAX_CORNERS] = {0};
    TRY_PETSC(DMPlexTransformGetSourcePoint(transform, cell, NULL, NULL, &source, &index));
    if (source != parent.point[0]) TRY(find_closure(mesh->dm, source, &parent));
    TRY(find_closure(fine, cell, &child));
    for (int c = 0; c < cell_kinds[child.shape].corners; c++) {
      TRY_PETSC(DMPlexTransformGetSourcePoint(transform, child.vertex[c], NULL, NULL, &source, NULL));
      between[c] = corners_of(&parent, source);
    }
    child_map *map = &maps[child.shape][index % MAX_CHILDREN];
    TRY(update_map(&mesh->sizes, child.shape, between, map));
    apply_map(&mesh->sizes, child.shape, map, mesh->coordinates + parent.point[0] * stride,
              *coordinates + cell * stride);
  }
  return WEFT_OK;
}

static weft_status split_cells(plex_mesh *mesh, child_map maps[SHAPES][MAX_CHILDREN]) {
  DMPlexTransform transform = NULL;
  DM fine = NULL;
  TRY(checkpoint());
  TRY_PETSC(DMPlexTransformCreate(PETSC_COMM_WORLD, &transform));
  TRY_PETSC(DMPlexTransformSetDM(transform, mesh->dm));
  TRY_PETSC(DMPlexTransformSetType(transform, DMPLEXREFINEREGULAR));
  TRY_PETSC(DMPlexTransformSetUp(transform));
  TRY_PETSC(DMPlexTransformApply(transform, mesh->dm, &fine));

  double *coordinates = NULL;
  const weft_status status = place_children(mesh, transform, fine, maps, &coordinates);
  TRY(plex_replace(mesh, fine, coordinates));
  TRY(status);
  TRY(checkpoint());
  TRY_PETSC(DMPlexTransformDestroy(&transform));
  return WEFT_OK;
}

weft_status plex_refine(plex_mesh *mesh) {
  child_map maps[SHAPES][MAX_CHILDREN] = {0};
  double *turned = NULL;
  weft_status status = turn_tetrahedra(mesh, maps[WEFT_TETRAHEDRON], &turned);
  if (!status) status = split_cells(mesh, maps);
  free(turned);
  for (int shape = 0; shape < SHAPES; shape++)
    for (int child = 0; child < MAX_CHILDREN; child++) free(maps[shape][child].matrix);
  return status;
}
