// Geometric factors that each apply derives from a few numbers a cell, in place of reading them at every point.
#include "base/error.h"
#include "core/form/stages.h"

// Such a coefficient multiplies an affine cell's factors at each point. Any other goes into them.
static bool coefficient_scales(const weft_form *form) {
  return form->coefficient_components == 1 || form->recipe.separable;
}

weft_status weft_form_allows(const weft_form *form, weft_factors kind, bool *allowed) {
  const bool affine = kind == WEFT_FACTORS_AFFINE;
  *allowed = kind == WEFT_FACTORS_STORED;
  if (*allowed || (affine && form->per_point && !coefficient_scales(form))) return WEFT_OK;
  return weft_geometry_has_cells(form->geometry,
                                 affine                           ? WEFT_CELLS_AFFINE
                                 : kind == WEFT_FACTORS_QUADRATIC ? WEFT_CELLS_QUADRATIC
                                                                  : WEFT_CELLS_MULTILINEAR,
                                 allowed);
}

static bool pays(const weft_form *form, weft_factors kind) {
  const int saved = form->recipe.factors - (form->per_point ? form->coefficient_components : 0);
  const int repeats = form->componentwise ? form->trial.restriction->components : 1;
  return weft_deriving_pays(form->geometry, kind, saved, repeats,
                            form->coefficient_components == 1 && !form->recipe.is_pairing);
}

weft_status weft_form_choose(const weft_form *form, weft_factors *kind) {
  const bool recompute = form->option == WEFT_FACTORS_RECOMPUTED || form->option == WEFT_FACTORS_QUADRATIC;
  const int kinds = form->option == WEFT_FACTORS_STORED ? 0 : form->option == WEFT_FACTORS_RECOMPUTED ? 2 : 3;
  const weft_factors order[] = {recompute ? WEFT_FACTORS_RECOMPUTED : WEFT_FACTORS_AFFINE,
                                recompute ? WEFT_FACTORS_AFFINE : WEFT_FACTORS_RECOMPUTED, WEFT_FACTORS_QUADRATIC};
  bool allowed = false;
  for (int k = 0; k < kinds && !allowed; k++) {
    *kind = order[k];
    if (recompute || pays(form, *kind)) WEFT_TRY(weft_form_allows(form, *kind, &allowed));
  }
  if (!allowed) *kind = WEFT_FACTORS_STORED;
  if (!allowed && recompute)
    weft_device_log(form->geometry->context->device, WEFT_LOG_INFO,
                    "storing the factors: the cells are neither affine nor tensor cells of order %s",
                    kinds == 2 ? "1" : "1 or 2");
  return WEFT_OK;
}

static weft_status make_affine_setup(const weft_form *form, weft_derived *derived) {
  weft_geometry *const geometry = form->geometry;
  const bool scales = coefficient_scales(form);
  WEFT_TRY(weft_allocate(geometry->context, WEFT_FLOAT64, scales ? form->coefficient_components : 1, &derived->ones));
  WEFT_TRY(weft_fill(geometry->context, derived->ones, 1));
  WEFT_TRY(weft_geometry_begin_setup(geometry, geometry->fit.whole_cell, &form->setup_code, &derived->setup));
  WEFT_TRY(weft_geometry_add_coefficient(geometry, geometry->fit.whole_cell, derived->setup,
                                         form->coefficient_components, false));
  WEFT_TRY(weft_operator_bind(derived->setup, "coefficient", scales ? derived->ones : derived->constant));
  return weft_operator_add_output_data(derived->setup, "factors", derived->cells);
}

weft_status weft_derived_allocate(const weft_form *form, weft_derived *derived) {
  weft_context *const context = form->geometry->context;
  const int64_t elements = form->geometry->restriction->elements;
  const bool affine = derived->kind == WEFT_FACTORS_AFFINE;
  const int lanes = weft_form_lanes(form, derived->kind);
  WEFT_TRY(weft_geometry_allocate_cells(form->geometry, derived->kind, form->recipe.factors, lanes, form->single,
                                        &derived->cells));
  WEFT_TRY(form->per_point
               ? weft_point_data_allocate(context, &form->points->pencils, elements, form->coefficient_components,
                                          lanes, form->single, &derived->coefficient)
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
  if (!derived->setup) return weft_geometry_find_terms(form->geometry, derived->cells);
  return weft_operator_apply(derived->setup, 0, form->geometry->values, (weft_span){0});
}

// Starts an operator with the stages, and gives the field by which its function takes their result.
static weft_status begin_staged(const weft_form *form, const weft_derived *derived, const weft_stages *stages,
                                const weft_code *code, weft_operator **op, weft_field *result) {
  const weft_span constant = derived->setup && !coefficient_scales(form) ? derived->ones : derived->constant;
  int coefficient = 0;
  *result = (weft_field){.mode = WEFT_MODE_ALIAS};
  WEFT_TRY(weft_operator_create_from_code(form->geometry->context, code, op));
  (*op)->single = form->single;
  WEFT_TRY(weft_operator_add_hidden(*op, "(cells)", (weft_field){.mode = WEFT_MODE_CELL, .data = derived->cells},
                                    &result->original));
  WEFT_TRY(form->per_point ? weft_operator_add_hidden(*op, "(coefficient)", (weft_field){.data = derived->coefficient},
                                                      &coefficient)
                           : weft_geometry_add_constant(form->geometry, *op, constant, &coefficient));
  return weft_add_stages(*op, form->geometry, stages, "(factors)", coefficient, &result->original);
}

weft_status weft_derived_begin_apply(const weft_form *form, const weft_derived *derived, weft_operator **op,
                                     weft_field *factors) {
  const weft_stages stages = weft_fastest_stages(form, derived->kind);
  weft_code apply = weft_geometry_code(form->geometry, stages.apply, form->apply_code.width);
  apply.maps = form->recipe.maps;
  return begin_staged(form, derived, &stages, &apply, op, factors);
}

static weft_status store(const weft_form *form, weft_point_data *factors, weft_operator **op) {
  const weft_stages stages = weft_usual_stages(form, form->derived.kind);
  const weft_code identity = weft_builtin_identity();
  weft_field result;
  WEFT_TRY(begin_staged(form, &form->derived, &stages, &identity, op, &result));
  WEFT_TRY(weft_operator_add_field(*op, "result", result));
  WEFT_TRY(weft_operator_add_output_data(*op, "factors", factors));
  return weft_operator_apply(*op, 0, (weft_span){0}, (weft_span){0});
}

weft_status weft_derived_store(const weft_form *form, weft_point_data *factors) {
  weft_operator *op = NULL;
  const weft_status status = store(form, factors, &op);
  weft_release(op);
  return status;
}
