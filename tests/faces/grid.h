// Meshes of a sheared cube in every shape, whose vertices are numbered and whose cells are turned or mirrored at
// random.
#ifndef WEFT_TESTS_FACES_GRID_H
#define WEFT_TESTS_FACES_GRID_H

#include "tests/mesh/support.h"

#include <weft/faces.h>

typedef struct {
  const char *name;
  int dimension;
  weft_shape shapes[2]; // into which the columns of cubes are cut in turn
} grid_kind;

enum { GRID_KINDS = 10 };
extern const grid_kind grid_kinds[GRID_KINDS];

typedef struct {
  weft_shape shape;
  int corners;
  int at[8][3]; // in halves of a cube's side
} grid_cell;

typedef struct {
  int dimension, side, count;
  grid_cell *cells; // in the mesh's order
  weft_mesh *mesh;
} grid;

// These last until drop_all.
void *keep(void *handle);
void *scratch(int64_t count, size_t size);
const weft_formula *formula(const char *text);
void drop_all(void);

// From -1 to 1.
double random_real(void);
double *random_vector(int64_t length);

grid make_grid(const grid_kind *kind, int side, bool curved);
// Where a corner of a straight grid lies.
void grid_position(const grid *g, const int at[3], double x[3]);
// A word on the command line picks one kind. Otherwise a context that compiles takes only the kinds that are `quick`.
bool wants_kind(weft_context *context, const grid_kind *kind, bool quick);
extern const char *picked_kind;

typedef struct {
  weft_context *context;
  weft_space *space;
  weft_domain *cells;
  weft_faces *interior, *boundary;
  int dimension;
  int64_t length;
} discretisation;

discretisation discretise(weft_context *context, weft_mesh *mesh, int order, weft_family nodes, int components,
                          int points);
typedef enum { PENALTY, ADVECTION, CONVECTION } method;
weft_operator *face_operator(const weft_faces *faces, method which, const char *coefficient, double penalty);
// On cells and on all faces.
weft_operator *whole_operator(const discretisation *on, method which, const char *coefficient, double penalty);
double *applied(weft_operator *op, int flags, const double *x);
double *interpolated(const discretisation *on, const char *text);
double inner(int64_t length, const double *x, const double *y);

#endif
