// The forms that kernels/forms/Makefile.inc lists.
#ifndef WEFT_CORE_FORM_RECIPES_H
#define WEFT_CORE_FORM_RECIPES_H

#include "kernels/recipe.h"

// The build writes this table, which ends with NULL.
extern weft_recipe_for *const weft_recipes[];

// `components` are the coefficient's.
weft_status weft_recipe_check(const weft_recipe *recipe, int dimension, int space_dimension, int components);
weft_status weft_recipe_find(const char *name, int dimension, int space_dimension, int components, weft_recipe *recipe);

#endif
