#include "core/offsets.h"

#include "base/error.h"
#include "core/restriction.h"
#include "core/upload.h"
#include "kernels/fused/plan.h"

#include <stdlib.h>
#include <string.h>

// Fewer offsets are not worth waking threads for.
enum { PARALLEL_OFFSETS = 1000000 };

// Keeps the first `kept` - `tail` nodes of each element, and its last `tail`.
static weft_status upload_nodes(weft_device *device, const int32_t *offsets, int64_t elements, int nodes, int kept,
                                int tail, int lanes, int32_t **batched) {
  const int64_t batches = (elements + lanes - 1) / lanes;
  weft_upload upload;
  WEFT_TRY(weft_upload_begin(device, (size_t)(batches * lanes * kept) * sizeof *offsets, &upload));
#pragma omp parallel for num_threads(weft_device_threads(device)) if (elements * nodes > PARALLEL_OFFSETS)
  for (int64_t batch = 0; batch < batches; batch++) {
    for (int lane = 0; lane < lanes; lane++) {
      const int64_t element = batch * lanes + lane < elements ? batch * lanes + lane : elements - 1;
      const int32_t *const own = offsets + element * nodes;
      int32_t *const target = (int32_t *)upload.host + batch * kept * lanes + lane;
      for (int64_t n = 0; n < kept; n++) target[n * lanes] = own[n < kept - tail ? n : n + nodes - kept];
    }
  }
  void *uploaded = NULL;
  WEFT_TRY(weft_upload_end(&upload, &uploaded));
  *batched = uploaded;
  return WEFT_OK;
}

weft_status weft_upload_batched(weft_device *device, const int32_t *offsets, int64_t elements, int nodes, int lanes,
                                int32_t **batched) {
  return upload_nodes(device, offsets, elements, nodes, nodes, 0, lanes, batched);
}

// Whether each line of nodes along z is evenly spaced between its ends.
static bool is_compressible(const weft_restriction *r, int side) {
  const int plane = side * side;
  bool even = true;
#pragma omp parallel for num_threads(weft_device_threads(r->context->device)) reduction(&& : even)                    \
    if (r->elements * r->nodes > PARALLEL_OFFSETS)
  for (int64_t e = 0; e < r->elements; e++) {
    const int32_t *const own = r->offsets + e * r->nodes;
    for (int n = 2 * plane; n < (side - 2) * plane && even; n++)
      even = (int64_t)own[n + plane] - own[n] == (int64_t)own[n] - own[n - plane];
  }
  return even;
}

static weft_batched_offsets *find_batched(const weft_restriction *restriction, int lanes, int side) {
  weft_batched_offsets *batched = restriction->batched;
  while (batched && (batched->lanes != lanes || batched->side != side)) batched = batched->next;
  return batched;
}

weft_status weft_restriction_get_batched(weft_restriction *restriction, int lanes, int side,
                                         const weft_batched_offsets **batched) {
  if (side && !find_batched(restriction, lanes, side) && !is_compressible(restriction, side)) side = 0;
  *batched = find_batched(restriction, lanes, side);
  if (*batched) return WEFT_OK;
  weft_batched_offsets *made = NULL;
  WEFT_TRY(WEFT_NEW(made, 1));
  *made = (weft_batched_offsets){.next = restriction->batched, .lanes = lanes, .side = side};
  const int plane = side * side, kept = side ? WEFT_KEPT_PLANES * plane : restriction->nodes;
  const weft_status status = upload_nodes(restriction->context->device, restriction->offsets, restriction->elements,
                                          restriction->nodes, kept, plane, lanes, &made->offsets);
  if (status == WEFT_OK) *batched = restriction->batched = made;
  else free(made);
  return status;
}

weft_status weft_restriction_store_offsets(weft_restriction *restriction, const int32_t *offsets) {
  weft_device *const device = restriction->context->device;
  const weft_device_properties *const properties = weft_device_get_properties(device);
  const int64_t count = restriction->elements * restriction->nodes;
  if (properties->is_gpu || count == 0) {
    WEFT_TRY(WEFT_NEW(restriction->offsets, count));
    if (count > 0) memcpy(restriction->offsets, offsets, (size_t)count * sizeof *offsets);
    return WEFT_OK;
  }
  WEFT_TRY(WEFT_NEW(restriction->batched, 1));
  restriction->batched->lanes = properties->simd_lanes;
  WEFT_TRY(weft_upload_batched(device, offsets, restriction->elements, restriction->nodes, properties->simd_lanes,
                               &restriction->batched->offsets));
  restriction->offsets = restriction->batched->offsets;
  while (1 << restriction->lane_bits < properties->simd_lanes) restriction->lane_bits++;
  return WEFT_OK;
}

void weft_restriction_free_offsets(weft_restriction *restriction) {
  if (restriction->lane_bits == 0) free(restriction->offsets);
  while (restriction->batched) {
    weft_batched_offsets *const batched = restriction->batched;
    restriction->batched = batched->next;
    weft_device_free(restriction->context->device, batched->offsets);
    free(batched);
  }
}
