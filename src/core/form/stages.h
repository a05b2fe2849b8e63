// The functions that take a cell's few numbers to a form's factors during an apply.
#ifndef WEFT_CORE_FORM_STAGES_H
#define WEFT_CORE_FORM_STAGES_H

#include "core/form/form.h"

// What a function takes after its first input, which is the cells' numbers or the result of the function before it.
// The scales are the weight and the coefficient.
enum { WEFT_TAKES_POSITION = 1, WEFT_TAKES_SCALES = 2 };

typedef struct {
  const weft_builtin *function;
  int takes, width;
} weft_stage_function;

typedef struct {
  int count;
  weft_stage_function stages[WEFT_MAX_STEPS - 1];
  const weft_builtin *apply; // takes what the last stage gives
} weft_stages;

// These give the factors that the form would store.
weft_stages weft_usual_stages(const weft_form *form, weft_factors kind);
// These may give others, for an apply of their own.
weft_stages weft_fastest_stages(const weft_form *form, weft_factors kind);

#endif
