// The host's side of weft/detail/zeroing.h: which entries each group of a GPU kernel's blocks zeroes.
#ifndef WEFT_CORE_FUSED_ZEROING_H
#define WEFT_CORE_FUSED_ZEROING_H

#include "core/fused/fused.h"

// Takes over the zeroing of a kernel's one sink where that pays: for a vector too large for the cache, whose entries
// the elements reach roughly in order.
weft_status weft_plan_zeroing(const weft_request *request, weft_fused *fused);

#endif
