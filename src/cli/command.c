#include "command.h"

#include "report.h"
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_CELLS = INT32_MAX / 2 }; // of a weft_mesh

static char message[8192];

void set_failure(const char *format, ...) {
  char next[sizeof message];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(next, sizeof next, format, arguments);
  va_end(arguments);
  memcpy(message, next, strlen(next) + 1);
}

const char *failure(void) { return message[0] ? message : weft_last_error(); }

weft_status blame(const char *option, weft_status status) {
  return status == WEFT_ERROR_ARGUMENT ? FAIL(status, "--%s: %s", option, failure()) : status;
}

void *allocate(int64_t count, size_t size) {
  void *memory = calloc(count > 0 ? (size_t)count : 1, size);
  if (!memory) set_failure("out of memory for %lld entries of %zu bytes", (long long)count, size);
  return memory;
}

double wall_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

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

// Roughly, and from below: the nodes that the cells would have in a mesh with no boundary.
static weft_status count_nodes(const weft_region *cells, int dimension, int order, double *nodes) {
  static const int in_a_cube[] = {1, 1, 1, [WEFT_TRIANGLE] = 2, [WEFT_TETRAHEDRON] = 6, [WEFT_PRISM] = 2};
  int blocks = 0;
  TRY(weft_region_get_sizes(cells, &blocks, NULL));
  for (int block = 0; block < blocks; block++) {
    weft_shape shape = WEFT_SEGMENT;
    int64_t elements = 0;
    TRY(weft_region_get_block(cells, block, &shape, &elements));
    TRY(weft_shape_nodes(shape, order, WEFT_GAUSS, NULL, NULL)); // refuses too high an order
    *nodes += (double)elements * pow(order, dimension) / in_a_cube[shape];
  }
  return WEFT_OK;
}

weft_status check_sizes(weft_mesh *mesh, int refinements, int order) {
  int dimension = 0;
  int64_t cells = 0;
  TRY(weft_mesh_get_sizes(mesh, &dimension, NULL, NULL, &cells, NULL, NULL));
  const double children = ldexp(1, dimension * refinements);
  if ((double)cells * children > MAX_CELLS)
    return FAIL(WEFT_ERROR_ARGUMENT, "--refine %d gives %.3g cells; the limit is %d", refinements,
                (double)cells * children, MAX_CELLS);
  weft_region *all = NULL;
  double nodes = 0;
  TRY(weft_region_create(mesh, WEFT_CELLS, NULL, &all));
  const weft_status status = count_nodes(all, dimension, order, &nodes);
  weft_release(all);
  if (status || nodes * children <= INT32_MAX) return status;
  return FAIL(WEFT_ERROR_ARGUMENT, "--order %d gives %.3g nodes with --refine %d; the limit is %d", order,
              nodes * children, refinements, INT32_MAX);
}

weft_status read_refined_mesh(const char *path, int refinements, int order, weft_mesh **mesh) {
  TRY(weft_mesh_read(path, mesh));
  TRY(check_sizes(*mesh, refinements, order));
  for (int i = 0; i < refinements; i++) {
    weft_mesh *refined = NULL;
    TRY(weft_mesh_refine(*mesh, &refined));
    weft_release(*mesh);
    *mesh = refined;
  }
  return WEFT_OK;
}
