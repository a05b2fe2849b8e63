// The libFuzzer target for Gmsh files, and for the bytes that are of no known format.
#include "tests/fuzz/mesh.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!memmem(data, size, "MFEM", 4)) try_mesh(data, size);
  return 0;
}
