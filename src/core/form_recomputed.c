// Geometric factors that each apply derives from the corners of a multilinear cell, in place of reading them.
#include "base/error.h"
#include "core/form.h"
#include "core/fused/mapping.h"

#include <float.h>
#include <math.h>

enum { MAX_CORNERS = 8 };

bool weft_form_can_recompute(const weft_form *form) {
  const weft_basis *const basis = form->geometry->basis;
  if (form->geometry->from_jacobians || !basis->pencils.tensor || basis->table_nodes != 2) return false;
  // The tables must be those of 1 - r and r.
  double error = 0;
  for (int q = 0; q < basis->table_points; q++) {
    error =
        fmax(error, fabs(weft_basis_line_entry(basis, false, q, 0) + weft_basis_line_entry(basis, false, q, 1) - 1));
    error = fmax(error, fabs(weft_basis_line_entry(basis, true, q, 0) + 1));
    error = fmax(error, fabs(weft_basis_line_entry(basis, true, q, 1) - 1));
  }
  return error <= 8 * DBL_EPSILON;
}

// A basis whose "points" are the terms of the map, as weft_multilinear_jacobian numbers them.
static weft_status create_term_basis(weft_context *context, int dimension, weft_basis **basis) {
  const int corners = 1 << dimension;
  double table[(MAX_CORNERS - 1) * MAX_CORNERS];
  for (int term = 1; term < corners; term++) {
    for (int corner = 0; corner < corners; corner++) {
      const double sign = __builtin_parity((unsigned)(term & ~corner)) ? -1 : 1;
      table[(term - 1) * corners + corner] = corner & ~term ? 0 : sign;
    }
  }
  return weft_basis_create_dense(context, dimension, corners, corners - 1, table, NULL, NULL, basis);
}

static weft_status make_terms(weft_form *form, int lanes) {
  const weft_geometry *const geometry = form->geometry;
  const int terms = (1 << geometry->basis->dimension) - 1;
  const weft_pencils pencils = weft_flat_pencils(terms, terms);
  WEFT_TRY(weft_point_data_allocate(geometry->context, &pencils, geometry->restriction->elements,
                                    geometry->space_dimension, lanes, &form->terms));
  const weft_code identity = weft_builtin_identity();
  WEFT_TRY(weft_operator_create_from_code(geometry->context, &identity, &form->terms_setup));
  weft_basis *basis = NULL;
  WEFT_TRY(create_term_basis(geometry->context, geometry->basis->dimension, &basis));
  const weft_status status =
      weft_operator_add_input(form->terms_setup, "corners", geometry->restriction, basis, WEFT_VALUE);
  weft_release(basis);
  WEFT_TRY(status);
  return weft_operator_add_output_data(form->terms_setup, "terms", form->terms);
}

static weft_status add_coefficient(weft_form *form, weft_operator *op, int step, int lanes) {
  const weft_geometry *const geometry = form->geometry;
  if (form->per_point) {
    WEFT_TRY(weft_point_data_allocate(op->context, &form->points->pencils, geometry->restriction->elements,
                                      form->coefficient_components, lanes, &form->coefficient));
    return weft_operator_add_field(op, "coefficient", (weft_field){.step = step, .data = form->coefficient});
  }
  WEFT_TRY(weft_allocate(op->context, WEFT_FLOAT64, form->coefficient_components, &form->constant));
  WEFT_TRY(weft_geometry_add_coefficient(geometry, op, step, form->coefficient_components, false));
  return weft_operator_bind(op, "coefficient", form->constant);
}

weft_status weft_form_add_recomputed(weft_form *form, weft_operator *op) {
  enum { JACOBIAN_STEP, SETUP_STEP, APPLY_STEP };
  weft_basis *const basis = form->geometry->basis;
  const int space = form->geometry->space_dimension;
  const int lanes = weft_preferred_lanes(op->context->device, &form->points->pencils, form->factor_count);
  op->early_steps = APPLY_STEP;
  WEFT_TRY(weft_builtin_find("multilinear_jacobian", basis->dimension, space, &op->early[JACOBIAN_STEP]));
  op->early[SETUP_STEP] = form->setup_code;
  WEFT_TRY(make_terms(form, lanes));
  WEFT_TRY(weft_operator_add_field(op, "terms",
                                   (weft_field){.step = JACOBIAN_STEP, .mode = WEFT_MODE_CELL, .data = form->terms}));
  WEFT_TRY(weft_operator_add_field(op, "position",
                                   (weft_field){.step = JACOBIAN_STEP, .mode = WEFT_MODE_POSITION, .basis = basis}));
  const weft_field jacobian = {
      .step = SETUP_STEP, .mode = WEFT_MODE_COMPUTED, .computed_width = basis->dimension * space};
  WEFT_TRY(weft_operator_add_field(op, "jacobian", jacobian));
  WEFT_TRY(
      weft_operator_add_field(op, "weight", (weft_field){.step = SETUP_STEP, .mode = WEFT_WEIGHT, .basis = basis}));
  return add_coefficient(form, op, SETUP_STEP, lanes);
}

weft_status weft_form_update_recomputed(weft_form *form, weft_span coefficient) {
  WEFT_TRY(weft_operator_apply(form->terms_setup, 0, form->geometry->values, (weft_span){0}));
  if (form->per_point) return weft_point_data_import(form->coefficient, WEFT_BY_ELEMENT, coefficient);
  return weft_copy(form->geometry->context, coefficient, form->constant);
}
