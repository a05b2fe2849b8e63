// The one-call operators: a set-up that gives geometric factors, and an apply that uses them.
#include "core/form/form.h"

#include "base/error.h"
#include "core/form/pairing.h"
#include "core/form/recipes.h"
#include "core/form/stages.h"

#include <inttypes.h>
#include <string.h>

static void clear_form(void *handle) {
  weft_form *const form = handle;
  weft_release(form->setup);
  weft_release(form->factors);
  weft_derived_clear(form->geometry->context, &form->derived);
  weft_release(form->geometry);
}

static weft_status check_space(const weft_recipe *r, const weft_geometry *geometry, const char *what, int wanted,
                               weft_form_space s) {
  WEFT_REQUIRE(s.restriction && s.basis, "%s: the restriction or the basis of the %s is NULL", r->name, what);
  WEFT_TRY(weft_geometry_check_space(geometry, r->name, what, s.restriction, s.basis));
  WEFT_REQUIRE(r->is_pairing || !s.basis->piola, "%s takes no basis with a Piola map, which the %s has", r->name, what);
  WEFT_REQUIRE(wanted == WEFT_ANY_COUNT || s.restriction->components == wanted,
               "%s needs a %s of %d components, not %d", r->name, what, wanted, s.restriction->components);
  return WEFT_OK;
}

static const weft_coefficient *or_one(const weft_coefficient *coefficient) {
  static const double value = 1;
  static const weft_coefficient one = {{(void *)&value, 1, WEFT_FLOAT64, WEFT_MEMORY_HOST}, 1};
  return coefficient ? coefficient : &one;
}

static int64_t count_points(const weft_geometry *geometry) {
  return geometry->restriction->elements * geometry->basis->pencils.points;
}

static weft_status check_coefficient(int64_t points, const weft_coefficient *coefficient, bool *per_point) {
  const int64_t length = coefficient->values.length;
  const int64_t all = points * coefficient->components;
  *per_point = length != coefficient->components;
  WEFT_REQUIRE(!*per_point || length == all,
               "the coefficient has %" PRId64 " entries, but needs %d as a constant or %" PRId64 " at the points",
               length, coefficient->components, all);
  return weft_check_span(coefficient->values, WEFT_FLOAT64, length, "the coefficient");
}

// Leaves the form as it was after a failure. With `current` the factors start as the derived ones.
static weft_status make_stored(weft_form *form, bool current) {
  if (form->factors) return WEFT_OK;
  weft_geometry *const geometry = form->geometry;
  weft_point_data *factors = NULL;
  weft_operator *setup = NULL;
  WEFT_TRY(weft_point_data_allocate(geometry->context, &form->points->pencils, geometry->restriction->elements,
                                    form->recipe.factors, weft_form_lanes(form, WEFT_FACTORS_STORED), form->single,
                                    &factors));
  weft_status status = weft_geometry_begin_setup(geometry, geometry->basis, &form->setup_code, &setup);
  if (status == WEFT_OK)
    status =
        weft_geometry_add_coefficient(geometry, geometry->basis, setup, form->coefficient_components, form->per_point);
  if (status == WEFT_OK) status = weft_operator_add_output_data(setup, "factors", factors);
  if (status == WEFT_OK && current) status = weft_derived_store(form, factors);
  if (status == WEFT_OK) form->factors = factors, form->setup = setup;
  else weft_release(factors), weft_release(setup);
  return status;
}

// A pairing's mass has a second field on each side.
static weft_status add_spaces(const weft_form *form, weft_operator *op) {
  const weft_recipe *const r = &form->recipe;
  const weft_form_space trial = form->trial, test = form->test;
  WEFT_TRY(weft_operator_add_input(op, "trial", trial.restriction, trial.basis, r->trial.mode));
  WEFT_TRY(weft_operator_add_output(op, "test", test.restriction, test.basis, r->test.mode));
  if (!r->maps.mass) return WEFT_OK;
  op->role = WEFT_ROLE_TANGENT, op->uncoupled = true;
  WEFT_TRY(weft_operator_add_input(op, "trial value", trial.restriction, trial.basis, WEFT_VALUE));
  return weft_operator_add_output(op, "test value", test.restriction, test.basis, WEFT_VALUE);
}

