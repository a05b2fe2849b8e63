#include "core/form/source.h"

#include "core/form/form.h"

void weft_operator_keep_source(weft_operator *op, void *source) {
  op->source = source;
  if (op->form) op->form->was_updated = false;
}

weft_operator *weft_operator_get_term(weft_operator *op, int term, const void **source) {
  if (term >= weft_term_count(op)) return NULL;
  *source = weft_term(op, term)->source;
  return weft_term(op, term);
}

bool weft_operator_has_left_source(const weft_operator *op) { return op->form && op->form->was_updated; }

weft_status weft_operator_update_from_source(weft_operator *op, const weft_coefficient *coefficient) {
  const weft_status status = weft_operator_update(op, coefficient);
  op->form->was_updated = false;
  return status;
}

void weft_operator_note_range(weft_operator *op, weft_range range) { op->form->range = range; }

weft_range weft_operator_get_range(const weft_operator *op) {
  return op->form && !op->form->was_updated && !op->single ? op->form->range : (weft_range){0};
}

void weft_operator_allow_rough_diagonal(weft_operator *op) { op->rough_diagonal = true; }

void weft_operator_mark_nonlinear(weft_operator *op) {
  for (int t = 0; t < weft_term_count(op); t++) weft_term(op, t)->nonlinear = true;
}

void weft_operator_note_update(const weft_operator *op) { weft_operator_tell_watchers(op); }

weft_status weft_geometry_move_to(weft_geometry *geometry, const weft_geometry *moved) {
  return weft_geometry_update(geometry, moved->values);
}
