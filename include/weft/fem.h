/* From a mesh to a solution: formulas, the usual forms, and a solver. The rules at the top of weft.h hold here too. */
#ifndef WEFT_FEM_H
#define WEFT_FEM_H

#include <weft/mesh.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_formula weft_formula;
typedef struct weft_domain weft_domain;
typedef struct weft_solver weft_solver;

/* x . y, with the same bits on every run and at every thread count. Both may be WEFT_FLOAT32; the sum is in double. */
WEFT_API weft_status weft_dot(weft_context *context, weft_span x, weft_span y, double *result);

/* Evaluates u at points[point][coordinate], into values[point][component] and gradients[point][component][coordinate].
 * Mind that weft_space_get_nodes, and the gradients of fields, have the coordinate first.
 * Where cells meet, it gives their mean. A point that is off the mesh by no more than rounding, or than the error of
 * the geometry, counts as the nearest one on it. `cells` gets the number that hold each point. If it is NULL a point
 * outside is an error; otherwise that point gets NaN. It runs on the host, and each call sorts the cells: pass many
 * points. An H(curl) or H(div) space gives a component for each coordinate. */
WEFT_API weft_status weft_space_evaluate(const weft_space *space, weft_span u, int64_t count, const double *points,
                                         double *values, double *gradients, int *cells);

/* ---- Formulas ---- */

/* Parses a function of x, y and z such as "1 + sin(pi * x) ^ 2", whose components are separated by commas. Where a
 * vector is wanted, one component stands for all. A value that is not finite is an error that gives its point. In
 * integrals over the boundary, nx, ny and nz are the outward unit normal. */
WEFT_API weft_status weft_formula_create(const char *text, weft_formula **formula);
/* On the cells of a mesh's group, `text` replaces the formula and the groups set before. */
WEFT_API weft_status weft_formula_set_group(weft_formula *formula, const char *group, const char *text);
WEFT_API weft_status weft_formula_get_components(const weft_formula *formula, int *components);
/* Gives every component at one point, on the host and without regard to groups. */
WEFT_API weft_status weft_formula_evaluate(const weft_formula *formula, const double position[3], double *values);
/* Sets u to the formula at the nodes of a region, and leaves its other entries. A NULL region is the whole mesh, which
 * is the only one that a formula with groups takes. In H(curl) and H(div) the formula is a vector of space. */
WEFT_API weft_status weft_space_interpolate(const weft_space *space, const weft_region *region,
                                            const weft_formula *formula, weft_span u);

/* ---- Forms ---- */

/* The `points` of weft_shape_quadrature, by shape. */
typedef struct {
  int tensor;  /* segments, quadrilaterals and hexahedra */
  int simplex; /* triangles and tetrahedra */
  int prism;   /* and any shape that a later release adds */
} weft_rules;

/* The rules of the command's --points for a space of an order. With 0 points, tensor shapes get order + 2. The others
 * never get fewer than order + 1. */
WEFT_API weft_status weft_rules_choose(int order, int points, weft_rules *rules);

/* A domain holds what integrals need: the blocks of a space on a region, with Gauss rules. A NULL region is all cells.
 * Formulas are evaluated at the points, on the device, and only cells take formulas with groups. On faces, a function
 * of H(curl) is its tangential part, and one of H(div) is the scalar u . n, for the outward normal. */
WEFT_API weft_status weft_domain_create(weft_space *space, weft_region *region, weft_rules rules, weft_domain **domain);
/* The same with Gauss-Lobatto rules, which only tensor shapes have. With order + 1 points an H1 mass is diagonal. */
WEFT_API weft_status weft_domain_create_lobatto(weft_space *space, weft_region *region, int points,
                                                weft_domain **domain);
WEFT_API weft_status weft_domain_get_sizes(const weft_domain *domain, int *blocks, int64_t *elements);
/* Lends the parts of a block, to build other operators from. */
WEFT_API weft_status weft_domain_get_block(const weft_domain *domain, int block, weft_restriction **restriction,
                                           weft_basis **basis, weft_geometry **geometry);

/* After weft_mesh_set_coordinates, moves the blocks' geometry. The operators of the calls below then follow, with their
 * formulas at the new points, and so do solvers on them. If the mesh has not moved, it does nothing. Until then
 * those calls are refused, and so is this one while such an operator has values from weft_operator_update. An operator
 * between two domains follows that of the trial space. */
WEFT_API weft_status weft_domain_update(weft_domain *domain);

