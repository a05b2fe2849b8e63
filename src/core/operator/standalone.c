// Each building block alone. A restriction, a basis or a change of layout is the fused kernel around the identity.
#include "base/error.h"
#include "core/operator/operator.h"

#include <inttypes.h>

// A copy from one port to another, made only if the cache has none under the key.
typedef struct {
  weft_context *context;
  weft_memo *cache;
  weft_memo_key key;
  int64_t elements;
  weft_pencils pencils;
  int repeats;
  weft_port from, to;
  bool converts; // its arrays may differ in type
} transfer;

static weft_status kernel_of(const transfer *t, weft_fused **fused) {
  *fused = weft_memo_find(t->cache, t->key, t->context->options_version);
  if (*fused) return WEFT_OK;
  const int width = weft_port_width(&t->from);
  weft_request request = {
      .context = t->context,
      .single = t->from.single && t->to.single,
      .elements = t->elements,
      .pencils = t->pencils,
      .repeats = t->repeats,
      .rows = 2 * width,
      .sources = 1,
      .sinks = 1,
      .steps = 1,
      .ports = {t->from, t->to},
      .step = {
          {.code = weft_builtin_identity(), .inputs = 1, .outputs = 1, .rows = {0, width}, .widths = {width, width}}}};
  request.ports[1].row = width;
  request.ports[1].vector = 1;
  return weft_fused_add(t->cache, t->key, &request, fused);
}

static weft_status stage_and_run(weft_context *context, weft_fused *fused, weft_call call, int inputs, int count,
                                 const weft_span *spans) {
  void *vectors[WEFT_MAX_FIELDS] = {0};
  const int written = call.add ? WEFT_READS | WEFT_WRITES : WEFT_WRITES;
  for (int v = 0; v < count; v++)
    WEFT_TRY(weft_stage(context, spans[v], v < inputs ? WEFT_READS : written, &vectors[v]));
  call.vectors = vectors;
  return weft_fused_run(fused, &call);
}

// The spans are the inputs, then the outputs.
static weft_status run(weft_context *context, weft_fused *fused, weft_call call, int inputs, int count,
                       const weft_span *spans) {
  for (int out = inputs; out < count; out++)
    for (int other = 0; other < out; other++)
      WEFT_REQUIRE(!weft_spans_overlap(spans[out], spans[other]), "an output overlaps another array");
  const int mark = weft_stage_begin(context);
  return weft_stage_end(context, mark, stage_and_run(context, fused, call, inputs, count, spans));
}

static int64_t length_of(const weft_port *port) {
  return port->restriction ? port->restriction->length
         : port->data      ? (int64_t)(port->data->bytes / weft_real_bytes(port->single))
                           : 0;
}

static weft_status run_transfer(transfer t, int flags, weft_span in, weft_span out) {
  if (flags & WEFT_TRANSPOSE) {
    const weft_port from = t.from;
    t.from = t.to;
    t.to = from;
  }
  t.from.single = (t.from.mode == WEFT_WEIGHT ? out : in).type == WEFT_FLOAT32;
  t.to.single = t.converts ? out.type == WEFT_FLOAT32 : t.from.single;
  t.key.words[0] = 4 * t.key.words[0] + 2 * (int64_t)t.from.single + t.to.single;
  WEFT_TRY(weft_check_span(in, weft_real_type(t.from.single), length_of(&t.from), "the input"));
  WEFT_TRY(weft_check_span(out, weft_real_type(t.to.single), length_of(&t.to), "the output"));
  weft_fused *fused = NULL;
  WEFT_TRY(kernel_of(&t, &fused));
  return run(t.context, fused, (weft_call){.add = flags & WEFT_ADD}, 1, 2, (const weft_span[]){in, out});
}

