// A field of a program's own DMPlex, as the parts that operators are made from.
#include <weft/petsc.h>

#include <petscdmplex.h>
#include <petscfe.h>
#include <petscsf.h>

// PETSc's reference cells are Weft's, stretched from [0, 1] to [-1, 1].
typedef struct {
  weft_context *context;
  DMPolytopeType type;
  weft_shape shape;
  int dimension, points;
  PetscInt count, *cells;
} cell_block;

typedef struct {
  PetscFE fe;
  PetscInt components, nodes;
  double *positions; // [node][dimension], on Weft's reference cell
  PetscInt *place;   // of each of Weft's nodes among PETSc's
} element;

static PetscErrorCode find_shape(cell_block *block) {
  static const DMPolytopeType types[] = {[WEFT_SEGMENT] = DM_POLYTOPE_SEGMENT,
                                         [WEFT_QUADRILATERAL] = DM_POLYTOPE_QUADRILATERAL,
                                         [WEFT_HEXAHEDRON] = DM_POLYTOPE_HEXAHEDRON,
                                         [WEFT_TRIANGLE] = DM_POLYTOPE_TRIANGLE,
                                         [WEFT_TETRAHEDRON] = DM_POLYTOPE_TETRAHEDRON};
  size_t shape = 0;
  PetscFunctionBegin;
  while (shape < PETSC_STATIC_ARRAY_LENGTH(types) && types[shape] != block->type) shape++;
  PetscCheck(shape < PETSC_STATIC_ARRAY_LENGTH(types), PETSC_COMM_SELF, PETSC_ERR_SUP,
             "Weft takes no DMPlex cells of the type %s", DMPolytopeTypes[block->type]);
  block->shape = (weft_shape)shape;
  block->dimension = (int)DMPolytopeTypeGetDim(block->type);
  PetscFunctionReturn(0);
}

// The cells of an overlap are left to their owners.
static PetscErrorCode list_cells(DM dm, DMLabel label, PetscInt value, cell_block *block) {
  PetscSF ghosts = NULL;
  const PetscInt *places = NULL;
  PetscInt first = 0, end = 0, leaves = 0;
  PetscFunctionBegin;
  PetscCall(DMPlexGetHeightStratum(dm, 0, &first, &end));
  PetscCall(PetscCalloc1(end - first, &block->cells));
  PetscCall(DMGetPointSF(dm, &ghosts));
  PetscCall(PetscSFGetGraph(ghosts, NULL, &leaves, &places, NULL));
  for (PetscInt i = 0; i < leaves; i++) {
    const PetscInt point = places ? places[i] : i;
    if (point >= first && point < end) block->cells[point - first] = -1;
  }
  for (PetscInt cell = first; cell < end; cell++) {
    PetscBool chosen = PETSC_TRUE;
    DMPolytopeType type = DM_POLYTOPE_UNKNOWN;
    if (label) PetscCall(DMLabelStratumHasPoint(label, value, cell, &chosen));
    if (!chosen || block->cells[cell - first] < 0) continue;
    PetscCall(DMPlexGetCellType(dm, cell, &type));
    PetscCheck(!block->count || type == block->type, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
               "The cells are of the types %s and %s: choose those of one type by a label",
               DMPolytopeTypes[block->type], DMPolytopeTypes[type]);
    block->type = type;
    block->cells[block->count++] = cell;
  }
  PetscFunctionReturn(0);
}

// Each unknown must be one component's value at one point, with a node's components side by side.
static PetscErrorCode read_element(const cell_block *block, element *e) {
  PetscDualSpace dual = NULL;
  DM reference = NULL;
  DMPolytopeType type = DM_POLYTOPE_UNKNOWN;
  PetscInt size = 0, form = 0;
  PetscFunctionBegin;
  PetscCall(PetscFEGetDualSpace(e->fe, &dual));
  PetscCall(PetscDualSpaceGetDM(dual, &reference));
  PetscCall(DMPlexGetCellType(reference, 0, &type));
  PetscCheck(type == block->type, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
             "A PetscFE is for the type %s, but the cells are %s", DMPolytopeTypes[type], DMPolytopeTypes[block->type]);
  PetscCall(PetscDualSpaceGetDeRahm(dual, &form));
  PetscCall(PetscFEGetNumComponents(e->fe, &e->components));
  PetscCall(PetscFEGetDimension(e->fe, &size));
  e->nodes = size / e->components;
  PetscCall(PetscMalloc2(size * block->dimension, &e->positions, size, &e->place));
  for (PetscInt i = 0; i < size; i++) {
    PetscQuadrature functional = NULL;
    const PetscReal *point = NULL, *weights = NULL;
    PetscInt count = 0;
    double *position = e->positions + i / e->components * block->dimension;
    PetscCall(PetscDualSpaceGetFunctional(dual, i, &functional));
    PetscCall(PetscQuadratureGetData(functional, NULL, NULL, &count, &point, &weights));
    int is_nodal = form == 0 && count == 1;
    for (PetscInt c = 0; c < e->components && is_nodal; c++)
      is_nodal = fabs(weights[c] - (c == i % e->components)) < 1e-12;
    for (int d = 0; d < block->dimension && is_nodal; d++) {
      if (i % e->components == 0) position[d] = (point[d] + 1) / 2;
      is_nodal = fabs(position[d] - (point[d] + 1) / 2) < 1e-12;
    }
    PetscCheck(is_nodal, PETSC_COMM_SELF, PETSC_ERR_SUP, "Weft takes only Lagrange elements from a DMPlex");
  }
  PetscFunctionReturn(0);
}

