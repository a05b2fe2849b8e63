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
} weft_code;

weft_code weft_builtin_code(const weft_builtin *builtin, int dimension, int space_dimension, int width);
weft_code weft_builtin_identity(void);
// Checks the number of arguments and the output's width. Widths are listed with the inputs first.
weft_status weft_builtin_check(const weft_code *code, int inputs, int outputs, const int *widths);
// Whether it gives the same at all points of a pencil.
bool weft_builtin_is_per_pencil(const weft_code *code);

#endif
