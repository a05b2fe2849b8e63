#include "tests/mesh/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MUST_HOLD(condition) ((condition) ? (void)0 : tap_bail_out(__FILE__, __LINE__, #condition))

void *allocate(int64_t count, size_t size) {
  void *const memory = calloc((size_t)count + 1, size);
  MUST_HOLD(memory);
  return memory;
}

static path join(const char *directory, const char *middle, const char *name) {
  path joined;
  MUST_HOLD(snprintf(joined.text, sizeof joined.text, "%s/%s%s", directory, middle, name) < (int)sizeof joined.text);
  return joined;
}

path sample_path(const char *name) {
  const char *const variable = getenv("top_srcdir"), *const top = variable ? variable : ".";
  const path own = join(top, "tests/mesh/data/", name);
  return access(own.text, F_OK) == 0 ? own : join(top, "examples/meshes/", name);
}

static path scratch;

static void remove_scratch(void) { rmdir(scratch.text); }

path scratch_path(const char *name) {
  if (!scratch.text[0]) {
    const char *const variable = getenv("TMPDIR");
    scratch = join(variable ? variable : "/tmp", "", "weft-mesh.XXXXXX");
    MUST_HOLD(mkdtemp(scratch.text) && atexit(remove_scratch) == 0);
  }
  return join(scratch.text, "", name);
}

bytes load(const char *file) {
  FILE *const stream = fopen(file, "rb");
  MUST_HOLD(stream && fseek(stream, 0, SEEK_END) == 0);
  const long length = ftell(stream);
  MUST_HOLD(length >= 0 && fseek(stream, 0, SEEK_SET) == 0);
  const bytes contents = {allocate(length, 1), (size_t)length};
  MUST_HOLD(fread(contents.data, 1, contents.length, stream) == contents.length && fclose(stream) == 0);
  return contents;
}

void save(const char *file, const char *data, size_t length) {
  FILE *const stream = fopen(file, "wb");
  MUST_HOLD(stream && fwrite(data, 1, length, stream) == length && fclose(stream) == 0);
}

weft_mesh *read_sample(const char *name) {
  weft_mesh *mesh = NULL;
  TAP_MUST(weft_mesh_read(sample_path(name).text, &mesh));
  return mesh;
}

weft_status read_bytes(const char *data, size_t length, weft_mesh **mesh) {
  const path file = scratch_path("given.mesh");
  save(file.text, data, length);
  const weft_status status = weft_mesh_read(file.text, mesh);
  unlink(file.text);
  return status;
}

weft_status read_text(const char *text, weft_mesh **mesh) { return read_bytes(text, strlen(text), mesh); }

void refine(weft_mesh **mesh) {
  weft_mesh *const coarse = *mesh;
  TAP_MUST(weft_mesh_refine(coarse, mesh));
  weft_release(coarse);
}

static weft_context *plain;

static void release_plain(void) { weft_release(plain); }

weft_context *plain_context(void) {
  if (!plain) {
    TAP_MUST(weft_context_create("cpu", &plain));
    TAP_MUST(weft_context_set_option(plain, "jit", "off"));
    TAP_MUST(weft_context_set_option(plain, "threads", "1"));
    MUST_HOLD(atexit(release_plain) == 0);
  }
  return plain;
}

weft_space *make_space(weft_context *context, weft_mesh *mesh, weft_continuity continuity, int order, int components) {
  weft_space *space = NULL;
  TAP_MUST(weft_space_create(context, mesh, continuity, order, components, &space));
  return space;
}

int64_t count_nodes(const weft_space *space) {
  int64_t nodes = 0;
  TAP_MUST(weft_space_get_sizes(space, NULL, NULL, &nodes));
  return nodes;
}

double *node_positions(const weft_space *space) {
  double *const positions = allocate(3 * count_nodes(space), sizeof *positions);
  TAP_MUST(weft_space_get_nodes(space, NULL, NULL, NULL, positions));
  return positions;
}

block_points evaluate_block(weft_space *space, const weft_region *region, int block, int rule) {
  weft_geometry *geometry = NULL;
  block_points at = {0};
  TAP_MUST(weft_space_create_block(space, region, block, rule, NULL, NULL, &geometry));
  TAP_MUST(weft_geometry_get_sizes(geometry, &at.elements, &at.points, NULL, &at.width));
  const int64_t count = at.elements * at.points;
  at.x = allocate(count * (at.width + 1), sizeof *at.x);
  at.measures = at.x + count * at.width;
  TAP_MUST(
      weft_geometry_evaluate(geometry, weft_host_span(at.x, count * at.width), weft_host_span(at.measures, count)));
  weft_release(geometry);
  return at;
}

double integrate(weft_mesh *mesh, weft_region_kind kind, const char *group, int power) {
  weft_space *const space = make_space(plain_context(), mesh, WEFT_H1, 1, 1);
  weft_region *region = NULL;
  int blocks = 0;
  TAP_MUST(weft_region_create(mesh, kind, group, &region));
  TAP_MUST(weft_region_get_sizes(region, &blocks, NULL));
  double sum = 0;
  for (int block = 0; block < blocks; block++) {
    const block_points at = evaluate_block(space, region, block, 6);
    for (int64_t q = 0; q < at.elements * at.points; q++)
      sum += at.measures[q] * pow(at.x[q / at.points * at.width * at.points + q % at.points], power);
    free(at.x);
  }
  weft_release(region);
  weft_release(space);
  return sum;
}

int64_t count_elements(weft_mesh *mesh, weft_region_kind kind, const char *group) {
  weft_region *region = NULL;
  int64_t elements = 0;
  TAP_MUST(weft_region_create(mesh, kind, group, &region));
  TAP_MUST(weft_region_get_sizes(region, NULL, &elements));
  weft_release(region);
  return elements;
}
