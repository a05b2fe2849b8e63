// Opens the context that the common options ask for, and queries it.
#include "command.h"

#include "report.h"
#include <stdlib.h>
#include <string.h>

static void log_warnings(void *user, weft_log_level level, const char *text) {
  (void)user;
  if (level == WEFT_LOG_WARNING) warn("%s", text);
}

static void log_all(void *user, weft_log_level level, const char *text) {
  if (level == WEFT_LOG_WARNING) log_warnings(user, level, text);
  else print_diagnostic("note", text);
}

weft_status open_context(const common_options *options, weft_context **context) {
  TRY(weft_context_create(options->device, context));
  return configure_context(options, *context);
}

weft_status configure_context(const common_options *options, weft_context *context) {
  TRY(weft_context_set_log(context, options->verbose ? log_all : log_warnings, NULL));
  return options->deterministic ? weft_context_set_option(context, "deterministic", "1") : WEFT_OK;
}

bool is_gpu(weft_context *context) {
  const char *device = NULL;
  return weft_context_get_info(context, "device", &device) == WEFT_OK && strcmp(device, "cpu") != 0;
}

weft_status get_number(weft_context *context, const char *key, int64_t *number) {
  const char *text = NULL;
  TRY(weft_context_get_info(context, key, &text));
  *number = strtoll(text, NULL, 10);
  return WEFT_OK;
}

weft_status copy_to_device(weft_context *context, const double *values, int64_t length, weft_span *span) {
  TRY(weft_allocate(context, WEFT_FLOAT64, length, span));
  return weft_copy(context, weft_host_span(values, length), *span);
}
