// A level's matrices and vectors.
#include "level.h"

#include <stdlib.h>

weft_status level_create_matrix(level *at) {
  EACH_PIECE(piece, at) { TRY(weft_problem_get_operator(at->on[piece].problem, &at->on[piece].op)); }
  TRY(checkpoint());
  TRY_PETSC(MatCreateWeft(PETSC_COMM_WORLD, at->context, at->owned, at->owned, at->map, NULL, at->on[OUTER].op,
                          at->on[INNER].op, &at->A));
  return WEFT_OK;
}

// Each unknown is interpolated once: by its owner's inner piece if that has it, or else by its owner's outer piece.
static weft_status join_maps(space_map create, const level *from, const level *to, weft_operator *ops[PIECES], Mat *P) {
  const PetscInt length = (PetscInt)to->on[OUTER].length;
  PetscInt *rows = NULL;
  ISLocalToGlobalMapping map = NULL;
  EACH_PIECE(piece, to) { TRY(create(from->on[piece].space, to->on[piece].space, &ops[piece])); }
  TRY(checkpoint());
  TRY_PETSC(PetscMalloc1(length, &rows));
  for (PetscInt i = 0; i < length; i++) rows[i] = is_only_outer(to, i) ? to->global[i] : -1;
  TRY_PETSC(ISLocalToGlobalMappingCreate(PETSC_COMM_WORLD, 1, length, rows, PETSC_OWN_POINTER, &map));
  TRY_PETSC(
      MatCreateWeft(PETSC_COMM_WORLD, to->context, to->owned, from->owned, map, from->map, ops[OUTER], ops[INNER], P));
  TRY_PETSC(ISLocalToGlobalMappingDestroy(&map));
  return WEFT_OK;
}

weft_status level_create_map(space_map create, const level *from, const level *to, Mat *P) {
  weft_operator *ops[PIECES] = {NULL};
  const weft_status status = join_maps(create, from, to, ops, P);
  for (int piece = 0; piece < PIECES; piece++) weft_release(ops[piece]);
  return status;
}

weft_status level_assemble(const level *at, const piece_values *values, MPI_Op op, Vec v) {
  PetscScalar *array = NULL;
  TRY(checkpoint());
  TRY_PETSC(VecSet(v, 0));
  TRY_PETSC(VecGetArray(v, &array));
  TRY_PETSC(PetscMemcpy(array, values->on[INNER].data, (size_t)at->on[INNER].length * sizeof *array));
  TRY_PETSC(PetscSFReduceBegin(at->outer, MPIU_SCALAR, values->on[OUTER].data, array, op));
  TRY_PETSC(PetscSFReduceEnd(at->outer, MPIU_SCALAR, values->on[OUTER].data, array, op));
  TRY_PETSC(VecRestoreArray(v, &array));
  return WEFT_OK;
}

weft_status level_gather(const level *at, Vec v, const piece_values *values) {
  const PetscScalar *array = NULL;
  TRY_PETSC(VecGetArrayRead(v, &array));
  TRY_PETSC(PetscMemcpy(values->on[INNER].data, array, (size_t)at->on[INNER].length * sizeof *array));
  TRY_PETSC(PetscSFBcastBegin(at->outer, MPIU_SCALAR, array, values->on[OUTER].data, MPI_REPLACE));
  TRY_PETSC(PetscSFBcastEnd(at->outer, MPIU_SCALAR, array, values->on[OUTER].data, MPI_REPLACE));
  TRY_PETSC(VecRestoreArrayRead(v, &array));
  return WEFT_OK;
}

// Gives [coordinate][node], which the caller frees.
static weft_status list_nodes(const level *at, int piece, node_property property, double **list) {
  const level_piece *on = &at->on[piece];
  TRY(NEW(*list, at->dimension * on->nodes));
  return property == POSITIONS ? weft_space_get_nodes(on->space, NULL, NULL, NULL, *list)
                               : weft_space_get_directions(on->space, NULL, *list);
}

