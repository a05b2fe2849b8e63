// Cuts the batches into chunks, and finds their order and what each waits for.
#include "base/error.h"
#include "core/fused/schedule_zeros.h"

#include <stdlib.h>
#include <string.h>

// A chunk's size follows from the mesh alone: enough chunks for many threads, each worth the cost of handing it out.
enum { WANTED_CHUNKS = 256, MIN_CHUNK_VALUES = 1024, MAX_CHUNK_VALUES = 32768 };
// Past the last colour, chunks that share it simply wait for each other.
enum { COLOURS = 32 };

typedef struct {
  int64_t elements;
  int lanes, sink_count, target_count;
  const weft_scheduled_sink *sinks;
  weft_target targets[WEFT_MAX_FIELDS];
  uint32_t **marks; // where the current chunk's entries have theirs
  int64_t mark_count;
  int64_t *reaches; // of the chunks in their plain order: the end of the first target's entries that each writes
} planner;

static weft_status find_targets(planner *p) {
  for (const weft_scheduled_sink *sink = p->sinks; sink < p->sinks + p->sink_count; sink++) {
    if (sink->target < p->target_count) continue;
    weft_target *const added = &p->targets[p->target_count++];
    added->length = sink->restriction->length;
    WEFT_TRY(WEFT_NEW(added->marks, added->length));
  }
  return WEFT_OK;
}

static void list_marks(planner *p, const weft_chunk *chunk) {
  const int64_t end = chunk->end_batch * p->lanes < p->elements ? chunk->end_batch * p->lanes : p->elements;
  uint32_t **next = p->marks;
  for (const weft_scheduled_sink *sink = p->sinks; sink < p->sinks + p->sink_count; sink++) {
    const weft_restriction *const restriction = sink->restriction;
    for (int c = 0; c < restriction->components; c++) {
      uint32_t *const marks = p->targets[sink->target].marks + c * restriction->component_stride;
      for (int64_t e = chunk->first_batch * p->lanes; e < end; e++) {
        for (int n = 0; n < restriction->nodes; n++) {
          const int64_t entry = weft_restriction_entry(restriction, e, n);
          if (entry >= 0) *next++ = marks + entry;
        }
      }
    }
  }
  p->mark_count = next - p->marks;
}

static int64_t reach_of_marks(const planner *p) {
  const weft_target *const first = &p->targets[0];
  if (p->target_count != 1) return first->length;
  int64_t reach = 0;
  for (int64_t m = 0; m < p->mark_count; m++)
    if (p->marks[m] - first->marks >= reach) reach = p->marks[m] - first->marks + 1;
  return reach;
}

// Marks are the sets of colours that have reached each entry.
static weft_status order_by_colour(planner *p, const weft_chunk_order *plain, weft_chunk *coloured) {
  unsigned char *colours = NULL;
  WEFT_TRY(WEFT_NEW(colours, plain->count));
  for (int c = 0; c < plain->count; c++) {
    list_marks(p, &plain->chunks[c]);
    p->reaches[c] = reach_of_marks(p);
    uint32_t taken = 0;
    for (int64_t m = 0; m < p->mark_count; m++) taken |= *p->marks[m];
    while (colours[c] < COLOURS - 1 && (taken >> colours[c] & 1)) colours[c]++;
    for (int64_t m = 0; m < p->mark_count; m++) *p->marks[m] |= UINT32_C(1) << colours[c];
  }
  for (int colour = 0; colour < COLOURS; colour++)
    for (int c = 0; c < plain->count; c++)
      if (colours[c] == colour)
        *coloured++ =
            (weft_chunk){.first_batch = plain->chunks[c].first_batch, .end_batch = plain->chunks[c].end_batch};
  free(colours);
  return WEFT_OK;
}

static weft_status add_wait(weft_chunk *later, int place) {
  if (later->wait_count > 0 && later->waits[later->wait_count - 1] == place) return WEFT_OK;
  if (later->wait_count == later->wait_capacity) {
    int *const grown = realloc(later->waits, (2 * (size_t)later->wait_capacity + 8) * sizeof *grown);
    if (!grown) return WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory for the order of chunks");
    later->waits = grown;
    later->wait_capacity = 2 * later->wait_capacity + 8;
  }
  later->waits[later->wait_count++] = place;
  return WEFT_OK;
}

