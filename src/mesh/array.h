// Arrays that grow as they are filled, so that no count declared in a file decides an allocation.
#ifndef WEFT_MESH_ARRAY_H
#define WEFT_MESH_ARRAY_H

#include <weft.h>

#define WEFT_ARRAY(type)                                                                                               \
  struct {                                                                                                             \
    type *at;                                                                                                          \
    int64_t count, capacity;                                                                                           \
  }

// Returns the array, which may have moved. If it cannot grow, the capacity stays short and the message is set.
void *weft_array_grow(void *array, int64_t *capacity, int64_t needed, size_t size);

static inline void *weft_array_reserve(void *array, int64_t *capacity, int64_t needed, size_t size) {
  return array && needed <= *capacity ? array : weft_array_grow(array, capacity, needed, size);
}

// Makes room for `more` entries after the count, and is a status.
#define WEFT_RESERVE(array, more)                                                                                      \
  ((array).at = weft_array_reserve((array).at, &(array).capacity, (array).count + (more), sizeof *(array).at),         \
   (array).at && (array).capacity >= (array).count + (more) ? WEFT_OK : WEFT_ERROR_MEMORY)

// Appends one entry, and is a status.
#define WEFT_APPEND(array, ...)                                                                                        \
  (WEFT_RESERVE(array, 1) == WEFT_OK ? ((array).at[(array).count++] = (__VA_ARGS__), WEFT_OK) : WEFT_ERROR_MEMORY)

// qsort, for arrays that may be empty, and are often in order already.
void weft_sort(void *array, int64_t count, size_t size, int (*compare)(const void *, const void *));

typedef struct {
  int64_t key, index;
} weft_ranked;

// Sorts by keys that are not negative, in linear time. Equal ones keep their order.
weft_status weft_sort_ranked(weft_ranked *array, int64_t count);

// The first place in a sorted array whose entry is not below the key.
int64_t weft_lower_bound(const void *array, int64_t count, size_t size, const void *key,
                         int (*compare)(const void *, const void *));

static inline int weft_compare(int64_t a, int64_t b) { return (a > b) - (a < b); }

#endif
