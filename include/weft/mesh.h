/* Meshes, and finite element spaces on them. The rules at the top of weft.h hold here too.
 *
 * A mesh lives on the host and only its nodes can change. A region is a part of it, held as blocks of elements, one
 * block for each shape. A space gives each block the restriction, basis and geometry that operators are made from, so
 * that an operator on a region is the sum of one operator for each block. One thread at a time uses a mesh and what is
 * made from it. */
#ifndef WEFT_MESH_H
#define WEFT_MESH_H

#include <weft.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_mesh weft_mesh;
typedef struct weft_region weft_region;
typedef struct weft_space weft_space;

/* ---- Meshes ---- */

/* Reads Gmsh 2.2 or 4.1, MFEM, VTU or legacy VTK, judged by content. The elements of the highest dimension are the
 * cells, which Weft reorders. A broken file is WEFT_ERROR_FILE, as is one with flat, tangled or overlapping cells.
 * Mirrored cells are allowed. */
WEFT_API weft_status weft_mesh_read(const char *path, weft_mesh **mesh);
/* WEFT_ALLOW_TANGLED accepts tangled cells, unless those of which a third or more is inside out hold over 1% of the
 * mesh. They count with |det J|, so results near them are less accurate. */
enum { WEFT_ALLOW_TANGLED = 1 };
WEFT_API weft_status weft_mesh_read_with(const char *path, int flags, weft_mesh **mesh);
/* The number of tangled cells that were accepted, and the file's tag for one of them or else -1. Either may be NULL. */
WEFT_API weft_status weft_mesh_get_tangled(const weft_mesh *mesh, int64_t *count, int64_t *tag);
/* Halves every edge. The refined mesh has the same curved geometry, groups and periodicity. */
WEFT_API weft_status weft_mesh_refine(weft_mesh *mesh, weft_mesh **refined);
/* Refuses, before any work, so many refinements that the cells or the nodes of an order would pass a limit. */
WEFT_API weft_status weft_mesh_check_limits(const weft_mesh *mesh, int refinements, int order);
/* Makes a surface in a plane z = constant two-dimensional, as plane elasticity needs; call it before refining. Any
 * other mesh comes back as it is, with one more reference. Formulas and VTU files still see the plane's z. */
WEFT_API weft_status weft_mesh_flatten(weft_mesh *mesh, weft_mesh **flat);
/* The z of a mesh that was flattened, or refined from one. For any other it is 0. */
WEFT_API weft_status weft_mesh_get_height(const weft_mesh *mesh, double *z);

/* `order` is that of the geometry. A mesh in the plane z = 0 has a space dimension of 2, and one on the x axis of 1. */
WEFT_API weft_status weft_mesh_get_sizes(const weft_mesh *mesh, int *dimension, int *space_dimension, int *order,
                                         int64_t *cells, int64_t *vertices, int *groups);
/* The box around the geometry's nodes. Coordinates past the space dimension are 0. */
WEFT_API weft_status weft_mesh_get_bounds(const weft_mesh *mesh, double lower[3], double upper[3]);
/* The lowest ratio of the least det J to the greatest within one cell, which is 1 where all cells are affine, and the
 * file's tag for that cell or its ancestor. */
WEFT_API weft_status weft_mesh_get_worst_jacobian(const weft_mesh *mesh, double *ratio, int64_t *tag);
/* Groups are Gmsh's physical groups or MFEM's attributes, indexed from 0, cells first. The name is "" where the file
 * gives none, and lasts as long as the mesh. It is the file's own bytes: escape it before showing it. */
WEFT_API weft_status weft_mesh_get_group(const weft_mesh *mesh, int index, int *dimension, int64_t *number,
                                         const char **name, int64_t *elements);

/* A seam is a pair of faces that periodicity joins. They share their nodes, and are no boundary. A seam is `turned` if
 * its faces differ by more than a translation; the components of a vector are still joined as they are. Counts and
 * lists of vertices are those of the mesh cut open at its seams. */
WEFT_API weft_status weft_mesh_get_seams(const weft_mesh *mesh, int64_t *count, int64_t *turned);

/* Cells that share a vertex are one body. Bodies are numbered from 0 in the order of their first cells, whose tags are
 * listed, and refinement keeps those numbers. Call it first for the count alone. */
WEFT_API weft_status weft_mesh_get_bodies(const weft_mesh *mesh, int64_t *count, int64_t *tags);
/* Finds one place where cells touch or overlap without sharing nodes there, and gives their bodies, the lower first.
 * They are the same where a body meets itself, as at a slit, and both -1 if there is no such place. A gap counts from a
 * millionth of the shortest edge of the cells beside it. `position` may be NULL. */
WEFT_API weft_status weft_mesh_find_contact(const weft_mesh *mesh, int64_t bodies[2], double position[3]);

/* ---- Meshes as arrays ---- */

