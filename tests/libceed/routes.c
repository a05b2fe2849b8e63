// What cannot take the usual route, and what goes wrong.
#include "tests/libceed/support.h"

#define HOST_FACTOR 4
#define DRIFT 1.001

#include <drifting.h>
#include <host_only.h>
#include <omp.h>
#include <scaled.h>
#include <string.h>

static const lattice line = {1, 7, 2};

static CeedQFunction make_scaled(const client *c, const char *source, double factor, CeedQFunctionContext *context) {
  return make_function(c, scaled, source, &(settings){.factor = factor}, sizeof(settings), context);
}

// One value in and one out.
static CeedOperator make_simple(const client *c, CeedQFunction function, CeedElemRestriction restriction) {
  CeedBasis basis = make_basis(c, line, 1, 4, true);
  if (!restriction) restriction = make_restriction(c, line, 1, false);
  const operand operands[] = {{"u", CEED_EVAL_INTERP, 1, restriction, basis, NULL},
                              {"v", CEED_EVAL_INTERP, 1, restriction, basis, NULL}};
  return make_operator(c, function, 1, 1, operands);
}

static void check_apply(const client *c, CeedOperator op, const char *route) {
  CeedSize columns = 0, rows = 0;
  CeedOperatorGetActiveVectorLengths(op, &columns, &rows);
  CeedVector y = make_vector(c, rows, 1);
  apply(op, make_vector(c, columns, 2), y);
  compare(c, y, "an apply");
  check_route(c, op, route);
}

// Skips a scenario if the delegate is libCEED's CUDA back end, and that cannot run it.
static bool cuda_lacks(const client *c, bool lacks, const char *feature) {
  CeedMemType memory = CEED_MEM_HOST;
  CeedGetPreferredMemType(c->ceed, &memory);
  if (lacks && memory == CEED_MEM_DEVICE) tap_skip("libCEED's CUDA back end lacks them", "%s", feature);
  return lacks && memory == CEED_MEM_DEVICE;
}

static void without_source(const client *c) {
  if (cuda_lacks(c, true, "QFunctions without source")) return;
  check_apply(c, make_simple(c, make_scaled(c, "", 2, NULL), NULL),
              c->is_gpu ? "libCEED: the QFunction names no source" : "weft (fallback): the QFunction names no source");
  check_apply(c, make_simple(c, make_scaled(c, "no/such/file.h:scaled", 3, NULL), NULL),
              c->is_gpu ? "libCEED: the QFunction's source file was not found"
                        : "weft (fallback): the QFunction's source file was not found");
  check_apply(c, make_simple(c, make_function(c, host_only, host_only_loc, NULL, 0, NULL), NULL),
              !c->compiles ? NULL
              : c->is_gpu  ? "libCEED: cannot compile host_only"
                           : "weft (fallback): cannot compile host_only");
}

// A GPU has only the source, as with libCEED's own back ends.
static void drifting(const client *c) {
  if (c->is_gpu) return;
  set_by_program = 3;
  CeedOperator ops[] = {make_simple(c, make_function(c, by_macro, by_macro_loc, NULL, 0, NULL), NULL),
                        make_simple(c, make_function(c, by_variable, by_variable_loc, NULL, 0, NULL), NULL)};
  CeedVector zero = make_vector(c, count_nodes(line), 0);
  CeedVectorSetValue(zero, 0);
  for (int i = 0; i < 2; i++) {
    apply(ops[i], zero, make_vector(c, count_nodes(line), 1));
    check_apply(c, ops[i], c->compiles ? "weft (fallback): the QFunction's source gives other values" : NULL);
  }
}

static void with_defines(const client *c) {
#if CEED_VERSION_GE(0, 13, 0)
  CeedAddJitDefine(c->ceed, "HOST_FACTOR=4");
  check_apply(c, make_simple(c, make_function(c, host_only, host_only_loc, NULL, 0, NULL), NULL), NULL);
#else
  if (c->is_weft) tap_skip("libCEED 0.12 lacks it", "CeedAddJitDefine");
#endif
}

static void oriented(const client *c) {
  if (cuda_lacks(c, !CEED_VERSION_GE(0, 13, 0), "oriented restrictions")) return;
  const CeedInt offsets[] = {0, 1, 2, 2, 3, 4};
  const bool flipped[] = {false, true, false, true, false, false};
  CeedElemRestriction restriction = NULL;
  CeedElemRestrictionCreateOriented(c->ceed, 2, 3, 1, 1, 5, CEED_MEM_HOST, CEED_COPY_VALUES, offsets, flipped,
                                    &restriction);
  check_apply(c, make_simple(c, make_scaled(c, scaled_loc, 2, NULL), restriction),
              "libCEED: input u has an oriented restriction");
  CeedElemRestrictionDestroy(&restriction);
}

static void divergence(const client *c) {
  if (cuda_lacks(c, !CEED_VERSION_GE(0, 13, 0), "H(div) bases")) return;
  const CeedScalar values[2][3] = {{1, 2, 3}, {4, 5, 6}}, divergences[] = {1, -2, 4}, place[] = {0.3, 0.3}, weight = 1;
  CeedBasis basis = NULL;
  CeedBasisCreateHdiv(c->ceed, CEED_TOPOLOGY_TRIANGLE, 1, 3, 1, values[0], divergences, place, &weight, &basis);
  CeedElemRestriction restriction = make_restriction(c, line, 1, false);
  const operand operands[] = {{"u", CEED_EVAL_DIV, 1, restriction, basis, NULL},
                              {"v", CEED_EVAL_DIV, 1, restriction, basis, NULL}};
  check_apply(c, make_operator(c, make_scaled(c, scaled_loc, 2, NULL), 1, 1, operands),
              "libCEED: input u has an H(div) basis");
  CeedBasisDestroy(&basis);
}

