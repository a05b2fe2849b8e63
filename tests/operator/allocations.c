// What must not allocate, and what happens when an allocation fails. The linker sends the library's allocations here.
#include "fixture.h"

#include <errno.h>
#include <math.h>

static int64_t allocations;
static int64_t doomed = -1; // the allocation that fails

static bool is_allowed(void) { return allocations++ != doomed; }

void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *memory, size_t bytes) __asm__("__real_realloc");
int real_posix_memalign(void **memory, size_t alignment, size_t bytes) __asm__("__real_posix_memalign");
weft_status real_device_allocate(void *device, size_t bytes, void **memory) __asm__("__real_weft_device_allocate");
void *counted_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *counted_realloc(void *memory, size_t bytes) __asm__("__wrap_realloc");
int counted_posix_memalign(void **memory, size_t alignment, size_t bytes) __asm__("__wrap_posix_memalign");
weft_status counted_device_allocate(void *device, size_t bytes, void **memory) __asm__("__wrap_weft_device_allocate");

void *counted_calloc(size_t count, size_t size) { return is_allowed() ? real_calloc(count, size) : NULL; }

void *counted_realloc(void *memory, size_t bytes) { return is_allowed() ? real_realloc(memory, bytes) : NULL; }

int counted_posix_memalign(void **memory, size_t alignment, size_t bytes) {
  return is_allowed() ? real_posix_memalign(memory, alignment, bytes) : ENOMEM;
}

weft_status counted_device_allocate(void *device, size_t bytes, void **memory) {
  *memory = NULL;
  return is_allowed() ? real_device_allocate(device, bytes, memory) : WEFT_ERROR_MEMORY;
}

static void check_steady_state(weft_context *context, problem p) {
  if (!is_wanted(context, p.traits)) return;
  const ref_form form = ref_form_create(p);
  const weft_span values = geometry_values(&form);
  const weft_span moved = to_device(context, values.length, values.data);
  const weft_coefficient c = {to_device(context, form.coefficient_length, form.coefficient),
                              form.coefficient_components};
  const weft_span x = to_device(context, form.trial.length, filled(form.trial.length, 1));
  const weft_span y = to_device(context, form.test.length, filled(form.test.length, 1));
  weft_geometry *const geometry = make_geometry(context, &form);
  weft_operator *op = NULL;
  TAP_MUST(create_operator(context, geometry, &form, &op));
  const char *const name = describe(p);
  TAP_MUST(weft_operator_prepare(keep(op), 0));
  TAP_MUST(weft_operator_prepare(op, WEFT_TRANSPOSE | WEFT_ADD));

  int64_t before = allocations;
  TAP_MUST(weft_operator_apply(op, 0, x, y));
  TAP_MUST(weft_operator_apply(op, WEFT_TRANSPOSE | WEFT_ADD, y, x));
  tap_ok(allocations == before, "%s: a prepared apply allocates nothing", name);
  before = allocations;
  TAP_MUST(weft_geometry_update(geometry, moved));
  TAP_MUST(weft_operator_update(op, &c));
  TAP_MUST(weft_operator_apply(op, 0, x, y));
  tap_ok(allocations == before, "%s: an update allocates nothing", name);
  end_case();
}

// Unless a geometry is fixed, an operator created on affine cells is ready for them to bend.
static void check_bending(weft_context *context, problem p) {
  const ref_form form = ref_form_create(p);
  const int64_t n = form.trial.length;
  const weft_span straight = geometry_values(&form), x = weft_host_span(ref_random(n, -1, 1), n);
  double *const bent = copy_of(straight.length, straight.data), *const y = filled(2 * n, NAN);
  for (int64_t i = 0; i < straight.length; i++) bent[i] += 0.01 * sin((double)i);
  weft_basis *const basis = make_basis(context, &form.trial.basis);
  weft_restriction *const restriction = make_restriction(context, &form.trial);
  weft_geometry *geometry = NULL;
  weft_operator *updated = NULL, *fresh = NULL;
  TAP_MUST(weft_geometry_create(make_restriction(context, &form.geometry), make_basis(context, &form.geometry.basis),
                                straight, &geometry));
  TAP_MUST(weft_operator_create_diffusion(keep(geometry), restriction, basis, NULL, &updated));
  TAP_MUST(weft_operator_apply(keep(updated), 0, x, weft_host_span(y, n)));
  const long before = (long)allocations;
  TAP_MUST(weft_geometry_update(geometry, weft_host_span(bent, straight.length)));
  TAP_MUST(weft_operator_update(updated, NULL));
  TAP_MUST(weft_operator_apply(updated, 0, x, weft_host_span(y, n)));
  bool is_right = (long)allocations == before;
  TAP_MUST(weft_operator_create_diffusion(geometry, restriction, basis, NULL, &fresh));
  TAP_MUST(weft_operator_apply(keep(fresh), 0, x, weft_host_span(y + n, n)));
  for (int64_t i = 0; i < n; i++) is_right &= fabs(y[i] - y[n + i]) < TOLERANCE;
  tap_ok(is_right, "%s follows its cells as they bend, with no allocation", describe(p));
  end_case();
}

