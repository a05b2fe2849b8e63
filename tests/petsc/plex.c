// Operators on a program's own DMPlex, against the matrices that PETSc's finite elements assemble there.
#include "tests/petsc/compare.h"

#include <petscdmplex.h>
#include <petscds.h>
#include <petscsnes.h>

typedef struct {
  const char *name, *options;
  weft_shape shape;
  int order, components;
} test_case;

enum { POINTS = 4, FIELD = 1 };

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)
#define JACOBIAN(name)                                                                                                 \
  static void name(PetscInt dim, PetscInt Nf, PetscInt NfAux, const PetscInt uOff[], const PetscInt uOff_x[],          \
                   const PetscScalar u[], const PetscScalar u_t[], const PetscScalar u_x[], const PetscInt aOff[],     \
                   const PetscInt aOff_x[], const PetscScalar a[], const PetscScalar a_t[], const PetscScalar a_x[],   \
                   PetscReal t, PetscReal shift, const PetscReal x[], PetscInt Nk, const PetscScalar k[],              \
                   PetscScalar g[])

static const double lame[] = {2, 3};

JACOBIAN(diffusion) {
  for (PetscInt d = 0; d < dim; d++) g[d * dim + d] = 1;
}

JACOBIAN(elasticity) {
  for (PetscInt c = 0; c < dim; c++)
    for (PetscInt d = 0; d < dim; d++) {
      g[((c * dim + d) * dim + c) * dim + d] += lame[0];
      g[((c * dim + c) * dim + d) * dim + d] += lame[1];
      g[((c * dim + d) * dim + d) * dim + c] += lame[1];
    }
}
// NOLINTEND(misc-unused-parameters)
#pragma GCC diagnostic pop

// Cells go to ranks at random, so that most points are shared. Some vertices are "fixed", and some cells "odd".
static DM create_mesh(const char *overlap) {
  DM dm = NULL;
  Vec coordinates = NULL;
  PetscSection section = NULL;
  PetscScalar *x = NULL;
  PetscInt first = 0, end = 0, length = 0, width = 0, offset = 0;
  MUST(PetscOptionsInsertString(NULL, "-petscpartitioner_type shell -petscpartitioner_shell_random"));
  MUST(PetscOptionsSetValue(NULL, "-dm_distribute_overlap", overlap));
  MUST(DMPlexCreate(PETSC_COMM_WORLD, &dm));
  MUST(DMSetFromOptions(dm));
  MUST(DMCreateLabel(dm, "fixed"));
  MUST(DMCreateLabel(dm, "odd"));
  MUST(DMPlexGetHeightStratum(dm, 0, &first, &end));
  for (PetscInt cell = first; cell < end; cell++) MUST(DMSetLabelValue(dm, "odd", cell, cell % 2));
  MUST(DMGetCoordinateDim(dm, &width));
  MUST(DMGetCoordinateSection(dm, &section));
  MUST(DMGetCoordinatesLocal(dm, &coordinates));
  MUST(VecGetLocalSize(coordinates, &length));
  MUST(VecGetArray(coordinates, &x));
  MUST(DMPlexGetDepthStratum(dm, 0, &first, &end));
  for (PetscInt vertex = first; vertex < end; vertex++) {
    MUST(PetscSectionGetOffset(section, vertex, &offset));
    if (x[offset + 1] < 0.01) MUST(DMSetLabelValue(dm, "fixed", vertex, 1));
  }
  for (PetscInt i = 0; i < length; i++) x[i] += 0.1 * sin(2 * x[i - i % width + (i + 1) % width] + x[i]);
  MUST(VecRestoreArray(coordinates, &x));
  MUST(DMSetCoordinatesLocal(dm, coordinates));
  return dm;
}

// PETSc integrates with the same points, since no rule is exact on these cells.
static PetscQuadrature create_rule(weft_shape shape, PetscInt dimension) {
  PetscQuadrature rule = NULL;
  PetscReal *points = NULL, *weights = NULL;
  int count = 0;
  TAP_MUST(weft_shape_quadrature(shape, WEFT_GAUSS, POINTS, &count, NULL, NULL));
  MUST(PetscMalloc1(count * dimension, &points));
  MUST(PetscMalloc1(count, &weights));
  TAP_MUST(weft_shape_quadrature(shape, WEFT_GAUSS, POINTS, NULL, points, weights));
  for (int i = 0; i < count * dimension; i++) points[i] = 2 * points[i] - 1;
  for (int i = 0; i < count; i++) weights[i] *= 1 << dimension;
  MUST(PetscQuadratureCreate(PETSC_COMM_SELF, &rule));
  MUST(PetscQuadratureSetData(rule, dimension, 1, count, points, weights));
  return rule;
}

