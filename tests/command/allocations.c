// Each allocation of a multigrid solve fails in turn. The linker sends the library's calls to the wrappers here.
#include "base/error.h"
#include "tests/tap.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft/fem.h>

static long until_failure = -1, live_vectors;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
void *__real_weft_host_allocate(int64_t count, size_t size);
weft_status __real_weft_allocate(weft_context *context, weft_type type, int64_t length, weft_span *span);
weft_status __real_weft_free(weft_context *context, weft_span *span);

void *__wrap_weft_host_allocate(int64_t count, size_t size) {
  return until_failure-- ? __real_weft_host_allocate(count, size) : NULL;
}

weft_status __wrap_weft_allocate(weft_context *context, weft_type type, int64_t length, weft_span *span) {
  const weft_status status = __real_weft_allocate(context, type, length, span);
  live_vectors += span->data != NULL;
  return status;
}

weft_status __wrap_weft_free(weft_context *context, weft_span *span) {
  live_vectors -= span->data != NULL;
  return __real_weft_free(context, span);
}
// NOLINTEND(bugprone-reserved-identifier)

// Of orders 2 and 1.
static weft_space *spaces[2];
static weft_region *boundary;
static weft_operator *prolongation;

typedef struct {
  weft_formula *k, *one;
  weft_domain *domains[2];
  weft_operator *ops[2];
  weft_solver *solver;
} handles;

static weft_status solve(weft_context *context, handles *h, double *distance) {
  double b[500] = {0}, u[500] = {0};
  int64_t n = 0;
  WEFT_TRY(weft_space_get_sizes(spaces[0], NULL, NULL, &n));
  WEFT_TRY(weft_formula_create("1", &h->one));
  WEFT_TRY(weft_formula_create("5", &h->k));
  WEFT_TRY(weft_formula_set_group(h->k, "plate", "2 + x"));
  for (int i = 0; i < 2; i++) {
    WEFT_TRY(weft_domain_create(spaces[i], NULL, (weft_rules){.tensor = 3}, &h->domains[i]));
    WEFT_TRY(weft_domain_create_diffusion(h->domains[i], h->k, &h->ops[i]));
  }
  WEFT_TRY(weft_domain_add_load(h->domains[0], h->one, weft_host_span(b, n)));
  WEFT_TRY(weft_space_interpolate(spaces[0], boundary, h->one, weft_host_span(u, n)));
  WEFT_TRY(weft_solver_create(context, h->ops[0], &h->solver));
  WEFT_TRY(weft_solver_fix_region(h->solver, spaces[0], boundary));
  WEFT_TRY(weft_solver_add_level(h->solver, h->ops[1], prolongation));
  WEFT_TRY(weft_solver_set_limits(h->solver, 0.1, 10));
  WEFT_TRY(weft_solver_solve(h->solver, weft_host_span(b, n), weft_host_span(u, n)));
  return weft_domain_distance(h->domains[0], weft_host_span(u, n), h->one, distance);
}

static weft_status attempt(weft_context *context, long failure, double *distance) {
  handles h = {0};
  until_failure = failure;
  const weft_status status = solve(context, &h, distance);
  void *const all[] = {h.k, h.one, h.domains[0], h.domains[1], h.ops[0], h.ops[1], h.solver};
  for (size_t i = 0; i < sizeof all / sizeof *all; i++) weft_release(all[i]);
  return status;
}

static void sweep(weft_context *context) {
  const char *top = getenv("top_srcdir");
  char path[4096];
  weft_mesh *mesh = NULL;
  (void)snprintf(path, sizeof path, "%s/examples/meshes/plate-quad3.msh", top ? top : ".");
  TAP_MUST(weft_mesh_read(path, &mesh));
  TAP_MUST(weft_region_create(mesh, WEFT_BOUNDARY, NULL, &boundary));
  for (int i = 0; i < 2; i++) TAP_MUST(weft_space_create(context, mesh, WEFT_H1, 2 - i, 1, &spaces[i]));
  TAP_MUST(weft_space_create_transfer(spaces[1], spaces[0], &prolongation));

  double expected = 0, distance = 0;
  TAP_MUST(attempt(context, -1, &expected));
  const long live = live_vectors;
  long failure = 0, wrong = 0;
  for (until_failure = -1; until_failure < 0; failure++) {
    const weft_status status = attempt(context, failure, &distance);
    const bool right = status == WEFT_OK && fabs(distance - expected) < 1e-12;
    wrong += !(right || status == WEFT_ERROR_MEMORY) || live_vectors != live;
  }
  until_failure = -1;
  tap_ok(!wrong && failure > 100, "each of %ld failures gives the answer or an error, and frees its vectors", failure);
  void *const all[] = {prolongation, spaces[0], spaces[1], boundary, mesh};
  for (size_t i = 0; i < sizeof all / sizeof *all; i++) weft_release(all[i]);
}

int main(void) {
  tap_on_context("fallback", sweep);
  return tap_done();
}
