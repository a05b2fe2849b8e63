// The one-call operators on faces. Their functions take the rows of both sides together, and their factors are stored.
#include "base/error.h"
#include "core/form/form.h"
#include "core/side.h"

#define WEFT_ROLLED // the compiled copies have their sizes at run time
#include "kernels/forms/mass.h"
#include "kernels/forms/penalty.h"
#include "kernels/forms/upwind.h"

#include <string.h>

#define BUILTIN(function, path, count)                                                                                 \
  static const weft_builtin function = {                                                                               \
      .name = #function, .file = "kernels/forms/" path ".h", .compiled = weft_##function, .inputs = (count)}
BUILTIN(penalty_setup, "penalty", 4);
BUILTIN(boundary_penalty_setup, "penalty", 3);
BUILTIN(penalty_apply, "penalty", 2);
BUILTIN(upwind_setup, "upwind", 3);
BUILTIN(upwind_flux, "upwind", 2);
BUILTIN(upwind_jump, "upwind", 2);
BUILTIN(mass_apply, "mass", 2);

typedef struct {
  const char *name;
  const weft_builtin *setup[2], *apply; // the set-ups are for one side and for two
  enum { SCALAR, VELOCITY, PENALTY } coefficient;
  bool symmetric;
  bool given; // x holds values at the points
} face_recipe;

static const face_recipe recipes[] = {
    {"penalty", {&boundary_penalty_setup, &penalty_setup}, &penalty_apply, PENALTY, .symmetric = true},
    {"advection", {&upwind_setup, &upwind_setup}, &upwind_flux, VELOCITY, .symmetric = false},
    {"convection", {&upwind_setup, &upwind_setup}, &upwind_jump, VELOCITY, .symmetric = false},
    {"mass", {&weft_builtin_side_mass}, &mass_apply, SCALAR, .symmetric = true},
    {"dirichlet", {&boundary_penalty_setup}, &penalty_apply, PENALTY, .given = true},
    {"inflow", {&upwind_setup}, &upwind_jump, VELOCITY, .given = true},
    {"load", {&weft_builtin_side_mass}, &mass_apply, SCALAR, .given = true},
};

typedef struct {
  const face_recipe *recipe;
  int sides;
  weft_side side[2];
} face_term;

static bool has_gradients(const face_term *term) { return term->recipe->coefficient == PENALTY; }

static weft_status find_recipe(const char *name, face_term *term) {
  for (term->recipe = recipes; term->recipe < recipes + sizeof recipes / sizeof *recipes; term->recipe++) {
    if (strcmp(term->recipe->name, name) != 0) continue;
    WEFT_REQUIRE(term->recipe->setup[term->sides - 1], "the form '%s' is for the boundary, and takes no second side",
                 name);
    return WEFT_OK;
  }
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT,
                   "there is no form '%s' on faces; they have penalty, advection, convection, mass, dirichlet, inflow "
                   "and load",
                   name);
}

static weft_status check_side(const face_term *term, const weft_side *side) {
  const char *const name = term->recipe->name, *const what = side == term->side ? "first side" : "second side";
  const weft_side *const first = term->side;
  WEFT_REQUIRE(side->restriction && side->basis && side->geometry,
               "%s: the restriction, the basis or the geometry of the %s is NULL", name, what);
  WEFT_REQUIRE(side->basis->side && side->geometry->basis->side,
               "%s: the %s or its geometry has the basis of a cell, not of a side", name, what);
  WEFT_REQUIRE(side->restriction->nodes == side->basis->nodes,
               "%s: the restriction of the %s has %d nodes an element, but its basis has %d", name, what,
               side->restriction->nodes, side->basis->nodes);
  WEFT_REQUIRE(side->geometry->space_dimension == first->geometry->space_dimension,
               "%s: the sides lie in spaces of different dimensions", name);
  WEFT_TRY(weft_geometry_check_space(side->geometry, name, what, side->restriction, side->basis));
  WEFT_TRY(weft_geometry_check_space(first->geometry, name, what, side->restriction, side->basis));
  WEFT_REQUIRE(side->restriction->components == first->restriction->components &&
                   side->restriction->length == first->restriction->length,
               "%s: the sides differ in their components, or in their vectors' lengths", name);
  return WEFT_OK;
}

static weft_status check_components(const face_term *term, int components) {
  const int space = term->side->geometry->space_dimension;
  const int scalars = 1 + term->sides, matrices = 1 + term->sides * space * space;
  if (term->recipe->coefficient == PENALTY)
    WEFT_REQUIRE(components == scalars || components == matrices,
                 "%s needs a coefficient of %d or %d components, not %d", term->recipe->name, scalars, matrices,
                 components);
  const int wanted = term->recipe->coefficient == VELOCITY ? space : 1;
  WEFT_REQUIRE(term->recipe->coefficient == PENALTY || components == wanted,
               "%s needs a coefficient of %d components, not %d", term->recipe->name, wanted, components);
  return WEFT_OK;
}

static const weft_pencils *pencils_of(const face_term *term) {
  for (const weft_side *side = term->side; side < term->side + term->sides; side++) {
    if (side->basis->pencils.tensor) return &side->basis->pencils;
    if (side->geometry->basis->pencils.tensor) return &side->geometry->basis->pencils;
  }
  return &term->side->basis->pencils;
}

