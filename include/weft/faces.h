/* Integrals over faces that see the cells beside them, as discontinuous Galerkin methods need. The rules at the top of
 * weft.h hold here too.
 *
 * An interior face has a first and a second side, and a face of the boundary only the first. The normal n points out of
 * the first side. [u] is the first side's value less the second's and {u} is their mean; on the boundary both are u. */
#ifndef WEFT_FACES_H
#define WEFT_FACES_H

#include <weft/solve.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_faces weft_faces;

/* ---- Sides, from your own arrays ---- */

/* The basis of a side has all of a cell's nodes and directions, but its points and weights are those of one face. The
 * last reference coordinate is 0 on that face, and rises to 1 across the cell. */

/* The tables are those of weft_basis_create_tensor. `at_zero` is [2][nodes]: the values at 0, then the derivatives. */
WEFT_API weft_status weft_basis_create_tensor_side(weft_context *context, int dimension, int nodes, int points,
                                                   const double *values, const double *gradients, const double *weights,
                                                   const double *at_zero, weft_basis **basis);
/* The tables are those of weft_basis_create_dense. */
WEFT_API weft_status weft_basis_create_dense_side(weft_context *context, int dimension, int nodes, int points,
                                                  const double *values, const double *gradients, const double *weights,
                                                  weft_basis **basis);

/* The cells on one side of some faces, with an element for each face. The restrictions list a cell's nodes as turned so
 * that the face lies where the basis has it, and so that both sides have each point in one place. The geometry has a
 * side's basis too: its measure is then the face's, its normal points out of the cell, and its physical gradients are
 * the cell's. An operator may take fields from several such geometries, whose bases are all tensor or all dense. */
typedef struct {
  weft_restriction *restriction;
  weft_basis *basis;
  weft_geometry *geometry;
} weft_side;

/* A one-call operator on faces, which acts on each component alike. `second` is NULL on the boundary.
 *   penalty     (s {n.k n / h} [u], [v]) - ({n.k grad u}, [v]) - ([u], {n.k grad v}), where 1 / h is the slope of the
 *               last reference coordinate. The coefficient is s, then each side's k: scalars, or matrices [row][column]
 *   advection   (b.n u, [v]) with the u of the side that b comes from, which beyond the boundary is 0
 *   convection  (|b.n| (u - that u), v) on the side that b goes to
 *   mass        (c u, v), on the boundary
 * The forms "dirichlet", "inflow" and "load" are penalty, convection and mass on the boundary for given values of u,
 * without a gradient. They make right-hand sides: their x is [face][component][point]. */
WEFT_API weft_status weft_operator_create_face_form(const char *name, const weft_side *first, const weft_side *second,
                                                    const weft_coefficient *coefficient, weft_operator **op);

/* The inverse, to rounding, of a one-call mass operator or a sum of them, in which each unknown belongs to one cell. It
 * is one kernel on affine cells with a constant coefficient, and on any tensor cells with as many points as nodes.
 * Elsewhere it takes a fixed number of steps, each as costly as two masses. It follows weft_operator_update. */
WEFT_API weft_status weft_map_create_inverse_mass(weft_operator *mass, weft_map **map);

/* ---- Faces of a mesh ---- */

/* Cells and their corners are numbered as in a weft_cell_part. The corners go round the face, and are the same points,
 * or images across a seam, in both cells. A face of fewer than four has -1 for the others. */
typedef struct {
  int64_t cells[2];
  int corners[2][4];
} weft_face;

/* Lists the faces between two cells, seams included. Call it first for the count alone. A face of more cells, as where
 * a surface branches, is WEFT_ERROR_UNSUPPORTED. */
WEFT_API weft_status weft_mesh_get_faces(const weft_mesh *mesh, int64_t *count, weft_face *faces);

/* An L2 space on nodes of any family. With WEFT_LOBATTO, a value on a face depends only on the nodes there. */
WEFT_API weft_status weft_space_create_l2(weft_context *context, weft_mesh *mesh, int order, weft_family nodes,
                                          int components, weft_space **space);

/* The sides of an L2 or H1 space on a region of the boundary, or with NULL on all interior faces. Triangles take the
 * rule of simplices, and other faces that of tensor shapes. They and their operators keep the coordinates that the mesh
 * has now. */
WEFT_API weft_status weft_faces_create(weft_space *space, weft_region *boundary, weft_rules rules, weft_faces **faces);
/* A block has the faces that lie alike in cells of the same shapes. None is empty. */
WEFT_API weft_status weft_faces_get_sizes(const weft_faces *faces, int *blocks, int64_t *count);
/* Lends the sides of a block. On the boundary the second's members are NULL. */
WEFT_API weft_status weft_faces_get_block(const weft_faces *faces, int block, weft_side *first, weft_side *second);

/* The forms above, summed over the blocks. Formulas are evaluated during the call, on each side with its cell's group;
 * b is the first side's. */

/* Completes weft_domain_create_diffusion to the symmetric interior penalty method. k is as there. */
WEFT_API weft_status weft_faces_create_penalty(const weft_faces *faces, const weft_formula *k, double penalty,
                                               weft_operator **op);
/* -(u, b . grad v) on cells, and its upwind fluxes. Their sum is div(b u), and conserves the integral of u. */
WEFT_API weft_status weft_domain_create_advection(const weft_domain *domain, const weft_formula *b, weft_operator **op);
WEFT_API weft_status weft_faces_create_advection(const weft_faces *faces, const weft_formula *b, weft_operator **op);
/* Completes weft_domain_create_convection to the upwind b . grad u, which takes constants to 0 inside the mesh. */
WEFT_API weft_status weft_faces_create_convection(const weft_faces *faces, const weft_formula *b, weft_operator **op);
/* Your own function, with the fields of weft_domain_create_term. Gradients are those of the cell. A plus sign names the
 * second side's, as in "u, u+, n, dx, v, v+". It also has its own x+ and outward n+. */
WEFT_API weft_status weft_faces_create_term(const weft_faces *faces, weft_function *function, const char *fields,
                                            weft_operator **op);

/* These add to a right-hand side on the boundary: (f, v), the term by which the penalty imposes u = g, and that by
 * which advection or convection does so where b points inwards. */
WEFT_API weft_status weft_faces_add_load(const weft_faces *faces, const weft_formula *f, weft_span rhs);
WEFT_API weft_status weft_faces_add_dirichlet(const weft_faces *faces, const weft_formula *k, double penalty,
                                              const weft_formula *g, weft_span rhs);
WEFT_API weft_status weft_faces_add_inflow(const weft_faces *faces, const weft_formula *b, const weft_formula *g,
                                           weft_span rhs);

#ifdef __cplusplus
}
#endif

#endif
