// Compiles each family of kernels for a GPU that need not exist. Nothing runs, so only the statuses are checked.
#include "composite.h"

static void compile_operator(weft_operator *op, int components, int checks, const char *path, const char *name) {
  int64_t rows = 0;
  int64_t count = 0;
  TAP_MUST(weft_operator_get_sizes(op, &rows, NULL));
  check_info(op, "path", path, name);
  if (checks & TRANSPOSE) tap_succeeds(weft_operator_prepare(op, WEFT_TRANSPOSE), "%s: transpose", name);
  if (checks & DIAGONAL) tap_succeeds(weft_operator_diagonal(op, zeros(rows)), "%s: diagonal", name);
  if (checks & BLOCKS)
    tap_succeeds(weft_operator_block_diagonal(op, zeros(rows * components)), "%s: block diagonal", name);
  if (!(checks & COO)) return;
  TAP_MUST(weft_operator_coo_count(op, &count));
  tap_succeeds(weft_operator_coo_values(op, zeros(count)), "%s: COO", name);
}

static void compile_problem(weft_context *context, problem p, int checks, const char *path) {
  const ref_form form = ref_form_create(p);
  weft_operator *op = NULL;
  if (tap_succeeds(create_operator(context, make_geometry(context, &form), &form, &op), "%s: set-up", describe(p)))
    compile_operator(keep(op), form.trial.components, checks, path, describe(p));
  end_case();
}

static void compile_one_call_operators(weft_context *context) {
  compile_problem(context, (problem){MASS, WEFT_SEGMENT, {3}, 2, 2, 0, 4, 3, HOLES}, APPLY, "fused");
  compile_problem(context, (problem){DIFFUSION, WEFT_HEXAHEDRON, {2, 1, 1}, 1, 3, 0, 4, 1, COLLOCATED | RECOMPUTED},
                  DIAGONAL, "fused");
  compile_problem(context,
                  (problem){CONVECTION, WEFT_QUADRILATERAL, {2, 2}, 2, 2, 0, 4, 1, SURFACE | UNSYMMETRIC | PER_POINT},
                  TRANSPOSE, "fused");
  compile_problem(context, (problem){ELASTICITY, WEFT_QUADRILATERAL, {2, 2}, 2, 2, 0, 3, 0, 0}, BLOCKS | COO, "fused");
  compile_problem(context, (problem){GRADIENT, WEFT_HEXAHEDRON, {2, 1, 1}, 2, 2, 1, 3, 0, JACOBIANS}, TRANSPOSE,
                  "fused");
  compile_problem(context, (problem){DIVERGENCE, WEFT_TETRAHEDRON, {1, 1, 1}, 2, 2, 1, 2, 0, DENSE}, COO, "fused");
  compile_problem(context, (problem){MASS, WEFT_HEXAHEDRON, {1, 1, 1}, 1, 1, 0, 32, 1, STORED}, APPLY, "spilled");
  for (form_kind form = MASS; form <= DIVERGENCE && tap_full(); form++)
    for (int order = 1; order <= 8; order++)
      compile_problem(context, (problem){form, WEFT_HEXAHEDRON, {2, 1, 1}, 2, order, order, order + 2, 1, 0},
                      form < GRADIENT ? EVERYTHING : TRANSPOSE | COO, "fused");
}

// composite_unfused ends the test if a stand-alone restriction, basis or function does not compile.
static void compile_users_operator(weft_context *context) {
  static const recipe r = {"a user's operator",
                           WEFT_QUADRILATERAL,
                           {2, 2},
                           3,
                           HOLES,
                           {{2, 2, 0}},
                           {{GRADIENTS, 0}, {WEIGHTS, 0}, {DATA, 0}},
                           {{VALUES, 0}},
                           true};
  composite *const c = make_composite(context, &r);
  compile_operator(c->op, 2, APPLY, "fused", r.name);
  composite_unfused(c, filled(c->length, 0));
  TAP_MUST(weft_context_set_option(context, "deterministic", "1"));
  compile_operator(c->op, 2, APPLY, "fused", "the same with an ordered sum");
  end_case();
}

// This also shows that the compiler really ran.
static void refuse_broken_source(weft_context *context) {
  weft_function *function = NULL;
  TAP_MUST(weft_function_create(
      context, "f", "\n\nint f(void *p, int n, const double *const *in, double *const *out) { return misspelt; }\n",
      NULL, &function));
  tap_fails(weft_function_apply(keep(function), 1, 1, (weft_span[]){zeros(1)}, 1, (weft_span[]){zeros(1)}),
            WEFT_ERROR_COMPILE, "(3)", "a compile error has the user's line number");
  end_case();
}

static void run(weft_context *context) {
  compile_one_call_operators(context);
  compile_users_operator(context);
  refuse_broken_source(context);
}

int main(void) {
  tap_on_context("nvrtc", run);
  return tap_done();
}
