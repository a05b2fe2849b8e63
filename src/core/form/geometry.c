#include "core/form/geometry.h"

#include "base/error.h"
#include "core/form/recipes.h"
#include "core/side.h"

#include <inttypes.h>
#include <string.h>

static void clear_geometry(void *handle) {
  weft_geometry *const geometry = handle;
  weft_release(geometry->positions);
  weft_release(geometry->measures);
  weft_geometry_clear_kept(geometry);
  weft_fit_tables_clear(&geometry->fit);
  (void)weft_free(geometry->context, &geometry->device_fit);
  if (!geometry->from_jacobians && !geometry->owner) (void)weft_free(geometry->context, &geometry->values);
  weft_release(geometry->owner);
  weft_release(geometry->restriction);
  weft_release(geometry->basis);
  weft_release(geometry->context);
}

static weft_status check_cells(const weft_basis *basis, int space_dimension) {
  WEFT_REQUIRE(basis->dimension <= space_dimension && space_dimension <= 3,
               "cells of dimension %d need from %d to 3 coordinates, not %d", basis->dimension, basis->dimension,
               space_dimension);
  return weft_check_mode(basis, WEFT_WEIGHT);
}

static weft_geometry *begin(weft_restriction *restriction, weft_basis *basis, int space_dimension) {
  weft_geometry *const created = weft_object_create(sizeof *created, clear_geometry);
  if (!created) return NULL;
  created->context = weft_retain(basis->context);
  created->restriction = weft_retain(restriction);
  created->basis = weft_retain(basis);
  created->space_dimension = space_dimension;
  return created;
}

weft_status weft_geometry_create_beside(weft_geometry *owner, weft_basis *basis, weft_geometry **geometry) {
  *geometry = begin(owner->restriction, basis, owner->space_dimension);
  if (!*geometry) return WEFT_ERROR_MEMORY;
  (*geometry)->owner = weft_retain(owner);
  (*geometry)->values = owner->values;
  (*geometry)->fixed = owner->fixed;
  return WEFT_OK;
}

static weft_status create(weft_restriction *restriction, weft_basis *basis, int space_dimension, bool from_jacobians,
                          weft_span values, weft_geometry **geometry) {
  weft_geometry *const created = begin(restriction, basis, space_dimension);
  if (!created) return WEFT_ERROR_MEMORY;
  created->from_jacobians = from_jacobians;
  weft_status status =
      from_jacobians ? WEFT_OK : weft_allocate(basis->context, WEFT_FLOAT64, restriction->length, &created->values);
  if (status == WEFT_OK) status = weft_geometry_update(created, values);
  if (status == WEFT_OK) *geometry = created;
  else weft_release(created);
  return status;
}

weft_status weft_geometry_create(weft_restriction *restriction, weft_basis *basis, weft_span coordinates,
                                 weft_geometry **geometry) {
  WEFT_REQUIRE_GIVEN(geometry);
  *geometry = NULL;
  WEFT_REQUIRE_GIVEN(restriction);
  WEFT_REQUIRE_GIVEN(basis);
  WEFT_REQUIRE(restriction->context == basis->context, "the restriction and the basis belong to different contexts");
  WEFT_REQUIRE(restriction->nodes == basis->nodes,
               "the coordinates' restriction has %d nodes an element, but their basis has %d", restriction->nodes,
               basis->nodes);
  WEFT_REQUIRE(!restriction->signs && !basis->piola,
               "coordinates take neither an oriented restriction nor a Piola map");
  WEFT_TRY(check_cells(basis, restriction->components));
  WEFT_TRY(weft_check_mode(basis, WEFT_GRADIENT));
  return create(restriction, basis, restriction->components, false, coordinates, geometry);
}

// For values at the points of `basis`: [element][component][point], or just [component].
static weft_status restrict_to_points(const weft_basis *basis, int64_t elements, int components, bool per_point,
                                      weft_restriction **restriction) {
  const int points = basis->pencils.points;
  WEFT_TRY(weft_check_elements(elements, points, components));
  if (!per_point)
    return weft_restriction_create_strided(basis->context, elements, points, components, 0, 1, 0, components,
                                           restriction);
  const int64_t size = (int64_t)points * components;
  return weft_restriction_create_strided(basis->context, elements, points, components, 1, points, size, elements * size,
                                         restriction);
}

weft_status weft_geometry_create_from_jacobians(weft_basis *basis, int64_t elements, int space_dimension,
                                                weft_span jacobians, weft_geometry **geometry) {
  WEFT_REQUIRE_GIVEN(geometry);
  *geometry = NULL;
  WEFT_REQUIRE_GIVEN(basis);
  WEFT_TRY(check_cells(basis, space_dimension));
  weft_restriction *restriction = NULL;
  WEFT_TRY(restrict_to_points(basis, elements, basis->dimension * space_dimension, true, &restriction));
  const weft_status status = create(restriction, basis, space_dimension, true, jacobians, geometry);
  weft_release(restriction);
  return status;
}

