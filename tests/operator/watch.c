// Who hears of weft_operator_update.
#include "tests/tap.h"

#include <string.h>

static void count_call(void *calls) { ++*(int *)calls; }

static bool has_factors(weft_operator *op, const char *kind) {
  const char *factors = NULL;
  TAP_MUST(weft_operator_get_info(op, "factors", &factors));
  return strcmp(factors, kind) == 0;
}

// One triangle of order 2 with straight sides, so that bending one makes an update rebuild its operators.
static void test_watchers(weft_context *context) {
  double nodes[] = {0, 0.5, 1, 0, 0.5, 0, 0, 0, 0, 0.5, 0.5, 1};
  weft_restriction *scalars = NULL, *vectors = NULL;
  weft_basis *basis = NULL;
  weft_geometry *geometry = NULL;
  weft_operator *terms[2] = {NULL}, *sum = NULL;
  int of_term = 0, of_sum = 0;
  TAP_MUST(weft_restriction_create_strided(context, 1, 6, 1, 1, 6, 6, 6, &scalars));
  TAP_MUST(weft_restriction_create_strided(context, 1, 6, 2, 1, 6, 12, 12, &vectors));
  TAP_MUST(weft_basis_create_lagrange(context, WEFT_TRIANGLE, 2, WEFT_UNIFORM, WEFT_GAUSS, 3, &basis));
  TAP_MUST(weft_geometry_create(vectors, basis, weft_host_span(nodes, 12), &geometry));
  TAP_MUST(weft_geometry_set_option(geometry, "fixed", "1"));
  TAP_MUST(weft_geometry_set_option(geometry, "factors", "recomputed"));
  for (int t = 0; t < 2; t++) TAP_MUST(weft_operator_create_mass(geometry, scalars, basis, NULL, &terms[t]));
  TAP_MUST(weft_operator_create_sum(2, terms, &sum));

  tap_fails(weft_operator_watch(NULL, count_call, NULL), WEFT_ERROR_ARGUMENT, "op is NULL", "no operator");
  tap_fails(weft_operator_watch(sum, NULL, NULL), WEFT_ERROR_ARGUMENT, "callback is NULL", "no callback");
  TAP_MUST(weft_operator_watch(terms[0], count_call, &of_term));
  TAP_MUST(weft_operator_watch(sum, count_call, &of_sum));
  for (int t = 0; t < 2; t++) TAP_MUST(weft_operator_update(terms[t], NULL));
  tap_ok(of_term == 1 && of_sum == 2, "a term's watcher hears of that term, and a sum's of all");

  const bool was_affine = has_factors(terms[0], "affine");
  nodes[4] += 0.1;
  TAP_MUST(weft_geometry_update(geometry, weft_host_span(nodes, 12)));
  for (int turn = 0; turn < 2; turn++) TAP_MUST(weft_operator_update(terms[0], NULL));
  tap_ok(was_affine && has_factors(terms[0], "stored") && of_term == 3 && of_sum == 4,
         "watchers outlast a change in the kind of factors");

  TAP_MUST(weft_operator_unwatch(sum, count_call, &of_sum));
  for (int t = 0; t < 2; t++) TAP_MUST(weft_operator_update(terms[t], NULL));
  tap_ok(of_term == 4 && of_sum == 4, "one watcher leaves, and the other stays");

  void *const handles[] = {scalars, vectors, basis, geometry, terms[0], terms[1], sum};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) weft_release(handles[i]);
}

int main(void) {
  tap_on_context("fallback", test_watchers);
  return tap_done();
}
