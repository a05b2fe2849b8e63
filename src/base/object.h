// The reference count that every public handle starts with.
#ifndef WEFT_BASE_OBJECT_H
#define WEFT_BASE_OBJECT_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  int64_t references;
  void (*clear)(void *handle);
} weft_object;

// A zeroed handle with one reference, or NULL with the message set. At the last release `clear` drops what the handle
// owns, so it must accept one that is only partly built; weft_release then frees the handle itself.
void *weft_object_create(size_t bytes, void (*clear)(void *handle));

#endif
