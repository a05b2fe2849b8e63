// The small GPU kernels that run before and after the fused one.
#ifndef WEFT_CORE_FUSED_OWN_KERNELS_H
#define WEFT_CORE_FUSED_OWN_KERNELS_H

#include "core/context.h"

// A device that only compiles has done its part once it has compiled the kernel. So a launch of no iterations prepares
// one, on any device.
static inline weft_status weft_launch_own(weft_context *context, const char *name, int count,
                                          const weft_argument *arguments) {
  const weft_status status = weft_launch(context, name, count, arguments);
  return status == WEFT_ERROR_DEVICE && weft_device_get_properties(context->device)->only_compiles ? WEFT_OK : status;
}

#endif
