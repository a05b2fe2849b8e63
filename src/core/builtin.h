// What a kernel needs to run a pointwise function, and the checks of those that the library brings.
#ifndef WEFT_CORE_BUILTIN_H
#define WEFT_CORE_BUILTIN_H

#include "kernels/recipe.h"

// It owns nothing.
typedef struct {
  const char *name;
  const char *source;      // a user's, or NULL
  weft_pointwise compiled; // or NULL
  const weft_builtin *builtin;
  int dimension, space_dimension; // unless they are 0, the function's parameters are its sizes
  int width;                      // of a built-in's output, or 0 for that of its first input
  int inputs, outputs;            // that a user's function has declared, with their widths, or 0
  const int *widths;
  weft_maps maps; // among the sizes of a pairing
  bool derived;   // it gives the derivative of the user's function
} weft_code;

weft_code weft_builtin_code(const weft_builtin *builtin, int dimension, int space_dimension, int width);
weft_code weft_builtin_identity(void);
// Takes the rows of a field's components from the reference cell to physical space, or back by the transpose.
weft_code weft_builtin_physical(bool transposed, int dimension, int space_dimension, int width);
weft_code weft_builtin_tangent(int rows);
// Checks the arguments against what the function has declared. Widths are listed with the inputs first.
weft_status weft_code_check(const weft_code *code, int inputs, int outputs, const int *widths);

#endif
