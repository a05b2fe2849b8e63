// Geometric factors that each apply derives from a few numbers a cell, in place of reading them at every point.
#include "base/error.h"
#include "core/form/stages.h"
#include "core/fused/mapping.h"

// Such a coefficient multiplies an affine cell's factors at each point. Any other goes into them.
static bool coefficient_scales(const weft_form *form) {
  return form->coefficient_components == 1 || form->recipe.separable;
}

static int term_count(const weft_form *form) { return (1 << form->geometry->basis->dimension) - 1; }

weft_status weft_form_allows(const weft_form *form, weft_factors kind, bool *allowed) {
  const bool affine = kind == WEFT_FACTORS_AFFINE;
  *allowed = kind == WEFT_FACTORS_STORED;
  if (*allowed || (affine && form->per_point && !coefficient_scales(form))) return WEFT_OK;
  return weft_geometry_has_cells(form->geometry, affine ? WEFT_CELLS_AFFINE : WEFT_CELLS_MULTILINEAR, allowed);
}

// The rule for "auto". Deriving factors trades arithmetic, which each component repeats, for memory traffic.
static bool pays(const weft_form *form, weft_factors kind) {
  const weft_pencils *const pencils = &form->points->pencils;
  const int saved = form->recipe.factors - (form->per_point ? form->coefficient_components : 0);
  if (saved <= 0) return false;
  if (kind == WEFT_FACTORS_AFFINE) return true;
  const int repeats = form->componentwise ? form->trial.restriction->components : 1;
  if (saved * pencils->points <= term_count(form) * form->geometry->space_dimension || saved < repeats) return false;
  const weft_device_properties *const properties = weft_device_get_properties(form->geometry->context->device);
  if (properties->is_gpu) return true;
  // A core of four lanes reads factors faster than it derives them. One of eight gains once a pencil is long enough to
  // repay the work that each needs. The number of threads must not count, since results have the same bits at any.
  return properties->simd_lanes == 8 && repeats == 1 && form->coefficient_components == 1 &&
         saved * pencils->length >= 24;
}

weft_status weft_form_choose(const weft_form *form, weft_factors *kind) {
  const bool recompute = form->option == WEFT_FACTORS_RECOMPUTED;
  const weft_factors order[] = {recompute ? WEFT_FACTORS_RECOMPUTED : WEFT_FACTORS_AFFINE,
                                recompute ? WEFT_FACTORS_AFFINE : WEFT_FACTORS_RECOMPUTED};
  bool allowed = false;
  for (int k = 0; k < 2 && !allowed && form->option != WEFT_FACTORS_STORED; k++) {
    *kind = order[k];
    if (recompute || pays(form, *kind)) WEFT_TRY(weft_form_allows(form, *kind, &allowed));
  }
  if (!allowed) *kind = WEFT_FACTORS_STORED;
  if (!allowed && recompute)
    weft_device_log(form->geometry->context->device, WEFT_LOG_INFO,
                    "storing the factors: the cells are neither affine nor multilinear tensor cells");
  return WEFT_OK;
}

static weft_status make_affine_setup(const weft_form *form, weft_derived *derived) {
  weft_geometry *const geometry = form->geometry;
  const bool scales = coefficient_scales(form);
  WEFT_TRY(weft_allocate(geometry->context, WEFT_FLOAT64, scales ? form->coefficient_components : 1, &derived->ones));
  WEFT_TRY(weft_fill(geometry->context, derived->ones, 1));
  WEFT_TRY(weft_geometry_begin_setup(geometry, geometry->fit.whole_cell, &form->setup_code,
                                     form->coefficient_components, false, &derived->setup));
  WEFT_TRY(weft_operator_bind(derived->setup, "coefficient", scales ? derived->ones : derived->constant));
  return weft_operator_add_output_data(derived->setup, "factors", derived->cells);
}

weft_status weft_derived_allocate(const weft_form *form, weft_derived *derived) {
  weft_context *const context = form->geometry->context;
  const int64_t elements = form->geometry->restriction->elements;
  const bool affine = derived->kind == WEFT_FACTORS_AFFINE;
  const int lanes = weft_preferred_lanes(context->device, &form->points->pencils, form->recipe.factors, false);
  const weft_pencils cell = affine ? weft_flat_pencils(1, 1) : weft_flat_pencils(term_count(form), term_count(form));
  WEFT_TRY(weft_point_data_allocate(context, &cell, elements,
                                    affine ? form->recipe.factors : form->geometry->space_dimension, lanes,
                                    &derived->cells));
  WEFT_TRY(form->per_point ? weft_point_data_allocate(context, &form->points->pencils, elements,
                                                      form->coefficient_components, lanes, &derived->coefficient)
                           : weft_allocate(context, WEFT_FLOAT64, form->coefficient_components, &derived->constant));
  return affine ? make_affine_setup(form, derived) : WEFT_OK;
}

