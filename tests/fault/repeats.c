// Calls that a time loop repeats must neither allocate nor pile up memory.
#include "allocator.h"
#include "tests/tap.h"

#include <weft/fem.h>
#include <weft/forall.h>

enum { NODES = 9 };

// clang-format off
WEFT_WITH_SOURCE(add_text, WEFT_KERNEL(add, WEFT_CONSTANT(N), double *y) { WEFT_FORALL(i, 1) y[i] += N; })
// clang-format on

static void check_repeats(weft_context *context) {
  const weft_cell_list cell = {WEFT_SEGMENT, 1, (const int64_t[]){0, 1}, (const double[]){0, 1}};
  weft_mesh *mesh = NULL;
  weft_space *space = NULL;
  weft_domain *cells = NULL;
  weft_operator *op = NULL;
  weft_solver *solver = NULL;
  weft_span ones, zeros;
  double square = 0;
  TAP_MUST(weft_mesh_create(&(weft_mesh_arrays){1, 1, WEFT_UNIFORM, 1, &cell, 0, NULL, NULL}, &mesh));
  TAP_MUST(weft_space_create(context, mesh, WEFT_H1, NODES - 1, 1, &space));
  TAP_MUST(weft_domain_create(space, NULL, (weft_rules){.tensor = NODES}, &cells));
  TAP_MUST(weft_domain_create_diffusion(cells, NULL, &op));
  TAP_MUST(weft_solver_create(context, op, &solver));
  TAP_MUST(weft_space_allocate(space, &ones));
  TAP_MUST(weft_space_allocate(space, &zeros));
  TAP_MUST(weft_fill(context, ones, 1));

  TAP_MUST(weft_dot(context, ones, zeros, &square));
  set_shortage((shortage){.first = 0, .lasts = true});
  const weft_status status = weft_dot(context, ones, ones, &square);
  const bool allocated = shortage_has_struck();
  set_shortage((shortage){.first = -1});
  tap_ok(status == WEFT_OK && !allocated && square == NODES, "a second dot product allocates nothing");

  TAP_MUST(weft_solver_fix_mean(solver, ones));
  const long held = count_held();
  TAP_MUST(weft_solver_fix_mean(solver, ones));
  tap_fails(weft_solver_fix_mean(solver, zeros), WEFT_ERROR_ARGUMENT, "positive sum", "weights of 0 are refused");
  tap_ok(count_held() == held, "fixing the mean again holds no more memory");

  weft_free(context, &ones);
  weft_free(context, &zeros);
  void *const handles[] = {solver, op, cells, space, mesh};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
}

static void check_constants(weft_context *context) {
  weft_span y;
  double value = 0;
  TAP_MUST(weft_allocate(context, WEFT_FLOAT64, 1, &y));
  TAP_MUST(weft_fill(context, y, 0));
  TAP_MUST(weft_context_add_kernels(context, "add", add_text));
  for (int size = 1; size <= 2; size++) TAP_MUST(WEFT_LAUNCH(context, add, size, y.data));
  set_shortage((shortage){.first = 0, .lasts = true});
  for (int size = 1; size <= 2; size++) TAP_MUST(WEFT_LAUNCH(context, add, size, y.data));
  const bool allocated = shortage_has_struck();
  set_shortage((shortage){.first = -1});
  TAP_MUST(weft_copy(context, y, weft_host_span(&value, 1)));
  tap_ok(!allocated && value == 6, "a launch with earlier constants allocates nothing");
  weft_free(context, &y);
}

int main(void) {
  tap_on_context("fallback", check_repeats);
  tap_on_context("cuda", check_repeats);
  tap_each_context(check_constants);
  return tap_done();
}
