#include "core/form/stages.h"

#define WEFT_ROLLED // the compiled copies have their sizes at run time
#include "kernels/geometry/affine.h"
#include "kernels/geometry/hexahedron.h"
#include "kernels/geometry/multilinear.h"

#include <string.h>

#define BUILTIN(name, file, inputs, per_pencil)                                                                        \
  static const weft_builtin name = {#name, "kernels/geometry/" file, weft_##name, inputs, per_pencil}
BUILTIN(affine_point, "affine.h", 3, false);
BUILTIN(jacobian_pencil, "multilinear.h", 2, true);
BUILTIN(jacobian_point, "multilinear.h", 2, false);
BUILTIN(determinant_pencil, "hexahedron.h", 2, true);
BUILTIN(determinant_point, "hexahedron.h", 4, false);
BUILTIN(frame_pencil, "hexahedron.h", 2, true);
BUILTIN(frame_point, "hexahedron.h", 4, false);
BUILTIN(frame_apply, "hexahedron.h", 2, false);

weft_stages weft_usual_stages(const weft_form *form, weft_factors kind) {
  const weft_recipe *const r = &form->recipe;
  const int dimension = form->geometry->basis->dimension, space = form->geometry->space_dimension;
  if (kind == WEFT_FACTORS_AFFINE) return (weft_stages){1, {{&affine_point, WEFT_TAKES_SCALES, r->factors}}, r->apply};
  return (weft_stages){3,
                       {{&jacobian_pencil, WEFT_TAKES_POSITION, (2 * dimension - 1) * space},
                        {&jacobian_point, WEFT_TAKES_POSITION, dimension * space},
                        {r->setup, WEFT_TAKES_SCALES, r->factors}},
                       r->apply};
}

weft_stages weft_fastest_stages(const weft_form *form, weft_factors kind) {
  const int all = WEFT_TAKES_POSITION | WEFT_TAKES_SCALES;
  if (kind == WEFT_FACTORS_RECOMPUTED && form->geometry->basis->dimension == 3 && form->coefficient_components == 1) {
    if (strcmp(form->recipe.name, "mass") == 0)
      return (weft_stages){
          2,
          {{&determinant_pencil, WEFT_TAKES_POSITION, WEFT_DETERMINANT_WIDTH}, {&determinant_point, all, 1}},
          form->recipe.apply};
    if (strcmp(form->recipe.name, "diffusion") == 0)
      return (weft_stages){2,
                           {{&frame_pencil, WEFT_TAKES_POSITION, WEFT_FRAME_WIDTH + WEFT_FRAME_LINEAR},
                            {&frame_point, all, WEFT_FRAME_WIDTH}},
                           &frame_apply};
  }
  return weft_usual_stages(form, kind);
}
