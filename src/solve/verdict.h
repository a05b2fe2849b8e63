// Decides, from a few norms, when a Krylov solve may stop and how far its answer can be trusted. It holds no vector and
// calls no other part of the library, so that weft-petsc judges PETSc's solvers by the same rules.
//
// A solve is made of passes. Each starts from the true residual, and pauses whenever its recurrence reaches `target`:
//
//   verdict = weft_verdict_begin(...);
//   do {
//     do iterate until |r| <= verdict.target; while (!weft_verdict_ends_pass(&verdict, gauge of the recurrence));
//   } while (weft_verdict_review(&verdict, gauge of b - A x) == WEFT_REFINE);
#ifndef WEFT_SOLVE_VERDICT_H
#define WEFT_SOLVE_VERDICT_H

#include <stdbool.h>

typedef struct {
  double relative, absolute, relative_to_b;
} weft_tolerances;

// All norms are Euclidean and over the free unknowns, and D is the operator's diagonal.
typedef struct {
  double load;          // |b|
  double cold_residual; // |b - A x| with x = 0 at the free unknowns
  double guess_terms;   // |D x| of the guess: the size of the terms that cancel in its residual
  double fixed_size;    // |x| if each free unknown had the mean magnitude of the fixed ones; 0 if those are not in x
  double unknowns;
  double weight_sum, diagonal_sum; // of 1 / D and of D
  double level_stiffness;          // 1 . A 1 / 1 . 1 for the component that is held least, or 0 if its level is free
  double mean_stiffness, least_stiffness; // as a problem measures them, or for vector elements that of the potentials
  double least_potential;  // for vector elements, about the least entry of the potentials' diagonal; otherwise 0
  bool stalls_at_rounding; // the recurrence does, as with a null space, so that a deep solve needs several passes
} weft_scales;

typedef struct {
  double residual; // |r|
  double scaled;   // |r / D|
  double weighted; // |r / sqrt(D)|
  double size;     // |x|
  double spread;   // |x - mean|, with a mean for each component
  double change;   // |x - the x of the gauge before|
  double energy;   // x . A x with the fixed unknowns; only where r is the true residual
} weft_gauge;

typedef struct {
  double residual, scaled_residual, true_residual, rounding_error;
} weft_accuracy;

enum { WEFT_VERDICT_BYTES = 256 };

typedef enum { WEFT_SETTLED, WEFT_REFINE, WEFT_SINGULAR } weft_ruling;

typedef struct {
  double target;
  weft_accuracy accuracy;
  char message[WEFT_VERDICT_BYTES]; // why the solve fails or, if it does not, a warning or nothing

  weft_scales scales;
  weft_gauge guess, start, latest; // of the solve, of this pass, and of its latest pause
  double tolerance, absolute;
  double hidden_weight; // turns a residual into the error of a mode that the iteration may not have found yet
  double needed;        // the residual that the caller asked for
  int passes;           // that have been reviewed
  bool cut_short;
  double moved, moved_before; // by this pass, and by the one before
} weft_verdict;

weft_verdict weft_verdict_begin(weft_tolerances tolerances, weft_scales scales, weft_gauge guess);
// If the pass must go on, this lowers the target.
bool weft_verdict_ends_pass(weft_verdict *verdict, weft_gauge now);
weft_ruling weft_verdict_review(weft_verdict *verdict, weft_gauge truth);
// Whether x is 0 but for what rounding leaves of the fixed values, as is the latest correction, of this norm.
bool weft_verdict_is_cancelled(weft_scales scales, weft_gauge truth, double correction);
// Takes the true residual of a first pass that was cut off, since the recurrence may be far from it.
void weft_verdict_note_truth(weft_verdict *verdict, weft_gauge truth);
// Whether the answer stands although the iterations ran out before the end of a pass.
bool weft_verdict_survives_cut_off(weft_verdict *verdict, long long iterations);

// For a problem with nothing fixed, from the sum of b and that of its magnitudes. `message` is as a verdict's.
bool weft_verdict_allows_imbalance(double sum, double magnitudes, char message[WEFT_VERDICT_BYTES]);

#endif
