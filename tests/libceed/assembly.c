// Each kind of basis and restriction, applied and assembled, against libCEED's reference back end.
#include "tests/libceed/support.h"

#include <math.h>
#include <mixing.h>
#include <stdlib.h>

enum { ELEMENTS = 11, NODES = 6, POINTS = 5, ENTRIES = 4 * ELEMENTS + 2 };

typedef struct {
  CeedElemRestriction restriction;
  CeedBasis basis;
  CeedEvalMode derivative;
  mixing_sizes sizes;
} space;

// A chain of elements that share two nodes with each neighbour.
static CeedElemRestriction make_oriented(const client *c, int components, bool mixes_nodes) {
  CeedInt offsets[ELEMENTS * NODES];
  bool flipped[ELEMENTS * NODES];
  CeedInt8 bands[ELEMENTS * NODES * 3];
  for (int i = 0; i < ELEMENTS * NODES; i++) {
    offsets[i] = 4 * (i / NODES) + i * 5 % NODES;
    flipped[i] = i * i % 7 < 2;
    for (int k = 0; k < 3; k++) bands[3 * i + k] = (CeedInt8)((i * i + k * (i + 2)) % 11 % 4 - 1);
  }
  CeedElemRestriction *const restriction = new_restriction();
  if (mixes_nodes)
    CeedElemRestrictionCreateCurlOriented(c->ceed, ELEMENTS, NODES, components, ENTRIES, components * ENTRIES,
                                          CEED_MEM_HOST, CEED_COPY_VALUES, offsets, bands, restriction);
  else
    CeedElemRestrictionCreateOriented(c->ceed, ELEMENTS, NODES, components, ENTRIES, components * ENTRIES,
                                      CEED_MEM_HOST, CEED_COPY_VALUES, offsets, flipped, restriction);
  return *restriction;
}

static space make_vector_space(const client *c, CeedEvalMode derivative, int dimension, int components, bool mixes) {
  CeedScalar table[7 * POINTS * NODES];
  for (int i = 0; i < 7 * POINTS * NODES; i++) table[i] = sin(i * i);
  CeedBasis *const basis = new_basis();
  (derivative == CEED_EVAL_CURL ? CeedBasisCreateHcurl : CeedBasisCreateHdiv)(
      c->ceed, dimension == 2 ? CEED_TOPOLOGY_TRIANGLE : CEED_TOPOLOGY_TET, components, NODES, POINTS, table,
      table + 3 * POINTS * NODES, table, table + 6 * POINTS * NODES, basis);
  const int derivatives = derivative == CEED_EVAL_CURL && dimension == 3 ? 3 : 1;
  return (space){
      make_oriented(c, components, mixes), *basis, derivative, {{dimension * components, derivatives * components}}};
}

static space make_lagrange_space(const client *c, int cells, bool interleaved) {
  const lattice l = {2, cells, 2};
  return (space){make_restriction(c, l, 2, interleaved), make_basis(c, l, 2, 4, true), CEED_EVAL_GRAD, {{2, 4}}};
}

static CeedOperator make_form(const client *c, space s, int vector_length, CeedVector *data) {
  CeedInt elements = 0, points = 0;
  CeedElemRestrictionGetNumElements(s.restriction, &elements);
  CeedBasisGetNumQuadraturePoints(s.basis, &points);
  CeedVector numbers = make_vector(c, elements * points, 1);
  if (data) *data = numbers;
  const operand operands[] = {{"u", CEED_EVAL_INTERP, s.sizes.widths[0], s.restriction, s.basis, NULL},
                              {"du", s.derivative, s.sizes.widths[1], s.restriction, s.basis, NULL},
                              {"data", CEED_EVAL_NONE, 1, make_strided(c, elements, points, 1, NULL), NULL, numbers},
                              {"v", CEED_EVAL_INTERP, s.sizes.widths[0], s.restriction, s.basis, NULL},
                              {"dv", s.derivative, s.sizes.widths[1], s.restriction, s.basis, NULL}};
  CeedQFunction function = NULL;
  CeedQFunctionCreateInterior(c->ceed, vector_length, mixing, mixing_loc, &function);
  set_context(c, function, &s.sizes, sizeof s.sizes);
  return make_operator(c, function, 3, 2, operands);
}

