// The parts of the solver. All calls are collective.
#ifndef WEFT_PLUGINS_PETSC_PRECONDITIONER_H
#define WEFT_PLUGINS_PETSC_PRECONDITIONER_H

#include "krylov.h"

// ---- stand_ins.c ----

// The problem with the magnitudes of its reaction and Robin terms, which makes an indefinite one definite.
weft_status state_stand_in(const solve_options *o, weft_problem *problem);

// The space whose derivatives lie in a level's. A potential is fixed where the level is.
typedef struct {
  level at;
  Mat derivative;
} potentials;

// Clear them after a failure too.
weft_status potentials_create(const krylov *solver, const level *of, potentials *made);
// The diagonal of what the stand-in makes of their derivatives, without the terms that would only cancel.
weft_status potentials_find_diagonal(const krylov *solver, const potentials *of, Vec diagonal);
// Whether the reaction is 0 at any point. The diagonal shows only potentials that lie wholly in such a gap.
weft_status potentials_find_gaps(const potentials *of, bool *has_gaps);
void potentials_clear(potentials *made);

// ---- scales.c ----

// Fills v with noise of mean 0 and variance 1, from a seeded source.
weft_status fill_with_noise(Vec v);
// Makes the diagonal, which must be positive. For other kinds of operator, half the norm of a row may take its place.
weft_status find_sizes(Mat A, operator_kind kind, Vec *sizes);
// Sets the mean and the least stiffness, over all ranks.
weft_status find_softness(const level *at, weft_scales *scales);
weft_status find_scales(krylov *solver, const level *fine);

// ---- cycle.c ----

weft_status set_preconditioner(const krylov *solver, const level *fine, int *levels);
weft_status set_chebyshev(Mat A, KSP smoother);
// The sparse type on a Weft matrix's device. PETSc cannot multiply two matrices on different devices.
weft_status find_sparse_type(Mat shell, MatType *type);
// For a preconditioner of a definite matrix that has its prefix, and is or may become GAMG. The user's options win.
weft_status guard_gamg_estimate(PC pc);

// ---- hiptmair.c ----

weft_status set_hiptmair(const krylov *solver, const level *at, KSP smoother);
// How firmly the level holds a field without a curl or divergence. It refuses one that does not.
weft_status find_potential_scales(const krylov *solver, const level *at, weft_scales *scales);

// ---- subspaces.c ----

// B = P' A P
weft_status project_matrix(Mat A, Mat P, Mat *B);
// Makes `pc` a shell that corrects in each subspace of A in turn, and then backwards.
weft_status set_subspaces(PC pc, const char *name);
// It takes over `P`, which is NULL for the whole space, and lends a solver that has no operator yet.
weft_status add_subspace(PC pc, Mat P, KSP *solver);

// ---- blocks.c and auxiliary.c: both take a preconditioner whose matrix is the level's, assembled ----

// Moves a preconditioner of the given type, with its options, to a copy of the matrix that has a block for each node,
// and knows the rigid-body modes.
weft_status set_blocks(const level *at, const char *type, PC pc);
// The auxiliary spaces of Hiptmair and Xu, for vector elements of order 1.
weft_status set_auxiliary_spaces(const krylov *solver, const level *at, PC pc);

#endif
