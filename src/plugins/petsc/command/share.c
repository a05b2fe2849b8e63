#include "share.h"

#include <stdlib.h>

// What is known of each of PETSc's points.
typedef struct {
  int64_t number; // the same on all ranks
  PetscInt slot;  // a cell's place in its piece, or 1 + any other point's place among the outer ones
  bool ghost;
  bool outer; // of a vertex, that its cells are outer; of a cell, that it is
  uint8_t shape;
} point_info;

typedef struct {
  const plex_mesh *mesh;
  mesh_share *share;
  point_info *info;
  PetscInt capacity; // of the outer points
  weft_cell_list blocks[PIECES][SHAPES];
  weft_part_list *groups[PIECES];
} splitter;

static weft_status find_shared_points(splitter *s) {
  const PetscInt *places = NULL, *copies = NULL;
  const PetscSFNode *owners = NULL;
  PetscInt leaves = 0;
  for (PetscInt p = 0; p < s->share->points; p++) s->info[p].number = (int64_t)this_rank() << 32 | p;
  // A mesh that lies on one rank may never have been distributed, and then has no graph of shared points.
  if (count_over_ranks(s->mesh->cells > 0, MPI_SUM) == 1) return WEFT_OK;
  TRY_PETSC(DMGetPointSF(s->mesh->dm, &s->share->ghosts));
  TRY_PETSC(PetscObjectReference((PetscObject)s->share->ghosts));
  TRY_PETSC(PetscSFComputeDegreeBegin(s->share->ghosts, &copies));
  TRY_PETSC(PetscSFComputeDegreeEnd(s->share->ghosts, &copies));
  TRY_PETSC(PetscSFGetGraph(s->share->ghosts, NULL, &leaves, &places, &owners));
  for (PetscInt p = 0; p < s->share->points; p++) s->info[p].outer = copies[p] > 0;
  for (PetscInt i = 0; i < leaves; i++)
    s->info[places ? places[i] : i] =
        (point_info){(int64_t)owners[i].rank << 32 | owners[i].index, .ghost = true, .outer = true};
  return WEFT_OK;
}

typedef weft_status (*member_action)(splitter *s, int group, PetscInt point);

// Refinement also labels the edges and vertices inside a labelled face, which are no members.
static weft_status for_each_member(splitter *s, int group, member_action act) {
  IS set = NULL;
  const PetscInt *points = NULL;
  PetscInt count = 0, first = 0, end = 0;
  TRY_PETSC(DMGetStratumIS(s->mesh->dm, GROUP_LABEL, group, &set));
  if (!set) return WEFT_OK;
  TRY_PETSC(DMPlexGetDepthStratum(s->mesh->dm, s->mesh->group[group].dimension, &first, &end));
  TRY_PETSC(ISGetLocalSize(set, &count));
  TRY_PETSC(ISGetIndices(set, &points));
  for (PetscInt i = 0; i < count; i++)
    if (points[i] >= first && points[i] < end && !s->info[points[i]].ghost) TRY(act(s, group, points[i]));
  TRY_PETSC(ISRestoreIndices(set, &points));
  TRY_PETSC(ISDestroy(&set));
  return WEFT_OK;
}

static weft_status mark_outer(splitter *s, int group, PetscInt point) {
  PetscInt count = 0, *pairs = NULL;
  (void)group;
  TRY_PETSC(DMPlexGetTransitiveClosure(s->mesh->dm, point, PETSC_TRUE, &count, &pairs));
  for (PetscInt i = 0; i < count; i++) s->info[pairs[2 * i]].outer = true;
  TRY_PETSC(DMPlexRestoreTransitiveClosure(s->mesh->dm, point, PETSC_TRUE, &count, &pairs));
  return WEFT_OK;
}

static weft_status sort_cells(splitter *s) {
  const plex_sizes *sizes = &s->mesh->sizes;
  for (int g = 0; g <= sizes->groups; g++)
    if (s->mesh->group[g].dimension < sizes->dimension) TRY(for_each_member(s, g, mark_outer));
  for (PetscInt c = 0; c < s->mesh->cells; c++) {
    closure cell;
    point_info *info = &s->info[c];
    TRY(find_closure(s->mesh->dm, c, &cell));
    for (int v = 0; v < cell_kinds[cell.shape].corners; v++) info->outer |= s->info[cell.vertex[v]].outer;
    info->shape = (uint8_t)cell.shape;
    info->slot = (PetscInt)s->blocks[info->outer][cell.shape].count++;
  }
  return WEFT_OK;
}

static weft_cell_part whole_cell(const splitter *s, PetscInt cell) {
  const point_info *info = &s->info[cell];
  weft_cell_part part = {info->slot, (1U << cell_kinds[info->shape].corners) - 1};
  for (int shape = 0; shape < info->shape; shape++) part.cell += s->blocks[info->outer][shape].count;
  return part;
}

static weft_status add_outer_point(splitter *s, PetscInt point) {
  mesh_share *share = s->share;
  if (share->outer_count == s->capacity) {
    s->capacity = (PetscInt)PetscMin(2 * (int64_t)s->capacity + 64, share->points);
    TRY_PETSC(PetscRealloc((size_t)s->capacity * sizeof *share->outer, &share->outer));
  }
  share->outer[share->outer_count++] = (outer_point){point, s->info[point].ghost, {{0}}};
  if (point >= s->mesh->cells) s->info[point].slot = share->outer_count;
  return WEFT_OK;
}

