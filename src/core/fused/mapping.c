// The rules turn what a multiprocessor holds into blocks. docs/performance.md says how to check them on another GPU.
#include "core/fused/mapping.h"

#include "core/fused/banks.h"
#include "core/fused/dense.h"

enum { MAX_BLOCK_THREADS = 1024 };
// One thread takes a whole element if its scratch fits in registers. A small one needs this many.
enum { SOLO_SCRATCH = 128, SMALL_SOLO_SCRATCH = 40, SMALL_SOLO_REGISTERS = 168 };
// Multiprocessors. A kernel looks ahead by the blocks that so many run at once: it serves a whole architecture, and
// takes more registers if the distance is not a constant.
enum { LARGE_GPU = 128 };
enum { BOXED_REGISTERS = 128, BOXED_THREADS = 256, MULTILINEAR_TERMS = 21, VECTOR_GRADIENT = 9, FEW_FACE_ROWS = 24 };
// A copy keeps this many loads in flight in each thread.
enum { COPY_ROUNDS = 4 };

static int clamp(int value, int low, int high) { return value < low ? low : value > high ? high : value; }

static int whole_warps(int threads) { return (threads + WEFT_WARP - 1) / WEFT_WARP * WEFT_WARP; }

// The fewest threads, at most `limit`, that take the tasks in the fewest rounds.
static int team_for(int tasks, int limit) {
  const int rounds = (tasks + limit - 1) / limit;
  return (tasks + rounds - 1) / rounds;
}

// More blocks than half of what a multiprocessor allows would leave a thread too few registers to be worth it.
static int most_team_blocks(const weft_device_properties *properties) { return properties->resident_blocks / 2; }

static const weft_field_plan *find_kind(const weft_plan *plan, int kind) {
  for (int f = 0; f < plan->sources + plan->sinks; f++)
    if (plan->fields[f].kind == kind) return &plan->fields[f];
  return NULL;
}

static bool has_curved_cells(const weft_plan *plan) {
  const weft_field_plan *const cell = find_kind(plan, WEFT_FIELD_CELL);
  return cell && cell->components > MULTILINEAR_TERMS;
}

// A curl or a divergence, whose blocks join, takes fewer registers than it has channels.
static int registers_for_joins(const weft_plan *plan, bool streams) {
  const int values = plan->channels * plan->length;
  if (has_curved_cells(plan)) return values + 3 * plan->channels <= 48 ? 128 : values <= 63 ? 168 : 255;
  if (streams) return values + plan->rows <= 57 ? 128 : values + plan->rows <= 90 ? 168 : 255;
  return values <= 48 ? 128 : 168;
}

// What a thread holds at once: a pencil's values, and the rows at one point. Each takes two registers.
static int registers_for(const weft_plan *plan, bool streams) {
  if (plan->boxed)
    return plan->dimension == 3 && plan->across[1] == 1 && plan->rows <= FEW_FACE_ROWS ? BOXED_REGISTERS / 2
                                                                                       : BOXED_REGISTERS;
  const int values = plan->channels * plan->length;
  if (plan->has_joins && plan->dimension == 3 && plan->channels > 3) return registers_for_joins(plan, streams);
  if (has_curved_cells(plan)) return plan->channels > 3 ? 255 : values <= 30 ? 128 : 168;
  // The compiler holds only part of a short pencil at a time.
  if (plan->channels >= VECTOR_GRADIENT) return values <= (plan->length > 4 ? 45 : 80) ? 168 : 255;
  // A copy only waits for memory, so it wants every thread that fits. A ragged last round needs more registers.
  const bool copies = values == 1 && plan->rows == 2 && plan->step[0].sized && !find_kind(plan, WEFT_FIELD_DENSE);
  if (copies && plan->points % COPY_ROUNDS == 0 && !plan->single) return 32;
  const bool recomputes = find_kind(plan, WEFT_FIELD_CELL) && plan->channels <= 3 && plan->run == WEFT_RUN_FORWARD;
  if (plan->channels == 1 && recomputes && values <= 7 && !find_kind(plan, WEFT_FIELD_DATA)) return 48;
  if (plan->channels == 1) return streams && values > 7 ? 80 : 64;
  if (values > 40) return 255;
  if (recomputes) return values <= 15 ? 80 : values <= 21 ? 96 : 128;
  // Repeats find their point data in the L2 cache, so more blocks serve them better than more loads in flight.
  if (streams && plan->repeats > 1 && values > 15 && values <= 21) return 96;
  return streams && values + plan->rows > 35 ? 168 : 128;
}

