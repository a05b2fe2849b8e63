// Elastic materials: their moduli, and the stress in them.
#ifndef WEFT_PROBLEM_MATERIAL_H
#define WEFT_PROBLEM_MATERIAL_H

#include "sample.h"

weft_status weft_check_material(const weft_material *material);
// Replaces the material's two moduli, in [element][2][point], by lambda and mu.
weft_status weft_convert_moduli(weft_work *work, weft_moduli moduli, const weft_sites *sites, double *values);

#endif
