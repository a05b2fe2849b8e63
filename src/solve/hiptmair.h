// Hiptmair's smoother, in its additive form W + G V G'. G is the derivative that takes potentials to fields without a
// curl, or without a divergence. Only a mass holds those, so the inverse diagonal W is far too small for them, and V is
// that of the mass on the potentials.
#ifndef WEFT_SOLVE_HIPTMAIR_H
#define WEFT_SOLVE_HIPTMAIR_H

#include "level.h"
#include "matrix.h"
#include "softness.h"

// A space of the lowest order, as weft_create_auxiliary needs it.
typedef struct {
  weft_operator *derivative; // that leads to it
  const double *directions;  // of its unknowns, as [coordinate][unknown] on the host
} weft_complex_space;

// The level's own space, and then that of its potentials unless they are in H1.
typedef struct {
  int dimension, count;
  weft_complex_space spaces[2];
} weft_complex;

struct weft_hiptmair {
  weft_smoother smoother;
  weft_map *derivative;
  double *diagonal, *weights, *potential; // on the potentials
  double *is_free, *result;
  double *units;          // on the finest level: they turn unknowns into the field's own size, whatever the cell's
  weft_softness softness; // of the mass; the owner sets it on the finest level
  weft_complex complex;   // the owner sets it on the coarsest level
};

// Gives the level this smoother, which `work` holds. It counts the potentials on which the mass is `lacking`.
weft_status weft_hiptmair_create(weft_work *work, weft_level *level, weft_operator *derivative, weft_operator *mass,
                                 double *lacking);
// Sets the units from the unknowns' directions, which are as in a weft_complex_space and get used up.
weft_status weft_hiptmair_set_units(weft_work *work, const weft_level *level, int dimension, double *directions);
// Sets b to the residual of noise whose derivatives have as much energy as the rest. Plain noise is nearly all theirs.
weft_status weft_hiptmair_excite(const weft_work *work, const weft_level *level);
// Estimates the eigenvalue of the softest derivatives, once the level has its weights. If rounding hides them, that is
// an error. It uses up `spare`.
weft_status weft_hiptmair_find_stiffness(const weft_work *work, const weft_level *level, double *spare,
                                         double *stiffness);
// After that, about the least entry of the diagonal on the free potentials, or 0 if there are none.
weft_status weft_hiptmair_find_least(const weft_work *work, const weft_level *level, double *least);

// A cycle in the auxiliary spaces of Hiptmair and Xu, as one of inverses.h. `product` is the matrix's map.
weft_status weft_create_auxiliary(weft_work *work, const weft_matrix *a, weft_map *product, const weft_complex *complex,
                                  weft_map **inverse);
// Runs the kernels that only such a cycle needs.
weft_status weft_rehearse_auxiliary(weft_context *context, const weft_complex *complex);

#endif
