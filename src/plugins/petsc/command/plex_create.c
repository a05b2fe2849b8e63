// Hands a mesh that rank 0 has read to PETSc.
#include "plex.h"

#include <stdlib.h>

static weft_status measure(const weft_mesh *whole, plex_sizes *sizes) {
  TRY(weft_mesh_get_sizes(whole, &sizes->dimension, &sizes->space_dimension, &sizes->order, NULL, NULL,
                          &sizes->groups));
  for (weft_shape shape = 0; shape <= WEFT_PRISM; shape++) {
    int64_t count = 0;
    TRY(weft_mesh_get_cells(whole, shape, &sizes->family, &count, NULL, NULL));
    if (count) TRY(weft_shape_nodes(shape, sizes->order, sizes->family, &sizes->nodes[shape], NULL));
    sizes->stride = PetscMax(sizes->stride, sizes->nodes[shape] * sizes->space_dimension);
  }
  return WEFT_OK;
}

// A group's count is that of the whole mesh.
static weft_status share_group(const weft_mesh *whole, int index, weft_part_list *group) {
  const char *name = "";
  char *copy = NULL;
  int64_t header[4] = {0};
  if (whole) TRY(weft_mesh_get_group(whole, index, &group->dimension, &header[0], &name, &header[1]));
  header[2] = group->dimension;
  header[3] = (int64_t)strlen(name) + 1;
  MPI_Bcast(header, COUNT(header), MPI_INT64_T, 0, MPI_COMM_WORLD);
  TRY(NEW(copy, header[3]));
  memcpy(copy, name, strlen(name) + 1);
  MPI_Bcast(copy, (int)header[3], MPI_CHAR, 0, MPI_COMM_WORLD);
  *group = (weft_part_list){(int)header[2], header[0], copy, header[1], NULL};
  return WEFT_OK;
}

typedef struct {
  int64_t count, *vertices;
  double *coordinates;
} cell_arrays;

static weft_status fetch_cells(const weft_mesh *whole, const plex_sizes *sizes, cell_arrays blocks[SHAPES]) {
  for (weft_shape shape = 0; shape <= WEFT_PRISM; shape++) {
    cell_arrays *block = &blocks[shape];
    TRY(weft_mesh_get_cells(whole, shape, NULL, &block->count, NULL, NULL));
    TRY(NEW(block->vertices, block->count * cell_kinds[shape].corners));
    TRY(NEW(block->coordinates, block->count * sizes->nodes[shape] * sizes->space_dimension));
    TRY(weft_mesh_get_cells(whole, shape, NULL, NULL, block->vertices, block->coordinates));
  }
  return WEFT_OK;
}

// Both number the cells shape by shape, but PETSc refines them only if the shapes are in the order of its types.
static PetscInt point_of(const cell_arrays blocks[SHAPES], int64_t cell) {
  int shape = 0;
  while (shape + 1 < SHAPES && cell >= blocks[shape].count) cell -= blocks[shape++].count;
  for (int other = 0; other < SHAPES; other++)
    if (cell_kinds[other].type < cell_kinds[shape].type) cell += blocks[other].count;
  return (PetscInt)cell;
}

static weft_status set_cells(plex_mesh *mesh, const cell_arrays blocks[SHAPES], PetscInt vertices) {
  DM dm = mesh->dm;
  TRY_PETSC(DMPlexSetChart(dm, 0, mesh->cells + vertices));
  // Left to itself, PETSc would take a prism for another kind of cell.
  TRY_PETSC(DMCreateLabel(dm, "celltype"));
  for (PetscInt shape = 0, cell = 0; shape < SHAPES; shape++)
    for (int64_t e = 0; e < blocks[shape].count; e++, cell++) {
      TRY_PETSC(DMPlexSetConeSize(dm, point_of(blocks, cell), cell_kinds[shape].corners));
      TRY_PETSC(DMPlexSetCellType(dm, point_of(blocks, cell), cell_kinds[shape].type));
    }
  for (PetscInt v = 0; v < vertices; v++) TRY_PETSC(DMPlexSetCellType(dm, mesh->cells + v, DM_POLYTOPE_POINT));
  TRY_PETSC(DMSetUp(dm));
  TRY(NEW(mesh->coordinates, (int64_t)mesh->cells * mesh->sizes.stride));
  for (PetscInt shape = 0, cell = 0; shape < SHAPES; shape++) {
    const cell_kind *kind = &cell_kinds[shape];
    const int64_t values = mesh->sizes.nodes[shape] * mesh->sizes.space_dimension;
    for (int64_t e = 0; e < blocks[shape].count; e++, cell++) {
      const PetscInt point = point_of(blocks, cell);
      PetscInt cone[MAX_CORNERS];
      for (int v = 0; v < kind->corners; v++)
        cone[v] = mesh->cells + (PetscInt)blocks[shape].vertices[e * kind->corners + kind->corner[v]];
      TRY_PETSC(DMPlexSetCone(dm, point, cone));
      memcpy(mesh->coordinates + (int64_t)point * mesh->sizes.stride, blocks[shape].coordinates + e * values,
             (size_t)values * sizeof(double));
    }
  }
  TRY_PETSC(DMPlexSymmetrize(dm));
  TRY_PETSC(DMPlexStratify(dm));
  return WEFT_OK;
}