static CeedSize count_rows(CeedOperator op) {
  CeedSize rows = 0;
  CeedOperatorGetActiveVectorLengths(op, NULL, &rows);
  return rows;
}

static void check_logged(const client *c, const char *words) {
  if (c->is_weft) tap_ok(count_logged(words) > 0, "the log says '%s'", words);
}

static void check_diagonal(const client *c, CeedOperator op) {
  CeedVector diagonal = make_vector(c, count_rows(op), 2);
  CeedOperatorLinearAssembleDiagonal(op, diagonal, CEED_REQUEST_IMMEDIATE);
  compare(c, diagonal, "the diagonal");
  CeedOperatorLinearAssembleAddDiagonal(op, diagonal, CEED_REQUEST_IMMEDIATE);
  compare(c, diagonal, "the diagonal, added");
}

static void check_blocks(const client *c, CeedOperator op, int components) {
  CeedVector blocks = make_vector(c, count_rows(op) * components, 3);
  CeedOperatorLinearAssemblePointBlockDiagonal(op, blocks, CEED_REQUEST_IMMEDIATE);
  compare(c, blocks, "the point blocks");
}

static void check_matrix(const client *c, CeedOperator op, const char *words) {
  CeedSize count = 0;
  CeedInt *rows = NULL, *columns = NULL;
  CeedOperatorLinearAssembleSymbolic(op, &count, &rows, &columns);
  free(rows), free(columns);
  CeedVector values = make_vector(c, count, 4);
  CeedOperatorLinearAssemble(op, values);
  compare(c, values, "the matrix");
  check_logged(c, words);
}

static void check_all(const client *c, space s, int components, bool mixes_nodes) {
  CeedVector data = NULL;
  CeedOperator op = make_form(c, s, 1, &data);
  check_diagonal(c, op);
  check_logged(c, "the diagonal of mixing runs in weft");
  CeedVectorScale(data, 3);
  check_matrix(c, op, "the matrix of mixing runs in weft");
  check_blocks(c, op, components);
  check_logged(c, mixes_nodes ? "the block diagonal of mixing runs in libCEED: it has a curl-oriented restriction"
                              : "the block diagonal of mixing runs in weft");
  // Last, since 0.12's reference assembles its first element wrongly after an apply.
  check_apply(c, op, NULL);
}

static void blocked(const client *c) { check_all(c, make_lagrange_space(c, 3, false), 2, false); }
static void interleaved(const client *c) { check_all(c, make_lagrange_space(c, 3, true), 2, false); }

static bool cuda_lacks_orientations(const client *c) {
  return cuda_lacks(c, !CEED_VERSION_GE(0, 13, 0), "oriented restrictions");
}

static void check_vector_space(const client *c, CeedEvalMode derivative, int dimension, int components, bool mixes) {
  if (cuda_lacks_orientations(c)) return;
  check_all(c, make_vector_space(c, derivative, dimension, components, mixes), components, mixes);
}

static void divergence(const client *c) { check_vector_space(c, CEED_EVAL_DIV, 3, 2, false); }
static void plane_curl(const client *c) { check_vector_space(c, CEED_EVAL_CURL, 2, 1, false); }
static void curl(const client *c) { check_vector_space(c, CEED_EVAL_CURL, 3, 1, true); }
static void two_curls(const client *c) { check_vector_space(c, CEED_EVAL_CURL, 3, 2, true); }

static void copies(const client *c) {
  if (cuda_lacks_orientations(c)) return;
  for (int kind = 0; kind < 4; kind++) {
    space s = make_vector_space(c, CEED_EVAL_CURL, 3, 1, kind / 2);
    CeedElemRestriction *const copy = new_restriction();
    (kind % 2 ? CeedElemRestrictionCreateUnsignedCopy : CeedElemRestrictionCreateUnorientedCopy)(s.restriction, copy);
    s.restriction = *copy;
    check_apply(c, make_form(c, s, 1, NULL), NULL);
  }
}

