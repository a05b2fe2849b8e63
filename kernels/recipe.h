// What a file of pointwise functions tells the host about them. A kernel sees none of it.
#ifndef WEFT_KERNELS_RECIPE_H
#define WEFT_KERNELS_RECIPE_H

#ifdef WEFT_JIT_PASS
#define WEFT_FORM_WITH_SETUP(...)
#else

#include "kernels/maps.h"

#include <stdbool.h>
#include <weft.h>

// The function weft_<name>, which has one output.
typedef struct {
  const char *name, *file;
  weft_pointwise compiled;
  int inputs;
  bool per_pencil; // it gives the same at all points of a pencil
} weft_builtin;

// The form acts alike on each of any number of components.
enum { WEFT_ANY_COUNT = 0 };

typedef struct {
  weft_mode mode;
  int components;
} weft_operand;

// A set-up takes the Jacobian, the weight and the coefficient, and gives the factors. An apply takes the trial
// function's value or reference gradient and the factors, and gives what the test function's multiplies.
typedef struct {
  const char *name;
  const weft_builtin *setup, *apply;
  weft_operand trial, test;
  int coefficient[2]; // its components, and another number that it may have instead
  int factors;        // at a point
  bool symmetric;
  bool solid; // the cells must have their space's dimension
  // The weight and the coefficient's components multiply the last factors, one each, and leave the others alone.
  // Otherwise the factors must all be proportional to the weight, and to a coefficient of one component.
  bool separable;
  bool is_pairing; // it is kernels/forms/pairing.h, with these maps
  weft_maps maps;
} weft_recipe;

typedef weft_recipe weft_recipe_for(int dimension, int space, int components);

// The rest are members of a weft_recipe. They may use `dimension`, `space`, and the coefficient's `components`.
#define WEFT_FORM_WITH_SETUP(form, owner, ...)                                                                         \
  static inline weft_recipe weft_##form##_recipe(int dimension, int space, int components) {                           \
    static const weft_builtin setup = {#owner "_setup", "kernels/forms/" #owner ".h", weft_##owner##_setup, 3, false}; \
    static const weft_builtin apply = {#form "_apply", "kernels/forms/" #form ".h", weft_##form##_apply, 2, false};    \
    (void)dimension, (void)space, (void)components;                                                                    \
    return (weft_recipe){.name = #form, .setup = &setup, .apply = &apply, __VA_ARGS__};                                \
  }
#endif

#define WEFT_FORM(form, ...) WEFT_FORM_WITH_SETUP(form, form, __VA_ARGS__)

#endif