static PetscInt find_node(const element *e, int dimension, const double *position) {
  for (PetscInt node = 0; node < e->nodes; node++) {
    double distance = 0;
    for (int d = 0; d < dimension; d++) distance += fabs(e->positions[node * dimension + d] - position[d]);
    if (distance < 1e-13) return node;
  }
  return -1;
}

// Finds the places if the nodes are those of one of Weft's own elements.
static PetscErrorCode match_nodes(const cell_block *block, int order, weft_family family, element *e,
                                  PetscBool *match) {
  double *own = NULL;
  int count = 0;
  PetscFunctionBegin;
  *match = PETSC_FALSE;
  if (weft_shape_nodes(block->shape, order, family, &count, NULL) != WEFT_OK || count != e->nodes)
    PetscFunctionReturn(0);
  PetscCall(PetscMalloc1(count * block->dimension, &own));
  PetscCallWeft(weft_shape_nodes(block->shape, order, family, NULL, own));
  *match = PETSC_TRUE;
  for (int n = 0; n < count; n++) {
    e->place[n] = find_node(e, block->dimension, own + n * block->dimension);
    if (e->place[n] < 0) *match = PETSC_FALSE;
  }
  PetscCall(PetscFree(own));
  PetscFunctionReturn(0);
}

// PETSc tabulates [point][unknown][component][direction].
static PetscErrorCode create_dense_basis(const cell_block *block, element *e, weft_basis **basis) {
  const PetscInt dimension = block->dimension, stride = e->components * e->components;
  PetscTabulation table = NULL;
  double *points = NULL, *weights = NULL, *values = NULL, *gradients = NULL;
  int count = 0;
  PetscFunctionBegin;
  PetscCallWeft(weft_shape_quadrature(block->shape, WEFT_GAUSS, block->points, &count, NULL, NULL));
  const PetscInt entries = count * e->nodes;
  PetscCall(
      PetscMalloc4(count * dimension, &points, count, &weights, entries, &values, entries * dimension, &gradients));
  PetscCallWeft(weft_shape_quadrature(block->shape, WEFT_GAUSS, block->points, NULL, points, weights));
  for (PetscInt i = 0; i < count * dimension; i++) points[i] = 2 * points[i] - 1;
  PetscCall(PetscFECreateTabulation(e->fe, 1, count, points, 1, &table));
  for (PetscInt i = 0; i < entries; i++) {
    values[i] = table->T[0][i * stride];
    for (PetscInt d = 0; d < dimension; d++) gradients[d * entries + i] = 2 * table->T[1][i * stride * dimension + d];
  }
  PetscCall(PetscTabulationDestroy(&table));
  for (PetscInt n = 0; n < e->nodes; n++) e->place[n] = n;
  const weft_status status = weft_basis_create_dense(block->context, block->dimension, (int)e->nodes, count, values,
                                                     gradients, weights, basis);
  PetscCall(PetscFree4(points, weights, values, gradients));
  PetscCallWeft(status);
  PetscFunctionReturn(0);
}