/* Cells of one shape. Nodes are in the order of weft_shape_nodes, and so are corners, as the nodes of order 1. */
typedef struct {
  weft_shape shape;
  int64_t count;
  const int64_t *vertices;   /* [cell][corner]: any numbers, equal where cells meet */
  const double *coordinates; /* [cell][node][coordinate] */
} weft_cell_list;

/* A cell, or one of its faces, edges or corners. Cells are counted through the shapes, in the order of weft_shape. */
typedef struct {
  int64_t cell;
  unsigned corners; /* bit c is set if the part has the cell's corner c */
} weft_cell_part;

/* A group. It may be empty, as on one piece of a distributed mesh. List a shared part under one of its cells only. */
typedef struct {
  int dimension;
  int64_t number;
  const char *name; /* or NULL */
  int64_t count;
  const weft_cell_part *parts;
} weft_part_list;

typedef struct {
  int space_dimension;
  int order;          /* of the geometry */
  weft_family family; /* of its nodes: WEFT_UNIFORM or WEFT_LOBATTO */
  int blocks;
  const weft_cell_list *block; /* in the order of weft_shape */
  int groups;
  const weft_part_list *group;    /* in falling dimension */
  const weft_part_list *boundary; /* its count and parts; NULL for the faces that belong to one cell only */
} weft_mesh_arrays;

/* Copies the arrays, and keeps the order of the cells. Unlike a file's, they are trusted to be sound and to conform. */
WEFT_API weft_status weft_mesh_create(const weft_mesh_arrays *arrays, weft_mesh **mesh);
/* Elements of one of VTK's cell types, such as 10 for tetrahedra, with their points in VTK's order. */
typedef struct {
  int type;
  int points; /* of each */
  int64_t count;
  const int64_t *indices; /* [element][point], from 0 */
  int64_t group;          /* the number of the group that they are in, or -1 */
  const char *name;       /* of that group, or NULL */
} weft_vtk_list;

/* Makes a mesh as from a file, with the same checks and the flags of weft_mesh_read_with. The coordinates are
 * [point][3]. Lists may come in any order, and an element may be in several, once for each of its groups. */
WEFT_API weft_status weft_mesh_create_from_vtk(int64_t points, const double *coordinates, int count,
                                               const weft_vtk_list *lists, int flags, weft_mesh **mesh);
/* The cells of one shape, as in a weft_cell_list, with vertices numbered from 0. Call it first for the count alone. */
WEFT_API weft_status weft_mesh_get_cells(const weft_mesh *mesh, weft_shape shape, weft_family *family, int64_t *count,
                                         int64_t *vertices, double *coordinates);
/* The parts in the group at an index, or with -1 those of the whole boundary. */
WEFT_API weft_status weft_mesh_get_parts(const weft_mesh *mesh, int group, int64_t *count, weft_cell_part *parts);

/* Moves the nodes of the cells of one shape, given as weft_mesh_get_cells gives them. Cells must still meet, and are
 * trusted to be sound; weft_mesh_get_worst_jacobian tells. Regions, spaces and transfers stay valid, except for a
 * region of the boundary whose cells are mirrored. A geometry keeps the coordinates that it was made with. */
WEFT_API weft_status weft_mesh_set_coordinates(weft_mesh *mesh, weft_shape shape, const double *coordinates);
/* A count that rises whenever the mesh moves, so that what was made from it can follow. */
WEFT_API weft_status weft_mesh_get_moves(const weft_mesh *mesh, int64_t *moves);

/* ---- Regions ---- */

typedef enum {
  WEFT_CELLS,
  WEFT_BOUNDARY /* faces of cells; a group may also be of inner faces, of edges or of points */
} weft_region_kind;

/* `group` is a name or a number, and the error for an unknown one lists those that exist. NULL means all cells, or the
 * whole boundary: the faces that belong to one cell only. */
WEFT_API weft_status weft_region_create(weft_mesh *mesh, weft_region_kind kind, const char *group,
                                        weft_region **region);
/* No block is empty, so the boundary of a closed surface has none. */
WEFT_API weft_status weft_region_get_sizes(const weft_region *region, int *blocks, int64_t *elements);
/* A point counts as a segment of length 1, with one node and one quadrature point. */
WEFT_API weft_status weft_region_get_block(const weft_region *region, int block, weft_shape *shape, int64_t *elements);
/* For each element of a block, the place of its cell among all the mesh's cells of that cell's shape. */
WEFT_API weft_status weft_region_get_cells(const weft_region *region, int block, int64_t *cells);

/* ---- Spaces ---- */

typedef enum {
  WEFT_H1,         /* continuous, on WEFT_LOBATTO nodes, from order 1 */
  WEFT_L2,         /* discontinuous, on WEFT_GAUSS nodes, from order 0 */
  WEFT_HCURL,      /* Nedelec vectors of the first kind, from order 1: tangentially continuous, WEFT_COVARIANT */
  WEFT_HDIV,       /* Raviart-Thomas vectors, from order 1: normally continuous, WEFT_CONTRAVARIANT */
  WEFT_L2_INTEGRAL /* WEFT_L2 under the map WEFT_INTEGRAL, which holds the divergences of WEFT_HDIV one order up */
} weft_continuity;

