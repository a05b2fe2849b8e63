// Operators that Weft runs itself, against libCEED's reference back end and against exact integrals.
#include "tests/libceed/support.h"

#include <coupled.h>
#include <stdio.h>

typedef struct {
  CeedOperator op;
  CeedVector factors;
  CeedElemRestriction restriction;
  CeedBasis basis;
} form;

// The mass or the Laplacian, from libCEED's gallery.
static form make_form(const client *c, lattice l, bool tensor, bool laplacian) {
  const int d = l.dimension, line = l.order + 2, points = CeedIntPow(line, d), width = laplacian ? d * (d + 1) / 2 : 1;
  const lattice corners = {d, l.cells, 1};
  char build[32], use[32] = "MassApply";
  snprintf(build, sizeof build, "%s%dDBuild", laplacian ? "Poisson" : "Mass", d);
  if (laplacian) snprintf(use, sizeof use, "Poisson%dDApply", d);
  form f = {.factors = make_vector(c, count_cells(l) * points * width, 0),
            .restriction = make_restriction(c, l, 1, false),
            .basis = make_basis(c, l, 1, line, tensor)};
  CeedElemRestriction at_points = make_strided(c, count_cells(l), points, width, NULL);
  const operand set_up[] = {
      {"dx", .restriction = make_restriction(c, corners, d, false), .basis = make_basis(c, corners, d, line, tensor)},
      {"weights", CEED_EVAL_WEIGHT, .basis = f.basis},
      {"qdata", .restriction = at_points}};
  CeedOperator builder = make_operator(c, from_gallery(c, build), 2, 1, set_up);
  apply(builder, make_coordinates(c, corners, d), f.factors);
  check_route(c, builder, NULL);
  const operand action[] = {{laplacian ? "du" : "u", .restriction = f.restriction, .basis = f.basis},
                            {"qdata", .restriction = at_points, .vector = f.factors},
                            {laplacian ? "dv" : "v", .restriction = f.restriction, .basis = f.basis}};
  f.op = make_operator(c, from_gallery(c, use), 2, 1, action);
  return f;
}

// With u = x, the integral of u^2 is 65/96 and that of |grad u|^2 is the volume.
static const double x_squared = 65.0 / 96, volume = 1.25;

static void check_form(const client *c, lattice l, CeedOperator op, double exact) {
  CeedVector u = make_coordinates(c, l, 1), y = make_vector(c, count_nodes(l), 1);
  apply(op, u, y);
  if (c->is_weft) tap_near(dot(u, y), exact, 1e-12, "the integral in %dD at order %d", l.dimension, l.order);
  apply(op, make_vector(c, count_nodes(l), 2), y);
  compare(c, y, "an apply");
  CeedOperatorApplyAdd(op, u, y, CEED_REQUEST_IMMEDIATE);
  compare(c, y, "an added apply");
}

static void hexahedra(const client *c) {
  const lattice l = {3, 3, 4};
  const form f = make_form(c, l, true, true);
  check_form(c, l, f.op, volume);
  check_route(c, f.op, NULL);
}

static void dense_bases(const client *c) {
  const lattice l = {2, 5, 2};
  const form f = make_form(c, l, false, true);
  check_form(c, l, f.op, volume);
  check_route(c, f.op, NULL);
}

static const lattice plane = {2, 5, 3};

static void composite(const client *c) {
  const form terms[] = {make_form(c, plane, true, false), make_form(c, plane, true, true)};
  CeedOperator sum = NULL;
  CeedOperatorCreateComposite(c->ceed, &sum);
  for (int t = 0; t < 2; t++) CeedOperatorCompositeAddSub(sum, terms[t].op);
  check_form(c, plane, sum, x_squared + volume);
  for (int t = 0; t < 2; t++) check_route(c, terms[t].op, NULL);
  CeedVector diagonal = make_vector(c, count_nodes(plane), 0);
  CeedOperatorLinearAssembleDiagonal(sum, diagonal, CEED_REQUEST_IMMEDIATE);
  compare(c, diagonal, "the diagonal");
  CeedOperatorDestroy(&sum);
}

static void changing_data(const client *c) {
  const form f = make_form(c, plane, true, false);
  CeedVector u = make_coordinates(c, plane, 1), y = make_vector(c, count_nodes(plane), 1);
  CeedSize length = 0;
  CeedVectorGetLength(f.factors, &length);
  CeedVector other = make_vector(c, length, 2);
  for (int i = 0; i < 3; i++) apply(f.op, u, y);
  if (c->compiles) tap_ok(count_logged("repacked input qdata") == 1, "three applies repack their data once");

  static const char *const changes[] = {"Scale", "AXPY", "AXPBY", "PointwiseMult", "Reciprocal", "Copy", "SetValue"};
  for (int i = 0; i < 7; i++) {
    switch (i) {
    case 0: CeedVectorScale(f.factors, 3); break;
    case 1: CeedVectorAXPY(f.factors, 2, other); break;
    case 2: CeedVectorAXPBY(f.factors, 2, 5, other); break;
    case 3: CeedVectorPointwiseMult(f.factors, f.factors, other); break;
    case 4: CeedVectorReciprocal(f.factors); break;
    case 5: CeedVectorCopy(other, f.factors); break;
    default: CeedVectorSetValue(f.factors, 7);
    }
    apply(f.op, u, y);
    compare(c, y, changes[i]);
  }
  if (c->compiles) tap_ok(count_logged("repacked input qdata") == 8, "each change repacks them once more");
}