static weft_status tabulate(const level *at, node_property property, int index, piece_values *values, Vec *v) {
  TRY(values_zero(at, values));
  EACH_PIECE(piece, at) {
    const int64_t nodes = at->on[piece].nodes;
    double *list = NULL, *entries = values->on[piece].data;
    const weft_status status = property == COMPONENTS ? WEFT_OK : list_nodes(at, piece, property, &list);
    for (int64_t i = 0; i < at->on[piece].length && !status; i++)
      entries[i] = list ? list[index * nodes + i % nodes] : i / nodes == index;
    free(list);
    TRY(status);
  }
  TRY(checkpoint());
  TRY_PETSC(at->A ? MatCreateVecs(at->A, v, NULL) : VecCreateMPI(PETSC_COMM_WORLD, at->owned, PETSC_DETERMINE, v));
  return level_assemble(at, values, MPI_REPLACE, *v);
}

weft_status level_tabulate(const level *at, node_property property, int index, Vec *v) {
  piece_values values = {0};
  const weft_status status = tabulate(at, property, index, &values, v);
  values_clear(&values);
  return status;
}

weft_status level_find_path(const level *at, char *path, int size) {
  weft_operator *op = at->on[at->on[INNER].op ? INNER : OUTER].op;
  const char *own = "";
  if (op) TRY(weft_operator_get_info(op, "path", &own));
  (void)snprintf(path, (size_t)size, "%s", own);
  TRY(checkpoint());
  MPI_Bcast(path, size, MPI_CHAR, (int)count_over_ranks(op ? this_rank() : rank_count(), MPI_MIN), MPI_COMM_WORLD);
  return WEFT_OK;
}

void level_clear(level *at) {
  (void)MatDestroy(&at->A);
  (void)PetscSFDestroy(&at->outer);
  (void)ISLocalToGlobalMappingDestroy(&at->map);
  for (int piece = 0; piece < PIECES; piece++) weft_release(at->on[piece].problem);
  free(at->condition);
  free(at->global);
}

weft_status values_zero(const level *at, piece_values *values) {
  values_clear(values);
  for (int piece = 0; piece < PIECES; piece++) {
    double *zeros = NULL;
    TRY(NEW(zeros, at->on[piece].length));
    values->on[piece] = (weft_span){zeros, at->on[piece].length, WEFT_FLOAT64, WEFT_MEMORY_HOST};
  }
  return WEFT_OK;
}

void values_clear(piece_values *values) {
  for (int piece = 0; piece < PIECES; piece++) free(values->on[piece].data);
  *values = (piece_values){0};
}

// One component of the formula stands for all.
static weft_status evaluate_condition(const level *at, int64_t entry, const double *positions, double values[3]) {
  const level_piece *on = &at->on[OUTER];
  const weft_formula *formula = NULL;
  double position[3] = {0};
  int given = 0;
  for (int d = 0; d < at->dimension; d++) position[d] = positions[d * on->nodes + entry % on->nodes];
  TRY(weft_problem_get_condition(on->problem, at->condition[entry], &formula));
  TRY(weft_formula_get_components(formula, &given));
  TRY(weft_formula_evaluate(formula, position, values));
  if (given == 1) values[1] = values[2] = values[0];
  return WEFT_OK;
}

// The piece cannot impose them itself: a node may lie on a fixed face that only another rank has.
static weft_status evaluate_conditions(const level *at, double **positions, double **directions, double *u) {
  const level_piece *on = &at->on[OUTER];
  TRY(list_nodes(at, OUTER, POSITIONS, positions));
  if (at->continuity != WEFT_H1) TRY(list_nodes(at, OUTER, DIRECTIONS, directions));
  for (int64_t i = 0; i < on->length; i++) {
    double values[3] = {0};
    if (!at->condition[i]) continue;
    TRY(evaluate_condition(at, i, *positions, values));
    u[i] = *directions ? 0 : values[i / on->nodes];
    for (int d = 0; *directions && d < at->dimension; d++) u[i] += values[d] * (*directions)[d * on->nodes + i];
  }
  return WEFT_OK;
}

weft_status set_dirichlet_values(const level *at, const piece_values *u) {
  if (!at->fixed || !at->on[OUTER].space) return WEFT_OK;
  double *positions = NULL, *directions = NULL;
  const weft_status status = evaluate_conditions(at, &positions, &directions, u->on[OUTER].data);
  free(positions);
  free(directions);
  return blame("dirichlet", status);
}
