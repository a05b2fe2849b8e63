// Making a kernel ready to run: all planning, compiling and allocating happens here.
#include "base/error.h"
#include "core/fused/prepared.h"
#include "core/upload.h"

#include <stdlib.h>
#include <string.h>

enum { SPILLED_BLOCKS_PER_MULTIPROCESSOR = 2, SHORTEST_COMPRESSED_LINE = 6 };

static bool on_gpu(const weft_fused *fused) { return weft_device_get_properties(fused->context->device)->is_gpu; }

// How many of the first `end` ports are sinks into the vector of sink f.
static int sinks_beside(const weft_request *request, int f, int end) {
  int count = 0;
  for (int g = request->sources; g < end; g++) count += request->ports[g].vector == request->ports[f].vector;
  return count;
}

// A sink stores plainly if no other node shares its entries. Otherwise it adds: in the schedule's order on a CPU, and
// on a GPU atomically, or through a buffer in deterministic mode.
static weft_status plan_sink(const weft_request *request, int f, weft_fused *fused) {
  const weft_port *const port = &request->ports[f];
  weft_field_plan *const field = &fused->plan.fields[f];
  weft_field_duties *const duties = &fused->duties[f];
  const bool ordered = on_gpu(fused) && request->context->deterministic;
  weft_coverage coverage = {.injective = false};
  if (ordered || !weft_restriction_repeats_early(port->restriction))
    WEFT_TRY(weft_restriction_get_coverage(port->restriction, &coverage));
  const bool alone = sinks_beside(request, f, request->sources + request->sinks) == 1;
  field->shared = !alone || !coverage.injective;
  bool needs_zeros = field->shared ? on_gpu(fused) : !coverage.covering;
  if (field->shared && ordered) {
    const bool direct = alone && !coverage.overlapping;
    WEFT_TRY(weft_ordered_create(request->context, port->restriction,
                                 port->components * (port->per_pass ? request->passes : 1), fused->mapping.lanes,
                                 direct, &duties->ordered));
    field->shared = field->strided = false;
    field->buffered = field->holes = true;
    needs_zeros = !direct || !coverage.covering;
  }
  if (needs_zeros && sinks_beside(request, f, f) == 0) duties->zeroed_length = port->restriction->length;
  return WEFT_OK;
}

static weft_status address_field(const weft_port *port, int f, weft_fused *fused) {
  weft_field_arguments *const vector = &fused->arguments.fields[f];
  const weft_ordered *const ordered = fused->duties[f].ordered;
  vector->component_stride = port->restriction->component_stride;
  if (ordered) {
    vector->by.indexed.offsets = ordered->offsets;
    vector->by.indexed.buffer = ordered->buffer;
    vector->by.indexed.buffer_stride = ordered->buffer_stride;
  } else if (port->restriction->offsets) {
    weft_field_plan *const field = &fused->plan.fields[f];
    const bool compress = on_gpu(fused) && field->kind == WEFT_FIELD_TENSOR && fused->plan.dimension == 3 &&
                          field->nodes >= SHORTEST_COMPRESSED_LINE;
    const weft_batched_offsets *batched = NULL;
    WEFT_TRY(
        weft_restriction_get_batched(port->restriction, fused->mapping.lanes, compress ? field->nodes : 0, &batched));
    vector->by.indexed.offsets = batched->offsets;
    field->compressed = batched->side > 0;
  } else {
    vector->by.strides.node = port->restriction->node_stride;
    vector->by.strides.element = port->restriction->element_stride;
  }
  return WEFT_OK;
}

static weft_status compile(const weft_request *request, weft_fused *fused) {
  const weft_code *const code = &request->step[request->steps - 1].code;

  if (!code->builtin && !code->source) {
    const char *jit = NULL;
    WEFT_TRY(weft_context_get_info(request->context, "jit", &jit));
    if (strcmp(jit, "require") != 0) return WEFT_OK;
    return WEFT_FAIL(WEFT_ERROR_COMPILE, "jit is 'require', but function '%s' has no source", code->name);
  }
  weft_text source = {0};
  weft_status status = weft_make_source(request, fused, &source);
  const weft_program program = {.label = code->name, .source = source.data, .entry = WEFT_ENTRY_NAME};
  if (status == WEFT_OK)
    status = weft_device_compile(request->context->device, &program, code->compiled != NULL, &fused->compiled);
  weft_text_clear(&source);
  return status;
}