// PETSc refines only a mesh with coordinates. Nothing reads them, so they stay 0.
static weft_status add_blank_coordinates(DM dm, int dimension) {
  PetscSection section = NULL;
  Vec zeros = NULL;
  PetscInt first = 0, end = 0;
  TRY_PETSC(DMPlexGetDepthStratum(dm, 0, &first, &end));
  TRY_PETSC(DMGetCoordinateSection(dm, &section));
  TRY_PETSC(PetscSectionSetNumFields(section, 1));
  TRY_PETSC(PetscSectionSetFieldComponents(section, 0, dimension));
  TRY_PETSC(PetscSectionSetChart(section, first, end));
  for (PetscInt v = first; v < end; v++) {
    TRY_PETSC(PetscSectionSetDof(section, v, dimension));
    TRY_PETSC(PetscSectionSetFieldDof(section, v, 0, dimension));
  }
  TRY_PETSC(PetscSectionSetUp(section));
  TRY_PETSC(VecCreateSeq(PETSC_COMM_SELF, (end - first) * dimension, &zeros));
  TRY_PETSC(VecSetBlockSize(zeros, dimension));
  TRY_PETSC(DMSetCoordinatesLocal(dm, zeros));
  TRY_PETSC(VecDestroy(&zeros));
  return WEFT_OK;
}

static weft_status label_group(const weft_mesh *whole, const cell_arrays blocks[SHAPES], const plex_mesh *mesh,
                               int index, weft_cell_part **parts) {
  const int group = index < mesh->sizes.groups ? index : -1;
  DMLabel label = NULL;
  int64_t count = 0;
  TRY_PETSC(DMGetLabel(mesh->dm, GROUP_LABEL, &label));
  TRY(weft_mesh_get_parts(whole, group, &count, NULL));
  TRY(NEW(*parts, count));
  TRY(weft_mesh_get_parts(whole, group, NULL, *parts));
  for (const weft_cell_part *part = *parts; part < *parts + count; part++) {
    closure cell;
    TRY(find_closure(mesh->dm, point_of(blocks, part->cell), &cell));
    for (int i = 0; i < cell.count; i++)
      if (cell.corners[i] == part->corners) TRY_PETSC(DMLabelSetValue(label, cell.point[i], index));
  }
  return WEFT_OK;
}

static weft_status create_dm(const weft_mesh *whole, cell_arrays blocks[SHAPES], plex_mesh *mesh) {
  int64_t cells = 0, vertices = 0;
  DM with_faces = NULL;
  if (whole) TRY(weft_mesh_get_sizes(whole, NULL, NULL, NULL, &cells, &vertices, NULL));
  if (whole) TRY(fetch_cells(whole, &mesh->sizes, blocks));
  TRY(checkpoint());
  mesh->cells = (PetscInt)cells;
  TRY_PETSC(DMPlexCreate(PETSC_COMM_WORLD, &mesh->dm));
  TRY_PETSC(DMSetDimension(mesh->dm, mesh->sizes.dimension));
  TRY(set_cells(mesh, blocks, (PetscInt)vertices));
  TRY(add_blank_coordinates(mesh->dm, mesh->sizes.dimension));
  TRY_PETSC(DMPlexInterpolate(mesh->dm, &with_faces));
  TRY_PETSC(DMDestroy(&mesh->dm));
  mesh->dm = with_faces;
  TRY_PETSC(DMCreateLabel(mesh->dm, GROUP_LABEL));
  return WEFT_OK;
}

weft_status plex_create(const weft_mesh *whole, plex_mesh *mesh) {
  plex_sizes *sizes = &mesh->sizes;
  if (whole) TRY(measure(whole, sizes));
  TRY(checkpoint());
  MPI_Bcast(sizes, sizeof *sizes, MPI_BYTE, 0, MPI_COMM_WORLD);
  TRY(NEW(mesh->group, sizes->groups + 1));
  for (int g = 0; g < sizes->groups; g++) TRY(share_group(whole, g, &mesh->group[g]));
  mesh->group[sizes->groups].dimension = sizes->dimension - 1;

  cell_arrays blocks[SHAPES] = {{0}};
  weft_status status = create_dm(whole, blocks, mesh);
  for (int shape = 0; shape < SHAPES; shape++) {
    free(blocks[shape].vertices);
    free(blocks[shape].coordinates);
  }
  for (int g = 0; whole && g <= sizes->groups && !status; g++) {
    weft_cell_part *parts = NULL;
    status = label_group(whole, blocks, mesh, g, &parts);
    free(parts);
  }
  return status ? status : checkpoint();
}

weft_status plex_replace(plex_mesh *mesh, DM dm, double *coordinates) {
  free(mesh->coordinates);
  mesh->coordinates = coordinates;
  TRY_PETSC(DMDestroy(&mesh->dm));
  mesh->dm = dm;
  TRY_PETSC(DMPlexGetHeightStratum(dm, 0, NULL, &mesh->cells));
  return WEFT_OK;
}

void plex_clear(plex_mesh *mesh) {
  for (int g = 0; mesh->group && g < mesh->sizes.groups; g++) free((char *)mesh->group[g].name);
  free(mesh->group);
  free(mesh->coordinates);
  (void)DMDestroy(&mesh->dm);
}
