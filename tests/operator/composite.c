#include "composite.h"

#include <math.h>

static weft_mode mode_of(field f) {
  if (f.kind == WEIGHTS) return WEFT_WEIGHT;
  return f.kind == GRADIENTS || f.kind == BOUND_GRADIENTS ? WEFT_GRADIENT : WEFT_VALUE;
}

static int width_of(const composite *c, field f) {
  const ref_space *const space = &c->spaces[f.space];
  if (f.kind == WEIGHTS) return 1;
  return space->components * (mode_of(f) == WEFT_GRADIENT ? space->basis.dimension : 1);
}

static int64_t all_points(const composite *c) { return c->elements * c->spaces[0].basis.points; }

static weft_span point_span(const composite *c, field f, const double *values) {
  return weft_host_span(values, all_points(c) * width_of(c, f));
}

static void make_spaces(weft_context *context, composite *c) {
  const recipe *const r = &c->recipe;
  const ref_mesh mesh = ref_mesh_create(r->shape, r->cells, r->traits);
  c->elements = mesh.elements;
  int count = 0;
  for (; count < MAX_SPACES && r->spaces[count].components > 0; count++) {
    const int traits = r->traits | r->spaces[count].traits;
    const ref_basis basis = ref_basis_create(r->shape, r->spaces[count].order, r->points, traits);
    ref_space *const space = &c->spaces[count];
    *space = ref_space_create(&mesh, basis, r->spaces[count].components, traits);
    for (int64_t k = 0; k < mesh.elements * basis.nodes; k++)
      if (space->offsets[k] >= 0) space->offsets[k] += (int32_t)c->length;
    c->length += space->length;
  }
  for (int s = 0; s < count; s++) {
    c->spaces[s].length = c->length;
    c->restrictions[s] = make_restriction(context, &c->spaces[s]);
    c->bases[s] = make_basis(context, &c->spaces[s].basis);
  }
}

static void add_data(composite *c, bool is_input, int index, field f, const char *name) {
  weft_point_data *data = NULL;
  TAP_MUST(weft_point_data_create(c->bases[f.space], c->elements, width_of(c, f), &data));
  TAP_MUST((is_input ? weft_operator_add_input_data : weft_operator_add_output_data)(c->op, name, keep(data)));
  const weft_span values = point_span(c, f, ref_random(all_points(c) * width_of(c, f), -1, 1));
  TAP_MUST(weft_point_data_import(data, WEFT_BY_COMPONENT, values));
  if (is_input) c->in[index] = values.data;
  else c->output_data[index] = data;
}

static void add_field(composite *c, bool is_input, int index, field f) {
  const char *const name = text("%s %d", is_input ? "input" : "output", index);
  if (f.kind == DATA) {
    add_data(c, is_input, index, f, name);
    return;
  }
  TAP_MUST((is_input ? weft_operator_add_input
                     : weft_operator_add_output)(c->op, name, f.kind == WEIGHTS ? NULL : c->restrictions[f.space],
                                                 f.kind == POINT_VALUES ? NULL : c->bases[f.space], mode_of(f)));
  if (f.kind != BOUND_VALUES && f.kind != BOUND_GRADIENTS) return;
  double *const vector = is_input ? ref_random(c->length, -1, 1) : filled(c->length, NAN);
  TAP_MUST(weft_operator_bind(c->op, name, weft_host_span(vector, c->length)));
  (is_input ? c->in : c->out)[index] = vector;
}

composite *make_composite(weft_context *context, const recipe *r) {
  composite *const c = ref_allocate(1, sizeof *c);
  c->recipe = *r;
  make_spaces(context, c);
  c->function =
      r->is_nonlinear ? make_function(context, "mix_and_bend", mix_and_bend) : make_function(context, "mix", mix);
  TAP_MUST(weft_operator_create(c->function, &c->op));
  keep(c->op);
  mix_parameters *const p = &c->parameters;
  for (; p->inputs < MAX_FIELDS && r->in[p->inputs].kind != NO_FIELD; p->inputs++) {
    add_field(c, true, p->inputs, r->in[p->inputs]);
    p->input_width[p->inputs] = width_of(c, r->in[p->inputs]);
    p->is_passive[p->inputs] = r->in[p->inputs].kind >= BOUND_VALUES;
  }
  for (; p->outputs < MAX_FIELDS && r->out[p->outputs].kind != NO_FIELD; p->outputs++) {
    add_field(c, false, p->outputs, r->out[p->outputs]);
    p->output_width[p->outputs] = width_of(c, r->out[p->outputs]);
  }
  p->factor = 0.5;
  TAP_MUST(weft_function_set_parameters(c->function, p, sizeof *p));
  return c;
}

