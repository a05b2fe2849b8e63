// Operators and right-hand sides on a space's faces, with formulas for coefficients.
#include "space/faces.h"

#include "base/text.h"
#include "core/side.h"
#include "fields.h"
#include "kernels/problem/sample.h"

#include <math.h>
#include <string.h>

// One side of a block, and its points as far as formulas have needed them.
typedef struct {
  weft_work *work;
  const weft_faces *faces;
  const weft_face_block *block;
  int side;
  weft_sites sites;
} side_points;

static weft_status begin_side(weft_work *work, const weft_faces *faces, int block, int side, side_points *at) {
  int points = 0;
  *at =
      (side_points){work, faces, &faces->blocks[block], side, {.height = weft_mesh_origin(faces->space->mesh)->height}};
  WEFT_TRY(weft_geometry_get_sizes(at->block->side[side].geometry, &at->sites.elements, &points, NULL,
                                   &at->sites.dimension));
  at->sites.points = points;
  return weft_sample_begin(work);
}

static int64_t count_values(const weft_sites *sites, int components) {
  return sites->elements * components * sites->points;
}

// Gives the `width` values of a mode of the geometry as [face][component][point], with zeros up to `components`.
static weft_status evaluate_geometry(const side_points *at, weft_mode mode, int width, int components,
                                     const double **result) {
  const weft_sites *const sites = &at->sites;
  const int64_t length = count_values(sites, components);
  weft_restriction *layout = NULL;
  weft_function *identity = NULL;
  weft_operator *copy = NULL;
  double *values = NULL;
  WEFT_TRY(weft_restriction_create_strided(at->work->context, sites->elements, (int)sites->points, width, 1,
                                           sites->points, components * sites->points, length, &layout));
  WEFT_TRY(weft_work_hold(at->work, layout));
  WEFT_TRY(weft_function_create_identity(at->work->context, &identity));
  WEFT_TRY(weft_work_hold(at->work, identity));
  WEFT_TRY(weft_operator_create(identity, &copy));
  WEFT_TRY(weft_work_hold(at->work, copy));
  WEFT_TRY(weft_operator_add_input_geometry(copy, "geometry", at->block->side[at->side].geometry, mode));
  WEFT_TRY(weft_operator_add_output(copy, "values", layout, NULL, WEFT_VALUE));
  WEFT_TRY(weft_work_vector(at->work, length, &values));
  *result = values;
  return weft_operator_apply(copy, 0, (weft_span){0}, weft_device_span(values, length));
}

static weft_status find_positions(side_points *at) {
  const int64_t length = count_values(&at->sites, at->sites.dimension);
  double *positions = NULL;
  WEFT_TRY(weft_work_vector(at->work, length, &positions));
  at->sites.positions = positions;
  return weft_geometry_evaluate(at->block->side[at->side].geometry, weft_device_span(positions, length),
                                (weft_span){0});
}

static weft_status sample(side_points *at, const weft_formula *formula, weft_target target) {
  int32_t *of_cell = NULL, *pieces = NULL;
  if (!weft_formula_is_constant(formula) && !at->sites.positions) WEFT_TRY(find_positions(at));
  if (weft_formula_has_normal(formula) && at->faces->sides == 1 && !at->sites.normals)
    WEFT_TRY(evaluate_geometry(at, WEFT_NORMAL, at->sites.dimension, 3, &at->sites.normals));
  if (formula->count > 1) {
    WEFT_TRY(weft_assign_pieces(at->work, at->faces->space->mesh, formula, &of_cell));
    WEFT_TRY(WEFT_WORK_NEW(at->work, pieces, at->block->count));
    for (int64_t f = 0; f < at->block->count; f++) pieces[f] = of_cell[at->block->cells[at->side][f]];
  }
  return weft_sample_sites(at->work, formula, &at->sites, pieces, target);
}

