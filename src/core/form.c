// The one-call operators: a set-up that gives geometric factors, and an apply that uses them.
#include "core/form.h"

#include "base/error.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

// How many components something has, in a space of dimension s.
typedef enum { ANY_COUNT, SCALAR, PAIR, VECTOR, SCALAR_OR_MATRIX } count_rule;

typedef struct {
  const char *name, *setup, *apply;
  weft_mode trial_mode, test_mode;
  count_rule trial, test, coefficient;
  bool symmetric; // unless the coefficient is a matrix
} recipe;

typedef struct {
  weft_restriction *restriction;
  weft_basis *basis;
} space;

void weft_form_destroy(weft_form *form) {
  if (!form) return;
  void *const handles[] = {form->setup, form->factors, form->terms_setup, form->terms, form->coefficient, form->points};
  for (size_t h = 0; h < sizeof handles / sizeof *handles; h++) weft_release(handles[h]);
  (void)weft_free(form->geometry->context, &form->constant);
  weft_release(form->geometry);
  free(form);
}

static weft_status check_count(const recipe *r, const char *what, count_rule rule, int count, int space_dimension) {
  const int wanted = rule == PAIR     ? 2
                     : rule == VECTOR ? space_dimension
                                      : 1,
            matrix = space_dimension * space_dimension;
  if (rule == SCALAR_OR_MATRIX)
    WEFT_REQUIRE(count == 1 || count == matrix, "%s needs a %s of 1 or %d components, not %d", r->name, what, matrix,
                 count);
  else
    WEFT_REQUIRE(rule == ANY_COUNT || count == wanted, "%s needs a %s of %d components, not %d", r->name, what, wanted,
                 count);
  return WEFT_OK;
}

static weft_status check_space(const recipe *r, const weft_geometry *geometry, const char *what, count_rule rule,
                               space s) {
  WEFT_REQUIRE(s.restriction && s.basis, "%s: the restriction or the basis of the %s is NULL", r->name, what);
  WEFT_REQUIRE(s.restriction->elements == geometry->restriction->elements,
               "%s: the %s has %" PRId64 " elements, but the geometry has %" PRId64, r->name, what,
               s.restriction->elements, geometry->restriction->elements);
  WEFT_REQUIRE(s.basis->dimension == geometry->basis->dimension,
               "%s: the %s has dimension %d, but the geometry's cells have %d", r->name, what, s.basis->dimension,
               geometry->basis->dimension);
  const int points = geometry->basis->pencils.points;
  WEFT_REQUIRE(s.basis->pencils.points == points, "%s: the %s has %d points an element, but the geometry has %d",
               r->name, what, s.basis->pencils.points, points);
  // Two rules of one size have the same points only if they have the same weights, up to the reference cell's volume.
  for (int q = 0; q < points && s.basis->weights; q++) {
    const double own = weft_basis_weight(s.basis, q) * weft_basis_weight(geometry->basis, 0);
    const double other = weft_basis_weight(geometry->basis, q) * weft_basis_weight(s.basis, 0);
    WEFT_REQUIRE(fabs(own - other) <= 1e-6 * fabs(other), "%s: the %s and the geometry use different quadrature rules",
                 r->name, what);
  }
  return check_count(r, what, rule, s.restriction->components, geometry->space_dimension);
}

static const weft_coefficient *or_one(const weft_coefficient *coefficient) {
  static const double value = 1;
  static const weft_coefficient one = {{(void *)&value, 1, WEFT_FLOAT64, WEFT_MEMORY_HOST}, 1};
  return coefficient ? coefficient : &one;
}

static weft_status check_coefficient(const weft_geometry *geometry, const weft_coefficient *coefficient,
                                     bool *per_point) {
  const int64_t length = coefficient->values.length;
  const int64_t all = geometry->restriction->elements * geometry->basis->pencils.points * coefficient->components;
  *per_point = length != coefficient->components;
  WEFT_REQUIRE(!*per_point || length == all,
               "the coefficient has %" PRId64 " entries, but needs %d as a constant or %" PRId64 " at the points",
               length, coefficient->components, all);
  return weft_check_span(coefficient->values, WEFT_FLOAT64, length, "the coefficient");
}

static bool recomputes(const weft_form *form) {
  const weft_geometry *const geometry = form->geometry;
  if (geometry->factors == WEFT_FACTORS_STORED) return false;
  if (weft_form_can_recompute(form)) return geometry->factors == WEFT_FACTORS_RECOMPUTED;
  if (geometry->factors == WEFT_FACTORS_RECOMPUTED)
    weft_device_log(geometry->context->device, WEFT_LOG_INFO,
                    "storing the factors: only multilinear tensor cells can recompute them");
  return false;
}

