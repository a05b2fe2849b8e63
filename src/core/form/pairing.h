// The forms of vector elements, whose recipes follow from their bases.
#ifndef WEFT_CORE_FORM_PAIRING_H
#define WEFT_CORE_FORM_PAIRING_H

#include "core/form/form.h"

// Whether kernels/forms/pairing.h serves this form between these spaces.
bool weft_is_pairing(const char *name, weft_form_space trial, weft_form_space test);
// `components` are the coefficient's.
weft_status weft_pairing_recipe(const char *name, const weft_geometry *geometry, weft_form_space trial,
                                weft_form_space test, int components, weft_recipe *recipe);

#endif