// A formula that jumps on a face gives each side its own cell's value. The step also clears a curved face's error.
static weft_status take_limit_from_inside(side_points *at, const weft_formula *formula, weft_target target) {
  const double step = 1e-3;
  const weft_sites *const sites = &at->sites;
  const int dimension = at->faces->space->mesh->dimension, width = dimension * sites->dimension;
  const double *jacobians = NULL;
  weft_target inside[2];
  WEFT_TRY(evaluate_geometry(at, WEFT_GRADIENT, width, width, &jacobians));
  for (int i = 0; i < 2; i++) {
    inside[i] = (weft_target){NULL, target.count, 0, target.count, target.matrix};
    WEFT_TRY(weft_work_vector(at->work, count_values(sites, target.count), &inside[i].values));
    WEFT_TRY(WEFT_LAUNCH(at->work->context, weft_sample_step_inside, sites->elements, sites->points, dimension,
                         sites->dimension, step, jacobians, (double *)sites->positions));
    WEFT_TRY(sample(at, formula, inside[i]));
  }
  return WEFT_LAUNCH(at->work->context, weft_sample_limit, sites->elements, target.count * sites->points,
                     target.components * sites->points, inside[0].values, inside[1].values,
                     target.values + target.first * sites->points);
}

enum { FIELD_U, FIELD_GRAD_U, FIELD_X, FIELD_N, FIELD_DX, FIELD_V, FIELD_GRAD_V, FIELD_KINDS };

static const struct {
  const char *names[2]; // on each side
  weft_mode mode;
} kinds[FIELD_KINDS] = {{{"u", "u+"}, WEFT_VALUE},
                        {{"grad u", "grad u+"}, WEFT_GRADIENT},
                        {{"x", "x+"}, WEFT_VALUE},
                        {{"n", "n+"}, WEFT_NORMAL},
                        {{"dx", "dx+"}, WEFT_MEASURE},
                        {{"v", "v+"}, WEFT_VALUE},
                        {{"grad v", "grad v+"}, WEFT_GRADIENT}};

typedef struct {
  const char *name;
  enum { UNIT, VELOCITY, PENALTY, OWN } kind; // of the coefficient
  const weft_formula *formula;
  double penalty;
  weft_function *function;
  int count;
  int fields[2 * FIELD_KINDS]; // each is 2 * kind + side
  bool has[FIELD_KINDS][2];
} face_form;

static weft_status sample_coefficient(weft_work *work, const weft_faces *faces, int block, const face_form *form,
                                      weft_coefficient *coefficient) {
  const bool is_penalty = form->kind == PENALTY;
  const int dimension = faces->space->mesh->space_dimension, sides = is_penalty ? faces->sides : 1;
  weft_target target =
      is_penalty ? weft_conductivity_target(form->formula, dimension) : (weft_target){.count = dimension};
  target.components = is_penalty + sides * target.count;
  for (int side = 0; side < sides; side++) {
    side_points at;
    WEFT_TRY(begin_side(work, faces, block, side, &at));
    if (weft_formula_is_constant(form->formula)) at.sites.elements = at.sites.points = 1;
    if (side == 0) {
      const int64_t length = count_values(&at.sites, target.components);
      WEFT_TRY(weft_work_vector(work, length, &target.values));
      *coefficient = (weft_coefficient){weft_device_span(target.values, length), target.components};
      if (is_penalty) WEFT_TRY(weft_fill(work->context, coefficient->values, form->penalty));
    }
    target.first = is_penalty + side * target.count;
    WEFT_TRY(sample(&at, form->formula, target));
    if (is_penalty && weft_varies_in_cells(form->formula)) WEFT_TRY(take_limit_from_inside(&at, form->formula, target));
  }
  return WEFT_OK;
}

