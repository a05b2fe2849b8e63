// What cannot take the usual route, and what goes wrong.
#include "tests/libceed/support.h"

#define HOST_FACTOR 4
#define DRIFT 1.000000001

#include <drifting.h>
#include <host_only.h>
#include <omp.h>
#include <scaled.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <switching.h>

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

// The route of a small operator whose source is of no use.
static const char *without_kernel(const client *c, const char *reason) {
  static char route[200];
  snprintf(route, sizeof route, "%s: %s", c->is_gpu ? "libCEED" : "weft (fallback)", reason);
  return c->compiles ? route : NULL;
}

static void without_source(const client *c) {
  if (cuda_lacks(c, true, "QFunctions without source")) return;
  check_apply(c, make_simple(c, make_scaled(c, "", 2, NULL), NULL), without_kernel(c, "the QFunction names no source"));
  check_apply(c, make_simple(c, make_scaled(c, "no/such/file.h:scaled", 3, NULL), NULL),
              without_kernel(c, "the QFunction's source file was not found"));
  check_apply(c, make_simple(c, make_function(c, host_only, host_only_loc, NULL, 0, NULL), NULL),
              without_kernel(c, "cannot compile host_only"));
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
    check_apply(c, ops[i], without_kernel(c, "the QFunction's source gives other values"));
  }
}

static CeedOperator make_with_data(const client *c, CeedQFunction function, lattice l, CeedVector data) {
  CeedElemRestriction nodes = make_restriction(c, l, 1, false);
  CeedBasis basis = make_basis(c, l, 1, 4, true);
  const operand operands[] = {{"u", CEED_EVAL_INTERP, 1, nodes, basis, NULL},
                              {"data", CEED_EVAL_NONE, 1, make_strided(c, l.cells, 4, 1, NULL), NULL, data},
                              {"v", CEED_EVAL_INTERP, 1, nodes, basis, NULL}};
  return make_operator(c, function, 2, 1, operands);
}

// The two copies differ at one point of 4000, and at none while the data are 0.
static void one_odd_point(const client *c) {
  if (c->is_gpu) return;
  const lattice l = {1, 1000, 2};
  CeedVector data = make_vector(c, 4 * l.cells, 1);
  CeedOperator op = make_with_data(c, make_function(c, if_negative, if_negative_loc, NULL, 0, NULL), l, data);
  CeedVectorSetValue(data, 0);
  check_apply(c, op, c->compiles ? "weft (fallback): no result so far could confirm" : NULL);
  CeedScalar *values = NULL;
  CeedVectorGetArrayWrite(data, CEED_MEM_HOST, &values);
  for (int i = 0; i < 4 * l.cells; i++) values[i] = i == 2717 ? -1 : 1;
  CeedVectorRestoreArray(data, &values);
  check_apply(c, op, without_kernel(c, "the QFunction's source gives other values"));
}

// Rounding changes the ninth digit of this result, in either copy.
static void cancelling(const client *c) {
  if (!c->is_weft) return;
  CeedVector data = make_vector(c, 4 * line.cells, 1);
  CeedOperator op = make_with_data(c, make_function(c, cancelled, cancelled_loc, NULL, 0, NULL), line, data);
  CeedVector zero = make_vector(c, count_nodes(line), 0);
  CeedVectorSetValue(zero, 0);
  apply(op, zero, make_vector(c, count_nodes(line), 1));
  check_route(c, op, NULL);
}

static void small_components(const client *c) {
  if (c->is_gpu) return;
  CeedElemRestriction pairs = make_restriction(c, line, 2, true);
  CeedBasis basis = make_basis(c, line, 2, 4, true);
  const operand operands[] = {{"u", CEED_EVAL_INTERP, 2, pairs, basis, NULL},
                              {"v", CEED_EVAL_INTERP, 2, pairs, basis, NULL}};
  check_apply(c, make_operator(c, make_function(c, small_drift, small_drift_loc, NULL, 0, NULL), 1, 1, operands),
              without_kernel(c, "the QFunction's source gives other values"));
  check_apply(c, make_operator(c, make_function(c, rounded_zero, rounded_zero_loc, NULL, 0, NULL), 1, 1, operands),
              NULL);
}

// Gives the number of applies until the route changed from that of a small job.
static int apply_until_repaid(const client *c, CeedOperator op, lattice l) {
  CeedVector u = make_vector(c, count_nodes(l), 1), y = make_vector(c, count_nodes(l), 2);
  const char *route = "too little work";
  int count = 0;
  for (; count < 100000 && strstr(route, "too little work"); count++) {
    apply(op, u, y);
    weft_ceed_get_route(op, &route);
  }
  return count;
}