void weft_derived_clear(weft_context *context, weft_derived *derived) {
  weft_release(derived->cells);
  weft_release(derived->setup);
  weft_release(derived->coefficient);
  (void)weft_free(context, &derived->constant);
  (void)weft_free(context, &derived->ones);
}

weft_status weft_derived_update(const weft_form *form, weft_span coefficient) {
  const weft_derived *const derived = &form->derived;
  WEFT_TRY(form->per_point ? weft_point_data_import(derived->coefficient, WEFT_BY_ELEMENT, coefficient)
                           : weft_copy(form->geometry->context, coefficient, derived->constant));
  if (!derived->setup) return weft_geometry_fit_terms(form->geometry, derived->cells);
  return weft_operator_apply(derived->setup, 0, form->geometry->values, (weft_span){0});
}

static weft_status add_weight_and_coefficient(const weft_form *form, const weft_derived *derived, weft_operator *op,
                                              int step) {
  weft_basis *const basis = form->geometry->basis;
  WEFT_TRY(weft_operator_add_field(op, "weight", (weft_field){.step = step, .mode = WEFT_WEIGHT, .basis = basis}));
  if (form->per_point)
    return weft_operator_add_field(op, "coefficient", (weft_field){.step = step, .data = derived->coefficient});
  const weft_span values = derived->setup && !coefficient_scales(form) ? derived->ones : derived->constant;
  WEFT_TRY(weft_geometry_add_coefficient(form->geometry, basis, op, step, (int)values.length, false));
  return weft_operator_bind(op, "coefficient", values);
}

// Adds the fields of all stages, and leaves in `result` the field by which a further step would take their result.
static weft_status add_stages(const weft_form *form, const weft_derived *derived, const weft_stages *c,
                              weft_operator *op, weft_field *result) {
  static const char *const inputs[] = {"cells", "second", "third"}, *const positions[] = {"pencil", "point"};
  *result = (weft_field){.mode = WEFT_MODE_CELL, .data = derived->cells};
  for (int step = 0; step < c->count && step < WEFT_MAX_STEPS - 1; step++) {
    const weft_field position = {.step = step, .mode = WEFT_MODE_POSITION, .basis = form->geometry->fit.positions};
    const weft_stage_function *const stage = &c->stages[step];
    op->early[step] = weft_geometry_code(form->geometry, stage->function, stage->width);
    WEFT_TRY(weft_operator_add_field(op, inputs[step], *result));
    if (stage->takes & WEFT_TAKES_POSITION) WEFT_TRY(weft_operator_add_field(op, positions[step > 0], position));
    if (stage->takes & WEFT_TAKES_SCALES) WEFT_TRY(add_weight_and_coefficient(form, derived, op, step));
    *result = (weft_field){.step = step + 1, .mode = WEFT_MODE_COMPUTED, .computed_width = stage->width};
  }
  return WEFT_OK;
}

weft_status weft_derived_begin_apply(const weft_form *form, const weft_derived *derived, weft_mode mode,
                                     weft_operator **op) {
  const weft_stages c = weft_fastest_stages(form, derived->kind);
  const weft_code apply = weft_geometry_code(form->geometry, c.apply, form->apply_code.width);
  weft_field factors;
  WEFT_TRY(weft_operator_create_from_code(form->geometry->context, &apply, op));
  (*op)->early_steps = c.count;
  WEFT_TRY(add_stages(form, derived, &c, *op, &factors));
  WEFT_TRY(weft_operator_add_input(*op, "trial", form->trial.restriction, form->trial.basis, mode));
  return weft_operator_add_field(*op, "factors", factors);
}

static weft_status store(const weft_form *form, weft_operator *op, weft_point_data *factors) {
  const weft_stages c = weft_usual_stages(form, form->derived.kind);
  weft_field result;
  op->early_steps = c.count;
  WEFT_TRY(add_stages(form, &form->derived, &c, op, &result));
  WEFT_TRY(weft_operator_add_field(op, "result", result));
  WEFT_TRY(weft_operator_add_output_data(op, "factors", factors));
  return weft_operator_apply(op, 0, (weft_span){0}, (weft_span){0});
}

weft_status weft_derived_store(const weft_form *form, weft_point_data *factors) {
  const weft_code identity = weft_builtin_identity();
  weft_operator *op = NULL;
  WEFT_TRY(weft_operator_create_from_code(form->geometry->context, &identity, &op));
  const weft_status status = store(form, op, factors);
  weft_release(op);
  return status;
}
