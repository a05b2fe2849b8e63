// The device decides when to stop, so the result does not depend on how often the host looks.
#include "krylov.h"

void weft_krylov_clear(weft_krylov *krylov) {
  weft_work_end(&krylov->work, WEFT_OK);
  *krylov = (weft_krylov){0};
}

// One step on no unknowns.
static weft_status rehearse(weft_krylov empty) {
  empty.n = 0;
  empty.is.max_iterations = 1;
  WEFT_TRY(weft_krylov_start(&empty, false, 0, 0));
  WEFT_TRY(empty.is.method->iterate(&empty));
  return empty.is.method->pause ? empty.is.method->pause(&empty) : WEFT_OK;
}

static weft_status allocate(weft_krylov *krylov) {
  int64_t scalars = 0;
  int vectors = 0;
  krylov->is.method->count(&krylov->is, &scalars, &vectors);
  WEFT_TRY(weft_work_begin(&krylov->work));
  if (vectors) WEFT_TRY(WEFT_WORK_NEW(&krylov->work, krylov->vectors, vectors));
  for (int i = 0; i < vectors && !krylov->is.method->grows; i++)
    WEFT_TRY(weft_work_need(&krylov->work, krylov->n, &krylov->vectors[i]));
  WEFT_TRY(weft_work_vector(&krylov->work, scalars, &krylov->scalars));
  WEFT_TRY(weft_fill(krylov->work.context, weft_device_span(krylov->scalars, scalars), 0));
  return rehearse(*krylov);
}

weft_status weft_krylov_prepare(weft_krylov *krylov, weft_krylov_setting setting) {
  const weft_krylov_setting was = krylov->is;
  const bool fits =
      was.method == setting.method && was.restart == setting.restart && !was.preconditioner == !setting.preconditioner;
  if (!fits) weft_krylov_clear(krylov);
  krylov->is = setting;
  krylov->n = setting.map->rows;
  krylov->work.context = setting.map->work.context;
  const weft_status status = fits ? WEFT_OK : allocate(krylov);
  if (status) weft_krylov_clear(krylov);
  return status;
}

weft_status weft_krylov_look(weft_krylov *krylov) {
  return weft_work_read(&krylov->work, krylov->scalars, WEFT_SEEN_SCALARS, krylov->seen);
}

static weft_status measure_blocks(const weft_krylov *krylov) {
  int add = 0;
  for (int i = 0; i < krylov->is.block_count && krylov->n; i++) {
    const weft_stretch block = krylov->is.blocks[i];
    if (block.n)
      WEFT_TRY(WEFT_LAUNCH(krylov->work.context, weft_krylov_measure_block, block.n, add++, 1 / block.unit,
                           krylov->is.residual + block.first, krylov->scalars));
  }
  return WEFT_OK;
}

static weft_status aim(weft_krylov *krylov, int first, double tolerance, double target) {
  WEFT_TRY(WEFT_LAUNCH(krylov->work.context, weft_krylov_aim, first, tolerance, target,
                       (double)krylov->is.max_iterations, krylov->scalars));
  return weft_krylov_look(krylov);
}

weft_status weft_krylov_start(weft_krylov *krylov, bool again, double tolerance, double target) {
  krylov->steps = 0;
  krylov->owed = 0;
  WEFT_TRY(krylov->is.method->measure(krylov));
  WEFT_TRY(measure_blocks(krylov));
  return aim(krylov, !again, tolerance, target);
}

weft_status weft_krylov_resume(weft_krylov *krylov, double target) { return aim(krylov, 0, 0, target); }

weft_status weft_krylov_advance(weft_krylov *krylov) {
  const weft_krylov_setting *const is = &krylov->is;
  WEFT_TRY(is->method->iterate(krylov));
  if (is->monitor)
    is->monitor(is->user, (int64_t)krylov->seen[WEFT_KRYLOV_ITERATIONS], weft_krylov_relative_residual(krylov));
  return WEFT_OK;
}

weft_status weft_krylov_finish(weft_krylov *krylov) {
  const weft_krylov_setting *const is = &krylov->is;
  while (weft_krylov_outcome(krylov) == WEFT_RUNNING) WEFT_TRY(weft_krylov_advance(krylov));
  return is->method->pause ? is->method->pause(krylov) : WEFT_OK;
}

double weft_krylov_relative_residual(const weft_krylov *krylov) {
  const double first = krylov->seen[WEFT_KRYLOV_FIRST_RR];
  return first == 0 ? 0 : sqrt(krylov->seen[WEFT_KRYLOV_RR] / first);
}

weft_status weft_krylov_apply(const weft_krylov *krylov, const double *x, double *y) {
  return krylov->n ? weft_map_run(krylov->is.map, 0, x, y) : WEFT_OK;
}

weft_status weft_krylov_precondition(const weft_krylov *krylov, const double *r, double *z) {
  const weft_krylov_setting *const is = &krylov->is;
  const weft_combination scaled = {.c = 1, .weights = is->jacobi ? is->weights : NULL, .f = r};
  if (!is->preconditioner || !krylov->n) return weft_work_combine(&krylov->work, krylov->n, scaled, z);
  WEFT_TRY(weft_map_run(is->preconditioner, 0, r, z));
  return is->masks ? weft_work_mask(&krylov->work, krylov->n, is->weights, z, z) : WEFT_OK;
}

weft_status weft_krylov_dot(const weft_krylov *krylov, const double *x, const double *y, int scalar) {
  return weft_work_queue_dot(&krylov->work, krylov->n, x, y, krylov->scalars + scalar);
}

weft_status weft_krylov_squares(const weft_krylov *krylov, bool weighted, double *v, int scalar) {
  return WEFT_LAUNCH(krylov->work.context, weft_krylov_measure, krylov->n, (int)weighted, krylov->is.weights, v,
                     krylov->scalars + scalar);
}

weft_status weft_krylov_end_step(weft_krylov *krylov) {
  WEFT_TRY(measure_blocks(krylov));
  WEFT_TRY(WEFT_LAUNCH(krylov->work.context, weft_krylov_count, (double)krylov->is.max_iterations, krylov->scalars));
  krylov->steps++;
  return weft_krylov_look(krylov);
}
