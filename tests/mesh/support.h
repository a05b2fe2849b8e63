// What the mesh tests share.
#ifndef WEFT_TESTS_MESH_SUPPORT_H
#define WEFT_TESTS_MESH_SUPPORT_H

#include "tests/tap.h"

#include <stddef.h>
#include <weft/mesh.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

typedef struct {
  char text[4096];
} path;

typedef struct {
  char *data; // for free(); a '\0' follows
  size_t length;
} bytes;

// Zeroed memory. The test ends if there is none.
void *allocate(int64_t count, size_t size);

// A file in tests/mesh/data, or else in examples/meshes.
path sample_path(const char *name);
// A file in a directory that is removed at exit. The directory must be empty by then.
path scratch_path(const char *name);
bytes load(const char *file);
void save(const char *file, const char *data, size_t length);

weft_mesh *read_sample(const char *name);
// Reads a mesh file that holds this.
weft_status read_bytes(const char *data, size_t length, weft_mesh **mesh);
weft_status read_text(const char *text, weft_mesh **mesh);
// Replaces the mesh by its refinement.
void refine(weft_mesh **mesh);

// A CPU context that compiles nothing. It lasts until exit.
weft_context *plain_context(void);
weft_space *make_space(weft_context *context, weft_mesh *mesh, weft_continuity continuity, int order, int components);
int64_t count_nodes(const weft_space *space);
// All nodes' positions as [3][node], padded with zeros, for free().
double *node_positions(const weft_space *space);

typedef struct {
  int64_t elements;
  int points, width;
  double *x;        // [element][coordinate][point], for free()
  double *measures; // [element][point], in the same memory
} block_points;

// The quadrature points of a block, with `rule` of them in each direction.
block_points evaluate_block(weft_space *space, const weft_region *region, int block, int rule);
// The integral of x^power over a region.
double integrate(weft_mesh *mesh, weft_region_kind kind, const char *group, int power);
int64_t count_elements(weft_mesh *mesh, weft_region_kind kind, const char *group);

#endif