// One element, since libCEED's back ends differ on whether later elements see the earlier ones' sums.
static void in_place(const client *c) {
  CeedOperator op =
      make_simple(c, make_scaled(c, scaled_loc, 2, NULL), make_restriction(c, (lattice){1, 1, 2}, 1, false));
  CeedVector u = make_vector(c, 3, 1);
  CeedOperatorApplyAdd(op, u, u, CEED_REQUEST_IMMEDIATE);
  compare(c, u, "u += A u");
  check_route(c, op, "libCEED: input u and output v are one vector");
  check_apply(c, op, NULL);
}

static void no_elements(const client *c) {
  CeedElemRestriction restriction = NULL;
  CeedElemRestrictionCreate(c->ceed, 0, 3, 1, 1, 5, CEED_MEM_HOST, CEED_COPY_VALUES, (const CeedInt[]){0},
                            &restriction);
  check_apply(c, make_simple(c, make_scaled(c, scaled_loc, 2, NULL), restriction), "libCEED: it has no elements");
  CeedElemRestrictionDestroy(&restriction);
}

static void basis_alone(const client *c) {
  CeedVector values = make_vector(c, 8, 1);
  CeedBasisApply(make_basis(c, line, 1, 8, true), 1, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, make_vector(c, 3, 2), values);
  compare(c, values, "the delegate interpolates");
}

static int runs_of(CeedQFunctionContext context) {
  const settings *s = NULL;
  CeedQFunctionContextGetDataRead(context, CEED_MEM_HOST, (void *)&s);
  const int runs = s->has_run;
  CeedQFunctionContextRestoreDataRead(context, (void *)&s);
  return runs;
}

static void written_context(const client *c) {
  CeedQFunctionContext context = NULL;
  check_apply(c, make_simple(c, make_scaled(c, scaled_loc, 2, &context), NULL), NULL);
  if (!c->is_weft) return;
  tap_ok(runs_of(context) == 1, "what a QFunction writes to its context is kept");
  if (c->is_gpu) return;

  const lattice large = {1, 20000, 2};
  const int threads = omp_get_max_threads();
  CeedOperator op = make_simple(c, make_function(c, counted, counted_loc, &(settings){0}, sizeof(settings), &context),
                                make_restriction(c, large, 1, false));
  CeedVector u = make_vector(c, count_nodes(large), 1), y = make_vector(c, count_nodes(large), 2);
  omp_set_num_threads(4);
  apply(op, u, y);
  const int once = runs_of(context);
  for (int i = 1; i < 20; i++) apply(op, u, y);
  tap_ok(once > 0 && runs_of(context) == 20 * once && omp_get_max_threads() == 4, "and threads lose none of it");
  omp_set_num_threads(threads);
}

static void check_error(const client *c, int code, const char *words) {
  const char *message = "";
  CeedGetErrorMessage(c->ceed, &message);
  if (!tap_ok(code != 0 && strstr(message, words), "the handler gets '%s'", words)) tap_note("%d: %s", code, message);
}

static void errors(const client *c) {
  if (!c->is_weft) return;
  CeedSetErrorHandler(c->ceed, CeedErrorStore);
  CeedOperator op = make_simple(c, make_scaled(c, scaled_loc, 0, NULL), NULL);
  CeedVector u = make_vector(c, count_nodes(line), 1), y = make_vector(c, count_nodes(line), 2), unset = NULL;
  check_error(c, CeedOperatorApply(op, u, make_vector(c, 3, 0), CEED_REQUEST_IMMEDIATE),
              "output v of scaled needs 15 entries, but its vector has 3");
  check_error(c, CeedOperatorApply(op, CEED_VECTOR_NONE, y, CEED_REQUEST_IMMEDIATE), "input u of scaled is active");
  CeedVectorCreate(c->ceed, count_nodes(line), &unset);
  check_error(c, CeedOperatorApply(op, unset, y, CEED_REQUEST_IMMEDIATE), "no valid data");
  CeedVectorDestroy(&unset);
  if (!c->is_gpu) check_error(c, CeedOperatorApply(op, u, y, CEED_REQUEST_IMMEDIATE), "function returned 1");
  tap_ok(CeedVectorSetValue(u, 0) == 0 && CeedVectorSetValue(y, 0) == 0, "failures leave no vector locked");

  CeedOperator sum = NULL;
  const char *route = NULL;
  CeedOperatorCreateComposite(c->ceed, &sum);
  check_error(c, weft_ceed_get_route(sum, &route), "is a composite");
  CeedOperatorDestroy(&sum);
}

int main(void) {
  static const scenario scenarios[] = {
      {"without source", without_source},
      {"with defines", with_defines},
      {"oriented", oriented},
      {"H(div)", divergence},
      {"in place", in_place},
      {"no elements", no_elements},
      {"written context", written_context},
      {"errors", errors},
      {"drifting", drifting},
      {"a basis alone", basis_alone},
  };
  int failures = 0;
  for (int i = 0; i < 40; i++) failures += weft_ceed_register() != 0;
  tap_ok(failures == 0, "registering again takes none of libCEED's 32 places");
  return run_scenarios(sizeof scenarios / sizeof *scenarios, scenarios);
}