static weft_mapping choose_team(const weft_device_properties *properties, const weft_plan *plan, int lanes, int tasks,
                                int registers) {
  const int max_threads =
      weft_tuned(WEFT_TUNED_LANES) ? MAX_BLOCK_THREADS : properties->registers / (registers > 168 ? 256 : 128);
  const int64_t element_bytes = plan->scratch * (int64_t)weft_real_bytes(plan->single);
  // Two blocks hide each other's barriers, where their boxes fit.
  const bool in_pairs = plan->boxed && 2 * element_bytes <= properties->shared_bytes && !weft_tuned(WEFT_TUNED_LANES);
  const int wanted_threads = in_pairs ? BOXED_THREADS : max_threads;
  const int team = tasks > 1 ? team_for(tasks, wanted_threads) : 2;
  while (lanes > 1 && (lanes * team > wanted_threads || lanes * element_bytes > properties->shared_bytes / 2))
    lanes = (lanes + 1) / 2;
  const bool spilled = element_bytes > properties->shared_bytes;
  return (weft_mapping){.lanes = lanes,
                        .team = team,
                        .min_blocks = clamp(properties->registers / registers / whole_warps(lanes * team), 1,
                                            most_team_blocks(properties)),
                        .spilled = spilled,
                        .shared_bytes = spilled ? 0 : (int)(lanes * element_bytes)};
}

static weft_mapping choose_for_gpu(const weft_device *device, const weft_pencils *pencils, const weft_plan *plan,
                                   bool tunable) {
  const weft_device_properties *const properties = weft_device_get_properties(device);
  const weft_field_plan *const data = find_kind(plan, WEFT_FIELD_DATA), *const cell = find_kind(plan, WEFT_FIELD_CELL);
  int lanes = data ? data->lanes : cell ? cell->lanes : 0;
  if (plan->streamed) return weft_dense_mapping(plan);
  int tasks = plan->box[1] * plan->box[2] * plan->groups;
  if (weft_is_face(pencils) && !plan->boxed) tasks *= plan->length; // a thread for each line across the face
  if (lanes == 0 && plan->length == 1 && !pencils->tensor) {
    // An odd number of lanes keeps a copy's threads on different banks.
    tasks = (tasks + COPY_ROUNDS - 1) / COPY_ROUNDS;
    lanes = plan->points == 1 ? 4 * WEFT_WARP : clamp(4 * WEFT_WARP / tasks - 1, 1, WEFT_WARP) | 1;
  }
  if (lanes == 0 && weft_suits_one_thread(pencils, plan->channels) && find_kind(plan, WEFT_FIELD_NODAL))
    lanes = weft_streaming_lanes(tasks, 2 * WEFT_WARP) - (tasks == 1);
  if (lanes == 0) lanes = weft_preferred_lanes(device, pencils, plan->channels, WEFT_STREAMED, plan->single);
  const int team = tunable ? weft_tuned(WEFT_TUNED_TEAM) : 0;
  // A probe runs only a few times, and compiles in half the time with a team.
  const bool solo = plan->run != WEFT_RUN_PROBE && !plan->boxed && !has_curved_cells(plan) && lanes % WEFT_WARP == 0 &&
                    plan->scratch <= SOLO_SCRATCH && !find_kind(plan, WEFT_FIELD_DENSE);
  if (lanes > 0 && (team ? team == 1 : solo))
    return (weft_mapping){
        .lanes = lanes,
        .team = 1,
        .min_blocks = plan->scratch > SMALL_SOLO_SCRATCH ? 1 : properties->registers / SMALL_SOLO_REGISTERS / lanes};
  return choose_team(properties, plan, lanes, team ? team : tasks,
                     registers_for(plan, data && !cell) * (plan->single ? 5 : 8) / 8);
}

