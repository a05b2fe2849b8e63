// Sizes past 32 bits. WEFT_TEST_HUGE=1 adds an operator that needs about 24 GB on the GPU and 4 GB on the host.
#include "fixture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CELLS = 120 };

// No two cells are alike, so that an index which wraps round reads the wrong factors. The volume stays 1.
static double grade(double t) { return t * (1 + t) / 2; }

static double *x_at_nodes(const ref_space *space) {
  double *const u = ref_allocate(space->length, sizeof *u);
  for (int64_t e = 0; e < space->elements; e++) {
    const double left = grade((double)(e % CELLS) / CELLS);
    const double right = grade((double)(e % CELLS + 1) / CELLS);
    for (int n = 0; n < space->basis.nodes; n++)
      u[ref_entry(space, e, n, 0)] = left + (right - left) * space->basis.positions[n][0];
  }
  return u;
}

// Leaves the device between 4 and 8 GB.
static void check_on_a_full_device(weft_context *context, weft_geometry *geometry, weft_restriction *restriction,
                                   weft_basis *basis) {
  weft_span ballast[128] = {{0}};
  int count = 0;
  while (count < COUNT(ballast) && weft_allocate(context, WEFT_FLOAT64, 500000000, &ballast[count]) == WEFT_OK) count++;
  if (count > 0) TAP_MUST(weft_free(context, &ballast[--count]));
  weft_operator *op = NULL;
  tap_fails(weft_operator_create_diffusion(geometry, restriction, basis, NULL, &op), WEFT_ERROR_MEMORY, "memory",
            "on a full device, set-up fails cleanly");
  weft_release(op);
  while (count > 0) TAP_MUST(weft_free(context, &ballast[--count]));
}

static void check_huge_operator(weft_context *context) {
  const ref_form form =
      ref_form_create((problem){DIFFUSION, WEFT_HEXAHEDRON, {CELLS, CELLS, CELLS}, 1, 4, 0, 6, 1, UNIT | ONE | STORED});
  for (int64_t i = 0; i < form.geometry.length; i++) form.coordinates[i] = grade(form.coordinates[i]);
  weft_geometry *const geometry = make_geometry(context, &form);
  weft_restriction *const restriction = make_restriction(context, &form.trial);
  weft_basis *const basis = make_basis(context, &form.trial.basis);
  check_on_a_full_device(context, geometry, restriction, basis);

  weft_operator *op = NULL;
  weft_point_data *data = NULL;
  int64_t elements = 0;
  int points = 0;
  int components = 0;
  TAP_MUST(weft_operator_create_diffusion(geometry, restriction, basis, NULL, &op));
  TAP_MUST(weft_operator_get_factors(keep(op), &data));
  TAP_MUST(weft_point_data_get_sizes(data, &elements, &points, &components));
  tap_ok(elements * points * components > INT32_MAX, "the operator stores more than 2^31 values");

  const int64_t n = form.trial.length;
  const double *const u = x_at_nodes(&form.trial);
  double *const y = filled(n, NAN);
  TAP_MUST(weft_operator_apply(op, 0, weft_host_span(filled(n, 1), n), weft_host_span(y, n)));
  tap_near_array(n, y, ref_allocate(n, sizeof *y), TOLERANCE, "A 1 = 0");
  TAP_MUST(weft_operator_apply(op, 0, weft_host_span(u, n), weft_host_span(y, n)));
  // Each of the 1e8 entries of A u carries a rounding error of about 1e-18, and these need not cancel.
  tap_near(ref_dot(n, u, y), 1, 1e-10, "u . A u is the volume for u = x");
  end_case();
}

// 470 TB is more than an address space holds.
static void check_beyond_any_memory(weft_context *context) {
  const ref_basis tables = ref_basis_create(WEFT_HEXAHEDRON, 1, 17, 0);
  weft_basis *const basis = make_basis(context, &tables);
  weft_point_data *data = NULL;
  tap_fails(weft_point_data_create(basis, 2000000000, 6, &data), WEFT_ERROR_MEMORY, "memory",
            "data that cannot fit is refused");
  tap_ok(weft_point_data_create(basis, INT64_MAX / 2, 8, &data) != WEFT_OK && !data, "so is data whose size overflows");
  tap_succeeds(weft_point_data_create(basis, 2, 6, &data), "the context still works");
  keep(data);
  end_case();
}

int main(void) {
  tap_each_context(check_beyond_any_memory);
  const char *const wanted = getenv("WEFT_TEST_HUGE");
  if (wanted && strcmp(wanted, "1") == 0) tap_on_context("cuda", check_huge_operator);
  else tap_skip("needs WEFT_TEST_HUGE=1 and a large GPU", "an operator of more than 2^31 values");
  return tap_done();
}
