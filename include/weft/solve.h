/* Vector calls, linear maps, and the solvers that take them. The rules at the top of weft.h hold here too. The calls on
 * a weft_solver that need no map are in weft/fem.h. */
#ifndef WEFT_SOLVE_H
#define WEFT_SOLVE_H

#include <weft/fem.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_map weft_map;
typedef struct weft_newton weft_newton;

/* ---- Vectors ---- */

/* The vectors of a call have one length, and are all WEFT_FLOAT64 or all WEFT_FLOAT32. The arithmetic is in double for
 * both. A result may be one of the inputs, but may not overlap one in part. */

/* y += a x */
WEFT_API weft_status weft_axpy(weft_context *context, double a, weft_span x, weft_span y);
/* y = a x + b y. With b = 0 it does not read y. */
WEFT_API weft_status weft_axpby(weft_context *context, double a, weft_span x, double b, weft_span y);
/* x *= a */
WEFT_API weft_status weft_scale(weft_context *context, double a, weft_span x);
/* z = x y and z = x / y, entry by entry. */
WEFT_API weft_status weft_multiply(weft_context *context, weft_span x, weft_span y, weft_span z);
WEFT_API weft_status weft_divide(weft_context *context, weft_span x, weft_span y, weft_span z);

typedef enum { WEFT_NORM_1, WEFT_NORM_2, WEFT_NORM_MAX } weft_norm_kind;

/* Like weft_dot it has the same bits at every thread count. Squares that leave the range of a double do no harm. */
WEFT_API weft_status weft_norm(weft_context *context, weft_norm_kind kind, weft_span x, double *result);

/* values[i] = x[indices[i]], and the reverse, in which one of a repeated index's values wins. The indices are
 * WEFT_INT32 or WEFT_INT64. These wait for the device, to refuse an index outside x before anything is written. */
WEFT_API weft_status weft_get_entries(weft_context *context, weft_span x, weft_span indices, weft_span values);
WEFT_API weft_status weft_set_entries(weft_context *context, weft_span x, weft_span indices, weft_span values);
/* `length` entries of a span from `first` on, such as one block of a system's vector. */
WEFT_API weft_status weft_subspan(weft_span whole, int64_t first, int64_t length, weft_span *part);

/* ---- Maps ---- */

/* A map takes x to y. It keeps what it is made of alive, and follows it when that changes. It has a transpose and a
 * diagonal where its comment says so and its parts have them; elsewhere asking for one is WEFT_ERROR_UNSUPPORTED. */

/* With its transpose and diagonal. Maps take WEFT_FLOAT64, so an operator of single precision is refused. */
WEFT_API weft_status weft_map_create_operator(weft_operator *op, weft_map **map);
/* A diagonal matrix, with both. The entries are copied. */
WEFT_API weft_status weft_map_create_diagonal(weft_context *context, weft_span entries, weft_map **map);

/* Callbacks get spans on the context's device, and work in the order of its stream. They may call Weft. A status other
 * than WEFT_OK ends the call that they serve, which returns it. */
typedef weft_status (*weft_apply_callback)(void *user, weft_span x, weft_span y);
typedef weft_status (*weft_vector_callback)(void *user, weft_span vector);

/* The caller's own map. Each callback overwrites its last span. Sums and solvers keep the map alive, so `user`
 * must last until `destroy` is called, which a failure does not do. All but `apply` may be NULL. */
WEFT_API weft_status weft_map_create_callback(weft_context *context, int64_t rows, int64_t columns,
                                              weft_apply_callback apply, weft_apply_callback transpose,
                                              weft_vector_callback diagonal, void (*destroy)(void *user), void *user,
                                              weft_map **map);

/* The sum of weights[i] terms[i], with both. NULL weights are 1. */
WEFT_API weft_status weft_map_create_sum(int count, const double *weights, weft_map *const *terms, weft_map **map);
/* Replaces a sum's weights, as for a new time step. */
WEFT_API weft_status weft_map_set_weights(weft_map *sum, int count, const double *weights);
/* factors[0] factors[1] ..., of which the last acts first, with its transpose. */
WEFT_API weft_status weft_map_create_product(int count, weft_map *const *factors, weft_map **map);
/* With both. */
WEFT_API weft_status weft_map_create_transpose(weft_map *of, weft_map **map);
/* A system of blocks[row][column], whose x and y are those of the blocks end to end. NULL is a block of zeros, but each
 * row and column needs another. It has both, if the diagonal runs through whole blocks. */
WEFT_API weft_status weft_map_create_block(int rows, int columns, weft_map *const *blocks, weft_map **map);
/* A square map in which the identity replaces the rows and columns of some unknowns, with both. `fixed` is WEFT_INT32
 * or WEFT_INT64, and is copied. Weft's own solver needs no such map: see weft_solver_fix. */