int weft_bound_blocks(const weft_device_properties *properties, int threads, int wanted) {
  const int by_threads = properties->resident_threads / whole_warps(threads);
  const int most = by_threads < properties->resident_blocks ? by_threads : properties->resident_blocks;
  return clamp(wanted, 1, most > 1 ? most : 1);
}

// A CPU's kernel has the lanes of its narrowest point data, whatever its arithmetic.
static bool has_single_lanes(const weft_plan *plan) {
  bool single = plan->single;
  for (const weft_field_plan *field = plan->fields; field < plan->fields + plan->sources + plan->sinks; field++) {
    if (field->lanes > 0 && !field->single) return false;
    single |= field->lanes > 0;
  }
  return single;
}

weft_mapping weft_choose_mapping(const weft_device *device, const weft_pencils *pencils, const weft_plan *plan) {
  const weft_device_properties *const properties = weft_device_get_properties(device);
  if (!properties->is_gpu)
    return (weft_mapping){.lanes = weft_preferred_lanes(device, pencils, 1, WEFT_STREAMED, has_single_lanes(plan)),
                          .team = 1,
                          .min_blocks = 1};
  // A set-up has only to write its data in the lanes that the apply wants.
  const bool tunable = plan->fields[plan->sources].kind != WEFT_FIELD_DATA;
  weft_mapping mapping = choose_for_gpu(device, pencils, plan, tunable);
  mapping.min_blocks = weft_bound_blocks(properties, mapping.lanes * mapping.team, mapping.min_blocks);
  if (tunable && weft_tuned(WEFT_TUNED_BLOCKS)) mapping.min_blocks = weft_tuned(WEFT_TUNED_BLOCKS);
  return mapping;
}

static bool has_gradient_sink(const weft_plan *plan) {
  for (int f = plan->sources; f < plan->sources + plan->sinks; f++)
    if (plan->fields[f].derivatives > plan->fields[f].value) return true;
  return false;
}

void weft_fit_plan(const weft_device *device, const weft_pencils *pencils, weft_mapping *mapping, weft_plan *plan) {
  const weft_device_properties *const properties = weft_device_get_properties(device);
  // One plane stays in a CPU's first cache, while a GPU's team needs them all to keep busy.
  plan->planes = properties->is_gpu ? plan->across[1] : 1;
  plan->tasks_per_batch = 1;
  if (!properties->is_gpu) return;
  if (mapping->shared_bytes <= properties->shared_bytes / 2) weft_pad_box(plan, mapping);
  // In a loop over repeats, a GPU compiler keeps the tables in registers, at the cost of spilling the rest.
  // Tiles gain as well, since blocks that run together read their point data from memory once.
  if ((mapping->team > 1 && pencils->tensor && plan->channels > 1) || plan->tile > 1)
    plan->tasks_per_batch = plan->repeats;
  // Point data would push offsets out of the L2 cache again before their turn, and a long pencil has no registers to
  // spare.
  if (find_kind(plan, WEFT_FIELD_CELL) && !find_kind(plan, WEFT_FIELD_DATA) && plan->channels * plan->length < 30)
    plan->look_ahead = LARGE_GPU * most_team_blocks(properties);
  // With few sweeps to hide it behind, a prefetch only delays the gather, which all else waits for.
  plan->prefetches_data =
      plan->tasks_per_batch == 1 || plan->length > 4 || plan->fields[plan->sources].axis[0].nodes < plan->length;
  plan->data_read_once =
      plan->repeats == plan->tasks_per_batch && (plan->tile > 1 || (pencils->tensor && !has_gradient_sink(plan)));
}
