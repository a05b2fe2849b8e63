// A user's program, for an installed Weft: it runs a kernel on the device that WEFT_DEVICE names.
#include <stdio.h>
#include <weft.h>
#include <weft/forall.h>

static const char source[] = "WEFT_KERNEL(square, int n, double *x) { WEFT_FORALL(i, n) x[i] *= x[i]; }";

int main(void) {
  double x[] = {2, 3};
  weft_span span = {0};
  weft_context *context = NULL;
  weft_status status = weft_context_create(NULL, &context);
  if (status == WEFT_OK) status = weft_context_add_kernels(context, "client", source);
  if (status == WEFT_OK) status = weft_allocate(context, WEFT_FLOAT64, 2, &span);
  if (status == WEFT_OK) status = weft_copy(context, weft_host_span(x, 2), span);
  if (status == WEFT_OK) status = WEFT_LAUNCH_BY_NAME(context, "square", 2, span.data);
  if (status == WEFT_OK) status = weft_copy(context, span, weft_host_span(x, 2));
  if (status == WEFT_OK) printf("%g %g\n", x[0], x[1]);
  else (void)fprintf(stderr, "%s\n", weft_last_error());
  weft_release(context);
  return status != WEFT_OK;
}
