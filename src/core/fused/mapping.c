// The rules come from sweeps over lanes, teams and registers on an H100; docs/performance.md says how to repeat them.
#include "core/fused/mapping.h"

#include "base/text.h"
#include "core/fused/banks.h"
#include "core/fused/dense.h"

#include <stdlib.h>

enum { WARP = 32, MAX_THREADS = 512, MAX_TEAM_BLOCKS = 16 };
// One thread takes a whole element if its scratch fits in registers.
enum { SOLO_LANES = 32, SOLO_SCRATCH = 128, SOLO_BLOCKS = 12 };
// A copy keeps this many loads in flight in each thread.
enum { COPY_ROUNDS = 4 };

// More blocks than a GPU runs at once.
enum { LOOK_AHEAD = 2048 };

enum { TUNED_LANES, TUNED_TEAM, TUNED_BLOCKS };

// One of the numbers in WEFT_MAPPING=lanes,team,blocks, or 0 to leave it to the rule.
static int tuned(int which) {
  const char *text = weft_environment("WEFT_MAPPING");
  long value = 0;
  for (int place = 0; place <= which; place++) {
    char *end = NULL;
    value = text ? strtol(text, &end, 10) : 0;
    text = end && *end == ',' ? end + 1 : NULL;
  }
  return value > 0 && value <= 2 * MAX_THREADS ? (int)value : 0;
}

static int clamp(int value, int low, int high) { return value < low ? low : value > high ? high : value; }

static int whole_warps(int threads) { return (threads + WARP - 1) / WARP * WARP; }

// The fewest threads, at most `limit`, that take the tasks in the fewest rounds.
static int team_for(int tasks, int limit) {
  const int rounds = (tasks + limit - 1) / limit;
  return (tasks + rounds - 1) / rounds;
}

// Streaming wants a power of two, which aligns rows of data with memory's sectors.
static int streaming_lanes(int team, int threads) {
  int lanes = 1;
  while (2 * lanes * team <= threads) lanes *= 2;
  return lanes;
}

// Arithmetic wants small blocks, since a block's warps wait for each other at every barrier. Four lanes let padding
// keep threads on different banks, which counts for more than full warps unless a point has many factors.
static int computing_lanes(int team, int components) {
  if (team > 40) return team >= 2 * WARP ? 1 : 2;
  return team > (components > 1 ? WARP : WARP / 2) ? 4 : 4 * WARP / team;
}

static bool suits_one_thread(const weft_pencils *pencils, int components) {
  return weft_pencils_count(pencils) == 1 || pencils->points * (components > 1 ? 3 : 1) <= 81;
}

int weft_preferred_lanes(const weft_device *device, const weft_pencils *pencils, int components, bool streamed) {
  const weft_device_properties *const properties = weft_device_get_properties(device);
  if (!properties->is_gpu) return properties->simd_lanes;
  if (tuned(TUNED_LANES)) return tuned(TUNED_LANES);
  if (!pencils->tensor) return weft_dense_lanes(pencils);
  const int team = weft_pencils_count(pencils);
  if (suits_one_thread(pencils, components) &&
      (pencils->dimension < 3 || !streamed || pencils->length < (components > 1 ? 3 : 4)))
    return SOLO_LANES;
  return streamed ? streaming_lanes(team, components > 1 ? 150 : 256) : computing_lanes(team, components);
}

static const weft_field_plan *find_kind(const weft_plan *plan, int kind) {
  for (int f = 0; f < plan->sources + plan->sinks; f++)
    if (plan->fields[f].kind == kind) return &plan->fields[f];
  return NULL;
}

// What a thread holds at once: a pencil's values, and the rows at one point. Each takes two registers.
static int registers_for(const weft_plan *plan, bool streams) {
  const int values = plan->slots * plan->length;
  const bool recomputes = find_kind(plan, WEFT_FIELD_CELL) && plan->slots <= 3 && plan->run == WEFT_RUN_FORWARD;
  if (plan->slots == 1 && recomputes && values <= 7 && !find_kind(plan, WEFT_FIELD_DATA)) return 48;
  if (plan->slots == 1) return streams && values > 7 ? 80 : 64;
  if (values > 40) return 255;
  if (recomputes) return values <= 15 ? 80 : values <= 21 ? 96 : 128;
  return streams && values + plan->rows > 35 ? 168 : 128;
}

static weft_mapping choose_team(const weft_device_properties *properties, const weft_plan *plan, int lanes, int tasks,
                                int registers) {
  const int max_threads = tuned(TUNED_LANES) ? 2 * MAX_THREADS : registers > 168 ? MAX_THREADS / 2 : MAX_THREADS;
  const int64_t element_bytes = plan->scratch * (int64_t)sizeof(double);
  const int team = tasks > 1 ? team_for(tasks, max_threads) : 2;
  while (lanes > 1 && (lanes * team > max_threads || lanes * element_bytes > properties->shared_bytes / 2))
    lanes = (lanes + 1) / 2;
  const bool spilled = element_bytes > properties->shared_bytes;
  return (weft_mapping){.lanes = lanes,
                        .team = team,
                        .min_blocks =
                            clamp(properties->registers / registers / whole_warps(lanes * team), 1, MAX_TEAM_BLOCKS),
                        .spilled = spilled,
                        .shared_bytes = spilled ? 0 : (int)(lanes * element_bytes)};
}