weft_status weft_geometry_update(weft_geometry *geometry, weft_span values) {
  WEFT_REQUIRE_GIVEN(geometry);
  const char *const role = geometry->from_jacobians ? "the array of Jacobians" : "the vector of coordinates";
  WEFT_TRY(weft_check_span(values, WEFT_FLOAT64, geometry->restriction->length, role));
  geometry->cells_known = false;
  if (geometry->from_jacobians) geometry->values = values;
  else WEFT_TRY(weft_copy(geometry->context, values, geometry->values));
  return weft_geometry_refresh_kept(geometry);
}

weft_status weft_geometry_set_option(weft_geometry *geometry, const char *key, const char *value) {
  WEFT_REQUIRE_GIVEN(geometry);
  WEFT_REQUIRE_GIVEN(key);
  WEFT_REQUIRE_GIVEN(value);
  if (strcmp(key, "fixed") == 0) {
    WEFT_REQUIRE(strcmp(value, "0") == 0 || strcmp(value, "1") == 0, "option fixed is 0 or 1, not '%s'", value);
    geometry->fixed = value[0] == '1';
    return WEFT_OK;
  }
  if (strcmp(key, "precision") == 0) return weft_parse_precision(value, &geometry->single);
  WEFT_REQUIRE(strcmp(key, "factors") == 0, "a geometry has no option '%s'; it has factors, fixed and precision", key);
  if (strcmp(value, "auto") == 0) geometry->factors = WEFT_FACTORS_AUTO;
  else if (strcmp(value, "stored") == 0) geometry->factors = WEFT_FACTORS_STORED;
  else if (strcmp(value, "recomputed") == 0) geometry->factors = WEFT_FACTORS_RECOMPUTED;
  else if (strcmp(value, "quadratic") == 0) geometry->factors = WEFT_FACTORS_QUADRATIC;
  else
    return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "option factors is auto, stored, recomputed or quadratic, not '%s'", value);
  return WEFT_OK;
}

weft_status weft_geometry_get_sizes(const weft_geometry *geometry, int64_t *elements, int *points, int *dimension,
                                    int *space_dimension) {
  WEFT_REQUIRE_GIVEN(geometry);
  if (elements) *elements = geometry->restriction->elements;
  if (space_dimension) *space_dimension = geometry->space_dimension;
  return weft_basis_get_sizes(geometry->basis, dimension, NULL, points);
}

weft_status weft_geometry_check_space(const weft_geometry *geometry, const char *owner, const char *what,
                                      const weft_restriction *restriction, const weft_basis *basis) {
  WEFT_REQUIRE(restriction->elements == geometry->restriction->elements,
               "%s: the %s has %" PRId64 " elements, but the geometry has %" PRId64, owner, what, restriction->elements,
               geometry->restriction->elements);
  WEFT_REQUIRE(basis->dimension == geometry->basis->dimension,
               "%s: the %s has dimension %d, but the geometry's cells have %d", owner, what, basis->dimension,
               geometry->basis->dimension);
  const int points = geometry->basis->pencils.points;
  WEFT_REQUIRE(basis->pencils.points == points, "%s: the %s has %d points an element, but the geometry has %d", owner,
               what, basis->pencils.points, points);
  WEFT_REQUIRE(weft_basis_has_rule(basis, geometry->basis),
               "%s: the %s and the geometry use different quadrature rules", owner, what);
  return WEFT_OK;
}

int weft_geometry_terms(const weft_geometry *geometry, weft_factors kind) {
  return (kind == WEFT_FACTORS_QUADRATIC ? geometry->basis->nodes : 1 << geometry->basis->dimension) - 1;
}

weft_status weft_geometry_allocate_cells(const weft_geometry *geometry, weft_factors kind, int width, int lanes,
                                         bool single, weft_point_data **cells) {
  const bool affine = kind == WEFT_FACTORS_AFFINE;
  const int count = affine ? 1 : weft_geometry_terms(geometry, kind);
  const weft_pencils pencils = weft_flat_pencils(count, count);
  return weft_point_data_allocate(geometry->context, &pencils, geometry->restriction->elements,
                                  affine ? width : geometry->space_dimension, lanes, single, cells);
}

const char *weft_factors_name(weft_factors kind) {
  return kind == WEFT_FACTORS_STORED ? "stored" : kind == WEFT_FACTORS_AFFINE ? "affine" : "recomputed";
}

static weft_status add_point_field(const weft_geometry *geometry, const weft_basis *basis, weft_operator *op,
                                   const char *name, weft_field field, int components, bool per_point) {
  WEFT_TRY(restrict_to_points(basis, geometry->restriction->elements, components, per_point, &field.restriction));
  const weft_status status = weft_operator_add_field(op, name, field);
  weft_release(field.restriction);
  return status;
}