static weft_status build(weft_form *form, weft_derived *derived, weft_operator **op) {
  weft_field factors = {0};
  WEFT_TRY(weft_form_choose(form, &derived->kind));
  if (derived->kind == WEFT_FACTORS_STORED) {
    WEFT_TRY(make_stored(form, false));
    WEFT_TRY(weft_operator_create_from_code(form->geometry->context, &form->apply_code, op));
    (*op)->single = form->single;
    factors.data = form->factors;
  } else {
    WEFT_TRY(weft_derived_allocate(form, derived));
    WEFT_TRY(weft_derived_begin_apply(form, derived, op, &factors));
  }
  (*op)->factors = weft_factors_name(derived->kind);
  (*op)->componentwise = form->componentwise;
  (*op)->symmetric = form->recipe.symmetric;
  WEFT_TRY(add_spaces(form, *op));
  return weft_operator_add_field(*op, "factors", factors);
}

// Users and sums hold the operator's address, so it takes the contents of another.
static void exchange(weft_operator *op, weft_operator *other) {
  const weft_operator was = *op;
  const weft_object object = other->object;
  *op = *other, op->object = was.object, op->form = was.form, op->watchers = was.watchers;
  op->source = was.source, op->rough_diagonal = was.rough_diagonal;
  *other = was, other->object = object, other->form = NULL, other->watchers = NULL, other->source = NULL;
}

// Gives the operator the fields and steps that suit the cells as they now are, or leaves it as it was.
static weft_status rebuild(weft_operator *op) {
  weft_form *const form = op->form;
  weft_derived derived = {0};
  weft_operator *built = NULL;
  const weft_status status = build(form, &derived, &built);
  if (status == WEFT_OK) {
    const weft_derived former = form->derived;
    form->derived = derived, derived = former;
    exchange(op, built);
  }
  weft_release(built);
  weft_derived_clear(op->context, &derived);
  return status;
}

static weft_status start(weft_form *form, weft_operator **op) {
  const weft_recipe *const r = &form->recipe;
  const int components = form->componentwise ? 1 : r->test.components;
  const int rows = weft_basis_rows(form->test.basis, (int)r->test.mode) +
                   (r->maps.mass ? weft_basis_rows(form->test.basis, WEFT_VALUE) : 0);
  form->setup_code = weft_geometry_code(form->geometry, r->setup, r->factors);
  form->apply_code = weft_geometry_code(form->geometry, r->apply, components * rows);
  form->setup_code.maps = form->apply_code.maps = r->maps;
  form->points = form->trial.basis->pencils.tensor  ? form->trial.basis
                 : form->test.basis->pencils.tensor ? form->test.basis
                                                    : form->geometry->basis;
  return build(form, &form->derived, op);
}

static weft_status check_spaces(const weft_recipe *r, const weft_geometry *geometry, weft_form_space trial,
                                weft_form_space test) {
  WEFT_TRY(check_space(r, geometry, "trial space", r->trial.components, trial));
  WEFT_TRY(check_space(r, geometry, "test space", r->test.components, test));
  // Diagonals and the solver take such a form for square.
  const bool on_one_space = r->trial.components == WEFT_ANY_COUNT || r->symmetric;
  WEFT_REQUIRE(!on_one_space || (trial.restriction == test.restriction && trial.basis == test.basis),
               "%s needs the same restriction and basis for its trial and test spaces", r->name);
  return WEFT_OK;
}

