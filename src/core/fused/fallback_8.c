// The fused kernel with run-time sizes, for batches of 8 elements.
#include "core/fused/prepared.h"

#define WEFT_LANES 8
#define WEFT_ROLLED
#define WEFT_FUSED_KERNEL weft_fallback_8
#include "kernels/fused/kernel.h"