static weft_status create_own(weft_work *work, const weft_face_block *block, const face_form *form,
                              weft_operator **op) {
  weft_side sides[2] = {block->side[0], block->side[1]};
  for (int s = 0; s < 2; s++) {
    if (!sides[s].basis || form->has[FIELD_GRAD_U][s] || form->has[FIELD_GRAD_V][s]) continue;
    const weft_status status = weft_side_narrow(&block->side[s], &sides[s]);
    const weft_status held[] = {weft_work_hold(work, sides[s].restriction), weft_work_hold(work, sides[s].basis)};
    WEFT_TRY(status ? status : held[0] ? held[0] : held[1]);
  }
  WEFT_TRY(weft_operator_create(form->function, op));
  for (int i = 0; i < form->count; i++) {
    const int kind = form->fields[i] / 2;
    const char *const name = kinds[kind].names[form->fields[i] % 2];
    const weft_side *const side = &sides[form->fields[i] % 2];
    if (kind >= FIELD_X && kind <= FIELD_DX)
      WEFT_TRY(weft_operator_add_input_geometry(*op, name, side->geometry, kinds[kind].mode));
    else
      WEFT_TRY((kind < FIELD_V ? weft_operator_add_input_physical : weft_operator_add_output_physical)(
          *op, name, side->restriction, side->basis, kinds[kind].mode, side->geometry));
  }
  return WEFT_OK;
}

static weft_status create_block(weft_work *work, const weft_faces *faces, int block, const face_form *form,
                                weft_operator **op) {
  const weft_side *const sides = faces->blocks[block].side;
  const double unit[] = {form->penalty, 1, 1};
  weft_coefficient coefficient = {weft_host_span(unit, 1 + faces->sides), 1 + faces->sides};
  if (form->kind == OWN) return create_own(work, &faces->blocks[block], form, op);
  if (form->formula) WEFT_TRY(sample_coefficient(work, faces, block, form, &coefficient));
  return weft_operator_create_face_form(form->name, sides, faces->sides == 2 ? sides + 1 : NULL,
                                        form->kind == UNIT ? NULL : &coefficient, op);
}

static weft_status check_form(const weft_faces *faces, const face_form *form) {
  WEFT_REQUIRE(faces != NULL, "%s: the faces are NULL", form->name);
  WEFT_REQUIRE(faces->moves == faces->space->mesh->moves, "%s: the mesh has moved, so create its faces again",
               form->name);
  WEFT_REQUIRE(form->kind != VELOCITY || form->formula, "%s: the vector is NULL", form->name);
  WEFT_REQUIRE(isfinite(form->penalty) && form->penalty >= 0, "%s: the penalty is %g, but must be 0 or more",
               form->name, form->penalty);
  return WEFT_OK;
}

static weft_status create_sum(weft_work *work, const weft_faces *faces, const face_form *form, weft_operator **op) {
  weft_operator **terms = NULL;
  WEFT_TRY(WEFT_WORK_NEW(work, terms, faces->count));
  weft_status status = WEFT_OK;
  for (int b = 0; b < faces->count && !status; b++) {
    weft_work own = {.context = work->context};
    status = weft_work_end(&own, create_block(&own, faces, b, form, &terms[b]));
  }
  if (!status) status = weft_join_terms(faces->count, terms, op);
  for (int b = 0; b < faces->count; b++) weft_release(terms[b]);
  return status;
}

static weft_status create_form(const weft_faces *faces, face_form form, weft_operator **op) {
  WEFT_REQUIRE(op != NULL, "%s: the place for the operator is NULL", form.name);
  *op = NULL;
  WEFT_TRY(check_form(faces, &form));
  WEFT_REQUIRE(faces->count > 0, "%s: there are no such faces", form.name);
  weft_work work = {.context = faces->space->context};
  return weft_work_end(&work, create_sum(&work, faces, &form, op));
}

weft_status weft_faces_create_penalty(const weft_faces *faces, const weft_formula *k, double penalty,
                                      weft_operator **op) {
  return create_form(faces, (face_form){"penalty", PENALTY, k, .penalty = penalty}, op);
}

weft_status weft_faces_create_advection(const weft_faces *faces, const weft_formula *b, weft_operator **op) {
  return create_form(faces, (face_form){"advection", VELOCITY, .formula = b}, op);
}

weft_status weft_faces_create_convection(const weft_faces *faces, const weft_formula *b, weft_operator **op) {
  return create_form(faces, (face_form){"convection", VELOCITY, .formula = b}, op);
}