static weft_status find_recipe(const char *name, const weft_geometry *geometry, weft_form_space trial,
                               weft_form_space test, int components, weft_recipe *recipe) {
  const int dimension = geometry->basis->dimension, space = geometry->space_dimension;
  if (!weft_is_pairing(name, trial, test)) return weft_recipe_find(name, dimension, space, components, recipe);
  WEFT_TRY(weft_pairing_recipe(name, geometry, trial, test, components, recipe));
  return weft_recipe_check(recipe, dimension, space, components);
}

weft_status weft_form_finish(weft_form *form, weft_status status, weft_operator *created,
                             const weft_coefficient *coefficient, weft_operator **op) {
  if (created) created->form = form;
  else weft_release(form);
  if (status == WEFT_OK) status = weft_operator_update(created, coefficient);
  if (status == WEFT_OK) *op = created;
  else weft_release(created);
  return status;
}

static weft_status create(const char *name, weft_geometry *geometry, weft_form_space trial, weft_form_space test,
                          const weft_coefficient *coefficient, weft_operator **op) {
  WEFT_REQUIRE(op != NULL, "%s: the place for the operator is NULL", name);
  *op = NULL;
  WEFT_REQUIRE(geometry != NULL, "%s: the geometry is NULL", name);
  WEFT_REQUIRE(!geometry->basis->side, "%s: the geometry is a side's, for weft_operator_create_face_form", name);
  coefficient = or_one(coefficient);
  weft_recipe recipe;
  bool per_point = false;
  WEFT_TRY(find_recipe(name, geometry, trial, test, coefficient->components, &recipe));
  WEFT_TRY(check_spaces(&recipe, geometry, trial, test));
  WEFT_TRY(check_coefficient(count_points(geometry), coefficient, &per_point));
  weft_form *const form = weft_object_create(sizeof *form, clear_form);
  if (!form) return WEFT_ERROR_MEMORY;
  *form = (weft_form){.object = form->object,
                      .recipe = recipe,
                      .geometry = weft_retain(geometry),
                      .option = geometry->factors,
                      .single = geometry->single,
                      .trial = trial,
                      .test = test,
                      .componentwise = recipe.trial.components == WEFT_ANY_COUNT,
                      .coefficient_components = coefficient->components,
                      .per_point = per_point};
  weft_operator *created = NULL;
  const weft_status status = start(form, &created);
  return weft_form_finish(form, status, created, coefficient, op);
}

static weft_status update(weft_operator *op, weft_span coefficient) {
  weft_form *const form = op->form;
  bool allowed = false;
  weft_operator_tell_watchers(op);
  WEFT_TRY(weft_form_allows(form, form->derived.kind, &allowed));
  if (!allowed) WEFT_TRY(rebuild(op));
  if (form->derived.kind != WEFT_FACTORS_STORED) WEFT_TRY(weft_derived_update(form, coefficient));
  if (!form->setup) return WEFT_OK;
  if (form->neighbour) WEFT_TRY(weft_operator_bind(form->setup, "neighbour", form->neighbour->values));
  WEFT_TRY(weft_operator_bind(form->setup, "coefficient", coefficient));
  return weft_operator_apply(form->setup, 0, form->geometry->values, (weft_span){0});
}

static weft_status check_update(weft_operator *op, const weft_coefficient *coefficient, bool *per_point) {
  int64_t points = 0;
  for (int t = 0; t < weft_term_count(op); t++) {
    const weft_form *const form = weft_term(op, t)->form, *const first = weft_term(op, 0)->form;
    WEFT_REQUIRE(form != NULL, "only a one-call operator, or a sum of them, can be updated");
    WEFT_REQUIRE(strcmp(form->recipe.name, first->recipe.name) == 0,
                 "a sum of %s and %s has no one coefficient: update its terms", first->recipe.name, form->recipe.name);
    WEFT_REQUIRE(coefficient->components == form->coefficient_components,
                 "the coefficient has %d components, but the operator was created with %d", coefficient->components,
                 form->coefficient_components);
    points += count_points(form->geometry);
  }
  WEFT_TRY(check_coefficient(points, coefficient, per_point));
  for (int t = 0; t < weft_term_count(op); t++) {
    const weft_form *const form = weft_term(op, t)->form;
    // At a single point the two kinds are the same.
    WEFT_REQUIRE(*per_point == form->per_point || count_points(form->geometry) == 1,
                 "the operator was created with a %s coefficient, and needs one again",
                 form->per_point ? "per-point" : "constant");
  }
  return WEFT_OK;
}