// The outer piece goes first, so that the inner one finds the points that they have in common.
static weft_status note_points(splitter *s, int piece, const closure *cell) {
  const int64_t place = whole_cell(s, cell->point[0]).cell;
  for (int i = 0; i < cell->count; i++) {
    PetscInt slot = i ? s->info[cell->point[i]].slot : 0;
    if (!slot && piece == OUTER) {
      TRY(add_outer_point(s, cell->point[i]));
      slot = s->share->outer_count;
    }
    if (slot) s->share->outer[slot - 1].part[piece] = (weft_cell_part){place, cell->corners[i]};
  }
  return WEFT_OK;
}

static weft_status copy_cells(splitter *s, int piece, weft_shape shape) {
  const plex_mesh *mesh = s->mesh;
  const int64_t corners = cell_kinds[shape].corners, values = mesh->sizes.nodes[shape] * mesh->sizes.space_dimension;
  weft_cell_list *block = &s->blocks[piece][shape];
  int64_t *vertices = NULL;
  double *coordinates = NULL;
  block->shape = shape;
  TRY(NEW(vertices, block->count * corners));
  block->vertices = vertices;
  TRY(NEW(coordinates, block->count * values));
  block->coordinates = coordinates;
  for (PetscInt c = 0; c < mesh->cells; c++) {
    if (s->info[c].outer != piece || s->info[c].shape != shape) continue;
    closure cell;
    TRY(find_closure(mesh->dm, c, &cell));
    TRY(note_points(s, piece, &cell));
    for (int v = 0; v < corners; v++) vertices[s->info[c].slot * corners + v] = s->info[cell.vertex[v]].number;
    memcpy(coordinates + s->info[c].slot * values, mesh->coordinates + (int64_t)c * mesh->sizes.stride,
           (size_t)values * sizeof *coordinates);
  }
  return WEFT_OK;
}

// Only counts the member while the group has no room for its parts.
static weft_status add_member(splitter *s, int group, PetscInt point) {
  const bool is_cell = point < s->mesh->cells;
  weft_part_list *list = &s->groups[is_cell ? s->info[point].outer : OUTER][group];
  if (list->parts)
    ((weft_cell_part *)list->parts)[list->count] =
        is_cell ? whole_cell(s, point) : s->share->outer[s->info[point].slot - 1].part[OUTER];
  list->count++;
  return WEFT_OK;
}

static weft_status copy_group(splitter *s, int group) {
  for (int piece = 0; piece < PIECES; piece++) {
    s->groups[piece][group] = s->mesh->group[group];
    s->groups[piece][group].count = 0;
  }
  TRY(for_each_member(s, group, add_member));
  for (int piece = 0; piece < PIECES; piece++) {
    weft_part_list *list = &s->groups[piece][group];
    TRY(NEW(list->parts, list->count));
    list->count = 0;
  }
  return for_each_member(s, group, add_member);
}

static weft_status create_piece(const splitter *s, int piece) {
  const plex_sizes *sizes = &s->mesh->sizes;
  weft_cell_list blocks[SHAPES];
  weft_part_list *groups = NULL;
  weft_mesh_arrays arrays = {sizes->space_dimension, sizes->order, sizes->family, .block = blocks,
                             .boundary = &s->groups[piece][sizes->groups]};
  for (int shape = 0; shape < SHAPES; shape++)
    if (s->blocks[piece][shape].count) blocks[arrays.blocks++] = s->blocks[piece][shape];
  if (!arrays.blocks) return WEFT_OK;
  // A group that is empty everywhere is left out, so that to use it stays an error.
  TRY(NEW(groups, sizes->groups));
  for (int g = 0; g < sizes->groups; g++)
    if (s->mesh->group[g].count) groups[arrays.groups++] = s->groups[piece][g];
  arrays.group = groups;
  const weft_status status = weft_mesh_create(&arrays, &s->share->piece[piece]);
  free(groups);
  return status;
}

static weft_status split(splitter *s) {
  const int groups = s->mesh->sizes.groups + 1;
  s->share->cells = s->mesh->cells;
  s->share->space_dimension = s->mesh->sizes.space_dimension;
  TRY_PETSC(DMPlexGetChart(s->mesh->dm, NULL, &s->share->points));
  TRY(NEW(s->info, s->share->points));
  TRY(find_shared_points(s));
  TRY(sort_cells(s));
  for (int piece = OUTER; piece >= INNER; piece--) {
    TRY(NEW(s->groups[piece], groups));
    for (weft_shape shape = 0; shape <= WEFT_PRISM; shape++)
      if (s->blocks[piece][shape].count) TRY(copy_cells(s, piece, shape));
  }
  for (int g = 0; g < groups; g++) TRY(copy_group(s, g));
  for (int piece = 0; piece < PIECES; piece++) TRY(create_piece(s, piece));
  return checkpoint();
}

weft_status share_create(const plex_mesh *mesh, mesh_share *share) {
  splitter s = {mesh, share, .info = NULL};
  const weft_status status = split(&s);
  for (int piece = 0; piece < PIECES; piece++) {
    for (int shape = 0; shape < SHAPES; shape++) {
      free((void *)s.blocks[piece][shape].vertices);
      free((void *)s.blocks[piece][shape].coordinates);
    }
    for (int g = 0; s.groups[piece] && g <= mesh->sizes.groups; g++) free((void *)s.groups[piece][g].parts);
    free(s.groups[piece]);
  }
  free(s.info);
  return status;
}

void share_clear(mesh_share *share) {
  for (int piece = 0; piece < PIECES; piece++) weft_release(share->piece[piece]);
  (void)PetscSFDestroy(&share->ghosts);
  (void)PetscFree(share->outer);
}
