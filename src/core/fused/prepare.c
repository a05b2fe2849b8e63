// Making a kernel ready to run: all planning, compiling and allocating happens here.
#include "base/error.h"
#include "core/fused/prepared.h"

#include <string.h>

enum { SPILLED_BLOCKS_PER_MULTIPROCESSOR = 2, SHORTEST_COMPRESSED_LINE = 6 };

static bool on_gpu(const weft_fused *fused) { return weft_device_get_properties(fused->context->device)->is_gpu; }

// How many fields among the first `end` ports are sinks into the vector of sink f.
static int sinks_beside(const weft_request *request, int f, int end) {
  int count = 0;
  for (int g = request->sources; g < end; g++)
    count += request->ports[g].vector == request->ports[f].vector && !request->ports[g].block;
  return count;
}

// A sink stores plainly if no other node shares its entries. Otherwise it adds: in the schedule's order on a CPU, and
// on a GPU atomically, or through a buffer in deterministic mode.
static weft_status plan_sink(const weft_request *request, int f, weft_fused *fused, bool *needs_zeros) {
  const weft_port *const port = &request->ports[f];
  weft_field_plan *const field = &fused->plan.fields[f];
  const bool alone = sinks_beside(request, f, request->sources + request->sinks) == 1;
  bool injective = false;
  weft_coverage coverage = {.covering = false};
  WEFT_TRY(weft_restriction_is_injective(port->restriction, &injective));
  field->shared = !alone || !injective;
  const bool ordered = field->shared && on_gpu(fused) && request->context->deterministic;
  if (ordered || !field->shared) WEFT_TRY(weft_restriction_get_coverage(port->restriction, &coverage));
  const bool direct = alone && !coverage.overlapping;
  *needs_zeros = !direct || !coverage.covering;
  if (!ordered) return WEFT_OK;
  field->shared = field->strided = false;
  field->buffered = field->holes = true;
  if (port->block) {
    fused->duties[f].ordered = weft_retain(fused->duties[f - 1].ordered);
    return WEFT_OK;
  }
  return weft_ordered_create(request->context, port->restriction,
                             port->components * (port->componentwise ? request->repeats : 1), fused->mapping.lanes,
                             direct, &fused->duties[f].ordered);
}

// The side of the field's cube of nodes, if the kernel gains from compressed offsets, else 0.
static int compressed_side(const weft_fused *fused, const weft_field_plan *field) {
  const int side = field->axis[0].nodes;
  const bool is_cube = field->kind == WEFT_FIELD_TENSOR && field->axis[1].nodes == side &&
                       field->axis[2].nodes == side && field->nodes == field->element_nodes;
  return on_gpu(fused) && is_cube && !field->buffered && side >= SHORTEST_COMPRESSED_LINE ? side : 0;
}

static weft_status address_field(const weft_port *port, int f, weft_fused *fused) {
  weft_field_arguments *const vector = &fused->arguments.fields[f];
  weft_field_plan *const field = &fused->plan.fields[f];
  const weft_ordered *const ordered = fused->duties[f].ordered;
  vector->component_stride = port->restriction->component_stride;
  if (field->strided) {
    vector->by.strides.node = port->restriction->node_stride;
    vector->by.strides.element = port->restriction->element_stride;
  } else if (!ordered || field->has_signs) {
    const weft_batched_offsets *batched = NULL;
    WEFT_TRY(
        weft_restriction_get_batched(port->restriction, fused->mapping.lanes, compressed_side(fused, field), &batched));
    vector->by.indexed.offsets = batched->offsets;
    vector->by.indexed.signs = batched->signs;
    field->compressed = batched->side > 0;
  }
  if (ordered) {
    vector->by.indexed.offsets = ordered->order->offsets;
    vector->by.indexed.buffer = ordered->buffer;
    vector->by.indexed.buffer_stride = ordered->order->buffer_stride;
  }
  return WEFT_OK;
}