// A Ceed of its own is as lazy as a program's. Its kernels may be in the cache or not.
static void lazy(const client *eager) {
  if (!eager->is_weft || eager->is_gpu || !eager->compiles) return;
  client c = *eager;
  const lattice l = {1, 300000, 2};
  unsetenv("WEFT_JIT");
  CeedInit("/cpu/self/weft", &c.ceed);
  CeedOperator op = make_simple(&c, make_scaled(&c, scaled_loc, 2, NULL), NULL);
  for (int i = 0; i < 10; i++) apply(op, make_vector(&c, count_nodes(line), 1), make_vector(&c, count_nodes(line), 2));
  check_route(&c, op, "weft (fallback): too little work so far");
  tap_ok(count_logged("compiled") + count_logged("loaded") == 0, "a small job has no kernel");

  op = make_simple(&c, make_scaled(&c, scaled_loc, 2, NULL), make_restriction(&c, l, 1, false));
  const int applies = apply_until_repaid(&c, op, l);
  tap_ok(applies > 1, "a large one starts without");
  tap_ok(count_logged("runs in libCEED: too little work") == 1, "in libCEED, which is faster than the fallback");
  check_route(&c, op, "weft (fused)");
  tap_ok(count_logged("compiled scaled") + count_logged("loaded scaled") == 1, "and gets just one");

  bool is_deterministic = false;
  CeedIsDeterministic(c.ceed, &is_deterministic);
  op = make_simple(&c, make_scaled(&c, scaled_loc, 2, NULL), make_restriction(&c, l, 1, false));
  tap_ok(is_deterministic && apply_until_repaid(&c, op, l) == applies, "no clock or cache decides when");

  op = make_simple(&c, make_function(&c, by_macro, by_macro_loc, NULL, 0, NULL), make_restriction(&c, l, 1, false));
  apply_until_repaid(&c, op, l);
  check_route(&c, op, "libCEED: the QFunction's source gives other values");
  CeedDestroy(&c.ceed);
}

// libCEED's blocked back ends would apply the signs that this copy lacks, so even a large operator must stay.
static void unsigned_copy(const client *c) {
  enum { ELEMENTS = 20000 };
  static CeedInt offsets[3 * ELEMENTS];
  static bool flipped[3 * ELEMENTS];
  if (c->is_gpu || has_device_vectors(c)) return;
  for (int i = 0; i < 3 * ELEMENTS; i++) offsets[i] = i - i / 3, flipped[i] = i % 5 == 0;
  CeedElemRestriction *const oriented = new_restriction(), *const copy = new_restriction();
  CeedElemRestrictionCreateOriented(c->ceed, ELEMENTS, 3, 1, 1, 2 * ELEMENTS + 1, CEED_MEM_HOST, CEED_COPY_VALUES,
                                    offsets, flipped, oriented);
  CeedElemRestrictionCreateUnsignedCopy(*oriented, copy);
  check_apply(c, make_simple(c, make_scaled(c, "", 2, NULL), *copy), "weft (fallback)");
}

static void with_switch(const client *c) {
  for (int choice = 0; choice < 4; choice++)
    check_apply(c, make_simple(c, make_function(c, by_context, by_context_loc, &choice, sizeof choice, NULL), NULL),
                NULL);
  if (c->compiles && !c->is_gpu) tap_ok(count_logged("did not vectorise") == 0, "a switch leaves a loop vectorised");
  CeedElemRestriction nodes = make_restriction(c, (lattice){1, 40, 2}, 1, false);
  check_apply(c, make_simple(c, make_function(c, by_value, by_value_loc, NULL, 0, NULL), nodes), NULL);
}

static void with_defines(const client *c) {
#if CEED_VERSION_GE(0, 13, 0)
  CeedAddJitDefine(c->ceed, "HOST_FACTOR=4");
  check_apply(c, make_simple(c, make_function(c, host_only, host_only_loc, NULL, 0, NULL), NULL), NULL);
#else
  if (c->is_weft) tap_skip("libCEED 0.12 lacks it", "CeedAddJitDefine");
#endif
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
      {"without source", without_source, false},
      {"with defines", with_defines, false},
      {"in place", in_place, false},
      {"no elements", no_elements, false},
      {"written context", written_context, false},
      {"errors", errors, false},
      {"drifting", drifting, false},
      {"one odd point", one_odd_point, false},
      {"cancelling", cancelling, false},
      {"small components", small_components, false},
      {"lazy", lazy, false},
      {"an unsigned copy", unsigned_copy, false},
      {"a switch", with_switch, false},
      {"a basis alone", basis_alone, false},
  };
  int failures = 0;
  for (int i = 0; i < 40; i++) failures += weft_ceed_register() != 0;
  tap_ok(failures == 0, "registering again takes none of libCEED's 32 places");
  return run_scenarios(sizeof scenarios / sizeof *scenarios, scenarios);
}
