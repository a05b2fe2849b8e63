// Putting arrays that the host makes into new device memory.
#ifndef WEFT_CORE_UPLOAD_H
#define WEFT_CORE_UPLOAD_H

#include "device/device.h"

// The caller fills `host` between the two calls. On a CPU that is the result itself, so nothing is copied.
typedef struct {
  weft_device *device;
  size_t bytes;
  void *host;
} weft_upload;

weft_status weft_upload_begin(weft_device *device, size_t bytes, weft_upload *upload);
// Ends the upload whether or not it succeeds.
weft_status weft_upload_end(weft_upload *upload, void **pointer);
weft_status weft_upload_copy(weft_device *device, const void *host, size_t bytes, void **pointer);

#endif
