#include "tests/tap.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *name, *device, *jit;
  bool is_optional;
} context_kind;

static const context_kind kinds[] = {
    {"cpu", "cpu", "require", false},
    {"fallback", "cpu", "off", false},
    {"cuda", "cuda", "require", true},
    {"nvrtc", "cuda:sm_90", "require", true},
};

static const context_kind *find_kind(const char *name) {
  for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++)
    if (strcmp(kinds[k].name, name) == 0) return &kinds[k];
  tap_note("the kinds of context are cpu, fallback, cuda and nvrtc");
  tap_bail_out(__FILE__, __LINE__, name);
}

static const char *variable(const char *name) {
  const char *const value = getenv(name);
  return value ? value : "";
}

static bool may_be_missing(const context_kind *kind) {
  // `make check` sets CUDA_ROOT in a build with the toolkit, where compiling must work.
  if (strcmp(kind->name, "nvrtc") == 0 && *variable("CUDA_ROOT")) return false;
  return kind->is_optional && strcmp(variable("WEFT_REQUIRE_CUDA"), "1") != 0;
}

void tap_on_context(const char *kind_name, void (*body)(weft_context *context)) {
  const context_kind *const kind = find_kind(kind_name);
  const char *const selected = variable("WEFT_TEST_CONTEXT");
  if (*selected && find_kind(selected) != kind) return;

  tap_set_prefix(kind->name);
  weft_context *context = NULL;
  const weft_status status = weft_context_create(kind->device, &context);
  if (status == WEFT_OK) {
    TAP_MUST(weft_context_set_option(context, "jit", kind->jit));
    body(context);
  } else if (status == WEFT_ERROR_DEVICE && may_be_missing(kind)) tap_skip(weft_last_error(), "the device opens");
  else tap_succeeds(status, "the device opens");
  weft_release(context);
  tap_set_prefix(NULL);
}

void tap_each_context(void (*body)(weft_context *context)) {
  tap_on_context("cpu", body);
  tap_on_context("fallback", body);
  tap_on_context("cuda", body);
}
