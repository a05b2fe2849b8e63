// Finds a level's fixed nodes, and numbers the free ones across the ranks.
#include "level.h"

#include <stdlib.h>

typedef struct {
  const mesh_share *share;
  level *at;
  PetscInt *of_point; // what is being agreed on, for each of PETSc's points
} numberer;

typedef struct {
  int64_t first;
  int count;
} node_range;

static node_range nodes_of(const level *at, const outer_point *point, int piece) {
  node_range range = {0, 0};
  if (point->part[piece].corners)
    weft_space_get_part(at->on[piece].space, point->part[piece], &range.first, &range.count);
  return range;
}

static weft_status tell_ghosts(const numberer *n) {
  TRY_PETSC(PetscSFBcastBegin(n->share->ghosts, MPIU_INT, n->of_point, n->of_point, MPI_REPLACE));
  TRY_PETSC(PetscSFBcastEnd(n->share->ghosts, MPIU_INT, n->of_point, n->of_point, MPI_REPLACE));
  return WEFT_OK;
}

#define EACH_POINT(point, share)                                                                                       \
  for (const outer_point *point = (share)->outer; point != (share)->outer + (share)->outer_count; point++)

// A rank may have an edge or a vertex of a fixed face without having the face.
static weft_status agree_on_conditions(const numberer *n, int *condition) {
  EACH_POINT(point, n->share) {
    const node_range nodes = nodes_of(n->at, point, OUTER);
    n->of_point[point->point] = nodes.count ? condition[nodes.first] : 0;
  }
  TRY_PETSC(PetscSFReduceBegin(n->share->ghosts, MPIU_INT, n->of_point, n->of_point, MPI_MAX));
  TRY_PETSC(PetscSFReduceEnd(n->share->ghosts, MPIU_INT, n->of_point, n->of_point, MPI_MAX));
  TRY(tell_ghosts(n));
  EACH_POINT(point, n->share) {
    const node_range nodes = nodes_of(n->at, point, OUTER);
    for (int k = 0; k < nodes.count; k++) condition[nodes.first + k] = (int)n->of_point[point->point];
  }
  return WEFT_OK;
}

static bool is_fixed(const level *at, node_range nodes, int component) {
  return nodes.count && at->condition[component * at->on[OUTER].nodes + nodes.first];
}

// Gives each point that the rank owns its first unknown.
static weft_status number_own_points(const numberer *n) {
  level *at = n->at;
  int64_t owned = at->on[INNER].length, first = 0;
  EACH_POINT(point, n->share) {
    const node_range nodes = nodes_of(at, point, OUTER);
    const bool inner = point->part[INNER].corners;
    n->of_point[point->point] = (PetscInt)(inner ? nodes_of(at, point, INNER).first : owned);
    for (int c = 0; c < at->components; c++) {
      const bool fixed = is_fixed(at, nodes, c);
      if (point->ghost) at->ghosts += fixed ? 0 : nodes.count;
      else if (fixed) at->fixed += nodes.count;
      else if (!inner) owned += nodes.count;
    }
  }
  at->fixed = count_over_ranks(at->fixed, MPI_SUM);
  at->unknowns = count_over_ranks(owned, MPI_SUM);
  if (at->unknowns > PETSC_MAX_INT)
    return FAIL(WEFT_ERROR_UNSUPPORTED, "%lld unknowns need a PETSc with 64-bit indices", (long long)at->unknowns);
  MPI_Scan(&owned, &first, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  at->first = (PetscInt)(first - owned);
  at->owned = (PetscInt)owned;
  EACH_POINT(point, n->share) {
    if (!point->ghost) n->of_point[point->point] += at->first;
  }
  return WEFT_OK;
}

// A point's free components follow each other, unless they lie in the inner piece's vector.
static void number_entries(level *at, const outer_point *point, PetscInt first) {
  const node_range nodes = nodes_of(at, point, OUTER);
  for (int c = 0; c < at->components; c++) {
    const bool fixed = is_fixed(at, nodes, c);
    for (int k = 0; k < nodes.count; k++)
      at->global[c * at->on[OUTER].nodes + nodes.first + k] = fixed ? -1 : first + k;
    if (!fixed) first += point->part[INNER].corners ? (PetscInt)at->on[INNER].nodes : nodes.count;
  }
}

static weft_status number(const numberer *n) {
  level *at = n->at;
  at->components = (int)count_over_ranks(at->components, MPI_MAX);
  at->continuity = (weft_continuity)count_over_ranks(at->continuity, MPI_MAX);
  for (int c = 0; n->share->ghosts && c < at->components; c++)
    TRY(agree_on_conditions(n, at->condition + c * at->on[OUTER].nodes));
  TRY(number_own_points(n));
  if (n->share->ghosts) TRY(tell_ghosts(n));
  EACH_POINT(point, n->share) { number_entries(at, point, n->of_point[point->point]); }
  return WEFT_OK;
}

static weft_status connect(level *at) {
  const PetscInt length = (PetscInt)at->on[OUTER].length;
  PetscInt count = 0, *nodes = NULL, *unknowns = NULL;
  PetscLayout layout = NULL;
  TRY_PETSC(ISLocalToGlobalMappingCreate(PETSC_COMM_WORLD, 1, length, at->global, PETSC_COPY_VALUES, &at->map));
  TRY_PETSC(PetscMalloc2(length, &nodes, length, &unknowns));
  for (PetscInt i = 0; i < length; i++) {
    if (at->global[i] < 0) continue;
    nodes[count] = i;
    unknowns[count++] = at->global[i];
  }
  TRY_PETSC(PetscLayoutCreateFromSizes(PETSC_COMM_WORLD, at->owned, PETSC_DECIDE, 1, &layout));
  TRY_PETSC(PetscSFCreate(PETSC_COMM_WORLD, &at->outer));
  TRY_PETSC(PetscSFSetGraphLayout(at->outer, layout, count, nodes, PETSC_COPY_VALUES, unknowns));
  TRY_PETSC(PetscLayoutDestroy(&layout));
  TRY_PETSC(PetscFree2(nodes, unknowns));
  return WEFT_OK;
}

static weft_status create_piece(const weft_problem *problem, weft_mesh *mesh, level *at, level_piece *on) {
  on->mesh = mesh;
  TRY(weft_problem_create_piece(problem, mesh, at->depth, &on->problem));
  TRY(weft_problem_get_space(on->problem, &on->space));
  TRY(weft_space_get_sizes(on->space, NULL, &at->components, &on->nodes));
  on->length = at->components * on->nodes;
  return weft_space_get_mesh(on->space, NULL, NULL, &at->continuity);
}

weft_status level_number(weft_context *context, const mesh_share *share, const weft_problem *problem, int depth,
                         level *at) {
  numberer n = {share, at, NULL};
  *at = (level){context, depth, share->space_dimension, .A = NULL};
  for (int piece = 0; piece < PIECES; piece++)
    if (share->piece[piece]) TRY(create_piece(problem, share->piece[piece], at, &at->on[piece]));
  TRY(NEW(at->condition, at->on[OUTER].length));
  TRY(NEW(at->global, at->on[OUTER].length));
  if (at->on[OUTER].problem) TRY(weft_problem_get_fixed(at->on[OUTER].problem, at->condition));
  TRY(NEW(n.of_point, share->points));
  weft_status status = checkpoint();
  if (!status) status = number(&n);
  free(n.of_point);
  return status ? status : connect(at);
}
