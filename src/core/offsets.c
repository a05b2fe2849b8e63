#include "core/offsets.h"

#include "base/error.h"
#include "base/threads.h"
#include "core/restriction.h"
#include "core/upload.h"
#include "kernels/fused/plan.h"

#include <stdlib.h>

// A GPU's offsets pass through a buffer of about this many, since fresh memory costs more than copying does.
enum { STAGED_OFFSETS = 1 << 22, PINNED_STAGES = 4 };

// Keeps the first `kept` - `tail` nodes of each element, and its last `tail`.
typedef struct {
  const int32_t *offsets; // in batches of 1 << given_bits
  int given_bits;
  int64_t elements;
  int nodes, kept, tail, lanes;
} rebatching;

static void rebatch(const weft_device *device, rebatching r, int64_t first, int64_t batches, int32_t *batched) {
  const int64_t given_lanes = 1 << r.given_bits, size = (int64_t)r.kept * r.lanes;
#pragma omp parallel for num_threads(weft_setup_threads(weft_device_threads(device), batches *size))
  for (int64_t batch = 0; batch < batches; batch++) {
    for (int lane = 0; lane < r.lanes; lane++) {
      const int64_t wanted = (first + batch) * r.lanes + lane, element = wanted < r.elements ? wanted : r.elements - 1;
      const int64_t given_lane = element & (given_lanes - 1);
      const int32_t *const own = r.offsets + (element - given_lane) * r.nodes + given_lane;
      int32_t *const target = batched + batch * size + lane;
      for (int64_t n = 0; n < r.kept - r.tail; n++) target[n * r.lanes] = own[n * given_lanes];
      for (int64_t n = r.kept - r.tail; n < r.kept; n++)
        target[n * r.lanes] = own[(n + r.nodes - r.kept) * given_lanes];
    }
  }
}

static weft_status rebatch_in_stages(weft_device *device, rebatching r, int64_t batches, int32_t *batched) {
  const int64_t size = (int64_t)r.kept * r.lanes, most = STAGED_OFFSETS / size + 1;
  int32_t *staged = NULL;
  weft_status status = WEFT_NEW(staged, (batches < most ? batches : most) * size);
  const bool pins = status == WEFT_OK && batches > PINNED_STAGES * most;
  if (pins) weft_device_pin(device, staged, (size_t)(most * size) * sizeof *staged);
  for (int64_t first = 0; first < batches && status == WEFT_OK; first += most) {
    const int64_t count = batches - first < most ? batches - first : most;
    rebatch(device, r, first, count, staged);
    status = weft_device_copy(device, batched + first * size, WEFT_MEMORY_DEVICE, staged, WEFT_MEMORY_HOST,
                              (size_t)(count * size) * sizeof *staged);
  }
  if (pins) weft_device_pin(device, staged, 0);
  free(staged);
  return status;
}

static weft_status upload_nodes(weft_device *device, rebatching r, int32_t **batched) {
  const int64_t batches = (r.elements + r.lanes - 1) / r.lanes;
  void *uploaded = NULL;
  weft_status status = weft_device_allocate(device, (size_t)(batches * r.lanes * r.kept) * sizeof **batched, &uploaded);
  if (status == WEFT_OK && weft_device_get_properties(device)->is_gpu)
    status = rebatch_in_stages(device, r, batches, uploaded);
  else if (status == WEFT_OK) rebatch(device, r, 0, batches, uploaded);
  if (status == WEFT_OK) *batched = uploaded;
  else weft_device_free(device, uploaded);
  return status;
}

weft_status weft_upload_batched(weft_device *device, const int32_t *offsets, int64_t elements, int nodes, int lanes,
                                int32_t **batched) {
  return upload_nodes(device, (rebatching){offsets, 0, elements, nodes, nodes, 0, lanes}, batched);
}

// Whether each line of nodes along z is evenly spaced between its ends.
static bool is_compressible(const weft_restriction *r, int side) {
  const int plane = side * side;
  bool even = true;
#pragma omp parallel for num_threads(weft_restriction_threads(r)) reduction(&& : even)
  for (int64_t e = 0; e < r->elements; e++) {
    const int32_t *const own = r->offsets + e * r->nodes;
    for (int n = 2 * plane; n < (side - 2) * plane && even; n++)
      even = (int64_t)own[n + plane] - own[n] == (int64_t)own[n] - own[n - plane];
  }
  return even;
}

static weft_batched_offsets *find_batched(const weft_restriction *restriction, int lanes, int side) {
  weft_batched_offsets *batched = restriction->batched;
  while (batched && (batched->on_host || batched->lanes != lanes || batched->side != side)) batched = batched->next;
  return batched;
}