static weft_status prepare_gpu_zeroing(const weft_request *request, const bool *needs_zeros, weft_fused *fused) {
  static const weft_program program = {
      .label = "zero", .source = "#include \"kernels/fused/zero.h\"\n", .entry = "weft_zero_entry"};
  for (int f = request->sources; f < request->sources + request->sinks; f++) {
    if (!needs_zeros[f] || request->ranged || sinks_beside(request, f, f) > 0) continue;
    fused->duties[f].zeroed_length = request->ports[f].restriction->length;
    if (!fused->zeroing) WEFT_TRY(weft_device_compile(request->context->device, &program, false, &fused->zeroing));
  }
  return WEFT_OK;
}

// Most kernels write through one restriction, which keeps the schedule for all of them.
static weft_status prepare_schedule(const weft_request *request, const bool *needs_zeros, weft_fused *fused) {
  weft_scheduled_sink sinks[WEFT_MAX_FIELDS];
  weft_restriction *last = NULL;
  int count = 0, targets = 0;
  for (int f = request->sources; f < request->sources + request->sinks; f++) {
    const weft_port *const port = &request->ports[f];
    if (!needs_zeros[f] || port->block) continue;
    int first = request->sources;
    while (request->ports[first].vector != port->vector) first++;
    if (first == f) fused->duties[f].target = ++targets;
    sinks[count++] = (weft_scheduled_sink){last = port->restriction, fused->duties[first].target - 1};
  }
  weft_memo *const memo = count == 1 && last->offsets ? &last->orders : NULL;
  const weft_memo_key key = {{fused->mapping.lanes}};
  if (memo) fused->schedule = weft_retain(weft_memo_find(memo, key, 0));
  if (fused->schedule) return WEFT_OK;
  WEFT_TRY(weft_schedule_create(request->elements, fused->mapping.lanes, fused->plan.points * fused->plan.repeats,
                                count, sinks, &fused->schedule));
  return memo ? weft_memo_add(memo, key, 0, fused->schedule) : WEFT_OK;
}

static void note_features(weft_plan *plan) {
  for (const weft_field_plan *field = plan->fields; field < plan->fields + plan->sources + plan->sinks; field++) {
    plan->has_tensor |= field->kind == WEFT_FIELD_TENSOR;
    plan->has_dense |= field->kind == WEFT_FIELD_DENSE;
    plan->has_nodal |= field->kind == WEFT_FIELD_NODAL;
    plan->has_signs |= field->has_signs;
    plan->has_terms |= field->terms > 1;
    plan->has_single |= field->single;
    plan->has_strided |= field->strided;
    plan->interpolates_first |= field->interpolates_first;
  }
}

// Only the library's own functions are, since a fault in a user's source must show at once.
static bool may_stay_uncompiled(const weft_request *request) {
  const weft_code *const code = &request->step[request->own_step].code;
  return (code->builtin || weft_starts_with(code->name, "weft_")) && code->compiled && !code->derived;
}

static bool is_lazy(const weft_request *request) {
  return may_stay_uncompiled(request) && weft_device_is_lazy(request->context->device);
}

static weft_status compile(const weft_request *request, weft_fused *fused) {
  const weft_code *const code = &request->step[request->own_step].code;
  if (!code->builtin && !code->source) {
    const char *jit = NULL;
    WEFT_TRY(weft_context_get_info(request->context, "jit", &jit));
    if (strcmp(jit, "require") != 0) return WEFT_OK;
    return WEFT_FAIL(WEFT_ERROR_COMPILE, "jit is 'require', but function '%s' has no source", code->name);
  }
  if (may_stay_uncompiled(request) && weft_lazy_is_spared(fused)) return WEFT_OK;
  weft_text source = {0};
  weft_status status = weft_make_source(request, fused, &source);
  const weft_program program = {.label = code->name,
                                .source = source.data,
                                .entry = WEFT_ENTRY_NAME,
                                .has_function = !code->builtin,
                                .wants_simd = !code->builtin && weft_is_hot(&fused->plan),
                                .is_cxx = code->derived};
  weft_device *const device = request->context->device;
  if (status == WEFT_OK)
    status = is_lazy(request) ? weft_device_find(device, &program, &fused->compiled)
                              : weft_device_compile(device, &program, code->compiled != NULL, &fused->compiled);
  if (status == WEFT_OK && is_lazy(request) && !fused->compiled) return weft_lazy_begin(fused, &program, source);
  weft_text_clear(&source);
  if (status == WEFT_ERROR_COMPILE && strstr(weft_last_error(), "weft_dual"))
    weft_set_error(
        "a Jacobian is compiled as C++, with dual numbers as weft_scalar. The values of every field need that "
        "type, functions of math.h take it without std::, and parameters need a C cast or static_cast: %s",
        weft_last_error());
  return status;
}

