// How many elements make a batch. Point data is laid out for that, before any kernel that reads it exists.
#ifndef WEFT_CORE_LANES_H
#define WEFT_CORE_LANES_H

#include "core/basis.h"

enum { WEFT_WARP = 32 };
typedef enum { WEFT_TUNED_LANES, WEFT_TUNED_TEAM, WEFT_TUNED_BLOCKS, WEFT_TUNED_GROUPS } weft_tunable;

// One of the numbers in WEFT_MAPPING=lanes,team,blocks,groups, or 0 to leave it to the rule.
int weft_tuned(weft_tunable which);
// What bounds a kernel: reading the data, recomputing factors from it, doing so for cells of order 2, the registers
// that a vector element's value and derivative take, or sweeps whose tables have no symmetry to fold.
typedef enum { WEFT_STREAMED, WEFT_RECOMPUTED, WEFT_CURVED, WEFT_WIDE, WEFT_UNFOLDED } weft_data_use;

// The batch of point data with this many components. A kernel that reads the data takes the same batch if it can.
int weft_preferred_lanes(const weft_device *device, const weft_pencils *pencils, int components, weft_data_use use,
                         bool single);
// The largest power of two, which aligns rows of data with memory's sectors, whose teams fit in so many threads.
int weft_streaming_lanes(int team, int threads);
// Whether an element's values fit in one GPU thread's registers.
bool weft_suits_one_thread(const weft_pencils *pencils, int components);

#endif
