// Limits that several layers check. docs/limits.md lists all limits.
#ifndef WEFT_BASE_SIZES_H
#define WEFT_BASE_SIZES_H

#include "base/error.h"

// Low enough that the gradients of all of an operator's fields, on a line of points, can be counted in an int.
enum { WEFT_MAX_COMPONENTS = 1 << 16 };

static inline weft_status weft_check_components(int components) {
  WEFT_REQUIRE(components >= 1, "the number of components is %d, but must be at least 1", components);
  WEFT_REQUIRE(components <= WEFT_MAX_COMPONENTS, "%d components are more than the limit of %d", components,
               WEFT_MAX_COMPONENTS);
  return WEFT_OK;
}

#endif