/* The sum of w |det J|: a volume, an area or a length. */
WEFT_API weft_status weft_domain_measure(const weft_domain *domain, double *measure);
/* Adds (f, v) to b. */
WEFT_API weft_status weft_domain_add_load(const weft_domain *domain, const weft_formula *f, weft_span b);
/* The L2 norm of u - f. On faces a u of H(curl) has no normal part, so give an f without one. */
WEFT_API weft_status weft_domain_distance(const weft_domain *domain, weft_span u, const weft_formula *f, double *norm);

typedef enum {
  WEFT_LAME,              /* the moduli are lambda and mu */
  WEFT_YOUNG_POISSON,     /* they are Young's modulus and Poisson's ratio */
  WEFT_LAME_PLANE_STRESS, /* on a plane mesh the first two mean plane strain, and these a sheet of unit thickness */
  WEFT_YOUNG_POISSON_PLANE_STRESS
} weft_moduli;

typedef struct {
  weft_moduli moduli;
  const weft_formula *first, *second; /* neither is NULL */
} weft_material;

/* The one-call operators of weft.h, summed over the blocks, of which there must be at least one. Coefficients are
 * scalars, evaluated during the call, and NULL is 1. weft_operator_update takes its values block after block. In
 * H(curl) and H(div), a mass may also have a matrix, as diffusion may. */
WEFT_API weft_status weft_domain_create_mass(const weft_domain *domain, const weft_formula *c, weft_operator **op);
/* k may also be a matrix, given by its diagonal or row by row. */
WEFT_API weft_status weft_domain_create_diffusion(const weft_domain *domain, const weft_formula *k, weft_operator **op);
/* b is a vector, and not NULL. */
WEFT_API weft_status weft_domain_create_convection(const weft_domain *domain, const weft_formula *b,
                                                   weft_operator **op);
WEFT_API weft_status weft_domain_create_elasticity(const weft_domain *domain, const weft_material *material,
                                                   weft_operator **op);
/* The domains differ only in their spaces. */
WEFT_API weft_status weft_domain_create_gradient(const weft_domain *trial, const weft_domain *test,
                                                 const weft_formula *c, weft_operator **op);
WEFT_API weft_status weft_domain_create_divergence(const weft_domain *trial, const weft_domain *test,
                                                   const weft_formula *c, weft_operator **op);
/* Any form of weft_operator_create_form, such as "curl_curl", or "mass" between two spaces. Only a form with two
 * coefficients, such as "maxwell", takes b, and needs it. Each may be a matrix wherever the form allows one. */
WEFT_API weft_status weft_domain_create_form(const weft_domain *trial, const weft_domain *test, const char *name,
                                             const weft_formula *a, const weft_formula *b, weft_operator **op);
/* Your own function as an operator. `fields` lists its inputs and outputs, each in order, as in "grad u, dx, grad v":
 *   u, grad u  the operator's input, and its gradient in physical space, which on faces is the tangential one
 *   x, n, dx   the position, the outward unit normal of the boundary, and w |det J|
 *   v, grad v  outputs: the factors of the test function and of its gradient. The function multiplies them by dx.
 * In place of the gradients, H(curl) has curl u and curl v, and H(div) has div u and div v. */
WEFT_API weft_status weft_domain_create_term(const weft_domain *domain, weft_function *function, const char *fields,
                                             weft_operator **op);

/* The same with u from `trial` and v from `test`, and with up to 8 known functions, such as a coefficient or the last
 * time step. One named "k" gives the inputs "k" and "grad k". Their spaces are any on the mesh, and their values are
 * copied. */
WEFT_API weft_status weft_domain_create_coupled_term(const weft_domain *trial, const weft_domain *test,
                                                     weft_function *function, const char *fields, int count,
                                                     const weft_named_field *known, weft_operator **op);
/* Replaces the values of a known function, in such an operator or in each term of a sum that has it. Solvers follow, as
 * after weft_operator_update. */
WEFT_API weft_status weft_operator_set_known(weft_operator *op, const char *name, weft_span values);

/* These give values at the nodes of an L2 space on the same mesh: the flux -k grad u of a scalar, the stress of a
 * displacement as xx, yy, zz, xy, yz and xz, and its one von Mises stress. A NULL k is 1. */
WEFT_API weft_status weft_space_flux(const weft_space *space, weft_span u, const weft_formula *k,
                                     const weft_space *flux_space, weft_span flux);
WEFT_API weft_status weft_space_stress(const weft_space *space, weft_span u, const weft_material *material,
                                       const weft_space *stress_space, weft_span stress);
WEFT_API weft_status weft_space_von_mises(const weft_space *space, weft_span u, const weft_material *material,
                                          const weft_space *stress_space, weft_span stress);