// Another field comes first, so that the one under test lies in between its entries.
static void add_fields(const test_case *c, DM dm) {
  static const DMPolytopeType types[] = {[WEFT_QUADRILATERAL] = DM_POLYTOPE_QUADRILATERAL,
                                         [WEFT_HEXAHEDRON] = DM_POLYTOPE_HEXAHEDRON,
                                         [WEFT_TRIANGLE] = DM_POLYTOPE_TRIANGLE,
                                         [WEFT_TETRAHEDRON] = DM_POLYTOPE_TETRAHEDRON};
  const PetscInt dimension = DMPolytopeTypeGetDim(types[c->shape]), one = 1;
  PetscQuadrature rule = create_rule(c->shape, dimension);
  PetscDS system = NULL;
  DMLabel fixed = NULL;
  char degree[8];
  (void)snprintf(degree, sizeof degree, "%d", c->order);
  MUST(PetscOptionsSetValue(NULL, "-u_petscspace_degree", degree));
  MUST(PetscOptionsSetValue(NULL, "-p_petscspace_degree", "1"));
  for (int field = 0; field <= FIELD; field++) {
    PetscFE fe = NULL;
    MUST(PetscFECreateByCell(PETSC_COMM_SELF, dimension, field == FIELD ? c->components : 1, types[c->shape],
                             field == FIELD ? "u_" : "p_", 1, &fe));
    MUST(PetscFESetQuadrature(fe, rule));
    MUST(DMAddField(dm, NULL, (PetscObject)fe));
    MUST(PetscFEDestroy(&fe));
  }
  MUST(PetscQuadratureDestroy(&rule));
  MUST(DMCreateDS(dm));
  MUST(DMGetDS(dm, &system));
  MUST(PetscDSSetJacobian(system, FIELD, FIELD, NULL, NULL, NULL, c->components > 1 ? elasticity : diffusion));
  MUST(DMGetLabel(dm, "fixed", &fixed));
  MUST(DMAddBoundary(dm, DM_BC_ESSENTIAL, "fixed", fixed, 1, &one, FIELD, 1, (PetscInt[]){0}, NULL, NULL, NULL, NULL));
}

static Mat assemble(DM dm) {
  Mat R = NULL;
  Vec state = NULL;
  MUST(DMCreateMatrix(dm, &R));
  MUST(DMCreateLocalVector(dm, &state));
  MUST(DMPlexSNESComputeJacobianFEM(dm, state, R, R, NULL));
  MUST(VecDestroy(&state));
  return R;
}

static weft_operator *create_operator(const test_case *c, weft_context *context, DM dm, DMLabel label, int value) {
  const weft_coefficient moduli = {weft_host_span(lame, 2), 2};
  weft_restriction *restriction = NULL;
  weft_basis *basis = NULL;
  weft_geometry *geometry = NULL;
  weft_operator *op = NULL;
  MUST(DMPlexCreateWeftBlock(dm, context, label, value, FIELD, POINTS, &restriction, &basis, &geometry));
  if (!restriction) return NULL;
  TAP_MUST(c->components > 1 ? weft_operator_create_elasticity(geometry, restriction, basis, &moduli, &op)
                             : weft_operator_create_diffusion(geometry, restriction, basis, NULL, &op));
  weft_release(restriction), weft_release(basis), weft_release(geometry);
  return op;
}

static weft_operator *create_sum(const test_case *c, weft_context *context, DM dm) {
  weft_operator *terms[2] = {NULL}, *sum = NULL;
  DMLabel odd = NULL;
  int count = 0;
  MUST(DMGetLabel(dm, "odd", &odd));
  for (int value = 0; value < 2; value++) {
    terms[count] = create_operator(c, context, dm, odd, value);
    count += terms[count] != NULL;
  }
  if (count) TAP_MUST(weft_operator_create_sum(count, terms, &sum));
  weft_release(terms[0]), weft_release(terms[1]);
  return sum;
}

// It takes over the operator.
static Mat create_matrix(weft_context *context, DM dm, weft_operator *op) {
  ISLocalToGlobalMapping map = NULL;
  PetscSection global = NULL;
  Mat A = NULL;
  PetscInt owned = 0;
  MUST(DMGetGlobalSection(dm, &global));
  MUST(PetscSectionGetConstrainedStorageSize(global, &owned));
  MUST(DMGetLocalToGlobalMapping(dm, &map));
  MUST(MatCreateWeft(PETSC_COMM_WORLD, context, owned, owned, map, NULL, op, NULL, &A));
  weft_release(op);
  return A;
}

static void compare(weft_context *context, DM dm, weft_operator *op, Mat R) {
  Mat A = create_matrix(context, dm, op);
  compare_products(A, R, true);
  MUST(MatDestroy(&A));
}

static double find_trace(Mat A) {
  PetscScalar trace = 0;
  MUST(MatGetTrace(A, &trace));
  return trace;
}

