// Makes the library's allocations fail, and counts what it holds. The linker sends its calls to allocator.c.
#ifndef WEFT_TESTS_FAULT_ALLOCATOR_H
#define WEFT_TESTS_FAULT_ALLOCATOR_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  long first; // the allocation that fails, counted from now; -1 for none
  bool lasts; // all later ones fail too
  bool on_device_only;
  bool interrupts; // the places where the library looks for an interrupt count as its only allocations
  uint64_t *paths; // if not NULL, allocations before the first get a hash of their innermost callers here
} shortage;

void set_shortage(shortage wanted);
bool shortage_has_struck(void);
// Blocks of host and device memory, and vectors, that have not been freed.
long count_held(void);

#endif