weft_status weft_geometry_add_coefficient(const weft_geometry *geometry, const weft_basis *basis, weft_operator *op,
                                          int components, bool per_point) {
  return add_point_field(geometry, basis, op, "coefficient", (weft_field){0}, components, per_point);
}

weft_status weft_geometry_add_constant(const weft_geometry *geometry, weft_operator *op, weft_span values,
                                       int *number) {
  weft_field field = {.bound = true, .vector = values};
  WEFT_TRY(restrict_to_points(geometry->basis, geometry->restriction->elements, (int)values.length, false,
                              &field.restriction));
  const weft_status status = weft_operator_add_hidden(op, "(coefficient)", field, number);
  weft_release(field.restriction);
  return status;
}

weft_code weft_geometry_code(const weft_geometry *geometry, const weft_builtin *builtin, int width) {
  return weft_builtin_code(builtin, geometry->basis->dimension, geometry->space_dimension, width);
}

weft_status weft_geometry_begin_setup(weft_geometry *geometry, weft_basis *basis, const weft_code *code,
                                      weft_operator **setup) {
  WEFT_TRY(weft_operator_create_from_code(geometry->context, code, setup));
  if (geometry->from_jacobians)
    WEFT_TRY(weft_operator_add_input(*setup, "jacobian", geometry->restriction, NULL, WEFT_VALUE));
  else WEFT_TRY(weft_operator_add_input(*setup, "jacobian", geometry->restriction, basis, WEFT_GRADIENT));
  return code->builtin->inputs > 1 ? weft_operator_add_input(*setup, "weight", NULL, basis, WEFT_WEIGHT) : WEFT_OK;
}

static weft_status make_positions(weft_geometry *geometry, weft_operator **op) {
  WEFT_REQUIRE(!geometry->from_jacobians, "a geometry made from Jacobians has no positions");
  const weft_code identity = weft_builtin_identity();
  WEFT_TRY(weft_operator_create_from_code(geometry->context, &identity, op));
  WEFT_TRY(weft_operator_add_input(*op, "coordinates", geometry->restriction, geometry->basis, WEFT_VALUE));
  return add_point_field(geometry, geometry->basis, *op, "positions", (weft_field){.output = true},
                         geometry->space_dimension, true);
}

static weft_status make_measures(weft_geometry *geometry, weft_operator **op) {
  static const double one = 1;
  weft_recipe mass;
  WEFT_TRY(weft_recipe_find("mass", geometry->basis->dimension, geometry->space_dimension, 1, &mass));
  const weft_code code =
      weft_geometry_code(geometry, geometry->basis->side ? &weft_builtin_side_mass : mass.setup, mass.factors);
  WEFT_TRY(weft_geometry_begin_setup(geometry, geometry->basis, &code, op));
  WEFT_TRY(weft_geometry_add_coefficient(geometry, geometry->basis, *op, 1, false));
  WEFT_TRY(weft_operator_bind(*op, "coefficient", weft_host_span(&one, 1)));
  return add_point_field(geometry, geometry->basis, *op, "measures", (weft_field){.output = true}, 1, true);
}

static weft_status prepare_evaluation(weft_geometry *geometry, weft_operator **op,
                                      weft_status (*make)(weft_geometry *, weft_operator **), weft_span result,
                                      const char *role) {
  const weft_status status = *op ? WEFT_OK : make(geometry, op);
  if (status != WEFT_OK) {
    weft_release(*op);
    *op = NULL;
    return status;
  }
  int64_t length = 0;
  WEFT_TRY(weft_operator_get_sizes(*op, &length, NULL));
  return weft_check_span(result, WEFT_FLOAT64, length, role);
}

static weft_status evaluate_positions(weft_geometry *geometry, weft_span positions) {
  void *staged = NULL;
  WEFT_TRY(prepare_evaluation(geometry, &geometry->positions, make_positions, positions, "the array of positions"));
  WEFT_TRY(weft_stage(geometry->context, positions, WEFT_WRITES, &staged));
  WEFT_TRY(weft_operator_apply(geometry->positions, 0, geometry->values, weft_device_span(staged, positions.length)));
  return weft_geometry_level_positions(geometry, staged);
}

weft_status weft_geometry_evaluate(weft_geometry *geometry, weft_span positions, weft_span measures) {
  WEFT_REQUIRE_GIVEN(geometry);
  if (positions.data) {
    const int mark = weft_stage_begin(geometry->context);
    WEFT_TRY(weft_stage_end(geometry->context, mark, evaluate_positions(geometry, positions)));
  }
  if (!measures.data) return WEFT_OK;
  WEFT_TRY(prepare_evaluation(geometry, &geometry->measures, make_measures, measures, "the array of measures"));
  return weft_operator_apply(geometry->measures, 0, geometry->values, measures);
}