WEFT_API weft_status weft_map_create_constrained(weft_map *of, weft_span fixed, weft_map **map);

/* These two act as the identity on the solver's fixed unknowns, and on the others as if those were 0. They set the
 * solver up when it needs that, and may not serve that solver itself. */

/* The solver's preconditioner, such as one V-cycle. Those of Weft's own are linear, symmetric and positive definite,
 * except for the V-cycle of gmres. */
WEFT_API weft_status weft_map_create_preconditioner(weft_solver *solver, weft_map **map);
/* A whole solve, from a guess of 0, with its transpose. It is linear only to the solver's tolerance. */
WEFT_API weft_status weft_map_create_inverse(weft_solver *solver, weft_map **map);

/* The lengths of y and x. */
WEFT_API weft_status weft_map_get_sizes(const weft_map *map, int64_t *rows, int64_t *columns);
/* Compiles the operators' kernels and allocates now what an apply with these flags needs. */
WEFT_API weft_status weft_map_prepare(weft_map *map, int flags);
/* y = A x, with the flags WEFT_TRANSPOSE and WEFT_ADD. x and y do not overlap. */
WEFT_API weft_status weft_map_apply(weft_map *map, int flags, weft_span x, weft_span y);
/* The diagonal that a solver takes. For a form on a cell that is its own periodic neighbour, it is only near the true
 * one. */
WEFT_API weft_status weft_map_diagonal(weft_map *map, weft_span diagonal);

/* ---- Solvers on maps ---- */

/* weft_solver_create and weft_solver_add_level for any maps. Jacobi and multigrid need their diagonals. After a
 * callback's values have changed, call weft_solver_prepare. */
WEFT_API weft_status weft_solver_create_from_map(weft_map *map, weft_solver **solver);
WEFT_API weft_status weft_solver_add_map_level(weft_solver *solver, weft_map *map, weft_map *prolongation);
/* Takes the place of the option "preconditioner", until that is set again. For cg and minres the map is symmetric and
 * positive definite. It may vary between applies a little for cg, not at all for minres, and freely for gmres. */
WEFT_API weft_status weft_solver_set_preconditioner(weft_solver *solver, weft_map *preconditioner);
/* weft_solver_solve with the transposes of the map and of its levels, as an adjoint needs. It shares their set-up. With
 * a fixed mean, b need not add up to 0: the excess is removed as a multiple of the weights. */
WEFT_API weft_status weft_solver_solve_transpose(weft_solver *solver, weft_span b, weft_span x);
/* Fixes the unknowns that another solver has fixed now, in the part of x from `first` on, as for one block of a system.
 */
WEFT_API weft_status weft_solver_fix_like(weft_solver *solver, int64_t first, const weft_solver *other);

/* ---- Newton's method ---- */

/* Solves F(x) = b, with a line search. F is a map that need not be linear, since it is only applied. The solver is for
 * its Jacobian: it brings the method, the preconditioner and the fixed unknowns, but Newton chooses its tolerances. */
WEFT_API weft_status weft_newton_create(weft_map *residual, weft_solver *solver, weft_newton **newton);
/* Before each linear solve, calls `linearize` with the state x, which it must not change. The solver is then set up
 * again. With NULL, the default, Newton calls weft_operator_linearize on the derived Jacobians that the solver's map
 * is, or is a sum of. Coarse levels then stay as they are. */
WEFT_API weft_status weft_newton_set_linearize(weft_newton *newton, weft_vector_callback linearize, void *user);
/* A solve stops when the residual has fallen to `tolerance` times the first, and a step moves x by less than
 * `tolerance` times its variation. The defaults are 1e-8 and 50. */
WEFT_API weft_status weft_newton_set_limits(weft_newton *newton, double tolerance, int64_t max_steps);
/* Called after each step, with the relative residual. */
WEFT_API weft_status weft_newton_set_monitor(weft_newton *newton, weft_monitor monitor, void *user);
/* Starts from the guess in x, which has the fixed values. An empty b is 0. A step is shortened where F is not finite or
 * gives WEFT_ERROR_FUNCTION. Failure is WEFT_ERROR_CONVERGENCE, and x then holds the last iterate. If the residual
 * stalls far short of the tolerance although x has settled, the solve succeeds and the log gets a warning. */
WEFT_API weft_status weft_newton_solve(weft_newton *newton, weft_span b, weft_span x);
/* The latest solve's steps, the iterations of all its linear solves, its relative residual, and its last step over the
 * variation of x, which estimates the error before that step. */
WEFT_API weft_status weft_newton_get_result(const weft_newton *newton, int64_t *steps, int64_t *iterations,
                                            double *residual, double *change);

#ifdef __cplusplus
}
#endif

#endif