static weft_status make_stored(weft_form *form) {
  weft_geometry *const geometry = form->geometry;
  WEFT_TRY(weft_point_data_create(form->points, geometry->restriction->elements, form->factor_count, &form->factors));
  WEFT_TRY(weft_geometry_begin_setup(geometry, &form->setup_code, form->coefficient_components, form->per_point,
                                     &form->setup));
  return weft_operator_add_output_data(form->setup, "factors", form->factors);
}

static weft_status add_fields(const recipe *r, weft_form *form, space trial, space test, weft_operator *op) {
  const bool recomputed = op->early_steps > 0;
  if (!recomputed) WEFT_TRY(make_stored(form));
  const int widths[] = {0, 1, form->coefficient_components};
  WEFT_TRY(weft_operator_add_input(op, "trial", trial.restriction, trial.basis, r->trial_mode));
  const weft_field computed = {.step = op->early_steps,
                               .mode = WEFT_MODE_COMPUTED,
                               .computed_width =
                                   recomputed ? weft_builtin_output_width(&op->early[op->early_steps - 1], widths) : 0};
  WEFT_TRY(recomputed ? weft_operator_add_field(op, "factors", computed)
                      : weft_operator_add_input_data(op, "factors", form->factors));
  op->componentwise = r->trial == ANY_COUNT;
  op->symmetric = r->symmetric && (r->coefficient != SCALAR_OR_MATRIX || form->coefficient_components == 1);
  return weft_operator_add_output(op, "test", test.restriction, test.basis, r->test_mode);
}

static weft_status build(const recipe *r, weft_form *form, space trial, space test, weft_operator **op) {
  const int dimension = form->geometry->basis->dimension, space_dimension = form->geometry->space_dimension;
  weft_code apply;
  WEFT_TRY(weft_builtin_find(r->setup, dimension, space_dimension, &form->setup_code));
  WEFT_TRY(weft_builtin_find(r->apply, dimension, space_dimension, &apply));
  const int widths[] = {dimension * space_dimension, 1, form->coefficient_components};
  form->factor_count = weft_builtin_output_width(&form->setup_code, widths);
  form->points = weft_retain(trial.basis->pencils.tensor  ? trial.basis
                             : test.basis->pencils.tensor ? test.basis
                                                          : form->geometry->basis);
  WEFT_TRY(recomputes(form) ? weft_form_create_recomputed(form, r->apply, op)
                            : weft_operator_create_from_code(form->geometry->context, &apply, op));
  return add_fields(r, form, trial, test, *op);
}

static weft_status create(const recipe *r, weft_geometry *geometry, space trial, space test,
                          const weft_coefficient *coefficient, weft_operator **op) {
  WEFT_REQUIRE(op != NULL, "%s: the place for the operator is NULL", r->name);
  *op = NULL;
  WEFT_REQUIRE(geometry != NULL, "%s: the geometry is NULL", r->name);
  coefficient = or_one(coefficient);
  bool per_point = false;
  WEFT_TRY(check_space(r, geometry, "trial space", r->trial, trial));
  WEFT_TRY(check_space(r, geometry, "test space", r->test, test));
  WEFT_TRY(check_count(r, "coefficient", r->coefficient, coefficient->components, geometry->space_dimension));
  WEFT_TRY(check_coefficient(geometry, coefficient, &per_point));
  weft_form *form = NULL;
  WEFT_TRY(WEFT_NEW(form, 1));
  *form = (weft_form){
      .geometry = weft_retain(geometry), .coefficient_components = coefficient->components, .per_point = per_point};
  weft_operator *created = NULL;
  weft_status status = build(r, form, trial, test, &created);
  if (created) created->form = form;
  else weft_form_destroy(form);
  if (status == WEFT_OK) status = weft_operator_update(created, coefficient);
  if (status == WEFT_OK) *op = created;
  else weft_release(created);
  return status;
}

static weft_status run_setup(weft_form *form, weft_span coefficient) {
  WEFT_TRY(weft_operator_bind(form->setup, "coefficient", coefficient));
  return weft_operator_apply(form->setup, 0, form->geometry->values, (weft_span){0});
}

