// A problem at one order on a distributed mesh.
//
// PETSc's vectors hold the free unknowns. On each rank those of the inner piece come first, in its own order, so that
// its operator runs on them in place. A piece's own vectors are [component][node].
#ifndef WEFT_PLUGINS_PETSC_LEVEL_H
#define WEFT_PLUGINS_PETSC_LEVEL_H

#include "share.h"

// The problem on one piece of the mesh, which lends the rest. All is 0 where the rank lacks the piece.
typedef struct {
  weft_problem *problem;
  weft_mesh *mesh;
  weft_space *space;
  weft_operator *op;
  int64_t nodes, length;
} level_piece;

typedef struct {
  weft_context *context;
  int depth, dimension; // the latter is that of space
  int components;
  weft_continuity continuity;
  level_piece on[PIECES];
  int *condition;   // for each outer entry, 1 + the last Dirichlet condition on it, or 0
  PetscInt *global; // for each outer entry, its unknown, or -1 if it is fixed
  PetscInt first, owned;
  int64_t unknowns, fixed, ghosts; // the first two on all ranks together
  ISLocalToGlobalMapping map;
  PetscSF outer; // joins the free outer entries to their unknowns
  Mat A;
} level;

// A vector for each piece, on the host.
typedef struct {
  weft_span on[PIECES];
} piece_values;

#define EACH_PIECE(piece, at)                                                                                          \
  for (int piece = (at)->on[INNER].space ? INNER : OUTER; piece < PIECES && (at)->on[piece].space; piece++)

// Whether the rank owns the unknown of an outer entry, and the inner piece lacks it.
static inline bool is_only_outer(const level *at, int64_t entry) {
  return at->global[entry] >= at->first + at->on[INNER].length && at->global[entry] < at->first + at->owned;
}

// These are collective. `depth` counts the levels of multigrid from 0. Clear a level after a failure too.
weft_status level_number(weft_context *context, const mesh_share *share, const weft_problem *problem, int depth,
                         level *at);
weft_status level_create_matrix(level *at);
// The matrix of weft_space_create_transfer or weft_space_create_derivative.
typedef weft_status (*space_map)(weft_space *from, weft_space *to, weft_operator **op);
weft_status level_create_map(space_map create, const level *from, const level *to, Mat *P);
// Makes v of the pieces' values at the free nodes. Those of one node are joined by MPI_SUM or MPI_REPLACE.
weft_status level_assemble(const level *at, const piece_values *values, MPI_Op op, Vec v);
// Leaves the values of fixed nodes as they are.
weft_status level_gather(const level *at, Vec v, const piece_values *values);
// Makes a vector with one coordinate of each unknown's position, or of its direction, or with 1 in one component.
typedef enum { POSITIONS, DIRECTIONS, COMPONENTS } node_property;
weft_status level_tabulate(const level *at, node_property property, int index, Vec *v);
// The path of the first rank that has cells.
weft_status level_find_path(const level *at, char *path, int size);
void level_clear(level *at);

// Sets all values to 0, and allocates them if they are not yet.
weft_status values_zero(const level *at, piece_values *values);
void values_clear(piece_values *values);
weft_status set_dirichlet_values(const level *at, const piece_values *u);

// Collective. Writes a file for each piece, and one that lists them.
weft_status write_pieces(const solve_options *o, const level *at, const piece_values *u);

// Collective. Fills in the result's probes.
weft_status take_probes(const solve_options *o, const mesh_share *share, const level *at, const piece_values *u,
                        solve_result *result);

#endif