// Going backwards, a mark is 1 + the place of the next chunk to reach its entry, and so ends as that of the first.
static weft_status link_chunks(planner *p, const weft_chunk_order *order) {
  for (int t = 0; t < p->target_count; t++)
    memset(p->targets[t].marks, 0, (size_t)p->targets[t].length * sizeof(uint32_t));
  for (int place = order->count - 1; place >= 0; place--) {
    list_marks(p, &order->chunks[place]);
    const uint32_t own = (uint32_t)place + 1;
    for (int64_t m = 0; m < p->mark_count; m++) {
      const uint32_t next = *p->marks[m];
      if (next > own) WEFT_TRY(add_wait(&order->chunks[next - 1], place));
      *p->marks[m] = own;
    }
  }
  return WEFT_OK;
}

// There is always a chunk, to do the zeroing.
static weft_status cut_chunks(const planner *p, int64_t element_size, weft_chunk_order *plain) {
  const int64_t batches = (p->elements + p->lanes - 1) / p->lanes, batch_size = p->lanes * element_size;
  WEFT_REQUIRE(batch_size > 0, "an element writes no values");
  int64_t size = batches * batch_size / WANTED_CHUNKS;
  size = size < MIN_CHUNK_VALUES ? MIN_CHUNK_VALUES : size > MAX_CHUNK_VALUES ? MAX_CHUNK_VALUES : size;
  const int64_t each = (size + batch_size - 1) / batch_size, count = batches ? (batches + each - 1) / each : 1;
  WEFT_TRY(WEFT_NEW(plain->chunks, count));
  plain->count = (int)count;
  for (int c = 0; c < count; c++) {
    plain->chunks[c].first_batch = c * each;
    plain->chunks[c].end_batch = c + 1 < count ? (c + 1) * each : batches;
  }
  return WEFT_OK;
}

static weft_status plan_schedule(planner *p, int64_t element_size, weft_schedule *schedule) {
  if (p->sink_count) element_size = 0;
  for (int s = 0; s < p->sink_count; s++)
    element_size += (int64_t)p->sinks[s].restriction->nodes * p->sinks[s].restriction->components;
  WEFT_TRY(cut_chunks(p, element_size, &schedule->plain));
  const int count = schedule->plain.count;
  WEFT_TRY(WEFT_NEW(schedule->coloured.chunks, count + WEFT_MAX_LEADING_CHUNKS));
  schedule->coloured.count = count;
  WEFT_TRY(WEFT_NEW(p->reaches, count));
  WEFT_TRY(WEFT_NEW(p->marks, p->sink_count ? schedule->plain.chunks->end_batch * p->lanes * element_size : 0));
  WEFT_TRY(find_targets(p));
  WEFT_TRY(order_by_colour(p, &schedule->plain, schedule->coloured.chunks));
  WEFT_TRY(link_chunks(p, &schedule->coloured));
  WEFT_TRY(weft_zero_ahead(p->target_count, p->targets, p->reaches, &schedule->plain));
  return weft_zero_on_first_reach(p->target_count, p->targets, &schedule->coloured);
}

static void clear_schedule(void *handle) {
  weft_schedule *const schedule = handle;
  for (int c = 0; c < schedule->coloured.count; c++) free(schedule->coloured.chunks[c].waits);
  free(schedule->coloured.chunks), free(schedule->coloured.runs);
  free(schedule->plain.chunks), free(schedule->plain.runs);
}

weft_status weft_schedule_create(int64_t elements, int lanes, int element_size, int count,
                                 const weft_scheduled_sink *sinks, weft_schedule **schedule) {
  weft_schedule *const made = weft_object_create(sizeof *made, clear_schedule);
  if (!made) return WEFT_ERROR_MEMORY;
  planner p = {.elements = elements, .lanes = lanes, .sink_count = count, .sinks = sinks};
  const weft_status status = plan_schedule(&p, element_size, made);
  free((void *)p.marks);
  free(p.reaches);
  for (int t = 0; t < p.target_count; t++) free(p.targets[t].marks);
  if (status == WEFT_OK) *schedule = made;
  else weft_release(made);
  return status;
}
