#include "point_blocks.h"

#include "kernels/algebra/point_blocks.h"
#include "single.h"

typedef struct {
  weft_smoother smoother;
  int size;
  double *scales, *inverses, *result; // the last two hold floats, and either precision
  void *rounded_scales;
} point_blocks;

static weft_status multiply(const weft_work *work, const weft_level *level, bool single, weft_answer *answer) {
  const point_blocks *const own = (point_blocks *)level->smoother;
  const void *const scales = single ? own->rounded_scales : own->scales, *const r = answer->values;
  *answer = (weft_answer){scales, own->result};
  return WEFT_LAUNCH(work->context, weft_point_blocks_apply, level->n / own->size, own->size, (int)single,
                     (const float *)own->inverses, scales, r, own->result);
}

static weft_status invert(weft_work *scratch, const weft_level *level) {
  const point_blocks *const own = (point_blocks *)level->smoother;
  const int64_t nodes = level->n / own->size;
  double *blocks = NULL;
  WEFT_TRY(weft_work_vector(scratch, level->n * own->size, &blocks));
  WEFT_TRY(
      weft_operator_block_diagonal(weft_map_get_operator(level->map), weft_device_span(blocks, level->n * own->size)));
  return WEFT_LAUNCH(scratch->context, weft_point_blocks_invert, nodes, own->size, blocks, level->weights, own->scales,
                     (float *)own->inverses);
}

static weft_status prepare(weft_work *work, const weft_level *level) {
  point_blocks *const own = (point_blocks *)level->smoother;
  weft_work scratch = {.context = work->context};
  WEFT_TRY(weft_work_need(work, level->n, &own->scales));
  WEFT_TRY(weft_work_need(work, level->n, &own->result));
  WEFT_TRY(weft_work_need(work, level->n / own->size * WEFT_BLOCK_ENTRIES / 2, &own->inverses));
  return weft_work_end(&scratch, invert(&scratch, level));
}

static weft_status prepare_single(weft_work *work, const weft_level *level) {
  point_blocks *const own = (point_blocks *)level->smoother;
  return weft_round_to_floats(work, level->n, own->scales, &own->rounded_scales);
}

weft_status weft_point_blocks_create(weft_work *work, int components, weft_smoother **smoother) {
  point_blocks *made = NULL;
  WEFT_TRY(WEFT_WORK_NEW(work, made, 1));
  *made = (point_blocks){{"blocks", {0}, {0}, prepare, prepare_single, multiply}, .size = components};
  *smoother = &made->smoother;
  return WEFT_OK;
}
