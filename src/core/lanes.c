#include "core/lanes.h"

#include <stdlib.h>

enum { MAX_TUNED = 1024, SOLO_VALUES = 81 };
// Point data of this many values mostly serves a vector field's gradient, whose threads take many registers.
enum { VECTOR_FACTORS = 10 };
// A kernel that streams needs this many blocks on a multiprocessor, so that some load while others wait at a barrier.
enum { STREAMING_BLOCKS = 8, WIDE_STREAMING_BLOCKS = 13 };

int weft_tuned(weft_tunable which) {
  const char *text = weft_environment("WEFT_MAPPING");
  long value = 0;
  for (int place = 0; place <= (int)which; place++) {
    char *end = NULL;
    value = text ? strtol(text, &end, 10) : 0;
    text = end && *end == ',' ? end + 1 : NULL;
  }
  return value > 0 && value <= MAX_TUNED ? (int)value : 0;
}

int weft_streaming_lanes(int team, int threads) {
  int lanes = 1;
  while (2 * lanes * team <= threads) lanes *= 2;
  return lanes;
}

// Arithmetic wants small blocks, since a block's warps wait for each other at every barrier. Four lanes let padding
// keep threads on different banks, which counts for more than full warps unless a point has many factors.
static int computing_lanes(int team, int components) {
  if (team > WEFT_WARP * 5 / 4) return team >= 2 * WEFT_WARP ? 1 : 2;
  return team > (components > 1 ? WEFT_WARP : WEFT_WARP / 2) ? 4 : 4 * WEFT_WARP / team;
}

bool weft_suits_one_thread(const weft_pencils *pencils, int components) {
  return weft_pencils_count(pencils) == 1 || pencils->points * (components > 1 ? 3 : 1) <= SOLO_VALUES;
}

// Few warps fit on a multiprocessor if each thread takes many registers, so they must be full.
static int filling_lanes(int team, int short_team) {
  return team >= 2 * WEFT_WARP ? 1 : (team > short_team ? 4 : 2) * WEFT_WARP / team;
}

int weft_preferred_lanes(const weft_device *device, const weft_pencils *pencils, int components, weft_data_use use,
                         bool single) {
  const weft_device_properties *const properties = weft_device_get_properties(device);
  if (!properties->is_gpu) return properties->simd_lanes * (single ? 2 : 1);
  if (weft_tuned(WEFT_TUNED_LANES)) return weft_tuned(WEFT_TUNED_LANES);
  if (!pencils->tensor) return pencils->points <= SOLO_VALUES ? 2 * WEFT_WARP : WEFT_WARP;
  // The fewer faces a warp has, the fewer sectors its atomic sums touch.
  if (weft_is_face(pencils)) return pencils->points < WEFT_WARP ? 2 * WEFT_WARP / pencils->points : 2;
  const int team = weft_pencils_count(pencils);
  const bool streamed = use == WEFT_STREAMED || use == WEFT_UNFOLDED;
  const bool is_solid = pencils->dimension == 3 && pencils->length > 2;
  if (is_solid && (components >= VECTOR_FACTORS || use == WEFT_WIDE)) return filling_lanes(team, WEFT_WARP);
  if (is_solid && use == WEFT_CURVED) return filling_lanes(team, WEFT_WARP / 3);
  if (weft_suits_one_thread(pencils, components) &&
      (pencils->dimension < 3 || !streamed || pencils->length < (components > 1 ? 3 : 4)))
    return WEFT_WARP;
  if (!streamed) return computing_lanes(team, components);
  if (use == WEFT_UNFOLDED && is_solid) return weft_streaming_lanes(team, 2 * WEFT_WARP);
  return weft_streaming_lanes(team, properties->resident_threads /
                                        (components > 1 ? WIDE_STREAMING_BLOCKS : STREAMING_BLOCKS));
}