static weft_status parse_fields(const char *text, int sides, face_form *form) {
  for (const char *end = text; *end; text = end + 1) {
    int field = 0;
    end = text + strcspn(text, ",");
    while (field < 2 * FIELD_KINDS && !weft_is_named(kinds[field / 2].names[field % 2], text, end)) field++;
    text += strspn(text, " ");
    WEFT_REQUIRE(field < 2 * FIELD_KINDS,
                 "there is no field '%s': a term on faces reads u, grad u, x, n and dx, and writes v and grad v, each "
                 "with + for the second side",
                 weft_excerpt(text, (size_t)(end - text)).text);
    const char *const name = kinds[field / 2].names[field % 2];
    WEFT_REQUIRE(field % 2 < sides, "the boundary has no second side, and so no field '%s'", name);
    WEFT_REQUIRE(!form->has[field / 2][field % 2], "the field '%s' is listed twice", name);
    form->has[field / 2][field % 2] = true;
    form->fields[form->count++] = field;
  }
  return WEFT_OK;
}

static bool has_either(const face_form *form, int kind) { return form->has[kind][0] || form->has[kind][1]; }

weft_status weft_faces_create_term(const weft_faces *faces, weft_function *function, const char *fields,
                                   weft_operator **op) {
  face_form form = {"a term", OWN, .function = function};
  WEFT_REQUIRE_GIVEN(op);
  *op = NULL;
  WEFT_REQUIRE_GIVEN(faces);
  WEFT_REQUIRE_GIVEN(function);
  WEFT_REQUIRE_GIVEN(fields);
  WEFT_TRY(parse_fields(fields, faces->sides, &form));
  WEFT_REQUIRE(has_either(&form, FIELD_U) || has_either(&form, FIELD_GRAD_U), "a term needs the field u or grad u");
  WEFT_REQUIRE(has_either(&form, FIELD_V) || has_either(&form, FIELD_GRAD_V), "a term needs the field v or grad v");
  WEFT_REQUIRE(has_either(&form, FIELD_DX), "a term needs the field dx, by which it multiplies its outputs");
  return create_form(faces, form, op);
}

static weft_status add_block_values(weft_work *work, const weft_faces *faces, int block, const face_form *form,
                                    const weft_formula *given, weft_span rhs) {
  const int components = faces->space->components;
  weft_target target = {.components = components, .count = components};
  weft_operator *op = NULL;
  side_points at;
  WEFT_TRY(create_block(work, faces, block, form, &op));
  WEFT_TRY(weft_work_hold(work, op));
  WEFT_TRY(begin_side(work, faces, block, 0, &at));
  WEFT_TRY(weft_work_vector(work, count_values(&at.sites, components), &target.values));
  WEFT_TRY(sample(&at, given, target));
  return weft_operator_apply(op, WEFT_ADD, weft_device_span(target.values, count_values(&at.sites, components)), rhs);
}

static weft_status add_values(const weft_faces *faces, face_form form, const weft_formula *given, weft_span rhs) {
  WEFT_TRY(check_form(faces, &form));
  WEFT_REQUIRE(faces->sides == 1, "%s: values are given on the boundary, not on interior faces", form.name);
  WEFT_REQUIRE(given != NULL, "%s: the formula of the values is NULL", form.name);
  WEFT_TRY(weft_space_check_vector(faces->space, rhs, "the right-hand side"));
  weft_work work = {.context = faces->space->context};
  for (int b = 0; b < faces->count; b++)
    WEFT_TRY(weft_work_end(&work, add_block_values(&work, faces, b, &form, given, rhs)));
  return WEFT_OK;
}

weft_status weft_faces_add_load(const weft_faces *faces, const weft_formula *f, weft_span rhs) {
  return add_values(faces, (face_form){"load", .kind = UNIT}, f, rhs);
}

weft_status weft_faces_add_dirichlet(const weft_faces *faces, const weft_formula *k, double penalty,
                                     const weft_formula *g, weft_span rhs) {
  return add_values(faces, (face_form){"dirichlet", PENALTY, k, .penalty = penalty}, g, rhs);
}

weft_status weft_faces_add_inflow(const weft_faces *faces, const weft_formula *b, const weft_formula *g,
                                  weft_span rhs) {
  return add_values(faces, (face_form){"inflow", VELOCITY, .formula = b}, g, rhs);
}
