// Formats that Weft does not read, so that a refusal can name them.
#ifndef WEFT_MESH_FORMATS_FOREIGN_H
#define WEFT_MESH_FORMATS_FOREIGN_H

#include "mesh/formats/scanner.h"

// What the file is, to follow "the file is", or NULL. The scanner is at its first word.
const char *weft_foreign_format(const weft_scanner *scanner);

#endif
