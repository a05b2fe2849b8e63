#include "core/context.h"

#include "base/error.h"
#include "device/background.h"
#include <weft/detail/run.h>

static void clear_context(void *handle) {
  weft_context *const context = handle;
  weft_release(context->user_kernels);
  weft_free_staging(context);
  weft_free_allocations(context);
  weft_device_free(context->device, context->function_status);
  weft_device_close(context->device);
}

// By a copy, which is over when it returns, whichever stream is used next.
static weft_status reset_function_status(weft_context *context) {
  const int zero = 0;
  return weft_device_copy(context->device, context->function_status, WEFT_MEMORY_DEVICE, &zero, WEFT_MEMORY_HOST,
                          sizeof zero);
}

weft_status weft_check_function_status(weft_context *context) {
  int result = 0;
  WEFT_TRY(weft_device_copy(context->device, &result, WEFT_MEMORY_HOST, context->function_status, WEFT_MEMORY_DEVICE,
                            sizeof result));
  if (result == 0) return WEFT_OK;
  WEFT_TRY(reset_function_status(context));
  if (result == WEFT_SIZES_MARK_)
    return WEFT_FAIL(WEFT_ERROR_FUNCTION, "a function that uses WEFT_SIZES must come from weft_function_create_sized");
  return WEFT_FAIL(WEFT_ERROR_FUNCTION, "a pointwise function returned %d", result);
}

static weft_status open_context(weft_context *context, const char *device, const weft_context *rehearsed) {
  WEFT_TRY(rehearsed ? weft_device_open_rehearsal(rehearsed->device, &context->device)
                     : weft_device_open(device, &context->device));
  context->deterministic = weft_device_is_deterministic(context->device);
  void *function_status = NULL;
  WEFT_TRY(weft_device_allocate(context->device, sizeof *context->function_status, &function_status));
  context->function_status = function_status;
  return reset_function_status(context);
}

static weft_status create_context(const char *device, const weft_context *rehearsed, weft_context **context) {
  *context = weft_object_create(sizeof **context, clear_context);
  if (!*context) return WEFT_ERROR_MEMORY;
  const weft_status status = open_context(*context, device, rehearsed);
  if (status != WEFT_OK) {
    weft_release(*context);
    *context = NULL;
  }
  return status;
}

weft_status weft_context_create(const char *device, weft_context **context) {
  WEFT_REQUIRE_GIVEN(context);
  return create_context(device, NULL, context);
}

weft_status weft_context_create_rehearsal(const weft_context *gpu, weft_context **context) {
  return create_context(NULL, gpu, context);
}

weft_status weft_context_set_option(weft_context *context, const char *key, const char *value) {
  WEFT_REQUIRE_GIVEN(context);
  WEFT_REQUIRE_GIVEN(key);
  WEFT_REQUIRE_GIVEN(value);
  bool changed = false;
  WEFT_TRY(weft_device_set_option(context->device, key, value, &changed));
  context->deterministic = weft_device_is_deterministic(context->device);
  context->options_version += changed;
  return WEFT_OK;
}

weft_status weft_context_get_info(weft_context *context, const char *key, const char **value) {
  WEFT_REQUIRE_GIVEN(context);
  WEFT_REQUIRE_GIVEN(key);
  WEFT_REQUIRE_GIVEN(value);
  return weft_device_get_info(context->device, key, value);
}

weft_status weft_context_set_stream(weft_context *context, void *stream) {
  WEFT_REQUIRE_GIVEN(context);
  return weft_device_set_stream(context->device, stream);
}

weft_status weft_context_get_stream(weft_context *context, void **stream) {
  WEFT_REQUIRE_GIVEN(context);
  WEFT_REQUIRE_GIVEN(stream);
  *stream = weft_device_get_stream(context->device);
  return WEFT_OK;
}

weft_status weft_context_set_log(weft_context *context, weft_log_callback callback, void *user) {
  WEFT_REQUIRE_GIVEN(context);
  weft_device_set_log(context->device, callback, user);
  return WEFT_OK;
}

weft_status weft_context_set_interrupt(weft_context *context, int (*interrupted)(void *user), void *user) {
  WEFT_REQUIRE_GIVEN(context);
  context->interrupt.callback = interrupted;
  context->interrupt.user = user;
  context->interrupt.next_time = 0;
  return WEFT_OK;
}

// An interpreter's callback may have to wait for a lock, so it is asked seldom.
weft_status weft_check_interrupt(weft_context *context) {
  const long interval = 50;
  if (!context->interrupt.callback || weft_milliseconds() < context->interrupt.next_time) return WEFT_OK;
  if (context->interrupt.callback(context->interrupt.user)) return WEFT_FAIL(WEFT_ERROR_INTERRUPTED, "interrupted");
  context->interrupt.next_time = weft_milliseconds() + interval;
  return WEFT_OK;
}

weft_status weft_context_synchronize(weft_context *context) {
  WEFT_REQUIRE_GIVEN(context);
  WEFT_TRY(weft_device_synchronize(context->device));
  return weft_check_function_status(context);
}
