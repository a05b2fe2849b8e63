// Makes the library's allocations fail, and counts what it holds. The linker sends its calls to allocator.c.
#ifndef WEFT_TESTS_FAULT_ALLOCATOR_H
#define WEFT_TESTS_FAULT_ALLOCATOR_H

#include <stdbool.h>

typedef struct {
  long first; // the allocation that fails, counted from now; -1 for none
  bool lasts; // all later ones fail too
  bool on_device_only;
} shortage;

void set_shortage(shortage wanted);
bool shortage_has_struck(void);
// Blocks of host and device memory, and vectors, that have not been freed.
long count_held(void);

#endif
