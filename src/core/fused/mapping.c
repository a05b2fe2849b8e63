#include "core/fused/mapping.h"

#include "core/fused/dense.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_THREADS = 512, SOLO_LANES = 64, SOLO_SCRATCH = 128 };

static int tuned(int which) {
  int v[3] = {0};
  const char *const text = getenv("WEFT_MAPPING");
  if (text) sscanf(text, "%d,%d,%d", &v[0], &v[1], &v[2]);
  return v[which];
}

int weft_preferred_lanes(const weft_device *device, const weft_pencils *pencils, int components) {
  const weft_device_properties *const properties = weft_device_get_properties(device);
  if (!properties->is_gpu) return properties->simd_lanes;
  if (tuned(0)) return tuned(0);
  if (!pencils->tensor) return weft_dense_lanes(device, pencils);
  const int count = weft_pencils_count(pencils);
  if (count == 1 || pencils->points * (components > 1 ? 3 : 1) <= 81) return SOLO_LANES;
  int lanes = 1;
  while (2 * lanes * count <= 256) lanes *= 2;
  return lanes;
}

static int lanes_of_data(const weft_plan *plan) {
  for (int f = 0; f < plan->sources + plan->sinks; f++)
    if (plan->fields[f].lanes > 0) return plan->fields[f].lanes;
  return 0;
}

static bool has_dense_field(const weft_plan *plan) {
  for (int f = 0; f < plan->sources + plan->sinks; f++)
    if (plan->fields[f].kind == WEFT_FIELD_DENSE) return true;
  return false;
}

// The fewest threads, at most `limit`, that take the tasks in the fewest rounds.
static int team_for(int tasks, int limit) {
  const int rounds = (tasks + limit - 1) / limit;
  return (tasks + rounds - 1) / rounds;
}

weft_mapping weft_choose_mapping(const weft_device *device, const weft_pencils *pencils, const weft_plan *plan) {
  const weft_device_properties *const properties = weft_device_get_properties(device);
  if (!properties->is_gpu) return (weft_mapping){.lanes = properties->simd_lanes, .team = 1, .min_blocks = 1};
  const bool setup = plan->fields[plan->sources].kind == WEFT_FIELD_DATA;
#define tuned(i) (setup ? 0 : tuned(i))
  weft_mapping mapping = {.lanes = lanes_of_data(plan), .team = 1, .min_blocks = 1};
  if (weft_dense_mapping(device, pencils, plan, mapping.lanes, &mapping)) return mapping;
  if (mapping.lanes == 0) mapping.lanes = weft_preferred_lanes(device, pencils, plan->slots);
  const bool dense = has_dense_field(plan);
  if (tuned(1) ? tuned(1) == 1 : mapping.lanes >= SOLO_LANES && plan->scratch <= SOLO_SCRATCH && !dense) {
    if (tuned(2)) mapping.min_blocks = tuned(2);
    return mapping;
  }
  const bool wide = plan->slots * plan->length > 40;
  const int max_threads = wide ? MAX_THREADS / 2 : MAX_THREADS;
  const int tasks = plan->slab[1] * plan->slab[2];
  const int64_t element_bytes = plan->scratch * (int64_t)sizeof(double);
  const int wanted = team_for(tasks, max_threads);
  while (mapping.lanes > 1 && !tuned(0) &&
         (mapping.lanes * wanted > max_threads || mapping.lanes * element_bytes > properties->shared_bytes / 2))
    mapping.lanes = (mapping.lanes + 1) / 2;
  while (mapping.lanes > 1 &&
         (mapping.lanes * wanted > 1024 || mapping.lanes * element_bytes > properties->shared_bytes))
    mapping.lanes = (mapping.lanes + 1) / 2;
  mapping.team = team_for(tasks, (tuned(0) ? 1024 : max_threads) / mapping.lanes);
  if (tuned(1) > 1 && tuned(1) < mapping.team) mapping.team = tuned(1);
  if (mapping.team == 1) mapping.team = 2;
  mapping.spilled = element_bytes > properties->shared_bytes;
  mapping.shared_bytes = mapping.spilled ? 0 : (int)(mapping.lanes * element_bytes);
  const int threads = mapping.lanes * mapping.team;
  mapping.min_blocks = tuned(2) ? tuned(2) : max_threads / threads > 1 ? max_threads / threads : 1;
  if (mapping.min_blocks > 16) mapping.min_blocks = 16;
  return mapping;
}
