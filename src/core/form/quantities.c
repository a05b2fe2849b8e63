// The fields that a user's operator takes from a geometry, and its fields in physical space.
#include "core/form/quantities.h"

#include "base/error.h"
#include "core/form/stages.h"
#include "core/side.h"

#define WEFT_ROLLED // the compiled copies have their sizes at run time
#include "kernels/geometry/quantities.h"

static const char *const hidden_names[] = {"(Jacobian)",     "(inverse Jacobian)", "(contravariant map)",
                                           "(integral map)", "(measure)",          "(normal)"};

// The function that gives a quantity from the Jacobian and the weight.
static weft_code code_of(const weft_geometry *geometry, weft_quantity quantity) {
  static const char file[] = "kernels/geometry/quantities.h";
  static const weft_builtin piola_map = {"piola_map", file, weft_piola_map, 1, false},
                            measure = {"measure", file, weft_measure, 2, false},
                            normal = {"normal", file, weft_normal, 1, false};
  const int space = geometry->space_dimension, entries = space * geometry->basis->dimension;
  switch (quantity) {
  case WEFT_KEPT_INVERSE:
  case WEFT_KEPT_CONTRAVARIANT:
  case WEFT_KEPT_INTEGRAL: {
    weft_code code = weft_geometry_code(geometry, &piola_map, quantity == WEFT_KEPT_INTEGRAL ? 1 : entries);
    code.maps.trial = (int)quantity;
    return code;
  }
  case WEFT_KEPT_MEASURE:
    return weft_geometry_code(geometry, geometry->basis->side ? &weft_builtin_side_measure : &measure, 1);
  case WEFT_KEPT_NORMAL:
    return weft_geometry_code(geometry, geometry->basis->side ? &weft_builtin_side_normal : &normal, space);
  default: return weft_geometry_code(geometry, weft_builtin_identity().builtin, entries);
  }
}

static weft_status refresh(weft_geometry *geometry, const weft_kept *kept) {
  if (kept->setup) return weft_operator_apply(kept->setup, 0, geometry->values, (weft_span){0});
  return kept->data ? weft_geometry_find_terms(geometry, kept->data) : WEFT_OK;
}

weft_status weft_geometry_refresh_kept(weft_geometry *geometry) {
  for (int single = 0; single <= 1; single++)
    for (int k = 0; k < WEFT_KEPT_KINDS; k++) WEFT_TRY(refresh(geometry, &geometry->kept[single][k]));
  return WEFT_OK;
}

static void clear_kept(weft_kept *kept) {
  weft_release(kept->data);
  weft_release(kept->setup);
  *kept = (weft_kept){0};
}

void weft_geometry_clear_kept(weft_geometry *geometry) {
  for (int single = 0; single <= 1; single++)
    for (int k = 0; k < WEFT_KEPT_KINDS; k++) clear_kept(&geometry->kept[single][k]);
}

static weft_status make_kept(weft_geometry *geometry, weft_factors kind, weft_quantity quantity, bool single,
                             weft_kept *kept) {
  const weft_code code = code_of(geometry, quantity);
  const weft_pencils *const pencils = &geometry->basis->pencils;
  const bool stored = kind == WEFT_FACTORS_STORED;
  // All quantities get the lanes of the inverse with the measure, since a kernel reads them together.
  const int lanes = weft_preferred_lanes(geometry->context->device, pencils,
                                         code_of(geometry, WEFT_KEPT_INVERSE).width + 1, weft_use_of(kind), single);
  WEFT_TRY(stored ? weft_point_data_allocate(geometry->context, pencils, geometry->restriction->elements, code.width,
                                             lanes, single, &kept->data)
                  : weft_geometry_allocate_cells(geometry, kind, code.width, lanes, single, &kept->data));
  if (stored || kind == WEFT_FACTORS_AFFINE) {
    WEFT_TRY(
        weft_geometry_begin_setup(geometry, stored ? geometry->basis : geometry->fit.whole_cell, &code, &kept->setup));
    WEFT_TRY(weft_operator_add_output_data(kept->setup, "result", kept->data));
  }
  return refresh(geometry, kept);
}

static weft_status find_kept(weft_geometry *geometry, weft_factors kind, weft_quantity quantity, bool single,
                             weft_point_data **data) {
  weft_kept *const kept = &geometry->kept[single][quantity];
  const weft_status status = kept->data ? WEFT_OK : make_kept(geometry, kind, quantity, single, kept);
  if (status != WEFT_OK) clear_kept(kept);
  *data = kept->data;
  return status;
}