static weft_mapping choose_for_gpu(const weft_device *device, const weft_pencils *pencils, const weft_plan *plan,
                                   bool tunable) {
  const weft_device_properties *const properties = weft_device_get_properties(device);
  const weft_field_plan *const data = find_kind(plan, WEFT_FIELD_DATA), *const cell = find_kind(plan, WEFT_FIELD_CELL);
  int lanes = data ? data->lanes : cell ? cell->lanes : 0;
  if (plan->streamed) return weft_dense_mapping(plan);
  int tasks = plan->slab[1] * plan->slab[2];
  if (lanes == 0 && plan->length == 1 && !pencils->tensor) {
    // An odd number of lanes keeps a copy's threads on different banks.
    tasks = (tasks + COPY_ROUNDS - 1) / COPY_ROUNDS;
    lanes = plan->points == 1 ? 4 * WARP : clamp(4 * WARP / tasks - 1, 1, WARP) | 1;
  }
  if (lanes == 0 && suits_one_thread(pencils, plan->slots) && find_kind(plan, WEFT_FIELD_NODAL))
    lanes = streaming_lanes(tasks, 2 * WARP) - (tasks == 1);
  if (lanes == 0) lanes = weft_preferred_lanes(device, pencils, plan->slots, true);
  const int team = tunable ? tuned(TUNED_TEAM) : 0;
  const bool solo = lanes % SOLO_LANES == 0 && plan->scratch <= SOLO_SCRATCH && !find_kind(plan, WEFT_FIELD_DENSE);
  if (lanes > 0 && (team ? team == 1 : solo))
    return (weft_mapping){
        .lanes = lanes, .team = 1, .min_blocks = plan->scratch > 40 ? 1 : SOLO_BLOCKS * SOLO_LANES / lanes};
  return choose_team(properties, plan, lanes, team ? team : tasks, registers_for(plan, data && !cell));
}

int weft_bound_blocks(const weft_device_properties *properties, int threads, int wanted) {
  const int by_threads = properties->resident_threads / whole_warps(threads);
  const int most = by_threads < properties->resident_blocks ? by_threads : properties->resident_blocks;
  return clamp(wanted, 1, most > 1 ? most : 1);
}

weft_mapping weft_choose_mapping(const weft_device *device, const weft_pencils *pencils, const weft_plan *plan) {
  const weft_device_properties *const properties = weft_device_get_properties(device);
  if (!properties->is_gpu) return (weft_mapping){.lanes = properties->simd_lanes, .team = 1, .min_blocks = 1};
  // A set-up has only to write its data in the lanes that the apply wants.
  const bool tunable = plan->fields[plan->sources].kind != WEFT_FIELD_DATA;
  weft_mapping mapping = choose_for_gpu(device, pencils, plan, tunable);
  mapping.min_blocks = weft_bound_blocks(properties, mapping.lanes * mapping.team, mapping.min_blocks);
  if (tunable && tuned(TUNED_BLOCKS)) mapping.min_blocks = tuned(TUNED_BLOCKS);
  return mapping;
}

static bool has_gradient_sink(const weft_plan *plan) {
  for (int f = plan->sources; f < plan->sources + plan->sinks; f++)
    if (plan->fields[f].gradient) return true;
  return false;
}

void weft_fit_plan(const weft_device *device, const weft_pencils *pencils, weft_mapping *mapping, weft_plan *plan) {
  const weft_device_properties *const properties = weft_device_get_properties(device);
  // One plane stays in a CPU's first cache, while a GPU's team needs them all to keep busy.
  plan->planes = properties->is_gpu ? plan->across[1] : 1;
  plan->split = 1;
  if (!properties->is_gpu) return;
  if (mapping->shared_bytes <= properties->shared_bytes / 2) weft_pad_slab(plan, mapping);
  // In a loop over passes, a GPU compiler keeps the tables in registers, at the cost of spilling the rest.
  // Tiles gain as well, since blocks that run together read their point data from memory once.
  if ((mapping->team > 1 && pencils->tensor && plan->slots > 1) || plan->tile > 1) plan->split = plan->passes;
  // Point data would push offsets out of the L2 cache again before their turn, and a long pencil has no registers to
  // spare.
  if (find_kind(plan, WEFT_FIELD_CELL) && !find_kind(plan, WEFT_FIELD_DATA) && plan->slots * plan->length < 30)
    plan->look_ahead = LOOK_AHEAD;
  plan->data_read_once =
      plan->passes == plan->split && (plan->tile > 1 || (pencils->tensor && !has_gradient_sink(plan)));
}
