/* A boundary value problem, from which Weft builds the operator, the right-hand side and the multigrid levels. The
 * rules at the top of weft.h hold here too.
 *
 * A problem builds each thing when it is first needed. A handle that it lends lasts until the problem next changes,
 * and longer if only its loads or Dirichlet values do. The space lasts as long as the problem.
 *
 * Moving the mesh is such a change, which the problem notices by itself. If you move the refined mesh of its space
 * instead, the coarser meshes of multigrid stay where they were. */
#ifndef WEFT_PROBLEM_H
#define WEFT_PROBLEM_H

#include <weft/solve.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_problem weft_problem;

/* ---- Stating a problem ---- */

/* A mesh in a plane z = constant is flattened. The mesh may be NULL if the problem only serves to make pieces. */
WEFT_API weft_status weft_problem_create(weft_context *context, weft_mesh *mesh, weft_problem **problem);
/* Takes an option of `weft solve` by its name. In names and choices, _ is the same as -.
 *   the space     physics (poisson, elasticity, maxwell, grad-div, or none for your own terms alone), order (default:
 *                 1), components, points, refine. These cannot change once the space exists.
 *   on cells      diffusion, convection, reaction, rhs, lambda, mu, young, poisson, exact
 *   on faces      dirichlet, neumann, robin, pressure
 *   the others    plane, solver, preconditioner, coarse, smoother, cycle-precision, tol, atol, max-iterations
 * Those on cells and faces take formulas, for a group or, with NULL, for all cells or the whole boundary. A formula
 * replaces that of the same key and group, and a NULL value removes all that the key has. The others take no group.
 * A key that starts with -- works as on the command line: a repeat adds to what was set, and messages have dashes. */
WEFT_API weft_status weft_problem_set(weft_problem *problem, const char *key, const char *group, const char *value);

/* What a term is, joined by |. With 0 it is linear in u, and takes gmres. Of a nonlinear one, WEFT_SYMMETRIC describes
 * the Jacobian, which is derived as by weft_operator_create_jacobian. */
enum { WEFT_SYMMETRIC = 1, WEFT_NONLINEAR = 2 };

/* Tries any operator on noise, and refuses one that is not what the flags say. */
WEFT_API weft_status weft_operator_check_linear(weft_operator *op, int flags);
/* Adds the term of weft_domain_create_term, on every multigrid level. It acts on a group of cells or faces or, with
 * NULL, on all cells or the whole boundary. A linear term that proves not to be what the flags say is refused. The
 * function's parameters may change between solves. A NULL function removes all such terms. */
WEFT_API weft_status weft_problem_add_term(weft_problem *problem, weft_region_kind kind, const char *group,
                                           weft_function *function, const char *fields, int flags);
/* Refuses what cannot be meant, such as an empty group or a body that is free to move, and logs a warning of what only
 * looks wrong. Building the operator does this too. */
WEFT_API weft_status weft_problem_check(weft_problem *problem);

/* ---- Solving it ---- */

/* On a GPU, starts to compile the kernels of a solve side by side, unless the cache has seen one of its kind. Call it
 * once the problem is stated. It only saves time, and leaves the problem's faults for later calls to report. */
WEFT_API weft_status weft_problem_compile_ahead(weft_problem *problem);
/* Lends the space, on the refined mesh: H(curl) for maxwell, H(div) for grad-div, and otherwise H1. Its vectors are
 * what the calls below take as u. */
WEFT_API weft_status weft_problem_get_space(weft_problem *problem, weft_space **space);
/* Puts the Dirichlet values into u, and solves from the guess in its other entries. With a nonlinear term it
 * takes Newton's method, and the other entries first follow any change of those values. */
WEFT_API weft_status weft_problem_solve(weft_problem *problem, weft_span u);
/* Reads a key, whose text lasts until the problem's next call.
 *   solver           the Krylov method that suits the terms: cg, minres or gmres
 *   zero_mean        1 if nothing holds the solution's mean, which a solve then makes 0; otherwise 0
 *   levels           the number of multigrid levels, or 1
 * The other keys build the solver, and a solve may change them:
 *   coarse           what solves the coarsest level in use: cholesky, cholmod, aggregation, iterative or none
 *   coarse_dofs      the unknowns of that level
 *   smoother         that of the finest level: jacobi, schwarz, blocks, hiptmair or none
 *   smoothing_steps  how many it takes before the coarser level, and again after it
 *   cycle_precision  single, double or none */
