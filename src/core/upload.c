#include "core/upload.h"

#include "base/error.h"

#include <stdlib.h>

weft_status weft_upload_copy(weft_device *device, const void *host, size_t bytes, void **pointer) {
  WEFT_TRY(weft_device_allocate(device, bytes, pointer));
  const weft_status status = weft_device_copy(device, *pointer, WEFT_MEMORY_DEVICE, host, WEFT_MEMORY_HOST, bytes);
  if (status != WEFT_OK) {
    weft_device_free(device, *pointer);
    *pointer = NULL;
  }
  return status;
}

weft_status weft_upload_begin(weft_device *device, size_t bytes, weft_upload *upload) {
  *upload = (weft_upload){.device = device, .bytes = bytes};
  if (!weft_device_get_properties(device)->is_gpu) return weft_device_allocate(device, bytes, &upload->host);
  upload->host = weft_host_allocate((int64_t)bytes, 1);
  return upload->host ? WEFT_OK : WEFT_ERROR_MEMORY;
}

weft_status weft_upload_end(weft_upload *upload, void **pointer) {
  if (!weft_device_get_properties(upload->device)->is_gpu) {
    *pointer = upload->host;
    return WEFT_OK;
  }
  const weft_status status = weft_upload_copy(upload->device, upload->host, upload->bytes, pointer);
  free(upload->host);
  return status;
}