// From nodes to the nodes of another space, as a discrete gradient goes.
static void interpolator(const client *c) {
  if (cuda_lacks_orientations(c)) return;
  const lattice line = {1, ELEMENTS, 2};
  CeedQFunction function = NULL;
  CeedQFunctionCreateIdentity(c->ceed, 1, CEED_EVAL_INTERP, CEED_EVAL_NONE, &function);
  const operand operands[] = {
      {"input", .restriction = make_restriction(c, line, 1, false), .basis = make_basis(c, line, 1, NODES, true)},
      {"output", .restriction = make_oriented(c, 1, true)}};
  CeedOperator op = make_operator(c, function, 1, 1, operands);
  check_apply(c, op, "weft (");
  check_matrix(c, op, "the matrix of Identity runs in weft");
}

static void composite(const client *c) {
  const space s = make_lagrange_space(c, 2, false);
  CeedOperator sum = NULL;
  CeedOperatorCreateComposite(c->ceed, &sum);
  for (int t = 0; t < 3; t++) CeedOperatorCompositeAddSub(sum, make_form(c, s, t == 1 ? 2 : 1, NULL));
  check_diagonal(c, sum);
  check_blocks(c, sum, 2);
  check_matrix(c, sum, "the matrix of mixing runs in weft");
  check_logged(c, "the diagonal of mixing runs in weft");
  check_logged(c, "the block diagonal of mixing runs in weft");
  check_logged(c, "the diagonal of mixing runs in libCEED: the QFunction takes its points 2 at a time");
  CeedOperatorDestroy(&sum);
}

static void large_blocks(const client *c) {
  const lattice l = {1, 4, 2};
  const space s = {make_restriction(c, l, 3, true), make_basis(c, l, 3, 4, true), CEED_EVAL_GRAD, {{3, 3}}};
  check_blocks(c, make_form(c, s, 1, NULL), 3);
  check_logged(c, "the block diagonal of mixing runs in libCEED: that is faster");
}

// The data change before each round, and only the last one is told to notice.
static void lagged(const client *c) {
  CeedVector data = NULL;
  CeedOperator op = make_form(c, make_lagrange_space(c, 2, false), 1, &data);
  check_diagonal(c, op);
  CeedOperatorSetQFunctionAssemblyReuse(op, true);
  for (int round = 0; round < 3; round++) {
    CeedVectorScale(data, 3);
    if (round == 2) CeedOperatorSetQFunctionAssemblyDataUpdateNeeded(op, true);
    check_diagonal(c, op);
    check_blocks(c, op, 2);
    check_matrix(c, op, "the matrix of mixing runs in libCEED: it reuses its assembled QFunction");
  }
}

// A periodic mesh that is one cell wide.
static void repeated_entry(const client *c) {
  const lattice line = {1, 1, 2};
  CeedElemRestriction *const ring = new_restriction();
  CeedElemRestrictionCreate(c->ceed, 1, 3, 1, 1, 2, CEED_MEM_HOST, CEED_COPY_VALUES, (const CeedInt[]){0, 1, 0}, ring);
  CeedOperator op = make_form(c, (space){*ring, make_basis(c, line, 1, 4, true), CEED_EVAL_GRAD, {{1, 1}}}, 1, NULL);
  check_diagonal(c, op);
  check_logged(c, "the diagonal of mixing runs in libCEED: an element of field");
  check_matrix(c, op, "the matrix of mixing runs in weft");
}

int main(void) {
  static const scenario scenarios[] = {
      {"H(curl), curl-oriented", curl, false},
      {"two components, blocked", blocked, true},
      {"two components, interleaved", interleaved, true},
      {"H(div) with two components", divergence, true},
      {"H(curl) in a plane", plane_curl, true},
      {"H(curl) with two components", two_curls, true},
      {"unsigned and unoriented copies", copies, true},
      {"an interpolator", interpolator, true},
      {"a composite", composite, true},
      {"large blocks", large_blocks, true},
      {"a lagged preconditioner", lagged, true},
      {"an entry named twice", repeated_entry, true},
  };
  return run_scenarios(sizeof scenarios / sizeof *scenarios, scenarios);
}