// Only Weft's own elements are sum-factorised.
static PetscErrorCode create_basis(const cell_block *block, element *e, weft_basis **basis) {
  PetscSpace space = NULL;
  PetscInt order = 0;
  PetscFunctionBegin;
  PetscCall(PetscFEGetBasisSpace(e->fe, &space));
  PetscCall(PetscSpaceGetDegree(space, &order, NULL));
  for (int family = WEFT_GAUSS; family <= WEFT_UNIFORM; family++) {
    PetscBool match = PETSC_FALSE;
    PetscCall(match_nodes(block, (int)order, (weft_family)family, e, &match));
    if (!match) continue;
    PetscCallWeft(weft_basis_create_lagrange(block->context, block->shape, (int)order, (weft_family)family, WEFT_GAUSS,
                                             block->points, basis));
    PetscFunctionReturn(0);
  }
  PetscCall(create_dense_basis(block, e, basis));
  PetscFunctionReturn(0);
}

// PETSc gives a constrained entry i as -(i + 1).
static PetscInt entry_of(PetscInt index) { return index < 0 ? -(index + 1) : index; }

static PetscErrorCode find_offsets(DM dm, PetscInt field, const element *e, PetscInt cell, int32_t *offsets) {
  enum { MOST_FIELDS = 31 }; // as in PETSc
  PetscSection section = NULL;
  PetscInt fields = 0, count = 0, *indices = NULL, starts[MOST_FIELDS + 1] = {0};
  PetscFunctionBegin;
  PetscCall(DMGetLocalSection(dm, &section));
  PetscCall(PetscSectionGetNumFields(section, &fields));
  PetscCall(DMPlexGetClosureIndices(dm, section, section, cell, PETSC_FALSE, &count, &indices, starts, NULL));
  if (!fields) starts[1] = count;
  const PetscInt found = field < PetscMax(fields, 1) ? starts[field + 1] - starts[field] : 0;
  int fits = found == e->nodes * e->components;
  for (PetscInt n = 0; n < e->nodes && fits; n++) {
    const PetscInt *node = indices + starts[field] + e->place[n] * e->components;
    offsets[n] = (int32_t)entry_of(node[0]);
    for (PetscInt c = 0; c < e->components; c++) fits &= entry_of(node[c]) == offsets[n] + c;
  }
  PetscCall(DMPlexRestoreClosureIndices(dm, section, section, cell, PETSC_FALSE, &count, &indices, starts, NULL));
  PetscCheck(fits, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
             "Cell %" PetscInt_FMT " has %" PetscInt_FMT
             " entries in the local section, where its element needs %" PetscInt_FMT ", node by node",
             cell, found, e->nodes * e->components);
  PetscFunctionReturn(0);
}

static PetscErrorCode create_restriction(const cell_block *block, DM dm, PetscInt field, const element *e,
                                         weft_restriction **restriction) {
  PetscSection section = NULL;
  PetscInt length = 0;
  int32_t *offsets = NULL;
  PetscFunctionBegin;
  PetscCall(DMGetLocalSection(dm, &section));
  PetscCall(PetscSectionGetStorageSize(section, &length));
  PetscCall(PetscMalloc1((int64_t)block->count * e->nodes, &offsets));
  for (int64_t i = 0; i < block->count; i++)
    PetscCall(find_offsets(dm, field, e, block->cells[i], offsets + i * e->nodes));
  const weft_status status = weft_restriction_create(block->context, block->count, (int)e->nodes, (int)e->components, 1,
                                                     length, offsets, restriction);
  PetscCall(PetscFree(offsets));
  PetscCallWeft(status);
  PetscFunctionReturn(0);
}

static PetscErrorCode create_field(const cell_block *block, DM dm, PetscInt field, PetscFE fe,
                                   weft_restriction **restriction, weft_basis **basis) {
  element e = {.fe = fe};
  PetscFunctionBegin;
  PetscErrorCode code = read_element(block, &e);
  if (!code) code = create_basis(block, &e, basis);
  if (!code) code = create_restriction(block, dm, field, &e, restriction);
  PetscCall(PetscFree2(e.positions, e.place));
  PetscCall(code);
  PetscFunctionReturn(0);
}

// Gives NULL if the field is missing, or is of another class.
static PetscErrorCode find_element(DM dm, PetscInt field, PetscFE *fe) {
  PetscObject object = NULL;
  PetscClassId class = 0;
  PetscInt fields = 0;
  PetscFunctionBegin;
  PetscCall(DMGetNumFields(dm, &fields));
  if (field >= 0 && field < fields) PetscCall(DMGetField(dm, field, NULL, &object));
  if (object) PetscCall(PetscObjectGetClassId(object, &class));
  *fe = object && class == PETSCFE_CLASSID ? (PetscFE)object : NULL;
  PetscFunctionReturn(0);
}

