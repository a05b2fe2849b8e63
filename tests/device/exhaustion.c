// Each allocation of the device layer fails in turn. The linker sends the library's calls to the wrappers here.
#include "base/error.h"
#include "tests/device/support.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static long allocations, failing = -1, live;

static bool may_allocate(void) { return allocations++ != failing; }

static void *counted(void *memory) {
  live += memory != NULL;
  return memory;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
void *__real_realloc(void *memory, size_t bytes);
int __real_posix_memalign(void **memory, size_t alignment, size_t bytes);
void __real_free(void *memory);

void *__wrap_malloc(size_t bytes) { return may_allocate() ? counted(__real_malloc(bytes)) : NULL; }

void *__wrap_calloc(size_t count, size_t bytes) { return may_allocate() ? counted(__real_calloc(count, bytes)) : NULL; }

void *__wrap_realloc(void *memory, size_t bytes) {
  if (!memory) return __wrap_malloc(bytes);
  return may_allocate() ? __real_realloc(memory, bytes) : NULL;
}

int __wrap_posix_memalign(void **memory, size_t alignment, size_t bytes) {
  const int error = may_allocate() ? __real_posix_memalign(memory, alignment, bytes) : ENOMEM;
  live += !error;
  return error;
}

void __wrap_free(void *memory) {
  live -= memory != NULL;
  __real_free(memory);
}
// NOLINTEND(bugprone-reserved-identifier)

static weft_status use_context(weft_context *context, bool *is_right) {
  const char *toolchain = NULL;
  weft_span span = {0};
  weft_compiled *kernel = NULL;
  WEFT_TRY(weft_context_set_option(context, "jit", "require"));
  WEFT_TRY(weft_context_set_option(context, "cflags", "-DM=2"));
  WEFT_TRY(weft_context_set_option(context, "cache_dir", scratch("cache").text));
  WEFT_TRY(weft_context_set_option(context, "include_path", scratch("").text));
  WEFT_TRY(weft_context_get_info(context, "toolchain", &toolchain));
  WEFT_TRY(weft_allocate(context, WEFT_FLOAT64, 3, &span));
  WEFT_TRY(compile_value(context, "#include <n.h>", "M * N", false, &kernel));
  *is_right = run_value(context, kernel) == 6;
  return WEFT_OK;
}

static void sweep(const char *name, bool is_cold) {
  long wrong = 0, refused = 0;
  for (failing = 0;; failing++) {
    if (is_cold) weft_remove_tree(scratch("cache").text);
    const long live_before = live;
    allocations = 0;
    weft_context *context = NULL;
    bool is_right = false;
    weft_status status = weft_context_create("cpu", &context);
    if (status == WEFT_OK) status = use_context(context, &is_right);
    weft_release(context);

    const bool is_refused = status == WEFT_ERROR_MEMORY && strstr(weft_last_error(), "out of memory");
    refused += is_refused;
    if (!(is_right || is_refused) || live != live_before) {
      wrong++;
      tap_note("allocation %ld: status %d, %ld leaked: %s", failing, status, live - live_before, weft_last_error());
    }
    if (allocations <= failing) break;
  }
  tap_ok(wrong == 0 && refused > 0, "%s: each of %ld failures gives the answer or an error, and no leak", name,
         failing);
}

int main(void) {
  write_scratch("n.h", "#define N 3\n", 0600);
  sweep("an empty cache", true);
  sweep("a warm cache", false);
  return tap_done();
}