static weft_status add_batched(weft_restriction *restriction, int lanes, int side) {
  weft_batched_offsets *made = NULL;
  WEFT_TRY(WEFT_NEW(made, 1));
  *made = (weft_batched_offsets){.next = restriction->batched, .lanes = lanes, .side = side};
  const int plane = side * side, kept = side ? WEFT_KEPT_PLANES * plane : restriction->nodes;
  const rebatching wanted = {
      restriction->offsets, restriction->lane_bits, restriction->elements, restriction->nodes, kept, plane, lanes};
  const weft_status status = upload_nodes(restriction->context->device, wanted, &made->offsets);
  if (status == WEFT_OK) restriction->batched = made;
  else free(made);
  return status;
}

static weft_status upload_signs(const weft_restriction *r, weft_batched_offsets *batched) {
  const int64_t lanes = batched->lanes, padded = (r->elements + lanes - 1) / lanes * lanes;
  weft_upload upload;
  void *uploaded = NULL;
  WEFT_TRY(weft_upload_begin(r->context->device, (size_t)(padded * r->nodes), &upload));
  for (int64_t e = 0; e < padded; e++)
    for (int n = 0; n < r->nodes; n++)
      ((int8_t *)upload.host)[(e / lanes * r->nodes + n) * lanes + e % lanes] =
          r->signs[(e < r->elements ? e : r->elements - 1) * r->nodes + n];
  WEFT_TRY(weft_upload_end(&upload, &uploaded));
  batched->signs = uploaded;
  return WEFT_OK;
}

weft_status weft_restriction_get_batched(weft_restriction *restriction, int lanes, int side,
                                         const weft_batched_offsets **batched) {
  if (side && side != restriction->tried_side) {
    restriction->compressible = is_compressible(restriction, side);
    restriction->tried_side = side;
  }
  if (!restriction->compressible) side = 0;
  if (!find_batched(restriction, lanes, side)) WEFT_TRY(add_batched(restriction, lanes, side));
  weft_batched_offsets *const found = find_batched(restriction, lanes, side);
  *batched = found;
  return restriction->bands == 1 && !found->signs ? upload_signs(restriction, found) : WEFT_OK;
}

// Returns whether there are holes.
static bool write_offsets(const weft_restriction *r, weft_offset_source source, int lanes, int32_t *offsets) {
  const int64_t size = (int64_t)lanes * r->nodes;
  int32_t bits = 0;
#pragma omp parallel for num_threads(weft_restriction_threads(r)) reduction(| : bits)
  for (int64_t first = 0; first < r->elements; first += lanes) {
    int32_t *const batch = offsets + first * r->nodes;
    for (int lane = 0; lane < lanes; lane++)
      source.write(source.user, first + lane < r->elements ? first + lane : r->elements - 1, lanes, batch + lane);
#pragma omp simd reduction(| : bits)
    for (int64_t i = 0; i < size; i++) bits |= batch[i];
  }
  return bits < 0;
}

weft_status weft_restriction_store_offsets(weft_restriction *restriction, weft_offset_source source) {
  weft_device *const device = restriction->context->device;
  const bool on_host = weft_device_get_properties(device)->is_gpu || restriction->elements == 0;
  const int lanes = on_host ? 1 : weft_device_get_properties(device)->simd_lanes;
  const int64_t count = (restriction->elements + lanes - 1) / lanes * lanes * restriction->nodes;
  int32_t *offsets = NULL;
  void *allocated = NULL;
  WEFT_TRY(WEFT_NEW(restriction->batched, 1));
  WEFT_TRY(on_host ? WEFT_NEW(offsets, count)
                   : weft_device_allocate(device, (size_t)count * sizeof *offsets, &allocated));
  if (!on_host) offsets = allocated;
  *restriction->batched = (weft_batched_offsets){.lanes = lanes, .on_host = on_host, .offsets = offsets};
  restriction->holes = write_offsets(restriction, source, lanes, offsets);
  restriction->offsets = offsets;
  while (1 << restriction->lane_bits < lanes) restriction->lane_bits++;
  return WEFT_OK;
}

void weft_restriction_free_offsets(weft_restriction *restriction) {
  while (restriction->batched) {
    weft_batched_offsets *const batched = restriction->batched;
    restriction->batched = batched->next;
    if (batched->on_host) free(batched->offsets);
    else weft_device_free(restriction->context->device, batched->offsets);
    weft_device_free(restriction->context->device, batched->signs);
    free(batched);
  }
}