// PETSc's own assembly would count the cells of an overlap twice, so R is that of the mesh without one.
static void test_overlap(const test_case *c, weft_context *context, Mat R) {
  DM dm = create_mesh("1");
  add_fields(c, dm);
  Mat A = create_matrix(context, dm, create_operator(c, context, dm, NULL, 0));
  const double ratio = find_trace(A) / find_trace(R);
  if (rank == 0) tap_near(ratio, 1, 1e-13, "an overlap leaves the trace as it is");
  MUST(MatDestroy(&A));
  MUST(DMDestroy(&dm));
}

static void set_options(const char *options) {
  MUST(PetscOptionsClear(NULL));
  MUST(PetscOptionsInsertString(NULL, "-dm_plex_simplex 0"));
  MUST(PetscOptionsInsertString(NULL, options));
}

static void test_mesh(const test_case *c, weft_context *context) {
  tap_set_prefix(c->name);
  set_options(c->options);
  DM dm = create_mesh("0");
  add_fields(c, dm);
  Mat R = assemble(dm);
  compare(context, dm, create_operator(c, context, dm, NULL, 0), R);
  test_overlap(c, context, R);
  // A program's own order of closures must not matter.
  if (c->shape == WEFT_HEXAHEDRON) MUST(DMPlexSetClosurePermutationTensor(dm, PETSC_DETERMINE, NULL));
  compare(context, dm, create_sum(c, context, dm), R);
  MUST(MatDestroy(&R));
  MUST(DMDestroy(&dm));
}

// Each rank has a mesh to itself.
static void test_refusal(weft_context *context, const char *options, int field, PetscErrorCode code_wanted,
                         const char *name) {
  DM dm = NULL;
  PetscFE fe = NULL;
  weft_restriction *restriction = NULL;
  weft_basis *basis = NULL;
  weft_geometry *geometry = NULL;
  set_options(options);
  MUST(DMPlexCreate(PETSC_COMM_SELF, &dm));
  MUST(DMSetFromOptions(dm));
  MUST(PetscFECreateDefault(PETSC_COMM_SELF, 2, 2, PETSC_FALSE, NULL, 1, &fe));
  MUST(DMAddField(dm, NULL, (PetscObject)fe));
  MUST(DMCreateDS(dm));
  REFUSES(DMPlexCreateWeftBlock(dm, context, NULL, 0, field, 2, &restriction, &basis, &geometry), code_wanted, name);
  MUST(PetscFEDestroy(&fe));
  MUST(DMDestroy(&dm));
}

#define SIMPLICES "-dm_plex_shape doublet -dm_plex_simplex 1 -dm_plex_dim "
#define CURVED " -dm_coord_petscspace_degree 2"

int main(int argc, char **argv) {
  static const test_case cases[] = {
      {"hexahedra", "-dm_plex_dim 3 -dm_plex_box_faces 2,2,2", WEFT_HEXAHEDRON, 3, 1},
      {"curved elastic hexahedra", "-dm_plex_dim 3 -dm_plex_box_faces 3,1,1" CURVED, WEFT_HEXAHEDRON, 2, 3},
      {"tetrahedra", SIMPLICES "3 -dm_refine_pre 1", WEFT_TETRAHEDRON, 4, 1},
      {"curved elastic tetrahedra", SIMPLICES "3 -dm_refine_pre 1" CURVED, WEFT_TETRAHEDRON, 2, 3},
      {"triangles without an element of their own", SIMPLICES "2 -dm_refine_pre 1 -dm_coord_space 0", WEFT_TRIANGLE, 3,
       2},
      {"nodes that Weft lacks", "-dm_plex_box_faces 2,1 -u_petscdualspace_lagrange_node_exponent 0.5",
       WEFT_QUADRILATERAL, 3, 2},
  };
  weft_context *context = NULL;
  PetscOptions own = NULL;
  MUST(PetscInitialize(&argc, &argv, NULL, NULL));
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  MUST(PetscWeftContextCreate(PETSC_COMM_WORLD, NULL, &context));
  MUST(PetscOptionsCreate(&own));
  MUST(PetscOptionsPush(own));
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) test_mesh(&cases[i], context);
  tap_set_prefix("");
  test_refusal(context, "-petscspace_degree 1", 1, PETSC_ERR_ARG_WRONG, "a field that is missing");
  test_refusal(context, "-petscspace_degree 1 -dm_plex_box_faces 3,3 -dm_plex_box_bd periodic,none", 0, PETSC_ERR_SUP,
               "a periodic mesh");
  test_refusal(context, "-petscspace_degree 1 -petscdualspace_form_degree 1", 0, PETSC_ERR_SUP, "a vector element");
  MUST(PetscOptionsPop());
  MUST(PetscOptionsDestroy(&own));
  weft_release(context);
  MUST(PetscFinalize());
  return rank == 0 ? tap_done() : 0;
}