static weft_status reserve_spill(weft_fused *fused) {
  weft_device *const device = fused->context->device;
  const int64_t most = (int64_t)SPILLED_BLOCKS_PER_MULTIPROCESSOR * weft_device_get_properties(device)->multiprocessors;
  if (fused->blocks > most) fused->blocks = most;
  fused->scratch_bytes =
      (size_t)(fused->blocks * fused->mapping.lanes * fused->plan.scratch) * weft_real_bytes(fused->plan.single);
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
  fused->plan.prefetch_steps = weft_count_prefetch_steps(&fused->plan);
  fused->arguments.batches = (request->elements + fused->mapping.lanes - 1) / fused->mapping.lanes;
  fused->arguments.elements = request->elements;
  fused->blocks = fused->arguments.batches * fused->plan.tasks_per_batch;
  fused->arguments.status = request->context->function_status;

  bool needs_zeros[WEFT_MAX_FIELDS] = {false};
  for (int f = 0; f < request->sources + request->sinks; f++) {
    const weft_port *const port = &request->ports[f];
    fused->duties[f].vector = port->vector;
    if (port->restriction && f >= request->sources) WEFT_TRY(plan_sink(request, f, fused, &needs_zeros[f]));
    if (port->restriction) WEFT_TRY(address_field(port, f, fused));
  }

  note_features(&fused->plan);
  WEFT_TRY(compile(request, fused));
  if (!fused->compiled) WEFT_TRY(weft_upload_tables(fused, false)); // the fallback has only double
  else if (fused->tables.count > fused->tables.constant) WEFT_TRY(weft_upload_tables(fused, fused->plan.single));
  if (weft_device_is_lazy(device)) WEFT_TRY(weft_lazy_look_ahead(fused));
  if (on_gpu(fused)) {
    WEFT_TRY(prepare_gpu_zeroing(request, needs_zeros, fused));
    return fused->mapping.spilled ? reserve_spill(fused) : WEFT_OK;
  }
  fused->arguments.plan = &fused->plan;
  for (int s = 0; s < request->steps; s++) fused->arguments.functions[s] = request->step[s].code.compiled;
  WEFT_TRY(prepare_schedule(request, needs_zeros, fused));
  return weft_reserve_thread_scratch(fused, weft_fused_threads(fused, fused->arguments.batches));
}

static void clear_fused(void *handle) {
  weft_fused *const fused = handle;
  for (int f = 0; f < WEFT_MAX_FIELDS; f++) weft_release(fused->duties[f].ordered);
  weft_lazy_clear(fused);
  weft_release(fused->schedule);
  weft_device_free(fused->context->device, fused->device_tables);
  weft_device_free(fused->context->device, fused->scratch);
  weft_device_release_kernel(fused->context->device, fused->compiled);
  weft_device_release_kernel(fused->context->device, fused->zeroing);
}

weft_status weft_fused_add(weft_memo *memo, weft_memo_key key, const weft_request *request, weft_fused **fused) {
  weft_request arranged = *request;
  WEFT_TRY(weft_arrange_ports(&arranged));
  weft_fused *const created = weft_object_create(sizeof *created, clear_fused);
  if (!created) return WEFT_ERROR_MEMORY;
  created->context = request->context;
  weft_status status = prepare(&arranged, created);
  if (!created->lazy.source.data) weft_lazy_clear(created);
  if (status == WEFT_OK)
    status = weft_memo_add(memo, key, request->context->options_version + request->declarations, created);
  if (status == WEFT_OK) *fused = created;
  weft_release(created);
  return status;
}

weft_kernel_path weft_fused_path(const weft_fused *fused) {
  return !fused->compiled ? WEFT_PATH_FALLBACK : fused->mapping.spilled ? WEFT_PATH_SPILLED : WEFT_PATH_FUSED;
}