static weft_status create_setup(const face_term *term, weft_form *form) {
  weft_geometry *const geometry = form->geometry;
  const int factors = 1 + (has_gradients(term) ? term->sides * geometry->basis->dimension : 0);
  const weft_code code = weft_geometry_code(geometry, term->recipe->setup[term->sides - 1], factors);
  WEFT_TRY(weft_point_data_allocate(geometry->context, pencils_of(term), geometry->restriction->elements, factors, 0,
                                    geometry->single, &form->factors));
  WEFT_TRY(weft_geometry_begin_setup(geometry, geometry->basis, &code, &form->setup));
  WEFT_TRY(weft_geometry_add_coefficient(geometry, geometry->basis, form->setup, form->coefficient_components,
                                         form->per_point));
  if (code.builtin == &penalty_setup) {
    const weft_geometry *const other = form->neighbour = weft_retain(term->side[1].geometry);
    WEFT_TRY(weft_operator_add_input(form->setup, "neighbour", other->restriction,
                                     other->from_jacobians ? NULL : other->basis,
                                     other->from_jacobians ? WEFT_VALUE : WEFT_GRADIENT));
  }
  return weft_operator_add_output_data(form->setup, "factors", form->factors);
}

static weft_status add_given_values(const weft_side *side, weft_operator *op) {
  const weft_restriction *const r = side->restriction;
  const int points = side->basis->pencils.points;
  const int64_t size = (int64_t)points * r->components;
  weft_restriction *layout = NULL;
  WEFT_TRY(weft_restriction_create_strided(op->context, r->elements, points, r->components, 1, points, size,
                                           r->elements * size, &layout));
  const weft_status status = weft_operator_add_input(op, "given", layout, NULL, WEFT_VALUE);
  weft_release(layout);
  return status;
}

static weft_status add_side(const face_term *term, const weft_side *side, bool second, weft_operator *op) {
  static const char *const names[2][4] = {{"u", "grad u", "v", "grad v"}, {"u+", "grad u+", "v+", "grad v+"}};
  if (term->recipe->given) WEFT_TRY(add_given_values(side, op));
  for (int gradient = 0; gradient <= has_gradients(term); gradient++) {
    const weft_mode mode = gradient ? WEFT_GRADIENT : WEFT_VALUE;
    if (!term->recipe->given)
      WEFT_TRY(weft_operator_add_input(op, names[second][gradient], side->restriction, side->basis, mode));
    WEFT_TRY(weft_operator_add_output(op, names[second][2 + gradient], side->restriction, side->basis, mode));
  }
  return WEFT_OK;
}

static weft_status add_narrow_side(const face_term *term, const weft_side *side, bool second, weft_operator *op) {
  weft_side narrow;
  weft_status status = weft_side_narrow(side, &narrow);
  if (status == WEFT_OK) status = add_side(term, &narrow, second, op);
  weft_release(narrow.restriction);
  weft_release(narrow.basis);
  return status;
}

static weft_status create_apply(const face_term *term, const weft_form *form, weft_operator **op) {
  const int rows = term->sides * (1 + (has_gradients(term) ? form->geometry->basis->dimension : 0));
  const weft_code code = weft_geometry_code(form->geometry, term->recipe->apply, rows);
  WEFT_TRY(weft_operator_create_from_code(form->geometry->context, &code, op));
  (*op)->role = WEFT_ROLE_TANGENT;
  (*op)->single = form->geometry->single;
  (*op)->componentwise = true;
  (*op)->symmetric = term->recipe->symmetric;
  (*op)->factors = weft_factors_name(WEFT_FACTORS_STORED);
  for (int s = 0; s < term->sides; s++)
    WEFT_TRY((has_gradients(term) ? add_side : add_narrow_side)(term, &term->side[s], s > 0, *op));
  return weft_operator_add_input_data(*op, "factors", form->factors);
}

static void clear_form(void *handle) {
  weft_form *const form = handle;
  weft_release(form->setup);
  weft_release(form->factors);
  weft_release(form->neighbour);
  weft_release(form->geometry);
}

weft_status weft_operator_create_face_form(const char *name, const weft_side *first, const weft_side *second,
                                           const weft_coefficient *coefficient, weft_operator **op) {
  WEFT_REQUIRE_GIVEN(op);
  *op = NULL;
  WEFT_REQUIRE_GIVEN(name);
  WEFT_REQUIRE_GIVEN(first);
  face_term term = {.sides = second ? 2 : 1, .side = {*first, second ? *second : *first}};
  const int components = coefficient ? coefficient->components : 1;
  WEFT_TRY(find_recipe(name, &term));
  for (int s = 0; s < term.sides; s++) WEFT_TRY(check_side(&term, &term.side[s]));
  WEFT_TRY(check_components(&term, components));
  weft_form *const form = weft_object_create(sizeof *form, clear_form);
  if (!form) return WEFT_ERROR_MEMORY;
  form->recipe.name = term.recipe->name;
  form->geometry = weft_retain(first->geometry);
  form->derived.kind = WEFT_FACTORS_STORED;
  form->coefficient_components = components;
  form->per_point = coefficient && coefficient->values.length != components;
  weft_operator *created = NULL;
  weft_status status = create_setup(&term, form);
  if (status == WEFT_OK) status = create_apply(&term, form, &created);
  return weft_form_finish(form, status, created, coefficient, op);
}