// Only the basis counts, so that no update can make the choice wrong.
static weft_status find_derivable(weft_geometry *geometry, weft_factors *kind) {
  weft_cells cells = WEFT_CELLS_CURVED;
  WEFT_TRY(weft_geometry_possible_cells(geometry, &cells));
  static const weft_factors of_cells[] = {WEFT_FACTORS_AFFINE, WEFT_FACTORS_RECOMPUTED, WEFT_FACTORS_QUADRATIC,
                                          WEFT_FACTORS_STORED};
  const bool stored = geometry->factors == WEFT_FACTORS_STORED ||
                      (geometry->factors == WEFT_FACTORS_RECOMPUTED && cells == WEFT_CELLS_QUADRATIC);
  *kind = stored ? WEFT_FACTORS_STORED : of_cells[cells];
  return WEFT_OK;
}

// Gives the number of the hidden field with a Jacobian that is derived from the cells' numbers.
static weft_status derive_jacobian(weft_operator *op, weft_factors kind, int *number) {
  *number = weft_operator_find_hidden(op, hidden_names[WEFT_KEPT_JACOBIAN]);
  if (*number >= 0) return WEFT_OK;
  weft_field cells = {.mode = WEFT_MODE_CELL};
  WEFT_TRY(find_kept(op->geometry, kind, WEFT_KEPT_CELLS, op->single, &cells.data));
  if (kind == WEFT_FACTORS_AFFINE) return weft_operator_add_hidden(op, hidden_names[WEFT_KEPT_JACOBIAN], cells, number);
  const weft_stages stages = weft_jacobian_stages(op->geometry, kind);
  WEFT_TRY(weft_operator_add_hidden(op, "(cells)", cells, number));
  return weft_add_stages(op, op->geometry, &stages, hidden_names[WEFT_KEPT_JACOBIAN], -1, number);
}

// Gives the number of the hidden field with a map's matrix, the measure or the normal.
static weft_status provide(weft_operator *op, weft_quantity quantity, int *number) {
  weft_geometry *const geometry = op->geometry;
  *number = weft_operator_find_hidden(op, hidden_names[quantity]);
  if (*number >= 0) return WEFT_OK;
  weft_factors kind = WEFT_FACTORS_STORED;
  WEFT_TRY(find_derivable(geometry, &kind));
  const int all_factors = code_of(geometry, WEFT_KEPT_INVERSE).width + 1;
  if (geometry->factors == WEFT_FACTORS_AUTO && !weft_deriving_pays(geometry, kind, all_factors, 1, false))
    kind = WEFT_FACTORS_STORED;
  op->factors = weft_factors_name(kind);
  if (kind == WEFT_FACTORS_STORED) {
    weft_field stored = {0};
    WEFT_TRY(find_kept(geometry, kind, quantity, op->single, &stored.data));
    return weft_operator_add_hidden(op, hidden_names[quantity], stored, number);
  }
  int inputs[2] = {0};
  WEFT_TRY(derive_jacobian(op, kind, &inputs[0]));
  if (quantity == WEFT_KEPT_MEASURE)
    WEFT_TRY(weft_operator_add_hidden(op, "(weight)", (weft_field){.mode = WEFT_WEIGHT, .basis = geometry->basis},
                                      &inputs[1]));
  return weft_operator_add_step(op, hidden_names[quantity], code_of(geometry, quantity), inputs, number);
}

// An operator may have several sides, whose quantities are all stored.
static weft_status provide_from(weft_operator *op, weft_geometry *geometry, weft_quantity quantity, int *number) {
  if (!geometry->basis->side) return provide(op, quantity, number);
  weft_field stored = {.geometry = geometry};
  WEFT_TRY(find_kept(geometry, WEFT_FACTORS_STORED, quantity, op->single, &stored.data));
  op->factors = weft_factors_name(WEFT_FACTORS_STORED);
  for (*number = 0; *number < op->field_count; ++*number)
    if (op->fields[*number].data == stored.data) return WEFT_OK;
  return weft_operator_add_hidden(op, hidden_names[quantity], stored, number);
}

// Ties the operator to the geometry's points and elements, whichever way its quantities come.
static weft_status adopt(weft_operator *op, const char *name, weft_geometry *geometry) {
  const bool are_sides = op->geometry && op->geometry_basis->side && geometry->basis->side;
  WEFT_REQUIRE(!op->geometry || op->geometry == geometry || are_sides,
               "field '%s': the operator has fields from another geometry", name);
  if (!op->geometry) op->geometry = weft_retain(geometry), op->geometry_basis = geometry->basis;
  return WEFT_OK;
}