weft_status weft_operator_update(weft_operator *op, const weft_coefficient *coefficient) {
  WEFT_REQUIRE_GIVEN(op);
  coefficient = or_one(coefficient);
  bool per_point = false;
  WEFT_TRY(check_update(op, coefficient, &per_point));
  weft_span share = coefficient->values;
  for (int t = 0; t < weft_term_count(op); t++) {
    weft_operator *const term = weft_term(op, t);
    if (per_point) share.length = count_points(term->form->geometry) * coefficient->components;
    WEFT_TRY(update(term, share));
    term->form->was_updated = true;
    if (per_point && share.length > 0) share.data = (double *)share.data + share.length;
  }
  return WEFT_OK;
}

weft_status weft_operator_get_factors(weft_operator *op, weft_point_data **factors) {
  WEFT_REQUIRE_GIVEN(op);
  WEFT_REQUIRE_GIVEN(factors);
  WEFT_REQUIRE(op->form != NULL, "only a one-call operator has factors");
  WEFT_TRY(make_stored(op->form, true));
  *factors = op->form->factors;
  return WEFT_OK;
}

weft_status weft_operator_create_form(weft_geometry *geometry, const char *name, weft_restriction *trial,
                                      weft_basis *trial_basis, weft_restriction *test, weft_basis *test_basis,
                                      const weft_coefficient *coefficient, weft_operator **op) {
  if (op) *op = NULL;
  WEFT_REQUIRE_GIVEN(name);
  return create(name, geometry, (weft_form_space){trial, trial_basis}, (weft_form_space){test, test_basis}, coefficient,
                op);
}

weft_status weft_operator_create_mass(weft_geometry *geometry, weft_restriction *restriction, weft_basis *basis,
                                      const weft_coefficient *c, weft_operator **op) {
  return weft_operator_create_form(geometry, "mass", restriction, basis, restriction, basis, c, op);
}

weft_status weft_operator_create_diffusion(weft_geometry *geometry, weft_restriction *restriction, weft_basis *basis,
                                           const weft_coefficient *k, weft_operator **op) {
  return weft_operator_create_form(geometry, "diffusion", restriction, basis, restriction, basis, k, op);
}

weft_status weft_operator_create_convection(weft_geometry *geometry, weft_restriction *restriction, weft_basis *basis,
                                            const weft_coefficient *b, weft_operator **op) {
  return weft_operator_create_form(geometry, "convection", restriction, basis, restriction, basis, b, op);
}

weft_status weft_operator_create_elasticity(weft_geometry *geometry, weft_restriction *restriction, weft_basis *basis,
                                            const weft_coefficient *lame, weft_operator **op) {
  return weft_operator_create_form(geometry, "elasticity", restriction, basis, restriction, basis, lame, op);
}

weft_status weft_operator_create_gradient(weft_geometry *geometry, weft_restriction *trial, weft_basis *trial_basis,
                                          weft_restriction *test, weft_basis *test_basis, const weft_coefficient *c,
                                          weft_operator **op) {
  return weft_operator_create_form(geometry, "gradient", trial, trial_basis, test, test_basis, c, op);
}

weft_status weft_operator_create_divergence(weft_geometry *geometry, weft_restriction *trial, weft_basis *trial_basis,
                                            weft_restriction *test, weft_basis *test_basis, const weft_coefficient *c,
                                            weft_operator **op) {
  return weft_operator_create_form(geometry, "divergence", trial, trial_basis, test, test_basis, c, op);
}