static void multigrid(const client *c) {
  const lattice low = {2, plane.cells, 1};
  const form f = make_form(c, plane, true, false);
  CeedVector ones = make_vector(c, count_nodes(plane), 0), fine = make_vector(c, count_nodes(plane), 1);
  CeedVector coarse = make_coordinates(c, low, 1);
  CeedOperator levels[3] = {NULL}; // the coarse operator, up and down
  CeedVectorSetValue(ones, 1);
  CeedOperatorMultigridLevelCreate(f.op, ones, make_restriction(c, low, 1, false),
                                   make_basis(c, low, 1, plane.order + 2, true), &levels[0], &levels[1], &levels[2]);
  check_form(c, low, levels[0], x_squared);
  apply(levels[1], coarse, fine);
  compare(c, fine, "prolongation");
  apply(levels[2], make_vector(c, count_nodes(plane), 2), coarse);
  compare(c, coarse, "restriction");
  for (int i = 0; i < 3; i++) {
    check_route(c, levels[i], NULL);
    CeedOperatorDestroy(&levels[i]);
  }
}

// A nonlinear function with a context. Vectors have several fields, and passive ones are read and written.
static void many_fields(const client *c) {
  enum { LINE = 4, POINTS = LINE * LINE };
  const lattice low = {2, plane.cells, 1};
  const int cells = count_cells(plane), length = 2 * count_nodes(plane);
  CeedElemRestriction pairs = make_restriction(c, plane, 2, true), scalars = make_restriction(c, low, 1, false);
  CeedElemRestriction points = make_strided(c, cells, POINTS, 2, (const CeedInt[]){2, 1, 2 * POINTS});
  CeedBasis basis = make_basis(c, plane, 2, LINE, true), low_basis = make_basis(c, low, 1, LINE, true);
  CeedVector k = make_vector(c, count_nodes(low), 1), side = make_vector(c, count_nodes(low), 2);
  const operand operands[] = {
      {"u", CEED_EVAL_INTERP, 2, pairs, basis, NULL},
      {"du", CEED_EVAL_GRAD, 4, pairs, basis, NULL},
      {"k", CEED_EVAL_INTERP, 1, scalars, low_basis, k},
      {"data", CEED_EVAL_NONE, 2, points, NULL, make_vector(c, cells * POINTS * 2, 3)},
      {"v", CEED_EVAL_INTERP, 2, pairs, basis, NULL},
      {"dv", CEED_EVAL_GRAD, 4, pairs, basis, NULL},
      {"first", CEED_EVAL_INTERP, 1, scalars, low_basis, side},
      {"second", CEED_EVAL_INTERP, 1, scalars, low_basis, side},
  };
  CeedScalar factor = 3, *live = NULL;
  CeedQFunctionContext context = NULL;
  CeedQFunction function = make_function(c, coupled, coupled_loc, &factor, sizeof factor, &context);
  CeedQFunctionSetContextWritable(function, false);
  CeedOperator op = make_operator(c, function, 4, 4, operands);
  CeedVector u = make_vector(c, length, 4), y = make_vector(c, length, 5);
  apply(op, u, y);
  compare(c, y, "the active output");
  compare(c, side, "the passive output");

  CeedQFunctionContextGetData(context, CEED_MEM_HOST, (void *)&live);
  *live = -2;
  CeedQFunctionContextRestoreData(context, (void *)&live);
  CeedVectorScale(k, 5);
  CeedOperatorApplyAdd(op, u, y, CEED_REQUEST_IMMEDIATE);
  compare(c, y, "the active output, added with a new context and coefficient");
  compare(c, side, "the passive output, added");
  check_route(c, op, NULL);
}

static void identity(const client *c) {
  const lattice l = {1, 9, 3};
  CeedQFunction function = NULL;
  CeedQFunctionCreateIdentity(c->ceed, 3, CEED_EVAL_GRAD, CEED_EVAL_NONE, &function);
  const operand operands[] = {
      {"input", .restriction = make_restriction(c, l, 3, false), .basis = make_basis(c, l, 3, 2, true)},
      {"output", .restriction = make_strided(c, l.cells, 2, 3, (const CeedInt[]){1, 2 * l.cells, 2})}};
  CeedOperator op = make_operator(c, function, 1, 1, operands);
  CeedVector y = make_vector(c, l.cells * 6, 1);
  apply(op, make_vector(c, 3 * count_nodes(l), 2), y);
  compare(c, y, "derivatives at fewer points than nodes");
  check_route(c, op, NULL);
}

int main(void) {
  static const scenario scenarios[] = {
      {"hexahedra", hexahedra, false},         {"dense bases", dense_bases, false}, {"composite", composite, false},
      {"changing data", changing_data, false}, {"multigrid", multigrid, false},     {"many fields", many_fields, false},
      {"identity", identity, false},
  };
  return run_scenarios(sizeof scenarios / sizeof *scenarios, scenarios);
}
