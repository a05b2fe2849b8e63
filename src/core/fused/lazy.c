// When a kernel that may start on the fallback is worth compiling, and when it is worth waiting for.
#include "base/error.h"
#include "core/fused/prepared.h"

#include <stdlib.h>

// All in seconds of one core on the fallback. A compilation takes about half a second.
static const double small_job = 0.6;      // a context that does less compiles nothing
static const double small_kernel = 0.05;  // and no context compiles a kernel that does less
static const double patience = 0.05;      // for each thread: a kernel that would do more waits for its compiler
static const double runs_of_a_solve = 30; // at least, so that one long run tells of a large job
static const double runs_of_a_kernel = 5; // that an apply is expected to have left

// From sizes and not from a clock, so that what is compiled does not depend on the machine's load.
static double seconds_of_a_run(const weft_fused *fused) {
  const double seconds_a_term = 2.5e-9;
  const weft_plan *const plan = &fused->plan;
  double terms = plan->rows, moved = 0;
  for (const weft_field_plan *field = plan->fields; field < plan->fields + plan->sources + plan->sinks; field++) {
    if (field->kind == WEFT_FIELD_DENSE) moved += field->components * field->nodes * 4.0;
    if (field->kind == WEFT_FIELD_TENSOR) terms += field->components * field->derivatives * 3.0;
    if (field->kind == WEFT_FIELD_DENSE) terms += field->components * field->derivatives * field->nodes / 8.0;
  }
  return seconds_a_term * (terms * plan->points + moved) * plan->repeats * (double)fused->arguments.elements;
}

bool weft_lazy_is_spared(const weft_fused *fused) {
  const weft_plan *const plan = &fused->plan;
  const bool is_apply = weft_is_hot(plan) && !plan->fields[plan->sources].strided; // as values at points would be
  return weft_device_is_sparing(fused->context->device) && !is_apply &&
         runs_of_a_kernel * seconds_of_a_run(fused) < small_kernel;
}

weft_status weft_lazy_begin(weft_fused *fused, const weft_program *program, weft_text source) {
  weft_lazy *const lazy = &fused->lazy;
  *lazy = (weft_lazy){.source = source, .program = *program, .single = fused->plan.single};
  WEFT_TRY(weft_string_copy(program->label, &lazy->label));
  lazy->program.label = lazy->label;
  return WEFT_OK;
}

void weft_lazy_clear(weft_fused *fused) {
  weft_text_clear(&fused->lazy.source);
  free(fused->lazy.label);
  fused->lazy.label = NULL;
  free(fused->tables.values);
  fused->tables.values = NULL;
}

weft_status weft_lazy_look_ahead(weft_fused *fused) {
  weft_lazy *const lazy = &fused->lazy;
  const double run = seconds_of_a_run(fused);
  weft_context *const context = fused->context;
  context->is_large_job |= context->fallback_seconds + runs_of_a_solve * run > small_job;
  const double foreseen = lazy->seconds + (weft_is_hot(&fused->plan) ? runs_of_a_kernel : 1) * run;
  if (!lazy->source.data || lazy->is_ordered || !context->is_large_job || foreseen < small_kernel) return WEFT_OK;
  WEFT_TRY(weft_device_order(context->device, &lazy->program, &lazy->key));
  lazy->is_ordered = true;
  return WEFT_OK;
}

// With no compiler to be had, the fallback stays.
static weft_status leave_fallback(weft_fused *fused) {
  weft_device *const device = fused->context->device;
  weft_compiled *compiled = NULL;
  WEFT_TRY(weft_device_compile(device, &fused->lazy.program, true, &compiled));
  const weft_status status = compiled && fused->lazy.single ? weft_upload_tables(fused, true) : WEFT_OK;
  if (status != WEFT_OK) {
    weft_device_release_kernel(device, compiled);
    return status;
  }
  fused->compiled = compiled;
  weft_lazy_clear(fused);
  return WEFT_OK;
}

weft_status weft_lazy_before_run(weft_fused *fused) {
  weft_lazy *const lazy = &fused->lazy;
  weft_device *const device = fused->context->device;
  const double run = seconds_of_a_run(fused);
  WEFT_TRY(weft_lazy_look_ahead(fused));
  fused->context->fallback_seconds += run;
  lazy->seconds += run;
  if (!lazy->source.data || !lazy->is_ordered) return WEFT_OK;
  // A set-up will hardly run again, so waiting would gain it nothing.
  const double most = (fused->plan.run == WEFT_RUN_FORWARD && !weft_is_hot(&fused->plan) ? 4 : 1) * patience;
  const bool can_go_on = lazy->seconds < most * weft_device_threads(device);
  return can_go_on && weft_device_is_compiling(device, &lazy->key) ? WEFT_OK : leave_fallback(fused);
}
