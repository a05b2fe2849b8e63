#include "core/form/recipes.h"

#include "base/error.h"

#include <string.h>

weft_status weft_recipe_check(const weft_recipe *r, int dimension, int space_dimension, int components) {
  const int usual = r->coefficient[0], other = r->coefficient[1];
  if (other > 0 && other != usual)
    WEFT_REQUIRE(components == usual || components == other, "%s needs a coefficient of %d or %d components, not %d",
                 r->name, usual, other, components);
  else WEFT_REQUIRE(components == usual, "%s needs a coefficient of %d components, not %d", r->name, usual, components);
  if (r->solid && dimension < space_dimension)
    return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "%s needs cells of their space's dimension, %d, not of dimension %d",
                     r->name, space_dimension, dimension);
  return WEFT_OK;
}

weft_status weft_recipe_find(const char *name, int dimension, int space_dimension, int components,
                             weft_recipe *recipe) {
  for (weft_recipe_for *const *form = weft_recipes; *form; form++) {
    *recipe = (*form)(dimension, space_dimension, components);
    if (strcmp(recipe->name, name) == 0) return weft_recipe_check(recipe, dimension, space_dimension, components);
  }
  weft_set_error("there is no form '%s'; the forms are", name);
  for (weft_recipe_for *const *form = weft_recipes; *form; form++)
    weft_set_error("%s %s,", weft_last_error(), (*form)(dimension, space_dimension, components).name);
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "%s and for vector elements curl, curl_curl, div_div, maxwell and grad_div",
                   weft_last_error());
}
