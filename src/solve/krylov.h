// Krylov methods, which can pause at a residual and go on to a lower one. They know maps and vectors, and nothing else.
#ifndef WEFT_SOLVE_KRYLOV_H
#define WEFT_SOLVE_KRYLOV_H

#include "kernels/algebra/krylov.h"
#include "map.h"

enum { WEFT_MOST_RESTART = 1000, WEFT_SEEN_SCALARS = 12 };

typedef struct weft_method weft_method;

// Unknowns of one kind: a component, or a block of a system. Norms take `unit` times x, and the residual over it.
typedef struct {
  int64_t first, n;
  double unit;
} weft_stretch;

// The owner sets these, and lends what they point to. The vectors may change between solves.
typedef struct {
  const weft_method *method;
  weft_map *map;
  weft_map *preconditioner; // or NULL, for the weights with `jacobi` and for none without
  bool jacobi;
  bool masks;            // the preconditioner's result must still be zeroed at the fixed unknowns
  const double *weights; // the inverse diagonal, with 0 for fixed unknowns; NULL if nothing needs them
  int restart;           // the most directions that GMRES keeps
  int block_count;       // of a system whose units differ, or 0. Conjugate gradients take none
  const weft_stretch *blocks;
  int64_t max_iterations;
  double *residual, *x, *p, *q; // p and q are scratch
  weft_monitor monitor;
  void *user;
} weft_krylov_setting;

// Starts as zeros.
typedef struct {
  weft_krylov_setting is;
  double seen[WEFT_SEEN_SCALARS]; // the first scalars, when the host last looked

  weft_work work;
  int64_t n, steps; // queued since the start, or since the method dropped its directions
  double owed;      // the multiple of p that x still lacks
  double *scalars;
  double **vectors; // the method's own
} weft_krylov;

struct weft_method {
  const char *key, *name;
  const char *breakdown; // its cause
  bool grows;            // it allocates its vectors itself, when it needs them
  // How many scalars and vectors it may need. The former are at least WEFT_SEEN_SCALARS.
  void (*count)(const weft_krylov_setting *is, int64_t *scalars, int *vectors);
  weft_status (*measure)(weft_krylov *krylov); // takes the first residual's squares
  weft_status (*iterate)(weft_krylov *krylov); // one or more steps, ending with a look
  weft_status (*pause)(weft_krylov *krylov);   // brings x up to date, or is NULL
};

extern const weft_method weft_cg, weft_minres, weft_gmres;

// Takes a setting, and compiles every kernel whether or not a solve needs to iterate.
weft_status weft_krylov_prepare(weft_krylov *krylov, weft_krylov_setting setting);
void weft_krylov_clear(weft_krylov *krylov);
// Starts from the residual, and aims at the larger of `target` and `tolerance` times that. Starting `again` keeps the
// count of iterations and the first residual.
weft_status weft_krylov_start(weft_krylov *krylov, bool again, double tolerance, double target);
// Takes one iteration, or a batch of them, and tells the monitor.
weft_status weft_krylov_advance(weft_krylov *krylov);
// Iterates until there is an outcome.
weft_status weft_krylov_finish(weft_krylov *krylov);
// Takes back the outcome, and aims at a new residual.
weft_status weft_krylov_resume(weft_krylov *krylov, double target);
double weft_krylov_relative_residual(const weft_krylov *krylov);

static inline int weft_krylov_outcome(const weft_krylov *krylov) { return (int)krylov->seen[WEFT_KRYLOV_OUTCOME]; }

// For the methods.
weft_status weft_krylov_apply(const weft_krylov *krylov, const double *x, double *y);
weft_status weft_krylov_precondition(const weft_krylov *krylov, const double *r, double *z);
// Sets one of the scalars to x . y.
weft_status weft_krylov_dot(const weft_krylov *krylov, const double *x, const double *y, int scalar);
// Zeroes v at the fixed unknowns, and sets two scalars as the kernel weft_krylov_measure does.
weft_status weft_krylov_squares(const weft_krylov *krylov, bool weighted, double *v, int scalar);
// Waits for the device, and updates `seen`.
weft_status weft_krylov_look(weft_krylov *krylov);
// Counts a step, judges it, and looks.
weft_status weft_krylov_end_step(weft_krylov *krylov);

#endif
