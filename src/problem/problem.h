// The problem object: a statement, and what has been built from it so far.
#ifndef WEFT_PROBLEM_PROBLEM_H
#define WEFT_PROBLEM_PROBLEM_H

#include "nonlinear.h"
#include "smoothers.h"

#include <weft/problem.h>

struct weft_problem {
  weft_object object;
  weft_context *context;
  weft_mesh *given, *mesh; // the latter flattened, and neither refined
  int64_t moves;           // of the given mesh, when it was last followed
  int64_t sound_moves;     // and when its cells were last found sound, or -1
  weft_statement statement;
  bool is_piece;
  int level; // of a piece
  bool mesh_checked, clauses_checked, supports_checked;
  weft_discretisation fine;

  // Each of these is built on demand, and its work holds all that belongs to it.
  struct {
    weft_work work;
    weft_terms ops;
  } terms;
  struct {
    weft_work work;
    weft_solver *solver;
    weft_solver *cycling; // has the levels: that solver, or the one of its stand-in
    weft_nonlinear nonlinear;
    weft_cycle_choice cycle;
    bool has_solved;
    uint64_t fixed_hash; // tells whether the Dirichlet conditions still fix the same unknowns
  } solving;
  struct {
    weft_work work;
    double *b, *weights;
    weft_fixed_set *fixed;
  } loads;
  char info[16];
};

static inline int64_t weft_problem_length(const weft_problem *problem) {
  return problem->fine.components * problem->fine.nodes;
}
static inline int weft_count_fixed_sets(const weft_problem *problem) {
  return weft_count_clauses(&problem->statement, WEFT_KEY_DIRICHLET) * problem->fine.components;
}

// Each builds the part that it names, and what that rests on, unless they are there.
weft_status weft_problem_need_space(weft_problem *problem);
weft_status weft_problem_need_operator(weft_problem *problem);
weft_status weft_problem_need_fixed(weft_problem *problem);
weft_status weft_problem_need_load(weft_problem *problem);
// The space, and checks that u is a vector of it.
weft_status weft_problem_need_vector(weft_problem *problem, weft_span u);
// A piece on another context.
weft_status weft_problem_create_copy(weft_context *context, const weft_problem *problem, weft_mesh *mesh,
                                     weft_problem **copy);
void weft_problem_drop_solver(weft_problem *problem);
// Drops what a change with this effect outdates.
void weft_problem_outdate(weft_problem *problem, weft_effect effect);

#endif
