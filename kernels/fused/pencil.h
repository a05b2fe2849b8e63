// The x sweeps and the points, with each thread keeping a whole pencil's values in registers between them.
#ifndef WEFT_KERNELS_FUSED_PENCIL_H
#define WEFT_KERNELS_FUSED_PENCIL_H

#include "kernels/fused/dense.h"
#include "kernels/fused/point.h"
#include "kernels/fused/tensor.h"

WEFT_INLINE void weft_read_pencil(const weft_plan *plan, int f, weft_work work, weft_pencil pencil, weft_real *first) {
  const weft_field_plan *const field = &plan->fields[f];
  const weft_line line = {0, pencil.j, pencil.k};
  WEFT_RESHAPE(weft_real, values, first, plan->length, plan->channels);
  if (WEFT_IS_TENSOR(plan, field)) {
    WEFT_FOR (d, field->derivatives)
      WEFT_LOOP (c, field->components)
        weft_sweep_pencil(plan, f, work, line, d, c, &WEFT_AT(values, 0, weft_channel(field, d, c)));
  } else if (WEFT_IS_DENSE(plan, field)) {
    weft_dense_pencil(plan, f, work, weft_pencil_number(plan, pencil), values);
  } else if (WEFT_IS_NODAL(plan, field)) {
    WEFT_LOOP (c, field->components)
      weft_load_line(plan, work.scratch, line, weft_box_channel(field, 0, c), plan->length,
                     &WEFT_AT(values, 0, weft_channel(field, 0, c)));
  }
}

WEFT_INLINE void weft_write_pencil(const weft_plan *plan, int f, weft_work work, weft_pencil pencil,
                                   const weft_real *first) {
  const weft_field_plan *const field = &plan->fields[f];
  const weft_line line = {0, pencil.j, pencil.k};
  WEFT_RESHAPE(const weft_real, values, first, plan->length, plan->channels);
  if (WEFT_IS_TENSOR(plan, field)) {
    WEFT_FOR (d, weft_sweeps_back(field))
      WEFT_LOOP (c, field->components)
        weft_sweep_pencil_back(plan, f, work, line, d, c, &WEFT_AT(values, 0, weft_channel(field, d, c)),
                               &WEFT_AT(values, 0, weft_channel(field, field->derivatives - 1, c)));
  } else if (field->kind != WEFT_FIELD_DATA) {
    WEFT_LOOP (r, weft_width(field))
      weft_store_line(plan, work.scratch, line, field->box_channel + r, plan->length,
                      &WEFT_AT(values, 0, field->channel + r));
  }
}

WEFT_INLINE void weft_run_pencil(const weft_plan *plan, weft_work work, weft_pencil pencil) {
  weft_real values[WEFT_EXTENT(plan, channels) * WEFT_EXTENT(plan, length)], rows[WEFT_EXTENT(plan, rows)];
  // The x sweep hides this work's latency if it comes first, but a thread of one lane lacks the registers for that.
  if (WEFT_THREAD_LANES > 1) weft_begin_pencil(plan, work, pencil, rows);
  weft_prefetch_step(plan, work);
  WEFT_EACH_SOURCE(plan, f, weft_read_pencil(plan, f, work, pencil, values));
  if (WEFT_THREAD_LANES == 1) weft_begin_pencil(plan, work, pencil, rows);
  WEFT_LOOP (i, plan->length) weft_run_point(plan, work, pencil, i, values, rows);
  weft_prefetch_step(plan, work);
  WEFT_EACH_SINK(plan, f, weft_write_pencil(plan, f, work, pencil, values));
}

WEFT_INLINE void weft_run_pencils(const weft_plan *plan, weft_work work) {
  WEFT_FOREACH_2D (j, k, plan->across[0], plan->planes) {
    const weft_pencil pencil = {j, work.plane + k};
    weft_run_pencil(plan, work, pencil);
  }
}

#endif