static weft_status reserve_spill(weft_fused *fused) {
  weft_device *const device = fused->context->device;
  const int64_t most = (int64_t)SPILLED_BLOCKS_PER_MULTIPROCESSOR * weft_device_get_properties(device)->multiprocessors;
  if (fused->blocks > most) fused->blocks = most;
  fused->scratch_bytes = (size_t)(fused->blocks * fused->mapping.lanes * fused->plan.scratch) * sizeof(double);
  WEFT_TRY(weft_device_allocate(device, fused->scratch_bytes, &fused->scratch));
  fused->arguments.spill = fused->scratch;
  return WEFT_OK;
}

static weft_status prepare(const weft_request *request, weft_fused *fused) {
  weft_device *const device = request->context->device;
  WEFT_TRY(weft_make_plan(request, &fused->plan));
  WEFT_TRY(weft_make_tables(request, &fused->plan, &fused->tables));
  fused->mapping = weft_choose_mapping(device, &request->pencils, &fused->plan);
  weft_fit_plan(device, &request->pencils, &fused->mapping, &fused->plan);
  fused->plan.ticks = weft_count_ticks(&fused->plan);
  fused->arguments.batches = (request->elements + fused->mapping.lanes - 1) / fused->mapping.lanes;
  fused->arguments.elements = request->elements;
  fused->blocks = fused->arguments.batches * fused->plan.split;
  fused->arguments.status = request->context->function_status;

  for (int f = 0; f < request->sources + request->sinks; f++) {
    const weft_port *const port = &request->ports[f];
    fused->duties[f].vector = port->vector;
    if (port->restriction && f >= request->sources) WEFT_TRY(plan_sink(request, f, fused));
    if (port->restriction) WEFT_TRY(address_field(port, f, fused));
  }

  WEFT_TRY(compile(request, fused));
  if (!fused->compiled || fused->tables.count > fused->tables.constant) {
    void *tables = NULL;
    WEFT_TRY(weft_upload_copy(device, fused->tables.values, (size_t)fused->tables.count * sizeof(double), &tables));
    fused->device_tables = tables;
  }
  if (on_gpu(fused)) return fused->mapping.spilled ? reserve_spill(fused) : WEFT_OK;
  fused->arguments.plan = &fused->plan;
  for (int s = 0; s < request->steps; s++) fused->arguments.functions[s] = request->step[s].code.compiled;
  WEFT_TRY(weft_schedule_create(request, &fused->plan, fused->mapping.lanes, &fused->schedule));
  return weft_reserve_thread_scratch(fused, weft_schedule_threads(fused->schedule, weft_device_threads(device)));
}

weft_status weft_fused_create(const weft_request *request, weft_fused **fused) {
  weft_fused *created = NULL;
  WEFT_TRY(WEFT_NEW(created, 1));
  created->context = request->context;
  const weft_status status = prepare(request, created);
  free(created->tables.values);
  created->tables.values = NULL;
  if (status == WEFT_OK) *fused = created;
  else weft_fused_destroy(created);
  return status;
}

void weft_fused_destroy(weft_fused *fused) {
  for (int f = 0; f < WEFT_MAX_FIELDS; f++) weft_ordered_destroy(fused->duties[f].ordered);
  weft_schedule_destroy(fused->schedule);
  weft_device_free(fused->context->device, fused->device_tables);
  weft_device_free(fused->context->device, fused->scratch);
  weft_device_release_kernel(fused->context->device, fused->compiled);
  free(fused);
}

weft_kernel_path weft_fused_path(const weft_fused *fused) {
  return !fused->compiled ? WEFT_PATH_FALLBACK : fused->mapping.spilled ? WEFT_PATH_SPILLED : WEFT_PATH_FUSED;
}
