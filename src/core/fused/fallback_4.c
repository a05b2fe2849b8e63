// The fused kernel with run-time sizes, for batches of 4 elements.
#include "core/fused/prepared.h"

#define WEFT_LANES 4
#define WEFT_ROLLED
#define WEFT_FUSED_KERNEL weft_fallback_4
#include "kernels/fused/kernel.h"
