// How long prepared and loaded kernels last. The linker sends the library's allocations here.
#include "device/backend.h"
#include "tests/device/support.h"

#include <stdio.h>
#include <weft/forall.h>

static int64_t allocations, device_blocks;

void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *memory, size_t bytes) __asm__("__real_realloc");
weft_status real_device_allocate(void *device, size_t bytes, void **memory) __asm__("__real_weft_device_allocate");
void real_device_free(void *device, void *memory) __asm__("__real_weft_device_free");
void *counted_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *counted_realloc(void *memory, size_t bytes) __asm__("__wrap_realloc");
weft_status counted_device_allocate(void *device, size_t bytes, void **memory) __asm__("__wrap_weft_device_allocate");
void counted_device_free(void *device, void *memory) __asm__("__wrap_weft_device_free");

void *counted_calloc(size_t count, size_t size) { return allocations++, real_calloc(count, size); }

void *counted_realloc(void *memory, size_t bytes) { return allocations++, real_realloc(memory, bytes); }

weft_status counted_device_allocate(void *device, size_t bytes, void **memory) {
  allocations++;
  device_blocks += bytes > 0;
  return real_device_allocate(device, bytes, memory);
}

void counted_device_free(void *device, void *memory) {
  device_blocks -= memory != NULL;
  real_device_free(device, memory);
}

static int loaded_kernels(const weft_context *context) {
  int count = 0;
  for (const weft_compiled *kernel = context->device->kernels; kernel; kernel = kernel->next) count++;
  return count;
}

static double add_and_launch(weft_context *context, const char *text, const char *name, weft_span y) {
  double value = 0;
  TAP_MUST(weft_context_add_kernels(context, "text", text));
  TAP_MUST(WEFT_LAUNCH_BY_NAME(context, name, 1, y.data));
  TAP_MUST(weft_copy(context, y, weft_host_span(&value, 1)));
  return value;
}

// Two parts of a program, each of which adds its text before it launches.
static void test_alternating_texts(weft_context *context) {
  static const char first[] = "WEFT_KERNEL(one, int n, double *y) { WEFT_FORALL(i, n) y[i] = 1; }",
                    second[] = "WEFT_KERNEL(two, int n, double *y) { WEFT_FORALL(i, n) y[i] = 2; }";
  weft_span y;
  TAP_MUST(weft_allocate(context, WEFT_FLOAT64, 1, &y));
  double sum = add_and_launch(context, first, "one", y);
  sum += add_and_launch(context, second, "two", y);
  const int64_t before = allocations;
  for (int turn = 0; turn < 3; turn++) {
    sum += add_and_launch(context, first, "one", y);
    sum += add_and_launch(context, second, "two", y);
  }
  tap_ok(sum == 12 && allocations == before, "later launches allocate nothing, though texts alternate");
}

static double apply_with_flag(weft_context *context, weft_function *function, int factor) {
  char flag[32];
  (void)snprintf(flag, sizeof flag, "-DFACTOR=%d", factor);
  const bool is_gpu = weft_device_get_properties(context->device)->is_gpu;
  TAP_MUST(weft_context_set_option(context, is_gpu ? "cuda_flags" : "cflags", flag));
  double x = 1, y = 0;
  const weft_span in = weft_host_span(&x, 1), out = weft_host_span(&y, 1);
  TAP_MUST(weft_function_apply(function, 1, 1, &in, 1, &out));
  return y;
}

static void test_changing_options(weft_context *context) {
  weft_function *function = NULL;
  TAP_MUST(weft_function_create(context, "scale",
                                "static int scale(void *p, int n, const double *const *in, double *const *out) {\n"
                                "  for (int j = 0; j < n; j++) out[0][j] = FACTOR * in[0][j];\n"
                                "  return 0;\n"
                                "}\n",
                                NULL, &function));
  bool is_right = apply_with_flag(context, function, 1) == 1;
  const int64_t blocks = device_blocks;
  for (int factor = 2; factor <= 5; factor++) is_right &= apply_with_flag(context, function, factor) == factor;
  tap_ok(is_right, "each change of flags reaches the function");
  tap_near((double)device_blocks, (double)blocks, 0, "the memory of earlier kernels is freed");
  tap_near(loaded_kernels(context), 3, 0, "only the kernels of the last three settings stay loaded");
  forget_log();
  record_log(context);
  tap_ok(apply_with_flag(context, function, 4) == 4 && apply_with_flag(context, function, 5) == 5 && !logged("scale"),
         "going back and forth loads nothing");
  weft_release(function);
}

static void test_uncached_kernel(weft_context *context) {
  weft_compiled *kernel = NULL;
  TAP_MUST(compile_value(context, "#define HEADER <math.h>\n#include HEADER", "1", false, &kernel));
  const int in_use = loaded_kernels(context);
  weft_device_release_kernel(context->device, kernel);
  tap_ok(in_use == 1 && loaded_kernels(context) == 0, "a kernel that cannot be found again goes with its user");
}

int main(void) {
  static const char *const kinds[] = {"cpu", "cuda"};
  for (int k = 0; k < 2; k++) {
    tap_on_context(kinds[k], test_alternating_texts);
    tap_on_context(kinds[k], test_changing_options);
    tap_on_context(kinds[k], test_uncached_kernel);
  }
  return tap_done();
}
