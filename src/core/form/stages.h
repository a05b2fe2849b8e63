// The functions that take a cell's few numbers to a form's factors during an apply.
#ifndef WEFT_CORE_FORM_STAGES_H
#define WEFT_CORE_FORM_STAGES_H

#include "core/form/form.h"
#include "core/lanes.h"

// What a function takes after its first input, which is the cells' numbers or the result of the function before it.
// The scales are the weight and the coefficient.
enum { WEFT_TAKES_POSITION = 1, WEFT_TAKES_SCALES = 2 };

typedef struct {
  const weft_builtin *function;
  int takes, width;
} weft_stage_function;

typedef struct {
  int count;
  weft_stage_function stages[3];
  const weft_builtin *apply; // takes what the last stage gives
  weft_maps maps;            // of a pairing
} weft_stages;

weft_data_use weft_use_of(weft_factors kind);
// The batch of a form's point data.
int weft_form_lanes(const weft_form *form, weft_factors kind);
// The rule for "auto": whether deriving beats reading so many values at each point, when each component `repeats` the
// work. The stages are `light` if a scalar coefficient allows the shorter ones.
bool weft_deriving_pays(const weft_geometry *geometry, weft_factors kind, int saved, int repeats, bool light);

// These give the Jacobian of a tensor cell.
weft_stages weft_jacobian_stages(const weft_geometry *geometry, weft_factors kind);
// These give the factors that the form would store.
weft_stages weft_usual_stages(const weft_form *form, weft_factors kind);
// These may give others, for an apply of their own.
weft_stages weft_fastest_stages(const weft_form *form, weft_factors kind);
// Adds them as early steps. `*number` is the hidden field with the cells' numbers, and becomes that with the result.
weft_status weft_add_stages(weft_operator *op, const weft_geometry *geometry, const weft_stages *stages,
                            const char *name, int coefficient, int *number);

#endif