static transfer restriction_transfer(weft_restriction *restriction, weft_restriction *local, weft_memo_key key) {
  return (transfer){.context = restriction->context,
                    .cache = &restriction->kernels,
                    .key = key,
                    .elements = restriction->elements,
                    .pencils = weft_flat_pencils(restriction->nodes, 1),
                    .repeats = restriction->components,
                    .from = {.restriction = restriction, .components = 1, .componentwise = true},
                    .to = {.restriction = local, .components = 1, .componentwise = true}};
}

weft_status weft_restriction_apply(weft_restriction *restriction, int flags, weft_layout layout, weft_span in,
                                   weft_span out) {
  WEFT_REQUIRE_GIVEN(restriction);
  WEFT_TRY(weft_check_flags(flags));
  WEFT_TRY(weft_check_layout(layout));
  weft_restriction local =
      weft_layout_restriction(layout, restriction->elements, restriction->nodes, restriction->components);
  const weft_memo_key key = {{flags & WEFT_TRANSPOSE, layout}};
  return run_transfer(restriction_transfer(restriction, &local, key), flags, in, out);
}

weft_status weft_restriction_multiplicity(weft_restriction *restriction, weft_span counts) {
  WEFT_REQUIRE_GIVEN(restriction);
  static const double one = 1;
  weft_restriction ones = {.elements = restriction->elements,
                           .length = 1,
                           .nodes = restriction->nodes,
                           .components = restriction->components};
  const weft_memo_key key = {{-1}};
  transfer t = restriction_transfer(restriction, &ones, key);
  t.converts = t.from.unoriented = true;
  return run_transfer(t, WEFT_TRANSPOSE, weft_host_span(&one, 1), counts);
}

weft_status weft_basis_apply(weft_basis *basis, weft_mode mode, int flags, int64_t elements, int components,
                             weft_layout layout, weft_span in, weft_span out) {
  WEFT_REQUIRE_GIVEN(basis);
  WEFT_TRY(weft_check_mode(basis, mode));
  WEFT_TRY(weft_check_flags(flags));
  WEFT_TRY(weft_check_layout(layout));
  WEFT_TRY(weft_check_elements(elements, basis->nodes, components));
  WEFT_TRY(weft_check_elements(elements, basis->pencils.points, components));
  const bool weight = mode == WEFT_WEIGHT;
  WEFT_REQUIRE(!weight || (components == 1 && !(flags & WEFT_TRANSPOSE)),
               "weights have one component and no transpose");
  const int derivatives = weft_basis_rows(basis, (int)mode);
  weft_restriction nodes = weft_layout_restriction(layout, elements, basis->nodes, components);
  weft_restriction points = weft_layout_restriction(layout, elements, basis->pencils.points, derivatives * components);
  const transfer t = {.context = basis->context,
                      .cache = &basis->kernels,
                      .key = {{2 * mode + (flags & WEFT_TRANSPOSE), layout, elements, components}},
                      .elements = elements,
                      .pencils = basis->pencils,
                      .repeats = components,
                      .from = {.restriction = weight ? NULL : &nodes,
                               .basis = basis,
                               .mode = (int)mode,
                               .components = 1,
                               .componentwise = true},
                      .to = {.restriction = &points, .components = derivatives, .componentwise = true}};
  return run_transfer(t, flags, weight ? (weft_span){0} : in, out);
}

static weft_status transfer_point_data(weft_point_data *data, bool importing, weft_layout layout, weft_span values) {
  WEFT_REQUIRE(data != NULL, "the point data is NULL");
  WEFT_TRY(weft_check_layout(layout));
  weft_restriction plain = weft_layout_restriction(layout, data->elements, data->pencils.points, data->components);
  const transfer t = {.context = data->context,
                      .cache = &data->kernels,
                      .key = {{importing, layout}},
                      .elements = data->elements,
                      .pencils = data->pencils,
                      .repeats = 1,
                      .from = {.data = data, .components = data->components},
                      .to = {.restriction = &plain, .components = data->components},
                      .converts = true};
  const weft_span own = {data->values, (int64_t)(data->bytes / weft_real_bytes(data->single)),
                         weft_real_type(data->single), WEFT_MEMORY_DEVICE};
  return importing ? run_transfer(t, WEFT_TRANSPOSE, values, own) : run_transfer(t, 0, own, values);
}