WEFT_API weft_status weft_problem_get_info(weft_problem *problem, const char *key, const char **value);

/* ---- Its results ---- */

/* The key is "energy" for u . A u, "l2_error" for the distance from `exact`, or one of these, which ignore u:
 *   volume
 *   mean_stiffness   the mean diagonal entry of the diffusion or elasticity, where that is a term by itself; else 0
 *   least_stiffness  about what that would be in the softest material, or for a reaction that holds better; else
 *                    infinite. A layer of it can hide an error from a residual, and yet not show in the diagonal. With
 *                    convection everywhere, these two are 0 and infinite. */
WEFT_API weft_status weft_problem_measure(weft_problem *problem, const char *key, weft_span u, double *value);
/* Sums A u - b into reactions[condition][component], for the Dirichlet conditions in the order in which they were
 * first set. `conditions` must be their number. An unknown counts for the last that fixes it. Only H1 has them. */
WEFT_API weft_status weft_problem_get_reactions(weft_problem *problem, weft_span u, int conditions, double *reactions);
/* weft_space_evaluate at points of `width` coordinates, which may be more than the mesh has. A gradient has only the
 * mesh's, which are 2 if it was flattened. Elasticity also gives stresses[point][6], as xx, yy, zz, xy, yz and xz. With
 * an empty u it only checks that the points are in the mesh. */
WEFT_API weft_status weft_problem_probe(weft_problem *problem, weft_span u, int64_t count, int width,
                                        const double *points, double *values, double *gradients, double *stresses);
/* Writes `displacement`, `von_mises` and `stress`, or else `u`, with `flux` if it is a scalar that diffuses, `curl` in
 * H(curl), and `divergence` in H(div). */
WEFT_API weft_status weft_problem_write_vtu(weft_problem *problem, weft_span u, const char *path);

/* ---- Its parts, for time steps and for other solvers ---- */

/* Lends all cells, with the problem's rules. */
WEFT_API weft_status weft_problem_get_domain(weft_problem *problem, weft_domain **domain);
/* Lends the sum of the terms, with no unknown fixed. With a nonlinear term it has no transpose or diagonal. */
WEFT_API weft_status weft_problem_get_operator(weft_problem *problem, weft_operator **op);
/* Lends the prepared solver, with its fixed unknowns and levels. It has the results of the latest solve. */
WEFT_API weft_status weft_problem_get_solver(weft_problem *problem, weft_solver **solver);
/* Lends the Newton's method of a problem with a nonlinear term. The solver above is then that of its Jacobian. */
WEFT_API weft_status weft_problem_get_newton(weft_problem *problem, weft_newton **newton);
/* Lends the right-hand side, on the device, until the problem next changes. It is only for reading. */
WEFT_API weft_status weft_problem_get_load(weft_problem *problem, weft_span *b);
/* Likewise the load of f = 1, which has the weights of a mean. */
WEFT_API weft_status weft_problem_get_weights(weft_problem *problem, weft_span *weights);
/* Puts the Dirichlet values into u, and leaves its other entries. */
WEFT_API weft_status weft_problem_impose(weft_problem *problem, weft_span u);
/* For each unknown, the last Dirichlet condition that fixes it, counted from 1, or else 0. */
WEFT_API weft_status weft_problem_get_fixed(weft_problem *problem, int *conditions);
/* Lends the formula of a Dirichlet condition, counted from 1. A `free` component evaluates to 0. */
WEFT_API weft_status weft_problem_get_condition(const weft_problem *problem, int condition,
                                                const weft_formula **formula);
/* Copies the problem to one piece of a distributed mesh, which is neither refined nor flattened, and whose groups may
 * be empty. Only weft_problem_check checks a piece. From `level` 1 on, it is that multigrid level, of a lower order. */
WEFT_API weft_status weft_problem_create_piece(const weft_problem *problem, weft_mesh *mesh, int level,
                                               weft_problem **piece);

#ifdef __cplusplus
}
#endif

#endif
