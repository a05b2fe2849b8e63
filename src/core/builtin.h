// The table of built-in pointwise functions.
#ifndef WEFT_CORE_BUILTIN_H
#define WEFT_CORE_BUILTIN_H

#include <stdbool.h>
#include <weft.h>

typedef struct weft_builtin weft_builtin;

// What a kernel needs to run a pointwise function. It owns nothing.
typedef struct {
  const char *name;
  const char *source;      // a user's, or NULL
  weft_pointwise compiled; // or NULL
  const weft_builtin *builtin;
  int dimension, space_dimension; // for a built-in
} weft_code;

weft_status weft_builtin_find(const char *name, int dimension, int space_dimension, weft_code *code);
weft_code weft_builtin_identity(void);
// Checks the number of arguments and their widths, which are listed with the inputs first.
weft_status weft_builtin_check(const weft_code *code, int inputs, int outputs, const int *widths);
// Whether it gives the same at all points of a pencil.
bool weft_builtin_is_per_pencil(const weft_code *code);
// The width of a built-in's one output, from those of its inputs.
int weft_builtin_output_width(const weft_code *code, const int *widths);

#endif
