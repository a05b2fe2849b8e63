// What the targets of the mesh readers share.
#ifndef WEFT_TESTS_FUZZ_MESH_H
#define WEFT_TESTS_FUZZ_MESH_H

#include "tests/fuzz/fuzz.h"

#include <weft/mesh.h>

// Reads a file's bytes, and puts a mesh that is accepted to its usual uses.
void try_mesh(const uint8_t *data, size_t size);
// Only the uses. The size of the input picks the orders.
void try_accepted(weft_mesh *mesh, size_t size);

#endif