weft_status weft_operator_update(weft_operator *op, const weft_coefficient *coefficient) {
  WEFT_REQUIRE_GIVEN(op);
  WEFT_REQUIRE(op->form != NULL, "only a one-call operator can be updated");
  weft_form *const form = op->form;
  coefficient = or_one(coefficient);
  WEFT_REQUIRE(coefficient->components == form->coefficient_components,
               "the coefficient has %d components, but the operator was created with %d", coefficient->components,
               form->coefficient_components);
  bool per_point = false;
  WEFT_TRY(check_coefficient(form->geometry, coefficient, &per_point));
  WEFT_REQUIRE(per_point == form->per_point, "the operator was created with a %s coefficient, and needs one again",
               form->per_point ? "per-point" : "constant");
  return form->setup ? run_setup(form, coefficient->values) : weft_form_update_recomputed(form, coefficient->values);
}

weft_status weft_operator_get_data(weft_operator *op, weft_point_data **data) {
  WEFT_REQUIRE_GIVEN(op);
  WEFT_REQUIRE_GIVEN(data);
  WEFT_REQUIRE(op->form != NULL, "only a one-call operator has factors");
  WEFT_REQUIRE(op->form->factors != NULL,
               "the operator recomputes its factors; set the geometry's option factors to stored");
  *data = op->form->factors;
  return WEFT_OK;
}

weft_status weft_operator_create_mass(weft_geometry *geometry, weft_restriction *restriction, weft_basis *basis,
                                      const weft_coefficient *c, weft_operator **op) {
  static const recipe mass = {"mass",    "mass_setup", "mass_apply", WEFT_VALUE, WEFT_VALUE,
                              ANY_COUNT, ANY_COUNT,    SCALAR,       true};
  return create(&mass, geometry, (space){restriction, basis}, (space){restriction, basis}, c, op);
}

weft_status weft_operator_create_diffusion(weft_geometry *geometry, weft_restriction *restriction, weft_basis *basis,
                                           const weft_coefficient *k, weft_operator **op) {
  static const recipe diffusion = {"diffusion", "diffusion_setup", "diffusion_apply", WEFT_GRADIENT, WEFT_GRADIENT,
                                   ANY_COUNT,   ANY_COUNT,         SCALAR_OR_MATRIX,  true};
  return create(&diffusion, geometry, (space){restriction, basis}, (space){restriction, basis}, k, op);
}

weft_status weft_operator_create_convection(weft_geometry *geometry, weft_restriction *restriction, weft_basis *basis,
                                            const weft_coefficient *b, weft_operator **op) {
  static const recipe convection = {"convection", "convection_setup", "convection_apply", WEFT_GRADIENT,
                                    WEFT_VALUE,   ANY_COUNT,          ANY_COUNT,          VECTOR,
                                    false};
  return create(&convection, geometry, (space){restriction, basis}, (space){restriction, basis}, b, op);
}

weft_status weft_operator_create_elasticity(weft_geometry *geometry, weft_restriction *restriction, weft_basis *basis,
                                            const weft_coefficient *lame, weft_operator **op) {
  static const recipe elasticity = {
      "elasticity", "elasticity_setup", "elasticity_apply", WEFT_GRADIENT, WEFT_GRADIENT, VECTOR, VECTOR, PAIR, true};
  return create(&elasticity, geometry, (space){restriction, basis}, (space){restriction, basis}, lame, op);
}

weft_status weft_operator_create_gradient(weft_geometry *geometry, weft_restriction *trial, weft_basis *trial_basis,
                                          weft_restriction *test, weft_basis *test_basis, const weft_coefficient *c,
                                          weft_operator **op) {
  static const recipe gradient = {"gradient", "gradient_setup", "gradient_apply", WEFT_GRADIENT, WEFT_VALUE,
                                  SCALAR,     VECTOR,           SCALAR,           false};
  return create(&gradient, geometry, (space){trial, trial_basis}, (space){test, test_basis}, c, op);
}

weft_status weft_operator_create_divergence(weft_geometry *geometry, weft_restriction *trial, weft_basis *trial_basis,
                                            weft_restriction *test, weft_basis *test_basis, const weft_coefficient *c,
                                            weft_operator **op) {
  static const recipe divergence = {
      "divergence", "gradient_setup", "divergence_apply", WEFT_GRADIENT, WEFT_VALUE, VECTOR, SCALAR, SCALAR, false};
  return create(&divergence, geometry, (space){trial, trial_basis}, (space){test, test_basis}, c, op);
}
