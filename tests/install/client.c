// A user's program, in C and in C++: it runs a kernel and an operator on the device that WEFT_DEVICE names.
#include <stdio.h>
#include <weft.h>
#include <weft/forall.h>

static const char source[] = "WEFT_KERNEL(square, int n, double *x) { WEFT_FORALL(i, n) x[i] *= x[i]; }";

static int print_squares(weft_context *context) {
  const double x[] = {2, 3};
  double y[] = {0, 0};
  weft_span span;
  return weft_context_add_kernels(context, "client", source) || weft_allocate(context, WEFT_FLOAT64, 2, &span) ||
         weft_copy(context, weft_host_span(x, 2), span) || WEFT_LAUNCH_BY_NAME(context, "square", 2, span.data) ||
         weft_copy(context, span, weft_host_span(y, 2)) || printf("squares %g %g\n", y[0], y[1]) < 0;
}

static int print_length(weft_context *context) {
  const double ends[] = {1, 3.5}, ones[] = {1, 1};
  const int32_t nodes[] = {0, 1};
  double y[] = {0, 0};
  const char *path = NULL;
  weft_basis *basis = NULL;
  weft_restriction *cell = NULL;
  weft_geometry *geometry = NULL;
  weft_operator *mass = NULL;
  const int failed = weft_basis_create_lagrange(context, WEFT_SEGMENT, 1, WEFT_LOBATTO, WEFT_GAUSS, 2, &basis) ||
                     weft_restriction_create(context, 1, 2, 1, 2, 2, nodes, &cell) ||
                     weft_geometry_create(cell, basis, weft_host_span(ends, 2), &geometry) ||
                     weft_operator_create_mass(geometry, cell, basis, NULL, &mass) ||
                     weft_operator_apply(mass, 0, weft_host_span(ones, 2), weft_host_span(y, 2)) ||
                     weft_operator_get_info(mass, "path", &path) || printf("length %g, %s\n", y[0] + y[1], path) < 0;
  void *const handles[] = {mass, geometry, cell, basis};
  for (int k = 0; k < 4; k++) weft_release(handles[k]);
  return failed;
}

static void print_warning(void *user, weft_log_level level, const char *message) {
  if (level == WEFT_LOG_WARNING) (void)fprintf((FILE *)user, "%s\n", message);
}

int main(int argc, char **argv) {
  weft_context *context = NULL;
  const int kernel_only = argc > 1 && argv[1][0] == 'k';
  const int failed = weft_context_create(NULL, &context) || weft_context_set_log(context, print_warning, stderr) ||
                     print_squares(context) || (!kernel_only && print_length(context));
  if (failed) (void)fprintf(stderr, "%s\n", weft_last_error());
  weft_release(context);
  return failed;
}
