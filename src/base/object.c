#include "base/object.h"

#include "base/error.h"

#include <stdlib.h>

void *weft_object_create(size_t bytes, void (*clear)(void *handle)) {
  weft_object *const object = weft_host_allocate(1, bytes);
  if (object) *object = (weft_object){.references = 1, .clear = clear};
  return object;
}

void *weft_retain(void *handle) {
  weft_object *const object = handle;
  if (object) object->references++;
  return handle;
}

void weft_release(void *handle) {
  weft_object *const object = handle;
  if (!object || --object->references > 0) return;
  object->clear(handle);
  free(handle);
}