static weft_status check_field(weft_operator *op, const char *name, const weft_geometry *geometry) {
  WEFT_TRY(weft_operator_check_new_field(op, name));
  WEFT_REQUIRE(geometry != NULL, "the geometry of field '%s' is NULL", name);
  WEFT_REQUIRE(geometry->context == op->context, "field '%s' belongs to another context than its operator", name);
  return WEFT_OK;
}

static weft_status add_coordinates(weft_operator *op, const char *name, weft_geometry *geometry, weft_mode mode) {
  const weft_field field = {.mode = (int)mode,
                            .restriction = geometry->restriction,
                            .basis = geometry->basis,
                            .geometry = geometry,
                            .bound = true,
                            .vector = geometry->values};
  return weft_operator_add_field(op, name, field);
}

// Deriving it from terms beats sweeping the coordinates, and floats would lose digits in their differences.
static weft_status add_jacobian(weft_operator *op, const char *name, weft_geometry *geometry) {
  weft_factors kind = WEFT_FACTORS_STORED;
  if (!op->geometry || op->geometry == geometry) WEFT_TRY(find_derivable(geometry, &kind));
  if (kind == WEFT_FACTORS_STORED && !op->single) return add_coordinates(op, name, geometry, WEFT_GRADIENT);
  if (kind == WEFT_FACTORS_STORED) {
    weft_field stored = {.geometry = geometry};
    WEFT_TRY(find_kept(geometry, kind, WEFT_KEPT_JACOBIAN, true, &stored.data));
    return weft_operator_add_field(op, name, stored);
  }
  weft_field alias = {.mode = WEFT_MODE_ALIAS};
  WEFT_TRY(adopt(op, name, geometry));
  WEFT_TRY(derive_jacobian(op, kind, &alias.original));
  return weft_operator_add_field(op, name, alias);
}

weft_status weft_operator_add_input_geometry(weft_operator *op, const char *name, weft_geometry *geometry,
                                             weft_mode mode) {
  WEFT_TRY(check_field(op, name, geometry));
  if (mode == WEFT_VALUE || mode == WEFT_GRADIENT) {
    WEFT_REQUIRE(!geometry->from_jacobians,
                 "field '%s': a geometry made from Jacobians gives only weights, measures and normals; bind the "
                 "Jacobians to a field",
                 name);
    return mode == WEFT_VALUE ? add_coordinates(op, name, geometry, mode) : add_jacobian(op, name, geometry);
  }
  if (mode != WEFT_MEASURE && mode != WEFT_NORMAL)
    return weft_operator_add_input(op, name, NULL, geometry->basis, mode);
  WEFT_REQUIRE(mode != WEFT_NORMAL || geometry->basis->side ||
                   geometry->basis->dimension + 1 == geometry->space_dimension,
               "field '%s': cells of dimension %d in a space of dimension %d have no normal", name,
               geometry->basis->dimension, geometry->space_dimension);
  weft_field alias = {.mode = WEFT_MODE_ALIAS};
  WEFT_TRY(adopt(op, name, geometry));
  WEFT_TRY(provide_from(op, geometry, mode == WEFT_MEASURE ? WEFT_KEPT_MEASURE : WEFT_KEPT_NORMAL, &alias.original));
  return weft_operator_add_field(op, name, alias);
}

static weft_status add_physical(weft_operator *op, const char *name, weft_field field, weft_geometry *geometry) {
  WEFT_TRY(check_field(op, name, geometry));
  WEFT_TRY(weft_check_vector_field(name, &field));
  const int piola = weft_basis_piola(field.basis, field.mode);
  if (piola) {
    WEFT_TRY(weft_geometry_check_space(geometry, name, "field", field.restriction, field.basis));
    WEFT_TRY(adopt(op, name, geometry));
    WEFT_TRY(provide_from(op, geometry, (weft_quantity)piola, &field.map));
    field.physical_rows = weft_map_rows(piola, geometry->space_dimension);
  }
  return weft_operator_add_field(op, name, field);
}

weft_status weft_operator_add_input_physical(weft_operator *op, const char *name, weft_restriction *restriction,
                                             weft_basis *basis, weft_mode mode, weft_geometry *geometry) {
  return add_physical(op, name, (weft_field){.mode = (int)mode, .restriction = restriction, .basis = basis}, geometry);
}

weft_status weft_operator_add_output_physical(weft_operator *op, const char *name, weft_restriction *restriction,
                                              weft_basis *basis, weft_mode mode, weft_geometry *geometry) {
  return add_physical(
      op, name, (weft_field){.output = true, .mode = (int)mode, .restriction = restriction, .basis = basis}, geometry);
}
