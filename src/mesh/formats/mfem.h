// What the two halves of the MFEM reader share.
#ifndef WEFT_MESH_FORMATS_MFEM_H
#define WEFT_MESH_FORMATS_MFEM_H

#include "mesh/formats/read.h"

typedef struct {
  int64_t index, attribute;
  int shape;
  int32_t vertices[WEFT_MAX_CORNERS];
} weft_mfem_element;

// The cells, then the boundary.
typedef WEFT_ARRAY(weft_mfem_element) weft_mfem_elements;

int weft_scan_mfem_dimension(weft_scanner *in, int lowest, const char *what);
// Reads the section `nodes`, and adds the curved cells to the draft. It renumbers all elements' vertices as positions.
void weft_read_mfem_nodes(weft_scanner *in, weft_mfem_elements *elements, int64_t cells, int64_t vertices,
                          weft_draft *draft);

#endif
