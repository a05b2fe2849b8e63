#include "flexible.h"

weft_status weft_flexible_start(weft_flexible *flexible, bool again, double target) {
  flexible->has_direction = false;
  return weft_cg_measure(flexible->cg, again, 0, target);
}

// The preconditioner comes first, so that none is run for a step that is never taken. It costs far more than a look.
static weft_status step(weft_flexible *flexible) {
  weft_cg *const cg = flexible->cg;
  weft_combination direction = {.a = 1};
  WEFT_TRY(flexible->precondition(flexible->state, &direction.x));
  WEFT_TRY(weft_cg_dot(cg, direction.x, cg->residual, WEFT_CG_RZ));
  if (flexible->has_direction) {
    WEFT_TRY(weft_work_dot(cg->work, cg->n, direction.x, cg->q, &direction.b));
    direction.b /= -cg->seen[WEFT_CG_PQ];
    direction.y = cg->p;
  }
  flexible->has_direction = true;
  WEFT_TRY(weft_work_combine(cg->work, cg->n, direction, cg->p));
  WEFT_TRY(weft_cg_search(cg));
  WEFT_TRY(weft_cg_look(cg));
  const weft_combination moved = {.a = 1, .x = cg->x, .b = cg->seen[WEFT_CG_ALPHA], .y = cg->p};
  return moved.b == 0 ? WEFT_OK : weft_work_combine(cg->work, cg->n, moved, cg->x);
}

weft_status weft_flexible_finish(weft_flexible *flexible, weft_monitor monitor, void *user) {
  const weft_cg *const cg = flexible->cg;
  while (cg->seen[WEFT_CG_OUTCOME] == WEFT_CG_RUNNING) {
    WEFT_TRY(step(flexible));
    if (monitor) monitor(user, (int64_t)cg->seen[WEFT_CG_ITERATIONS], weft_cg_relative_residual(cg));
  }
  return WEFT_OK;
}
