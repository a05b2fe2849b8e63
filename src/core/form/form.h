// What a one-call operator keeps in order to repeat its set-up.
#ifndef WEFT_CORE_FORM_H
#define WEFT_CORE_FORM_H

#include "core/form/geometry.h"
#include "core/form/source.h"

typedef struct {
  weft_restriction *restriction;
  weft_basis *basis;
} weft_form_space;

// Factors that each apply derives from a few numbers a cell, and from the operator's own copy of the coefficient.
typedef struct {
  weft_factors kind;      // stored if there are none
  weft_point_data *cells; // the factors of an affine cell, or the terms of a tensor cell's map
  weft_operator *setup;   // of affine cells
  weft_span constant, ones;
  weft_point_data *coefficient;
} weft_derived;

struct weft_form {
  weft_object object;
  weft_recipe recipe;
  weft_geometry *geometry;
  weft_geometry *neighbour;    // of a second side, if the set-up reads it
  weft_factors option;         // the geometry's, when the operator was created
  weft_form_space trial, test; // the operator's fields hold them
  weft_code setup_code, apply_code;
  int coefficient_components;
  bool per_point; // of the coefficient
  bool componentwise, single;
  bool was_updated;   // since its source last gave it values
  weft_basis *points; // the one of the three bases that arranges the operator's points
  weft_range range;

  weft_derived derived;
  // Stored factors: those that the operator reads, or else a copy that its user has asked for.
  weft_operator *setup;
  weft_point_data *factors;
};

// Whether the cells, as they now are, allow the form a kind of factors.
weft_status weft_form_allows(const weft_form *form, weft_factors kind, bool *allowed);
weft_status weft_form_choose(const weft_form *form, weft_factors *kind);

// `derived` holds only its kind at first, and needs clearing even after a failure.
weft_status weft_derived_allocate(const weft_form *form, weft_derived *derived);
void weft_derived_clear(weft_context *context, weft_derived *derived);
weft_status weft_derived_update(const weft_form *form, weft_span coefficient);
// Makes an operator with the early steps that derive the factors, and gives the field by which its function takes them.
weft_status weft_derived_begin_apply(const weft_form *form, const weft_derived *derived, weft_operator **op,
                                     weft_field *factors);
// Writes out the factors at every point, as of the latest update.
weft_status weft_derived_store(const weft_form *form, weft_point_data *factors);

// Ends a constructor: gives the form to its operator, if there is one, and sets the first coefficient. After a failure
// it releases both.
weft_status weft_form_finish(weft_form *form, weft_status status, weft_operator *created,
                             const weft_coefficient *coefficient, weft_operator **op);

#endif