// Coordinates without an element are those of the vertices.
static PetscErrorCode create_geometry(const cell_block *block, DM dm, Vec coordinates, weft_geometry **geometry) {
  DM of_coordinates = NULL;
  PetscFE fe = NULL, linear = NULL;
  PetscInt width = 0, length = 0;
  const PetscScalar *x = NULL;
  weft_restriction *restriction = NULL;
  weft_basis *basis = NULL;
  PetscFunctionBegin;
  PetscCall(DMGetCoordinateDM(dm, &of_coordinates));
  PetscCall(DMGetCoordinateDim(dm, &width));
  PetscCall(find_element(of_coordinates, 0, &fe));
  if (!fe) PetscCall(PetscFECreateLagrangeByCell(PETSC_COMM_SELF, block->dimension, width, block->type, 1, 1, &linear));
  PetscCall(create_field(block, of_coordinates, 0, fe ? fe : linear, &restriction, &basis));
  PetscCall(PetscFEDestroy(&linear));
  PetscCall(VecGetLocalSize(coordinates, &length));
  PetscCall(VecGetArrayRead(coordinates, &x));
  const weft_status status = weft_geometry_create(restriction, basis, weft_host_span(x, length), geometry);
  PetscCall(VecRestoreArrayRead(coordinates, &x));
  weft_release(restriction);
  weft_release(basis);
  PetscCallWeft(status);
  PetscFunctionReturn(0);
}

static PetscErrorCode check_mesh(DM dm, PetscBool for_geometry) {
  PetscBool is_plex = PETSC_FALSE;
  PetscSection anchors = NULL;
  const PetscReal *periods = NULL;
  Vec of_cells = NULL;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)dm, DMPLEX, &is_plex));
  PetscCheck(is_plex, PetscObjectComm((PetscObject)dm), PETSC_ERR_ARG_WRONG, "The DM is not a DMPlex");
  PetscCall(DMPlexGetAnchors(dm, &anchors, NULL));
  PetscCheck(!anchors, PETSC_COMM_SELF, PETSC_ERR_SUP, "Weft takes no DMPlex with hanging nodes");
  PetscCall(DMGetPeriodicity(dm, NULL, NULL, &periods));
  PetscCall(DMGetCellCoordinatesLocal(dm, &of_cells));
  PetscCheck(!for_geometry || (!periods && !of_cells), PETSC_COMM_SELF, PETSC_ERR_SUP,
             "Weft takes no geometry from a periodic DMPlex");
  PetscFunctionReturn(0);
}

static PetscErrorCode create_parts(cell_block *block, DM dm, PetscInt field, weft_restriction **restriction,
                                   weft_basis **basis, weft_geometry **geometry) {
  PetscFE fe = NULL;
  PetscSection section = NULL;
  Vec coordinates = NULL;
  PetscFunctionBegin;
  PetscCall(find_element(dm, field, &fe));
  PetscCheck(fe, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG, "Field %" PetscInt_FMT " of the DM is not a PetscFE", field);
  // These two may be collective, so a rank without cells calls them too.
  PetscCall(DMGetLocalSection(dm, &section));
  PetscCall(DMGetCoordinatesLocal(dm, &coordinates));
  if (!block->count) PetscFunctionReturn(0);
  PetscCheck(coordinates || !geometry, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE, "The DM has no coordinates");
  PetscCall(find_shape(block));
  PetscCall(create_field(block, dm, field, fe, restriction, basis));
  if (geometry) PetscCall(create_geometry(block, dm, coordinates, geometry));
  PetscFunctionReturn(0);
}

PetscErrorCode DMPlexCreateWeftBlock(DM dm, weft_context *context, DMLabel label, PetscInt value, PetscInt field,
                                     int points, weft_restriction **restriction, weft_basis **basis,
                                     weft_geometry **geometry) {
  cell_block block = {context, .points = points};
  PetscFunctionBegin;
  PetscCheck(dm && context && restriction && basis, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL,
             "The DM, the context, the restriction or the basis is NULL");
  *restriction = NULL, *basis = NULL;
  if (geometry) *geometry = NULL;
  PetscCall(check_mesh(dm, geometry ? PETSC_TRUE : PETSC_FALSE));
  PetscErrorCode code = list_cells(dm, label, value, &block);
  if (!code) code = create_parts(&block, dm, field, restriction, basis, geometry);
  if (code) {
    weft_release(*restriction), weft_release(*basis);
    *restriction = NULL, *basis = NULL;
  }
  PetscCall(PetscFree(block.cells));
  PetscCall(code);
  PetscFunctionReturn(0);
}
