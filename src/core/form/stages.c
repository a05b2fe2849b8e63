#include "core/form/stages.h"

#include "base/error.h"

#define WEFT_ROLLED // the compiled copies have their sizes at run time
#include "kernels/geometry/affine.h"
#include "kernels/geometry/hexahedron.h"
#include "kernels/geometry/polynomial.h"

#include <string.h>

#define BUILTIN(name, file, inputs, per_pencil)                                                                        \
  static const weft_builtin name = {#name, "kernels/geometry/" file, weft_##name, inputs, per_pencil}
BUILTIN(affine_point, "affine.h", 3, false);
BUILTIN(jacobian_pencil, "polynomial.h", 2, true);
BUILTIN(jacobian_point, "polynomial.h", 2, false);
BUILTIN(determinant_pencil, "hexahedron.h", 2, true);
BUILTIN(determinant_point, "hexahedron.h", 4, false);
BUILTIN(frame_pencil, "hexahedron.h", 2, true);
BUILTIN(frame_point, "hexahedron.h", 4, false);
BUILTIN(frame_apply, "hexahedron.h", 2, false);
BUILTIN(adjugate_point, "hexahedron.h", 3, false);
BUILTIN(adjugate_apply, "hexahedron.h", 2, false);

weft_data_use weft_use_of(weft_factors kind) {
  return kind == WEFT_FACTORS_STORED ? WEFT_STREAMED : kind == WEFT_FACTORS_QUADRATIC ? WEFT_CURVED : WEFT_RECOMPUTED;
}

int weft_form_lanes(const weft_form *form, weft_factors kind) {
  const weft_pencils *const pencils = &form->points->pencils;
  const bool wide = form->points->blocks > 1 && pencils->dimension == 3 && pencils->length > 2 &&
                    form->recipe.trial.mode != WEFT_VALUE;
  return weft_preferred_lanes(form->geometry->context->device, pencils, form->recipe.factors,
                              wide ? WEFT_WIDE : weft_use_of(kind), form->single);
}

// Deriving factors trades arithmetic for memory traffic.
bool weft_deriving_pays(const weft_geometry *geometry, weft_factors kind, int saved, int repeats, bool light) {
  const weft_pencils *const pencils = &geometry->basis->pencils;
  if (saved <= 0 || kind == WEFT_FACTORS_STORED) return false;
  if (kind == WEFT_FACTORS_AFFINE) return true;
  if (saved * pencils->points <= weft_geometry_terms(geometry, kind) * geometry->space_dimension || saved < repeats)
    return false;
  const weft_device_properties *const properties = weft_device_get_properties(geometry->context->device);
  // A quadratic cell's pencil is too much work to repeat for each component, or to spend on a few values.
  if (kind == WEFT_FACTORS_QUADRATIC) return properties->is_gpu && repeats == 1 && saved >= 6 && pencils->length > 2;
  if (properties->is_gpu) return true;
  // A core of four lanes reads factors faster than it derives them. One of eight gains once a pencil is long enough to
  // repay the work that each needs. The number of threads must not count, since results have the same bits at any.
  return properties->simd_lanes == 8 && repeats == 1 && light && saved * pencils->length >= 24;
}

weft_stages weft_jacobian_stages(const weft_geometry *geometry, weft_factors kind) {
  const int dimension = geometry->basis->dimension, space = geometry->space_dimension;
  const int powers = kind == WEFT_FACTORS_QUADRATIC ? 3 : 2;
  return (weft_stages){2,
                       {{&jacobian_pencil, WEFT_TAKES_POSITION, (powers * dimension - 1) * space},
                        {&jacobian_point, WEFT_TAKES_POSITION, dimension * space}},
                       NULL,
                       {0}};
}

static weft_stages after_jacobian(const weft_form *form, weft_factors kind, const weft_builtin *setup, int width,
                                  const weft_builtin *apply) {
  weft_stages stages = weft_jacobian_stages(form->geometry, kind);
  stages.stages[stages.count++] = (weft_stage_function){setup, WEFT_TAKES_SCALES, width};
  stages.apply = apply;
  stages.maps = form->recipe.maps;
  return stages;
}

weft_stages weft_usual_stages(const weft_form *form, weft_factors kind) {
  const weft_recipe *const r = &form->recipe;
  if (kind == WEFT_FACTORS_AFFINE)
    return (weft_stages){1, {{&affine_point, WEFT_TAKES_SCALES, r->factors}}, r->apply, {0}};
  return after_jacobian(form, kind, r->setup, r->factors, r->apply);
}

weft_stages weft_fastest_stages(const weft_form *form, weft_factors kind) {
  const int all = WEFT_TAKES_POSITION | WEFT_TAKES_SCALES;
  if (form->geometry->basis->dimension < 3 || form->coefficient_components > 1 || form->recipe.is_pairing)
    return weft_usual_stages(form, kind);
  const bool is_diffusion = strcmp(form->recipe.name, "diffusion") == 0;
  if (kind == WEFT_FACTORS_RECOMPUTED && strcmp(form->recipe.name, "mass") == 0)
    return (weft_stages){
        2,
        {{&determinant_pencil, WEFT_TAKES_POSITION, WEFT_DETERMINANT_WIDTH}, {&determinant_point, all, 1}},
        form->recipe.apply,
        {0}};
  if (kind == WEFT_FACTORS_RECOMPUTED && is_diffusion)
    return (weft_stages){2,
                         {{&frame_pencil, WEFT_TAKES_POSITION, WEFT_FRAME_WIDTH + WEFT_FRAME_LINEAR},
                          {&frame_point, all, WEFT_FRAME_WIDTH}},
                         &frame_apply,
                         {0}};
  if (kind == WEFT_FACTORS_QUADRATIC && is_diffusion)
    return after_jacobian(form, kind, &adjugate_point, WEFT_ADJUGATE_WIDTH, &adjugate_apply);
  return weft_usual_stages(form, kind);
}

weft_status weft_add_stages(weft_operator *op, const weft_geometry *geometry, const weft_stages *stages,
                            const char *name, int coefficient, int *number) {
  int position = -1;
  for (const weft_stage_function *stage = stages->stages; stage < stages->stages + stages->count; stage++) {
    int inputs[4] = {*number}, count = 1;
    if (stage->takes & WEFT_TAKES_POSITION) {
      if (position < 0)
        WEFT_TRY(weft_operator_add_hidden(
            op, "(position)", (weft_field){.mode = WEFT_MODE_POSITION, .basis = geometry->fit.positions}, &position));
      inputs[count++] = position;
    }
    if (stage->takes & WEFT_TAKES_SCALES) {
      WEFT_TRY(weft_operator_add_hidden(op, "(weight)", (weft_field){.mode = WEFT_WEIGHT, .basis = geometry->basis},
                                        &inputs[count]));
      inputs[count + 1] = coefficient;
    }
    const bool is_last = stage == stages->stages + stages->count - 1;
    weft_code code = weft_geometry_code(geometry, stage->function, stage->width);
    code.maps = stages->maps;
    WEFT_TRY(weft_operator_add_step(op, is_last ? name : "(stage)", code, inputs, number));
  }
  return WEFT_OK;
}
