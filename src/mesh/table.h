// Numbers sets of vertices (edges, faces or cells) in the order in which they first appear.
#ifndef WEFT_MESH_TABLE_H
#define WEFT_MESH_TABLE_H

#include "mesh/array.h"
#include "mesh/cell.h"

typedef struct {
  int width; // the most vertices in a set
  int32_t count;
  uint32_t mask;
  int32_t *buckets;            // 1 + the latest entry of each
  WEFT_ARRAY(int32_t) entries; // each is 1 + the one before it in its bucket, then its vertices in falling order
} weft_table;

// `expected` is roughly the number of sets. Clear the table after a failure too.
weft_status weft_table_create(int width, int64_t expected, weft_table *table);
void weft_table_clear(weft_table *table);
// The set is those of a cell's `vertices` that the part names. One that is absent gives -1.
int32_t weft_table_find(const weft_table *table, const weft_part *part, const int32_t *vertices);
weft_status weft_table_add(weft_table *table, const weft_part *part, const int32_t *vertices, int32_t *number);
// Adds a cell's edges and faces to a table of width 2 to 4. Their numbers, counted from `first`, follow its vertices.
weft_status weft_table_add_parts(weft_table *table, int shape, int32_t first, int32_t *entities);

#endif
