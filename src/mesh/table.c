#include "mesh/table.h"

#include "base/error.h"

#include <stdlib.h>

weft_status weft_table_create(int width, int64_t expected, weft_table *table) {
  uint32_t size = 1024;
  while (size < expected && size < UINT32_C(1) << 31) size *= 2;
  *table = (weft_table){.width = width, .mask = size - 1};
  return WEFT_NEW(table->buckets, size);
}

void weft_table_clear(weft_table *table) {
  free(table->buckets);
  free(table->entries.at);
  *table = (weft_table){0};
}

static void put_higher_first(int32_t *a, int32_t *b) {
  const int32_t higher = *a > *b ? *a : *b, lower = *a > *b ? *b : *a;
  *a = higher;
  *b = lower;
}

#define INLINE static inline __attribute__((always_inline)) // so that sizes become constants

// Sorts the set into `key`, and returns its bucket. Buckets follow the highest vertex, so that neighbouring cells stay
// in cache; the other vertices spread the sets that share it.
INLINE uint32_t make_key(const weft_table *table, int count, const weft_part *part, const int32_t *vertices,
                         int32_t key[WEFT_MAX_CORNERS]) {
  for (int c = 0; c < WEFT_MAX_CORNERS; c++) key[c] = -1;
  uint32_t hash = 0;
#pragma GCC unroll 4
  for (int c = 0; c < count; c++) {
    int32_t vertex = vertices[part->corner[c]];
    hash += (uint32_t)vertex * UINT32_C(2654435761);
#pragma GCC unroll 4
    for (int at = 0; at < c; at++) put_higher_first(&key[at], &vertex);
    key[c] = vertex;
  }
  return ((uint32_t)key[0] * 37 + (hash >> 23)) & table->mask;
}

INLINE int32_t search(const weft_table *table, int width, uint32_t bucket, const int32_t *key) {
  int32_t number = table->buckets[bucket] - 1;
  while (number >= 0) {
    const int32_t *const entry = table->entries.at + (int64_t)number * (width + 1);
    int32_t differing = 0;
#pragma GCC unroll 4
    for (int c = 0; c < width; c++) differing |= entry[1 + c] ^ key[c];
    if (!differing) break;
    number = entry[0] - 1;
  }
  return number;
}

int32_t weft_table_find(const weft_table *table, const weft_part *part, const int32_t *vertices) {
  const int count = weft_cells[part->shape].corners;
  int32_t key[WEFT_MAX_CORNERS];
  const uint32_t bucket = make_key(table, count, part, vertices, key);
  return count > table->width ? -1 : search(table, table->width, bucket, key);
}

static weft_status make_room(weft_table *table, int sets) {
  if (table->count > INT32_MAX / 2 - sets)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "the mesh has more edges and faces than 32-bit numbers hold");
  return WEFT_RESERVE(table->entries, (int64_t)sets * (table->width + 1));
}

INLINE int32_t add(weft_table *table, int width, int count, const weft_part *part, const int32_t *vertices) {
  int32_t key[WEFT_MAX_CORNERS];
  const uint32_t bucket = make_key(table, count, part, vertices, key);
  const int32_t number = search(table, width, bucket, key);
  if (number >= 0) return number;
  int32_t *const entry = table->entries.at + table->entries.count;
  entry[0] = table->buckets[bucket];
#pragma GCC unroll 4
  for (int c = 0; c < width; c++) entry[1 + c] = key[c];
  table->entries.count += width + 1;
  table->buckets[bucket] = table->count + 1;
  return table->count++;
}

weft_status weft_table_add(weft_table *table, const weft_part *part, const int32_t *vertices, int32_t *number) {
  WEFT_TRY(make_room(table, 1));
  *number = add(table, table->width, weft_cells[part->shape].corners, part, vertices);
  return WEFT_OK;
}

INLINE void add_parts(weft_table *table, int width, const weft_cell *cell, int32_t first, int32_t *entities) {
  for (int p = cell->corners, end = cell->parts - 1; p < end; p++) {
    const weft_part *const part = &cell->part[p];
    entities[p] = first + (width == 2 || part->shape == WEFT_SEGMENT    ? add(table, width, 2, part, entities)
                           : width == 3 || part->shape == WEFT_TRIANGLE ? add(table, width, 3, part, entities)
                                                                        : add(table, width, 4, part, entities));
  }
}

weft_status weft_table_add_parts(weft_table *table, int shape, int32_t first, int32_t *entities) {
  WEFT_TRY(make_room(table, WEFT_MAX_PARTS));
  weft_table own = *table; // which the stores cannot reach, so it stays in registers
  if (own.width == 2) add_parts(&own, 2, &weft_cells[shape], first, entities);
  else if (own.width == 3) add_parts(&own, 3, &weft_cells[shape], first, entities);
  else add_parts(&own, 4, &weft_cells[shape], first, entities);
  *table = own;
  return WEFT_OK;
}