/* A vector of the space is [component][node], so it has components * nodes entries. The last three kinds have
 * one component, and no elements on segments or pyramids. Each of their nodes is one unknown. */
WEFT_API weft_status weft_space_create(weft_context *context, weft_mesh *mesh, weft_continuity continuity, int order,
                                       int components, weft_space **space);
WEFT_API weft_status weft_space_get_sizes(const weft_space *space, int *order, int *components, int64_t *nodes);
/* A vector of zeros for the space, as from weft_allocate on its context. */
WEFT_API weft_status weft_space_allocate(const weft_space *space, weft_span *vector);
/* Lends what the space was made from. */
WEFT_API weft_status weft_space_get_mesh(const weft_space *space, weft_context **context, weft_mesh **mesh,
                                         weft_continuity *continuity);
/* Creates what operators on one block need, at weft_shape_quadrature(shape, WEFT_GAUSS, points).
 * The geometry serves every space on the mesh and context. An L2 space has blocks of cells only. On the boundary
 * the Jacobian gives the outward normal, as dx/dr_0 x dx/dr_1 in 3D, (dy/dr, -dx/dr) in 2D and dx/dr in 1D.
 * There the basis of WEFT_HCURL gives the tangential part, and that of WEFT_HDIV is a scalar: the outward normal part.
 */
WEFT_API weft_status weft_space_create_block(weft_space *space, const weft_region *region, int block, int points,
                                             weft_restriction **restriction, weft_basis **basis,
                                             weft_geometry **geometry);
/* Lists the nodes in a region, each once and in rising order, and their positions as [coordinate][count]. A NULL region
 * is the whole mesh. Call it first for the count alone. A node on a face such as x = 1 has that coordinate exactly. */
WEFT_API weft_status weft_space_get_nodes(const weft_space *space, const weft_region *region, int64_t *count,
                                          int64_t *nodes, double *positions);
/* The interpolant of f is f(position) . direction at each node. This gives the directions of the nodes that
 * weft_space_get_nodes lists, as [coordinate][count]. In a space of scalars each is one number, det J or 1. */
WEFT_API weft_status weft_space_get_directions(const weft_space *space, const weft_region *region, double *directions);
/* The body of each node, as weft_mesh_get_bodies numbers them. */
WEFT_API weft_status weft_space_get_bodies(const weft_space *space, int64_t *bodies);
/* The nodes of an H1, H(curl) or H(div) space that lie inside a part, and so on none of its lower parts, are `count`
 * from `first` on. Meshes that weft_mesh_create made with the same vertex numbers list those of a common face or edge
 * in one order. */
WEFT_API weft_status weft_space_get_part(const weft_space *space, weft_cell_part part, int64_t *first, int *count);
/* The operator that interpolates a vector of `from` at the nodes of `to`; multigrid restricts with its transpose. The
 * spaces have the same context and components, and the mesh of `to` is that of `from` or was refined from it once.
 * From L2 to H1, a node gets the mean of the values that the cells of `from` have there. Each of the other kinds
 * goes only to its own. */
WEFT_API weft_status weft_space_create_transfer(weft_space *from, weft_space *to, weft_operator **op);
/* The exact derivative, for spaces of one mesh and order; that of WEFT_L2_INTEGRAL is one less. It holds no geometry.
 *   gradient    WEFT_H1 to WEFT_HCURL
 *   curl        WEFT_HCURL to WEFT_HDIV. In 2D, WEFT_HCURL to WEFT_L2_INTEGRAL, and WEFT_H1 to WEFT_HDIV, which
 *               gives (du/dy, -du/dx)
 *   divergence  WEFT_HDIV to WEFT_L2_INTEGRAL */
WEFT_API weft_status weft_space_create_derivative(weft_space *from, weft_space *to, weft_operator **op);
/* Interpolates the gradient of u, an H1 or L2 vector of `from`, in the L2 space `to` on the same mesh. Derivative d of
 * component c is its component d * components + c, for each dimension d of space. It runs on the host, being meant for
 * output. */
WEFT_API weft_status weft_space_interpolate_gradient(const weft_space *from, weft_span u, const weft_space *to,
                                                     weft_span gradient);

/* ---- Output ---- */

typedef struct {
  const char *name;
  const weft_space *space;
  weft_span values;
} weft_named_field;

/* Writes the mesh and fields on it as VTK's Lagrange cells, of an order that holds them all exactly, except where a
 * Piola map varies within a cell. A field of two components gets a third of zeros, so that viewers take it for a
 * vector. After a failure an ordinary file is as it was. Symbolic links are followed, and devices, pipes and open
 * descriptors such as /dev/stdout are written directly. */
WEFT_API weft_status weft_mesh_write_vtu(const weft_mesh *mesh, const char *path, int count,
                                         const weft_named_field *fields);

#ifdef __cplusplus
}
#endif

#endif
