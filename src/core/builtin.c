#include "core/builtin.h"

#include "base/error.h"
#include "kernels/fused/plan.h"

#define WEFT_ROLLED // the compiled copy has its sizes at run time
#include "kernels/identity.h"

_Static_assert(offsetof(weft_sizes, space_dimension) == 2 * sizeof(int) &&
                   offsetof(weft_sizes, widths) == 3 * sizeof(int),
               "WEFT_SIZES reads them as ints in a row");

weft_code weft_builtin_code(const weft_builtin *builtin, int dimension, int space_dimension, int width) {
  return (weft_code){.name = builtin->name,
                     .compiled = builtin->compiled,
                     .builtin = builtin,
                     .dimension = dimension,
                     .space_dimension = space_dimension,
                     .width = width};
}

weft_code weft_builtin_identity(void) {
  static const weft_builtin identity = {"identity", "kernels/identity.h", weft_identity, 1, false};
  return weft_builtin_code(&identity, 1, 1, 0);
}

bool weft_builtin_is_per_pencil(const weft_code *code) { return code->builtin->per_pencil; }

weft_status weft_builtin_check(const weft_code *code, int inputs, int outputs, const int *widths) {
  WEFT_REQUIRE(inputs == code->builtin->inputs && outputs == 1, "'%s' takes %d inputs and 1 output, but has %d and %d",
               code->name, code->builtin->inputs, inputs, outputs);
  const int width = code->width > 0 ? code->width : widths[0];
  WEFT_REQUIRE(widths[inputs] == width, "the output of '%s' takes %d values a point, but has %d", code->name, width,
               widths[inputs]);
  return WEFT_OK;
}