// The three stages, as the reference and as the library do them.
typedef struct {
  double *(*to_points)(const composite *c, field f, const double *vector);
  void (*at_points)(composite *c, const double *const *in, double *const *out);
  void (*add_from_points)(const composite *c, field f, const double *values, double *vector);
} stages;

static composite_result run_stages(composite *c, const stages *run, const double *x) {
  const double *in[MAX_FIELDS] = {0};
  double *out[MAX_FIELDS] = {0};
  for (int i = 0; i < c->parameters.inputs; i++) {
    const field f = c->recipe.in[i];
    in[i] = f.kind == DATA ? c->in[i] : run->to_points(c, f, c->in[i] ? c->in[i] : x);
  }
  for (int i = 0; i < c->parameters.outputs; i++) out[i] = filled(all_points(c) * c->parameters.output_width[i], NAN);
  run->at_points(c, in, out);
  composite_result result = {.y = filled(c->length, 0)};
  for (int i = 0; i < c->parameters.outputs; i++) {
    const field f = c->recipe.out[i];
    result.passive[i] = f.kind == DATA ? out[i] : filled(c->length, 0);
    if (f.kind != DATA) run->add_from_points(c, f, out[i], c->out[i] ? result.passive[i] : result.y);
  }
  return result;
}

static double *reference_to_points(const composite *c, field f, const double *vector) {
  const ref_space *const space = &c->spaces[f.space];
  return ref_basis_apply(&space->basis, mode_of(f), false, c->elements, space->components, ref_gather(space, vector));
}

static void reference_at_points(composite *c, const double *const *in, double *const *out) {
  (c->recipe.is_nonlinear ? mix_and_bend : mix)(&c->parameters, (int)all_points(c), in, out);
}

static void reference_from_points(const composite *c, field f, const double *values, double *vector) {
  const ref_space *const space = &c->spaces[f.space];
  ref_scatter_add(space, ref_basis_apply(&space->basis, mode_of(f), true, c->elements, space->components, values),
                  vector);
}

composite_result composite_by_reference(composite *c, const double *x) {
  return run_stages(c, &(stages){reference_to_points, reference_at_points, reference_from_points}, x);
}

static weft_span new_node_span(const ref_space *space) {
  const int64_t count = space->elements * space->components * space->basis.nodes;
  return weft_host_span(filled(count, NAN), count);
}

static double *library_to_points(const composite *c, field f, const double *vector) {
  const weft_span nodal = new_node_span(&c->spaces[f.space]);
  const weft_span values = point_span(c, f, filled(all_points(c) * width_of(c, f), NAN));
  TAP_MUST(
      weft_restriction_apply(c->restrictions[f.space], 0, WEFT_BY_COMPONENT, weft_host_span(vector, c->length), nodal));
  TAP_MUST(weft_basis_apply(c->bases[f.space], mode_of(f), 0, c->elements,
                            f.kind == WEIGHTS ? 1 : c->spaces[f.space].components, WEFT_BY_COMPONENT, nodal, values));
  return values.data;
}

static void library_at_points(composite *c, const double *const *in, double *const *out) {
  weft_span inputs[MAX_FIELDS] = {{0}};
  weft_span outputs[MAX_FIELDS] = {{0}};
  for (int i = 0; i < c->parameters.inputs; i++) inputs[i] = point_span(c, c->recipe.in[i], in[i]);
  for (int i = 0; i < c->parameters.outputs; i++) outputs[i] = point_span(c, c->recipe.out[i], out[i]);
  TAP_MUST(
      weft_function_apply(c->function, all_points(c), c->parameters.inputs, inputs, c->parameters.outputs, outputs));
}

static void library_from_points(const composite *c, field f, const double *values, double *vector) {
  const weft_span nodal = new_node_span(&c->spaces[f.space]);
  TAP_MUST(weft_basis_apply(c->bases[f.space], mode_of(f), WEFT_TRANSPOSE, c->elements, c->spaces[f.space].components,
                            WEFT_BY_COMPONENT, point_span(c, f, values), nodal));
  TAP_MUST(weft_restriction_apply(c->restrictions[f.space], WEFT_TRANSPOSE | WEFT_ADD, WEFT_BY_COMPONENT, nodal,
                                  weft_host_span(vector, c->length)));
}

composite_result composite_unfused(composite *c, const double *x) {
  return run_stages(c, &(stages){library_to_points, library_at_points, library_from_points}, x);
}
