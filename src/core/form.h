// What a one-call operator keeps in order to repeat its set-up.
#ifndef WEFT_CORE_FORM_H
#define WEFT_CORE_FORM_H

#include "core/geometry.h"

struct weft_form {
  weft_geometry *geometry;
  weft_code setup_code;
  int coefficient_components;
  bool per_point; // of the coefficient
  int factor_count;
  weft_basis *points; // the basis that arranges the operator's points

  // Stored factors.
  weft_operator *setup;
  weft_point_data *factors;

  // Recomputed factors.
  weft_operator *terms_setup;
  weft_point_data *terms; // of each cell's multilinear map
  weft_span constant;
  weft_point_data *coefficient;
};

void weft_form_destroy(weft_form *form);

bool weft_form_can_recompute(const weft_form *form);
// Starts an operator with the early steps that compute its factors, and their fields.
weft_status weft_form_create_recomputed(weft_form *form, const char *apply, weft_operator **op);
weft_status weft_form_update_recomputed(weft_form *form, weft_span coefficient);

#endif
