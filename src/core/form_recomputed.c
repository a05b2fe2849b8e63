// Geometric factors that each apply derives from the corners of a multilinear cell, in place of reading them.
#include "base/error.h"
#include "core/form.h"
#include "core/fused/mapping.h"

#include <float.h>
#include <math.h>
#include <string.h>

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

// A basis whose "points" are the terms of the map, as kernels/multilinear.h numbers them.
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

// The functions that lead from the terms to the factors. Without a set-up, the point's function takes its place.
typedef struct {
  const char *pencil, *point, *setup, *apply;
} chain;

static chain chain_of(const weft_form *form, const char *apply) {
  const char *const setup = form->setup_code.name;
  if (form->geometry->basis->dimension == 3 && form->coefficient_components == 1) {
    if (strcmp(setup, "mass_setup") == 0) return (chain){"determinant_pencil", "determinant_point", NULL, apply};
    if (strcmp(setup, "diffusion_setup") == 0) return (chain){"frame_pencil", "frame_point", NULL, "frame_apply"};
  }
  return (chain){"jacobian_pencil", "jacobian_point", setup, apply};
}

// Appends an early step, whose first input is what the one before it gives.
static weft_status add_step(const weft_form *form, weft_operator *op, const char *name) {
  const int step = op->early_steps++;
  WEFT_TRY(
      weft_builtin_find(name, form->geometry->basis->dimension, form->geometry->space_dimension, &op->early[step]));
  if (step == 0) return weft_operator_add_field(op, "terms", (weft_field){.mode = WEFT_MODE_CELL, .data = form->terms});
  const int width = weft_builtin_output_width(&op->early[step - 1], NULL);
  return weft_operator_add_field(op, name,
                                 (weft_field){.step = step, .mode = WEFT_MODE_COMPUTED, .computed_width = width});
}

static weft_status add_basis_field(const weft_form *form, weft_operator *op, const char *name, int mode) {
  return weft_operator_add_field(
      op, name, (weft_field){.step = op->early_steps - 1, .mode = mode, .basis = form->geometry->basis});
}

weft_status weft_form_create_recomputed(weft_form *form, const char *apply, weft_operator **op) {
  const weft_geometry *const geometry = form->geometry;
  const chain steps = chain_of(form, apply);
  const int lanes = weft_preferred_lanes(geometry->context->device, &form->points->pencils, form->factor_count, false);
  weft_code code;
  WEFT_TRY(weft_builtin_find(steps.apply, geometry->basis->dimension, geometry->space_dimension, &code));
  WEFT_TRY(weft_operator_create_from_code(geometry->context, &code, op));
  WEFT_TRY(make_terms(form, lanes));
  WEFT_TRY(add_step(form, *op, steps.pencil));
  WEFT_TRY(add_basis_field(form, *op, "pencil", WEFT_MODE_POSITION));
  WEFT_TRY(add_step(form, *op, steps.point));
  WEFT_TRY(add_basis_field(form, *op, "point", WEFT_MODE_POSITION));
  if (steps.setup) WEFT_TRY(add_step(form, *op, steps.setup));
  WEFT_TRY(add_basis_field(form, *op, "weight", WEFT_WEIGHT));
  return add_coefficient(form, *op, (*op)->early_steps - 1, lanes);
}

weft_status weft_form_update_recomputed(weft_form *form, weft_span coefficient) {
  WEFT_TRY(weft_operator_apply(form->terms_setup, 0, form->geometry->values, (weft_span){0}));
  if (form->per_point) return weft_point_data_import(form->coefficient, WEFT_BY_ELEMENT, coefficient);
  return weft_copy(form->geometry->context, coefficient, form->constant);
}
