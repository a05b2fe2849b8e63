// Frozen: what the programs of release 0.2 share.
#ifndef WEFT_TESTS_RELEASE_0_2_COMMON_H
#define WEFT_TESTS_RELEASE_0_2_COMMON_H

#include "tests/tap.h"

#include <math.h>
#include <weft/faces.h>
#include <weft/problem.h>

enum { MOST_HANDLES = 256, MOST_ENTRIES = 1024 };
static weft_context *context;
static void *handles[MOST_HANDLES];
static int handle_count;

static inline void keep(void *handle) {
  if (handle_count == MOST_HANDLES) tap_bail_out(__FILE__, __LINE__, "too many handles");
  handles[handle_count++] = handle;
}

// Declares a handle, and makes it by a call whose last argument it is. It lasts until the program's part ends.
#define NEW(type, name, create, ...)                                                                                   \
  type *name = NULL;                                                                                                   \
  TAP_MUST(create(__VA_ARGS__, &name));                                                                                \
  keep(name)

#define REFUSED(call, name) tap_ok((call) != WEFT_OK, "refused: %s", name)

static void (*current_part)(void);

static inline void run_on(weft_context *device) {
  context = device;
  current_part();
  while (handle_count) weft_release(handles[--handle_count]);
}

// Runs a part of a program on a GPU, and on a CPU that is of the kind "cpu" or "fallback".
static inline void run_with(const char *cpu, void (*part)(void)) {
  current_part = part;
  tap_on_context(cpu, run_on);
  tap_on_context("cuda", run_on);
}

// The same for a part that needs no compiler. Only the full tests compile its CPU kernels.
static inline void run(void (*part)(void)) {
  run_with("fallback", part);
  if (tap_full()) tap_on_context("cpu", run_on);
}

// The rectangle [0, 2] x [0, 1] at a height z. Left of x = 1 are two quadrilaterals, one of them mirrored, and right of
// it four triangles.
static inline weft_mesh *strip(double z) {
  enum { LINE = 3, TRIANGLE = 5, QUAD = 9 };
  const double points[9][3] = {{0, 0, z},   {1, 0, z}, {2, 0, z}, {0, 0.4, z}, {1, 0.4, z},
                               {2, 0.4, z}, {0, 1, z}, {1, 1, z}, {2, 1, z}};
  const weft_vtk_list lists[] = {
      {LINE, 2, 2, (const int64_t[]){0, 3, 3, 6}, 1, "left"},
      {LINE, 2, 2, (const int64_t[]){2, 5, 5, 8}, 2, "right"},
      {LINE, 2, 2, (const int64_t[]){0, 1, 1, 2}, 3, "bottom"},
      {LINE, 2, 2, (const int64_t[]){6, 7, 7, 8}, 4, "top"},
      {QUAD, 4, 2, (const int64_t[]){0, 1, 4, 3, 3, 6, 7, 4}, 5, "brick"},
      {TRIANGLE, 3, 4, (const int64_t[]){1, 2, 5, 1, 5, 4, 4, 5, 7, 5, 8, 7}, 6, "foam"},
  };
  NEW(weft_mesh, mesh, weft_mesh_create_from_vtk, 9, (const double *)points, 6, lists, 0);
  return mesh;
}

static inline weft_formula *formula(const char *text) {
  NEW(weft_formula, parsed, weft_formula_create, text);
  return parsed;
}

static inline weft_map *as_map(weft_operator *op) {
  NEW(weft_map, map, weft_map_create_operator, op);
  return map;
}

// Vectors are on the device, and go with the context.
static inline weft_span zeros(int64_t length) {
  weft_span x;
  TAP_MUST(weft_allocate(context, WEFT_FLOAT64, length, &x));
  TAP_MUST(weft_fill(context, x, 0));
  return x;
}

static inline weft_span interpolant(const weft_space *space, const char *text) {
  weft_span u;
  TAP_MUST(weft_space_allocate(space, &u));
  TAP_MUST(weft_space_interpolate(space, NULL, formula(text), u));
  return u;
}

static inline double dot(weft_span x, weft_span y) {
  double product = NAN;
  TAP_MUST(weft_dot(context, x, y, &product));
  return product;
}

// v . A u
static inline double pairing(weft_span v, weft_operator *A, weft_span u) {
  const weft_span y = zeros(v.length);
  TAP_MUST(weft_operator_apply(A, 0, u, y));
  return dot(v, y);
}

static inline void check_values(weft_span x, const double *expected, double tolerance, const char *name) {
  double got[MOST_ENTRIES] = {0};
  if (x.length > MOST_ENTRIES) tap_bail_out(__FILE__, __LINE__, "too many entries");
  TAP_MUST(weft_copy(context, x, weft_host_span(got, x.length)));
  tap_near_array(x.length, got, expected, tolerance, "%s", name);
}

static inline void check_same(weft_span x, weft_span y, double tolerance, const char *name) {
  double expected[MOST_ENTRIES] = {0};
  if (x.length > MOST_ENTRIES) tap_bail_out(__FILE__, __LINE__, "too many entries");
  TAP_MUST(weft_copy(context, y, weft_host_span(expected, x.length)));
  check_values(x, expected, tolerance, name);
}

static inline void check_field(const weft_domain *domain, weft_span u, const char *exact, const char *name) {
  double distance = NAN;
  TAP_MUST(weft_domain_distance(domain, u, formula(exact), &distance));
  tap_near(distance, 0, 1e-8, "%s", name);
}

// Sets options by key, group and value, up to a row without a key.
static inline void state(weft_problem *problem, const char *const (*rows)[3]) {
  for (; (*rows)[0]; rows++) TAP_MUST(weft_problem_set(problem, (*rows)[0], (*rows)[1], (*rows)[2]));
}

#endif
