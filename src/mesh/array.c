#include "mesh/array.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void *weft_array_grow(void *array, int64_t *capacity, int64_t needed, size_t size) {
  const int64_t wanted = needed + needed / 2 + 16;
  void *const grown = (uint64_t)wanted <= SIZE_MAX / size ? realloc(array, (size_t)wanted * size) : NULL;
  if (!grown) {
    weft_set_error("out of memory: %" PRId64 " entries of %zu bytes", wanted, size);
    return array;
  }
  weft_prefer_huge_pages(grown, (size_t)wanted * size);
  *capacity = wanted;
  return grown;
}

void weft_sort(void *array, int64_t count, size_t size, int (*compare)(const void *, const void *)) {
  const char *entry = array;
  int64_t sorted = 1;
  for (; sorted < count && compare(entry, entry + size) <= 0; sorted++) entry += size;
  if (sorted < count) qsort(array, (size_t)count, size, compare);
}

enum { DIGITS = 256, FEW_RANKED = 48 };

static void insert_each(weft_ranked *array, int64_t count) {
  for (int64_t i = 1; i < count; i++) {
    const weft_ranked next = array[i];
    int64_t at = i;
    for (; at > 0 && array[at - 1].key > next.key; at--) array[at] = array[at - 1];
    array[at] = next;
  }
}

// Deals the entries out by the highest eight bits in which their keys differ, so that each pile soon fits the cache.
static void deal(weft_ranked *array, int64_t count, weft_ranked *spare) {
  if (count <= FEW_RANKED) {
    insert_each(array, count);
    return;
  }
  uint64_t differing = 0;
  for (int64_t i = 1; i < count; i++) differing |= (uint64_t)(array[i].key ^ array->key);
  if (!differing) return;
  const int shift = differing < DIGITS ? 0 : 56 - __builtin_clzll(differing);
  int64_t ends[DIGITS + 1] = {0};
  for (int64_t i = 0; i < count; i++) ends[(array[i].key >> shift & (DIGITS - 1)) + 1]++;
  for (int digit = 1; digit < DIGITS; digit++) ends[digit] += ends[digit - 1];
  for (int64_t i = 0; i < count; i++) spare[ends[array[i].key >> shift & (DIGITS - 1)]++] = array[i];
  memcpy(array, spare, (size_t)count * sizeof *array);
  for (int64_t digit = 0, first = 0; digit < DIGITS; first = ends[digit++])
    deal(array + first, ends[digit] - first, spare);
}

weft_status weft_sort_ranked(weft_ranked *array, int64_t count) {
  weft_ranked *spare = NULL;
  WEFT_TRY(WEFT_NEW(spare, count));
  deal(array, count, spare);
  free(spare);
  return WEFT_OK;
}

int64_t weft_lower_bound(const void *array, int64_t count, size_t size, const void *key,
                         int (*compare)(const void *, const void *)) {
  int64_t first = 0;
  while (first < count) {
    const int64_t middle = first + (count - first) / 2;
    if (compare((const char *)array + (size_t)middle * size, key) < 0) first = middle + 1;
    else count = middle;
  }
  return first;
}
