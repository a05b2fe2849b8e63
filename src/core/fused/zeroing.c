#include "core/fused/zeroing.h"

#include "base/error.h"
#include "core/fused/prepared.h"
#include "core/upload.h"

#include <stdlib.h>

enum { SHORTEST_VECTOR = 1 << 21, ZEROERS = 16, GROUP_VALUES = 1 << 18 };
// A group that has more than this to zero keeps the GPU waiting.
enum { MOST_ZEROED = 1 << 21 };

// One past the highest first component among some elements.
static int64_t reach_of(const weft_restriction *restriction, int64_t first, int64_t end) {
  const int64_t last = end < restriction->elements ? end : restriction->elements;
  int32_t highest = -1;
  for (int64_t i = first * restriction->nodes; i < last * restriction->nodes; i++)
    highest = restriction->offsets[i] > highest ? restriction->offsets[i] : highest;
  return (int64_t)highest + 1;
}

// Says whether the groups share the work well enough. Blocked components are segments, which advance side by side.
static bool find_starts(const weft_restriction *restriction, int64_t group_elements, int64_t groups,
                        weft_zeroing *zeroing, int64_t *starts) {
  const bool blocked = restriction->component_stride * restriction->components == restriction->length;
  zeroing->segments = blocked ? restriction->components : 1;
  zeroing->segment_length = restriction->length / zeroing->segments;
  const int64_t beyond = blocked ? 0 : (restriction->components - 1) * restriction->component_stride;
  for (int64_t g = 0; g < groups; g++) {
    const int64_t reach =
        reach_of(restriction, (g == 0 ? 0 : g + 1) * group_elements, (g + 2) * group_elements) + beyond;
    const int64_t aligned = (reach + 15) / 16 * 16;
    const int64_t end = g + 1 == groups || aligned > zeroing->segment_length ? zeroing->segment_length : aligned;
    starts[g + 1] = end > starts[g] ? end : starts[g];
    if ((starts[g + 1] - starts[g]) * zeroing->segments > MOST_ZEROED) return false;
  }
  return true;
}

weft_status weft_plan_zeroing(const weft_request *request, weft_fused *fused) {
  const weft_restriction *const restriction = request->ports[request->sources].restriction;
  weft_field_duties *const duties = &fused->duties[request->sources];
  if (request->sinks > 1 || duties->zeroed_length < SHORTEST_VECTOR || !fused->plan.fields[request->sources].shared ||
      !restriction->offsets || request->run == WEFT_RUN_PROBE || fused->mapping.spilled || fused->blocks == 0 ||
      weft_tuned(3) == 1)
    return WEFT_OK;
  const int64_t batch_values = (int64_t)fused->mapping.lanes * restriction->nodes * restriction->components;
  const int64_t group_batches =
      ((weft_tuned(4) ? weft_tuned(4) << 16 : GROUP_VALUES) + batch_values - 1) / batch_values;
  const int64_t groups = (fused->arguments.batches + group_batches - 1) / group_batches;
  // The counts follow the starts.
  int64_t *starts = NULL;
  WEFT_TRY(WEFT_NEW(starts, 2 * groups + 1));
  weft_zeroing *const zeroing = &fused->arguments.zeroing;
  const bool pays = find_starts(restriction, group_batches * fused->mapping.lanes, groups, zeroing, starts);
  const size_t bytes = (size_t)(2 * groups + 1) * sizeof *starts;
  const weft_status status = pays ? weft_upload_copy(request->context->device, starts, bytes, &fused->groups) : WEFT_OK;
  free(starts);
  if (!pays || status != WEFT_OK) return status;
  zeroing->starts = fused->groups;
  zeroing->counts = (unsigned *)((int64_t *)fused->groups + groups + 1);
  fused->group_count = groups;
  fused->mapping.zeroers = weft_tuned(3) ? weft_tuned(3) : ZEROERS;
  fused->mapping.group = (int)group_batches * fused->plan.split;
  fused->blocks += groups * fused->mapping.zeroers;
  duties->zeroed_length = 0;
  return WEFT_OK;
}