weft_status weft_point_data_import(weft_point_data *data, weft_layout layout, weft_span values) {
  return transfer_point_data(data, true, layout, values);
}

weft_status weft_point_data_export(weft_point_data *data, weft_layout layout, weft_span values) {
  return transfer_point_data(data, false, layout, values);
}

// Each point is an element. The cache's key has room only for a hash of the arrays' widths.
static weft_status function_kernel(weft_function *function, int64_t points, int inputs, int count,
                                   const weft_span *spans, weft_fused **fused) {
  const bool single = spans[0].type == WEFT_FLOAT32;
  uint64_t hash = 0;
  for (int a = 0; a < count; a++) hash = (hash + (uint64_t)spans[a].length) * UINT64_C(0x9e3779b97f4a7c15);
  const weft_memo_key key = {{points, inputs, 2 * count + single, (int64_t)hash}};
  *fused = weft_memo_find(&function->kernels, key, weft_function_version(function));
  if (*fused) return WEFT_OK;
  weft_request request = {.context = function->context,
                          .declarations = function->declarations,
                          .single = single,
                          .elements = points,
                          .pencils = weft_flat_pencils(1, 1),
                          .repeats = 1,
                          .sources = inputs,
                          .sinks = count - inputs,
                          .steps = 1,
                          .step = {{.code = function->code, .inputs = inputs, .outputs = count - inputs}}};
  weft_restriction arrays[WEFT_MAX_FIELDS];
  for (int a = 0; a < count; a++) {
    const int width = (int)(spans[a].length / points);
    arrays[a] = weft_layout_restriction(WEFT_BY_COMPONENT, points, 1, width);
    request.ports[a] =
        (weft_port){.restriction = &arrays[a], .components = width, .row = request.rows, .vector = a, .single = single};
    request.step[0].rows[a] = request.rows;
    request.step[0].widths[a] = width;
    request.rows += width;
  }
  return weft_fused_add(&function->kernels, key, &request, fused);
}

weft_status weft_function_apply(weft_function *function, int64_t points, int inputs, const weft_span *in, int outputs,
                                const weft_span *out) {
  WEFT_REQUIRE_GIVEN(function);
  WEFT_TRY(weft_check_elements(points, 1, 1));
  WEFT_REQUIRE(inputs >= 0 && outputs >= 1 && inputs <= WEFT_MAX_USER_FIELDS - outputs,
               "a function has 1 output or more, and at most %d arrays, not %d inputs and %d outputs",
               WEFT_MAX_USER_FIELDS, inputs, outputs);
  if (inputs > 0) WEFT_REQUIRE_GIVEN(in);
  WEFT_REQUIRE_GIVEN(out);
  weft_span spans[WEFT_MAX_FIELDS] = {{0}};
  for (int a = 0; a < inputs + outputs; a++) {
    const char *const side = a < inputs ? "input" : "output";
    const int place = a < inputs ? a : a - inputs;
    spans[a] = a < inputs ? in[place] : out[place];
    const int64_t length = spans[a].length;
    WEFT_REQUIRE(points == 0 ? length == 0 : length > 0 && length % points == 0 && length / points <= UINT16_MAX,
                 "%s %d has %" PRId64 " entries, which is no number of components at %" PRId64 " points", side, place,
                 length, points);
    WEFT_TRY(weft_check_span(spans[a], weft_real_type(spans[0].type == WEFT_FLOAT32), length,
                             a < inputs ? "an input" : "an output"));
  }
  if (points == 0) return WEFT_OK;
  weft_fused *fused = NULL;
  WEFT_TRY(function_kernel(function, points, inputs, inputs + outputs, spans, &fused));
  return run(function->context, fused, (weft_call){.parameters = function->parameters}, inputs, inputs + outputs,
             spans);
}
