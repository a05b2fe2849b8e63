// PETSc's solver for a level. What is set here are defaults, which PETSc's options override.
#ifndef WEFT_PLUGINS_PETSC_KRYLOV_H
#define WEFT_PLUGINS_PETSC_KRYLOV_H

#include "level.h"

#include "solve/verdict.h"
#include <petscksp.h>

// What the methods cg, minres and gmres take.
typedef enum { DEFINITE, INDEFINITE, UNSYMMETRIC, KINDS } operator_kind;

typedef struct {
  const solve_options *options;
  weft_problem *problem;
  const mesh_share *share;
  operator_kind kind;
  bool singular; // constants are in the null space
  // Collective. Gives the true residual of x, and its energy with the fixed values.
  weft_status (*review)(void *user, Vec x, Vec residual, double *energy);
  void *user;
  double fixed_size; // as in weft_scales

  KSP ksp;
  // The scales by which a solve is judged.
  Vec sizes;          // the diagonal, or what stands in for it
  Vec units;          // of vector elements: they turn unknowns into sizes of the field
  int means;          // one for each component, or none for vector elements
  Vec constants[3];   // of norm 1, unless the component is fixed throughout
  weft_scales scales; // those that tell how firmly the softest modes are held
} krylov;

// The kind that a method is meant for, or KINDS for any other name.
operator_kind find_method(const char *name);
weft_status check_solver_options(const solve_options *o);

// Both are collective. They fill in the result's levels, and its iterations and accuracy.
weft_status krylov_prepare(krylov *solver, const level *fine, solve_result *result);
// `load` is the norm of b without the share of the Dirichlet values.
weft_status krylov_solve(const krylov *solver, Vec b, double load, Vec x, solve_result *result);
void krylov_clear(krylov *solver);

#endif
