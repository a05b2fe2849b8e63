// The parts of `weft bench`: a mesh with two test vectors, and the cases that are timed on it.
#ifndef WEFT_CLI_BENCH_H
#define WEFT_CLI_BENCH_H

#include "command.h"
#include "report.h"

// The box's elements, numbered for a scalar space.
typedef struct {
  weft_shape shape;
  int side, geometry_order;
  int64_t elements;
  int nodes, corners; // the second are those of the geometry, of which a curved cell has more
  int32_t *offsets, *corner_offsets;
  int64_t vertices;
  double *coordinates; // [coordinate][vertex]
} bench_box;

enum { MAX_BENCH_BLOCKS = 3 };

typedef struct {
  int order, dimension, space_dimension;
  int64_t nodes;
  double *u, *v;
  bench_box box;      // unless there is a file
  weft_mesh *file;    // or NULL
  weft_region *cells; // of the file
  weft_continuity continuity;
  int blocks;
  int64_t elements;
} bench_mesh;

// The unit cube in side^3 moved hexahedra, each of which may be split into six tetrahedra. The mesh starts zeroed, and
// stays if it is that box already.
weft_status bench_mesh_use_box(weft_shape shape, int side, bool curved, int order, bench_mesh *mesh);
// The side of a box for the bake-off problems, or with `physics` for a problem of that many components.
int bench_default_side(bool on_gpu, int order, int physics);
weft_status bench_mesh_from_file(weft_context *context, weft_mesh *file, int order, bench_mesh *mesh);
// The same with the nodes of the problems that have faces, and vectors that jump there.
weft_status bench_mesh_of_cells(weft_context *context, weft_mesh *file, int order, bench_mesh *mesh);
// The same with the unknowns of H(curl) or H(div), which interpolate two waves.
weft_status bench_mesh_of_vectors(weft_context *context, weft_mesh *file, int order, weft_continuity continuity,
                                  bench_mesh *mesh);
// The box as the library's mesh.
weft_status bench_box_mesh(const bench_box *box, weft_mesh **mesh);
void bench_mesh_clear(bench_mesh *mesh);

// A vector's component c is c + 1 times u or v. The physics have waves of their own, of which the state is a small one.
typedef enum { BENCH_U, BENCH_V, BENCH_STATE } bench_vector;
double bench_entry(const bench_mesh *mesh, bool physics, bench_vector vector, int64_t node, int c);

typedef enum {
  MASS,
  DIFFUSION,
  USER_DIFFUSION,
  GRADIENT,
  USER_GRADIENT,
  ELASTICITY,
  HYPERELASTIC,
  FLOW,
  DERIVED_JACOBIAN,
  MAXWELL,
  GRAD_DIV,
  INTERIOR_PENALTY,
  ADVECTION,
  RESTRICTION,
  INTERPOLATION,
  BASIS_GRADIENT
} bench_kind;

typedef struct {
  const char *name;
  bench_kind kind;
  int components; // of the trial space
  weft_family rule;
  int flags;
} bench_problem;

typedef struct {
  weft_context *context;
  const bench_mesh *mesh;
  const bench_problem *problem;
  const char *geometry;
  const char *preconditioner; // NULL unless whole iterations of CG are timed
  bool interleaved, single;
} bench_case;

static inline bool is_physics(const bench_problem *problem) {
  return problem->kind >= ELASTICITY && problem->kind <= DERIVED_JACOBIAN;
}

static inline bool has_vector_elements(const bench_problem *problem) {
  return problem->kind == MAXWELL || problem->kind == GRAD_DIV;
}

static inline bool has_faces(const bench_problem *problem) {
  return problem->kind == INTERIOR_PENALTY || problem->kind == ADVECTION;
}

// Its own code stores them, whatever --geometry says.
static inline bool has_own_factors(const bench_problem *problem) {
  return problem->kind == USER_DIFFUSION || (problem->kind >= USER_GRADIENT && problem->kind <= FLOW);
}

// What operators on one block are made from. The caller releases all three, after a failure too.
typedef struct {
  weft_restriction *restriction;
  weft_basis *basis;
  weft_geometry *geometry;
} bench_parts;

weft_status bench_parts_create(const bench_case *bench, int block, int components, bool with_geometry,
                               bench_parts *parts);
void bench_parts_clear(bench_parts *parts);
// Puts a vector on the device, in the case's precision unless it is v, which only the checksum reads.
weft_status bench_vector_create(const bench_case *bench, bench_vector which, int components, weft_span *vector);

typedef weft_status (*bench_step)(void *data);
typedef struct {
  double setup, first_apply, step;
} bench_seconds;

// Starts the line of a case with the keys that all cases have.
weft_status bench_report_begin(const bench_case *bench, report_style style, report *out);
// Ends the line of an operator with the seconds that it took.
void bench_report_end(report *out, bench_seconds seconds);
// Times the set-up, and the step that follows it.
weft_status bench_start(weft_context *context, bench_step set_up, bench_step step, void *data, bench_seconds *seconds);
// The median time of a step, after warming up.
weft_status bench_time(weft_context *context, bench_step step, void *data, double *seconds);

weft_status bench_operator(const bench_case *bench, report_style style);
// The gradient as the kernels of examples/gradient_kernels.h.
weft_status bench_gradient_kernels(const bench_case *bench, report_style style);
weft_status bench_kernel(const bench_case *bench, report_style style);
// Diffusion as a user would write it, on the geometry of the box.
weft_status create_user_diffusion(const bench_case *bench, const bench_parts *parts, weft_operator **op);
// Also gives the term of the cells, which the caller releases after a failure too.
weft_status create_faces_problem(const bench_case *bench, weft_operator **cells, weft_operator **op);
weft_status create_physics(const bench_case *bench, const bench_parts *parts, weft_operator **op);
weft_status create_derived_jacobian(const bench_case *bench, const bench_parts *parts, weft_operator **op);
weft_status bench_create_empty_operator(weft_context *context, const char *name, const char *source,
                                        weft_pointwise compiled, bool single, weft_operator **op);
// Gives a user's set-up the Jacobian and the weight, and runs it into new point data.
weft_status bench_store_factors(const bench_case *bench, const bench_parts *parts, weft_operator *setup, int components,
                                weft_point_data **factors);

#endif
