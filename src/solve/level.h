// A map with the weights and vectors that smoothing on it takes.
#ifndef WEFT_SOLVE_LEVEL_H
#define WEFT_SOLVE_LEVEL_H

#include "krylov.h"

typedef struct {
  double lowest, highest;
} weft_interval;

// Chebyshev steps before the coarser level, and again after it, which damp from this share of the highest eigenvalue.
typedef struct {
  int steps;
  double from;
} weft_smoothing;

typedef struct weft_single_level weft_single_level;
typedef struct weft_smoother weft_smoother;
typedef struct weft_hiptmair weft_hiptmair;

typedef struct {
  weft_map *map;
  weft_map *prolongation; // to the level above
  int64_t n;
  double *weights; // the inverse diagonal, and 0 for fixed unknowns
  double *b, *x, *previous, *product;
  weft_interval spectrum;    // of the smoother times the map, after the shift
  double shift;              // a multiple of the diagonal, which makes an indefinite map definite
  weft_krylov krylov;        // where one smooths or solves
  weft_smoother *offered;    // what a definite cycle takes in place of the weights, or NULL
  weft_smoother *smoother;   // the same, while it does
  weft_hiptmair *hiptmair;   // what is offered in H(curl) and H(div), where constants are nothing special
  weft_single_level *single; // its copy in single precision, or NULL
} weft_level;

// Two vectors whose entries are multiplied. The scales are 0 just for the fixed unknowns.
typedef struct {
  const void *scales, *values;
} weft_answer;

// A symmetric and positive definite stand-in for a level's inverse. A kind of smoother is a struct that starts with
// this.
struct weft_smoother {
  const char *name;
  weft_smoothing smoothing, light; // what suits it if not the usual, and what may do while a solve converges fast
  // Once the level has its weights. It may use up the level's vectors.
  weft_status (*prepare)(weft_work *work, const weft_level *level);
  weft_status (*prepare_single)(weft_work *work, const weft_level *level); // after that; NULL if it needs nothing
  // Comes with the weights and a residual, and replaces them. All four are of floats if `single`.
  weft_status (*answer)(const weft_work *work, const weft_level *level, bool single, weft_answer *answer);
};

// These use up the level's vectors.

typedef enum {
  WEFT_DEFINITE_DIAGONAL, // anything else is an error
  WEFT_ANY_DIAGONAL,      // entries that are small or 0 are replaced by what their rows suggest
  WEFT_ANY_MAP            // it need not even have one
} weft_diagonal_need;

// Sets the weights. Unknowns are fixed where b has more than rounding if `marked`, and else where the weights are 0.
weft_status weft_level_weigh(const weft_work *work, const weft_level *level, weft_diagonal_need need, bool marked);
// Estimates the spectrum of a symmetric map from within, by at most `steps` Lanczos steps. With `shifts`, one that
// reaches below 0 is moved up by twice as much. With `singular` it leaves out the constants.
weft_status weft_level_find_spectrum(const weft_work *work, weft_level *level, int steps, bool shifts, bool singular);

#endif
