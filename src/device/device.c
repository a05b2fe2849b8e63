// The calls of device.h on an open device: what all kinds share, and the step to the back end.
#include "base/error.h"
#include "base/threads.h"
#include "device/backend.h"
#include "device/cpu/cpu.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const weft_device_properties *weft_device_get_properties(const weft_device *device) { return &device->properties; }

int weft_device_threads(const weft_device *device) {
  return weft_available_threads(device->options.number[WEFT_OPTION_THREADS]);
}

bool weft_device_is_deterministic(const weft_device *device) {
  return device->options.number[WEFT_OPTION_DETERMINISTIC];
}

void weft_device_set_log(weft_device *device, weft_log_callback callback, void *user) {
  device->log_callback = callback;
  device->log_user = user;
}

void weft_device_log(const weft_device *device, weft_log_level level, const char *format, ...) {
  if (!device->log_callback) return;
  char message[8192];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  device->log_callback(device->log_user, level, message);
}

weft_status weft_device_set_stream(weft_device *device, void *stream) {
  WEFT_REQUIRE(!stream || device->properties.is_gpu, "a CPU context has no streams, and accepts only NULL");
  device->stream = stream;
  return WEFT_OK;
}

void *weft_device_get_stream(const weft_device *device) { return device->stream; }

weft_status weft_device_set_option(weft_device *device, const char *key, const char *value, bool *changed) {
  weft_option option = 0;
  WEFT_TRY(weft_options_find(key, &option));
  if (strcmp(value, device->options.text[option]) != 0) weft_finish_orders(device);
  WEFT_TRY(weft_options_set(&device->options, option, value, changed));
  if (*changed) {
    device->warned_of_cache = false;
    weft_unload_idle_kernels(device);
    free(device->compiler_fault);
    device->compiler_fault = NULL;
  }
  return WEFT_OK;
}

weft_status weft_device_get_info(weft_device *device, const char *key, const char **value) {
  weft_text answer = {0};
  weft_option option = 0;
  if (strcmp(key, "device") == 0) *value = device->name;
  else if (strcmp(key, "description") == 0) *value = device->description;
  else if (strcmp(key, "target") == 0) *value = device->target;
  else if (strcmp(key, "dry_run") == 0) *value = device->properties.dry_run ? "1" : "0";
  else if (strcmp(key, "toolchain") == 0 && device->properties.is_gpu) *value = device->toolchain;
  else if (strcmp(key, "toolchain") == 0) weft_cpu_describe_compiler(device, &answer);
  else if (strcmp(key, "threads") == 0) weft_text_append(&answer, "%d", weft_device_threads(device));
  else if (weft_options_find(key, &option) == WEFT_OK) *value = device->options.text[option];
  else
    return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "%s; device, description, target, toolchain and dry_run can also be read",
                     weft_last_error());
  if (answer.data) {
    weft_text_clear(&device->answer);
    device->answer = answer;
    *value = answer.data;
  }
  return weft_text_status(&answer);
}

weft_status weft_device_allocate(weft_device *device, size_t bytes, void **pointer) {
  *pointer = NULL;
  if (bytes == 0) return WEFT_OK;
  WEFT_TRY(device->backend->allocate(device, bytes, pointer));
  return device->properties.dry_run ? weft_device_zero(device, *pointer, bytes) : WEFT_OK;
}

void weft_device_free(weft_device *device, void *pointer) {
  if (pointer) device->backend->free(device, pointer);
}

bool weft_device_is_on_host(const weft_device *device, weft_memory memory) {
  return memory == WEFT_MEMORY_HOST || !device->properties.is_gpu || device->properties.dry_run;
}

weft_status weft_device_copy(weft_device *device, void *to, weft_memory to_memory, const void *from,
                             weft_memory from_memory, size_t bytes) {
  if (bytes == 0) return WEFT_OK;
  if (weft_device_is_on_host(device, to_memory) && weft_device_is_on_host(device, from_memory)) {
    weft_cpu_copy(weft_device_threads(device), to, from, bytes);
    return WEFT_OK;
  }
  device->work_count += to_memory == from_memory;
  return device->backend->copy(device, to, to_memory, from, from_memory, bytes);
}

void weft_device_pin(weft_device *device, void *host, size_t bytes) {
  if (device->backend->pin) device->backend->pin(device, host, bytes);
}

weft_status weft_device_fill(weft_device *device, void *pointer, weft_memory memory, size_t count, const void *word,
                             size_t word_bytes) {
  if (count == 0) return WEFT_OK;
  if (weft_device_is_on_host(device, memory)) {
    weft_cpu_fill(weft_device_threads(device), pointer, count, word, word_bytes);
    return WEFT_OK;
  }
  device->work_count++;
  return device->backend->fill(device, pointer, count, word, word_bytes);
}

weft_status weft_device_zero(weft_device *device, void *pointer, size_t bytes) {
  return weft_device_fill(device, pointer, WEFT_MEMORY_DEVICE, bytes, "", 1);
}

weft_status weft_device_synchronize(weft_device *device) {
  return weft_device_is_on_host(device, WEFT_MEMORY_DEVICE) ? WEFT_OK : device->backend->synchronize(device);
}

bool weft_device_can_reach(weft_device *device, const void *pointer) {
  return !device->properties.is_gpu || device->backend->can_reach(device, pointer);
}

int64_t weft_device_work_count(const weft_device *device) { return device->work_count; }

weft_entry weft_compiled_entry(const weft_compiled *compiled) { return compiled->entry; }

int weft_compiled_static_shared_bytes(const weft_compiled *compiled) { return compiled->static_shared_bytes; }

static bool block_fits(const weft_device *device, const weft_compiled *compiled, int64_t threads, int shared_bytes) {
  return threads >= 1 && threads <= compiled->most_threads && shared_bytes >= 0 &&
         shared_bytes <= device->properties.shared_bytes - compiled->static_shared_bytes;
}

weft_status weft_device_launch(weft_device *device, weft_compiled *compiled, const weft_grid *grid,
                               const void *arguments) {
  WEFT_REQUIRE(device->properties.is_gpu, "only a GPU launches kernels");
  if (grid->blocks == 0) return WEFT_OK;
  if (grid->blocks < 0 || grid->blocks > INT32_MAX || grid->threads[0] < 1 ||
      !block_fits(device, compiled, (int64_t)grid->threads[0] * grid->threads[1], grid->shared_bytes))
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED,
                     "cannot launch %" PRId64 " blocks of %d x %d threads with %d + %d bytes of shared memory: on %s "
                     "this kernel may have %d blocks, %d threads and %d bytes",
                     grid->blocks, grid->threads[0], grid->threads[1], compiled->static_shared_bytes,
                     grid->shared_bytes, device->description, INT32_MAX, compiled->most_threads,
                     device->properties.shared_bytes);
  device->work_count++;
  return device->backend->launch(device, compiled, grid, arguments);
}

weft_status weft_device_occupancy(weft_device *device, weft_compiled *compiled, int threads, int shared_bytes,
                                  int *blocks) {
  WEFT_REQUIRE(device->properties.is_gpu, "only a GPU has an occupancy");
  *blocks = 0;
  if (!block_fits(device, compiled, threads, shared_bytes)) return WEFT_OK;
  return device->backend->occupancy(device, compiled, threads, shared_bytes, blocks);
}