// A call that ran out of memory must work when it is made again.
#define TWICE(call) TAP_MUST((status = (call)) == WEFT_ERROR_MEMORY ? (call) : status)

static void use_an_operator(weft_context *context, const ref_form *form, weft_span x, weft_span *y) {
  const problem *const p = &form->problem;
  const ref_space *const spaces[] = {&form->geometry, &form->trial};
  const weft_coefficient c = coefficient_of(form);
  weft_restriction *r[2] = {0};
  weft_basis *b[2] = {0};
  weft_geometry *geometry = NULL;
  weft_operator *op = NULL;
  weft_operator *sum = NULL;
  weft_status status = WEFT_OK;
  for (int k = 0; k < 2; k++) {
    const ref_space *const s = spaces[k];
    TWICE(
        weft_restriction_create(context, s->elements, s->basis.nodes, s->components, 1, s->length, s->offsets, &r[k]));
    TWICE(weft_basis_create_lagrange(context, p->shape, s->basis.order, WEFT_UNIFORM, WEFT_GAUSS, p->points, &b[k]));
  }
  TWICE(weft_geometry_create(r[0], b[0], geometry_values(form), &geometry));
  TAP_MUST(weft_geometry_set_option(geometry, "fixed", "1"));
  TWICE(weft_operator_create_diffusion(geometry, r[1], b[1], &c, &op));
  TWICE(weft_operator_create_sum(1, &op, &sum));
  TWICE(weft_operator_apply(sum, 0, x, y[0]));
  TWICE(weft_operator_apply(sum, WEFT_TRANSPOSE, x, y[1]));
  TWICE(weft_operator_diagonal(sum, y[2]));
  TWICE(weft_operator_block_diagonal(sum, y[3]));
  TWICE(weft_operator_coo_values(sum, y[4]));
  TWICE(weft_restriction_multiplicity(r[1], y[5]));
  void *const handles[] = {r[0], r[1], b[0], b[1], geometry, op, sum};
  for (int k = 0; k < COUNT(handles); k++) weft_release(handles[k]);
}

// Each allocation fails in turn, until there is none left to fail. The results must be those of a run with no failure.
static void check_failures(weft_context *context, problem p) {
  const ref_form form = ref_form_create(p);
  const int64_t n = form.trial.length;
  const int64_t lengths[] = {n, n, n, n, form.elements * form.trial.basis.nodes * form.trial.basis.nodes, n};
  const int64_t total = 5 * n + lengths[4];
  double *const got = filled(total, NAN);
  weft_span y[COUNT(lengths)];
  for (int64_t k = 0, at = 0; k < COUNT(lengths); at += lengths[k], k++) y[k] = weft_host_span(got + at, lengths[k]);
  const weft_span x = weft_host_span(ref_random(n, -1, 1), n);
  use_an_operator(context, &form, x, y);
  const double *const expected = copy_of(total, got);

  int failures = -1;
  bool is_right = true;
  do {
    for (int64_t i = 0; i < total; i++) got[i] = NAN;
    doomed = allocations + ++failures;
    use_an_operator(context, &form, x, y);
    for (int64_t i = 0; i < total; i++) is_right &= fabs(got[i] - expected[i]) < TOLERANCE;
  } while (allocations > doomed);
  doomed = -1;
  tap_ok(is_right && failures > 0, "%s survives each of %d allocations failing", describe(p), failures);
  end_case();
}

static void run(weft_context *context) {
  for (form_kind form = MASS; form <= DIVERGENCE; form++) {
    const int compiled = form == DIFFUSION ? COMPILED : 0;
    check_steady_state(context, (problem){form, WEFT_HEXAHEDRON, {3, 1, 3}, 1, 2, 1, 4, 1, MIRRORED | compiled});
    check_steady_state(context, (problem){form, WEFT_QUADRILATERAL, {3, 3}, 3, 2, 1, 3, 1, PER_POINT | JACOBIANS});
    check_steady_state(context, (problem){form, WEFT_TRIANGLE, {3, 3}, 2, 2, 1, 3, 2, PER_POINT | DENSE});
    check_steady_state(context, (problem){form, WEFT_QUADRILATERAL, {3, 3}, 2, 2, 1, 3, 1, AFFINE});
    check_steady_state(context, (problem){form, WEFT_QUADRILATERAL, {3, 3}, 1, 2, 1, 3, 1, PER_POINT | RECOMPUTED});
  }
  if (!is_wanted(context, 0)) return;
  for (int order = 1; order <= 2; order++)
    check_bending(context, (problem){DIFFUSION, WEFT_QUADRILATERAL, {3, 3}, order, 2, 0, 3, 1, AFFINE});
  check_failures(context, (problem){DIFFUSION, WEFT_QUADRILATERAL, {3, 3}, 1, 2, 0, 3, 1, MATRIX});
  check_failures(context, (problem){DIFFUSION, WEFT_TRIANGLE, {2, 2}, 2, 2, 0, 3, 1, 0});
  check_failures(context, (problem){DIFFUSION, WEFT_QUADRILATERAL, {2, 2}, 2, 2, 0, 3, 1, AFFINE});
}

int main(void) {
  tap_each_context(run);
  return tap_done();
}