/* ---- Solvers ---- */

/* A Krylov method on the device, for an operator of `context`. The default, conjugate gradients, needs one that is
 * symmetric, and positive definite once the fixed unknowns are left out. The first solve sets up the preconditioner,
 * and later solves reuse it. */
WEFT_API weft_status weft_solver_create(weft_context *context, weft_operator *op, weft_solver **solver);
/* Fixes unknowns, besides those fixed before: they keep the values that x brings to a solve. */
WEFT_API weft_status weft_solver_fix(weft_solver *solver, int64_t count, const int64_t *unknowns);
/* Fixes every component at the nodes of a region. */
WEFT_API weft_status weft_solver_fix_region(weft_solver *solver, const weft_space *space, const weft_region *region);
/* For an operator that takes constants to 0, with nothing fixed: asks for the solution with weights . x = 0. The
 * entries of b must add up to 0; a solve refuses more than 1% of their magnitudes, and removes less as a multiple of
 * the weights, with a warning from 0.01%. The load vector of f = 1 gives the usual mean. */
WEFT_API weft_status weft_solver_fix_mean(weft_solver *solver, weft_span weights);
/* Adds a multigrid level below the last: the same form on a coarser space, and the operator that interpolates from that
 * space to the one above, such as weft_space_create_transfer gives. Its fixed unknowns follow from those above. */
WEFT_API weft_status weft_solver_add_level(weft_solver *solver, weft_operator *op, weft_operator *prolongation);
/* The first value of each is its default.
 *   method          cg; minres, for a symmetric operator that may be indefinite; or gmres, for any
 *   preconditioner  multigrid, which is jacobi without levels; jacobi; or none
 *   coarse          how cg solves the coarsest level: auto, direct, aggregation or iterative. Direct and aggregation
 *                   also serve without levels
 *   restart         the most directions that gmres keeps, up to 1000: as many as 512 MiB has vectors, at least 63
 *   components      1, or what weft_solver_fix_region found: the equal blocks in x that each have a mean of their own
 */
WEFT_API weft_status weft_solver_set_option(weft_solver *solver, const char *key, const char *value);
/* A solve stops when its residual has fallen to `tolerance` times the first, and its scaled residual to `tolerance`.
 * From a guess so good that rounding forbids the former, it stops at rounding level. The defaults are 1e-8 and 10000.
 */
WEFT_API weft_status weft_solver_set_limits(weft_solver *solver, double tolerance, int64_t max_iterations);
/* Two more ways to stop, which are off at their default of 0. A residual whose norm is under `absolute` ends a solve
 * whatever else holds. `relative_to_b` is a tolerance like that above, but measured against the residual of a solve
 * from nothing, so that a good guess saves iterations. */
WEFT_API weft_status weft_solver_set_tolerances(weft_solver *solver, double relative_to_b, double absolute);
/* Called whenever the host looks at a solve's progress, which on a GPU is not after every iteration. NULL, the default,
 * is no monitor. */
typedef void (*weft_monitor)(void *user, int64_t iterations, double residual);
WEFT_API weft_status weft_solver_set_monitor(weft_solver *solver, weft_monitor monitor, void *user);
/* Sets up the preconditioner now, and the scales by which a solve is judged. A solve repeats that after
 * weft_operator_update. After any other change of an operator's values, such as its point data, you must. */
WEFT_API weft_status weft_solver_prepare(weft_solver *solver);
/* Solves A x = b from the guess in x. Running out of iterations, and an operator that proves singular or indefinite or
 * gives NaN, are WEFT_ERROR_CONVERGENCE; x then holds the last iterate. If rounding leaves the answer far short of the
 * tolerance, the solve succeeds and the log gets a warning. */
WEFT_API weft_status weft_solver_solve(weft_solver *solver, weft_span b, weft_span x);
/* The latest solve's iterations, and its relative residual. */
WEFT_API weft_status weft_solver_get_result(const weft_solver *solver, int64_t *iterations, double *residual);
/* More of the latest solve. The scaled residual is |r / diagonal| over the solution's variation |x - mean|. The true
 * residual is |b - A x| over that of a solve from nothing, or NaN if it was never taken. The rounding error estimates
 * how much of the variation is uncertain; it is 0 if the true residual left no doubt. Any pointer may be NULL. */
WEFT_API weft_status weft_solver_get_accuracy(const weft_solver *solver, double *scaled_residual, double *true_residual,
                                              double *rounding_error);

#ifdef __cplusplus
}
#endif

#endif
