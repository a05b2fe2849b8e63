/* Zeroing the output inside a GPU kernel, just ahead of the blocks that add to it. Not a public interface.
 *
 * Zeroing a large vector beforehand sends it to memory and fetches it again. Here it is still in the L2 cache when the
 * sums arrive. The grid is cut into groups, each of which starts with a few blocks that zero what the next group is the
 * first to reach. A group's count is full once it and all earlier groups have zeroed. Like a single-pass scan, this
 * needs a block to start no later than those after it. */
#ifndef WEFT_DETAIL_ZEROING_H
#define WEFT_DETAIL_ZEROING_H

#include <stdint.h>

typedef struct {
  double *y;             /* NULL when adding */
  const int64_t *starts; /* group g zeroes from starts[g] to starts[g + 1], in each segment */
  unsigned *counts;      /* for each group, its zeroing blocks that are done */
  int64_t segment_length;
  int segments;
} weft_zeroing;

#endif
