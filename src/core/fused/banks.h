// Padding the box, so that a GPU's threads seldom wait for the same bank of shared memory.
#ifndef WEFT_CORE_FUSED_BANKS_H
#define WEFT_CORE_FUSED_BANKS_H

#include "core/fused/mapping.h"

// May lengthen the box's rows and planes, and the mapping's shared memory with them, by up to a fifth.
void weft_pad_box(weft_plan *plan, weft_mapping *mapping);

#endif
